"""A rising map between values and latent values, of any shape."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from uncoarsen.core.arrays import Floats

_BEYOND = np.arange(1, 31)  # Knots past an open band's last quantile, each four times as far out


@dataclass(frozen=True)
class Curve:
    """Straight pieces through the points (`values`, `latent`). It serves as a `Warp` does."""

    values: Floats
    latent: Floats

    @classmethod
    def through(cls, edges: Floats, values: Floats, ends: Floats, latent: Floats) -> Self:
        """Join `edges` to `ends`, and between them each band's row of `values` to `latent`."""
        pieces = []
        for band, pairs in enumerate(np.stack([values, latent], axis=2)):
            low, high = np.array([edges, ends]).T[band : band + 2]
            pairs = np.maximum.accumulate(pairs[((pairs > low) & (pairs < high)).all(axis=1)])
            pieces += [low, pairs[(np.diff(pairs, axis=0, prepend=[low]) > 0).all(axis=1)]]
        knots = np.vstack([*pieces, high])
        knots = knots[np.isfinite(knots[:, 0])]
        span = np.ptp(knots, axis=0) if len(knots) > 1 else np.array([abs(knots[0, 0]) or 1.0, 1.0])
        # Any value has a latent value, and a wild one is drawn in as by a logarithm.
        beyond = span * np.column_stack([4.0**_BEYOND - 1, _BEYOND]) / 8
        return cls(*np.vstack([knots[0] - beyond[::-1], knots, knots[-1] + beyond]).T.copy())

    def forward(self, values: Floats) -> Floats:
        """Return the latent values of `values`."""
        return np.where(np.isinf(values), values, np.interp(values, self.values, self.latent))

    def backward(self, warped: Floats) -> Floats:
        """Return the values behind `warped`."""
        return np.interp(warped, self.latent, self.values)

    def log_slope(self, values: Floats) -> Floats:
        """Return the log of the derivative of `forward`."""
        # Rounding can join two knots when the edges span many orders of magnitude.
        rise, run = np.maximum(np.diff([self.latent, self.values]), np.finfo(float).tiny)
        slopes = np.log(rise) - np.log(run)
        return np.asarray(slopes[np.searchsorted(self.values[1:-1], values, "right")])

    def standardised(self, centre: float, spread: float) -> "Curve":
        """Return the curve whose latent values are these less `centre`, over `spread`."""
        return Curve(self.values, (self.latent - centre) / spread)
