"""One update of the weights."""

import warnings
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from ohda.detector.device import mixed_precision
from ohda.detector.layers import Dense
from ohda.detector.replay import Replayed
from ohda.params.training import Training
from ohda.runtime.ranks import rank_count
from ohda.training.muon import Muon
from ohda.training.objective import Objective

_NARROWEST = 16  # a narrower matrix reads coordinates, whose directions are not alike


class Step:
    def __init__(self, objective: Objective, settings: Training) -> None:
        self.objective, self.clip = _across_ranks(objective), settings.clip
        self.weights = [weight for weight in objective.parameters() if weight.requires_grad]
        self.device = self.weights[0].device
        self.optimisers = _optimisers(objective, self.weights, settings)
        self.names: list[str] = []
        self._replayed = Replayed(self._update, self.device) if rank_count() == 1 else self._update

    def __call__(self, batches: tuple[Any, ...], learning_rate: float) -> Tensor:
        """The objective's scalars, in the order of `names`."""
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"].fill_(learning_rate)
        return self._replayed(*batches).clone()

    def _update(self, *batches: Any) -> Tensor:
        for weight in self.weights:
            weight.grad = None
        with mixed_precision(self.device):
            scalars = self.objective(*batches)
        scalars["loss/total"].backward()
        torch.nn.utils.clip_grad_norm_(self.weights, self.clip, foreach=True)
        for optimiser in self.optimisers:
            optimiser.step()
        self.names = list(scalars)
        return torch.stack(list(scalars.values())).detach()


def _optimisers(
    objective: Objective, weights: Sequence[Tensor], settings: Training
) -> list[torch.optim.Optimizer]:
    """Muon, if chosen, takes the hidden layers. AdamW takes the rest."""
    hidden = {layer.linear.weight for layer in objective.modules() if isinstance(layer, Dense)}
    for_muon = {
        weight for weight in hidden if settings.optimiser == "muon" and min(weight.shape) >= _NARROWEST
    }
    rate = torch.zeros((), device=weights[0].device)  # a number would be frozen into the graph
    rest = [weight for weight in weights if weight not in for_muon]
    adam = torch.optim.AdamW(
        rest, rate, weight_decay=settings.weight_decay, fused=True, capturable=rate.is_cuda
    )
    matrices = [weight for weight in weights if weight in for_muon]
    return [adam, Muon(matrices, rate, settings.weight_decay)] if matrices else [adam]


def _across_ranks(objective: Objective) -> nn.Module:
    if rank_count() == 1:
        return objective
    # Every rank computes the same buffers. The newer name for saying so is unknown to torch 2.11.
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        return nn.parallel.DistributedDataParallel(objective, broadcast_buffers=False, static_graph=True)
