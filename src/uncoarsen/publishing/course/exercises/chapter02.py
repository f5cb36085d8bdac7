"""Checks of chapter 2's coding exercises."""

from collections.abc import Callable
from typing import Any
from unittest import mock

import numpy as np

from uncoarsen.bands.edges import Bands
from uncoarsen.bands.paper.latent import LatentDensityRegressor
from uncoarsen.publishing.course.checking import Hint, attempt, close, exercise, numeric

numeric(
    "2.1",
    0.05,
    hints={
        20: "The banded rows are divided by the larger count, so their densities shrink.",
        1: "That is the first case. Here the two kinds of row are scaled differently.",
    },
)


_BANDS = Bands([-np.inf, -1, 1, np.inf])


def _case() -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    x, noise = np.random.default_rng(0).normal(size=(2, 120))
    return x, _BANDS.assign(2 * x + noise), 2 * x + noise, np.arange(120) % 2 == 0


def _library(model: int, reading: str) -> np.ndarray:
    x, codes, truth, exact = _case()
    X, estimator = {"x": x, "band": codes}, LatentDensityRegressor(_BANDS, model, reading)
    return estimator.fit(X, np.where(exact, truth, np.nan)).predict(X)


@exercise("2.2", function="band_aware")
def _band_aware(answer: Callable[..., Any]) -> None:
    x, codes, truth, exact = _case()
    refusal = RuntimeError("this exercise is to be solved without the library's estimator.")
    with mock.patch.object(LatentDensityRegressor, "fit", side_effect=refusal):
        found = attempt(answer, x, codes, np.where(exact, truth, np.nan))
    if np.shape(found) != x.shape:
        raise Hint("Return one estimate for every row, exact or banded.")
    if close(found, _library(3, "as_written")):
        raise Hint("That is the guess, model 3. Take the densities at it, and fit model 2.")
    if close(found, _library(4, "band_aware")):
        raise Hint("That is model 4. In model 2 the indicators serve only the guess.")
    if close(np.asarray(found)[~exact], _library(2, "as_written")[~exact]):
        raise Hint("That is model 2 as written. The guess should use the band too.")
    if not close(found, _library(2, "band_aware")):
        raise Hint(
            "Take P at the guess in the exact rows too. Each band's mean and standard deviation "
            "(ddof=0) come from its exact values."
        )


@exercise("2.4", function="honest_estimates")
def _honest_estimates(answer: Callable[..., Any]) -> None:
    x, codes, truth, exact = _case()
    found = attempt(answer, x, codes, truth.copy(), exact)
    if np.shape(found) != x[~exact].shape:
        raise Hint("Return one estimate for each banded row.")
    # Shuffling the hidden values within each band leaves the bands' normals as they were.
    shuffled = truth.copy()
    for code in np.unique(codes):
        rows = ~exact & (codes == code)
        shuffled[rows] = np.roll(truth[rows], 1)
    if not close(attempt(answer, x, codes, shuffled, exact), found):
        raise Hint("A banded row's estimate still depends on its own hidden value.")
    moved = np.where(exact, truth, (truth + np.array([-2, 0, 2])[codes]) / 2)
    if not close(attempt(answer, x, codes, moved, exact), found):
        raise Hint("One leak is left. Which rows are the bands' normals fitted to?")
    if not close(found, _library(2, "as_written")[~exact]):
        raise Hint(
            "Nothing leaks, but this is not model 2 as written. Take P at the true value in the "
            "exact rows, and at a straight line's guess in the others."
        )
