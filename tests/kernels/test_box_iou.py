import numpy as np
import pytest
import shapely

from ohda.geometry.boxes import Boxes
from ohda.kernels.box_iou import box_iou

CUBE = (0, 0, 0, 2, 2, 2, 0)


def shapely_iou(first, second):
    a, b = (Boxes.of(rows, ["box"] * len(rows)) for rows in (first, second))
    prints_a, prints_b = (shapely.polygons(boxes.corners()[:, :4, :2]) for boxes in (a, b))
    # Without snapping, shapely itself can fail on edges that nearly coincide.
    area = shapely.area(shapely.intersection(prints_a[:, None], prints_b, grid_size=1e-10))
    (low_a, high_a), (low_b, high_b) = a.bounds(), b.bounds()
    height = np.minimum(high_a[:, 2:], high_b[:, 2]) - np.maximum(low_a[:, 2:], low_b[:, 2])
    shared = area * height.clip(0)
    return shared / (a.size.prod(axis=1)[:, None] + b.size.prod(axis=1) - shared)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (CUBE, 1),
        ((0, 0, 0, 2, 2, 2, np.pi / 2), 1),
        ((0, 0, 0, 2, 2, 2, np.pi / 4), 0.5**0.5),
        ((1, 0, 0, 2, 2, 2, 0), 1 / 3),
        ((0, 0, 1, 2, 2, 2, np.pi), 1 / 3),
        ((0, 0, 0, 1, 1, 1, 0.3), 1 / 8),
        ((2, 0, 0, 2, 2, 2, 0), 0),
        ((0, 0, 3, 2, 2, 2, 0), 0),
        ((2, 2, 0, 6, 0.5, 2, -np.pi / 4), 0),  # clockwise, it would reach into the cube
    ],
)
def test_against_a_cube(every, other, expected):
    iou = every("box_iou", np.array([[CUBE]], float), np.array([[other]], float))
    np.testing.assert_allclose(iou, [[[expected]]], rtol=1e-7)


def test_agrees_with_shapely(every, random_boxes):
    first, second = random_boxes(2, 17), random_boxes(2, 11)
    expected = [shapely_iou(*scene) for scene in zip(first, second, strict=True)]
    np.testing.assert_allclose(every("box_iou", first, second), expected, atol=1e-7)


@pytest.mark.parametrize("turn", [0, 1e-12, 0.7])
def test_coincident_edges(every, rng, turn):
    boxes = rng.integers([0, 0, 0, 1, 1, 1, 0], [2, 2, 2, 4, 4, 4, 4], (24, 7)) * [*[1] * 6, np.pi / 2]
    expected = shapely_iou(boxes, boxes)
    boxes[:, :2] = boxes[:, :2] @ [(np.cos(turn), np.sin(turn)), (-np.sin(turn), np.cos(turn))]
    boxes[:, 6] += turn
    iou = every("box_iou", boxes[None], boxes[None])[0]
    np.testing.assert_allclose(iou, expected, atol=1e-7)
    assert iou.min() >= 0 and iou.max() <= 1


def test_millions_of_metres_from_the_origin(fast, random_boxes):
    boxes = random_boxes(12)
    far = boxes[None] + [4e6, -6e6, 1e3, 0, 0, 0, 0]
    np.testing.assert_allclose(fast("box_iou", far, far)[0], shapely_iou(boxes, boxes), atol=1e-7)


@pytest.mark.parametrize("bad", [0, -1, np.nan, np.inf])
def test_a_box_without_a_proper_size_overlaps_nothing(fast, bad):
    boxes = np.array([[CUBE] * 5], float)
    boxes[0, [1, 2, 3], [3, 4, 5]] = boxes[0, 4, 3:6] = bad
    boxes[0, 1::2, 6] = 0.4
    assert fast("box_iou", boxes, boxes).ravel().tolist() == [1] + [0] * 24


def test_takes_unbatched_float32_and_empty_input(random_boxes):
    boxes = random_boxes(50).astype(np.float32)
    assert (box_iou(boxes, boxes).diagonal() == 1).all()
    assert box_iou(boxes[:0], boxes).shape == (0, 50)
    with pytest.raises(ValueError, match="shaped"):
        box_iou(boxes, boxes[None])
