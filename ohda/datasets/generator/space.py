"""Upright volumes, and whether they meet. Plain floats: a room asks a few hundred small questions."""

import math
from collections.abc import Iterable

from ohda.datasets.generator.piece import Pose

_TOUCH = 1e-3  # volumes may overlap by this much, so that things can stand on and beside each other


class Volume:
    __slots__ = ("bottom", "cos", "half_depth", "half_width", "reach_x", "reach_y", "sin", "top", "x", "y")

    def __init__(self, pose: Pose, depth: float, width: float, height: float) -> None:
        self.x, self.y, self.bottom, yaw = pose
        self.top = self.bottom + height - _TOUCH
        self.cos, self.sin = math.cos(yaw), math.sin(yaw)
        self.half_depth, self.half_width = depth / 2 - _TOUCH, width / 2 - _TOUCH
        self.reach_x, self.reach_y = self._reach(1, 0), self._reach(0, 1)

    def meets_any(self, others: Iterable["Volume"]) -> bool:
        x, y, reach_x, reach_y = self.x, self.y, self.reach_x, self.reach_y
        for other in others:
            if (
                abs(other.x - x) < reach_x + other.reach_x
                and abs(other.y - y) < reach_y + other.reach_y
                and other.bottom < self.top
                and self.bottom < other.top
                and not self._separates(other)
                and not other._separates(self)
            ):
                return True
        return False

    def _reach(self, x: float, y: float) -> float:
        """How far the footprint extends from its middle along a unit vector."""
        forward, left = self.cos * x + self.sin * y, self.cos * y - self.sin * x
        return self.half_depth * abs(forward) + self.half_width * abs(left)

    def _separates(self, other: "Volume") -> bool:
        """Whether the other footprint lies wholly beyond one of this one's sides."""
        dx, dy, cos, sin = other.x - self.x, other.y - self.y, self.cos, self.sin
        if abs(dx * cos + dy * sin) >= self.half_depth + other._reach(cos, sin):
            return True
        return abs(dy * cos - dx * sin) >= self.half_width + other._reach(-sin, cos)
