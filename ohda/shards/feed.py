"""The order in which scenes reach the network. It does not depend on which of them are in memory."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import torch
from torch import Tensor

from ohda.geometry.boxes import Boxes
from ohda.params.model import Model
from ohda.runtime.ranks import rank, rank_count
from ohda.shards.batch import Batch
from ohda.shards.block import Block
from ohda.shards.loader import Loader
from ohda.shards.parquet import Shard

# 0.75 GiB of coordinates. A constant and no machine setting, because it decides the order of the scenes.
BLOCK_POINTS = 2**26


@dataclass(frozen=True)
class Pick:
    """Some scenes of a block. Each sample of them has other points and centres.

    Nothing is loaded until it is asked for, so a resumed run can pass over the picks that it has had.
    """

    visit: Callable[[], tuple[Block, Tensor]]  # the block, and the rows of every pick from it
    number: int
    point_count: int

    @property
    def block(self) -> Block:
        return self.visit()[0]

    @property
    def rows(self) -> Tensor:
        return self.visit()[1][self.number]

    def sample(self) -> Batch:
        return self.block.batch(self.rows, self.point_count, random=True)


class Feed:
    """Each pass deals the shards into blocks, and visits one block after another.

    `labels` gives boxes, by scene id, to scans that were stored without them. With `detecting`, `in_order`
    gives what a Decoder takes: denser centres, and a sample of each scene for each view.
    """

    def __init__(
        self,
        shards: Sequence[Shard],
        model: Model,
        device: torch.device,
        labels: Mapping[str, Boxes] | None = None,
        *,
        detecting: bool = False,
    ) -> None:
        self._shards, self._point_count, self._device = shards, model.points, device
        self._block_count = min(-(-sum(shard.point_count for shard in shards) // BLOCK_POINTS), len(shards))
        centres = model.detect_centres if detecting else model.centres[0]
        self._samples = model.detect_views if detecting else 1
        self._loader = Loader(shards, centres, device, labels, may_stream=self._block_count > 1)

    def __len__(self) -> int:
        return sum(shard.scene_count for shard in self._shards)

    def shuffled(self, size: int, rng: np.random.Generator) -> Iterator[Pick]:
        """Endless picks of `size` scenes over all ranks, of which each rank gets its share.

        Each pass visits every scene. A block's short last pick is filled up.
        """
        passes = (self._dealt(rng.permutation(len(self._shards))) for _ in itertools.count())
        for members, upcoming in itertools.pairwise(itertools.chain.from_iterable(passes)):
            count = sum(self._shards[member].scene_count for member in members)
            scenes = np.resize(rng.permutation(count), (-(-count // size), size))
            visit = cache(partial(self._visit, members, upcoming, np.hsplit(scenes, rank_count())[rank()]))
            yield from (Pick(visit, number, self._point_count) for number in range(len(scenes)))

    def in_order(self, size: int) -> Iterator[tuple[list[str], Batch]]:
        """Every scene once and on every rank, with its id and always with the same points."""
        for members, upcoming in itertools.pairwise([*self._dealt(np.arange(len(self._shards))), []]):
            block, rows = self._loader.load(members, upcoming)
            for start, part in enumerate(torch.from_numpy(rows).to(self._device).split(size)):
                ids = [block.ids[row] for row in rows[start * size : (start + 1) * size]]
                yield ids, block.batch(part, self._point_count, random=False, samples=self._samples)

    def _dealt(self, shards: np.ndarray) -> list[list[int]]:
        return [sorted(members.tolist()) for members in np.array_split(shards, self._block_count)]

    def _visit(self, members: list[int], upcoming: list[int], scenes: np.ndarray) -> tuple[Block, Tensor]:
        block, rows = self._loader.load(members, upcoming)
        return block, torch.from_numpy(rows[scenes]).to(self._device, non_blocking=True)
