"""Checks of chapter 17's exercises."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats

from uncoarsen.bands.designs import Design
from uncoarsen.publishing.course.checking import Hint, attempt, close, exercise, numeric

numeric(
    "17.1",
    (25, 200),
    hints={
        (25, 150): "That is the midpoint rule. Find the exponent from the shares above 50 and 100.",
        (25, 270.95): "Use the shares above each edge, 0.4 and 0.1, not the bands' own shares.",
    },
)


@exercise("17.2", function="band_quantile")
def _band_quantile(answer: Callable[..., Any]) -> None:
    edges = np.array([0, 20, 35, 60, 100, np.inf])

    def right(law: Any, level: float) -> bool:
        return close(attempt(answer, 500 * np.diff(law.cdf(edges)), edges, level), law.ppf(level))

    straight = stats.fisk(2.5, scale=40)
    if not right(straight, straight.cdf(35)):
        raise Hint("At the share below an edge, the quantile is that edge. Check that case first.")
    if not (right(straight, 0.5) and right(straight, 0.8)):
        raise Hint("Interpolate the log of the edges against the log odds, then undo the log.")
    if not all(right(stats.pareto(a, scale=15), 0.995) for a in (1.5, 2.5)):
        raise Hint("The open band goes wrong. Find the exponent from the shares above two edges.")
    if right(straight, 0.995):
        raise Hint("In the open band, follow Pareto's law and not the line in the log odds.")


@exercise("17.3", function="poverty_error")
def _poverty_error(answer: Callable[..., Any]) -> None:
    rng = np.random.default_rng(17)
    poor = (rng.random(800) < 0.3).astype(float)
    ones = np.ones(len(poor))
    if not close(attempt(answer, poor, ones), stats.sem(poor), rtol=0.01):
        raise Hint("With every weight 1, this should be the usual standard error of a share.")
    if not close(attempt(answer, poor, 6250 * ones), stats.sem(poor), rtol=0.01):
        raise Hint("The error shrinks when all the weights grow, yet nobody more was asked.")
    weights = rng.uniform(1, 2, len(poor)) * np.where(poor, 1, 5)
    scores = weights * (poor - np.average(poor, weights=weights)) / weights.sum()
    error = Design(800).covariance(scores).item() ** 0.5
    if not close(attempt(answer, poor, weights), error, rtol=0.01):
        raise Hint(
            "One sample size for everybody is not enough when the poor have other weights. "
            "Work out what each person adds to the estimate's error."
        )
