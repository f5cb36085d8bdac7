"""The distribution of each group, from its answers and any means that are known."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from uncoarsen.bands.distribution import Curves, Distribution
from uncoarsen.bands.distribution.tally import Tally
from uncoarsen.bands.summaries.answers import Answers
from uncoarsen.bands.summaries.mixture import Mixture, Points
from uncoarsen.core.arrays import Floats

# Curves are drawn for so many bands at a time, which stay in the processor's cache.
_BLOCK = 8000
# Beside chance, this much in logs is unknown of how a wide answer divides among its bands.
_DIVISION_DOUBT = 0.15


class Fit:
    """Every group's distribution, with each row inside its bounds.

    Parameters
    ----------
    answers : Answers
    sizes : ndarray of shape (groups,), optional
        The number of people counted in each group; by default its weight. If the counts are more
        ragged than that many independent answers would be, the sizes are scaled down.
    known_means : ndarray of shape (groups,), optional
    band_means : ndarray of shape (rows,), optional
        The mean of each group, and of each row's people, or NaN where it is not known.

    Attributes
    ----------
    answers : Answers
        With one open band above `one_sided`, unless that is None; see `overlaps`.
    distribution : Distribution
    centre : Mixture
        The best guess.
    """

    def __init__(
        self,
        answers: Answers,
        sizes: Floats | None = None,
        known_means: Floats | None = None,
        band_means: Floats | None = None,
    ) -> None:
        self.answers, self.one_sided = answers.merged()
        answers, self.edges = self.answers, self.answers.bands()
        sizes, group, share = (
            answers.totals if sizes is None else sizes,
            answers.group,
            answers.share,
        )
        self._banded = banded = np.isnan(answers.value)
        bounds = answers.low[banded], answers.high[banded]
        self.tally = Tally(self.edges, *bounds, share[banded], group[banded], len(sizes))
        band = answers.exact_bands(self.edges)
        exact, rows = np.zeros(self.tally.shape), band >= 0
        np.add.at(exact, (group[rows], band[rows]), share[rows])
        self._guide = self.tally.guide(sizes, exact)
        self.shares = self.tally.spread(self._guide)
        counts = self.shares + exact + 1e-12
        form = {"whole": answers.whole, "closed": answers.closed}
        self.distribution = Distribution.fit(self.edges, counts, sizes * counts.sum(axis=1), **form)  # type: ignore[arg-type]
        if rows.any():
            seen = band[rows], answers.value[rows], answers.weight[rows], group[rows]
            self.distribution = self.distribution.refined(*seen)

        self.exact_total = answers.mean(np.nan_to_num(answers.value))
        self.known_means = np.full(len(sizes), np.nan) if known_means is None else known_means
        self.band_means = np.full(self.tally.shape, np.nan)
        if band_means is not None:
            rows = banded & ~np.isnan(band_means) & (share > 0)
            at = group[rows], np.searchsorted(self.edges[1:-1], answers.low[rows], "right")
            sums, mass = np.zeros((2, *self.tally.shape))
            np.add.at(sums, at, (share * band_means)[rows])
            np.add.at(mass, at, share[rows])
            np.divide(sums, mass, out=self.band_means, where=mass > 0)
        rows = ~banded & (share > 0)
        self._exact = Points.of(answers.value[rows], share[rows], group[rows], len(sizes))
        self.centre = self._mixture(self.distribution.centre(), self.shares, slice(None))

    def _mixture(self, curves: Curves, shares: Floats, groups: slice) -> Mixture:
        means, band_means = (self.known_means - self.exact_total)[groups], self.band_means[groups]
        if not (np.isnan(means).all() and np.isnan(band_means).all()):
            curves = self.distribution.meeting(curves, band_means, shares, means, groups)
        return Mixture(self.edges, curves, shares, self._exact, groups)

    def draws(self, n_draws: int) -> Iterator[Mixture]:
        """Yield plausible distributions of a few groups at a time, the same ones at every call."""
        shares, (n_groups, n_bands) = self.shares, self.shares.shape
        if self.tally.overlapping:
            deviation = np.sqrt(_DIVISION_DOUBT**2 + 1 / np.maximum(self.distribution.people, 1))
            noise = np.random.default_rng(0).normal(0, deviation, (n_draws, n_groups, n_bands))
            shares = np.array([self.tally.spread(self._guide * np.exp(each)) for each in noise])
        step = max(_BLOCK // (n_draws * n_bands), 1)
        for start in range(0, n_groups, step):
            groups = slice(start, start + step)
            yield self._mixture(
                self.distribution.draw(n_draws, 0, groups), shares[..., groups, :], groups
            )

    def by_row(self, by_band: Floats, exact: np.ndarray) -> Floats:
        """Return for each row its bands' mean of `by_band`, or its entry of `exact` if it is."""
        found = np.array(exact, dtype=float)
        found[self._banded] = self.tally.average(self._guide, by_band)
        return found

    @property
    def alone(self) -> NDArray[np.bool_]:
        """Whether each group lies wholly in one band, and no mean says where in it."""
        lone = (self.shares > 1 - 1e-9) & np.isnan(self.band_means)
        return np.asarray(lone.any(axis=1) & np.isnan(self.known_means))
