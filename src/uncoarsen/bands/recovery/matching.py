"""Turn ranks into values: map each band's latent values onto the margin's quantiles.

The features then decide only the order of a band's rows, and cannot stretch or shrink the band.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, ndtr, ndtri

from uncoarsen.bands import truncated
from uncoarsen.bands.recovery.curves import Curve
from uncoarsen.bands.recovery.margin import SCORES, Margin
from uncoarsen.bands.recovery.warps import Warp
from uncoarsen.core.arrays import Floats

# The rows that stand for a band are spaced by normal scores, so that its extremes are among them.
_STRATA = ndtr(np.r_[-np.inf, np.linspace(-3.5, 3.5, 127), np.inf])
_WARP_ODDS = -3.0, 1.5  # Prior log odds for the warp in an open band, where it can run wild, or not
_WARP_LIMITS = 0.1, 0.9  # In an open band, the warp is held among these of the plausible curves.


def latent_quantiles(
    mean: Floats, scale: Floats, weights: Floats, low: float, high: float
) -> Floats:
    """Return the quantiles at `SCORES` of a mixture of normals, each cut off at the two ends."""
    order = np.argsort(mean)
    below = np.cumsum(weights[order])
    rows = order[np.searchsorted(below, below[-1] * (_STRATA[1:] + _STRATA[:-1]) / 2)]
    mean, scale = mean[rows, None], scale[rows, None]
    a, b = (low - mean) / scale, (high - mean) / scale
    points = mean + scale * truncated.quantile(ndtr(np.linspace(-4.2, 4.2, 15)), a, b)
    grid = np.quantile(points, np.linspace(0, 1, 60))
    z, a, b = np.broadcast_arrays((grid - mean) / scale, a, b)
    levels = np.maximum.accumulate(np.diff(_STRATA) @ truncated.cdf(z, a, b))
    return np.interp(SCORES, ndtri(np.clip(levels, 1e-12, 1 - 1e-12)), grid)


class Plausible(NamedTuple):
    """A band's `latent` values at `SCORES`, with the fields of `Margin` that express its doubt.

    Those are on any rising scale on which errors may be joined in squares.
    """

    latent: Floats
    quantiles: Floats
    curves: Floats
    crowded: Floats


class Matching:
    """The curve from latent values to values, and the doubt about it.

    The curve agrees with `warp` at the edges. Between them it follows the margin, except as far as
    a band's exact rows, or features that leave little `noise`, speak for `warp`.

    `moments` and `bounds` are the rows' on the warped scale. `values` is NaN unless exact.
    """

    def __init__(
        self,
        edges: Floats,
        margin: Margin,
        warp: Warp | Curve,
        moments: tuple[Floats, Floats],
        bounds: tuple[Floats, Floats],
        weights: Floats,
        values: Floats,
        noise: float,
    ) -> None:
        (mean, scale), ends = moments, warp.forward(edges)
        own = [(end - mean) / scale for end in bounds]
        whole, latent = truncated.log_mass(*own), np.empty_like(margin.quantiles)
        for band, (low, high) in enumerate(zip(ends[:-1], ends[1:], strict=True)):
            rows = (bounds[0] < high) & (bounds[1] > low)
            rows |= not rows.any()
            part = truncated.log_mass(*((end - mean[rows]) / scale[rows] for end in (low, high)))
            chance = np.minimum(part - whole[rows], 0)
            share = weights[rows] * np.exp(chance - chance.max())
            latent[band] = latent_quantiles(mean[rows], scale[rows], share, low, high)

        matched = Curve.through(edges, margin.quantiles, ends, latent)
        exact = ~np.isnan(values)
        codes = np.searchsorted(edges[1:-1], values[exact], "right")
        fits = [
            _log_density(way, values[exact], mean[exact], scale[exact]) for way in (warp, matched)
        ]
        lead = np.bincount(codes, fits[0] - fits[1], len(latent)).astype(float)
        seen = np.bincount(codes, minlength=len(latent))
        odds, signal = np.where(margin.open, *_WARP_ODDS), max(1 - noise**2, 0)
        # The less noise the features leave, the more a single exact row shows of the curve.
        lead -= 2 * np.log(min(noise, 1)) * (seen > 0)
        say = (expit(lead + odds) * (1 - (2 - signal) / (2 + seen / noise)))[:, None]
        unmatched = warp.backward(latent)
        self._open = np.flatnonzero(margin.open).tolist()
        for band in self._open:
            limits = np.quantile(margin.plausible[band], _WARP_LIMITS, axis=0)
            unmatched[band] = np.clip(unmatched[band], *limits)
        blend = say * unmatched + (1 - say) * margin.quantiles
        self.curve, self._edges = Curve.through(edges, blend, ends, latent), ends
        tables = zip(latent, margin.quantiles, margin.plausible, margin.crowded, strict=True)
        self._plausible = {band: Plausible(*table) for band, table in enumerate(tables)}
        for band in self._open:
            # A tail errs by a factor, so its scale is drawn in as by a logarithm.
            knots, *tabled = self._plausible[band]
            edge = edges[band or 1]
            unit = abs(tabled[0][len(SCORES) // 2] - edge) + np.ptp(tabled[0]) / 100
            self._plausible[band] = Plausible(
                knots, *(np.arcsinh((x - edge) / unit) for x in tabled)
            )
        furthest = np.r_[latent[0, 0], latent[-1, -1], self.curve.forward(values[exact])]
        self._reach = (
            furthest.min() if margin.open[0] else -np.inf,
            furthest.max() if margin.open[-1] else np.inf,
        )

    def is_open(self, first: NDArray[np.intp], last: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Mark the rows that reach an open band, given their `first` and `last` bands."""
        return np.isin(first, self._open) | np.isin(last, self._open)

    def rein_in(self, latent: Floats, lower: Floats, upper: Floats) -> Floats:
        """Stop `latent` at the last quantile or exact row, unless its own bounds lie beyond."""
        lowest, highest = self._reach
        lowest = np.where(upper <= lowest, upper - 1, lowest)
        return np.clip(latent, lowest, np.where(lower >= highest, lower + 1, highest))

    def disturb(self, latent: Floats, levels: Floats) -> Floats:
        """Move `latent` as plausible curves would; `levels` pick the lowest band's and the rest."""
        moved = latent.copy()
        for band, (knots, best, curves, _) in self._plausible.items():
            inside = (latent > knots[0]) & (latent < knots[-1])
            values = np.interp(
                latent[inside], knots, curves[int(levels[min(band, 1)] * len(curves))]
            )
            moved[inside] = np.interp(values, best, knots)
        return moved

    def widen(self, latent: Floats, tail: float) -> Floats:
        """Add the doubt about the curve to rows of lower ends, medians and upper ends."""
        moved, edges = latent.copy(), self._edges
        for band, (knots, best, curves, crowded) in self._plausible.items():
            inside = (latent > knots[0]) & (latent < knots[-1])
            rows = inside.any(axis=0)
            low, middle, high = np.interp(latent[:, rows], knots, best)
            down, up = np.quantile(curves, [tail, 1 - tail], axis=0) - best
            low = middle - np.hypot(middle - low, np.interp(low, best, down))
            high = middle + np.hypot(high - middle, np.interp(high, best, up))
            moved[inside] = np.interp([low, middle, high], best, knots)[inside[:, rows]]
            if np.isfinite(crowded).any():
                ends = np.interp(crowded, best, knots) + np.where(np.isinf(crowded), crowded, 0)
                # A step past the edge survives rounding, and the band's bounds then cut it off.
                moved[0, (moved[0] >= edges[band]) & (moved[0] < ends[0])] = edges[band] - 1e-9
                moved[2, (moved[2] <= edges[band + 1]) & (moved[2] > ends[1])] = (
                    edges[band + 1] + 1e-9
                )
        return moved


def _log_density(way: Warp | Curve, values: Floats, mean: Floats, scale: Floats) -> Floats:
    distance = np.minimum(np.abs(way.forward(values) - mean) / scale, 6)
    return way.log_slope(values) - distance**2 / 2
