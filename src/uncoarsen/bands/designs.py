"""Survey designs: how far an estimate would move if the sample were drawn again.

A survey says so with clusters and strata (`Design`), with replicate weights (`Replicates`), or,
in a published table, with an error for each count (`Counts`). All three have ``weights``,
``mean_variance`` and ``degrees_by``, and all cover the whole sample: a row outside an analysis
stays in the design, in group -1.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from uncoarsen.bands.edges import as_floats
from uncoarsen.core.arguments import option, setting
from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_choice, check_fraction
from uncoarsen.core.notices import notify

Codes = NDArray[np.intp]
Refit = Callable[[Floats], Floats]

# What the sum of squares over n replicates is multiplied by. Fay's is further divided by (1-rho)^2.
REPLICATE_TYPES: dict[str, Callable[[int], float]] = {
    "brr": lambda n: 1 / n,
    "fay": lambda n: 1 / n,
    "jk1": lambda n: (n - 1) / n,
    "jk2": lambda n: 1.0,
    "sdr": lambda n: 4 / n,
    "bootstrap": lambda n: 1 / (n - 1),
}
NO_FREEDOM = (
    "These rows leave the design no degrees of freedom, as when they lie in one cluster. The "
    "sample cannot show their sampling error, so errors and intervals are left empty."
)


def check_weights(sample_weight: Any, n_rows: int) -> Floats:
    """Return one finite weight of at least 0 for each row."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = as_floats(sample_weight, "sample_weight")
    if weights.shape != (n_rows,):
        raise ValueError(
            f"sample_weight has shape {weights.shape}, but X has {n_rows} rows. Give one a row."
        )
    wrong = ~np.isfinite(weights) | (weights < 0)
    if wrong.any():
        raise ValueError(f"sample_weight must be finite and at least 0; got {weights[wrong][0]}.")
    if not weights.any():
        raise ValueError("sample_weight is zero for every row. Give some rows a positive weight.")
    return weights


def effective_rows(weights: Floats) -> float:
    """Return how many equally weighted rows would give as precise a mean (Kish's formula)."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


def _codes(labels: Any, name: str, n_rows: int) -> NDArray[np.intp]:
    if np.shape(labels) != (n_rows,):
        raise ValueError(
            f"{name} has shape {np.shape(labels)}, but there are {n_rows} rows. Give one a row."
        )
    codes, _ = pd.factorize(np.asarray(labels, dtype=object))
    if (codes < 0).any():
        raise ValueError(
            f"{name} is missing at position {np.argmin(codes)}. Fill it in, or drop the row."
        )
    return codes


def _sums(rows: Floats, codes: Codes, size: int) -> Floats:
    """Add up the rows that share a code."""
    members = (np.ones(len(codes)), codes, np.arange(len(codes) + 1))
    return np.asarray(sparse.csc_array(members, (size, len(codes))) @ rows)


def _centred(values: Floats, group: Codes, weights: Floats) -> tuple[Codes, Floats, Floats]:
    """Return the rows that are in a group, their values less its mean, and each group's weight."""
    rows, size = np.flatnonzero(group >= 0), group.max() + 1
    values, group, weights = values.reshape(len(group), -1)[rows], group[rows], weights[rows]
    totals = np.maximum(np.bincount(group, weights, size), np.finfo(float).tiny)[:, None]
    values = np.where(weights[:, None] > 0, values, np.nan_to_num(values, posinf=0, neginf=0))
    means = _sums(values * weights[:, None], group, size) / totals
    return rows, values - means[group], totals


