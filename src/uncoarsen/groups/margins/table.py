"""The estimator of a cross-table from its units' margins."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from uncoarsen.core.arguments import setting
from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_choice, check_fraction, check_integer
from uncoarsen.core.notices import notify
from uncoarsen.core.threads import one_thread
from uncoarsen.groups import learned
from uncoarsen.groups.margins.hedge import independent, read_both_ways
from uncoarsen.groups.margins.inputs import read_margins
from uncoarsen.groups.margins.intervals import bounded_interval, draw_tables, unit_doubts
from uncoarsen.groups.margins.rates import fit_rates
from uncoarsen.groups.margins.reports import cell_report, support_report
from uncoarsen.groups.margins.scaling import bounds, unit_bounds

ABSENT = "did not vote"
# An option with half the vote then varies by under 3.5 points from unit to unit.
ALIKE = 0.005
# Intervals that keep more than this much of the bounds have added little to them.
VAGUE = 0.6
_DRAWS = 4000  # a probability is then within a point or two


def _contrast(counts: np.ndarray) -> float:
    """Return the part of the variance of people's options that lies between units."""
    overall = ((counts.sum(axis=0) / counts.sum()) ** 2).sum()
    local = ((counts**2).sum(axis=1) / counts.sum(axis=1)).sum() / counts.sum()
    return float(max(local - overall, 0) / (1 - overall))


def _estimate(x: Floats, y: Floats, hedge: bool) -> tuple[Floats, Floats, float]:
    """Return the units' tables, the covariance of their sum, and the trust. Nothing is empty."""
    if 1 in (x.shape[1], y.shape[1]):
        return independent(x, y), np.zeros((x.shape[1] * y.shape[1],) * 2), 1.0
    tables, evidence = read_both_ways(x, y, fit_rates(x, y), fit_rates(y, x))
    trust = evidence.trust() if hedge else 1.0
    tables *= trust
    tables += (1 - trust) * independent(x, y)
    return tables, evidence.covariance(trust), trust


