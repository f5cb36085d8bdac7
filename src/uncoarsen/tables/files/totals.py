"""Rows of totals in a table of people, where only some columns add up and the name must say so.

A table of counts needs no names: see `tables.counts`. The arithmetic is the same.
"""

import re
from itertools import product

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from uncoarsen.bands.labels.words import simplify
from uncoarsen.tables.cells import as_text, cell_text
from uncoarsen.tables.columns.numbers import NumberColumn
from uncoarsen.tables.sums import SUM, find_sums

_TOTAL = (
    r"\b(?:sub)?tota(?:ls?|le|al|lt)\b|^\s*(?:all\b.*|overall|sum|summe|suma|somme|ensemble|razem"
    r"|(?:ins)?gesamt\w*|zusammen):?\s*$"
)
_LABEL_COLUMNS = 4  # a total's name is among the first cells of its row
_CLOSING_ROWS = 30
AVERAGE = "mean|median|average|avg|mittelwert|durchschnitt|moyenne|media|promedio"


def named_total(column: pd.Series) -> np.ndarray:
    """Mark the cells that are named like a total. That is a hint: the numbers decide."""
    return np.array(pc.match_substring_regex(as_text(column), _TOTAL, ignore_case=True), bool)


def summary_rows(body: pd.DataFrame, filled: np.ndarray) -> tuple[dict[int, str], list[int]]:
    """Find the totals and averages, and the rows that stay despite such a name."""
    named = np.column_stack([named_total(c) for _, c in body.iloc[:, :_LABEL_COLUMNS].items()])
    means = [
        row
        for row in range(max(len(body) - _CLOSING_ROWS, 1), len(body))
        if re.fullmatch(
            f"(?:{AVERAGE}):?", simplify(cell_text(body.iat[row, filled[row].argmax()]))
        )
    ]
    unnamed = np.arange(len(body)) == len(body) - 1
    unnamed &= not filled[-1, 0] and filled[:-1, 0].all() and len(body) > 3
    hints = [marks for marks in (*named.T, unnamed) if marks.any()]
    if not (hints or means):
        return {}, []
    numbers = np.column_stack([NumberColumn(column).values() for _, column in body.items()])
    summable, found = np.nan_to_num(numbers, posinf=0).clip(0), np.zeros(len(body), dtype=bool)
    summable[means] = 0
    # Where "Total" is merely one of a column's values, some of its rows are no sums.
    for marks, column in product(hints, summable.T):
        if column[marks].all() and not found[marks].all() and np.count_nonzero(column) > 2:
            sums = find_sums(column[:, None], body.iloc[:, :0], marks, among=marks) == SUM
            found |= sums & sums[marks].all()
    doubted, data = [], np.array(~named.any(axis=1))
    row = int(data.argmin())
    if (
        np.count_nonzero(~data) == 1
        and row > 1
        and not found[row]
        and not summable[row + 1 :].any()
    ):
        # A total of other rows than these still outgrows them all, and has no name or kind.
        outgrows = (summable[row] > summable[:row].max(axis=0)).any() or filled[row].sum() == 1
        found[row] = outgrows and (filled[:row].all(axis=0) & ~filled[row]).any()
        doubted = [] if found[row] else [body.index[row]]
    kinds = dict.fromkeys(body.index[found], "a total")
    data[means] = False
    others = pd.DataFrame(numbers[data & ~found])
    for row in means:
        if found[row - 1] or (abs(numbers[row] - others.mean()) < 0.02 * others.std()).any():
            kinds[body.index[row]] = "an average"
    return kinds, doubted
