"""`source.front3d`: which rooms of 3D-FRONT to keep, and what to call their furniture."""

from typing import Annotated

from pydantic import Field, field_validator

from ohda.params.section import ClassName, Range, Section, Whole


def plain_category(category: str) -> str:
    """Releases of 3D-FUTURE differ in case and in spaces around slashes."""
    return "/".join(part.strip() for part in category.lower().split("/"))


class Front3d(Section):
    furniture: Range[Whole]
    leaves: bool
    clutter: Annotated[float, Field(ge=0, le=10)]
    categories: dict[ClassName, list[str]]

    @field_validator("categories")
    @classmethod
    def _one_class_each(cls, categories: dict[str, list[str]]) -> dict[str, list[str]]:
        owners: dict[str, str] = {}
        for label, names in categories.items():
            for name in names:
                if (owner := owners.setdefault(plain_category(name), label)) != label:
                    raise ValueError(f"{name!r} is listed under both {owner} and {label}")
        return categories
