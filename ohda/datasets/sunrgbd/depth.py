"""Depth images to points, as the dataset's MATLAB toolbox does it."""

import io

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from ohda.runtime.limits import MAX_DEPTH_PIXELS

_FARTHEST = 8.0  # m; the toolbox clamps to it, so the benchmark's frames have a false wall there


def depth_points(png: bytes, intrinsics: np.ndarray, tilt: np.ndarray) -> np.ndarray:
    """(N, 3) upright points of the pixels that have a depth. `tilt` levels (right, forward, up)."""
    image = Image.open(io.BytesIO(png), formats=["PNG"])
    if image.mode != "I;16":
        raise ValueError(f"its pixels are {image.mode}, not 16-bit grey")
    if image.width * image.height > MAX_DEPTH_PIXELS:
        raise ValueError(f"it is over the limit of {MAX_DEPTH_PIXELS:,} pixels")
    stored = np.asarray(image)
    rows, columns = np.nonzero(stored)
    rotated = stored[rows, columns]
    depth = np.minimum(((rotated >> 3) | (rotated << 13)) / 1000, _FARTHEST)
    (focal_x, _, centre_x), (_, focal_y, centre_y), _ = intrinsics
    # MATLAB counts pixels from 1.
    right, up = (columns + 1 - centre_x) / focal_x, (centre_y - rows - 1) / focal_y
    return (tilt @ np.stack([right * depth, depth, up * depth])).T


def calibration(numbers: ArrayLike, columns: int = 3) -> np.ndarray:
    """The left 3 x 3 of a matrix of three rows."""
    matrix = np.asarray(numbers, np.float64).reshape(3, columns)[:, :3]
    if not (np.isfinite(matrix).all() and np.linalg.det(matrix)):
        raise ValueError("its matrix is singular or not finite")
    return matrix
