"""BatchNorm, ReLU and optional max-pooling as one layer, which is where the CPU would spend half its time."""

import importlib
import math
from types import ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ohda.kernels import norm_relu as kernels
from ohda.kernels import ops
from ohda.kernels.batches import thread_pool
from ohda.runtime.ranks import rank_count, sum_over_ranks

MOMENTUM = 0.1  # torch's default
_FUSED_TYPES = torch.float32, torch.bfloat16


class NormRelu(nn.BatchNorm1d):
    """Normalises over all but the last dimension. With `pool`, (..., K, C) gives the maximum, (..., C).

    In training, the statistics are those of every rank's values together.
    """

    def forward(self, values: Tensor, pool: bool = False) -> Tensor:
        if not pool and (fused := gpu_layers(values)):
            return fused.norm_relu(values, self)
        on_host = values.is_cpu and values.dtype in _FUSED_TYPES and not torch.compiler.is_compiling()
        if on_host and (self.training or not torch.is_grad_enabled()):
            return _Fused.apply(values, self.weight, self.bias, self, pool)
        return self.plain(values, pool)

    def plain(self, values: Tensor, pool: bool) -> Tensor:
        rows = values.flatten(0, -2)
        if self.training and rank_count() > 1:
            rows = self._normalised_over_ranks(rows.float()).to(rows.dtype)
        else:
            rows = nn.functional.batch_norm(
                rows,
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

    def _normalised_over_ranks(self, rows: Tensor) -> Tensor:
        variance, mean = (moment.double() for moment in torch.var_mean(rows, dim=0, correction=0))
        mean, square = _SumOverRanks.apply(torch.stack([mean, variance + mean.square()])) / rank_count()
        mean, variance, count = mean.float(), (square - mean.square()).float(), len(rows) * rank_count()
        assert self.running_mean is not None and self.running_var is not None
        with torch.no_grad():
            self.running_mean.lerp_(mean, self.momentum or 0.0)
            self.running_var.lerp_(variance * count / (count - 1), self.momentum or 0.0)
        return (rows - mean) * (self.weight * (variance + self.eps).rsqrt()) + self.bias


def set_momentum(network: nn.Module, share: float = MOMENTUM) -> None:
    """How far each pass in training moves the running statistics towards its own. By default, as at first."""
    for module in network.modules():
        if isinstance(module, NormRelu):
            module.momentum = share


class _SumOverRanks(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor) -> Tensor:
        return sum_over_ranks(values.clone())

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Tensor:
        return sum_over_ranks(gradients[0].clone(memory_format=torch.contiguous_format))


def gpu_layers(values: Tensor) -> ModuleType | None:
    """The Triton layers, where they apply: on a GPU in bf16."""
    if ops.on_gpu(values.device) and torch.is_autocast_enabled("cuda"):
        return importlib.import_module("ohda.detector.gpu_layers")
    return None


class _Fused(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, weight: Tensor, bias: Tensor, norm: Any, pool: bool) -> Tensor:
        groups = _array(values).reshape(-1, values.shape[-2] if pool else 1, values.shape[-1])
        arrays = map(_array, (weight, bias, norm.running_mean, norm.running_var))
        with thread_pool():
            totals = _over_ranks(kernels.moments(groups), groups) if norm.training else (np.empty((0, 0)), 0)
            result, pooled, state = kernels.forward(
                groups, *totals, *arrays, norm.momentum, norm.eps, norm.training
            )
        context.save_for_backward(*map(torch.from_numpy, (groups, pooled, state)))
        context.shape = values.shape
        return torch.from_numpy(result.reshape(*values.shape[: -1 - pool], -1)).view(values.dtype)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        groups, pooled, state, gradient = map(_array, (*context.saved_tensors, *gradients))
        gradient = gradient.reshape(pooled.shape)
        with thread_pool():
            # These stay this rank's own: they are averaged later, with the gradients of all other weights.
            for_parameters = kernels.parameter_gradients(pooled, state, gradient)
            for_values = kernels.backward(
                groups, pooled, state, gradient, *_over_ranks(for_parameters, groups)
            )
        result = torch.from_numpy(for_values.reshape(context.shape)).view(gradients[0].dtype)
        return result, *map(torch.from_numpy, for_parameters), None, None


def _over_ranks(sums: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, int]:
    """Sums over this rank's rows become sums over every rank's, and the number of those."""
    return sum_over_ranks(torch.from_numpy(sums.copy())).numpy(), math.prod(groups.shape[:2]) * rank_count()


def _array(tensor: Tensor) -> np.ndarray:
    tensor = tensor.detach().contiguous()
    return (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).numpy()
