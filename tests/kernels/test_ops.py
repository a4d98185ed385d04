import importlib
import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from ohda.kernels import ops
from tests.kernels.triton_process import MODULES, compile_for_hopper, on_tensors


@pytest.fixture
def arguments(rng, random_boxes):
    """The arguments of every operation, at a given size."""

    def draw(points=50, boxes=9):
        cloud, rows = rng.random((2, points, 3), np.float32), random_boxes(2, boxes).astype(np.float32)
        scores = rng.random((2, boxes), np.float32)
        return {
            "ball_query": (cloud, rows[..., :3], 0.8, 64),
            "three_nearest": (rows[..., :3], cloud),
            "box_iou": (rows, rows[:, :5]),
            "nms": (rows, scores, rng.integers(0, 2, (2, boxes)), scores > 0.1, 0.25),
            "count_points_in_boxes": (cloud, rows),
        }

    return draw


def as_tensors(calls, device):
    return {
        name: [torch.tensor(a, device=device) if isinstance(a, np.ndarray) else a for a in given]
        for name, given in calls.items()
    }


def run_all(calls):
    return [getattr(ops, name)(*given) for name, given in calls.items()]


@pytest.mark.parametrize("name", MODULES)
def test_tensors_give_what_arrays_give(name, arguments):
    given = arguments()[name]
    expected = getattr(importlib.import_module(f"ohda.kernels.{MODULES[name]}"), name)(*given)
    expected = expected.astype(np.float32) if name == "box_iou" else expected
    np.testing.assert_array_equal(on_tensors(getattr(ops, name), given), expected, strict=True)


def test_takes_strided_bfloat16_and_returns_no_gradient():
    cloud = torch.arange(40.0, requires_grad=True).reshape(1, 10, 4).bfloat16()[..., :3]
    indices, distances = ops.three_nearest(cloud[:, :1], cloud)
    assert indices.tolist() == [[[0, 1, 2]]]
    assert distances.dtype == torch.float32 and not distances.requires_grad


def test_compiles_to_one_graph_with_the_right_shapes(arguments):
    calls = as_tensors(arguments(), "cpu")
    expected = run_all(calls)
    compiled = torch.compile(run_all, fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(compiled(calls), expected)
    traced = run_all(as_tensors(arguments(), "meta"))
    torch.testing.assert_close(traced, expected, check_device=False)


@pytest.mark.parametrize("name", MODULES)
@pytest.mark.parametrize(("points", "boxes"), [(40_000, 256), (3, 1)])  # Triton makes a 1 a constant
def test_triton_compiles_for_hopper(compiler, name, arguments, points, boxes):
    (binary,) = compiler(compile_for_hopper, name, *arguments(points, boxes)[name])
    assert binary.startswith(b"\x7fELF")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_cuda_graph_replays_on_new_input(arguments):
    pytest.importorskip("triton")
    calls, later = as_tensors(arguments(40_000, 256), "cuda"), as_tensors(arguments(40_000, 256), "cpu")
    run_all(calls)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = run_all(calls)
    for name in calls:
        for old, new in zip(calls[name], later[name], strict=True):
            if isinstance(old, torch.Tensor):
                old.copy_(new)
    graph.replay()
    torch.testing.assert_close(results, run_all(later), check_device=False)


def output_of(code, **variables):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, env=os.environ | variables, text=True).split()


def test_the_array_kernels_import_no_torch():
    modules = ", ".join(f"ohda.kernels.{module}" for module in (*MODULES.values(), "farthest_points"))
    assert not {"torch", "triton"} & set(output_of(f"import sys, {modules}; print(*sys.modules)"))


def test_a_call_neither_imports_the_compiler_nor_changes_torchs_thread_count():
    code = (
        "import sys, torch; from ohda.kernels import ops; torch.set_num_threads(2);"
        "ops.three_nearest(torch.ones(4, 9, 3), torch.ones(4, 9, 3));"
        "print(torch.get_num_threads(), 'torch._dynamo' in sys.modules)"
    )
    assert output_of(code, NUMBA_NUM_THREADS="3") == ["2", "False"]
