"""What a network is fed. Shapes never change within a run, so that a step can be one graph.

B scenes, N points, M centres, G boxes.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor


class Clouds(NamedTuple):
    points: Tensor  # (B, N, 3)
    height: Tensor  # (B, N) above the floor
    order: Tensor  # (B, M) indices of points; every prefix is a farthest-point sample


class PaddedBoxes(NamedTuple):
    array: Tensor  # (B, G, 7) as in Boxes; finite in the padding too
    label: Tensor  # (B, G) class indices; in range in the padding too
    valid: Tensor  # (B, G) false for padding


class Batch(NamedTuple):
    clouds: Clouds
    boxes: PaddedBoxes
    owner: Tensor  # (B, M) the box of each point in `order`; negative for none


def select_scenes[Record: tuple[Any, ...]](record: Record, scenes: slice) -> Record:
    return type(record)(*(field[scenes] for field in record))


def join_scenes[Record: tuple[Any, ...]](first: Record, second: Record) -> Record:
    return type(first)(*(torch.cat(pair) for pair in zip(first, second, strict=True)))


def take(values: Tensor, index: Tensor) -> Tensor:
    """`values[b, index[b, k]]`: (B, G, ...) and (B, K) give (B, K, ...)."""
    return values[torch.arange(len(index), device=index.device)[:, None], index]


def of_class(values: Tensor, label: Tensor) -> Tensor:
    """`values[b, k, label[b, k]]`: (B, K, C) and (B, K) give (B, K)."""
    return values.gather(2, label[..., None]).squeeze(2)
