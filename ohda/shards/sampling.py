"""Farthest-point sampling, done once per scene so that no training step has to."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ohda.geometry.scene import Scene
from ohda.kernels.farthest_points import farthest_points
from ohda.params.stored import Stored
from ohda.runtime.seeds import random_stream
from ohda.shards.parquet import Labelling, write_shard


def sample_scene(scene: Scene, stored: Stored, rng: np.random.Generator) -> tuple[Scene, np.ndarray]:
    """A shuffled subset of the points, and (R, M) sampling orders that each start from another point.

    The shuffle matters: ball query takes the first points it meets, and the feed takes runs of points.
    """
    count = min(len(scene.points), stored.points)
    scene = scene.select_points(rng.choice(len(scene.points), count, replace=False))
    starts = np.arange(stored.orders) * count // stored.orders
    orders = farthest_points(
        np.stack([np.roll(scene.points, -start, axis=0) for start in starts]), stored.centres
    )
    return scene, ((orders + starts[:, None]) % count).astype(np.int32)


def write_sampled_shard(
    path: Path, scenes: Iterable[Scene], labelling: Labelling, stored: Stored, data_seed: int
) -> None:
    sampled = [sample_scene(scene, stored, random_stream(data_seed, "sample", scene.id)) for scene in scenes]
    if sampled:
        write_shard(path, [scene for scene, _ in sampled], labelling, [orders for _, orders in sampled])
