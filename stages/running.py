"""What every stage does before and after its own work."""

import hashlib
import os
import re
import shutil
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from operator import attrgetter
from pathlib import Path

from ruamel.yaml import YAML

from ohda.params.load import load_params
from ohda.runtime.edits import edited, loaded_code, refuse_newer, watch_code_since
from ohda.runtime.errors import OhdaError, exit_on_error
from ohda.runtime.inputs import contents, files_under, stamps
from ohda.runtime.kernel_cache import borrow_kernels, drop_stale_kernels
from ohda.runtime.lazy_open3d import import_open3d
from ohda.runtime.machine import Team, check_settings, checkout
from ohda.runtime.scratch import claim_folder, remove_folder
from ohda.runtime.stopping import Stopped, end_with_parent, stop_on_signals
from stages import STARTED

_CODE = Path(__file__).resolve().parents[1]


class Stage:
    """The stage that this process runs, and its inputs as they were when it began."""

    current: "Stage"

    def __init__(self, keys: Sequence[str]) -> None:
        self.name, self._keys = Path(sys.argv[0]).stem, keys
        params = load_params()
        # What would stop a later stage stops the first.
        check_settings()
        if self.name == "sample_source" and params.vss.method == "hidden_points":
            import_open3d("vss.method: hidden_points")
        Team.chosen().check_batches(
            {
                key: attrgetter(key)(params)
                for key in ("pretrain.batch", "adapt.source_batch", "adapt.target_batch")
            }
        )
        self.params = {key: attrgetter(key)(params) for key in keys}
        declared = YAML(typ="safe").load(_CODE / "dvc.yaml")["stages"][self.name]
        deps = [
            re.sub(
                r"\$\{(.+?)\}",
                lambda key: sys.argv[1] if key[1] == "item" else attrgetter(key[1])(params),
                dep,
            )
            for dep in declared.get("do", declared)["deps"]
        ]
        self._data = [dep for dep in deps if dep.startswith("data/")]
        self._code = [dep for dep in deps if dep not in self._data]
        self._before = self._inputs()
        # Python has read the code by now, so an edit since the start would go unnoticed.
        watch_code_since(STARTED)
        refuse_newer(files_under(_CODE, self._code).values())

    @cached_property
    def fingerprint(self) -> str:
        """Of the content of its params, code and data."""
        inputs = self._before | contents(files_under(Path(), self._data))
        return hashlib.sha256(repr(inputs).encode()).hexdigest()[:32]

    @cached_property
    def scratch(self) -> Path:
        """A folder that outlives a crash, for the next run with the same inputs. Success removes it."""
        return claim_folder(f"{self.name}-{self.fingerprint}")

    def refuse_edits(self) -> None:
        """DVC records a stage's inputs when it ends, and would cache the result under the edited ones."""
        if "DVC_STAGE" not in os.environ:
            return
        now = self._inputs()
        if changed := [name for name in now | self._before if now.get(name) != self._before.get(name)]:
            raise edited(changed[0])
        for file in loaded_code():
            if not file.resolve().is_relative_to(Path.cwd().resolve()):
                raise OhdaError(f"{file} is not part of this experiment, but was used. `git add` it.")

    def _inputs(self) -> dict[str, object]:
        params = load_params()
        return {
            **{key: attrgetter(key)(params) for key in self._keys},
            **contents(files_under(_CODE, self._code)),
            **stamps(files_under(Path(), self._data)),
        }


def run(main: Callable[..., None], keys: Sequence[str]) -> None:
    """Check all of params.yaml, and give `main` only the keys that dvc.yaml declares for it."""
    stop_on_signals()
    if "DVC_STAGE" in os.environ:  # with DVC gone, nothing would record the result
        end_with_parent(os.getppid(), signal.SIGTERM)
    try:
        with exit_on_error():
            Stage.current = stage = Stage(keys)
            drop_stale_kernels(_CODE)
            if checkout().resolve() != _CODE and "DVC_STAGE" in os.environ:
                borrow_kernels(_CODE, checkout())
            main(*stage.params.values())
            stage.refuse_edits()
            if "scratch" in vars(stage):
                remove_folder(stage.scratch)
    except Stopped as stop:
        print("Stopped. The same command goes on from here.", file=sys.stderr)
        sys.exit(128 + stop.signal_number)
    finally:
        drop_stale_kernels(_CODE, read_at=STARTED)


@contextmanager
def fresh(folder: Path) -> Iterator[Path]:
    """An empty output folder, gone again if the stage fails. Run by hand, no DVC clears the old one."""
    _remove(folder)
    folder.mkdir(parents=True)
    try:
        yield folder
    except BaseException:
        shutil.rmtree(folder)
        raise


@contextmanager
def drafted(folder: Path) -> Iterator[Path]:
    """A folder that becomes the output `folder` if the block succeeds. It holds what a stopped run wrote."""
    _remove(folder)
    draft = Stage.current.scratch / folder.name
    draft.mkdir(exist_ok=True)
    yield draft
    Stage.current.refuse_edits()
    for note_or_partial_file in list(draft.rglob(".*")):
        note_or_partial_file.unlink()
    shutil.move(draft, folder)


def _remove(folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    if folder.exists():
        shutil.rmtree(folder)
