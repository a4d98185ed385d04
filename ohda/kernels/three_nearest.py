"""The three nearest points to each query, for interpolating features."""

import math

import numba
import numpy as np

from ohda.kernels.batches import check_rows, native, run_scenes
from ohda.kernels.grid import BUCKET, INFINITY_BITS, buckets, gap, greater, lesser, squared_length_bits


def three_nearest(queries: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(B, Q, 3) queries and (B, N, 3) points to (B, Q, 3) int32 indices and float32 distances.

    Nearest first, with ties to the lowest index. The distances are not squared.
    """
    check_rows(3, queries, points, least=3)
    indices, distances = np.empty(queries.shape, np.int32), np.empty(queries.shape, np.float32)
    run_scenes(_search_scene, _search_scenes, native(queries), native(points), indices, distances)
    return indices, distances


def three_nearest_plain(queries: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    offsets = queries.astype(np.float32)[:, :, None] - points.astype(np.float32)[:, None]
    squared = np.square(offsets).sum(axis=3)
    indices = squared.argsort(axis=2, kind="stable")[..., :3]
    return indices.astype(np.int32), np.sqrt(np.take_along_axis(squared, indices, axis=2))


@numba.njit(cache=True, nogil=True)
def _search_scene(
    queries: np.ndarray, points: np.ndarray, indices: np.ndarray, distances: np.ndarray
) -> None:
    members, coordinates, lows, highs = buckets(queries)
    total = len(points)
    columns = np.empty((3, total), np.float32)
    for i in range(total):
        columns[0, i], columns[1, i], columns[2, i] = points[i, 0], points[i, 1], points[i, 2]
    least, most = np.empty(total, np.int32), np.empty(total, np.int32)
    candidates = np.empty(total, np.int32)
    best, best_index = np.empty((3, BUCKET), np.int32), np.empty((3, BUCKET), np.int32)

    for run in range(len(members)):
        x0, y0, z0 = lows[0, run], lows[1, run], lows[2, run]
        x1, y1, z1 = highs[0, run], highs[1, run], highs[2, run]
        for i in range(total):
            x, y, z = columns[0, i], columns[1, i], columns[2, i]
            least[i] = squared_length_bits(gap(x, x0, x1), gap(y, y0, y1), gap(z, z0, z1))
            most[i] = squared_length_bits(
                greater(x - x0, x1 - x), greater(y - y0, y1 - y), greater(z - z0, z1 - z)
            )
        # Three points are within `third` of the whole bucket, so one beyond that is of no use to it.
        first = second = third = np.int32(INFINITY_BITS)
        for i in range(total):
            if most[i] < third:
                first, second, third = _insert(most[i], first, second, third)
        listed = 0
        for i in range(total):
            candidates[listed] = i
            listed += least[i] <= third

        for rank in range(3):
            for slot in range(BUCKET):
                best[rank, slot], best_index[rank, slot] = INFINITY_BITS, 0
        for entry in range(listed):
            index = candidates[entry]
            x, y, z = points[index, 0], points[index, 1], points[index, 2]
            for slot in range(BUCKET):
                squared = squared_length_bits(
                    coordinates[run, 0, slot] - x,
                    coordinates[run, 1, slot] - y,
                    coordinates[run, 2, slot] - z,
                )
                first, second, third = best[0, slot], best[1, slot], best[2, slot]
                i0, i1, i2 = best_index[0, slot], best_index[1, slot], best_index[2, slot]
                best[0, slot], best[1, slot], best[2, slot] = _insert(squared, first, second, third)
                best_index[0, slot] = _pick(squared < first, index, i0)
                best_index[1, slot] = _pick(squared < first, i0, _pick(squared < second, index, i1))
                best_index[2, slot] = _pick(squared < second, i1, _pick(squared < third, index, i2))
        for slot in range(BUCKET):
            for rank in range(3):
                indices[members[run, slot], rank] = best_index[rank, slot]
                distances[members[run, slot], rank] = math.sqrt(np.int32(best[rank, slot]).view(np.float32))


@numba.extending.register_jitable
def _insert(value: int, first: int, second: int, third: int) -> tuple[int, int, int]:
    return lesser(value, first), greater(first, lesser(value, second)), greater(second, lesser(value, third))


@numba.extending.register_jitable
def _pick(condition: bool, chosen: int, otherwise: int) -> int:
    return chosen if condition else otherwise


@numba.njit(cache=True, nogil=True, parallel=True)
def _search_scenes(
    queries: np.ndarray, points: np.ndarray, indices: np.ndarray, distances: np.ndarray
) -> None:
    for scene in numba.prange(len(points)):
        _search_scene(queries[scene], points[scene], indices[scene], distances[scene])
