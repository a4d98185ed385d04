"""The same network written plainly: group, then each of torch's layers in turn, in fp32, with no graph."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any
from unittest import mock

import torch
from torch import Tensor

from ohda.detector.layers import PointNet, blend
from ohda.detector.norm_relu import NormRelu
from ohda.kernels import ops
from ohda.kernels.ball_query import ball_query_plain
from ohda.kernels.three_nearest import three_nearest_plain
from ohda.training import step


@contextmanager
def plain_network(*, searches: bool) -> Iterator[None]:
    """With `searches`, neighbours are found by the plain twins too. Sampling orders stay stored."""
    changes: list[tuple[object, str, object]] = [
        (PointNet, "forward", _point_net),
        (NormRelu, "forward", lambda norm, values: norm.plain(values, pool=False)),
        (step, "mixed_precision", lambda device: nullcontext()),
        (step, "Replayed", lambda function, device: function),
    ]
    if searches:
        changes += [
            (ops, "ball_query", _on_tensors(ball_query_plain)),
            (ops, "three_nearest", _on_tensors(three_nearest_plain)),
        ]
    with ExitStack() as stack:
        for owner, name, plain in changes:
            stack.enter_context(mock.patch.object(owner, name, plain))
        yield


def _point_net(
    net: PointNet,
    local: Tensor,
    features: Tensor | None = None,
    index: Tensor | None = None,
    shares: Tensor | None = None,
) -> Tensor:
    if features is not None and index is not None:
        grouped = blend(features, index, shares).unflatten(-2, local.shape[1:3])
        local = torch.cat([local.expand(*grouped.shape[:-1], -1), grouped], dim=-1)
    return net.last(net.second(net.first(local))).max(dim=-2).values


def _on_tensors(twin: Callable[..., Any]) -> Callable[..., Any]:
    def call(first: Tensor, second: Tensor, *rest: float) -> Any:
        result = twin(first.numpy(force=True), second.numpy(force=True), *rest)
        return tuple(map(torch.from_numpy, result)) if isinstance(result, tuple) else torch.from_numpy(result)

    return call
