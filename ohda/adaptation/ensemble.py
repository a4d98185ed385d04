"""Our addition to OHDA: the teacher looks at each scan mirrored and turned, and its views vote.

A network is as sure of its mistakes as of the rest, but makes other mistakes in another view.
B scenes, V views, T boxes in each, N = V * T.
"""

import itertools

import torch
from torch import Tensor, nn

from ohda.adaptation.teacher import Candidates, Teacher, best_after_nms
from ohda.kernels import ops
from ohda.params.pcat import Pcat
from ohda.params.training import View
from ohda.shards.batch import Clouds, PaddedBoxes, join_scenes, take
from ohda.shards.views import Transform

_SAME_OBJECT = 0.25  # IoU


class Ensemble(nn.Module):
    """At most `count` views, of the flips and quarter turns that the student is shown."""

    plans: Tensor  # (V - 1, 2, 2): all but the plain view

    def __init__(self, count: int, allowed: View, aligned: bool) -> None:
        super().__init__()
        turns = [[[1.0, 0], [0, 1]], [[0, 1], [-1, 0]]][: 1 + allowed.quarter_turns]
        views = itertools.product(turns, [1, -1][: 1 + allowed.flip_y], [1, -1][: 1 + allowed.flip_x])
        plans = torch.stack([torch.tensor([[x], [y]]) * torch.tensor(turn) for turn, y, x in views]).float()
        self.register_buffer("plans", plans[1:count], persistent=False)
        self.aligned = aligned

    def forward(self, plain: Candidates, teacher: Teacher, clouds: Clouds, settings: Pcat) -> Candidates:
        """Takes the place of `plain`, which is what the teacher found in the clouds as they are."""
        if not (others := len(self.plans)):
            return plain
        plans = self.plans[:, None].expand(-1, len(clouds.points), -1, -1).flatten(0, 1)
        scale = torch.ones_like(plans[:, 0, 0])
        copies = Clouds(*(torch.cat([field] * others) for field in clouds))
        found = teacher.candidates(Transform(plans, scale, self.aligned).clouds(copies), settings)
        back = Transform(plans.mT, scale, self.aligned).boxes(PaddedBoxes(*found[:3]))
        return fuse(join_scenes(plain, found._replace(array=back.array)), 1 + others)


def fuse(found: Candidates, views: int) -> Candidates:
    """From V * B scenes to B. A view that misses an object gives it no objectness, and one that
    takes it for another class gives it no class score. The rest average its box and predicted IoU.
    """
    count = found.label.shape[1]
    array, label, valid, scores = (
        field.unflatten(0, (views, -1)).transpose(0, 1).flatten(1, 2) for field in found
    )
    overlap = ops.box_iou(array, array) * valid[:, None]
    fit = (overlap + (label[..., None] == label[:, None])) * (overlap > _SAME_OBJECT)
    best, match = fit.unflatten(2, (views, count)).max(dim=3)  # (B, N, V): each box's match in each view
    match = (match + count * torch.arange(views, device=match.device)).flatten(1)
    seen, agreed = best > 0, best > 1
    objectness, certainty, iou = take(scores, match).unflatten(1, (-1, views)).unbind(dim=-1)
    share = objectness * agreed
    share = share / share.sum(dim=2, keepdim=True).clamp(min=1e-6)
    objectness = (objectness * seen).mean(dim=2)
    certainty = (certainty * agreed).sum(dim=2) / seen.sum(dim=2).clamp(min=1)
    scores = torch.stack([objectness, certainty, (share * iou).sum(dim=2)], dim=-1)
    array = _mean_box(array, take(array, match).unflatten(1, (-1, views)), share)
    index, kept = best_after_nms(array, objectness * certainty, label, valid, count)
    return Candidates(take(array, index), take(label, index), kept, take(scores, index))


def _mean_box(own: Tensor, matches: Tensor, share: Tensor) -> Tensor:
    """Each keeps its own heading: the mean of two opposite ones would be neither."""
    center, size, yaw = matches.split([3, 3, 1], dim=-1)
    crosswise = (2 * (yaw - own[:, :, None, 6:])).cos() < 0
    size = torch.where(crosswise, torch.cat([size[..., :2].flip(-1), size[..., 2:]], dim=-1), size)
    return torch.cat(
        [(share[..., None] * torch.cat([center, size], dim=-1)).sum(dim=2), own[..., 6:]], dim=-1
    )
