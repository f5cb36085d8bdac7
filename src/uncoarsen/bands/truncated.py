"""The standard normal distribution between two bounds, accurate far into the tails."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr, ndtr, ndtri, ndtri_exp

from uncoarsen.core.arrays import Floats

_LOG_ROOT_2PI = 0.5 * np.log(2 * np.pi)
_TINY = 1e-280  # Smaller masses are worked out in logarithms.
_NARROW = 1e-6  # Across less than this, the density is as good as flat.


def log_density(z: Floats) -> Floats:
    """Return the log of the standard normal density."""
    return -0.5 * z * z - _LOG_ROOT_2PI


def _mirror(a: Floats, b: Floats) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    # Floats resolve probabilities near 0 far better than near 1, so work in the left tail.
    flip = a > -b
    return np.minimum(a, -b), np.minimum(b, -a), flip


def log_mass(a: Floats, b: Floats) -> Floats:
    """Return ``log P(a < Z < b)`` for arrays of the same shape, with ``a < b``."""
    a, b, _ = _mirror(a, b)
    mass = ndtr(b) - ndtr(a)
    result = np.log(np.maximum(mass, _TINY))
    far, narrow = mass < _TINY, b - a < _NARROW
    with np.errstate(divide="ignore", invalid="ignore"):
        if far.any():
            top = log_ndtr(b[far])
            result[far] = top + np.log(-np.expm1(log_ndtr(a[far]) - top))
        if narrow.any():
            width = np.maximum(b[narrow] - a[narrow], _TINY)
            result[narrow] = np.log(width) + log_density(b[narrow] - width / 2)
    return result


def mean(a: Floats, b: Floats) -> Floats:
    """Return ``E[Z | a < Z < b]``."""
    low, high, flip = _mirror(a, b)
    mass = log_mass(low, high)
    with np.errstate(all="ignore"):
        usual = np.exp(log_density(low) - mass) - np.exp(log_density(high) - mass)
        # So far out the logs cancel badly, and the tail is as good as exponential.
        result = np.where(high < -1e3, np.maximum(high + 1 / high, (low + high) / 2), usual)
    result = np.where(high - low < _NARROW, high, result)
    return np.clip(np.where(flip, -result, result), a, b)


def cdf(z: Floats, a: Floats, b: Floats) -> Floats:
    """Return ``P(Z < z | a < Z < b)``."""
    return np.exp(np.fmin(log_mass(a, np.clip(z, a, b)) - log_mass(a, b), 0.0))


def quantile(level: Floats | float, a: Floats, b: Floats) -> Floats:
    """Return the quantiles of Z given ``a < Z < b``; `level` broadcasts against the bounds."""
    low, high, flip = _mirror(a, b)
    level = np.where(flip, 1 - level, level)
    bottom, top = ndtr(low), ndtr(high)
    z = ndtri(np.minimum(bottom + level * (top - bottom), 1 - 1e-16))
    if (top < _TINY).any():
        far = np.broadcast_to(top < _TINY, z.shape)
        u, left, right = (np.broadcast_to(v, z.shape)[far] for v in (level, low, high))
        with np.errstate(divide="ignore"):
            logs = np.log1p(-u) + log_ndtr(left), np.log(u) + log_ndtr(right)
        z[far] = ndtri_exp(np.logaddexp(*logs))
    return np.clip(np.where(flip, -z, z), a, b)


def scaled_quantile(
    level: Floats, centre: Floats, scale: Floats, lower: Floats, upper: Floats
) -> Floats:
    """Return the quantiles of normal distributions that are cut off at `lower` and `upper`."""
    level = np.clip(level, 1e-12, 1 - 1e-12)
    return centre + scale * quantile(level, (lower - centre) / scale, (upper - centre) / scale)
