"""The mean teacher, and the boxes that it puts forward."""

import copy
from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from ohda.detector.decoding import VOTENET_PROTOCOL, best_after_nms
from ohda.detector.votenet import VoteNet
from ohda.params.pcat import Pcat
from ohda.shards.batch import Clouds, of_class, take

SCORES = ("objectness", "classification", "iou")


class Candidates(NamedTuple):
    """The teacher's T likeliest boxes in each scene, after NMS and before any threshold."""

    array: Tensor  # (B, T, 7)
    label: Tensor  # (B, T)
    valid: Tensor  # (B, T)
    scores: Tensor  # (B, T, 3) in the order of SCORES


class Teacher(nn.Module):
    """A moving average of the student's weights and BatchNorm statistics. With decay 0, a copy."""

    def __init__(self, student: VoteNet, decay: float) -> None:
        super().__init__()
        self.network = copy.deepcopy(student).requires_grad_(False).eval()
        self.decay = decay

    def train(self, mode: bool = True) -> Self:
        """Stays in eval mode: normalising by the few scans of a step costs accuracy."""
        return super().train(False)

    @torch.no_grad()
    def follow(self, student: VoteNet) -> None:
        torch._foreach_lerp_(_averaged(self.network), _averaged(student), 1 - self.decay)

    @torch.no_grad()
    def candidates(self, clouds: Clouds, settings: Pcat, dropout: Sequence[float] = (0.0,)) -> Candidates:
        """One pass per dropout rate, stacked as VoteNet stacks them."""
        prediction = self.network(clouds, dropout)
        boxes, objectness = self.network.boxes(prediction), prediction.objectness()
        certainty, label = prediction.class_logits.softmax(dim=-1).max(dim=-1)
        likely = objectness > settings.min_objectness
        best, kept = best_after_nms(
            boxes, objectness, label, likely, settings.max_boxes, VOTENET_PROTOCOL.nms_iou
        )
        boxes, label, objectness, certainty = (
            take(values, best) for values in (boxes, label, objectness, certainty)
        )
        assert self.network.iou_head is not None
        passes = Clouds(*(torch.cat([field] * len(dropout)) for field in clouds))
        boxes, logits = self.network.iou_head(prediction, passes, boxes)
        iou = of_class(logits, label).sigmoid()
        return Candidates(boxes, label, kept, torch.stack([objectness, certainty, iou], dim=-1))


def decay_for(horizon: float, steps: int) -> float:
    """The decay that averages over about this share of the run: 1/15 of 15,000 steps gives 0.999."""
    return 1 - 1 / max(1, horizon * steps)


def _averaged(network: VoteNet) -> list[Tensor]:
    return [tensor for tensor in (*network.parameters(), *network.buffers()) if tensor.is_floating_point()]
