"""How far the estimated table may lie from the one that was really cast."""

from collections.abc import Iterator

import numpy as np
from scipy.special import betaincinv, expit, logit

from uncoarsen.core.arrays import Floats
from uncoarsen.groups.margins.rates import Rates
from uncoarsen.groups.margins.scaling import blocks, representatives

_MOST_UNITS = 1000  # enough for a sum of covariances to within a few per cent
_AT_BOUND = 0.001  # a flat prior never reaches an empty cell, so an end this near a bound takes it
_FEWEST_DRAWS = 500  # enough for ranks to stand for quantiles
_ROUNDS, _MOST_STEPS = 10, 200


def cell_covariances(rates: Rates, tables: Floats) -> Floats:
    """Return three covariances of the cells' totals, given every unit's margins.

    Let ``K`` be the covariance of a unit's cells given its margins. It is also the slope of the
    unit's table in the log rates. The first covariance carries the doubt about the rates through
    that slope. The second is the units' straying, by ``K`` times their dispersion. The third is
    that of an error of 1 in each log rate, which stands for faults in the model's form.
    """
    (_, r, c), cells = tables.shape, rates.mean.size
    picks, stands_for = representatives(tables.sum(axis=(1, 2)), _MOST_UNITS)
    slope, straying = sums = np.zeros((2, cells, cells))
    for block in blocks(len(picks), cells * c):
        table, weight = tables[picks[block]], stands_for[block]
        shares = table / np.maximum(table.sum(axis=2, keepdims=True), 1e-300)
        given_rows = table[..., None] * (np.eye(c) - shares[:, :, None, :])
        floor = 1e-9 * table.sum(axis=(1, 2))[:, None, None] * np.eye(c)
        stacked = given_rows.reshape(-1, cells, c)
        explained = stacked @ np.linalg.inv(given_rows.sum(axis=1) + floor)
        dispersion = np.maximum(rates.dispersion[picks[block]], 1)
        for total, each in zip(sums, (weight, weight * dispersion), strict=True):
            within = np.einsum("rcd,rs->rcsd", np.tensordot(each, given_rows, 1), np.eye(r))
            total += within.reshape(cells, cells)
            total -= np.tensordot(explained * each[:, None, None], stacked, ([0, 2], [0, 2]))
    doubt = rates.covariance / np.outer(rates.mean, rates.mean)
    return np.array([slope @ doubt @ slope, straying, slope @ slope])


def _slopes(tables: Floats) -> Floats:
    """Return how far each unit's cells move with the log odds ratio of each against the rest."""
    rows, columns = tables.sum(axis=2, keepdims=True), tables.sum(axis=1, keepdims=True)
    rest = rows.sum(axis=1, keepdims=True) - rows - columns + tables
    parts = np.array([tables, rows - tables, columns - tables, rest])
    return 1 / (1 / parts.clip(1e-12)).sum(axis=0)


def unit_doubts(tables: Floats, variance: Floats) -> Iterator[tuple[slice, Floats]]:
    """Yield blocks of units, and three variances of their cells, given that of the cells' totals.

    They are those of chance, of a log odds ratio that differs by 1 from unit to unit, and of the
    error that all units share.
    """
    runs = list(blocks(len(tables), variance.size))
    shared = variance / sum(_slopes(tables[block]).sum(axis=0) for block in runs) ** 2
    for block in runs:
        slopes = _slopes(tables[block])
        yield block, np.array([slopes, slopes**2, shared * slopes**2])


def _beta(mean: Floats, variance: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Return the shapes of the beta distribution that, stretched over the bounds, has these."""
    room = np.maximum(high - low, 1e-100)
    place = np.clip((mean - low) / room, 1e-9, 1 - 1e-9)
    # A total of 2 is as vague as a flat distribution; less would pile up at both bounds.
    total = np.clip(place * (1 - place) * room**2 / np.maximum(variance, 1e-100) - 1, 2, 1e9)
    return place * total, (1 - place) * total


def bounded_interval(
    mean: Floats, variance: Floats, low: Floats, high: Floats, level: float
) -> tuple[Floats, Floats]:
    """Return the central interval of a beta distribution stretched from `low` to `high`."""
    (a, b), tail = _beta(mean, variance, low, high), (1 - level) / 2
    above_low, below_high = betaincinv(a, b, tail), betaincinv(b, a, tail)
    lower = low + (high - low) * above_low * (above_low > _AT_BOUND)
    upper = high - (high - low) * below_high * (below_high > _AT_BOUND)
    return np.minimum(lower, mean), np.maximum(upper, mean)


def draw_tables(
    mean: Floats, covariance: Floats, low: Floats, high: Floats, n: int, rng: np.random.Generator
) -> Floats:
    """Draw `n` tables with the margins of `mean`, whose cells follow `bounded_interval`'s betas.

    Normal draws say how the cells move together. Each cell then takes its beta's quantiles in that
    order, which spoils the margins a little, so the two are restored in turn.
    """
    (r, c), many = mean.shape, max(n, _FEWEST_DRAWS)
    mean, low, room, variance = mean.ravel(), low.ravel(), (high - low).ravel(), np.diag(covariance)
    shapes = _beta(mean, variance, low, low + room)
    quantiles = room * betaincinv(*shapes, (np.arange(many)[:, None] + rng.random()) / many)
    sums = np.vstack([np.kron(np.eye(r), np.ones(c)), np.kron(np.ones(r), np.eye(c))])
    wanted, weighted = sums @ (mean - low), sums * quantiles.var(axis=0)
    mend = np.linalg.pinv(weighted @ sums.T, 1e-12, hermitian=True) @ weighted
    draws = rng.multivariate_normal(0 * mean, covariance, many, "ignore", method="eigh")
    for _ in range(_ROUNDS):
        np.put_along_axis(draws, draws.argsort(axis=0), quantiles, axis=0)
        draws += (wanted - draws @ sums.T) @ mend
    # A draw that this left outside the bounds is pulled in. Nothing else changes its margins.
    draws = draws[:n]
    for block in blocks(n, len(sums) * max(len(sums), len(mean))):
        draws[block] = _within(draws[block], room, sums, wanted)
    return (low + draws).reshape(n, r, c)


def _within(draws: Floats, room: Floats, sums: Floats, wanted: Floats) -> Floats:
    """Shift the logits of cells' places in their `room`, by row and column, until the sums fit."""
    logits = logit(np.clip(draws / np.maximum(room, 1e-100), 1e-6, 1 - 1e-6))
    for _ in range(_MOST_STEPS):
        places = expit(logits)
        missing = wanted - (room * places) @ sums.T
        distance = np.abs(missing).sum(axis=1)
        going = distance > 1e-11 * room.sum()
        if not going.any():
            break
        # Newton's method, damped so that no logit moves by more than a few units.
        slopes = (sums * (room * places * (1 - places))[going, None]) @ sums.T
        slopes += distance[going, None, None] / 4 * np.eye(len(sums))
        logits[going] += np.linalg.solve(slopes, missing[going, :, None])[..., 0] @ sums
    return room * places
