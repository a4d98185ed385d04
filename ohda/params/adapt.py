from typing import Literal

from ohda.params.section import Count, Section, Share
from ohda.params.training import Training


class Teacher(Section):
    enabled: bool
    horizon: Share


class Adapt(Training):
    method: Literal["ohda", "mean_teacher", "st3d", "global_dat", "batch_norm", "oracle"]
    source_batch: Count
    target_batch: Count
    statistics: Literal["shared", "target"]
    teacher: Teacher
    keep: Literal["teacher", "student"]
