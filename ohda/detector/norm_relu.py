"""BatchNorm, ReLU and optional max-pooling as one layer, which is where the CPU would spend half its time."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ohda.kernels import norm_relu as kernels
from ohda.kernels.batches import thread_pool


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
        groups = _array(values).reshape(-1, values.shape[-2] if pool else 1, values.shape[-1])
        arrays = map(_array, (weight, bias, norm.running_mean, norm.running_var))
        with thread_pool():
            result, pooled, state = kernels.forward(groups, *arrays, norm.momentum, norm.eps, norm.training)
        context.save_for_backward(*map(torch.from_numpy, (groups, pooled, state)))
        context.shape = values.shape
        return torch.from_numpy(result.reshape(*values.shape[: -1 - pool], -1))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        groups, pooled, state, gradient = map(_array, (*context.saved_tensors, *gradients))
        with thread_pool():
            for_values, *for_parameters = kernels.backward(
                groups, pooled, state, gradient.reshape(pooled.shape)
            )
        return *map(torch.from_numpy, (for_values.reshape(context.shape), *for_parameters)), None, None


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()
