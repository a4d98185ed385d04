import numpy as np

from ohda.geometry.boxes import UNLABELLED, Boxes
from ohda.geometry.scene import BACKGROUND, FLOOR, Scene

SCENE = Scene(
    "room",
    np.arange(15, dtype=np.float32).reshape(5, 3),
    Boxes.of(np.ones((3, 7)), ["bed", "lamp", "chair"]),
    np.array([2, FLOOR, 0, BACKGROUND, 1], np.int16),
)


def test_dropping_a_box_renumbers_the_rest_and_keeps_the_floor():
    scene = SCENE.select_boxes(np.array([True, False, True]))
    assert scene.boxes.label.tolist() == ["bed", "chair"]
    assert scene.instance.tolist() == [1, FLOOR, 0, BACKGROUND, BACKGROUND]


def test_selected_points_keep_their_instances():
    scene = SCENE.select_points(np.array([4, 0]))
    assert (scene.points[:, 0].tolist(), scene.instance.tolist()) == ([12, 0], [1, 2])


def test_other_classes_stay_unlabelled():
    assert SCENE.with_classes(["chair", "bed"]).boxes.label.tolist() == ["bed", UNLABELLED, "chair"]


def test_a_scan_without_boxes_is_all_background():
    scene = Scene.from_scan("scan", np.zeros((2, 3)), Boxes.of()).select_boxes(np.zeros(0, bool))
    assert scene.points.dtype == np.float32
    assert scene.instance.tolist() == [BACKGROUND] * 2
