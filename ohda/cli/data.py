"""`ohda data`: the datasets that a project knows."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from ohda.runtime.errors import OhdaError
from ohda.runtime.progress import say

app = typer.Typer(help="Register downloaded datasets, and list them.", no_args_is_help=True)

DatasetName = Annotated[str, typer.Argument(help="front3d, furniture, scannet, sunrgbd or scans (your own).")]
DatasetPath = Annotated[Path, typer.Argument(help="The dataset's folder. Its layout is recognised.")]


@app.command()
def add(name: DatasetName, path: DatasetPath) -> None:
    """Register a dataset's folder. This checks it, writes its manifest and remembers where it is."""
    from ohda.datasets.manifest import manifest_path
    from ohda.datasets.registry import register

    _require_project()
    manifest = register(name, path)
    print(f"Registered {name} ({manifest.layout} layout, {len(manifest.files):,} files).")
    print(f"Commit {manifest_path(name)} to share it.")


@app.command("list")
def list_datasets() -> None:
    """Show which datasets are registered, and where."""
    from rich.filesize import decimal

    from ohda.datasets.manifest import BUILT_IN, MANIFESTS, read_manifest
    from ohda.datasets.registry import registered_path

    _require_project()
    for path in sorted(MANIFESTS.glob("*.json")):
        manifest = read_manifest(path)
        state = manifest.layout or "not registered"
        if manifest.layout not in (None, BUILT_IN):
            size = decimal(sum(checksum.size for checksum in manifest.files.values()))
            folder = registered_path(path.stem)
            where = f"{folder}{'' if folder.is_dir() else ' (missing)'}" if folder else "not on this machine"
            state = f"{manifest.layout} layout, {len(manifest.files):,} files, {size}, {where}"
        print(f"{path.stem:<10} {state}")


@app.command("credits")
def list_credits() -> None:
    """Print who made the furniture. It is the registered one or the shipped model's, tab-separated."""
    from ohda.datasets.manifest import manifest_path, read_manifest
    from ohda.datasets.registry import open_furniture
    from ohda.shipped.paths import SHIPPED_CREDITS

    _require_project()
    if read_manifest(manifest_path("furniture")).layout is None:
        say("No furniture is registered here, so these are the shipped model's credits.")
        print(SHIPPED_CREDITS.read_text("utf-8"), end="")
        return
    models, _ = open_furniture().models()
    credits = Counter((model.credit.creator, model.credit.licence) for model in models if model.credit)
    print("creator\tlicence\tmodels")
    for (creator, licence), count in sorted(credits.items()):
        # A spreadsheet would run a cell that starts with one of these signs.
        print(*(text.lstrip("=+-@ ") for text in (creator, licence)), count, sep="\t")
    if unknown := len(models) - credits.total():
        say(f"Meshes outside libraries do not say who made them, and are not listed: {unknown:,}.")


def _require_project() -> None:
    if not Path("params.yaml").is_file():
        raise OhdaError(
            f"{Path.cwd()} is not an ohda project: it has no params.yaml. Go to your project's root."
        )
