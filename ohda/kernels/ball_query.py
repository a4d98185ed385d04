"""The first points within a radius of each centre."""

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ohda.kernels.batches import check_rows, native, run_scenes
from ohda.kernels.grid import CELLS, cell, cubic_grid, squared_length

_ONE = np.uint64(1)


def ball_query(points: np.ndarray, centres: np.ndarray, radius: float, count: int) -> np.ndarray:
    """(B, N, 3) points and (B, M, 3) centres to (B, M, count) int32 indices of points.

    A group is the first `count` points in index order that lie strictly within `radius`, not the nearest.
    A short group repeats its first member, and an empty one holds 0.
    """
    check_rows(3, centres, points, least=1)
    groups = np.empty((*centres.shape[:2], count), np.int32)
    run_scenes(_group_scene, _group_scenes, native(points), native(centres), groups, extra=(float(radius),))
    return groups


def ball_query_plain(points: np.ndarray, centres: np.ndarray, radius: float, count: int) -> np.ndarray:
    points, centres = points.astype(np.float32), centres.astype(np.float32)
    groups = np.zeros((*centres.shape[:2], count), np.int32)
    for scene, centre in np.ndindex(centres.shape[:2]):
        squared = np.square(points[scene] - centres[scene, centre]).sum(axis=1)
        hits = np.flatnonzero(squared < np.float32(radius * radius))[:count]
        if len(hits):
            groups[scene, centre] = hits[0]
            groups[scene, centre, : len(hits)] = hits
    return groups


@numba.njit(cache=True, nogil=True)
def _group_scene(points: np.ndarray, centres: np.ndarray, groups: np.ndarray, radius: float) -> None:
    # below[axis, c] is the set of points in cells under c, one bit each. Six such sets give the points
    # around a ball, already in index order, so the search needs no sort and stops when the group is full.
    origin, scale = cubic_grid(points)
    words = (len(points) + 63) // 64
    below = np.empty((3, CELLS + 1, words), np.uint64)
    for axis in range(3):
        for c in range(CELLS + 1):
            for word in range(words):
                below[axis, c, word] = 0
        for i in range(len(points)):
            below[axis, cell(points[i, axis], origin[axis], scale) + 1, i >> 6] |= _ONE << np.uint64(i & 63)
        for c in range(CELLS):
            for word in range(words):
                below[axis, c + 1, word] |= below[axis, c, word]

    count = groups.shape[1]
    limit = np.float32(radius * radius)
    reach = abs(radius) * 1.001  # beyond any rounding of the distance
    around = np.empty(words, np.uint64)
    occupied = np.empty(words, np.uint32)
    hits = np.empty(count + 64, np.uint32)
    for centre in range(len(centres)):
        x, y, z = centres[centre, 0], centres[centre, 1], centres[centre, 2]
        x0, x1 = cell(x - reach, origin[0], scale), cell(x + reach, origin[0], scale) + 1
        y0, y1 = cell(y - reach, origin[1], scale), cell(y + reach, origin[1], scale) + 1
        z0, z1 = cell(z - reach, origin[2], scale), cell(z + reach, origin[2], scale) + 1
        for word in range(words):
            around[word] = (
                (below[0, x1, word] ^ below[0, x0, word])
                & (below[1, y1, word] ^ below[1, y0, word])
                & (below[2, z1, word] ^ below[2, z0, word])
            )
        # Both lists are written first and advanced after, since the branch could not be predicted.
        listed = found = 0
        for word in range(words):
            occupied[listed] = word
            listed += around[word] != 0
        for entry in range(listed):
            word = occupied[entry]
            bits = around[word]
            while bits:
                point = np.uint32(word * 64 + np.int64(trailing_zeros(bits)))
                bits &= bits - _ONE
                hits[found] = point
                found += (
                    squared_length(points[point, 0] - x, points[point, 1] - y, points[point, 2] - z) < limit
                )
            if found >= count:
                break
        first = hits[0] if found else np.uint32(0)
        for slot in range(count):
            groups[centre, slot] = hits[slot] if slot < found else first


@numba.njit(cache=True, nogil=True, parallel=True)
def _group_scenes(points: np.ndarray, centres: np.ndarray, groups: np.ndarray, radius: float) -> None:
    for scene in numba.prange(len(points)):
        _group_scene(points[scene], centres[scene], groups[scene], radius)
