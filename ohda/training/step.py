"""One update of the weights."""

import warnings
from typing import Any

import torch
from torch import Tensor, nn

from ohda.detector.device import mixed_precision
from ohda.detector.replay import Replayed
from ohda.params.training import Training
from ohda.runtime.ranks import rank_count
from ohda.training.objective import Objective


class Step:
    def __init__(self, objective: Objective, settings: Training) -> None:
        self.objective, self.clip = _across_ranks(objective), settings.clip
        self.weights = [weight for weight in objective.parameters() if weight.requires_grad]
        self.device = self.weights[0].device
        self.optimiser = torch.optim.AdamW(
            self.weights,
            torch.zeros((), device=self.device),  # a number would be frozen into the graph
            weight_decay=settings.weight_decay,
            fused=True,
            capturable=self.device.type == "cuda",
        )
        self.names: list[str] = []
        self._replayed = Replayed(self._update, self.device) if rank_count() == 1 else self._update

    def __call__(self, batches: tuple[Any, ...], learning_rate: float) -> Tensor:
        """The objective's scalars, in the order of `names`."""
        self.optimiser.param_groups[0]["lr"].fill_(learning_rate)
        return self._replayed(*batches).clone()

    def _update(self, *batches: Any) -> Tensor:
        self.optimiser.zero_grad()
        with mixed_precision(self.device):
            scalars = self.objective(*batches)
        scalars["loss/total"].backward()
        torch.nn.utils.clip_grad_norm_(self.weights, self.clip, foreach=True)
        self.optimiser.step()
        self.names = list(scalars)
        return torch.stack(list(scalars.values())).detach()


def _across_ranks(objective: Objective) -> nn.Module:
    if rank_count() == 1:
        return objective
    # Every rank computes the same buffers. The newer name for saying so is unknown to torch 2.11.
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        return nn.parallel.DistributedDataParallel(objective, broadcast_buffers=False, static_graph=True)
