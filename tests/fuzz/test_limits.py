"""Each stated limit, at its real value, with less memory than the input would take."""

import json
import os
import struct
import zipfile

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

import ohda
from ohda.cli.inspect import inspect
from ohda.datasets.registry import register
from ohda.detector.model_file import load_model, save_model
from ohda.detector.votenet_import import import_votenet
from ohda.geometry.boxes import Boxes
from ohda.runtime.errors import OhdaError
from tests.datasets import test_scannet as scannet
from tests.datasets import test_sunrgbd as sunrgbd

GIB, CPU = 2**30, torch.device("cpu")


@pytest.fixture
def refused(cap_memory):
    def refused(complaint, read, *arguments):
        cap_memory(GIB // 2)
        with pytest.raises(OhdaError, match=complaint):
            read(*arguments)

    return refused


@pytest.mark.parametrize(
    ("name", "limit", "read"),
    [
        ("scan.ply", 8, ohda.read_scan),
        ("scan.ply", 8, lambda path: register("scans", path.parent)),
        ("boxes.json", 1, lambda path: ohda.score(path, path)),
        ("model.safetensors", 1, lambda path: load_model(path, CPU)),
        ("weights.pth", 1, import_votenet),
        ("scene0000_00_vert.npy", 1, lambda path: inspect("scannet", path.parent)),
    ],
)
def test_a_large_file(refused, tmp_path, name, limit, read):
    (path := tmp_path / name).touch()
    os.truncate(path, limit * GIB + 1)
    refused(f"{name} is over the limit of {limit} GiB", read, path)


def test_a_file_that_never_ends(refused, tmp_path):
    os.mkfifo(tmp_path / "scene0000_00_vert.npy")
    refused("vert.npy is not a file", inspect, "scannet", tmp_path)


def write_swollen_archive(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("pc.npy", b"")
        archive.getinfo("pc.npy").file_size = GIB + 1


def write_swollen_matrix(path):
    shape = struct.pack("<ii", *sunrgbd.cloud().shape)
    path.write_bytes(path.read_bytes().replace(shape, struct.pack("<ii", 2**28, 6), 1))


@pytest.mark.parametrize(
    ("write", "pattern", "swell"),
    [
        (sunrgbd.write_votenet, "*.npz", write_swollen_archive),
        (sunrgbd.write_matlab, "*.mat", write_swollen_matrix),
        (sunrgbd.write_official, "*.png", Image.new("I;16", (4097, 4096)).save),
    ],
)
def test_a_small_file_that_unpacks_to_a_large_one(refused, tmp_path, write, pattern, swell):
    write(tmp_path)
    swell(path := next(tmp_path.rglob(pattern)))
    refused(f"{path.name} .*over the limit", inspect, "sunrgbd", tmp_path)


def test_a_checkpoint_that_unpacks_to_a_large_one(tmp_path):
    write_swollen_archive(tmp_path / "weights.npz")
    with pytest.raises(OhdaError) as refusal:
        import_votenet(tmp_path / "weights.npz")
    assert "over the limit of 1 GiB" in str(refusal.value.__cause__)


def test_too_many_labels(refused, tmp_path):
    scannet.write_votenet(tmp_path)
    np.save(next(tmp_path.rglob("*_bbox.npy")), [[place, 0, 0, 1, 1, 1, 5] for place in range(2001)])
    refused("boxes, over the limit of 2,000", inspect, "scannet", tmp_path)


@pytest.mark.filterwarnings("ignore:overflow")
def test_a_point_that_float32_cannot_hold(refused, tmp_path):
    scannet.write_votenet(tmp_path)
    points = np.load(path := next(tmp_path.rglob("*_vert.npy"))).astype(float)
    points[0, 0] = 1e300
    np.save(path, points)
    refused("far beyond any room", inspect, "scannet", tmp_path)


def test_too_many_boxes_to_score(refused):
    scenes = {"hall": Boxes.of(np.ones((15_000, 7)), ["chair"] * 15_000)}
    refused("'hall' has 15,000 predicted .* over the limit", ohda.score, scenes, scenes)


@pytest.mark.parametrize("key", ["points", "seed_width", "head_width", "vote_neighbours", "iou_grid"])
def test_a_model_that_asks_for_a_huge_network(cap_memory, tmp_path, make_network, key):
    network = make_network()
    header = network.spec.model_dump() | {"version": 1}
    header["network"][key] = 2**21
    save_file(network.state_dict(), tmp_path / "model", {"ohda": json.dumps(header)})
    cap_memory(GIB // 2)
    with pytest.raises(OhdaError) as refusal:
        load_model(tmp_path / "model", CPU)
    assert f"network.{key}" in str(refusal.value.__cause__)


def test_a_model_with_a_weight_that_is_not_finite(refused, tmp_path, make_network):
    network = make_network()
    network.output.bias.data[0] = torch.nan
    save_model(network, tmp_path / "model")
    refused("weights that are not finite", load_model, tmp_path / "model", CPU)
