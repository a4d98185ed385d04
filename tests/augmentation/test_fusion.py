import numpy as np
import pytest

from ohda.augmentation.fusion import _smoothed, fuse
from ohda.augmentation.labels import label_scan
from ohda.augmentation.pipeline import augment_room
from ohda.geometry.boxes import Boxes
from ohda.geometry.scene import BACKGROUND, Scene
from ohda.params.vss import Fusion

NOTHING = Fusion(
    enabled=True,
    smoothing=[0.001, 0.001],
    erosion=[0, 0],
    flat_kept=[1, 1],
    ripple=[0, 0],
    top=[9, 9],
    cropped=0,
    dark=0,
    tilt=0,
)


@pytest.fixture(scope="module")
def corner():
    """A wall 3 m square, a panel (0) and a rod (1) in front of it, and a bush (2)."""
    rng = np.random.default_rng(0)
    wall = rng.uniform([0, 0, 0], [0, 3, 3], (14000, 3)) + rng.normal(0, 0.004, (14000, 3))
    panel = rng.uniform([0.5, 0, 0], [0.5, 1, 1], (1500, 3))
    rod, bush = rng.uniform([1, 2, 0], [1.01, 2.01, 1], (40, 3)), rng.normal([2, 1, 1], 0.08, (600, 3))
    instance = np.repeat([BACKGROUND, 0, 1, 2], [14000, 1500, 40, 600]).astype(np.int16)
    boxes = Boxes.of([[0, 0, 0, 1, 1, 1, 0]] * 3, ["door", "table", "chair"])
    return Scene("corner", np.vstack([wall, panel, rod, bush]).astype(np.float32), boxes, instance)


def fused(scene, seed=0, **changes):
    return fuse(scene, NOTHING.model_copy(update=changes), 0, np.random.default_rng(seed))


def share_kept(scene, original, instance):
    return np.count_nonzero(scene.instance == instance) / np.count_nonzero(original.instance == instance)


def test_smoothing_is_a_weighted_mean_through_the_nodes():
    points = np.random.default_rng(0).uniform(-0.1, 0.1, (300, 3)).astype(np.float32)
    nodes = 0.05 * (np.indices((7, 7, 7)).reshape(3, -1).T - 3)
    tents = np.maximum(0, 1 - np.abs(points[:, None] - nodes) / 0.05).prod(axis=2)
    kernel = tents @ tents.T
    moved, support = _smoothed(points, 0.05)
    np.testing.assert_allclose(support, kernel.sum(axis=1), rtol=1e-4)
    np.testing.assert_allclose(moved, kernel @ points / support[:, None], atol=1e-5)


def test_noise_and_thin_parts_go_and_walls_stay(corner):
    whole = fused(corner, smoothing=[0.04, 0.04])
    eroded = fused(corner, smoothing=[0.04, 0.04], erosion=[0.4, 0.4])
    assert whole.points[whole.instance == BACKGROUND, 0].std() < 0.002
    assert share_kept(eroded, whole, 1) < share_kept(eroded, whole, BACKGROUND) - 0.2 > 0.65


def test_flat_surfaces_are_thinned_whatever_they_belong_to(corner):
    scene = fused(corner, flat_kept=[0.3, 0.3])
    assert share_kept(scene, corner, 0) == pytest.approx(0.3, abs=0.05)
    assert share_kept(scene, corner, BACKGROUND) < 0.5 < 0.9 < share_kept(scene, corner, 2)


def test_the_scan_ends_near_its_top(corner):
    heights = fused(corner, top=[1.6, 1.6]).points[:, 2]
    assert heights.max() < 2.6 and (heights < 0.6).sum() > 0.99 * (corner.points[:, 2] < 0.6).sum()


def test_cropping_takes_a_part_and_only_objects_are_dark(corner):
    assert 0.3 < len(fused(corner, cropped=1).points) / len(corner.points) < 0.96
    scenes = [fused(corner, seed, dark=1) for seed in range(5)]
    assert min(share_kept(scene, corner, BACKGROUND) for scene in scenes) > 0.99
    assert 0.4 < np.mean([share_kept(scene, corner, 0) for scene in scenes]) < 0.9


@pytest.mark.parametrize("count", [0, 1, 2])
def test_next_to_no_points_are_no_error(corner, params, count):
    scene = fuse(corner.select_points(np.arange(count)), params.vss.fusion, 0, np.random.default_rng(0))
    assert len(scene.points) <= count and len(scene.boxes) == 3 and np.isfinite(scene.points).all()


def test_a_thin_box_grows_about_its_middle(corner):
    door = label_scan(corner, "aligned", 1, thinnest=0.14).boxes.array[0]
    np.testing.assert_allclose(door[:6], [0.5, 0.5, 0.5, 0.14, 1, 1], atol=0.01)


def test_the_pipeline_fuses_only_when_asked(room, params, flawless):
    oaa = params.oaa.model_copy(update={"mixture": params.oaa.mixture.model_copy(update={"enabled": False})})
    low = flawless.model_copy(update={"fusion": NOTHING.model_copy(update={"top": [0.6, 0.6]})})
    whole, cut = (
        augment_room(room, None, oaa, vss, "aligned", np.random.default_rng(0)) for vss in (flawless, low)
    )
    assert cut.points[:, 2].max() < 1.6 < whole.points[:, 2].max()
