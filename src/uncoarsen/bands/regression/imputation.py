"""Impute a formula's banded columns together.

Two questions are kept apart. *Which values does a band hold?* The shared distribution says, and
each completed data set takes a draw of its own from it. *Who ranks where among them?* A chain of
regressions on normal scores says: each banded predictor on the other predictors, then the outcome
on every column of the formula's design matrix. A predictor's rank is drawn given the outcome
through that last regression, so its squares, logarithms and interactions keep their effects
(Bartlett, Seaman, White and Carpenter, 2015).
"""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg import orth
from scipy.special import ndtr, ndtri
from scipy.stats import differential_entropy, norm

from uncoarsen.bands import truncated
from uncoarsen.bands.designs import effective_rows
from uncoarsen.bands.distribution import Curves, Distribution
from uncoarsen.bands.edges import Bands
from uncoarsen.bands.interval.censored import CensoredNormal, covariance_root
from uncoarsen.bands.interval.identification import independent_columns
from uncoarsen.bands.regression.formula import Matrices
from uncoarsen.core.arrays import Floats

_WARM_UP = 12  # Rounds of the chain before the first data set
_PROPOSALS = 2  # New ranks that each row of a predictor is offered in a round
# Prior standard deviations, in units of the noise, of a standardised column's effect: for the
# formula's own terms, and for the bends that we add to them.
_OWN, _ADDED = 10.0, 0.15
_SPREAD = 0.2  # The same for the log of the noise's size
# Bands show how a variable bears on the ranks between them, and inside one it may differ. This is
# the standard deviation of that difference, as a correlation. It does not shrink with more rows.
_MISFIT = 0.07
_CANDIDATES = 4  # Curves that are drawn for each one that is used
# No formula is exactly true, so its fit counts for only this many rows in choosing among curves.
_TRUST = 20


@dataclass
class BandedColumn:
    """A column of which some rows are known only by their band.

    Attributes
    ----------
    bands, codes : Bands and ndarray of int
    known : ndarray
        The value of each row that has only one possible, and NaN elsewhere.
    exact : ndarray of bool
        Which of those were measured, and so say something of their band's shape.
    whole : bool
    positive : bool
        Whether the lowest edge itself is ruled out, as 0 is by a logarithm.
    """

    bands: Bands
    codes: NDArray[np.intp]
    known: Floats
    exact: NDArray[np.bool_]
    whole: bool
    positive: bool = False

    @property
    def open_bands(self) -> list[int]:
        """The end bands in which some row has no limit but 0, or none."""
        edges = self.bands.edges
        ends = [0] * (edges[0] in (0, -np.inf)) + [len(edges) - 2] * bool(np.isinf(edges[-1]))
        return [code for code in ends if np.isnan(self.known[self.codes == code]).any()]

    def distribution(self, weights: Floats) -> Distribution:
        """Fit the shared distribution."""
        counts = np.bincount(self.codes, weights, len(self.bands))
        size = np.array([effective_rows(weights)])
        found = Distribution.fit(
            self.bands.edges,
            counts,
            size,
            whole=self.whole,
            closed=self.bands.closed,
            population=True,
        )
        if self.exact.any():
            found = found.refined(
                self.codes[self.exact], self.known[self.exact], weights[self.exact]
            )
        return found

    def values(self, curves: Curves, ranks: Floats) -> Floats:
        """Return each row's value, given its rank inside its band."""
        if self.positive:
            floor, top = self.bands.edges[:2]
            heap = curves.cdf(0, floor + 1e-9 * (top - floor))
            ranks = np.where(self.codes == 0, heap + (1 - heap) * np.maximum(ranks, 1e-6), ranks)
        return np.where(np.isnan(self.known), curves.quantile(self.codes, ranks), self.known)


def _shares(values: Any, weights: Floats) -> tuple[Floats, Floats]:
    """Return the share of the weight below each row's value, and that up to and including it."""
    place = np.unique(values, return_inverse=True)[1]
    below = np.r_[0, np.cumsum(np.bincount(place, weights))]
    return below[place] / below[-1], below[place + 1] / below[-1]


def _scores(values: Any, weights: Floats) -> Floats:
    return np.asarray(ndtri(np.clip(np.mean(_shares(values, weights), axis=0), 1e-9, 1 - 1e-9)))


