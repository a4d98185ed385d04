"""What the network says, and how boxes are coded in it.

B scenes, S seeds, K proposals, H heading bins, C classes (one size template each).
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor

_MAX_LOG_SIZE = 4  # 55 m; an untrained proposal must not overflow


class Prediction(NamedTuple):
    seeds: Tensor  # (B, S, 3)
    seed_features: Tensor  # (B, S, width)
    votes: Tensor  # (B, S, 3)
    clusters: Tensor  # (B, K, 3) the votes around which proposals were grouped
    features: Tensor  # (B, K, width) of the proposals
    objectness_logits: Tensor  # (B, K, 2)
    center: Tensor  # (B, K, 3)
    heading_logits: Tensor  # (B, K, H)
    heading_residuals: Tensor  # (B, K, H) in half bins
    size_logits: Tensor  # (B, K, C), or (B, K, 0) for direct sizes
    size_residuals: Tensor  # (B, K, C, 3) in shares of the template, or the (B, K, 1, 3) log size
    class_logits: Tensor  # (B, K, C)

    def objectness(self) -> Tensor:
        return self.objectness_logits.softmax(dim=-1)[..., 1]

    def scores(self) -> Tensor:
        """(B, K, C)"""
        return self.objectness()[..., None] * self.class_logits.softmax(dim=-1)

    def size_residual(self, size_bin: Tensor) -> Tensor:
        return self.size_residuals.gather(2, size_bin[..., None, None].expand(-1, -1, 1, 3)).squeeze(2)

    def direct_size(self) -> Tensor:
        return self.size_residuals[:, :, 0].clamp(max=_MAX_LOG_SIZE).exp()

    def heading_residual(self, heading_bin: Tensor) -> Tensor:
        return self.heading_residuals.gather(2, heading_bin[..., None]).squeeze(2)

    def boxes(self, size_templates: Tensor) -> Tensor:
        """(B, K, 7), from the likeliest bins."""
        if self.size_logits.shape[-1]:
            size_bin = self.size_logits.argmax(dim=-1)
            # A residual below -1 turns a box inside out. Its corners are still those of a box.
            size = (size_templates[size_bin] * (1 + self.size_residual(size_bin))).abs()
        else:
            size = self.direct_size()
        heading_bin = self.heading_logits.argmax(dim=-1)
        bins = self.heading_logits.shape[-1]
        if bins == 1:
            yaw = torch.zeros_like(size[..., 0])
        else:
            yaw = (2 * heading_bin + self.heading_residual(heading_bin)) * (math.pi / bins)
            yaw = (yaw + math.pi) % (2 * math.pi) - math.pi
        return torch.cat([self.center, size, yaw[..., None]], dim=-1)


def encode_heading(yaw: Tensor, bins: int) -> tuple[Tensor, Tensor]:
    """The nearest bin, the first being centred on 0, and what remains in half bins."""
    position = yaw * (bins / (2 * math.pi))
    nearest = position.round()
    return nearest.long() % bins, 2 * (position - nearest)
