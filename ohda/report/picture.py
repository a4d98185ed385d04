"""A scan and its boxes, ready to draw. The page, the PNG and the window all start from here."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from ohda.geometry.boxes import UNLABELLED, Boxes
from ohda.report.palette import SURFACE, Colour, class_colour

EDGES = np.array(
    [pair for n in range(4) for pair in ((n, (n + 1) % 4), (n + 4, (n + 1) % 4 + 4), (n, n + 4))]
)
"""(12, 2) indices into a box's corners."""
EYE = np.array([-0.42, -0.58, 0.70]) / np.linalg.norm([0.42, 0.58, 0.70])
"""The direction from a scan to the camera, at first."""

_LIGHT = np.array([0.22, 0.52, 0.83])
_NEIGHBOURS = 12
_CEILING = 2.0  # m above the floor; nothing level is drawn above it
_TOP = 2.8  # m; and nothing at all above this
_MARGIN = 0.02  # m around a box, in which points take its colour
_OVER_FLOOR = 0.04  # m
_TINT = 0.72
_CELL, _SKIRTING = 0.15, 0.14  # m
_VEIL = 8  # one point in so many stays


@dataclass(frozen=True)
class Picture:
    """In metres with +Z up, centred on the origin, with the floor at 0."""

    points: np.ndarray  # (N, 3), shuffled
    normals: np.ndarray  # (N, 3) of either sign
    spacing: float  # the usual distance between neighbours
    origin: np.ndarray  # (3,) what was taken off the scan's coordinates
    boxes: Boxes

    @classmethod
    def of(cls, scan: np.ndarray, most_points: int, open_top: bool = True) -> Self:
        """Without boxes yet. Strays are left out, and with `open_top` the ceiling, which hides the rest."""
        if not len(scan):
            return cls(np.empty((0, 3)), np.empty((0, 3)), 1.0, np.zeros(3), Boxes.of())
        chosen = np.random.default_rng(0).choice(len(scan), min(len(scan), most_points), replace=False)
        points = scan[chosen].astype(np.float64)
        low, high = np.percentile(points, [0.5, 99.5], axis=0)
        origin, reach = np.append((low + high)[:2] / 2, low[2]), 0.15 * (high - low).max()
        points = points[((points >= low - reach) & (points <= high + reach)).all(axis=1)] - origin
        normals, spacing = _normals(points)
        kept = ~_overhead(points, normals) if open_top else slice(None)
        return cls(points[kept], normals[kept], spacing, origin, Boxes.of())

    def with_boxes(self, boxes: Boxes) -> Self:
        """They are in the scan's coordinates."""
        boxes = boxes[boxes.label != UNLABELLED]
        boxes.center[:] -= self.origin
        return replace(self, boxes=boxes)

    def select_points(self, kept: np.ndarray | slice) -> Self:
        return replace(self, points=self.points[kept], normals=self.normals[kept])

    def thinned(self, most_points: int) -> Self:
        sparser = max(len(self.points) / most_points, 1) ** 0.5
        return replace(self.select_points(slice(most_points)), spacing=self.spacing * sparser)

    @property
    def classes(self) -> list[str]:
        return sorted(set(self.boxes.label.tolist()))

    def captions(self) -> list[str]:
        names = self.boxes.label.tolist()
        if self.boxes.score is None:
            return names
        return [f"{name} {score:.2f}" for name, score in zip(names, self.boxes.score, strict=True)]

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """Of the points and the boxes. Never flat."""
        everything = np.concatenate([self.points, self.boxes.corners().reshape(-1, 3), np.zeros((1, 3))])
        return everything.min(axis=0) - 0.05, everything.max(axis=0) + 0.05

    def near_walls(self) -> np.ndarray:
        """A mask of the upright points, in no box, with nothing of the scan on the camera's side."""
        low, high = self.bounds()
        cell = max(_CELL, (high - low).max() / 2000)
        cells = ((self.points[:, :2] - low[:2]) / cell).astype(int)
        occupied = np.zeros(((high - low)[:2] / cell).astype(int) + 1, bool)
        occupied[*cells[self.points[:, 2] < 1].T] = True
        # Walls run along the axes, and the camera is on the negative side of both.
        first_x, first_y = occupied.argmax(axis=0)[cells[:, 1]], occupied.argmax(axis=1)[cells[:, 0]]
        facing = np.abs(self.normals[:, :2])
        outermost = np.column_stack([cells[:, 0] - first_x, cells[:, 1] - first_y]) <= 1
        wall = (outermost & ((facing > 0.3) | (facing.max(axis=1, keepdims=True) < 0.7))).any(axis=1)
        return wall & (self.points[:, 2] > _SKIRTING) & (self.paints()[1] == 0)

    def see_through(self) -> Self:
        """With the near walls thinned. Cut away, they would be missed once the picture is turned."""
        return self.select_points(~self.near_walls() | (np.arange(len(self.points)) % _VEIL == 0))

    def tones(self) -> np.ndarray:
        """(N,) how brightly each point is lit, up to 1."""
        return 0.58 + 0.42 * np.minimum(np.abs(self.normals @ _LIGHT) / _LIGHT[2], 1) ** 0.8

    def paints(self) -> tuple[list[Colour], np.ndarray]:
        """Colours, the first for points in no box, and each point's index into them."""
        classes, index = self.classes, np.zeros(len(self.points), np.intp)
        raised = np.flatnonzero(self.points[:, 2] > _OVER_FLOOR)
        raised = raised[np.argsort(self.points[raised, 0])]
        starts, ends = (
            np.searchsorted(self.points[raised, 0], side[:, 0] + margin)
            for side, margin in zip(self.boxes.bounds(), (-2 * _MARGIN, 2 * _MARGIN), strict=True)
        )
        for box in np.argsort(-self.boxes.size.prod(axis=1)):  # the smallest has the last word
            near, cos, sin = (
                raised[starts[box] : ends[box]],
                np.cos(self.boxes.yaw[box]),
                np.sin(self.boxes.yaw[box]),
            )
            local = (self.points[near] - self.boxes.center[box]) @ [[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]
            inside = (np.abs(local) <= self.boxes.size[box] / 2 + _MARGIN).all(axis=1)
            index[near[inside]] = 1 + classes.index(self.boxes.label[box])
        return [SURFACE, *(_tinted(class_colour(name)) for name in classes)], index

    def colours(self) -> np.ndarray:
        """(N, 3) from 0 to 1."""
        paints, index = self.paints()
        return np.array(paints)[index] * self.tones()[:, None] / 255


def _tinted(colour: Colour) -> Colour:
    red, green, blue = (round(_TINT * part + (1 - _TINT) * 255) for part in colour)
    return red, green, blue


def _overhead(points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """A mask of the ceiling, and of beams and lamps: what is high, and does not continue a wall below it."""
    height = points[:, 2]
    below = KDTree(points[(height > _CEILING / 2) & (height <= _CEILING), :2])
    overhead = height > _CEILING
    upright = overhead & (height < _TOP) & (np.abs(normals[:, 2]) <= 0.6)
    overhead[upright] = below.query(points[upright, :2])[0] > _CELL
    return overhead


def _normals(points: np.ndarray) -> tuple[np.ndarray, float]:
    count = min(_NEIGHBOURS, len(points))
    distances, neighbours = KDTree(points, balanced_tree=False).query(points, range(1, count + 1))
    patches = points[neighbours] - points[neighbours].mean(axis=1, keepdims=True)
    normals = np.linalg.eigh(patches.transpose(0, 2, 1) @ patches).eigenvectors[:, :, 0]
    return normals, float(np.median(distances[:, -1]) * np.sqrt(np.pi / count))
