"""Between a box's own axes and the room's."""

import torch
from torch import Tensor


def turned(vectors: Tensor, yaw: Tensor) -> Tensor:
    """(..., 3) vectors, turned counter-clockwise about +Z by (..., 1) angles."""
    x, y, z = vectors.split(1, dim=-1)
    cos, sin = yaw.cos(), yaw.sin()
    return torch.cat([cos * x - sin * y, sin * x + cos * y, z], dim=-1)
