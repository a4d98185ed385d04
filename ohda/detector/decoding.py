"""From proposals to detections, by VoteNet's protocol."""

import threading
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ohda.detector.device import mixed_precision
from ohda.detector.prediction import Prediction
from ohda.detector.replay import Replayed
from ohda.detector.votenet import VoteNet
from ohda.geometry.boxes import Boxes
from ohda.kernels import ops
from ohda.params.evaluate import Evaluate
from ohda.shards.batch import Clouds

VOTENET_PROTOCOL = Evaluate(min_points=5, nms_iou=0.25, min_objectness=0.05)
"""The published values, for use outside a project, where there is no params.yaml."""


class Detections(NamedTuple):
    """The K proposals of one scene that survived."""

    array: np.ndarray  # (K, 7)
    scores: np.ndarray  # (K, C) objectness times class probability
    classes: list[str]

    def once_per_class(self) -> Boxes:
        """The list that AP is computed on, best first."""
        rows = np.repeat(self.array, len(self.classes), axis=0)
        return _best_first(Boxes.of(rows, np.tile(self.classes, len(self.array)), self.scores.ravel()))

    def confident(self, min_score: float) -> Boxes:
        """One box per object, best first."""
        label, score = np.array(self.classes)[self.scores.argmax(axis=1)], self.scores.max(axis=1)
        return _best_first(Boxes.of(self.array, label, score)[score >= min_score])


class Decoder:
    """Runs a network and its post-processing. Keep one for many calls: on a GPU, later ones are faster."""

    def __init__(self, network: VoteNet, protocol: Evaluate) -> None:
        self.network, self.protocol = network, protocol
        self._by_shape: dict[torch.Size, Replayed[tuple[Tensor, ...]]] = {}
        self._lock = threading.Lock()  # a replay's inputs and results are shared between calls

    @torch.inference_mode()
    def __call__(self, clouds: Clouds) -> list[Detections]:
        shape, classes = clouds.points.shape, self.network.spec.classes
        with self._lock:
            if shape not in self._by_shape:
                self._by_shape[shape] = Replayed(self._decode, self.network.device)
            results = [result.cpu().numpy() for result in self._by_shape[shape](clouds)]
        return [
            Detections(array[kept], score[kept], classes) for array, score, kept in zip(*results, strict=True)
        ]

    def _decode(self, clouds: Clouds) -> tuple[Tensor, ...]:
        with mixed_precision(self.network.device):
            prediction = self.network.eval()(clouds)
        boxes = self.network.boxes(prediction)
        scores = prediction.objectness()[..., None] * prediction.class_logits.softmax(dim=-1)
        return boxes, scores, survivors(prediction, boxes, clouds.points, self.protocol)


def survivors(prediction: Prediction, boxes: Tensor, points: Tensor, protocol: Evaluate) -> Tensor:
    """(B, K): the proposals that hold enough points, are likely enough and outlast NMS within their class."""
    objectness = prediction.objectness()
    occupied = ops.count_points_in_boxes(points, boxes) >= protocol.min_points
    valid = occupied & (objectness > protocol.min_objectness)
    return ops.nms(boxes, objectness, prediction.class_logits.argmax(dim=-1), valid, protocol.nms_iou)


def _best_first(boxes: Boxes) -> Boxes:
    assert boxes.score is not None
    return boxes[np.argsort(-boxes.score, kind="stable")]
