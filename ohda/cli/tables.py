"""ohda tables"""

import signal
from enum import StrEnum
from typing import Annotated

import typer


class Form(StrEnum):
    markdown = "markdown"
    csv = "csv"
    latex = "latex"


def tables(
    seeds: Annotated[int, typer.Option(min=1, max=100, help="How many, counting up from params.yaml's.")] = 1,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Tables (methods, ablations) or runs, as in ohda,control,st3d."),
    ] = None,
    jobs: Annotated[
        int, typer.Option("--jobs", "-j", min=1, help="Experiments at a time. They share the cores.")
    ] = 1,
    form: Annotated[Form, typer.Option("--format", case_sensitive=False)] = Form.markdown,
) -> None:
    """Run the paper's baselines and ablations for the current params, and print their tables.

    Each row is a DVC experiment. Those that have run before are not run again.
    """
    from ohda.params.load import load_params
    from ohda.runtime.errors import OhdaError
    from ohda.runtime.progress import say
    from ohda.tables.paper import paper_figures
    from ohda.tables.printing import as_text, lines_of
    from ohda.tables.rows import chosen_tables, runs_of
    from ohda.tables.running import run_tables

    params = load_params()
    chosen = chosen_tables(params, only or ())
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it stops the experiments too
    try:
        metrics, details, failures = run_tables(
            runs_of(chosen), range(params.seed, params.seed + seeds), jobs
        )
    except KeyboardInterrupt:
        say("Stopped. The same command goes on from here.")
        raise
    if metrics:
        lines = list(lines_of(chosen, metrics, paper_figures(params, details["validation_scenes"])))
        over = f"mean and standard deviation over {seeds} seeds" if seeds > 1 else "one seed"
        caption = f"{params.source.dataset} to {params.target.dataset}: AP25 by class, in percent, {over}."
        if absent := [name for name in params.classes if name not in lines[0].columns]:
            caption += f" The means leave out {', '.join(absent)}, of which the scans have no box."
        if details["transductive"]:
            caption += (
                " Transductive: adapted, without labels, to the scans that are scored, so with no oracle."
            )
        print(as_text(lines, params.classes, form, caption), end="")
    if failures:
        raise OhdaError(
            "\n       ".join([*failures, "Those rows are left out. The same command tries them again."])
        )
