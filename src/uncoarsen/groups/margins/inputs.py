"""Checks on the two tables of counts."""

from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.core.arguments import option, setting
from uncoarsen.core.checks import check_choice
from uncoarsen.core.encoding import to_pandas
from uncoarsen.core.notices import notify
from uncoarsen.core.words import counted

SIDES = ["rows", "columns"]
# The fit inverts matrices with a row for each cell, and takes minutes at this size.
MOST_CELLS = 1600
# Totals this close differ by the rounding of fractional counts, not by a person.
_SAME_TOTAL = 1e-6


def _counts(given: Any, side: str) -> pd.DataFrame:
    frame = to_pandas(given)
    if np.ndim(frame) != 2 or 0 in np.shape(frame):
        raise ValueError(
            f"{side} must be a table of counts, with a line for each unit and a column for each "
            f"option; got the shape {np.shape(frame)}."
        )
    frame = pd.DataFrame(frame)
    if frame.columns.has_duplicates:
        name = frame.columns[frame.columns.duplicated()][0]
        raise ValueError(f"{side} has two columns named {name!r}. Rename one, or add them up.")
    values = frame.apply(pd.to_numeric, errors="coerce").astype(float)
    timed = np.array([dtype.kind in "mM" for dtype in frame.dtypes])
    bad = ~np.isfinite(values.to_numpy()) | (values.to_numpy() < 0) | timed
    if bad.any():
        unit, option = np.argwhere(bad)[0]
        raise ValueError(
            f"In {side}, {frame.columns[option]!r} holds {frame.iat[unit, option]} for unit "
            f"{frame.index[unit]}. Every cell must be a count: write 0 for nobody, and make a "
            "column of units' names the index."
        )
    return values


def _paired(rows: pd.DataFrame, columns: pd.DataFrame, by_label: bool, side: str) -> pd.DataFrame:
    """Return `columns` with its units in the order of `rows`."""
    if len(rows) != len(columns):
        raise ValueError(
            f"rows has {len(rows):,} units and {side} has {len(columns):,}. "
            "Give both one line for each unit."
        )
    if by_label and not rows.index.equals(columns.index):
        strays = rows.index[~rows.index.isin(columns.index)]
        if len(strays) or rows.index.has_duplicates:
            problem = f"unit {strays[0]} is not in {side}" if len(strays) else "some repeat"
            raise ValueError(
                f"rows and {side} label their units differently: {problem}. Give both the same "
                "index, or pair them by position with reset_index(drop=True)."
            )
        return columns.loc[rows.index]
    return columns.set_axis(rows.index)


def _refuse_shares(rows: pd.DataFrame, columns: pd.DataFrame) -> None:
    for frame in (rows, columns):
        totals = frame.sum(axis=1)
        totals, whole = totals[totals > 0], bool((frame % 1 == 0).all(axis=None))
        if not whole and any(np.allclose(totals, full, rtol=0.02) for full in (1, 100)):
            raise ValueError(
                f"Each unit adds up to {totals.mean():.0f}, so these are shares, not counts. "
                "Multiply each unit's shares by its number of people."
            )
    if len(totals) > 1 and np.allclose(totals, 100, rtol=0.02):
        notify(
            "Each unit adds up to about 100. If these are percentages, multiply them by each "
            "unit's number of people: they are read as counts."
        )


def _rolls(totals: pd.DataFrame, electorate: Any, by_label: bool) -> pd.DataFrame:
    """Return each count of the units' people, given their `totals` in the rows and the columns."""
    if isinstance(electorate, str):
        return totals[[check_choice(electorate, "electorate", SIDES)]]
    if electorate is not None:
        rolls = to_pandas(electorate)
        by_label &= isinstance(rolls, pd.Series | pd.DataFrame)
        rolls = _counts(pd.DataFrame(rolls) if np.ndim(rolls) else rolls, "electorate")
        return _paired(totals, rolls, by_label, "electorate")
    differ = _exceeds(totals.max(axis=1), totals.min(axis=1))
    if not differ.any():
        return totals[["rows"]]
    first, larger = totals[differ].iloc[0], totals.sum().idxmax()
    whole = not _exceeds(totals.max(axis=1), totals[larger]).any()
    hint = f" If the {larger} include all who did not vote, give {option('electorate', larger)}."
    raise ValueError(
        f"The two totals differ in {counted(differ.sum(), 'unit')}. Unit {first.name} has "
        f"{first['rows']:,.10g} people in the rows and {first['columns']:,.10g} in the columns. "
        "Check that no option is left out. If some did not vote, the totals cannot tell how many: "
        f"give each unit's number of people, voters or not, with {option('electorate')}."
        f"{hint if whole else ''}"
    )


def _exceeds(counts: pd.Series, limit: pd.Series) -> np.ndarray:
    return (counts - limit > np.minimum(_SAME_TOTAL * limit, 0.5)).to_numpy()


def read_margins(
    rows: Any, columns: Any, electorate: Any, absent: str
) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """Return both tables as floats, with the same units in the same order and equal totals.

    Whatever a side lacks of the `electorate` goes to its option `absent`. Rolls that differ may
    share nobody, so the third result is the most people that each unit's largest may lack.
    """
    x, y = _counts(rows, "rows"), _counts(columns, "columns")
    labelled = isinstance(rows, pd.DataFrame)
    y = _paired(x, y, labelled and isinstance(columns, pd.DataFrame), "columns")
    if not (x.any(axis=None) and y.any(axis=None)):
        side = "columns" if x.any(axis=None) else "rows"
        raise ValueError(f"Every count in the {side} is zero, so there is no table to estimate.")
    _refuse_shares(x, y)
    if (cells := x.any().sum() * y.any().sum()) > MOST_CELLS:
        raise ValueError(
            f"The table would have {cells:,} cells, and the limit is {MOST_CELLS:,}. "
            "Add the smallest options together as one."
        )
    totals = pd.DataFrame(np.column_stack([x.sum(axis=1), y.sum(axis=1)]), x.index, SIDES)
    rolls = _rolls(totals, electorate, labelled)
    people, changed = rolls.max(axis=1), np.ptp(rolls.to_numpy(), axis=1).sum()
    if (over := _exceeds(totals.max(axis=1), people)).any():
        raise ValueError(
            f"More are counted than {setting('electorate')} allows in "
            f"{counted(over.sum(), 'unit')}: {', '.join(map(str, x.index[over][:5]))}. "
            f"The first has {totals[over].iloc[0].max():,.10g} of {people[over].iloc[0]:,.10g}. "
            "Give an electorate that counts everyone on either side, or merge units with others."
        )
    if changed:
        notify(
            f"The electorates differ by {changed:,.0f} people. The estimates and intervals assume "
            "that each unit's larger one holds everybody. The bounds hold however many moved."
        )
    for frame, side in zip((x, y), SIDES, strict=True):
        if (short := _exceeds(people, totals[side])).any() or changed:
            frame[absent] = frame.get(absent, 0) + short * (people - totals[side]).to_numpy()
    return x, y, (rolls.sum(axis=1) - people).to_numpy() * bool(changed)
