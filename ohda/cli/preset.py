"""ohda preset"""

from typing import Annotated

import typer


def preset(
    name: Annotated[str | None, typer.Argument(help="Leave it out to list the presets.")] = None,
) -> None:
    """List the presets, or write one into params.yaml."""
    from ohda.params.load import PROJECT_PARAMS
    from ohda.params.presets import apply_preset, preset_summaries

    if name is None:
        for each, summary in preset_summaries().items():
            print(f"{each:<14} {summary}")
    else:
        params = apply_preset(name, PROJECT_PARAMS)
        datasets = f"source {params.source.dataset}, target {params.target.dataset}"
        print(f"{PROJECT_PARAMS} now has the {name} preset ({datasets}). Run `dvc repro`.")
