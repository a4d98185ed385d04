"""The one box type."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

UNLABELLED = ""
"""The label of an object outside the classes, such as a lamp or a fridge."""

Direction = tuple[float, float, float]
PLUS_Z: Direction = (0.0, 0.0, 1.0)

_CORNER_SIGNS = np.array([(x, y, z) for z in (-1, 1) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))])


def level_axes(up: ArrayLike) -> np.ndarray:
    """(3, 3) rows: yaw 0, yaw 90° and `up`. Yaw 0 is +X made level, or +Y where +X is nearly vertical."""
    vertical = np.asarray(up, np.float64) / np.linalg.norm(np.asarray(up))
    ahead = np.eye(3)[int(abs(vertical[0]) > 0.9)]
    ahead -= (ahead @ vertical) * vertical
    ahead /= np.linalg.norm(ahead)
    return np.stack([ahead, np.cross(vertical, ahead), vertical])


@dataclass(frozen=True)
class Boxes:
    """N boxes that stand upright. Zero boxes are normal.

    A row of `array` is centre (3), full size (3) and yaw, in metres and radians. Yaw is counter-clockwise
    about +Z, and `size[0]` lies along (cos yaw, sin yaw). Oriented furniture faces along its yaw.

    Only boxes in a user's own coordinates have another unit, or another `up`. `size[2]` then lies along `up`,
    and yaw turns about it, as `level_axes` says.
    """

    array: np.ndarray  # (N, 7) float64
    label: np.ndarray  # (N,) class names
    score: np.ndarray | None = None  # (N,); labels have none
    up: Direction = PLUS_Z

    def __post_init__(self) -> None:
        count = len(self.label)
        if self.array.shape != (count, 7) or (self.score is not None and self.score.shape != (count,)):
            raise ValueError(f"{count} labels need a ({count}, 7) array and {count} scores, or none")

    @classmethod
    def of(cls, rows: ArrayLike = (), label: ArrayLike = (), score: ArrayLike | None = None) -> Self:
        """Build from lists or arrays of any type. With no arguments, no boxes."""
        return cls(
            np.asarray(rows, dtype=np.float64).reshape(-1, 7),
            np.asarray(label, dtype=np.str_),
            None if score is None else np.asarray(score, dtype=np.float64),
        )

    @classmethod
    def from_bounds(cls, low: ArrayLike, high: ArrayLike, label: ArrayLike) -> Self:
        """Axis-aligned boxes from their (N, 3) lowest and highest corners."""
        start, end = (np.asarray(corner, dtype=np.float64).reshape(-1, 3) for corner in (low, high))
        return cls.of(np.column_stack([(start + end) / 2, end - start, np.zeros(len(start))]), label)

    @classmethod
    def concatenate(cls, parts: Sequence["Boxes"]) -> Self:
        if not parts:
            return cls.of()
        scores = [part.score for part in parts if part.score is not None]
        return cls(
            np.concatenate([part.array for part in parts]),
            np.concatenate([part.label for part in parts]),
            np.concatenate(scores) if scores else None,
            parts[0].up,
        )

    def __len__(self) -> int:
        return len(self.label)

    def __getitem__(self, chosen: np.ndarray | slice | list[int]) -> Self:
        score = None if self.score is None else self.score[chosen]
        return replace(self, array=self.array[chosen], label=self.label[chosen], score=score)

    @property
    def center(self) -> np.ndarray:
        return self.array[:, :3]

    @property
    def size(self) -> np.ndarray:
        return self.array[:, 3:6]

    @property
    def yaw(self) -> np.ndarray:
        return self.array[:, 6]

    def corners(self) -> np.ndarray:
        """(N, 8, 3): the bottom face counter-clockwise, then the top face."""
        x, y, z = np.moveaxis(self.size[:, None] / 2 * _CORNER_SIGNS, 2, 0)
        cos, sin = np.cos(self.yaw)[:, None], np.sin(self.yaw)[:, None]
        offsets = np.stack([cos * x - sin * y, sin * x + cos * y, z], axis=2)
        return self.center[:, None] + (offsets if self.up == PLUS_Z else offsets @ level_axes(self.up))

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """The (N, 3) lowest and highest corners of the axis-aligned hulls."""
        corners = self.corners()
        return corners.min(axis=1), corners.max(axis=1)
