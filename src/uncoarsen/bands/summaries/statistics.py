"""Each group's statistics, and intervals that join two errors.

What banding lost is read from a statistic's values under plausible curves. Sampling error is that
of the mean of the rows' *influence*: how much one person with that answer moves the statistic.
The two are joined in squares, on each side of the estimate apart.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betaincinv, stdtrit

from uncoarsen.bands.distribution.curves import STEPS
from uncoarsen.bands.summaries.fitting import Fit
from uncoarsen.bands.summaries.mixture import Mixture, Points
from uncoarsen.core.arrays import Floats

FIELDS = ("estimate", "lower", "upper", "minimum", "maximum", "sampling_error", "open_band")
DIFFERENCES = ("difference", "difference_lower", "difference_upper")
# Small tables get the most draws. Large ones get those that this many curves allow.
_FEWEST_DRAWS, _MOST_DRAWS, _CURVES = 64, 600, 500_000
# A Gini coefficient compares shares of a total. Debts may take this part of it, and no more.
_MOST_NEGATIVE = 0.1
_SIDES = np.array([[-1.0], [1.0]])


class Sampling(NamedTuple):
    """For each group, a standard error, its degrees of freedom, and the number of respondents."""

    error: Floats
    freedom: Floats
    people: Floats
    # The correlation of each group's error with that of the group that it is compared with.
    correlation: Floats | float = 0.0


class Statistic:
    """One statistic of every group.

    Attributes
    ----------
    estimate : ndarray of shape (groups,)
    influence : ndarray of shape (rows,)
    bounds, limits : ndarray of shape (2, groups)
        What the rows' own answers allow with no assumption, and what any population could have.
    open : ndarray of shape (groups,)
        1 where the statistic is read inside an open band.
    """

    name: str
    estimate: Floats
    influence: Floats
    bounds: Floats

    def __init__(self, fit: Fit) -> None:
        self.fit, self.open = fit, np.zeros(len(fit.shares))
        least, most = fit.answers.ends[:, fit.answers.weight > 0]
        ends = [min(fit.edges[0], least.min()), max(fit.edges[-1] - fit.answers.whole, most.max())]
        # Exact values alone say nothing of where a population ends.
        self.limits = np.c_[ends if fit.shares.any() else [-np.inf, np.inf]] + self.open

    def under(self, drawn: Mixture) -> Floats:
        """Return the statistic under each of some curves, and the part that open bands add."""
        raise NotImplementedError

    def reach(self, sampling: Sampling, tail: float) -> tuple[Floats, Floats]:
        """Return how far down and up sampling error reaches, and the standard error."""
        return np.abs(_SIDES) * stdtrit(sampling.freedom, tail) * sampling.error, sampling.error

    def _in_open_band(self, value: Floats | float) -> Floats:
        edges, shares = self.fit.edges, self.fit.shares
        top = np.isinf(edges[-1]) & (shares[:, -1] > 0) & (value > edges[-2])
        return np.asarray(top | np.isinf(edges[0]) & (shares[:, 0] > 0) & (value < edges[1]), float)

    def _totals(self, by_band: Floats) -> Floats:
        return np.array([by_band.sum(axis=-1), by_band @ np.isinf(np.diff(self.fit.edges))])


class Mean(Statistic):
    """The mean."""

    name = "mean"

    def __init__(self, fit: Fit) -> None:
        super().__init__(fit)
        self._known, answers = ~np.isnan(fit.known_means), fit.answers
        self.estimate = self.under(fit.centre)[0]
        self.influence = fit.by_row(fit.centre.curves.means, answers.value)
        self.influence[self._known[answers.group]] = 0
        given = fit.by_row(fit.band_means, answers.value)
        ends = np.where(np.isnan(given), answers.ends, given)
        self.bounds = np.where(self._known, fit.known_means, [answers.mean(end) for end in ends])

    def under(self, drawn: Mixture) -> Floats:
        """See `Statistic.under`."""
        found = self._totals(drawn.shares * drawn.curves.means)
        found[0] += self.fit.exact_total[drawn.groups]
        found[1] *= ~self._known[drawn.groups]
        return found


class Gini(Statistic):
    """The Gini coefficient: half the mean distance between two people, over the mean."""

    name = "gini"

    def __init__(self, fit: Fit) -> None:
        super().__init__(fit)
        answers, cells, masses = fit.answers, fit.centre.cells, fit.centre.masses
        exact, n = ~np.isnan(answers.value), len(cells)
        x, mass = (
            np.r_[cells.ravel(), answers.value[exact]],
            np.r_[masses.ravel(), answers.share[exact]],
        )
        group = np.r_[np.repeat(np.arange(n), cells[0].size), answers.group[exact]]
        mean, debts = (np.bincount(group, mass * part) for part in (x, np.maximum(-x, 0)))
        order = np.lexsort((x, group)) if exact.any() else np.arange(len(x))
        # Twice a person's rank less 1, and their mean distance to everybody in the group.
        sign, distance = np.empty((2, len(x)))
        sign[order] = 2 * (np.cumsum(mass[order]) - group[order]) - mass[order] - 1
        income = np.cumsum((mass * x)[order]) - (np.cumsum(mean) - mean)[group[order]]
        distance[order] = (x * (sign + mass) + mean[group])[order] - 2 * income
        self._half = np.bincount(group, mass * sign * x)
        mean = np.where((mean > 0) & (debts <= _MOST_NEGATIVE * mean), mean, np.nan)
        self.estimate = np.maximum(self._half, 0) / mean
        terms = np.nan_to_num((distance - self.estimate[group] * x) / mean[group])
        by_row = np.zeros(len(exact))
        by_row[exact] = terms[cells.size :]
        self._sign, self._distance, by_cell = (
            y[: cells.size].reshape(cells.shape) for y in (sign, distance, terms)
        )
        self.influence, self._mean = fit.by_row(by_cell @ STEPS, by_row), mean
        self.limits = np.array([np.zeros(n), np.where(debts > 0, np.inf, 1.0)])
        self.bounds = np.where(fit.shares.any(axis=1), self.limits, self.estimate) + 0 * mean

    def under(self, drawn: Mixture) -> Floats:
        """See `Statistic.under`. People keep their order, which is exact if none is exact."""
        own, centre = drawn.groups, self.fit.centre
        weights = np.pad(self._sign[own] * STEPS / 2, ((0, 0), (0, 0), (1, 1)))
        weights = weights[..., 1:] + weights[..., :-1]
        moved = np.einsum("dgbk,gbk->dgb", drawn.curves.values, weights)
        half = centre.shares[own] * (moved - (centre.curves.values[own] * weights).sum(axis=-1))
        half += (drawn.shares - centre.shares[own]) * (self._distance[own] @ STEPS)
        mean = drawn.shares * drawn.curves.means - centre.shares[own] * centre.curves.means[own]
        total = np.maximum(self._mean[own] + self._totals(mean), 1e-9 * self._mean[own])
        return np.asarray((self._half[own] + self._totals(half)) / total)


class Below(Statistic):
    """The share below a value. Its sampling interval is Korn and Graubard's."""

    def __init__(self, fit: Fit, value: float) -> None:
        super().__init__(fit)
        self.name, self._value, answers = f"below {value:.12g}", value, fit.answers
        self.estimate, self.open = fit.centre.below(value), self._in_open_band(value)
        least, most = answers.ends
        # A row that stops just short of the value is below it.
        short = (most == value) & (least < most) & (answers.closed == "left") & (not answers.whole)
        surely, perhaps = (most < value) | short, least < value
        likely = fit.by_row(fit.centre.places(value), answers.value < value)
        self.influence = np.clip(likely, surely, perhaps)
        self.bounds = np.minimum([answers.mean(surely), answers.mean(perhaps)], 1)
        self.limits = np.c_[[0, 1]] + 0 * self.open

    def under(self, drawn: Mixture) -> Floats:
        """See `Statistic.under`."""
        return np.multiply.outer([1, 0], drawn.below(self._value))

    def reach(self, sampling: Sampling, tail: float) -> tuple[Floats, Floats]:
        """See `Statistic.reach`."""
        share, (error, freedom, people, _) = np.clip(self.estimate, *self.bounds), sampling
        size = np.where(error > 1e-9, share * (1 - share) / np.maximum(error, 1e-9) ** 2, people)
        size *= (stdtrit(np.maximum(people - 1, 1), tail) / stdtrit(freedom, tail)) ** 2
        hits, misses = size * share, size * (1 - share)
        down = np.where(hits > 1e-9, share - betaincinv(hits, misses + 1, 1 - tail), 0)
        up = np.where(misses > 1e-9, betaincinv(hits + 1, misses, tail) - share, 0)
        return np.array([down, up]), error


