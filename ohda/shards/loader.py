"""Bringing shards to the device: all at once if they fit, or else a block at a time, one block ahead."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch

from ohda.geometry.boxes import Boxes
from ohda.geometry.scene import Scene
from ohda.kernels.points_in_boxes import containing_box
from ohda.runtime.parallel import thread_map
from ohda.shards.block import Block
from ohda.shards.parquet import Shard

_HOST = torch.device("cpu")
_KEPT_FREE = 8 * 2**30  # bytes of a GPU, for the network
_BYTES_PER_POINT = 12


class Loader:
    def __init__(
        self,
        shards: Sequence[Shard],
        centres: int,
        device: torch.device,
        labels: Mapping[str, Boxes] | None,
        may_stream: bool,
    ) -> None:
        self._shards, self._centres, self._device, self._labels = shards, centres, device, labels
        self._may_stream = may_stream
        self._box_count = max(
            1, *(map(len, labels.values()) if labels else thread_map(Shard.most_boxes, shards))
        )
        self._first_rows = np.cumsum([0, *(shard.scene_count for shard in shards)])
        self._background = ThreadPoolExecutor(1)
        self._ahead: dict[tuple[int, ...], Future[Block]] = {}

    def load(self, members: list[int], upcoming: list[int]) -> tuple[Block, np.ndarray]:
        """A block on the device that holds these shards, and the rows of their scenes in it."""
        if self._whole is not None:
            return self._whole, np.concatenate([np.arange(*self._first_rows[n : n + 2]) for n in members])
        reading = self._ahead.get(tuple(members)) or self._background.submit(self._read, members, _HOST)
        self._ahead = (
            {tuple(upcoming): self._background.submit(self._read, upcoming, _HOST)} if upcoming else {}
        )
        block = reading.result().to(self._device)
        return block, np.arange(len(block.ids))

    @cached_property
    def _whole(self) -> Block | None:
        size = _BYTES_PER_POINT * sum(shard.point_count for shard in self._shards)
        if self._may_stream and size > room_for_scenes(self._device):
            return None
        return self._read(range(len(self._shards)), self._device)

    def _read(self, members: Sequence[int], place: torch.device) -> Block:
        shards = [self._shards[member] for member in members]
        return Block.joined(
            thread_map(self._read_shard, shards),
            sum(shard.scene_count for shard in shards),
            sum(shard.point_count for shard in shards),
            place,
            pinned=place != self._device,
        )

    def _read_shard(self, shard: Shard) -> Block:
        scenes, orders = list(map(self._labelled, shard.scenes())), shard.orders()[..., : self._centres]
        return Block(scenes, orders, shard.labelling.classes, self._box_count, _HOST)

    def _labelled(self, scene: Scene) -> Scene:
        if self._labels is None:
            return scene
        boxes = self._labels[scene.id]
        return replace(scene, boxes=boxes, instance=containing_box(scene.points, boxes.array))


def room_for_scenes(device: torch.device) -> int:
    """Bytes, of which a second set gets half the rest. A CPU trains so much slower than it reads: none."""
    return (torch.cuda.mem_get_info(device)[0] - _KEPT_FREE) // 2 if device.type == "cuda" else 0
