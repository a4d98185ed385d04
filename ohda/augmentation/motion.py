"""Moving points and their boxes together, upright."""

from dataclasses import dataclass, replace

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
        cos, sin = np.cos(self.turn), np.sin(self.turn)
        matrix = self.scale * np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        offset = self.destination - self.pivot @ matrix
        return points @ matrix.astype(points.dtype) + offset.astype(points.dtype)

    def rows(self, rows: np.ndarray) -> np.ndarray:
        """Move the (N, 7) array of some boxes."""
        return np.hstack([self.points(rows[:, :3]), rows[:, 3:6] * self.scale, rows[:, 6:] + self.turn])

    def scene(self, scene: Scene) -> Scene:
        boxes = replace(scene.boxes, array=self.rows(scene.boxes.array))
        return replace(scene, points=self.points(scene.points), boxes=boxes)
