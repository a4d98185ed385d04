"""What mmdetection3d's exports of ScanNet and SUN RGB-D share."""

from collections import Counter
from pathlib import PureWindowsPath

import numpy as np

from ohda.datasets.folder import DataFolder

_ROW_BYTES = 24  # float32 xyz and rgb


def scan_name(path: str) -> str:
    """Folders in a stored path are ignored, with either kind of slash."""
    return PureWindowsPath(path).stem


def match_points(folder: DataFolder, listed: set[str], noun: str) -> tuple[set[str], Counter[str]]:
    """The listed items that have points, and how many lack the one or the other."""
    with_points = {scan_name(name) for name in folder.files if name.startswith("points/")}
    unmatched = {
        f"{noun} that the infos list but points/ lacks": len(listed - with_points - folder.unreadable),
        f"{noun} in points/ that no infos list": len(with_points - listed),
    }
    return listed & with_points, Counter(unmatched)


def bin_points(content: bytes) -> np.ndarray:
    if len(content) % _ROW_BYTES:
        raise ValueError(f"{len(content):,} bytes are not a whole number of {_ROW_BYTES}-byte points")
    return np.frombuffer(content, "<f4").reshape(-1, 6)[:, :3].astype(np.float64)
