"""Real meshes, which stand in for parametric designs."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ohda.datasets.front3d.mesh import Mesh
from ohda.datasets.generator.designs.beds import add_heaps
from ohda.datasets.generator.designs.storage import add_books
from ohda.datasets.generator.dice import Dice
from ohda.datasets.generator.piece import Piece, Surface
from ohda.datasets.generator.shapes import Shape

# Each group of meshes, and the roles that it can play. Doors, windows and units are built to fit.
GROUPS = {
    "bed": ("bed", "single bed", "bunk bed"),
    "bookshelf": ("bookshelf",),
    "cabinet": ("sideboard", "tall cabinet", "file cabinet"),
    "chair": ("dining chair", "office chair", "armchair"),
    "corner sofa": ("corner sofa",),
    "desk": ("desk",),
    "nightstand": ("nightstand",),
    "sofa": ("sofa",),
    "table": (
        "dining table", "round table", "meeting table", "work table", "coffee table", "end table", "console",
        "bar table",
    ),
    "lamp": ("table lamp", "floor lamp"),
    "plant": ("pot plant", "floor plant"),
    "other": ("oddment", "luggage", "microwave", "equipment", "printer"),
} | {
    role: (role,)
    for role in (
        "appliance", "basin", "bath", "bin", "dresser", "fridge", "ottoman", "rack", "radiator", "stool",
        "stove", "toilet", "tv stand", "wardrobe",
    )
}  # fmt: skip

_SHARE = 0.6  # of the pieces, where a role has many meshes that fit
_SHARES = {"office chair": 0.3, "bookshelf": 0.3}  # few of the meshes swivel, or show their books
_ENOUGH = 6  # fewer are used less, or the network would learn them by heart
_MOST_STRETCH = np.log(1.55)  # of one side against another
_LEVELS = 40


class _Model(NamedTuple):
    shape: Shape
    levels: list[Surface]  # upwards, in the shape's own units


class Stock:
    def __init__(self, meshes: Iterable[tuple[str, Mesh]]) -> None:
        """From meshes by group, with +Y up and facing +Z."""
        self._models: dict[str, list[_Model]] = defaultdict(list)
        sizes = defaultdict(list)
        for group, (vertices, faces) in meshes:
            vertices = vertices[:, [2, 0, 1]]
            size = np.ptp(vertices, axis=0)
            model = _measured(Shape((vertices - vertices.min(axis=0)) / size - 0.5, faces))
            for role in GROUPS[group]:
                self._models[role].append(model)
                sizes[role].append(size)
        self._log_sizes = {role: np.log(rows) for role, rows in sizes.items()}

    @staticmethod
    def save(path: Path, meshes: Iterable[tuple[str, Mesh]]) -> None:
        arrays = {
            f"{number}/{group}/{field}": array
            for number, (group, mesh) in enumerate(meshes)
            for field, array in mesh._asdict().items()
        }
        np.savez(path, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            names = zip(arrays.files[::2], arrays.files[1::2], strict=True)
            return cls((first.split("/")[1], Mesh(arrays[first], arrays[second])) for first, second in names)

    def fill(self, piece: Piece, role: str, dice: Dice) -> bool:
        """Perhaps make an empty piece of a mesh of like proportions, the nearer the likelier."""
        if role not in self._log_sizes:
            return False
        stretch = np.ptp(self._log_sizes[role] - np.log([piece.depth, piece.width, piece.height]), axis=1)
        fitting = np.flatnonzero(stretch < _MOST_STRETCH)
        if not dice.chance(_SHARES.get(role, _SHARE) * min(1, len(fitting) / _ENOUGH)):
            return False
        shape, levels = self._models[role][dice.choices(fitting, 1.2 * _MOST_STRETCH - stretch[fitting])[0]]
        piece.add_full(shape, (0, piece.height))
        surfaces = [_stretched(level, piece) for level in levels]
        if surfaces:
            piece.surface = surfaces[-1]
            if piece.label == "bed":
                add_heaps(piece, dice, surfaces[-1].z, dice.count(1))
        if piece.label == "bookshelf":
            for shelf, above in pairwise(surfaces):
                if above.z - shelf.z > 0.2:
                    add_books(piece, dice, shelf.y, (shelf.z, min(above.z, shelf.z + 0.4)), fullness=0.75)
        return True


def _measured(shape: Shape) -> _Model:
    """Mirrored so that a wing or a stack of drawers is on the left, where groups expect it."""
    corners = shape.vertices[shape.faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2
    areas, middles = np.linalg.norm(normals, axis=1), corners.mean(axis=1)
    if (areas * middles[:, 1] * (middles[:, 0] + 0.5)).sum() < 0:
        shape, corners = Shape(shape.vertices * [1, -1, 1], shape.faces), corners * [1, -1, 1]

    flat = np.abs(normals[:, 2]) > 0.95 * areas
    corners, areas = corners[flat], areas[flat]
    steps = ((middles[flat, 2] + 0.5) * _LEVELS).round().astype(int)
    cover = np.bincount(steps, areas)
    levels = []
    for step in np.flatnonzero(cover > 0.35):
        points = corners[steps == step].reshape(-1, 3)
        low, high = points.min(axis=0), points.max(axis=0)
        # Things keep away from the corners that a round top lacks.
        inset = (high - low) / 2 * (1 - min(1, cover[step] / np.prod((high - low)[:2])))
        (x0, y0, _), (x1, y1, _) = (low + inset).tolist(), (high - inset).tolist()
        levels.append(Surface((x0, x1), (y0, y1), float(np.median(points[:, 2])) + 0.5))
    return _Model(shape, levels)


def _stretched(level: Surface, piece: Piece) -> Surface:
    (x0, x1), (y0, y1), z = level
    return Surface(
        (x0 * piece.depth, x1 * piece.depth), (y0 * piece.width, y1 * piece.width), z * piece.height
    )
