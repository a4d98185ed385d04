"""What `pretrain` and `adapt` leave in their folder: curves, the model, and what made it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import torch

from ohda.detector.device import precision
from ohda.detector.model_file import save_model
from ohda.detector.votenet import VoteNet
from ohda.runtime.files import write_json
from ohda.runtime.progress import say
from ohda.training.loop import Log
from stages.paths import MODEL_FILE


@contextmanager
def live_curves(folder: Path) -> Iterator[Log]:
    if find_spec("dvclive") is None:
        say("DVCLive is not installed, so no curves are kept.")
        yield lambda step, means: None
        return
    from dvclive import Live

    # By default, Live would rewrite dvc.yaml and save an experiment of its own.
    with Live(str(folder / "curves"), dvcyaml=False, save_dvc_exp=False) as live:

        def log(step: int, means: Mapping[str, float]) -> None:
            live.step = step
            for name, value in means.items():
                live.log_metric(name, value)

        yield log


def keep_model(network: VoteNet, folder: Path) -> None:
    save_model(network, folder / MODEL_FILE)
    device = network.device
    made_with = {
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else device.type,
        "precision": str(precision(device)).removeprefix("torch."),
        "processes": 1,
        "torch": torch.__version__,
    }
    write_json(folder / "made_with.json", made_with)