class Quantile(Statistic):
    """A quantile. Its sampling interval is Woodruff's: that of the share below, read backwards."""

    def __init__(self, fit: Fit, level: float, name: str | None = None) -> None:
        super().__init__(fit)
        self.name, self._level, answers = name or f"quantile {level:.12g}", level, fit.answers
        self.estimate = fit.centre.quantile(level)
        self.open, reached = (
            self._in_open_band(self.estimate),
            answers.value <= self.estimate[answers.group],
        )
        left = (level - answers.mean(reached))[:, None] - fit.shares.cumsum(axis=1) + fit.shares
        self.influence = fit.by_row(np.clip(left / np.maximum(fit.shares, 1e-12), 0, 1), reached)
        self.bounds = np.array([self._of(end) for end in answers.ends])

    def _of(self, values: Floats) -> Floats:
        answers = self.fit.answers
        points = Points.of(values, answers.share, answers.group, len(answers.totals))
        goal = points.running[points.starts[:-1]] + self._level - 1e-11
        return np.asarray(
            points.values[np.maximum(np.searchsorted(points.running, goal) - 1, points.starts[:-1])]
        )

    def under(self, drawn: Mixture) -> Floats:
        """See `Statistic.under`."""
        return np.multiply.outer([1, 0], drawn.quantile(self._level))

    def reach(self, sampling: Sampling, tail: float) -> tuple[Floats, Floats]:
        """See `Statistic.reach`."""
        level, t = self._level, stdtrit(sampling.freedom, tail)
        # If all the answers are alike, that does not make the sample a census.
        error = np.where(
            sampling.error < 1e-9, np.sqrt(level * (1 - level) / sampling.people), sampling.error
        )
        reach = np.abs(self.fit.centre.quantile(level + _SIDES * t * error) - self.estimate)
        return reach, reach.sum(axis=0) / (2 * t)


