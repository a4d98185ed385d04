"""A depth image of a sampled surface.

A real frame has a point per pixel, so near things are dense and far ones sparse, while a room is sampled
evenly. Splats would fatten chair legs. Instead each point spans a fan of triangles with its neighbours on
the same object, which fills the surface between samples and never reaches beyond them.
"""

import numba
import numpy as np
from scipy.spatial import KDTree

_NEIGHBOURS = 12
_LONGEST_EDGE = 3.0  # in point spacings
_APART = 1000.0  # m: a fourth coordinate keeps objects out of each other's neighbourhoods


def render(
    points: np.ndarray, instance: np.ndarray, spacing: float, rays: np.ndarray, pixel: float
) -> tuple[np.ndarray, np.ndarray]:
    """The depth along each ray, infinite where it meets nothing, and the index of a point beside the hit.

    `points` are (N, 3) right, up and forward of the camera, all in front of it. `rays` are (H, W, 2) right
    and up at depth 1: one somewhere in each square of side `pixel`, of a grid centred on the camera's axis.
    """
    separated = np.column_stack([points, instance * _APART])
    tree = KDTree(separated, balanced_tree=False)
    _, neighbours = tree.query(separated, _NEIGHBOURS + 1, distance_upper_bound=_LONGEST_EDGE * spacing)
    middle = np.array(rays.shape[1::-1]) / 2
    corners = np.column_stack([points[:, :2] / points[:, 2:] / pixel + middle, 1 / points[:, 2]])
    nearness, source = _draw_fans(corners, neighbours, rays / pixel + middle)
    with np.errstate(divide="ignore"):
        return 1 / nearness, source


@numba.njit(cache=True, fastmath=True)
def _draw_fans(
    corners: np.ndarray, neighbours: np.ndarray, rays: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Rows of `corners` are column, row and inverse depth, which is linear across a triangle's picture."""
    height, width, _ = rays.shape
    nearness, source = np.zeros((height, width)), np.zeros((height, width), np.intp)
    rim, angles = np.empty((neighbours.shape[1], 3)), np.empty(neighbours.shape[1])
    for hub in range(len(corners)):
        x, y, inverse = corners[hub]
        count, left, right, low, high = 0, x, x, y, y
        for other in neighbours[hub, 1:]:
            if other == len(corners):  # too far away, as are those after it
                break
            other_x, other_y, other_inverse = corners[other]
            left, right = min(left, other_x), max(right, other_x)
            low, high = min(low, other_y), max(high, other_y)
            angle, place = np.arctan2(other_y - y, other_x - x), count
            while place and angles[place - 1] > angle:
                angles[place] = angles[place - 1]
                for axis in range(3):
                    rim[place, axis] = rim[place - 1, axis]
                place -= 1
            angles[place] = angle
            rim[place, 0], rim[place, 1], rim[place, 2] = other_x - x, other_y - y, other_inverse - inverse
            count += 1
        for row in range(max(int(low), 0), min(int(high) + 1, height)):
            for column in range(max(int(left), 0), min(int(right) + 1, width)):
                rise = _rise(rim, count, rays[row, column, 0] - x, rays[row, column, 1] - y, -inverse)
                if inverse + rise > nearness[row, column]:
                    nearness[row, column], source[row, column] = inverse + rise, hub
    return nearness, source


@numba.extending.register_jitable(fastmath=True)
def _rise(rim: np.ndarray, count: int, x: float, y: float, outside: float) -> float:
    """How much the third coordinate grows from a fan's hub to (x, y). The rim runs counter-clockwise."""
    for end in range(count):
        start = end - 1 if end else count - 1
        of_start, of_end = x * rim[end, 1] - y * rim[end, 0], y * rim[start, 0] - x * rim[start, 1]
        if of_start >= 0 and of_end >= 0:
            area = rim[start, 0] * rim[end, 1] - rim[start, 1] * rim[end, 0]
            if of_start + of_end < area:
                return (of_start * rim[start, 2] + of_end * rim[end, 2]) / area
    return outside
