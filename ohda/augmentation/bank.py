"""The furniture that scene-object mixture pastes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from ohda.augmentation.floor_plan import floor_height, standing_furniture
from ohda.geometry.scene import Scene


def collect_objects(rooms: Iterable[Scene], per_class: int) -> list[Scene]:
    """The first `per_class` floor-standing pieces of each class, each as a scene with one box.

    A room gives one piece of a class at most, since its chairs are likely all alike.
    """
    objects = []
    taken: Counter[str] = Counter()
    for room in rooms:
        if not len(room.points):
            continue
        standing = np.flatnonzero(standing_furniture(room.boxes, floor_height(room)))
        for label, index in dict(zip(room.boxes.label[standing], standing, strict=True)).items():
            if taken[label] < per_class:
                piece = room.select_points(np.flatnonzero(room.instance == index))
                piece = piece.select_boxes(np.arange(len(room.boxes)) == index)
                if _has_top(piece):
                    objects.append(piece)
                    taken[label] += 1
    return objects


def _has_top(piece: Scene) -> bool:
    """A kitchen cabinet has none without its counter, which is another object."""
    from_middle = np.linalg.norm(piece.points[:, :2] - piece.boxes.center[0, :2], axis=1)
    return bool((from_middle < piece.boxes.size[0, :2].min() / 4).any())


class ObjectBank:
    """Draws a class in inverse proportion to its `frequency` in the source, then one of its objects."""

    def __init__(self, objects: list[Scene], frequency: Mapping[str, int]) -> None:
        by_class = defaultdict(list)
        for piece in objects:
            by_class[str(piece.boxes.label[0])].append(piece)
        self._classes = list(by_class.values())
        rarity = np.array([1 / max(frequency.get(label, 0), 1) for label in by_class])
        self._probability = rarity / rarity.sum()

    def __len__(self) -> int:
        return sum(map(len, self._classes))

    def draw(self, rng: np.random.Generator) -> Scene:
        pieces = self._classes[rng.choice(len(self._classes), p=self._probability)]
        return pieces[rng.integers(len(pieces))]
