"""Registering, opening and inspecting, as users do it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from ohda.cli.main import app
from ohda.datasets.manifest import MANIFESTS, manifest_path
from ohda.datasets.registry import open_scannet
from ohda.params.load import SHIPPED_PARAMS
from ohda.runtime.errors import OhdaError

REPOSITORY = SHIPPED_PARAMS.parent
SCAN = "scene0000_00"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    folder.mkdir()
    shutil.copy(SHIPPED_PARAMS, folder)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("OHDA_WORKERS", "1")
    for name in ("DVC_ROOT", "OHDA_DATA_SCANNET"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "my [bold]data" / "scannet_train_detection_data"
    folder.mkdir(parents=True)
    for scan in (SCAN, "scene0011_00"):
        np.save(folder / f"{scan}_vert.npy", [[0.0, 0, 0], [1, 2, 3]])
        np.save(folder / f"{scan}_bbox.npy", [[0.5, 1, 1.5, 1, 2, 3, 4], [0, 0, 0, 1, 1, 1, 33]])
    np.save(folder / "scene0707_00_vert.npy", [[0.0, 0, 0]])
    (folder / "notes.txt").write_text("not read")
    return folder


def ohda(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_registered_data_opens_and_is_listed(data):
    assert "skipped test scans" in ohda("data", "add", "scannet", os.path.relpath(data.parent)).stderr
    dataset = open_scannet(["bed"])
    assert dataset.items() == {"train": [SCAN], "val": ["scene0011_00"]}
    assert list(dataset.read(SCAN).scenes[0].boxes.label) == ["bed"]
    assert json.loads(Path("ohda.local.json").read_bytes()) == {"data_scannet": str(data)}
    assert ohda("data", "list").stdout == f"scannet    votenet layout, 4 files, 832 bytes, {data}\n"


def test_a_copy_elsewhere_gives_the_same_manifest(data, tmp_path):
    ohda("data", "add", "scannet", data.parent)
    first = manifest_path("scannet").read_bytes()
    copy = shutil.copytree(data, tmp_path / "copy", copy_function=shutil.copyfile)
    (copy / "notes.txt").unlink()
    ohda("data", "add", "scannet", copy)
    assert manifest_path("scannet").read_bytes() == first


def test_a_failed_add_changes_nothing(data, project, tmp_path):
    ohda("data", "add", "scannet", data)
    before = contents(project)
    copy = shutil.copytree(data, tmp_path / "copy")
    os.truncate(copy / f"{SCAN}_vert.npy", 140)
    for name, path, message in [
        ("scannet", copy, "cut short"),
        ("scannet", tmp_path / "absent", "does not exist"),
        ("scannet", data / "notes.txt", "is a file"),
        ("front3d", data, "no front3d data in a known layout"),
        ("scanet", data, "front3d, furniture, scannet"),
    ]:
        with pytest.raises(OhdaError, match=message):
            ohda("data", "add", name, path)
    assert contents(project) == before


def test_no_manifest_is_written_if_the_folder_cannot_be_recorded(data):
    Path("ohda.local.json").write_text("{")
    with pytest.raises(OhdaError, match=r"ohda\.local\.json"):
        ohda("data", "add", "scannet", data)
    assert not contents(MANIFESTS)


def test_outside_a_project_only_inspect_works(data):
    Path("params.yaml").unlink()
    for arguments in (["add", "scannet", data], ["list"]):
        with pytest.raises(OhdaError, match="not an ohda project"):
            ohda("data", *arguments)
    lines = [line.split() for line in ohda("inspect", "scannet", data).stdout.splitlines()]
    assert all(line in lines for line in (["2", "scenes"], ["4", "points"], ["2", "bed"], ["0", "sofa"]))


def test_changed_and_missing_files_are_noticed_and_new_ones_ignored(data):
    ohda("data", "add", "scannet", data)
    np.save(data / f"{SCAN}_vert.npy", [[0.0, 0, 0], [1, 2, 4]])
    (data / "scene0011_00_bbox.npy").rename(data / "scene0001_00_bbox.npy")
    dataset = open_scannet(["bed"])
    assert dataset.items()["train"] == [SCAN]
    with pytest.raises(OhdaError, match=r"00_vert\.npy has changed.*ohda data add scannet"):
        dataset.read(SCAN)
    with pytest.raises(OhdaError, match=r"00_bbox\.npy has gone missing.*ohda data add scannet"):
        dataset.read("scene0011_00")


def test_a_colleague_is_told_how_to_name_their_copy(data, tmp_path, monkeypatch):
    with pytest.raises(OhdaError, match=r"not registered.*`ohda data add scannet PATH`"):
        open_scannet(["bed"])
    ohda("data", "add", "scannet", data)
    Path("ohda.local.json").unlink()
    with pytest.raises(OhdaError, match=r"this machine has no folder.*OHDA_DATA_SCANNET"):
        open_scannet(["bed"])
    assert "not on this machine" in ohda("data", "list").stdout
    monkeypatch.setenv("OHDA_DATA_SCANNET", str(tmp_path / "unmounted"))
    with pytest.raises(OhdaError, match="unmounted lacks"):
        open_scannet(["bed"])
    assert "OHDA_DATA_SCANNET is set" in ohda("data", "add", "scannet", data).stderr
    monkeypatch.setenv("OHDA_DATA_SCANNET", str(data.parent))
    assert len(open_scannet(["bed"]).read(SCAN).scenes) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "format version 2.*Update ohda"),
        ({"layout": "pointcept"}, "unknown layout"),
        ({"layout": None}, "not registered"),
        ({"files": []}, "not a valid manifest"),
        ({"files": {"../other.npy": {"size": 1, "sha256": "0"}}}, "leads outside"),
    ],
)
def test_unusable_manifests_are_refused(data, change, message):
    ohda("data", "add", "scannet", data)
    path = manifest_path("scannet")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(OhdaError, match=message):
        open_scannet(["bed"])


def test_every_dataset_has_a_manifest_for_dvc_to_depend_on():
    names = {path.stem for path in (REPOSITORY / MANIFESTS).glob("*.json")}
    assert names >= {"generated", "simulated", "front3d", "scannet", "sunrgbd", "scans", "furniture"}


def test_inspect_prints_only_json_from_several_workers_and_needs_no_torch(data):
    program = "import sys; sys.modules['torch'] = None; from ohda.cli.main import main; main()"
    result = subprocess.run(
        [sys.executable, "-c", program, "inspect", "scannet", data, "--json"],
        env=os.environ | {"OHDA_WORKERS": "2", "PYTHONPATH": str(REPOSITORY)},
        capture_output=True,
        check=True,
    )
    document = json.loads(result.stdout)
    bed = {"label": "bed", "center": [0.5, 1, 1.5], "size": [1, 2, 3], "yaw": 0}
    assert document["scenes"][0] == {
        "id": SCAN,
        "points": 2,
        "bounds": [[0, 0, 0], [1, 2, 3]],
        "boxes": [bed],
    }
    assert list(document["skipped"].values()) == [1]
    assert result.stderr.count(b"no nightstands") == 1
