"""Class-level alignment (CLA, Eq. 1-2 and 8): the student learns the teacher's boxes and classes."""

from torch import Tensor

from ohda.detector.losses import NEAR, box_terms, nearest_box, weighted_mean, weighted_sum
from ohda.detector.prediction import Prediction
from ohda.detector.votenet import VoteNet
from ohda.shards.batch import PaddedBoxes, take


def class_level_loss(student: Prediction, pseudo: PaddedBoxes, weights: Tensor, network: VoteNet) -> Tensor:
    """Over the proposals near a pseudo label, each counting as much as that label's (B, T) weight.

    There is no vote or objectness term: they would teach that every object the teacher missed is none.
    """
    distance, nearest = nearest_box(student.clusters, pseudo)
    losses = weighted_sum(box_terms(student, pseudo, nearest, network))
    return weighted_mean(losses, (distance < NEAR) * take(weights, nearest))
