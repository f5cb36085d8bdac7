"""Recover values from their bands, with a whole distribution for each row."""

from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.special import ndtr
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from uncoarsen.bands.baselines import ExactRowsScoreMixin
from uncoarsen.bands.bounds import BoundedRows, read_rows
from uncoarsen.bands.designs import check_weights
from uncoarsen.bands.edges import Bands
from uncoarsen.bands.recovery.grid import common_bands, span
from uncoarsen.bands.recovery.lattice import choose_lattice
from uncoarsen.bands.recovery.margin import WORTH
from uncoarsen.bands.recovery.matching import Matching
from uncoarsen.bands.recovery.rows import RowEncoder
from uncoarsen.bands.recovery.screening import restating_columns, untypical_rows
from uncoarsen.bands.recovery.shape import GOLDEN
from uncoarsen.bands.recovery.steps import Curves, Placed, RecoverySteps
from uncoarsen.bands.recovery.tails import flat_ends
from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_fraction, check_integer
from uncoarsen.core.estimators import FrameInputMixin, record_features
from uncoarsen.core.notices import notify
from uncoarsen.core.threads import one_thread_if_small
from uncoarsen.core.words import counted

# Levels that crowd towards 0 and 1, where a long tail holds much of the mean.
_CELLS = (1 - np.cos(np.linspace(0, np.pi, 41))) / 2
_LEVELS, _WEIGHTS = (_CELLS[1:] + _CELLS[:-1]) / 2, np.diff(_CELLS)


def _generator(random_state: Any) -> np.random.Generator:
    if isinstance(random_state, np.random.Generator):
        return random_state
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))


