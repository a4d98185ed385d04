from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from ohda.geometry.boxes import Boxes
from ohda.geometry.boxes_json import detection_record, parse_boxes
from ohda.geometry.conventions import parse_unit, parse_up
from ohda.geometry.frame import Frame, in_one_frame, least_turned
from ohda.kernels.box_iou import box_iou
from ohda.runtime.errors import OhdaError


def drawn(seed):
    rng = np.random.default_rng(seed)
    frame = Frame(Rotation.random(rng=rng).as_matrix(), rng.normal(0, 1e6, 3), rng.choice([1, 0.001, 0.3048]))
    return frame, Boxes.of(rng.uniform(0.2, 3, (5, 7)), ["bed"] * 5, rng.random(5))


def assert_same_corners(first, second, tolerance):
    assert max(cdist(a, b).min(axis=1).max() for a, b in zip(first, second, strict=True)) < tolerance


@given(st.integers(0, 1000))
def test_boxes_and_points_move_together_and_survive_json(seed):
    frame, boxes = drawn(seed)
    scene = detection_record("room", frame.boxes_out(boxes))
    outside = parse_boxes({"scenes": [scene]}, "test")["room"]
    np.testing.assert_allclose(
        outside.corners(), [box["corners"] for box in scene["boxes"]], atol=1e-5 / frame.unit, rtol=0
    )
    # A frame within 2° of the file's axes is reported as lying along them.
    rounded = frame.up != tuple(frame.axes[2]) or frame.turn % (np.pi / 2) == 0
    corners = frame.points_in(outside.corners().reshape(-1, 3)).reshape(-1, 8, 3)
    assert_same_corners(corners, boxes.corners(), 0.15 if rounded else 1e-4)
    assert_same_corners(frame.boxes_in(outside).corners(), boxes.corners(), 0.15 if rounded else 1e-4)
    assert_same_corners(least_turned(outside).corners(), outside.corners(), 1e-6)


def test_labels_along_the_axes_of_a_y_up_file_need_no_up():
    plain = Boxes.of([[1, 0.4, -2, 2, 0.8, 1.6, 0]], ["bed"])
    upright = replace(Boxes.of([[1, 0.4, -2, 2, 1.6, 0.8, 0]], ["bed"]), up=(0.0, 1.0, 0.0))
    np.testing.assert_allclose(Frame.under(upright).boxes_in(plain).array, [[1, 2, 0.4, 2, 1.6, 0.8, 0]])
    for pair in ((plain, upright), (upright, plain)):
        assert box_iou(*(boxes.array for boxes in in_one_frame(*pair))) == pytest.approx(1)


def test_names_of_axes_and_units():
    assert [parse_up(up) for up in ("Z", "-y", "+x", "0, 3, 4")] == [
        (0, 0, 1),
        (0, -1, 0),
        (1, 0, 0),
        (0, 0.6, 0.8),
    ]
    assert [parse_unit(unit) for unit in ("MM", "meters", "foot", "inches", "0.37", 2)] == [
        0.001,
        1,
        0.3048,
        0.0254,
        0.37,
        2,
    ]


@pytest.mark.parametrize("up", [[0, 0, 0], "y", [1, 2]])
def test_an_up_that_is_no_direction_is_refused(up):
    with pytest.raises(OhdaError, match='"up" should be a direction'):
        parse_boxes({"scenes": [{"id": "room", "up": up, "boxes": []}]}, "test")
