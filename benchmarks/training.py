"""Training steps, timed through the loop that the stages run, data feed included."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch

from benchmarks.inputs import Scans, preset
from benchmarks.plain import plain_network
from benchmarks.timing import Row
from ohda.adaptation.ohda import Ohda
from ohda.adaptation.settings import Settings
from ohda.detector.spec import Spec
from ohda.detector.votenet import VoteNet
from ohda.params.model import Model
from ohda.params.training import Training
from ohda.shards.feed import Feed
from ohda.training.loop import train
from ohda.training.objective import Objective
from ohda.training.supervised import Supervised

_CPU = torch.device("cpu")
_BATCH = 8
_SHARDS = 8  # copies of one, whose 75 MB do not fit the GPU's cache
_PEER = "VoteNet on OpenPCDet's kernels, H100, quoted"


def gpu_pretrain_step(scans: Scans, device: torch.device, shape: Model, steps: int) -> tuple[Row, VoteNet]:
    torch.cuda.reset_peak_memory_stats(device)
    objective = _supervised(scans, shape, device, _BATCH)
    first, warm = _step_times(objective, preset("paper-scannet").pretrain, steps)
    notes = {"first_steps_s": first, "peak_gib": torch.cuda.max_memory_allocated(device) / 2**30}
    return Row("gpu_pretrain_step", warm, 57.5, _PEER, 10, notes), objective.result()


def gpu_plain_step(scans: Scans, device: torch.device, shape: Model) -> Row:
    with plain_network(searches=False):
        return gpu_pretrain_step(scans, device, shape, steps=30)[0].variant("plain layers")


def gpu_adapt_step(scans: Scans, network: VoteNet, steps: int) -> Row:
    params = preset("paper-scannet")
    adapt = params.adapt.model_copy(update={"source_batch": 4, "target_batch": 8, "steps": steps})
    feed = Feed([scans.shard] * _SHARDS, network.spec.network, network.device)
    torch.cuda.reset_peak_memory_stats(network.device)
    settings = Settings(adapt, params.cla, params.hla, params.pcat, params.mpr, params.st3d, seed=0)
    objective = Ohda(network, feed, feed, settings)
    first, warm = _step_times(objective, adapt, steps)
    notes = {"first_steps_s": first, "peak_gib": torch.cuda.max_memory_allocated(network.device) / 2**30}
    return Row("gpu_adapt_step", warm, 185, f"{_PEER} and derived", 10, notes)


def cpu_pretrain_steps(scans: Scans, full: Model) -> Iterator[Row]:
    demo = preset("demo")
    for label, shape, batch, steps in (("", full, 2, 4), ("demo", demo.model, demo.pretrain.batch, 10)):

        def step_ms(shape: Model = shape, batch: int = batch, steps: int = steps) -> float:
            return _step_times(_supervised(scans, shape, _CPU, batch), demo.pretrain, steps)[1]

        with plain_network(searches=False):
            notes = {"plain_layers_with_our_searches_ms": step_ms(), "batch": batch}
        with plain_network(searches=True):
            plain = step_ms(steps=2)
        row = Row("cpu_pretrain_step", step_ms(), plain, "the plain network on the plain twins", 5, notes)
        yield replace(row.variant(label), goal=row.goal) if label else row


def _supervised(scans: Scans, shape: Model, device: torch.device, batch: int) -> Supervised:
    torch.manual_seed(0)
    network = VoteNet(Spec.for_source(shape, scans.labelling, (scene.boxes for scene in scans.scenes)))
    picks = Feed([scans.shard] * _SHARDS, shape, device).shuffled(batch, np.random.default_rng(0))
    return Supervised(network.to(device), picks, preset("paper-scannet").pretrain.view)


def _step_times(objective: Objective, settings: Training, steps: int) -> tuple[float, float]:
    """The seconds until a tenth of the steps is done, and the milliseconds of each step after that."""
    start, reached = time.perf_counter(), dict[int, float]()
    settings = settings.model_copy(update={"steps": steps})
    train(objective, settings, "steps", lambda step, means: reached.update({step: time.perf_counter()}))
    warm = min(step for step in reached if step >= steps / 10)
    return reached[warm] - start, 1000 * (reached[steps] - reached[warm]) / (steps - warm)
