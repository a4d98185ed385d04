"""Labelling a virtual scan the way the target's annotators would."""

from dataclasses import replace

import numpy as np

from ohda.geometry.boxes import UNLABELLED, Boxes
from ohda.geometry.scene import Scene
from ohda.params.section import BoxConvention

_THINNEST = 0.02  # a flat box would overlap nothing, itself included


def label_scan(
    scene: Scene, convention: BoxConvention, min_points: int, thinnest: float = _THINNEST
) -> Scene:
    """Keep the labelled boxes with enough points: whole if `oriented`, as their points' hull if `aligned`."""
    counts = np.bincount(scene.instance[scene.instance >= 0], minlength=len(scene.boxes))
    scene = scene.select_boxes((scene.boxes.label != UNLABELLED) & (counts >= max(min_points, 1)))
    if convention == "oriented" or not len(scene.boxes):
        return scene

    order = np.argsort(scene.instance, kind="stable")
    starts = np.searchsorted(scene.instance.take(order), np.arange(len(scene.boxes)))
    points = scene.points.take(order, axis=0)
    low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    hulls = Boxes.from_bounds(low, high, scene.boxes.label)
    np.maximum(hulls.size, thinnest, out=hulls.size)
    return replace(scene, boxes=hulls)
