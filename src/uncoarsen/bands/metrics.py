"""Scores of estimates and intervals against the true values."""

import numpy as np
from numpy.typing import ArrayLike

from uncoarsen.bands.edges import as_floats
from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_fraction


def _values(values: ArrayLike, name: str, rows: int | None = None) -> Floats:
    numbers = as_floats(values, name)
    if numbers.ndim != 1 or len(numbers) == 0 or rows not in (None, len(numbers)):
        raise ValueError(
            f"{name} has shape {numbers.shape}. Give one value for each of "
            f"{'at least one row' if rows is None else f'the {rows} rows'}."
        )
    if np.isnan(numbers).any():
        raise ValueError(
            f"{name} is NaN at position {np.isnan(numbers).argmax()}. "
            "Score only the rows whose value is known."
        )
    return numbers


def _ends(interval: ArrayLike, rows: int | None = None) -> tuple[Floats, Floats]:
    ends = as_floats(interval, "interval")
    if ends.ndim != 2 or ends.shape[1] != 2:
        raise ValueError(f"interval has shape {ends.shape}. Give two columns: lower and upper.")
    lower, upper = _values(ends[:, 0], "interval", rows), _values(ends[:, 1], "interval", rows)
    if (lower > upper).any():
        row = (lower > upper).argmax()
        raise ValueError(
            f"The interval at position {row} runs from {lower[row]:g} down to {upper[row]:g}. "
            "Put the lower end first."
        )
    return lower, upper


def mse(y: ArrayLike, estimate: ArrayLike) -> float:
    """Return the mean squared error.

    Examples
    --------
    >>> mse([1, 2], [1, 4])
    2.0
    """
    truth = _values(y, "y")
    return float(np.mean((truth - _values(estimate, "estimate", len(truth))) ** 2))


def r2(y: ArrayLike, estimate: ArrayLike) -> float:
    """Return R², which is one less the mean squared error over the variance of `y`.

    It is negative for estimates worse than the mean of `y`, and NaN if `y` does not vary.
    """
    truth = _values(y, "y")
    error = mse(truth, estimate)
    return 1 - error / float(truth.var()) if np.ptp(truth) > 0 else float("nan")


def coverage(y: ArrayLike, interval: ArrayLike) -> float:
    """Return the share of the true values inside their intervals, ends included.

    Examples
    --------
    >>> coverage([1, 5], [[0, 2], [0, 2]])
    0.5
    """
    truth = _values(y, "y")
    lower, upper = _ends(interval, len(truth))
    return float(np.mean((lower <= truth) & (truth <= upper)))


def width(interval: ArrayLike) -> float:
    """Return the intervals' mean width."""
    lower, upper = _ends(interval)
    return float(np.mean(upper - lower))


def ratio(y: ArrayLike, interval: ArrayLike) -> float:
    """Return coverage over width, as the bands paper does; NaN if the width is zero.

    It rewards intervals that are too narrow, so prefer `interval_score`.
    """
    covered, size = coverage(y, interval), width(interval)
    return covered / size if size > 0 else float("nan")


def interval_score(y: ArrayLike, interval: ArrayLike, level: float = 0.95) -> float:
    """Return the mean of each interval's width plus ``2 / (1 - level)`` times its miss.

    Lower is better, and the true quantiles score best on average.

    Examples
    --------
    >>> interval_score([3], [[0, 2]], level=0.5)
    6.0
    """
    penalty = 2 / (1 - check_fraction(level, "level"))
    truth = _values(y, "y")
    lower, upper = _ends(interval, len(truth))
    miss = np.abs(truth - np.clip(truth, lower, upper))
    return float(np.mean(upper - lower + penalty * miss))
