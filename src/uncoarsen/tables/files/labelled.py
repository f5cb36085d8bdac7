"""SPSS and Stata files, with their value labels and the missing values that they declare."""

import io
from typing import Any

import pandas as pd

from uncoarsen.bands.labels.words import is_refusal
from uncoarsen.core.notices import notify
from uncoarsen.tables.cells import cell_text, quoted
from uncoarsen.tables.options import check_size


def read_labelled(data: bytes, name: str, encoding: str | None) -> pd.DataFrame:
    """Read a file's variables. Values that it declares missing arrive as NaN."""
    import pyreadstat

    read: Any = pyreadstat.read_sav if data.startswith(b"$FL") else pyreadstat.read_dta
    meta = read(io.BytesIO(data), metadataonly=True, encoding=encoding or "latin1")[1]
    check_size(name, rows=meta.number_rows or 0, columns=meta.number_columns)
    frame, meta = read(io.BytesIO(data), encoding=encoding)
    for column, kind in meta.readstat_variable_types.items():
        values = frame[column]
        if pd.api.types.infer_dtype(values) in ("integer", "floating", "mixed-integer-float"):
            values = values.astype({"float": "float32", "double": "float64"}.get(kind, "Int64"))
        labels = meta.variable_value_labels.get(column, {})
        frame[column] = _with_labels(values, labels) if labels else values
    return frame


def _with_labels(values: pd.Series, labels: dict[Any, str]) -> pd.Series:
    """Put labels in place of codes, unless they only remark on a few values of a true number."""
    codes, present = pd.factorize(values, sort=True)
    refusals = [value for value in present if value in labels and is_refusal(labels[value])]
    answers = [value in labels for value in present if value not in refusals]
    # The two labelled ends of a scale from 1 to 3 are still remarks.
    if (
        not pd.api.types.is_numeric_dtype(values)
        or all(answers)
        or sum(answers) > max(2, len(answers) / 2)
    ):
        texts = [labels.get(value) or cell_text(value) for value in present]
        merged, names = pd.factorize(pd.Index([*texts, None], dtype=object))
        return pd.Series(pd.Categorical.from_codes(merged[codes], names), index=values.index)
    if refusals:
        meanings = quoted(f"{cell_text(value)} = {labels[value]}" for value in refusals)
        notify(f"In {values.name!r}, the file's labels say {meanings}, read as missing.")
    return values.mask(values.isin(refusals))
