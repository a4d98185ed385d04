"""Muon (Jordan et al. 2024): each weight matrix moves equally far in all directions of its momentum.

torch's own takes one matrix at a time and always in bf16, which most CPUs multiply very slowly.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ohda.detector.device import precision

_MOMENTUM = 0.95
_POLYNOMIAL, _ITERATIONS = (3.4445, -4.775, 2.0315), 5
_ADAM_STEP = 0.2  # the root mean square of AdamW's steps, so that one learning rate serves both


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Sequence[Tensor], learning_rate: Tensor, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": learning_rate, "weight_decay": weight_decay})
        self._by_shape: dict[torch.Size, list[Tensor]] = defaultdict(list)
        for matrix in matrices:
            self.state[matrix]["momentum"] = torch.zeros_like(matrix)
            self._by_shape[matrix.shape].append(matrix)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        torch._foreach_mul_(group["params"], 1 - group["lr"] * group["weight_decay"])
        for shape, matrices in self._by_shape.items():
            momenta: list[Tensor] = [self.state[matrix]["momentum"] for matrix in matrices]
            gradients: list[Any] = [matrix.grad for matrix in matrices]
            torch._foreach_lerp_(momenta, gradients, 1 - _MOMENTUM)
            directions = orthogonalised(torch.stack(torch._foreach_lerp(gradients, momenta, _MOMENTUM)))
            torch._foreach_sub_(
                matrices, (directions * (group["lr"] * _ADAM_STEP * max(shape) ** 0.5)).unbind()
            )


def orthogonalised(matrices: Tensor) -> Tensor:
    """The same singular vectors, with singular values near 1, by Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT.contiguous()
    result = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)).to(precision(matrices.device))
    linear, cubic, quintic = _POLYNOMIAL
    for _ in range(_ITERATIONS):
        gram = result @ result.mT
        result = result.baddbmm(gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), result, beta=linear)
    return result.float()
