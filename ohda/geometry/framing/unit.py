"""A scan's unit of length, from how high rooms and their furniture are."""

import numpy as np

from ohda.geometry.conventions import METRES_IN
from ohda.runtime.errors import OhdaError

# Mixtures of log-normal heights in metres: (share, median, spread).
_SCAN_HEIGHTS = [(0.85, 2.3, 0.28), (0.15, 2.5, 0.7)]  # rooms; then halls, and scans that stop low
_CEILING_HEIGHTS = [(0.7, 2.6, 0.13), (0.22, 3.3, 0.2), (0.08, 5.5, 0.4)]
# Tables and counters; seats and beds; the rest.
_TOP_HEIGHTS = [(0.35, 0.78, 0.13), (0.3, 0.46, 0.22), (0.35, 0.85, 0.6)]
_TOPS_COUNT_AS = 2.5  # independent measurements, in a well furnished room
_FURNISHED = 0.015  # the share of its surface that is tops
_USUAL = {"m": 0.75, "mm": 0.08, "cm": 0.06, "ft": 0.05, "in": 0.03}
_UNSCALED = 0.008  # photogrammetry has no unit at all
_SURE = 0.9


def choose_unit(height: float, tops: np.ndarray, tops_share: float, ceiling: bool) -> float:
    """Metres per unit, for a scan `height` high, with level patches at `tops` between floor and ceiling."""
    heights = _CEILING_HEIGHTS if ceiling else _SCAN_HEIGHTS
    tops = tops[:: len(tops) // 200 + 1]
    weight = _TOPS_COUNT_AS * min(tops_share / _FURNISHED, 1) / max(len(tops), 1)

    def likelihood(metres: np.ndarray) -> np.ndarray:
        furniture = np.log(_density(_TOP_HEIGHTS, tops * metres[:, None]) + 1e-3).sum(axis=1)
        return _density(heights, height * metres) * np.exp(weight * furniture)

    named = likelihood(np.array([METRES_IN[name] for name in _USUAL])) * list(_USUAL.values())
    factors = np.geomspace(0.3, 30, 100) / height
    unscaled = likelihood(factors)
    best = list(_USUAL)[named.argmax()]
    if named.max() >= _SURE * (named.sum() + _UNSCALED * unscaled.mean()):
        return METRES_IN[best]
    raise OhdaError(
        f"the scan is {height:.3g} units high, which does not settle its unit. Pass --unit with one of"
        f" {', '.join(METRES_IN)}, or with the metres in one unit: about {factors[unscaled.argmax()]:.2g}"
        " would make it a usual room."
    )


def _density(mixture: list[tuple[float, float, float]], metres: np.ndarray) -> np.ndarray:
    """Over the logarithm of height, so that it does not favour any scale."""
    parts = [
        share / spread * np.exp(-0.5 * (np.log(metres / median) / spread) ** 2)
        for share, median, spread in mixture
    ]
    return np.sum(parts, axis=0) / np.sqrt(2 * np.pi)