def _bent(scores: list[Floats]) -> list[Floats]:
    return [*scores, *((score**2 - 1) / np.sqrt(2) for score in scores)]


@dataclass
class _Link:
    """One regression of the chain: a column's normal score, which lies between two bounds."""

    name: str
    below: Floats
    above: Floats
    score: Floats = field(init=False)
    best: Floats | None = None
    drawn: Floats = field(init=False)

    def __post_init__(self) -> None:
        self.low, self.high = ndtri(self.below), ndtri(self.above)
        self.score = ndtri(np.clip((self.below + self.above) / 2, 1e-9, 1 - 1e-9))

    def refit(
        self, columns: Floats, spread: Floats, prior: Floats, weights: Floats, rng: Any
    ) -> None:
        """Draw the parameters, given the bounds alone."""
        p, q = columns.shape[1], spread.shape[1]
        # Between open bounds only, the noise has no size of its own, and is held at 1.
        held = 1e-2 if np.isfinite(self.high - self.low).any() else 1e4
        precision = np.r_[prior**-2, held, np.full(q, _SPREAD**-2)]
        centre = np.r_[np.zeros(p), 1.0, np.zeros(q)]
        problem = CensoredNormal(self.low, self.high, columns, spread, weights)
        start = centre if self.best is None else self.best
        found = problem.maximise(start, precision, centre, tol=0.1, settled=0.1)
        self.best = found.theta
        self.drawn = self.best + covariance_root(found.information) @ rng.normal(size=p + 1 + q)
        self.drawn[p] = max(self.drawn[p], self.best[p] / 4)

    def moments(self, columns: Floats, spread: Floats) -> tuple[Floats, Floats]:
        """Return each row's mean and standard deviation."""
        p = columns.shape[1]
        slopes, tau, delta = self.drawn[:p], self.drawn[p], self.drawn[p + 1 :]
        return columns @ slopes / tau, np.exp(spread @ delta) / tau

    def propose(self, mean: Floats, scale: Floats, rng: Any) -> Floats:
        """Draw scores inside the bounds."""
        return truncated.scaled_quantile(rng.random(len(mean)), mean, scale, self.low, self.high)

    def ranks(self, score: Floats) -> Floats:
        """Return where scores lie between the bounds, from 0 to 1."""
        return np.asarray((ndtr(score) - self.below) / np.maximum(self.above - self.below, 1e-12))


