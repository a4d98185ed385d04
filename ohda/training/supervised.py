"""Training on labelled scenes: pretraining on the source, and the oracle on the target."""

import itertools
from collections.abc import Iterator, Mapping

from torch import Tensor

from ohda.detector.losses import supervised_losses, weighted_sum
from ohda.detector.votenet import VoteNet
from ohda.params.training import View
from ohda.shards.batch import Batch
from ohda.shards.feed import Pick
from ohda.shards.views import Transform
from ohda.training.objective import Objective


class Supervised(Objective):
    def __init__(self, network: VoteNet, picks: Iterator[Pick], view: View) -> None:
        super().__init__()
        self.network, self.picks, self.view = network, picks, view

    def batches(self, done: int = 0) -> Iterator[tuple[Batch]]:
        return ((pick.sample(),) for pick in itertools.islice(self.picks, done, None))

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        batch = draw_view(self.view, batch, self.network).batch(batch)
        losses = supervised_losses(self.network, self.network(batch.clouds), batch)
        return loss_curves(weighted_sum(losses), losses)

    def result(self) -> VoteNet:
        return self.network


def draw_view(view: View, batch: Batch, network: VoteNet) -> Transform:
    return Transform.draw(view, len(batch.owner), network.spec.aligned, network.device)


def loss_curves(total: Tensor, terms: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {"loss/total": total} | {f"loss/{name}": term for name, term in terms.items()}
