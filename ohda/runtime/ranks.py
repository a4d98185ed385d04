"""Sums and gathers over the processes of one training run. With one process they do nothing.

Every rank holds an equal share of each batch, and must make the same calls in the same order. Losses and
gradients are averaged over ranks afterwards, so a plain mean over a rank's scenes needs nothing from here.
"""

import torch
from torch import Tensor, distributed


def rank_count() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def sum_over_ranks(tensor: Tensor) -> Tensor:
    """In place, and unseen by autograd. The tensor must be contiguous."""
    if rank_count() > 1:
        distributed.all_reduce(tensor)
    return tensor


def gather_over_ranks(tensor: Tensor) -> Tensor:
    """Every rank's tensor, all of one shape, joined along the first dimension in the order of the ranks."""
    if rank_count() == 1:
        return tensor
    parts = [tensor.new_empty(tensor.shape) for _ in range(rank_count())]
    distributed.all_gather(parts, tensor.contiguous())
    return torch.cat(parts)


def from_first_rank(content: bytes) -> bytes:
    if rank_count() == 1:
        return content
    size = int(gather_over_ranks(torch.tensor([len(content)]))[0])
    shared = bytearray(size if rank() else content)
    if size:
        distributed.broadcast(torch.frombuffer(shared, dtype=torch.uint8), 0)
    return bytes(shared)