class Design:
    """Clusters drawn with replacement within strata, as R's ``svydesign(..., nest=TRUE)``.

    A stratum with one cluster is compared with the mean of all clusters, with a notice.

    Parameters
    ----------
    n_rows : int
        The rows of the whole sample. Rows outside an analysis stay in the design.
    clusters, strata : array-like, optional
        Each row's labels. By default each row is a cluster, and there is one stratum. Clusters
        of different strata may share a label.
    weights : array-like, optional
        How many people each row stands for.

    Attributes
    ----------
    n_clusters, n_strata : int

    Examples
    --------
    >>> design = Design(4, clusters=["a", "a", "b", "b"])
    >>> round(design.covariance(np.array([1.0, 2.0, -1.0, -2.0])).item(), 6)
    36.0
    """

    def __init__(
        self, n_rows: int, clusters: Any = None, strata: Any = None, weights: Any = None
    ) -> None:
        self.weights = check_weights(weights, n_rows)
        rows = np.arange(n_rows)
        layer = 0 * rows if strata is None else _codes(strata, "strata", n_rows)
        self._unit, self._layer = rows, layer
        if clusters is not None:
            keys = layer * n_rows + _codes(clusters, "clusters", n_rows)
            _, first, self._unit = np.unique(keys, return_index=True, return_inverse=True)
            self._layer = layer[first]
        self._sizes = np.bincount(self._layer)
        self.n_clusters, self.n_strata = len(self._layer), len(self._sizes)
        if clusters is not None and self.n_clusters < 2:
            raise ValueError(
                "All rows lie in one cluster, so sampling error cannot be estimated. "
                "Check the clusters, or leave them out."
            )
        self.facts = (("Clusters", f"{self.n_clusters}"), ("Strata", f"{self.n_strata}"))
        if strata is not None and (lonely := int((self._sizes == 1).sum())):
            notify(
                f"{lonely:,} of the {self.n_strata:,} strata {'has' if lonely == 1 else 'have'} "
                "one cluster. Such a cluster is compared with the mean of all clusters, which errs "
                "on the wide side. To avoid that, merge its stratum with a similar one."
            )

    def covariance(self, scores: Floats, rows: Any = None) -> Floats:
        """Return the covariance of the column totals of `scores`, which include the weights.

        If `rows` picks out a domain, `scores` has only those rows, and the others count as 0.
        """
        unit, sizes = self._unit if rows is None else self._unit[rows], self._sizes[:, None]
        totals = _sums(scores.reshape(len(unit), -1), unit, self.n_clusters)
        means = _sums(totals, self._layer, self.n_strata) / sizes
        centres = np.where(sizes > 1, means, totals.mean(axis=0))
        stretch = np.sqrt(sizes / np.maximum(sizes - 1, 1))
        deviations = (totals - centres[self._layer]) * stretch[self._layer]
        return np.asarray(deviations.T @ deviations)

    def variance(self, scores: Floats, rows: Any = None) -> Floats:
        """Return the diagonal of `covariance`."""
        return self.covariance(scores, rows).diagonal()

    @property
    def freedom(self) -> int:
        """The `degrees` of the whole sample."""
        return self.degrees()

    def mean_variance(self, values: Floats, group: Codes, versus: Codes | None = None) -> Floats:
        """Return the variance of each group's weighted mean of each column of `values`.

        `group` numbers the groups from 0, and is -1 for a row in none. If `versus` names
        another group for each, the variance is that of the difference between their means.
        """
        rows, centred, totals = _centred(values, group, self.weights)
        owner, place, sizes = group[rows], self._unit[rows], self._sizes
        sums = centred * self.weights[rows, None] / totals[owner]
        stretch = sizes / np.maximum(sizes - 1, 1)
        own, shared = np.zeros((2, len(totals), sums.shape[1]))
        # The squares of the clusters' totals, less those of the strata's. Only the places where a
        # group has rows are visited, so thousands of groups cost no more than one.
        for factor in (stretch[self._layer], -stretch / sizes * (sizes > 1)):
            cells, cell = np.unique(owner * len(factor) + place, return_inverse=True)
            sums, (owner, place) = _sums(sums, cell, len(cells)), np.divmod(cells, len(factor))
            own += _sums(factor[place, None] * sums**2, owner, len(totals))
            if versus is not None:
                wanted = versus[owner] * len(factor) + place
                other = np.searchsorted(cells[:-1], wanted)
                products = sums * sums[other] * (factor[place] * (cells[other] == wanted))[:, None]
                shared += _sums(products, owner, len(totals))
            place = self._layer[place]
        return np.maximum(own if versus is None else own + own[versus] - 2 * shared, 0)

    def degrees(self, rows: Any = None) -> int:
        """Return the degrees of freedom: the clusters less the strata in which `rows` have weight.

        At 0, as for rows of one cluster, the sample does not show its own error.
        """
        group = np.full(len(self.weights), -1)
        group[slice(None) if rows is None else rows] = 0
        return int(self.degrees_by(group)[0])

    def degrees_by(self, group: Codes) -> Floats:
        """Return the `degrees` of each group."""
        rows = np.flatnonzero((group >= 0) & (self.weights > 0))
        clusters, strata = (
            np.bincount(pd.unique(group[rows] * size + place) // size, minlength=group.max() + 1)
            for place, size in [
                (self._unit[rows], self.n_clusters),
                (self._layer[self._unit[rows]], self.n_strata),
            ]
        )
        return (clusters - strata).astype(float)


class Replicates:
    """Replicate weights, as R's ``svrepdesign``: an estimate is made again with each set.

    As in R, the estimates are compared with their mean. For ``"sdr"`` they are compared with the
    whole sample's, as the American Community Survey prescribes.

    Parameters
    ----------
    replicates : array-like of shape (rows, replicates)
        Whole weights, or factors that average 1 and multiply `weights`.
    kind : {"brr", "fay", "jk1", "jk2", "sdr", "bootstrap"}
        How the survey made them.
    weights : array-like, optional
        The whole sample's weights.
    rho : float, optional
        For Fay's method, the factor on the half that a replicate plays down. By default it is
        read from the weights, to the nearest 0.05.

    Examples
    --------
    >>> design = Replicates([[0, 1.5, 1.5], [1.5, 0, 1.5], [1.5, 1.5, 0]], "jk1")
    >>> design.mean_variance(np.array([1.0, 2.0, 6.0]), np.zeros(3, int)).round(3).item()
    2.333
    """

    def __init__(
        self, replicates: Any, kind: str | None, weights: Any = None, rho: float | None = None
    ) -> None:
        sets = as_floats(replicates, "replicates")
        if sets.ndim != 2 or sets.shape[1] < 2 or not np.isfinite(sets).all():
            raise ValueError(
                f"{setting('replicates')} must be at least two columns, with a number in every row."
            )
        self.weights = check_weights(weights, len(sets))
        self.sets, held = _in_full(sets, self.weights), self.weights > 0
        departures = self.sets[held] / self.weights[held, None] - 1
        # Whatever the method, a row that is alone in a total must be given its own square as its
        # variance. So the scale times a row's squared departures should come to about 1.
        squares, n = float(np.median((departures**2).sum(axis=1))), sets.shape[1]
        if kind is None:
            fits = [name for name, of in REPLICATE_TYPES.items() if 0.8 < of(n) * squares < 1.25]
            raise ValueError(
                f"Say how the replicate weights were made, with {option('replicate_type')}: one of "
                f"{', '.join(REPLICATE_TYPES)}. The survey's guide names the method. Their spread "
                f"would suit {' or '.join(dict.fromkeys([*fits, 'fay']))}."
            )
        self.kind = check_choice(kind.lower(), setting("replicate_type"), REPLICATE_TYPES)
        self.facts = (("Replicates", f"{n}"), ("Replicate type", self.kind))
        self.scale, self.rho = REPLICATE_TYPES[self.kind](n), 0.0
        if self.kind == "fay":
            seen = np.clip(round(20 * (1 - np.median(np.abs(departures)))) / 20, 0, 0.95)
            self.rho = float(seen) if rho is None else rho and check_fraction(rho, "rho")
            self.scale /= (1 - self.rho) ** 2
        elif rho is not None:
            raise ValueError(f"{option('rho')} goes with {option('replicate_type', 'fay')} only.")
        if not 0.5 < self.scale * squares < 2:
            notify(
                f"The replicate weights do not vary as those of type {self.kind!r} do: standard "
                f"errors may be about {np.sqrt(self.scale * squares):.2g} times the right size. "
                f"Check {option('replicate_type')} against the survey's guide, and that every "
                "replicate is named."
            )

    def _deviations(self, shifts: Floats) -> Floats:
        """Centre and scale each replicate's shift. One that gave no estimate counts as 0."""
        shifts = np.ma.masked_invalid(shifts)
        centre = 0.0 if self.kind == "sdr" else shifts.mean(axis=0)
        return np.asarray(np.sqrt(self.scale) * (shifts - centre).filled(0.0))

    def covariance(self, refit: Refit, rows: Any = None) -> Floats:
        """Return the covariance of an estimate.

        `refit` takes other weights for `rows`, and returns how far they move the estimate.
        """
        sets = self.sets if rows is None else self.sets[rows]
        deviations = self._deviations(np.array([refit(weights) for weights in sets.T]))
        return deviations.T @ deviations

    def mean_variance(self, values: Floats, group: Codes, versus: Codes | None = None) -> Floats:
        """As `Design.mean_variance`."""
        rows, centred, totals = _centred(values, group, self.weights)
        terms, shifts = np.column_stack([np.ones(len(rows)), centred]), []
        for weights in self.sets.T:
            sums = _sums(terms * weights[rows, None], group[rows], len(totals))
            means = sums[:, 1:] / np.where(sums[:, :1] == 0, np.nan, sums[:, :1])
            shifts.append(means if versus is None else means - means[versus])
        return np.asarray((self._deviations(np.array(shifts)) ** 2).sum(axis=0))

    def degrees(self, rows: Any = None) -> int:
        """Return the degrees of freedom: the rank of the replicate weights of `rows`, less 1."""
        sets = self.sets if rows is None else self.sets[rows]
        return max(int(np.linalg.matrix_rank(sets.T @ sets, hermitian=True, rtol=1e-11)) - 1, 0)

    def degrees_by(self, group: Codes) -> Floats:
        """Return the `degrees` of each group."""
        members = pd.Series(group).groupby(group).indices
        return np.array([self.degrees(members.get(at, [])) for at in range(group.max() + 1)], float)


def _in_full(replicates: Floats, weights: Floats) -> Floats:
    """Return replicate weights in full, if they came as factors. Refuse what is neither."""
    held = weights > 0
    whole, factors = (misfit(replicates[held], w[held]) for w in (weights, np.ones(len(held))))
    if min(whole, factors) > 1:
        raise ValueError(
            "A row's replicate weights should average to its weight, or to 1, and these do not. "
            f"Check {option('replicates')}, and name their weight with {option('weight')}."
        )
    return replicates if whole <= factors else replicates * weights[:, None]


def misfit(replicates: Floats, weights: Floats) -> float:
    """Say how far a typical row's replicates average from its weight. Chance explains up to 1."""
    chance = 0.05 * weights + 2 * replicates.std(axis=1) / np.sqrt(replicates.shape[1])
    return float(np.median(np.abs(replicates.mean(axis=1) - weights) / chance))


class Counts:
    """A table's counts, each with an error of its own that is independent of the others'.

    Parameters
    ----------
    counts : ndarray
        How many people each row stands for.
    errors : ndarray, optional
        The counts' standard errors. By default the counts are of respondents, drawn one by one.
    """

    def __init__(self, counts: Floats, errors: Floats | None = None) -> None:
        self.weights, self.errors = counts, errors

    def mean_variance(self, values: Floats, group: Codes, versus: Codes | None = None) -> Floats:
        """As `Design.mean_variance`."""
        rows, centred, totals = _centred(values, group, self.weights)
        respondents = self.weights / (1 - 1 / max(self.weights.sum(), 2))
        noise = respondents if self.errors is None else self.errors**2
        squares = _sums(centred**2 * noise[rows, None], group[rows], len(totals))
        own = squares / totals / totals
        if versus is None:
            return own
        return (own + own[versus]) * (np.arange(len(own)) != versus)[:, None]

    def degrees_by(self, group: Codes) -> Floats:
        """Return each group's respondents less 1. A published error counts as exact."""
        people = np.bincount(group + 1, self.weights)[1:]
        return np.maximum(people - 1, 0) if self.errors is None else np.full(len(people), np.inf)


def make_design(
    n_rows: int,
    weights: Any = None,
    clusters: Any = None,
    strata: Any = None,
    replicates: Any = None,
    replicate_type: str | None = None,
    rho: float | None = None,
) -> Design | Replicates:
    """Return the design of a sample with one row a respondent, however it is described."""
    if replicates is None:
        if replicate_type is not None or rho is not None:
            raise ValueError(f"Name the replicate weights too, with {option('replicates')}.")
        return Design(n_rows, clusters, strata, weights)
    if clusters is not None or strata is not None:
        raise ValueError(
            "Replicate weights already allow for clusters and strata. Give one or the other."
        )
    if len(replicates) != n_rows:
        raise ValueError(f"replicates has {len(replicates)} rows, and X {n_rows}. Give one a row.")
    return Replicates(replicates, replicate_type, weights, rho)
