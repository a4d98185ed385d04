"""Refusing scans on which the detector would give a quiet wrong answer."""

import numpy as np
from numpy.typing import ArrayLike

from ohda.runtime.errors import OhdaError

MIN_POINTS = 1000
MAX_SPAN = 50.0  # m
_MIN_SPAN = 0.5  # m
_SPAN_SAMPLE = 100_000


def check_room_scan(given: ArrayLike) -> np.ndarray:
    """The (N, 3) points of one room in metres, less those that are not finite or lie far outside it."""
    try:
        points = np.asarray(given, np.float64)
    except (TypeError, ValueError) as error:
        raise OhdaError(
            "the points are not an array of numbers. For a file, pass ohda.read_scan(path)."
        ) from error
    if points.ndim != 2 or points.shape[1] != 3:
        raise OhdaError(f"the points have shape {points.shape}. Pass an (N, 3) array of x, y and z.")
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) < MIN_POINTS:
        raise OhdaError(
            f"the scan is too sparse, with {len(points)} points. Export it with at least {MIN_POINTS}."
        )
    low, middle, high = np.percentile(points[:: len(points) // _SPAN_SAMPLE + 1], [1, 50, 99], axis=0)
    if not _MIN_SPAN <= (span := (high - low).max()) <= MAX_SPAN:
        raise OhdaError(
            f"the scan is {span:.4g} across, and a room is {_MIN_SPAN:g} to {MAX_SPAN:g} m."
            " Convert it to metres, or cut it into rooms."
        )
    return points[(np.abs(points - middle) <= MAX_SPAN).all(axis=1)]
