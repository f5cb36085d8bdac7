"""Rows of totals in a table of people, where only some columns add up and the name must say so.

A table of counts shows its totals by arithmetic alone: see `tables.counts`.
"""

import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from uncoarsen.bands.labels.words import simplify
from uncoarsen.tables.cells import as_text, cell_text
from uncoarsen.tables.columns.numbers import NumberColumn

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
    hinted = np.asarray(named.any(axis=1))
    means = [
        row
        for row in range(max(len(body) - _CLOSING_ROWS, 1), len(body))
        if re.fullmatch(
            f"(?:{AVERAGE}):?", simplify(cell_text(body.iat[row, filled[row].argmax()]))
        )
    ]
    unnamed = not filled[-1, 0] and filled[:-1, 0].all() and len(body) > 3
    if not (hinted.any() or means or unnamed):
        return {}, []
    columns = [NumberColumn(column) for _, column in body.items()]
    numbers = np.column_stack([_values(column) for column in columns])
    data = ~hinted
    data[means] = False
    hinted[-1] |= unnamed and len(body) - 1 not in means

    found = np.zeros(len(body), dtype=bool)
    # A column with "Total" among its values, as for sex or age, may sum over that column alone.
    for rows in (np.flatnonzero(marks) for marks in named.T if marks.any()):
        cuts = [-1, *rows, len(body)]
        blocks = [numbers[a + 1 : b][~hinted[a + 1 : b]] for a, b in pairwise(cuts)]
        whole = _is_sum(numbers[rows], numbers[data])
        for parts in (blocks[:-1], blocks[1:]):
            if all(
                w or _is_sum(numbers[[r]], part)[0]
                for r, part, w in zip(rows, parts, whole, strict=True)
            ):
                found[rows] = True
    doubted = []
    last = np.flatnonzero(hinted)[-1:]
    for row in last[~found[last] & (last >= len(body) - _CLOSING_ROWS)]:
        above = np.flatnonzero(data[:row])
        if len(above) < 2 or not np.isnan(numbers[row + 1 :][data[row + 1 :]]).all():
            continue
        # A total of other rows than these still outgrows them all, and has no name or kind.
        blank = (filled[above].all(axis=0) & ~filled[row]).any()
        outgrows = (numbers[row] > np.nan_to_num(numbers[above]).max(axis=0)).any()
        alone = named[row].any() and named.any(axis=1).sum() == 1
        if _is_sum(numbers[[row]], numbers[above])[0] or (
            alone and blank and (outgrows or filled[row].sum() == 1)
        ):
            found[row] = True
        elif alone:
            doubted.append(body.index[row])
    kinds = dict.fromkeys(body.index[found], "a total")
    for row in means:
        others = pd.DataFrame(numbers[data])
        if found[row - 1] or (abs(numbers[row] - others.mean()) < 0.02 * others.std()).any():
            kinds[body.index[row]] = "an average"
    return kinds, doubted


def _values(column: NumberColumn) -> np.ndarray:
    # Where the marks are in doubt, they separate thousands if that gives whole numbers.
    ways = [column.values(mark) for mark in column.needs or ".,"]
    return min(
        ways, key=lambda values: np.count_nonzero(np.nan_to_num(values, posinf=0, neginf=0) % 1)
    )


def _is_sum(rows: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Say for each row whether some cell is the sum of several `parts`, give or take rounding."""
    sums, largest = np.nansum(parts, axis=0), np.nan_to_num(parts).max(axis=0, initial=0)
    several = np.count_nonzero(np.nan_to_num(parts), axis=0) > 1
    close = np.abs(rows - sums) <= 0.005 * np.abs(sums)
    return (close & several & (sums != 0) & (rows != largest)).any(axis=1)
