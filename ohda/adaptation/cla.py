"""Class-level alignment (CLA, Eq. 1-2 and 8): the student learns the teacher's boxes and classes."""

import torch
from torch import Tensor

from ohda.detector.losses import NEAR, box_terms, nearest_box, vote_loss, weighted_mean, weighted_sum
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


def pseudo_vote_loss(student: Prediction, pseudo: PaddedBoxes) -> Tensor:
    """A seed inside a pseudo label votes for its centre. Inside several, for the nearest centre."""
    center, size, yaw = pseudo.array[:, None].split([3, 3, 1], dim=-1)
    offsets = student.seeds[:, :, None] - center
    inside = (turned(offsets, -yaw).abs() <= size / 2).all(dim=-1) & pseudo.valid[:, None]
    owner = offsets.square().sum(dim=-1).where(inside, torch.inf).argmin(dim=2)
    return vote_loss(student.votes, take(pseudo.array[..., :3], owner), inside.any(dim=2))
