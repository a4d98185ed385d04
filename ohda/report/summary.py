"""The result of a run, for the terminal. `make run` ends with `python -m ohda.report.summary`."""

import json
from pathlib import Path

from rich.console import Console

from ohda.report.table import ap_table
from ohda.runtime.errors import exit_on_error


def print_summary(results: Path) -> None:
    metrics, details = (
        json.loads((results / name).read_bytes()) for name in ("metrics.json", "details.json")
    )
    console = Console(highlight=False)
    console.print(f"Pictures and curves: {results.parent / 'report.html'}")
    if "map25" not in metrics["adapted"]:
        console.print("The target has no labelled box, so there is no mAP.")
        return
    console.print(ap_table({"source only": metrics["source_only"], "adapted": metrics["adapted"]}))
    for name, result in metrics.items():
        console.print(f"{name:<12} mAP25 {result['map25']:.1f}   mAP50 {result['map50']:.1f}")
    if details["transductive"]:
        console.print("Transductive: adapted, without labels, to the scans that it is scored on.")


if __name__ == "__main__":
    with exit_on_error():
        print_summary(Path("data/results"))
