import sys

import pytest
import torch

from ohda.detector import device
from ohda.kernels import ops
from ohda.runtime.errors import OhdaError

GPU = torch.device("cuda", 0)


@pytest.fixture(autouse=True)
def nothing_remembered():
    caches = device._has_bf16, ops._triton
    for cache in caches:
        cache.cache_clear()
    yield
    for cache in caches:
        cache.cache_clear()


def pretend(monkeypatch, name, capability):
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda gpu: name)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda gpu: capability)


def test_a_gpu_without_bf16_uses_fp32_and_says_so_once(monkeypatch, capsys):
    pretend(monkeypatch, "Tesla V100", (7, 0))
    assert device.precision(GPU) == device.precision(GPU) == torch.float32
    assert capsys.readouterr().err.count("Tesla V100 has no bf16") == 1


def test_a_newer_gpu_uses_bf16_unless_told_otherwise(monkeypatch):
    pretend(monkeypatch, "A100", (8, 0))
    assert device.precision(GPU) == torch.bfloat16
    monkeypatch.setenv("OHDA_PRECISION", "fp32")
    assert device.precision(GPU) == torch.float32
    monkeypatch.setenv("OHDA_PRECISION", "fp16")
    with pytest.raises(OhdaError, match="Set OHDA_PRECISION to fp32"):
        device.precision(GPU)


@pytest.mark.parametrize(("instructions", "expected"), [(True, torch.bfloat16), (False, torch.float32)])
def test_a_cpu_trains_in_bf16_if_it_has_the_instructions_and_detects_in_fp32(
    monkeypatch, instructions, expected
):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: instructions)
    cpu = torch.device("cpu")
    assert device.precision(cpu) == expected
    assert device.precision(cpu, training=False) == torch.float32
    monkeypatch.setenv("OHDA_PRECISION", "fp32")
    assert device.precision(cpu) == torch.float32


def test_without_triton_searches_stay_on_the_host_and_say_so_once(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "triton", None)
    assert not ops.on_gpu(GPU)
    assert not ops.on_gpu(GPU)
    assert capsys.readouterr().err.count("Triton is not installed") == 1
