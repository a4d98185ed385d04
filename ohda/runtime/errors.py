"""The error that users are meant to read."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class OhdaError(Exception):
    """Bad input. The message names the file, the cause and the remedy."""


@contextmanager
def exit_on_error() -> Iterator[None]:
    """Turn bad input and failures of the file system into one message and exit status 1."""
    try:
        yield
    except (OhdaError, OSError) as error:
        sys.exit(f"error: {describe(error)}")
    except MemoryError:
        sys.exit("error: out of memory. Lower OHDA_WORKERS, or split the input.")


def describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, OhdaError | OSError):
        return str(error)
    return f"{type(error).__name__}: {error}".splitlines()[0]


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Name the file or scene in an error from code that was given only its content."""
    try:
        yield
    except OhdaError as error:
        raise OhdaError(f"{subject}: {error}") from error
