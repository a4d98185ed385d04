"""Real signals at chosen moments, sent by a line that is added to the copy's code."""

import re
import signal

import pytest

pytestmark = pytest.mark.slow

MODELS = {"pretrain": "data/models/source_only", "adapt": "data/models/adapted"}
SHARDS = {"sample_source": "data/source", "augment": "data/augmented", "prepare_target": "data/target_points"}


@pytest.fixture
def project(project):
    """With SIGNAL set, its process group gets that signal in step 7, or while writing a second shard."""
    send = "'SIGNAL' in os.environ and (os.killpg(0, int(os.environ['SIGNAL'])), __import__('time').sleep(1))"
    project.edit("ohda/training/checkpoint.py", "return time.monotonic() >= self._due", "return True")
    project.edit("ohda/training/loop.py", "import math\n", "import math, os\n")
    project.edit(
        "ohda/training/loop.py", "position.done = step\n", f"position.done = step; step == 7 and {send}\n"
    )
    project.edit(
        "ohda/runtime/files.py",
        "        yield partial\n",
        "        yield partial\n"
        f"        path.suffix == '.parquet' and any(path.parents[1].glob('*/*.parquet')) and {send}\n",
    )
    return project


def stop(project, stage, number, **settings):
    output = project.run(
        f"exec dvc repro --single-item {stage}", status=1, SIGNAL=str(int(number)), **settings
    )
    assert "Traceback" not in output and not re.search("^error", output, re.MULTILINE)
    assert number == signal.SIGKILL or output.count("Stopped.") == 1
    return output


def resumed_after(project, stage, **settings):
    output = project.run(f"dvc repro --single-item {stage}", **settings)
    return [int(step) for step in re.findall(r"resuming after step (\d+)", output)]


@pytest.mark.parametrize(
    ("stage", "number", "kept"),
    [
        ("pretrain", signal.SIGKILL, 6),
        ("adapt", signal.SIGKILL, 6),
        ("adapt", signal.SIGINT, 7),
        ("adapt", signal.SIGTERM, 7),
    ],
)
def test_training_goes_on_to_the_same_model_and_curves(project, baseline, stage, number, kept):
    stop(project, stage, number)
    assert not list((project.folder / MODELS[stage]).glob("*.safetensors"))
    assert resumed_after(project, stage) == [kept]
    assert project.files(MODELS[stage]) == baseline.files(MODELS[stage])
    assert project.unfinished() == []


def test_a_changed_param_file_or_dataset_starts_afresh_and_the_old_run_can_still_go_on(project, baseline):
    stop(project, "adapt", signal.SIGKILL)
    project.run("git add ohda")
    for change in (
        "sed -i.old 's/^seed: 0/seed: 1/' params.yaml",
        "echo >> ohda/adaptation/hla.py",
        "cp data/augmented/val/00000-000.parquet data/augmented/train/more.parquet",
    ):
        assert "resuming" not in project.run(f"{change} && python -m stages.adapt")
        project.run("git checkout -q params.yaml ohda && rm -f data/augmented/train/more.parquet")
    assert resumed_after(project, "adapt") == [6]
    assert project.files(MODELS["adapt"]) == baseline.files(MODELS["adapt"])


@pytest.mark.parametrize(
    ("stage", "number", "workers"),
    [
        *((stage, signal.SIGKILL, "1") for stage in SHARDS),
        ("sample_source", signal.SIGINT, "2"),
        ("sample_source", signal.SIGTERM, "2"),
    ],
)
def test_a_data_stage_keeps_its_finished_shards(project, baseline, stage, number, workers):
    stop(project, stage, number, OHDA_WORKERS=workers)
    assert not (project.folder / SHARDS[stage]).exists()
    notes = "*.parquet" if stage == "augment" else ".*.done"
    finished = project.folder.glob(f"data/scratch/*/*/*/{notes}")
    shards = [file.with_name(f"{file.stem.lstrip('.')}.parquet") for file in finished]
    written = {shard.stat().st_mtime_ns for shard in shards}
    project.run(f"python -m stages.{stage}")
    assert (
        set()
        < written
        < {file.stat().st_mtime_ns for file in (project.folder / SHARDS[stage]).rglob("*.parquet")}
    )
    for folder in (SHARDS[stage], "data/target_labels"):
        assert project.files(folder) == baseline.files(folder)
    assert project.unfinished() == []


@pytest.mark.parametrize(
    ("stage", "blocks"),
    [("prepare_target", 400), ("augment", 400), ("adapt", 2), ("adapt", 2000), ("evaluate adapted", 20)],
)
def test_a_full_disk_leaves_no_output(project, baseline, stage, blocks):
    output = project.run(f"ulimit -f {blocks} && python -m stages.{stage}", status=1)
    assert "cannot be written" in output and "Traceback" not in output
    folder = (SHARDS | MODELS).get(stage, "data/evaluation/adapted")
    assert not (project.folder / folder).exists()
    assert not list(project.folder.glob("data/**/*.partial"))
    if stage in SHARDS:
        project.run(f"python -m stages.{stage}")
        assert project.files(folder) == baseline.files(folder)


def test_two_processes_stop_together_and_go_on_to_the_same_model(project):
    output = project.run("dvc repro --single-item adapt", OHDA_PROCESSES="2")
    assert output.count("adapt:   0%") == 1
    unbroken = project.files(MODELS["adapt"])
    assert b'"processes": 2' in project.read(f"{MODELS['adapt']}/made_with.json")
    project.run("echo >> ohda/adaptation/hla.py")
    stop(project, "adapt", signal.SIGTERM, OHDA_PROCESSES="2")
    assert resumed_after(project, "adapt", OHDA_PROCESSES="2") == [7]
    assert project.files(MODELS["adapt"]) == unbroken


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        ("1 / 0", "A training process failed: ZeroDivisionError"),
        ("os.kill(os.getpid(), 9)", "died with status -9"),
    ],
)
def test_a_rank_that_fails_gives_one_error(project, fault, complaint):
    project.edit("ohda/training/loop.py", "done = step;", f"done = step; step == 2 and rank() and {fault};")
    output = project.run("python -m stages.adapt", status=1, OHDA_PROCESSES="2")
    (error,) = re.findall(r"error: .*", output)
    assert complaint in error and "Traceback" not in output
    assert not (project.folder / MODELS["adapt"]).exists()


@pytest.mark.parametrize(
    ("stage", "file", "line", "settings"),
    [
        ("adapt", "ohda/training/loop.py", "position.done = step;", {"OHDA_PROCESSES": "2"}),
        ("augment", "ohda/runtime/parallel.py", "def _run(task: object) -> Any:\n   ", {"OHDA_WORKERS": "2"}),
    ],
)
def test_no_process_outlives_a_killed_stage(project, stage, file, line, settings):
    """They would hold the output's pipe open, so `run` waits for every one."""
    kill_stage = (
        "stage = __import__('multiprocessing').parent_process(); stage.is_alive() and os.kill(stage.pid, 9)"
    )
    project.edit(file, line, f"{line} {kill_stage}; __import__('time').sleep(60); os.write(2, b'outlived');")
    assert "outlived" not in project.run(f"python -m stages.{stage}", status=1, **settings)
