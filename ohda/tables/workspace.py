"""Copies of the project that share its DVC cache, in which experiments run side by side.

DVC's own queue knows no order between experiments, so several would pretrain the same model. It also takes
seconds to set each one up.
"""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import getitem
from pathlib import Path
from threading import Event, Lock
from typing import Any, Self

from ruamel.yaml import YAML

from ohda.params.load import PROJECT_PARAMS, check_params, read_yaml
from ohda.params.schema import Params
from ohda.runtime.errors import OhdaError
from ohda.runtime.kernel_cache import borrow_kernels
from ohda.tables.rows import OHDA, Changes

FOLDER = Path(".dvc/tmp/tables")
_CODE = ("ohda", "stages", "data/manifests", "dvc.yaml")
_NOT_RESULTS = ("ohda/cli", "ohda/params/presets", "ohda/tables/paper.py", "ohda/tables/printing.py")
_SETTINGS = ("params.yaml", "dvc.lock", ".dvc/config", ".dvc/config.local", ".dvcignore", ".gitignore")
_DVC = (sys.executable, "-m", "dvc")
_POLL = 0.05  # seconds
_LENDING = Lock()


def git(*arguments: str | Path) -> str:
    return _output("git", *arguments)


def experiments() -> dict[str, str]:
    """The commit of each of the project's DVC experiments, by name."""
    listed = git("for-each-ref", "--format=%(refname:lstrip=-1) %(objectname)", "refs/exps")
    return dict(line.split() for line in listed.splitlines())


@dataclass(frozen=True)
class Workspace:
    path: Path
    stopping: Event  # shared by all branches

    @classmethod
    def of_project(cls, path: Path) -> Self:
        """The project as it is now, committed or not, so that later edits reach no experiment."""
        git("clone", "--quiet", "--shared", ".", path)
        for name in map(Path, (*_CODE, *_SETTINGS)):
            if name.is_dir():
                shutil.rmtree(path / name, ignore_errors=True)
                shutil.copytree(name, path / name)
            elif name.exists():
                shutil.copy2(name, path / name)
        git("-C", path, "add", "--all")
        return cls(path, Event())

    def share_cache(self) -> None:
        for option in (
            ("cache.dir", _output(*_DVC, "cache", "dir")),
            ("cache.type", "hardlink,symlink,copy"),
        ):
            _output(*_DVC, "--cd", self.path, "config", "--local", *option)

    def params(self, changes: Changes) -> Params:
        return check_params(self._changed_params(changes, YAML(typ="safe")), PROJECT_PARAMS)

    def fingerprint(self) -> str:
        """Of all that decides a result but the seed and the row: not the docs, nor the commit."""
        code = git("-C", self.path, "ls-files", "--stage", *_CODE, *(f":!{name}" for name in _NOT_RESULTS))
        params = self.params(OHDA.changes(seed=0)).model_dump_json()
        return hashlib.sha256((code + params).encode()).hexdigest()[:8]

    def branch(self, name: str, changes: Changes) -> Self:
        """A copy with other params."""
        copy = replace(self, path=shutil.copytree(self.path, self.path.with_name(name), symlinks=True))
        yaml = YAML()
        yaml.width = 4096  # leave long lines whole
        yaml.dump(self._changed_params(changes, yaml), copy.path / PROJECT_PARAMS)
        return copy

    def reproduce(self, *stages: str, workers: int) -> None:
        log = FOLDER / f"{self.path.name}.log"
        environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}",
            "DVC_ROOT": str(Path.cwd()),  # for the machine's settings, and for checkpoints
            "DVC_SITE_CACHE_DIR": str(self.path.with_name("site-cache")),
            "OHDA_WORKERS": str(workers),
        }
        with log.open("w") as file:
            dvc = subprocess.Popen(
                [*_DVC, "repro", *stages], cwd=self.path, env=environment, stdout=file, stderr=file
            )
        try:
            while dvc.poll() is None and not self.stopping.wait(_POLL):
                pass
        finally:
            dvc.terminate()  # if it still runs. Its stage then saves a checkpoint
        if dvc.wait():
            causes = re.findall(r"^error: (.*)", log.read_text(errors="replace"), re.MULTILINE)
            raise OhdaError(f"{self.path.name} failed, as {log} shows. {' '.join(causes[:1])}".strip())
        # Stages borrow kernels from the checkout, so with these no later experiment compiles them again.
        with _LENDING, suppress(OSError, OhdaError):
            borrow_kernels(Path.cwd(), self.path)

    def drop_outputs(self) -> None:
        """They are in the cache, from which a branch links those that it needs."""
        git("-C", self.path, "clean", "--quiet", "--force", "-dX", "data")

    def save_experiment(self, name: str) -> None:
        """An experiment is a commit under refs/exps. `dvc exp save` would check every stage again first."""
        here = partial(git, "-C", self.path, "-c", "user.name=ohda tables", "-c", "user.email=")
        here("add", "--all")
        baseline = here("rev-parse", "HEAD")
        commit = here("commit-tree", here("write-tree"), "-p", baseline, "-m", f"Run {name}")
        here(
            "push",
            "--quiet",
            "--no-verify",
            Path.cwd(),
            f"{commit}:refs/exps/{baseline[:2]}/{baseline[2:]}/{name}",
        )

    def _changed_params(self, changes: Changes, yaml: YAML) -> Any:
        params = read_yaml(self.path / PROJECT_PARAMS, yaml)
        for key, value in changes.items():
            *sections, name = key.split(".")
            reduce(getitem, sections, params)[name] = value
        return params


def _output(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise OhdaError(f"`{shlex.join(map(str, command))}` failed: {done.stderr.strip()}")
    return done.stdout.strip()
