"""The walls and other fixed surfaces that someone inside a room would see."""

from collections.abc import Sequence

import numpy as np

from ohda.datasets.front3d.house import Room
from ohda.datasets.front3d.mesh import Mesh, distance_in_plan, in_box
from ohda.datasets.front3d.openings import LININGS, TRIM, Opening
from ohda.datasets.surfaces import sample_surface

BUILT_IN_FURNITURE = ("Cabinet", "CustomizedFurniture", "CustomizedFixedFurniture")
"""Joinery in many pieces, with nothing to say which make one cabinet. As background it would teach that
a cabinet is not a cabinet."""

_UNSEEN = ("WallOuter", "WallTop", "WallBottom", "SlabTop", "SlabSide", "SlabBottom", "LightBand")
# Trim lies on the wall and the lining, where it would only hide the points of its door or window.
_NOT_BACKGROUND = ("Floor", TRIM, *LININGS, *BUILT_IN_FURNITURE, *_UNSEEN)
_USUAL_HEIGHT = 2.6
_PANEL_WIDTH = 0.1
_GAP = 0.02  # pieces of floor that are nearer than this have no wall between them


def sample_shell(
    room: Room, floor: Mesh, openings: Sequence[Opening], density: float, rng: np.random.Generator
) -> np.ndarray:
    """(N, 3) background points. Unknown types of mesh are kept."""
    meshes = [
        part.mesh
        for part in room.parts
        if not part.type.startswith(_NOT_BACKGROUND) and "Ceiling" not in part.type
    ]
    points = [sample_surface(*Mesh.join(meshes), density, rng)] if meshes else []
    if not room.meshes("WallInner"):
        ceiling = max((mesh.vertices[:, 2].max() for mesh in room.meshes("Ceiling")), default=_USUAL_HEIGHT)
        walls = sample_surface(*_walls_around(floor, ceiling), density, rng)
        for opening in openings:
            through_the_wall = opening.box + np.array([0, 0, 0, 0.4, 0, 0, 0])
            walls = walls[~in_box(walls, through_the_wall)]
        points.append(walls)
    return np.concatenate(points)


def _walls_around(floor: Mesh, ceiling: float) -> Mesh:
    """Raise narrow panels wherever the floor ends. Its pieces need not share vertices, so probe for that."""
    plan = floor.plan()
    panels = []
    for start, end in zip(plan.reshape(-1, 3), np.roll(plan, 1, axis=1).reshape(-1, 3), strict=True):
        stops = np.linspace(start, end, int(np.linalg.norm(end - start) / _PANEL_WIDTH) + 2)
        panels.append(np.stack([stops[:-1], stops[1:]], axis=1))
    feet = np.concatenate(panels)  # (P, 2, 3)
    middle, across = feet.mean(axis=1), np.cross(feet[:, 1] - feet[:, 0], [0, 0, 1])
    across *= _GAP / np.linalg.norm(across, axis=1, keepdims=True)
    off_floor = np.maximum(distance_in_plan(middle + across, plan), distance_in_plan(middle - across, plan))
    feet = feet[off_floor > _GAP / 2]
    corners = np.concatenate([feet, feet], axis=1)
    corners[:, :2, 2], corners[:, 2:, 2] = floor.vertices[:, 2].min(), ceiling
    faces = 4 * np.arange(len(feet))[:, None, None] + np.array([[0, 1, 2], [1, 3, 2]])
    return Mesh(corners.reshape(-1, 3), faces.reshape(-1, 3))
