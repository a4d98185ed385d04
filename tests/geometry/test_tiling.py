from types import SimpleNamespace

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ohda import Boxes, Detector, OhdaError
from ohda.detector import detector
from ohda.detector.decoding import Detections
from ohda.geometry.cells import cell_populations, one_per_cell
from ohda.geometry.frame import Frame
from ohda.geometry.tiling import even_points, tiles
from ohda.kernels.box_iou import box_iou

FOUND = Frame(np.eye(3), np.zeros(3), found=True)


def test_cells_agree_with_sorting():
    points = np.random.default_rng(0).normal(0, 1, (5000, 3)).astype(np.float32)
    _, first, cell, counts = np.unique(np.floor(points * 4), True, True, True, axis=0)
    assert np.array_equal(one_per_cell(points, 0.25), np.sort(first))
    assert np.array_equal(cell_populations(points, 0.25), counts[cell])


def test_a_crowd_is_thinned_and_strays_are_dropped():
    rng = np.random.default_rng(0)
    floor, crowd = (rng.random((count, 3)) * [side, side, 0] for count, side in ((40_000, 4), (1_000_000, 1)))
    strays = rng.uniform([0, 0, 0.5], [4, 4, 3.5], (100, 3))
    points = even_points(np.vstack([crowd, floor, strays]), FOUND)
    assert points[:, 2].max() == 0
    assert np.mean((points[:, :2] < 1).all(axis=1)) < 2 / 16


def test_an_even_scan_is_only_shuffled():
    scan = (np.random.default_rng(0).random((20_000, 3)) * [5, 5, 0]).astype(np.float32)
    scan = scan[np.argsort(scan[:, 0])]
    points = even_points(scan, FOUND)
    assert sorted(points.tolist()) == sorted(scan.tolist())
    assert points[:2000, 0].mean() == pytest.approx(2.5, abs=0.1)


def hulls_of_clumps(points):
    """A detector that is never wrong about what it is shown, even if that is half an object."""
    points = points[points[:, 2] > points[:, 2].min() + 0.1]
    count, clump = connected_components(KDTree(points).sparse_distance_matrix(KDTree(points), 0.4))
    low, high = ([edge(points[clump == k], axis=0) for k in range(count)] for edge in (np.min, np.max))
    return [Detections(Boxes.from_bounds(low, high, ["bed"] * count).array, np.ones((count, 1)), ["bed"])]


def test_every_object_on_a_large_floor_is_found_once_and_whole(monkeypatch):
    rng = np.random.default_rng(0)
    centres = np.array([[x, y, 0.5] for x in np.arange(1, 30, 2.9) for y in np.arange(1, 17, 2.7)])
    truth = Boxes.from_bounds(
        centres - [0.9, 0.8, 0.3], centres + np.array([0.9, 0.8, 0.3]), ["bed"] * len(centres)
    )
    objects = truth.center[:, None] + (rng.random((len(truth), 400, 3)) - 0.5) * truth.size[:, None]
    scan = np.vstack([rng.random((30_000, 3)) * [45, 17, 0], objects.reshape(-1, 3)])
    monkeypatch.setattr(detector, "clouds_of", lambda points, *_: points)
    monkeypatch.setattr(detector, "Decoder", lambda *_: hulls_of_clumps)
    network = SimpleNamespace(spec=SimpleNamespace(classes=["bed"], aligned=True, network=None), device=None)
    found = Detector(network).detect(scan, as_is=True)
    assert len(found) == len(truth) and box_iou(truth.array, found.array).max(axis=1).min() > 0.85


def test_a_few_points_over_a_large_area_are_too_sparse():
    with pytest.raises(OhdaError, match="too sparse"):
        list(tiles((np.random.default_rng(0).random((5000, 3)) * [60, 60, 3]).astype(np.float32)))
