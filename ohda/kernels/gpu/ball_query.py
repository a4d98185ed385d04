"""Ball query: a warp walks the cloud in index order for a few centres, until their groups are full.

Hits are rare, so each thread first marks 32 points in the bits of a word, and only set bits are given places.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor

from ohda.kernels.batches import check_rows
from ohda.kernels.gpu.columns import squared_length

_CENTRES = 4
_BITS = _WORDS = tl.constexpr(32)
_RUN = _BITS.value * _WORDS.value  # the points that a warp marks at once


def ball_query(points: Tensor, centres: Tensor, radius: float, count: int) -> Tensor:
    check_rows(3, centres, points, least=1)
    scenes, balls, _ = centres.shape
    groups = points.new_empty((scenes, balls, count), dtype=torch.int32)
    if spare := -points.shape[1] % _RUN:
        points = torch.nn.functional.pad(points, (0, 0, 0, spare), value=torch.inf)
    # So that threads, each at the same bit of its own word, read neighbouring addresses.
    columns = points.unflatten(1, (-1, _WORDS.value, _BITS.value)).permute(0, 4, 1, 3, 2).contiguous()
    _group[(triton.cdiv(balls, _CENTRES), scenes)](
        columns,
        centres.contiguous(),
        groups,
        points.shape[1],
        balls,
        float(radius * radius),
        COUNT=count,
        SLOTS=triton.next_power_of_2(max(count, 1)),
        CENTRES=_CENTRES,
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
) -> None:
    scene = tl.program_id(1).to(tl.int64)
    ball, word = tl.program_id(0) * CENTRES + tl.arange(0, CENTRES)[None, :], tl.arange(0, _WORDS)[:, None]
    centre, group = centres + (scene * balls + ball) * 3, groups + (scene * balls + ball) * COUNT
    centre_x, centre_y = tl.load(centre, ball < balls, 0.0), tl.load(centre + 1, ball < balls, 0.0)
    centre_z = tl.load(centre + 2, ball < balls, 0.0)
    found = tl.where(ball < balls, 0, COUNT)
    start = tl.full((), 0, tl.int32)
    while (start < total) & (tl.min(found) < COUNT):
        hits = tl.zeros((_WORDS, CENTRES), tl.int32)
        run = columns + scene * 3 * total + start + word
        for bit in tl.range(_BITS, loop_unroll_factor=8):
            x, y, z = tl.load(run), tl.load(run + total), tl.load(run + 2 * total)
            hits |= tl.where(squared_length(x - centre_x, y - centre_y, z - centre_z) < limit, 1 << bit, 0)
            run += _WORDS
        counts = _set_bits(hits)
        slot = found + tl.cumsum(counts, 0) - counts
        for _ in range(tl.max(tl.minimum(counts, COUNT - slot))):
            lowest = hits & -hits
            tl.store(group + slot, start + word * _BITS + _set_bits(lowest - 1), (hits != 0) & (slot < COUNT))
            hits ^= lowest
            slot += 1
        found += tl.sum(counts, 0, keep_dims=True)
        start += _BITS * _WORDS
    tl.debug_barrier()  # another thread may have stored the first member
    first = tl.load(group, (ball < balls) & (found > 0), 0)
    spare = tl.arange(0, SLOTS)[:, None]
    tl.store(group + spare, first, (spare >= found) & (spare < COUNT))


@triton.jit
def _set_bits(words: tl.tensor) -> tl.tensor:
    words = words.to(tl.uint32, bitcast=True)
    words -= (words >> 1) & 0x55555555
    words = (words & 0x33333333) + ((words >> 2) & 0x33333333)
    return ((((words + (words >> 4)) & 0x0F0F0F0F) * 0x01010101) >> 24).to(tl.int32)
