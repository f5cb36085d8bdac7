"""Columns that say how many people a row stands for: survey weights, and a table's counts."""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from uncoarsen.bands.labels.words import any_of, simplify
from uncoarsen.core.arguments import option
from uncoarsen.core.notices import notify
from uncoarsen.core.words import counted
from uncoarsen.tables.columns.amounts import read_numbers, without_codes
from uncoarsen.tables.columns.bands import Banded
from uncoarsen.tables.table import Table

_MOST_ROWS = 200_000  # a longer file is not searched for counts, which would be slow
_COUNT_NAMES = re.compile(
    r"n|num|number|total|value|obs value|estimate|percent(?:age)?|pct|share|%|number of .*|.*"
    + any_of(
        "counts?|freq|frequency|households|families|people|persons|population|respondents|workers"
        "|employees|returns|taxpayers|anzahl|haushalte|nombre|effectifs?|hogares|aantal|antal"
    )
    + ".*"
)


def read_weights(table: Table, column: str) -> np.ndarray:
    """Read a survey weight for every row."""
    values = without_codes(table.view(column), read_sizes(table, column, "weight"), stop=True)
    if not values.any():
        raise ValueError(f"Every weight in {table.column(column)!r} is 0. Check the column.")
    return values


def read_sizes(table: Table, name: str, what: str) -> np.ndarray:
    """Read how many people each row stands for. A published estimate need not be whole."""
    column = table.view(name)
    values = read_numbers(column)
    if (unfit := ~(values >= 0)).any():
        raise ValueError(
            f"{column.cite(int(unfit.argmax()))} is no {what}; {counted(int(unfit.sum()), 'row')} "
            f"in all. Every row needs a {what} of 0 or more: fill it in, or remove the row."
        )
    return values


def refuse_table_of_counts(
    table: Table,
    banded: Banded,
    allowed: Iterable[str | None] = (),
    remedy: Callable[[str], str] = lambda name: f"add {option('features', [name])}",
) -> None:
    """Stop at a table with one row a band and place, and a count; if in doubt, give a notice."""
    if len(table) > _MOST_ROWS or not np.isnan(banded.exact).all():
        return
    given = table.names([name for name in allowed if name])
    keys = {"": pd.MultiIndex.from_arrays([banded.low, banded.high]).factorize()[0]}
    bands, counts = len(set(keys[""][~banded.missing])), {}
    for name in (name for name in table.columns if name not in banded.columns):
        codes, values = pd.factorize(table.text(name))
        named = name not in given and _COUNT_NAMES.fullmatch(simplify(name.replace("_", " ")))
        # A place or a year comes once with each band; a count is different in most rows.
        recurs = len(values) * max(bands / 2, 2) <= len(table)
        if name not in given and (named or not recurs) and _may_count(table, name):
            counts[name] = bool(named)
        elif recurs:
            keys[name] = codes
    cells = pd.DataFrame(keys)[~banded.missing]
    places = len(cells.drop(columns="").drop_duplicates()) if len(keys) > 1 else 1
    if not counts or bands < 2 or cells.duplicated().any() or len(cells) < 0.7 * places * bands:
        return
    name = max(counts, key=counts.__getitem__)
    message = (
        f"{table.name} looks like a table of counts, in which {name!r} says how many people a "
        f"row stands for. For such a table, use summarize with {option('count', name)}."
    )
    if counts[name]:
        raise ValueError(f"{message} If each row is one person, {remedy(name)}.")
    notify(f"{message} Here each row is taken for one person.")


def _may_count(table: Table, name: str) -> bool:
    found = table.examine(name)
    values = found.values()
    return found.mostly_numbers and not (values < 0).any() and not (np.diff(values) == 1).all()
