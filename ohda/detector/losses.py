"""VoteNet's losses and the IoU head's. Masks stand in for selection, so no shape depends on the data.

B scenes, S seeds, K proposals, G boxes.
"""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional

from ohda.detector.prediction import Prediction, encode_heading
from ohda.detector.refiner import face_scale
from ohda.detector.turning import turned
from ohda.detector.votenet import VoteNet
from ohda.kernels import ops
from ohda.runtime.ranks import rank_count, sum_over_ranks
from ohda.shards.batch import Batch, PaddedBoxes, of_class, take

NEAR, FAR = 0.3, 0.6  # a cluster nearer to a box's centre is positive, a farther one negative
WEIGHTS = {
    "vote": 10,
    "objectness": 5,
    "center": 10,
    "heading_bin": 1,
    "heading_residual": 10,
    "size_bin": 1,
    "size_residual": 10,
    "class": 1,
    "overlap": 10,
    "iou": 20,  # 10 for the proposals and 10 for their jittered copies
    "refinement": 10,
    "class_iou": 2,
}
_OBJECTNESS_WEIGHTS = (0.2, 0.8)
_JITTER = 0.3
_WORTH_REFINING = 0.15  # IoU
_THINNEST = 0.02  # m; padding has no size, and so no logarithm
_NO_BOX = 1e6  # m², the squared distance to padding


def weighted_sum(losses: Mapping[str, Tensor]) -> Tensor:
    return torch.stack([WEIGHTS[name] * loss for name, loss in losses.items()]).sum(dim=0)


def supervised_losses(network: VoteNet, prediction: Prediction, batch: Batch) -> dict[str, Tensor]:
    """Every term for labelled scenes, unweighted."""
    owner = batch.owner[:, : prediction.seeds.shape[1]]
    owners_center = take(batch.boxes.array[..., :3], owner.clamp(min=0))
    losses = {"vote": vote_loss(prediction.votes, owners_center, owner >= 0)}
    losses |= proposal_losses(prediction, batch.boxes, network)
    if network.iou_head is not None:
        losses |= _second_look_losses(network, prediction, batch)
    return losses


def vote_loss(votes: Tensor, wanted: Tensor, on_object: Tensor) -> Tensor:
    return weighted_mean((votes - wanted).abs().sum(dim=-1), on_object)


def proposal_losses(prediction: Prediction, boxes: PaddedBoxes, network: VoteNet) -> dict[str, Tensor]:
    distance, nearest = nearest_box(prediction.clusters, boxes)
    positive = distance < NEAR
    terms = box_terms(prediction, boxes, nearest, network)
    losses = {name: weighted_mean(term, positive) for name, term in terms.items()}
    # The other direction of the Chamfer distance: every box wants some proposal at its centre.
    to_nearest_proposal = _squared_distances(prediction.center, boxes).amin(dim=1)
    losses["center"] = losses["center"] + weighted_mean(to_nearest_proposal, boxes.valid)
    objectness = _cross_entropy(prediction.objectness_logits, positive.long())
    balance = torch.where(positive, _OBJECTNESS_WEIGHTS[1], _OBJECTNESS_WEIGHTS[0])
    losses["objectness"] = weighted_mean(balance * objectness, positive | (distance > FAR))
    return losses


def nearest_box(points: Tensor, boxes: PaddedBoxes) -> tuple[Tensor, Tensor]:
    """The (B, K) distance to the nearest box's centre, and that box's index."""
    squared, index = _squared_distances(points.detach(), boxes).min(dim=2)
    return squared.sqrt(), index


