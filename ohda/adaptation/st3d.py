"""ST3D (Yang et al. 2021): every few epochs the student labels the whole target into a memory."""

import torch
from torch import Tensor

from ohda.adaptation.adaptation import Seen
from ohda.adaptation.cla import class_level_loss
from ohda.adaptation.memory import Memory
from ohda.adaptation.self_training import LABELLING_BATCH, SelfTraining
from ohda.adaptation.settings import Settings
from ohda.adaptation.teacher import Teacher
from ohda.detector.device import mixed_precision
from ohda.detector.votenet import VoteNet
from ohda.shards.batch import Clouds, PaddedBoxes
from ohda.shards.feed import Feed, Pick


class St3d(SelfTraining):
    def __init__(self, student: VoteNet, source: Feed, target: Feed, settings: Settings) -> None:
        super().__init__(student, source, target, settings)
        self.loss_weights["loss/pseudo"] = settings.cla.weight
        self.memory = Memory(settings.st3d, len(target), self.box_count).to(student.device)
        self._round_steps = settings.st3d.epochs * settings.epoch_steps(len(target))
        self._row_of: dict[str, int] = {}
        self._block_ids: list[str] = []
        self._label_target()

    def extra_input(self, scans: Pick) -> Tensor:
        """The scans' rows in the memory."""
        if scans.block.ids is not self._block_ids:  # once per block, since a copy to the device waits for it
            self._block_ids, self._block_rows = scans.block.ids, self._rows(scans.block.ids)
        return self._block_rows[scans.rows]

    def terms(self, seen: Seen, extra: Tensor) -> dict[str, Tensor]:
        pseudo = seen.view.boxes(self.memory(extra))
        loss = class_level_loss(seen.target, pseudo, pseudo.valid.float(), self.student)
        return {"loss/pseudo": loss} | self.count_curves(pseudo)

    def after_step(self, done: int) -> None:
        super().after_step(done)
        if done % self._round_steps == 0 and done < self.settings.adapt.steps:
            self._label_target()

    def pseudo_labels(self, ids: list[str], clouds: Clouds) -> PaddedBoxes:
        return self.memory(self._rows(ids))

    def _label_target(self) -> None:
        labeller = Teacher(self.student, decay=0)
        with mixed_precision(self.student.device):
            for ids, batch in self.target.in_order(LABELLING_BATCH):
                self.memory.update(self._rows(ids), labeller.candidates(batch.clouds, self.settings.pcat))

    def _rows(self, ids: list[str]) -> Tensor:
        rows = [self._row_of.setdefault(id, len(self._row_of)) for id in ids]
        return torch.tensor(rows, device=self.student.device)
