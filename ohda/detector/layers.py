"""The blocks that the network is built from. Channels come last, so every layer is a plain matrix product.

B scenes, N points, M centres, K neighbours, C channels. Features may have further leading dimensions,
over which the geometry is shared.
"""

import itertools
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from ohda.detector.norm_relu import NormRelu, gpu_layers
from ohda.kernels import ops


class Dense(nn.Module):
    """Linear, BatchNorm, ReLU. A bias would be cancelled by the BatchNorm."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, outputs, bias=False)
        self.norm = NormRelu(outputs)

    def forward(self, features: Tensor) -> Tensor:
        return self.norm(self.linear(features))


def mlp(*widths: int) -> nn.Sequential:
    return nn.Sequential(*itertools.starmap(Dense, itertools.pairwise(widths)))


class PointNet(nn.Module):
    """Three Dense layers on each neighbour's offset and features, then the maximum over neighbours.

    The first layer is linear, so its feature half runs once per point and not once per neighbour.
    """

    def __init__(self, features: int, widths: Sequence[int]) -> None:
        super().__init__()
        self.widths = widths
        self.first = Dense(3 + features, widths[0])
        self.second = Dense(widths[0], widths[1])
        self.last = Dense(widths[1], widths[2])

    def forward(
        self,
        local: Tensor,
        features: Tensor | None = None,
        index: Tensor | None = None,
        shares: Tensor | None = None,
    ) -> Tensor:
        """A neighbour's inputs are its (B, M, K, D) `local` ones, then a `blend` of the (..., B, N, C)
        features with (B, M * K, T) indices and shares. Gives (..., B, M, width).
        """
        weight, embedded = self.first.linear.weight, None
        if features is not None:
            weight, for_features = weight.split([local.shape[-1], features.shape[-1]], dim=1)
            embedded = functional.linear(features, for_features)
        if (kernels := gpu_layers(local)) and kernels.fits(self.widths, local.shape[2], local.device):
            layers = self.first, self.second, self.last
            weights = weight, self.second.linear.weight, self.last.linear.weight
            return kernels.point_net(
                local, embedded, index, shares, weights, [layer.norm for layer in layers]
            )
        values = functional.linear(local, weight)
        if embedded is not None and index is not None:
            blended = blend(embedded, index, shares).unflatten(-2, local.shape[1:3])
            # Broadcasting to one pass would cost a sum in the backward pass.
            values = blended.add_(values.view_as(blended) if values.numel() == blended.numel() else values)
        return self.last.norm(self.last.linear(self.second(self.first.norm(values))), pool=True)


class SetAbstraction(nn.Module):
    """Summarises the points within `radius` of each centre."""

    def __init__(self, radius: float, neighbours: int, features: int, widths: Sequence[int]) -> None:
        super().__init__()
        self.radius, self.neighbours = radius, neighbours
        self.net = PointNet(features, widths)

    def forward(self, points: Tensor, features: Tensor, centres: Tensor) -> Tensor:
        index = ops.ball_query(points, centres, self.radius, self.neighbours)
        if features.shape[-1] == 1:  # the height alone is cheaper to gather than its embedding
            local = gather(torch.cat([points, features], dim=-1), index)
            local[..., :3].sub_(centres[:, :, None]).div_(self.radius)
            return self.net(local)
        offsets = (gather(points, index) - centres[:, :, None]) / self.radius
        return self.net(offsets, features, index.flatten(1)[..., None])


def gather(features: Tensor, index: Tensor) -> Tensor:
    """(..., B, N, C) features at (B, M, K) indices give (..., B, M, K, C)."""
    *scenes, count, channels = features.shape
    flat = features.reshape(-1, channels)
    rows = index + torch.arange(0, len(flat), count, device=index.device).view(*scenes, 1, 1)
    return flat.index_select(0, rows.flatten()).view(*rows.shape, channels)


def blend(features: Tensor, index: Tensor, shares: Tensor | None) -> Tensor:
    """(..., B, M, C): the features at (B, M, T) indices, each by its share. Without shares, T is 1."""
    gathered = gather(features, index)
    if shares is None:
        return gathered.squeeze(-2)
    return (gathered * shares.to(features.dtype)[..., None]).sum(dim=-2, dtype=features.dtype)


def nearest_three(points: Tensor, queries: Tensor) -> tuple[Tensor, Tensor]:
    """What `blend` needs to interpolate at (B, M, 3) queries, by inverse distance."""
    index, distance = ops.three_nearest(queries, points)
    closeness = 1 / (distance + 1e-8)
    return index, closeness / closeness.sum(dim=-1, keepdim=True)
