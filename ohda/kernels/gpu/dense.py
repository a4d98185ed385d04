"""A PointNet's later layers: the last one's BatchNorm and ReLU, a matrix product and max-pooling in one pass.

Only the products of the first two layers are ever stored. The backward pass multiplies again, which is
cheaper than reading. Tiles have channels as rows, so that a sum or maximum over points stays within a warp.

G groups of K rows, I inputs, O outputs. A pooled value carries its place in the group in its lowest bits.
"""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

from ohda.kernels.gpu.norm_relu import activated, load_state, through_relu
from ohda.kernels.gpu.tiles import load_row, load_rows, padded, programs, store_rows, store_sums

# The weights and their gradient stay on the chip. These are the most inputs and outputs, and the fewest and
# most rows in a group, that fit the shared memory of an H100, an A100 and every other GPU with bf16.
# Small groups need more, because a tile holds more of them.
SHARED_MEMORY = {
    (128, 256, 3, 64): 227 * 1024,
    (128, 256, 9, 32): 163 * 1024,
    (64, 128, 3, 64): 99 * 1024,
}


def forward(
    values: Tensor, state: Tensor, weight: Tensor, training: bool, size: int = 1, signs: Tensor | None = None
) -> tuple[Tensor, Tensor | None]:
    """(G * K, I) values to (G, O), and in training the moments of all G * K products.

    With `signs`, keeps of each group the product that will be largest once it is multiplied by them.
    """
    count, shape = _tiling(values, weight, size, backward=False)
    dtype = values.dtype if signs is None else torch.float32
    results = values.new_empty((len(values) // size, len(weight)), dtype=dtype)
    sums = weight.new_empty(count, 2, len(weight)) if training else None
    _forward[(count,)](values, state, weight, signs, results, sums, **shape)
    return results, sums


def backward(
    values: Tensor,
    state: Tensor,
    weight: Tensor,
    gradient: Tensor,
    next_state: Tensor,
    pooled: Tensor | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """The gradient between the values' BatchNorm and ReLU, its sums, and the weight's gradient.

    The (G, O) `gradient` is the one at the same place in the next layer or, with `pooled`, after its ReLU.
    """
    count, shape = _tiling(values, weight, len(values) // len(gradient), backward=True)
    for_values, for_weight = torch.empty_like(values), weight.new_empty(count, *weight.shape)
    sums = weight.new_empty(count, 2, weight.shape[1])
    _backward[(count,)](
        values, state, weight, gradient, next_state, pooled, for_values, sums, for_weight, **shape
    )
    return for_values, sums, for_weight.sum(dim=0)


def _tiling(values: Tensor, weight: Tensor, size: int, backward: bool) -> tuple[int, dict[str, Any]]:
    (outputs, inputs), slots = weight.shape, triton.next_power_of_2(size)
    height, warps, stages, per_processor = _schedule(padded(inputs), padded(outputs), backward)
    groups, per_tile = len(values) // size, max(1, height // slots)
    return programs(triton.cdiv(groups, per_tile), per_processor), {
        "groups": groups,
        "INPUTS": inputs,
        "OUTPUTS": outputs,
        "SIZE": size,
        "SLOTS": slots,
        "GROUPS": per_tile,
        "STAGES": stages,
        "num_warps": warps,
    }


def _schedule(inputs: int, outputs: int, backward: bool) -> tuple[int, int, int, int]:
    """Rows in a tile, warps, tiles in flight, and programs to a processor."""
    if inputs <= 64:
        return 64, 4, 3, 2 if backward else 4
    return (32 if outputs > 128 else 64, 8, 2, 1) if backward else (64, 8, 3, 2)


@triton.jit
def _rows(
    first: tl.tensor, groups: tl.tensor, SIZE: tl.constexpr, SLOTS: tl.constexpr, GROUPS: tl.constexpr
) -> tuple:
    """The rows of a tile that starts at group `first`, and which of them exist."""
    slot = tl.arange(0, GROUPS * SLOTS)
    group, place = first + slot // SLOTS, slot % SLOTS
    return group * SIZE + place, (group < groups) & (place < SIZE)


@triton.jit
def _forward(
    values: tl.tensor,
    state: tl.tensor,
    weight: tl.tensor,
    signs: tl.tensor,
    results: tl.tensor,
    sums: tl.tensor,
    groups: tl.tensor,
    INPUTS: tl.constexpr,
    OUTPUTS: tl.constexpr,
    SIZE: tl.constexpr,
    SLOTS: tl.constexpr,
    GROUPS: tl.constexpr,
    STAGES: tl.constexpr,
) -> None:
    dtype: tl.constexpr = values.dtype.element_ty
    output, place = tl.arange(0, padded(OUTPUTS)), tl.arange(0, SLOTS)[None, None, :]
    scale, shift, _slope, _offset = load_state(state, INPUTS, 0)
    sign = tl.full((padded(OUTPUTS),), 1.0, tl.float32)
    if signs is not None:
        sign = tl.where(load_row(signs, 0, OUTPUTS) < 0, -sign, sign)
    matrix = (sign[:, None] * load_rows(weight, output, output < OUTPUTS, INPUTS)).to(dtype)
    total, squares = tl.zeros_like(sign), tl.zeros_like(sign)
    for first in tl.range(tl.program_id(0) * GROUPS, groups, tl.num_programs(0) * GROUPS, num_stages=STAGES):
        row, real = _rows(first, groups, SIZE, SLOTS, GROUPS)
        inputs = tl.where(real[:, None], activated(load_rows(values, row, real, INPUTS), scale, shift), 0.0)
        product = tl.dot(matrix, inputs.to(dtype).T)
        total += tl.sum(product, 1)
        squares += tl.sum(product * product, 1)
        if signs is None:
            store_rows(results, row, real, product.to(dtype).T, OUTPUTS)
        else:
            bits = product.reshape(padded(OUTPUTS), GROUPS, SLOTS).to(tl.int32, bitcast=True)
            marked = ((bits & -SLOTS) | place).to(tl.float32, bitcast=True)
            largest = tl.max(tl.where(place < SIZE, marked, -float("inf")), 2)
            group = first + tl.arange(0, GROUPS)
            store_rows(results, group, group < groups, (sign[:, None] * largest).T, OUTPUTS)
    if sums is not None:
        store_sums(sums, sign * total, squares, OUTPUTS)


@triton.jit
def _backward(
    values: tl.tensor,
    state: tl.tensor,
    weight: tl.tensor,
    gradient: tl.tensor,
    next_state: tl.tensor,
    pooled: tl.tensor,
    values_gradient: tl.tensor,
    sums: tl.tensor,
    weight_gradient: tl.tensor,
    groups: tl.tensor,
    INPUTS: tl.constexpr,
    OUTPUTS: tl.constexpr,
    SIZE: tl.constexpr,
    SLOTS: tl.constexpr,
    GROUPS: tl.constexpr,
    STAGES: tl.constexpr,
) -> None:
    dtype: tl.constexpr = values.dtype.element_ty
    output, place = tl.arange(0, padded(OUTPUTS)), tl.arange(0, SLOTS)[None, None, :]
    scale, shift, _slope, _offset = load_state(state, INPUTS, 0)
    next_scale, next_shift, slope, offset = load_state(next_state, OUTPUTS, 1)
    matrix = load_rows(weight, output, output < OUTPUTS, INPUTS).to(dtype)
    for_weight = tl.zeros((padded(OUTPUTS), padded(INPUTS)), tl.float32)
    total, products = tl.zeros((padded(INPUTS),), tl.float32), tl.zeros((padded(INPUTS),), tl.float32)
    for first in tl.range(tl.program_id(0) * GROUPS, groups, tl.num_programs(0) * GROUPS, num_stages=STAGES):
        row, real = _rows(first, groups, SIZE, SLOTS, GROUPS)
        value = load_rows(values, row, real, INPUTS)
        inputs = tl.where(real[:, None], activated(value, scale, shift), 0.0).to(dtype)
        for_product = slope * tl.dot(matrix, inputs.T) + offset
        group = first + tl.arange(0, GROUPS)
        arriving = load_rows(gradient, group, group < groups, OUTPUTS).T
        if pooled is None:
            for_product += next_scale * arriving
        else:
            kept = load_rows(pooled, group, group < groups, OUTPUTS).T
            passed = next_scale * through_relu(arriving, kept, next_scale, next_shift)
            chosen = (kept.to(tl.int32, bitcast=True) & (SLOTS - 1))[:, :, None] == place
            for_product += tl.where(chosen, passed[:, :, None], 0.0).reshape(padded(OUTPUTS), GROUPS * SLOTS)
        for_weight = tl.dot(for_product.to(dtype), inputs, for_weight)
        for_value = tl.where(inputs.T > 0, tl.dot(matrix.T, for_product.to(dtype)), 0.0)
        total += tl.sum(for_value, 1)
        products += tl.sum(for_value * value.T, 1)
        store_rows(values_gradient, row, real, for_value.to(dtype).T, INPUTS)
    store_sums(sums, total, products, INPUTS)
    store_rows(weight_gradient, tl.program_id(0) * OUTPUTS + output, output < OUTPUTS, for_weight, INPUTS)
