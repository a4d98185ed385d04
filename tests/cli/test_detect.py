import json
import subprocess
import sys

import numpy as np
import pytest
import torch
import trimesh

import ohda
from ohda.detector.model_file import save_model
from ohda.geometry.boxes_json import parse_boxes


@pytest.fixture
def model(tmp_path, make_network):
    save_model(make_network(), tmp_path / "model.safetensors")
    return tmp_path / "model.safetensors"


def ply(path, points):
    trimesh.PointCloud(points).export(path)
    return path


def test_the_command_prints_what_python_returns(tmp_path, ohda_command, model, scans):
    path = ply(tmp_path / "room.ply", scans[0].points)
    status, out, _ = ohda_command("detect", path, "--model", model, "--as-is", "--all", "--json")
    (scene,) = json.loads(out)["scenes"]
    expected = ohda.Detector.load(model).detect(ohda.read_scan(path), all=True)
    assert status == 0 and len(expected) > 0 and (scene["id"], scene["up"]) == ("room", [0, 0, 1])
    np.testing.assert_allclose(parse_boxes(json.loads(out), "out")["room"].array, expected.array, atol=1e-4)
    np.testing.assert_allclose([box["corners"] for box in scene["boxes"]], expected.corners(), atol=1e-4)


def test_boxes_follow_a_scan_to_survey_coordinates_and_ignore_stray_points(model, scans):
    detector, points, shift = (
        ohda.Detector.load(model),
        scans[0].points.astype(float),
        np.array([5e5, 4e6, 300]),
    )
    near = detector.detect(torch.from_numpy(points), all=True)
    far = detector.detect(np.vstack([points + shift, [[np.nan, 0, 0], [1e30, 0, 0]]]), all=True)
    np.testing.assert_allclose(far.center - shift, near.center, atol=1e-3)


def test_finding_nothing_is_said_and_is_no_error(tmp_path, ohda_command, model, scans):
    path = ply(tmp_path / "room.ply", scans[0].points)
    assert ohda_command("detect", path, "--model", model, "--as-is")[:2] == (0, "room: no boxes\n")


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [(lambda points: points[:500], "too sparse"), (lambda points: points * 1000, "metres")],
)
def test_a_bad_scan_is_named_and_spares_the_others(tmp_path, ohda_command, model, scans, spoil, complaint):
    paths = ply(tmp_path / "bad.ply", spoil(scans[0].points)), ply(tmp_path / "good.ply", scans[0].points)
    status, out, error = ohda_command("detect", *paths, "--model", model, "--as-is", "--json")
    assert status == 1 and f"{paths[0]}: " in error and complaint in error
    assert [scene["id"] for scene in json.loads(out)["scenes"]] == ["good"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [(["a.ply"], "--as-is"), (["x/a.ply", "y/a.ply", "--as-is"], "2 files are named")],
)
def test_ambiguous_requests_are_refused(ohda_command, arguments, complaint):
    status, _, error = ohda_command("detect", *arguments)
    assert status == 1 and complaint in error


@pytest.mark.parametrize("points", ["room.ply", [[0, 0, 0], [0]], np.zeros((2000, 6))])
def test_python_callers_get_our_error(model, points):
    with pytest.raises(ohda.OhdaError, match="the points"):
        ohda.Detector.load(model).detect(points)


def test_help_imports_nothing_heavy():
    code = "import sys, ohda.cli.main; print({'torch', 'numba', 'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_reference_weights_find_the_furniture_they_were_trained_on(tmp_path, ohda_command, shared):
    folder, model = shared / "samples/scannet/votenet", tmp_path / "model"
    ohda_command("import-votenet", shared / "reference/votenet/weights.npz", "--out", model)
    paths = [
        ply(tmp_path / f"{file.name[:12]}.ply", np.load(file)[:, :3]) for file in folder.glob("*_vert.npy")
    ]
    found = json.loads(ohda_command("detect", *paths, "--model", model, "--all", "--as-is", "--json")[1])
    classes = ohda.score(found, json.loads(ohda_command("inspect", "scannet", folder, "--json")[1]))[
        "classes"
    ]
    del classes["nightstand"]  # which the reference does not know
    assert len(classes) == 8 and np.mean([row["ap25"] for row in classes.values()]) >= 85
