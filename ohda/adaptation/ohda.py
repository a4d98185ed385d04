"""OHDA (Wang, Zhao and Lee 2024), Eq. 9: source supervision, plus HLA, plus CLA on refined pseudo labels."""

from torch import Tensor

from ohda.adaptation.adaptation import Adaptation, Seen
from ohda.adaptation.cla import class_level_loss
from ohda.adaptation.hla import Adversary
from ohda.adaptation.mpr import consistency_weights
from ohda.adaptation.pcat import Epoch, Thresholds
from ohda.adaptation.self_training import LABELLING_BATCH, SelfTraining
from ohda.adaptation.settings import Settings
from ohda.adaptation.teacher import SCORES, Candidates
from ohda.detector.device import mixed_precision
from ohda.detector.votenet import VoteNet
from ohda.shards.batch import Clouds, PaddedBoxes, select_scenes
from ohda.shards.feed import Feed


def ohda(student: VoteNet, source: Feed, target: Feed, settings: Settings) -> Adaptation:
    with_cla = settings.cla.enabled and settings.cla.weight > 0
    return (Ohda if with_cla else Holistic)(student, source, target, settings)


class Holistic(Adaptation):
    """OHDA without CLA. With HLA off too, the control."""

    def __init__(self, student: VoteNet, source: Feed, target: Feed, settings: Settings) -> None:
        super().__init__(student, source, target, settings)
        self.adversary = Adversary(student.spec.network.head_width, settings.hla).to(student.device)
        if settings.hla.enabled and settings.hla.weight > 0:
            self.loss_weights["loss/domain"] = settings.hla.weight

    def terms(self, seen: Seen, extra: Clouds) -> dict[str, Tensor]:
        if "loss/domain" not in self.loss_weights:
            return {}
        return self.adversary(seen.source.features, seen.target.features, self.progress)


class Ohda(Holistic, SelfTraining):
    def __init__(self, student: VoteNet, source: Feed, target: Feed, settings: Settings) -> None:
        super().__init__(student, source, target, settings)
        adapt, pcat = settings.adapt, settings.pcat
        self.loss_weights["loss/cla"] = settings.cla.weight
        self.thresholds = Thresholds(pcat, len(student.spec.classes))
        epoch_steps = min(settings.epoch_steps(len(target)), adapt.steps)
        self.epoch = Epoch(epoch_steps, adapt.target_batch, self.box_count)
        self.to(student.device)
        with mixed_precision(student.device):
            batches = target.in_order(LABELLING_BATCH)
            self.thresholds.start([self._candidates(batch.clouds)[0] for _, batch in batches])

    def terms(self, seen: Seen, extra: Clouds) -> dict[str, Tensor]:
        mpr = self.settings.mpr
        candidates, perturbed = self._candidates(extra, mpr.passes if mpr.enabled else 0)
        self.epoch.record(candidates)
        pseudo = self.thresholds(candidates)
        weights = pseudo.valid.float()
        if mpr.enabled:
            weights = consistency_weights(pseudo, self.thresholds(perturbed), mpr.weight)
        loss = class_level_loss(seen.target, seen.view.boxes(pseudo), weights, self.student)
        return (
            super().terms(seen, extra) | {"loss/cla": loss} | self.count_curves(pseudo) | self._thresholds()
        )

    def after_step(self, done: int) -> None:
        super().after_step(done)
        if done % self.epoch.steps == 0:
            self.thresholds.advance([self.epoch.candidates()])

    def pseudo_labels(self, ids: list[str], clouds: Clouds) -> PaddedBoxes:
        return self.thresholds(self._candidates(clouds)[0])

    def _candidates(self, clouds: Clouds, passes: int = 0) -> tuple[Candidates, Candidates]:
        """The teacher's, and those of MPR's perturbed teachers."""
        pcat, scenes = self.settings.pcat, len(clouds.points)
        found = self.teacher.candidates(clouds, pcat, [0.0] + [self.settings.mpr.dropout] * passes)
        return select_scenes(found, slice(scenes)), select_scenes(found, slice(scenes, None))

    def _thresholds(self) -> dict[str, Tensor]:
        curves = {"thresholds/on_clamp": self.thresholds.on_clamp()}
        for name, values in zip(self.student.spec.classes, self.thresholds.values.clone(), strict=True):
            curves |= {
                f"thresholds_{score}/{name}": value for score, value in zip(SCORES, values, strict=True)
            }
        return curves
