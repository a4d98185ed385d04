import numpy as np
import pyarrow.parquet as pq
import pytest

from ohda.geometry.boxes import Boxes
from ohda.geometry.scene import Scene
from ohda.kernels.farthest_points import farthest_points_plain
from ohda.params.stored import Stored
from ohda.runtime.errors import OhdaError
from ohda.shards import parquet
from ohda.shards.parquet import Labelling, Shard, write_shard
from ohda.shards.sampling import sample_scene

LABELLING = Labelling(["bed"], "aligned")


def test_scenes_come_back_to_half_a_millimetre(tmp_path, scans):
    written = [scans[0], Scene.from_scan("bare", scans[1].points, Boxes.of()), scans[0]]
    orders = np.arange(3 * 2 * 5, dtype=np.int32).reshape(3, 2, 5)
    write_shard(tmp_path / "a.parquet", written, LABELLING, list(orders))
    shard = Shard(tmp_path / "a.parquet")
    assert (shard.labelling, shard.scene_count) == (LABELLING, 3)
    assert shard.point_count == sum(len(scene.points) for scene in written)
    np.testing.assert_array_equal(shard.orders(), orders)
    for read, scene in zip(shard.scenes(), written, strict=True):
        assert (read.id, read.boxes.label.tolist()) == (scene.id, scene.boxes.label.tolist())
        np.testing.assert_allclose(read.points, scene.points, atol=5e-4, rtol=0)
        np.testing.assert_array_equal(read.instance, scene.instance)
        np.testing.assert_array_equal(read.boxes.array, scene.boxes.array)


def test_pyarrow_alone_reads_a_shard(shards):
    row, scene = pq.read_table(shards[0].path).to_pylist()[0], next(shards[0].scenes())
    np.testing.assert_array_equal(np.column_stack([row["x"], row["y"], row["z"]]), scene.points)


def test_newer_and_broken_shards_are_refused(tmp_path, scans, monkeypatch):
    path = tmp_path / "a.parquet"
    with monkeypatch.context() as patch:
        patch.setattr(parquet, "FORMAT_VERSION", parquet.FORMAT_VERSION + 1)
        write_shard(path, scans[:1], LABELLING)
    with pytest.raises(OhdaError, match="newer ohda"):
        Shard(path)
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(OhdaError, match="not a whole ohda shard"):
        Shard(path)


def test_a_wrong_count_of_points_is_refused(tmp_path, scans):
    write_shard(path := tmp_path / "a.parquet", scans[:1], LABELLING)
    table = parquet.pq.read_table(path)
    header = table.schema.metadata[b"ohda"].replace(b'"points": ', b'"points": 1')
    parquet.pq.write_table(table.replace_schema_metadata({"ohda": header}), path)
    with pytest.raises(OhdaError, match="not a whole ohda shard"):
        list(Shard(path).scenes())


def test_each_stored_order_is_a_farthest_point_order_from_its_own_start(scans):
    scene, orders = sample_scene(scans[0], Stored(points=900, centres=40, orders=3), np.random.default_rng(0))
    assert len(scene.points) == 900 and len(set(orders[:, 0])) == 3
    for order in orders:
        from_start = np.roll(scene.points, -order[0], axis=0)
        expected = from_start[farthest_points_plain(from_start[None], 40)[0]]
        np.testing.assert_array_equal(scene.points[order], expected)
