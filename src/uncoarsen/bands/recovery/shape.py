"""The shape inside each band: skew, heaps and caps that a normal curve lacks."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, softmax

from uncoarsen.bands import truncated
from uncoarsen.bands.designs import effective_rows
from uncoarsen.core.arrays import Floats

_DRAWS = 1024  # Points that stand for the model's distribution in one band.
_MOST_KNOTS = 2000
GOLDEN = 0.6180339887
_FAR = 1e6
_STRENGTHS = np.array([3.0, 10.0, 30.0, 100.0, 300.0, 1000.0])


def _model_quantiles(
    mean: Floats, scale: Floats, weights: Floats, low: float, high: float
) -> Floats:
    levels = (np.arange(_DRAWS) + 0.5) / _DRAWS
    # The golden ratio pairs rows and levels evenly, with no random error to speak of.
    order = np.argsort(mean)
    below = np.cumsum(weights[order])
    rows = order[np.searchsorted(below, np.arange(_DRAWS) * GOLDEN % 1 * below[-1])]
    ends = np.full(_DRAWS, low), np.full(_DRAWS, high)
    return np.sort(truncated.scaled_quantile(levels, mean[rows], scale[rows], *ends))


def _strengths(levels: list[Floats], weights: list[Floats]) -> Floats:
    """Return how many exact rows the model's shape is worth in each band, by how well it fits."""
    counts = np.array([effective_rows(weight) for weight in weights])[:, None]
    misfit = np.zeros_like(counts)
    for k, (level, weight) in enumerate(zip(levels, weights, strict=True)):
        # If the shape is right, these tests of centre, spread and skew are standard normal.
        z = ndtri(level)
        tests = np.array([z, (z**2 - 1) / np.sqrt(2), (z**3 - 3 * z) / np.sqrt(6)])
        misfit[k] = np.sum((tests @ weight) ** 2) / (weight @ weight)
    variance = 1 + counts / _STRENGTHS
    evidence = -0.5 * (3 * np.log(variance) + misfit / variance)
    # A band's own evidence counts in full, and the other bands' for a little.
    log_weight = (
        0.7 * evidence + 0.3 * evidence.sum(axis=0) - 0.5 * (np.log(_STRENGTHS / 20) / 1.5) ** 2
    )
    trust = (softmax(log_weight, axis=1) * counts / (counts + _STRENGTHS)).sum(axis=1)
    return counts[:, 0] * (1 / trust - 1)


class Shape:
    """A rising, piecewise straight map from the model's latent values to warped values.

    It leaves the edges where they are. Between them it moves the model's quantiles towards the
    exact rows' quantiles, the more so the more exact rows there are and the worse the model fits.
    In each band the model counts for a further `settled` exact rows.
    """

    def __init__(
        self,
        edges: Floats,
        codes: NDArray[np.intp],
        values: Floats,
        mean: Floats,
        scale: Floats,
        weights: Floats,
        settled: Floats,
    ) -> None:
        grid = (np.arange(_DRAWS) + 0.5) / _DRAWS
        bands = []
        for k in np.unique(codes):
            rows = np.flatnonzero(codes == k)
            rows = rows[np.argsort(values[rows])]
            model = _model_quantiles(mean[rows], scale[rows], weights[rows], edges[k], edges[k + 1])
            bands.append((model, values[rows], np.interp(values[rows], model, grid), weights[rows]))
        strengths = _strengths([band[2] for band in bands], [band[3] for band in bands])
        strengths += settled[np.unique(codes)]
        finite = edges[np.isfinite(edges)]
        latent, warped = [finite], [finite]
        for (model, own, level, heft), strength in zip(bands, strengths, strict=True):
            n, worth = len(own), effective_rows(heft)
            ranks = worth * (np.cumsum(heft) - heft / 2) / heft.sum() + 0.5
            trust = worth / (worth + strength)
            blend = trust * ranks / (worth + 1) + (1 - trust) * level
            keep = np.unique(np.linspace(0, n - 1, min(n, _MOST_KNOTS)).round().astype(int))
            latent.append(np.interp(blend, grid, model)[keep])
            warped.append(own[keep])
        z, t = np.sort(np.concatenate(latent)), np.sort(np.concatenate(warped))
        z, t = (z, t) if len(z) else (np.zeros(1), np.zeros(1))
        self._latent = np.r_[z[0] - _FAR, z, z[-1] + _FAR]
        self._warped = np.r_[t[0] - _FAR, t, t[-1] + _FAR]

    def forward(self, latent: Floats) -> Floats:
        """Return the warped values at `latent`."""
        return np.interp(latent, self._latent, self._warped)

    def backward(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        """Return the range of latent values that map between `lower` and `upper`."""
        # On a heap np.interp gives the last of the tied knots, so mirror it for the first.
        first = -np.interp(-lower, -self._warped[::-1], -self._latent[::-1])
        return first, np.maximum(np.interp(upper, self._warped, self._latent), first)
