"""Machine settings. They are not params, so a colleague's cache entry is yours too.

A setting such as `workers` comes from the variable OHDA_WORKERS or, failing that, from the untracked
file ohda.local.json in the project's root.
"""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ohda.runtime.errors import OhdaError
from ohda.runtime.files import write_json


def setting(name: str) -> str | None:
    value = os.environ.get(f"OHDA_{name.upper()}") or _stored().get(name)
    return None if value is None else str(value)


def store_setting(name: str, value: str) -> None:
    write_json(_local_file(), _stored() | {name: value})


def workers() -> int:
    """How many cores a stage may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return _number("workers", default=cores, least=1)


def threads() -> int | None:
    """Of the network on a CPU, where they decide the rounding. None leaves them to torch."""
    return (
        _number("threads", default=workers(), least=1) if setting("threads") or setting("workers") else None
    )


def check_settings() -> None:
    """As far as can be told without torch, which the data stages never load."""
    threads()
    if not re.fullmatch(r"cpu|cuda(:\d+)?", device := setting("device") or "cpu"):
        raise OhdaError(f"The setting `device` is {device!r}. Set OHDA_DEVICE to cpu, cuda or cuda:N.")
    forces_fp32()


def forces_fp32() -> bool:
    if (chosen := setting("precision")) not in (None, "fp32"):
        raise OhdaError(f"The setting `precision` is {chosen!r}. Set OHDA_PRECISION to fp32, or unset it.")
    return chosen is not None


@dataclass(frozen=True)
class Team:
    """The processes that train one model together."""

    processes: int  # on each machine
    machines: int
    machine: int  # this one; number 0 writes the results
    coordinator: str | None  # HOST:PORT of machine 0

    @classmethod
    def chosen(cls) -> Self:
        if "TORCHELASTIC_RUN_ID" in os.environ:
            raise OhdaError("A stage starts torchrun itself. Run it plainly, with OHDA_PROCESSES set.")
        processes, machines = (
            _number("processes", default=1, least=1),
            _number("machines", default=1, least=1),
        )
        if machines == 1:
            return cls(processes, 1, 0, None)
        machine, coordinator = _number("machine", default=machines, least=0), setting("coordinator")
        if machine >= machines or not re.fullmatch(r".+:\d{1,5}", coordinator or ""):
            raise OhdaError(
                f"The setting `machines` is {machines}. On each, set OHDA_MACHINE to its number, from 0 to"
                f" {machines - 1}, and OHDA_COORDINATOR to HOST:PORT of number 0."
            )
        return cls(processes, machines, machine, coordinator)

    @property
    def size(self) -> int:
        return self.processes * self.machines

    def check_batches(self, batches: Mapping[str, int]) -> None:
        for key, scenes in batches.items():
            if scenes % self.size:
                raise OhdaError(
                    f"{key} is {scenes}, which {self.size} processes cannot share equally."
                    " Change it in params.yaml, or change OHDA_PROCESSES."
                )


def checkout() -> Path:
    """The main one, also in a queued experiment, which runs in a temporary copy without untracked files."""
    return Path(os.environ.get("DVC_ROOT", "."))


def _number(name: str, default: int, least: int) -> int:
    chosen = setting(name)
    if chosen is None:
        return default
    if not chosen.isdecimal() or int(chosen) < least:
        raise OhdaError(
            f"The setting `{name}` is {chosen!r}. Set OHDA_{name.upper()} to a whole number from {least} up."
        )
    return int(chosen)


def _local_file() -> Path:
    return checkout() / "ohda.local.json"


def _stored() -> dict[str, object]:
    path = _local_file()
    if not path.exists():
        return {}
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise OhdaError(f"{path} is not a JSON object ({error}). Mend or delete it.") from error