class EcologicalTable(BaseEstimator):
    """Estimate a cross-table, such as who voted for whom, from each unit's two sets of totals.

    The model learns one table of rates from how the units' margins move together, and scales it
    to match each unit exactly. It allows for units that differ by more than chance, and for people
    who lean towards what is popular around them. It then moves towards independence inside each
    unit, as far as known tables with such margins have called for. The fit uses no names and no
    random numbers, and exchanging `rows` and `columns` only transposes the answer.

    Parameters
    ----------
    absent : str, optional
        The name of the option for those who did not vote, by default ``"did not vote"``. It gets
        whatever a side lacks of the electorate, and `support` leaves it out.
    hedge : bool, default=True
        Whether to move towards independence. Switch it off if you know that a row's people choose
        alike wherever they live.

    Attributes
    ----------
    table_ : DataFrame of shape (R, C)
        The estimated counts over all units.
    minimum_, maximum_ : DataFrame of shape (R, C)
        The bounds, which follow from the margins by arithmetic alone.
    unit_tables_ : ndarray of shape (units, R, C)
        Each unit's table, in the order of `rows`. It matches the unit's margins.
    contrast_ : float
        The part of the variance of people's options that lies between units, on the side where it
        is smaller: 0 if all units are alike, and 1 if each holds one option only.
    trust_ : float
        The weight of the model in each unit's table. Independence has the rest.

    Warns
    -----
    UncoarsenWarning
        If the units are too alike or too few to tell much, or `trust_` is below 0.5.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> left = rng.integers(50, 350, size=200)
    >>> ann = rng.binomial(left, 0.9) + rng.binomial(400 - left, 0.2)
    >>> parties = pd.DataFrame({"Left": left, "Right": 400 - left})
    >>> candidates = pd.DataFrame({"Ann": ann, "Bob": 400 - ann})
    >>> model = EcologicalTable().fit(parties, candidates)
    >>> (model.table_["Ann"] / parties.sum()).round(1).tolist()
    [0.9, 0.2]
    """

    def __init__(self, absent: str | None = None, *, hedge: bool = True) -> None:
        self.absent = absent
        self.hedge = hedge

    def fit(self, rows: Any, columns: Any, electorate: Any = None) -> Self:
        """Estimate the table.

        Parameters
        ----------
        rows, columns : DataFrame or array of shape (units, R) and (units, C)
            Counts of the same people, classed in two ways. Two pandas frames are paired by their
            index, and anything else by position.
        electorate : array-like of shape (units,), "rows" or "columns", optional
            Each unit's number of people, voters or not, or the side that counts them all. It is
            needed if a unit's two totals differ. It may be a table of each election's roll.

        Returns
        -------
        self
        """
        if self.absent is not None and not (isinstance(self.absent, str) and self.absent.strip()):
            raise ValueError(f"{setting('absent')} must be a name; got {self.absent!r}.")
        check_choice(self.hedge, "hedge", (True, False))
        rows, columns, self._unseen = read_margins(rows, columns, electorate, self.absent or ABSENT)
        x, y = rows.to_numpy(), columns.to_numpy()
        units, used_rows, used_columns = x.any(axis=1), x.any(axis=0), y.any(axis=0)
        used = x[np.ix_(units, used_rows)], y[np.ix_(units, used_columns)]
        with one_thread():
            tables, covariance, self.trust_ = _estimate(*used, self.hedge)

        self.unit_tables_ = np.zeros((len(x), x.shape[1], y.shape[1]))
        self.unit_tables_[np.ix_(units, used_rows, used_columns)] = tables
        cells = np.outer(used_rows, used_columns).ravel()
        self._covariance, self._units = np.zeros((len(cells),) * 2), rows.index
        self._covariance[np.ix_(cells, cells)] = covariance
        self._whole = not ((x % 1).any() or (y % 1).any())
        low, high = self._certain(bounds, x, y, axes := [rows.columns, columns.columns])
        self.table_, self.minimum_, self.maximum_ = (
            pd.DataFrame(part, *axes)
            for part in (np.clip(self.unit_tables_.sum(axis=0), low, high), low, high)
        )
        self.contrast_ = min(map(_contrast, used)) if min(tables.shape[1:]) > 1 else 0.0
        self._say_if_little_is_known(len(tables))
        return self

    def interval(self, level: float = 0.9) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the lower and upper ends of an interval for each cell of `table_`.

        The intervals are for the counts of these very people. They lie within the bounds, and
        unlike the bounds they rest on the model.

        Parameters
        ----------
        level : float, default=0.9
            The share of cells that the intervals should cover.
        """
        table, low, high = self._table_and_bounds()
        level = check_fraction(level, "level")
        lower, upper = bounded_interval(table, self._variances(), low, high, level)
        if self._whole:
            lower, upper = np.floor(lower), np.ceil(upper)
        return pd.DataFrame(lower, *self.table_.axes), pd.DataFrame(upper, *self.table_.axes)

    def unit_interval(self, level: float = 0.9) -> tuple[Floats, Floats]:
        """Return the ends of an interval for each cell of `unit_tables_`, in its shape."""
        level, limits = check_fraction(level, "level"), self._unit_bounds()
        for block, doubts in unit_doubts(self.unit_tables_, self._variances()):
            low, high = limits[:, block]
            tables = self.unit_tables_[block].clip(low, high)
            variance = np.tensordot(learned.UNIT_SPREAD, doubts, 1)
            ends = bounded_interval(tables, variance, low, high, level)
            # A unit's cell may hold a handful, so rounding outwards would cover far too often.
            lower, upper = np.rint(ends) if self._whole else ends
            limits[:, block] = np.minimum(lower, tables), np.maximum(upper, tables)
        return limits[0], limits[1]

    def sample(self, n_draws: int, random_state: Any = None) -> Floats:
        """Draw tables that the people may have cast, to carry the doubt into any statistic.

        Parameters
        ----------
        n_draws : int
        random_state : int, Generator or None, default=None

        Returns
        -------
        ndarray of shape (n_draws, R, C)
            Each has the margins of `table_` and lies within the bounds. Each cell's quantiles are
            those of `interval`. The counts are not rounded.
        """
        (table, low, high), rng = self._table_and_bounds(), np.random.default_rng(random_state)
        n_draws = check_integer(n_draws, "n_draws")
        return draw_tables(table, self._covariance, low, high, n_draws, rng)

    def cells(self, level: float = 0.9) -> pd.DataFrame:
        """Return one line a cell, with its count, interval, bounds and share of its row.

        The columns are ``row``, ``column``, ``estimate``, ``lower``, ``upper``, ``minimum``,
        ``maximum``, ``rate``, ``rate_lower`` and ``rate_upper``.
        """
        table, low, high = self._table_and_bounds()
        return cell_report([table, *self.interval(level), low, high], self.table_.axes)

    def unit_cells(self, level: float = 0.9) -> pd.DataFrame:
        """Return one line for each ``unit`` and cell, with the columns of `cells`."""
        lower, upper = self.unit_interval(level)
        parts = [self.unit_tables_.clip(lower, upper), lower, upper, *self._unit_bounds()]
        return cell_report(parts, [self._units, *self.table_.axes])

    def support(
        self, versus: Any = None, level: float = 0.9, random_state: Any = 0
    ) -> pd.DataFrame:
        """Compare the rows' choices among those who voted, who are all but the column `absent`.

        Parameters
        ----------
        versus : label, optional
            The row with which the others are compared. By default it has the most voters.
        level : float, default=0.9
        random_state : int, Generator or None, default=0
            Seed of the draws from which the intervals and probabilities come.

        Returns
        -------
        DataFrame
            One line for each ``row`` and ``column``, with its ``estimate``. ``support`` is the
            column's share of the row's voters, and ``difference`` is that less its share in the row
            ``versus``. Both have a ``_lower`` and an ``_upper``. ``preferred`` is the probability
            that the column is the row's first choice, and ``polarized`` that the two rows' first
            choices differ.
        """
        level, draws = check_fraction(level, "level"), self.sample(_DRAWS, random_state)
        if self.absent not in (None, ABSENT, *self.table_.index):
            check_choice(self.absent, "absent", list(self.table_))
        voted = ~self._is_absent(self.table_.columns)
        return support_report(self.table_.loc[:, voted], draws[:, :, voted], versus, level)

    def _table_and_bounds(self) -> list[Floats]:
        check_is_fitted(self, "table_")
        return [part.to_numpy() for part in (self.table_, self.minimum_, self.maximum_)]

    def _variances(self) -> Floats:
        return self._covariance.diagonal().reshape(self.table_.shape)

    def _unit_bounds(self) -> Floats:
        check_is_fitted(self, "table_")
        x, y = self.unit_tables_.sum(axis=2), self.unit_tables_.sum(axis=1)
        limits = self._certain(unit_bounds, x, y, self.table_.axes)
        return limits.round() if self._whole else limits

    def _is_absent(self, options: pd.Index) -> np.ndarray:
        return np.array([name == (self.absent or ABSENT) for name in options])

    def _certain(self, find: Callable[..., Any], x: Floats, y: Floats, axes: list) -> Floats:
        """Return the bounds that `find` gives, widened for people whom the electorate may lack."""
        before, after = map(self._is_absent, axes)
        limits = find(x + np.outer(self._unseen, before), y + np.outer(self._unseen, after))
        # There may be no such people, so they raise no minimum.
        limits[0][..., np.outer(before, after) & self._unseen.any()] = 0
        return limits

    def _say_if_little_is_known(self, n_units: int) -> None:
        room = (self.maximum_ - self.minimum_).to_numpy().sum()
        if room <= 1e-9 * self.table_.to_numpy().sum():
            return
        lower, upper = self.interval()
        kept = (upper - lower).to_numpy().sum() / room
        if n_units == 1:
            cause = "There is only one unit, so the margins tell nothing beyond the bounds"
        elif self.contrast_ < ALIKE:
            cause = (
                "The units are too alike for the margins to tell much: differences between them "
                f"make up {self.contrast_:.2%} of the variation between people"
            )
        elif kept > VAGUE:
            cause = f"The {n_units:,} units are too few or too alike for the margins to tell much"
        elif self.trust_ < 0.5:
            cause = (
                "The two margins go together only loosely across the units, so the table is moved "
                f"{1 - self.trust_:.0%} of the way to independence inside each unit"
            )
        else:
            return
        notify(
            f"{cause}. The estimate leans on the model's assumptions, and its 90% intervals are "
            f"{kept:.0%} as wide as the bounds. Report the bounds too, or use smaller units."
        )
