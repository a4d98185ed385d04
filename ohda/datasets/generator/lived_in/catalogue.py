"""The roles that lived-in rooms add to the plain catalogue, and those that they widen."""

from ohda.datasets.generator import catalogue as plain
from ohda.datasets.generator.designs import joinery as plain_joinery
from ohda.datasets.generator.designs import seating, storage, tables, things
from ohda.datasets.generator.dice import Span
from ohda.datasets.generator.lived_in import designs, joinery
from ohda.datasets.generator.role import Design, Role
from ohda.geometry.boxes import UNLABELLED


def _wider(name: str, more: dict[Design, float] | None = None, **sizes: Span) -> dict[str, Role]:
    role = plain.ROLES[name]
    depth, height = sizes.get("depth", role.depth), sizes.get("height", role.height)
    return {
        name: Role(role.label, depth, sizes.get("width", role.width), height, role.designs | (more or {}))
    }


_WINDOWS: dict[Design, float] = {
    plain_joinery.bare_window: 2,
    plain_joinery.blind_window: 1.5,
    joinery.shaded_window: 2,
    joinery.speckled_window: 2.5,
    joinery.framed_window: 2,
}
_DOORS: dict[Design, float] = {joinery.flush_door: 1, joinery.recessed_door: 1.2}
_TABLES = plain.ROLES["work table"].designs
_BOXES: dict[Design, float] = {
    designs.stacked_boxes: 3,
    designs.open_box: 2,
    designs.heap: 1,
    things.carton: 1,
}

