"""What is bound to stop a run stops it early, and what gets past the checks runs to the end."""

import re

import numpy as np
import pytest

pytestmark = pytest.mark.slow


def stages_before_the_error(project, complaint, **settings):
    output = project.run("rm -r dvc.lock .dvc/cache && dvc repro", status=1, **settings)
    (error,) = re.findall(r"^error: .*", output, re.MULTILINE)
    assert complaint in error and "Traceback" not in output
    return [name for name in re.findall(r"Running stage '(.+)':", output) if name != "check_datasets"]


@pytest.mark.parametrize(
    ("name", "value"), [("OHDA_DEVICE", "gpu"), ("OHDA_PRECISION", "fp16"), ("OHDA_PROCESSES", "3")]
)
def test_a_machine_setting_that_only_training_reads(project, name, value):
    assert stages_before_the_error(project, name, **{name: value}) in ([], ["prepare_target"])


def test_the_oracle_on_scans_without_labels(project, scans, tmp_path):
    (folder := tmp_path / "scans").mkdir()
    np.save(folder / "room.npy", scans[0].points)
    project.run(f"python -m ohda data add scans {folder}")
    project.edit("params.yaml", "dataset: simulated", "dataset: scans")
    project.edit("params.yaml", "method: ohda", "method: oracle")
    assert stages_before_the_error(project, "have no box") == ["prepare_target", "select_labels"]


def test_hidden_points_where_open3d_does_not_load(project):
    (project.folder / "open3d.py").write_text("raise ImportError('libGL.so.1')")
    project.edit("params.yaml", "method: zbuffer", "method: hidden_points")
    assert stages_before_the_error(project, "needs Open3D")[-1] == "sample_source"


def test_the_least_of_everything_runs_to_the_end(project):
    least = {
        "classes": "[bookshelf]",
        "source.rooms": 2,
        "source.bank_size": 1,
        "model.centres": "[3,3,3,3]",
        **dict.fromkeys(("model.proposals", "model.iou_boxes", "model.iou_grid", "mpr.passes"), 1),
        **dict.fromkeys(("target.simulated.train_scans", "target.simulated.val_scans"), 1),
        **dict.fromkeys(("pretrain.steps", "adapt.steps"), 1),
        **dict.fromkeys(("pretrain.batch", "adapt.source_batch", "adapt.target_batch"), 1),
    }
    project.run("dvc exp run " + " ".join(f"-S '{key}={value}'" for key, value in least.items()))
    assert project.result("details")["validation_scenes"] == {"source": 1, "target": 1}
