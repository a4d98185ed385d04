"""What every stage does before and after its own work."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path

from ohda.params.load import load_params
from ohda.runtime.errors import exit_on_error


def run(main: Callable[..., None], keys: Sequence[str]) -> None:
    """Check all of params.yaml, and give `main` only the keys that dvc.yaml declares for it."""
    with exit_on_error():
        params = load_params()
        main(*(attrgetter(key)(params) for key in keys))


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
