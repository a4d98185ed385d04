"""Model perturbation based reweighting (MPR, Eq. 7): trust a pseudo label more if dropout leaves it be."""

from torch import Tensor

from ohda.kernels import ops
from ohda.shards.batch import PaddedBoxes


def consistency_weights(pseudo: PaddedBoxes, perturbed: PaddedBoxes, weight: float) -> Tensor:
    """(B, T) weights of B scenes' pseudo labels, from the P * B scenes of P perturbed teachers."""
    scenes = len(pseudo.array)
    passes = len(perturbed.array) // scenes
    overlap = ops.box_iou(pseudo.array.repeat(passes, 1, 1), perturbed.array) * perturbed.valid[:, None]
    return 1 + weight * overlap.amax(dim=2).view(passes, scenes, -1).mean(dim=0)
