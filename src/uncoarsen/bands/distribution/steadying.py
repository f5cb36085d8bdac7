"""Steady shares, from which to read the shape of a distribution.

The shares of a small group are ragged, and some are zero. They still say how many people each band
holds. Where those people lie inside the band is read from shares that lean on all the groups.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls
from scipy.special import expit

from uncoarsen.bands.distribution.frames import log_odds
from uncoarsen.core.arrays import Floats

# Unless there are groups enough to show otherwise, the common shape counts as this many people.
_COMMON_PEOPLE = 100.0
# With fewer groups, differences in shape cannot be told from the noise of small counts.
_MANY_GROUPS = 20
# A band this much narrower and denser than its neighbours is one value, such as "No income".
_SPIKE_NARROWER, _SPIKE_DENSER = 20, 8
_TINY = 1e-12


class Steadied(NamedTuple):
    """Shares with no zeros, the answers that each group's own are worth, and those it borrowed."""

    shares: Floats
    sizes: Floats
    borrowed: float


def steady(shares: Floats, sizes: Floats) -> Steadied:
    """Pull each group's shares towards the groups' common shape, moved and stretched to fit it."""
    groups, bands = shares.shape
    # Small groups count for less in the common shape, and no large one rules it.
    pooled = np.average(shares, axis=0, weights=sizes / (sizes + np.median(sizes)))[None]
    common = blend(pooled, sizes.sum(keepdims=True), np.full(bands, 1 / bands), bands / 2)
    if groups == 1 or bands == 1:
        return Steadied(np.tile(common, (groups, 1)), sizes, 0.0)
    expected = fit_line(shares, sizes, common[0])
    inflation, borrowed = _spread(shares, sizes, expected)
    sizes, borrowed = sizes / inflation, min(borrowed, sizes.sum() - np.median(sizes))
    return Steadied(blend(shares, sizes, expected, borrowed), sizes, borrowed)


def without_spikes(edges: Floats, shares: Floats) -> Floats:
    """Return the shares with each band that stands for one value as dense as its neighbours."""
    widths = np.diff(edges)
    width, density = np.r_[np.inf, widths, np.inf], np.pad(shares / widths, ((0, 0), (1, 1)))
    usual = np.maximum(density[:, :-2], density[:, 2:])
    narrow = widths * _SPIKE_NARROWER < np.minimum(width[:-2], width[2:])
    spikes = narrow & (density[:, 1:-1] > _SPIKE_DENSER * usual) & (usual > 0)
    flat = np.where(spikes, usual * np.where(narrow, widths, 0), shares)
    return flat / flat.sum(axis=1, keepdims=True)


def blend(shares: Floats, sizes: Floats, prior: Floats, people: float) -> Floats:
    """Add so many `people`, spread as `prior`, to each group."""
    return (sizes[:, None] * shares + people * prior) / (sizes[:, None] + people)


def shares_from(odds: Floats) -> Floats:
    """Return the shares that have these log odds at the inner edges."""
    shares = np.maximum(np.diff(expit(odds), prepend=0.0, append=1.0), _TINY)
    return shares / shares.sum(axis=-1, keepdims=True)


def fit_line(shares: Floats, sizes: Floats, reference: Floats) -> Floats:
    """Return the shares whose log odds are a line in the reference's, fitted to each group."""
    x, y = log_odds(reference), log_odds(blend(shares, sizes, reference, 1.0))
    weights = sizes[:, None] * expit(y) * expit(-y)
    x_mean, y_mean = ((weights * v).sum(1, keepdims=True) / weights.sum(1)[:, None] for v in (x, y))
    # The slope is pulled towards 1, which settles it where the group has only one edge to go by.
    pull = 2.0
    slope = (pull + (weights * (x - x_mean) * (y - y_mean)).sum(1, keepdims=True)) / (
        pull + (weights * (x - x_mean) ** 2).sum(1, keepdims=True)
    )
    return shares_from(y_mean + slope * (x - x_mean))


def _spread(shares: Floats, sizes: Floats, expected: Floats) -> tuple[float, float]:
    """Split the groups' misfit into noise, which falls with their size, and true differences.

    Returns how many counted people make one independent answer, and the worth of the common shape.
    """
    groups, bands = shares.shape
    if groups < _MANY_GROUPS or bands < 4:
        return 1.0, _COMMON_PEOPLE
    # Pearson's statistic for each degree of freedom, in the form that bears empty bands.
    misfit = 4 * ((np.sqrt(shares) - np.sqrt(expected)) ** 2).sum(axis=1) / (bands - 3)
    terms = np.column_stack([1 / sizes, np.ones(groups)])
    fitted = np.full(groups, misfit.mean() + _TINY)
    for _ in range(5):
        noise, between = nnls(terms / fitted[:, None], misfit / fitted)[0]
        fitted = terms @ [noise, between] + _TINY
    # Noise can be told from true differences only as far as the sizes differ.
    if np.log(sizes).std() < 0.5:
        noise, between = 1.0, float(np.mean(misfit - 1 / sizes))
    return max(noise, 1.0), 1 / max(between, 1e-4)
