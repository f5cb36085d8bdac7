"""Where the features put a row on the warped scale, before its own band is looked at."""

import numpy as np
from numpy.typing import NDArray

from uncoarsen.bands import truncated
from uncoarsen.bands.interval.censored import CensoredNormal
from uncoarsen.bands.recovery.learners import (
    BoostedLearner,
    ForestLearner,
    KernelLearner,
    LinearLearner,
)
from uncoarsen.core.arrays import Floats

_FEWEST_NONLINEAR = 30
_MOST_KERNEL = 1500  # A Gaussian process costs the cube of the rows.
_MOST_FOREST = 5000  # Beyond this, boosting leaves a forest nothing to add.
_MOST_BLENDED = 20_000  # Enough rows for a handful of weights.


def censor_outliers(lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """Return warped bounds in which an outlier counts as "far out", however far."""
    lower, upper = np.where(upper < -4, -np.inf, lower), np.where(lower > 4, np.inf, upper)
    return np.minimum(lower, 4.0), np.maximum(upper, -4.0)


class Location:
    """A blend of learners, with a standard deviation that follows the blended score.

    The rows must come in random order. `effects` holds what `Effects` adds to each row's mean and
    log scale. The weights reach the linear learner and the blend, which corrects the others.
    """

    def __init__(
        self,
        design: Floats,
        lower: Floats,
        upper: Floats,
        weights: Floats,
        effects: Floats,
        penalty: float,
        noise: float,
        rng: np.random.Generator,
    ) -> None:
        lower, upper = lower - effects[:, 0], upper - effects[:, 0]
        self.linear = LinearLearner(design, lower, upper, weights, penalty, noise)
        self._learners: list = [self.linear]
        if design.size and len(design) > _MOST_KERNEL:
            self._learners.append(BoostedLearner(design, lower, upper, self.linear, rng))
        elif design.size and len(design) >= _FEWEST_NONLINEAR:
            self._learners.append(KernelLearner(design, lower, upper, self.linear))
        if design.size and _FEWEST_NONLINEAR <= len(design) <= _MOST_FOREST:
            self._learners.append(ForestLearner(design, truncated.mean(lower, upper), rng, leaf=2))
        self.held_out = np.column_stack([learner.held_out for learner in self._learners])
        rows = slice(_MOST_BLENDED)
        self._blend(self.held_out[rows], lower[rows], upper[rows], weights[rows], effects[rows, 1])

    def _blend(
        self, scores: Floats, lower: Floats, upper: Floats, weights: Floats, log_scale: Floats
    ) -> None:
        tau, active = 1 / self.linear.noise, np.ones(scores.shape[1], dtype=bool)
        # A negative weight would mine the held-out scores for the rows that they leave out.
        while True:
            k = int(active.sum())
            design = np.column_stack([np.ones(len(scores)), scores[:, active]])
            centre = tau * np.r_[0.0, np.full(k, 1 / max(k, 1)), 1.0]
            precision = np.r_[0.01, np.full(k, 10.0), 1.0] / tau**2
            problem = CensoredNormal(lower, upper, design, None, weights, log_scale)
            theta = problem.maximise(centre, precision, centre, tol=0.01).theta
            if not (theta[1:-1] < 0).any():
                break
            active[np.flatnonzero(active)[np.argmin(theta[1:-1])]] = False
        self._active: NDArray[np.bool_] = active
        self._weights = theta[:-1] / theta[-1]
        problem.spread = self._spread(scores)
        q = problem.spread.shape[1]
        centre = np.r_[theta, np.zeros(q)]
        fit = problem.maximise(centre, np.r_[precision, np.full(q, 50.0)], centre, tol=0.01)
        self._theta = fit.theta
        self.scale_error = float(
            (1 + abs(fit.information[k + 1, k + 1]) * fit.theta[k + 1] ** 2) ** -0.5
        )

    def _spread(self, scores: Floats) -> Floats:
        mean = np.clip(self._weights[0] + scores[:, self._active] @ self._weights[1:], -2, 2)
        return np.column_stack([mean, np.abs(mean) - 0.7])

    def scores(self, design: Floats) -> Floats:
        """Return each learner's score of new rows."""
        return np.column_stack([learner.predict(design) for learner in self._learners])

    def moments(self, scores: Floats, effects: Floats) -> tuple[Floats, Floats]:
        """Return the mean and standard deviation of rows with these `scores` and `effects`."""
        p = len(self._weights)
        gamma, tau, delta = self._theta[:p], self._theta[p], self._theta[p + 1 :]
        mean = (gamma[0] + scores[:, self._active] @ gamma[1:]) / tau
        log_scale = self._spread(scores) @ delta + effects[:, 1]
        return np.clip(mean + effects[:, 0], -8, 8), np.exp(log_scale) / tau
