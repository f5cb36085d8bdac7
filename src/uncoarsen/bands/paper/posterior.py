"""The posterior of the bands paper's Bayesian regression, by quadrature.

The model is y ~ Normal(Dβ, σ), with β ~ Normal(0, 10² I) and σ ~ HalfNormal(1). With D = U S Vᵀ,
the rotated coefficients θ = Vᵀβ have the same prior as β, and are independent given σ.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from uncoarsen.bands.paper.design import decompose
from uncoarsen.core.arrays import Floats

PRIOR_SD = 10.0
_NODES = 101
_NEGLIGIBLE = 25.0  # A fall in log density beyond which the posterior is taken as zero


@dataclass(frozen=True)
class Rotated:
    """All that the likelihood needs: the sum of squares is ``rss + sum((z - s θ)²)``.

    Attributes
    ----------
    v : ndarray
        The directions in which the data say something about β, one a column.
    s, z : ndarray
        The design's singular values, and Uᵀy.
    rss : float
        The least-squares residual sum of squares.
    n : int
        The number of rows.
    """

    v: Floats
    s: Floats
    z: Floats
    rss: float
    n: int

    def coefficients(self, theta: Floats, rng: np.random.Generator) -> Floats:
        """Turn draws of θ into draws of β. The directions without data keep their prior."""
        prior = rng.normal(0, PRIOR_SD, (*theta.shape[:-1], len(self.v)))
        return np.asarray(prior + (theta - prior @ self.v) @ self.v.T)

    def given_sigma(self, sigma: Floats) -> tuple[Floats, Floats]:
        """Return the mean and variance of each θ (last axis) for each σ."""
        noise = sigma[..., None] ** 2
        total = noise + (PRIOR_SD * self.s) ** 2
        return PRIOR_SD**2 * self.s * self.z / total, PRIOR_SD**2 * noise / total


@dataclass(frozen=True)
class Moments:
    """The posterior mean and covariance of θ, and the means of σ and σ²."""

    mean: Floats
    covariance: Floats
    sigma: float
    sigma_squared: float


def rotate(matrix: Floats, values: Floats) -> Rotated:
    """Reduce a regression of `values` on `matrix` to its sufficient statistics."""
    u, s, v = decompose(matrix)
    z = u.T @ values
    # A perfect fit with rows to spare would put infinite density at σ = 0.
    floor = (len(values) - len(s)) * 1e-20 * (float(np.mean(values**2)) or 1.0)
    rss = float(np.sum((values - u @ z) ** 2)) if len(values) > len(s) else 0.0
    return Rotated(v, s, z, max(rss, floor), len(values))


def _log_density(data: Rotated, log_sigma: Floats) -> Floats:
    # Of log σ, with θ integrated out: each z is then Normal(0, σ² + 10² s²).
    noise = np.exp(2 * log_sigma)
    total = noise[:, None] + (PRIOR_SD * data.s) ** 2
    fitted = -0.5 * np.sum(np.log(total) + data.z**2 / total, axis=1)
    residual = -(data.n - len(data.s)) * log_sigma - data.rss / (2 * noise)
    return np.asarray(fitted + residual - noise / 2 + log_sigma)


def sigma_grid(data: Rotated, nodes: int = _NODES) -> tuple[Floats, Floats]:
    """Return values of σ that span its posterior, evenly spaced in log σ, and their weights."""
    grid = np.linspace(-60.0, 40.0, 4 * _NODES)
    for size in (_NODES, _NODES, _NODES, nodes):
        density = _log_density(data, grid)
        inside = np.flatnonzero(density >= density.max() - _NEGLIGIBLE)
        first, last = max(inside[0] - 1, 0), min(inside[-1] + 1, len(grid) - 1)
        grid = np.linspace(grid[first], grid[last], size)
    return np.exp(grid), special.softmax(_log_density(data, grid))


def exact_moments(data: Rotated) -> Moments:
    """Average the normal posterior of θ given σ over the posterior of σ."""
    sigma, weights = sigma_grid(data)
    means, variances = data.given_sigma(sigma)
    mean = weights @ means
    between = (means - mean).T @ ((means - mean) * weights[:, None])
    covariance = between + np.diag(weights @ variances)
    return Moments(mean, covariance, float(weights @ sigma), float(weights @ sigma**2))


def variance_of_means(data: Rotated, moments: Moments, matrix: Floats) -> Floats:
    """Return the posterior variance of each row of ``matrix @ β``."""
    along = matrix @ data.v
    unseen = matrix - along @ data.v.T
    informed = np.sum((along @ moments.covariance) * along, axis=1)
    return np.asarray(informed + PRIOR_SD**2 * np.sum(unseen**2, axis=1))


def exact_draws(
    data: Rotated, shape: tuple[int, ...], rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return independent posterior draws of θ and σ."""
    grid, weights = sigma_grid(data, nodes=2001)
    sigma = np.interp(rng.random(shape), np.cumsum(weights) - weights / 2, grid)
    means, variances = data.given_sigma(sigma)
    return rng.normal(means, np.sqrt(variances)), sigma


def moments_of_draws(theta: Floats, sigma: Floats) -> Moments:
    """Summarise a sampler's draws, whose first two axes are chain and draw."""
    flat = theta.reshape(-1, theta.shape[-1])
    covariance = np.atleast_2d(np.cov(flat, rowvar=False))
    return Moments(flat.mean(axis=0), covariance, float(sigma.mean()), float(np.mean(sigma**2)))
