"""The L2-TSK fuzzy system: a smooth blend of local linear models."""

from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist

from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_integer
from uncoarsen.groups.paper.scaling import (
    EncodedRegressor,
    check_positive,
    spread_out,
    standardise,
)
from uncoarsen.groups.paper.solvers import TubeRidge


def fuzzy_c_means(
    features: Floats, n_clusters: int, random_state: Any = None
) -> tuple[Floats, Floats]:
    """Cluster rows softly, with the usual fuzzifier of 2.

    Parameters
    ----------
    features : ndarray, shape (n, d)
        Finite numbers.
    n_clusters : int
        The number of clusters. There are fewer if there are fewer distinct rows.
    random_state : int, optional
        The seed of the starting centres.

    Returns
    -------
    centres : ndarray, shape (clusters, d)
    memberships : ndarray, shape (n, clusters)
        Each row sums to 1.
    """
    centres = spread_out(features, check_integer(n_clusters, "n_clusters"), random_state)
    spread = features.var(axis=0).sum() or 1.0
    for _ in range(100):
        closeness = 1 / (cdist(features, centres, "sqeuclidean") / spread + 1e-12)
        memberships = closeness / closeness.sum(axis=1, keepdims=True)
        weights = memberships**2
        previous, centres = centres, weights.T @ features / weights.sum(axis=0)[:, None]
        if np.sum((centres - previous) ** 2) < 1e-7 * spread:
            break
    return centres, memberships


def _rules(features: Floats, n_rules: int, random_state: Any) -> tuple[Floats, Floats]:
    """Return each rule's centre and its membership-weighted variance along each feature."""
    centres, memberships = fuzzy_c_means(features, n_rules, random_state)
    variances = np.array(
        [
            u @ (features - centre) ** 2 / u.sum()
            for u, centre in zip(memberships.T, centres, strict=True)
        ]
    )
    # A rule that owns a single point has no variance, and would fire nowhere else.
    overall = features.var(axis=0)
    varies = np.ptp(features, axis=0) > 1e-12 * np.abs(features).max()
    return centres, np.where(varies, np.maximum(variances, 0.01 * overall), np.inf)


def _firing(features: Floats, centres: Floats, variances: Floats) -> Floats:
    # In logarithms, since a product of many Gaussians underflows.
    logs = np.column_stack(
        [(features - c) ** 2 @ (-0.5 / v) for c, v in zip(centres, variances, strict=True)]
    )
    strengths = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.asarray(strengths / strengths.sum(axis=1, keepdims=True))


def _design(features: Floats, centres: Floats, variances: Floats) -> Floats:
    extended = np.column_stack([np.ones(len(features)), features])
    stacked = _firing(features, centres, variances)[:, :, None] * extended[:, None, :]
    return stacked.reshape(len(features), len(centres) * extended.shape[1])


class TSKRegressor(EncodedRegressor):
    """A Takagi-Sugeno-Kang fuzzy system with an L2 penalty (L2-TSK).

    Each rule reads "if x is near this centre, then y is this linear function of x". Fuzzy c-means
    places the centres, and a rule's Gaussian widths are its membership-weighted variances. The
    prediction averages the rules by their normalised firing strengths. The linear functions
    minimise a squared epsilon-insensitive loss on the standardised target, plus a ridge penalty.

    Parameters
    ----------
    n_rules : int, default=4
        The number of rules. There are fewer if there are fewer distinct rows.
    penalty : float, default=1.0
        The weight of the squared coefficients against the summed loss.
    epsilon : float, default=0.1
        Errors below this many standard deviations of the target cost nothing.
    width : float, default=1.0
        A factor on every rule's variances. Larger values blend the rules more.
    scale : bool, default=True
        Standardise the features, then shrink them to a total variance of 1.
    random_state : int or None, default=0
        The seed of the starting centres.

    Attributes
    ----------
    centres_, variances_ : ndarray, shape (rules, d)
        Each rule's Gaussian, on the encoded features.
    coef_ : ndarray, shape (rules, d + 1)
        Each rule's intercept and slopes, on the encoded features.
    intercept_ : float
        The mean target, toward which the penalty shrinks.

    Examples
    --------
    >>> x = np.linspace(-1, 1, 100).reshape(-1, 1)
    >>> model = TSKRegressor(penalty=0.01).fit(x, np.abs(x[:, 0]))
    >>> model.predict([[-0.5], [0.8]]).round(1).tolist()
    [0.5, 0.8]
    """

    def __init__(
        self,
        n_rules: int = 4,
        penalty: float = 1.0,
        *,
        epsilon: float = 0.1,
        width: float = 1.0,
        scale: bool = True,
        random_state: int | None = 0,
    ) -> None:
        self.n_rules = n_rules
        self.penalty = penalty
        self.epsilon = epsilon
        self.width = width
        self.scale = scale
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Place the rules on `X`, and fit their linear functions to `y`."""
        n_rules = check_integer(self.n_rules, "n_rules")
        penalty = check_positive(self.penalty, "penalty")
        epsilon = check_positive(self.epsilon, "epsilon", allow_zero=True)
        width = check_positive(self.width, "width")
        features, targets = self._inputs(X, y)
        targets, centre, spread = standardise(targets)
        self.centres_, variances = _rules(features, n_rules, self.random_state)
        self.variances_ = width * variances
        problem = TubeRidge(_design(features, self.centres_, self.variances_), epsilon)
        self.coef_ = spread * problem.solve(targets, penalty).reshape(len(self.centres_), -1)
        self.intercept_ = float(centre)
        return self

    def firing_strengths(self, X: Any) -> Floats:
        """Return how strongly each rule applies to each row; a row's strengths sum to 1."""
        return _firing(self._features(X), self.centres_, self.variances_)

    def predict(self, X: Any) -> Floats:
        """Return the blend of the rules' linear functions for each row."""
        design = _design(self._features(X), self.centres_, self.variances_)
        return np.asarray(design @ self.coef_.ravel() + self.intercept_)
