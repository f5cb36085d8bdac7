"""One regression on one completed data set, with errors that follow the sample's design."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from uncoarsen.bands.designs import Design, Replicates
from uncoarsen.core.arrays import Floats

FAMILIES = ("gaussian", "logit")
_STEPS = 25


@dataclass(frozen=True)
class Model:
    """A linear or logistic model for the `rows` of a sample.

    Without a `survey` the errors are HC3, the sandwich with each row's residual as it would be if
    the row were left out. With one they are those of R's ``svyglm``.
    """

    family: str
    weights: Floats
    survey: Design | Replicates | None
    rows: NDArray[np.intp]

    def fit(self, y: Floats, X: Floats) -> Floats:
        """Return the coefficients."""
        from statsmodels.genmod.families import Binomial
        from statsmodels.genmod.generalized_linear_model import GLM
        from statsmodels.regression.linear_model import WLS

        if self.family == "gaussian":
            return np.asarray(WLS(y, X, self.weights, hasconst=True).fit().params)
        with warnings.catch_warnings(action="ignore"):  # Separation is looked for afterwards.
            model = GLM(y, X, Binomial(), var_weights=self.weights, hasconst=True)
            return np.asarray(model.fit(maxiter=_STEPS, tol=1e-10).params)

    def _residuals(self, y: Floats, X: Floats, coef: Floats) -> tuple[Floats, Floats]:
        """Return the residuals, and the slope of each row's mean in its linear predictor."""
        if self.family == "gaussian":
            return y - X @ coef, np.ones(len(y))
        chance = expit(X @ coef)
        return y - chance, chance * (1 - chance)

    def shift(self, y: Floats, X: Floats, coef: Floats, weights: Floats | None = None) -> Floats:
        """Return how far the fit moves from `coef` with these data or weights."""
        weights, moved = self.weights if weights is None else weights, np.zeros(len(coef))
        for _ in range(1 if self.family == "gaussian" else _STEPS):
            residuals, slopes = self._residuals(y, X, coef + moved)
            information = X.T @ (X * (weights * slopes)[:, None])
            step = np.linalg.lstsq(information, (weights * residuals) @ X, rcond=1e-13)[0]
            moved += step
            if np.abs(step).max() < 1e-4:
                break
        return moved

    def variance(self, y: Floats, X: Floats, coef: Floats) -> Floats:
        """Return the coefficients' squared standard errors."""
        if isinstance(self.survey, Replicates):
            return np.diag(
                self.survey.covariance(lambda weights: self.shift(y, X, coef, weights), self.rows)
            )
        residuals, slopes = self._residuals(y, X, coef)
        pull = X @ np.linalg.pinv(X.T @ (X * (self.weights * slopes)[:, None]), 1e-15, True)
        if self.survey:
            scores = pull * (self.weights * residuals)[:, None]
            return np.diag(self.survey.covariance(scores, self.rows))
        free = 1 - slopes * (pull * X).sum(axis=1)
        # A row that is alone in its category is fitted exactly, so the others speak for its noise.
        alone = free < 1e-8
        residuals = np.where(alone, residuals.std(), residuals / np.maximum(free, 1e-8))
        return np.asarray(residuals**2 @ pull**2)

    def unbounded(self, y: Floats, X: Floats, coef: Floats) -> NDArray[np.bool_]:
        """Mark the coefficients that have no finite best value, since rows are fitted perfectly."""
        if self.family == "gaussian":
            return np.zeros(len(coef), dtype=bool)
        slopes = self._residuals(y, X, coef)[1]
        values, vectors = np.linalg.eigh(X.T @ (X * (self.weights * slopes)[:, None]))
        return np.asarray(np.linalg.norm(vectors[:, values < 1e-7], axis=1) > 1e-3)
