"""A copy of the project that has run under `smoke`, with real DVC and Git."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ohda.datasets.manifest import Manifest, manifest_path, write_manifest

ROOT = Path(__file__).resolve().parents[2]
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if not name.startswith(("OHDA_", "DVC_"))
} | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "OHDA_DEVICE": "cpu",
    **{f"GIT_{role}_NAME": "test" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "test@example.com" for role in ("AUTHOR", "COMMITTER")},
}


class Project:
    def __init__(self, folder):
        self.folder = folder

    def run(self, command, status=0, **environment):
        done = subprocess.run(
            command,
            shell=True,
            cwd=self.folder,
            env=ENVIRONMENT | environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # so that it can signal its whole group, as a terminal or a cluster does
        )
        assert bool(done.returncode) == bool(status), done.stdout
        return done.stdout

    def stages_run_by(self, command):
        return re.findall(r"Running stage '(.+)':", self.run(command))

    def read(self, name):
        return (self.folder / name).read_bytes()

    def files(self, folder):
        top = self.folder / folder
        return {file.relative_to(top): file.read_bytes() for file in top.rglob("*") if file.is_file()}

    def unfinished(self):
        return [folder.name for folder in self.folder.glob("data/scratch/*/")]

    def result(self, name):
        return json.loads(self.read(f"data/results/{name}.json"))

    def edit(self, name, old, new):
        text = self.read(name).decode()
        assert old in text
        (self.folder / name).write_bytes(text.replace(old, new).encode())


@pytest.fixture(scope="session")
def baseline(tmp_path_factory, smoke_file):
    project = Project(tmp_path_factory.mktemp("baseline"))
    for folder in ("ohda", "stages", "data/manifests"):
        shutil.copytree(ROOT / folder, project.folder / folder)
    for dataset in ("front3d", "scannet"):  # which the checkout may have registered
        write_manifest(project.folder / manifest_path(dataset), Manifest(None, {}))
    (project.folder / ".dvc").mkdir()
    for file in ("dvc.yaml", ".gitignore", ".dvcignore", ".dvc/config", ".dvc/.gitignore"):
        shutil.copy(ROOT / file, project.folder / file)
    shutil.copy(smoke_file, project.folder)
    project.run("git init -q && git add -A && git commit -qm start")
    project.run("dvc repro")
    project.untracked = project.run("git status --porcelain").splitlines()
    project.run("git add -A && git commit -qm baseline")
    return project


@pytest.fixture
def project(baseline, tmp_path):
    return Project(shutil.copytree(baseline.folder, tmp_path / "a project"))


@pytest.fixture
def clone(baseline, tmp_path):
    """Clones a project with Git, which brings neither outputs nor raw data."""

    def clone(project):
        project.run(f"git clone -q . {tmp_path / 'colleague'}")
        for kernels in baseline.folder.glob("ohda/**/__pycache__"):  # only to save time
            copy = tmp_path / "colleague" / kernels.relative_to(baseline.folder)
            shutil.copytree(kernels, copy, copy_function=shutil.copyfile)
        return Project(tmp_path / "colleague")

    return clone


@pytest.fixture
def scannet(tmp_path, scans):
    """Two scans of ScanNet's training split in VoteNet's layout, with every box called a chair."""
    folder = tmp_path / "scannet"
    folder.mkdir()
    for id, scan in zip(("scene0000_00", "scene0001_00"), scans, strict=False):
        np.save(folder / f"{id}_vert.npy", np.hstack([scan.points, np.zeros_like(scan.points)]))
        np.save(folder / f"{id}_bbox.npy", np.column_stack([scan.boxes.array[:, :6], [5] * len(scan.boxes)]))
        for labels in ("sem", "ins"):
            np.save(folder / f"{id}_{labels}_label.npy", np.zeros(len(scan.points), np.uint32))
    return folder
