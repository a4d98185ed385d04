import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from shapely import Polygon, affinity, box

from ohda.geometry.boxes import Boxes


@given(st.floats(-7, 7), st.floats(0.1, 3), st.floats(0.1, 3))
def test_corners_and_bounds_agree_with_shapely(yaw, length, width):
    boxes = Boxes.of([5, -2, 1, length, width, 0.5, yaw], ["bed"])
    upright = box(5 - length / 2, -2 - width / 2, 5 + length / 2, -2 + width / 2)
    expected = affinity.rotate(upright, yaw, use_radians=True)

    bottom = Polygon(boxes.corners()[0, :4, :2])
    assert bottom.exterior.is_ccw
    assert bottom.hausdorff_distance(expected) < 1e-9
    assert boxes.corners()[0, :, 2].tolist() == [0.75] * 4 + [1.25] * 4
    low, high = boxes.bounds()
    assert [*low[0, :2], *high[0, :2]] == pytest.approx(expected.bounds)


def test_from_bounds():
    assert Boxes.from_bounds([0, 1, 2], [2, 5, 3], ["bed"]).array.tolist() == [[1, 3, 2.5, 2, 4, 1, 0]]


def test_selection_keeps_the_fields_together():
    boxes = Boxes.of(np.arange(21), ["a", "b", "c"], [0.1, 0.2, 0.3])[[2, 0]]
    assert boxes.center[:, 0].tolist() == [14, 0]
    assert boxes.label.tolist() == ["c", "a"]
    assert boxes.score.tolist() == [0.3, 0.1]


def test_zero_boxes_are_normal():
    assert len(Boxes.concatenate([])) == 0
    assert Boxes.of().bounds()[0].shape == (0, 3)
    joined = Boxes.concatenate([Boxes.of(), Boxes.of(np.ones(7), ["nightstand"], [0.5])])
    assert (joined.label.tolist(), joined.score.tolist()) == (["nightstand"], [0.5])


def test_fields_of_unequal_length_are_refused():
    with pytest.raises(ValueError, match="2 labels"):
        Boxes.of(np.ones(7), ["a", "b"])
    with pytest.raises(ValueError, match="scores"):
        Boxes.concatenate([Boxes.of(np.ones(7), ["a"]), Boxes.of(np.ones(7), ["b"], [1])])
