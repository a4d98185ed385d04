import json
import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from ohda.datasets.folder import ChangedFileError
from ohda.datasets.registry import open_scans
from ohda.geometry.boxes_json import detection_record, read_boxes
from ohda.geometry.frame import Frame
from ohda.kernels.points_in_boxes import count_points_in_boxes
from ohda.runtime.errors import OhdaError
from ohda.shards.parquet import all_boxes, open_shards
from stages import prepare_target
from stages.paths import TARGET_LABELS, TARGET_POINTS
from stages.running import Stage

# The files are in millimetres, +Y up, turned, and far from the origin.
OF_FILES = Frame(
    Rotation.from_euler("zx", [30, -90], degrees=True).as_matrix().T, np.array([5e8, 0, 4e9]), 0.001
)


@pytest.fixture
def folder(tmp_path, monkeypatch, smoke_file, scans):
    monkeypatch.chdir(tmp_path)
    shutil.copy(smoke_file, "params.yaml")
    (scratch := tmp_path / "scratch").mkdir()
    stage = SimpleNamespace(scratch=scratch, refuse_edits=lambda: None)
    monkeypatch.setattr(Stage, "current", stage, raising=False)
    (folder := tmp_path / "mine").mkdir()
    for number, scan in enumerate(scans[:3]):
        np.save(folder / f"{number}.npy", scan.points @ OF_FILES.axes * 1000 + OF_FILES.origin)
    return folder


def label(folder, scans, ids, frame=OF_FILES):
    scenes = [detection_record(id, frame.boxes_out(scans[int(id)].boxes)) for id in ids]
    (folder / "labels.json").write_text(json.dumps({"scenes": scenes}))


@pytest.fixture
def reader(ohda_command, params, folder):
    def register(**settings):
        status, _, error = ohda_command("data", "add", "scans", folder)
        assert status == 0, error
        return open_scans(params.target.scans.model_copy(update=settings), params.classes, "aligned")

    return register


@pytest.mark.parametrize(
    ("labelled", "val", "adapted_to", "evaluated"),
    [
        ("", "official", "012", "012"),
        ("", "all", "012", "012"),
        ("1", "official", "02", "1"),
        ("1", "all", "012", "1"),
        ("012", "official", "12", "0"),
        ("012", "all", "012", "012"),
    ],
)
def test_only_labelled_scans_are_scored(folder, scans, params, reader, labelled, val, adapted_to, evaluated):
    label(folder, scans, labelled)
    reader()
    prepare_target.main(
        params.target.model_copy(update={"dataset": "scans", "val": val}), params.classes, "aligned", 0
    )
    for split, ids in (("train", adapted_to), ("val", evaluated)):
        stored = all_boxes(open_shards(TARGET_POINTS / split))
        assert list(stored) == list(ids) and not any(map(len, stored.values()))
        assert set(read_boxes(TARGET_LABELS / f"{split}.json")) == set(ids) & set(labelled)


def test_labels_in_the_files_coordinates_hold_the_same_points(folder, scans, reader):
    label(folder, scans, "0")
    (scene,) = reader().read("0").scenes
    found, expected = (
        count_points_in_boxes(each.points[None], each.boxes.array[None] + [0, 0, 0, 0.02, 0.02, 0.02, 0])
        for each in (scene, scans[0])
    )
    np.testing.assert_allclose(found, expected, rtol=0.15)
    assert np.abs(scene.boxes.yaw).max() < 0.2 and abs(np.percentile(scene.points[:, 2], 2)) < 0.1


def test_a_large_scan_becomes_tiles_with_their_labels(folder, scans, reader):
    shifts = np.array([[0, 0, 0], [15, 0, 0]])
    np.save(folder / "0.npy", np.vstack([scans[0].points + shift for shift in shifts]))
    label(folder, scans, "0", Frame(np.eye(3), np.zeros(3)))
    dataset = reader(as_is=True)
    first, *_, last = dataset.read("0").scenes
    assert first.id == "0#0" and len(first.boxes) and not len(last.boxes) and dataset.is_labelled(last.id)


def test_mistaken_labels_are_refused(folder, scans, reader, ohda_command):
    label(folder, scans, "0", replace(OF_FILES, unit=1, origin=np.zeros(3)))
    with pytest.raises(OhdaError, match=r"0\.npy.*hold no point"):
        reader().read("0")
    label(folder, scans, "5")
    assert "labels none of the scans" in ohda_command("data", "add", "scans", folder)[2]


def test_a_scan_that_leaves_doubt_names_the_params(folder, scans, reader):
    np.save(folder / "0.npy", scans[0].points / 8)
    with pytest.raises(OhdaError, match=r"0\.npy.*--unit.*target\.scans"):
        reader().read("0")
    assert len(reader(unit=8).read("0").scenes) == 1


def test_the_files_that_a_gltf_names_are_registered_too(folder, reader):
    trimesh.Scene(trimesh.creation.box()).export(folder / "box.gltf")
    dataset, (buffer, *_) = reader(), folder.glob("*.bin")
    assert buffer.name in Path("data/manifests/scans.json").read_text()
    buffer.write_bytes(b"other")
    with pytest.raises(ChangedFileError):
        dataset.read("box")


def test_inspect_describes_files_in_their_own_coordinates(folder, scans, ohda_command):
    label(folder, scans, "1")
    status, out, _ = ohda_command("inspect", "scans", folder / "0.npy")
    assert status == 0 and "millimetres, +Y up" in out
    (folder / "bad.ply").touch()
    status, out, error = ohda_command("inspect", "scans", folder, "--json")
    scene, points = json.loads(out)["scenes"][1], np.load(folder / "1.npy")
    assert status == 1 and "bad.ply is empty" in error
    assert (scene["points"], len(scene["boxes"])) == (len(points), len(scans[1].boxes))
    np.testing.assert_allclose(scene["bounds"], [points.min(axis=0), points.max(axis=0)], rtol=0, atol=1e-5)
