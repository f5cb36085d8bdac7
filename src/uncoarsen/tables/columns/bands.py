"""A table's bands, as labels, as codes or as each row's own bounds, and its exact values."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.bands.edges import Bands
from uncoarsen.bands.labels.codebook import as_codebook
from uncoarsen.bands.labels.interpreting import explain_by
from uncoarsen.bands.labels.joining import overlap
from uncoarsen.bands.labels.words import INELIGIBLE, LOSS, simplify
from uncoarsen.core.arguments import option
from uncoarsen.core.notices import notify
from uncoarsen.core.words import counted
from uncoarsen.tables.cells import quoted
from uncoarsen.tables.columns.bounds import load_codebook, read_bounds
from uncoarsen.tables.columns.labels import read_bands
from uncoarsen.tables.table import Table


@dataclass(frozen=True)
class Banded:
    """What a table says of each row's value.

    Attributes
    ----------
    low, high : ndarray
        Each row's bounds. A row with a missing band spans all the bands.
    missing : ndarray of bool
        The rows with neither a band nor an exact value.
    exact : ndarray
        The exact values, with NaN where there is none.
    columns : list of str
        The columns that were read.
    account : str
        How they were read.
    bands, codes : Bands and ndarray, or None
        The shared bands and each row's code, or None if the rows' bounds overlap or are their own.
    single_values : dict
        For each code whose label names one value, such as "No income", that value.
    whole : bool
        Whether the values are whole numbers. A band closed on the left then ends before `high`.
    ineligible : ndarray of bool
        The rows among `missing` to which the question did not apply.
    inputs : tuple of Path
        The codebook's file, if there is one.
    """

    low: np.ndarray
    high: np.ndarray
    missing: np.ndarray
    exact: np.ndarray
    columns: list[str]
    account: str
    whole: bool
    ineligible: np.ndarray
    bands: Bands | None = None
    codes: np.ndarray | None = None
    single_values: dict[int, float] = field(default_factory=dict)
    inputs: tuple[Path, ...] = ()

    @property
    def known(self) -> np.ndarray:
        """The exact values, and the value of each row whose band has only one."""
        known = self.exact.copy()
        for code, value in self.single_values.items():
            known[np.isnan(self.exact) & (self.codes == code)] = value
        return known


def read_banded(
    table: Table,
    band: str | None = None,
    *,
    bounds: str | Iterable[str] | None = None,
    exact: str | None = None,
    codebook: Any = None,
    edges: Any = None,
    first_code: int | None = None,
    closed: str | None = None,
    lower: float | None = None,
    upper: float | None = None,
    whole: bool | None = None,
) -> Banded:
    """Read the column `band`, or the two columns `bounds`, with any `exact` values."""
    if (band is None) == (bounds is None):
        raise ValueError(f"Give either {option('band')} or {option('bounds')}.")
    labelled = {"codebook": codebook, "edges": edges, "first_code": first_code, "closed": closed}
    if bounds is not None and (given := [k for k, v in labelled.items() if v is not None]):
        raise ValueError(f"{option(given[0])} goes with {option('band')} only.")
    columns = table.names(bounds) if band is None else [table.column(band)]
    if exact is not None and table.column(exact) in columns:
        raise ValueError(
            f"{table.column(exact)!r} cannot hold both the bands and the exact values."
        )
    codebook, inputs = load_codebook(table, codebook)
    book = {} if codebook is None else as_codebook(codebook)
    used = [*columns, *([] if exact is None else [table.column(exact)])]
    negative = exact is not None and bool((table.numbers(exact) < 0).any())

    if band is not None and not overlap([span for span in book.values() if span]):
        labelled["codebook"] = codebook
        reading, codes = read_bands(table, band, lower=lower, upper=upper, **labelled)
        whole, ends = reading.whole if whole is None else whole, reading.bands.edges
        losses = any(LOSS.search(simplify(label)) for label in reading.code_of)
        if lower is None and not (negative or losses):
            ends[:1] = _floored(ends[:1], ends[1:2])
        ends[-1] += whole and ends[-1] == upper and reading.bands.closed == "left"
        reading = replace(reading, bands=Bands(ends, reading.bands.closed))
        values = np.full(len(table), np.nan)
        if exact is not None:
            values, codes = read_exact(table, exact, band, reading.bands, codes)
        account = f"The bands in {columns[0]!r}:\n{reading}"
        missing, (low, high) = np.isnan(codes), reading.bands.bounds(codes)
        unasked = _ineligible(table, columns, missing)
        shared = reading.bands, codes, reading.single_values, inputs
        return Banded(low, high, missing, values, used, account, whole, unasked, *shared)

    if band is None:
        low, high = read_bounds(table, columns)
        account = f"Each row's band runs from its {columns[0]!r} to its {columns[1]!r}."
    else:
        text = table.text(band)
        spans = explain_by(book, list(text.categories), table.options.decimal).values()
        pairs = [(span.low, span.high) if span else (-np.inf, np.inf) for span in (*spans, None)]
        low, high = np.array(pairs, dtype=float)[text.codes].T
        account = f"The codebook's bands overlap, so each row of {columns[0]!r} has its own bounds."
    missing = np.isinf(low) & np.isinf(high)
    if missing.all():
        raise ValueError(f"No row has a band in {quoted(columns)}.")
    if lower is None and not negative and (low[np.isfinite(low)] >= 0).all():
        low[~missing] = _floored(low[~missing], high[~missing])
    low = np.where(np.isinf(low) & (lower is not None), lower or 0, low)
    high = np.where(np.isinf(high) & (upper is not None), upper or 0, high)
    if (empty := low > high).any():
        raise ValueError(
            f"The band of {table.cite(columns[0], at := int(empty.argmax()))} runs from "
            f"{low[at]:.12g} down to {high[at]:.12g}. Check the bounds, and any "
            f"{option('lower')} or {option('upper')}."
        )
    values = np.full(len(table), np.nan)
    if exact is not None:
        values = _exact_within(table, exact, columns[0], low, high, missing)
    values = np.where(low == high, low, values)
    if stepped := whole is not False and _stop_one_short(low, high):
        high = high + (low < high)
    missing &= np.isnan(values)
    whole, unasked = whole or stepped, _ineligible(table, columns, missing)
    return Banded(low, high, missing, values, used, account, whole, unasked, inputs=inputs)


def _floored(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Start the open lowest bands at 0, if they all end above it."""
    opened = np.isinf(low)
    if not opened.any() or not 0 < high[opened].min() < np.inf:
        return low
    notify(
        f"The open band below {high[opened].min():.12g} is taken to start at 0. If values can be "
        f"negative, give the floor with {option('lower')}, or none with {option('lower', -np.inf)}."
    )
    return np.where(opened, 0.0, low)


