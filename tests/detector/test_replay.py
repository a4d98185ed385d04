"""What a CUDA graph demands of the functions that it replays, checked on the CPU."""

import gc
import weakref
from unittest import mock

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from ohda.adaptation.methods import METHODS
from ohda.adaptation.settings import Settings
from ohda.detector import decoding, replay
from ohda.detector.norm_relu import NormRelu
from ohda.shards.feed import Feed
from ohda.training import step
from ohda.training.loop import train

TUNED = {"iou_grid": 0, "iou_points": 64, "direct_size": True, "detect_views": 2, "detect_statistics": 0.25}
ON_THE_HOST = {"_local_scalar_dense", "nonzero", "masked_select", "equal", "is_nonzero", "_unique2"}


class Recording(TorchDispatchMode):
    """Each operation, with its numbers and the addresses of tensors that outlive the call."""

    def __init__(self, inputs):
        super().__init__()
        self.operations, self.host_work, self._held = [], [], []
        self._own = {self._address(tensor) for tensor in tree_leaves(inputs)}

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        name, given = operation.overloadpacket.__name__, tree_leaves((args, kwargs))
        masked = name.startswith("index") and any(
            getattr(index, "dtype", None) == torch.bool for index in tree_leaves(args[1:2])
        )
        if name in ON_THE_HOST or masked or (name == "lift_fresh" and args[0].ndim):
            self.host_work.append(name)
        if name == "lift_fresh":
            self._own.add(self._address(args[0]))
        result = operation(*args, **(kwargs or {}))
        if operation.namespace != "profiler":
            self.operations.append((name, [self._described(value) for value in given]))
        known = {self._address(value) for value in given if torch.is_tensor(value)}
        self._own |= {self._address(value) for value in tree_leaves(result) if torch.is_tensor(value)} - known
        self._held += [given, result]  # so that no address is used twice
        return result

    def _described(self, value):
        if not torch.is_tensor(value):
            return value
        return tuple(value.shape), None if self._address(value) in self._own else self._address(value)

    @staticmethod
    def _address(tensor):
        return tensor.untyped_storage().data_ptr()


@pytest.fixture
def recordings(monkeypatch, fp32):
    made = []

    def replayed(function, device):
        def call(*inputs):
            with Recording(inputs) as recording:
                made.append(recording)
                return function(*inputs)

        return call

    monkeypatch.setattr(NormRelu, "forward", lambda norm, values, pool=False: norm.plain(values, pool))
    for module in (step, decoding):
        monkeypatch.setattr(module, "Replayed", replayed)
    return made


def assert_replayable(recordings):
    recorded, *later = recordings[2:]
    assert len(recorded.operations) > 100 and later
    assert recorded.host_work == []
    for recording in later:
        assert recording.operations == recorded.operations


@pytest.mark.parametrize("shape", [{}, TUNED], ids=["votenet", "tuned"])
@pytest.mark.parametrize("method", METHODS)
def test_every_step_repeats_the_recorded_one(recordings, make_network, feed, params, method, shape):
    changes = {"steps": 5, "optimiser": "muon", "statistics": "target" if shape else "shared"}
    adapt = params.adapt.model_copy(update=changes | {"source_batch": 2, "target_batch": 3})
    pcat = params.pcat.model_copy(update={"min_steps": 1})  # so that epochs end between the steps
    settings = Settings(adapt, params.cla, params.hla, pcat, params.mpr, params.st3d, seed=0)
    train(METHODS[method](make_network(**shape), feed, feed, settings), adapt, "adapt", lambda *_: None)
    assert_replayable(recordings)


@pytest.mark.parametrize("shape", [{}, TUNED], ids=["votenet", "tuned"])
@pytest.mark.parametrize("boxes", ["aligned", "oriented"])
def test_every_detection_repeats_the_recorded_one(recordings, make_network, shards, boxes, shape):
    network = make_network(boxes, **shape)
    decoder = decoding.Decoder(network, decoding.VOTENET_PROTOCOL)
    for _, batch in Feed(shards, network.spec.network, network.device, detecting=True).in_order(1):
        decoder(batch.clouds)
    assert_replayable(recordings)


def test_a_recording_notices_what_a_graph_would_freeze():
    def recorded(function):
        values = torch.ones(3)
        with Recording(values) as recording:
            function(values)
        return recording

    for reading in (lambda x: x.sum().item(), lambda x: x[x > 0], lambda x: x + torch.tensor([1, 2, 3])):
        assert recorded(reading).host_work
    first, second = torch.ones(3), torch.ones(3)
    assert recorded(lambda x: x * first).operations == recorded(lambda x: x * first).operations
    assert recorded(lambda x: x * first).operations != recorded(lambda x: x * second).operations
    assert recorded(lambda x: x * 2).operations != recorded(lambda x: x * 3).operations


def test_no_dead_graph_is_left_to_be_freed_during_a_recording(monkeypatch):
    class Owner:  # as a Decoder or a Step, it is in a cycle with its graph
        def __init__(self):
            self.replayed = replay.Replayed(self.work, torch.device("cpu"))

        def work(self, values):
            alive.append(earlier() is not None)
            return values

    monkeypatch.setattr(replay.ops, "on_gpu", lambda device: True)
    monkeypatch.setattr(torch, "cuda", mock.MagicMock())
    gc.disable()
    try:
        alive, earlier, owner = [], weakref.ref(Owner()), Owner()
        for _ in range(5):
            owner.replayed(torch.ones(3))
    finally:
        gc.enable()
    assert alive == [True, True, False]
