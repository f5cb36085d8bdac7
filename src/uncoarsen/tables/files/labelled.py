"""SPSS, Stata and SAS files, with their value labels and their reasons for missing values."""

import datetime
import io
import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from uncoarsen.bands.labels.words import is_refusal
from uncoarsen.core.notices import notify
from uncoarsen.tables.cells import cell_text, quoted, tidy
from uncoarsen.tables.options import check_size

_SIGNATURES = {
    "sav": rb"\$FL[23]",
    "dta": rb"<stata_dta>|.[\x01\x02]\x01\x00",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
    "por": rb".{40,46}ASCII SPSS PORT FILE|.{0,700}SPSSPORT",
}
# Formats of times, then of dates, each with the seconds in its unit.
_CLOCKS: dict[str, list[tuple[str, float]]] = {
    "spss": [(r"[DM]?TIME", 1), (r"[AEJS]?DATE|YMDHMS", 1)],
    "stata": [(r"%-?t[cC]HH", 0.001), (r"%-?t[cC]", 0.001), (r"%-?t?d", 86400)],
    "sas": [
        (r"TIME|HHMM|TOD|[EB]8601TM|IS8601TM", 1),
        (r"DATETIME|DATEAMPM|[EB]8601DT|IS8601DT", 1),
        (r"DATE|DDMMYY|MMDDYY|YYMMDD|WEEKDATE|WORDDATE|[EB]8601DA|IS8601DA", 86400),
    ],
}


@dataclass(frozen=True)
class Variable:
    """A column as its file stores it, so that it can be read as meant and written as it came."""

    kind: str  # the file's format, such as "sav"
    values: pd.Series
    labels: dict[Any, str]
    absent: list[Any]  # the values that it has and declares missing: codes, or letters as in .a
    ranges: list[dict[str, Any]]  # SPSS's declaration of them
    form: str
    title: str | None

    def shown(self, value: Any) -> Any:
        """Give the cell for a missing value: its reason, or else its code."""
        lettered = isinstance(value, str) and not self.ranges
        return self.labels.get(value) or (f".{value}" if lettered else value)

    @property
    def marks(self) -> set[str]:
        """The cells that stand for missing values, as `Column` has them."""
        return {tidy(cell_text(self.shown(value))).lower() for value in self.absent}

    @property
    def clock(self) -> tuple[bool, float] | None:
        """For a time or a date, whether it is a time, and the seconds in its unit."""
        clocks = _CLOCKS[{"sav": "spss", "por": "spss", "dta": "stata"}.get(self.kind, "sas")]
        found = ((not at, unit) for at, (f, unit) in enumerate(clocks) if re.match(f, self.form))
        return next(found, None)


def package_of(data: bytes) -> str | None:
    """Tell which package's format a file has, by the name of pyreadstat's reader."""
    return next((k for k, start in _SIGNATURES.items() if re.match(start, data, re.DOTALL)), None)


def read_labelled(
    data: bytes, kind: str, name: str, encoding: str | None
) -> tuple[pd.DataFrame, dict[str, Variable]]:
    """Read a file's cells as its package shows them, and its variables as they are stored."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{kind}")
    # The library fails on one date that is out of range, and wraps hours round at 24.
    settings: dict[str, Any] = {"disable_datetime_conversion": True}
    if kind != "por":
        meta = read(io.BytesIO(data), metadataonly=True, encoding=encoding or "latin1")[1]
        check_size(name, rows=meta.number_rows or 0, columns=meta.number_columns)
        settings |= {"encoding": encoding} | ({} if kind == "xport" else {"user_missing": True})
    frame, meta = read(io.BytesIO(data), **settings)
    variables, cells = {}, {}
    for column, values in frame.items():
        ranges, absent = meta.missing_ranges.get(column, []), meta.missing_user_values.get(column)
        if ranges:
            present = values.dropna().unique()
            absent = [v for v in present if any(r["lo"] <= v <= r["hi"] for r in ranges)]
        labels, title = (
            meta.variable_value_labels.get(column, {}),
            meta.column_names_to_labels[column],
        )
        form = meta.original_variable_types.get(column) or ""
        variables[column] = Variable(kind, values, labels, list(absent or ()), ranges, form, title)
        cells[column] = _cells(variables[column], meta.readstat_variable_types[column])
    return pd.DataFrame(cells), variables


def _cells(variable: Variable, stored: str) -> pd.Series:
    """Put labels in place of codes, unless they only remark on a few values of a true number."""
    values, labels = variable.values, variable.labels
    refusals = [v for v in labels if v not in variable.absent and is_refusal(labels[v])]
    reasons = {value: variable.shown(value) for value in [*variable.absent, *refusals]}
    given = values.isin(list(reasons))
    answers = values.mask(given)
    if stored != "string":
        answers = answers.astype({"float": "float32", "double": "float64"}.get(stored, "Int64"))
    named = [value in labels for value in answers.dropna().unique()] if labels else [False]
    # The two labelled ends of a scale from 1 to 3 are still remarks.
    if labels and (stored == "string" or all(named) or sum(named) > max(2, len(named) / 2)):
        codes, present = pd.factorize(values)
        texts = [labels.get(v) or cell_text(reasons.get(v, v)) for v in present]
        merged, names = pd.factorize(pd.Index([*texts, None], dtype=object))
        return pd.Series(pd.Categorical.from_codes(merged[codes], names))
    if clock := variable.clock:
        moments = {v: _moment(v, *clock, variable.kind) for v in answers.dropna().unique()}
        answers = answers.astype(object).map(moments)
    if used := [value for value in refusals if (values == value).any()]:
        meanings = quoted(f"{cell_text(value)} = {labels[value]}" for value in used)
        notify(f"In {values.name!r}, the file's labels say {meanings}, read as missing.")
    if not given.any():
        return answers
    exact = answers.astype(str).astype(float) if answers.dtype == "float32" else answers
    return exact.astype(object).mask(given, values[given].map(reasons))


def _moment(value: float, is_time: bool, unit: float, kind: str) -> Any:
    """Give a date, or a time as text. A number that is no date, such as 99999999, stays."""
    seconds = round(float(value) * unit, 6)
    if is_time:
        minutes, rest = divmod(abs(seconds), 60)
        hours = f"{'-' * (seconds < 0)}{minutes // 60:02.0f}:{minutes % 60:02.0f}"
        return f"{hours}:{rest:09.6f}".rstrip("0").removesuffix(".")
    start = datetime.datetime(*((1582, 10, 14) if kind in ("sav", "por") else (1960, 1, 1)))
    try:
        return start + datetime.timedelta(seconds=seconds)
    except OverflowError:
        return value
