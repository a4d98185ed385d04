"""3D-FRONT as a source: each well-furnished room as labelled points."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

import numpy as np

from ohda.datasets.dataset import Reading, Split
from ohda.datasets.front3d.dressing import add_clutter, add_leaves
from ohda.datasets.front3d.house import Room
from ohda.datasets.front3d.houses import LARGEST_FURNITURE, UNREADABLE_MODELS, Houses
from ohda.datasets.front3d.mesh import Mesh
from ohda.datasets.front3d.openings import Opening, find_openings, openings_of_room
from ohda.datasets.front3d.shell import BUILT_IN_FURNITURE, sample_shell
from ohda.datasets.surfaces import sample_surface
from ohda.geometry.boxes import UNLABELLED, Boxes
from ohda.geometry.scene import BACKGROUND, FLOOR, Scene
from ohda.params.front3d import Front3d, plain_category
from ohda.runtime.progress import say
from ohda.runtime.seeds import random_stream

_SMALLEST_FURNITURE = 1e-3
_LARGEST_ROOM = 100.0


class Front3dReader:
    def __init__(
        self,
        houses: Houses,
        settings: Front3d,
        classes: Sequence[str],
        density: float,
        val_share: float,
        data_seed: int,
    ) -> None:
        self._houses = houses
        self._furniture = settings.furniture
        self._leaves, self._clutter = settings.leaves, settings.clutter
        self._classes = list(classes)
        self._class_of_category = {
            plain_category(category): label
            for label, categories in settings.categories.items()
            for category in categories
            if label in classes
        }
        known = set(map(plain_category, houses.categories.values()))
        if unknown := sorted(self._class_of_category.keys() - known):
            say(f"source.front3d.categories: model_info.json has no {', '.join(map(repr, unknown))}.")
        self._density = density
        self._val_share = val_share
        self._seed = data_seed

    def items(self) -> dict[Split, list[str]]:
        order = sorted(self._houses.items, key=lambda uid: random_stream(self._seed, "split", uid).random())
        # Many houses have no room worth keeping. Give each split one that has, the training split first.
        usable = (uid for uid in order if not all(map(self._flaw, self._houses.rooms(uid))))
        anchors = list(islice(usable, 2))
        order = [*anchors[1:], *(uid for uid in order if uid not in anchors), *anchors[:1]]
        count = min(max(round(self._val_share * len(order)), int(self._val_share > 0)), len(order) - 1)
        return {"train": sorted(order[count:]), "val": sorted(order[:count])}

    def read(self, item: str) -> Reading:
        rooms = self._houses.rooms(item)
        openings = find_openings([part for room in rooms for part in room.parts])
        scenes: dict[str, Scene] = {}
        skipped: Counter[str] = Counter()
        for room in rooms:
            if room.id in scenes:
                skipped["rooms whose id is already taken in their house"] += 1
            elif flaw := self._flaw(room):
                skipped[flaw] += 1
            elif scene := self._scene(f"{item}/{room.id}", room, openings):
                scenes[room.id] = scene
                built_in = sum(part.type.startswith(BUILT_IN_FURNITURE) for part in room.parts)
                skipped += room.skipped + Counter({"meshes of built-in cabinets": built_in})
            else:
                skipped["rooms with furniture of an impossible size"] += 1
        return Reading(list(scenes.values()), skipped)

    def _label(self, model: str) -> str:
        return self._class_of_category.get(plain_category(self._houses.categories[model]), UNLABELLED)

    def _flaw(self, room: Room) -> str | None:
        """Why the room is left out, as far as its house file can tell."""
        fewest, most = self._furniture
        count = sum(self._label(placement.model) != UNLABELLED for placement in room.placements)
        if not any(len(mesh.plan()) for mesh in room.meshes("Floor")):
            return "rooms with no floor"
        if count < fewest:
            return f"rooms with fewer than {fewest} pieces of furniture"
        if count > most:
            return f"rooms with more than {most} pieces of furniture"
        if any(placement.pose is None for placement in room.placements):
            return "rooms with furniture whose position is malformed"
        if any(placement.model in UNREADABLE_MODELS for placement in room.placements):
            return "rooms with a model that is known to be broken"
        if np.ptp(Mesh.join([part.mesh for part in room.parts]).vertices, axis=0).max() > _LARGEST_ROOM:
            return f"rooms over {_LARGEST_ROOM:g} m across"
        return None

    def _scene(self, id: str, room: Room, house_openings: list[Opening]) -> Scene | None:
        objects = []
        for placement in room.placements:
            assert placement.pose is not None
            mesh = placement.pose.place(self._houses.model(placement.model))
            box = mesh.box(placement.pose.facing)
            if box[3:6].max() > LARGEST_FURNITURE or box[3:6].min() < _SMALLEST_FURNITURE:
                return None
            objects.append((self._label(placement.model), mesh, box))
        floor = Mesh.join(room.meshes("Floor"))
        openings = openings_of_room(house_openings, floor.plan())
        objects += openings

        rng = random_stream(self._seed, "front3d", id)
        clouds = {
            FLOOR: sample_surface(*floor, self._density, rng),
            BACKGROUND: sample_shell(room, floor, openings, self._density, rng),
        }
        for index, (_, mesh, _) in enumerate(objects):
            clouds[index] = sample_surface(*mesh, self._density, rng)
        instance = np.repeat(list(clouds), [len(cloud) for cloud in clouds.values()]).astype(np.int16)

        origin = np.array([*floor.box(0)[:2], np.median(floor.vertices[:, 2])])
        points = (np.concatenate(list(clouds.values())) - origin).astype(np.float32)
        boxes = Boxes.of([box for _, _, box in objects], [label for label, _, _ in objects])
        boxes.array[:, :3] -= origin
        scene = Scene(id, points, boxes, instance)
        if self._leaves:
            scene = add_leaves(scene, self._density, rng)
        if self._clutter:
            scene = add_clutter(scene, self._clutter, self._density, rng)
        return scene.with_classes(self._classes)
