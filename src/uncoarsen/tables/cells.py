"""Cells as tidy text: one spelling for one value, and missing values marked."""

import datetime
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from uncoarsen.bands.labels.words import MISSING_MARKS

TEXT = pd.StringDtype("pyarrow")
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\ufeff]")
_RAISED = re.compile(r"(?:(?<=\d)|(?<=\w{4}))[¹²³⁴-⁹]+$")  # a footnote, which is no further digit
_LOOK_ALIKES = str.maketrans("−–—’", "---'")


def tidy(text: str) -> str:
    """Remove the differences that a reader of the text would not see."""
    plain = unicodedata.normalize("NFKC", _RAISED.sub(r"[\g<0>]", _INVISIBLE.sub("", text)))
    return " ".join(plain.translate(_LOOK_ALIKES).split())


def quoted(values: Iterable[Any], limit: int = 6) -> str:
    """List the first few values for a message."""
    texts = [str(value) for value in values]
    shown = [repr(text if len(text) <= 60 else text[:57] + "...") for text in texts[:limit]]
    return ", ".join(shown) + (f" and {len(texts) - limit:,} more" if len(texts) > limit else "")


def split_names(entries: Iterable[Any] | None, known: Callable[[str], Any]) -> list[str]:
    """List the names in one entry or several. One that is not `known` is split at its commas."""
    entries = [entries] if isinstance(entries, str) else [] if entries is None else entries
    parts = ([entry] if known(entry) else entry.split(",") for entry in map(str, entries))
    return [name for names in parts for name in map(tidy, names) if name]


def cell_text(value: Any) -> str:
    """Write one cell of any type as text."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def as_text(column: pd.Series) -> pa.Array:
    """Write a column of any type as text, with "" for an empty cell."""
    if column.dtype.kind in "iu" or pd.api.types.infer_dtype(column) == "string":
        array = pa.array(column, from_pandas=True)
    elif column.dtype == object:
        array = pa.array([cell_text(value) for value in column], pa.large_string())
    elif column.dtype.kind == "f":
        array = pa.array(column, from_pandas=True).cast(pa.string())
        # Arrow writes long whole numbers, such as identifiers, with an exponent.
        long = pc.match_substring(array, "e+").fill_null(False)
        whole = [cell_text(value) for value in column[np.asarray(long)]]
        array = _joined(array)
        array = pc.replace_with_mask(array, _joined(long), pa.array(whole, pa.string()))
    else:
        codes, values = pd.factorize(column)
        texts = pa.array([cell_text(value) for value in values], pa.large_string())
        array = texts.take(pa.array(codes, mask=codes < 0))
    return _joined(array.cast(pa.large_string()).fill_null(""))


def _joined(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def tidy_text(column: pd.Series) -> pa.Array:
    """Write a column as text and tidy each cell."""
    text = pc.ascii_trim_whitespace(as_text(column))
    untidy = pc.match_substring_regex(text, "[^ -~]|  ")
    if not pc.any(untidy).as_py():
        return text
    found = text.filter(untidy).dictionary_encode()
    tidied = pa.array([tidy(value) for value in found.dictionary.to_pylist()], text.type)
    return pc.replace_with_mask(text, untidy, tidied.take(found.indices))


def categories(
    text: pa.Array, missing: Collection[str] = (), kept: Collection[str] = ()
) -> pd.Categorical:
    """Turn tidy text into categories, with missing-value marks as NaN."""
    found = text.dictionary_encode()
    lower = pc.utf8_lower(found.dictionary)
    marks = (set(MISSING_MARKS) - set(kept)) | set(missing) | {""}
    # Among two-letter codes, NA is Namibia or North America.
    letters = pc.match_substring_regex(found.dictionary, "^([A-Z]{2}|EMEA|APAC|LATAM)?$")
    if len(letters) > 2 and pc.all(letters).as_py() and "na" not in missing:
        marks.discard("na")
    if missing:  # 77 and 77.0 are one mark
        marks |= {spelling_key(mark) for mark in missing}
        lower = pc.replace_substring_regex(lower, r"^(-?\d+)[.,](?:00?|0{4,})$", r"\1")
    real = ~np.asarray(pc.is_in(lower, pa.array(sorted(marks), text.type)), dtype=bool)
    codes = np.where(real, np.cumsum(real) - 1, -1)[found.indices.to_numpy()]
    names = pd.Index(found.dictionary.filter(pa.array(real)).to_pylist(), dtype=object)
    return pd.Categorical.from_codes(codes, names)


def spelling_key(text: str) -> str:
    """Reduce a category to what is left when case, a full stop and a trailing ".0" are ignored."""
    return re.sub(r"^(-?\d+)[.,](?:00?|0{4,})$", r"\1", text.casefold()).rstrip(".")
