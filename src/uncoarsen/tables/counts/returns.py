"""Election returns as two sets of counts for each unit."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from uncoarsen.core.notices import notify, tell
from uncoarsen.core.words import counted
from uncoarsen.tables.cells import quoted
from uncoarsen.tables.columns.weights import read_counts
from uncoarsen.tables.options import FileOptions
from uncoarsen.tables.table import Source, Table, read_table


class Returns(NamedTuple):
    """Counts with one row a unit, indexed by what messages call it, and its plain `names`."""

    rows: pd.DataFrame
    columns: pd.DataFrame
    electorate: pd.DataFrame
    names: list[str]


def _unit_names(table: Table, unit: str | None, counts: list[str]) -> pd.Series:
    """Read the units' names from `unit`, or else from the spare column that tells them apart."""
    if unit is not None:
        parts = [pd.Series(table.text(name)).astype(object) for name in table.names(unit)]
        return pd.concat(parts, axis=1).fillna("").agg(" / ".join, axis=1)
    spare = [name for name in table.columns if name not in counts]
    distinct = [name for name in spare if table.original(name).nunique() > len(table) / 2]
    for name in sorted(distinct, key=lambda name: table.examine(name).mostly_numbers):
        # Of the columns of numbers only the first can be names; later ones are further counts.
        if name == table.columns[0] or not table.examine(name).mostly_numbers:
            return pd.Series(table.text(name)).astype(object).fillna("")
    return pd.Series([""] * len(table))


def _read_units(table: Table, unit: str | None, columns: list[str]) -> pd.DataFrame:
    """Read the counts, indexed by what messages call each unit, and leave out rows of totals."""
    names = _unit_names(table, unit, columns)
    places = zip(names, table.cells.index, strict=True)
    labels = [f"{name!r} (row {row})" if name else f"in row {row}" for name, row in places]
    counts = pd.DataFrame({name: read_counts(table, name) for name in columns}, index=labels)
    total = names.str.contains(r"\b(?:sub-?)?totals?\b", case=False).to_numpy(copy=True)
    # "Special votes, total" is a unit. A true total repeats a run of the rows beside it.
    values = counts.to_numpy()
    running = np.cumsum(np.vstack([0 * values[0], values * ~total[:, None]]), axis=0)
    sizes = running.sum(axis=1)
    for at in np.flatnonzero(total):
        ends = [running[at] - values[at], running[at] + values[at]]
        found = np.searchsorted(sizes, np.sum(ends, axis=1) - 1e-6).clip(max=len(values))
        total[at] = np.isclose(running[found], ends, rtol=1e-9).all(axis=1).any()
    if np.count_nonzero(values[~total].any(axis=1)) > 3:
        total |= np.isclose(2 * values, values[~total].sum(axis=0), rtol=1e-9).all(axis=1)
    total &= values.any(axis=1)
    if total.any():
        notify(
            f"Left out {counted(int(total.sum()), 'row')} that only adds up other rows, first row "
            f"{table.cells.index[total.argmax()]}."
        )
    return counts[~total]


def _refuse_column_of_totals(counts: pd.DataFrame, flag: str) -> None:
    used = counts.loc[:, counts.any()]
    # If all units have one mix, an option with half of the people is no total.
    if used.shape[1] < 3 or np.linalg.matrix_rank(used) < 2:
        return
    for name in used:
        if np.allclose(2 * used[name], used.sum(axis=1), rtol=1e-9):
            raise ValueError(f"{name!r} is the sum of the other {flag}. Leave it out.")


def read_returns(
    data: Source,
    rows: Iterable[str],
    columns: Iterable[str],
    *,
    unit: str | None = None,
    option: str | None = None,
    count: str | None = None,
    contest: str | None = None,
    total: str | None = None,
    electorate: str | Iterable[str] | None = None,
    options: FileOptions | None = None,
) -> Returns:
    """Read each unit's counts. The arguments are those of `crosstab`."""
    table = read_table(data, options)
    sides = {"--rows": table.names(rows), "--columns": table.names(columns)}
    first, second = sides.values()
    if not first or not second:
        raise ValueError("--rows and --columns must each name a column of counts, or several.")
    if shared := [name for name in first if name in second]:
        raise ValueError(f"Both --rows and --columns name {quoted(shared)}. Choose one side.")
    people = table.names(electorate)
    counts = _read_units(table, unit, first + second + people)
    for flag, names in sides.items():
        _refuse_column_of_totals(counts[names], flag)
    sizes = np.maximum(counts[first].sum(axis=1), counts[second].sum(axis=1))
    span = " to ".join(dict.fromkeys(f"{end:,.0f}" for end in (sizes.min(), sizes.max())))
    tell(f"{counted(len(counts), 'unit')} of {span} people, {sizes.sum():,.0f} in all.")
    return Returns(counts[first], counts[second], counts[people], list(counts.index))
