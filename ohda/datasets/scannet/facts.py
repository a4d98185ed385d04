"""Facts about ScanNet v2 (Dai et al. 2017, and its annotators), from its label table and split lists."""

import re

NYU40_IDS = {
    "cabinet": 3,
    "bed": 4,
    "chair": 5,
    "sofa": 6,
    "table": 7,
    "door": 8,
    "window": 9,
    "bookshelf": 10,
    "desk": 14,
    "nightstand": 32,
}

RAW_LABELS = {
    "cabinet": (
        "cabinet", "cabinets", "cabinet doors", "bathroom cabinet", "bathroom vanity", "file cabinet",
        "file cabinets", "kitchen cabinet", "kitchen cabinets", "media center", "open kitchen cabinet",
        "trash cabinet",
    ),
    "bed": ("bed", "air mattress", "loft bed", "mattress", "sofa bed"),
    "chair": (
        "chair", "armchair", "folded chair", "folded chairs", "massage chair", "office chair",
        "recliner chair", "rocking chair", "sofa chair", "stack of chairs", "stack of folded chairs",
    ),
    "sofa": ("sofa", "couch"),
    "table": (
        "table", "air hockey table", "coffee table", "dining table", "end table", "folded table",
        "round table", "side table",
    ),
    "door": (
        "door", "doors", "doorframe", "bathroom stall door", "cabinet door", "closet door", "closet doors",
        "closet doorframe", "glass doors", "mirror doors", "shower door", "sliding door",
    ),
    "window": ("window",),
    "bookshelf": ("bookshelf", "bookshelves"),
    "desk": ("desk",),
    "nightstand": ("nightstand",),
}  # fmt: skip

VALIDATION_ROOMS = frozenset({
    11, 15, 19, 25, 30, 46, 50, 63, 64, 77, 81, 84, 86, 88, 95, 100, 131, 139, 144, 146, 149, 153, 164, 169,
    187, 193, 196, 203, 207, 208, 217, 221, 222, 231, 246, 249, 251, 256, 257, 277, 278, 300, 304, 307, 314,
    316, 328, 329, 334, 338, 342, 343, 351, 353, 354, 355, 356, 357, 377, 378, 382, 389, 406, 412, 414, 423,
    426, 427, 430, 432, 435, 441, 458, 461, 462, 474, 488, 490, 494, 496, 500, 518, 527, 535, 549, 550, 552,
    553, 558, 559, 565, 568, 574, 575, 578, 580, 583, 591, 593, 595, 598, 599, 606, 607, 608, 609, 616, 618,
    621, 629, 633, 643, 644, 645, 647, 648, 651, 652, 653, 655, 658, 660, 663, 664, 665, 670, 671, 678, 684,
    685, 686, 689, 690, 693, 695, 696, 697, 699, 700, 701, 702, 704,
})  # fmt: skip

_FIRST_TEST_ROOM = 707


def is_validation(scan: str) -> bool:
    return _room(scan) in VALIDATION_ROOMS


def is_test(scan: str) -> bool:
    return _room(scan) >= _FIRST_TEST_ROOM


def _room(scan: str) -> int:
    """sceneAAAA_BB is rescan BB of room AAAA. Any other name is of no official room."""
    match = re.fullmatch(r"scene([0-9]{4})_[0-9]{2}", scan)
    return int(match[1]) if match else -1
