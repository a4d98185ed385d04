"""Where there is space in a room of any outline."""

import numba
import numpy as np
from scipy import ndimage

from ohda.geometry.boxes import UNLABELLED, Boxes
from ohda.geometry.cells import one_per_cell
from ohda.geometry.scene import BACKGROUND, FLOOR, OPENINGS, Scene
from ohda.kernels.box_iou import box_iou

CONTACT = 0.05
"""Things that are closer than this, in metres, touch."""

_FLOOR_CELL = 0.1
_WALL_CELL = 0.03
_WALL_HEIGHTS = (0.3, 1.8)  # above skirting boards, below beams


class FloorPlan:
    """A room from above: a coarse map of its floor, and its walls as points, which are exact."""

    def __init__(self, room: Scene) -> None:
        self.floor = _floor_points(room)
        self.height = float(np.median(self.floor[:, 2]))

        above = room.points[:, 2] - self.height
        is_wall = (room.instance == BACKGROUND) & (above > _WALL_HEIGHTS[0]) & (above < _WALL_HEIGHTS[1])
        walls = room.points.compress(is_wall, axis=0)
        walls[:, 2] = 0
        self.walls = np.ascontiguousarray(walls[one_per_cell(walls, _WALL_CELL), :2].T)  # (2, W)

        plan = np.ascontiguousarray(self.floor[:, :2].T, np.float64)
        self._origin = plan.min(axis=1) - 2 * _FLOOR_CELL
        cells = ((plan - self._origin[:, None]) / _FLOOR_CELL).astype(np.intp)
        sampled = np.zeros(cells.max(axis=1) + 3, bool)
        sampled[cells[0], cells[1]] = True
        # Random sampling misses a cell now and then.
        self._is_floor = ndimage.binary_closing(sampled, np.ones((3, 3), bool))

    def draw_spots(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """(count, 3) places on the floor, free or not."""
        spots = self.floor[rng.integers(len(self.floor), size=count)].astype(np.float64)
        spots[:, 2] = self.height
        return spots

    def has_space(self, rows: np.ndarray, obstacles: np.ndarray) -> np.ndarray:
        """Which of the (N, 7) boxes are over the floor, and clear of the walls and the (M, 7) obstacles."""
        free = box_iou(rows, obstacles).sum(axis=1) == 0
        free[free] = _inside(rows[free], self._is_floor, self._origin, self.walls)
        return free


def floor_height(room: Scene) -> float:
    return float(np.median(_floor_points(room)[:, 2]))


def standing_furniture(boxes: Boxes, floor: float) -> np.ndarray:
    """Which boxes are labelled furniture that stands on a floor of that height."""
    on_floor = np.abs(boxes.center[:, 2] - boxes.size[:, 2] / 2 - floor) < CONTACT
    return on_floor & ~np.isin(boxes.label, [UNLABELLED, *OPENINGS])


def _floor_points(room: Scene) -> np.ndarray:
    is_floor = room.instance == FLOOR
    if not is_floor.any():
        is_floor = room.points[:, 2] < room.points[:, 2].min() + CONTACT
    return room.points.compress(is_floor, axis=0)


@numba.njit(cache=True)
def _inside(rows: np.ndarray, is_floor: np.ndarray, origin: np.ndarray, walls: np.ndarray) -> np.ndarray:
    inside = np.zeros(len(rows), np.bool_)
    for index in range(len(rows)):
        x, y, cos, sin = rows[index, 0], rows[index, 1], np.cos(rows[index, 6]), np.sin(rows[index, 6])
        half_x, half_y = rows[index, 3] / 2, rows[index, 4] / 2
        faults = 0
        for probe in range(9):
            # Corners, edges and centre, drawn in by a cell since the map's rim is ragged.
            along = (probe // 3 - 1) * max(half_x - _FLOOR_CELL, 0.0)
            across = (probe % 3 - 1) * max(half_y - _FLOOR_CELL, 0.0)
            row = int((x + cos * along - sin * across - origin[0]) / _FLOOR_CELL)
            column = int((y + sin * along + cos * across - origin[1]) / _FLOOR_CELL)
            on_map = 0 <= row < is_floor.shape[0] and 0 <= column < is_floor.shape[1]
            faults += not (on_map and is_floor[row, column])
        if not faults:
            for wall in range(walls.shape[1]):
                dx, dy = walls[0, wall] - x, walls[1, wall] - y
                faults += (abs(cos * dx + sin * dy) < half_x) & (abs(cos * dy - sin * dx) < half_y)
        inside[index] = faults == 0
    return inside
