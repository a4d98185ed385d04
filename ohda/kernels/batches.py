"""Handing a batch of scenes to compiled code."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
import numpy as np
from numpy.typing import DTypeLike

# Without OpenMP numba falls back on a pool that aborts when two Python threads enter it at once.
_pool = threading.Lock()


def check_rows(width: int, *batches: Any, least: int = 0) -> None:
    """Kernels check no bounds: arrays or tensors must be (B, N, width), the last with N >= `least`."""
    shapes = [tuple(batch.shape) for batch in batches]
    if any(len(shape) != 3 or shape[0] != shapes[0][0] or shape[2] != width for shape in shapes):
        raise ValueError(f"expected batches of one length, each shaped (B, N, {width}), not {shapes}")
    if shapes[-1][1] < least:
        raise ValueError(f"expected at least {least} points in a scene, not {shapes[-1][1]}")


def native(array: np.ndarray, dtype: DTypeLike = np.float32) -> np.ndarray:
    """Contiguous and writeable, because numba compiles anew for every other kind of array."""
    array = np.ascontiguousarray(array, dtype)
    return array if array.flags.writeable else array.copy()


def run_scenes(
    one_scene: Callable[..., None], all_scenes: Callable[..., None], *batches: np.ndarray, extra: tuple = ()
) -> None:
    """Call the parallel kernel `all_scenes`, or spare its compilation where one core would do the work."""
    if min(_allowed_threads(), len(batches[0])) <= 1:
        for scene in zip(*batches, strict=True):
            one_scene(*scene, *extra)
    else:
        with thread_pool():
            all_scenes(*batches, *extra)


@contextmanager
def thread_pool() -> Iterator[None]:
    """Around a parallel kernel, which then uses as many threads as torch does."""
    allowed, torch = _allowed_threads(), sys.modules.get("torch")
    with _pool:
        # numba and torch share one OpenMP pool, which keeps its threads as long as its size is unchanged.
        numba.set_num_threads(min(allowed, numba.config.NUMBA_NUM_THREADS))
        if torch and torch.get_num_threads() != allowed:  # numba resets the size when it starts
            torch.set_num_threads(allowed)
        yield


def _allowed_threads() -> int:
    if torch := sys.modules.get("torch"):
        return torch.get_num_threads()
    chosen = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(chosen), 1) if chosen.isdecimal() else numba.config.NUMBA_NUM_THREADS
