"""NormRelu and PointNet on Triton's kernels. Their plain twins are what those layers do in fp32."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from ohda.kernels.gpu import dense, first_layer
from ohda.kernels.gpu import norm_relu as batch_norm


def fits(widths: Sequence[int], neighbours: int, gpu: torch.device) -> bool:
    """Whether `point_net` takes layers of these widths."""
    room = torch.cuda.get_device_properties(gpu).shared_memory_per_block_optin
    return any(
        room >= need and max(widths[:2]) <= inputs and widths[2] <= outputs and fewest <= neighbours <= most
        for (inputs, outputs, fewest, most), need in dense.SHARED_MEMORY.items()
    )


def norm_relu(values: Tensor, norm: nn.BatchNorm1d) -> Tensor:
    rows = values.flatten(0, -2).contiguous()
    return _NormRelu.apply(rows, norm, norm.weight, norm.bias).view(values.shape)


def point_net(
    local: Tensor,
    embedded: Tensor | None,
    index: Tensor | None,
    shares: Tensor | None,
    weights: Sequence[Tensor],
    norms: Sequence[nn.BatchNorm1d],
) -> Tensor:
    scenes = local.shape[:1] if embedded is None else embedded.shape[:-2]
    sources = local.flatten(1, 2), None if embedded is None else embedded.flatten(0, -3), index, shares
    pooled = _PointNet.apply(
        norms,
        local.shape[2],
        torch.get_autocast_dtype("cuda"),
        *(None if source is None else source.contiguous() for source in sources),
        *weights,
        *(parameter for norm in norms for parameter in (norm.weight, norm.bias)),
    )
    return pooled.view(*scenes, local.shape[1], -1)


class _NormRelu(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, norm: nn.BatchNorm1d, *parameters: Tensor) -> Tensor:
        state = batch_norm.start_state(
            norm, batch_norm.moments(values) if norm.training else None, len(values)
        )
        context.save_for_backward(values)
        context.state, context.rows = state, _normalising_rows(norm, values)
        return batch_norm.apply(values, state, values.dtype)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (values,), state, gradient = context.saved_tensors, context.state, gradients[0].contiguous()
        for_parameters = batch_norm.finish_state(
            state, batch_norm.gradient_sums(values, gradient, state), context.rows
        )
        return batch_norm.input_gradient(values, gradient, state), None, *for_parameters


class _PointNet(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, norms: Sequence[nn.BatchNorm1d], size: int, dtype: torch.dtype, *tensors: Any
    ) -> Tensor:
        sources, weights, training = first_layer.Sources(*tensors[:4]), tensors[4:7], norms[0].training
        first, sums = first_layer.forward(sources, weights[0], dtype, training)
        states = [batch_norm.start_state(norms[0], sums, len(first))]
        second, sums = dense.forward(first, states[0], weights[1], training)
        states.append(batch_norm.start_state(norms[1], sums, len(first)))
        pooled, sums = dense.forward(second, states[1], weights[2], training, size, norms[2].weight)
        states.append(batch_norm.start_state(norms[2], sums, len(first)))
        context.save_for_backward(first, second, pooled, *sources, *weights)
        context.states, context.rows = states, _normalising_rows(norms[0], first)
        return batch_norm.apply(pooled, states[2], dtype)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        first, second, pooled, *tensors = context.saved_tensors
        sources, weights, states = first_layer.Sources(*tensors[:4]), tensors[4:], context.states
        gradient = gradients[0].contiguous()
        sums, for_norms = batch_norm.gradient_sums(pooled, gradient, states[2]), list[Tensor]()
        for_weights: list[Tensor] = []
        for layer, values, kept in ((2, second, pooled), (1, first, None)):
            for_norms[:0] = batch_norm.finish_state(states[layer], sums, context.rows)
            gradient, sums, for_weight = dense.backward(
                values, states[layer - 1], weights[layer], gradient, states[layer], kept
            )
            for_weights.insert(0, for_weight)
        for_norms[:0] = batch_norm.finish_state(states[0], sums, context.rows)
        *for_sources, for_weight = first_layer.backward(
            sources, weights[0], first, gradient, states[0], to_local=context.needs_input_grad[3]
        )
        return None, None, None, *for_sources, None, None, for_weight, *for_weights, *for_norms


def _normalising_rows(norm: nn.BatchNorm1d, values: Tensor) -> float:
    """Running statistics are like those of endlessly many rows: no row's gradient passes through them."""
    return len(values) if norm.training else math.inf
