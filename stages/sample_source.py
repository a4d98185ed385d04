"""Meshes to labelled point clouds, and a bank of objects to paste."""

from collections import Counter
from functools import partial

from ohda.augmentation.bank import collect_objects
from ohda.datasets.dataset import Dataset, say_skipped
from ohda.datasets.generated import GeneratedRooms
from ohda.datasets.registry import open_front3d
from ohda.params.source import Source
from ohda.runtime.errors import OhdaError
from ohda.runtime.parallel import parallel_map
from ohda.shards.jobs import Job, shard_jobs
from ohda.shards.parquet import Labelling, open_shards, write_shard
from stages.paths import BANK, SOURCE
from stages.running import fresh, run

PARAMS = ("source", "classes", "data_seed")
_BANK_SHARDS = 64  # a thousand rooms show every class often enough


def main(source: Source, classes: list[str], data_seed: int) -> None:
    dataset: Dataset
    if source.dataset == "front3d":
        dataset = open_front3d(source.front3d, classes, source.density, source.val_share, data_seed)
    else:
        dataset = GeneratedRooms(source, classes, data_seed)
    labelling = Labelling(classes, "oriented")
    with fresh(SOURCE):
        jobs = shard_jobs(dataset.items(), SOURCE)
        skipped = parallel_map(partial(write_rooms, dataset, labelling), jobs, "sample_source", "shards")
        say_skipped(source.dataset, sum(skipped, Counter()))
        for split in ("train", "val"):
            if not (SOURCE / split).exists():
                raise OhdaError(
                    f"{source.dataset} gave no usable room for its {split} split. Register more houses, or"
                    " change source.val_share or source.front3d.furniture in params.yaml."
                )
        rooms = (room for shard in open_shards(SOURCE / "train")[:_BANK_SHARDS] for room in shard.scenes())
        write_shard(BANK, collect_objects(rooms, source.bank_size), labelling)


def write_rooms(dataset: Dataset, labelling: Labelling, job: Job) -> Counter[str]:
    readings = [dataset.read(item) for item in job.items]
    if rooms := [room for reading in readings for room in reading.scenes]:
        write_shard(job.path, rooms, labelling)
    return sum((reading.skipped for reading in readings), Counter())


if __name__ == "__main__":
    run(main, PARAMS)
