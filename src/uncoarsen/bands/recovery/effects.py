"""A random effect for each category of a column with many, such as job titles or persons."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from uncoarsen.bands.interval.censored import row_terms
from uncoarsen.core.arrays import Floats

_PASSES = 25
_DAMPING = 0.6  # Rows of one category all update at once, and would overshoot without it.
_LEAST_NOISE = 0.005  # On the warped scale, whose standard deviation is near 1.


class Effects:
    """A linear model with normal effects, fitted by expectation propagation.

    Each pass replaces every row's band by the normal observation that would teach the same, and
    solves the ordinary mixed model. `levels` has a column of codes for each categorical column.

    Attributes
    ----------
    held_out : ndarray
        For each row, as `predict` gives them, from the other rows of its categories.
    noise : float
        The standard deviation that the features and effects leave in a typical row.
    """

    def __init__(
        self, design: Floats, levels: NDArray[np.intp], lower: Floats, upper: Floats, noise: float
    ) -> None:
        n, columns = levels.shape
        design = np.column_stack([np.ones(n), design])
        ridge = np.diag(np.r_[0.01, np.full(design.shape[1] - 1, 10.0)])
        members = [csr_array((np.ones(n), (codes, np.arange(n)))) for codes in levels.T]
        self._spread, residual = np.full(columns, noise**2 / (2 * columns)), noise**2 / 2
        self._posteriors = [np.empty((0, 2))] * columns
        means, variances = np.zeros((columns, n)), np.tile(self._spread[:, None], n)
        fixed, site = np.zeros(n), np.zeros((2, n))
        for step in range(_PASSES):
            centre, doubt = fixed + means.sum(axis=0), variances.sum(axis=0)
            total = doubt + residual
            terms = row_terms(lower, upper, centre, np.sqrt(total))
            told = np.clip(-terms.mm, 1e-6, 1.0)
            precision = 1 / (total / told - doubt)
            update = np.array([precision, precision * (centre + np.sqrt(total) * terms.m / told)])
            site += (_DAMPING if step else 1.0) * (update - site)
            if step > 1:
                slopes = np.minimum(terms.s, 15) * residual / total
                change = np.clip(slopes.sum() / (slopes @ slopes + 1), -0.4, 0.4)
                residual = max(residual * np.exp(2 * change), _LEAST_NOISE**2)
            for j, (codes, member) in enumerate(zip(levels.T, members, strict=True)):
                target = site[1] / site[0] - means.sum(axis=0) + means[j]
                weight = 1 / (1 / site[0] + variances.sum(axis=0) - variances[j])
                known = 1 / self._spread[j] + member @ weight
                weighted = design * weight[:, None]
                sums = member @ weighted
                shrunk = sums.T / known
                fixed = design @ np.linalg.solve(
                    weighted.T @ design - shrunk @ sums + ridge,
                    weighted.T @ target - shrunk @ (member @ (weight * target)),
                )
                pull = weight * (target - fixed)
                pulled = member @ pull
                variances[j] = 1 / (known[codes] - weight)
                means[j] = (pulled[codes] - pull) * variances[j]
                self._posteriors[j] = np.column_stack([pulled / known, 1 / known])
                learnt = np.sum(1 - 1 / (known * self._spread[j]))
                self._spread[j] = np.clip(np.sum((pulled / known) ** 2) / learnt, 1e-5, 4.0)
        self._residual = residual
        self.noise = float(np.sqrt(residual + variances.sum(axis=0).mean()))
        self.held_out = self._moments(means.sum(axis=0), variances.sum(axis=0))

    def _moments(self, mean: Floats, variance: Floats) -> Floats:
        return np.column_stack([mean, np.log(np.sqrt(self._residual + variance) / self.noise)])

    def predict(self, levels: NDArray[np.intp]) -> Floats:
        """Return new rows' summed effects, and the log of their noise over `noise`.

        A category that was not seen has the code -1, or one above all that were.
        """
        total = np.zeros((len(levels), 2))
        for codes, posterior, spread in zip(levels.T, self._posteriors, self._spread, strict=True):
            total += np.vstack([posterior, [0.0, spread]])[np.minimum(codes, len(posterior))]
        return self._moments(*total.T)
