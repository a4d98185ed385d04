"""Two gloo processes against one."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from ohda.adaptation.batch_norm import reestimate_batch_norm
from ohda.detector.model_file import save_model
from ohda.runtime.errors import OhdaError
from ohda.runtime.machine import Team

HERE = Path(__file__).resolve().parent
METHODS = ["oracle", "ohda", "st3d", "mean_teacher", "global_dat"]


@pytest.mark.usefixtures("fp32")
def test_two_processes_give_the_gradients_statistics_and_thresholds_of_one(
    make_network, feed, shards, smoke_file, tmp_path
):
    start = reestimate_batch_norm(make_network(), feed, 6)
    start.output.weight.data[2:5] = start.output.bias.data[2:5] = 0  # boxes stay on their clusters, and match
    save_model(start, tmp_path / "start.safetensors")
    subprocess.run(
        [sys.executable, HERE / "ranks_process.py", tmp_path, shards[0].path.parent, smoke_file, *METHODS],
        env=os.environ | {"PYTHONPATH": str(HERE.parents[1]), "OHDA_DEVICE": "cpu"},
        check=True,
    )
    torch.testing.assert_close(*(load_file(tmp_path / f"unfused-{count}-0.safetensors") for count in (1, 2)))
    for method in METHODS:
        one, two = (load_file(tmp_path / f"{method}-{count}.safetensors") for count in (1, 2))
        curves = [json.loads(run.pop("record").numpy().tobytes())["curves"] for run in (one, two)]
        for (_, alone), (_, together) in zip(*curves, strict=True):
            assert together == pytest.approx(alone, rel=1e-4, abs=1e-5)
        assert method != "ohda" or alone["loss/cla"] > 0
        # The rate is too low to move a weight, so Adam's moments are averages of comparable gradients.
        assert one.keys() == two.keys() and any(name.endswith("exp_avg") for name in one)
        for name, expected in one.items():
            error = (two[name].double() - expected.double()).norm()
            assert error <= 1e-4 * expected.double().norm() + 1e-7, (method, name)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"OHDA_PROCESSES": "two"}, "Set OHDA_PROCESSES to a whole number from 1 up"),
        ({"OHDA_PROCESSES": "3"}, "pretrain.batch is 8, which 3 processes cannot share"),
        ({"OHDA_MACHINES": "2", "OHDA_MACHINE": "1"}, "OHDA_COORDINATOR to HOST:PORT"),
        ({"OHDA_MACHINES": "2", "OHDA_COORDINATOR": "127.0.0.1:1"}, "set OHDA_MACHINE to its number"),
        ({"TORCHELASTIC_RUN_ID": "1"}, "starts torchrun itself"),
    ],
)
def test_settings_that_cannot_work(monkeypatch, settings, complaint):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(OhdaError, match=complaint):
        Team.chosen().check_batches({"pretrain.batch": 8})
