import numpy as np
import pytest
import shapely

from ohda.augmentation.visibility import visible
from ohda.geometry.cells import one_per_cell, point_spacing
from ohda.geometry.scene import FLOOR

HALL = shapely.box(0, -2, 5, 2)
EYE = np.array([0.4, 0.1, 1.4])
PITCH = np.radians(-20)
AXES = np.array([[0, -1, 0], [-np.sin(PITCH), 0, np.cos(PITCH)], [np.cos(PITCH), 0, np.sin(PITCH)]])
BLOCKS = [("cabinet", [2.5, 0.8, 1, 0.6, 1.2, 2, 0]), ("bed", [2.8, -1, 0.25, 1.6, 1.2, 0.5, 0])]


def look(room, reach=6):
    return visible(room.points, EYE[None], AXES[None], 80, reach)


def in_picture(points, margin):
    right, up, depth = AXES @ (points - EYE).T
    half = depth * np.tan(np.radians(40)) * margin
    return (np.abs(right) < half) & (np.abs(up) < 0.75 * half)


def ray_is_blocked(points, boxes, growth):
    """The slab test of the line from the eye to each point, against axis-aligned boxes grown by `growth`."""
    low, high = boxes.bounds()
    crossings = (np.array([low - growth, high + growth]) - EYE) / (points - EYE)[:, None, None]
    enters, leaves = crossings.min(axis=1).max(axis=2), crossings.max(axis=1).min(axis=2)
    return ((enters < leaves) & (enters < 0.999)).any(axis=1)


@pytest.mark.parametrize("density", [400, 2000])
def test_agrees_with_ray_casting(build_room, density):
    room = build_room(HALL, BLOCKS, density)
    seen, framed = look(room), in_picture(room.points, 0.85)
    assert seen[framed & ~ray_is_blocked(room.points, room.boxes, 0)].mean() > 0.94
    assert seen[framed & ray_is_blocked(room.points, room.boxes, -0.06)].mean() < 0.01


def test_a_floor_at_a_grazing_angle_is_whole(build_room):
    room = build_room(shapely.box(0, -2, 9, 2), [])
    far = (room.instance == FLOOR) & (np.abs(room.points[:, :2] - [5.5, 0]) < 1.7).all(axis=1)
    assert look(room, reach=10)[far].mean() > 0.99


def test_nothing_is_seen_out_of_the_picture_or_out_of_reach(build_room):
    room = build_room(HALL, [])
    points = room.points[look(room, reach=3)]
    assert in_picture(points, 1).all()
    assert ((points - EYE) @ AXES[2]).max() == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize("density", [100, 400, 2000])
def test_spacing_follows_density(build_room, density):
    assert point_spacing(build_room(HALL, BLOCKS, density).points) == pytest.approx(density**-0.5, rel=0.1)


def test_thinning_keeps_the_first_point_of_each_cell():
    points = np.random.default_rng(0).normal(size=(5000, 3)).astype(np.float32)
    _, first = np.unique(np.floor(points / 0.25), axis=0, return_index=True)
    assert one_per_cell(points, 0.25).tolist() == sorted(first)
