"""Worked rooms made of cuboids, whose true geometry a test can reason about."""

import numpy as np
import pytest
import shapely

from ohda.geometry.boxes import Boxes
from ohda.geometry.scene import BACKGROUND, FLOOR, Scene
from ohda.params.vss import Vss

WALL_HEIGHT = 2.6


def _rectangle(corner, first, second, density, rng):
    count = round(density * np.linalg.norm(np.cross(first, second)))
    return corner + rng.random((count, 2)) @ np.array([first, second], float)


def _build_room(outline, objects, density=400):
    """`objects` are (label, box row) pairs. Each gets four sides and a top."""
    rng = np.random.default_rng(0)
    left, front, right, back = outline.bounds
    floor = _rectangle([left, front, 0], [right - left, 0, 0], [0, back - front, 0], density, rng)
    parts = [(FLOOR, floor[shapely.contains_xy(outline, floor[:, 0], floor[:, 1])])]
    ring = np.pad(np.array(outline.exterior.coords), ((0, 0), (0, 1)))
    for start, step in zip(ring[:-1], np.diff(ring, axis=0), strict=True):
        parts.append((BACKGROUND, _rectangle(start, step, [0, 0, WALL_HEIGHT], density, rng)))
    boxes = Boxes.of([row for _, row in objects], [label for label, _ in objects])
    for index, corners in enumerate(boxes.corners()):
        for origin, *ends in [(0, 1, 4), (1, 2, 5), (2, 3, 6), (3, 0, 7), (4, 5, 7)]:
            parts.append(
                (index, _rectangle(corners[origin], *(corners[ends] - corners[origin]), density, rng))
            )
    instance = np.concatenate([np.full(len(points), index, np.int16) for index, points in parts])
    return Scene("room", np.concatenate([points for _, points in parts]).astype(np.float32), boxes, instance)


@pytest.fixture(scope="session")
def build_room():
    return _build_room


@pytest.fixture(scope="session")
def outline():
    return shapely.Polygon([(0, 0), (6, 0), (6, 3), (3.5, 3), (3.5, 5), (0, 5)])


@pytest.fixture(scope="session")
def room(outline):
    """An L-shaped room."""
    return _build_room(
        outline,
        [
            ("table", [1.8, 1.6, 0.375, 1.4, 0.8, 0.75, 0]),  # 0
            ("chair", [1.8, 2.05, 0.45, 0.5, 0.5, 0.9, -np.pi / 2]),  # 1, tucked under the table
            ("", [1.5, 1.5, 0.9, 0.2, 0.2, 0.3, 0.4]),  # 2, a vase on the table
            ("cabinet", [0.33, 4, 1, 0.6, 1.2, 2, 0]),  # 3, against a wall
            ("nightstand", [3.2, 4.7, 0.25, 0.4, 0.4, 0.5, -np.pi / 2]),  # 4, in a corner
            ("door", [6, 1.5, 1, 0.1, 0.9, 2, np.pi]),  # 5
            ("cabinet", [4.5, 0.2, 1.8, 0.35, 1, 0.6, np.pi / 2]),  # 6, on a wall
            ("", [3.2, 1.6, 1.3, 0.3, 0.3, 2.6, 0]),  # 7, a pillar
        ],
    )


@pytest.fixture(scope="session")
def flawless(params):
    """A scanner that only hides things."""
    return Vss(
        method="zbuffer",
        min_points=30,
        thinnest=0.02,
        fusion=params.vss.fusion.model_copy(update={"enabled": False}),
        hidden_points=params.vss.hidden_points,
        single_view=params.vss.single_view.model_copy(update={"holes": [0, 0], "warp": 0, "noise": [0, 0]}),
        views=[20, 20],
        field_of_view=75,
        pitch=[-50, -10],
        reach=[4, 4],
        holes=[0, 0],
        grid=[0.001, 0.001],
        warp=0,
        noise=[0, 0],
        misalignment=0,
    )


@pytest.fixture(scope="session")
def boxes_hold_their_points():
    def check(scene):
        for index, corners in enumerate(scene.boxes.corners()):
            points = scene.points[scene.instance == index]
            footprint = shapely.Polygon(corners[:4, :2]).buffer(1e-4)
            assert shapely.contains_xy(footprint, points[:, 0], points[:, 1]).all()
            assert ((points[:, 2] > corners[0, 2] - 1e-4) & (points[:, 2] < corners[4, 2] + 1e-4)).all()

    return check
