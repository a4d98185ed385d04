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


class _AbsentGpu:
    """As much of a driver as compiling needs."""

    def __init__(self, capability):
        self.capability = capability

    def get_current_device(self):
        return self.capability  # compiled kernels are kept by device

    def get_current_stream(self, device):
        return 0

    def get_current_target(self):
        return importlib.import_module("triton.backends.compiler").GPUTarget("cuda", self.capability, 32)


def compiled_kernels(capability, launch):
    """Each kernel that `launch` would run, compiled and specialised as on a GPU of this capability."""
    os.environ["TRITON_INTERPRET"] = "0"
    triton = importlib.import_module("triton")
    triton.runtime.driver.set_active(_AbsentGpu(capability))
    kernels = []

    def instead_of_launch(kernel, grid):
        return lambda *args, **options: kernels.append(kernel.warmup(*args, grid=grid, **options))

    triton.JITFunction.__getitem__ = instead_of_launch
    launch()
    return kernels


def compile_for_hopper(name, *arguments):
    return [
        kernel.asm["cubin"] for kernel in compiled_kernels(90, lambda: on_tensors(_launcher(name), arguments))
    ]


def _launcher(name):
    return getattr(importlib.import_module(f"ohda.kernels.gpu.{MODULES[name]}"), name)
