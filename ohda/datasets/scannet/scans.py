"""What the three layouts share."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ohda.datasets.folder import DataFolder
from ohda.datasets.scan_files import finite_rows
from ohda.datasets.scannet.facts import NYU40_IDS, is_test
from ohda.geometry.boxes import UNLABELLED, Boxes
from ohda.runtime.errors import OhdaError

TEST_SCANS = "test scans, which have no labels or alignment"
_CLASS_OF_ID = {nyu40_id: label for label, nyu40_id in NYU40_IDS.items()}


class Scan(NamedTuple):
    points: np.ndarray  # (N, 3), aligned and finite
    boxes: Boxes
    non_finite: int  # points dropped


class Scans(ABC):
    """The labelled scans of a folder."""

    def __init__(self, folder: DataFolder, found: Iterable[str], labelled: Callable[[str], bool]) -> None:
        found = set(found)
        self.folder = folder
        # Labels missing from any other scan are an error, raised when it is read.
        self.items = sorted(scan for scan in found if labelled(scan) or not is_test(scan))
        self.skipped = +Counter({TEST_SCANS: len(found) - len(self.items)})
        if not self.items:
            raise OhdaError(
                f"{folder.root} holds no scan with both points and labels. "
                "Add training or validation scans (scene0000 to scene0706)."
            )

    @abstractmethod
    def load(self, scan: str) -> Scan: ...

    @abstractmethod
    def files(self, scan: str) -> list[str]: ...

    def has_nightstands(self, scan: str) -> bool:
        return True

    def check(self, item: str) -> list[str]:
        self.load(item)
        return self.files(item)


class ExportedScans(Scans):
    """Exports store boxes for 18 classes, which leave nightstands out. Those come from the point masks."""

    @abstractmethod
    def mask_files(self, scan: str) -> list[str]:
        """The names of the semantic and the instance mask."""

    @abstractmethod
    def decode_mask(self, content: bytes) -> np.ndarray: ...

    def has_nightstands(self, scan: str) -> bool:
        return any(name in self.folder.files for name in self.mask_files(scan))

    def used_masks(self, scan: str) -> list[str]:
        return self.mask_files(scan) if self.has_nightstands(scan) else []

    def assemble(self, scan: str, points_file: str, points: np.ndarray, stored: Boxes) -> Scan:
        finite = finite_rows(points, self.folder.root / points_file)
        parts = [stored]
        if self.has_nightstands(scan):
            masks = {
                name: self.folder.parse(name, self.decode_mask, "a mask") for name in self.mask_files(scan)
            }
            for name, mask in masks.items():
                require_one_per_point(self.folder, name, mask, points_file, points)
            semantic, instance = masks.values()
            chosen = finite & (semantic == NYU40_IDS["nightstand"]) & (instance > 0)
            parts += [
                hull(points[chosen & (instance == one)], "nightstand") for one in np.unique(instance[chosen])
            ]
        return Scan(points[finite], Boxes.concatenate(parts), int(np.count_nonzero(~finite)))


def stored_boxes(rows: np.ndarray, nyu40_ids: Iterable[int]) -> Boxes:
    """From (N, 6) centres and sizes. Classes that are not ours are UNLABELLED."""
    if not np.isfinite(rows).all() or (rows[:, 3:] < 0).any():
        raise ValueError("a box has a negative size, or is not finite")
    labels = [_CLASS_OF_ID.get(int(nyu40_id), UNLABELLED) for nyu40_id in nyu40_ids]
    return Boxes.of(np.column_stack([rows, np.zeros(len(rows))]), labels)


def hull(points: np.ndarray, label: str) -> Boxes:
    return Boxes.from_bounds(points.min(axis=0), points.max(axis=0), [label])


def alignment(numbers: object) -> np.ndarray:
    matrix = np.asarray(numbers, np.float64)
    if matrix.size != 16 or not np.isfinite(matrix).all():
        raise ValueError("its alignment is not 16 finite numbers")
    return matrix.reshape(4, 4)


def align(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):  # points that are not finite are dropped later
        return points @ matrix[:3, :3].T + matrix[:3, 3]


def require_one_per_point(
    folder: DataFolder, name: str, values: np.ndarray, points_file: str, points: np.ndarray
) -> None:
    if values.shape != (len(points),):
        raise OhdaError(
            f"{folder.root / name} has {values.size:,} entries, but {folder.root / points_file} has "
            f"{len(points):,} points: one is cut short, or from another export. Copy or download both again."
        )