def usual_statistics(
    fit: Fit, quantiles: Sequence[float] = (), below: Sequence[float] = ()
) -> list[Statistic]:
    """Return the mean, the median, the Gini, and any further quantiles and shares."""
    more = [*(Quantile(fit, level) for level in quantiles), *(Below(fit, value) for value in below)]
    return [Mean(fit), Quantile(fit, 0.5, "median"), Gini(fit), *more]


def banding_draws(fit: Fit, statistics: Sequence[Statistic], level: float) -> Floats:
    """Return what `Statistic.under` gives, as (statistics, 2, draws, groups).

    In each draw, the doubt that the groups share is the same for all.
    """
    fewest = max(_FEWEST_DRAWS, min(3 / (1 - level), 3 * _MOST_DRAWS))
    n_draws = int(max(min(_CURVES / fit.shares.size, _MOST_DRAWS), fewest))
    blocks = [[each.under(drawn) for each in statistics] for drawn in fit.draws(n_draws)]
    return np.concatenate(blocks, axis=-1)


def sampling_errors(
    statistics: Sequence[Statistic], design: Any, rows: Any, people: Floats, versus: Any = None
) -> list[Sampling]:
    """Return each statistic's `Sampling`, if the answers are these `rows` of a design's sample."""
    group, influence = (
        np.full(len(design.weights), -1),
        np.zeros((len(design.weights), len(statistics))),
    )
    group[rows] = statistics[0].fit.answers.group
    influence[rows] = np.column_stack([each.influence for each in statistics])
    freedom, variance = design.degrees_by(group), design.mean_variance(influence, group)
    correlation = np.zeros_like(variance)
    if versus is not None:
        shared = (variance + variance[versus] - design.mean_variance(influence, group, versus)) / 2
        scale = np.sqrt(variance * variance[versus])
        np.divide(shared, scale, out=correlation, where=scale > 0)
    return [
        Sampling(error, freedom, people, together)
        for error, together in zip(np.sqrt(variance).T, correlation.clip(-1, 1).T, strict=True)
    ]


