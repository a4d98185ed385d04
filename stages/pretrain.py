"""VoteNet on the source alone."""

import torch

from ohda.detector.device import claim_machine
from ohda.detector.spec import Spec
from ohda.detector.votenet import VoteNet
from ohda.params.model import Model
from ohda.params.pretrain import Pretrain
from ohda.runtime.seeds import random_stream
from ohda.shards.feed import Feed
from ohda.shards.parquet import all_boxes, open_shards
from ohda.training.supervised import Supervised
from stages.paths import AUGMENTED, MODELS
from stages.recording import Recorder, run_training

PARAMS = ("model", "pretrain", "seed")


def main(recorder: Recorder, model: Model, pretrain: Pretrain, seed: int) -> None:
    device = claim_machine()
    torch.manual_seed(seed)
    shards = open_shards(AUGMENTED / "train")
    network = VoteNet(Spec.for_source(model, shards[0].labelling, all_boxes(shards).values())).to(device)
    picks = Feed(shards, model, device).shuffled(pretrain.batch, random_stream(seed, "pretrain"))
    recorder.train(Supervised(network, picks, pretrain.view), pretrain, "pretrain")


if __name__ == "__main__":
    run_training(main, PARAMS, MODELS / "source_only")
