"""ohda preset"""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from ohda.params.schema import Params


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
        print(f"{PROJECT_PARAMS} now has the {name} preset ({datasets}). {_next_step(params)}")


def _next_step(params: "Params") -> str:
    from ohda.datasets.manifest import manifest_path, read_manifest

    def registered(dataset: str) -> bool:
        return read_manifest(manifest_path(dataset)).layout is not None

    source, target = params.source, params.target
    needed = [source.dataset, *["furniture"] * source.furniture, target.dataset]
    commands = [f"`ohda data add {dataset} PATH`" for dataset in needed if not registered(dataset)]
    step = f"Run {', '.join(commands)}, then `dvc repro`." if commands else "Run `dvc repro`."
    if target.dataset != "scans" and registered("scans"):
        step += " To adapt to your own scans instead, run `dvc exp run -S target.dataset=scans`."
    return step
