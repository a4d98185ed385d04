"""Turning other people's bytes into values, without running any of them as code."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ohda.runtime.errors import OhdaError
from ohda.runtime.limits import refuse_unpacking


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
