"""What a designer's room lacks and a real one has: door leaves, window panes and loose things."""

import math
from dataclasses import replace

import numpy as np

from ohda.augmentation.floor_plan import FloorPlan
from ohda.datasets.generator.assembly import sample_pieces
from ohda.datasets.generator.catalogue import build
from ohda.datasets.generator.designs.joinery import doorway, shut_door, sliding_doors
from ohda.datasets.generator.dice import Dice
from ohda.datasets.generator.lived_in.catalogue import ROLES
from ohda.datasets.generator.lived_in.clutter import ON_FLOOR, ON_TOPS
from ohda.datasets.generator.piece import Piece, Placed, Pose
from ohda.datasets.generator.style import SOURCE
from ohda.geometry.boxes import Boxes
from ohda.geometry.scene import FLOOR, OPENINGS, Scene
from ohda.kernels.box_iou import box_iou

_STYLE = replace(SOURCE, roles=ROLES)
_DEEPEST = 0.45  # a deeper opening is a bay or a passage
_WIDEST_LEAF = 1.2
_THINGS_PER_M2 = {"bed": 0.4, "sofa": 0.5, "table": 2, "desk": 4, "cabinet": 3, "nightstand": 5}
_FLOOR_PER_THING = 5.0  # m²
_LEVEL = 0.04


def add_leaves(room: Scene, density: float, rng: np.random.Generator) -> Scene:
    """Fit doors and windows into their linings. As in ScanNet, an open leaf is a door of its own."""
    dice, plan = Dice(int(rng.integers(2**63))), FloorPlan(room)
    lined = np.flatnonzero(np.isin(room.boxes.label, OPENINGS) & (room.boxes.size[:, 0] < _DEEPEST))
    fitted, leaves = [], []
    for index in lined:
        depth, width, height = room.boxes.size[index].tolist()
        piece, pose = Piece(depth, width, height), _facing_inwards(room.boxes.array[index], plan)
        if room.boxes.label[index] == "window":
            designs = ROLES["window"].designs
            dice.choices(list(designs), list(designs.values()))[0](piece, dice)
        elif dice.chance(0.6):
            (shut_door if width < _WIDEST_LEAF else sliding_doors)(piece, dice)
        else:
            doorway(piece, dice)
            if width < _WIDEST_LEAF:
                leaves += _open_leaf(Placed(piece, pose), room, plan, dice)
        fitted.append(Placed(piece, pose))
    if fitted:
        points, owners, rows = sample_pieces(fitted, density, rng)
        boxes = room.boxes.array.copy()
        boxes[lined] = rows
        room = _with_points(room, points, lined[owners], replace(room.boxes, array=boxes))
    return _with_objects(room, leaves, density, rng)


def add_clutter(room: Scene, amount: float, density: float, rng: np.random.Generator) -> Scene:
    """Unlabelled things on the furniture and on free floor."""
    dice, plan = Dice(int(rng.integers(2**63))), FloorPlan(room)
    things, taken = [], room.boxes.array
    for index, label in enumerate(room.boxes.label):
        surface, (depth, width, _) = room.points[room.instance == index], room.boxes.size[index]
        for _ in range(
            dice.count(amount * _THINGS_PER_M2.get(label, 0) * depth * width) * bool(len(surface))
        ):
            piece = build("clothes" if label in ("bed", "sofa") else dice.choice(ON_TOPS), _STYLE, dice)
            x, y, _ = surface[dice.randrange(len(surface))].tolist()
            height = _level_under(surface, x, y, max(piece.depth, piece.width, 0.2) / 2)
            if height is not None:
                thing = Placed(piece, Pose(x, y, height, room.boxes.yaw[index] + dice.gauss(0, 0.3)))
                if not box_iou(_row(thing), np.delete(taken, index, axis=0)).any():
                    things.append(thing)
                    taken = np.vstack([taken, _row(thing)])
    area = np.count_nonzero(room.instance == FLOOR) / density
    for x, y, z in plan.draw_spots(dice.count(amount * area / _FLOOR_PER_THING), rng).tolist():
        thing = Placed(build(dice.choice(ON_FLOOR), _STYLE, dice), Pose(x, y, z, dice.within(math.pi)))
        if plan.has_space(_row(thing), taken)[0]:
            things.append(thing)
            taken = np.vstack([taken, _row(thing)])
    return _with_objects(room, things, density, rng)


def _facing_inwards(row: np.ndarray, plan: FloorPlan) -> Pose:
    x, y, z, _, _, height, yaw = row.tolist()
    poses = [Pose(x, y, z - height / 2, yaw + turn) for turn in (0, math.pi)]
    return min(poses, key=lambda pose: np.abs(plan.floor[:, :2] - pose.moved(0.6)[:2]).sum(axis=1).min())


def _open_leaf(frame: Placed, room: Scene, plan: FloorPlan, dice: Dice) -> list[Placed]:
    piece = build("door leaf", _STYLE, dice, width=0.88 * frame.piece.width, height=0.97 * frame.piece.height)
    side, angle = dice.side(), math.radians(dice.uniform(45, 120))
    hinge = frame.pose.moved(frame.piece.depth / 2 + 0.06, side * piece.width / 2)
    leaf = Placed(piece, hinge.moved(turn=side * angle).moved(left=-side * piece.width / 2))
    return [leaf] if plan.has_space(_row(leaf), room.boxes.array)[0] else []


def _level_under(surface: np.ndarray, x: float, y: float, reach: float) -> float | None:
    """The height of a piece's top around a spot, if it is as high on all four sides."""
    near = surface[(np.abs(surface[:, :2] - (x, y)) < reach).all(axis=1)]
    outer = near[np.abs(near[:, :2] - (x, y)).min(axis=1) > reach / 4]
    tops = np.full(4, -np.inf)
    np.maximum.at(tops, 2 * (outer[:, 0] > x) + (outer[:, 1] > y), outer[:, 2])
    top = float(near[:, 2].max())
    return top if tops.min() > top - _LEVEL else None


def _row(placed: Placed) -> np.ndarray:
    piece, (x, y, z, yaw) = placed
    return np.array([[x, y, z + piece.height / 2, piece.depth, piece.width, piece.height, yaw]])


def _with_objects(room: Scene, placed: list[Placed], density: float, rng: np.random.Generator) -> Scene:
    if not placed:
        return room
    points, owners, rows = sample_pieces(placed, density, rng)
    boxes = Boxes.concatenate([room.boxes, Boxes.of(rows, [piece.label for piece, _ in placed])])
    return _with_points(room, points, owners + len(room.boxes), boxes)


def _with_points(room: Scene, points: np.ndarray, owners: np.ndarray, boxes: Boxes) -> Scene:
    instance = np.concatenate([room.instance, owners.astype(np.int16)])
    return Scene(room.id, np.concatenate([room.points, points]), boxes, instance)
