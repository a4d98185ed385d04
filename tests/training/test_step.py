import copy
from contextlib import nullcontext
from unittest import mock

import numpy as np
import pytest
import torch

from benchmarks.plain import plain_network
from ohda.shards.feed import Feed
from ohda.training import step
from ohda.training.supervised import Supervised


def losses(network, shards, params, steps, learning_rate):
    feed = Feed(shards, params.model, network.device)
    objective = Supervised(
        copy.deepcopy(network), feed.shuffled(2, np.random.default_rng(0)), params.pretrain.view
    )
    update, batches, found = step.Step(objective.train(), params.pretrain), objective.batches(), []
    for number in range(steps):
        torch.manual_seed(number)
        found.append(update(next(batches), learning_rate))
    return torch.stack(found)


@pytest.mark.usefixtures("fp32")
def test_the_plain_network_of_the_benchmarks_is_the_same_network(make_network, shards, params):
    found = []
    for context in (nullcontext(), plain_network(searches=True)):
        with context:
            found.append(losses(make_network(), shards, params, steps=2, learning_rate=1e-5))
    torch.testing.assert_close(*found, rtol=5e-3, atol=1e-4)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_replayed_step_sees_each_new_batch(make_network, shards, params, monkeypatch):
    monkeypatch.setenv("OHDA_PRECISION", "fp32")
    network = make_network().cuda()
    replayed = losses(network, shards, params, steps=6, learning_rate=1e-6)
    with mock.patch.object(step, "Replayed", lambda function, device: function):
        launched = losses(network, shards, params, steps=6, learning_rate=1e-6)
    torch.testing.assert_close(replayed[:, 0], launched[:, 0], rtol=0.02, atol=0)
