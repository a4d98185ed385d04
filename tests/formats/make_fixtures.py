"""Writes a tiny file of each versioned format: `python -m tests.formats.make_fixtures FOLDER`.

A released version's folder is never written again: every later release must open it as it is.
"""

import sys
from pathlib import Path

import numpy as np
import torch

from ohda.datasets.folder import Checksum
from ohda.datasets.manifest import Manifest, write_manifest
from ohda.detector.model_file import save_model
from ohda.detector.spec import Spec
from ohda.detector.votenet import VoteNet
from ohda.geometry.boxes import Boxes
from ohda.geometry.scene import FLOOR, Scene
from ohda.params.load import SHIPPED_PARAMS, load_params
from ohda.params.stored import Stored
from ohda.runtime.files import write_json
from ohda.shards.feed import Feed
from ohda.shards.parquet import Labelling, Shard
from ohda.shards.sampling import write_sampled_shard

BED = [1.0, 2.0, 0.25, 2.0, 1.5, 0.5, 0.0]
SHAPE = {
    "points": 64,
    "centres": [32, 16, 8, 4],
    "proposals": 4,
    "iou_boxes": 2,
    "widths": [4] * 4,
    **dict.fromkeys(("seed_width", "head_width", "iou_width"), 4),
}


@torch.no_grad()
def proposals(network, shard):
    """Each one's box and objectness."""
    ((_, batch),) = Feed([shard], network.spec.network, network.device).in_order(1)
    prediction = network(batch.clouds)
    return torch.cat([network.boxes(prediction), prediction.objectness()[..., None]], dim=-1)[0].tolist()


def make(folder):
    rng, labelling = np.random.default_rng(0), Labelling(["bed", "chair"], "oriented")
    bed, floor = BED[:3] + BED[3:6] * rng.uniform(-0.5, 0.5, (48, 3)), rng.random((16, 3)) * [4, 4, 0]
    instance = np.repeat([0, FLOOR], [48, 16]).astype(np.int16)
    room = Scene("room#0", np.vstack([bed, floor]).astype(np.float32), Boxes.of(BED, ["bed"]), instance)
    write_sampled_shard(
        folder / "shard.parquet", [room], labelling, Stored(points=64, centres=32, orders=2), 0
    )

    torch.manual_seed(0)
    shape = load_params(SHIPPED_PARAMS).model.model_copy(update=SHAPE)
    network = VoteNet(Spec.for_source(shape, labelling, [room.boxes])).eval()
    for weight in network.parameters():  # or so narrow a network would all but ignore its input
        weight.data += 0.3 * torch.rand_like(weight)
    save_model(network, folder / "model.safetensors")
    write_json(folder / "proposals.json", proposals(network, Shard(folder / "shard.parquet")), indent=None)

    files = {"scene0000_00_vert.npy": Checksum.of(b"points")}
    write_manifest(folder / "manifest.json", Manifest("votenet", files, ["scene0001_00"]))


if __name__ == "__main__":
    make(Path(sys.argv[1]))
