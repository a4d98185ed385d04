"""ScanNet as a target: aligned points, and axis-aligned boxes of the asked classes."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ohda.datasets.dataset import Reading, Split
from ohda.datasets.scannet.facts import NYU40_IDS, is_validation
from ohda.datasets.scannet.scans import Scans
from ohda.geometry.scene import Scene
from ohda.runtime.progress import say


class ScanNetReader:
    def __init__(self, scans: Scans, classes: Sequence[str]) -> None:
        self._scans = scans
        self._classes = list(classes)
        if unknown := [label for label in classes if label not in NYU40_IDS]:
            say(f"scannet: no labels for {', '.join(unknown)}. ohda reads {', '.join(NYU40_IDS)}.")
        lacking = sum(not scans.has_nightstands(scan) for scan in scans.items)
        if lacking and "nightstand" in classes:
            say(
                f"scannet: no nightstands in {lacking:,} of {len(scans.items):,} scans. This layout has no "
                "boxes for them, and the semantic and instance masks to recover them from are absent."
            )

    def items(self) -> dict[Split, list[str]]:
        return {
            "train": [scan for scan in self._scans.items if not is_validation(scan)],
            "val": [scan for scan in self._scans.items if is_validation(scan)],
        }

    def read(self, item: str) -> Reading:
        points, boxes, non_finite = self._scans.load(item)
        boxes = boxes[np.isin(boxes.label, self._classes)]
        distinct = {
            (label, row.tobytes()): i
            for i, (label, row) in enumerate(zip(boxes.label, boxes.array, strict=True))
        }
        skipped = {
            "points that are not finite": non_finite,
            "objects listed twice": len(boxes) - len(distinct),
        }
        return Reading([Scene.from_scan(item, points, boxes[list(distinct.values())])], +Counter(skipped))
