"""Looking at a scan mirrored and turned, and pooling what the views found.

A network is as sure of its mistakes as of the rest, but makes others in another view of other points.
B scenes, V views, T boxes in each, N = V * T.
"""

import torch
from torch import Tensor, nn

from ohda.kernels import ops
from ohda.shards.batch import Clouds, take
from ohda.shards.views import Transform

_TURNS = [[[1, 0], [0, 1]], [[0, 1], [-1, 0]], [[-1, 0], [0, -1]], [[0, -1], [1, 0]]]
_SAME_BOX = 0.5  # IoU


class Views(nn.Module):
    """The scan as it is, then mirrored in X, then both again after each further quarter turn."""

    plans: Tensor  # (V, 2, 2)

    def __init__(self, count: int, aligned: bool) -> None:
        super().__init__()
        plans = torch.tensor(_TURNS)[:, None] * torch.tensor([[[1.0], [1]], [[-1], [1]]])
        self.register_buffer("plans", plans.flatten(0, 1)[:count], persistent=False)
        self.count, self.aligned = count, aligned

    def clouds(self, clouds: Clouds) -> Clouds:
        """V * B samples, each into its view: view v of scene b is row v * B + b."""
        return self._transform(self.plans, len(clouds.points) // self.count).clouds(clouds)

    def back(self, boxes: Tensor) -> Tensor:
        """(V * B, T, 7) boxes, each from its view to the scan as it is."""
        return self._transform(self.plans.mT, len(boxes) // self.count).array(boxes)

    def side_by_side(self, values: Tensor) -> Tensor:
        """(V * B, T, ...) to (B, N, ...)."""
        return values.unflatten(0, (self.count, -1)).transpose(0, 1).flatten(1, 2)

    def _transform(self, plans: Tensor, scenes: int) -> Transform:
        each = plans[:, None].expand(-1, scenes, -1, -1).flatten(0, 1)
        return Transform(each, torch.ones_like(each[:, 0, 0]), self.aligned)


def pooled(boxes: Tensor, scores: Tensor, views: int) -> tuple[Tensor, Tensor]:
    """(B, N, 7) boxes and (B, N, C) scores, each averaged with its best match in every view.

    A match's scores count by its IoU with the box, so a box that one view alone has keeps 1 / V of its own.
    """
    overlap, strength = ops.box_iou(boxes, boxes), scores.amax(dim=-1)
    count = boxes.shape[1] // views
    match = (overlap * strength[:, None]).unflatten(2, (views, count)).argmax(dim=3)
    match += count * torch.arange(views, device=match.device)  # (B, N, V)
    overlap = overlap.gather(2, match)
    weights = overlap * (overlap > _SAME_BOX) * _matched(strength, match).square()
    return _mean_box(boxes, match, weights), (_matched(scores, match) * overlap[..., None]).mean(dim=2)


def explained_away(boxes: Tensor, scores: Tensor) -> Tensor:
    """(B, N, C) scores, lowered where a surer box accounts for the same space, which NMS lets pass.

    A box of the same class counts by the share of the smaller one that the two have in common, as with
    half a sofa inside the whole. One of any class counts by its IoU, as with a desk that is also a table.
    """
    overlap, volume = ops.box_iou(boxes, boxes), boxes[..., 3:6].prod(dim=-1)
    ours, theirs = volume[:, :, None], volume[:, None]
    nested = overlap / (1 + overlap) * (ours + theirs) / ours.minimum(theirs).clamp(min=1e-9)
    strength = scores.amax(dim=-1, keepdim=True)
    return scores * _unexplained(nested.clamp(max=1), scores) * _unexplained(overlap, strength)


def _unexplained(overlap: Tensor, scores: Tensor) -> Tensor:
    rivals = scores[:, None] * (scores[:, None] > scores[:, :, None])
    return 1 - (overlap[..., None] * rivals).amax(dim=2)


def _matched(values: Tensor, match: Tensor) -> Tensor:
    """(B, N, ...) to (B, N, V, ...)."""
    return take(values, match.flatten(1)).unflatten(1, match.shape[1:])


def _mean_box(boxes: Tensor, match: Tensor, weights: Tensor) -> Tensor:
    """A box whose weights are all 0 stays. Each keeps its heading: the mean of opposite ones is neither."""
    center, size, yaw = _matched(boxes, match).split([3, 3, 1], dim=-1)
    crosswise = (2 * (yaw - boxes[:, :, None, 6:])).cos() < 0
    size = torch.where(crosswise, torch.cat([size[..., :2].flip(-1), size[..., 2:]], dim=-1), size)
    changes = torch.cat([center, size], dim=-1) - boxes[:, :, None, :6]
    shares = weights / weights.sum(dim=2, keepdim=True).clamp(min=1e-12)
    return boxes + nn.functional.pad((shares[..., None] * changes).sum(dim=2), (0, 1))
