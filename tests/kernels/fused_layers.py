"""The Triton layers beside their plain twins. On a GPU, or in a process that interprets or compiles."""

import copy
import os
from unittest import mock

import torch

from ohda.detector import layers, norm_relu
from tests.kernels.triton_process import compiled_kernels

# features, widths, neighbours, sources of a neighbour, passes
CASES = {
    "first level": (1, (64, 64, 128), 64, 0, 1),
    "second level": (128, (128, 128, 256), 32, 1, 1),
    "votes": (256, (128, 128, 128), 16, 1, 1),
    "grid": (256, (128, 128, 128), 64, 3, 1),
    "widest": (8, (128, 128, 256), 64, 1, 1),
    "ragged": (5, (12, 24, 40), 27, 3, 1),
    "passes": (6, (16, 8, 96), 6, 1, 2),
    "narrow": (8, (64, 64, 128), 64, 1, 1),
    "one neighbour": (6, (8, 8, 8), 1, 1, 1),
    "refiner": (128, (48, 48, 48), 64, 1, 1),
}
_LOCAL_INPUTS = {"refiner": 10}  # the others have only a neighbour's offset


def errors(case, device="cpu", centres=3, dtype=torch.float32, fused=True):
    """The relative errors of outputs, gradients and running statistics, against the twin in float64."""
    if device == "cpu":
        os.environ["TRITON_INTERPRET"] = "1"
    network, inputs = draw(CASES[case], device, centres, _LOCAL_INPUTS.get(case, 3))
    exact = [each.double() if each is not None and each.is_floating_point() else each for each in inputs]
    expected = _results(copy.deepcopy(network).double(), exact)
    found = results_in(network, inputs, dtype, fused)
    return {name: ((found[name] - value).norm() / value.norm()).item() for name, value in expected.items()}


def shared_memory(inputs, outputs, neighbours, capability):
    """The most that any kernel of such a PointNet needs, in bytes."""
    drawn = draw((8, (inputs, inputs, outputs), neighbours, 1, 1), "cpu", 8)
    kernels = compiled_kernels(capability, lambda: results_in(*drawn, torch.bfloat16))
    return max(kernel.metadata.shared for kernel in kernels)


def results_in(network, inputs, dtype, fused=True):
    from ohda.detector import gpu_layers

    with (
        mock.patch.object(layers, "gpu_layers", lambda _: fused and gpu_layers),
        mock.patch.object(norm_relu, "gpu_layers", lambda _: fused and gpu_layers),
        mock.patch.object(gpu_layers, "fits", lambda *_: True),
        mock.patch.object(torch, "get_autocast_dtype", lambda device: dtype),
        torch.autocast(inputs[0].device.type, torch.bfloat16, enabled=dtype == torch.bfloat16),
    ):
        return _results(network, inputs)


def draw(shape, device, centres, local=3):
    features, widths, neighbours, sources, passes = shape
    torch.manual_seed(0)
    with torch.device(device):
        point_net = layers.PointNet(features + local - 3, widths)
        network = torch.nn.ModuleList([point_net, layers.Dense(widths[2], 20)])
        for module in network.modules():
            if isinstance(module, norm_relu.NormRelu):  # a negative scale turns the maximum into a minimum
                module.weight.data = (0.5 + torch.rand_like(module.weight)) * torch.randn_like(
                    module.weight
                ).sign()
                module.bias.data.normal_(std=0.5)
        if not sources:
            return network, [torch.randn(2, centres, neighbours, 3 + features)]
        return network, [
            torch.randn(2, centres, neighbours, local),
            torch.randn(passes, 2, 50, features),
            torch.randint(50, (2, centres * neighbours, sources), dtype=torch.int32),
            torch.rand(2, centres * neighbours, sources) if sources > 1 else None,
        ]


def _results(network, inputs):
    inputs = [each.clone().requires_grad_() for each in inputs[:2]] + inputs[2:]

    def run():
        pooled = network[0](*inputs)
        return torch.cat([pooled, network[1](pooled)], dim=-1)

    results = {}
    for training in (True, False):  # the second with the running statistics
        network.train(training)
        output = run()
        pull = torch.arange(output.numel(), device=output.device).view(output.shape).sin()
        leaves = dict(zip(("local", "features"), inputs, strict=False)) | dict(network.named_parameters())
        gradients = torch.autograd.grad((output * pull).sum(), list(leaves.values()))
        found = dict(zip(leaves, gradients, strict=True), output=output.detach())
        results |= {f"{name}, training {training}": value for name, value in found.items()}
    return results | {name: buffer for name, buffer in network.named_buffers() if buffer.is_floating_point()}
