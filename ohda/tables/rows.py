"""Each row of the tables, as changes to the current params."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ohda.params.schema import Params
from ohda.runtime.errors import OhdaError

Changes = Mapping[str, object]
"""Values by dotted key, as `dvc exp run -S` takes them."""

# Each makes all the changes of the one before it, so it can be branched from that one.
_NO_OAA = {"oaa.mixture.enabled": False, "oaa.local.enabled": False}
SOURCES: dict[str, Changes] = {"augmented": {}, "scanned": _NO_OAA, "plain": _NO_OAA | {"vss.method": "none"}}


class Run(NamedTuple):
    """One experiment for each seed."""

    name: str
    method: str = "ohda"
    parts: tuple[str, ...] = ("cla", "hla", "pcat", "mpr")
    source: str = "augmented"

    def changes(self, seed: int) -> Changes:
        switches = {f"{part}.enabled": part in self.parts for part in OHDA.parts}
        return {"seed": seed, "adapt.method": self.method, **switches, **SOURCES[self.source]}


class Row(NamedTuple):
    run: Run
    model: str = "adapted"  # the half of metrics.json


Tables = Mapping[str, Mapping[str, Row]]
"""Rows by table and title."""

OHDA = Run("ohda")
_PLAIN = Run("no-augmentation", source="plain")
_BATCH_NORM = Run("batch-norm", "batch_norm")
_CONTROL = Run("control", parts=())
_BOTH = Run("cla-hla", parts=("cla", "hla"))

TABLES: Tables = {
    "Methods": {
        # Every experiment holds a source-only result, and `batch_norm` is the quickest.
        "Source only, no augmentation": Row(_PLAIN, "source_only"),
        "Source only, VSS": Row(Run("vss", "batch_norm", source="scanned"), "source_only"),
        "Source only, OAA + VSS": Row(_BATCH_NORM, "source_only"),
        "BatchNorm statistics": Row(_BATCH_NORM),
        "Control": Row(_CONTROL),
        "Mean teacher": Row(Run("mean-teacher", "mean_teacher")),
        "ST3D": Row(Run("st3d", "st3d")),
        "Global-DAT": Row(Run("global-dat", "global_dat")),
        "OHDA without PLR": Row(_BOTH),
        "OHDA": Row(OHDA),
        "Oracle": Row(Run("oracle", "oracle")),
    },
    "Ablations": {
        "OHDA, no augmentation": Row(_PLAIN),
        "Control": Row(_CONTROL),
        "CLA": Row(Run("cla", parts=("cla",))),
        "HLA": Row(Run("hla", parts=("hla",))),
        "CLA + HLA": Row(_BOTH),
        "CLA + HLA + PCAT": Row(Run("cla-hla-pcat", parts=("cla", "hla", "pcat"))),
        "CLA + HLA + PCAT + MPR": Row(OHDA),
    },
}


def runs_of(tables: Tables) -> list[Run]:
    return list(dict.fromkeys(row.run for rows in tables.values() for row in rows.values()))


def chosen_tables(params: Params, only: Sequence[str] = ()) -> Tables:
    """All rows, or those of the tables and runs that `only` names. A name may be a list with commas."""
    _refuse_parts_switched_off(params)
    tables = TABLES if _has_oaa(params) else _without_oaa(TABLES)
    known = [*map(str.lower, tables), *(run.name for run in runs_of(tables))]
    names = [name.lower().replace("_", "-") for name in " ".join(only).replace(",", " ").split()]
    if unknown := [name for name in names if name not in known]:
        raise OhdaError(
            f"--only {unknown[0]}: no table or run has that name. Choose from {', '.join(known)}."
        )
    wanted = set(names or known)
    chosen = {
        table: {
            title: row
            for title, row in rows.items()
            if wanted & {table.lower(), row.run.name}
            and not (row.run.method == "oracle" and params.target.val == "all")
        }
        for table, rows in tables.items()
    }
    if not runs_of(chosen):
        raise OhdaError("The oracle would be scored on the labels it trained on. Set target.val: official.")
    return chosen


def _has_oaa(params: Params) -> bool:
    return params.oaa.mixture.enabled or params.oaa.local.enabled


def _without_oaa(tables: Tables) -> Tables:
    """The source as it stands is then the scanned one."""
    methods = dict(tables["Methods"])
    methods["Source only, VSS"] = methods.pop("Source only, OAA + VSS")
    return {**tables, "Methods": methods}


def _refuse_parts_switched_off(params: Params) -> None:
    """Under such params, which a sweep leaves behind, rows would not be what their titles say."""
    needs_no_oaa = params.source.dataset == "generated" and params.source.style == "lived_in"
    for key, off in (
        ("cla.weight is 0", params.cla.weight == 0),
        ("hla.weight is 0", params.hla.weight == 0),
        ("mpr.weight is 0", params.mpr.weight == 0),
        ("adapt.teacher.enabled is false", not params.adapt.teacher.enabled),
        ("vss.method is none", params.vss.method == "none"),
        ("both parts of oaa are off", not (_has_oaa(params) or needs_no_oaa)),
    ):
        if off:
            raise OhdaError(f"params.yaml: {key}, but the tables switch parts off themselves. Set it back.")
