"""`ohda detect` from command to result, on a room and on 20 million points.

Alone: `python -m benchmarks.scans [MODEL]`.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import trimesh

from benchmarks.timing import Row
from ohda.datasets.generator.rooms import generate_room
from ohda.datasets.generator.style import SOURCE
from ohda.shipped.paths import SHIPPED_MODEL

_MANY = 20_000_000
_FLOOR = (5, 4)  # rooms
# A child's peak memory starts from its parent's, so a small process in between runs the command.
_MEASURED = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-c", "from ohda.cli.main import main; main()", *sys.argv[1:]],
               stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9)
"""


def cpu_detect(folder: Path, model: Path = SHIPPED_MODEL) -> Iterator[Row]:
    path = folder / "scan.ply"
    room = _room(200_000)
    trimesh.PointCloud(room).export(path)
    _detect("", path, model, {})  # numba compiles on the first run after installing
    yield _detect("cpu_detect_room", path, model, {"limit_ms": 5000})

    limits = {"limit_ms": 60_000, "limit_gb": 4.0}
    trimesh.PointCloud(_room(_MANY)).export(path)
    yield _detect("cpu_detect_20_million[one room]", path, model, limits)
    room = _room(_MANY // (_FLOOR[0] * _FLOOR[1]))
    pitch = np.ptp(room, axis=0) + 0.2
    trimesh.PointCloud(np.vstack([room + pitch * [x, y, 0] for x, y in np.ndindex(_FLOOR)])).export(path)
    yield _detect("cpu_detect_20_million[20 rooms]", path, model, limits)


def _room(count: int) -> np.ndarray:
    """Up to a million points of surface, and noisy copies of them."""
    rng = np.random.default_rng(0)
    sparse = generate_room("room", SOURCE, 100, np.random.default_rng(0))
    density = 100 * min(count, 1_000_000) / len(sparse.points)
    points = np.resize(generate_room("room", SOURCE, density, np.random.default_rng(0)).points, (count, 3))
    return points + 0.003 * rng.standard_normal((count, 3), np.float32)


def _detect(name: str, scan: Path, model: Path, limits: dict[str, float]) -> Row:
    command = [sys.executable, "-c", _MEASURED, "detect", str(scan), "--model", str(model), "--json"]
    start = time.perf_counter()
    used = subprocess.check_output(command, text=True, env=os.environ | {"OHDA_DEVICE": "cpu"})
    elapsed = time.perf_counter() - start
    cpu_s, peak_gb = map(float, used.split())
    return Row(name, 1000 * elapsed, notes={"cpu_s": cpu_s, "peak_gb": peak_gb, **limits})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for row in cpu_detect(Path(scratch), *map(Path, sys.argv[1:2])):
            print(row.name, f"{row.ours_ms:.0f} ms", row.notes)
