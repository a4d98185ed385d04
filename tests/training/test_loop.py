import math

import numpy as np
import pytest
import torch

from ohda.runtime.errors import OhdaError
from ohda.training.loop import learning_rate, train
from ohda.training.supervised import Supervised


@pytest.fixture
def run(params, feed, make_network):
    def run(boxes="aligned", **changes):
        settings, curve = params.pretrain.model_copy(update=changes), {}
        objective = Supervised(make_network(boxes), feed.shuffled(4, np.random.default_rng(0)), settings.view)
        train(objective, settings, "pretrain", lambda step, means: curve.update({step: means["loss/total"]}))
        return objective.result(), curve

    return run


@pytest.mark.usefixtures("fp32")
@pytest.mark.parametrize("boxes", ["aligned", "oriented"])
def test_training_lowers_the_loss(run, boxes):
    losses = list(run(boxes, steps=50)[1].values())
    assert np.mean(losses[-10:]) < 0.75 * np.mean(losses[:3])


def test_the_same_seed_gives_the_same_model(run):
    (first, first_curve), (second, second_curve) = run(steps=4), run(steps=4)
    assert first_curve == second_curve and list(first_curve) == [1, 2, 3, 4]
    torch.testing.assert_close(first.state_dict(), second.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize("rate", [1e4, 1e30])
def test_a_diverged_run_fails(run, rate):
    with pytest.raises(OhdaError, match=r"diverged by step .* Lower pretrain\.learning_rate"):
        run(steps=10, learning_rate=rate)


def test_the_schedule(params):
    settings = params.pretrain.model_copy(update={"steps": 100, "warmup": 0.1, "learning_rate": 2.0})
    expected = [0.2, 1 + math.cos(0.09 * math.pi), 1]
    assert [learning_rate(settings, step) for step in (1, 10, 51)] == pytest.approx(expected)
    assert 0 < learning_rate(settings, 100) < 1e-3
