"""Against the outputs of facebookresearch/votenet itself."""

import numpy as np
import pytest
import torch

from ohda.detector.decoding import VOTENET_PROTOCOL, survivors
from ohda.detector.losses import proposal_losses, vote_loss, weighted_sum
from ohda.detector.votenet_heads import SCANNET
from ohda.detector.votenet_import import import_votenet, reference_layers
from ohda.shards.batch import Clouds, PaddedBoxes, take

OUTPUTS = {
    "votes": "vote_xyz",
    "clusters": "aggregated_vote_xyz",
    "objectness_logits": "objectness_scores",
    "center": "center",
    "size_logits": "size_scores",
    "size_residuals": "size_residuals_normalized",
    "class_logits": "sem_cls_scores",
}
LOSSES = {
    "vote": "vote_loss",
    "objectness": "objectness_loss",
    "center": "center_loss",
    "size_bin": "size_cls_loss",
    "size_residual": "size_reg_loss",
    "class": "sem_cls_loss",
}


@pytest.fixture(scope="module")
def case(shared):
    return {
        name: torch.from_numpy(array)
        for name, array in np.load(shared / "reference/votenet/case.npz").items()
    }


@pytest.fixture
def network(shared):
    return import_votenet(shared / "reference/votenet/weights.npz")


def run(network, case, mode):
    order = case[f"{mode}/sa1_inds"].long()
    prediction = network.train(mode == "train")(
        Clouds(case["point_clouds"][..., :3], case["point_clouds"][..., 3], order)
    )
    array = torch.cat([case["center_label"], case["size_label"].float(), torch.zeros(2, 64, 1)], dim=-1)
    boxes = PaddedBoxes(array, case["sem_cls_label"], case["box_label_mask"] > 0)
    seeds = order[:, :1024]
    wanted = prediction.seeds + take(case["vote_label"], seeds)
    losses = proposal_losses(prediction, boxes, network)
    return prediction, losses | {
        "vote": vote_loss(prediction.votes, wanted, take(case["vote_label_mask"], seeds))
    }


@pytest.mark.parametrize("mode", ["eval", "train"])
def test_outputs_and_losses(network, case, mode):
    with torch.no_grad():
        prediction, losses = run(network, case, mode)
    for ours, theirs in OUTPUTS.items():
        torch.testing.assert_close(getattr(prediction, ours), case[f"{mode}/{theirs}"], rtol=1e-3, atol=1e-3)
    for ours, theirs in LOSSES.items():
        assert losses[ours].item() == pytest.approx(case[f"{mode}/{theirs}"].item(), rel=1e-3)
    assert weighted_sum(losses).item() == pytest.approx(case[f"{mode}/loss"].item(), rel=1e-3)


def test_gradient_norms(network, case):
    weighted_sum(run(network, case, "train")[1]).backward()
    names = {
        f"{ours}.{part}": f"{theirs}.conv3.{part}"
        for ours, theirs in (("vote", "vgen"), ("output", "pnet"))
        for part in ("weight", "bias")
    }
    for ours, (convolution, norm) in reference_layers().items():
        names[f"{ours}.linear.weight"] = f"{convolution}.weight"
        names |= {f"{ours}.norm.{part}": f"{norm}.{part}" for part in ("weight", "bias")}
    norms = {names[name]: parameter.grad.norm().item() for name, parameter in network.named_parameters()}
    expected = {
        name.removeprefix("grad_norm/"): norm.item() for name, norm in case.items() if "grad_norm" in name
    }
    # The biases that we leave out stand before a BatchNorm, so their gradient is rounding noise.
    left_out = {name: expected.pop(name) for name in expected.keys() - norms.keys()}
    assert len(left_out) == 4 and max(left_out.values()) < 1e-4
    assert norms == pytest.approx(expected, rel=1e-3)


def test_the_same_proposals_survive(network, case):
    with torch.no_grad():
        prediction, _ = run(network, case, "eval")
    before_the_score_threshold = VOTENET_PROTOCOL.model_copy(update={"min_objectness": 0.0})
    proposals = network.boxes(prediction), prediction.objectness(), prediction.class_logits.argmax(dim=-1)
    keep = survivors(*proposals, case["point_clouds"][..., :3], before_the_score_threshold)
    assert torch.equal(keep, case["eval/nms_keep"])


def test_the_published_size_templates(shared):
    expected = np.load(shared / "reference/votenet/weights.npz")["mean_sizes"]
    np.testing.assert_allclose(SCANNET.size_templates, expected, atol=2e-6)
