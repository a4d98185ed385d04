"""SUN RGB-D as downloaded: a folder for each frame, and metadata files with calibration and boxes."""

import io
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
from scipy.io import loadmat

from ohda.datasets.decoding import decoding
from ohda.datasets.folder import DataFolder
from ohda.datasets.sunrgbd.depth import calibration, depth_points
from ohda.datasets.sunrgbd.facts import BENCHMARK_LABELS, FRAME_COUNT, frame_id
from ohda.datasets.sunrgbd.frames import Frames, labelled_boxes, toolbox_row
from ohda.geometry.boxes import Boxes
from ohda.runtime.errors import OhdaError
from ohda.runtime.progress import say

_VERSION_OF_FILE = {"SUNRGBDMeta.mat": "v1", "SUNRGBDMeta3DBB_v2.mat": "v2"}
_KIND = "SUN RGB-D's metadata"


class _Entry(NamedTuple):
    """Checked only when its frame is read, so that one bad entry costs one frame."""

    depth_file: str
    intrinsics: np.ndarray
    tilt: np.ndarray
    labels: list[str]
    shapes: list[list[list[float]]]  # each object's centroid, coeffs and orientation


class OfficialFrames(Frames):
    def __init__(self, folder: DataFolder) -> None:
        self._metadata_files = {
            version: name
            for name in folder.files
            if (version := _VERSION_OF_FILE.get(PurePosixPath(name).name))
        }
        if not self._metadata_files:
            raise OhdaError(
                f"{folder.root} has frames but not their labels. Unpack SUNRGBDtoolbox.zip there (v1), or "
                "put SUNRGBDMeta3DBB_v2.mat there (v2)."
            )
        self._entries = {v: folder.parse(name, _entries, _KIND) for v, name in self._metadata_files.items()}
        for version, entries in self._entries.items():
            if len(entries) != FRAME_COUNT:
                say(
                    f"sunrgbd: {self._metadata_files[version]} lists {len(entries):,} frames, not "
                    f"{FRAME_COUNT:,}. Ids and splits follow from positions in it, and may not be official."
                )
        listed = [pair for entries in self._entries.values() for pair in entries.items()]
        found = (frame for frame, entry in listed if entry.depth_file in folder.files)
        super().__init__(folder, found, self._entries)
        lacking = len(dict(listed).keys() - set(self.items) - folder.unreadable)
        self.skipped += {"frames that the metadata lists but SUNRGBD/ lacks": lacking}

    def point_files(self, frame: str, version: str) -> list[str]:
        return [self._entry(frame, version).depth_file]

    def label_files(self, frame: str, version: str) -> list[str]:
        return [self._metadata_files[version]]

    def points(self, frame: str, version: str) -> np.ndarray:
        entry = self._entry(frame, version)
        with decoding(self.folder.root / self._metadata_files[version], _KIND):
            parser = partial(
                depth_points, intrinsics=calibration(entry.intrinsics), tilt=calibration(entry.tilt)
            )
        return self.folder.parse(entry.depth_file, parser, "a depth image")

    def boxes(self, frame: str, version: str) -> Boxes:
        entry = self._entry(frame, version)
        with decoding(self.folder.root / self._metadata_files[version], _KIND):
            return labelled_boxes([toolbox_row(*shape) for shape in entry.shapes], entry.labels)

    def _entry(self, frame: str, version: str) -> _Entry:
        with decoding(self.folder.root / self._metadata_files[version], _KIND):
            return self._entries[version][frame]


def _entries(content: bytes) -> dict[str, _Entry]:
    records = loadmat(io.BytesIO(content), variable_names=["SUNRGBDMeta"])["SUNRGBDMeta"].ravel()
    return {frame_id(number): _entry(record) for number, record in enumerate(records, 1)}


def _entry(record: np.void) -> _Entry:
    # The path starts with a folder on the authors' machine.
    depth_file = PurePosixPath("SUNRGBD/" + _text(record["depthpath"]).rpartition("SUNRGBD/")[2])
    objects = [
        one for one in record["groundtruth3DBB"].ravel() if _text(one["classname"]) in BENCHMARK_LABELS
    ]
    shapes = [[one[key].ravel().tolist() for key in ("centroid", "coeffs", "orientation")] for one in objects]
    labels = [_text(one["classname"]) for one in objects]
    return _Entry(str(depth_file), record["K"], record["Rtilt"], labels, shapes)


def _text(characters: np.ndarray) -> str:
    return "".join(characters.ravel())
