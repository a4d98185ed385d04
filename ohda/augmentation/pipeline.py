"""From a synthetic room to a training scene."""

import numpy as np

from ohda.augmentation.bank import ObjectBank
from ohda.augmentation.floor_plan import FloorPlan
from ohda.augmentation.fusion import fuse
from ohda.augmentation.hidden_points import scan_by_hidden_points
from ohda.augmentation.labels import label_scan
from ohda.augmentation.local import move_groups
from ohda.augmentation.mixture import mix_objects
from ohda.augmentation.single_view import scan_single_view
from ohda.augmentation.vss import scan
from ohda.geometry.scene import Scene
from ohda.params.oaa import Oaa
from ohda.params.section import BoxConvention
from ohda.params.vss import Vss


def augment_room(
    room: Scene, bank: ObjectBank, oaa: Oaa, vss: Vss, convention: BoxConvention, rng: np.random.Generator
) -> Scene:
    """One variant of the room, which is left unchanged. Points keep their order: shuffle them before use."""
    if not len(room.points):
        return label_scan(room, convention, vss.min_points)
    plan = FloorPlan(room)  # walls and floor stay where they are, so one plan serves all steps
    # A stream each, so that switching one step off leaves the draws of the others as they were.
    for_mixture, for_local, for_scan = rng.spawn(3)
    if oaa.mixture.enabled:
        room = mix_objects(room, bank, oaa.mixture, for_mixture, plan)
    if oaa.local.enabled:
        room = move_groups(room, oaa.local, for_local, plan)
    return label_scan(_scanned(room, vss, for_scan, plan), convention, vss.min_points, vss.thinnest)


def _scanned(room: Scene, vss: Vss, rng: np.random.Generator, plan: FloorPlan) -> Scene:
    if vss.method == "none":
        return room
    if vss.single_view.enabled:
        radius = vss.hidden_points.radius if vss.method == "hidden_points" else None
        return scan_single_view(room, vss.single_view, rng, plan, radius)
    if vss.method == "hidden_points":
        return scan_by_hidden_points(room, vss.hidden_points, rng)
    scanned = scan(room, vss, rng, plan)
    return fuse(scanned, vss.fusion, plan.height, rng) if vss.fusion.enabled else scanned
