"""BatchNorm, ReLU and optional max-pooling as one layer, which is where the CPU would spend half its time."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ohda.kernels import norm_relu as kernels


class NormRelu(nn.BatchNorm1d):
    """Normalises over all but the last dimension. With `pool`, (..., K, C) gives the maximum, (..., C)."""

    def forward(self, values: Tensor, pool: bool = False) -> Tensor:
        on_host = values.is_cpu and values.dtype == torch.float32 and not torch.compiler.is_compiling()
        if on_host and (self.training or not torch.is_grad_enabled()):
            return _Fused.apply(values, self.weight, self.bias, self, pool)
        return self.plain(values, pool)

    def plain(self, values: Tensor, pool: bool) -> Tensor:
        rows = nn.functional.batch_norm(
            values.flatten(0, -2),
            self.running_mean,
            self.running_var,
            self.weight,
            self.bias,
            self.training,
            self.momentum or 0.0,
            self.eps,
        )
        result = rows.relu_().view(values.shape)
        return result.max(dim=-2).values if pool else result


class _Fused(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, weight: Tensor, bias: Tensor, norm: Any, pool: bool) -> Tensor:
        rows = _rows(values)
        running_mean, running_variance = norm.running_mean.numpy(), norm.running_var.numpy()
        mean, variance = kernels.moments(rows) if norm.training else (running_mean, running_variance)
        if norm.training:
            running_mean += norm.momentum * (mean - running_mean)
            running_variance += norm.momentum * (
                variance * len(rows) / max(len(rows) - 1, 1) - running_variance
            )
        precision = 1 / np.sqrt(variance + norm.eps)
        scale = weight.detach().numpy() * precision
        shift = bias.detach().numpy() - mean * scale
        # Scaling and ReLU keep the order of values, so only the ones that pooling picks need them.
        picked = kernels.extremes(rows.reshape(-1, *values.shape[-2:]), scale) if pool else rows
        context.save_for_backward(values, torch.from_numpy(picked))
        context.state = mean, precision, scale, shift, pool
        return torch.from_numpy(kernels.affine_relu(picked, scale, shift)).view(
            *values.shape[: -1 - pool], -1
        )

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        shape = context.saved_tensors[0].shape
        rows, picked, gradient = map(_rows, (*context.saved_tensors, *gradients))
        mean, precision, scale, shift, pool = context.state
        for_bias, weighted = kernels.gradient_sums(picked, gradient, scale, shift)
        for_weight = (weighted - mean * for_bias) * precision
        # Every value also moves the mean and the variance, which adds a term linear in it.
        slope = -scale * precision * for_weight / len(rows)
        coefficients = scale, shift, slope, -scale * for_bias / len(rows) - slope * mean
        if pool:
            for_values = kernels.pooled_input_gradient(
                rows.reshape(-1, *shape[-2:]), picked, gradient, *coefficients
            )
        else:
            for_values = kernels.input_gradient(rows, gradient, *coefficients)
        results = for_values.reshape(shape), for_weight.astype(np.float32), for_bias.astype(np.float32)
        return *map(torch.from_numpy, results), None, None


def _rows(values: Tensor) -> np.ndarray:
    return values.detach().contiguous().numpy().reshape(-1, values.shape[-1])
