"""`python -m benchmarks [--json] [--scannet PATH] [--only cpu|gpu]`: every row that this machine can run."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal
from unittest import mock

import numpy as np
import torch
import typer
from threadpoolctl import threadpool_limits

from benchmarks import geometry, inference, training
from benchmarks.inputs import Scans, generated_scans, preset, real_scans
from benchmarks.scans import cpu_detect
from benchmarks.timing import Row
from ohda.datasets.generator import assembly
from ohda.datasets.generator.rooms import generate_room
from ohda.datasets.generator.style import SOURCE
from ohda.datasets.registry import registered_path
from ohda.detector.device import claim_machine
from ohda.runtime.errors import exit_on_error
from ohda.runtime.progress import say


def main(
    as_json: Annotated[bool, typer.Option("--json", help="Print only JSON.")] = False,
    scannet: Annotated[Path | None, typer.Option(help="Real scans. Default: the registered ScanNet.")] = None,
    only: Annotated[Literal["cpu", "gpu"] | None, typer.Option(help="Run only these rows.")] = None,
) -> None:
    """Time ohda and its peers."""
    device, rows = claim_machine(), []
    with exit_on_error(), tempfile.TemporaryDirectory() as folder:
        inputs = [generated_scans(Path(folder))]
        if scannet := scannet or registered_path("scannet"):
            inputs.insert(0, real_scans(scannet, Path(folder)))
        else:
            say("No real scans: every row is on generated rooms. Name a ScanNet folder with --scannet.")
        groups = {"gpu": _gpu_rows(inputs, device), "cpu": _cpu_rows(inputs)}
        if device.type != "cuda":
            say("No GPU: its rows are left out.")
            del groups["gpu"]
        for row in (row for name, group in groups.items() if only in (None, name) for row in group):
            rows.append(row)
            (say if as_json else print)(_line(row))
    if as_json:
        print(json.dumps([asdict(row) for row in rows], indent=1))


def _gpu_rows(inputs: list[Scans], device: torch.device) -> Iterator[Row]:
    with_iou = preset("paper-scannet").model
    shape = with_iou.model_copy(update={"iou_grid": 0})
    for scans in inputs:
        step, network = training.gpu_pretrain_step(scans, device, shape, steps=500)
        rows = [step, inference.gpu_evaluate(scans, network), inference.gpu_detect(scans, network)]
        step, network = training.gpu_pretrain_step(scans, device, with_iou, steps=300)
        rows += [training.gpu_adapt_step(scans, network, steps=200), step.alone("IoU head")]
        yield from (row if scans is inputs[0] else row.variant(scans.label) for row in rows)
    yield training.gpu_plain_step(inputs[0], device, shape)
    yield training.gpu_pretrain_step(inputs[0], device, preset("demo").model, steps=300)[0].alone("demo")


def _cpu_rows(inputs: list[Scans]) -> Iterator[Row]:
    yield from training.cpu_pretrain_steps(
        inputs[0], preset("paper-scannet").model.model_copy(update={"iou_grid": 0})
    )
    yield from cpu_detect(inputs[0].folder)
    with threadpool_limits(1):
        for scans in inputs:
            points = max((scene.points for scene in scans.scenes), key=len)
            points = np.random.default_rng(0).permutation(points)
            for search in (geometry.cpu_fps, geometry.cpu_ball_query):
                row = search(points[:40_000], 2048)
                yield row if scans is inputs[0] else row.variant(scans.label)
                yield search(points[:8192], 512).variant(f"{scans.label}, 512 of 8,192")
        yield from _room_rows(200_000)
        for count in (20_000, 1_000_000):
            yield from (row.variant(f"{count:,} points") for row in _room_rows(count))


def _room_rows(count: int) -> Iterator[Row]:
    with mock.patch.object(assembly, "sample_faces", wraps=assembly.sample_faces) as sampling:
        sparse = generate_room("room", SOURCE, 100, np.random.default_rng(0))
    vertices, faces, *_ = sampling.call_args.args
    density = 100 * count / len(sparse.points)
    room = generate_room("room", SOURCE, density, np.random.default_rng(0))
    yield geometry.cpu_scan_simulation(room, preset("demo").vss)
    yield geometry.cpu_surface_sampling(np.ascontiguousarray(vertices), faces, density)


def _line(row: Row) -> str:
    parts = [f"{row.name:<46}{row.ours_ms:9.2f} ms"]
    if row.peer_ms is not None:
        parts.append(f"{row.peer_ms / row.ours_ms:.1f}x {row.peer} ({row.peer_ms:.4g} ms)")
    if row.goal is not None:
        parts.append(f"goal {row.goal:g}x")
    return "; ".join(parts + [f"{name} {value:.3g}" for name, value in row.notes.items()])


if __name__ == "__main__":
    typer.run(main)
