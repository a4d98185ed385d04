"""Moving points and their boxes together, upright."""

from dataclasses import dataclass, replace

import numba
import numpy as np

from ohda.geometry.scene import Scene


@dataclass(frozen=True)
class Motion:
    """Scale about `pivot`, turn about the vertical through it, and carry it to `destination`."""

    pivot: np.ndarray  # (3,)
    destination: np.ndarray  # (3,)
    turn: float = 0.0
    scale: float = 1.0

    def points(self, points: np.ndarray) -> np.ndarray:
        """A copy of an (N, 3 or more) array with its first three columns moved."""
        moved = points.copy()
        _move(moved, self.pivot, self.destination, float(self.turn), float(self.scale))
        return moved

    def rows(self, rows: np.ndarray) -> np.ndarray:
        """Move the (N, 7) array of some boxes."""
        moved = self.points(rows)
        moved[:, 3:6] *= self.scale
        moved[:, 6] += self.turn
        return moved

    def scene(self, scene: Scene) -> Scene:
        boxes = replace(scene.boxes, array=self.rows(scene.boxes.array))
        return replace(scene, points=self.points(scene.points), boxes=boxes)


@numba.njit(cache=True)
def _move(points: np.ndarray, pivot: np.ndarray, destination: np.ndarray, turn: float, scale: float) -> None:
    cos, sin = scale * np.cos(turn), scale * np.sin(turn)
    for index in range(len(points)):
        x, y, z = points[index, 0] - pivot[0], points[index, 1] - pivot[1], points[index, 2] - pivot[2]
        points[index, 0] = destination[0] + cos * x - sin * y
        points[index, 1] = destination[1] + sin * x + cos * y
        points[index, 2] = destination[2] + scale * z
