"""What reading a dataset leaves out. Nothing goes unsaid, and more than a few unreadable items stop it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ohda.datasets.dataset import Dataset
from ohda.datasets.folder import ChangedFileError
from ohda.geometry.scene import Scene
from ohda.runtime.errors import OhdaError
from ohda.runtime.limits import MAX_LABELS
from ohda.runtime.progress import say

MOST_UNREADABLE = 10  # and no more than one item in so many
_FARTHEST = 1e9  # m


@dataclass
class Omissions:
    skipped: Counter[str] = field(default_factory=Counter)  # by the dataset's rules: how often, by reason
    unreadable: dict[str, str] = field(default_factory=dict)  # the error, by item

    def __add__(self, other: "Omissions") -> Self:
        return type(self)(self.skipped + other.skipped, self.unreadable | other.unreadable)

    @contextmanager
    def reading(self, item: str) -> Iterator[None]:
        """Note the item as unreadable if the block fails on it."""
        try:
            yield
        except ChangedFileError:
            raise  # the result would be cached under a manifest that it does not match
        except OhdaError as error:
            if _machine_is_to_blame(error):
                raise  # another machine would read it, so the result must not be cached without it
            self.unreadable[item] = str(error)

    def scenes(self, dataset: Dataset, item: str) -> list[Scene]:
        """Read an item, noting what is left out."""
        with self.reading(item):
            reading = dataset.read(item)
            for scene in reading.scenes:
                _check(scene)
            self.skipped += reading.skipped
            return reading.scenes
        return []

    def report(self, dataset: str, total: int) -> None:
        """Say what was left out of `total` items, and stop if too many are unreadable."""
        for reason, times in self.skipped.most_common():
            say(f"{dataset}: skipped {reason}: {times:,}")
        if not self.unreadable:
            return
        lines = [f"{item} is unreadable: {error}" for item, error in self.unreadable.items()]
        count = f"{len(lines):,} of {total:,}"
        allowed = min(MOST_UNREADABLE, total // MOST_UNREADABLE)
        if len(lines) > allowed:
            lines.append(f"{count} items are unreadable, and at most {allowed} may be left out.")
            raise OhdaError(f"{dataset}: " + "\n       ".join(lines))
        for line in [*lines, f"skipped unreadable items: {count}"]:
            say(f"{dataset}: {line}")


def _check(scene: Scene) -> None:
    if len(scene.boxes) > MAX_LABELS:
        raise OhdaError(
            f"{scene.id} has {len(scene.boxes):,} boxes, over the limit of {MAX_LABELS:,}. Split it."
        )
    # Readers drop what is not finite, but a finite float64 can still overflow the network's float32.
    if not (np.isfinite(scene.points).all() and (np.abs(scene.boxes.array) < _FARTHEST).all()):
        raise OhdaError(f"{scene.id} has a point or a box far beyond any room. Copy or export it again.")


def _machine_is_to_blame(error: BaseException | None) -> bool:
    if isinstance(error, MemoryError | ImportError) or (isinstance(error, OSError) and error.errno):
        return True
    return error is not None and _machine_is_to_blame(error.__cause__)
