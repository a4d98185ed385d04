import math

import pytest
import torch

from ohda.detector.losses import supervised_losses, weighted_sum
from ohda.detector.prediction import encode_heading
from ohda.shards.batch import select_scenes


@pytest.fixture
def batch(feed):
    return next(feed.in_order(2))[1]


def test_headings_survive_coding(make_network, batch):
    network = make_network("oriented")
    prediction = network(batch.clouds)
    yaw = torch.linspace(-3.1, 3.1, prediction.center[..., 0].numel()).view(2, -1)
    heading_bin, residual = encode_heading(yaw, 12)
    coded = prediction._replace(
        heading_logits=torch.nn.functional.one_hot(heading_bin, 12),
        heading_residuals=residual[..., None].expand(-1, -1, 12),
    )
    assert residual.abs().max() <= 1
    torch.testing.assert_close(network.boxes(coded)[..., 6], yaw)
    # 40° is in the bin centred on 30°, two thirds of the way to its edge.
    assert encode_heading(torch.tensor(math.radians(40)), 12) == (1, pytest.approx(2 / 3))


@pytest.mark.parametrize("boxes", ["aligned", "oriented"])
def test_a_batch_with_no_box_has_finite_losses_and_gradients(make_network, batch, boxes):
    network = make_network(boxes)
    empty = batch._replace(
        boxes=batch.boxes._replace(valid=batch.boxes.valid & False), owner=batch.owner * 0 - 1
    )
    losses = supervised_losses(network, network(empty.clouds), empty)
    weighted_sum(losses).backward()
    assert {name for name, loss in losses.items() if loss != 0} == {"objectness", "iou"}
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())


def test_padding_takes_no_part(make_network, batch):
    network = make_network()
    prediction = network(batch.clouds)
    padding = ~batch.boxes.valid[..., None]
    assert padding.any()
    on_proposals = torch.where(padding, network.boxes(prediction)[:, : padding.shape[1]], batch.boxes.array)
    losses = []
    for array in (batch.boxes.array, on_proposals):
        torch.manual_seed(0)
        losses.append(
            supervised_losses(network, prediction, batch._replace(boxes=batch.boxes._replace(array=array)))
        )
    torch.testing.assert_close(*losses)


def test_the_iou_head_sends_no_gradient_to_the_detector(make_network, batch):
    network = make_network()
    supervised_losses(network, network(batch.clouds), batch)["iou"].backward()
    reached = {
        name.split(".")[0] for name, parameter in network.named_parameters() if parameter.grad is not None
    }
    assert reached == {"iou_head"}


@torch.no_grad()
def test_only_the_perturbed_passes_feel_dropout(make_network, batch):
    network = make_network().eval()
    plain, passes = network(batch.clouds), network(batch.clouds, dropout=(0.0, 0.3, 0.3))
    torch.testing.assert_close(select_scenes(passes, slice(2)), plain)
    assert not torch.equal(passes.votes[2:4], plain.votes)
    assert not torch.equal(passes.votes[2:4], passes.votes[4:])


def test_in_mixed_precision_coordinates_and_losses_stay_in_fp32(make_network, batch):
    network = make_network("oriented")
    exact = weighted_sum(supervised_losses(network, network(batch.clouds), batch))
    with torch.autocast("cpu", torch.bfloat16):
        prediction = network(batch.clouds)
        loss = weighted_sum(supervised_losses(network, prediction, batch))
    loss.backward()
    assert prediction.features.dtype == torch.bfloat16
    assert prediction.votes.dtype == prediction.center.dtype == loss.dtype == torch.float32
    assert loss.item() == pytest.approx(exact.item(), rel=0.25)
