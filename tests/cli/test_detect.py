import csv
import json
import subprocess
import sys

import numpy as np
import pytest
import torch
import trimesh
from scipy.spatial.transform import Rotation

import ohda
from ohda.detector import detector as detector_module
from ohda.detector.clouds import clouds_of
from ohda.detector.model_file import save_model
from ohda.geometry.boxes import Boxes
from ohda.geometry.boxes_json import detection_record, parse_boxes
from ohda.geometry.frame import Frame
from ohda.geometry.scene import Scene
from ohda.kernels.box_iou import box_iou
from ohda.kernels.farthest_points import farthest_points
from ohda.runtime.lazy_open3d import import_open3d
from ohda.shards.block import Block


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
    expected = ohda.Detector.load(model).detect(ohda.read_scan(path), all=True, as_is=True)
    assert status == 0 and len(expected) > 0 and (scene["id"], scene["up"]) == ("room", [0, 0, 1])
    np.testing.assert_allclose(parse_boxes(json.loads(out), "out")["room"].array, expected.array, atol=1e-4)
    np.testing.assert_allclose([box["corners"] for box in scene["boxes"]], expected.corners(), atol=1e-4)


POSES = {  # degrees about X and then Z; metres in a unit; a shift
    "+Y up": ([-90, 0], 1, 0),
    "camera axes": ([90, 0], 1, 0),
    "tilted by 5": ([5, 0], 1, 0),
    "tilted by 25": ([25, 0], 1, 0),
    "turned": ([0, 30], 1, 0),
    "millimetres": ([0, 0], 0.001, 0),
    "feet": ([0, 120], 0.3048, 0),
    "survey": ([0, 0], 1, [5e5, 4e6, 300]),
}


def posed(points, pose):
    """The moved points, and the move back."""
    angles, unit, shift = POSES[pose]
    turn = Rotation.from_euler("xz", angles, degrees=True)
    return turn.apply(points) / unit + shift, Frame(turn.as_matrix().T, np.zeros(3) + shift, unit)


def share_returned(clean, found):
    iou = box_iou(clean.array, found.array) * (clean.label[:, None] == found.label)
    return np.mean(iou.max(axis=1) >= 0.5)


@pytest.mark.parametrize("pose", POSES)
def test_a_moved_scan_gives_the_same_boxes_in_its_own_coordinates(model, scans, pose):
    detector, (points, back) = ohda.Detector.load(model), posed(scans[0].points.astype(float), pose)
    clean = detector.detect(scans[0].points, all=True)
    found = detector.detect(points, all=True)
    assert share_returned(clean, back.boxes_in(found)) > 0.9


@pytest.mark.parametrize("pose", POSES)
def test_a_moved_scan_scores_as_the_upright_one_does(scans, pose):
    truth, back = scans[0].boxes, posed(scans[0].points, pose)[1]
    shift = np.random.default_rng(0).normal(0, 0.1, truth.array.shape)
    found = Boxes.of(truth.array + shift * [1, 1, 1, 0, 0, 0, 1], truth.label, np.linspace(0, 1, len(truth)))
    moved = ({"scenes": [detection_record("room", back.boxes_out(boxes))]} for boxes in (found, truth))
    expected = ohda.score({"room": found}, {"room": truth})
    assert 0 < expected["map50"] < 100 and ohda.score(*moved) == expected


def test_as_is_keeps_survey_precision_and_ignores_stray_points(model, scans):
    detector, (points, back) = ohda.Detector.load(model), posed(scans[0].points.astype(float), "survey")
    near = detector.detect(scans[0].points, all=True, as_is=True)
    far = detector.detect(np.vstack([points, [[np.nan, 0, 0], [1e30, 0, 0]]]), all=True, as_is=True)
    np.testing.assert_allclose(back.boxes_in(far).center, near.center, atol=1e-3)


@pytest.mark.parametrize("kind", ["tensor", "colours", "open3d", "open3d tensor"])
def test_python_takes_tensors_and_open3d_clouds(model, scans, kind):
    points = scans[0].points
    if kind.startswith("open3d"):
        open3d = import_open3d("This test")
        given = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
        given = given if kind == "open3d" else open3d.t.geometry.PointCloud.from_legacy(given)
    else:
        given = torch.tensor(points, requires_grad=True) if kind == "tensor" else np.hstack([points, points])
    found, expected = (
        ohda.Detector.load(model).detect(each, all=True, as_is=True) for each in (given, points)
    )
    assert np.array_equal(found.array, expected.array)


@pytest.mark.parametrize("count", [1000, 100_000])
def test_the_network_sees_a_scan_as_it_does_in_the_pipeline(params, count):
    points, shape, cpu = (
        np.random.default_rng(0).random((count, 3), np.float32),
        params.model,
        torch.device("cpu"),
    )
    stored = points[: shape.points]
    block = Block(
        [Scene.from_scan("", stored, Boxes.of())],
        farthest_points(stored[None], shape.centres[0])[None],
        [],
        0,
        cpu,
    )
    expected = block.batch(torch.arange(1), shape.points, random=False).clouds
    torch.testing.assert_close(tuple(clouds_of(points, shape, cpu)), tuple(expected), atol=2e-3, rtol=0)


