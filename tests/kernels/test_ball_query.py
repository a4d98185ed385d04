import numpy as np
import pytest

from ohda.kernels.ball_query import ball_query, ball_query_plain


def test_full_short_and_empty_groups(every):
    points = np.array([[(x, 0, 0) for x in (9, 0.75, 1, 0.5, -0.5, 0, 5, 5.5)]], np.float32)
    centres = np.array([[(0, 0, 0), (5, 0, 0), (0, 0, 50)]], np.float32)
    # Point 2 is exactly on the first ball, and point 5, the nearest, comes too late.
    assert every("ball_query", points, centres, 1.0, 3).tolist() == [[[1, 3, 4], [6, 7, 6], [0, 0, 0]]]


@pytest.mark.parametrize(("total", "radius", "count"), [(1, 2.0, 1), (700, 0.5, 5), (320, 30.0, 70)])
def test_agrees_with_the_twin(fast, cloud, total, radius, count):
    points, centres = cloud(2, total), cloud(2, 11)
    expected = ball_query_plain(points, centres, radius, count)
    np.testing.assert_array_equal(fast("ball_query", points, centres, radius, count), expected, strict=True)


def test_the_grid_loses_no_neighbour(cloud):
    points = cloud(1, 4000)
    arguments = points, points[:, -300:], 0.3, 64
    np.testing.assert_array_equal(ball_query(*arguments), ball_query_plain(*arguments))


def test_points_that_are_not_finite_are_in_no_ball(fast):
    points = np.array([[(np.nan, 0, 0), (0, np.inf, 0), (0, 0, 0)]], np.float32)
    assert fast("ball_query", points, points, 1.0, 2).tolist() == [[[0, 0], [0, 0], [2, 2]]]


def test_refuses_batches_of_different_lengths(fast):
    with pytest.raises(ValueError, match="one length"):
        fast("ball_query", np.zeros((2, 4, 3), np.float32), np.zeros((1, 4, 3), np.float32), 1.0, 2)


def test_agrees_with_votenet(reference):
    points, chosen, expected = reference
    centres = np.take_along_axis(points, chosen[..., None], axis=1)
    np.testing.assert_array_equal(ball_query(points, centres, 0.2, 64), expected)
