"""Newton's method for a normal model whose values are known exactly or between bounds.

A row has mean ``design @ gamma / tau`` and standard deviation ``exp(spread @ delta) / tau``.
Without `spread` the log-likelihood is concave in ``(gamma, tau)``, so any start finds the maximum.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from uncoarsen.bands.truncated import log_density, log_mass
from uncoarsen.core.arrays import Floats

_BLOCK = 4096  # Rows at a time, so that the work stays in the processor's cache.
_FAR = 1e300  # Stands in for an open end, where the density is 0.
_POINT = 1e-6  # An interval this narrow, in standard deviations, has an exact row's slopes.


class RowTerms(NamedTuple):
    """Each row's log-likelihood and its derivatives in m, the mean in SDs, and s, the log SD."""

    value: Floats
    m: Floats
    s: Floats
    mm: Floats
    ms: Floats
    ss: Floats


def row_terms(lower: Floats, upper: Floats, mean: Floats, scale: Floats | float) -> RowTerms:
    """Return the terms of rows between `lower` and `upper`, which are equal for an exact row."""
    a, b = (lower - mean) / scale, (upper - mean) / scale
    point = np.flatnonzero(b - a < _POINT)
    z, width = a[point], (upper - lower)[point]
    a[point], b[point] = -1.0, 1.0
    value = log_mass(a, b)
    left, right = np.exp(log_density(a) - value), np.exp(log_density(b) - value)
    a, b = np.maximum(a, -_FAR), np.minimum(b, _FAR)
    moments = [left - right]
    for _ in range(3):
        left *= a
        right *= b
        moments.append(left - right)
    m, s, third, fourth = moments
    terms = RowTerms(value, m, s, s - m * m, third - m - m * s, fourth - s - s * s)
    sd = scale[point] if isinstance(scale, np.ndarray) and scale.size > 1 else scale
    density = log_density(z) + np.log(np.where(width > 0, width, 1.0) / sd)
    at_points: tuple[Floats | float, ...] = (density, z, z * z - 1, -1.0, -2 * z, -2 * z * z)
    for term, at_point in zip(terms, at_points, strict=True):
        term[point] = at_point
    return terms


class Solution(NamedTuple):
    """Where Newton's method stopped."""

    theta: Floats  # gamma, then tau, then delta
    log_likelihood: float
    information: Floats  # The prior's precision included
    n_iter: int
    converged: bool


