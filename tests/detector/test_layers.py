"""The fast layers against the same mathematics written plainly."""

import copy

import pytest
import torch

from ohda.detector.layers import SetAbstraction, blend, nearest_three
from ohda.detector.norm_relu import NormRelu
from ohda.kernels.ball_query import ball_query_plain


@pytest.mark.parametrize("pool", [False, True])
@pytest.mark.parametrize("shape", [(2, 64, 8, 16), (3, 7, 5, 13), (2, 1, 4)])
def test_fused_norm_relu_matches_torch(shape, pool):
    torch.manual_seed(0)
    fused = NormRelu(shape[-1])
    for parameter in fused.parameters():
        torch.nn.init.normal_(parameter)  # negative scales turn the maximum into a minimum
    plain = copy.deepcopy(fused)
    values = 3 + torch.randn(shape)
    values[..., -1, :] = values[..., 0, :]  # ball query repeats neighbours
    results = []
    for norm, layer in ((fused, fused), (plain, plain.plain)):
        given = values.clone().requires_grad_()
        output = layer(given, pool)
        output.square().sum().backward()
        with torch.no_grad():
            norm.eval()
            results.append([output, given.grad, norm.weight.grad, norm.bias.grad, layer(values, pool)])
    torch.testing.assert_close(*results, rtol=1e-3, atol=1e-3)
    torch.testing.assert_close(fused.state_dict(), plain.state_dict())


@pytest.mark.parametrize("pool", [False, True])
def test_in_bf16_the_fused_layer_gives_its_fp32_results_rounded(pool):
    torch.manual_seed(0)
    values, arriving = torch.randn(5, 8, 24).bfloat16(), torch.randn(5, *[8] * (not pool), 24).bfloat16()
    results = []
    for dtype in (torch.bfloat16, torch.float32):
        norm, given = NormRelu(24), values.to(dtype, copy=True).requires_grad_()
        output = norm(given, pool)
        output.backward(arriving.to(dtype))
        assert output.dtype == given.grad.dtype == dtype
        results.append([output.bfloat16(), given.grad.bfloat16(), norm.weight.grad, norm.running_var])
    torch.testing.assert_close(*results, rtol=0, atol=0)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_the_fused_layer_lets_divergence_show(dtype):
    assert NormRelu(1)(torch.tensor([[1], [torch.inf]], dtype=dtype)).isnan().all()


@pytest.mark.parametrize("channels", [1, 6])
def test_the_first_layer_before_the_gather_changes_nothing(channels):
    torch.manual_seed(0)
    points, features = torch.rand(2, 200, 3), torch.randn(2, 200, channels)
    layer = SetAbstraction(0.3, 8, channels, (8, 8, 16))
    index = torch.from_numpy(ball_query_plain(points.numpy(), points[:, :20].numpy(), 0.3, 8))
    scene = torch.arange(2)[:, None, None]
    grouped = torch.cat([(points[scene, index] - points[:, :20, None]) / 0.3, features[scene, index]], dim=-1)
    expected = layer.net.last(layer.net.second(layer.net.first(grouped))).amax(dim=2)
    torch.testing.assert_close(layer(points, features, points[:, :20]), expected, rtol=1e-4, atol=1e-4)


def test_interpolation_is_by_inverse_distance():
    points = torch.tensor([[[1.0, 0, 0], [0, 2, 0], [0, 0, 4], [9, 9, 9]]])
    features = torch.tensor([[[7.0], [14], [28], [1000]]])
    assert blend(features, *nearest_three(points, torch.zeros(1, 1, 3))).item() == pytest.approx(
        (7 + 7 + 7) / 1.75
    )
