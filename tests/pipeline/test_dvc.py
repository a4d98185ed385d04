"""The whole pipeline under `smoke`."""

import json
import os
import re

import numpy as np
import pytest

from ohda.shards.parquet import Shard, all_boxes, open_shards

ADAPTED = "data/models/adapted/model.safetensors"
AFTER_PRETRAINING = ["adapt", "evaluate@adapted", "report"]


def test_a_run_leaves_metrics_curves_and_nothing_to_do(baseline):
    metrics = baseline.result("metrics")
    assert list(metrics) == ["source_only", "adapted"]
    for half in metrics.values():
        assert half["map25"] == pytest.approx(
            np.mean([row["ap25"] for row in half["classes"].values()]), abs=0.01
        )
    assert baseline.untracked == ["?? data/results/", "?? dvc.lock"]
    assert baseline.stages_run_by("dvc repro") == []
    assert f"mAP25 {metrics['adapted']['map25']:.1f}" in baseline.run("python -m ohda.report.summary")
    charts = baseline.run("dvc plots show --json")
    for chart in ("pretrain_loss", "adapt_loss", "thresholds_iou", "pseudo_labels", "discriminator"):
        assert f"{chart}.csv" in charts


def test_a_run_leaves_diagnostics(baseline):
    details = baseline.result("details")
    assert 0 <= details["pseudo_label_precision"] <= 100 and 0 <= details["pseudo_label_recall"] <= 100
    probe = baseline.read("data/results/curves/adapt_domain_probe.csv").decode().split()[1:]
    assert probe == [
        f"{step},accuracy,{value:g}"
        for step, value in zip((0, 12), details["domain_probe"].values(), strict=True)
    ]
    precision = baseline.read("data/results/curves/adapt_pseudo_label_precision.csv").decode()
    assert re.findall(r"(\d+),all,", precision) == ["1", "3", "5", "8", "10", "12"]


def test_a_run_leaves_a_page_that_the_cache_holds_and_git_does_not(project):
    page = project.read("data/report.html")
    assert f"<strong>{project.result('metrics')['adapted']['map25']:.1f}</strong>".encode() in page
    assert b"val_scan00007" in page and b"IoU threshold" in page
    assert "data/report.html" not in project.run("git ls-files")
    project.run("rm data/report.html && dvc checkout")
    assert project.read("data/report.html") == page


def test_the_example_room_ends_as_a_scene_of_the_dataset(baseline):
    furnished, mixed, scanned = Shard(baseline.folder / "data/augmented/example.parquet").scenes()
    stored = all_boxes(open_shards(baseline.folder / "data/augmented/val"))[scanned.id]
    np.testing.assert_array_equal(scanned.boxes.array, stored.array)
    assert scanned.id == f"{furnished.id}#0" and len(scanned.points) < len(mixed.points)


@pytest.mark.slow
def test_the_shipped_model_takes_the_place_of_pretraining(project):
    project.run("ohda preset shipped")
    small = "source.rooms=8 target.simulated.train_scans=2 target.simulated.val_scans=2 adapt.steps=2"
    project.run("dvc exp run -S " + small.replace(" ", " -S "))
    shipped = project.read("ohda/shipped/model.safetensors")
    assert project.read("data/models/source_only/model.safetensors") == shipped != project.read(ADAPTED)
    assert min(half["map25"] for half in project.result("metrics").values()) > 30


def test_scans_with_no_labels_give_a_page_with_no_map(project, scans, tmp_path):
    (folder := tmp_path / "scans").mkdir()
    for name, scan in zip(("=1+1", "<b id=bold>"), scans, strict=False):
        np.save(folder / f"{name}.npy", scan.points)
    project.run(f"python -m ohda data add scans {folder}")
    project.run("dvc exp run -S target.dataset=scans -S target.val=all")
    assert project.result("metrics") == {"source_only": {}, "adapted": {}}
    page = project.read("data/report.html").decode().partition("<noscript>")[0]
    assert ">&lt;b id=bold&gt;</button>" in page and "<b id=bold>" not in page
    assert "Signs of health" in page and "<b>mAP" not in page


def test_a_sweep_reruns_only_what_follows_and_shows_in_the_metrics(project, baseline):
    assert project.stages_run_by("dvc exp run -S pcat.alpha=80") == AFTER_PRETRAINING
    assert project.read(ADAPTED) != baseline.read(ADAPTED)
    change = json.loads(project.run("dvc metrics diff --json"))["data/results/details.json"][
        "pseudo_labels_per_scan"
    ]
    assert 0 < change["new"] < change["old"]


