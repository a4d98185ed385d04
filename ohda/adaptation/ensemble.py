"""Our addition to OHDA: the teacher's views of a scan vote on its pseudo labels."""

import torch

from ohda.adaptation.teacher import Candidates, Teacher
from ohda.detector.decoding import VOTENET_PROTOCOL, best_after_nms
from ohda.detector.pooling import Views, at_matches, best_in_each_view, mean_box
from ohda.kernels import ops
from ohda.params.pcat import Pcat
from ohda.shards.batch import Clouds, take

_SAME_OBJECT = 0.25  # IoU


def voted_candidates(teacher: Teacher, views: Views, clouds: Clouds, settings: Pcat) -> Candidates:
    found = teacher.candidates(views.clouds(clouds), settings)
    return fuse(
        Candidates(*map(views.side_by_side, found._replace(array=views.back(found.array)))), views.count
    )


def fuse(found: Candidates, views: int) -> Candidates:
    """A view that misses an object gives it no objectness, and one that takes it for another class gives
    it no class score. The rest average its box and predicted IoU.
    """
    array, label, valid, scores = found
    overlap = ops.box_iou(array, array) * valid[:, None]
    fit = (overlap + (label[..., None] == label[:, None])) * (overlap > _SAME_OBJECT)
    match = best_in_each_view(fit, views)
    seen, agreed = fit.gather(2, match) > 0, fit.gather(2, match) > 1
    objectness, certainty, iou = at_matches(scores, match).unbind(dim=-1)
    weights = objectness * agreed
    iou = (weights * iou).sum(dim=2) / weights.sum(dim=2).clamp(min=1e-6)
    objectness = (objectness * seen).mean(dim=2)
    certainty = (certainty * agreed).sum(dim=2) / seen.sum(dim=2).clamp(min=1)
    array, scores = mean_box(array, match, weights), torch.stack([objectness, certainty, iou], dim=-1)
    index, kept = best_after_nms(
        array, objectness * certainty, label, valid, label.shape[1] // views, VOTENET_PROTOCOL.nms_iou
    )
    return Candidates(take(array, index), take(label, index), kept, take(scores, index))
