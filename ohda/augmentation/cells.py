"""Sorting points into cubic cells, without memory for the empty ones."""

import numba
import numpy as np

_DENSITY_CELL = 0.25


def one_per_cell(points: np.ndarray, size: float) -> np.ndarray:
    """The ascending indices of the first point of each occupied cell."""
    return np.flatnonzero(_count_at_first(np.ascontiguousarray(points, np.float32), float(size)))


def point_spacing(points: np.ndarray) -> float:
    """The side of the square of surface that one point stands for."""
    counts = _count_at_first(np.ascontiguousarray(points, np.float32), _DENSITY_CELL)
    # The typical cell of a room is crossed by one flat surface.
    return _DENSITY_CELL / float(np.sqrt(np.median(counts[counts > 0])))


@numba.njit(cache=True)
def _count_at_first(points: np.ndarray, size: float) -> np.ndarray:
    """For the first point of a cell, how many points the cell holds. For the others, 0."""
    slots = 16
    while slots < 2 * len(points):
        slots *= 2
    first = np.zeros(slots, np.int32)  # a hash table of point indices, counted from 1
    keys = np.zeros(len(points), np.int64)
    counts = np.zeros(len(points), np.int32)
    for index in range(len(points)):
        key = 0
        for axis in range(3):
            key = (key << 21) + int(np.floor(points[index, axis] / size))
        keys[index] = key
        slot = ((key ^ (key >> 31)) * 0x2545F4914F6CDD1D >> 32) & (slots - 1)
        while first[slot] and keys[first[slot] - 1] != key:
            slot = (slot + 1) & (slots - 1)
        if not first[slot]:
            first[slot] = index + 1
        counts[first[slot] - 1] += 1
    return counts
