"""How good pseudo labels were, which `adapt` itself can never know."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from ohda.evaluation.average_precision import THRESHOLDS
from ohda.geometry.boxes import Boxes
from ohda.kernels.box_iou import box_iou


def precision_and_recall(pseudo: Mapping[str, Boxes], labels: Mapping[str, Boxes]) -> dict[str, Any]:
    """{"precision": {"all": …, "bed": …}, "recall": {…}} in percent, over the scans that both have.

    A pseudo label is right by the rule of AP25. A share of nothing is left out.
    """
    given, wanted, right = Counter[str](), Counter[str](), Counter[str]()
    for id in pseudo.keys() & labels.keys():
        found, truth = pseudo[id], labels[id]
        given.update(found.label.tolist())
        wanted.update(truth.label.tolist())
        if len(found) and len(truth):
            overlap = box_iou(found.array, truth.array) * (found.label[:, None] == truth.label)
            claimed = np.unique(overlap.argmax(axis=1)[overlap.max(axis=1) > THRESHOLDS["ap25"]])
            right.update(truth.label[claimed].tolist())
    return {"precision": _shares(right, given), "recall": _shares(right, wanted)}


def _shares(parts: Counter[str], wholes: Counter[str]) -> dict[str, float]:
    overall = {"all": 100 * parts.total() / wholes.total()} if wholes else {}
    return overall | {name: 100 * parts[name] / wholes[name] for name in sorted(wholes)}
