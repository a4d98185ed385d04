"""What can be said of a model's boxes on scans that have no labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ohda.geometry.boxes import UNLABELLED, Boxes


def confident(scenes: Mapping[str, Boxes], min_score: float) -> dict[str, Boxes]:
    """From the lists that AP is computed on. An object's scores add up to at most 1, so 0.5 leaves it one."""
    return {id: boxes[np.asarray(boxes.score) >= min_score] for id, boxes in scenes.items()}


def health(scenes: Mapping[str, Boxes]) -> dict[str, Any]:
    """Of confident detections, or of labels to compare them with. Sizes are medians, in metres."""
    boxes = Boxes.concatenate(list(scenes.values()))
    boxes = boxes[boxes.label != UNLABELLED]
    # The longer side first, since a box turned by a quarter is the same box.
    sizes = np.column_stack([np.sort(boxes.size[:, :2])[:, ::-1], boxes.size[:, 2]])
    return {
        "per_scene": len(boxes) / len(scenes),
        "empty": [id for id, found in scenes.items() if not len(found)],
        "classes": {
            name: {
                "per_scene": np.count_nonzero(boxes.label == name) / len(scenes),
                "size": np.median(sizes[boxes.label == name], axis=0).tolist(),
            }
            for name in sorted(set(boxes.label.tolist()))
        },
    }
