"""What a facebookresearch/votenet checkpoint leaves out: its shape, its classes and their mean sizes.

The figures are those published with VoteNet (Qi et al. 2019). They serve imported weights only.
"""

from ohda.detector.spec import Spec
from ohda.params.model import Model
from ohda.params.section import BoxConvention

_SCANNET_SIZES = {
    "cabinet": [0.769667, 0.811602, 0.925737],
    "bed": [1.876858, 1.842560, 1.193157],
    "chair": [0.613280, 0.614861, 0.718270],
    "sofa": [1.395501, 1.512155, 0.834436],
    "table": [0.979496, 1.067515, 0.632969],
    "door": [0.531663, 0.595558, 1.750015],
    "window": [0.962471, 0.724623, 1.148187],
    "bookshelf": [0.832219, 1.049094, 1.687566],
    "picture": [0.211322, 0.420616, 0.537285],
    "counter": [1.444007, 1.897083, 0.269857],
    "desk": [1.029426, 1.404080, 0.875543],
    "curtain": [1.376641, 0.655218, 1.681313],
    "refrigerator": [0.665082, 0.711119, 1.298853],
    "showercurtrain": [0.419992, 0.379069, 1.751397],  # spelt as in the label files that go with it
    "toilet": [0.593596, 0.591249, 0.739190],
    "sink": [0.508676, 0.506561, 0.301362],
    "bathtub": [1.151153, 1.054630, 0.497068],
    "garbagebin": [0.475353, 0.492495, 0.580212],
}
_SUNRGBD_SIZES = {
    "bed": [2.114256, 1.620300, 0.927272],
    "table": [0.791118, 1.279516, 0.718182],
    "sofa": [0.923508, 1.867419, 0.845495],
    "chair": [0.591958, 0.552978, 0.827272],
    "toilet": [0.699104, 0.454178, 0.756250],
    "desk": [0.695190, 1.346299, 0.736364],
    "dresser": [0.528526, 1.002642, 1.172878],
    "nightstand": [0.500618, 0.632163, 0.683424],
    "bookshelf": [0.404671, 1.071108, 1.688889],
    "bathtub": [0.765840, 1.398258, 0.472728],
}


def _spec(sizes: dict[str, list[float]], boxes: BoxConvention, points: int) -> Spec:
    network = Model(
        points=points,
        centres=[2048, 1024, 512, 256],
        radii=[0.2, 0.4, 0.8, 1.2],
        neighbours=[64, 32, 16, 16],
        widths=[64, 128, 128, 128],
        seed_width=256,
        proposals=256,
        vote_neighbours=16,
        head_width=128,
        heading_bins=12,
        direct_size=False,
        overlap_loss=False,
        iou_grid=0,
        iou_points=0,
        iou_width=128,
        iou_boxes=256,
        detect_views=1,
        detect_density=1,
        detect_statistics=0,
    )
    return Spec(classes=list(sizes), size_templates=list(sizes.values()), boxes=boxes, network=network)


SCANNET = _spec(_SCANNET_SIZES, "aligned", points=40_000)
SUNRGBD = _spec(_SUNRGBD_SIZES, "oriented", points=20_000)
