"""The one step that makes a table count everybody once, and says what it left out."""

import numpy as np
import pandas as pd

from uncoarsen.core.arguments import option
from uncoarsen.core.arrays import Floats
from uncoarsen.core.notices import notify
from uncoarsen.core.words import counted
from uncoarsen.tables.counts.entries import codes_of, firsts, names_of
from uncoarsen.tables.files.totals import named_total
from uncoarsen.tables.sums import DOUBTFUL, ODD, REAL, SUM, find_sums
from uncoarsen.tables.table import Table


def reconcile(
    table: Table,
    counts: Floats,
    labels: pd.DataFrame,
    *,
    within: np.ndarray | None = None,
    steps: Floats | None = None,
) -> np.ndarray:
    """Mark the units that are not sums of others, and stop where that is in doubt.

    `labels` names the units, and is indexed by their rows in the file. The other arguments are
    those of `find_sums`.
    """
    within = np.zeros(len(counts), dtype=int) if within is None else within
    worded, blank, real = np.zeros((3, len(counts)), dtype=bool)
    sizes = np.nansum(counts, axis=1)
    for name, column in labels.items():
        # A word that all of a group's rows have, as "Total" for the voting mode, marks no sum.
        marks = named_total(column), (column == "").to_numpy()
        for found, mark in zip((worded, blank), marks, strict=True):
            found |= mark & (np.bincount(within, ~mark * sizes) > 0)[within]
        if table.matches(name):
            real |= column.str.lower().isin(table.view(name).kept - {""}).to_numpy()
    named = worded | (blank & (blank.mean() <= 0.5))
    among = ~real if real.any() else None
    verdict = find_sums(counts, labels, named, within=within, steps=steps, among=among)

    # A total of more or fewer rows than the file has is no sum, but still counts people twice.
    left = (verdict != SUM) & (sizes > 0)
    values = np.nan_to_num(counts) * left[:, None]
    rest = np.column_stack([np.bincount(within, column) for column in values.T])[within] - values
    half = np.abs(values - rest).sum(axis=1) < 0.02 * sizes
    half &= np.bincount(within, left)[within] > 4
    half &= 2 * len(set(within[half])) > len(set(within))
    worded = (worded | _heads_neighbours(labels, sizes * left)) & left & ~real
    large = 3 * np.bincount(within, sizes * worded) > np.bincount(within, sizes * left)
    verdict[(half & left & ~real) | (worded & large[within])] = DOUBTFUL
    verdict[worded & (verdict == REAL)] = ODD

    def keep(rows: np.ndarray) -> str:
        first = labels.iloc[int(rows.argmax())]
        cells = first[[name for name in labels if first[name] and table.matches(name)]].astype(str)
        telling = cells[named_total(cells)] if named_total(cells).any() else cells
        if telling.empty:
            return "a name for it, with " + option("keep", "COLUMN=NAME")
        name = max(telling.index, key=lambda name: labels[name].nunique())
        return option("keep", f"{name}={telling[name]}" if table.in_file(name) else telling[name])

    if (rows := verdict == DOUBTFUL).any():
        raise ValueError(
            f"{counted(int(rows.sum()), 'row')} may be totals of other rows, but the sums leave "
            f"doubt: {listed(labels, rows)}. Delete the totals. For a real unit, add {keep(rows)}"
        )
    if (rows := verdict == SUM).any():
        notify(
            f"Left out {counted(int(rows.sum()), 'total')} of other rows: {listed(labels, rows)}. "
            f"If one is a real unit, add {keep(rows)}"
        )
    if (rows := verdict == ODD).any():
        notify(
            f"Kept as real, since its name and its numbers do not both show a total: "
            f"{listed(labels, rows)}. If it is a total, delete it."
        )
    return verdict != SUM