def _stop_one_short(low: np.ndarray, high: np.ndarray) -> bool:
    """Say whether bounds are whole numbers that follow one another as 1-2 and 3-4 do."""
    ranged = low < high
    tops, starts = np.unique(high[ranged & np.isfinite(high)]), low[ranged & np.isfinite(low)]
    follow = np.isin(tops + 1, starts).sum() >= max(len(tops) - 1, 1)
    return bool(follow and not np.isin(tops, starts).any() and not (np.r_[tops, starts] % 1).any())


def _ineligible(table: Table, columns: list[str], missing: np.ndarray) -> np.ndarray:
    found = np.zeros(len(table), dtype=bool)
    for name in columns:
        codes, texts = pd.factorize(table.original(name)[missing].astype(str))
        said = [bool(INELIGIBLE.search(simplify(text))) for text in texts]
        found[missing] |= np.array([*said, False])[codes]
    if found.any():
        notify(
            f"The question did not apply to {counted(int(found.sum()), 'row')}, first "
            f"{table.cite(columns[0], int(found.argmax()))}. Such a row gets no estimate."
        )
    return found


def read_exact(
    table: Table, column: str, band_column: str, bands: Bands, codes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Read the exact values and check each against its band; return them and updated codes."""
    values = _exact_within(table, column, band_column, *bands.bounds(codes), np.isnan(codes))
    exact = ~np.isnan(values)
    # Labels such as "10-20" and "20-30" both claim 20, so the value settles the band.
    settled = codes.copy()
    settled[exact] = bands.assign(values[exact])
    if moved := int((exact & ~np.isnan(codes) & (settled != codes)).sum()):
        notify(
            f"In {counted(moved, 'row')} the exact value lies on an edge, and is counted in the "
            f"band {'above' if bands.closed == 'left' else 'below'} it."
        )
    return values, settled


def _exact_within(
    table: Table, column: str, band: str, low: np.ndarray, high: np.ndarray, missing: np.ndarray
) -> np.ndarray:
    values = table.numbers(column)
    if (outside := (values < low) | (values > high)).any():
        at = int(outside.argmax())
        where = "any of the bands" if missing[at] else table.cite(band, at)
        raise ValueError(
            f"The value {table.cite(column, at)} is not in {where}, from {low[at]:.12g} to "
            f"{high[at]:.12g}; {counted(int(outside.sum()), 'row')} in all. Correct the values, "
            f"check their unit and the edges, or name a code with {option('missing')}."
        )
    if np.isnan(values).all():
        notify(f"The column {table.column(column)!r} has no exact values.")
    return values
