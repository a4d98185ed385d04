"""Turning other people's bytes into values, without running any of them as code."""

import io
import pickle
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ohda.runtime.errors import OhdaError
from ohda.runtime.limits import refuse_unpacking

_ARRAY_BUILDERS = {
    "numpy._core.multiarray.scalar",
    "numpy._core.numeric._frombuffer",
    "_codecs.encode",
}


@contextmanager
def decoding(path: Path, kind: str) -> Iterator[None]:
    """Blame `path` for whatever goes wrong inside: on a damaged file, parsers raise almost anything."""
    try:
        yield
    except OhdaError:
        raise
    except Exception as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".!")
        raise OhdaError(
            f"{path} is cut short, damaged or not {kind} ({cause or type(error).__name__}). "
            "Copy or download it again."
        ) from error


def refuse_empty(path: Path, content: bytes) -> None:
    if not content:
        raise OhdaError(f"{path} is empty. Copy or download it again.")


def load_array(content: bytes) -> np.ndarray:
    """The array in a .npy file."""
    return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)


def load_archived_array(content: bytes, name: str) -> np.ndarray:
    """One array of a .npz file."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        refuse_unpacking(archive.getinfo(f"{name}.npy").file_size)
        return load_array(archive.read(f"{name}.npy"))


def xyz_columns(rows: np.ndarray) -> np.ndarray:
    """The coordinates in rows of xyz and rgb."""
    if rows.ndim != 2 or rows.shape[1] < 3:
        raise ValueError(f"its shape is {rows.shape}, not (N, 6)")
    return rows[:, :3].astype(np.float64)


def load_pickle(content: bytes, *records: type) -> Any:
    """A pickle of plain values, numpy arrays and `records`."""
    unpickler = _ArrayUnpickler(io.BytesIO(content))
    unpickler.allowed = _ARRAY_BUILDERS | {f"{record.__module__}.{record.__name__}" for record in records}
    return unpickler.load()


def _plain_dtype(*description: Any) -> np.dtype:
    """An array of objects holds pointers, which a file must not get to choose."""
    if (dtype := np.dtype(*description)).kind not in "biufSU":
        raise pickle.UnpicklingError(f"it has an array of {dtype}, and only plain data is allowed")
    return dtype


_STAND_INS = {
    "numpy.dtype": _plain_dtype,
    "numpy.ndarray": None,  # only ever an argument of the next; called, it would take any dtype
    "numpy._core.multiarray._reconstruct": lambda *ignored: np.empty(0),
    "__builtin__.bytes": lambda: b"",  # given a number, the real one would allocate that much
}


class _ArrayUnpickler(pickle.Unpickler):
    allowed: set[str]

    def find_class(self, module: str, name: str) -> Any:
        module = module.replace("numpy.core.", "numpy._core.")  # renamed in numpy 2
        if f"{module}.{name}" in _STAND_INS:
            return _STAND_INS[f"{module}.{name}"]
        if f"{module}.{name}" not in self.allowed:
            raise pickle.UnpicklingError(f"it asks to run {module}.{name}, and only plain data is allowed")
        return super().find_class(module, name)
