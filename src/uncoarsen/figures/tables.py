"""DataFrames as HTML tables and as CSV, with text kept as text."""

import html
import itertools
import re
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.core.spreadsheets import inert
from uncoarsen.figures.text import number

_NUMERIC = re.compile(r"^[\s<>≤≥+−–-]*(\d|∞|$)")


def _text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if value is None or value is pd.NA:
        return "–"
    if isinstance(value, Integral):
        return (f"{value:,}" if abs(int(value)) > 9999 else str(value)).replace("-", "−")
    return number(float(value)) if isinstance(value, Real) else str(value)


def _escape(value: Any) -> str:
    return html.escape(_text(value)).replace("\n", "<br>")


def _header(columns: pd.Index, styles: list[str]) -> str:
    keys = [key if isinstance(key, tuple) else (key,) for key in columns]
    rows = []
    for level in range(columns.nlevels - 1):
        runs = itertools.groupby(key[: level + 1] for key in keys)
        spans = [(key[-1], len(list(run))) for key, run in runs]
        rows.append("".join(f'<th colspan="{n}" class="span">{_escape(k)}</th>' for k, n in spans))
    last = zip(keys, styles, strict=True)
    rows.append("".join(f'<th scope="col"{style}>{_escape(key[-1])}</th>' for key, style in last))
    return "".join(f"<tr>{row}</tr>" for row in rows)


def html_table(view: pd.DataFrame, bold: Any = None) -> str:
    """Return `view` as an HTML table, with every cell escaped.

    Parameters
    ----------
    view : DataFrame
        The cells. Floats get three significant figures, a newline breaks the line, and a named
        index becomes the first columns.
    bold : array-like of bool, optional
        Which cells of `view` to set in bold.
    """
    strong = np.zeros(view.shape, bool) if bold is None else np.asarray(bold, dtype=bool)
    if strong.shape != view.shape:
        raise ValueError(f"bold has shape {strong.shape}, but the table has {view.shape}.")
    if any(name is not None for name in view.index.names):
        strong = np.hstack([np.zeros((len(view), view.index.nlevels), bool), strong])
        view = view.reset_index()
        if view.columns.nlevels > 1:
            # An index's name belongs in the lowest header row, next to its values.
            keys = [sorted(key, key=lambda part: part != "") for key in view.columns]
            view = view.set_axis(pd.MultiIndex.from_tuples(map(tuple, keys)), axis=1)
    cells = [view.iloc[:, j].tolist() for j in range(view.shape[1])]
    numeric = [
        all(_NUMERIC.match(text) and len(text) < 40 for text in map(_text, column))
        for column in cells
    ]
    styles = [' class="number"' if flag else "" for flag in numeric]
    body = []
    for i in range(len(view)):
        row = []
        for j, column in enumerate(cells):
            text = _escape(column[i])
            row.append(
                f"<td{styles[j]}>{f'<strong>{text}</strong>' if strong[i, j] else text}</td>"
            )
        body.append(f"<tr>{''.join(row)}</tr>")
    head = _header(view.columns, styles)
    return (
        '<table class="results mathjax_ignore tex2jax_ignore">'
        f"<thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"
    )


def _inert(value: Any) -> Any:
    return inert(value) if isinstance(value, str) else value


def csv_text(frame: pd.DataFrame) -> str:
    """Return `frame` as CSV. Text that a spreadsheet would run gets a leading apostrophe."""
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index()
    names = [" ".join(map(str, key)).strip() if isinstance(key, tuple) else key for key in frame]
    safe = frame.set_axis([_inert(name) for name in names], axis=1)
    safe = safe.apply(lambda column: column if column.dtype.kind in "biuf" else column.map(_inert))
    return str(safe.to_csv(index=False, lineterminator="\n"))
