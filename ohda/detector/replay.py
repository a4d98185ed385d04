"""Launching a network's kernels one by one takes longer than running them. A CUDA graph launches them all."""

import gc
import threading
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ohda.kernels import ops

_PLAIN_CALLS = 2  # they compile kernels and allocate lasting state, neither of which can be recorded
_RECORDING = threading.Lock()  # a process may record one graph at a time


class Replayed[Result]:
    """`function` of tensors in nested tuples, whose shapes never change and which the host never reads.

    After the first calls only its work on the GPU is repeated, and each result overwrites the last.
    """

    def __init__(self, function: Callable[..., Result], device: torch.device) -> None:
        self._function, self._calls = function, 0
        self._stream = torch.cuda.Stream(device) if ops.on_gpu(device) else None

    def __call__(self, *arguments: Any) -> Result:
        if self._stream is None:
            return self._function(*arguments)
        self._calls += 1
        if self._calls <= _PLAIN_CALLS:
            return self._call_on(self._stream, arguments)
        if self._calls == _PLAIN_CALLS + 1:
            self._record(self._stream, arguments)
        torch._foreach_copy_(self._inputs, _tensors(arguments))
        self._graph.replay()
        return self._result

    def _call_on(self, stream: torch.cuda.Stream, arguments: tuple[Any, ...]) -> Result:
        callers = torch.cuda.current_stream(stream.device)
        stream.wait_stream(callers)
        with torch.cuda.stream(stream):
            result = self._function(*arguments)
        callers.wait_stream(stream)
        return result

    def _record(self, stream: torch.cuda.Stream, arguments: tuple[Any, ...]) -> None:
        copies = _copied(arguments)
        self._inputs, self._graph = _tensors(copies), torch.cuda.CUDAGraph()
        gc.collect()  # an old graph that is freed during a recording spoils it
        # Other threads, such as the one that loads shards, may go on using the GPU.
        with _RECORDING, torch.cuda.graph(self._graph, stream=stream, capture_error_mode="thread_local"):
            self._result = self._function(*copies)


def _tensors(nest: Any) -> list[Tensor]:
    return [nest] if isinstance(nest, Tensor) else [tensor for part in nest for tensor in _tensors(part)]


def _copied(nest: Any) -> Any:
    return nest.clone() if isinstance(nest, Tensor) else tuple.__new__(type(nest), map(_copied, nest))
