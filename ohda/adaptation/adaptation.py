"""What OHDA and its baselines share, so that they differ only in the losses they add."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ohda.adaptation.batch_norm import reestimate_batch_norm
from ohda.adaptation.settings import Settings
from ohda.adaptation.teacher import Teacher, decay_for
from ohda.detector.losses import supervised_losses, weighted_sum
from ohda.detector.norm_relu import MOMENTUM, set_momentum
from ohda.detector.prediction import Prediction
from ohda.detector.votenet import VoteNet
from ohda.runtime.seeds import random_stream
from ohda.shards.batch import Batch, Clouds, join_scenes, select_scenes
from ohda.shards.feed import Feed, Pick
from ohda.shards.views import Transform
from ohda.training.objective import Objective
from ohda.training.supervised import draw_view, loss_curves

# The statistics of fewer scans say more about their furniture than about their scanner.
_ENOUGH_SCANS = 32


class Seen(NamedTuple):
    """What the student made of a step's scenes."""

    source: Prediction
    target: Prediction
    view: Transform  # from the target's scans as they are to what the student saw


class Adaptation(Objective):
    """A student that goes on learning the source while it sees the target, and its moving average.

    By itself this is the control. A method adds `terms`, and names their weights in `loss_weights`.
    """

    progress: Tensor  # from 0 to 1

    def __init__(self, student: VoteNet, source: Feed, target: Feed, settings: Settings) -> None:
        super().__init__()
        adapt = settings.adapt
        self.student, self.source, self.target, self.settings = student, source, target, settings
        lacking = max(0, _ENOUGH_SCANS - len(target))
        self._source_share = lacking / _ENOUGH_SCANS  # of the statistics that are kept, if not shared
        if adapt.statistics == "target":
            reestimate_batch_norm(student, target, adapt.target_batch, prior=lacking)
        self.teacher = Teacher(student, decay_for(adapt.teacher.horizon, adapt.steps) * adapt.teacher.enabled)
        self.loss_weights: dict[str, float] = {}
        self.register_buffer("progress", torch.zeros((), device=student.device))

    def extra_input(self, scans: Pick) -> Any:
        """A tensor or tuple of them for `terms`. By default other points of the same scans, for a teacher."""
        return scans.sample().clouds

    def terms(self, seen: Seen, extra: Any) -> dict[str, Tensor]:
        """Scalars for the curves. Those that `loss_weights` names are added to the loss."""
        return {}

    def batches(self, done: int = 0) -> Iterator[tuple[Batch, Batch, Any]]:
        adapt, seed = self.settings.adapt, self.settings.seed
        sources = self.source.shuffled(adapt.source_batch, random_stream(seed, "adapt", "source"))
        targets = self.target.shuffled(adapt.target_batch, random_stream(seed, "adapt", "target"))
        for source, target in islice(zip(sources, targets, strict=True), done, None):
            yield source.sample(), target.sample(), self.extra_input(target)

    def forward(self, source: Batch, target: Batch, extra: Any) -> dict[str, Tensor]:
        student = self.student
        source = draw_view(self.settings.adapt.view, source, student).batch(source)
        view = draw_view(self.settings.adapt.view, target, student)
        seen = Seen(*self._predictions(source.clouds, view.clouds(target.clouds)), view)
        losses, terms = supervised_losses(student, seen.source, source), self.terms(seen, extra)
        total = weighted_sum(losses) + sum(weight * terms[name] for name, weight in self.loss_weights.items())
        return loss_curves(total, losses) | terms

    def _predictions(self, source: Clouds, target: Clouds) -> tuple[Prediction, Prediction]:
        if self.settings.adapt.statistics == "shared":
            both, count = self.student(join_scenes(source, target)), len(source.points)
            return select_scenes(both, slice(count)), select_scenes(both, slice(count, None))
        set_momentum(self.student, MOMENTUM * self._source_share)
        on_source = self.student(source)
        set_momentum(self.student, MOMENTUM * (1 - self._source_share))
        on_target = self.student(target)
        set_momentum(self.student)
        return on_source, on_target

    def after_step(self, done: int) -> None:
        self.teacher.follow(self.student)
        self.progress.fill_(done / self.settings.adapt.steps)

    def result(self) -> VoteNet:
        return self.teacher.network if self.settings.adapt.keep == "teacher" else self.student
