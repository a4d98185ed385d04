"""The meshes that parts are stretched from. Each fills the cube from -0.5 to 0.5 and faces +X.

Sides that nobody sees are left out, because points cost time and disk.
"""

from typing import NamedTuple

import numpy as np


class Shape(NamedTuple):
    vertices: np.ndarray  # (V, 3) float64
    faces: np.ndarray  # (F, 3) int64


_CORNERS = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
_SIDES = {
    "back": (0, 1, 3, 2),
    "front": (4, 5, 7, 6),
    "right": (0, 1, 5, 4),
    "left": (2, 3, 7, 6),
    "bottom": (0, 2, 6, 4),
    "top": (1, 3, 7, 5),
}


def _triangles(quads: np.ndarray) -> np.ndarray:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _cuboid(*sides: str) -> Shape:
    return Shape(_CORNERS, _triangles(np.array([_SIDES[side] for side in sides])))


def _sheet(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> Shape:
    """The surface through a grid of points, stretched to fill the cube."""
    grid = np.stack(np.broadcast_arrays(x, y, z), axis=2)
    index = np.arange(grid.size // 3).reshape(grid.shape[:2])
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=2)
    vertices = grid.reshape(-1, 3)
    vertices = (vertices - vertices.min(axis=0)) / np.ptp(vertices, axis=0) - 0.5
    return Shape(vertices, _triangles(quads.reshape(-1, 4)))


def _turned(
    profile: list[tuple[float, float]], steps: int = 12, squareness: float = 2, arc: float = 360
) -> Shape:
    """A profile of (radius, height) swept about Z. A partial arc is open towards the front."""
    angle = np.radians(180 + np.linspace(-arc / 2, arc / 2, steps + 1))
    cos, sin = np.cos(angle), np.sin(angle)
    norm = (np.abs(cos) ** squareness + np.abs(sin) ** squareness) ** (1 / squareness)
    radius, height = np.array(profile).T[:, :, None]
    return _sheet(radius * cos / norm, radius * sin / norm, height)


def _pleats(count: int) -> Shape:
    across = np.arange(2 * count + 1)
    return _sheet(across % 2, across, np.array([[0], [1]]))


BLOCK = _cuboid("top", "front", "back", "left", "right")
POST = _cuboid("front", "back", "left", "right")
BACKLESS = _cuboid("top", "front", "left", "right")
HANGING = _cuboid("bottom", "front", "left", "right")
FACADE = _cuboid("front", "left", "right")
LEDGE = _cuboid("top", "front")
TOP = _cuboid("top")
FRONT = _cuboid("front")
SIDE = _cuboid("left")
REVEAL = _cuboid("top", "bottom", "left", "right")

ROD = _turned([(1, 0), (1, 1)], steps=4)
DRUM = _turned([(1, 0), (1, 1), (0, 1)], steps=16)
CONE = _turned([(1, 0), (0.55, 1)], steps=8)
BUCKET = _turned([(0.78, 0), (1, 1)], squareness=3)
BOWL = _turned([(0, 0), (0.7, 0.1), (0.88, 1), (1, 1)], steps=16, squareness=5)
BALL = _turned([(0.4, 0), (1, 0.3), (1, 0.65), (0.6, 0.92), (0, 1)], steps=8)
CUSHION = _turned([(0.94, 0), (1, 0.2), (1, 0.75), (0.88, 0.96), (0, 1)], steps=16, squareness=7)
PAD = _turned([(0.75, 0), (1, 0.2), (1, 0.8), (0.75, 1), (0, 1)], steps=8, squareness=5)
ROUNDED_TOP = _turned([(1, 0), (1, 1), (0, 1)], steps=24, squareness=4)
CURVED_BACK = _turned([(0.9, 0), (1, 0.3), (1, 0.85), (0.85, 1)], steps=4, arc=130)
TUB = _turned([(0.92, 0), (1, 0.95), (0.88, 1), (0.76, 0.95), (0.72, 0.4)], steps=10, squareness=3, arc=270)
PLEATS = _pleats(6)
