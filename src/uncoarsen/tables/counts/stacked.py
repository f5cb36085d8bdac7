"""Returns with one row a unit and option, and perhaps a contest and a voting mode."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.bands.labels.words import MISSING_MARKS
from uncoarsen.core import arguments
from uncoarsen.core.checks import suggest
from uncoarsen.core.notices import notify
from uncoarsen.core.words import counted
from uncoarsen.tables.cells import quoted, split_names, tidy
from uncoarsen.tables.counts import reconciling
from uncoarsen.tables.counts.entries import (
    codes_of,
    command,
    fill_down,
    firsts,
    read_counts,
    read_labels,
    telling_columns,
)
from uncoarsen.tables.files.totals import named_total
from uncoarsen.tables.sums import SUM, find_sums
from uncoarsen.tables.table import Table

# The units' labels, and their counts: the two sides, then any other columns that were asked for.
Units = tuple[pd.DataFrame, list[pd.DataFrame]]
_MODE = re.compile(r"(?i)mode|type|method|party")
# Returns list these among the candidates, though no arithmetic ties them to the votes.
_NO_OPTION = re.compile(
    r"(?i)regist|electorate|eligible|turnout|(ballots|votes|times) (cast|counted)"
)


def _find(entries: Iterable[str], values: Iterable[str]) -> dict[str, str | None]:
    """Look names up among a column's values. An entry that is none is split at its commas."""
    known = {value.casefold(): value for value in values}
    names = split_names(entries, lambda entry: tidy(entry).casefold() in known)
    return {name: known.get(name.casefold()) for name in names}


def refuse_stacked(table: Table, sides: list[list[str]]) -> None:
    """If the options are values of a column, and not columns, give the command that reads them."""
    wanted = [*sides[0], *sides[1]]
    if any(table.matches(name) for name in split_names(wanted, table.matches)):
        return
    labels = read_labels(fill_down(table, table.columns), table.columns)
    numbers = [name for name in labels if table.examine(name).mostly_numbers]
    holder = next((n for n in labels if all(_find(wanted, labels[n].unique()).values())), None)
    if not (holder and numbers):
        return
    if labels[holder].is_unique:
        raise ValueError(
            f"{table.name} has one row an option, in {holder!r}, and one column a unit. Transpose "
            "it, so that each unit has a row."
        )
    count = max(
        numbers, key=lambda n: (bool(re.search("(?i)^(votes?|count)$", n)), numbers.index(n))
    )
    # A unit's columns come before the others, and each of their values has both sides.
    found = [_find(side, labels[holder].unique()).values() for side in sides]
    seen = [labels[labels[holder].isin(side)] for side in found]
    spare = [name for name in labels if name not in (holder, count)]
    shared = [n for n in spare if seen[0][n].isin(seen[1][n]).mean() > 0.5]
    units = [n for n in shared if table.columns.index(n) < table.columns.index(holder)] or shared
    units = [name for name in units if not _MODE.search(name)]
    shape = {"unit": units, "option": holder, "count": count}
    others = [name for name in spare if name not in shared]
    if all(len(side) == 1 for side in found) and others:
        words = [name for name in others if name not in numbers] or others
        shape |= {"option": max(words, key=lambda n: labels[n].nunique()), "contest": holder}
    raise ValueError(
        f"{table.name} has one row a unit and option, and {holder!r} holds the names. Read it with:"
        + command("crosstab", table, rows=sides[0], columns=sides[1], **shape)
    )


def unstack(
    table: Table, sides: list[list[str]], extras: list[Any], shape: dict[str, Any]
) -> Units:
    """Give each unit one row. `extras` name columns or options with a number for the whole unit."""
    unit, option, count, contest = shape.values()
    if not (unit and option and count):
        needed = ", ".join(map(arguments.option, ("unit", "option", "count")))
        raise ValueError(f"For a file with one row a unit and option, give all of {needed}.")
    places, option, count = table.names(unit), table.column(option), table.column(count)
    roles = [*places, option, *table.names(contest)]
    table = fill_down(table, [name for name in table.columns if name not in (option, count)])
    views = (replace(table.view(name), missing=set(), kept=set(MISSING_MARKS)) for name in roles)
    table = table.altered(columns={view.name: view.categories() for view in views})
    labels = read_labels(table, roles)
    contests = labels[table.column(contest)] if contest else None
    chosen = [_choose(side, labels[option], contests) for side in sides]
    used = chosen[0][0] | chosen[1][0]
    if (twice := chosen[0][0] & chosen[1][0]).any():
        raise ValueError(
            f"Both sides name {quoted(labels[option][twice].unique())}. If these stand in two "
            f"contests, name the contests, and their column with {arguments.option('contest')}."
        )
    spare = [name for name in table.columns if name not in (*roles, count)]
    modes = telling_columns(table.altered(used), labels[used], spare).columns.tolist()
    labels = read_labels(table, [*roles, *modes])
    units = codes_of(labels[places])
    for mode in modes:
        leads = table.columns.index(mode) < table.columns.index(places[0])
        sided = [rows for rows, _ in chosen]
        if meant := _misread(labels, mode, units, option, sided, places, leads):
            raise ValueError(
                f"Rows that differ in {mode!r} would be added up, but it holds no voting modes. "
                "Read the file with:"
                + command("crosstab", table, rows=sides[0], columns=sides[1], **shape | meant)
            )

    parts = []
    for rows, names in chosen:
        side = _add_up(table.altered(rows), labels[rows], units[rows], option, count, modes)
        if not names and (others := _not_options(side)):
            notify(f"Left out of the options, as totals or as no votes: {quoted(others)}.")
            side = side.drop(columns=others)
        parts.append(side[names or list(side)])
    both = parts[0].index.intersection(parts[1].index).sort_values()
    named = labels[places].iloc[firsts(units)]
    if len(lone := parts[0].index.symmetric_difference(parts[1].index)):
        found = reconciling.listed(named, np.isin(np.arange(len(named)), lone))
        if 2 * len(both) < min(map(len, parts)):
            raise ValueError(
                f"Most units have options of one side only: {found}. Check their names, and "
                f"{arguments.option('unit')}."
            )
        notify(f"Left out {counted(len(lone), 'unit')} with options of one side only: {found}.")

    def whole(name: str) -> pd.Series:
        rows = (
            np.ones(len(table), bool) if table.matches(name) else _choose([name], labels[option])[0]
        )
        values = read_counts(table.altered(rows), [name if table.matches(name) else count])
        return pd.Series(values[:, 0]).groupby(units[rows]).max()

    for entries in extras:
        names = list(_find(entries, [*table.columns, *labels[option].unique()]))
        parts.append(pd.DataFrame({name: whole(name) for name in names}, index=both))
    return named.iloc[both], [part.loc[both].reset_index(drop=True) for part in parts]


