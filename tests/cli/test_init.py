"""The wheel, and the project that `ohda init` makes from it, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

import pytest

from ohda.cli.init import init

ROOT = Path(__file__).resolve().parents[2]
MODEL = "ohda/shipped/model.safetensors"
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "DVC_", "GIT_"))
} | {"GIT_CONFIG_GLOBAL": os.devnull, "OHDA_DEVICE": "cpu"}


def run(folder, *command, **environment):
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def tracked(project):
    return {name: (project / name).read_bytes() for name in run(project, "git", "ls-files").splitlines()}


def environment_with(requirement, folder):
    """Its PATH. It has this one's libraries, but not their .pth files, which lead to the checkout."""
    run(folder, sys.executable, "-m", "venv", "--without-pip", "venv")
    (packages,) = folder.glob("venv/lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    path, dvc = f"{folder / 'venv/bin'}{os.pathsep}{os.environ['PATH']}", folder / "venv/bin/dvc"
    dvc.write_text('#!/bin/sh\nexec python -m dvc "$@"\n')
    dvc.chmod(0o755)
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run(folder, "python", "-m", "pip", "install", *options, "--no-compile", requirement, PATH=path)
    assert run(folder, "python", "-c", "import ohda; print(ohda.__file__)", PATH=path).startswith(
        str(packages)
    )
    return path


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The checkout as it is now, committed, with what a lab's work leaves in it."""
    folder = tmp_path_factory.mktemp("repository")
    init(folder)
    for name in (".dvc/config.local", ".dvc/cache/files/private", "ohda/__pycache__/private.nbi"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("private")
    return folder


@pytest.fixture(scope="module")
def built(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(repository, sys.executable, "-m", "hatchling", "build", "--directory", folder)
    return folder


def test_the_wheel_adds_only_ohda_to_the_import_path_and_holds_all_of_it(repository, built):
    names = set(zipfile.ZipFile(next(built.glob("*.whl"))).namelist())
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"ohda"}
    assert {name.removeprefix("ohda/_project/") for name in names if name.startswith("ohda/")} == set(
        tracked(repository)
    )


def test_the_source_archive_holds_no_cache_and_no_key(repository, built):
    with tarfile.open(next(built.glob("*.tar.gz"))) as archive:
        assert {name.partition("/")[2] for name in archive.getnames()} == {"PKG-INFO", *tracked(repository)}


def test_an_installed_wheel_makes_a_project_like_a_clone(repository, built, tmp_path):
    path, project = environment_with(next(built.glob("*.whl")), tmp_path), tmp_path / "my lab"
    assert "cd 'my lab'" in run(tmp_path, "ohda", "init", "my lab", PATH=path)
    assert tracked(project) == tracked(repository)
    assert run(project, "git", "status", "--porcelain", "--ignored") == ""
    assert "evaluate@adapted" in run(project, "dvc", "stage", "list", "--name-only", PATH=path)
    outside = "from ohda.params.load import project_or_shipped_params as load; print(len(load().classes))"
    assert int(run(tmp_path, "python", "-c", outside, PATH=path)) > 0


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_pipeline_runs_in_a_new_project(origin, repository, built, smoke_file, tmp_path):
    requirement = next(built.glob("*.whl")) if origin == "wheel" else f"git+{repository.as_uri()}"
    path, project = environment_with(requirement, tmp_path), tmp_path / "lab"
    run(tmp_path, "ohda", "init", project, PATH=path)
    shutil.copy(smoke_file, project)
    run(project, "dvc", "repro", PATH=path)
    assert (project / "data/report.html").is_file()
    assert (project / MODEL).read_bytes() == (repository / MODEL).read_bytes()
    assert "map25" in json.loads((project / "data/results/metrics.json").read_bytes())["adapted"]
    assert run(project, "git", "ls-files", "--others", "--exclude-standard", "--directory").split() == [
        "data/results/",
        "dvc.lock",
    ]


def test_a_folder_in_use_is_left_alone(ohda_command, tmp_path):
    (tmp_path / "params.yaml").write_text("mine")
    for place in (tmp_path, tmp_path / "params.yaml"):
        status, _, error = ohda_command("init", place)
        assert status == 1 and "not an empty folder" in error
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("name", [".", "new"])
def test_a_failure_leaves_nothing_behind(name, ohda_command, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "not a date")
    status, _, error = ohda_command("init", tmp_path / name)
    assert status == 1 and "`git commit` failed" in error
    assert list(tmp_path.iterdir()) == []
