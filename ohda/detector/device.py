"""Where the network runs, and at what precision."""

import ctypes
import functools
import platform
from contextlib import AbstractContextManager

import torch

from ohda.runtime.errors import OhdaError
from ohda.runtime.machine import forces_fp32, setting, threads
from ohda.runtime.progress import say
from ohda.runtime.scratch import claim_least_used

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def choose_device() -> torch.device:
    """The setting `device`, else a GPU if there is one."""
    name = setting("device") or ("cuda" if torch.cuda.is_available() else "cpu")
    available = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    device = "cuda:0" if name == "cuda" else name
    if device not in available:
        raise OhdaError(
            f"The setting `device` is {name!r}. Set OHDA_DEVICE to one of: {', '.join(available)}."
        )
    return torch.device(device)


def claim_machine() -> torch.device:
    """`choose_device`, for a process that is ours to tune: a stage, and not a user's program.

    Unless the setting names one, it takes the GPU that the fewest of this checkout's runs are using.
    """
    device = choose_device()
    if device.type == "cuda" and setting("device") in (None, "cuda"):
        gpus = [torch.cuda.get_device_properties(index) for index in range(torch.cuda.device_count())]
        device = torch.device("cuda", claim_least_used([f"gpu-{gpu.uuid}" for gpu in gpus]))
    if device.type == "cuda":
        torch.cuda.set_device(device)
    if count := threads():
        torch.set_num_threads(count)
    if platform.libc_ver()[0] == "glibc":
        # Handing each large temporary back to the system costs more in page faults than the step itself.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
    return device


def precision(device: torch.device, training: bool = True) -> torch.dtype:
    """Of the features. Coordinates and losses are always fp32, and so is detection on a CPU."""
    if device.type == "cuda":
        return torch.bfloat16 if not forces_fp32() and _has_bf16(device) else torch.float32
    # Without these instructions bf16 is emulated, and far slower.
    pays = training and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if not forces_fp32() and pays else torch.float32


def mixed_precision(device: torch.device, training: bool = True) -> AbstractContextManager[object]:
    return torch.autocast(device.type, torch.bfloat16, enabled=precision(device, training) == torch.bfloat16)


@functools.cache
def _has_bf16(gpu: torch.device) -> bool:
    if torch.cuda.get_device_capability(gpu)[0] >= 8:
        return True
    say(f"{torch.cuda.get_device_name(gpu)} has no bf16, so the network runs in fp32, which is slower.")
    return False
