"""Progress bars with time remaining, on standard error."""

import sys
from collections.abc import Iterable

from tqdm import tqdm


def progress[T](items: Iterable[T], label: str, total: int, unit: str, done: int = 0) -> "tqdm[T]":
    # A log file gets a line now and then instead of an animation.
    interval = 0.2 if sys.stderr.isatty() else 15
    return tqdm(
        items, desc=label, total=total, initial=done, unit=f" {unit}", mininterval=interval, maxinterval=60
    )


def say(message: str) -> None:
    """Print a remark without breaking a bar, and without touching standard output."""
    tqdm.write(message, file=sys.stderr)
