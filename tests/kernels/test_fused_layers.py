from types import SimpleNamespace

import pytest
import torch

from tests.kernels.fused_layers import CASES, errors, shared_memory


@pytest.mark.parametrize("case", ["first level", "votes", "ragged", "passes", "one neighbour", "refiner"])
def test_the_interpreted_kernels_match_the_plain_layers(interpreter, case):
    assert {name: error for name, error in interpreter(errors, case).items() if not error < 1e-3} == {}


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("case", CASES)
def test_the_kernels_are_as_exact_as_torch_in_bf16(case):
    fused = errors(case, "cuda", 300, torch.bfloat16)
    plain = errors(case, "cuda", 300, torch.bfloat16, fused=False)
    assert {name: error for name, error in fused.items() if not error < 1.5 * plain[name] + 0.005} == {}


@pytest.mark.parametrize(
    ("limits", "capability"),
    [
        ((64, 128, 3, 64), 86),
        pytest.param((128, 256, 9, 32), 80, marks=pytest.mark.slow),
        pytest.param((128, 256, 3, 64), 90, marks=pytest.mark.slow),
    ],
)
def test_the_largest_layers_fit_in_shared_memory(compiler, limits, capability):
    from ohda.kernels.gpu.dense import SHARED_MEMORY

    inputs, outputs, *ends = limits
    for neighbours in ends:
        assert compiler(shared_memory, inputs, outputs, neighbours, capability) <= SHARED_MEMORY[limits]


def test_groups_too_small_for_an_a100_go_to_the_plain_layers(monkeypatch):
    pytest.importorskip("triton")
    from ohda.detector.gpu_layers import fits

    a100 = SimpleNamespace(shared_memory_per_block_optin=163 * 1024)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda gpu: a100)
    assert [count for count in (8, 16, 32, 64) if fits((128, 128, 256), count, None)] == [16, 32]