def read(statistic: Statistic, draws: Floats, sampling: Sampling | None, level: float) -> Floats:
    """Return the `FIELDS` of a statistic, as (groups, fields). `summarize` explains them."""
    tail, bounds, limits = (1 + level) / 2, statistic.bounds, statistic.limits
    estimate = np.clip(statistic.estimate, *bounds)
    ends = np.clip(np.quantile(draws[0], [1 - tail, tail], axis=0, method="hazen"), *bounds)
    ends = np.where(statistic.fit.alone, bounds, ends)
    reach, error = np.zeros_like(ends), np.zeros_like(estimate)
    if sampling:
        reach, error = statistic.reach(
            sampling._replace(freedom=np.maximum(sampling.freedom, 1)), tail
        )
    ends = np.clip(
        estimate + _SIDES * np.hypot(np.maximum(_SIDES * (ends - estimate), 0), reach), *limits
    )
    if sampling:
        ends, error = (
            np.where(sampling.freedom > 0, ends, limits),
            np.where(sampling.freedom > 0, error, np.nan),
        )
    whole, part = np.ptp(np.quantile(draws, [0.05, 0.95], axis=1), axis=0) ** 2
    leaning = part / (whole + (3.3 * np.nan_to_num(error)) ** 2 + 1e-18 * estimate**2 + 1e-300)
    leaning = np.maximum(np.minimum(leaning, 1), statistic.open)
    return np.column_stack([estimate, *ends, *bounds, error, leaning]) + 0 * estimate[:, None]


def compare(
    statistic: Statistic,
    draws: Floats,
    sampling: Sampling | None,
    level: float,
    versus: Any,
    found: Floats,
) -> Floats:
    """Return the `DIFFERENCES` of each group from its entry of `versus`, given what `read` found.

    The groups are compared draw by draw, so the doubt that they share cancels. Their sampling
    intervals are joined side by side, with the correlation that shared clusters give them.
    """
    tail, (estimate, lower, upper) = (1 + level) / 2, found.T[:3]
    gap, drawn = estimate - estimate[versus], np.clip(draws[0], *statistic.bounds)
    ends = np.quantile(drawn - drawn[:, versus], [1 - tail, tail], axis=0, method="hazen")
    squares, vague = np.maximum(_SIDES * (ends - gap), 0) ** 2, statistic.fit.alone
    if sampling:
        own = statistic.reach(sampling._replace(freedom=np.maximum(sampling.freedom, 1)), tail)[0]
        other = own[::-1, versus]
        squares += np.maximum(own**2 + other**2 - 2 * sampling.correlation * own * other, 0)
        vague = vague | (sampling.freedom == 0)
    # A group that shows nothing of its own error shares none with another.
    widest = [lower - upper[versus], upper - lower[versus]]
    ends = np.where(vague | vague[versus], widest, gap + _SIDES * np.sqrt(squares))
    ends = np.clip(ends, *(statistic.limits - statistic.limits[::-1, versus]))
    return np.column_stack([gap, *np.where(versus == np.arange(len(gap)), gap, ends)])


def read_groups(
    statistics: Sequence[Statistic],
    level: float,
    sampling: Sequence[Sampling] | None = None,
    versus: Any = None,
) -> Floats:
    """Return the `FIELDS`, and with `versus` the `DIFFERENCES`, as (groups, statistics, fields)."""
    draws, results = banding_draws(statistics[0].fit, statistics, level), []
    designs: Sequence[Sampling | None] = sampling or [None for _ in statistics]
    for each in zip(statistics, draws, designs, strict=True):
        found = read(*each, level)
        gaps = [] if versus is None else [compare(*each, level, versus, found)]
        results.append(np.hstack([found, *gaps]))
    return np.stack(results, axis=1)
