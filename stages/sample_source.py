"""Meshes to labelled point clouds, and a bank of objects to paste."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ohda.augmentation.bank import collect_objects
from ohda.datasets.dataset import Dataset
from ohda.datasets.generated import GeneratedRooms
from ohda.datasets.generator.stock import Stock
from ohda.datasets.omissions import Omissions
from ohda.datasets.registry import open_front3d, open_furniture
from ohda.params.source import Source
from ohda.runtime.errors import OhdaError
from ohda.shards.jobs import Job, run_jobs, shard_jobs
from ohda.shards.parquet import Labelling, open_shards, write_shard
from stages.paths import BANK, SOURCE
from stages.running import drafted, run

PARAMS = ("source", "classes", "data_seed")
_BANK_SHARDS = 64  # a thousand rooms show every class often enough


def main(source: Source, classes: list[str], data_seed: int) -> None:
    with TemporaryDirectory() as scratch:
        write_source(open_source(source, classes, data_seed, Path(scratch)), source, classes)


def open_source(source: Source, classes: list[str], data_seed: int, scratch: Path) -> Dataset:
    if source.dataset == "front3d":
        return open_front3d(source.front3d, classes, source.density, source.val_share, data_seed)
    if not source.furniture:
        return GeneratedRooms(source, classes, data_seed)
    models, skipped = open_furniture().models()
    Omissions(skipped).report("furniture", len(models))
    if not models:
        raise OhdaError(
            "The registered furniture has no usable mesh. Add some, or set source.furniture: false."
        )
    Stock.save(scratch / "stock.npz", ((model.group, model.mesh) for model in models))
    return GeneratedRooms(source, classes, data_seed, scratch / "stock.npz")


def write_source(dataset: Dataset, source: Source, classes: list[str]) -> None:
    labelling = Labelling(classes, "oriented")
    with drafted(SOURCE) as folder:
        jobs = shard_jobs(dataset.items(), folder)
        left_out = run_jobs(partial(write_rooms, dataset, labelling), jobs, "sample_source")
        sum(left_out, Omissions()).report(source.dataset, sum(len(job.items) for job in jobs))
        for split in ("train", "val"):
            if not (folder / split).exists():
                raise OhdaError(
                    f"{source.dataset} gave no usable room for its {split} split. Register more houses, or"
                    " change source.val_share or source.front3d.furniture in params.yaml."
                )
        rooms = (room for shard in open_shards(folder / "train")[:_BANK_SHARDS] for room in shard.scenes())
        write_shard(folder / BANK.name, collect_objects(rooms, source.bank_size), labelling)


def write_rooms(dataset: Dataset, labelling: Labelling, job: Job) -> Omissions:
    omissions = Omissions()
    if rooms := [room for item in job.items for room in omissions.scenes(dataset, item)]:
        write_shard(job.path, rooms, labelling)
    return omissions


if __name__ == "__main__":
    run(main, PARAMS)
