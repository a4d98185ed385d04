"""The small files that a lab commits. Instant, because files outside DVC's cache cannot be pulled."""

import json
from pathlib import Path
from typing import Any

from ohda.report.curves import mean_over_run, read_charts, write_chart
from ohda.report.diagnostics import diagnostic_charts, pseudo_label_means
from ohda.runtime.files import write_json
from stages.paths import EVALUATION, MODEL_NAMES, MODELS, RESULTS
from stages.running import fresh, run

PARAMS = ("target.val", "adapt.steps")


def main(target_val: str, adapt_steps: int) -> None:
    pretrain, adapt = (read_charts(MODELS / name / "curves") for name in MODEL_NAMES)
    before, after = (_rounded(EVALUATION / name / "diagnostics.json") for name in MODEL_NAMES)
    adapt |= diagnostic_charts(before, after, adapt_steps)
    with fresh(RESULTS / "curves") as folder:
        for stage, charts in (("pretrain", pretrain), ("adapt", adapt)):
            for name, points in charts.items():
                write_chart(folder / f"{stage}_{name}.csv", points)

    on_source = {name: _rounded(EVALUATION / name / "source.json") for name in MODEL_NAMES}
    details: dict[str, Any] = {
        "transductive": target_val == "all",
        "source_map25": {name: result.get("map25") for name, result in on_source.items()},
        "validation_scenes": after["scenes"],
        "domain_probe": dict(zip(MODEL_NAMES, (before["domain_probe"], after["domain_probe"]), strict=True)),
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
    write_json(
        RESULTS / "metrics.json", {name: _rounded(EVALUATION / name / "target.json") for name in MODEL_NAMES}
    )


def _rounded(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes(), parse_float=lambda text: round(float(text), 2))


if __name__ == "__main__":
    run(main, PARAMS)
