"""The knobs in which one population of rooms differs from another."""

from dataclasses import dataclass, field

from ohda.datasets.generator.role import Role
from ohda.datasets.generator.stock import Stock


@dataclass(frozen=True)
class Style:
    design_weights: dict[str, float]
    """How often a design is chosen, by its function's name, relative to the catalogue."""
    scales: dict[str, tuple[float, float, float]]
    """Factors on the catalogue's depth, width and height, by role."""
    bulk: float
    """A factor on the thickness of legs, tops and arms."""
    skew: float
    """The standard deviation, in degrees, by which loose furniture is turned. Chairs turn further."""
    pulled_out: float
    """The furthest, in metres, that loose furniture stands from its wall. Chairs stray further."""
    clutter: float
    """A factor on the number of unlabelled things."""
    roles: dict[str, Role] = field(default_factory=dict)
    """Roles that add to the catalogue's, or replace them."""
    stock: Stock | None = None
    """Real meshes, to mix with the designs."""


SOURCE = Style(
    design_weights={
        "tub_chair": 0.3,
        "sled_chair": 0.3,
        "futon": 0.4,
        "trestle_table": 0.3,
        "poster_bed": 0.2,
    },
    scales={},
    bulk=1.0,
    skew=1.5,
    pulled_out=0.12,
    clutter=1.0,
)

SIMULATED_TARGET = Style(
    design_weights={
        "tub_chair": 2,
        "sled_chair": 3,
        "futon": 3,
        "trestle_table": 3,
        "poster_bed": 2,
        "cubby_bookshelf": 3,
        "raised_chest": 3,
    },
    # Some roles grow and some shrink, so that no single zoom closes the gap.
    scales={
        "dining chair": (1.12, 1.12, 0.9),
        "office chair": (1.1, 1.1, 1.1),
        "armchair": (0.88, 0.88, 1.0),
        "sofa": (1.1, 0.88, 1.1),
        "bed": (1.0, 0.88, 1.15),
        "single bed": (1.0, 1.12, 1.15),
        "nightstand": (1.12, 1.15, 1.12),
        "dining table": (1.12, 0.88, 1.0),
        "coffee table": (1.15, 0.88, 1.12),
        "meeting table": (0.88, 0.88, 1.0),
        "desk": (1.12, 1.12, 1.0),
        "bookshelf": (1.12, 1.12, 0.87),
        "sideboard": (1.12, 0.88, 1.12),
        "file cabinet": (0.88, 1.12, 1.1),
        "tall cabinet": (1.1, 1.1, 0.9),
        "door": (1.0, 1.1, 1.03),
        "window": (1.0, 1.15, 0.88),
    },
    bulk=1.3,
    skew=5.0,
    pulled_out=0.3,
    clutter=1.7,
)
