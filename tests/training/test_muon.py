import pytest
import torch

from ohda.training.muon import Muon, orthogonalised


@pytest.mark.parametrize("shape", [(16, 40), (40, 16)])
@pytest.mark.usefixtures("fp32")
def test_singular_vectors_stay_and_singular_values_come_near_one(shape):
    matrices = torch.randn(3, *shape, generator=torch.Generator().manual_seed(0)) * 100
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    values = left.mT @ orthogonalised(matrices) @ right.mT
    diagonal = values.diagonal(dim1=1, dim2=2)
    assert diagonal.min() > 0.6 and diagonal.max() < 1.25
    torch.testing.assert_close(values, diagonal.diag_embed(), atol=1e-3, rtol=0)


def test_steps_match_those_of_torch():
    torch.manual_seed(0)
    start = [torch.randn(shape) for shape in ((16, 24), (32, 16), (16, 24))]
    ours, theirs = ([matrix.clone().requires_grad_() for matrix in start] for _ in range(2))
    optimisers = (
        Muon(ours, torch.tensor(0.1), weight_decay=0.1),
        torch.optim.Muon(theirs, lr=0.1, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(3):
        for first, second in zip(ours, theirs, strict=True):
            first.grad = torch.randn_like(first)
            second.grad = first.grad.clone()
        for optimiser in optimisers:
            optimiser.step()
    for first, second, before in zip(ours, theirs, start, strict=True):
        assert (first - second).norm() < 0.05 * (second - before).norm()  # torch's is in bf16
