"""From proposals to detections, by VoteNet's protocol, after refining and pooling where the model asks."""

import threading
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ohda.detector.device import mixed_precision
from ohda.detector.own_statistics import OwnStatistics
from ohda.detector.pooling import Views, explained_away, pooled
from ohda.detector.refiner import Refiner
from ohda.detector.replay import Replayed
from ohda.detector.votenet import VoteNet
from ohda.geometry.boxes import Boxes
from ohda.kernels import ops
from ohda.params.evaluate import Evaluate
from ohda.shards.batch import Clouds, select_scenes, take

VOTENET_PROTOCOL = Evaluate(min_points=5, nms_iou=0.25, min_objectness=0.05)
"""The published values, for use outside a project, where there is no params.yaml."""
MIN_SCORE = 0.5  # of a box that users are shown

# What is worth refining and pooling, in each view.
_SHORTLIST, _SAME_PROPOSAL, _HOPELESS = 128, 0.8, 0.01
_SCORE_POWER = 2 / 3  # a product of shares is low. On source rooms, this puts the best cut near 0.5


class Detections(NamedTuple):
    """The K proposals of one scene that survived."""

    array: np.ndarray  # (K, 7)
    scores: np.ndarray  # (K, C)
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
        shape = network.spec.network
        self._views = Views(shape.detect_views, network.spec.aligned).to(network.device)
        self._own = OwnStatistics(network, shape.detect_statistics) if shape.detect_statistics else None
        self._by_shape: dict[torch.Size, Replayed[tuple[Tensor, ...]]] = {}
        self._lock = threading.Lock()  # a replay's inputs and results are shared between calls

    @torch.inference_mode()
    def __call__(self, clouds: Clouds) -> list[Detections]:
        """`clouds` holds a sample of each scene for each of the model's views, stacked view by view."""
        shape, classes = clouds.points.shape, self.network.spec.classes
        scenes = shape[0] // self._views.count
        if self._own and scenes > 1:  # no scan's boxes may depend on its batch
            return [self(select_scenes(clouds, slice(row, None, scenes)))[0] for row in range(scenes)]
        with self._lock:
            if shape not in self._by_shape:
                self._by_shape[shape] = Replayed(self._decode, self.network.device)
            results = [result.cpu().numpy() for result in self._by_shape[shape](clouds)]
        return [
            Detections(array[kept], score[kept], classes) for array, score, kept in zip(*results, strict=True)
        ]

    def _decode(self, clouds: Clouds) -> tuple[Tensor, ...]:
        shape, protocol = self.network.spec.network, self.protocol
        first = select_scenes(clouds, slice(len(clouds.points) // self._views.count))
        with mixed_precision(self.network.device, training=False):
            network = self._own.network_for(first) if self._own else self.network.eval()
            if shape.iou_points or shape.detect_views > 1:
                boxes, scores = self._refined_and_pooled(network, clouds)
                rank, label = scores.max(dim=-1)
                kept = survivors(boxes, rank, label, first.points, protocol)
                return boxes, explained_away(boxes, scores * kept[..., None]), kept
            prediction = network(clouds)
        boxes, label = network.boxes(prediction), prediction.class_logits.argmax(dim=-1)
        kept = survivors(boxes, prediction.objectness(), label, clouds.points, protocol)
        return boxes, prediction.scores(), kept

    def _refined_and_pooled(self, network: VoteNet, clouds: Clouds) -> tuple[Tensor, Tensor]:
        views, seen = self._views, self._views.clouds(clouds)
        prediction = network(seen)
        boxes, scores, objectness = network.boxes(prediction), prediction.scores(), prediction.objectness()
        best, kept = best_after_nms(
            boxes, objectness, scores.argmax(dim=-1), objectness > _HOPELESS, _SHORTLIST, _SAME_PROPOSAL
        )
        boxes, scores = take(boxes, best), take(scores, best) * kept[..., None]
        if isinstance(network.iou_head, Refiner):
            boxes, iou_logits = network.iou_head(prediction, seen, boxes)
            scores = (scores * iou_logits.sigmoid()).sqrt()
        boxes, scores = pooled(views.side_by_side(views.back(boxes)), views.side_by_side(scores), views.count)
        return boxes, scores**_SCORE_POWER


def survivors(boxes: Tensor, rank: Tensor, label: Tensor, points: Tensor, protocol: Evaluate) -> Tensor:
    """(B, K): the boxes that hold enough points, are likely enough and outlast NMS within their class."""
    occupied = ops.count_points_in_boxes(points, boxes) >= protocol.min_points
    return ops.nms(boxes, rank, label, occupied & (rank > protocol.min_objectness), protocol.nms_iou)


def best_after_nms(
    boxes: Tensor, score: Tensor, label: Tensor, valid: Tensor, count: int, iou: float
) -> tuple[Tensor, Tensor]:
    """The (B, count) indices of the best survivors, and which of them are no padding."""
    kept = ops.nms(boxes, score, label, valid, iou)
    best = (score * kept).topk(min(count, score.shape[1]), dim=1).indices
    return best, take(kept, best)


def _best_first(boxes: Boxes) -> Boxes:
    assert boxes.score is not None
    return boxes[np.argsort(-boxes.score, kind="stable")]
