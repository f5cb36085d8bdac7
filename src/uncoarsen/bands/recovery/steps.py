"""The steps of a recovery in order, and the distribution that they give each row."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri
from scipy.stats import rankdata

from uncoarsen.bands import truncated
from uncoarsen.bands.edges import Bands
from uncoarsen.bands.recovery.curves import Curve
from uncoarsen.bands.recovery.effects import Effects
from uncoarsen.bands.recovery.grid import span
from uncoarsen.bands.recovery.heaps import Heaps
from uncoarsen.bands.recovery.lattice import Lattice
from uncoarsen.bands.recovery.learners import first_score
from uncoarsen.bands.recovery.location import Location, censor_outliers
from uncoarsen.bands.recovery.margin import TAIL_WORTH, Margin
from uncoarsen.bands.recovery.matching import Matching
from uncoarsen.bands.recovery.refinement import Refinement
from uncoarsen.bands.recovery.rows import RowMemory, row_keys
from uncoarsen.bands.recovery.shape import Shape
from uncoarsen.bands.recovery.tails import Tails
from uncoarsen.bands.recovery.warps import Warp, fit_warp
from uncoarsen.core.arrays import Floats

Codes = NDArray[np.intp]
Mask = NDArray[np.bool_]

_MOST_WARP_ROWS = 4000


class Placed(NamedTuple):
    """Encoded rows. `band` is -1 for a row that spans several bands, or is `missing` one."""

    design: Floats
    levels: Codes
    band: Codes
    lower: Floats
    upper: Floats
    missing: Mask


class Curves(NamedTuple):
    """Rows with the normal curves that their features give them on the latent scale."""

    design: Floats
    band: Codes
    lower: Floats
    upper: Floats
    missing: Mask
    mean: Floats
    scale: Floats
    residual: Floats


class RecoverySteps:
    """The fitted parts of `BandRecovery`, which sets `_cells` and `_lattice` first."""

    _cells: Bands
    _lattice: Lattice | None
    _warp: Warp | Curve
    _effects: Effects | None
    _matching: Matching | None

    def _learn(
        self, rows: Placed, codes: Codes, values: Floats, weights: Floats, rng: np.random.Generator
    ) -> Floats:
        """Fit to `rows` in random order, and return `_medians` as the other rows suggest them.

        `codes` has each exact row's band.
        """
        edges, exact = self._cells.edges, ~np.isnan(values)
        lower = np.where(exact, edges[codes], rows.lower)
        upper = np.where(exact, edges[codes + 1], rows.upper)
        smooth, half = values.copy(), 0.0
        if self._lattice:
            smooth[exact], half = self._lattice.spread_out(values[exact]), self._lattice.step / 2

        # 1. The margin: how the values are spread, whatever the features.
        margin = None
        if len(edges) > 2:
            form = self._cells.closed, bool(self._lattice and self._lattice.whole)
            margin = Margin(edges, (lower, upper), codes, values, weights, *form)
        bounds = np.where(exact, values - half, lower), np.where(exact, values + half, upper)

        # 2. The ranking: where each row's features put it, on a scale with normal noise.
        # Ranks need no scale, so a first score can come from them before the scale is chosen.
        places = sum(span(edges, lower, upper))
        ranks = rankdata(places if np.ptp(places) or not exact.all() else values)
        score, penalty = first_score(rows.design, ndtri(ranks / (len(ranks) + 1)), _MOST_WARP_ROWS)
        some, free = slice(len(score)), margin.normal_scores() if margin else None
        warp, noise = fit_warp(
            edges, (bounds[0][some], bounds[1][some]), score, weights[some], free
        )
        keys = row_keys(rows.design, rows.band, rows.levels)
        latent = censor_outliers(*map(warp.forward, bounds))
        effects, self._effects = np.zeros((len(keys), 2)), None
        if rows.levels.size:
            self._effects = Effects(rows.design, rows.levels, *latent, noise)
            effects, noise = self._effects.held_out, self._effects.noise
            # A banded row must get all that its exact twin tells of their category.
            self._row_effects = RowMemory(keys, effects, np.where(exact, 1e-9, 1.0))
        self._location = Location(rows.design, *latent, weights, effects, penalty, noise, rng)
        self._scores = RowMemory(keys, self._location.held_out)
        mean, scale = self._location.moments(self._scores.pooled(self._location.held_out), effects)

        # 3. The matching: from a row's rank in its band to the margin's value at that rank.
        self._warp, self._matching = warp, None
        if margin:
            ends = warp.forward(lower), warp.forward(upper)
            fitted = (mean, scale), ends, weights, smooth, noise
            self._matching = Matching(edges, margin, warp, *fitted)
            self._warp = self._matching.curve

        # 4. The corrections that the exact rows call for.
        self._heaps = Heaps(values[exact], self._warp)
        parts = (rows.design, codes, values, smooth, mean, scale, weights)
        arguments: list[Any] = [*(part[exact] for part in parts), half, rng]
        self._calibrate(*arguments)
        self._residuals = RowMemory(keys[exact], self._refinement.held_out[:, None])
        return self._medians(*self._location.moments(self._location.held_out, effects))

    def _calibrate(
        self,
        design: Floats,
        codes: Codes,
        values: Floats,
        smooth: Floats,
        mean: Floats,
        scale: Floats,
        weights: Floats,
        half: float,
        rng: np.random.Generator,
    ) -> None:
        """Fit shapes and tails to the exact rows: first as if they had no band, then given it."""
        edges, warped = self._warp.forward(self._cells.edges), self._warp.forward(smooth)
        bounds = self._warp.forward(values - half), self._warp.forward(values + half)
        each = np.arange(len(edges) - 1)
        self._exact_rows = np.bincount(codes, minlength=len(each))
        settled = np.where(self._is_open(each, each), TAIL_WORTH, 0.0)
        say = 1 - settled / np.maximum(self._exact_rows + settled, 1)

        def tails(shape: Shape, lower: Floats, upper: Floats) -> Tails:
            low, high, a, b = ((z - mean) / scale for z in (*shape.backward(*bounds), lower, upper))
            return Tails(low, high, a, b)

        self._whole_shape = Shape(edges, codes, warped, mean, scale, weights, settled)
        self._whole_tails = tails(self._whole_shape, edges[:1], edges[-1:])
        latent = self._whole_shape.backward(*bounds)
        worth = weights * weights.sum() / (weights @ weights or 1.0)
        self._refinement = Refinement(edges, design, codes, latent, mean, scale, worth, say, rng)
        mean, scale = self._refinement.moments(codes, mean, scale, self._refinement.held_out)
        self._shape = Shape(edges, codes, warped, mean, scale, weights, settled)
        self._band_tails = tails(self._shape, edges[codes], edges[codes + 1])

    def _curves(self, rows: Placed) -> Curves:
        design, band, learnt = rows.design, rows.band, self._effects
        keys = row_keys(design, band, rows.levels)
        scores = self._scores.recall(keys, lambda new: self._location.scores(design[new]))
        effects = np.zeros((len(keys), 2))
        if learnt:
            effects = self._row_effects.recall(keys, lambda new: learnt.predict(rows.levels[new]))
        mean, scale = self._location.moments(scores, effects)
        residual = self._residuals.recall(
            keys, lambda new: self._refinement.residuals(design[new], band[new], mean[new])[:, None]
        )
        return Curves(design, *rows[2:], mean, scale, residual[:, 0])

    def _medians(self, mean: Floats, scale: Floats) -> Floats:
        """Return the medians of rows whose bands are not looked at."""
        n = len(mean)
        lower, upper = (np.full(n, edge) for edge in self._cells.edges[[0, -1]])
        rows = Curves(
            np.empty((n, 0)),
            np.full(n, -1),
            lower,
            upper,
            np.ones(n, bool),
            mean,
            scale,
            np.zeros(n),
        )
        return self._quantiles(rows, np.array([[0.5]]))[0]

    def _is_open(self, first: Codes, last: Codes) -> Mask:
        return self._matching.is_open(first, last) if self._matching else np.zeros(len(first), bool)

    def _quantiles(
        self,
        rows: Curves,
        levels: Floats,
        move: Callable[[Matching, Floats], Floats] | None = None,
        drawn: tuple[np.random.Generator, Mask] | None = None,
    ) -> Floats:
        """Return each row's quantiles, one column a row, at `levels` of shape (k, 1) or (k, n).

        `move` adds doubt about the margin. `drawn` draws the corrections of the rows it marks.
        """
        banded = rows.band >= 0
        inputs = np.maximum(rows.band, 0), rows.mean, rows.scale, rows.residual
        moments = np.array(self._refinement.moments(*inputs))
        if drawn:
            moments = np.where(drawn[1], self._refinement.moments(*inputs, drawn[0]), moments)
        mean, scale = np.where(banded, moments, [rows.mean, rows.scale])
        bounds = np.array([rows.lower, rows.upper])
        ends = self._warp.forward(bounds)
        # The shapes leave the edges in place, but move any other bound.
        cuts, loose = ends, ~np.isin(bounds, self._cells.edges) & np.isfinite(bounds)
        if loose.any():
            moved = np.where(banded, self._shape.backward(*ends), self._whole_shape.backward(*ends))
            cuts = np.where(loose, moved, ends)
        latent = truncated.scaled_quantile(levels, mean, scale, *cuts)
        if move and self._matching:
            latent = move(self._matching, latent)
        warped = self._shape.forward(latent)
        warped[:, ~banded] = self._whole_shape.forward(latent[:, ~banded])
        if self._matching:
            warped = self._matching.rein_in(warped, *ends)
        if self._lattice:
            return self._lattice.snap(self._warp.backward(warped), *bounds)
        return self._heaps.backward(warped)
