import numpy as np
import pytest

from ohda.kernels.three_nearest import three_nearest, three_nearest_plain


def test_nearest_first_with_plain_distances_and_ties_to_the_lowest_index(every):
    points = np.array([[(9, 0, 0), (3, 4, 0), (0, 0, 2), (0, 5, 0), (0, -2, 0)]], np.float32)
    indices, distances = every("three_nearest", np.zeros((1, 1, 3), np.float32), points)
    assert indices.tolist() == [[[2, 4, 1]]]
    assert distances.tolist() == [[[2, 2, 5]]]


@pytest.mark.parametrize(("scenes", "asked", "total"), [(2, 5, 3), (1, 300, 21)])
def test_agrees_with_the_twin(fast, cloud, scenes, asked, total):
    arguments = cloud(scenes, asked), cloud(scenes, total)
    for found, expected in zip(
        fast("three_nearest", *arguments), three_nearest_plain(*arguments), strict=True
    ):
        np.testing.assert_array_equal(found, expected, strict=True)


def test_skipping_far_points_changes_nothing(cloud):
    arguments = cloud(1, 3000), cloud(1, 250)
    np.testing.assert_array_equal(three_nearest(*arguments), three_nearest_plain(*arguments))


def test_a_query_that_is_not_finite_spoils_no_other(fast, rng):
    queries, points = rng.random((2, 1, 9, 3), np.float32)
    queries[0, :2] = [[np.nan], [np.inf]]
    indices, distances = fast("three_nearest", queries, points)
    assert ((indices >= 0) & (indices < 9)).all()
    assert not np.isfinite(distances[0, :2]).any()
    np.testing.assert_array_equal(indices[:, 2:], three_nearest_plain(queries[:, 2:], points)[0])


def test_refuses_two_points(fast):
    with pytest.raises(ValueError, match="at least 3"):
        fast("three_nearest", np.zeros((1, 4, 3), np.float32), np.zeros((1, 2, 3), np.float32))
