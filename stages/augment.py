"""OAA and VSS: several variants of each room, as shards ready to train on."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ohda.augmentation.bank import ObjectBank
from ohda.augmentation.pipeline import augment_room
from ohda.geometry.scene import Scene
from ohda.params.augment import Augment
from ohda.params.oaa import Oaa
from ohda.params.section import BoxConvention
from ohda.params.stored import Stored
from ohda.params.vss import Vss
from ohda.runtime.parallel import parallel_map
from ohda.runtime.progress import say
from ohda.runtime.seeds import random_stream
from ohda.shards.parquet import Shard, open_shards, write_shard
from ohda.shards.sampling import write_sampled_shard
from stages.paths import AUGMENTED, BANK, EXAMPLE_ROOM, SOURCE
from stages.running import drafted, run

PARAMS = ("oaa", "vss", "augment", "boxes", "data_seed")
_VARIANTS_PER_JOB = 4  # they share one reading of the rooms


def main(oaa: Oaa, vss: Vss, augment: Augment, boxes: BoxConvention, data_seed: int) -> None:
    train, val = open_shards(SOURCE / "train"), open_shards(SOURCE / "val")
    frequency = Counter(name for shard in train for _, room in shard.boxes() for name in room.label.tolist())
    variants = range(max(augment.variants, math.ceil(augment.min_scenes / sum(s.scene_count for s in train))))
    jobs = [
        (shard, variants[n : n + _VARIANTS_PER_JOB]) for shard in train for n in variants[::_VARIANTS_PER_JOB]
    ]
    jobs += [(shard, range(1)) for shard in val]
    with drafted(AUGMENTED) as folder:
        augmenter = Augmenter(folder, oaa, vss, augment.stored, boxes, data_seed, frequency)
        if empty := sum(parallel_map(augmenter, jobs, "augment", "shards")):
            say(f"augment: skipped virtual scans that saw nothing: {empty:,}. Raise vss.views or vss.reach.")
        augmenter.write_example(val[0])


@dataclass
class Augmenter:
    folder: Path
    oaa: Oaa
    vss: Vss
    stored: Stored
    boxes: BoxConvention
    data_seed: int
    frequency: Counter[str]

    @cached_property
    def bank(self) -> ObjectBank:
        return ObjectBank(list(Shard(BANK).scenes()), self.frequency)

    def __call__(self, job: tuple[Shard, range]) -> int:
        """Writes each variant's shard, unless a stopped run did. Returns how many scans had no point."""
        shard, variants = job
        rooms: list[Scene] = []
        empty = 0
        for variant in variants:
            path = self.folder / shard.path.relative_to(SOURCE).with_stem(f"{shard.path.stem}-{variant:03d}")
            if not path.exists():
                rooms = rooms or list(shard.scenes())
                scenes = (scene for room in rooms if len((scene := self._variant(room, variant)).points))
                labelling = replace(shard.labelling, boxes=self.boxes)
                write_sampled_shard(path, scenes, labelling, self.stored, self.data_seed)
            empty += shard.scene_count - (Shard(path).scene_count if path.exists() else 0)
        return empty

    def write_example(self, shard: Shard) -> None:
        """For the report: the room that gains most classes, as it was, after OAA, and after VSS too."""
        unscanned = replace(self, vss=self.vss.model_copy(update={"method": "none"}))
        pairs = ((room, unscanned._variant(room, 0)) for room in shard.scenes())
        room, mixed = max(pairs, key=lambda pair: len(set(pair[1].boxes.label) - set(pair[0].boxes.label)))
        steps = [room, mixed, self._variant(room, 0)]
        write_shard(self.folder / EXAMPLE_ROOM.name, steps, replace(shard.labelling, boxes=self.boxes))

    def _variant(self, room: Scene, variant: int) -> Scene:
        rng = random_stream(self.data_seed, "augment", room.id, variant)
        return replace(
            augment_room(room, self.bank, self.oaa, self.vss, self.boxes, rng), id=f"{room.id}#{variant}"
        )


if __name__ == "__main__":
    run(main, PARAMS)
