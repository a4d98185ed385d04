"""A room or a scan: points, boxes, and which box each point belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ohda.geometry.boxes import UNLABELLED, Boxes

BACKGROUND = -1
"""The `instance` of a point of no object: walls, ceilings, and whatever is unknown."""
FLOOR = -2
"""The `instance` of a floor point. Only synthetic rooms mark them."""

OPENINGS = ("door", "window")
"""The classes that are part of a wall: never pasted, moved or counted as furniture."""


@dataclass(frozen=True)
class Scene:
    """In a synthetic room every object has an oriented box, UNLABELLED ones too, so that it can move."""

    id: str
    points: np.ndarray  # (N, 3) float32
    boxes: Boxes
    instance: np.ndarray  # (N,) int16: an index into `boxes`, BACKGROUND or FLOOR

    @classmethod
    def from_scan(cls, id: str, points: np.ndarray, boxes: Boxes) -> Self:
        """A scene in which nobody has said which point belongs to which box."""
        instance = np.full(len(points), BACKGROUND, np.int16)
        return cls(id, np.ascontiguousarray(points, np.float32), boxes, instance)

    def select_points(self, indices: np.ndarray) -> Self:
        return replace(self, points=self.points.take(indices, axis=0), instance=self.instance.take(indices))

    def select_boxes(self, keep: np.ndarray) -> Self:
        """Keep the boxes of a boolean mask. The points of the others become background."""
        # The two negative marks index the table from its end.
        renumbered = np.append(np.where(keep, np.cumsum(keep) - 1, BACKGROUND), [FLOOR, BACKGROUND])
        return replace(self, boxes=self.boxes[keep], instance=renumbered.astype(np.int16)[self.instance])

    def with_classes(self, classes: Sequence[str]) -> Self:
        """Objects of other classes stay, unlabelled."""
        label = np.where(np.isin(self.boxes.label, classes), self.boxes.label, UNLABELLED)
        return replace(self, boxes=replace(self.boxes, label=label))
