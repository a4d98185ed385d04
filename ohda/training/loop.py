"""The one training loop."""

import math
from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor

from ohda.params.training import Training
from ohda.runtime.errors import OhdaError
from ohda.runtime.progress import progress
from ohda.training.objective import Objective
from ohda.training.step import Step

Log = Callable[[int, Mapping[str, float]], None]
"""Takes a step, and each curve's mean since the last call."""

_CURVE_POINTS = 50
_MAX_STEPS_UNCHECKED = 200
_MAX_WEIGHT = 1000


def train(objective: Objective, settings: Training, name: str, log: Log) -> None:
    """`name` is the params section that `settings` came from."""
    update = Step(objective, settings)
    log_every = min(math.ceil(settings.steps / _CURVE_POINTS), _MAX_STEPS_UNCHECKED)
    history: list[Tensor] = []
    objective.train()
    with progress(range(1, settings.steps + 1), name, settings.steps, "steps") as steps:
        for step, batches in zip(steps, objective.batches(), strict=False):
            history.append(update(batches, learning_rate(settings, step)))
            objective.after_step(step)
            if step % log_every == 0 or step == settings.steps:  # the only place that waits for the device
                means = dict(zip(update.names, torch.stack(history).mean(dim=0).tolist(), strict=True))
                history.clear()
                _refuse_divergence(means, update.weights, name, step)
                log(step, means)
                steps.set_postfix(loss=f"{means['loss/total']:.2f}", refresh=False)


def learning_rate(settings: Training, step: int) -> float:
    """A linear warm-up and a cosine decay. Steps count from 1."""
    warmed = min(1, step / max(1, settings.warmup * settings.steps))
    return settings.learning_rate * warmed * (1 + math.cos(math.pi * (step - 1) / settings.steps)) / 2


def _refuse_divergence(means: Mapping[str, float], weights: Sequence[Tensor], name: str, step: int) -> None:
    # Weights that have exploded can stay finite, and BatchNorm hides them from the loss.
    largest = torch.nn.utils.get_total_norm(weights, math.inf).item()
    if not (math.isfinite(means["loss/total"]) and largest < _MAX_WEIGHT):
        raise OhdaError(
            f"{name} diverged by step {step}: the loss is {means['loss/total']:.3g} and the largest weight"
            f" {largest:.3g}. Lower {name}.learning_rate in params.yaml."
        )
