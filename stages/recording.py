"""Running `pretrain` and `adapt`, and what they leave: curves, the model, and what made it."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import torch

from ohda.detector.device import precision
from ohda.detector.model_file import save_model
from ohda.detector.votenet import VoteNet
from ohda.params.training import Training
from ohda.runtime.errors import OhdaError
from ohda.runtime.files import write_json
from ohda.runtime.machine import Team
from ohda.runtime.progress import say
from ohda.runtime.ranks import rank, rank_count
from ohda.training.launch import on_every_rank
from ohda.training.loop import Log, train
from ohda.training.objective import Objective
from stages.paths import MODEL_FILE
from stages.running import Stage, fresh, run


@dataclass(frozen=True)
class Recorder:
    """Every rank calls it, and only the first one writes."""

    folder: Path
    checkpoint: Path | None

    def train(self, objective: Objective, settings: Training, name: str) -> None:
        with _live_curves(self.folder) as log:
            train(objective, settings, name, log, self.checkpoint)
        self.keep(objective.result())

    def keep(self, network: VoteNet) -> None:
        if rank():
            return
        device = network.device
        made_with = {
            "device": torch.cuda.get_device_name(device) if device.type == "cuda" else device.type,
            "precision": str(precision(device)).removeprefix("torch."),
            "processes": rank_count(),
            "torch": torch.__version__,
        } | ({"threads": torch.get_num_threads()} if device.type == "cpu" else {})
        write_json(self.folder / "made_with.json", made_with)
        save_model(network, self.folder / MODEL_FILE)


def run_training(main: Callable[..., None], keys: Sequence[str], folder: Path) -> None:
    """As `run`, in every process that the machine settings ask for. `main` gets a Recorder first."""

    def launch(*params: object) -> None:
        stage, team = Stage.current, Team.chosen()
        if team.machine:
            on_every_rank(partial(main, Recorder(folder, None), *params), team, stage.fingerprint)
            return
        with fresh(folder):
            recorder = Recorder(folder, stage.scratch / "checkpoint.safetensors")
            try:
                on_every_rank(partial(main, recorder, *params), team, stage.fingerprint)
            except torch.OutOfMemoryError as error:
                raise OhdaError(
                    f"{stage.name} ran out of GPU memory. Free the GPU, or lower the batch in params.yaml."
                ) from error
            stage.refuse_edits()

    run(launch, keys)


@contextmanager
def _live_curves(folder: Path) -> Iterator[Log]:
    if not (installed := find_spec("dvclive")):
        say("DVCLive is not installed, so no curves are kept.")
    if rank() or not installed:
        yield lambda step, means: None
        return
    from dvclive import Live

    # By default, Live would rewrite dvc.yaml and save an experiment of its own.
    try:
        live = Live(str(folder / "curves"), dvcyaml=False, save_dvc_exp=False)
    except sqlite3.Error as error:
        raise OhdaError(f"DVC's database cannot be written: {error}. Check free space.") from error
    with live:

        def log(step: int, means: Mapping[str, float]) -> None:
            live.step = step
            for name, value in means.items():
                live.log_metric(name, value)

        yield log
