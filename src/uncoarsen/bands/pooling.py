"""Combine the analyses of several completed data sets: by Rubin's rules, or as a mixture."""

from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtr, stdtrit

from uncoarsen.bands.edges import as_floats
from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_fraction


class Pooled(NamedTuple):
    """A pooled estimate, its standard error and its confidence interval."""

    estimate: float
    se: float
    lower: float
    upper: float


def pool(
    estimates: ArrayLike, variances: ArrayLike, level: float = 0.95, *, freedom: float = np.inf
) -> Pooled:
    """Pool the results of a multiple imputation.

    Parameters
    ----------
    estimates, variances : array-like
        The estimate and its squared standard error in each completed data set.
    level : float, default=0.95
        The level of the interval.
    freedom : float, optional
        The degrees of freedom that the analysis would have with exact values, such as the rows
        less the coefficients, or the clusters less the strata. The interval then has Barnard and
        Rubin's small-sample degrees of freedom. By default the sample counts as large.

    Examples
    --------
    >>> pooled = pool([1.0, 2.0, 3.0], [0.5, 0.5, 0.5])
    >>> pooled.estimate, round(pooled.se**2, 3)
    (2.0, 1.833)
    """
    values, within = as_floats(estimates, "estimates"), as_floats(variances, "variances")
    if values.ndim != 1 or len(values) < 2 or within.shape != values.shape:
        raise ValueError(
            f"estimates has shape {values.shape} and variances {within.shape}. "
            "Give one of each for every completed data set, and at least two."
        )
    wrong = ~(np.isfinite(values) & np.isfinite(within) & (within >= 0))
    if wrong.any():
        raise ValueError(
            f"Data set {wrong.argmax()} has the estimate {values[wrong][0]} and the variance "
            f"{within[wrong][0]}. Both must be finite, and the variance at least 0."
        )
    if not (isinstance(freedom, Real) and freedom > 0):
        raise ValueError(f"freedom must be a number above 0; got {freedom!r}.")
    m = len(values)
    between = (1 + 1 / m) * values.var(ddof=1)
    total = within.mean() + between
    lost = between / total if total else 0.0  # The share of the variance that is due to the bands
    inverse = lost**2 / (m - 1)
    if np.isfinite(freedom):
        observed = (freedom + 1) / (freedom + 3) * freedom * (1 - lost)
        inverse = min(inverse + 1 / max(observed, 1e-9), 1 / min(freedom, 1))
    pooled_freedom = 1 / inverse if inverse > 1e-18 else np.inf
    margin = stdtrit(pooled_freedom, (1 + check_fraction(level, "level")) / 2) * np.sqrt(total)
    centre = float(values.mean())
    return Pooled(centre, float(np.sqrt(total)), float(centre - margin), float(centre + margin))


def mixture_quantiles(
    estimates: Floats, errors: Floats, levels: ArrayLike, freedom: float = np.inf
) -> Floats:
    """Return quantiles of the mixture of each data set's own t distribution.

    Rubin's rules are the normal approximation to this mixture. Where an open band makes the
    estimates skewed, a few data sets would set their mean and variance, but not its quantiles.

    Parameters
    ----------
    estimates, errors : ndarray of shape (data sets, coefficients)
    levels : array-like
    freedom : float, optional
        The degrees of freedom that the analysis would have with exact values.

    Returns
    -------
    ndarray of shape (levels, coefficients)

    Examples
    --------
    >>> mixture_quantiles(np.full((9, 1), 5.0), np.ones((9, 1)), [0.5, 0.975]).round(2).tolist()
    [[5.0], [6.96]]
    """
    wanted, m = np.asarray(levels, dtype=float)[:, None, None], len(estimates)
    middle, errors = np.median(estimates, axis=0), np.maximum(errors, 1e-150)
    # As in Rubin's rules, a few data sets understate how far others could differ.
    stretch = np.sqrt(1 + 1 / m) * stdtrit(max(m - 1, 1), 0.975) / ndtri(0.975)
    estimates = middle + stretch * (estimates - middle)
    each = estimates + stdtrit(freedom, wanted) * errors
    low, high = each.min(axis=1, keepdims=True), each.max(axis=1, keepdims=True)
    for _ in range(40):
        trial = (low + high) / 2
        short = stdtr(freedom, (trial - estimates) / errors).mean(axis=1, keepdims=True) < wanted
        low, high = np.where(short, trial, low), np.where(short, high, trial)
    return np.asarray((low + high)[:, 0] / 2)
