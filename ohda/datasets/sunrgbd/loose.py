"""Frame folders taken out of the download. Without the metadata they have no labels, numbers or split."""

from functools import partial

import numpy as np

from ohda.datasets.folder import DataFolder
from ohda.datasets.sunrgbd.depth import calibration, depth_points
from ohda.datasets.sunrgbd.frames import UNVERSIONED, Frames
from ohda.geometry.boxes import Boxes
from ohda.runtime.errors import OhdaError

# From the camera's axes (right, down, forward) to (right, forward, up).
_UPRIGHT = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


class LooseFrames(Frames):
    def __init__(self, folder: DataFolder) -> None:
        # Names are sorted, and of several extrinsics the toolbox takes the last.
        self._last_file = {name.rpartition("/")[0]: name for name in folder.files}
        super().__init__(folder, (name.partition("/")[0] for name in folder.files), [UNVERSIONED])

    def point_files(self, frame: str, version: str) -> list[str]:
        depth, extrinsics = (self._last_in(f"{frame}/{part}") for part in ("depth", "extrinsics"))
        return [depth, f"{frame}/intrinsics.txt", extrinsics]

    def label_files(self, frame: str, version: str) -> list[str]:
        return []

    def points(self, frame: str, version: str) -> np.ndarray:
        depth_file, intrinsics_file, extrinsics_file = self.point_files(frame, version)
        intrinsics = self.folder.parse(intrinsics_file, partial(_matrix, columns=3), "a 3 x 3 matrix")
        extrinsics = self.folder.parse(extrinsics_file, partial(_matrix, columns=4), "a 3 x 4 matrix")
        parser = partial(depth_points, intrinsics=intrinsics, tilt=_UPRIGHT @ extrinsics @ _UPRIGHT.T)
        return self.folder.parse(depth_file, parser, "a depth image")

    def boxes(self, frame: str, version: str) -> Boxes:
        return Boxes.of()

    def _last_in(self, subfolder: str) -> str:
        if subfolder not in self._last_file:
            raise OhdaError(f"{self.folder.root / subfolder} is missing or empty. Copy or download it again.")
        return self._last_file[subfolder]


def _matrix(content: bytes, columns: int) -> np.ndarray:
    return calibration(content.decode("utf-8-sig").split(), columns)
