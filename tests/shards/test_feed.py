import itertools
from collections import Counter

import numpy as np
import pytest
import torch

from ohda.shards import feed as feed_module
from ohda.shards import loader
from ohda.shards.batch import take
from ohda.shards.feed import Feed
from ohda.shards.parquet import Shard

CPU = torch.device("cpu")


@pytest.fixture
def in_blocks(params, shards, monkeypatch):
    def make(blocks, room=0):
        points = sum(shard.point_count for shard in shards)
        monkeypatch.setattr(feed_module, "BLOCK_POINTS", points // blocks + 1)
        monkeypatch.setattr(loader, "room_for_scenes", lambda device: room)
        return Feed(shards, params.model, CPU)

    return make


@pytest.fixture
def reads(monkeypatch):
    paths, scenes = [], Shard.scenes
    monkeypatch.setattr(Shard, "scenes", lambda shard: paths.append(shard.path) or scenes(shard))
    return paths


@pytest.mark.parametrize("blocks", [1, 3])
def test_each_pass_visits_each_scene_once_resident_or_streamed(in_blocks, scans, blocks):
    feed = in_blocks(blocks)
    picks = list(itertools.islice(feed.shuffled(2, np.random.default_rng(0)), 6))
    assert {len(pick.block.ids) for pick in picks} == {6 // blocks}
    assert Counter(pick.block.ids[row] for pick in picks for row in pick.rows) == {
        scan.id: 2 for scan in scans
    }
    assert [id for ids, _ in feed.in_order(4) for id in ids] == [scan.id for scan in scans]


def test_a_set_that_fits_is_read_once_and_gives_the_batches_of_one_that_streams(in_blocks, reads):
    def batches(feed):
        torch.manual_seed(0)
        picks = itertools.islice(feed.shuffled(3, np.random.default_rng(0)), 12)
        return [pick.sample() for pick in picks] + [batch for _, batch in feed.in_order(3)]

    resident = batches(in_blocks(2, room=2**40))
    assert len(reads) == 3
    torch.testing.assert_close(batches(in_blocks(2)), resident, rtol=0, atol=0)
    assert len(reads) > 12


def test_picks_that_are_passed_over_load_nothing_and_one_block_is_read_ahead(in_blocks, reads):
    feed = in_blocks(3)
    pick = next(itertools.islice(feed.shuffled(2, np.random.default_rng(0)), 100, None))
    assert reads == []
    pick.sample()
    feed._loader._background.shutdown()
    assert len(reads) == 2


def test_a_batch_larger_than_the_set_repeats_it_and_shapes_never_change(feed, params):
    batches = [pick.sample() for pick in itertools.islice(feed.shuffled(8, np.random.default_rng(0)), 3)]
    assert {batch.clouds.points.shape for batch in batches} == {(8, params.model.points, 3)}
    assert len({batch.boxes.array.shape for batch in batches}) == 1


def test_training_samples_vary_and_evaluation_samples_do_not(feed):
    pick = next(feed.shuffled(2, np.random.default_rng(0)))
    assert not torch.equal(pick.sample().clouds.points, pick.sample().clouds.points)
    assert torch.equal(next(feed.in_order(2))[1].clouds.points, next(feed.in_order(2))[1].clouds.points)


def test_a_batch_holds_the_stored_centres_boxes_and_heights(feed, shards, params):
    _, batch = next(feed.in_order(1))
    scene, order = next(shards[0].scenes()), shards[0].orders()[0, 0, : params.model.centres[0]]
    np.testing.assert_array_equal(take(batch.clouds.points, batch.clouds.order)[0], scene.points[order])
    np.testing.assert_array_equal(batch.owner[0], scene.instance[order])
    np.testing.assert_allclose(batch.boxes.array[batch.boxes.valid], scene.boxes.array, atol=1e-6)
    assert [params.classes[index] for index in batch.boxes.label[batch.boxes.valid]] == list(
        scene.boxes.label
    )
    assert (batch.clouds.height < 0).float().mean() == pytest.approx(0.01, abs=0.01)


def test_given_labels_own_the_points_inside_them(shards, scans, params):
    labels = {scan.id: scan.boxes[:2] for scan in scans}
    _, batch = next(Feed(shards, params.model, CPU, labels).in_order(6))
    box, owned = take(batch.boxes.array, batch.owner.clamp(min=0)), batch.owner >= 0
    outside = (take(batch.clouds.points, batch.clouds.order) - box[..., :3]).abs() - box[..., 3:6] / 2
    assert batch.boxes.array.shape[1] == 2 and owned.any() and outside[owned].max() < 1e-4