def box_terms(
    prediction: Prediction, boxes: PaddedBoxes, assigned: Tensor, network: VoteNet
) -> dict[str, Tensor]:
    """The (B, K) box and class losses of each proposal, were it a positive of its assigned box."""
    box, label = take(boxes.array, assigned), take(boxes.label, assigned)
    terms = {
        "center": _squared_distances(prediction.center, boxes).amin(dim=2),
        "class": _cross_entropy(prediction.class_logits, label),
    }
    if network.spec.network.direct_size:
        size, wanted = prediction.direct_size(), box[..., 3:6].clamp(min=_THINNEST).log()
        terms["size_residual"] = _huber(prediction.size_residuals[:, :, 0], wanted).mean(dim=-1)
    else:
        template, residual = network.size_templates[label], prediction.size_residual(label)
        size = template * (1 + residual)
        terms["size_bin"] = _cross_entropy(prediction.size_logits, label)
        terms["size_residual"] = _huber(residual, box[..., 3:6] / template - 1).mean(dim=-1)
    if network.spec.network.overlap_loss:
        terms["overlap"] = 1 - _parallel_iou(prediction.center, size, box)
    if (bins := prediction.heading_logits.shape[-1]) > 1:
        heading_bin, heading_residual = encode_heading(box[..., 6], bins)
        terms["heading_bin"] = _cross_entropy(prediction.heading_logits, heading_bin)
        terms["heading_residual"] = _huber(prediction.heading_residual(heading_bin), heading_residual)
    return terms


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    """0 where there is nothing to average. Its mean over ranks is the weighted mean of all their values."""
    total = sum_over_ranks(weights.sum()) + 1e-6
    return (values * weights).sum() / (total / rank_count() if rank_count() > 1 else total)


def _second_look_losses(network: VoteNet, prediction: Prediction, batch: Batch) -> dict[str, Tensor]:
    assert network.iou_head is not None
    refines, truth = bool(network.spec.network.iou_points), batch.boxes
    # The refiner must undo the jitter, and not only notice it.
    boxes = _likely_boxes_and_jittered_copies(network, prediction, _JITTER / 2 if refines else _JITTER)
    overlap, best = (ops.box_iou(boxes, truth.array) * truth.valid[:, None]).max(dim=2)
    refined, logits = network.iou_head(prediction, batch.clouds, boxes)
    if not refines:
        return {"iou": functional.huber_loss(of_class(logits, take(truth.label, best)).sigmoid(), overlap)}
    wanted, near = take(truth.array, best), overlap > _WORTH_REFINING
    error = ((refined - wanted)[..., :6].abs() / face_scale(wanted[..., 3:6]).repeat(1, 1, 2)).mean(dim=-1)
    misfit = 1 - _parallel_iou(refined[..., :3], refined[..., 3:6], wanted)
    by_box = ops.box_iou(refined, truth.array) * truth.valid[:, None]
    by_class = torch.zeros_like(logits).scatter_reduce_(
        2, truth.label[:, None].expand_as(by_box), by_box, "amax"
    )
    return {
        "refinement": weighted_mean(error + misfit, near),
        "class_iou": functional.binary_cross_entropy_with_logits(logits, by_class) * logits.shape[-1],
    }


def _likely_boxes_and_jittered_copies(network: VoteNet, prediction: Prediction, jitter: float) -> Tensor:
    # Drawn in proportion to objectness: the very likeliest all lie on the same few objects.
    objectness = prediction.objectness().detach()
    likely = (
        (objectness / torch.empty_like(objectness).exponential_())
        .topk(network.spec.network.iou_boxes)
        .indices
    )
    boxes = take(network.boxes(prediction), likely)
    center, size, yaw = boxes.split([3, 3, 1], dim=-1)
    moved = center + jitter * size / 2 * torch.randn_like(center)
    resized = size * (1 + jitter * torch.randn_like(size)).clamp(min=0.05)
    return torch.cat([boxes, torch.cat([moved, resized, yaw], dim=-1)], dim=1)


def _parallel_iou(center: Tensor, size: Tensor, box: Tensor) -> Tensor:
    """The IoU with `box` of a box turned the same way. Unlike the kernel's, it has a gradient."""
    offset = turned(center - box[..., :3], -box[..., 6:]).abs()
    size, wanted = size.clamp(min=1e-3), box[..., 3:6]
    shared = _volume(((size + wanted) / 2 - offset).minimum(size).minimum(wanted).clamp(min=0))
    return shared / (_volume(size) + _volume(wanted) - shared)


def _volume(size: Tensor) -> Tensor:
    return size[..., 0] * size[..., 1] * size[..., 2]  # the gradient of `prod` makes the host look for zeros


def _squared_distances(points: Tensor, boxes: PaddedBoxes) -> Tensor:
    squared = (points[:, :, None] - boxes.array[:, None, :, :3]).square().sum(dim=-1)
    return torch.where(boxes.valid[:, None], squared, _NO_BOX)


def _cross_entropy(logits: Tensor, wanted: Tensor) -> Tensor:
    return functional.cross_entropy(logits.transpose(1, 2), wanted, reduction="none")


def _huber(values: Tensor, wanted: Tensor) -> Tensor:
    return functional.huber_loss(values, wanted, reduction="none")
