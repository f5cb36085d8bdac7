"""Cross-tables estimated from margins, scored against the true ones."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from uncoarsen.core.checks import check_integer
from uncoarsen.core.notices import collected_notices
from uncoarsen.core.runner import run_cells
from uncoarsen.datasets import ballots, north_carolina
from uncoarsen.datasets.bundled import load
from uncoarsen.groups.margins.hedge import independent
from uncoarsen.groups.margins.table import EcologicalTable
from uncoarsen.tables.counts.returns import read_returns

OURS = "EcologicalTable"


class Case(NamedTuple):
    """Each unit's two sets of totals, and their true table, which is NaN where nobody knows it."""

    name: str
    rows: pd.DataFrame
    columns: pd.DataFrame
    truth: pd.DataFrame


def _case(name: str, rows: pd.DataFrame, columns: pd.DataFrame, truth: ArrayLike) -> Case:
    table = pd.DataFrame(truth, index=rows.columns, columns=columns.columns, dtype=float)
    used = rows.any(), columns.any()
    units = rows.any(axis=1).to_numpy()
    return Case(name, rows.loc[units, used[0]], columns.loc[units, used[1]], table.loc[used])


def _district(election: str, district: str) -> Case:
    sides = ballots.load_ballots(election, district)
    return _case(district, *sides, ballots.official_table(election, district))


def load_case(election: str, district: str, data: str, rows: str, columns: str) -> Case:
    """Return the file `data` if one is named, or else the `district`, or else North Carolina."""
    if data:
        returns = read_returns(data, rows, columns)
        return _case("your file", returns.rows, returns.columns, np.nan)
    if rows or columns:
        raise ValueError("rows and columns name columns of a file. Give its path as data.")
    if district:
        return _district(election, district)
    truth = north_carolina.true_tables().sum(axis=0)
    return _case("North Carolina", *north_carolina.load_precincts(), truth)


def error_index(estimate: ArrayLike, truth: ArrayLike) -> float:
    """Return the per cent of people whom `estimate` puts in the wrong cell."""
    return float(50 * np.abs(np.asarray(estimate) - np.asarray(truth)).sum() / np.sum(truth))


def independence(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Estimate the table as if, inside each unit, the row said nothing about the column."""
    return independent(x, y).sum(axis=0)


def goodman(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Estimate the table by Goodman's regression, with its rates clipped and rescaled."""
    root = np.sqrt(x.sum(axis=1, keepdims=True))
    rates = np.linalg.lstsq(x / root, y / root)[0].clip(0, 1)
    return x.sum(axis=0)[:, None] * rates / rates.sum(axis=1, keepdims=True)


def shared_table(x: np.ndarray, y: np.ndarray, power: float = 1.0) -> np.ndarray:
    """Estimate one table for all units by EM: scale it to each unit, add up, and repeat.

    Each cell gets two extra people a step. A `power` above 1 sharpens the table at every step.
    """
    pattern, by_column = np.ones((x.shape[1], y.shape[1])), np.ones(y.shape)
    for _ in range(500):
        for _ in range(3):
            by_row = x / (by_column @ pattern.T)
            by_column = y / (by_row @ pattern)
        table = pattern * (by_row.T @ by_column)
        pattern = (table + 2) ** power
        pattern /= pattern.sum(axis=1, keepdims=True)
    return table


RIVALS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "neighbours alike": independence,
    "Goodman's regression": goodman,
    "shared table": shared_table,
    "shared table, sharpened": partial(shared_table, power=1.01),
}


def scores(rows: pd.DataFrame, columns: pd.DataFrame, truth: ArrayLike) -> list[dict[str, Any]]:
    """Score the rivals and, last, `EcologicalTable` and its 90% intervals, with one row each."""
    truth, x, y = np.asarray(truth), rows.to_numpy(dtype=float), columns.to_numpy(dtype=float)
    with collected_notices():
        model, unhedged = (EcologicalTable(hedge=hedge).fit(x, y) for hedge in (True, False))
    tables = {name: rival(x, y) for name, rival in RIVALS.items()}
    tables |= {"our model, no hedge": unhedged.table_, OURS: model.table_}
    found = [{"method": name, "error_index": error_index(t, truth)} for name, t in tables.items()]
    lower, upper = (end.to_numpy() for end in model.interval(0.9))
    found[-1]["coverage"] = ((lower <= truth) & (truth <= upper)).mean()
    found[-1]["width"] = (upper - lower).sum() / (model.maximum_ - model.minimum_).to_numpy().sum()
    return found


def _counties() -> Iterator[Case]:
    (race, party), truth = north_carolina.load_precincts(), north_carolina.true_tables()
    for county, at in race.groupby("county").indices.items():
        yield _case(county, race.iloc[at], party.iloc[at], truth[at].sum(axis=0))


def _borrowers() -> Iterator[Case]:
    """Cross each two facts about borrowers, with amounts cut at their median, by state."""
    people = load("loans").frame.dropna().set_index("state")
    facts = people > people.median()
    for row, column in combinations(facts, 2):
        x, y = (pd.crosstab(facts.index, facts[name].to_numpy()) for name in (row, column))
        truth = pd.crosstab(facts[row].to_numpy(), facts[column].to_numpy()).to_numpy()
        yield _case(f"{row} by {column}", x, y, truth)


def table_cell(kind: str, table: str, case: Case) -> list[dict[str, Any]]:
    """Score every method on one case."""
    return scores(case.rows, case.columns, case.truth)


def table_study(every: int = 1, election: str = "") -> pd.DataFrame:
    """Score the methods on one in `every` of the shipped tables, and of an `election`'s."""
    kinds = {"Counties": list(_counties()), "Borrowers": list(_borrowers())}
    if election:
        kinds[election] = [_district(election, name) for name in ballots.districts_of(election)]
    cells = [
        {"kind": kind, "table": case.name, "case": case}
        for kind, cases in kinds.items()
        for case in cases[:: check_integer(every, "every")]
    ]
    return run_cells(table_cell, cells, label="Tables")
