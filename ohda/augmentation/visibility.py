"""Which points some camera sees, by a splatted z-buffer.

Each point is drawn as a square wide enough to close the gaps between random samples of a surface. Such
squares also cover their neighbours on a slanting surface, and fatten silhouettes. So a point counts as
hidden only if something nearer lies at all four corners of its own square: its own surface, being flat,
is farther at one of them. That needs neither normals nor a tolerance loose enough to see through things.
"""

import numba
import numpy as np

from ohda.geometry.cells import point_spacing

ASPECT = 3 / 4
_NEAREST = 0.1
# A square's half-width in point spacings. A ray slips between the squares with probability exp(-3²).
_SPLAT = 1.5
# Pixels shrink with the squares, so that visibility depends little on density: at this depth, in metres,
# a square's half-width is one pixel.
_ONE_PIXEL_DEPTH = 4.0
# In half-widths. Without it the inside of a corner would be hidden by its own two sides.
_TOLERANCE = 0.7


def visible(
    points: np.ndarray, positions: np.ndarray, axes: np.ndarray, field_of_view: float, reach: float
) -> np.ndarray:
    """A mask of the (N, 3) points. Cameras are as from `place_cameras`; `field_of_view` is in degrees."""
    radius = _SPLAT * point_spacing(points)
    focal = _ONE_PIXEL_DEPTH / radius
    width = 2 * focal * np.tan(np.radians(field_of_view) / 2)
    depths = np.empty((int(width * ASPECT) + 1, int(width) + 1), np.float32)
    lens = np.diag([focal, focal, 1])

    coordinates = np.ascontiguousarray(points.T, np.float32)
    seen = np.zeros(len(points), bool)
    for position, matrix in zip(positions, lens @ axes, strict=True):
        camera = np.column_stack([matrix, -matrix @ position]).astype(np.float32)
        drawn, depth, squares = _project(coordinates, camera, *depths.shape, float(reach))
        depths.fill(reach)
        _splat(squares, depth, depths)
        _mark_seen(drawn, squares, depth, depths, _TOLERANCE * radius, seen)
    return seen


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _project(
    coordinates: np.ndarray, camera: np.ndarray, height: int, width: int, reach: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The indices, depths and (4, M) squares of the points whose squares reach into the picture.

    A square is the first column whose centre it covers and one past the last, then the same for rows.
    The loops are split and free of branches so that they can use vector instructions.
    """
    x, y, z = coordinates[0], coordinates[1], coordinates[2]
    half_width, half_height = np.float32(width / 2), np.float32(height / 2)
    radius, nearest, farthest = np.float32(_ONE_PIXEL_DEPTH), np.float32(_NEAREST), np.float32(reach)
    draws = np.empty(len(x), np.uint8)
    for index in range(len(x)):
        across, up, ahead = _in_camera(camera, x[index], y[index], z[index])
        draws[index] = (
            (ahead > nearest)
            & (ahead < farthest)
            & (abs(across) < ahead * half_width + radius)
            & (abs(up) < ahead * half_height + radius)
        )
    drawn = np.empty(len(x), np.uint32)
    count = 0
    for index in range(len(x)):
        drawn[np.uint64(count)] = index
        count += draws[index]

    local = np.empty((3, count), np.float32)
    for number in range(count):
        at = drawn[number]
        local[0, number], local[1, number], local[2, number] = _in_camera(camera, x[at], y[at], z[at])
    squares = np.empty((4, count), np.uint32)
    for side in range(4):
        offset = radius if side % 2 else -radius
        pixels = np.float32(width if side < 2 else height)
        middle = (pixels + np.float32(1)) / np.float32(2)
        for number in range(count):
            pixel = (local[side // 2, number] + offset) / local[2, number] + middle
            squares[side, number] = np.int32(min(max(pixel, np.float32(0)), pixels))
    return drawn[:count], local[2], squares


@numba.extending.register_jitable(fastmath=True)
def _in_camera(camera: np.ndarray, x: float, y: float, z: float) -> tuple[float, float, float]:
    return (
        camera[0, 0] * x + camera[0, 1] * y + camera[0, 2] * z + camera[0, 3],
        camera[1, 0] * x + camera[1, 1] * y + camera[1, 2] * z + camera[1, 3],
        camera[2, 0] * x + camera[2, 1] * y + camera[2, 2] * z + camera[2, 3],
    )


@numba.njit(cache=True, fastmath=True)
def _splat(squares: np.ndarray, depth: np.ndarray, depths: np.ndarray) -> None:
    for number in range(len(depth)):
        left, right, near = squares[0, number], squares[1, number], depth[number]
        for row in range(squares[2, number], squares[3, number]):
            for column in range(left, right):
                pixel = np.uint64(row), np.uint64(column)  # unsigned indices skip the wrap-around check
                depths[pixel] = min(depths[pixel], near)


@numba.njit(cache=True, fastmath=True)
def _mark_seen(
    drawn: np.ndarray,
    squares: np.ndarray,
    depth: np.ndarray,
    depths: np.ndarray,
    tolerance: float,
    seen: np.ndarray,
) -> None:
    """Look at the pixels just outside each square's corners. Those at the picture's rim only hide others."""
    height, width = depths.shape
    for number in range(len(drawn)):
        left, right = squares[0, number] - 1, squares[1, number]
        low, high = squares[2, number] - 1, squares[3, number]
        if (left >= 0) & (right < width) & (low >= 0) & (high < height):
            farthest = max(depths[low, left], depths[low, right], depths[high, left], depths[high, right])
            seen[drawn[number]] |= depth[number] <= farthest + tolerance
