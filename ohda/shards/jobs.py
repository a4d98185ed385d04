"""Dividing a dataset into shards, each of which one worker writes."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ohda.datasets.dataset import Split
from ohda.datasets.omissions import Omissions
from ohda.datasets.pickles import load_pickle
from ohda.geometry.boxes import Boxes
from ohda.runtime.files import replacing
from ohda.runtime.parallel import parallel_map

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


def run_jobs[Result](write: Callable[[Job], Result], jobs: Sequence[Job], label: str) -> Iterator[Result]:
    """Each job's result, in order. A hidden note beside each shard spares its job after a crash."""
    return parallel_map(partial(_once, write), jobs, label, "shards")


def _once[Result](write: Callable[[Job], Result], job: Job) -> Result:
    note = job.path.with_name(f".{job.path.stem}.done")
    if job.path.exists():
        with suppress(FileNotFoundError, pickle.UnpicklingError):
            return load_pickle(note.read_bytes(), Boxes, Counter, Omissions)
    result = write(job)
    if job.path.exists():
        with replacing(note) as partial_note:
            partial_note.write_bytes(pickle.dumps(result))
    return result
