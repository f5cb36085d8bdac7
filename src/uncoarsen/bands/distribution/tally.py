"""Rows counted into bands, also where their bounds overlap."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from uncoarsen.bands.distribution.steadying import blend, fit_line, shares_from, steady
from uncoarsen.core.arrays import Floats

# Overlapping answers are shared out by EM: first along a smooth curve, which settles what the
# answers leave open, and then by the answers themselves, with the curve worth a few people.
_CURVE_STEPS, _FREE_STEPS, _CURVE_PEOPLE = 40, 100, 10.0
_MOST_EDGES = 40
_PARTS = 8  # A bound inside a band is moved outwards to a multiple of one such part of the band.


def common_edges(bounds: Floats) -> Floats:
    """Return the distinct `bounds`, or if they are many, some that crowd towards the ends."""
    edges = np.unique(bounds)
    if len(edges) <= _MOST_EDGES:
        return edges
    levels = (1 - np.cos(np.linspace(0, np.pi, _MOST_EDGES * 2 // 3))) / 2
    inner = np.quantile(bounds[np.isfinite(bounds)], levels, method="nearest")
    return np.unique(np.r_[edges[0], inner, edges[-1]])


class Tally:
    """Each group's distinct answers, and the part of each band that they cover.

    Parameters
    ----------
    edges : ndarray
    low, high, weights, group : ndarray
        Each row's bounds, its share of its group, and that group's number.
    n_groups : int

    Attributes
    ----------
    answer : ndarray of int
        Each row's distinct answer.
    overlapping : bool
        Whether some answer reaches into several bands.
    """

    def __init__(
        self,
        edges: Floats,
        low: Floats,
        high: Floats,
        weights: Floats,
        group: NDArray[np.intp],
        n_groups: int,
    ) -> None:
        self.edges, self.shape = edges, (n_groups, len(edges) - 1)
        finite, most = np.flatnonzero(np.isfinite(edges)), _PARTS * (len(edges) - 1)
        start = np.floor(_PARTS * np.interp(low, edges[finite], finite, left=0)).clip(0, most - 1)
        stop = np.ceil(_PARTS * np.interp(high, edges[finite], finite, right=most)).clip(1, most)
        keys = (group * most + start.astype(int)) * most + np.maximum(stop - 1, start).astype(int)
        keys, self.answer = np.unique(keys, return_inverse=True)
        self._shares = np.bincount(self.answer, weights, len(keys))
        spans, which = np.unique(keys % most**2, return_inverse=True)
        ends = np.array([spans // most, spans % most + 1])[..., None] / _PARTS
        parts = np.diff(np.clip(ends - np.arange(self.shape[1]), 0, 1), axis=0)[0]
        cover = sparse.csr_array(parts)[which]
        reach = np.diff(cover.indptr)
        columns = cover.indices + np.repeat(keys // most**2 * self.shape[1], reach)
        self._cover = sparse.csr_array(
            (cover.data, columns, cover.indptr), (len(keys), n_groups * self.shape[1])
        )
        self.overlapping = bool((reach > 1).any())

    def spread(self, guide: Floats) -> Floats:
        """Share each answer among its bands in proportion to `guide`, as (groups, bands)."""
        rates = self._shares / (self._cover @ guide.ravel())
        return guide * (self._cover.T @ rates).reshape(self.shape)

    def average(self, guide: Floats, by_band: Floats) -> Floats:
        """Return each row's mean, over its bands, of something known for each group and band."""
        sums, mass = (self._cover @ (guide * x).ravel() for x in (by_band, 1.0))
        return np.asarray(sums / mass)[self.answer]

    def guide(self, sizes: Floats, exact: Floats | float = 0.0) -> Floats:
        """Return shares under which `spread` is consistent, given what `exact` rows add to each."""
        usual = _usual_shares(self.edges)
        guide = np.tile(usual, (self.shape[0], 1))
        for step in range(self.overlapping * (_CURVE_STEPS + _FREE_STEPS)):
            shares = self.spread(guide) + exact + 1e-12 * usual
            shares /= shares.sum(axis=1, keepdims=True)
            guide = fit_line(shares, sizes, usual)
            if step >= _CURVE_STEPS:
                steadied = steady(shares, sizes).shares if len(sizes) > 1 else shares
                guide = blend(steadied, sizes, guide, _CURVE_PEOPLE)
        return guide


def _usual_shares(edges: Floats) -> Floats:
    """Return the shares of a logistic curve that spans these edges, in logs if there is a floor."""
    x = edges[1:-1] if np.isinf(edges[0]) else np.log(edges[1:-1] - edges[0])
    return shares_from(1.5 * (x - x.mean()) / (x.std() or 1)) if len(x) else np.ones(1)
