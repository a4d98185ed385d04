"""From the source-only model to one for the target, by OHDA or a baseline."""

import torch

from ohda.adaptation.batch_norm import reestimate_batch_norm
from ohda.adaptation.methods import METHODS
from ohda.adaptation.self_training import SelfTraining
from ohda.adaptation.settings import Settings
from ohda.detector.device import claim_machine
from ohda.detector.model_file import load_model
from ohda.geometry.boxes_json import read_boxes, write_boxes
from ohda.params.adapt import Adapt
from ohda.params.cla import Cla
from ohda.params.hla import Hla
from ohda.params.mpr import Mpr
from ohda.params.pcat import Pcat
from ohda.params.st3d import St3d
from ohda.runtime.ranks import rank
from ohda.shards.feed import Feed
from ohda.shards.parquet import open_shards
from stages.paths import AUGMENTED, MODEL_FILE, MODELS, PSEUDO_LABELS, SELECTED_LABELS, TARGET_POINTS
from stages.recording import Recorder, run_training

PARAMS = ("adapt", "cla", "hla", "pcat", "mpr", "st3d", "seed")


def main(
    recorder: Recorder, adapt: Adapt, cla: Cla, hla: Hla, pcat: Pcat, mpr: Mpr, st3d: St3d, seed: int
) -> None:
    device = claim_machine()
    torch.manual_seed(seed)
    network = load_model(MODELS / "source_only" / MODEL_FILE, device)
    shape = network.spec.network
    target = Feed(open_shards(TARGET_POINTS / "train"), shape, device, read_boxes(SELECTED_LABELS) or None)
    if adapt.method == "batch_norm":
        recorder.keep(reestimate_batch_norm(network, target, adapt.target_batch))
        return
    source = Feed(open_shards(AUGMENTED / "train"), shape, device)
    objective = METHODS[adapt.method](
        network, source, target, Settings(adapt, cla, hla, pcat, mpr, st3d, seed)
    )
    recorder.train(objective, adapt, "adapt")
    if isinstance(objective, SelfTraining) and rank() == 0:
        for step, scans in objective.samples().items():
            write_boxes(recorder.folder / PSEUDO_LABELS / f"{step}.json", scans)


if __name__ == "__main__":
    run_training(main, PARAMS, MODELS / "adapted")
