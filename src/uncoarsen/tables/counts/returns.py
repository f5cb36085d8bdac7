"""Election returns as two sets of counts for each unit."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from uncoarsen.core import arguments
from uncoarsen.core.notices import tell
from uncoarsen.core.words import counted
from uncoarsen.tables.cells import quoted
from uncoarsen.tables.counts import reconciling
from uncoarsen.tables.counts.entries import (
    codes_of,
    command,
    fill_down,
    names_of,
    read_counts,
    read_labels,
)
from uncoarsen.tables.counts.stacked import Units, refuse_stacked, summing_options, unstack
from uncoarsen.tables.options import FileOptions
from uncoarsen.tables.sums import rounding_step, slack
from uncoarsen.tables.table import Source, Table, read_table

_PERCENT = re.compile(r"(?i)%|pct|percent|share")


class Returns(NamedTuple):
    """Counts with one row a unit, indexed by what messages call it, and its plain `names`."""

    rows: pd.DataFrame
    columns: pd.DataFrame
    electorate: pd.DataFrame
    names: list[str]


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
    table = read_table(data, options, keep_totals=True)
    sides = [[side] if isinstance(side, str) else list(side) for side in (rows, columns)]
    if not all(sides):
        raise ValueError(f"{_flag(0)} and {_flag(1)} must each name an option, or several.")
    extras = [table.names(total), [electorate] if isinstance(electorate, str) else electorate or []]
    shape = {"unit": unit, "option": option, "count": count, "contest": contest}
    if option or count or contest:
        labels, parts = unstack(table, sides, extras, shape)
    else:
        refuse_stacked(table, sides)
        labels, parts = _one_row_each(table, [table.names(x) for x in (*sides, *extras)], unit)
    *counts, totals, people = parts
    if not contest and (shared := [name for name in counts[0] if name in counts[1]]):
        raise ValueError(f"Both {_flag(0)} and {_flag(1)} name {quoted(shared)}. Choose one side.")

    steps = None
    if total:
        counts, steps = _from_shares(counts, totals, labels)
    else:
        _refuse_shares(table, counts, {"rows": sides[0], "columns": sides[1], **shape})
    values = np.hstack(counts)
    kept = np.flatnonzero(reconciling.without_repeats(values, labels))
    steps = None if steps is None else steps[kept]
    kept = kept[reconciling.reconcile(table, values[kept], labels.iloc[kept], steps=steps)]
    reconciling.check_namesakes(values[kept], labels.iloc[kept])
    gaps = np.isnan(np.hstack([values, people]))[kept].any(axis=1)
    kept = kept[reconciling.without_suppressed(gaps, labels.iloc[kept])]

    names = names_of(labels := labels.iloc[kept])
    index = list(map(reconciling.cited, names, labels.index))
    first, second, people = (part.iloc[kept].set_axis(index) for part in (*counts, people))
    for at, side in enumerate((first, second)):
        if summing := summing_options(side):
            raise ValueError(f"{summing[0]!r} is the sum of the other {_flag(at)}. Leave it out.")
    sizes = np.array([first.sum(axis=1), second.sum(axis=1)])
    if people.empty:
        _refuse_more_votes_than_people(sizes, labels)
    largest = np.vstack([sizes, people.T]).max(axis=0)
    span = " to ".join(dict.fromkeys(f"{end:,.0f}" for end in (largest.min(), largest.max())))
    tell(f"{counted(len(names), 'unit')} of {span} people, {largest.sum():,.0f} in all.")
    names = [name or f"row {row}" for name, row in zip(names, labels.index, strict=True)]
    return Returns(first, second, people, names)


def _flag(side: int) -> str:
    return arguments.option(("rows", "columns")[side])


def _one_row_each(table: Table, parts: list[list[str]], unit: str | None) -> Units:
    used = list(dict.fromkeys(name for part in parts for name in part))
    counts = pd.DataFrame(read_counts(table, used), columns=used)
    names = table.names(unit)
    if not names:
        spare = [name for name in table.columns if name not in used]
        names = [name for name in spare if not table.examine(name).mostly_numbers]
        # Numbers name the units if words do not, but those after the counts are further counts.
        distinct = codes_of(counts).max() + 1
        for name in table.columns[: min(map(table.columns.index, used))]:
            if name not in names and codes_of(read_labels(table, names)).max() + 1 < 0.8 * distinct:
                names.append(name)
    return read_labels(fill_down(table, names[:-1]), names), [counts[part] for part in parts]


def _are_shares(side: pd.DataFrame) -> bool:
    """Say whether a side's numbers stay under 100 and, unlike counts, add up alike everywhere."""
    sums = side.sum(axis=1, skipna=False).to_numpy()
    sums, top = sums[sums > 0], side.max(axis=None)
    if top > 100 or not len(sums):
        return False
    fractions = bool((side.fillna(0) % 1).any(axis=None))
    steady = len(sums) > 5 - 3 * fractions and np.abs(sums - 100).max() < (40 if fractions else 15)
    named = all(_PERCENT.search(name) for name in side)
    return named or steady or (fractions and top <= 1) or reconciling.in_percent(sums)


