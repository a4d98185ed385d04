"""Starting a run's processes through torchrun, as the machine settings ask."""

import logging
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch import distributed

from ohda.detector.device import choose_device
from ohda.runtime.edits import loaded_code, refuse_newer
from ohda.runtime.errors import OhdaError, describe
from ohda.runtime.machine import Team, workers
from ohda.runtime.ranks import gather_over_ranks, rank
from ohda.runtime.stopping import Stopped, end_with_parent, stop_on_signals

_LOOPBACK = "127.0.0.1"
_MEETING_SECONDS = 900


def on_every_rank(work: Callable[[], None], team: Team, fingerprint: str) -> None:
    """Run `work`, which must pickle, in each of this machine's processes. Machines compare `fingerprint`."""
    if team.size == 1:
        return work()
    from torch.distributed.elastic.multiprocessing import DefaultLogsSpecs, SignalException
    from torch.distributed.elastic.multiprocessing.errors import ChildFailedError
    from torch.distributed.launcher import LaunchConfig, elastic_launch

    on_gpus = choose_device().type == "cuda"
    if on_gpus and team.processes > (gpus := torch.cuda.device_count()):
        raise OhdaError(
            f"The setting `processes` is {team.processes}, with {gpus} GPUs. Lower OHDA_PROCESSES."
        )
    threads = str(max(1, workers() // team.processes))
    os.environ.update(OHDA_WORKERS=threads, OMP_NUM_THREADS=threads, OHDA_DEVICE="cuda" if on_gpus else "cpu")
    if team.machines == 1:  # its host name need not resolve
        os.environ.setdefault("GLOO_SOCKET_IFNAME", socket.if_nameindex()[0][1])
    logging.disable(logging.ERROR)  # torchrun would report one failure several times over, with tracebacks
    with TemporaryDirectory() as folder:
        config = LaunchConfig(
            team.machines,
            team.machines,
            team.processes,
            DefaultLogsSpecs(folder),
            run_id="ohda",
            max_restarts=0,
            # Only the static kind lets us say which machine holds the first rank, and so writes the model.
            rdzv_backend="static" if team.machines > 1 else "c10d",
            rdzv_endpoint=team.coordinator or f"{_LOOPBACK}:0",
            rdzv_configs={"rank": team.machine, "timeout": _MEETING_SECONDS},
            local_addr=None if team.machines > 1 else _LOOPBACK,
        )
        first_error = Path(folder) / "first_error"
        try:
            elastic_launch(config, _run_rank)(work, fingerprint, on_gpus, os.getpid(), first_error)
        except SignalException as error:
            raise Stopped(error.sigval) from error
        except ChildFailedError as error:
            raise _cause(error.get_first_failure()[1].exitcode, first_error) from error
        except distributed.DistError as error:
            raise OhdaError(
                f"The machines did not meet at {config.rdzv_endpoint}: {describe(error)}"
                " Start the stage on each, with the same OHDA_COORDINATOR and its own OHDA_MACHINE."
            ) from error
        finally:
            logging.disable(logging.NOTSET)
            stop_on_signals()  # torchrun leaves its own handlers behind


def _run_rank(
    work: Callable[[], None], fingerprint: str, on_gpus: bool, parent: int, first_error: Path
) -> None:
    stop_on_signals()
    end_with_parent(parent)
    try:
        if on_gpus:
            os.environ["OHDA_DEVICE"] = f"cuda:{os.environ['LOCAL_RANK']}"
        distributed.init_process_group("cpu:gloo,cuda:nccl" if on_gpus else "gloo")
        if rank():
            sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
        if len(gather_over_ranks(torch.tensor([list(fingerprint.encode())])).unique(dim=0)) > 1:
            raise OhdaError("The machines differ in params, code or data. Give each the same checkout.")
        refuse_newer(loaded_code())
        work()
        distributed.destroy_process_group()
    except Stopped as stop:
        os._exit(128 + stop.signal_number)
    except Exception as error:
        # The other ranks fail only once this one is gone, and their errors say no more than that.
        with suppress(FileExistsError), first_error.open("x") as file:
            known = isinstance(error, OhdaError | OSError)
            file.write(describe(error) if known else f"A training process failed: {describe(error)}")
        os._exit(1)


def _cause(status: int, first_error: Path) -> BaseException:
    if status > 128:
        return Stopped(status - 128)
    if status == -signal.SIGKILL or not first_error.exists():
        return OhdaError(
            f"A training process died with status {status}, perhaps for lack of memory. Run it again."
        )
    return OhdaError(first_error.read_text())
