"""One model's detections on the target, its AP there and on the source's validation rooms, and diagnostics.

Run as `python -m stages.evaluate source_only` or `… adapted`.
"""

import sys
from functools import partial
from pathlib import Path
from typing import Any

from ohda.detector.decoding import MIN_SCORE
from ohda.detector.device import claim_machine
from ohda.detector.model_file import load_model
from ohda.evaluation.average_precision import areas, precision_curves, precision_envelopes
from ohda.evaluation.detections import detect_in_shards
from ohda.evaluation.domain_probe import domain_probe
from ohda.evaluation.health import confident, health
from ohda.evaluation.pseudo_labels import precision_and_recall
from ohda.geometry.boxes import Boxes
from ohda.geometry.boxes_json import read_boxes, write_boxes
from ohda.params.evaluate import Evaluate
from ohda.runtime.files import write_json
from ohda.shards.parquet import all_boxes, open_shards
from stages.paths import (
    AUGMENTED,
    EVALUATION,
    MODEL_FILE,
    MODEL_NAMES,
    MODELS,
    PSEUDO_LABELS,
    TARGET_LABELS,
    TARGET_POINTS,
)
from stages.running import fresh, run

PARAMS = ("evaluate",)


def main(name: str, evaluate: Evaluate) -> None:
    network = load_model(MODELS / name / MODEL_FILE, claim_machine())
    rooms, scans = open_shards(AUGMENTED / "val"), open_shards(TARGET_POINTS / "val")
    on_source = detect_in_shards(network, rooms, evaluate, f"evaluate@{name}, source")
    on_target = detect_in_shards(network, scans, evaluate, f"evaluate@{name}, target")
    source_labels, sure = all_boxes(rooms), confident(on_target, MIN_SCORE)
    diagnostics = {
        "scenes": {"source": len(on_source), "target": len(on_target)},
        "domain_probe": domain_probe(network, rooms, scans),
        "pseudo_labels": _pseudo_label_quality(MODELS / name / PSEUDO_LABELS),
        "health": {"min_score": MIN_SCORE, "target": health(sure), "source_labels": health(source_labels)},
    }
    source_scores, _ = _scored(on_source, source_labels)
    target_scores, curves = _scored(on_target, read_boxes(TARGET_LABELS / "val.json"))
    with fresh(EVALUATION / name) as folder:
        write_boxes(folder / "detections.json", on_target)
        write_boxes(folder / "confident.json", sure)
        write_json(folder / "diagnostics.json", diagnostics)
        write_json(folder / "source.json", source_scores)
        write_json(folder / "target.json", target_scores)
        write_json(folder / "precision.json", curves, indent=None)


def _scored(found: dict[str, Boxes], labels: dict[str, Boxes]) -> tuple[dict[str, Any], dict[str, Any]]:
    """AP and its curves, on the scenes that are labelled."""
    if not any(map(len, labels.values())):
        return {}, {}
    envelopes = precision_envelopes({id: boxes for id, boxes in found.items() if id in labels}, labels)
    return areas(envelopes), precision_curves(envelopes)


def _pseudo_label_quality(folder: Path) -> dict[int, dict[str, Any]]:
    samples = {int(path.stem): read_boxes(path) for path in folder.glob("*.json")}
    labels = read_boxes(TARGET_LABELS / "train.json") if samples else {}
    return {step: precision_and_recall(samples[step], labels) for step in sorted(samples)}


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1] not in MODEL_NAMES:
        sys.exit(f"usage: python -m stages.evaluate {'|'.join(MODEL_NAMES)}")
    run(partial(main, sys.argv[1]), PARAMS)
