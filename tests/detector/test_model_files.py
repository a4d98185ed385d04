import math
import os

import numpy as np
import pytest
import torch

from ohda.detector import model_file
from ohda.detector.model_file import load_model, save_model
from ohda.detector.votenet import VoteNet
from ohda.detector.votenet_heads import SCANNET, SUNRGBD
from ohda.detector.votenet_import import import_votenet, reference_layers
from ohda.runtime.errors import OhdaError
from ohda.shards.batch import Clouds

CPU = torch.device("cpu")


def test_a_model_comes_back_whole_and_always_as_the_same_bytes(tmp_path, make_network):
    network = make_network("oriented")
    save_model(network, tmp_path / "a")
    loaded = load_model(tmp_path / "a", CPU)
    save_model(loaded, tmp_path / "b")
    assert loaded.spec == network.spec
    torch.testing.assert_close(loaded.state_dict(), network.state_dict(), rtol=0, atol=0)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_missing_newer_and_cut_models_are_refused(tmp_path, make_network, monkeypatch):
    path = tmp_path / "model"
    with pytest.raises(OhdaError, match="is not a file"):
        load_model(path, CPU)
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "FORMAT_VERSION", model_file.FORMAT_VERSION + 1)
        save_model(make_network(), path)
    with pytest.raises(OhdaError, match="newer ohda"):
        load_model(path, CPU)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(OhdaError, match="not a whole ohda model"):
        load_model(path, CPU)


def as_reference(network):
    """The network's weights under the reference's names and shapes."""
    ours, theirs = network.state_dict(), {}
    for name, (convolution, norm) in reference_layers().items():
        theirs[f"{convolution}.weight"] = ours[f"{name}.linear.weight"][..., None]
        theirs |= {
            f"{norm}.{part}": value for part, value in network.get_submodule(name).norm.state_dict().items()
        }
    for name, prefix in (("vote", "vgen"), ("output", "pnet")):
        theirs[f"{prefix}.conv3.weight"] = ours[f"{name}.weight"][..., None]
        theirs[f"{prefix}.conv3.bias"] = ours[f"{name}.bias"]
    return theirs


@pytest.mark.parametrize("name", ["checkpoint.tar", "weights.pth", "WEIGHTS.NPZ"])
def test_each_kind_of_checkpoint_is_imported(tmp_path, ohda_command, name):
    network, path = VoteNet(SCANNET), tmp_path / name
    weights = as_reference(network)
    with path.open("wb") as file:
        if name.endswith("NPZ"):
            np.savez(file, **{key: value.numpy() for key, value in weights.items()})
        elif name.endswith("pth"):
            torch.save({f"module.{key}": value for key, value in weights.items()}, file)
        else:
            torch.save({"epoch": 180, "loss": torch.tensor(1.0), "model_state_dict": weights}, file)
    assert ohda_command("import-votenet", path, "--out", tmp_path / "model")[0] == 0
    torch.testing.assert_close(load_model(tmp_path / "model", CPU).state_dict(), network.state_dict())


@torch.no_grad()
def test_clockwise_headings_are_turned_round(tmp_path):
    torch.manual_seed(0)
    clockwise = VoteNet(SUNRGBD).eval()
    torch.save(as_reference(clockwise), tmp_path / "weights.pth")
    imported = import_votenet(tmp_path / "weights.pth")
    points = 4 * torch.rand(1, 2048, 3)
    clouds = Clouds(points, points[..., 2], torch.arange(2048)[None])
    theirs, ours = (network.boxes(network(clouds)) for network in (clockwise, imported))
    assert theirs[..., 6].sin().abs().max() > 0.01
    torch.testing.assert_close(ours[..., :6], theirs[..., :6])
    assert ((ours[..., 6] + theirs[..., 6] + 1) % (2 * math.pi) - 1).abs().max() < 1e-5


def test_a_checkpoint_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"model_state_dict": Trap()}, tmp_path / "checkpoint.tar")
    with pytest.raises(OhdaError, match="could run code"):
        import_votenet(tmp_path / "checkpoint.tar")
    assert not (tmp_path / "ran").exists()


def test_other_networks_are_refused(tmp_path):
    torch.save(torch.nn.Linear(2, 2).state_dict(), tmp_path / "weights.pth")
    with pytest.raises(OhdaError, match="does not have the layers"):
        import_votenet(tmp_path / "weights.pth")


@pytest.mark.parametrize(("out", "cause"), [(".", "is a folder"), ("weights.pth/model", "cannot be written")])
def test_a_place_that_cannot_be_written_is_named(tmp_path, monkeypatch, ohda_command, out, cause):
    monkeypatch.chdir(tmp_path)
    torch.save(as_reference(VoteNet(SCANNET)), "weights.pth")
    status, _, error = ohda_command("import-votenet", "weights.pth", "--out", out)
    assert status == 1 and error.startswith(f"error: {out} {cause}")
