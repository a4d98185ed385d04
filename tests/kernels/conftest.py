import importlib
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
import torch

from ohda.kernels import ops
from tests.kernels.triton_process import MODULES, interpret, on_tensors


@pytest.fixture(scope="package")
def interpreter():
    if _release("triton") < (3, 7) and _release("numpy") >= (2, 4):
        pytest.skip("Triton 3.6 cannot interpret a loop under numpy 2.4")
    yield from _triton_process()


@pytest.fixture(scope="module")
def compiler():
    pytest.importorskip("triton")
    yield from _triton_process()


def _release(package):
    return tuple(int(part) for part in pytest.importorskip(package).__version__.split(".")[:2])


def _triton_process():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield lambda function, *arguments: pool.submit(function, *arguments).result()


@pytest.fixture(params=["numba", "triton"])
def fast(request):
    """Call an operation by name, on arrays, through each fast path."""
    return _caller(request)


@pytest.fixture(params=["plain", "numba", "triton"])
def every(request):
    """As `fast`, and through the twin too."""
    return _caller(request)


def _caller(request):
    def call(name, *arguments):
        if request.param != "triton":
            module = importlib.import_module(f"ohda.kernels.{MODULES[name]}")
            return getattr(module, name + "_plain" * (request.param == "plain"))(*arguments)
        if torch.cuda.is_available() and ops.on_gpu(torch.device("cuda")):
            return on_tensors(getattr(ops, name), arguments, "cuda")
        return request.getfixturevalue("interpreter")(interpret, name, *arguments)

    return call


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(params=["room", "lattice", "far", "outlier"])
def cloud(request, rng):
    """Draw (B, N, 3) points of a kind that strains the grid or the rule for ties."""

    def draw(scenes, total):
        points = rng.uniform(-1, 1, (scenes, total, 3)) * (3, 2, 1)
        if request.param == "lattice":
            points = np.round(points * 2) / 2
        if request.param == "far":
            points += 1e5
        if request.param == "outlier":
            points[:, -1] = 1e4
        return points.astype(np.float32)

    return draw


@pytest.fixture
def random_boxes(rng):
    return lambda *shape: rng.uniform([-2, -2, 0, 0.2, 0.2, 0.2, -4], [2, 2, 1, 3, 3, 2, 4], (*shape, 7))


@pytest.fixture(scope="session")
def reference(shared):
    with np.load(shared / "reference/votenet/case.npz") as case:
        return case["point_clouds"][..., :3], case["eval/sa1_inds"], case["sa1_neighbours"]
