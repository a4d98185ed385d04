"""Global-DAT (after DeBortoli et al. 2021): a discriminator on whole scenes, and no pseudo label."""

from torch import Tensor

from ohda.adaptation.adaptation import Adaptation, Seen
from ohda.adaptation.hla import Adversary
from ohda.adaptation.settings import Settings
from ohda.detector.votenet import VoteNet
from ohda.shards.batch import Clouds
from ohda.shards.feed import Feed


class GlobalDat(Adaptation):
    def __init__(self, student: VoteNet, source: Feed, target: Feed, settings: Settings) -> None:
        super().__init__(student, source, target, settings)
        self.adversary = Adversary(student.spec.network.seed_width, settings.hla).to(student.device)
        self.loss_weights["loss/domain"] = settings.hla.weight

    def terms(self, seen: Seen, extra: Clouds) -> dict[str, Tensor]:
        source, target = seen.source.seed_features.mean(dim=1), seen.target.seed_features.mean(dim=1)
        return self.adversary(source, target, self.progress)
