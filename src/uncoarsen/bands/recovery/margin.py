"""The distribution of the values over all rows, from the bands' shares. Features play no part."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from uncoarsen.bands.designs import effective_rows
from uncoarsen.bands.distribution import RANKS, Curves, Distribution
from uncoarsen.bands.distribution.steadying import without_spikes
from uncoarsen.bands.distribution.tally import Tally
from uncoarsen.bands.recovery.curves import Curve
from uncoarsen.core.arrays import Floats

# Normal scores at which a band's quantiles are kept. One value in 10,000 lies beyond each end.
SCORES = np.linspace(-3.7, 3.7, 75)

_KEPT = 128  # Curves that stand for all the plausible ones
_BEYOND = 3.2  # Past this score the best guess is drawn out, so that it holds the plausible curves.
_HEAP_LEVEL = 0.85  # An interval reaches a heap on an edge as large as that of this many curves.
# The learned shape of a band counts for this many exact rows. An open band's rows have already set
# its length, so it takes more to reshape it.
WORTH, TAIL_WORTH = 10.0, 50.0


class Margin:
    """The shared `Distribution`, tabulated at `SCORES` as curves that never stop rising.

    `bounds` and `codes` are the rows', and `values` is NaN where a row is not exact. If the values
    are `whole` numbers, the edges lie halfway between two.

    Attributes
    ----------
    quantiles : ndarray of shape (bands, scores)
        The best guess.
    plausible : ndarray of shape (bands, curves, scores)
        Other curves that could be the truth, the one with the shortest tail first.
    crowded : ndarray of shape (bands, 2)
        The values up to which, and from which, people may well be heaped on the band's edge.
    open : ndarray of bool
        Which bands are open, or have a far edge so distant that they are as good as open.
    """

    def __init__(
        self,
        edges: Floats,
        bounds: tuple[Floats, Floats],
        codes: NDArray[np.intp],
        values: Floats,
        weights: Floats,
        closed: str,
        whole: bool,
    ) -> None:
        size, exact = np.array([effective_rows(weights)]), ~np.isnan(values)
        tally = Tally(edges, *bounds, weights / weights.sum(), np.zeros(len(weights), int), 1)
        shares = tally.spread(tally.guide(size))
        form = {"whole": whole, "closed": "left" if whole else closed, "population": True}
        self._edges, self._shares = edges, (size * shares[0] + 0.5) / (size + shares.size / 2)
        # A lowest band that is empty, or "No income", says nothing of the others, and is left flat.
        spike = without_spikes(edges, shares + 1e-9)[0, 0] < shares[0, 0] / 4
        skip = int(len(edges) > 3 and np.isfinite(edges[0]) and (spike or not shares[0, 0]))
        counts, rows = size * shares[:, skip:], exact & (codes >= skip)
        found = Distribution.fit(edges[skip:] + whole / 2, counts, **form)  # type: ignore[arg-type]
        if rows.any():
            found = found.refined(codes[rows] - skip, values[rows], weights[rows])
        drawn = found.draw(_KEPT, 0)
        curves = [found.centre(), *(drawn[at] for at in np.argsort(drawn.means[:, 0, -1]))]
        flat = [np.interp(ndtr(SCORES), [0, 1], edges[:2])] if skip else []
        tables = np.array([[*flat, *_tabulate(each)] for each in curves])
        self.quantiles, others = tables[0], tables[1:]
        on_edge = np.array([(others == end[:, None]).sum(axis=-1) for end in _pairs(edges)])
        least, most = np.quantile(others, [0.02, 0.98], axis=0)
        ends = np.where(SCORES < 0, *np.sort([least, most, self.quantiles], axis=0)[[0, -1]])
        out = np.maximum(np.abs(SCORES) - _BEYOND, 0) / (SCORES[-1] - _BEYOND)
        self.quantiles += out**2 * (ends - self.quantiles)
        # A heap must rise a little, and lie just inside its band, for the curve to be undone.
        low, high = np.where(np.isinf(_pairs(edges)), self.quantiles.T[[0, -1]], _pairs(edges))
        line = np.linspace(low, high, len(SCORES) + 2)[1:-1].T
        self.quantiles += 1e-6 * (line - self.quantiles)

        widths = np.diff(edges)
        self.open = np.ptp(self.quantiles[:, np.abs(SCORES) < 2.5], axis=1) < widths / 3
        self.open[1:-1] = False
        worth = np.where(self.open, TAIL_WORTH, WORTH)
        left = np.sqrt(worth / (worth + np.bincount(codes[exact], minlength=len(widths))))
        self.plausible = (self.quantiles + left[:, None] * (others - self.quantiles)).swapaxes(0, 1)
        # Exact rows show their own heaps.
        shares_on_edge = np.r_[0, ndtr(SCORES)][
            np.quantile(on_edge, _HEAP_LEVEL, axis=1).astype(int)
        ]
        scores = ndtri(shares_on_edge * left**2).T * [1, -1]
        self.crowded = np.array(
            [
                np.interp(at, SCORES, own, -np.inf, np.inf)
                for at, own in zip(scores, self.quantiles, strict=True)
            ]
        )

    def normal_scores(self) -> Curve:
        """Return the map under which these values are standard normal."""
        below = np.clip(np.r_[0, np.cumsum(self._shares)], 1e-12, 1 - 1e-12)
        scores = ndtri(below[:-1, None] + np.diff(below)[:, None] * ndtr(SCORES))
        ends = np.where(np.isinf(self._edges), self._edges, ndtri(below))
        return Curve.through(self._edges, self.quantiles, ends, scores)


def _pairs(edges: Floats) -> Floats:
    return np.array([edges[:-1], edges[1:]])


def _tabulate(curves: Curves) -> Floats:
    """Return each band's values at `SCORES`, with a whole number spread evenly over its unit."""
    rows = []
    for band, values in enumerate(curves.values[0]):
        ranks = RANKS
        if curves.whole:
            steps = np.union1d(values, values + 1)
            ranks, values = curves.cdf(band, steps), steps - 0.5
        rows.append(np.interp(ndtr(SCORES), ranks, values))
    return np.array(rows)
