"""Evaluating and detecting on a GPU, each from raw points to the result."""

from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

from benchmarks.inputs import STORED, Scans
from benchmarks.timing import Row, median_ms
from ohda.detector.decoding import VOTENET_PROTOCOL
from ohda.detector.detector import Detector
from ohda.detector.votenet import VoteNet
from ohda.evaluation.average_precision import average_precision
from ohda.evaluation.detections import detect_in_shards
from ohda.runtime.machine import workers
from ohda.shards.jobs import ITEMS_PER_SHARD
from ohda.shards.parquet import Shard
from ohda.shards.sampling import write_sampled_shard

_SCENES = 312  # ScanNet's validation split


def gpu_evaluate(scans: Scans, network: VoteNet) -> Row:
    """Sampling runs on all cores, as in `prepare_target`. The time includes writing and reading shards."""
    scenes, stored = scans.repeated(_SCENES), STORED.model_copy(update={"orders": 1})
    labels = {scene.id: scene.boxes for scene in scenes}

    def write(start: int) -> Shard:
        path = Path(scans.folder, f"evaluate-{start}.parquet")
        write_sampled_shard(
            path, scenes[start : start + ITEMS_PER_SHARD], scans.labelling, stored, data_seed=0
        )
        return Shard(path)

    def prepare() -> list[Shard]:
        with ThreadPoolExecutor(workers()) as pool:
            return list(pool.map(write, range(0, _SCENES, ITEMS_PER_SHARD)))

    shards = prepare()
    found = detect_in_shards(network, shards, VOTENET_PROTOCOL, "evaluate")
    parts = {
        "sampling_ms": prepare,
        "detection_ms": lambda: detect_in_shards(network, shards, VOTENET_PROTOCOL, "evaluate"),
        "ap_ms": lambda: average_precision(found, labels),
    }
    notes = {name: median_ms(work, seconds=0) / _SCENES for name, work in parts.items()}
    return Row("gpu_evaluate", sum(notes.values()), 480, "facebookresearch/votenet, H100, quoted", 160, notes)


def gpu_detect(scans: Scans, network: VoteNet) -> Row:
    detector, rooms = Detector(network), cycle(scans.scenes)
    ours = median_ms(lambda: detector.detect(next(rooms).points, as_is=True))
    return Row("gpu_detect", ours, 24, "the forward pass on OpenPCDet's kernels, H100, quoted", 3)