@dataclass
class CensoredNormal:
    """The weighted likelihood of rows that lie between `lower` and `upper`."""

    lower: Floats
    upper: Floats
    design: Floats
    spread: Floats | None = None
    weights: Floats | None = None
    log_scale: Floats | None = None  # Added to each row's log standard deviation

    @property
    def size(self) -> int:
        """The number of parameters."""
        return self.design.shape[1] + 1 + (0 if self.spread is None else self.spread.shape[1])

    def moments(self, theta: Floats, rows: slice = slice(None)) -> tuple[Floats, Floats | float]:
        """Return the means and standard deviations of `rows` at `theta`."""
        p = self.design.shape[1]
        log_scale = 0.0 if self.log_scale is None else self.log_scale[rows]
        if self.spread is not None:
            log_scale = log_scale + self.spread[rows] @ theta[p + 1 :]
        return self.design[rows] @ theta[:p] / theta[p], np.exp(log_scale) / theta[p]

    def natural(self, theta: Floats) -> tuple[Floats, Floats]:
        """Return the coefficients, the log of the scale and delta, and their slopes in `theta`."""
        p = self.design.shape[1]
        tau = theta[p]
        slopes = np.diag(np.r_[np.full(p, 1 / tau), -1 / tau, np.ones(len(theta) - p - 1)])
        slopes[:p, p] = -theta[:p] / tau**2
        return np.r_[theta[:p] / tau, -np.log(tau), theta[p + 1 :]], slopes

    def terms(self, theta: Floats) -> RowTerms:
        """Return every row's terms at `theta`, unweighted."""
        return row_terms(self.lower, self.upper, *self.moments(theta))

    def scores(self, theta: Floats) -> Floats:
        """Return each row's gradient, unweighted."""
        tau = theta[self.design.shape[1]]
        (mean, scale), terms = self.moments(theta), self.terms(theta)
        slope = terms.m / (scale * tau)
        parts = [self.design * slope[:, None], -slope * mean - terms.s / tau]
        if self.spread is not None:
            parts.append(self.spread * terms.s[:, None])
        return np.column_stack(parts)

    def evaluate(self, theta: Floats) -> tuple[float, Floats, Floats]:
        """Return the log-likelihood, its gradient and the observed information."""
        p = self.design.shape[1]
        tau = theta[p]
        value, gradient, hessian = 0.0, np.zeros(self.size), np.zeros((self.size, self.size))
        for start in range(0, len(self.lower), _BLOCK):
            rows = slice(start, start + _BLOCK)
            mean, scale = self.moments(theta, rows)
            t = row_terms(self.lower[rows], self.upper[rows], mean, scale)
            if self.weights is not None:
                t = RowTerms(*(term * self.weights[rows] for term in t))
            design, unit, ratio = self.design[rows], 1 / (scale * tau), mean / scale
            mixed = t.mm * ratio + t.ms + t.m
            value += t.value.sum()
            gradient[:p] += (t.m * unit) @ design
            gradient[p] -= (t.m @ ratio + t.s.sum()) / tau
            hessian[:p, :p] += design.T @ (design * (t.mm * unit**2)[:, None])
            hessian[:p, p] -= (mixed * unit) @ design / tau
            hessian[p, p] += ((mixed + t.ms + t.m) @ ratio + (t.ss + t.s).sum()) / tau**2
            if self.spread is not None:
                spread = self.spread[rows]
                gradient[p + 1 :] += t.s @ spread
                hessian[:p, p + 1 :] += design.T @ (spread * (t.ms * unit)[:, None])
                hessian[p, p + 1 :] -= (t.ms * ratio + t.ss) @ spread / tau
                hessian[p + 1 :, p + 1 :] += spread.T @ (spread * t.ss[:, None])
        return float(value), gradient, -(np.triu(hessian) + np.triu(hessian, 1).T)

    def maximise(
        self,
        start: Floats,
        precision: Floats | None = None,
        centre: Floats | None = None,
        *,
        tol: float = 1e-4,
        max_iter: int = 30,
        settled: float = 0.0,
    ) -> Solution:
        """Maximise the likelihood times independent normal priors on the parameters.

        It stops when a further step would gain less than `tol` in log-likelihood. A step that
        moves no parameter by `settled` is the last, and is taken on trust: it lands within about
        the square of that from the maximum, and leaves the information as good as unchanged.
        """
        precision = np.zeros(self.size) if precision is None else precision
        centre = np.zeros(self.size) if centre is None else centre
        p = self.design.shape[1]

        def penalty(theta: Floats) -> float:
            return 0.5 * float(precision @ (theta - centre) ** 2)

        theta = np.array(start, dtype=float)
        n_iter, converged = 0, False
        with np.errstate(all="ignore"):
            value, gradient, information = self.evaluate(theta)
            while n_iter < max_iter and np.isfinite(information).all():
                slope = gradient - precision * (theta - centre)
                step = _solve(information + np.diag(precision), slope)
                converged = bool(step @ slope < 2 * tol)
                if converged:
                    break
                # A separated row keeps moving, however small the step in its coefficient.
                if abs(step).max() < settled and abs(self.design @ step[:p]).max() < 20 * settled:
                    value += float(step @ (gradient - information @ step / 2))
                    theta, n_iter, converged = theta + step, n_iter + 1, True
                    break
                floor = value - penalty(theta) - 1e-13 * abs(value)
                for length in 0.5 ** np.arange(30):
                    trial = theta + length * step
                    if trial[p] > 0:
                        found = self.evaluate(trial)
                        if found[0] - penalty(trial) >= floor and np.isfinite(found[2]).all():
                            break
                else:
                    break
                theta, (value, gradient, information) = trial, found
                n_iter += 1
        return Solution(theta, value, information + np.diag(precision), n_iter, converged)


def covariance_root(information: Floats) -> Floats:
    """Return R such that ``R @ R.T`` inverts `information`, made positive definite if it is not."""
    size = np.sqrt(np.maximum(np.abs(np.diag(information)), 1e-100))
    values, vectors = np.linalg.eigh(information / np.outer(size, size))
    return vectors / np.sqrt(np.maximum(np.abs(values), 1e-14)) / size[:, None]


def _solve(information: Floats, slope: Floats) -> Floats:
    try:
        np.linalg.cholesky(information)
        return np.asarray(np.linalg.solve(information, slope), dtype=float)
    except np.linalg.LinAlgError:
        root = covariance_root(information)
        return root @ (root.T @ slope)


def rough_values(lower: Floats, upper: Floats, reach: float) -> Floats:
    """Return midpoints to start from; an open band's lies `reach` beyond its edge."""
    with np.errstate(invalid="ignore"):
        rough = lower / 2 + upper / 2
    ends = np.flatnonzero(~np.isfinite(rough))
    low, high = lower[ends] + reach, upper[ends] - reach
    rough[ends] = np.where(np.isfinite(low), low, np.where(np.isfinite(high), high, 0.0))
    return rough
