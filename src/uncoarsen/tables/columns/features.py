"""The columns of a table as features for a model."""

from collections import defaultdict

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from uncoarsen.core.arguments import option
from uncoarsen.core.notices import notify
from uncoarsen.core.words import counted
from uncoarsen.tables.cells import as_text, quoted, tidy_text
from uncoarsen.tables.columns import kinds
from uncoarsen.tables.columns.amounts import decimal_for, without_codes
from uncoarsen.tables.columns.column import Column
from uncoarsen.tables.columns.numbers import NumberColumn

_SHORT_SCALE = 12


def read_features(columns: list[Column], chosen: bool) -> dict[str, np.ndarray]:
    """Read the columns, and say why any is left out. If `chosen`, only empty ones are."""
    features, left_out = {}, defaultdict(list)
    for column in columns:
        values, objection = _read_feature(column)
        if objection is None or (chosen and objection != "empty"):
            features[column.name] = values
        else:
            left_out[objection].append(column.name)
    if listed := "; ".join(f"{quoted(names)} ({why})" for why, names in left_out.items()):
        remedy = f"To choose them yourself, use {option('features')}."
        notify(f"Left out of the features: {listed}. {remedy}")
    return features


def _read_feature(column: Column) -> tuple[np.ndarray, str | None]:
    """Read one column, and give the reason not to use it unasked, if there is one."""
    name, found = column.name, column.examine()
    coded = kinds.names_a_code(name) and not (np.nan_to_num(found.values(".")) % 1).any()
    if found.mostly_numbers and not coded and not _has_codes(column.cells, found.strays):
        values = _numbers(column, found)
        if kinds.is_running_number("" if name.startswith("(column ") else name, values):
            return values, "identifier"
        values = without_codes(column, values, stop=False)
        return values, "empty" if np.isnan(values).all() else None

    text = column.text()
    if not len(text.categories):
        return np.full(len(text), np.nan), "empty"
    years = kinds.as_years(text)
    if len(years) == 1:
        return years[0], None
    objection = kinds.why_not_categories(name, text)
    if years and objection:
        objection = "dates that could be day first or month first; write them as 2024-01-31"
    return np.asarray(text if objection else column.categories(), dtype=object), objection


def _has_codes(column: pd.Series, strays: np.ndarray) -> bool:
    """Say whether a column holds codes such as 00123, or a short scale such as 0, 1, 2, 3+.

    Two digits, as in month 07, are a number.
    """
    if column.dtype.kind in "iufb":
        return False
    text = as_text(column)
    steps = pc.sum(pc.match_substring_regex(text.filter(strays), r"\d"), min_count=0).as_py()
    if steps > 2 and pc.count_distinct(text).as_py() <= _SHORT_SCALE:
        return True
    return bool(pc.any(pc.match_substring_regex(text, r"^\s*0\d{2,}\s*$")).as_py())


def _numbers(column: Column, found: NumberColumn) -> np.ndarray:
    """Read a feature as numbers. A stray cell costs one value, so it does not stop the work."""
    name = column.name
    if len(found.needs) == 2:
        # Each cell that shows its own decimal mark is read by it.
        point, comma = found.values("."), found.values(",")
        values = np.where(np.isnan(point), comma, point)
        values[np.abs(point - comma) > 0] = np.nan
        notify(f"{name!r} mixes decimal points and commas. Cells in doubt count as missing.")
    else:
        values = found.values(decimal_for(column, found, scale_matters=False))
    unread = found.strays | np.isinf(values)
    if unread.any():
        notify(
            f"{name!r} is read as numbers, with {counted(int(unread.sum()), 'cell')} of other text "
            f"as missing, first {column.cite(int(unread.argmax()))}."
        )
    values[unread] = np.nan
    blank = np.flatnonzero(~found.numeric)
    none = blank[np.asarray(pc.equal(pc.utf8_lower(tidy_text(column.cells.iloc[blank])), "none"))]
    if len(none) and "none" not in column.missing:
        values[none] = 0
        notify(
            f"{column.cite(none[0])} is an answer, read as 0 in {counted(len(none), 'row')}. "
            f"If it marks a missing value, add {option('missing', f'{name}=none')}."
        )
    return values
