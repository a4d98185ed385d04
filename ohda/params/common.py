"""The keys at the top level of params.yaml."""

from typing import Annotated

from pydantic import AfterValidator, Field

from ohda.params.section import BoxConvention, ClassName, Section, Whole


def _distinct(names: list[str]) -> list[str]:
    if len(set(names)) < len(names):
        raise ValueError("should name each class once")
    return names


class Common(Section):
    seed: Annotated[Whole, Field(lt=2**63)]
    data_seed: Whole
    classes: Annotated[list[ClassName], Field(min_length=1), AfterValidator(_distinct)]
    boxes: BoxConvention
