"""The detector as users call it from Python."""

import os
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import ArrayLike

from ohda.detector.decoding import VOTENET_PROTOCOL, Decoder
from ohda.detector.device import choose_device
from ohda.detector.model_file import load_model
from ohda.detector.votenet import VoteNet
from ohda.geometry.boxes import Boxes
from ohda.geometry.room_scan import check_room_scan
from ohda.geometry.scene import Scene
from ohda.params.stored import Stored
from ohda.runtime.seeds import random_stream
from ohda.shards.block import Block
from ohda.shards.sampling import sample_scene

MIN_SCORE = 0.5


class Detector:
    def __init__(self, network: VoteNet) -> None:
        self.network = network
        self._decoder = Decoder(network, VOTENET_PROTOCOL)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Load a model file onto the GPU if there is one, or onto OHDA_DEVICE."""
        return cls(load_model(Path(path), choose_device()))

    @property
    def classes(self) -> list[str]:
        return self.network.spec.classes

    def detect(self, points: ArrayLike, *, all: bool = False) -> Boxes:
        """The objects in one room, best first. `points` is (N, 3), in metres, with +Z up.

        With `all`, every proposal that survives NMS comes once per class, however low its score:
        the list that AP is computed on.
        """
        room = check_room_scan(points)
        origin = np.median(room, axis=0)  # far from the origin, fp32 would lose centimetres
        shape, device = self.network.spec.network, self.network.device
        scene, orders = sample_scene(
            Scene.from_scan("", room - origin, Boxes.of()),
            Stored(points=shape.points, centres=shape.centres[0], orders=1),
            random_stream("detect"),
        )
        block = Block([scene], orders[None], self.classes, 0, device)
        batch = block.batch(torch.arange(1, device=device), shape.points, random=False)
        (found,) = self._decoder(batch.clouds)
        boxes = found.once_per_class() if all else found.confident(MIN_SCORE)
        boxes.center[:] += origin
        return boxes
