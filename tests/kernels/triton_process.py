"""What runs in a process of its own, since Triton chooses between compiling and interpreting on import."""

import importlib
import os

import numpy as np
import torch

MODULES = {
    "ball_query": "ball_query",
    "three_nearest": "three_nearest",
    "box_iou": "box_iou",
    "nms": "nms",
    "count_points_in_boxes": "points_in_boxes",
}


def on_tensors(function, arguments, device="cpu"):
    result = function(
        *(torch.tensor(a, device=device) if isinstance(a, np.ndarray) else a for a in arguments)
    )
    return tuple(part.cpu().numpy() for part in result) if isinstance(result, tuple) else result.cpu().numpy()


def interpret(name, *arguments):
    os.environ["TRITON_INTERPRET"] = "1"
    with np.errstate(invalid="ignore"):
        return on_tensors(_launcher(name), arguments)


class _AbsentHopper:
    """As much of a driver as compiling needs."""

    def get_current_device(self):
        return 0

    def get_current_stream(self, device):
        return 0

    def get_current_target(self):
        return importlib.import_module("triton.backends.compiler").GPUTarget("cuda", 90, 32)


def compile_for_hopper(name, *arguments):
    """The machine code of each kernel that the call would launch, specialised as in a real launch."""
    os.environ["TRITON_INTERPRET"] = "0"
    triton = importlib.import_module("triton")
    triton.runtime.driver.set_active(_AbsentHopper())
    binaries = []

    def instead_of_launch(kernel, grid):
        return lambda *args, **options: binaries.append(
            kernel.warmup(*args, grid=grid, **options).asm["cubin"]
        )

    triton.JITFunction.__getitem__ = instead_of_launch
    on_tensors(_launcher(name), arguments)
    return binaries


def _launcher(name):
    return getattr(importlib.import_module(f"ohda.kernels.gpu.{MODULES[name]}"), name)
