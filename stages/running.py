"""What every stage does before and after its own work."""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path

from ruamel.yaml import YAML

from ohda.params.load import load_params
from ohda.runtime.errors import OhdaError, exit_on_error


def run(main: Callable[..., None], keys: Sequence[str]) -> None:
    """Check all of params.yaml, and give `main` only the keys that dvc.yaml declares for it."""
    with exit_on_error():
        before = _inputs(keys)
        main(*(before[key] for key in keys))
        # DVC records a stage's inputs when it ends, and would cache this result under the edited ones.
        if edited := [name for name, value in _inputs(keys).items() if before.get(name) != value]:
            raise OhdaError(
                f"{edited[0]} changed while the stage ran, so its result is not kept. Run it again."
            )


@contextmanager
def fresh(folder: Path) -> Iterator[Path]:
    """An empty output folder, gone again if the stage fails. Run by hand, no DVC clears the old one."""
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    try:
        yield folder
    except BaseException:
        shutil.rmtree(folder)
        raise


def _inputs(keys: Sequence[str]) -> dict[str, object]:
    """The stage's params and, under DVC, the content of its code and manifest."""
    params = load_params()
    inputs = {key: attrgetter(key)(params) for key in keys}
    if name := os.environ.get("DVC_STAGE"):
        stage = YAML(typ="safe").load(Path("dvc.yaml"))["stages"][name.partition("@")[0]]
        for dependency in stage.get("do", stage)["deps"]:
            if dependency.startswith(("ohda/", "stages/", "data/manifests/")):
                path = Path(re.sub(r"\$\{(.+)\}", lambda key: attrgetter(key[1])(params), dependency))
                inputs |= {
                    str(file): file.read_bytes() for file in (path.rglob("*.py") if path.is_dir() else [path])
                }
    return inputs
