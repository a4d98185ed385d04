"""Methods that learn from pseudo labels, and the samples of those that they keep for `evaluate`."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import islice

import torch
from torch import Tensor

from ohda.adaptation.adaptation import Adaptation
from ohda.adaptation.settings import Settings
from ohda.detector.device import mixed_precision
from ohda.detector.votenet import VoteNet
from ohda.geometry.boxes import Boxes
from ohda.shards.batch import Clouds, PaddedBoxes
from ohda.shards.feed import Feed

LABELLING_BATCH = 16
_SAMPLED_BATCHES = 4  # always the target's first, so that the samples compare
_SAMPLES = 6


class SelfTraining(Adaptation):
    sampled_array: Tensor  # (samples, scans, T, 7)
    sampled_label: Tensor  # (samples, scans, T); negative for padding

    def __init__(self, student: VoteNet, source: Feed, target: Feed, settings: Settings) -> None:
        super().__init__(student, source, target, settings)
        self.box_count = min(settings.pcat.max_boxes, student.spec.network.proposals)
        self.sampled_ids = [id for ids, _ in self._sampled_scans() for id in ids]
        steps = settings.adapt.steps
        self.sampled_steps = sorted({1, *(-(-steps * part // (_SAMPLES - 1)) for part in range(1, _SAMPLES))})
        shape = len(self.sampled_steps), len(self.sampled_ids), self.box_count
        self.register_buffer("sampled_array", torch.zeros(*shape, 7, device=student.device))
        self.register_buffer("sampled_label", torch.full(shape, -1, device=student.device))

    @abstractmethod
    def pseudo_labels(self, ids: list[str], clouds: Clouds) -> PaddedBoxes:
        """What these scans would be taught now. Changes no state."""

    def after_step(self, done: int) -> None:
        super().after_step(done)
        if done in self.sampled_steps:
            with mixed_precision(self.student.device):
                found = [self.pseudo_labels(ids, clouds) for ids, clouds in self._sampled_scans()]
            array, label, valid = map(torch.cat, zip(*found, strict=True))
            self.sampled_array[self.sampled_steps.index(done)] = array
            self.sampled_label[self.sampled_steps.index(done)] = label.where(valid, -1)

    def samples(self) -> dict[int, dict[str, Boxes]]:
        """Pseudo labels by step and scan."""
        classes = self.student.spec.classes
        arrays, labels = self.sampled_array.cpu().numpy(), self.sampled_label.cpu().numpy()
        return {
            step: {
                id: Boxes.of(array, [classes[index] for index in label])[label >= 0]
                for id, array, label in zip(self.sampled_ids, arrays[row], labels[row], strict=True)
            }
            for row, step in enumerate(self.sampled_steps)
        }

    def count_curves(self, pseudo: PaddedBoxes) -> dict[str, Tensor]:
        """Pseudo labels per scan, in all and by class."""
        classes = self.student.spec.classes
        of_class = pseudo.label[..., None] == torch.arange(len(classes), device=pseudo.label.device)
        per_scan = (of_class & pseudo.valid[..., None]).sum(dim=1).float().mean(dim=0)
        counts = {"all": per_scan.sum()} | dict(zip(classes, per_scan, strict=True))
        return {f"pseudo_labels/{name}": count for name, count in counts.items()}

    def _sampled_scans(self) -> Iterator[tuple[list[str], Clouds]]:
        batches = islice(self.target.in_order(LABELLING_BATCH), _SAMPLED_BATCHES)
        return ((ids, batch.clouds) for ids, batch in batches)
