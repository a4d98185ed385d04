"""The files that a stage depends on: telling whether they are the same as before."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from ohda.runtime.parallel import thread_map


def files_under(root: Path, names: Iterable[str]) -> dict[str, Path]:
    """By name, leaving out what .dvcignore does: bytecode and editors' files."""
    found = (file for name in names for file in (root / name, *sorted((root / name).rglob("*"))))
    return {
        file.relative_to(root).as_posix(): file
        for file in found
        if file.parent.name != "__pycache__"
        and file.name[0] != "."
        and file.name[-1] != "~"
        and file.is_file()
    }


def contents(files: Mapping[str, Path]) -> dict[str, str]:
    return dict(zip(files, thread_map(_digest, list(files.values())), strict=True))


def stamps(files: Mapping[str, Path]) -> dict[str, tuple[int, int]]:
    """For files too large to read twice."""
    return {name: ((status := file.stat()).st_size, status.st_mtime_ns) for name, file in files.items()}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