def _refuse_shares(table: Table, counts: list[pd.DataFrame], given: dict) -> None:
    signed = [
        n for side in counts for n in side if table.matches(n) and "%" in table.examine(n).units
    ]
    if shares := [name for side in counts if _are_shares(side) for name in side] or signed:
        told = f"{quoted(shares)} hold percentages or shares, not counts."
        for at, side in enumerate(counts):
            most = side.sum(axis=1).max() / (100 if side.max(axis=None) > 1 else 1)
            if most > 1.03 and _are_shares(side):
                raise ValueError(
                    f"{told} Those of {_flag(at)} also overlap, as they add up to {most:.0%}. Name "
                    f"options that do not, and give their base with {arguments.option('total')}."
                )
        spare = [name for name in table.columns if name not in {*counts[0], *counts[1]}]
        numbers = {name: table.examine(name).values(".") for name in spare}
        sizes = [n for n, v in numbers.items() if (v > 100).any() and not (np.diff(v) >= 0).all()]
        raise ValueError(
            f"{told} Name the column of the people whom they are shares of:"
            + command("crosstab", table, **given, total=(sizes or ["COLUMN"])[-1])
        )


def _from_shares(
    sides: list[pd.DataFrame], totals: pd.DataFrame, labels: pd.DataFrame
) -> tuple[list[pd.DataFrame], np.ndarray]:
    """Turn shares into counts, and give the step to which each unit's are then rounded."""
    counts, steps = list[pd.DataFrame](), np.ones(len(totals))
    for at, side in enumerate(sides):
        if side.max(axis=None) > 100:
            if counts and counts[0] is sides[0]:
                raise ValueError(f"The options hold counts. Leave out {arguments.option('total')}.")
            counts.append(side)
            continue
        people = totals.iloc[:, min(at, totals.shape[1] - 1)]
        whole = 100 if side.max(axis=None) > 1 else 1
        shares, step = side / whole, min(rounding_step(side.to_numpy()) / whole, 0.01)
        sums, allowed = shares.sum(axis=1, skipna=False), slack(side.shape[1] * step**2) / 2
        if (over := (sums > 1 + allowed).to_numpy()).any():
            raise ValueError(
                f"The shares of {_flag(at)} add up to as much as {sums.max():.1%}, which is more "
                f"than everybody: {reconciling.listed(labels, over)}. Name options that do not "
                "overlap, and no total of them."
            )
        counts.append(shares.mul(people / sums.where(sums >= 1 - allowed, 1), axis=0))
        steps = np.fmax(steps, step * people.to_numpy())
    return counts, steps


def _refuse_more_votes_than_people(sizes: np.ndarray, labels: pd.DataFrame) -> None:
    """Stop if one side evidently counts the people, and the other exceeds it in a few units."""
    at = int(sizes.sum(axis=1).argmax())
    people, votes = sizes[at], sizes[1 - at]
    over = votes > people + 1
    if over.any() and over.mean() <= 0.25 and np.median(votes - 0.9 * people) < 0:
        raise ValueError(
            f"{_flag(at)} count far more people than {_flag(1 - at)} in most units, but there are "
            f"more votes than people in {counted(int(over.sum()), 'unit')}: "
            f"{reconciling.listed(labels, over)}. Correct or delete them. If neither side counts "
            f"everybody, name the column that does with {arguments.option('electorate')}."
        )
