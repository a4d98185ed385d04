"""Facts about SUN RGB-D (Song et al. 2015, and its annotators) and its detection benchmark."""

BENCHMARK_LABELS = (
    "bed", "table", "sofa", "chair", "toilet", "desk", "dresser", "night_stand", "bookshelf", "bathtub",
)  # fmt: skip
"""In the order of the class indices that VoteNet and mmdetection3d store."""

CLASSES = ("bed", "table", "sofa", "chair", "desk", "nightstand", "bookshelf")
"""Those that the synthetic rooms have too."""

FRAME_COUNT = 10_335
_LAST_VALIDATION_FRAME = 5050


def frame_id(number: int) -> str:
    """A frame's number is its position in the metadata, counted from 1."""
    return f"{number:06d}"


def is_validation(frame: str) -> bool:
    return frame.isdecimal() and int(frame) <= _LAST_VALIDATION_FRAME
