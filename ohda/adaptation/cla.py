"""Class-level alignment (CLA, Eq. 1-2 and 8): the student learns the teacher's boxes and classes."""

import torch
from torch import Tensor
from torch.nn import functional

from ohda.detector.losses import FAR, NEAR, box_terms, nearest_box, vote_loss, weighted_mean, weighted_sum
from ohda.detector.prediction import Prediction
from ohda.detector.turning import turned
from ohda.detector.votenet import VoteNet
from ohda.shards.batch import PaddedBoxes, take


def class_level_loss(student: Prediction, pseudo: PaddedBoxes, weights: Tensor, network: VoteNet) -> Tensor:
    """Over the proposals near a pseudo label, each counting as much as that label's (B, T) weight.

    There is no vote or objectness term: they would teach that every object the teacher missed is none.
    """
    distance, nearest = nearest_box(student.clusters, pseudo)
    losses = weighted_sum(box_terms(student, pseudo, nearest, network))
    return weighted_mean(losses, (distance < NEAR) * take(weights, nearest))


def pseudo_objectness_loss(
    student: Prediction, pseudo: PaddedBoxes, candidates: PaddedBoxes, belief: Tensor
) -> Tensor:
    """Our addition. A proposal is an object near a pseudo label, and none far from every candidate.

    Near other candidates it learns the teacher's (B, T) `belief`, so that doubtful objects are not unlearnt.
    """
    distance, nearest = nearest_box(student.clusters, candidates)
    trusted = nearest_box(student.clusters, pseudo)[0] < NEAR
    wanted = torch.where(trusted, 1, take(belief, nearest) * (distance < NEAR))
    logit = student.objectness_logits[..., 1] - student.objectness_logits[..., 0]
    losses = functional.binary_cross_entropy_with_logits(logit, wanted, reduction="none")
    balance = 0.2 + 0.6 * wanted  # VoteNet's class weights at either end
    return weighted_mean(balance * losses, (distance < NEAR) | (distance > FAR))


def pseudo_vote_loss(student: Prediction, pseudo: PaddedBoxes) -> Tensor:
    """A seed inside a pseudo label votes for its centre. Inside several, for the nearest centre."""
    center, size, yaw = pseudo.array[:, None].split([3, 3, 1], dim=-1)
    offsets = student.seeds[:, :, None] - center
    inside = (turned(offsets, -yaw).abs() <= size / 2).all(dim=-1) & pseudo.valid[:, None]
    owner = offsets.square().sum(dim=-1).where(inside, torch.inf).argmin(dim=2)
    return vote_loss(student.votes, take(pseudo.array[..., :3], owner), inside.any(dim=2))