def _choose(
    side: list[str], options: pd.Series, contests: pd.Series | None = None
) -> tuple[np.ndarray, list[str]]:
    """Find a side's rows, and its options unless it names a whole contest."""
    if contests is not None and all((found := _find(side, contests.unique())).values()):
        return contests.isin(found.values()).to_numpy(), []
    found = _find(side, options.unique())
    if absent := [name for name, value in found.items() if value is None]:
        known = [*options.unique(), *([] if contests is None else contests.unique())]
        hint = suggest(absent[0], known) or f" It has {quoted(known, 12)}."
        remedy = f" To name a contest, add {arguments.option('contest')}." * (contests is None)
        raise ValueError(f"No row has {absent[0]!r} in {options.name!r}.{hint}{remedy}")
    names = [value for value in found.values() if value]
    rows = options.isin(names).to_numpy()
    if contests is not None:
        # "Write-in" stands in every contest, and the side's other options show which is meant.
        held = options[rows].groupby(contests[rows].to_numpy()).nunique()
        if len(best := held.index[held == held.max()]) > 1 and held.max() == len(names):
            raise ValueError(f"{quoted(names)} stand in each of {quoted(best)}. Name one contest.")
        rows = rows & (contests.isin(best).to_numpy() | (held.max() < len(names)))
    return rows, names


def _misread(
    labels: pd.DataFrame,
    mode: str,
    units: np.ndarray,
    option: str,
    sides: list[np.ndarray],
    places: list[str],
    leads: bool,  # the column stands before the units', as that of larger places does
) -> dict[str, Any]:
    """Give the setting that a column calls for, if it holds contests or larger places."""
    values, used = labels[mode].to_numpy(dtype=object), sides[0] | sides[1]
    common = [
        set.intersection(*map(set, labels[rows].groupby(option)[mode].unique())) for rows in sides
    ]
    if all(common) and not common[0] & common[1]:
        return {"contest": mode}
    # Every unit has much the same modes, whereas a name recurs in only some of the larger places.
    each = pd.Series(values[used]).groupby(units[used]).agg(["nunique", "first"])
    alone = each["first"][each["nunique"] == 1]
    uneven = (each["nunique"] < each["nunique"].max()).mean() > 0.25 and not _MODE.search(mode)
    apart = alone.nunique() > 1 and 4 * len(alone) > len(each)
    return {"unit": [mode, *places]} if apart or (uneven and leads) else {}


def _add_up(
    table: Table, labels: pd.DataFrame, units: np.ndarray, option: str, count: str, modes: list[str]
) -> pd.DataFrame:
    """Add up each unit's voting modes, but not their total. An option with no row has nobody."""
    counts = read_counts(table, [count])
    fresh = reconciling.without_repeats(counts, labels)
    labels, units, counts = labels[fresh], units[fresh], counts[fresh, 0]
    reconciling.check_namesakes(counts[:, None], labels)
    lines = codes_of(labels[modes].assign(**{" unit": units}))
    columns, options = pd.factorize(labels[option])
    values = np.zeros((lines.max() + 1, len(options)))
    np.add.at(values, (lines, columns), counts)
    units, kept = units[firsts(lines)], np.ones(len(values), dtype=bool)
    if modes:
        named = labels.drop(columns=option).iloc[firsts(lines)]
        varied = [name for name in named if name in modes or named[name].nunique() > 1]
        kept = reconciling.reconcile(table, values, named[varied], within=units)
        told = (f"{mode!r} ({quoted(sorted(set(named[mode][kept])))})" for mode in modes)
        notify(f"Each unit's counts are added up over {' and '.join(told)}.")
    sums = np.zeros((units.max() + 1, len(options)))
    np.add.at(sums, units[kept], values[kept])
    return pd.DataFrame(sums, columns=list(options)).iloc[np.unique(units)]


def summing_options(counts: pd.DataFrame) -> list[str]:
    """List the options that are sums of others in every unit."""
    values = counts.dropna().head(200).to_numpy().T
    # If all units have one mix, an option with half of the people is no total.
    if min(values.shape) < 2 or np.linalg.matrix_rank(values) < 2:
        return []
    names = pd.Series(counts.columns, dtype="str")
    return list(names[find_sums(values, names.to_frame(), named_total(names)) == SUM])


def _not_options(counts: pd.DataFrame) -> list[str]:
    others = [name for name in counts if _NO_OPTION.search(name)]
    rest = counts.drop(columns=others)
    worded = rest.columns[named_total(pd.Series(rest.columns, dtype="str"))]
    large = [name for name in worded if 3 * rest[name].sum() > rest.sum().sum()]
    return list(dict.fromkeys([*others, *summing_options(rest), *large]))
