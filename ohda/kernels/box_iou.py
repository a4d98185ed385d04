"""The 3D intersection over union of upright boxes."""

import math

import numba
import numpy as np

from ohda.kernels.batches import check_rows, native


def box_iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, 7) and (M, 7) boxes to (N, M) float64 in [0, 1], or the same with a leading batch axis.

    A box is centre, full size and counter-clockwise yaw. One that has no volume or is not finite gives 0.
    """
    if first.ndim == second.ndim == 2:
        return box_iou(first[None], second[None])[0]
    check_rows(7, first, second)
    iou = np.zeros((*first.shape[:2], second.shape[1]))
    _fill_iou(native(first, np.float64), native(second, np.float64), iou)
    return iou


def box_iou_plain(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    iou = np.zeros((*first.shape[:-1], second.shape[-2]))
    for *scene, row, column in np.ndindex(iou.shape):
        a, b = first[*scene, row].astype(np.float64), second[*scene, column].astype(np.float64)
        if min(*a[3:6], *b[3:6]) > 0:
            shared = _shared_volume_plain(a, b)
            iou[*scene, row, column] = min(shared / (a[3:6].prod() + b[3:6].prod() - shared), 1)
    return iou


def _shared_volume_plain(a: np.ndarray, b: np.ndarray) -> float:
    """Cut b's footprint, as complex numbers in a's frame, along each side of a's."""
    x, y, z = b[:3] - a[:3]
    corners = [complex(u * b[3], v * b[4]) / 2 for u, v in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    polygon = [(complex(x, y) + corner * np.exp(1j * b[6])) * np.exp(-1j * a[6]) for corner in corners]
    for normal, size in ((1, a[3]), (-1, a[3]), (1j, a[4]), (-1j, a[4])):
        cut = []
        for start, end in zip(polygon, np.roll(polygon, -1), strict=True):
            start_depth, end_depth = size / 2 - (start / normal).real, size / 2 - (end / normal).real
            if start_depth >= 0:
                cut.append(start)
            if (start_depth >= 0) != (end_depth >= 0):
                cut.append(start + (end - start) * start_depth / (start_depth - end_depth))
        polygon = cut
    area = (np.conj(polygon) * np.roll(polygon, -1)).imag.sum() / 2
    height = min(a[5] / 2, z + b[5] / 2) - max(-a[5] / 2, z - b[5] / 2)
    return max(area, 0) * max(height, 0)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _fill_iou(first: np.ndarray, second: np.ndarray, iou: np.ndarray) -> None:
    for scene in range(len(first)):
        for row in range(first.shape[1]):
            a = first[scene, row]
            cos, sin = math.cos(a[6]), math.sin(a[6])
            for column in range(second.shape[1]):
                b = second[scene, column]
                x, y = b[0] - a[0], b[1] - a[1]
                height = overlap(b[2] - a[2], a[5], b[5])
                # Each footprint lies within half its diagonal of its centre.
                reach_squared = (a[3] * a[3] + a[4] * a[4] + b[3] * b[3] + b[4] * b[4]) / 2
                solid = (a[3] > 0) & (a[4] > 0) & (b[3] > 0) & (b[4] > 0)
                if solid & (height > 0) & (x * x + y * y < reach_squared):
                    x, y = cos * x + sin * y, cos * y - sin * x
                    shared = _shared_area(a[3], a[4], x, y, b[3], b[4], b[6] - a[6]) * height
                    ratio = shared / (a[3] * a[4] * a[5] + b[3] * b[4] * b[5] - shared)
                    if ratio > 0:
                        iou[scene, row, column] = min(ratio, 1.0)


@numba.extending.register_jitable
def overlap(offset: float, first_size: float, second_size: float) -> float:
    """The length shared by two intervals whose centres are `offset` apart."""
    return _clamp((first_size + second_size) / 2 - abs(offset), 0.0, min(first_size, second_size))


@numba.extending.register_jitable
def _shared_area(
    length: float, width: float, x: float, y: float, other_length: float, other_width: float, turn: float
) -> float:
    """Between a rectangle on the axes and another at (x, y), turned by `turn`."""
    if turn == 0:
        return overlap(x, length, other_length) * overlap(y, width, other_width)
    cos, sin = math.cos(turn), math.sin(turn)
    half_x, half_y = length / 2, width / 2
    ux, uy = cos * other_length / 2, sin * other_length / 2
    vx, vy = -sin * other_width / 2, cos * other_width / 2
    # A separating axis gives exactly 0, where the sum below would leave rounding errors.
    if (
        (abs(x) >= half_x + abs(ux) + abs(vx))
        | (abs(y) >= half_y + abs(uy) + abs(vy))
        | (abs(cos * x + sin * y) >= other_length / 2 + abs(cos) * half_x + abs(sin) * half_y)
        | (abs(cos * y - sin * x) >= other_width / 2 + abs(sin) * half_x + abs(cos) * half_y)
    ):
        return 0.0
    area = 0.0
    for _ in range(4):
        area -= _area_under_edge(x + ux - vx, y + uy - vy, 2 * vx, 2 * vy, half_x, half_y)
        ux, uy, vx, vy = vx, vy, -ux, -uy
    return area


@numba.extending.register_jitable
def _area_under_edge(x: float, y: float, dx: float, dy: float, half_x: float, half_y: float) -> float:
    """The integral of y dx along an edge pressed into the rectangle.

    It is continuous in every argument, so coincident edges are no special case.
    """
    start, end = _clamp(x, -half_x, half_x), _clamp(x + dx, -half_x, half_x)
    if start == end:
        return 0.0
    start_y, end_y = y + dy * _share(start - x, dx), y + dy * _share(end - x, dx)
    low, high = min(start_y, end_y), max(start_y, end_y)
    under, over = _share(-half_y - low, high - low), _share(high - half_y, high - low)
    between = (_clamp(low, -half_y, half_y) + _clamp(high, -half_y, half_y)) / 2
    return (end - start) * (half_y * (over - under) + between * (1 - over - under))


@numba.extending.register_jitable
def _share(part: float, whole: float) -> float:
    return _clamp(part / whole, 0.0, 1.0) if whole != 0 else 0.0


@numba.extending.register_jitable
def _clamp(value: float, low: float, high: float) -> float:
    value = high if value > high else value
    return value if value > low else low
