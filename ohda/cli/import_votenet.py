"""ohda import-votenet"""

from pathlib import Path
from typing import Annotated

import typer

from ohda.runtime.errors import OhdaError


def import_votenet(
    weights: Annotated[
        Path, typer.Argument(help="A facebookresearch/votenet checkpoint: .tar, .pth or .npz.")
    ],
    out: Annotated[Path, typer.Option(help="The model file to write.")],
) -> None:
    """Convert a reference VoteNet checkpoint into a model file."""
    if out.exists() and out.samefile(weights):
        raise OhdaError(f"--out {out} would overwrite the checkpoint. Give another name.")

    from ohda.detector import votenet_import
    from ohda.detector.model_file import save_model

    network = votenet_import.import_votenet(weights)
    save_model(network, out)
    print(f"Wrote {out}: {len(network.spec.classes)} classes, {network.spec.boxes} boxes.")
