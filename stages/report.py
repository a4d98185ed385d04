"""The small files that a lab commits, and the page. Quick, as files outside DVC's cache cannot be pulled."""

import json
from pathlib import Path
from typing import Any

from ohda.geometry.boxes_json import read_boxes
from ohda.report.curves import mean_over_run, read_charts, write_chart
from ohda.report.diagnostics import diagnostic_charts, pseudo_label_means
from ohda.report.page.run import Evaluated, Run, report_page
from ohda.runtime.files import replacing, write_json
from ohda.runtime.progress import say
from ohda.shards.parquet import Shard, open_shards
from stages.paths import (
    EVALUATION,
    EXAMPLE_ROOM,
    MODEL_FILE,
    MODEL_NAMES,
    MODELS,
    REPORT,
    RESULTS,
    TARGET_LABELS,
    TARGET_POINTS,
)
from stages.running import fresh, run

PARAMS = ("source.dataset", "target.dataset", "target.val", "adapt.method", "adapt.steps")


def main(source: str, target: str, target_val: str, method: str, adapt_steps: int) -> None:
    pretrain, adapt = (read_charts(MODELS / name / "curves") for name in MODEL_NAMES)
    models = {name: _evaluated(EVALUATION / name) for name in MODEL_NAMES}
    before, after = (model.diagnostics for model in models.values())
    adapt |= diagnostic_charts(before, after, adapt_steps)
    with fresh(RESULTS / "curves") as folder:
        for stage, charts in (("pretrain", pretrain), ("adapt", adapt)):
            for name, points in charts.items():
                write_chart(folder / f"{stage}_{name}.csv", points)

    labels = read_boxes(TARGET_LABELS / "val.json")
    details: dict[str, Any] = {
        "transductive": target_val == "all" or not labels,  # with no labels, no scan is held out
        "source_map25": {name: model.on_source.get("map25") for name, model in models.items()},
        "validation_scenes": after["scenes"],
        "domain_probe": dict(zip(MODEL_NAMES, (before["domain_probe"], after["domain_probe"]), strict=True)),
        "boxes_per_scan": {
            name: model.diagnostics["health"]["target"]["per_scene"] for name, model in models.items()
        },
        **pseudo_label_means(adapt),
    }
    for key, chart, series in (
        ("pseudo_labels_per_scan", "pseudo_labels", "all"),
        ("thresholds_on_clamp", "thresholds", "on_clamp"),
        ("discriminator_accuracy", "discriminator", "accuracy"),
    ):
        if chart in adapt:
            details[key] = round(mean_over_run(adapt[chart], series), 3)
    write_json(RESULTS / "details.json", details)
    write_json(RESULTS / "metrics.json", {name: model.on_target for name, model in models.items()})

    page = report_page(
        Run(
            source=source,
            target=target,
            method=method,
            details=details,
            models=list(models.values()),
            charts={"pretrain": pretrain, "adapt": adapt},
            example_room=list(Shard(EXAMPLE_ROOM).scenes()),
            scans=open_shards(TARGET_POINTS / "val"),
            labels=labels,
        )
    )
    with replacing(REPORT) as partial:
        partial.write_text(page, encoding="utf-8")
    say(_verdict(*(model.on_target for model in models.values())))
    say(f"{REPORT} shows the run. The adapted model is {MODELS / 'adapted' / MODEL_FILE}.")


def _verdict(before: dict[str, Any], after: dict[str, Any]) -> str:
    if "map25" not in after:
        return "The target has no labelled box, so there is no mAP: judge by the pictures."
    return f"mAP25 on the target: {before['map25']:.1f} before adapting, {after['map25']:.1f} after."


def _evaluated(folder: Path) -> Evaluated:
    documents = (
        _rounded(folder / f"{name}.json") for name in ("target", "source", "precision", "diagnostics")
    )
    return Evaluated(read_boxes(folder / "confident.json"), *documents)


def _rounded(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes(), parse_float=lambda text: round(float(text), 2))


if __name__ == "__main__":
    run(main, PARAMS)
