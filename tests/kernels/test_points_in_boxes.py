import numpy as np
import pytest

from ohda.geometry.boxes import Boxes
from ohda.kernels.points_in_boxes import containing_box, containing_box_plain, count_points_in_boxes_plain


def test_yaw_is_counter_clockwise_and_sizes_are_full(every):
    points = np.array([[(1, 1, 0), (-1, -1, 0.4), (1, -1, 0), (0, 0, 0.6), (2, 2, 0)]], np.float32)
    boxes = np.array([[(0, 0, 0, 4, 1, 1, yaw) for yaw in (np.pi / 4, -np.pi / 4, 0)]], np.float32)
    assert every("count_points_in_boxes", points, boxes).tolist() == [[2, 1, 0]]


def test_a_hull_holds_the_points_that_it_was_fitted_to(every, rng):
    points = rng.uniform(2, 9, (10, 4, 3)).astype(np.float32)
    hulls = Boxes.from_bounds(points.min(axis=1), points.max(axis=1), ["hull"] * 10)
    assert (every("count_points_in_boxes", points, hulls.array[:, None].astype(np.float32)) == 4).all()


def test_counts_agree_with_the_twin(fast, rng, random_boxes):
    arguments = rng.uniform(-2, 2, (2, 1500, 3)).astype(np.float32), random_boxes(2, 5).astype(np.float32)
    expected = count_points_in_boxes_plain(*arguments)
    np.testing.assert_array_equal(fast("count_points_in_boxes", *arguments), expected, strict=True)


@pytest.mark.parametrize("assign", [containing_box, containing_box_plain])
def test_a_point_belongs_to_the_containing_box_with_the_nearest_centre(assign):
    boxes = np.array([(0, 0, 0, 10, 2, 2, 0), (3, 0, 0, 2, 2, 2, 0)], float)
    points = np.array([(x, 0, 0) for x in (0, 1.9, 2.5, 6)], np.float32)
    assert assign(points, boxes).tolist() == [0, 0, 1, -1]
    assert assign(points, boxes[:0]).tolist() == [-1] * 4


def test_owners_agree_with_the_twin(rng, random_boxes):
    arguments = rng.uniform(-2, 2, (1500, 3)), random_boxes(20)
    np.testing.assert_array_equal(containing_box(*arguments), containing_box_plain(*arguments), strict=True)
