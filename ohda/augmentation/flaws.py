"""The smooth faults of a reconstruction: holes and drift."""

import numpy as np

_HOLE_WAVELENGTHS = (0.4, 1.6)
_WARP_WAVELENGTHS = (1.0, 4.0)


def outside_holes(points: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """The indices of the points that are left when that share is lost in blobs."""
    if not len(points):
        return np.arange(0)
    field = waves(points, 7, _HOLE_WAVELENGTHS, rng).sum(axis=0)
    lost = int(share * len(points))
    return np.flatnonzero(field >= np.partition(field, lost)[lost])


def warp_offsets(points: np.ndarray, most: float, rng: np.random.Generator) -> np.ndarray:
    """(N, 3) offsets that vary smoothly from place to place, of at most `most` along each axis."""
    weights = rng.uniform(-1, 1, (4, 3))
    weights *= most / np.abs(weights).sum(axis=0)
    return waves(points, len(weights), _WARP_WAVELENGTHS, rng).T @ weights.astype(np.float32)


def waves(
    points: np.ndarray, count: int, wavelengths: tuple[float, float], rng: np.random.Generator
) -> np.ndarray:
    """(count, N) values of plane waves that run in random directions."""
    vectors = rng.normal(size=(count, 3))
    vectors *= 2 * np.pi / (rng.uniform(*wavelengths, count) * np.linalg.norm(vectors, axis=1))[:, None]
    phases = rng.uniform(0, 2 * np.pi, (count, 1))
    angles = vectors.astype(np.float32) @ points.T
    angles += phases.astype(np.float32)
    return np.sin(angles, out=angles)
