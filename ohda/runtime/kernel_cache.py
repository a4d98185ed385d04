"""numba's cache notices an edit to a kernel's own file, but none to the functions that it imports."""

import filecmp
import math
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ohda.runtime.files import replacing


def drop_stale_kernels(root: Path, read_at: float = math.inf) -> None:
    """A process compiles the text that it imported at `read_at`, however much later it does so."""
    for index, _ in _cached(root, stale=True, read_at=read_at):
        with suppress(OSError):  # a cache that cannot be written is one that numba does not use
            index.unlink()


def borrow_kernels(root: Path, lender: Path) -> None:
    """Spares an experiment's temporary copy of the project from compiling what the checkout already has."""
    for index, sources in _cached(lender, stale=False):
        copy = root / index.relative_to(lender)
        if (
            sources
            and not copy.exists()
            and len(filecmp.cmpfiles(root, lender, sources, shallow=False)[0]) == len(sources)
        ):
            copy.parent.mkdir(exist_ok=True)
            for file in (*index.parent.glob(f"{index.stem}.*.nbc"), index):
                with replacing(copy.with_name(file.name)) as partial:  # another stage may be reading it
                    shutil.copyfile(file, partial)


def _cached(root: Path, stale: bool, read_at: float = math.inf) -> Iterator[tuple[Path, list[str]]]:
    """Each kernel's index file, and the files that it was compiled from."""
    sources: dict[str, list[str]] = {}
    for index in list(root.glob("ohda/**/__pycache__/*.nbi")):
        module = (index.parents[1].relative_to(root) / f"{index.name.partition('.')[0]}.py").as_posix()
        if module not in sources:
            sources[module] = _with_imports(root, module)
        with suppress(FileNotFoundError):  # another stage dropped it
            current_until = min(index.stat().st_mtime, read_at)
            if stale == any((root / name).stat().st_mtime > current_until for name in sources[module][1:]):
                yield index, sources[module]


def _with_imports(root: Path, module: str) -> list[str]:
    found = [module] if (root / module).is_file() else []
    for name in found:
        for package, names in re.findall(
            r"^from (ohda\S*) import (.+)", (root / name).read_text("utf-8"), re.M
        ):
            for dotted in (package, *(f"{package}.{word}" for word in re.findall(r"\w+", names))):
                if (file := dotted.replace(".", "/") + ".py") not in found and (root / file).is_file():
                    found.append(file)
    return found
