"""Running independent tasks on all cores."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from ohda.runtime.edits import loaded_code, refuse_newer
from ohda.runtime.errors import OhdaError
from ohda.runtime.machine import workers
from ohda.runtime.progress import progress
from ohda.runtime.stopping import end_with_parent

_work: Callable[[Any], Any]
_code_checked = False


def parallel_map[Task, Result](
    work: Callable[[Task], Result], tasks: Sequence[Task], label: str, unit: str
) -> Iterator[Result]:
    """Yield `work(task)` in task order. `work` is pickled once per process, so it may carry data."""
    processes = min(workers(), len(tasks))
    if processes <= 1:
        yield from progress(map(work, tasks), label, len(tasks), unit)
        return
    # Each worker is one core's worth of work: thread pools inside it would only compete.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _receive, (work, os.getpid()))
    try:
        yield from progress(pool.map(_run, tasks), label, len(tasks), unit)
    except BrokenProcessPool as error:
        raise OhdaError(
            f"{label}: a worker process died, most likely for lack of memory. Lower OHDA_WORKERS."
        ) from error
    except KeyboardInterrupt:
        for process in multiprocessing.active_children():
            process.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def thread_map[Task, Result](work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
    """Yield `work(task)` in task order, for work that releases the GIL. Few results wait at any time."""
    threads = workers()
    waiting: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for task in tasks:
            waiting.append(pool.submit(work, task))
            if len(waiting) >= 2 * threads:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def _receive(work: Callable[[Any], Any], parent: int) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report
    end_with_parent(parent)


def _run(task: object) -> Any:
    global _code_checked
    if not _code_checked:  # an error in `_receive` would not reach the parent
        refuse_newer(loaded_code())
        _code_checked = True
    return _work(task)
