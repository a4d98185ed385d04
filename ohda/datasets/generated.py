"""The two datasets that need no download: generated rooms, and simulated scans of other such rooms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ohda.augmentation.labels import label_scan
from ohda.augmentation.single_view import scan_single_view
from ohda.augmentation.vss import scan
from ohda.datasets.dataset import Reading, Split
from ohda.datasets.generator.lived_in.rooms import generate_lived_in_room
from ohda.datasets.generator.rooms import generate_room
from ohda.datasets.generator.stock import Stock
from ohda.datasets.generator.style import SIMULATED_TARGET, SOURCE
from ohda.geometry.room_scan import MIN_POINTS
from ohda.params.section import BoxConvention
from ohda.params.source import Source
from ohda.params.target import Simulated
from ohda.runtime.errors import OhdaError
from ohda.runtime.seeds import random_stream


@dataclass(frozen=True)
class GeneratedRooms:
    settings: Source
    classes: Sequence[str]
    data_seed: int
    stock: Path | None = None  # a file, because workers start one by one while much is pickled to them

    @cached_property
    def _meshes(self) -> Stock | None:
        return Stock.load(self.stock) if self.stock else None

    def items(self) -> dict[Split, list[str]]:
        rooms = self.settings.rooms
        val = min(max(round(rooms * self.settings.val_share), 1), rooms - 1)
        return _numbered("room", rooms - val, val)

    def read(self, item: str) -> Reading:
        density, rng = self.settings.density, random_stream(self.data_seed, item)
        if self.settings.style == "lived_in":
            room = generate_lived_in_room(item, self._meshes, density, rng)
        else:
            room = generate_room(item, replace(SOURCE, stock=self._meshes), density, rng)
        return Reading([room.with_classes(self.classes)])


@dataclass(frozen=True)
class SimulatedScans:
    """Never reads `oaa` or `vss`, or an ablation would change the test set."""

    settings: Simulated
    classes: Sequence[str]
    convention: BoxConvention
    data_seed: int

    def items(self) -> dict[Split, list[str]]:
        return _numbered("scan", self.settings.train_scans, self.settings.val_scans)

    def read(self, item: str) -> Reading:
        rng = random_stream(self.data_seed, item)
        room = generate_room(item, SIMULATED_TARGET, self.settings.density, rng).with_classes(self.classes)
        if self.settings.single_view.enabled:
            scanned = scan_single_view(room, self.settings.single_view, rng)
        else:
            scanned = scan(room, self.settings.scanner, rng)
        if len(scanned.points) < MIN_POINTS:
            raise OhdaError(
                f"params.yaml: the simulated scan {item} has only {len(scanned.points)} points. Raise"
                " target.simulated.density, or its scanner's views, pixels or reach."
            )
        return Reading([label_scan(scanned, self.convention, self.settings.min_points)])


def _numbered(kind: str, train: int, val: int) -> dict[Split, list[str]]:
    """Numbered within each split, so that more training items leave the validation items as they were."""
    counts: dict[Split, int] = {"train": train, "val": val}
    return {split: [f"{split}_{kind}{n:05d}" for n in range(count)] for split, count in counts.items()}
