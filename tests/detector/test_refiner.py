import math

import numpy as np
import pytest
import torch

from ohda.detector.losses import supervised_losses
from ohda.detector.refiner import points_around
from ohda.kernels.points_in_boxes import containing_box

REFINING = {"iou_grid": 0, "iou_points": 128, "direct_size": True}


@pytest.fixture
def batch(feed):
    return next(feed.in_order(2))[1]


@pytest.mark.parametrize("seed", range(5))
def test_a_box_reads_the_first_points_within_its_margin(seed):
    rng = np.random.default_rng(seed)
    points = rng.uniform(-2, 2, (2000, 3)).astype(np.float32)
    boxes = np.hstack([rng.uniform(-1, 1, (6, 3)), rng.uniform(0.1, 2, (6, 3)), rng.uniform(-3, 3, (6, 1))])
    found = points_around(torch.from_numpy(points)[None], torch.from_numpy(boxes).float()[None], 64)[0]
    for box, index in zip(boxes + np.array([0, 0, 0, 0.5, 0.5, 0.5, 0]), found, strict=True):
        inside = np.flatnonzero(containing_box(points, box[None]) == 0)
        assert index.tolist() == np.resize(inside, 64).tolist()


@torch.no_grad()
def test_a_face_moves_along_the_axis_of_its_box(make_network, batch):
    network = make_network("oriented", **REFINING).eval()
    network.iou_head.output.bias[3] = 1  # the front face, by 0.2 of (1.7 + 0.3) m
    boxes = torch.tensor([50, 0, 0, 1.7, 1, 1, math.pi / 2]).expand(2, 1, 7)  # and far from any point
    refined, _ = network.iou_head(network(batch.clouds), batch.clouds, boxes)
    assert refined[0, 0].tolist() == pytest.approx([50, 0.2, 0, 2.1, 1, 1, math.pi / 2], abs=1e-5)


@pytest.mark.parametrize("boxes", ["aligned", "oriented"])
def test_training_lowers_its_losses_and_those_of_direct_sizes(make_network, batch, boxes):
    network = make_network(boxes, **REFINING)
    optimiser, curves = torch.optim.Adam(network.parameters(), 0.005), []
    for _ in range(30):
        losses = supervised_losses(network, network(batch.clouds), batch)
        optimiser.zero_grad()
        sum(losses.values()).backward()
        optimiser.step()
        curves.append([losses[name].item() for name in ("refinement", "class_iou", "size_residual")])
    assert (np.mean(curves[-5:], axis=0) < 0.9 * np.max(curves[:5], axis=0)).all()
