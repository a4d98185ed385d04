"""The blocks that the network is built from. Channels come last, so every layer is a plain matrix product.

B scenes, N points, M centres, K neighbours, C channels. Features may have further leading dimensions,
over which the geometry is shared.
"""

import itertools
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from ohda.detector.norm_relu import NormRelu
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

    The first layer is linear, so its feature half, `embed`, runs once per point and not once per neighbour.
    """

    def __init__(self, features: int, widths: Sequence[int]) -> None:
        super().__init__()
        self.first = Dense(3 + features, widths[0])
        self.second = Dense(widths[0], widths[1])
        self.last = Dense(widths[1], widths[2])

    def embed(self, features: Tensor) -> Tensor:
        return functional.linear(features, self.first.linear.weight[:, 3:])

    def forward(self, offsets: Tensor, embedded: Tensor) -> Tensor:
        """(B, M, K, 3) offsets and the (..., B, M, K, C) embedded features of the same neighbours."""
        return self.pool(embedded.add_(functional.linear(offsets, self.first.linear.weight[:, :3])))

    def pool(self, first_layer: Tensor) -> Tensor:
        return self.last.norm(self.last.linear(self.second(self.first.norm(first_layer))), pool=True)


class SetAbstraction(nn.Module):
    """Summarises the points within `radius` of each centre."""

    def __init__(self, radius: float, neighbours: int, features: int, widths: Sequence[int]) -> None:
        super().__init__()
        self.radius, self.neighbours = radius, neighbours
        self.net = PointNet(features, widths)

    def forward(self, points: Tensor, features: Tensor, centres: Tensor) -> Tensor:
        index = ops.ball_query(points, centres, self.radius, self.neighbours)
        offsets = (gather(points, index) - centres[:, :, None]) / self.radius
        if features.shape[-1] == 1:  # the height alone is cheaper to gather than its embedding
            return self.net.pool(self.net.first.linear(torch.cat([offsets, gather(features, index)], dim=-1)))
        return self.net(offsets, gather(self.net.embed(features), index))


def gather(features: Tensor, index: Tensor) -> Tensor:
    """(..., B, N, C) features at (B, M, K) indices give (..., B, M, K, C)."""
    *scenes, count, channels = features.shape
    flat = features.reshape(-1, channels)
    rows = index + torch.arange(0, len(flat), count, device=index.device).view(*scenes, 1, 1)
    return flat.index_select(0, rows.flatten()).view(*rows.shape, channels)


def interpolate(points: Tensor, features: Tensor, queries: Tensor) -> Tensor:
    """The features at (B, M, 3) queries, from their three nearest points by inverse distance."""
    index, distance = ops.three_nearest(queries, points)
    closeness = 1 / (distance + 1e-8)
    weights = (closeness / closeness.sum(dim=-1, keepdim=True)).to(features.dtype)
    return (gather(features, index) * weights[..., None]).sum(dim=-2, dtype=features.dtype)
