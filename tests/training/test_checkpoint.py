import copy
import signal

import pytest
import torch
from safetensors.torch import load_file

from ohda.adaptation.batch_norm import reestimate_batch_norm
from ohda.adaptation.methods import METHODS
from ohda.adaptation.settings import Settings
from ohda.runtime.errors import OhdaError
from ohda.runtime.stopping import Stopped
from ohda.training import loop


@pytest.fixture
def run(params, feed, make_network, monkeypatch):
    monkeypatch.setattr(loop, "_CURVE_POINTS", 3)  # so that a stop can fall between two of them
    start = reestimate_batch_norm(make_network(), feed, 6)
    pcat = params.pcat.model_copy(update={"alpha": 20, "min_steps": 2})
    st3d = params.st3d.model_copy(update={"epochs": 1})

    def run(method, checkpoint, stop_after=None, **changes):
        adapt = params.adapt.model_copy(update={"steps": 5, "source_batch": 2, "target_batch": 3} | changes)
        torch.manual_seed(0)
        settings = Settings(adapt, params.cla, params.hla, pcat, params.mpr, st3d, seed=0)
        objective, curves, taken = METHODS[method](copy.deepcopy(start), feed, feed, settings), [], []

        def after_step(done, as_usual=objective.after_step):
            as_usual(done)
            taken.append(done)
            if done == stop_after:
                signal.raise_signal(signal.SIGTERM)

        objective.after_step = after_step
        loop.train(objective, adapt, "adapt", lambda *point: curves.append(point), checkpoint)
        return taken, curves

    return run


@pytest.mark.parametrize("method", METHODS)
def test_a_stopped_run_ends_as_an_unbroken_one(run, tmp_path, method):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    _, curves = run(method, whole)
    with pytest.raises(Stopped):
        run(method, broken, stop_after=3)
    assert run(method, broken) == ([4, 5], curves)
    torch.testing.assert_close(load_file(broken), load_file(whole), rtol=0, atol=0)


def test_a_finished_run_takes_no_further_step(run, tmp_path):
    _, curves = run("oracle", tmp_path / "checkpoint", steps=1)
    assert run("oracle", tmp_path / "checkpoint", steps=1) == ([], curves)


def test_a_diverged_run_leaves_no_checkpoint(run, tmp_path):
    with pytest.raises(Stopped):
        run("oracle", tmp_path / "checkpoint", stop_after=1, learning_rate=1e6)
    with pytest.raises(OhdaError, match="diverged"):
        run("oracle", tmp_path / "checkpoint", learning_rate=1e6)
    assert list(tmp_path.iterdir()) == []


def test_a_pickle_is_no_checkpoint(run, tmp_path):
    torch.save({"record": torch.zeros(1)}, tmp_path / "checkpoint")
    with pytest.raises(OhdaError, match="is not a whole checkpoint"):
        run("oracle", tmp_path / "checkpoint")
