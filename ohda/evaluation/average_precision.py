"""Average precision by VoteNet's protocol, in percent."""

import os
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ohda.geometry.boxes import UNLABELLED, Boxes
from ohda.geometry.boxes_json import parse_boxes, read_boxes
from ohda.geometry.frame import in_one_frame
from ohda.kernels.box_iou import box_iou
from ohda.runtime.errors import OhdaError
from ohda.runtime.limits import MAX_BOX_PAIRS
from ohda.runtime.progress import say

THRESHOLDS = {"ap25": 0.25, "ap50": 0.5}

BoxesSource = str | os.PathLike[str] | Mapping[str, Any]
Envelopes = dict[str, dict[str, np.ndarray]]
"""By class and key of THRESHOLDS: the best precision at which 1, 2, … all of the labels are found, or 0."""


def score(predictions: BoxesSource, labels: BoxesSource) -> dict[str, Any]:
    """`average_precision` of two boxes files, parsed boxes JSON documents, or mappings from id to Boxes.

    Says on standard error what was counted as missed, or not counted.
    """
    predicted, labelled = dict(_load(predictions, "predictions")), dict(_load(labels, "labels"))
    for id in predicted.keys() & labelled.keys():
        predicted[id], labelled[id] = in_one_frame(predicted[id], labelled[id])
    result = average_precision(predicted, labelled)
    if absent := labelled.keys() - predicted.keys():
        say(f"Labelled scenes that the predictions lack count as missed: {_some(absent)}.")
    if unscored := _classes(predicted) - result["classes"].keys():
        say(f"Predicted classes with no labelled box are left out: {_some(unscored)}.")
    return result


def average_precision(predictions: Mapping[str, Boxes], labels: Mapping[str, Boxes]) -> dict[str, Any]:
    """{"map25": …, "map50": …, "classes": {name: {"ap25": …, "ap50": …}}}, for the classes with a label.

    Both arguments are by scene id. Predictions without scores count as certain.
    """
    return areas(precision_envelopes(predictions, labels))


def precision_envelopes(predictions: Mapping[str, Boxes], labels: Mapping[str, Boxes]) -> Envelopes:
    _check_comparable(predictions, labels)
    return {name: _class_envelopes(name, predictions, labels) for name in sorted(_classes(labels))}


def areas(envelopes: Envelopes) -> dict[str, Any]:
    classes = {
        name: {key: 100 * float(row[key].mean()) for key in THRESHOLDS} for name, row in envelopes.items()
    }
    means = {f"m{key}": float(np.mean([row[key] for row in classes.values()])) for key in THRESHOLDS}
    return {**means, "classes": classes}


def precision_curves(envelopes: Envelopes) -> dict[str, Any]:
    """{name: {"labels": count, "ap25": […], "ap50": […]}}: the mean precision in each percent of recall."""
    return {
        name: {"labels": len(row["ap25"])}
        | {key: (100 * row[key].repeat(100).reshape(100, -1).mean(axis=1)).tolist() for key in THRESHOLDS}
        for name, row in envelopes.items()
    }


def _class_envelopes(
    name: str, predictions: Mapping[str, Boxes], labels: Mapping[str, Boxes]
) -> dict[str, np.ndarray]:
    """Each detection claims the label that it overlaps most, and gets no second choice."""
    scores, overlaps, claims = [], [], []
    labelled = 0
    for id in sorted(labels):  # so that equal scores rank the same whatever the order of the scenes
        truth = labels[id].array[labels[id].label == name]
        found = predictions[id] if id in predictions else Boxes.of()
        chosen = np.flatnonzero(found.label == name)
        if len(chosen) * len(truth) > MAX_BOX_PAIRS:
            raise OhdaError(
                f"Scene {id!r} has {len(chosen):,} predicted and {len(truth):,} labelled boxes of {name!r},"
                f" over the limit of {MAX_BOX_PAIRS:,} pairs. Split it into several scenes."
            )
        iou = box_iou(found.array[chosen], truth) if len(truth) else np.zeros((len(chosen), 1))
        scores.append(np.ones(len(chosen)) if found.score is None else found.score[chosen])
        overlaps.append(iou.max(axis=1))
        claims.append(labelled + iou.argmax(axis=1))
        labelled += len(truth)

    ranking = np.argsort(-np.concatenate(scores), kind="stable")
    overlap, claim = np.concatenate(overlaps)[ranking], np.concatenate(claims)[ranking]
    return {key: _envelope(overlap > threshold, claim, labelled) for key, threshold in THRESHOLDS.items()}


def _envelope(close: np.ndarray, claim: np.ndarray, labelled: int) -> np.ndarray:
    """Of ranked detections. The first to claim a label gets it."""
    _, first = np.unique(claim[close], return_index=True)
    hit_ranks = np.sort(np.flatnonzero(close)[first]) + 1
    precision = np.arange(1, len(hit_ranks) + 1) / hit_ranks
    return np.pad(np.maximum.accumulate(precision[::-1])[::-1], (0, labelled - len(precision)))


def _check_comparable(predictions: Mapping[str, Boxes], labels: Mapping[str, Boxes]) -> None:
    """Refuse what would give a figure that looks right and is not."""
    if any(len(boxes) and boxes.score is not None for boxes in labels.values()):
        raise OhdaError(
            "The labels have scores, as predictions do. Give the predictions first and the labels second, "
            'or remove "score" from the labels.'
        )
    if not (labelled := _classes(labels)):
        raise OhdaError("The labels hold no box, so there is nothing to score against.")
    if unknown := predictions.keys() - labels.keys():
        raise OhdaError(
            f"The labels lack predicted scenes: {_some(unknown)}. They have {_some(labels)}. Make the ids "
            'match, remove those predictions, or label scenes that hold no object with "boxes": [].'
        )
    spellings = defaultdict(set)
    for name in labelled | _classes(predictions):
        spellings[name.casefold()].add(name)
    if clashes := [name for names in spellings.values() if len(names) > 1 for name in names]:
        raise OhdaError(f"Class names differ only in letter case: {_some(clashes)}. Spell each one way.")


def _load(source: BoxesSource, role: str) -> Mapping[str, Boxes]:
    if isinstance(source, str | os.PathLike):
        return read_boxes(Path(source))
    if isinstance(source, Mapping) and all(isinstance(boxes, Boxes) for boxes in source.values()):
        return source
    return parse_boxes(source, role)


def _classes(scenes: Mapping[str, Boxes]) -> set[str]:
    return set().union(*(boxes.label.tolist() for boxes in scenes.values())) - {UNLABELLED}


def _some(names: Collection[str], most: int = 6) -> str:
    listed = ", ".join(map(repr, sorted(names, key=lambda name: (name.casefold(), name))[:most]))
    return listed if len(names) <= most else f"{listed} and {len(names) - most} more"
