"""What the exact rows add inside the bands, once the bands themselves have been learnt."""

import numpy as np
from numpy.typing import NDArray

from uncoarsen.bands import truncated
from uncoarsen.bands.interval.censored import CensoredNormal, covariance_root
from uncoarsen.bands.recovery.learners import ForestLearner
from uncoarsen.core.arrays import Floats

_FEWEST_FOREST = 30
_ZONES = 6  # With more bands than this, neighbours share their corrections.
# Prior standard deviations of the corrections.
_SLOPE, _FOREST, _SCALE, _ZONE = 0.2, 0.4, 0.25, 0.15


class Refinement:
    """Corrections to a row's mean and scale, fitted to where exact rows lie *given* their band.

    Priors hold every correction near 0, so that a few exact rows do no harm. Each band gets the
    share `say` of its corrections.
    """

    def __init__(
        self,
        edges: Floats,
        design: Floats,
        codes: NDArray[np.intp],
        latent: tuple[Floats, Floats],
        mean: Floats,
        scale: Floats,
        weights: Floats,
        say: Floats,
        rng: np.random.Generator,
    ) -> None:
        self._say, n = say, len(codes)
        lower, upper = edges[codes], edges[codes + 1]
        self._centres = np.clip(truncated.mean(edges[:-1], edges[1:]), -6, 6)
        zones = min(len(edges) - 1, _ZONES)
        self._zones = np.arange(len(edges) - 1) * zones // (len(edges) - 1)
        # Slopes turn about each band's typical score, so that they leave its level alone.
        totals, counts = (np.bincount(codes, w, len(edges) - 1) for w in (mean, None))
        self._pivots = (totals + self._centres) / (counts + 1)
        self._forest, self.held_out = None, np.zeros(n)
        a, b = (lower - mean) / scale, (upper - mean) / scale
        if n >= _FEWEST_FOREST and design.size:
            residual = ((latent[0] + latent[1]) / 2 - mean) / scale - truncated.mean(a, b)
            inputs = self._inputs(design, codes, mean)
            self._forest = ForestLearner(inputs, np.clip(residual, -4, 4), rng, max(3, n // 5000))
            self.held_out = self._forest.held_out
        shifts, spreads = self._columns(codes, mean, scale, self.held_out)
        self._p = shifts.shape[1]
        # The scale is free through the spread's intercept, so tau stays at 1.
        sd = np.r_[_SLOPE, _FOREST, [_ZONE] * 2 * zones, 1e-4, _SCALE, [_ZONE] * zones]
        centre = np.zeros(len(sd))
        centre[[1, self._p]] = 0.5 * n / (n + 200), 1.0
        # Real noise has longer tails than a normal, which flattens the slope in the outer bands.
        centre[[2, 1 + zones]] = -0.15 * n / (n + 20)
        # Subtracting each row's band from the likelihood conditions on that band.
        near = np.flatnonzero((a < 30) & (b > -30))
        twice = np.tile(near, 2)
        problem = CensoredNormal(
            np.r_[latent[0][near], lower[near]] - mean[twice],
            np.r_[latent[1][near], upper[near]] - mean[twice],
            shifts[twice],
            spreads[twice],
            np.r_[weights[near], -weights[near]],
            np.log(scale[twice]),
        )
        fit = problem.maximise(centre, sd**-2, centre, tol=0.01)
        self._theta = fit.theta if fit.converged else centre
        self._root = covariance_root(fit.information) if fit.converged else np.diag(sd)
        self._theta[1] = max(self._theta[1], 0.0)

    def _inputs(self, design: Floats, codes: NDArray[np.intp], mean: Floats) -> Floats:
        # Coarse steps hide the trace that a row's own value leaves in its held-out score.
        return np.column_stack([design, self._centres[codes], np.round(4 * mean)])

    def _columns(
        self, codes: NDArray[np.intp], mean: Floats, scale: Floats, residual: Floats
    ) -> tuple[Floats, Floats]:
        zone = np.eye(self._zones[-1] + 1)[self._zones[codes]]
        offset = mean - self._pivots[codes]
        shifts = [offset, scale * residual * 2, zone * offset[:, None], zone * scale[:, None]]
        return np.column_stack(shifts), np.column_stack([np.ones(len(codes)), zone])

    def residuals(self, design: Floats, codes: NDArray[np.intp], mean: Floats) -> Floats:
        """Return the forest's guess at what the first fit misses in new rows."""
        if self._forest is None:
            return np.zeros(len(codes))
        return self._forest.predict(self._inputs(design, codes, mean))

    def moments(
        self,
        codes: NDArray[np.intp],
        mean: Floats,
        scale: Floats,
        residual: Floats,
        rng: np.random.Generator | None = None,
    ) -> tuple[Floats, Floats]:
        """Return the corrected means and scales; with `rng`, under one draw of the corrections."""
        theta = self._theta
        if rng is not None:
            theta = theta + self._root @ rng.normal(size=len(theta))
        shifts, spreads = self._columns(codes, mean, scale, residual)
        say = self._say[codes]
        shift, stretch = shifts @ theta[: self._p], spreads @ theta[self._p + 1 :]
        return mean + say * shift, scale * np.exp(say * stretch)
