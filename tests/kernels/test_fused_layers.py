import pytest
import torch

from tests.kernels.fused_layers import CASES, errors, shared_memory


@pytest.mark.parametrize("case", ["first level", "votes", "ragged", "passes", "one neighbour"])
def test_the_interpreted_kernels_match_the_plain_layers(interpreter, case):
    assert {name: error for name, error in interpreter(errors, case).items() if not error < 1e-3} == {}


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("case", CASES)
def test_the_kernels_are_as_exact_as_torch_in_bf16(case):
    fused = errors(case, "cuda", 300, torch.bfloat16)
    plain = errors(case, "cuda", 300, torch.bfloat16, fused=False)
    assert {name: error for name, error in fused.items() if not error < 1.5 * plain[name] + 0.005} == {}


@pytest.mark.parametrize(
    ("case", "limits", "capability"),
    [
        ("narrow", (64, 128, 64), 86),
        pytest.param("second level", (128, 256, 32), 80, marks=pytest.mark.slow),
        pytest.param("widest", (128, 256, 64), 90, marks=pytest.mark.slow),
    ],
)
def test_the_largest_layers_fit_in_shared_memory(compiler, case, limits, capability):
    from ohda.kernels.gpu.dense import SHARED_MEMORY

    _, (_, inputs, outputs), neighbours, *_ = CASES[case]
    assert (inputs, outputs, neighbours) == limits
    assert compiler(shared_memory, case, capability) <= SHARED_MEMORY[limits]
