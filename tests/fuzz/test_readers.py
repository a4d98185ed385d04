"""A damaged file gives a result or one clear error, within bounded time and memory.

`FUZZ_SECONDS=120 pytest -m slow tests/fuzz` gives each reader that much CPU time.
"""

import itertools
import json
import os
import random
import shutil
import signal
import time
import traceback
from pathlib import Path

import numpy as np
import pytest
import torch

import ohda
from ohda.cli.inspect import inspect
from ohda.datasets.folder import Checksum
from ohda.datasets.manifest import Manifest, read_manifest, write_manifest
from ohda.detector.model_file import load_model
from ohda.detector.votenet import VoteNet
from ohda.detector.votenet_heads import SCANNET
from ohda.detector.votenet_import import import_votenet
from ohda.geometry.boxes_json import write_boxes
from ohda.params.load import load_params
from ohda.runtime.errors import OhdaError
from ohda.shards.feed import Feed
from ohda.shards.parquet import Shard
from tests.datasets import test_front3d as front3d
from tests.datasets import test_furniture as furniture
from tests.datasets import test_scannet as scannet
from tests.datasets import test_sunrgbd as sunrgbd
from tests.datasets.test_front3d import root  # noqa: F401
from tests.detector.test_model_files import as_reference
from tests.fuzz.mutations import mutated

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]

ROUNDS, SECONDS = 200, float(os.environ.get("FUZZ_SECONDS", "0"))
MEMORY, CPU_SECONDS = 2 * 2**30, 30
CPU = torch.device("cpu")
KEPT = Path(__file__).resolve().parents[1] / "formats/v1"


class Hung(BaseException):
    pass


@pytest.fixture
def fuzz(tmp_path, capsys, cap_memory):
    """Damages one file of the folder at a time, and calls `read`."""

    def hung(number, frame):
        raise Hung

    def fuzz(read):
        read()
        files = sorted(file for file in tmp_path.rglob("*") if file.is_file() and file.stat().st_size)
        faults, rounds = {}, itertools.count()
        end = time.process_time() + SECONDS
        cap_memory(MEMORY)
        while (round := next(rounds)) < ROUNDS or time.process_time() < end:
            rng = random.Random(round)
            file = rng.choice(files)
            content = file.read_bytes()
            file.write_bytes(mutated(content, file.suffix, rng))
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
            try:
                read()
            except OhdaError:
                pass
            except (Exception, Hung) as error:
                ours = [
                    frame for frame in traceback.extract_tb(error.__traceback__) if "/ohda/" in frame.filename
                ]
                place = f"{Path(ours[-1].filename).name}:{ours[-1].lineno}" if ours else ""
                faults.setdefault(
                    (place, type(error)), f"round {round}, {file.name}, {place}: {error!r:.200}"
                )
            finally:
                signal.setitimer(signal.ITIMER_PROF, 0)
            file.write_bytes(content)
            capsys.readouterr()
        print(f"{round:,} damaged files")
        assert not faults, "\n".join(faults.values())

    handler = signal.signal(signal.SIGPROF, hung)
    yield fuzz
    signal.signal(signal.SIGPROF, handler)


@pytest.mark.parametrize(
    "write", [scannet.write_raw, scannet.write_votenet, scannet.write_new_infos, scannet.write_old_infos]
)
def test_scannet(fuzz, tmp_path, write):
    write(tmp_path)
    fuzz(lambda: inspect("scannet", tmp_path, True))


@pytest.mark.parametrize("write", sunrgbd.WRITERS)
def test_sunrgbd(fuzz, tmp_path, write):
    write(tmp_path)
    fuzz(lambda: inspect("sunrgbd", tmp_path, True))


@pytest.mark.usefixtures("root")
def test_front3d(fuzz, tmp_path):
    door = front3d.lining("Door", [14, 0, 1], [0.24, 0, 0], [0, 0, 0.9], 2.1, constructid="7")
    for house in "abc":
        front3d.write_house(
            tmp_path, house, Room=[front3d.floor(), front3d.WALL, *3 * [front3d.piece("bed")], *door]
        )
    fuzz(lambda: inspect("front3d", tmp_path, True))


@pytest.mark.parametrize("name", ["chair/a.ply", "chair/a.obj", "chair/a.glb", "free.sh3f"])
def test_furniture(fuzz, tmp_path, name):
    (furniture.write_library if name.endswith("sh3f") else furniture.write_mesh)(tmp_path / name)
    fuzz(lambda: inspect("furniture", tmp_path, True))


def test_boxes(fuzz, tmp_path, scans):
    write_boxes(path := tmp_path / "boxes.json", {scan.id: scan.boxes[:3] for scan in scans[:2]})
    fuzz(lambda: json.dumps(ohda.score(path, path), allow_nan=False))


def test_manifest(fuzz, tmp_path):
    write_manifest(path := tmp_path / "scannet.json", Manifest("raw", {"scan/a.ply": Checksum.of(b"")}))
    fuzz(lambda: read_manifest(path))


def test_params(fuzz, tmp_path, smoke_file):
    (path := tmp_path / "params.yaml").write_bytes(smoke_file.read_bytes())
    fuzz(lambda: load_params(path))


def test_model_file(fuzz, tmp_path):
    path = Path(shutil.copy(KEPT / "model.safetensors", tmp_path))
    fuzz(lambda: load_model(path, CPU))


@pytest.mark.parametrize("name", ["weights.pth", "weights.npz"])
def test_votenet_checkpoint(fuzz, tmp_path, name):
    weights = as_reference(VoteNet(SCANNET))
    torch.save(weights, tmp_path / name) if name.endswith("pth") else np.savez(tmp_path / name, **weights)
    fuzz(lambda: import_votenet(tmp_path / name))


def test_shard(fuzz, tmp_path):
    path = Path(shutil.copy(KEPT / "shard.parquet", tmp_path))
    shape = load_model(KEPT / "model.safetensors", CPU).spec.network

    def read():
        for _, batch in Feed([Shard(path)], shape, CPU).in_order(2):
            assert np.isfinite(batch.clouds.points.numpy()).all()

    fuzz(read)
