"""The order in which scenes reach the network, and which of them are in memory."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from ohda.geometry.boxes import Boxes
from ohda.geometry.scene import Scene
from ohda.kernels.points_in_boxes import containing_box
from ohda.params.model import Model
from ohda.shards.batch import Batch
from ohda.shards.block import Block
from ohda.shards.parquet import Shard, all_boxes

# 3 GiB of coordinates. A constant and no machine setting, because it decides the order of the scenes.
BLOCK_POINTS = 2**28


@dataclass(frozen=True)
class Pick:
    """Some scenes of a block. Each sample of them has other points and centres."""

    block: Block
    rows: Tensor
    point_count: int

    def sample(self) -> Batch:
        return self.block.batch(self.rows, self.point_count, random=True)


class Feed:
    """Shards that fit one block stay on the device. Larger sets pass through it a block at a time.

    `labels` gives boxes, by scene id, to scans that were stored without them.
    """

    def __init__(
        self,
        shards: Sequence[Shard],
        model: Model,
        device: torch.device,
        labels: Mapping[str, Boxes] | None = None,
    ) -> None:
        self._shards, self._model, self._device, self._labels = shards, model, device, labels
        self._box_count = max(1, *map(len, (labels or all_boxes(shards)).values()))
        self._resident: tuple[list[int], Block] | None = None

    def __len__(self) -> int:
        return sum(shard.scene_count for shard in self._shards)

    def shuffled(self, size: int, rng: np.random.Generator) -> Iterator[Pick]:
        """Endless picks of `size` scenes. Each pass visits every scene; a short last pick is filled up."""
        while True:
            for members in self._grouped(rng.permutation(len(self._shards)).tolist()):
                block = self._load(members)
                count = len(block.ids)
                rows = np.resize(rng.permutation(count), (-(-count // size), size))
                for pick in torch.from_numpy(rows).to(self._device):
                    yield Pick(block, pick, self._model.points)

    def in_order(self, size: int) -> Iterator[tuple[list[str], Batch]]:
        """Every scene once, with its id and always with the same points."""
        for members in self._grouped(range(len(self._shards))):
            block = self._load(members)
            rows = torch.arange(len(block.ids), device=self._device)
            for start in range(0, len(rows), size):
                part = slice(start, start + size)
                yield block.ids[part], block.batch(rows[part], self._model.points, random=False)

    def _grouped(self, shards: Sequence[int]) -> list[list[int]]:
        """Split into blocks of nearly equal numbers of shards."""
        blocks = -(-sum(shard.point_count for shard in self._shards) // BLOCK_POINTS)
        return [sorted(shards[first::blocks]) for first in range(min(blocks, len(shards)))]

    def _load(self, members: list[int]) -> Block:
        if self._resident is None or self._resident[0] != members:
            shards = [self._shards[member] for member in members]
            scenes = list(map(self._labelled, itertools.chain.from_iterable(map(Shard.scenes, shards))))
            orders = np.concatenate([shard.orders()[..., : self._model.centres[0]] for shard in shards])
            block = Block(scenes, orders, shards[0].labelling.classes, self._box_count, self._device)
            self._resident = members, block
        return self._resident[1]

    def _labelled(self, scene: Scene) -> Scene:
        if self._labels is None:
            return scene
        boxes = self._labels[scene.id]
        return replace(scene, boxes=boxes, instance=containing_box(scene.points, boxes.array))
