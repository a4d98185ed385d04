"""From the source-only model to one for the target, by OHDA or a baseline."""

import torch

from ohda.adaptation.batch_norm import reestimate_batch_norm
from ohda.adaptation.ohda import Ohda, Settings
from ohda.detector.device import claim_machine
from ohda.detector.model_file import load_model
from ohda.geometry.boxes_json import read_boxes
from ohda.params.adapt import Adapt
from ohda.params.cla import Cla
from ohda.params.hla import Hla
from ohda.params.mpr import Mpr
from ohda.params.pcat import Pcat
from ohda.runtime.seeds import random_stream
from ohda.shards.feed import Feed
from ohda.shards.parquet import open_shards
from ohda.training.loop import train
from ohda.training.objective import Objective
from ohda.training.supervised import Supervised
from stages.paths import AUGMENTED, MODEL_FILE, MODELS, SELECTED_LABELS, TARGET_POINTS
from stages.recording import keep_model, live_curves
from stages.running import fresh, run

PARAMS = ("adapt", "cla", "hla", "pcat", "mpr", "seed")


def main(adapt: Adapt, cla: Cla, hla: Hla, pcat: Pcat, mpr: Mpr, seed: int) -> None:
    device = claim_machine()
    torch.manual_seed(seed)
    network = load_model(MODELS / "source_only" / MODEL_FILE, device)
    shape = network.spec.network
    target = Feed(open_shards(TARGET_POINTS / "train"), shape, device, read_boxes(SELECTED_LABELS) or None)
    with fresh(MODELS / "adapted") as folder:
        if adapt.method == "batch_norm":
            keep_model(reestimate_batch_norm(network, target, adapt.target_batch), folder)
            return
        objective: Objective
        if adapt.method == "oracle":
            picks = target.shuffled(adapt.target_batch, random_stream(seed, "oracle"))
            objective = Supervised(network, picks, adapt.view)
        else:
            source = Feed(open_shards(AUGMENTED / "train"), shape, device)
            objective = Ohda(network, source, target, Settings(adapt, cla, hla, pcat, mpr, seed))
        with live_curves(folder) as log:
            train(objective, adapt, "adapt", log)
        keep_model(objective.result(), folder)


if __name__ == "__main__":
    run(main, PARAMS)
