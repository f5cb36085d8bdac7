"""Columns of lower and upper ends: each row's own bounds, and a codebook's."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from uncoarsen.bands.labels.codebook import COLUMNS, UNKNOWN
from uncoarsen.core.arguments import option
from uncoarsen.tables.cells import quoted, tidy_text
from uncoarsen.tables.columns.amounts import read_numbers, without_codes
from uncoarsen.tables.columns.codes import find_codes
from uncoarsen.tables.columns.column import Column
from uncoarsen.tables.table import Table


def _ends(column: Column, open_end: float) -> np.ndarray:
    """Read numbers among which an infinity, like an empty cell, leaves the end open."""
    pattern = r"(?i)^[-+]?(inf|infinity|∞)$"
    finite = ~np.asarray(pc.match_substring_regex(tidy_text(column.cells), pattern))
    values = np.full(len(finite), np.nan)
    values[finite] = read_numbers(replace(column, cells=column.cells[finite]))
    return np.where(np.isnan(values), open_end, values)


def read_bounds(table: Table, columns: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Read each row's lower and upper bound, which are infinite where they are open."""
    if len(columns) != 2:
        raise ValueError(
            f"{option('bounds')} takes two columns, as LOW,HIGH; got {quoted(columns)}."
        )
    views = [table.view(name) for name in columns]
    low, high = _ends(views[0], -np.inf), _ends(views[1], np.inf)
    # An upper bound of 99,999 is no code if the next band starts at 100,000.
    for view, own, other in [(views[0], low, high), (views[1], high, low)]:
        meets = [
            str(v) for v in find_codes(own)[0] if ((abs(other - v) <= 1) & (other != own)).any()
        ]
        without_codes(replace(view, kept={*view.kept, *meets}), own, stop=True)
    return low, high


def load_codebook(table: Table, codebook: Any) -> tuple[Any, tuple[Path, ...]]:
    """Read a codebook that goes with `table`, and give its file if it has one."""
    if codebook is None or isinstance(codebook, Mapping):
        return codebook, ()
    source = table.beside(codebook)
    if not all(source.matches(name) for name in COLUMNS):
        raise ValueError(
            f"A codebook has the columns label, lower and upper, but {source.name} has "
            f"{quoted(source.columns)}."
        )
    label, *ends = (replace(source.view(name), missing=set()) for name in COLUMNS)
    for column in ends:
        if (unknown := np.asarray(pc.equal(tidy_text(column.cells), UNKNOWN))).any():
            raise ValueError(
                f"The codebook still has {UNKNOWN} for {label.cite(int(unknown.argmax()))}. Write "
                "the band's ends. An empty end is open, and two empty ends mean no answer."
            )
    files = (source.path,) if source.path else ()
    columns = tidy_text(label.cells).to_pylist(), _ends(ends[0], -np.inf), _ends(ends[1], np.inf)
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True))), files
