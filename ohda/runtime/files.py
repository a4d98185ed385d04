"""Writing files so that a crash leaves the old content or the new, never a part."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ohda.runtime.errors import OhdaError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` if the block succeeds."""
    if path.is_dir():
        raise OhdaError(f"{path} is a folder. Name a file to write.")
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())  # or a power cut could keep the name and lose the content
        partial.replace(path)
    except OSError as error:
        raise OhdaError(
            f"{path} cannot be written: {error.strerror or error}. Check permissions and free space."
        ) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write_json(path: Path, content: object, indent: int | None = 2) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps(content, indent=indent, allow_nan=False) + "\n", encoding="utf-8")
