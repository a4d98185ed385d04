"""The naive mean teacher (Tarvainen and Valpola 2017): fixed thresholds, and all of VoteNet's losses."""

from torch import Tensor

from ohda.adaptation.adaptation import Seen
from ohda.adaptation.cla import pseudo_vote_loss
from ohda.adaptation.pcat import Thresholds
from ohda.adaptation.self_training import SelfTraining
from ohda.adaptation.settings import Settings
from ohda.detector.losses import proposal_losses, weighted_sum
from ohda.detector.votenet import VoteNet
from ohda.shards.batch import Clouds, PaddedBoxes
from ohda.shards.feed import Feed


class MeanTeacher(SelfTraining):
    def __init__(self, student: VoteNet, source: Feed, target: Feed, settings: Settings) -> None:
        super().__init__(student, source, target, settings)
        fixed = settings.pcat.model_copy(update={"enabled": False})
        self.thresholds = Thresholds(fixed, len(student.spec.classes)).to(student.device)
        self.loss_weights["loss/pseudo"] = settings.cla.weight

    def terms(self, seen: Seen, extra: Clouds) -> dict[str, Tensor]:
        pseudo = seen.view.boxes(self.pseudo_labels([], extra))
        losses = proposal_losses(seen.target, pseudo, self.student)
        losses["vote"] = pseudo_vote_loss(seen.target, pseudo)
        return {"loss/pseudo": weighted_sum(losses)} | self.count_curves(pseudo)

    def pseudo_labels(self, ids: list[str], clouds: Clouds) -> PaddedBoxes:
        return self.thresholds(self.teacher.candidates(clouds, self.settings.pcat))
