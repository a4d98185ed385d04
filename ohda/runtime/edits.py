"""Code that is edited while a stage runs. A worker that starts after the edit would import the new text."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from ohda.runtime.errors import OhdaError

_STARTED = "OHDA_STAGE_STARTED"  # a variable, so that workers inherit it


def watch_code_since(started: float) -> None:
    os.environ[_STARTED] = repr(started)


def loaded_code() -> Iterator[Path]:
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in ("ohda", "stages", "__mp_main__") and getattr(module, "__file__", None):
            yield Path(str(module.__file__))


def refuse_newer(files: Iterable[Path]) -> None:
    """Outside a stage it does nothing."""
    started = float(os.environ.get(_STARTED, "inf"))
    for file in files:
        if started < file.stat().st_mtime <= time.time():
            raise edited(os.path.relpath(file))


def edited(name: str) -> OhdaError:
    return OhdaError(f"{name} changed while the stage ran, so its result is not kept. Run it again.")
