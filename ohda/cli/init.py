"""ohda init"""

import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path
from typing import Annotated

import typer

from ohda.runtime.errors import OhdaError

# DVC's experiments need a commit to start from, also where Git has not been told who the user is.
_COMMITTER = ("-c", "user.name=ohda init", "-c", "user.email=", "-c", "commit.gpgsign=false")


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Start a project that works like a clone: Git, DVC, the pipeline and its own copy of the source."""
    existed = folder.exists()
    if existed and (not folder.is_dir() or any(folder.iterdir())):
        raise OhdaError(f"{folder} exists and is not an empty folder. Name a new one.")
    if not shutil.which("git"):
        raise OhdaError("A project needs Git, which is not on the PATH. Install it.")
    files = _project_files()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for name, original in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, folder / name)  # not its mode: an installed file may be read-only
            if original.stat().st_mode & 0o100:
                (folder / name).chmod((folder / name).stat().st_mode | 0o111)
        _git(folder, "init", "--quiet")
        _git(folder, "add", "--force", ".")  # the user's own ignore list may name `data`
        _git(folder, "commit", "--quiet", "--no-verify", "--message", "Start an ohda project")
    except BaseException:  # so that the same command can be given again
        for made in list(folder.iterdir()) if existed else [folder]:
            shutil.rmtree(made) if made.is_dir() else made.unlink()
        raise
    print(f"Made a project in {folder}. To train a detector:\n\n  cd {shlex.quote(str(folder))}\n  dvc repro")


def _project_files() -> dict[Path, Path]:
    """By name in the new project: the package, and all that pyproject.toml packs with it."""
    from ohda.params.load import PACKAGE, SHIPPED_PROJECT

    build = tomllib.loads((SHIPPED_PROJECT / "pyproject.toml").read_text("utf-8"))["tool"]["hatch"]["build"]
    tops = {name: SHIPPED_PROJECT / name for name in build["targets"]["wheel"]["force-include"]}
    files = {
        name / file.relative_to(top): file
        for name, top in (tops | {"ohda": PACKAGE}).items()
        for file in (top, *top.rglob("*"))
        if file.is_file()
    }
    return {name: file for name, file in files.items() if not {"__pycache__", "_project"} & set(name.parts)}


def _git(folder: Path, *arguments: str) -> None:
    done = subprocess.run(["git", *_COMMITTER, *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise OhdaError(f"`git {arguments[0]}` failed in {folder}: {done.stderr.strip()}")
