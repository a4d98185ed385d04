"""OHDA (Wang, Zhao and Lee 2024), Eq. 9: source supervision, plus HLA, plus CLA on refined pseudo labels."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from ohda.adaptation.cla import class_level_loss
from ohda.adaptation.hla import Discriminator, ramp
from ohda.adaptation.mpr import consistency_weights
from ohda.adaptation.pcat import Epoch, Thresholds
from ohda.adaptation.teacher import SCORES, Teacher, decay_for
from ohda.detector.device import mixed_precision
from ohda.detector.losses import supervised_losses, weighted_sum
from ohda.detector.votenet import VoteNet
from ohda.params.adapt import Adapt
from ohda.params.cla import Cla
from ohda.params.hla import Hla
from ohda.params.mpr import Mpr
from ohda.params.pcat import Pcat
from ohda.runtime.seeds import random_stream
from ohda.shards.batch import Batch, Clouds, PaddedBoxes, join_scenes, select_scenes
from ohda.shards.feed import Feed
from ohda.training.objective import Objective
from ohda.training.supervised import draw_view, loss_curves


@dataclass(frozen=True)
class Settings:
    adapt: Adapt
    cla: Cla
    hla: Hla
    pcat: Pcat
    mpr: Mpr
    seed: int


class Ohda(Objective):
    progress: Tensor

    def __init__(self, student: VoteNet, source: Feed, target: Feed, settings: Settings) -> None:
        super().__init__()
        adapt, pcat, shape = settings.adapt, settings.pcat, student.spec.network
        self.student, self.source, self.target, self.settings = student, source, target, settings
        self.with_cla = settings.cla.enabled and settings.cla.weight > 0
        self.with_hla = settings.hla.enabled and settings.hla.weight > 0
        self.teacher = Teacher(student, decay_for(adapt.teacher.horizon, adapt.steps) * adapt.teacher.enabled)
        self.discriminator = Discriminator(shape.head_width, settings.hla.width)
        self.thresholds = Thresholds(pcat, len(student.spec.classes))
        epoch_steps = max(math.ceil(len(target) / adapt.target_batch), pcat.min_steps)
        self.epoch = Epoch(
            min(epoch_steps, adapt.steps), adapt.target_batch, min(pcat.max_boxes, shape.proposals)
        )
        self.register_buffer("progress", torch.zeros(()))
        self.to(student.device)
        if self.with_cla:
            with mixed_precision(student.device):
                batches = target.in_order(adapt.target_batch)
                self.thresholds.start([self.teacher.candidates(batch.clouds, pcat) for _, batch in batches])

    def batches(self) -> Iterator[tuple[Batch, Batch, Clouds]]:
        adapt, seed = self.settings.adapt, self.settings.seed
        sources = self.source.shuffled(adapt.source_batch, random_stream(seed, "adapt", "source"))
        targets = self.target.shuffled(adapt.target_batch, random_stream(seed, "adapt", "target"))
        for source, target in zip(sources, targets, strict=True):
            yield source.sample(), target.sample(), target.sample().clouds

    def forward(self, source: Batch, target: Batch, teachers_clouds: Clouds) -> dict[str, Tensor]:
        student, settings = self.student, self.settings
        source = draw_view(settings.adapt.view, source, student).batch(source)
        view = draw_view(settings.adapt.view, target, student)
        # One pass over both domains, so that they share BatchNorm statistics.
        both = student(join_scenes(source.clouds, view.clouds(target.clouds)))
        count = settings.adapt.source_batch
        on_source, on_target = select_scenes(both, slice(count)), select_scenes(both, slice(count, None))

        losses = supervised_losses(student, on_source, source)
        total, curves = weighted_sum(losses), {}
        if self.with_hla:
            reversal = settings.hla.reversal * ramp(self.progress)
            losses["hla"], curves["discriminator/accuracy"] = self.discriminator(
                on_source.features, on_target.features, reversal
            )
            total = total + settings.hla.weight * losses["hla"]
        if self.with_cla:
            pseudo, weights = self._pseudo_labels(teachers_clouds)
            losses["cla"] = class_level_loss(on_target, view.boxes(pseudo), weights, student)
            total = total + settings.cla.weight * losses["cla"]
            curves |= self._pseudo_label_curves(pseudo)
        return loss_curves(total, losses) | curves

    def after_step(self, done: int) -> None:
        self.teacher.follow(self.student)
        self.progress.fill_(done / self.settings.adapt.steps)
        if self.with_cla and done % self.epoch.steps == 0:
            self.thresholds.advance([self.epoch.candidates()])

    def result(self) -> VoteNet:
        return self.teacher.network if self.settings.adapt.keep == "teacher" else self.student

    def _pseudo_labels(self, clouds: Clouds) -> tuple[PaddedBoxes, Tensor]:
        """The plain teacher's trusted boxes, and their weights."""
        mpr = self.settings.mpr
        dropout = [0.0] + [mpr.dropout] * (mpr.passes if mpr.enabled else 0)
        candidates = self.teacher.candidates(clouds, self.settings.pcat, dropout)
        plain, perturbed = slice(len(clouds.points)), slice(len(clouds.points), None)
        self.epoch.record(select_scenes(candidates, plain))
        trusted = self.thresholds(candidates)
        pseudo = select_scenes(trusted, plain)
        if not mpr.enabled:
            return pseudo, pseudo.valid.float()
        return pseudo, consistency_weights(pseudo, select_scenes(trusted, perturbed), mpr.weight)

    def _pseudo_label_curves(self, pseudo: PaddedBoxes) -> dict[str, Tensor]:
        classes = self.student.spec.classes
        of_class = pseudo.label[..., None] == torch.arange(len(classes), device=pseudo.label.device)
        per_scan = (of_class & pseudo.valid[..., None]).sum(dim=1).float().mean(dim=0)
        curves = {"pseudo_labels/all": per_scan.sum(), "thresholds/on_clamp": self.thresholds.on_clamp()}
        for name, count, thresholds in zip(classes, per_scan, self.thresholds.values.clone(), strict=True):
            curves[f"pseudo_labels/{name}"] = count
            curves |= {
                f"thresholds_{score}/{name}": value for score, value in zip(SCORES, thresholds, strict=True)
            }
        return curves