def test_an_edit_to_the_adaptation_spares_pretraining_and_the_same_seed_gives_the_same_model(
    project, baseline
):
    project.edit("ohda/adaptation/hla.py", "import torch\n", "import torch  # an edit\n")
    assert project.stages_run_by("dvc repro") == ["adapt"]
    assert project.read(ADAPTED) == baseline.read(ADAPTED)


@pytest.mark.slow
@pytest.mark.parametrize(("method", "has_labels"), [("batch_norm", False), ("oracle", True)])
def test_the_baselines_run_and_only_the_oracle_gets_labels(project, baseline, method, has_labels):
    assert project.stages_run_by(f"dvc exp run -S adapt.method={method}") == [
        "select_labels",
        *AFTER_PRETRAINING,
    ]
    assert project.read(ADAPTED) not in (
        baseline.read(ADAPTED),
        project.read(ADAPTED.replace("adapted", "source_only")),
    )
    assert bool(json.loads(project.read("data/selected_labels.json"))["scenes"]) == has_labels


def test_shards_do_not_depend_on_the_number_of_workers(project):
    project.run(
        "for s in prepare_target sample_source augment; do python -m stages.$s; done", OHDA_WORKERS="1"
    )
    assert project.run("dvc status --json").strip() == "{}"


@pytest.mark.slow
def test_virtual_scans_that_see_nothing_are_counted(project):
    output = project.run("dvc exp run augment -S 'vss.views=[1,1]' -S 'vss.reach=[1,1]'")
    assert "skipped virtual scans that saw nothing" in output


@pytest.mark.slow
def test_a_registered_target(project, scannet):
    project.run(f"python -m ohda data add scannet {scannet}")
    assert "pretrain" not in project.stages_run_by("dvc exp run -S target.dataset=scannet -S target.val=all")
    assert list(project.result("metrics")["adapted"]["classes"]) == ["chair"]
    assert project.result("details")["transductive"]


def assert_one_error_and_nothing_lost(project, command, complaint):
    output = project.run(command, status=1)
    (error,) = re.findall(r"^error: .*", output, re.MULTILINE)
    assert complaint in error and "Traceback" not in output
    assert "Running stage 'pretrain'" not in output
    project.run("git checkout -q HEAD -- . && dvc checkout --force")
    assert project.run("dvc status --json").strip() == "{}"


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ("-S pcat.alpha=180", "pcat.alpha is 180"),
        pytest.param("-S +pcat.alpah=80", "Did you mean pcat.alpha?", marks=pytest.mark.slow),
        pytest.param("-S +sede=1", "Did you mean seed?", marks=pytest.mark.slow),
        ("-S target.dataset=ScanNet", "target.dataset is 'ScanNet', but should be 'simulated', 'scannet'"),
        ("-S source.dataset=3D-FRONT", "source.dataset is '3D-FRONT', but should be"),
        pytest.param("-S source.dataset=front3d", "ohda data add front3d", marks=pytest.mark.slow),
        ("-S target.dataset=scannet -S seed=1", "ohda data add scannet"),
    ],
)
def test_bad_params(project, settings, complaint):
    assert_one_error_and_nothing_lost(project, f"dvc exp run {settings}", complaint)


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        ("echo >> ohda/runtime/files.py", "ohda/runtime/files.py"),
        ("sed -i.old 's/val: official/val: all/' params.yaml", "target.val"),
    ],
)
def test_an_edit_during_a_stage_is_not_recorded(project, edit, complaint):
    project.edit(
        "stages/report.py",
        "    pretrain, adapt =",
        f"    __import__('os').system({edit!r})\n    pretrain, adapt =",
    )
    assert_one_error_and_nothing_lost(project, "dvc repro --single-item report", f"{complaint} changed while")


@pytest.mark.slow
def test_a_target_with_no_validation_scan(project, scannet):
    project.run(f"python -m ohda data add scannet {scannet}")
    assert_one_error_and_nothing_lost(project, "dvc exp run -S target.dataset=scannet", "no validation scan")


def test_a_scan_cut_short_after_it_was_registered(project, scannet):
    project.run(f"python -m ohda data add scannet {scannet}")
    os.truncate(scannet / "scene0001_00_vert.npy", 5000)
    command = "dvc exp run -S target.dataset=scannet -S target.val=all"
    assert_one_error_and_nothing_lost(project, command, "scene0001_00_vert.npy")
