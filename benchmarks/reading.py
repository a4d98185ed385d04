"""Reading a dataset of any size, made of links to a sample. `python -m benchmarks.reading NAME SAMPLE COUNT`

SAMPLE holds a few of ScanNet's raw scans, SUN RGB-D's frame folders, or 3D-FRONT's houses with their models.
The commands run as a user would run them, start-up included, under the paper's preset or `--preset`. One item
is cut short, to show that it is named and counted.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from ruamel.yaml import YAML
from scipy.io import savemat

from ohda.datasets.sunrgbd.facts import BENCHMARK_LABELS
from ohda.params.load import SHIPPED_PARAMS, SHIPPED_PROJECT
from ohda.params.presets import apply_preset

_SCANNET_ROOMS = 707


def link_scannet(sample: Path, copy: Path, count: int) -> Path:
    """Like its siblings, returns one item's largest file."""
    for number, scan in zip(range(count), cycle(sorted(sample.glob("**/scene????_??")))):
        rescan, room = divmod(number, _SCANNET_ROOMS)
        name = f"scene{room:04d}_{rescan:02d}"
        for file in scan.iterdir():
            _link(file, copy / name / file.name.replace(scan.name, name))
    return copy / name / f"{name}_vh_clean_2.ply"


def link_sunrgbd(sample: Path, copy: Path, count: int) -> Path:
    """In the official layout, with made-up metadata."""
    boxes = [(label, [0.0, 3, 0], [0.5] * 3, [0.0, 1, 0]) for label in BENCHMARK_LABELS[:6]]
    objects = np.array(boxes, [(key, object) for key in ("classname", "centroid", "coeffs", "orientation")])
    records = []
    for number, frame in zip(range(count), cycle(sorted(sample.glob("*/intrinsics.txt")))):
        name = f"SUNRGBD/kv1/NYUdata/{number}/depth/0.png"
        _link(next(frame.parent.glob("depth/*.png")), copy / name)
        records.append((name, np.loadtxt(frame).reshape(3, 3), np.eye(3), objects))
    fields = [(key, object) for key in ("depthpath", "K", "Rtilt", "groundtruth3DBB")]
    savemat(copy / "SUNRGBDMeta.mat", {"SUNRGBDMeta": np.array(records, fields)})
    return copy / name


def link_front3d(sample: Path, copy: Path, count: int) -> Path:
    for models in sample.glob("3D-FUTURE-model*"):
        _link(models, copy / models.name)
    for number, house in zip(range(count), cycle(sorted(sample.glob("3D-FRONT/*.json")))):
        _link(house, last := copy / f"3D-FRONT/{number}.json")
    return last


DATASETS = {
    "scannet": (link_scannet, "paper-scannet", "target", "prepare_target"),
    "sunrgbd": (link_sunrgbd, "paper-sunrgbd", "target", "prepare_target"),
    "front3d": (link_front3d, "paper-scannet", "source", "sample_source"),
}


def main(name: str, sample: Path, count: int, preset: str | None, register_only: bool) -> None:
    link, papers_preset, section, stage = DATASETS[name]
    with TemporaryDirectory() as folder:
        project = Path(folder)
        damaged = link(sample.resolve(), project / "raw", count)
        start = damaged.read_bytes()[:1000]
        damaged.unlink()
        damaged.write_bytes(start)

        params_file = Path(shutil.copy(SHIPPED_PARAMS, project))
        apply_preset(preset or papers_preset, params_file)
        params = YAML().load(params_file)
        params[section]["dataset"] = name
        if name == "sunrgbd" and count <= 5050:  # all of them would be validation frames
            params["target"]["val"] = "all"
        YAML().dump(params, params_file)
        _measure(project, "ohda", "data", "add", name, "raw")
        if not register_only:
            _measure(project, f"stages.{stage}")
            # By name and size, since `target.val: all` stores each shard twice.
            shards = {(file.name, file.stat().st_size) for file in project.glob("data/*/*/*.parquet")}
            print(f"shards: {sum(size for _, size in shards) / 1e6:,.0f} MB")


def _link(original: Path, link: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(original)


def _measure(project: Path, *command: str) -> None:
    start = time.perf_counter()
    environment = os.environ | {"PYTHONPATH": str(SHIPPED_PROJECT)}
    process = subprocess.Popen([sys.executable, "-m", *command], cwd=project, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed.")
    print(
        f"{' '.join(command)}: {usage.ru_utime + usage.ru_stime:.1f} CPU seconds in"
        f" {time.perf_counter() - start:.1f} s; the largest process took {usage.ru_maxrss / 1024:.0f} MiB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=DATASETS)
    parser.add_argument("sample", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("--preset")
    parser.add_argument("--register-only", action="store_true")
    main(**vars(parser.parse_args()))
