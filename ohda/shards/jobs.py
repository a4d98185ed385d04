"""Dividing a dataset into shards, each of which one worker writes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ohda.datasets.dataset import Split

# A worker holds one shard, so memory does not grow with the dataset.
ITEMS_PER_SHARD = 16


class Job(NamedTuple):
    path: Path
    split: Split
    items: Sequence[str]


def shard_jobs(items: Mapping[Split, Sequence[str]], folder: Path) -> list[Job]:
    return [
        Job(folder / split / f"{number:05d}.parquet", split, names[start : start + ITEMS_PER_SHARD])
        for split, names in items.items()
        for number, start in enumerate(range(0, len(names), ITEMS_PER_SHARD))
    ]
