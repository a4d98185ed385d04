"""The one training loop."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor

from ohda.params.training import Training
from ohda.runtime.errors import OhdaError
from ohda.runtime.progress import progress, say
from ohda.runtime.ranks import gather_over_ranks, rank, rank_count
from ohda.runtime.seeds import random_stream
from ohda.runtime.stopping import Stopped, deferred_stop
from ohda.training.checkpoint import Checkpoint
from ohda.training.objective import Objective
from ohda.training.step import Step

Log = Callable[[int, Mapping[str, float]], None]
"""Takes a step, and each curve's mean since the last call."""

_CURVE_POINTS = 50
_MAX_STEPS_UNCHECKED = 200
_MAX_WEIGHT = 1000


def train(objective: Objective, settings: Training, name: str, log: Log, resume: Path | None = None) -> None:
    """`name` is the params section that `settings` came from.

    The run goes on from the checkpoint `resume` if that exists, and saves there: every few seconds, at its
    end, and when a signal stops it.
    """
    update, seed = Step(objective.train(), settings), torch.initial_seed()
    checkpoint = Checkpoint(resume, objective, update.optimisers)
    position = checkpoint.restore(update.device)
    if position.done:
        say(f"{name}: resuming after step {position.done:,}.")
    for point in position.curves:
        log(*point)
    log_every = min(math.ceil(settings.steps / _CURVE_POINTS), _MAX_STEPS_UNCHECKED)
    batches, left = objective.batches(position.done), range(position.done + 1, settings.steps + 1)
    with deferred_stop() as received, progress(left, name, settings.steps, "steps", position.done) as steps:
        for step in steps:
            _generator(update.device).manual_seed(
                int(random_stream(seed, "step", step, rank()).integers(2**63))
            )
            position.unlogged.append(update(next(batches), learning_rate(settings, step)))
            objective.after_step(step)
            position.done = step
            if step % log_every == 0 or step == settings.steps:  # only this and saving wait for the device
                scalars = gather_over_ranks(torch.stack(position.unlogged)).mean(dim=0)
                means = dict(zip(update.names, scalars.tolist(), strict=True))
                if complaint := _divergence(means, update.weights):
                    checkpoint.discard()
                    raise OhdaError(
                        f"{name} diverged by step {step}: {complaint}."
                        f" Lower {name}.learning_rate in params.yaml."
                    )
                position.unlogged.clear()
                position.curves.append((step, means))
                log(step, means)
                steps.set_postfix(loss=f"{means['loss/total']:.2f}", refresh=False)
            stop = _on_any_rank(received())
            if stop or checkpoint.due() or step == settings.steps:
                checkpoint.save(position)
            if stop:
                _on_any_rank(stop)  # no rank may end the run while the first one is saving
                raise Stopped(stop)


def learning_rate(settings: Training, step: int) -> float:
    """A linear warm-up and a cosine decay. Steps count from 1."""
    warmed = min(1, step / max(1, settings.warmup * settings.steps))
    return settings.learning_rate * warmed * (1 + math.cos(math.pi * (step - 1) / settings.steps)) / 2


def _generator(device: torch.device) -> torch.Generator:
    return torch.cuda.default_generators[device.index] if device.type == "cuda" else torch.default_generator


def _on_any_rank(signal_number: int) -> int:
    if rank_count() == 1:
        return signal_number
    return int(gather_over_ranks(torch.tensor([signal_number])).max())


def _divergence(means: Mapping[str, float], weights: Sequence[Tensor]) -> str | None:
    # Weights that have exploded can stay finite, and BatchNorm hides them from the loss.
    largest = torch.nn.utils.get_total_norm(weights, math.inf).item()
    if math.isfinite(means["loss/total"]) and largest < _MAX_WEIGHT:
        return None
    return f"the loss is {means['loss/total']:.3g} and the largest weight {largest:.3g}"
