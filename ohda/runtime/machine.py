"""Machine settings. They are not params, so a colleague's cache entry is yours too.

A setting such as `workers` comes from the variable OHDA_WORKERS or, failing that, from the untracked
file ohda.local.json in the project's root.
"""

import json
import os
from pathlib import Path

from ohda.runtime.errors import OhdaError
from ohda.runtime.files import write_json


def setting(name: str) -> str | None:
    value = os.environ.get(f"OHDA_{name.upper()}") or _stored().get(name)
    return None if value is None else str(value)


def store_setting(name: str, value: str) -> None:
    write_json(_local_file(), _stored() | {name: value})


def workers() -> int:
    """How many cores a stage may use."""
    chosen = setting("workers")
    if chosen is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not chosen.isdecimal() or int(chosen) < 1:
        raise OhdaError(f"The setting `workers` is {chosen!r}. Set OHDA_WORKERS to a whole number from 1 up.")
    return int(chosen)


def _local_file() -> Path:
    # Queued experiments run in a temporary copy without untracked files; DVC_ROOT is the main checkout.
    return Path(os.environ.get("DVC_ROOT", ".")) / "ohda.local.json"


def _stored() -> dict[str, object]:
    path = _local_file()
    if not path.exists():
        return {}
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise OhdaError(f"{path} is not a JSON object ({error}). Mend or delete it.") from error
