"""The entry point: mounts the commands and turns bad input into one message."""

import typer

from ohda.cli import data
from ohda.cli.detect import detect
from ohda.cli.import_votenet import import_votenet
from ohda.cli.init import init
from ohda.cli.inspect import inspect
from ohda.cli.preset import preset
from ohda.cli.score import score
from ohda.cli.tables import tables
from ohda.cli.view import view
from ohda.runtime.errors import exit_on_error

app = typer.Typer(
    help="Find furniture in 3D indoor scans. `dvc repro` trains the detector; these commands do the rest.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # its panels show every flag as if it took a value
    pretty_exceptions_enable=False,
)
app.add_typer(data.app, name="data")
for command in (detect, view, score, inspect, init, preset, tables, import_votenet):
    app.command(short_help=str(command.__doc__).partition("\n")[0])(command)


def main() -> None:
    with exit_on_error():
        app()
