"""Doors and windows. Houses have no leaves or panes, only the linings of the holes in their walls."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from ohda.datasets.front3d.house import Part
from ohda.datasets.front3d.mesh import Mesh, distance_in_plan

LININGS = {"Door": "door", "Window": "window", "BayWindow": "window"}
TRIM = "Pocket"

_DOOR_SILL = 0.05  # trim that starts lower than this is a door's
_SAME_OPENING = 0.1
_LOWEST = 0.2  # anything flatter is a stray threshold or sill
_THINNEST = 0.02
_REACH = 0.1  # from the face of an opening to the floor of a room that it serves


class Opening(NamedTuple):
    label: str
    mesh: Mesh
    box: np.ndarray  # a row of Boxes: yaw is the wall's normal, so size[0] is the thickness


def find_openings(parts: Sequence[Part]) -> list[Opening]:
    """All the openings of a house."""
    # Some houses have no linings, only the trim around doors and windows alike.
    lined = any(part.type in ("Door", "Window", "Hole") for part in parts)
    groups: dict[tuple[str, str], list[Mesh]] = defaultdict(list)
    for part in parts:
        if part.type in LININGS or (part.type == TRIM and not lined):
            groups[part.type, part.group].append(part.mesh)
    pieces: dict[str, list[Mesh]] = defaultdict(list)
    for (kind, _), meshes in groups.items():
        mesh = Mesh.join(meshes)
        pieces[LININGS.get(kind, "door" if mesh.vertices[:, 2].min() < _DOOR_SILL else "window")].append(mesh)
    return [
        Opening(label, mesh, _thinnest_box(mesh))
        for label, meshes in pieces.items()
        for mesh in _merged(meshes)
        if np.ptp(mesh.vertices[:, 2]) >= _LOWEST
    ]


def openings_of_room(openings: Sequence[Opening], plan: np.ndarray) -> list[Opening]:
    """A file lists a door under one room only, so go by the distance to the room's floor."""
    centers = np.array([opening.box[:3] for opening in openings]).reshape(-1, 3)
    return [
        opening
        for opening, distance in zip(openings, distance_in_plan(centers, plan), strict=True)
        if distance <= max(opening.box[3] / 2 + _REACH, 0.22)
    ]


def _merged(meshes: list[Mesh]) -> list[Mesh]:
    """Join the pieces of bay windows, the slices of curved ones, and the two sides of trim."""
    boxes = np.array([mesh.box(0) for mesh in meshes])
    apart = np.abs(boxes[:, None, :3] - boxes[:, :3])
    holds_center = (apart <= boxes[:, 3:6] / 2 + _SAME_OPENING).all(axis=2)
    count, component = connected_components(holds_center, directed=False)
    return [Mesh.join([meshes[i] for i in np.flatnonzero(component == one)]) for one in range(count)]


def _thinnest_box(mesh: Mesh) -> np.ndarray:
    """Walls can be diagonal, so try the direction of every edge, and the one across it."""
    edges = np.diff(mesh.vertices[mesh.faces], axis=1, append=mesh.vertices[mesh.faces[:, :1]]).reshape(-1, 3)
    yaws = np.unique((np.arctan2(edges[:, 1], edges[:, 0]) % (np.pi / 2)).round(4))
    box = min(map(mesh.box, yaws), key=lambda box: box[3] * box[4])
    if box[3] > box[4]:
        box = mesh.box(box[6] + np.pi / 2)
    box[3] = max(box[3], _THINNEST)
    return box
