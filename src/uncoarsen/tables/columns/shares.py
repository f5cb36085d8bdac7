"""Each group's share: a fraction, a percentage or a count, in the table or in a second one."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from uncoarsen.core.arguments import option
from uncoarsen.core.checks import check_choice, suggest
from uncoarsen.core.notices import notify
from uncoarsen.core.words import counted
from uncoarsen.tables.cells import quoted, spelling_key
from uncoarsen.tables.columns.amounts import read_numbers
from uncoarsen.tables.columns.column import Column
from uncoarsen.tables.table import Table

_UNITS = ("fraction", "percent", "count")


def read_shares(
    table: Table,
    groups: np.ndarray,
    source: Table,
    source_groups: np.ndarray,
    column: str,
    unit: str | None = None,
) -> np.ndarray:
    """Give each row of ``table`` its group's share, as a fraction, from a column of ``source``."""
    check_choice(unit, "share_unit", (None, *_UNITS))
    column = source.column(column)
    codes, names = pd.factorize(groups)
    owners = codes if source is table else _match(names, source_groups, table, source)
    # What a second file says of other groups, such as "suppressed", is never read.
    view, values = source.view(column), np.full(len(source), np.nan)
    view = replace(view, cells=view.cells[owners >= 0])
    values[owners >= 0] = read_numbers(view, small=unit != "count")

    stated = np.flatnonzero(~np.isnan(values) & (owners >= 0))
    rows = np.full(len(names), -1)
    rows[owners[stated[::-1]]] = stated[::-1]  # each group's first row with a share
    if (rows < 0).any():
        absent = names[rows < 0]
        unmatched = [name for name in pd.unique(source_groups[owners < 0]) if name is not None]
        raise ValueError(
            f"{column!r} in {source.name} has no share for the group {quoted(absent, 3)}."
            f"{suggest(absent[0], unmatched)} Give every group a share, or remove its rows."
        )
    differing = stated[np.abs(values[stated] - values[rows][owners[stated]]) > 1e-9]
    if len(differing):
        at = differing[0]
        raise ValueError(
            f"The group {names[owners[at]]!r} has two shares, "
            f"{source.cite(column, rows[owners[at]])} and {source.cite(column, at)}. "
            "A share belongs to the whole group, so it must be the same in all its rows."
        )
    if source is table and len(stated) < len(table):
        empty = counted(len(table) - len(stated), "row")
        notify(f"{column!r} is empty in {empty}, where the group's share is used.")

    sizes, values = np.bincount(codes), values[rows]
    unit = unit or _find_unit(view, values, sizes, source.cite(column, rows[values.argmax()]))
    shares = values / {"fraction": 1, "percent": 100, "count": sizes}[unit]
    if (outside := (shares < 0) | (shares > 1)).any():
        at = outside.argmax()
        top = {"fraction": 1, "percent": 100, "count": sizes[at]}[unit]
        raise ValueError(
            f"{source.cite(column, rows[at])} is not a {unit.replace('percent', 'percentage')} "
            f"between 0 and {top}. Correct it, or give the unit with {option('share_unit')}."
        )
    return shares[codes]


def _match(names: np.ndarray, listed: np.ndarray, table: Table, source: Table) -> np.ndarray:
    """Find the group, or -1, that each row of a second table speaks of."""

    def loose(name: str) -> str:
        return re.sub(r"(?:^|(?<= / ))0+(?=\d+(?:$| / ))", "", spelling_key(name))

    exact = {name: code for code, name in enumerate(names)}
    # A spreadsheet often strips the zeros from one file's codes and not from the other's.
    spare: dict[str, list[int]] = {}
    for name in sorted(set(names) - set(listed)):
        spare.setdefault(loose(name), []).append(exact[name])
    owners = np.full(len(listed), -1)
    respelt = []
    for row, name in enumerate(listed):
        if name in exact:
            owners[row] = exact[name]
        elif name is not None and len(spare.get(loose(name), [])) == 1:
            owners[row] = spare[loose(name)][0]
            respelt.append((name, names[owners[row]]))
    if respelt:
        notify(
            f"Letter case and leading zeros are ignored to match {counted(len(respelt), 'group')}, "
            f"such as {respelt[0][0]!r} in {source.name} with {respelt[0][1]!r}."
        )
    if unused := [name for name in listed[owners < 0] if name is not None]:
        notify(f"{table.name} has no rows for {quoted(unused, 3)} of {source.name}.")
    return owners


def _find_unit(source: Column, values: np.ndarray, sizes: np.ndarray, largest: str) -> str:
    column = source.name
    if "%" in source.examine().units:
        return "percent"
    named_percent = bool(re.search(r"%|pct|perc|pro[zc]ent|pourcent|porcent", column.lower()))
    whole = not (values % 1).any()
    if values.max() <= 1:
        if named_percent or (whole and values.any() and sizes.max() > 1):
            notify(
                f"No share in {column!r} is above 1, so they are read as fractions. "
                f"If they are percentages or counts, use {option('share_unit')}."
            )
        return "fraction"
    doubt = None
    implied = values * sizes / 100
    if whole and (values <= sizes).all():
        if (np.abs(implied - implied.round()) > sizes / 200 + 1e-9).any() or values.max() > 100:
            doubt = "the column may hold counts"
    elif np.median(values[values > 0]) < 1:
        doubt = "most of the shares look like fractions"
    if doubt and not named_percent:
        raise ValueError(
            f"{largest} is above 1, but {doubt}. "
            f"Say {option('share_unit', 'percent')} or {option('share_unit', 'count')}."
        )
    if values.max() <= 100:  # Larger ones are about to be refused
        notify(
            f"The shares in {column!r} reach {values.max():.6g}, so they are read as percentages. "
            f"If they are counts, use {option('share_unit', 'count')}."
        )
    return "percent"
