"""ohda score"""

import json
from pathlib import Path
from typing import Annotated

import typer


def score(
    predictions: Annotated[Path, typer.Argument(help="Boxes JSON. Boxes without a score count as certain.")],
    labels: Annotated[Path, typer.Argument(help="Boxes JSON of the true boxes, without scores.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Average precision of predicted boxes at IoU 0.25 and 0.5, in percent."""
    from rich.console import Console

    from ohda.evaluation import average_precision
    from ohda.report.table import ap_table

    result = average_precision.score(predictions, labels)
    if as_json:
        print(json.dumps(result, indent=2, allow_nan=False))
    else:
        Console().print(ap_table({"": result}))