ROLES = {
    **_wider("dining chair", depth=(0.44, 0.64), width=(0.42, 0.62), height=(0.72, 1.05)),
    **_wider("office chair", depth=(0.52, 0.74), width=(0.52, 0.72), height=(0.78, 1.2)),
    **_wider("armchair", depth=(0.62, 1.0), width=(0.6, 1.05), height=(0.66, 1.08)),
    **_wider("sofa", depth=(0.72, 1.1), width=(1.25, 2.6), height=(0.66, 1.02)),
    **_wider("corner sofa", depth=(1.45, 2.8), width=(2.1, 3.4)),
    **_wider("bed", width=(1.3, 2.1), height=(0.7, 1.5)),
    **_wider("nightstand", depth=(0.33, 0.56), width=(0.36, 0.72), height=(0.45, 0.78)),
    **_wider("dining table", depth=(0.65, 1.15), width=(0.7, 2.1)),
    **_wider("round table", depth=(0.6, 1.55)),
    **_wider("meeting table", depth=(0.9, 1.7), width=(1.8, 5.0)),
    **_wider("work table", depth=(0.45, 0.9), width=(0.9, 2.2)),
    **_wider("coffee table", {designs.box_table: 1.5}, depth=(0.45, 0.95), width=(0.55, 1.4)),
    **_wider("end table", {designs.box_table: 2}, depth=(0.36, 0.75), height=(0.4, 0.7)),
    **_wider("desk", depth=(0.5, 0.9), width=(0.9, 2.1)),
    **_wider("bookshelf", {designs.mixed_bookshelf: 5}, width=(0.55, 1.9), height=(0.75, 2.25)),
    **_wider("library shelves", {designs.mixed_bookshelf: 2}, width=(1.5, 4.5), height=(1.1, 2.35)),
    **_wider("sideboard", depth=(0.3, 0.62), width=(0.45, 2.2), height=(0.6, 1.25)),
    **_wider("tall cabinet", {designs.hutch: 0.3}, depth=(0.35, 0.65), width=(0.45, 1.4), height=(1.4, 2.3)),
    **_wider("file cabinet", depth=(0.42, 0.72), width=(0.38, 1.05), height=(0.65, 1.6)),
    **_wider("base cabinets", {designs.topped_cabinets: 0.6}, height=(0.84, 0.93)),
    **_wider("wall cabinets", height=(0.45, 1.05)),
    **_wider("vanity", {designs.topped_cabinets: 0.4}, width=(0.5, 1.8)),
    **_wider("door leaf", {joinery.glazed_leaf: 0.12}, depth=(0.04, 0.07)),
    **_wider("copier", {designs.machine: 4}, width=(0.55, 1.4)),
    **_wider("oddment", {designs.heap: 2, designs.open_box: 0.5}),
    **_wider("luggage", {designs.heap: 2, designs.open_box: 1}),
    **_wider("bin", {designs.open_box: 2}, depth=(0.22, 0.55), width=(0.24, 0.58), height=(0.26, 0.95)),
    **_wider("ottoman", depth=(0.4, 0.8), width=(0.4, 1.1)),
    "door": Role("door", (0.08, 0.24), (0.72, 1.15), (1.98, 2.3), _DOORS),
    "doorway": Role("door", (0.1, 0.26), (0.75, 1.15), (1.98, 2.25), {plain_joinery.doorway: 1}),
    "double door": Role(
        "door", (0.08, 0.2), (1.2, 2.1), (1.98, 2.3),
        {**_DOORS, plain_joinery.sliding_doors: 2, joinery.folding_doors: 1},
    ),
    "stall door": Role("door", (0.03, 0.05), (0.6, 0.9), (1.4, 1.7), {things.carton: 1}),
    "window": Role("window", (0.05, 0.34), (0.6, 2.0), (0.8, 1.75), _WINDOWS),
    "wide window": Role("window", (0.05, 0.34), (1.8, 4.8), (0.9, 1.9), _WINDOWS),
    "high window": Role("window", (0.04, 0.25), (0.45, 1.9), (0.4, 0.9), _WINDOWS),
    "tall window": Role("window", (0.06, 0.25), (0.7, 3.2), (1.8, 2.3), _WINDOWS),
    "long desk": Role("desk", (0.6, 0.9), (2.2, 5.0), (0.71, 0.78), {designs.long_desk: 1}),
    "long table": Role("table", (0.55, 0.9), (2.2, 5.0), (0.71, 0.92), {designs.long_desk: 1}),
    "console": Role("table", (0.32, 0.55), (0.7, 2.0), (0.7, 0.95), {**_TABLES, tables.panel_table: 1}),
    "bar table": Role("table", (0.55, 0.85), (0.6, 1.8), (0.9, 1.1), {**_TABLES, tables.pedestal_table: 3}),
    "pedestal": Role("cabinet", (0.42, 0.6), (0.36, 0.48), (0.5, 0.67), {storage.chest: 1}),
    "wall unit": Role("cabinet", (0.35, 0.65), (1.2, 3.6), (1.9, 2.35), {designs.wall_unit: 1}),
    "book stack": Role("bookshelf", (0.48, 0.7), (1.8, 4.6), (1.2, 2.3), {designs.book_stack: 1}),
    "archway": Role(UNLABELLED, (0.1, 0.3), (1.2, 2.4), (2.05, 2.3), {joinery.bare_opening: 1}),
    "mirror": Role(UNLABELLED, (0.01, 0.02), (0.45, 1.5), (0.5, 1.0), {joinery.dark_glass: 1}),
    "drapes": Role(UNLABELLED, (0.06, 0.16), (1.2, 3.6), (1.5, 2.3), {things.drape: 1}),
    "hung shelves": Role(UNLABELLED, (0.2, 0.36), (0.6, 2.2), (0.35, 1.1), {designs.hung_shelves: 1}),
    "clothes rail": Role(UNLABELLED, (0.45, 0.6), (0.5, 1.6), (1.5, 1.9), {designs.hanging_clothes: 1}),
    "boxes": Role(UNLABELLED, (0.3, 0.65), (0.32, 0.75), (0.28, 0.95), _BOXES),
    "equipment": Role(UNLABELLED, (0.3, 0.9), (0.35, 1.2), (0.6, 1.6), {designs.machine: 1, designs.heap: 1}),
    "printer": Role(UNLABELLED, (0.32, 0.48), (0.36, 0.55), (0.18, 0.45), {designs.machine: 1}),
    "computer": Role(UNLABELLED, (0.38, 0.5), (0.17, 0.24), (0.35, 0.5), {things.carton: 1}),
    "mini fridge": Role(UNLABELLED, (0.44, 0.56), (0.44, 0.54), (0.5, 0.88), {things.appliance: 1}),
    "heater": Role(UNLABELLED, (0.08, 0.3), (1.2, 4.0), (0.18, 0.7), {things.panel: 1}),
    "rail": Role(UNLABELLED, (0.03, 0.1), (0.5, 2.5), (0.03, 0.12), {things.panel: 1}),
    "noticeboard": Role(UNLABELLED, (0.015, 0.05), (0.8, 2.4), (0.7, 1.3), {things.panel: 1}),
    "bench": Role(UNLABELLED, (0.35, 0.55), (1.0, 1.9), (0.4, 0.48), {seating.ottoman: 1}),
    "stub wall": Role(UNLABELLED, (0.5, 1.5), (0.1, 0.2), (2.4, 3.0), {things.pillar: 1}),
    "stall wall": Role(UNLABELLED, (1.3, 1.6), (0.03, 0.05), (1.4, 1.7), {things.carton: 1}),
    "soffit": Role(UNLABELLED, (0.3, 0.5), (1.0, 3.0), (0.2, 0.4), {things.hood: 1}),
}  # fmt: skip
