"""The params that reach an adaptation method."""

import math
from dataclasses import dataclass

from ohda.params.adapt import Adapt
from ohda.params.cla import Cla
from ohda.params.hla import Hla
from ohda.params.mpr import Mpr
from ohda.params.pcat import Pcat
from ohda.params.st3d import St3d


@dataclass(frozen=True)
class Settings:
    adapt: Adapt
    cla: Cla
    hla: Hla
    pcat: Pcat
    mpr: Mpr
    st3d: St3d
    seed: int

    def epoch_steps(self, scans: int) -> int:
        """One pass over the target, or several over a small one."""
        return max(math.ceil(scans / self.adapt.target_batch), self.pcat.min_steps)