@pytest.mark.parametrize("options", [(), ("--as-is",)])
def test_a_bare_floor_has_no_boxes(tmp_path, ohda_command, model, options):
    floor = np.random.default_rng(0).random((20_000, 3)) * [5, 4, 0.01]
    outs = "--out", tmp_path / "out.glb", "--out", tmp_path / "out.ply"
    status, out, _ = ohda_command(
        "detect", ply(tmp_path / "a.ply", floor), "--model", model, "--all", *outs, *options
    )
    assert (status, out) == (0, "a: no boxes\n")
    assert len(ohda.Detector.load(model).detect(floor * 1000, all=True)) == 0


def test_a_folder_is_written_in_every_form(tmp_path, ohda_command, make_network, scans, monkeypatch):
    monkeypatch.setattr(detector_module, "MIN_SCORE", 0)
    network, folder, out = make_network(), tmp_path / "scans", tmp_path / "out"
    network.spec.classes[:] = [f"=[b]{name}" for name in network.spec.classes]
    save_model(network, tmp_path / "model")
    folder.mkdir()
    np.save(folder / "=SUM(1,2).npy", posed(scans[0].points, "+Y up")[0] + [5e5, 300, 4e6])
    np.savetxt(folder / "b.XYZ", scans[1].points)
    for name in ("README.txt", "._b.ply", "photo.jpg"):
        (folder / name).write_text("not a scan")
    outs = [word for kind in ("json", "csv", "glb", "ply") for word in ("--out", out / f"found.{kind}")]
    status, table, remarks = ohda_command("detect", folder, "--model", tmp_path / "model", *outs)
    assert status == 0 and "=[b]" in table and "metres, +Y up" in remarks

    first, second = json.loads((out / "found.json").read_text())["scenes"]
    assert (first["id"], first["up"], second["id"]) == ("=SUM(1,2)", [0, 1, 0], "b")
    rows = list(csv.DictReader((out / "found.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == len(first["boxes"]) + len(second["boxes"])
    assert (rows[0]["scene"], rows[0]["label"]) == ("'=SUM(1,2)", "'" + first["boxes"][0]["label"])
    assert [float(rows[0][axis]) for axis in "xyz"] == first["boxes"][0]["center"]

    corners = np.array([box["corners"] for box in first["boxes"]]).reshape(-1, 3)
    for kind in ("glb", "ply"):
        mesh = trimesh.load_scene(out / f"found-=SUM(1,2).{kind}", process=False).to_mesh()
        np.testing.assert_allclose(mesh.bounds, [corners.min(axis=0), corners.max(axis=0)], atol=1e-4, rtol=0)


@pytest.mark.parametrize("kind", ["json", "csv", "glb", "ply"])
def test_results_replace_only_results_and_are_no_scans(tmp_path, ohda_command, model, scans, kind):
    ply(tmp_path / "room.ply", scans[0].points)
    command = "detect", tmp_path, "--model", model, "--as-is", "--json", "--out", tmp_path / f"found.{kind}"
    first = ohda_command(*command)
    assert first[0] == 0 and ohda_command(*command) == first

    (mine := tmp_path / f"mine.{kind}").write_text(before := '{"scenes": [{"id": "room", "boxes": []}]}')
    status, _, error = ohda_command("detect", tmp_path / "room.ply", "--out", mine)
    assert status == 1 and f"would write over {mine}" in error and mine.read_text() == before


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
    [
        (["x/a.ply", "y/a.ply"], "2 files are named"),
        (["a.ply", "--as-is", "--up", "y"], "Leave it out"),
        (["a.ply", "--up", "w"], "not an up axis"),
        (["a.ply", "--unit", "-1"], "not a unit"),
        (["a.ply", "--json", "--csv"], "Choose one"),
        (["a.ply", "--out", "a.ply"], "would write over"),
        (["a.ply", "--out", "a.xls"], "names no format"),
    ],
)
def test_ambiguous_requests_are_refused(ohda_command, arguments, complaint):
    status, _, error = ohda_command("detect", *arguments)
    assert status == 1 and complaint in error


@pytest.mark.parametrize("points", ["room.ply", [[0, 0, 0], [0]], np.zeros((3, 2000))])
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


def test_the_reference_weights_find_the_same_furniture_in_a_moved_scan(tmp_path, ohda_command, shared):
    ohda_command("import-votenet", shared / "reference/votenet/weights.npz", "--out", tmp_path / "model")
    detector = ohda.Detector.load(tmp_path / "model")
    points = np.load(shared / "samples/scannet/votenet/scene0000_00_vert.npy")[:, :3].astype(float)
    clean = detector.detect(points)
    for moved, back in (posed(points, pose) for pose in ("camera axes", "tilted by 25", "feet")):
        assert share_returned(clean, back.boxes_in(detector.detect(moved))) >= 0.8
