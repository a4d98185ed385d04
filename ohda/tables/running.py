"""Running the experiments that are missing, and what several of them share only once."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from ohda.geometry.boxes_json import read_boxes
from ohda.runtime.errors import OhdaError
from ohda.runtime.machine import workers
from ohda.runtime.progress import progress, say
from ohda.tables.rows import OHDA, SOURCES, Run
from ohda.tables.workspace import FOLDER, Workspace, experiments, git


class Experiment(NamedTuple):
    run: Run
    seed: int

    @property
    def name(self) -> str:
        return f"{self.run.name}-seed{self.seed}"


class Outcome(NamedTuple):
    metrics: dict[Run, list[dict[str, Any]]]  # of the runs that have every seed
    details: dict[str, Any]  # of any one experiment
    failures: list[str]


def run_tables(runs: Sequence[Run], seeds: Sequence[int], jobs: int) -> Outcome:
    with _snapshot() as project:
        prefix = f"tables-{project.fingerprint()}-"
        done = experiments()
        wanted = [Experiment(run, seed) for seed in seeds for run in runs]
        missing = [each for each in wanted if prefix + each.name not in done]
        say(f"{len(missing)} of {len(wanted)} experiments to run. Their logs go to {FOLDER}.")
        failures = _run_all(project, missing, prefix, jobs) if missing else []
    done = experiments()
    commits = {run: [done.get(prefix + Experiment(run, seed).name) for seed in seeds] for run in runs}
    whole = {run: each for run, each in commits.items() if all(each)}
    metrics = {run: [_result(commit, "metrics") for commit in each] for run, each in whole.items()}
    return Outcome(metrics, next((_result(each[0], "details") for each in whole.values()), {}), failures)


@contextmanager
def _snapshot() -> Iterator[Workspace]:
    try:
        git("rev-parse", "HEAD:dvc.yaml")
    except OhdaError as error:
        raise OhdaError(
            "DVC experiments start from a Git commit, and none here has dvc.yaml at its top."
            " Run this from the project's root, after `git add -A && git commit`."
        ) from error
    copies = FOLDER.resolve() / "workspaces"
    try:
        with FileLock(FOLDER / "lock", blocking=False):
            shutil.rmtree(copies, ignore_errors=True)  # left by a run that was killed
            try:
                yield Workspace.of_project(copies / "project")
            finally:
                shutil.rmtree(copies, ignore_errors=True)
    except Timeout as error:
        raise OhdaError("Another `ohda tables` is running in this project. Wait for it to end.") from error


def _run_all(project: Workspace, missing: Sequence[Experiment], prefix: str, jobs: int) -> list[str]:
    """One that fails does not stop the others. Returns what went wrong."""
    for run in dict.fromkeys(each.run for each in missing):
        project.params(run.changes(seed=0))  # refuse now, and not hours in
    project.share_cache()
    sources = [source for source in SOURCES if any(each.run.source == source for each in missing)]
    data, share = _make_data(project, sources), max(1, workers() // min(jobs, len(missing)))

    def pretrain(source: str, seed: int) -> Workspace:
        workspace = data[source].branch(f"pretrain-{source}-seed{seed}", {"seed": seed})
        workspace.reproduce("evaluate@source_only", workers=share)
        workspace.drop_outputs()
        return workspace

    def finish(experiment: Experiment, pretrained: Future[Workspace]) -> None:
        workspace = pretrained.result().branch(experiment.name, experiment.run.changes(experiment.seed))
        workspace.reproduce(workers=share)
        workspace.save_experiment(prefix + experiment.name)
        shutil.rmtree(workspace.path)

    pool = ThreadPoolExecutor(jobs)
    try:
        # The pool takes tasks in order, so none waits for one that has not started.
        tasks = []
        for seed in dict.fromkeys(each.seed for each in missing):  # so a stopped run leaves whole seeds
            of_seed = [each for each in missing if each.seed == seed]
            needed = dict.fromkeys(each.run.source for each in of_seed)
            pretrained = {source: pool.submit(pretrain, source, seed) for source in needed}
            tasks += [pool.submit(finish, each, pretrained[each.run.source]) for each in of_seed]
        errors = [
            task.exception() for task in progress(as_completed(tasks), "tables", len(tasks), "experiments")
        ]
    finally:
        project.stopping.set()
        pool.shutdown(cancel_futures=True)
    for error in errors:
        if not isinstance(error, OhdaError | OSError | None):
            raise error
    return list(dict.fromkeys(str(error) for error in errors if error))


def _make_data(project: Workspace, sources: Sequence[str]) -> Mapping[str, Workspace]:
    """One source after another, each on all cores."""
    data, last = {}, project
    for source in progress(sources, "data", len(sources), "sources"):
        last = data[source] = last.branch(f"data-{source}", OHDA._replace(source=source).changes(seed=0))
        last.reproduce("select_labels", "augment", workers=workers())
        if not any(map(len, read_boxes(last.path / "data/target_labels/val.json").values())):
            raise OhdaError(
                "The target has no labelled box, so nothing can be scored. Choose another target.dataset."
            )
        last.drop_outputs()
    return data


def _result(commit: str | None, name: str) -> dict[str, Any]:
    return json.loads(git("show", f"{commit}:data/results/{name}.json"))
