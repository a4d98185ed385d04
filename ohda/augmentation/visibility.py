"""Which points some camera sees, by a splatted z-buffer.

Each point is drawn as a square wide enough to close the gaps between random samples of a surface. Such
squares also cover their neighbours on a slanting surface, and fatten silhouettes. So a point counts as
hidden only if something nearer lies at all four corners of its own square: its own surface, being flat,
is farther at one of them. That needs neither normals nor a tolerance loose enough to see through things.
"""

import numba
import numpy as np

from ohda.augmentation.cells import point_spacing

_ASPECT = 3 / 4
_NEAREST = 0.1
# A square's half-width in point spacings. A ray slips between the squares with probability exp(-2.8²).
_SPLAT = 1.4
# Pixels shrink with the squares, so that visibility depends little on density: at this depth, in metres,
# a square's half-width is one pixel.
_ONE_PIXEL_DEPTH = 5.0
# In half-widths. Without it the inside of a corner would be hidden by its own two sides.
_TOLERANCE = 0.7


def visible(
    points: np.ndarray, positions: np.ndarray, axes: np.ndarray, field_of_view: float, reach: float
) -> np.ndarray:
    """A mask of the (N, 3) points. Cameras are as from `place_cameras`; `field_of_view` is in degrees."""
    radius = _SPLAT * point_spacing(points)
    focal = _ONE_PIXEL_DEPTH / radius
    width = 2 * focal * np.tan(np.radians(field_of_view) / 2)
    depths = np.empty((int(width * _ASPECT) + 1, int(width) + 1), np.float32)
    lens = np.array([[focal, 0, depths.shape[1] / 2], [0, focal, depths.shape[0] / 2], [0, 0, 1]])

    coordinates = np.ascontiguousarray(points.T, np.float32)
    projected = np.empty_like(coordinates)
    in_view = np.empty(len(points), np.uint32)
    seen = np.zeros(len(points), bool)
    for position, matrix in zip(positions, lens @ axes, strict=True):
        camera = np.column_stack([matrix, -matrix @ position]).astype(np.float32)
        count = _project(coordinates, camera, *depths.shape, float(reach), projected, in_view)
        depths.fill(np.inf)
        _splat(projected, in_view[:count], depths)
        _mark_seen(projected, in_view[:count], depths, _TOLERANCE * radius, seen)
    return seen


@numba.njit(cache=True, error_model="numpy")
def _project(
    coordinates: np.ndarray,
    camera: np.ndarray,
    height: int,
    width: int,
    reach: float,
    projected: np.ndarray,
    in_view: np.ndarray,
) -> int:
    """Fill `projected` with column and row times depth, and depth. Count and list those that draw a pixel."""
    x, y, z = coordinates[0], coordinates[1], coordinates[2]
    for axis in range(3):
        a, b, c, d = camera[axis, 0], camera[axis, 1], camera[axis, 2], camera[axis, 3]
        result = projected[axis]
        for index in range(len(x)):
            result[index] = a * x[index] + b * y[index] + c * z[index] + d
    # Two loops without branches, since the first can then use vector instructions.
    draws = np.empty(len(x), np.uint8)
    for index in range(len(x)):
        across, up, depth = projected[0, index], projected[1, index], projected[2, index]
        draws[index] = (
            (depth > _NEAREST)
            & (depth < reach)
            & (abs(across - depth * width / 2) < depth * width / 2 + _ONE_PIXEL_DEPTH)
            & (abs(up - depth * height / 2) < depth * height / 2 + _ONE_PIXEL_DEPTH)
        )
    count = 0
    for index in range(len(x)):
        in_view[np.uint64(count)] = index
        count += draws[index]
    return count


@numba.njit(cache=True, error_model="numpy")
def _square(across: float, up: float, depth: float) -> tuple[int, int, int, int]:
    """The columns, then the rows, whose centres a square covers: the first, and one past the last."""
    scale = 1 / depth
    return (
        int((across - _ONE_PIXEL_DEPTH) * scale + 0.5),
        int((across + _ONE_PIXEL_DEPTH) * scale + 0.5),
        int((up - _ONE_PIXEL_DEPTH) * scale + 0.5),
        int((up + _ONE_PIXEL_DEPTH) * scale + 0.5),
    )


@numba.njit(cache=True, error_model="numpy")
def _splat(projected: np.ndarray, in_view: np.ndarray, depths: np.ndarray) -> None:
    height, width = depths.shape
    for index in in_view:
        depth = projected[2, index]
        left, right, low, high = _square(projected[0, index], projected[1, index], depth)
        for row in range(max(low, 0), min(high, height)):
            for column in range(max(left, 0), min(right, width)):
                pixel = np.uint64(row), np.uint64(column)  # unsigned indices skip the wrap-around check
                depths[pixel] = min(depths[pixel], depth)


@numba.njit(cache=True, error_model="numpy")
def _mark_seen(
    projected: np.ndarray, in_view: np.ndarray, depths: np.ndarray, tolerance: float, seen: np.ndarray
) -> None:
    height, width = depths.shape
    for index in in_view:
        across, up, depth = projected[0, index], projected[1, index], projected[2, index]
        left, right, low, high = _square(across, up, depth)
        left, right = min(max(left - 1, 0), width - 1), min(max(right, 0), width - 1)
        low, high = min(max(low - 1, 0), height - 1), min(max(high, 0), height - 1)
        farthest = max(depths[low, left], depths[low, right], depths[high, left], depths[high, right])
        in_picture = (across >= 0) & (across < depth * width) & (up >= 0) & (up < depth * height)
        seen[index] |= in_picture & (depth <= farthest + tolerance)