class Chain:
    """A Markov chain over the ranks of the banded columns inside their bands.

    Parameters
    ----------
    matrices : Matrices
    values : dict
        Every column of the formula, with a first guess for the banded ones.
    banded : dict of BandedColumn
    centres : dict of Curves
        The best guess at each banded column's distribution.
    weights : ndarray
    rng : Generator
    """

    def __init__(
        self,
        matrices: Matrices,
        values: Mapping[str, Any],
        banded: Mapping[str, BandedColumn],
        centres: Mapping[str, Curves],
        weights: Floats,
        rng: np.random.Generator,
    ) -> None:
        self.matrices, self.values, self.banded = matrices, dict(values), banded
        self.centres, self.rng = centres, rng
        self.weights = weights * effective_rows(weights) / weights.sum()
        right = matrices.formula.right
        left = [name for name in matrices.formula.left if name not in right]
        self.predictors = [self._link(name) for name in right if name in banded]
        self.links = self.predictors + [self._link(name) for name in left]

        y, design = matrices(values)
        self._centre, self._size = design.mean(axis=0), design.std(axis=0)
        self._size[self._size == 0] = 1
        design = (design - self._centre) / self._size
        self._fixed, self._fixed_prior = self._exact_columns(design[:, matrices.fixed])
        # The formula's own prediction, as a normal score, lets the outcome's score bend with it.
        root = np.sqrt(self.weights)
        self._basis = orth(np.column_stack([root, design[:, matrices.fixed] * root[:, None]]))
        self._slopes = np.linalg.lstsq(design * root[:, None], (y - y.mean()) * root)[0]
        levels = np.linspace(-2.5, 2.5, 21)
        knots, place = np.unique(
            np.quantile(design @ self._slopes, ndtr(levels)), return_inverse=True
        )
        self._knots = knots, np.bincount(place, levels) / np.bincount(place)
        if matrices.formula.left == left[:1] and left[0] not in banded and len(y) > 10:
            self._choose_scale(y)
        for _ in range(_WARM_UP):
            self._round()

    def _link(self, name: str) -> _Link:
        if name not in self.banded:
            return _Link(name, *_shares(self.values[name], self.weights))
        column = self.banded[name]
        below, above = _shares(column.codes, self.weights)
        at = np.flatnonzero(column.exact)
        ranks = self.centres[name].cdf(column.codes[at], column.known[at])
        below[at] = above[at] = below[at] + (above - below)[at] * np.clip(ranks, 1e-3, 1 - 1e-3)
        return _Link(name, below, above)

    def _choose_scale(self, y: Floats) -> None:
        """Try an exact outcome as it stands, and keep it so unless its scores are likelier."""
        scored, own = self.links[-1], copy(self.links[-1])
        own.score = (y - y.mean()) / y.std()
        own.low, own.high, self.links[-1] = own.score - 1e-4, own.score + 1e-4, own
        for _ in range(_WARM_UP):
            self._round()
        columns = self._columns(len(self.predictors), self.matrices(self.values)[1])[0]
        both = np.column_stack([y, scored.score])
        noise = (both - columns @ np.linalg.lstsq(columns, both)[0]).std(axis=0)
        with np.errstate(all="ignore"):
            # The entropies allow for the change of variable. Many ties make that of y infinite.
            change = differential_entropy(y, method="vasicek") - norm.entropy()
            if not np.log(noise[0] / noise[1]) < change:
                self.links[-1] = scored

    def _exact_columns(self, terms: Floats) -> tuple[Floats, Floats]:
        """Return what every regression is given, with priors: the exact terms and variables."""
        own, scores = [np.ones(len(terms)), *terms.T], []
        for name in self.matrices.formula.right:
            column = self.values[name]
            if isinstance(column.dtype, pd.CategoricalDtype):
                own += list(pd.get_dummies(column, drop_first=True).to_numpy(dtype=float).T)
            elif name not in self.banded:
                scores.append(_scores(column, self.weights))
        columns = np.column_stack([*own, *_bent(scores)])
        kept = independent_columns(columns.T @ columns)
        return columns[:, kept], np.where(np.arange(len(kept)) < len(own), _OWN, _ADDED)[kept]

    def _columns(self, at: int, design: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the columns of a link's mean and of its spread, and the former's priors."""
        scores = [link.score for link in self.links[:at]]
        own, added, spread = scores, _bent(scores)[len(scores) :], []
        if at >= len(self.predictors):
            design = (design - self._centre) / self._size
            spread = [np.interp(design @ self._slopes, *self._knots)]
            own, added = list(design[:, ~self.matrices.fixed].T), _bent([*scores, *spread])
        columns = np.vstack([self._fixed.T, *own, *added]).T
        prior = np.r_[self._fixed_prior, [_OWN] * len(own), [_ADDED] * len(added)]
        return columns, np.reshape(spread, (len(spread), len(design))).T, prior

    def _later(self, at: int) -> Floats:
        """Return each row's log-likelihood in the links after `at`."""
        design, total = self.matrices(self.values)[1], np.zeros(len(self.weights))
        for later, link in enumerate(self.links[at + 1 :], at + 1):
            mean, scale = link.moments(*self._columns(later, design)[:2])
            if link is self.links[-1] and later >= len(self.predictors):
                # Nothing rests on the last score, so only its bounds need be met.
                total += truncated.log_mass((link.low - mean) / scale, (link.high - mean) / scale)
            else:
                total += truncated.log_density((link.score - mean) / scale) - np.log(scale)
        return total

    def _set(self, link: _Link, score: Floats) -> None:
        link.score = score
        if link.name in self.banded:
            column, curves = self.banded[link.name], self.centres[link.name]
            self.values[link.name] = column.values(curves, link.ranks(score))

    def _round(self) -> None:
        design = self.matrices(self.values)[1]
        for at, link in enumerate(self.links):
            link.refit(*self._columns(at, design), self.weights, self.rng)
        for at, link in enumerate(self.links):
            if at == len(self.predictors):
                design = self.matrices(self.values)[1]
            moments = link.moments(*self._columns(at, design)[:2])
            if at >= len(self.predictors):
                self._set(link, link.propose(*moments, self.rng))
                continue
            # Metropolis and Hastings: a rank is proposed without the later links, and kept as
            # often as it suits them.
            likelihood = self._later(at)
            for _ in range(_PROPOSALS):
                before = link.score
                self._set(link, link.propose(*moments, self.rng))
                offered = self._later(at)
                taken = offered - likelihood > np.log(self.rng.random(len(before)))
                likelihood = np.where(taken, offered, likelihood)
                self._set(link, np.where(taken, link.score, before))

    def curves(self, name: str, distribution: Distribution, draws: int) -> Curves:
        """Draw a column's curves, favouring those with which the formula fits.

        Where it explains little, every curve fits alike. Where it explains nearly all, the other
        variables show how the values lie in their bands.
        """
        many = distribution.draw(draws * _CANDIDATES, int(self.rng.integers(2**31)))
        order = np.argsort(many.means[:, 0] @ distribution.shares[0])
        ranks = self._ranks(next(link for link in self.links if link.name == name))
        left = np.array(
            [self._unexplained({name: self.banded[name].values(many[at], ranks)}) for at in order]
        )
        reached = np.cumsum((left / left.min()) ** (-_TRUST / 2))
        # Even steps from the lightest curve to the heaviest make the seed matter less.
        chosen = np.searchsorted(reached / reached[-1], (np.arange(draws) + 0.5) / draws)
        return many[self.rng.permutation(order[chosen])]

    def _unexplained(self, changed: Mapping[str, Floats]) -> float:
        """Return 1 less the R-squared of the formula's linear fit."""
        y, design = self.matrices({**self.values, **changed})
        moving = ((design - self._centre) / self._size)[:, ~self.matrices.fixed]
        both = np.column_stack([moving, y - np.average(y, weights=self.weights)])
        both *= np.sqrt(self.weights)[:, None]
        if not np.isfinite(both).all():
            return 1.0
        explained = self._basis.T @ both
        rest = both.T @ both - explained.T @ explained
        left = rest[-1, -1] - rest[-1, :-1] @ np.linalg.pinv(rest[:-1, :-1]) @ rest[:-1, -1]
        return float(max(left / max(both[:, -1] @ both[:, -1], 1e-300), 1e-9))

    def __iter__(self) -> Iterator[dict[str, Floats]]:
        """Yield each banded column's ranks inside its bands, for one data set after another."""
        while True:
            self._round()
            yield {link.name: self._ranks(link) for link in self.links if link.name in self.banded}

    def _shaken(self, link: _Link) -> Floats:
        """Return a link's scores within their bands, each band's leaning a little its own way."""
        codes = self.banded[link.name].codes
        scores = [other.score for other in self.links if other is not link]
        others = np.vstack([self._fixed.T[self._fixed_prior == _OWN][1:], *scores]).T
        # Many columns share the misfit of a few, or their sum would shuffle the rows.
        size = _MISFIT * min(1, 2 / np.sqrt(max(others.shape[1], 1)))
        leanings = self.rng.normal(0, size, (codes.max() + 1, others.shape[1]))
        within = ndtri(np.clip(link.ranks(link.score), 1e-9, 1 - 1e-9))
        return np.asarray(within + (others * leanings[codes]).sum(axis=1))

    def _ranks(self, link: _Link) -> Floats:
        """Return a link's ranks for one data set.

        A predictor's stay as they are, since the outcome has had its say in them. An outcome's
        come from a normal curve alone, so they keep their order and are spread as a sample's are.
        """
        column, scores = self.banded[link.name], self._shaken(link)
        ranks = np.asarray(ndtr(scores))
        if link.name in self.matrices.formula.right:
            return ranks
        for code in np.unique(column.codes):
            rows = np.flatnonzero((column.codes == code) & np.isnan(column.known))
            rows = rows[np.argsort(scores[rows])]
            if len(rows):
                weights = np.r_[self.weights[rows], self.weights[rows].mean()]
                reached = np.cumsum(weights * self.rng.exponential(size=len(weights)))
                ranks[rows] = reached[:-1] / reached[-1]
        return ranks
