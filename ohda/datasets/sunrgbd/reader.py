"""SUN RGB-D as a target: single depth frames, and oriented boxes of the asked classes."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ohda.datasets.dataset import Reading, Split
from ohda.datasets.sunrgbd.facts import CLASSES, is_validation
from ohda.datasets.sunrgbd.frames import UNVERSIONED, Frames
from ohda.datasets.sunrgbd.loose import LooseFrames
from ohda.datasets.sunrgbd.mmdet3d import Mmdet3dFrames
from ohda.geometry.scene import Scene
from ohda.params.sunrgbd import SunRgbd
from ohda.runtime.errors import OhdaError
from ohda.runtime.progress import say


class SunRgbdReader:
    def __init__(self, frames: Frames, settings: SunRgbd, classes: Sequence[str]) -> None:
        self._frames = frames
        self._classes = list(classes)
        self._version = frames.versions[0] if settings.labels == "auto" else settings.labels
        if self._version not in frames.versions:
            held = "does not record its labels' version" if UNVERSIONED in frames.versions else "has none"
            raise OhdaError(
                f"target.sunrgbd.labels asks for {self._version} labels, and {frames.folder.root} {held}. "
                "Set it to auto in params.yaml, or register a folder that has them."
            )
        if isinstance(frames, LooseFrames):
            say("sunrgbd: these frames have no labels and no split, which are in the dataset's metadata.")
        elif unknown := [label for label in classes if label not in CLASSES]:
            say(f"sunrgbd: no labels for {', '.join(unknown)}. ohda reads {', '.join(CLASSES)}.")
        if self._version != UNVERSIONED:
            say(f"sunrgbd: reading the {self._version} labels.")
        if isinstance(frames, Mmdet3dFrames):
            frames.settle_yaws(settings.yaw)

    def items(self) -> dict[Split, list[str]]:
        return {
            "train": [frame for frame in self._frames.items if not is_validation(frame)],
            "val": [frame for frame in self._frames.items if is_validation(frame)],
        }

    def read(self, item: str) -> Reading:
        boxes = self._frames.boxes(item, self._version)
        points, non_finite = self._frames.finite_points(item, self._version)
        scene = Scene.from_scan(item, points, boxes[np.isin(boxes.label, self._classes)])
        return Reading([scene], +Counter({"points that are not finite": non_finite}))
