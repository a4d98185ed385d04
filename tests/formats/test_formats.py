"""Files as each version wrote them, and docs/formats.md."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from ohda.datasets import manifest
from ohda.detector import model_file
from ohda.geometry.scene import FLOOR
from ohda.runtime.errors import OhdaError
from ohda.shards import parquet
from tests.formats.make_fixtures import BED, make, proposals

HERE = Path(__file__).resolve().parent
FORMATS = {
    "shard.parquet": (parquet, parquet.Shard),
    "model.safetensors": (model_file, lambda path: model_file.load_model(path, torch.device("cpu"))),
    "manifest.json": (manifest, manifest.read_manifest),
}


def opened(path):
    return FORMATS[path.name][1](path)


@pytest.fixture(params=sorted(HERE.glob("v*")), ids=lambda folder: folder.name)
def kept(request):
    return request.param


@pytest.mark.parametrize("name", FORMATS)
def test_the_current_version_is_kept_too(name):
    assert (HERE / f"v{FORMATS[name][0].FORMAT_VERSION}" / name).is_file()


def test_a_kept_shard_opens(kept):
    shard = opened(kept / "shard.parquet")
    (room,) = shard.scenes()
    assert shard.labelling == parquet.Labelling(["bed", "chair"], "oriented")
    assert (room.id, room.boxes.array.tolist(), room.boxes.label.tolist()) == ("room#0", [BED], ["bed"])
    assert room.points[room.instance == FLOOR, 2].tolist() == [0] * 16
    assert (np.abs(room.points[room.instance == 0] - BED[:3]) <= np.divide(BED[3:6], 2)).sum() == 48 * 3
    assert shard.orders().shape == (1, 2, 32)


def test_a_kept_model_proposes_what_it_did(kept):
    found = proposals(opened(kept / "model.safetensors"), opened(kept / "shard.parquet"))
    np.testing.assert_allclose(
        found, json.loads((kept / "proposals.json").read_bytes()), rtol=1e-3, atol=1e-4
    )


def test_a_kept_manifest_opens(kept):
    files = {"scene0000_00_vert.npy": (6, hashlib.sha256(b"points").hexdigest())}
    assert opened(kept / "manifest.json") == manifest.Manifest("votenet", files, ["scene0001_00"])


@pytest.mark.parametrize("name", FORMATS)
def test_a_newer_version_is_refused(tmp_path, monkeypatch, name):
    make(tmp_path)
    module, _ = FORMATS[name]
    monkeypatch.setattr(module, "FORMAT_VERSION", module.FORMAT_VERSION - 1)
    with pytest.raises(OhdaError, match=rf"{name} has .*format .*(Upgrade|Update) ohda"):
        opened(tmp_path / name)


def test_a_flipped_bit_never_changes_what_a_shard_gives(tmp_path):
    def content(path):
        shard = opened(path)
        scenes = [(one.id, one.points.tobytes(), one.boxes.array.tobytes()) for one in shard.scenes()]
        return scenes, shard.orders().tobytes()

    whole, path, refused = HERE / "v1/shard.parquet", tmp_path / "shard.parquet", 0
    for place in range(0, whole.stat().st_size, 13):
        damaged = bytearray(whole.read_bytes())
        damaged[place] ^= 4
        path.write_bytes(damaged)
        try:
            assert content(path) == content(whole)
        except OhdaError:
            refused += 1
    assert refused


def test_the_documented_way_to_read_a_shard_needs_only_pyarrow(tmp_path):
    (example,) = re.findall(r"```python\n(.+?)```", (HERE.parents[1] / "docs/formats.md").read_text(), re.S)
    (path := tmp_path / "data/augmented/val/00000-000.parquet").parent.mkdir(parents=True)
    shutil.copy(HERE / "v1/shard.parquet", path)
    alone = "import sys; sys.modules.update(ohda=None, numpy=None, pandas=None)\n"
    printed = subprocess.check_output([sys.executable, "-c", alone + example], cwd=tmp_path, text=True)
    assert printed.splitlines() == ["room#0: 64 points", f"  bed: 48 points in the oriented box {BED}"]
