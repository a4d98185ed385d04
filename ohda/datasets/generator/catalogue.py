"""Every role that an object can play: its class, its usual sizes in metres, and its designs.

Labels follow ScanNet: end tables are tables and vanities are cabinets, while dressers, wardrobes, TV stands,
racks, stools and counters are outside the classes.
"""

from ohda.datasets.generator.designs import beds, joinery, seating, storage, tables, things
from ohda.datasets.generator.dice import Dice
from ohda.datasets.generator.piece import Piece
from ohda.datasets.generator.role import Design, Role
from ohda.datasets.generator.style import Style
from ohda.geometry.boxes import UNLABELLED

_CHAIRS: dict[Design, float] = {seating.wooden_chair: 3, seating.shell_chair: 3, seating.sled_chair: 1}
_ARMCHAIRS: dict[Design, float] = {seating.upholstered: 3, seating.tub_chair: 1, seating.futon: 1}
_BEDS: dict[Design, float] = {beds.divan_bed: 3, beds.framed_bed: 3, beds.poster_bed: 1}
_TABLES: dict[Design, float] = {tables.legged_table: 4, tables.pedestal_table: 1, tables.trestle_table: 1}
_LOW_TABLES: dict[Design, float] = {**_TABLES, tables.round_table: 1, tables.panel_table: 1}
_DESKS: dict[Design, float] = {
    tables.drawer_desk: 4,
    tables.legged_table: 3,
    tables.panel_table: 2,
    tables.trestle_table: 1,
    tables.hutch_desk: 0.6,
}
_CHESTS: dict[Design, float] = {storage.chest: 3, storage.raised_chest: 1, storage.niche_chest: 1}
_SHELVES: dict[Design, float] = {storage.open_bookshelf: 5, storage.cubby_bookshelf: 1}
_WINDOWS: dict[Design, float] = {joinery.bare_window: 1, joinery.glazed_window: 1.5, joinery.blind_window: 2}
_LOOSE: dict[Design, float] = {things.carton: 3, things.bundle: 2, things.can: 1}

