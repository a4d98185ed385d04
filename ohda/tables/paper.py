"""The figures of Wang, Zhao and Lee (2024), Tables 1 to 3: AP25 by class, then mAP25 and mAP50."""

from collections.abc import Mapping
from typing import NamedTuple

from ohda.params.schema import Params

_SOURCE_ROOMS = 10_515 + 1_104


class Table(NamedTuple):
    validation_scans: int
    classes: str
    rows: dict[str, str]


_TABLES = {
    "scannet": Table(
        312,
        "cabinet bed chair sofa table door window bookshelf desk nightstand",
        {
            "Source only, no augmentation": "2.1 50.1 63.9 45.7 36.3 2.5 0.7 25.1 23.1 15.8 26.5 13.5",
            "Source only, VSS": "9.3 61.3 55.2 67.3 37.4 2.4 4.8 28.3 25.7 40.6 33.2 19.1",
            "Source only, OAA + VSS": "9.7 61.7 55.3 74.8 41.0 1.8 4.4 29.9 29.8 42.6 35.1 20.3",
            "Mean teacher": "7.6 60.7 65.5 63.3 40.4 2.1 3.3 30.5 11.9 44.3 33.0 20.0",
            "ST3D": "10.7 54.9 66.5 77.0 39.2 3.0 5.9 32.7 27.1 49.1 36.3 22.6",
            "Global-DAT": "6.0 63.4 57.3 66.6 42.9 1.6 3.6 22.3 40.7 25.3 32.9 19.3",
            "OHDA without PLR": "12.0 60.8 69.1 77.9 41.3 2.0 6.5 31.2 29.2 55.2 38.5 23.9",
            "OHDA": "12.2 58.8 71.0 80.2 45.7 4.4 16.0 35.4 42.7 64.6 42.9 27.6",
            "Oracle": "32.0 87.4 86.3 88.3 55.5 39.1 34.7 39.0 69.6 76.7 60.9 39.9",
        },
    ),
    "sunrgbd": Table(
        5_050,
        "bed table sofa chair desk nightstand bookshelf",
        {
            "Source only, no augmentation": "35.3 28.1 19.6 40.2 7.3 1.4 4.4 19.5 6.4",
            "Source only, VSS": "58.2 30.9 39.9 45.5 11.7 5.4 5.4 28.2 11.0",
            "Source only, OAA + VSS": "61.5 29.9 42.4 45.2 13.8 15.2 4.8 30.4 14.1",
            "Mean teacher": "64.4 27.3 37.9 41.0 5.3 26.2 4.1 29.5 10.6",
            "ST3D": "70.3 33.4 37.7 50.4 11.4 26.9 5.8 33.8 15.1",
            "Global-DAT": "55.3 27.9 37.6 39.8 8.9 5.1 4.9 25.6 9.6",
            "OHDA without PLR": "71.8 35.7 42.5 54.0 8.5 29.4 6.2 35.5 15.6",
            "OHDA": "73.7 36.2 46.1 54.7 12.0 28.8 9.8 37.3 18.3",
            "Oracle": "84.1 50.6 60.7 74.2 23.5 56.9 28.0 54.0 29.1",
        },
    ),
}
_SAME_AS = {"CLA + HLA": "OHDA without PLR", "CLA + HLA + PCAT + MPR": "OHDA"}


def paper_figures(params: Params, validation_scenes: Mapping[str, int]) -> dict[str, dict[str, float]]:
    """By row and column, or nothing unless the data is the paper's. A sample of its datasets is not."""
    table = _TABLES.get(params.target.dataset)
    if not (
        table
        and params.source.dataset == "front3d"
        and params.target.val == "official"
        and set(params.classes) == set(table.classes.split())
        and validation_scenes["target"] >= 0.99 * table.validation_scans  # a few may be unreadable
        # The paper names neither its release of 3D-FRONT nor its label map, so counts of rooms differ.
        and validation_scenes["source"] >= params.source.val_share * _SOURCE_ROOMS / 2
    ):
        return {}
    columns = [*table.classes.split(), "mAP25", "mAP50"]
    figures = {
        title: dict(zip(columns, map(float, values.split()), strict=True))
        for title, values in table.rows.items()
    }
    return figures | {title: figures[other] for title, other in _SAME_AS.items()}
