import sys
from pathlib import Path

import numpy as np
import pytest
import shapely
from scipy.spatial import ConvexHull, KDTree

from ohda.augmentation.hidden_points import free_cells, scan_by_hidden_points, unhidden
from ohda.runtime.errors import OhdaError
from ohda.runtime.lazy_open3d import DEBIAN_PACKAGES


def test_open3d_selects_the_hull_of_the_flipped_points(room):
    points = room.points[::4].astype(float) - [2.5, 3, 1.5]
    distance = np.linalg.norm(points, axis=1, keepdims=True)
    hull = ConvexHull(np.vstack([points * (2000 - distance) / distance, np.zeros(3)]))
    assert set(unhidden(points, 1000)) == set(hull.vertices) - {len(points)}


def test_cameras_stand_on_bare_floor_away_from_things(room, outline):
    spots = shapely.points(free_cells(room))
    assert len(spots) > 100 and shapely.contains(outline.buffer(-0.15), spots).all()
    assert shapely.distance(shapely.multipolygons(room.boxes.corners()[:, :4, :2]), spots).min() > 0.15


def test_a_scan_is_a_jittered_part_of_the_room_without_what_a_cabinet_hides(room, flawless):
    def behind_cabinet(scene):
        return (np.abs(scene.points - [0.2, 4, 0.8]) < [0.3, 0.5, 0.9]).all(axis=1).sum()

    result = scan_by_hidden_points(room, flawless.hidden_points, np.random.default_rng(0))
    assert 0.2 < len(result.points) / len(room.points) < 0.8
    assert behind_cabinet(result) < 0.1 * behind_cabinet(room)  # on so sparse a room, the hull leaks a little
    assert 0.004 < KDTree(room.points).query(result.points, p=np.inf)[0].max() < 0.00501


def test_a_room_without_free_floor_is_still_scanned(build_room, flawless):
    room = build_room(shapely.box(0, 0, 3, 3), [("bed", [1.5, 1.5, 0.25, 2.99, 2.99, 0.5, 0])])
    result = scan_by_hidden_points(room, flawless.hidden_points, np.random.default_rng(0))
    assert 0.1 < len(result.points) / len(room.points) < 0.9


def test_without_its_libraries_the_remedy_is_the_makefiles(room, monkeypatch):
    monkeypatch.setitem(sys.modules, "open3d", None)
    with pytest.raises(OhdaError, match=f"hidden_points needs Open3D.*{DEBIAN_PACKAGES}"):
        unhidden(room.points, 1000)
    assert DEBIAN_PACKAGES in (Path(__file__).parents[2] / "Makefile").read_text()
