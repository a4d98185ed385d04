"""The kinds of room: how common each is, how large, and what is in it."""

from collections.abc import Callable
from typing import NamedTuple

from ohda.datasets.generator import fittings, groups
from ohda.datasets.generator.dice import Span
from ohda.datasets.generator.plan import Plan

Furnishing = Callable[[Plan], None] | str
"""A group, or the role of one piece that goes on or against a wall."""


class Kind(NamedTuple):
    weight: float
    length: Span
    breadth: Span
    windows: float  # on average
    closet: float  # the chance of a double door
    contents: dict[Furnishing, float]  # how many on average, in order of precedence


KINDS = {
    "bedroom": Kind(15, (3.3, 5.4), (2.9, 4.5), 1.1, 0.4, {
        groups.double_bed: 1, groups.workplace: 0.6, "dresser": 0.6, "wardrobe": 0.25, "bookshelf": 0.35,
        "sideboard": 0.2, "tall cabinet": 0.15, groups.reading_corner: 0.2, groups.spare_chairs: 0.15,
        "rack": 0.15, "floor lamp": 0.2,
    }),
    "dormitory": Kind(6, (3.4, 5.8), (2.7, 4.4), 1.1, 0.25, {
        groups.single_bed: 1.45, groups.workplace: 1.4, "dresser": 0.6, "wardrobe": 0.35, "bookshelf": 0.35,
        "tall cabinet": 0.2, "appliance": 0.25, "rack": 0.2,
    }),
    "hotel room": Kind(4, (4.4, 6.6), (3.5, 4.6), 1.0, 0.3, {
        groups.twin_beds: 1, groups.television: 0.9, groups.workplace: 0.85, groups.reading_corner: 0.7,
        groups.lounge: 0.2, "ottoman": 0.3,
    }),
    "studio": Kind(6, (5.2, 8.0), (4.0, 6.5), 1.6, 0.3, {
        groups.double_bed: 1, fittings.kitchenette: 0.75, groups.lounge: 0.9, groups.workplace: 0.6,
        groups.dining_set: 0.6, groups.television: 0.6, "bookshelf": 0.4, "tall cabinet": 0.4, "rack": 0.3,
        "stool": 0.5,
    }),
    "living room": Kind(17, (4.0, 7.2), (3.4, 5.6), 1.5, 0.15, {
        groups.lounge: 1.25, groups.television: 0.7, groups.dining_set: 0.4, groups.reading_corner: 0.6,
        "bookshelf": 0.45, "sideboard": 0.4, groups.workplace: 0.15, "end table": 0.3, "ottoman": 0.4,
        "floor lamp": 0.5, "floor plant": 0.4, "rack": 0.15,
    }),
    "office": Kind(15, (3.4, 7.2), (2.8, 5.6), 1.1, 0.05, {
        groups.workplace: 1, groups.desk_row: 1.3, groups.file_cabinets: 0.7, "bookshelf": 0.6,
        groups.dining_set: 0.2, "tall cabinet": 0.35, "sideboard": 0.25, "whiteboard": 0.7,
        groups.spare_chairs: 0.7, "work table": 0.25, groups.lounge: 0.18, "wall cabinets": 0.2,
        "copier": 0.15, "rack": 0.2,
    }),
    "kitchen": Kind(10, (3.2, 6.0), (2.5, 4.8), 0.8, 0.1, {
        fittings.kitchen: 1, groups.dining_set: 0.7, "tall cabinet": 0.25, "bin": 0.8, "rack": 0.2,
        "stool": 0.5,
    }),
    "bathroom": Kind(9, (2.2, 3.6), (1.7, 2.8), 0.25, 0, {
        fittings.bathroom: 1, "bin": 0.7, "coat": 1.0, "wall cabinets": 0.12, "rack": 0.1,
    }),
    "meeting room": Kind(9, (4.4, 7.6), (3.4, 5.6), 1.2, 0.1, {
        groups.meeting_set: 1, "whiteboard": 1.0, "wall tv": 0.5, groups.spare_chairs: 1.0, "sideboard": 0.4,
        "work table": 0.3, "floor plant": 0.15,
    }),
    "classroom": Kind(4, (5.0, 7.8), (4.4, 6.6), 1.6, 0.1, {
        groups.table_rows: 1, "whiteboard": 1.5, groups.spare_chairs: 0.8, "tall cabinet": 0.3,
    }),
    "common room": Kind(4, (4.8, 7.8), (4.0, 6.4), 1.6, 0.2, {
        fittings.kitchenette: 0.35, groups.lounge: 1.1, groups.dining_set: 1.8, groups.reading_corner: 1.6,
        "wall tv": 0.3, "floor plant": 0.4, "bin": 0.7,
    }),
    "library": Kind(4, (4.4, 7.6), (3.6, 6.0), 1.0, 0.05, {
        groups.book_stacks: 4, groups.dining_set: 1.3, "bookshelf": 1.0, groups.reading_corner: 0.6,
        groups.workplace: 0.3,
    }),
    "utility room": Kind(3, (2.8, 5.0), (2.2, 3.8), 0.4, 0.2, {
        "copier": 0.8, fittings.kitchenette: 0.5, "appliance": 1.0, "rack": 1.0, "work table": 0.5,
        "tall cabinet": 0.6, groups.file_cabinets: 0.3, "bin": 1.5,
    }),
}  # fmt: skip
