"""The radial basis function network: a weighted sum of Gaussian bumps."""

from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist

from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_integer
from uncoarsen.groups.paper.scaling import (
    EncodedRegressor,
    check_positive,
    group_means,
    spread_out,
)
from uncoarsen.groups.paper.solvers import ridge_path


def _centres(features: Floats, count: int, random_state: Any) -> Floats:
    """Return k-means centres. `KMeans` would spend most of its time on checks at these sizes."""
    centres = spread_out(features, count, random_state)
    for _ in range(30):
        nearest = cdist(features, centres, "sqeuclidean").argmin(axis=1)
        previous, centres = (
            centres,
            group_means(features, np.unique(nearest, return_inverse=True)[1]),
        )
        if np.array_equal(previous, centres):
            break
    return centres


class RBFNetworkRegressor(EncodedRegressor):
    """A radial basis function network with k-means centres and ridge output weights.

    The prediction is ``intercept_ + sum(coef_ * exp(-gamma * |x - centres_| ** 2))``.

    Parameters
    ----------
    n_centres : int, default=30
        The number of hidden units. There are fewer if there are fewer distinct rows.
    gamma : float, default=1.0
        How fast a unit's response falls with distance. Larger values give narrower bumps.
    penalty : float, default=0.1
        The weight of the squared output weights against the summed squared error.
    scale : bool, default=True
        Standardise the features, then shrink them to a total variance of 1.
    random_state : int or None, default=0
        The seed of the starting centres.

    Attributes
    ----------
    centres_ : ndarray, shape (centres, d)
        The centres, on the encoded features.
    coef_ : ndarray, shape (centres,)
        The output weights.
    intercept_ : float
        The prediction far from every centre.

    Examples
    --------
    >>> x = np.linspace(0, 6, 100).reshape(-1, 1)
    >>> model = RBFNetworkRegressor().fit(x, np.sin(x[:, 0]))
    >>> model.predict([[np.pi / 2]]).round(1).tolist()
    [1.0]
    """

    def __init__(
        self,
        n_centres: int = 30,
        gamma: float = 1.0,
        penalty: float = 0.1,
        *,
        scale: bool = True,
        random_state: int | None = 0,
    ) -> None:
        self.n_centres = n_centres
        self.gamma = gamma
        self.penalty = penalty
        self.scale = scale
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Place the centres on `X`, and fit the output weights to `y`."""
        count = check_integer(self.n_centres, "n_centres")
        check_positive(self.gamma, "gamma")
        penalty = check_positive(self.penalty, "penalty")
        features, targets = self._inputs(X, y)
        self.centres_ = _centres(features, count, self.random_state)
        weights, intercept = ridge_path(self._hidden(features), targets, [penalty])
        self.coef_, self.intercept_ = weights[:, 0], float(intercept[0])
        return self

    def _hidden(self, features: Floats) -> Floats:
        return np.asarray(np.exp(-self.gamma * cdist(features, self.centres_, "sqeuclidean")))

    def predict(self, X: Any) -> Floats:
        """Return the network's output for each row."""
        return np.asarray(self._hidden(self._features(X)) @ self.coef_ + self.intercept_)
