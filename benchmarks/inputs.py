"""The scenes and settings that benchmarks run on."""

import shutil
import tempfile
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle
from pathlib import Path

from ohda.datasets.generated import SimulatedScans
from ohda.datasets.layouts import SCANNET, recognise
from ohda.datasets.scannet.reader import ScanNetReader
from ohda.geometry.scene import Scene
from ohda.params.load import SHIPPED_PARAMS, load_params
from ohda.params.presets import apply_preset
from ohda.params.schema import Params
from ohda.params.stored import Stored
from ohda.shards.jobs import ITEMS_PER_SHARD
from ohda.shards.parquet import Labelling, Shard
from ohda.shards.sampling import write_sampled_shard

STORED = Stored(points=50_000, centres=2048, orders=4)


@dataclass
class Scans:
    label: str
    scenes: list[Scene]
    labelling: Labelling
    folder: Path

    @cached_property
    def shard(self) -> Shard:
        path = self.folder / f"{self.label}.parquet"
        write_sampled_shard(path, self.repeated(ITEMS_PER_SHARD), self.labelling, STORED, data_seed=0)
        return Shard(path)

    def repeated(self, count: int) -> list[Scene]:
        return [replace(scene, id=str(number)) for number, scene in zip(range(count), cycle(self.scenes))]


def preset(name: str) -> Params:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(shutil.copy(SHIPPED_PARAMS, folder))
        apply_preset(name, path)
        return load_params(path)


def generated_scans(folder: Path) -> Scans:
    """As dense as ScanNet's."""
    params = preset("demo")
    scanner = params.target.simulated.scanner.model_copy(update={"grid": [0.015, 0.02]})
    settings = params.target.simulated.model_copy(update={"density": 2000, "scanner": scanner})
    dataset = SimulatedScans(settings, params.classes, "aligned", data_seed=0)
    scenes = [dataset.read(item).scenes[0] for item in dataset.items()["train"][:ITEMS_PER_SHARD]]
    return Scans("generated", scenes, Labelling(params.classes, "aligned"), folder)


def real_scans(scannet: Path, folder: Path) -> Scans:
    layout, data = recognise("scannet", SCANNET, scannet)
    contents, classes = layout.contents(data), preset("demo").classes
    reader = ScanNetReader(contents, classes)
    scenes = [reader.read(item).scenes[0] for item in contents.items[:ITEMS_PER_SHARD]]
    return Scans("real", scenes, Labelling(classes, "aligned"), folder)
