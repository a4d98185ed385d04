"""Ending early: on Ctrl-C, on SIGTERM (a cluster's time limit), and when the parent process is gone."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_PARENT_POLL = 0.2  # seconds


class Stopped(KeyboardInterrupt):
    def __init__(self, signal_number: int) -> None:
        super().__init__(signal_number)
        self.signal_number = signal_number


def stop_on_signals() -> None:
    """From now on, either signal raises Stopped. Only once, so that a second cannot break off the tidying."""

    def stop(number: int, frame: object) -> NoReturn:
        for other in _SIGNALS:
            signal.signal(other, lambda number, frame: None)
        raise Stopped(number)

    for number in _SIGNALS:
        signal.signal(number, stop)


@contextmanager
def deferred_stop() -> Iterator[Callable[[], int]]:
    """Yields a function that gives the signal received meanwhile, or 0. Stopping is then up to the caller."""
    received = [0]
    before = [signal.signal(number, lambda number, frame: received.append(number)) for number in _SIGNALS]
    try:
        yield lambda: received[-1]
    finally:
        for number, handler in zip(_SIGNALS, before, strict=True):
            signal.signal(number, handler)


def end_with_parent(parent: int, signal_number: int = signal.SIGKILL) -> None:
    """A process that is killed outright cannot end its children, so each watches for that itself."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_PARENT_POLL)
        os.kill(os.getpid(), signal_number)

    threading.Thread(target=watch, daemon=True).start()
