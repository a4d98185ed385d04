"""Run by test_ranks.py: trains in one process, then in two, and leaves each run's checkpoint."""

import sys
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file

from ohda.adaptation.methods import METHODS
from ohda.adaptation.settings import Settings
from ohda.detector.model_file import load_model
from ohda.detector.norm_relu import NormRelu
from ohda.params.load import load_params
from ohda.runtime.machine import Team
from ohda.runtime.ranks import rank, rank_count, sum_over_ranks
from ohda.shards.feed import Feed
from ohda.shards.parquet import open_shards
from ohda.training.launch import on_every_rank
from ohda.training.loop import train

CPU = torch.device("cpu")


def give_every_scene_the_same_draws():
    """Ranks draw independently, which would hide a wrong sum in noise."""
    generator, rand = torch.Generator().manual_seed(0), torch.rand

    def like(scenes):
        return rand(scenes.shape[1:], generator=generator).expand_as(scenes)

    torch.rand = lambda kinds, scenes, device: rand(kinds, 1, generator=generator).expand(kinds, scenes)
    torch.rand_like = like
    torch.randn_like = lambda boxes: like(boxes[0]).expand_as(boxes)  # rounding may reorder a scene's boxes
    torch.Tensor.exponential_ = lambda scenes: -like(scenes).log()
    torch.randint_like = lambda rows, high: (like(rows) * high).long()


def work(folder, shards, params, methods):
    give_every_scene_the_same_draws()
    adapt = params.adapt.model_copy(update={"steps": 3, "source_batch": 2, "learning_rate": 1e-12})
    pcat = params.pcat.model_copy(update={"alpha": 20, "min_steps": 2})
    settings = Settings(adapt, params.cla, params.hla, pcat, params.mpr, params.st3d, seed=0)
    feed = Feed(shards, params.model, CPU)
    for name in methods:
        torch.manual_seed(0)
        objective = METHODS[name](load_model(folder / "start.safetensors", CPU), feed, feed, settings)
        train(objective, adapt, name, lambda step, means: None, folder / f"{name}-{rank_count()}.safetensors")
    save_file(unfused_layer(), folder / f"unfused-{rank_count()}-{rank()}.safetensors")


def unfused_layer():
    torch.manual_seed(0)
    values, norm = (3 + torch.randn(4, 5, 6) * torch.randn(4, 1, 1)).requires_grad_(), NormRelu(6)
    norm.plain(values.chunk(rank_count())[rank()], pool=True).square().sum().backward()
    gradients = {"values": values.grad, "weight": norm.weight.grad, "bias": norm.bias.grad}
    return norm.state_dict() | {name: sum_over_ranks(gradient) for name, gradient in gradients.items()}


if __name__ == "__main__":
    folder, shards, params = map(Path, sys.argv[1:4])
    task = partial(work, folder, open_shards(shards), load_params(params), sys.argv[4:])
    for processes in (1, 2):
        on_every_rank(task, Team(processes, 1, 0, None), "same")
