"""Running a model over a set of shards."""

from collections.abc import Sequence

from ohda.detector.decoding import Decoder
from ohda.detector.votenet import VoteNet
from ohda.geometry.boxes import Boxes
from ohda.params.evaluate import Evaluate
from ohda.runtime.progress import progress
from ohda.shards.feed import Feed
from ohda.shards.parquet import Shard

_BATCH = 8


def detect_in_shards(
    network: VoteNet, shards: Sequence[Shard], protocol: Evaluate, label: str
) -> dict[str, Boxes]:
    """By scene id, the list that AP is computed on."""
    feed = Feed(shards, network.spec.network, network.device, detecting=True)
    decoder = Decoder(network, protocol)
    found = (
        (id, detections.once_per_class())
        for ids, batch in feed.in_order(_BATCH)
        for id, detections in zip(ids, decoder(batch.clouds), strict=True)
    )
    return dict(progress(found, label, len(feed), "scenes"))
