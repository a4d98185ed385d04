"""The move between a file's own coordinates and ours: metres, +Z up, walls along the axes."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numba
import numpy as np

from ohda.geometry.boxes import PLUS_Z, Boxes, Direction, level_axes
from ohda.geometry.conventions import axis_name, unit_name
from ohda.kernels.batches import native

REACH = 1000.0
"""Metres from a scan's middle. Points beyond are strays, and fp32 still resolves 0.1 mm there."""
_NEARLY = math.radians(2)


@dataclass(frozen=True)
class Frame:
    axes: np.ndarray  # (3, 3) rows: our X, Y and Z as directions in the file
    origin: np.ndarray  # (3,) in the file: the scan's middle, on the floor if the frame was found
    unit: float = 1.0  # metres in one of the file's units
    found: bool = False  # from the scan's surfaces, and not taken on trust

    @classmethod
    def under(cls, boxes: Boxes) -> Self:
        """The turn that makes `boxes` +Z up."""
        return cls(level_axes(boxes.up), np.zeros(3))

    def points_in(self, points: np.ndarray) -> np.ndarray:
        """(N, 3) float32 in our frame, less the points that are not finite or out of REACH."""
        precision = np.float32 if points.dtype == np.float32 else np.float64
        return _moved(
            native(points, precision), native(self.origin, float), native(self.axes * self.unit, float)
        )

    def boxes_in(self, boxes: Boxes) -> Boxes:
        """Boxes in the file's coordinates, stood upright in ours on their most level side."""
        ahead, left, up = level_axes(boxes.up) @ self.axes.T
        cos, sin = np.cos(boxes.yaw)[:, None], np.sin(boxes.yaw)[:, None]
        edges = np.stack([cos * ahead + sin * left, cos * left - sin * ahead, 0 * cos + up], axis=1)
        order = np.array([[1, 2, 0], [0, 2, 1], [0, 1, 2]])[np.abs(edges[:, :, 2]).argmax(axis=1)]
        front = edges[np.arange(len(boxes)), order[:, 0]]
        center = (boxes.center - self.origin) @ self.axes.T * self.unit
        size = np.take_along_axis(boxes.size, order, axis=1) * self.unit
        array = np.column_stack([center, size, np.arctan2(front[:, 1], front[:, 0])])
        return replace(boxes, array=array, up=PLUS_Z)

    def boxes_out(self, boxes: Boxes) -> Boxes:
        """Boxes in our frame, in the file's coordinates."""
        center = boxes.center @ self.axes / self.unit + self.origin
        yaw = (boxes.yaw + self.turn + math.pi) % math.tau - math.pi
        return replace(boxes, array=np.column_stack([center, boxes.size / self.unit, yaw]), up=self.up)

    @property
    def up(self) -> Direction:
        """In the file. Exactly an axis if it is nearly one: such a file has been levelled already."""
        up = self.axes[2]
        x, y, z = (up.round() + 0.0 if np.abs(up).max() > math.cos(_NEARLY) else up).tolist()
        return x, y, z

    @property
    def turn(self) -> float:
        """The yaw of our X in the file. Exactly a number of quarter turns if it is nearly one."""
        ahead, left, _ = level_axes(self.up) @ self.axes[0]
        turn = math.atan2(left, ahead)
        spare = math.remainder(turn, math.pi / 2)
        return turn - spare if abs(spare) < _NEARLY else turn

    def __str__(self) -> str:
        if not self.found:
            return "taken as it is"
        tilt = math.degrees(math.acos(max(map(abs, self.up))))
        walls = round(math.remainder(math.degrees(self.turn), 90)) or 0
        return (
            f"{unit_name(self.unit)}, {axis_name(self.up)} up, tilted {tilt:.0f}°,"
            f" floor at {self.origin @ self.up:.2f}, walls turned {walls}°"
        )


def least_turned(boxes: Boxes) -> Boxes:
    """The same cuboids, each with its yaw within 45° of 0. For boxes that have no front."""
    quarters = np.round(boxes.yaw / (math.pi / 2))
    size = np.where(quarters[:, None] % 2, boxes.size[:, [1, 0, 2]], boxes.size)
    return replace(boxes, array=np.column_stack([boxes.center, size, boxes.yaw - quarters * (math.pi / 2)]))


def in_one_frame(first: Boxes, second: Boxes) -> tuple[Boxes, Boxes]:
    """Two sets of boxes in one file, turned together until both are +Z up, as IoU needs."""
    if first.up == second.up == PLUS_Z:
        return first, second
    frame = Frame.under(second if first.up == PLUS_Z else first)
    return frame.boxes_in(first), frame.boxes_in(second)


@numba.njit(cache=True, nogil=True)
def _moved(points: np.ndarray, origin: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    moved = np.empty((len(points), 3), np.float32)
    count = 0
    for index in range(len(points)):
        x, y, z = points[index, 0] - origin[0], points[index, 1] - origin[1], points[index, 2] - origin[2]
        near = True
        for axis in range(3):
            value = matrix[axis, 0] * x + matrix[axis, 1] * y + matrix[axis, 2] * z
            moved[count, axis] = value
            near &= abs(value) < REACH  # false for NaN too
        count += near
    return moved[:count]
