"""data/scratch: unfinished work, and the locks by which runs on one checkout keep out of each other's way."""

import itertools
import shutil
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from ohda.runtime.machine import checkout

_KEPT_SECONDS = 14 * 24 * 3600

_held: list[BaseFileLock] = []


def scratch_root() -> Path:
    return checkout() / "data" / "scratch"


def claim(names: Iterable[str]) -> str:
    """The first name that no living process has claimed. It is this one's until it ends, however it ends."""
    for name in names:
        lock = _lock(name)
        try:
            lock.acquire()
        except Timeout:
            continue
        _held.append(lock)
        return name
    raise ValueError("every name is taken")


def claim_least_used(names: Sequence[str]) -> int:
    """The index of the name that fewest living processes share."""
    claimed = claim(f"{name}-{user}" for user in itertools.count() for name in names)
    return names.index(claimed.rpartition("-")[0])


def claim_folder(name: str) -> Path:
    """With what a dead run of that name left in it. A run that is still going keeps its own."""
    folder = scratch_root() / claim(f"{name}-{number}" for number in itertools.count())
    folder.mkdir(exist_ok=True)
    folder.touch()
    _remove_abandoned()
    return folder


def remove_folder(folder: Path) -> None:
    shutil.rmtree(folder)
    folder.with_name(f"{folder.name}.lock").unlink(missing_ok=True)


def _remove_abandoned() -> None:
    for folder in scratch_root().iterdir():
        try:
            if folder.is_dir() and time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                with _lock(folder.name):
                    remove_folder(folder)
        except OSError:  # in use, or another run was quicker
            continue


def _lock(name: str) -> BaseFileLock:
    scratch_root().mkdir(parents=True, exist_ok=True)
    return FileLock(scratch_root() / f"{name}.lock", blocking=False)
