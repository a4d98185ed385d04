from typing import Literal

from ohda.params.scans import OwnScans
from ohda.params.section import Count, Density, Section
from ohda.params.stored import Stored
from ohda.params.sunrgbd import SunRgbd
from ohda.params.vss import Scanner, SingleView

BOXES_OF_DATASET = {"scannet": "aligned", "sunrgbd": "oriented"}


class Simulated(Section):
    train_scans: Count
    val_scans: Count
    density: Density
    min_points: Count
    scanner: Scanner
    single_view: SingleView


class Target(Section):
    dataset: Literal["simulated", "scannet", "sunrgbd", "scans"]
    val: Literal["official", "all"]
    stored: Stored
    sunrgbd: SunRgbd
    scans: OwnScans
    simulated: Simulated
