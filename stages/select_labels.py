"""The only way from the target's labels to `adapt`: open for the oracle, shut for every other method."""

from ohda.geometry.boxes_json import read_boxes, write_boxes
from ohda.runtime.errors import OhdaError
from stages.paths import SELECTED_LABELS, TARGET_LABELS
from stages.running import run

PARAMS = ("adapt.method",)


def main(method: str) -> None:
    labels = read_boxes(TARGET_LABELS / "train.json") if method == "oracle" else {}
    if method == "oracle" and not any(map(len, labels.values())):
        raise OhdaError(
            "adapt.method: oracle trains on the target's labels, and its training scans have no box."
            " Label every scan, or choose another method."
        )
    write_boxes(SELECTED_LABELS, labels)


if __name__ == "__main__":
    run(main, PARAMS)
