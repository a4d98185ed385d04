"""Unreadable items, from `ohda data add` to the stage."""

import json
import os
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from ohda.datasets.dataset import Reading
from ohda.datasets.omissions import Omissions
from ohda.params.load import SHIPPED_PARAMS
from ohda.runtime.errors import OhdaError
from stages import prepare_target, sample_source
from stages.paths import SOURCE, TARGET_LABELS, TARGET_POINTS
from stages.running import Stage


def points_file(data, number):
    return data / f"scene{number:04d}_00_vert.npy"


@pytest.fixture
def data(tmp_path, monkeypatch):
    """Twenty scans, of which 11, 15 and 19 are for validation."""
    shutil.copy(SHIPPED_PARAMS, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OHDA_WORKERS", "1")
    for name in ("DVC_ROOT", "OHDA_DATA_SCANNET"):
        monkeypatch.delenv(name, raising=False)
    (scratch := tmp_path / "scratch").mkdir()
    stage = SimpleNamespace(scratch=scratch, refuse_edits=lambda: None)
    monkeypatch.setattr(Stage, "current", stage, raising=False)
    (folder := tmp_path / "scannet").mkdir()
    for number in range(20):
        np.save(points_file(folder, number), np.random.default_rng(number).random((1000, 3)))
        np.save(folder / f"scene{number:04d}_00_bbox.npy", np.zeros((0, 7)))
    return folder


def prepare(params):
    prepare_target.main(params.target.model_copy(update={"dataset": "scannet"}), ["bed"], "aligned", 0)


def test_a_few_are_named_and_counted_wherever_they_are_left_out(data, params, ohda_command, capsys):
    os.truncate(points_file(data, 3), 200)
    np.save(points_file(data, 11), np.ones((5, 3)))

    status, out, error = ohda_command("inspect", "scannet", data, "--json")
    assert (status, json.loads(out)["skipped"]) == (0, {"unreadable items": 1})
    assert "scene0003_00_vert.npy is cut short" in error
    status, _, error = ohda_command("data", "add", "scannet", data)
    assert status == 0 and "scene0003_00_vert.npy is cut short" in error and "1 of 20" in error

    prepare(params)
    said = capsys.readouterr().err
    assert "scene0003_00 is unreadable" in said and "scene0011_00: the scan is too sparse" in said
    scenes = json.loads((TARGET_LABELS / "val.json").read_bytes())["scenes"]
    assert [scene["id"] for scene in scenes] == ["scene0015_00", "scene0019_00"]


def test_more_than_a_few_stop_the_stage_and_all_are_named(data, params, ohda_command):
    for number in (1, 2, 18):
        np.save(points_file(data, number), np.ones((5, 3)))
    ohda_command("data", "add", "scannet", data)
    with pytest.raises(OhdaError, match=r"(?s)0001_00.*0002_00.*0018_00.*3 of 20 items are unreadable"):
        prepare(params)
    assert not TARGET_POINTS.exists()


def test_one_changed_file_stops_the_stage(data, params, ohda_command):
    ohda_command("data", "add", "scannet", data)
    os.truncate(points_file(data, 3), 200)
    with pytest.raises(OhdaError, match="has changed since"):
        prepare(params)


def test_the_source_keeps_the_same_rule(data, params, monkeypatch):
    def read(self, item):
        if item.startswith("train"):
            raise OhdaError("damaged")
        return Reading([])

    monkeypatch.setattr(sample_source.GeneratedRooms, "read", read)
    with pytest.raises(OhdaError, match="30 of 32 items are unreadable"):
        sample_source.main(params.source, params.classes, 0)
    assert not SOURCE.exists()


@pytest.mark.parametrize(("total", "allowed"), [(9, 0), (18, 1), (10_335, 10)])
def test_how_many_are_a_few(total, allowed):
    Omissions(unreadable=dict.fromkeys(map(str, range(allowed)), "damaged")).report("set", total)
    with pytest.raises(OhdaError, match=f"at most {allowed} may"):
        Omissions(unreadable=dict.fromkeys(map(str, range(allowed + 1)), "damaged")).report("set", total)