ROLES = {
    "dining chair": Role("chair", (0.46, 0.58), (0.42, 0.56), (0.76, 1.0), _CHAIRS),
    "office chair": Role("chair", (0.55, 0.68), (0.54, 0.68), (0.82, 1.15), {seating.swivel_chair: 1}),
    "armchair": Role("chair", (0.68, 0.95), (0.65, 0.98), (0.72, 1.0), _ARMCHAIRS),
    "sofa": Role("sofa", (0.78, 1.05), (1.4, 2.4), (0.72, 0.98), {seating.upholstered: 5, seating.futon: 1}),
    "corner sofa": Role("sofa", (1.45, 2.2), (2.1, 2.9), (0.75, 0.95), {seating.corner_sofa: 1}),
    "bed": Role("bed", (2.0, 2.2), (1.35, 2.0), (0.85, 1.35), _BEDS),
    "single bed": Role("bed", (1.92, 2.12), (0.9, 1.15), (0.72, 1.1), {**_BEDS, beds.raised_bed: 3}),
    "bunk bed": Role("bed", (1.98, 2.12), (0.95, 1.1), (1.5, 1.85), {beds.bunk_bed: 1}),
    "nightstand": Role(
        "nightstand", (0.35, 0.5), (0.38, 0.62), (0.48, 0.72), {**_CHESTS, tables.legged_table: 0.7}
    ),
    "dining table": Role("table", (0.72, 1.05), (0.9, 1.9), (0.71, 0.78), _TABLES),
    "round table": Role(
        "table", (0.7, 1.3), None, (0.71, 0.77), {tables.round_table: 1, tables.pedestal_table: 2}
    ),
    "meeting table": Role("table", (0.95, 1.5), (1.9, 3.8), (0.72, 0.77), _TABLES),
    "work table": Role("table", (0.5, 0.78), (1.1, 1.85), (0.71, 0.77), _TABLES),
    "coffee table": Role("table", (0.45, 0.8), (0.7, 1.3), (0.36, 0.5), _LOW_TABLES),
    "end table": Role("table", (0.38, 0.65), None, (0.45, 0.66), _LOW_TABLES),
    "desk": Role("desk", (0.55, 0.82), (1.0, 1.8), (0.71, 0.78), _DESKS),
    "corner desk": Role("desk", (1.3, 1.9), (1.5, 2.1), (0.71, 0.77), {tables.corner_desk: 1}),
    "bookshelf": Role("bookshelf", (0.26, 0.4), (0.6, 1.5), (0.9, 2.15), _SHELVES),
    "library shelves": Role("bookshelf", (0.28, 0.38), (1.5, 3.2), (1.6, 2.2), _SHELVES),
    "sideboard": Role(
        "cabinet", (0.38, 0.56), (0.6, 1.7), (0.65, 1.1), {storage.cupboard: 4, storage.raised_chest: 1}
    ),
    "tall cabinet": Role("cabinet", (0.4, 0.62), (0.6, 1.25), (1.5, 2.15), {storage.cupboard: 1}),
    "file cabinet": Role("cabinet", (0.45, 0.68), (0.38, 0.6), (0.58, 1.4), {storage.chest: 1}),
    "base cabinets": Role("cabinet", (0.56, 0.63), (0.5, 2.4), (0.84, 0.89), {storage.base_cabinets: 1}),
    "wall cabinets": Role("cabinet", (0.3, 0.38), (0.6, 2.0), (0.55, 0.9), {storage.wall_cabinets: 1}),
    "vanity": Role("cabinet", (0.46, 0.58), (0.6, 1.5), (0.74, 0.86), {storage.base_cabinets: 1}),
    "door": Role("door", (0.08, 0.18), (0.8, 1.1), (2.0, 2.16), {joinery.shut_door: 1}),
    "double door": Role(
        "door", (0.08, 0.16), (1.3, 1.9), (2.0, 2.16), {joinery.sliding_doors: 2, joinery.shut_door: 1}
    ),
    "doorway": Role("door", (0.1, 0.2), (0.8, 1.1), (2.0, 2.16), {joinery.doorway: 1}),
    "door leaf": Role("door", (0.035, 0.05), (0.7, 0.95), (1.95, 2.1), {joinery.door_leaf: 1}),
    "window": Role("window", (0.07, 0.28), (0.65, 2.0), (0.85, 1.6), _WINDOWS),
    "wide window": Role("window", (0.07, 0.28), (1.9, 3.4), (1.1, 1.8), _WINDOWS),
    "dresser": Role(UNLABELLED, (0.42, 0.55), (0.75, 1.5), (0.75, 1.25), {storage.chest: 1}),
    "wardrobe": Role(UNLABELLED, (0.55, 0.65), (0.8, 1.6), (1.8, 2.15), {storage.cupboard: 1}),
    "tv stand": Role(UNLABELLED, (0.36, 0.5), (0.9, 1.7), (0.4, 0.62), _CHESTS),
    "rack": Role(UNLABELLED, (0.3, 0.5), (0.6, 1.3), (0.8, 1.9), {storage.rack: 1}),
    "wall shelf": Role(UNLABELLED, (0.18, 0.32), (0.5, 1.5), (0.02, 0.05), {storage.wall_shelf: 1}),
    "counter": Role(UNLABELLED, (0.6, 0.66), (0.5, 2.4), (0.03, 0.05), {storage.counter: 1}),
    "sink counter": Role(UNLABELLED, (0.6, 0.66), (0.6, 2.4), (0.03, 0.05), {storage.sink_counter: 1}),
    "stool": Role(UNLABELLED, (0.3, 0.42), None, (0.42, 0.78), {seating.stool: 1}),
    "ottoman": Role(UNLABELLED, (0.4, 0.65), (0.4, 0.8), (0.36, 0.46), {seating.ottoman: 1}),
    "fridge": Role(UNLABELLED, (0.62, 0.8), (0.6, 0.9), (1.45, 1.85), {things.appliance: 1}),
    "appliance": Role(UNLABELLED, (0.52, 0.66), (0.5, 0.68), (0.8, 0.92), {things.appliance: 1}),
    "copier": Role(UNLABELLED, (0.55, 0.72), (0.55, 1.0), (0.95, 1.25), {things.appliance: 1}),
    "stove": Role(UNLABELLED, (0.62, 0.68), (0.58, 0.78), (0.95, 1.15), {things.stove: 1}),
    "hood": Role(UNLABELLED, (0.38, 0.5), (0.58, 0.78), (0.15, 0.42), {things.hood: 1}),
    "toilet": Role(UNLABELLED, (0.64, 0.76), (0.4, 0.5), (0.7, 0.82), {things.toilet: 1}),
    "bath": Role(UNLABELLED, (0.7, 0.8), (1.45, 1.7), (0.38, 0.58), {things.bath: 1}),
    "basin": Role(UNLABELLED, (0.4, 0.5), (0.48, 0.62), (0.8, 0.88), {things.basin: 1}),
    "radiator": Role(UNLABELLED, (0.08, 0.22), (0.6, 1.6), (0.5, 0.75), {things.radiator: 1}),
    "curtain": Role(UNLABELLED, (0.05, 0.1), (0.3, 0.9), (1.5, 2.2), {things.drape: 1}),
    "pillar": Role(UNLABELLED, (0.15, 0.5), (0.25, 0.7), (2.4, 3.0), {things.pillar: 1}),
    "partition": Role(UNLABELLED, (0.04, 0.07), (0.8, 1.6), (1.1, 1.7), {things.carton: 1}),
    "whiteboard": Role(UNLABELLED, (0.06, 0.09), (1.1, 2.8), (0.9, 1.25), {things.whiteboard: 1}),
    "picture": Role(UNLABELLED, (0.015, 0.05), (0.3, 1.2), (0.3, 0.95), {things.panel: 1}),
    "wall box": Role(UNLABELLED, (0.06, 0.16), (0.15, 0.45), (0.15, 0.5), {things.panel: 1}),
    "wall tv": Role(UNLABELLED, (0.06, 0.14), (0.9, 1.6), (0.55, 0.9), {things.panel: 1}),
    "coat": Role(UNLABELLED, (0.08, 0.22), (0.3, 0.55), (0.45, 0.95), {things.bundle: 1}),
    "tv": Role(UNLABELLED, (0.18, 0.28), (0.7, 1.25), (0.5, 0.8), {things.screen: 1}),
    "monitor": Role(UNLABELLED, (0.16, 0.22), (0.42, 0.64), (0.38, 0.52), {things.screen: 1}),
    "keyboard": Role(UNLABELLED, (0.13, 0.17), (0.36, 0.46), (0.02, 0.035), {things.carton: 1}),
    "laptop": Role(UNLABELLED, (0.26, 0.32), (0.3, 0.38), (0.2, 0.25), {things.laptop: 1}),
    "microwave": Role(UNLABELLED, (0.3, 0.42), (0.4, 0.56), (0.22, 0.34), {things.carton: 1}),
    "table lamp": Role(UNLABELLED, (0.2, 0.34), None, (0.35, 0.7), {things.lamp: 1}),
    "floor lamp": Role(UNLABELLED, (0.28, 0.45), None, (1.35, 1.8), {things.lamp: 1}),
    "pot plant": Role(UNLABELLED, (0.18, 0.32), None, (0.2, 0.5), {things.plant: 1}),
    "floor plant": Role(UNLABELLED, (0.4, 0.7), None, (0.7, 1.6), {things.plant: 1}),
    "bottle": Role(UNLABELLED, (0.06, 0.12), None, (0.08, 0.3), {things.can: 1}),
    "papers": Role(UNLABELLED, (0.15, 0.3), (0.2, 0.35), (0.015, 0.12), {things.carton: 1}),
    "oddment": Role(UNLABELLED, (0.1, 0.3), (0.1, 0.35), (0.06, 0.28), _LOOSE),
    "clothes": Role(UNLABELLED, (0.22, 0.45), (0.25, 0.55), (0.06, 0.2), {things.bundle: 1}),
    "bin": Role(UNLABELLED, (0.24, 0.42), (0.26, 0.48), (0.28, 0.75), {things.bucket: 3, things.can: 1}),
    "luggage": Role(UNLABELLED, (0.2, 0.5), (0.3, 0.62), (0.18, 0.62), _LOOSE),
    "shoes": Role(UNLABELLED, (0.24, 0.3), (0.16, 0.24), (0.08, 0.14), {things.bundle: 1}),
}


def build(
    name: str,
    style: Style,
    dice: Dice,
    depth: float | None = None,
    width: float | None = None,
    height: float | None = None,
) -> Piece:
    """A new piece for a role. Sizes that are not given are drawn."""
    role = style.roles.get(name) or ROLES[name]
    scale = style.scales.get(name, (1, 1, 1))
    depth = depth or dice.uniform(*role.depth) * scale[0]
    width = width or (dice.uniform(*role.width) * scale[1] if role.width else depth)
    height = height or dice.uniform(*role.height) * scale[2]
    piece = Piece(depth, width, height, role.label, style.bulk)
    if style.stock and style.stock.fill(piece, name, dice):
        return piece
    weights = [
        weight * style.design_weights.get(design.__name__, 1) for design, weight in role.designs.items()
    ]
    dice.choices(list(role.designs), weights)[0](piece, dice)
    return piece
