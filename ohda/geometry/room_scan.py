"""Taking in points, and refusing those on which the detector would give a quiet wrong answer."""

from typing import Any

import numpy as np

from ohda.runtime.errors import OhdaError

MIN_POINTS = 1000
MAX_SPAN = 50.0  # m
_MIN_SPAN = 0.5  # m
_SPAN_SAMPLE = 100_000
_MOST_COLUMNS = 64


def as_points(given: Any) -> np.ndarray:
    """(N, 3) floats from an array, a tensor or an Open3D cloud. Columns after the third are ignored."""
    if hasattr(given, "detach"):
        given = given.detach().cpu()
        given = given if given.element_size() >= 4 else given.float()  # NumPy has no bfloat16
    elif hasattr(given, "point"):  # open3d.t.geometry.PointCloud
        given = given.point.positions.cpu().numpy()
    elif hasattr(given, "points"):  # open3d.geometry.PointCloud
        given = given.points
    try:
        points = np.asarray(given)
        points = points if points.dtype == np.float32 else points.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise OhdaError(
            "the points are not an array of numbers. For a file, pass ohda.read_scan(path)."
        ) from error
    if points.ndim != 2 or not 3 <= points.shape[1] <= _MOST_COLUMNS:
        raise OhdaError(f"the points have shape {points.shape}. Pass an (N, 3) array of x, y and z.")
    return points[:, :3]


def refuse_sparse(count: int) -> None:
    if count < MIN_POINTS:
        raise OhdaError(f"the scan is too sparse, with {count} points. Export it with at least {MIN_POINTS}.")


def quantiles(points: np.ndarray, shares: list[float], sample: int = 2000) -> np.ndarray:
    """(len(shares), 3), of about `sample` of the finite points."""
    chosen = points[:: len(points) // sample + 1]
    if not np.isfinite(chosen).all():
        chosen = points[np.isfinite(points).all(axis=1)]
        refuse_sparse(len(chosen))
        return quantiles(chosen, shares, sample)
    ranks = [round(share * (len(chosen) - 1)) for share in shares]
    return np.sort(np.ascontiguousarray(chosen.T))[:, ranks].T.astype(np.float64)


def check_room_scan(given: np.ndarray) -> np.ndarray:
    """The (N, 3) points of one room in metres, less those that are not finite or lie far outside it."""
    points = given[np.isfinite(given).all(axis=1)].astype(np.float64)
    refuse_sparse(len(points))
    low, middle, high = quantiles(points, [0.01, 0.5, 0.99], _SPAN_SAMPLE)
    if not _MIN_SPAN <= (span := (high - low).max()) <= MAX_SPAN:
        raise OhdaError(
            f"the scan is {span:.4g} across, and a room is {_MIN_SPAN:g} to {MAX_SPAN:g} m."
            " Convert it to metres, or cut it into rooms."
        )
    return points[(np.abs(points - middle) <= MAX_SPAN).all(axis=1)]
