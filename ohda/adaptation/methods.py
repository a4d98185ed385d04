"""Each `adapt.method` that trains, by name."""

from collections.abc import Callable

from ohda.adaptation.global_dat import GlobalDat
from ohda.adaptation.mean_teacher import MeanTeacher
from ohda.adaptation.ohda import ohda
from ohda.adaptation.settings import Settings
from ohda.adaptation.st3d import St3d
from ohda.detector.votenet import VoteNet
from ohda.runtime.seeds import random_stream
from ohda.shards.feed import Feed
from ohda.training.objective import Objective
from ohda.training.supervised import Supervised


def oracle(network: VoteNet, source: Feed, target: Feed, settings: Settings) -> Objective:
    """The only method whose target has boxes."""
    picks = target.shuffled(settings.adapt.target_batch, random_stream(settings.seed, "oracle"))
    return Supervised(network, picks, settings.adapt.view)


METHODS: dict[str, Callable[[VoteNet, Feed, Feed, Settings], Objective]] = {
    "ohda": ohda,
    "mean_teacher": MeanTeacher,
    "st3d": St3d,
    "global_dat": GlobalDat,
    "oracle": oracle,
}
