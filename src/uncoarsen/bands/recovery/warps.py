"""Rising maps from values to a scale on which their noise is close to normal."""

from dataclasses import dataclass, replace

import numpy as np

from uncoarsen.bands.interval.censored import CensoredNormal, rough_values
from uncoarsen.bands.recovery.curves import Curve
from uncoarsen.core.arrays import Floats

_EVIDENCE = 2.0  # Log-likelihood by which a bend must beat the straight scale.


@dataclass(frozen=True)
class Warp:
    """``(bend((y - origin) / unit) - centre) / spread``, where the bend is arcsinh or none.

    Arcsinh is straight near `origin` and logarithmic far from it, and is defined for any value.
    """

    origin: float
    unit: float
    bent: bool = False
    centre: float = 0.0
    spread: float = 1.0

    def forward(self, values: Floats) -> Floats:
        """Return `values` on the warped scale."""
        t = (values - self.origin) / self.unit
        return ((np.arcsinh(t) if self.bent else t) - self.centre) / self.spread

    def backward(self, warped: Floats) -> Floats:
        """Return the values behind `warped`."""
        t = self.centre + self.spread * warped
        return self.origin + self.unit * (np.sinh(np.clip(t, -60, 60)) if self.bent else t)

    def log_slope(self, values: Floats) -> Floats:
        """Return the log of the derivative of `forward`."""
        bend = np.log(np.hypot(1, (values - self.origin) / self.unit)) if self.bent else 0 * values
        return -bend - np.log(self.unit * self.spread)

    def standardised(self, centre: float, spread: float) -> "Warp":
        """Return the warp whose values are these less `centre`, over `spread`."""
        return replace(self, centre=self.centre + self.spread * centre, spread=self.spread * spread)


def _spread(values: Floats) -> float:
    low, high = np.quantile(values, [0.1, 0.9])
    return float((high - low) / 2.5 or values.std() or abs(values[0]) or 1.0)


def _candidates(edges: Floats, rough: Floats) -> list[Warp]:
    middle, spread = float(np.median(rough)), _spread(rough)
    warps = [Warp(middle, spread), Warp(middle, spread, True), Warp(middle, spread / 4, True)]
    floor = edges[0] if np.isfinite(edges[0]) else 0.0
    for origin in (floor, edges[-1]):
        if np.isfinite(origin) and (origin != floor or floor < min(edges[1], middle)):
            gap = abs(middle - origin) or spread
            sizes = (1.0, 0.4, 0.05) if origin == floor else (0.4,)
            warps += [Warp(float(origin), size * gap, True) for size in sizes]
    return warps


def fit_warp(
    edges: Floats,
    bounds: tuple[Floats, Floats],
    score: Floats,
    weights: Floats,
    free: Curve | None,
) -> tuple[Warp | Curve, float]:
    """Return the warp under which a regression on `score` fits best, and that fit's noise.

    `free` is a further candidate that fits every edge. The warped values have a mean near 0 and a
    standard deviation near 1.
    """
    lower, upper = bounds
    ends = np.concatenate(bounds)
    rough = rough_values(lower, upper, _spread(ends[np.isfinite(ends)]) / 2)
    design = np.column_stack([np.ones(len(score)), score])
    exact = lower == upper
    candidates: list[tuple[Warp | Curve, float]] = [
        (warp, _EVIDENCE * warp.bent) for warp in _candidates(edges, rough)
    ]
    if free:
        candidates.append((free, _EVIDENCE + max(len(edges) - 4, 0)))
    fits = []
    for warp, price in candidates:
        t = warp.forward(rough)
        warp = warp.standardised(float(np.median(t)), _spread(t))
        problem = CensoredNormal(warp.forward(lower), warp.forward(upper), design, None, weights)
        start = np.array([0.0, 0.0, 1 / max(warp.forward(rough).std(), 1.0)])
        # The weak prior settles the scale when one edge is all that the data offer.
        fit = problem.maximise(start, np.array([0.01, 0.05, 0.1]), np.array([0, 0, 1.0]), tol=0.02)
        value = fit.log_likelihood + weights[exact] @ warp.log_slope(lower[exact]) - price
        fits.append((np.nan_to_num(value, nan=-np.inf), warp, fit.theta))
    _, warp, (intercept, slope, tau) = max(fits, key=lambda entry: entry[0])
    total = float(np.hypot(slope * score.std(), 1.0))
    return warp.standardised((intercept + slope * score.mean()) / tau, total / tau), 1 / total
