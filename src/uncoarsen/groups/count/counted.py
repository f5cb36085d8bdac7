"""Rows and counts, as the candidate models meet them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from uncoarsen.core.arrays import Floats
from uncoarsen.groups.count.likelihood import Indices
from uncoarsen.groups.count.posterior import CountLikelihood, fit_candidates
from uncoarsen.groups.count.priors import Family
from uncoarsen.groups.count.several import SeveralCounts

CHUNK_ROWS = 4096


@dataclass(frozen=True)
class Counted:
    """Standardised rows, and for members of groups all that is known of those.

    Attributes
    ----------
    values : ndarray, shape (n, d)
    earlier : ndarray, shape (n, K - 1)
        The scores of an earlier model.
    codes, counts : ndarray of int, shapes (n,) and (G, K)
        Each row's group and each group's counts. They are empty for strangers.
    context : ndarray, shape (n, width), optional
        What each row's group is like. Without it, that is guessed from the row itself.
    """

    values: Floats
    earlier: Floats
    codes: Indices = field(default_factory=lambda: np.zeros(0, dtype=np.intp))
    counts: Indices = field(default_factory=lambda: np.zeros((0, 2), dtype=np.intp))
    context: Floats | None = None

    def _context(self, rows: Indices) -> Floats | None:
        return None if self.context is None else self.context[rows]

    def part(self, n_rows: int, n_groups: int, rng: np.random.RandomState) -> Self:
        """Return a random part of at least this size, in whole groups, or else all of the data."""
        sizes, order = np.bincount(self.codes), rng.permutation(len(self.counts))
        enough = max(int(np.searchsorted(sizes[order].cumsum(), n_rows)), n_groups)
        if sizes[order[:enough]].sum() > len(self.codes) / 2:
            return self
        rows = np.flatnonzero(np.isin(self.codes, order[:enough]))
        groups, codes = np.unique(self.codes[rows], return_inverse=True)
        return type(self)(
            self.values[rows], self.earlier[rows], codes, self.counts[groups], self._context(rows)
        )

    def over_rows(self, family: Family, use: Callable[[Floats], Floats], rows: Indices) -> Floats:
        """Apply `use` to the family's features of these rows, a chunk at a time."""
        return np.concatenate(
            [
                use(family.design(self.values[part], self.earlier[part], self._context(part)))
                for part in np.split(rows, range(CHUNK_ROWS, len(rows), CHUNK_ROWS))
            ]
        )

    def fit(self, family: Family, rival: float) -> float:
        """Fit a family's candidates, and return the highest log-evidence so far."""

        def features(rows: Indices) -> Floats:
            return self.over_rows(family, np.asarray, rows)

        if self.counts.shape[1] == 2:
            likelihood = CountLikelihood(features, self.codes, self.counts[:, 1])
            fit_candidates(likelihood, family.models, rival)
        else:
            fit_candidates(SeveralCounts(features, self.codes, self.counts), family.models, rival)
        return max(rival, family.models.log_evidence.max())
