"""Walking over a tall matrix in tiles. Each program sums its own tiles, so that sums need no atomics."""

import triton
import triton.language as tl

_PROCESSORS = 132  # an H100's; on other GPUs the last wave of programs is less full


def programs(tiles: int, per_processor: int) -> int:
    return min(tiles, _PROCESSORS * per_processor)


@triton.constexpr_function
def padded(channels: int) -> int:
    """The width of a tile: a power of two that the tensor cores take."""
    return max(16, 1 << (channels - 1).bit_length())


@triton.jit
def load_rows(matrix: tl.tensor, row: tl.tensor, real: tl.tensor, WIDTH: tl.constexpr) -> tl.tensor:
    """(rows, padded WIDTH), with 0 in the padding and in rows that are not `real`."""
    column = tl.arange(0, padded(WIDTH))[None, :]
    return tl.load(matrix + row.to(tl.int64)[:, None] * WIDTH + column, real[:, None] & (column < WIDTH), 0.0)


@triton.jit
def store_rows(
    matrix: tl.tensor, row: tl.tensor, real: tl.tensor, values: tl.tensor, WIDTH: tl.constexpr
) -> None:
    column = tl.arange(0, padded(WIDTH))[None, :]
    tl.store(matrix + row.to(tl.int64)[:, None] * WIDTH + column, values, real[:, None] & (column < WIDTH))


@triton.jit
def load_row(matrix: tl.tensor, row: tl.constexpr, WIDTH: tl.constexpr) -> tl.tensor:
    column = tl.arange(0, padded(WIDTH))
    return tl.load(matrix + row * WIDTH + column, column < WIDTH, 0.0)


@triton.jit
def store_sums(sums: tl.tensor, first: tl.tensor, second: tl.tensor, WIDTH: tl.constexpr) -> None:
    """This program's share of two sums per channel, into (programs, 2, WIDTH)."""
    column = tl.arange(0, padded(WIDTH))
    address = sums + tl.program_id(0) * 2 * WIDTH + column
    tl.store(address, first, column < WIDTH)
    tl.store(address + WIDTH, second, column < WIDTH)
