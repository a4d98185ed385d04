"""The whole of params.yaml, and the rules that span its sections."""

from typing import Self

from pydantic import model_validator

from ohda.params.adapt import Adapt
from ohda.params.augment import Augment
from ohda.params.cla import Cla
from ohda.params.common import Common
from ohda.params.evaluate import Evaluate
from ohda.params.hla import Hla
from ohda.params.model import Model
from ohda.params.mpr import Mpr
from ohda.params.oaa import Oaa
from ohda.params.pcat import Pcat
from ohda.params.pretrain import Pretrain
from ohda.params.source import Source
from ohda.params.st3d import St3d
from ohda.params.target import BOXES_OF_DATASET, Target
from ohda.params.vss import Vss


class Params(Common):
    source: Source
    oaa: Oaa
    vss: Vss
    augment: Augment
    target: Target
    model: Model
    pretrain: Pretrain
    adapt: Adapt
    cla: Cla
    hla: Hla
    pcat: Pcat
    mpr: Mpr
    st3d: St3d
    evaluate: Evaluate

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        for name, stored in (("augment", self.augment.stored), ("target", self.target.stored)):
            if stored.centres < self.model.detect_centres:
                raise ValueError(
                    f"{name}.stored.centres should be at least the first of model.centres,"
                    " times model.detect_density"
                )
            if stored.points < self.model.points:
                raise ValueError(f"{name}.stored.points should be at least model.points")
        if self.model.detect_views > (
            known := min(self.pretrain.view.known_views, self.adapt.view.known_views)
        ):
            raise ValueError(
                f"model.detect_views asks for flips or turns that training never shows. Lower it to {known},"
                " or enable them in pretrain.view and adapt.view"
            )
        if (needed := BOXES_OF_DATASET.get(self.target.dataset, self.boxes)) != self.boxes:
            frames = ", and vss.single_view.enabled: true for a source like its frames"
            raise ValueError(
                f"target.dataset: {self.target.dataset} has {needed} labels. Set boxes: {needed}"
                + (frames if self.target.dataset == "sunrgbd" else "")
            )
        if self.adapt.method == "oracle" and self.target.val == "all":
            raise ValueError(
                "adapt.method: oracle with target.val: all would be scored on the labels it trained on."
                " Set target.val: official"
            )
        if self.adapt.method in ("ohda", "mean_teacher", "st3d") and not self.model.predicts_iou:
            raise ValueError(
                f"adapt.method: {self.adapt.method} needs the IoU head. Set model.iou_grid to 1 or more"
            )
        return self
