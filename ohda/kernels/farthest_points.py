"""Exact farthest-point sampling."""

import numba
import numpy as np

from ohda.kernels.batches import check_rows, native, run_scenes
from ohda.kernels.grid import BUCKET, INFINITY_BITS, buckets, gap, greater, lesser, squared_length_bits


def farthest_points(points: np.ndarray, count: int) -> np.ndarray:
    """(B, N, 3) points to (B, count) int32 indices, each the farthest from all those before it.

    Starts at index 0 and gives ties to the lowest index, so 0 repeats once no distinct point is left.
    """
    check_rows(3, points, least=1)
    chosen = np.zeros((len(points), count), np.int32)
    run_scenes(_sample_scene, _sample_scenes, native(points), chosen)
    return chosen


def farthest_points_plain(points: np.ndarray, count: int) -> np.ndarray:
    chosen = np.zeros((len(points), count), np.int32)
    for cloud, order in zip(points.astype(np.float32), chosen, strict=True):
        nearest = np.full(len(cloud), np.inf, np.float32)
        for step in range(1, count):
            nearest = np.minimum(nearest, np.square(cloud - cloud[order[step - 1]]).sum(axis=1))
            order[step] = nearest.argmax()
    return chosen


@numba.njit(cache=True, nogil=True)
def _sample_scene(points: np.ndarray, chosen: np.ndarray) -> None:
    indices, coordinates, lows, highs = buckets(points)
    runs = len(indices)
    # A new sample only changes the buckets that are nearer to it than their farthest point is to the rest.
    nearest = np.empty((runs, BUCKET), np.int32)
    farthest = np.empty(runs, np.int32)
    gaps = np.empty(runs, np.int32)
    for run in range(runs):
        farthest[run] = INFINITY_BITS
        for slot in range(BUCKET):
            nearest[run, slot] = INFINITY_BITS

    last = np.int32(0)
    for step in range(1, len(chosen)):
        x, y, z = points[last, 0], points[last, 1], points[last, 2]
        for run in range(runs):
            gaps[run] = squared_length_bits(
                gap(x, lows[0, run], highs[0, run]),
                gap(y, lows[1, run], highs[1, run]),
                gap(z, lows[2, run], highs[2, run]),
            )
        for run in range(runs):
            if gaps[run] < farthest[run]:
                largest = np.int32(0)
                for slot in range(BUCKET):
                    distance = squared_length_bits(
                        coordinates[run, 0, slot] - x,
                        coordinates[run, 1, slot] - y,
                        coordinates[run, 2, slot] - z,
                    )
                    distance = lesser(distance, nearest[run, slot])
                    nearest[run, slot] = distance
                    largest = greater(distance, largest)
                farthest[run] = largest

        largest = np.int32(0)
        for run in range(runs):
            largest = greater(farthest[run], largest)
        if largest == 0:
            return
        last = beyond = np.int32(len(points))
        for run in range(runs):
            if farthest[run] == largest:
                for slot in range(BUCKET):
                    index = indices[run, slot]
                    last = lesser(index if nearest[run, slot] == largest else beyond, last)
        chosen[step] = last


@numba.njit(cache=True, nogil=True, parallel=True)
def _sample_scenes(points: np.ndarray, chosen: np.ndarray) -> None:
    for scene in numba.prange(len(points)):
        _sample_scene(points[scene], chosen[scene])
