"""Scans to shards of points. Their labels go to a separate output, which `adapt` never depends on."""

import shutil
from collections import Counter
from functools import partial

from ohda.datasets.dataset import Dataset, Split
from ohda.datasets.generated import SimulatedScans
from ohda.datasets.omissions import Omissions
from ohda.datasets.registry import open_scannet, open_scans, open_sunrgbd
from ohda.datasets.scans import ScansReader
from ohda.geometry.boxes import Boxes
from ohda.geometry.boxes_json import write_boxes
from ohda.geometry.room_scan import check_room_scan
from ohda.geometry.scene import Scene
from ohda.params.section import BoxConvention
from ohda.params.stored import Stored
from ohda.params.target import Target
from ohda.runtime.errors import OhdaError, about
from ohda.shards.jobs import Job, run_jobs, shard_jobs
from ohda.shards.parquet import Labelling
from ohda.shards.sampling import write_sampled_shard
from stages.paths import TARGET_LABELS, TARGET_POINTS
from stages.running import drafted, fresh, run

PARAMS = ("target", "classes", "boxes", "data_seed")


def main(target: Target, classes: list[str], boxes: BoxConvention, data_seed: int) -> None:
    dataset: Dataset
    if target.dataset == "scannet":
        dataset = open_scannet(classes)
    elif target.dataset == "sunrgbd":
        dataset = open_sunrgbd(target.sunrgbd, classes)
    elif target.dataset == "scans":
        dataset = open_scans(target.scans, classes, boxes)
    else:
        dataset = SimulatedScans(target.simulated, classes, boxes, data_seed)
    write = partial(write_scans, dataset, Labelling(classes, boxes), target.stored, data_seed)
    labels: dict[Split, dict[str, Boxes]] = {"train": {}, "val": {}}
    omissions = Omissions()
    with fresh(TARGET_LABELS), drafted(TARGET_POINTS) as folder:
        jobs = shard_jobs(_splits(dataset, target), folder)
        for (found, left_out), job in zip(run_jobs(write, jobs, "prepare_target"), jobs, strict=True):
            labels[job.split] |= found
            omissions += left_out
        omissions.report(target.dataset, sum(len(job.items) for job in jobs))
        if all(job.split == "train" for job in jobs):
            labels["val"] = labels["train"]
            shutil.copytree(folder / "train", folder / "val", dirs_exist_ok=True)
        for split, scans in labels.items():
            if not scans:
                raise OhdaError(
                    f"{target.dataset} has no readable scan in its {split} split. Mend those above."
                )
            if isinstance(dataset, ScansReader):
                scans = {id: labelled for id, labelled in scans.items() if dataset.is_labelled(id)}
            write_boxes(TARGET_LABELS / f"{split}.json", scans)


def _splits(dataset: Dataset, target: Target) -> dict[Split, list[str]]:
    if isinstance(dataset, ScansReader):
        return dataset.splits(transductive=target.val == "all")
    items = dataset.items()
    if target.val == "all":
        return {"train": items["train"] + items["val"]}
    if not (items["train"] and items["val"]):
        lacking = "validation" if items["train"] else "training"
        raise OhdaError(
            f"data/manifests/{target.dataset}.json lists no {lacking} scan. Register a folder with both"
            " official splits, or set target.val: all to adapt to every scan and score any labels they have."
        )
    return items


def write_scans(
    dataset: Dataset, labelling: Labelling, stored: Stored, data_seed: int, job: Job
) -> tuple[dict[str, Boxes], Omissions]:
    unlabelled, labels, omissions = [], {}, Omissions()
    for item in job.items:
        for scan in omissions.scenes(dataset, item):
            with omissions.reading(item), about(scan.id):
                points = check_room_scan(scan.points)
                omissions.skipped += Counter(
                    {"points far outside their room": len(scan.points) - len(points)}
                )
                unlabelled.append(Scene.from_scan(scan.id, points, Boxes.of()))
                labels[scan.id] = scan.boxes
    write_sampled_shard(job.path, unlabelled, labelling, stored, data_seed)
    return labels, omissions


if __name__ == "__main__":
    run(main, PARAMS)
