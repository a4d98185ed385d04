import copy

import numpy as np
import pytest
import torch

from ohda.detector.clouds import clouds_of
from ohda.detector.decoding import VOTENET_PROTOCOL, Decoder
from ohda.detector.own_statistics import OwnStatistics
from ohda.detector.pooling import Views, explained_away, pooled
from ohda.kernels import ops
from ohda.shards.batch import Clouds, join_scenes, select_scenes
from ohda.shards.feed import Feed


def test_views_share_their_scores_by_overlap_and_average_their_boxes():
    x = torch.tensor([0, 5, 0.25, 9])  # two views of two unit cubes; the first and third have an IoU of 0.6
    boxes = torch.tensor([0.0, 0, 0, 1, 1, 1, 0]).repeat(1, 4, 1)
    boxes[0, :, 0] = x
    scores = torch.tensor([[[0.8, 0.1], [0.6, 0], [0.4, 0.2], [0, 0]]])
    boxes, scores = pooled(boxes, scores, views=2)
    expected = [[(0.8 + 0.6 * 0.4) / 2, (0.1 + 0.6 * 0.2) / 2], [0.3, 0]]
    torch.testing.assert_close(scores[0, :2], torch.tensor(expected))
    pull = 0.6 * 0.4**2
    assert boxes[0, [0, 1, 3], 0].tolist() == pytest.approx([0.25 * pull / (pull + 0.8**2), 5, 9])
    assert not scores[0, 3].any()


def test_a_surer_box_explains_away_its_parts_and_its_twins_of_other_classes():
    # A sofa, a quarter of it, a table in its very place, and a sofa elsewhere.
    boxes = torch.tensor([[[x, 0, 0, length, 1, 1, 0] for x, length in ((0, 4), (1, 1), (0, 4), (9.0, 4))]])
    scores = torch.tensor([[[0.8, 0], [0.5, 0], [0, 0.6], [0.7, 0]]])
    expected = [[0.8, 0], [0.5 * (1 - 0.8) * (1 - 0.8 / 4), 0], [0, 0.6 * (1 - 0.8)], [0.7, 0]]
    torch.testing.assert_close(explained_away(boxes, scores)[0], torch.tensor(expected))


@pytest.mark.parametrize("boxes", ["aligned", "oriented"])
def test_pooled_detections_of_a_mirrored_scan_are_mirrored(make_network, feed, boxes):
    network = make_network(boxes, iou_grid=0, iou_points=64, detect_views=2)
    clouds = next(feed.in_order(1))[1].clouds
    for _ in range(20):  # with real statistics, an untrained network's scores differ from box to box
        network.train()(clouds)
    clouds = join_scenes(clouds, clouds)  # both views see the same sample
    decoder, mirror = Decoder(network, VOTENET_PROTOCOL), torch.tensor([-1, 1, 1])
    (plain,), (mirrored,) = decoder(clouds), decoder(clouds._replace(points=clouds.points * mirror))
    back = torch.from_numpy(mirrored.array) * torch.tensor([-1, 1, 1, 1, 1, 1, -1])
    assert len(plain.array) == len(back) > 3
    assert ops.box_iou(torch.from_numpy(plain.array), back).amax(dim=1).min() > 0.99


@torch.no_grad()
def test_only_detection_takes_the_denser_centres(make_network, shards):
    network = make_network(detect_density=2).eval()
    shape = network.spec.network
    for detecting, factor in ((False, 1), (True, 2)):
        _, batch = next(Feed(shards, shape, network.device, detecting=detecting).in_order(1))
        prediction = network(batch.clouds)
        assert prediction.seeds.shape[1] == factor * shape.centres[1]
        assert prediction.center.shape[1] == factor * shape.proposals


def test_each_view_gets_other_points_and_centres_of_its_scene(make_network, shards):
    shape, cpu = make_network(detect_views=2).spec.network, torch.device("cpu")
    ids, batch = next(Feed(shards, shape, cpu, detecting=True).in_order(2))
    stored = {scan.id: scan.points for shard in shards for scan in shard.scenes()}[ids[1]]
    for clouds in (select_scenes(batch.clouds, slice(1, None, 2)), clouds_of(stored, shape, cpu)):
        runs, centres = clouds.points.split([shape.points - shape.centres[0], shape.centres[0]], dim=1)
        for run, start in zip(runs, (0, len(stored) // 2), strict=True):
            assert np.array_equal(run, np.resize(np.roll(stored, -start, axis=0), run.shape))
        assert not torch.equal(*centres)
        assert set(map(tuple, centres.flatten(0, 1).tolist())) <= set(map(tuple, stored.tolist()))


def test_a_scans_boxes_do_not_depend_on_its_batch(make_network, shards):
    network = make_network(detect_views=2, detect_statistics=0.25)
    feed = Feed(shards, network.spec.network, network.device, detecting=True)
    together, alone = (Decoder(network, VOTENET_PROTOCOL)(next(feed.in_order(n))[1].clouds) for n in (2, 1))
    assert len(together) == 2 and len(alone[0].array) and np.array_equal(together[0].array, alone[0].array)


def test_a_scans_own_statistics_count_for_that_scan_alone(make_network, feed):
    network, clouds = make_network(detect_statistics=0.25), next(feed.in_order(2))[1].clouds
    before = copy.deepcopy(network.state_dict())
    first, second = Decoder(network, VOTENET_PROTOCOL)(clouds)
    (alone,) = Decoder(network, VOTENET_PROTOCOL)(select_scenes(clouds, slice(1, 2)))
    assert len(second.array) and np.array_equal(second.array, alone.array)
    torch.testing.assert_close(network.state_dict(), before)
    assert not np.array_equal(first.scores, Decoder(make_network(), VOTENET_PROTOCOL)(clouds)[0].scores)


def test_the_share_is_of_the_way_to_the_scans_statistics(make_network, feed):
    network, clouds = make_network(), next(feed.in_order(1))[1].clouds
    quarter, whole = (OwnStatistics(network, share).network_for(clouds).head[0].norm for share in (0.25, 1))
    torch.testing.assert_close(quarter.running_mean, 0.25 * whole.running_mean)  # from 0
    torch.testing.assert_close(quarter.running_var, 0.75 + 0.25 * whole.running_var)  # from 1


@pytest.mark.parametrize("aligned", [True, False])
def test_each_view_comes_back_to_the_same_box(aligned):
    def hulls(points):
        low, high = points.aminmax(dim=1)
        return torch.cat([(low + high) / 2, high - low, torch.zeros(len(low), 1)], dim=1)[:, None]

    clouds = Clouds(torch.tensor([[[1.0, 2, 0], [4, 3, 1]], [[-5, 1, 0], [-4, 3, 2]]]), *torch.zeros(2, 2, 2))
    views = Views(8, aligned)
    found = views.side_by_side(
        views.back(hulls(views.clouds(Clouds(*(torch.cat([field] * 8) for field in clouds))).points))
    )
    assert len(views.plans.unique(dim=0)) == 8
    torch.testing.assert_close(ops.box_iou(found, hulls(clouds.points)), torch.ones(2, 8, 1))