def _heads_neighbours(labels: pd.DataFrame, sizes: Floats) -> np.ndarray:
    """Mark the rows that outnumber the several beside them whose names start with theirs."""
    found, rows = np.zeros(len(sizes), dtype=bool), np.flatnonzero(sizes)
    names = names_of(labels.iloc[rows])
    for step in (-1, 1):
        head, stem, members, people = 0, "\n", 0, 0.0
        for row, name in zip([*rows[::step], 0], [*names[::step], ""], strict=True):
            if name.startswith(stem):
                members, people = members + 1, people + sizes[row]
                continue
            if members > 1:
                found[head] |= sizes[head] >= 0.95 * people
            head, stem, members, people = row, f"{name} ", 0, 0.0
    return found


def listed(labels: pd.DataFrame, rows: np.ndarray) -> str:
    """Name the first few of some units, for a message."""
    first = labels[rows].head(6)
    shown = ", ".join(map(cited, names_of(first), first.index))
    return shown + (f" and {rows.sum() - 6:,} more" if rows.sum() > 6 else "")


def cited(name: str, row: object) -> str:
    """Give what messages call a unit."""
    return f"{name!r} (row {row})" if name else f"in row {row}"


def without_repeats(counts: Floats, labels: pd.DataFrame) -> np.ndarray:
    """Mark the rows that do not say again, in names and numbers, what an earlier row said."""
    names = codes_of(labels)
    fresh = ~np.array(pd.DataFrame(np.column_stack([names, counts])).duplicated())
    # Where the names do not tell rows apart, or the counts are tiny, rows agree by chance.
    fresh |= np.bincount(names, fresh)[names] > 1
    telling = labels.shape[1] and 4 * (names.max() + 1) >= max(len(fresh), 2 * fresh.sum())
    if not telling or np.nansum(counts[~fresh]) <= 3 * np.count_nonzero(~fresh):
        return np.ones(len(counts), dtype=bool)
    notify(
        f"Left out {counted(int((~fresh).sum()), 'row')} with the names and counts of an earlier "
        f"one: {listed(labels, ~fresh)}."
    )
    return fresh


def check_namesakes(counts: Floats, labels: pd.DataFrame) -> None:
    """Name the rows that share their names, and stop if they look like corrections."""
    names = codes_of(labels)
    earliest = firsts(names)[names]
    again = (earliest < np.arange(len(names))) & (labels != "").any(axis=1).to_numpy()
    if not 0 < again.mean() <= 0.5:
        return  # the names tell all rows apart, or are not meant to
    told = "These repeat the name of an earlier row, with other counts"
    changes = np.abs(counts - counts[earliest]).sum(axis=1)
    if 2 * (changes < 0.03 * counts.sum(axis=1))[again].sum() > again.sum():
        raise ValueError(
            f"{told} that differ only a little: {listed(labels, again)}. Delete the rows that are "
            "out of date, or give different units different names."
        )
    notify(f"{told}, and all are counted: {listed(labels, again)}. Delete any that is out of date.")


def without_suppressed(suppressed: np.ndarray, labels: pd.DataFrame) -> np.ndarray:
    """Mark the units that have all their counts, unless they are too few to stand for the table."""
    if 2 * suppressed.sum() > len(suppressed):
        raise ValueError(
            f"Counts are suppressed or missing in {suppressed.sum():,} of "
            f"{counted(len(suppressed), 'unit')}, which leaves too little of the table: "
            f"{listed(labels, suppressed)}. Fill them in, or delete those units. If the mark means "
            f"nobody, name it with {option('keep')} and not {option('missing')}."
        )
    if suppressed.any():
        notify(
            f"Left out {counted(int(suppressed.sum()), 'unit')} with a suppressed or missing "
            f"count: {listed(labels, suppressed)}."
        )
    return ~suppressed


def in_percent(sums: np.ndarray) -> bool:
    """Say whether units' sums are all 100 or all 1, as those of percentages or shares are."""
    known = sums[sums > 0]
    return bool(len(known)) and any((np.abs(known / whole - 1) < 0.025).all() for whole in (1, 100))