class BandRecovery(FrameInputMixin, RecoverySteps, ExactRowsScoreMixin, BaseEstimator):
    """Estimate values from their bands, their features and any exact rows.

    The bands' shares say how the values are spread, and learners rank each row among the others
    by its features. Any exact rows then correct the shape inside each band and calibrate the
    intervals. Estimates, intervals and draws come from one distribution a row, inside its band.

    A NaN code is a band from the lowest edge to the highest. A training row is predicted by
    learners that did not see it, so an exact row gets an estimate, not its own value back.

    Parameters
    ----------
    bands : Bands, optional
        The edges that the codes in `band_column` refer to. Labels need none, and nor do `bounds`.
    band_column : str, default="band"
        The column of `X` that holds the band codes, or labels that `Bands.from_labels` reads.
    bounds : pair of str, optional
        Two columns of `X` with each row's own lower and upper bound. NaN or infinity opens an
        end, and equal bounds make a row exact.
    whole : bool, optional
        Whether the values are whole numbers. By default they are if labels such as "1-2" and "3-4",
        or the exact rows, show it. Whole `bounds` both count as inside.
    random_state : int, optional
        Seed of the folds, the trees and the draws.

    Attributes
    ----------
    notes_ : list of str
        What this fit assumes, in plain sentences, and then the warnings that it gave.
    n_exact_ : int
        The number of exact rows that it learnt from.
    held_out_median_ : ndarray
        `predict_from_features` for each training row, by learners that did not see that very row.
        It is NaN for a row that the fit left out.

    Examples
    --------
    >>> import pandas as pd
    >>> rng = np.random.default_rng(0)
    >>> x = rng.uniform(-2, 2, size=500)
    >>> y = x**2 + rng.normal(scale=0.2, size=500)
    >>> bands = Bands([-np.inf, 1, 2.5, np.inf])
    >>> X = pd.DataFrame({"x": x, "band": bands.assign(y)})
    >>> model = BandRecovery(bands, random_state=0).fit(X, np.where(np.arange(500) < 50, y, np.nan))
    >>> bool(np.mean((model.predict(X) - y) ** 2) < 0.08)
    True
    >>> model.predict_interval(X).shape, model.sample(X, 20).shape
    ((500, 2), (500, 20))
    """

    def __init__(
        self,
        bands: Bands | None = None,
        *,
        band_column: str = "band",
        bounds: tuple[Any, Any] | None = None,
        whole: bool | None = None,
        random_state: Any = None,
    ) -> None:
        self.bands = bands
        self.band_column = band_column
        self.bounds = bounds
        self.whole = whole
        self.random_state = random_state

    @one_thread_if_small
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn from the bands of all rows and the values of the exact ones.

        Parameters
        ----------
        X : DataFrame
            Features, and band codes or bounds.
        y : array-like, optional
            Exact values, with NaN where only the band is known.
        sample_weight : array-like, optional
            Survey weights. Only their ratios matter, and a row of weight 0 is left out.
        """
        rows = self._rows(X, self.bands)
        values, weights = rows.exact_values(y), check_weights(sample_weight, len(rows.lower))
        exact = ~np.isnan(values)
        bounded = np.isfinite(rows.lower) | np.isfinite(rows.upper)
        bounded &= rows.bands is None or ~np.isnan(rows.codes)
        known = (exact | bounded) & (weights > 0)
        if not known.any():
            raise ValueError(
                "No row has an exact value or a band with a finite edge, so there is nothing to "
                "learn from. Check the band codes and the edges."
            )
        tops = np.where(
            bool(self.whole) & (rows.lower < rows.upper), np.ceil(rows.upper), rows.upper
        )
        bands = rows.bands or common_bands(rows.lower[known], tops[known], values[known])
        first, last = span(bands.edges, rows.lower, rows.upper)
        exact &= known
        first[exact] = last[exact] = bands.assign(values[exact])
        codes = np.where(first == last, first, np.nan)
        aside, notices = untypical_rows(bands, codes[known], values[known])
        known[known] = ~aside
        told = bounded & (rows.lower < rows.upper)
        restating = restating_columns(rows.features[told], rows.lower[told], rows.upper[told])
        notices += restating.values()

        rng = _generator(self.random_state)
        order = rng.permutation(np.flatnonzero(known))
        self._encoder, self._common = RowEncoder(rows.features, restating), bands
        whole = (rows.whole or None) if self.whole is None else self.whole
        self._lattice = choose_lattice(values[exact & known], bands, whole)
        self._cells = Bands(self._lattice.edges) if self._lattice else bands
        placed = Placed(*(field[order] for field in self._place(rows)))
        weights = weights[order] / weights[order].mean()
        self.held_out_median_ = np.full(len(values), np.nan)
        self.held_out_median_[order] = self._learn(
            placed, first[order], values[order], weights, rng
        )
        self._seed = int(rng.integers(2**31))
        record_features(self, X)
        self.n_exact_ = int(exact[known].sum())
        self.notes_ = [*self._assumptions(first[exact & known]), *notices]
        for notice in notices:
            notify(notice)
        return self

    def _assumptions(self, exact_bands: Any) -> list[str]:
        """Say where the shape inside the bands comes from, and how categories are treated."""
        seen = np.bincount(exact_bands, minlength=len(self._common))
        notes = [
            f"The shape inside {label} is that of real variables with such shares, corrected by "
            f"{counted(rows, 'exact row')}."
            for label, rows in zip(self._common.labels, seen.tolist(), strict=True)
        ]
        if self._lattice:
            notes.append(f"Intervals and draws come in steps of {self._lattice.step:.6g}.")
        return notes + [
            f"Column {name!r} has {len(levels):,} categories, each with a shrunken effect."
            for name, levels in self._encoder.categories.items()
        ]

    def _rows(self, X: Any, bands: Bands | None) -> BoundedRows:
        rows = read_rows(X, bands, self.band_column, self.bounds)
        if not self.whole or rows.bands:
            return rows
        # A band of whole numbers reaches past the last of them, and short of the next.
        return replace(
            rows, upper=np.where(rows.lower < rows.upper, np.floor(rows.upper) + 0.5, rows.upper)
        )

    def _place(self, rows: BoundedRows) -> Placed:
        """Encode `rows`, and find their bands and their bounds among the model's edges."""
        edges, cells = self._common.edges, self._cells.edges
        missing = (
            np.isnan(rows.codes) if rows.bands else np.isinf(rows.lower) & np.isinf(rows.upper)
        )
        lower, upper = np.where(missing, edges[[[0], [-1]]], [rows.lower, rows.upper])
        first, last = span(edges, lower, upper)
        own = self._lattice.widen(lower, upper) if self._lattice else (lower, upper)
        return Placed(
            self._encoder.transform(rows.features),
            self._encoder.levels(rows.features),
            np.where((first == last) & ~missing, first, -1),
            np.where(lower == edges[first], cells[first], own[0]),
            np.where(upper == edges[last + 1], cells[last + 1], own[1]),
            missing,
        )

    @one_thread_if_small
    def _read(self, X: Any) -> tuple[BoundedRows, Curves]:
        check_is_fitted(self, "notes_")
        rows = self._rows(X, None if self.bounds else self._common)
        return rows, self._curves(self._place(rows))

    def predict(self, X: Any) -> Floats:
        """Return each row's mean, given its features and its band."""
        rows, curves = self._read(X)
        means = np.empty(len(curves.mean))
        for start in range(0, len(means), 8192):
            block = slice(start, start + 8192)
            part = Curves._make(field[block] for field in curves)
            means[block] = _WEIGHTS @ self._quantiles(part, _LEVELS[:, None])
        return rows.keep_inside(means)

    def predict_from_features(self, X: Any) -> Floats:
        """Return each new row's median given its features alone, which may lie outside its band.

        A row counts as new even if a training row has the same features, so it gets all that this
        twin told of their category. For the training rows themselves, use ``held_out_median_``.
        """
        placed = self._place(self._read(X)[0])
        effects = np.zeros((len(placed.design), 2))
        if self._effects:
            effects = self._effects.predict(placed.levels)
        return self._medians(*self._location.moments(self._location.scores(placed.design), effects))

    def predict_interval(self, X: Any, level: float = 0.95) -> Floats:
        """Return each row's central interval for a new value, inside its band, as shape (n, 2).

        The exact rows calibrate it. With few of them it errs on the wide side.
        """
        tail = (1 - check_fraction(level, "level")) / 2
        rows, curves = self._read(X)
        tails = np.where(
            curves.missing, self._whole_tails.calibrate(tail), self._band_tails.calibrate(tail)
        )
        levels = np.array([tails, np.full(len(tails), 0.5), 1 - tails])
        low, _, high = self._quantiles(curves, levels, partial(Matching.widen, tail=tail))
        first, last = span(self._cells.edges, curves.lower, curves.upper)
        before = np.r_[0, np.cumsum(self._exact_rows)]
        assumed = ~curves.missing & ~self._is_open(first, last)
        seen = np.where(assumed, before[last + 1] - before[first], np.inf)
        flat = flat_ends(
            self._warp.forward(curves.lower), self._warp.forward(curves.upper), seen, tail
        )
        flat = self._warp.backward(flat)
        ends = np.array([np.fmin(low, flat[0]), np.fmax(high, flat[1])])
        if self._lattice:
            ends = self._lattice.snap(ends, curves.lower, curves.upper)
            ends += self._lattice.rounding * np.c_[[-1, 1]]
        return rows.keep_inside(ends.T)

    def sample(self, X: Any, n_draws: int = 1, *, random_state: Any = None) -> Floats:
        """Draw values inside each row's band, as shape (n, n_draws), for multiple imputation.

        Each column first draws the model's parameters and each band's curve, so the columns
        differ by what is unknown about the model as well as by noise. Put the exact rows' own
        values back before analysis.

        Parameters
        ----------
        X : DataFrame
            Features, and band codes or bounds.
        n_draws : int, default=1
            The number of completed columns.
        random_state : int, optional
            Seed of the draws. By default a fitted model gives the same draws each time.
        """
        check_integer(n_draws, "n_draws")
        rows, curves = self._read(X)
        rng = _generator(self._seed if random_state is None else random_state)
        first, last = span(self._cells.edges, curves.lower, curves.upper)
        # An open band has doubt of its own, and a long tail would magnify any more.
        closed, worth = ~self._is_open(first, last), self._exact_rows + WORTH
        tails = rng.random(2) if self._matching else np.zeros(2)
        draws = np.empty((len(first), n_draws))
        for column in draws.T:
            drawn = curves._replace(
                mean=curves.mean + self._location.linear.error(curves.design, rng),
                scale=curves.scale * np.exp(closed * self._location.scale_error * rng.normal()),
            )
            # A band's shape is known as well as the mean and spread of this many normal values.
            errors = rng.normal(size=(2, len(worth))) / np.sqrt(worth)
            shift, stretch = errors[:, first] * (closed & ~curves.missing)
            levels = ndtr(shift + np.exp(stretch / np.sqrt(2)) * rng.normal(size=len(first)))
            # Irrational steps spread even a few columns evenly over the plausible tails.
            tails = (tails + [GOLDEN, np.sqrt(2)]) % 1
            move = partial(Matching.disturb, levels=tails)
            column[:] = self._quantiles(drawn, levels[None, :], move, (rng, closed))[0]
        return rows.keep_inside(draws)
