"""VoteNet on the source alone."""

import torch

from ohda.detector.device import claim_machine
from ohda.detector.model_file import load_model
from ohda.detector.spec import Spec
from ohda.detector.votenet import VoteNet
from ohda.params.model import Model
from ohda.params.pretrain import Pretrain
from ohda.runtime.errors import OhdaError
from ohda.runtime.seeds import random_stream
from ohda.shards.feed import Feed
from ohda.shards.parquet import all_boxes, open_shards
from ohda.shipped.paths import SHIPPED_MODEL
from ohda.training.supervised import Supervised
from stages.paths import AUGMENTED, MODELS
from stages.recording import Recorder, run_training

PARAMS = ("model", "pretrain", "seed")


def main(recorder: Recorder, model: Model, pretrain: Pretrain, seed: int) -> None:
    device = claim_machine()
    torch.manual_seed(seed)
    shards = open_shards(AUGMENTED / "train")
    spec = Spec.for_source(model, shards[0].labelling, all_boxes(shards).values())
    if pretrain.shipped:
        recorder.keep(shipped_network(spec, device))
        return
    network = VoteNet(spec).to(device)
    picks = Feed(shards, model, device).shuffled(pretrain.batch, random_stream(seed, "pretrain"))
    recorder.train(Supervised(network, picks, pretrain.view), pretrain, "pretrain")


def shipped_network(wanted: Spec, device: torch.device) -> VoteNet:
    """With the `model.detect_` keys of params.yaml, on which no weight depends."""
    network = load_model(SHIPPED_MODEL, device)
    theirs, ours = _trained_with(network.spec), _trained_with(wanted)
    if key := next((key for key in ours if ours[key] != theirs[key]), None):
        raise OhdaError(
            f"params.yaml: {key} is {ours[key]}, but the shipped model's is {theirs[key]}."
            " Run `ohda preset shipped`, or set pretrain.shipped: false."
        )
    network.spec = network.spec.model_copy(update={"network": wanted.network})
    return network


def _trained_with(spec: Spec) -> dict[str, object]:
    shape = {f"model.{key}": value for key, value in spec.network if not key.startswith("detect_")}
    return {"classes": spec.classes, "boxes": spec.boxes, **shape}


if __name__ == "__main__":
    run_training(main, PARAMS, MODELS / "source_only")
