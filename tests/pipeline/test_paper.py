"""The paper's rows and its SUN RGB-D path, through the real pipeline."""

import csv
import json

import pytest
from ruamel.yaml import YAML

pytestmark = pytest.mark.slow


def models_of(project, commit):
    """The checksums of the pretrained and the adapted weights."""
    stages = YAML(typ="safe").load(project.run(f"git show {commit}:dvc.lock"))["stages"]
    for folder in (stages[name]["outs"][0]["md5"] for name in ("pretrain", "adapt")):
        files = json.loads(project.read(f".dvc/cache/files/md5/{folder[:2]}/{folder[2:]}"))
        yield next(file["md5"] for file in files if file["relpath"] == "model.safetensors")


def test_every_row_of_the_tables_runs_and_has_a_model_of_its_own(project):
    project.run("python -m ohda tables --jobs 2 --format csv > tables.csv")
    rows = list(csv.DictReader(project.read("tables.csv").decode().splitlines()))
    assert [row["section"] for row in rows] == ["Methods"] * 11 + ["Ablations"] * 7
    commits = project.run("git for-each-ref --format='%(objectname)' refs/exps").split()
    pretrained, adapted = zip(*(models_of(project, commit) for commit in commits), strict=True)
    assert len(set(pretrained)) == 3 and len(set(adapted) - set(pretrained)) == 13
    assert "0 of 13 experiments to run" in project.run("python -m ohda tables")


def boxes_in(project, name):
    return [box for scene in json.loads(project.read(name))["scenes"] for box in scene["boxes"]]


def assert_oriented_boxes_are_scored(project):
    assert "map25" in project.result("metrics")["adapted"]
    for name in ("data/target_labels/val.json", "data/evaluation/adapted/detections.json"):
        assert len({round(box["yaw"], 1) for box in boxes_in(project, name)}) > 3


def test_the_simulated_target_and_then_real_frames_run_with_oriented_boxes(project, request):
    project.run("python -m ohda preset smoke-sunrgbd && dvc repro")
    assert_oriented_boxes_are_scored(project)

    frames = request.getfixturevalue("shared") / "samples/sunrgbd/votenet"
    project.run(f"python -m ohda data add sunrgbd '{frames}' && python -m ohda preset smoke-sunrgbd")
    assert "pretrain" not in project.stages_run_by("dvc exp run -S target.dataset=sunrgbd")
    assert project.result("details")["validation_scenes"]["target"] == 5
    assert_oriented_boxes_are_scored(project)
