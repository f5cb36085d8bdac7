"""Calibrate the ends of intervals on the exact rows."""

import numpy as np

from uncoarsen.bands import truncated
from uncoarsen.core.arrays import Floats

_CAUTION = 30  # Exact rows at which their evidence weighs as much as our doubt about the tails.


class Tails:
    """How far into the tails of their own held-out distributions the exact rows fell.

    `low` and `high` bound each exact row, and `a` and `b` its band, in standard deviations.
    """

    def __init__(self, low: Floats, high: Floats, a: Floats, b: Floats) -> None:
        # An interval covers a heaped value as soon as it reaches the heap's nearer side.
        depths = np.minimum(truncated.cdf(high, a, b), 1 - truncated.cdf(low, a, b))
        self._depths = np.r_[0.0, np.sort(np.minimum(depths, 0.5)), 0.5]

    def calibrate(self, tail: float) -> float:
        """Return the model's tail probability beyond which a share `tail` of new values falls."""
        n = len(self._depths) - 2
        grid = np.unique(np.r_[self._depths, np.geomspace(1e-12, 0.5, 200)])
        # As in conformal prediction, a new value is equally likely in each of the n + 1 gaps.
        seen = np.interp(grid, self._depths, np.linspace(0, 1, n + 2))
        feared = (2 * grid) ** 0.9
        missed = (n * seen + _CAUTION * feared) / (n + _CAUTION)
        # The same rows fitted the shape, so they fall in its tails a little too seldom.
        return float(np.interp(2 * tail * (0.9 + 0.2 * tail), missed, grid))


def flat_ends(lower: Floats, upper: Floats, exact_rows: Floats, tail: float) -> Floats:
    """Return the ends that an interval must reach, in case its band's shape is really flat.

    The fewer `exact_rows` vouch for the fitted shape, the likelier that is. NaN means no demand.
    """
    doubt = 2 / (4 + exact_rows)
    binding = np.isfinite(upper - lower) & (doubt > 2 * tail)
    margin = np.where(binding, upper - lower, np.nan) * tail / np.maximum(doubt, tail)
    return np.array([lower + margin, upper - margin])
