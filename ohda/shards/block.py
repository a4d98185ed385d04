"""Scenes held on the device, from which batches are cut without the host's help."""

import copy
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ohda.geometry.scene import Scene
from ohda.shards.batch import Batch, Clouds, PaddedBoxes

_FLOOR_PERCENTILE = 0.99  # VoteNet's: about 1 %, not 99 %


class Block:
    """S shuffled scenes with their (S, R, M) sampling orders, and boxes padded to `box_count`."""

    def __init__(
        self,
        scenes: Sequence[Scene],
        orders: np.ndarray,
        classes: Sequence[str],
        box_count: int,
        device: torch.device,
    ) -> None:
        counts = np.array([len(scene.points) for scene in scenes])
        boxes = np.zeros((len(scenes), box_count, 7), np.float32)
        labels = np.full((len(scenes), box_count), -1)
        for row, scene in enumerate(scenes):
            boxes[row, : len(scene.boxes)] = scene.boxes.array
            labels[row, : len(scene.boxes)] = [classes.index(name) for name in scene.boxes.label]
        floors = [np.percentile(scene.points[:, 2], _FLOOR_PERCENTILE) for scene in scenes]
        owners = [scene.instance[order] for scene, order in zip(scenes, orders, strict=True)]

        def resident(array: np.ndarray) -> Tensor:
            return torch.from_numpy(array).to(device)

        self.ids = [scene.id for scene in scenes]
        self._points = resident(np.concatenate([scene.points for scene in scenes]))
        self._starts = resident(np.cumsum(counts) - counts)
        self._counts = resident(counts)
        self._floors = resident(np.array(floors, np.float32))
        self._orders = resident(orders.copy())
        self._owners = resident(np.stack(owners))
        self._boxes = resident(boxes)
        self._labels = resident(labels)

    @classmethod
    def joined(
        cls, parts: Iterable[Self], scene_count: int, point_count: int, device: torch.device, *, pinned: bool
    ) -> Self:
        """Copies each part as it comes, so that the scenes are never in memory twice."""
        whole, points = cls.__new__(cls), 0
        whole.ids = []
        for part in parts:
            for name, tensor in part._tensors().items():
                start, length = (points, point_count) if name == "_points" else (len(whole.ids), scene_count)
                if not whole.ids:
                    shape = length, *tensor.shape[1:]
                    setattr(
                        whole, name, torch.empty(shape, dtype=tensor.dtype, device=device, pin_memory=pinned)
                    )
                getattr(whole, name)[start : start + len(tensor)] = (
                    tensor + points if name == "_starts" else tensor
                )
            whole.ids += part.ids
            points += len(part._points)
        return whole

    def to(self, device: torch.device) -> Self:
        moved = copy.copy(self)
        vars(moved).update(
            {name: tensor.to(device, non_blocking=True) for name, tensor in self._tensors().items()}
        )
        return moved

    def batch(self, rows: Tensor, point_count: int, *, random: bool, samples: int = 1) -> Batch:
        """`point_count` points of each scene: a run of its shuffled points, then one order's centres.

        The centres come last, so that every ball holds a point and ball query still meets random ones first.
        Several `samples` differ in both, and are stacked: sample s of scene b is row s * B + b.
        """
        _, order_count, centre_count = self._orders.shape
        positions = torch.arange(point_count, device=rows.device)
        sample = torch.arange(samples * len(rows), device=rows.device) // len(rows)
        rows = rows.repeat(samples)
        draw, counts = torch.randint_like(rows, 2**31) if random else sample, self._counts[rows]
        which, start = draw % order_count, draw // order_count + sample * counts // samples
        run = (positions[: point_count - centre_count] + start[:, None]) % counts[:, None]
        chosen = torch.cat([run, self._orders[rows, which]], dim=1) + self._starts[rows, None]
        points = self._points.index_select(0, chosen.flatten()).view(len(rows), point_count, 3)
        order = positions[-centre_count:].expand(len(rows), -1)
        labels = self._labels[rows]
        return Batch(
            Clouds(points, points[..., 2] - self._floors[rows, None], order),
            PaddedBoxes(self._boxes[rows], labels.clamp(min=0), labels >= 0),
            self._owners[rows, which].long(),
        )

    def _tensors(self) -> dict[str, Tensor]:
        return {name: value for name, value in vars(self).items() if isinstance(value, Tensor)}
