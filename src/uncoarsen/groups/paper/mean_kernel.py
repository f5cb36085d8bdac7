"""Rüping's inverse calibration, which averages the kernel over each pair of groups."""

from typing import Any, Self

import numpy as np
from scipy import special
from sklearn.metrics.pairwise import rbf_kernel

from uncoarsen.core.arrays import Floats
from uncoarsen.groups.inputs import check_shares
from uncoarsen.groups.paper.calibration import calibrated_targets
from uncoarsen.groups.paper.machines import svr_dual_with_tolerances
from uncoarsen.groups.paper.scaling import (
    SpreadEncoder,
    check_positive,
    group_means,
)
from uncoarsen.groups.paper.threshold import ThresholdClassifier, check_threshold

_BLOCK = 4_000_000  # Kernel entries held at once


def _embed(features: Floats, members: Floats, codes: Any, gamma: float) -> Floats:
    """Return each row's mean Gaussian similarity to the members of each group."""
    step = max(_BLOCK // len(members), 1)
    blocks = (features[start : start + step] for start in range(0, len(features), step))
    return np.vstack([group_means(rbf_kernel(members, b, gamma), codes).T for b in blocks])


def _tolerances(logits: Floats, epsilon: float) -> Floats:
    """Return the error in each logit that moves its share by about `epsilon`."""
    return np.asarray(epsilon / (special.expit(logits) * special.expit(-logits)))


class GroupMeanKernelClassifier(ThresholdClassifier):
    """Inverse calibration as Rüping (2010) defines it.

    Support vector regression makes each group's *mean score* match the logit of its share. The
    abstraction strategy scores the group's mean row instead, and so loses the group's shape.
    Shares are clipped to ``[1/n, 1 - 1/n]`` for n rows. Time grows with the square of the rows.

    Parameters
    ----------
    gamma : float, default=1.0
        The Gaussian kernel's parameter, on features scaled to a total variance of 1.
    C : float, default=30.0
        The cost of missing a group's logit.
    epsilon : float, default=0.01
        The error in a share that costs nothing. For a share p, the logit may be off by
        ``epsilon / (p * (1 - p))``.
    threshold : float or "prevalence", default=0.5
        As in `TransductiveClassifier`.

    Attributes
    ----------
    dual_coef_ : ndarray, shape (groups,)
        Each group's weight, in order of first appearance.
    intercept_ : float
        The score far from every training row.
    threshold_ : float
        The threshold in force, as a probability.

    Examples
    --------
    >>> X = np.array([[0.0], [0.1], [0.2], [0.9], [0.3], [0.8], [1.0], [1.1]])
    >>> groups, shares = list("aaaabbbb"), [0.25] * 4 + [0.75] * 4
    >>> GroupMeanKernelClassifier().fit(X, shares, groups=groups).predict([[0.1], [1.0]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        gamma: float = 1.0,
        C: float = 30.0,
        epsilon: float = 0.01,
        threshold: float | str = 0.5,
    ) -> None:
        self.gamma = gamma
        self.C = C
        self.epsilon = epsilon
        self.threshold = threshold

    def _check(self) -> None:
        check_positive(self.gamma, "gamma")
        check_positive(self.C, "C")
        check_positive(self.epsilon, "epsilon", allow_zero=True)
        check_threshold(self.threshold)

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit to `y`, the share of positives in each row's group, given the rows' `groups`."""
        self._check()
        encoder = SpreadEncoder()
        features = encoder.fit_transform(X)
        known = check_shares(y, groups, len(features))
        logits = calibrated_targets(known, "logit")
        kernel = group_means(_embed(features, features, known.codes, self.gamma), known.codes)
        self.dual_coef_, self.intercept_ = svr_dual_with_tolerances(
            kernel, logits, self.C, _tolerances(logits, self.epsilon)
        )
        self._members, self._codes = features, known.codes
        self._finish(X, encoder, features, known.prevalence, "logit")
        return self

    def _scores(self, features: Floats) -> Floats:
        embedded = _embed(features, self._members, self._codes, self.gamma)
        return np.asarray(embedded @ self.dual_coef_ + self.intercept_)
