"""The kinds of lived-in room: the plain ones with more in them, and others."""

from ohda.datasets.generator import fittings as plain_fittings
from ohda.datasets.generator import groups as plain
from ohda.datasets.generator.kinds import KINDS as PLAIN_KINDS
from ohda.datasets.generator.kinds import Furnishing, Kind
from ohda.datasets.generator.lived_in import fittings, groups, shell

_BETTER: dict[Furnishing, Furnishing] = {
    plain.lounge: groups.lounge,
    plain_fittings.kitchen: fittings.kitchen,
    plain.meeting_set: groups.meeting_set,
    "bookshelf": groups.bookcases,
}


def _fuller(name: str, weight: float, more: dict[Furnishing, float]) -> dict[str, Kind]:
    kind = PLAIN_KINDS[name]
    contents = {_BETTER.get(furnishing, furnishing): count for furnishing, count in kind.contents.items()}
    first = dict([next(iter(contents.items()))])  # what gives the room its name, and then the large additions
    return {
        name: kind._replace(
            weight=weight,
            contents=first | more | {key: count for key, count in contents.items() if key not in more},
        )
    }


KINDS = {
    **_fuller("bedroom", 11, {"wardrobe": 0.12, "wall unit": 0.15, "clothes rail": 0.2, "bench": 0.08}),
    **_fuller("dormitory", 5, {"wardrobe": 0.25, "mini fridge": 0.3, "clothes rail": 0.15}),
    **_fuller("hotel room", 4, {"sideboard": 0.3, "end table": 0.3, "drapes": 0.6, shell.add_mirror: 0.3}),
    **_fuller("studio", 5, {"wall unit": 0.4, "console": 0.3, "stub wall": 0.6, "drapes": 0.3}),
    **_fuller("living room", 11, {
        "wall unit": 0.2, "console": 0.25, groups.angled_seat: 0.3, "drapes": 0.2, "stub wall": 0.15,
        shell.add_mirror: 0.15,
    }),
    **_fuller("office", 10, {groups.cupboard_run: 0.15, "library shelves": 0.15, "hung shelves": 0.4}),
    **_fuller("kitchen", 6, {groups.bar: 0.1, "console": 0.15}),
    **_fuller("bathroom", 8, {shell.add_mirror: 0.6, "wall cabinets": 0.25, "rail": 1, "stub wall": 0.15}),
    **_fuller("meeting room", 6, {groups.cupboard_run: 0.15, shell.add_mirror: 0.25, "console": 0.15}),
    **_fuller("classroom", 3, {groups.cupboard_run: 0.3, groups.chair_rows: 0.3, "equipment": 0.5}),
    **_fuller("common room", 4, {groups.bar: 0.3, groups.angled_seat: 0.5, "bench": 0.2}),
    **_fuller("library", 2, {}),
    **_fuller("utility room", 3, {groups.cupboard_run: 0.5, groups.machines: 0.3, "boxes": 1.5}),
    "small kitchen": Kind(4, (2.4, 4.2), (2.0, 3.2), 0.4, 0.05, {fittings.kitchen: 1, "bin": 1.0}),
    "washroom": Kind(2.5, (3.0, 6.0), (2.4, 3.8), 0.15, 0, {
        fittings.stalls: 1, "basin": 1.3, "vanity": 0.2, shell.add_mirror: 0.7, "bin": 1, "wall box": 2,
    }),
    "laboratory": Kind(6, (3.6, 8.0), (3.0, 6.0), 1.3, 0.05, {
        groups.bench_desks: 1.9, plain.desk_row: 0.5, plain.spare_chairs: 1.2, "hung shelves": 0.8,
        plain.file_cabinets: 0.4, groups.bookcases: 0.3, groups.cupboard_run: 0.2, "whiteboard": 0.6,
        "rack": 0.4, "equipment": 0.6,
    }),
    "study room": Kind(4, (2.8, 6.5), (2.5, 5.0), 0.9, 0.05, {
        groups.joined_tables: 1, "work table": 0.7, plain.dining_set: 0.5, plain.spare_chairs: 1,
        "whiteboard": 0.8, "sideboard": 0.35, shell.add_mirror: 0.25,
    }),
    "lobby": Kind(5, (4.4, 9.0), (3.8, 7.0), 1.6, 0.25, {
        groups.seating_island: 1.5, plain.reading_corner: 1.0, groups.lounge: 0.4, "end table": 0.6,
        "console": 0.4, groups.chair_rows: 0.15, "bench": 0.25, "floor plant": 0.4, "ottoman": 0.4,
    }),
    "stacks": Kind(3, (4.4, 8.5), (3.6, 6.5), 0.7, 0, {
        groups.stack_aisles: 1, "library shelves": 1.6, plain.dining_set: 0.6, plain.workplace: 0.3,
        plain.reading_corner: 0.3,
    }),
    "hallway": Kind(2, (3.5, 8.0), (1.5, 2.6), 0.3, 0.6, {
        shell.add_door: 2, "console": 0.3, "sideboard": 0.3, "clothes rail": 0.25, "rack": 0.2, "bench": 0.15,
    }),
}  # fmt: skip
