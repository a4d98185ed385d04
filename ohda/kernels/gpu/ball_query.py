"""Ball query: a warp walks the cloud in index order for a few centres, until their groups are full."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from ohda.kernels.batches import check_rows
from ohda.kernels.gpu.columns import as_columns, load_points, squared_length

_CENTRES = 8


def ball_query(points: Tensor, centres: Tensor, radius: float, count: int) -> Tensor:
    check_rows(3, centres, points, least=1)
    scenes, balls, _ = centres.shape
    groups = points.new_empty((scenes, balls, count), dtype=torch.int32)
    _group[(triton.cdiv(balls, _CENTRES), scenes)](
        as_columns(points),
        as_columns(centres),
        groups,
        points.shape[1],
        balls,
        float(radius * radius),
        COUNT=count,
        SLOTS=triton.next_power_of_2(max(count, 1)),
        CENTRES=_CENTRES,
        BLOCK=128,
        num_warps=1,
        enable_fp_fusion=False,
    )
    return groups


@triton.jit
def _group(
    columns: tl.tensor,
    centres: tl.tensor,
    groups: tl.tensor,
    total: tl.tensor,
    balls: tl.tensor,
    limit: tl.tensor,
    COUNT: tl.constexpr,
    SLOTS: tl.constexpr,
    CENTRES: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    scene = tl.program_id(1).to(tl.int64)
    ball = tl.program_id(0) * CENTRES + tl.arange(0, CENTRES)[:, None]
    centre_x, centre_y, centre_z = load_points(centres, scene, ball, balls)
    group = groups + (scene * balls + ball) * COUNT
    found = tl.where(ball < balls, 0, COUNT)
    start = tl.full((), 0, tl.int32)
    while (start < total) & (tl.min(found) < COUNT):
        index = start + tl.arange(0, BLOCK)[None, :]
        x, y, z = load_points(columns, scene, index, total)
        hit = (squared_length(x - centre_x, y - centre_y, z - centre_z) < limit) & (index < total)
        slot = found + tl.cumsum(hit.to(tl.int32), 1) - 1
        tl.store(group + slot, index, hit & (slot < COUNT))
        found += tl.sum(hit.to(tl.int32), 1, keep_dims=True)
        start += BLOCK
    tl.debug_barrier()  # another thread may have stored the first member
    first = tl.load(group, (ball < balls) & (found > 0), 0)
    spare = tl.arange(0, SLOTS)[None, :]
    tl.store(group + spare, first, (spare >= found) & (spare < COUNT))
