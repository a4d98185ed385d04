"""The detector as users call it from Python."""

import os
from pathlib import Path
from typing import Any, Self

import numpy as np

from ohda.detector.clouds import clouds_of
from ohda.detector.decoding import MIN_SCORE, VOTENET_PROTOCOL, Decoder, Detections
from ohda.detector.device import choose_device
from ohda.detector.model_file import load_model
from ohda.detector.votenet import VoteNet
from ohda.geometry.boxes import Boxes
from ohda.geometry.conventions import Unit, Up
from ohda.geometry.frame import Frame, least_turned
from ohda.geometry.framing.find import BareSurface, find_frame
from ohda.geometry.room_scan import as_points
from ohda.geometry.tiling import even_points, merged, tiles
from ohda.runtime.progress import say
from ohda.shipped.paths import SHIPPED_MODEL


class Detector:
    def __init__(self, network: VoteNet) -> None:
        self.network = network
        self._decoder = Decoder(network, VOTENET_PROTOCOL)

    @classmethod
    def load(cls, path: str | os.PathLike[str] = SHIPPED_MODEL) -> Self:
        """Load a model file, by default the shipped one, onto OHDA_DEVICE or else a GPU if there is one."""
        return cls(load_model(Path(path), choose_device()))

    @property
    def classes(self) -> list[str]:
        return self.network.spec.classes

    def detect(
        self,
        points: Any,
        *,
        all: bool = False,
        as_is: bool = False,
        up: Up | None = None,
        unit: Unit | None = None,
    ) -> Boxes:
        """The objects in a room or on a whole floor, best first, in the points' own coordinates and unit.

        Args:
            points: an (N, 3) array or tensor, or an Open3D point cloud.
            all: list every proposal that survives NMS once per class, however low its score, as AP needs.
            as_is: the points are in metres, with +Z up and the walls along the axes.
            up: "z", "-y" or a direction, for a scan that does not show it.
            unit: "m", "cm", "mm", "ft", "in" or the metres in one unit, for a scan that does not show it.

        Raises:
            OhdaError: the points are too few, or do not settle `up` or `unit`.
        """
        points = as_points(points)
        try:
            frame = find_frame(points, as_is=as_is, up=up, unit=unit)
        except BareSurface as remark:
            say(f"No boxes: {remark}")
            return Boxes.of(score=())
        return self.detect_in(frame, points, all=all)

    def detect_in(self, frame: Frame, points: Any, *, all: bool = False) -> Boxes:
        """As `detect`, in a frame from `ohda.find_frame`."""
        found = self._objects(even_points(as_points(points), frame))
        boxes = frame.boxes_out(found.once_per_class() if all else found.confident(MIN_SCORE))
        return least_turned(boxes) if self.network.spec.aligned else boxes

    def _objects(self, points: np.ndarray) -> Detections:
        cores, found = [], []
        for tile in tiles(points):
            clouds = clouds_of(tile.points, self.network.spec.network, self.network.device)
            found += self._decoder(clouds)
            cores.append(tile.core)
        if len(found) == 1:
            return found[0]
        if not found:
            return Detections(np.empty((0, 7)), np.empty((0, len(self.classes))), self.classes)
        array = np.concatenate([part.array for part in found])
        scores = np.concatenate([part.scores for part in found])
        core_of_box = np.repeat(cores, [len(part.array) for part in found], axis=0)
        keep = merged(array, scores, core_of_box, VOTENET_PROTOCOL.nms_iou)
        return Detections(array[keep], scores[keep], self.classes)
