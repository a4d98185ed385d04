"""Does ten times the data cost at most eleven times the time? `python -m benchmarks.scaling [ROOMS]`

Each stage runs on one core under `smoke`, with ROOMS rooms and scans and then with ten times as many. Times
are CPU seconds after a warm-up, so that imports and compilation, which would flatter the ratio, are left out.
"""

import itertools
import os
import runpy
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import torch
from ruamel.yaml import YAML

from ohda.params.load import PROJECT_PARAMS, SHIPPED_PARAMS, load_params
from ohda.params.presets import apply_preset
from ohda.shards.feed import Feed
from ohda.shards.parquet import open_shards
from stages.paths import AUGMENTED, MODELS

_LIMIT = 11
_BLOCK_POINTS = 2**18  # small, so that the feed streams at both sizes


def main(rooms: int = 64) -> None:
    os.environ.update(OHDA_WORKERS="1", OHDA_DEVICE="cpu", OHDA_PROCESSES="1", OHDA_MACHINES="1")
    with TemporaryDirectory() as folder, chdir(folder):
        _, small, large = (_seconds_by_stage(count) for count in (16, rooms, 10 * rooms))
    print(f"{'CPU seconds':16}{rooms:>8}{10 * rooms:>8}{'ratio':>8}")
    for name in small:
        ratio = large[name] / small[name]
        print(f"{name:16}{small[name]:8.2f}{large[name]:8.2f}{ratio:8.1f}{'  too steep' * (ratio > _LIMIT)}")


def _seconds_by_stage(rooms: int) -> dict[str, float]:
    shutil.copy(SHIPPED_PARAMS, PROJECT_PARAMS)
    apply_preset("smoke", PROJECT_PARAMS)
    yaml = YAML()
    params = yaml.load(PROJECT_PARAMS)
    params["source"].update(dataset="generated", furniture=False, rooms=rooms)
    params["target"].update(dataset="simulated", val="official")
    params["target"]["simulated"].update(train_scans=rooms // 2, val_scans=rooms // 2)
    yaml.dump(params, PROJECT_PARAMS)

    seconds = {name: _timed(partial(_run, name)) for name in ("sample_source", "augment", "prepare_target")}
    if not MODELS.exists():  # its cost is set by steps, not rooms; one model serves both sizes
        _run("pretrain")
    return seconds | {
        "feed": _timed(_feed_passes),
        "evaluate": _timed(partial(_run, "evaluate", "source_only")),
    }


def _run(stage: str, *arguments: str) -> None:
    with patch.object(sys, "argv", [stage, *arguments]):
        runpy.run_module(f"stages.{stage}", run_name="__main__", alter_sys=True)


def _feed_passes(passes: int = 10) -> None:
    params = load_params()
    with patch("ohda.shards.feed.BLOCK_POINTS", _BLOCK_POINTS):
        feed = Feed(open_shards(AUGMENTED / "train"), params.model, torch.device("cpu"))
    picks = feed.shuffled(params.pretrain.batch, np.random.default_rng(0))
    for pick in itertools.islice(picks, passes * len(feed) // params.pretrain.batch):
        pick.sample()


def _timed(work: Callable[[], None]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
