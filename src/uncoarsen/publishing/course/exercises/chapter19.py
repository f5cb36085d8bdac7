"""Checks of chapter 19's exercises."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from uncoarsen.bands.pooling import pool
from uncoarsen.publishing.course.checking import Hint, attempt, close, exercise, numeric

numeric(
    "19.1",
    (0, 10),
    hints={
        (5, 5): "The two people need not move together. Put one low and the other high.",
        (0, 20): "That is the rise in y. Divide it by the distance in x.",
    },
)


@exercise("19.2", function="coefficient_bounds")
def _coefficient_bounds(answer: Callable[..., Any]) -> None:
    rng = np.random.default_rng(19)
    x, low = rng.normal(size=8), rng.integers(0, 4, 8).astype(float)
    high = low + rng.integers(1, 3, 8)
    corners = np.array(list(product(*zip(low, high, strict=True))))
    for others, hint in [
        ([], "With one predictor, this is the chapter's own calculation. Check that case first."),
        ([x + rng.normal(size=8)], "The other columns change each row's pull on the coefficient."),
    ]:
        X = np.column_stack([np.ones(8), x, *others])
        slopes = np.linalg.lstsq(X, corners.T)[0][1]
        if not close(attempt(answer, X, low, high, 1), [slopes.min(), slopes.max()]):
            raise Hint(hint)


@exercise("19.3", function="pooled_error")
def _pooled_error(answer: Callable[..., Any]) -> None:
    errors = np.array([0.3, 0.5, 0.4, 0.9])
    for estimates, hint in [
        (np.ones(4), "Even when the estimates agree, this is off. Average the squared errors."),
        (np.array([1.0, 2, 4, 3]), "Add the variance between the estimates, times 1 + 1/m."),
    ]:
        if not close(attempt(answer, estimates, errors), pool(estimates, errors**2).se):
            raise Hint(hint)
