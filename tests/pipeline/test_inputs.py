"""What a result may depend on, and what it may not."""

import shutil

import numpy as np
import pytest
from ruamel.yaml import YAML

pytestmark = pytest.mark.slow

ADAPTED = "data/models/adapted"


def test_each_stage_gives_its_output_from_its_declared_files_alone(baseline, tmp_path):
    for name, stage in YAML(typ="safe").load(baseline.folder / "dvc.lock")["stages"].items():
        alone = type(baseline)(tmp_path / name)
        # Every stage checks all of params.yaml, and packages need their __init__.py.
        always = ["dvc.yaml", "params.yaml", "ohda/params", "stages/__init__.py", "ohda/__init__.py"]
        for path in [*always, *(dep["path"] for dep in stage["deps"])]:
            source, copy = baseline.folder / path, alone.folder / path
            copy.parent.mkdir(parents=True, exist_ok=True)
            if source.is_dir():
                shutil.copytree(source, copy, dirs_exist_ok=True)
            else:
                shutil.copy2(source, copy)
        alone.run(stage["cmd"], DVC_STAGE=name)  # under which code from outside the folder is refused
        for output in (out["path"] for out in stage.get("outs", [])):
            read = "files" if (baseline.folder / output).is_dir() else "read"
            assert getattr(alone, read)(output) == getattr(baseline, read)(output), output


def test_code_from_outside_the_experiment_is_refused(project, tmp_path):
    (tmp_path / "untracked.py").touch()
    leak = f"import ohda; ohda.__path__.append({str(tmp_path)!r}); import ohda.untracked\n"
    project.edit("stages/select_labels.py", "PARAMS = ", f"{leak}PARAMS = ")
    assert "untracked.py is not part of this experiment" in project.run("dvc repro select_labels", status=1)


def test_scrambled_or_deleted_target_labels_leave_the_adapted_model_as_it_was(project, scannet):
    project.edit("params.yaml", "dataset: simulated", "dataset: scannet")
    project.edit("params.yaml", "val: official", "val: all")
    stages = "for stage in prepare_target select_labels adapt; do python -m stages.$stage || exit; done"
    project.run(f"python -m ohda data add scannet {scannet} && {stages}")
    model, labels = project.files(ADAPTED), project.files("data/target_labels")
    for file in scannet.glob("*_bbox.npy"):
        np.save(file, np.column_stack([np.random.default_rng(0).uniform(0.5, 2, (9, 6)), [4] * 9]))
    project.run(f"python -m ohda data add scannet {scannet} && {stages}")
    assert project.files("data/target_labels") != labels and project.files(ADAPTED) == model
    project.run("rm -r data/target_labels && python -m stages.select_labels && python -m stages.adapt")
    assert project.files(ADAPTED) == model


def test_a_diverged_run_leaves_no_model_and_no_record(project):
    output = project.run("dvc exp run -S adapt.learning_rate=1e6", status=1)
    assert "error: adapt diverged" in output and "Traceback" not in output
    assert not (project.folder / ADAPTED).exists() and not project.run("git status --porcelain dvc.lock")


def test_a_worker_that_imports_edited_code_leaves_no_shard_for_the_next_run(project):
    """The edit may be undone later, and the next run would then take those shards for its own."""
    edit = "__import__('os').system('echo >> ohda/augmentation/pipeline.py')"
    project.edit("stages/augment.py", "        augmenter = ", f"        {edit}\n        augmenter = ")
    output = project.run("dvc repro --single-item augment", status=1, OHDA_WORKERS="2")
    assert "ohda/augmentation/pipeline.py changed while" in output and "Traceback" not in output
    assert not list(project.folder.glob("data/scratch/**/*.parquet"))


def test_shards_and_models_do_not_depend_on_the_number_of_workers(project):
    project.edit("params.yaml", "steps: 80", "steps: 6")
    stages = (
        "for s in prepare_target sample_source augment pretrain adapt; do python -m stages.$s || exit; done"
    )
    results = []
    for workers in ("1", "3"):
        project.run(stages, OHDA_WORKERS=workers, OHDA_THREADS="2", NUMBA_NUM_THREADS="2")
        results.append(project.files("data"))
    assert results[0].keys() == results[1].keys()
    assert [name for name in results[0] if results[0][name] != results[1][name]] == []
    assert b'"threads": 2' in project.read(f"{ADAPTED}/made_with.json")
