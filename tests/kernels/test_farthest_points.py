import numpy as np
import pytest

from ohda.kernels.farthest_points import farthest_points, farthest_points_plain


def on_a_line(*xs):
    return np.array([[(x, 0, 0) for x in xs]], np.float32)


@pytest.mark.parametrize("sample", [farthest_points, farthest_points_plain])
def test_takes_the_farthest_and_gives_ties_to_the_lowest_index(sample):
    assert sample(on_a_line(0, 1, 8, 4, 6, 2), 6).tolist() == [[0, 2, 3, 4, 5, 1]]


@pytest.mark.parametrize("sample", [farthest_points, farthest_points_plain])
def test_repeats_the_first_point_when_none_is_left(sample):
    assert sample(on_a_line(0, 3, 3), 5).tolist() == [[0, 1, 0, 0, 0]]
    assert sample(on_a_line(7), 2).tolist() == [[0, 0]]


@pytest.mark.parametrize(("scenes", "total", "count"), [(2, 65, 20), (1, 9000, 12)])
def test_agrees_with_the_twin(cloud, scenes, total, count):
    points = cloud(scenes, total)
    expected = farthest_points_plain(points, count)
    np.testing.assert_array_equal(farthest_points(points, count), expected, strict=True)


def test_skipping_buckets_changes_nothing_in_a_long_order(cloud):
    points = cloud(2, 2000)
    np.testing.assert_array_equal(farthest_points(points, 700), farthest_points_plain(points, 700))


def test_indices_stay_in_range_when_points_are_not_finite():
    chosen = farthest_points(on_a_line(0, np.nan, 1, np.inf, -np.inf), 6)
    assert ((chosen >= 0) & (chosen < 5)).all()


def test_refuses_an_empty_cloud_and_a_fourth_column():
    for shape in (1, 0, 3), (1, 5, 4):
        with pytest.raises(ValueError, match="expected"):
            farthest_points(np.zeros(shape, np.float32), 2)


def test_agrees_with_votenet(reference):
    points, expected, _ = reference
    chosen = farthest_points(points, 2048)
    assert (chosen != expected).sum() <= 2  # its fused multiply-adds swap one near tie
    np.testing.assert_array_equal(np.sort(chosen), np.sort(expected))
