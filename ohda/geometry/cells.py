"""Sorting points into cubic cells, without memory for the empty ones."""

import numba
import numpy as np

from ohda.kernels.batches import native

_DENSITY_CELL = 0.25  # m


def one_per_cell(points: np.ndarray, size: float) -> np.ndarray:
    """The ascending indices of the first point of each occupied cell."""
    first = _first_in_cell(native(points), float(size))
    return np.flatnonzero(first == np.arange(len(first), dtype=np.int32))


def cell_populations(points: np.ndarray, size: float) -> np.ndarray:
    """For each point, how many points its cell holds."""
    first = _first_in_cell(native(points), float(size))
    return np.bincount(first)[first]


def point_spacing(points: np.ndarray) -> float:
    """The side of the square of surface that one point stands for."""
    counts = np.bincount(_first_in_cell(native(points), _DENSITY_CELL))
    # The typical cell of a room is crossed by one flat surface.
    return _DENSITY_CELL / float(np.sqrt(np.median(counts[counts > 0])))


@numba.njit(cache=True, nogil=True)
def _first_in_cell(points: np.ndarray, size: float) -> np.ndarray:
    """For each point, the lowest index among the points of its cell."""
    keys = np.empty(len(points), np.int64)
    for index in range(len(points)):
        key = 0
        for axis in range(3):
            key = (key << 21) + int(np.floor(points[index, axis] / size))
        keys[index] = key
    slots = 16
    while slots < 2 * len(points):
        slots *= 2
    table = np.zeros(slots, np.int32)  # point indices, counted from 1
    first = np.empty(len(points), np.int32)
    for index in range(len(points)):
        key = keys[index]
        slot = ((key ^ (key >> 31)) * 0x2545F4914F6CDD1D >> 32) & (slots - 1)
        while table[slot] and keys[table[slot] - 1] != key:
            slot = (slot + 1) & (slots - 1)
        if not table[slot]:
            table[slot] = index + 1
        first[index] = table[slot] - 1
    return first
