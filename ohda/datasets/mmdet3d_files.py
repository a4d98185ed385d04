"""What mmdetection3d's exports of ScanNet and SUN RGB-D share."""

from pathlib import PureWindowsPath

import numpy as np

_ROW_BYTES = 24  # float32 xyz and rgb


def scan_name(path: str) -> str:
    """Folders in a stored path are ignored, with either kind of slash."""
    return PureWindowsPath(path).stem


def bin_points(content: bytes) -> np.ndarray:
    if len(content) % _ROW_BYTES:
        raise ValueError(f"{len(content):,} bytes are not a whole number of {_ROW_BYTES}-byte points")
    return np.frombuffer(content, "<f4").reshape(-1, 6)[:, :3].astype(np.float64)
