"""Points as three rows of coordinates, which neighbouring threads read in one transaction."""

import triton
import triton.language as tl
from torch import Tensor


def as_columns(points: Tensor) -> Tensor:
    """(B, N, 3) to (B, 3, N)."""
    return points.transpose(1, 2).contiguous()


@triton.jit
def load_points(columns: tl.tensor, scene: tl.tensor, index: tl.tensor, total: tl.tensor) -> tuple:
    """x, y and z; 0 past the end."""
    address, real = columns + scene * 3 * total + index, index < total
    return (
        tl.load(address, real, 0.0),
        tl.load(address + total, real, 0.0),
        tl.load(address + 2 * total, real, 0.0),
    )


@triton.jit
def squared_length(x: tl.tensor, y: tl.tensor, z: tl.tensor) -> tl.tensor:
    return x * x + y * y + z * z
