"""A coarse grid over a cloud, which lets the searches skip most points and stay exact."""

import numba
import numpy as np

CELLS = 64
"""Along each axis."""
BUCKET = 64
"""Points in a bucket."""
INFINITY_BITS = 0x7F800000
"""Infinity, as `squared_length_bits` gives it."""

# A cell number with two zeros between its bits, for interleaving three of them into a Z-order code.
_SPREAD = np.array([int(f"{number:b}", 8) for number in range(CELLS)], np.uint32)


@numba.njit(cache=True, error_model="numpy")
def cubic_grid(points: np.ndarray) -> tuple[tuple[float, float, float], float]:
    """The lowest corner of a grid over (N, 3) points, and its cells per metre.

    It is fitted to a sample: points outside it fall into the outermost cells.
    """
    low_x = low_y = low_z = np.inf
    high_x = high_y = high_z = -np.inf
    for i in range(0, len(points), 1 + len(points) // 512):
        x, y, z = np.float64(points[i, 0]), np.float64(points[i, 1]), np.float64(points[i, 2])
        low_x, low_y, low_z = lesser(x, low_x), lesser(y, low_y), lesser(z, low_z)
        high_x, high_y, high_z = greater(x, high_x), greater(y, high_y), greater(z, high_z)
    extent = greater(greater(high_x - low_x, high_y - low_y), greater(high_z - low_z, 1e-9))
    return (low_x, low_y, low_z), CELLS / extent


@numba.extending.register_jitable
def lesser[Number: (int, float)](a: Number, b: Number) -> Number:
    """`b` if either is NaN. Unlike `min`, this is one vector instruction."""
    return a if a < b else b


@numba.extending.register_jitable
def greater[Number: (int, float)](a: Number, b: Number) -> Number:
    return a if a > b else b


@numba.extending.register_jitable
def cell(coordinate: float, start: float, cells_per_metre: float) -> int:
    """In range whatever it is given, so that a diverged network cannot corrupt memory."""
    return int(lesser(greater((coordinate - start) * cells_per_metre, 0.0), CELLS - 1.0))


@numba.extending.register_jitable
def squared_length(x: float, y: float, z: float) -> float:
    return x * x + y * y + z * z


@numba.extending.register_jitable
def squared_length_bits(x: float, y: float, z: float) -> np.int32:
    """The float32 read as an integer: the order is the same, NaN comes last, and comparisons vectorise."""
    return np.int32(np.float32(squared_length(x, y, z)).view(np.int32) & 0x7FFFFFFF)


@numba.extending.register_jitable
def gap(coordinate: float, low: float, high: float) -> float:
    """To an interval. Rounding is monotone, so it never exceeds the computed distance to a member."""
    return coordinate - lesser(greater(coordinate, low), high)


@numba.njit(cache=True, error_model="numpy")
def buckets(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Cut (N, 3) points into G runs of close ones. The last run is filled up with its last point.

    Returns indices (G, BUCKET), coordinates (G, 3, BUCKET), and lowest and highest corners (3, G).
    """
    total = len(points)
    runs = (total + BUCKET - 1) // BUCKET
    origin, scale = cubic_grid(points)
    dropped_bits = 3 if total > 16_000 else 6 if total > 500 else 12  # no more bins than repay their sum
    bins = np.empty((CELLS**3 >> dropped_bits) + 1, np.uint32)
    codes = np.empty(total, np.uint32)
    for code in range(len(bins)):
        bins[code] = 0
    for i in range(total):
        code = _SPREAD[cell(points[i, 0], origin[0], scale)] << 2
        code |= _SPREAD[cell(points[i, 1], origin[1], scale)] << 1
        code |= _SPREAD[cell(points[i, 2], origin[2], scale)]
        codes[i] = code >> dropped_bits
        bins[codes[i] + 1] += 1
    for code in range(1, len(bins)):
        bins[code] += bins[code - 1]
    order = np.empty(total, np.uint32)
    for i in range(total):
        order[bins[codes[i]]] = i
        bins[codes[i]] += 1

    indices = np.empty((runs, BUCKET), np.int32)
    coordinates = np.empty((runs, 3, BUCKET), np.float32)
    lows, highs = np.empty((3, runs), np.float32), np.empty((3, runs), np.float32)
    for run in range(runs):
        for axis in range(3):
            low, high = np.float32(np.inf), np.float32(-np.inf)
            for slot in range(BUCKET):
                i = order[lesser(run * BUCKET + slot, total - 1)]
                value = points[i, axis]
                indices[run, slot], coordinates[run, axis, slot] = i, value
                low, high = lesser(value, low), greater(value, high)
            lows[axis, run], highs[axis, run] = low, high
    return indices, coordinates, lows, highs
