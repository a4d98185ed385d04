"""What the layouts share."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ohda.datasets.folder import DataFolder
from ohda.datasets.scan_files import finite_rows
from ohda.datasets.sunrgbd.facts import BENCHMARK_LABELS
from ohda.geometry.boxes import Boxes
from ohda.runtime.errors import OhdaError

UNVERSIONED = ""
"""The version of the labels in a layout that does not record it."""


class Frames(ABC):
    """The frames of a folder. Points are upright, with the camera at the origin, looking along +Y."""

    def __init__(self, folder: DataFolder, found: Iterable[str], versions: Iterable[str]) -> None:
        self.folder = folder
        self.items = sorted(set(found))
        self.versions = sorted(set(versions))  # of the labels
        self.skipped: Counter[str] = Counter()
        if not self.items:
            raise OhdaError(f"{folder.root} holds no frame with both points and labels. Add some.")

    @abstractmethod
    def point_files(self, frame: str, version: str) -> list[str]:
        """The file with the points or depths comes first."""

    @abstractmethod
    def label_files(self, frame: str, version: str) -> list[str]: ...

    @abstractmethod
    def points(self, frame: str, version: str) -> np.ndarray:
        """(N, 3), finite or not."""

    @abstractmethod
    def boxes(self, frame: str, version: str) -> Boxes:
        """Of the benchmark's ten classes."""

    def finite_points(self, frame: str, version: str) -> tuple[np.ndarray, int]:
        """The usable points, and how many others there are."""
        points = self.points(frame, version)
        finite = finite_rows(points, self.folder.root / self.point_files(frame, version)[0])
        return points[finite], int(np.count_nonzero(~finite))

    def check(self, item: str) -> list[str]:
        """Every version that the frame has, since the params choose among them later."""
        present = [v for v in self.versions if all(f in self.folder.files for f in self.label_files(item, v))]
        files: list[str] = []
        for version in present or self.versions:
            self.boxes(item, version)
            if (point_files := self.point_files(item, version))[0] not in files:
                self.finite_points(item, version)
            files += [*point_files, *self.label_files(item, version)]
        return files


def labelled_boxes(rows: ArrayLike, labels: Iterable[str]) -> Boxes:
    """From rows in our convention, and the dataset's names."""
    boxes = Boxes.of(rows, [label.replace("night_stand", "nightstand") for label in labels])
    if not np.isfinite(boxes.array).all() or (boxes.size < 0).any():
        raise ValueError("a box has a negative size, or is not finite")
    return boxes


def indexed_labels(indices: Iterable[float]) -> list[str]:
    if unknown := [index for index in indices if index not in range(len(BENCHMARK_LABELS))]:
        raise ValueError(f"the class {unknown[0]:g} is not among the benchmark's 0 to 9")
    return [BENCHMARK_LABELS[int(index)] for index in indices]


def toolbox_row(centroid: ArrayLike, coeffs: ArrayLike, orientation: ArrayLike) -> list[float]:
    """The toolbox gives half sizes, width first and some negative, and the direction that a box faces."""
    (x, y, z), (width, length, height) = np.ravel(centroid), 2 * np.abs(np.ravel(coeffs))
    front_x, front_y = np.ravel(orientation)[:2]
    return [x, y, z, length, width, height, np.arctan2(front_y, front_x)]
