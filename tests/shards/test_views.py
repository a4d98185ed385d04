import numpy as np
import pytest
import torch

from ohda.geometry.boxes import Boxes
from ohda.params.training import View
from ohda.shards.batch import Clouds, PaddedBoxes
from ohda.shards.views import Transform

WILD = View(flip_x=True, flip_y=True, quarter_turns=True, turn=30, scale=[0.8, 1.2])
SCENES = 32


def move(view, yaw, aligned):
    """A box's corners and the middle of its front, moved as points; and the box, moved as a box."""
    torch.manual_seed(0)
    box = Boxes.of([1, -2, 0.5, 2, 1, 0.8, yaw], ["bed"])
    points = np.vstack([box.corners()[0], box.center + np.array([np.cos(yaw), np.sin(yaw), 0])])
    points = torch.tensor(points, dtype=torch.float32).expand(SCENES, -1, -1)
    transform = Transform.draw(view, SCENES, aligned, torch.device("cpu"))
    clouds = transform.clouds(Clouds(points, points[..., 2], None))
    torch.testing.assert_close(clouds.height, clouds.points[..., 2])
    array = transform.boxes(
        PaddedBoxes(torch.tensor(box.array).float().expand(SCENES, 1, 7), None, None)
    ).array
    return clouds.points.numpy(), Boxes.of(array[:, 0].numpy(), ["bed"] * SCENES)


@pytest.mark.parametrize("yaw", [0, 0.7, -2.9])
def test_an_oriented_box_follows_its_corners_and_keeps_its_front(yaw):
    points, boxes = move(WILD, yaw, aligned=False)
    gaps = np.linalg.norm(points[:, :8, None] - boxes.corners()[:, None], axis=-1)
    assert gaps.min(axis=2).max() < 1e-5
    front = np.column_stack([np.cos(boxes.yaw), np.sin(boxes.yaw)]) * boxes.size[:, :1] / 2
    np.testing.assert_allclose(boxes.center[:, :2] + front, points[:, 8, :2], atol=1e-5)


def test_an_aligned_box_becomes_the_hull_of_its_corners():
    points, boxes = move(WILD, 0, aligned=True)
    np.testing.assert_allclose(boxes.bounds(), (points.min(axis=1), points.max(axis=1)), atol=1e-5)
    assert not boxes.yaw.any()


def test_each_switch_acts_alone():
    _, boxes = move(View(flip_x=True, flip_y=False, quarter_turns=False, turn=0, scale=[1, 1]), 0, True)
    assert {tuple(center) for center in boxes.center} == {(1, -2, 0.5), (-1, -2, 0.5)}
