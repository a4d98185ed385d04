"""VoteNet's export: 50,000 points and an array of boxes for each frame, in a folder per version and split."""

import re

import numpy as np

from ohda.datasets.decoding import load_archived_array, load_array, xyz_columns
from ohda.datasets.folder import DataFolder
from ohda.datasets.sunrgbd.facts import is_validation
from ohda.datasets.sunrgbd.frames import Frames, indexed_labels, labelled_boxes
from ohda.geometry.boxes import Boxes

FOLDER_PREFIX = "sunrgbd_pc_bbox_votes_50k"
_NAME = re.compile(rf"(?P<stem>{FOLDER_PREFIX}_(?P<version>v\d)_\w+/(?P<frame>\d+))_")


class VoteNetFrames(Frames):
    def __init__(self, folder: DataFolder) -> None:
        matches = filter(None, map(_NAME.match, folder.files))
        self._stems = {(match["frame"], match["version"]): match["stem"] for match in matches}
        super().__init__(folder, (frame for frame, _ in self._stems), (version for _, version in self._stems))

    def point_files(self, frame: str, version: str) -> list[str]:
        return [f"{self._stem(frame, version)}_pc.npz"]

    def label_files(self, frame: str, version: str) -> list[str]:
        return [f"{self._stem(frame, version)}_bbox.npy"]

    def points(self, frame: str, version: str) -> np.ndarray:
        return self.folder.parse(self.point_files(frame, version)[0], _points, "an archive of points")

    def boxes(self, frame: str, version: str) -> Boxes:
        return self.folder.parse(self.label_files(frame, version)[0], _boxes, "an array of boxes")

    def _stem(self, frame: str, version: str) -> str:
        expected = f"{FOLDER_PREFIX}_{version}_{'val' if is_validation(frame) else 'train'}/{frame}"
        return self._stems.get((frame, version), expected)


def _points(content: bytes) -> np.ndarray:
    return xyz_columns(load_archived_array(content, "pc"))


def _boxes(content: bytes) -> Boxes:
    rows = load_array(content)
    if rows.ndim != 2 or rows.shape[1] != 8:
        raise ValueError(f"its shape is {rows.shape}, not (N, 8)")
    # Half sizes, and a clockwise heading.
    return labelled_boxes(rows[:, :7] * [1, 1, 1, 2, 2, 2, -1], indexed_labels(rows[:, 7]))
