"""A guess at several classes from the features alone: one normal cloud for each."""

import warnings
from itertools import combinations

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from uncoarsen.core.arrays import Floats
from uncoarsen.groups.count.features import LinearMap
from uncoarsen.groups.count.likelihood import Indices
from uncoarsen.groups.count.several import contrasts

_ROWS = 1000  # Enough to place a few clouds
_BLUR = 0.05  # Added to the clouds' variances, so that no cloud shrinks onto a category
_TYPICAL_SCORE = 8.0  # Clouds that hardly overlap would otherwise claim certainty
_MATCHINGS = 4


class MixtureMap:
    """The log-odds of normal clouds of one shape, which are linear in the features."""

    def __init__(self, distinct: Floats, linear: LinearMap, n_classes: int) -> None:
        mixture = GaussianMixture(
            n_classes, covariance_type="tied", reg_covar=_BLUR, n_init=4, random_state=0
        )
        # A rough mixture is only a worse guess, which the evidence will weigh as such.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            mixture.fit(linear(distinct[:_ROWS]))
        slopes = mixture.precisions_ @ mixture.means_.T
        offsets = np.log(mixture.weights_) - np.einsum("kd,dk->k", mixture.means_, slopes) / 2
        self._basis = contrasts(n_classes)
        self._slopes = 2 * linear.axes @ slopes @ self._basis
        self._offsets = 2 * offsets @ self._basis
        excess = max(1.0, self(distinct[:_ROWS]).std() / _TYPICAL_SCORE)
        self._slopes, self._offsets = self._slopes / excess, self._offsets / excess

    def __call__(self, rows: Floats) -> Floats:
        """Return the K - 1 scores of `contrasts`."""
        return rows @ self._slopes + self._offsets

    def matchings(self, values: Floats, codes: Indices, counts: Indices) -> list[Floats]:
        """Return the ways of matching clouds to classes that suit the counts best.

        They are the best of all, and the best that swap two of its classes. Each is a matrix that
        turns the clouds' scores into the classes'.
        """
        add = csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))
        totals = add @ softmax(self(values) @ self._basis.T, axis=1)
        agreement = totals.T @ (counts / counts.sum(axis=1, keepdims=True))
        clouds, best = linear_sum_assignment(agreement, maximize=True)
        orders = [best]
        for a, b in combinations(clouds, 2):
            orders.append(best.copy())
            orders[-1][[a, b]] = best[[b, a]]
        orders.sort(key=lambda order: -agreement[clouds, order].sum())
        return [2 * self._basis.T @ self._basis[order] for order in orders[:_MATCHINGS]]
