"""The only way from the target's labels to `adapt`: open for the oracle, shut for every other method."""

from ohda.geometry.boxes_json import read_boxes, write_boxes
from stages.paths import SELECTED_LABELS, TARGET_LABELS
from stages.running import run

PARAMS = ("adapt.method",)


def main(method: str) -> None:
    write_boxes(SELECTED_LABELS, read_boxes(TARGET_LABELS / "train.json") if method == "oracle" else {})


if __name__ == "__main__":
    run(main, PARAMS)
