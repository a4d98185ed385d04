"""`sunrgbd_trainval`, which VoteNet's MATLAB scripts write: upright points, and a line for each object."""

import io
import math
from pathlib import PurePosixPath

import numpy as np
from scipy.io import loadmat, whosmat

from ohda.datasets.decoding import xyz_columns
from ohda.datasets.folder import DataFolder
from ohda.datasets.sunrgbd.facts import BENCHMARK_LABELS
from ohda.datasets.sunrgbd.frames import Frames, labelled_boxes, toolbox_row
from ohda.geometry.boxes import Boxes
from ohda.runtime.errors import OhdaError
from ohda.runtime.limits import refuse_unpacking

_LABEL_FOLDERS = {"v1": "label_v1", "v2": "label"}
_FIELDS = 13  # the name, a 2D box (4), the centroid (3), half sizes (3) and the orientation (2)


class MatlabFrames(Frames):
    def __init__(self, folder: DataFolder) -> None:
        paths = [PurePosixPath(name) for name in folder.files]
        subfolders = {path.parent.name for path in paths}
        versions = [version for version, name in _LABEL_FOLDERS.items() if name in subfolders]
        if not versions:
            raise OhdaError(f"{folder.root} has points but no labels. Add label_v1/ (v1) or label/ (v2).")
        super().__init__(folder, (path.stem for path in paths if path.suffix == ".mat"), versions)
        lacking = len({path.stem for path in paths}) - len(self.items)
        self.skipped += {"frames that have labels but that depth/ lacks": lacking}

    def point_files(self, frame: str, version: str) -> list[str]:
        return [f"depth/{frame}.mat"]

    def label_files(self, frame: str, version: str) -> list[str]:
        return [f"{_LABEL_FOLDERS[version]}/{frame}.txt"]

    def points(self, frame: str, version: str) -> np.ndarray:
        return self.folder.parse(self.point_files(frame, version)[0], _points, "a MATLAB file of points")

    def boxes(self, frame: str, version: str) -> Boxes:
        name = self.label_files(frame, version)[0]
        return self.folder.parse(name, _boxes, "a list of objects", may_be_empty=True)


def _points(content: bytes) -> np.ndarray:
    refuse_unpacking(sum(8 * math.prod(shape) for _, shape, _ in whosmat(io.BytesIO(content))))
    return xyz_columns(loadmat(io.BytesIO(content))["instance"])


def _boxes(content: bytes) -> Boxes:
    rows, labels = [], []
    for number, line in enumerate(content.decode("utf-8-sig").splitlines(), 1):
        fields = line.split()
        if fields and len(fields) < _FIELDS:
            raise ValueError(f"line {number} has {len(fields)} of {_FIELDS} fields")
        if (label := "_".join(fields[: 1 - _FIELDS]).lower()) in BENCHMARK_LABELS:
            rows.append(toolbox_row(*np.split(np.array(fields[-8:], np.float64), [3, 6])))
            labels.append(label)
    return labelled_boxes(rows, labels)
