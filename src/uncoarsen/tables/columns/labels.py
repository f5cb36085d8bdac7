"""A table's column of band labels or band codes."""

import re
from typing import Any

import numpy as np

from uncoarsen.bands.edges import Bands
from uncoarsen.bands.labels.interpreting import refusal
from uncoarsen.bands.labels.joining import Joined
from uncoarsen.bands.labels.reading import LabelReading, read_labels
from uncoarsen.bands.labels.words import is_refusal, simplify
from uncoarsen.core.arguments import option
from uncoarsen.core.checks import as_numbers
from uncoarsen.core.notices import notify
from uncoarsen.core.words import counted
from uncoarsen.tables.cells import quoted, spelling_key
from uncoarsen.tables.table import Table


def read_bands(
    table: Table, column: str, *, edges: Any = None, first_code: int | None = None, **given: Any
) -> tuple[LabelReading, np.ndarray]:
    """Read a column of bands; return the reading and each row's code, NaN for a missing band.

    The `given` settings are those of `read_labels`.
    """
    codebook, closed = given.get("codebook"), given.get("closed")
    column, text = table.column(column), table.text(column)
    if edges is None and (first_code is not None or (closed and codebook is None)):
        raise ValueError(f"{option('closed')} and {option('first_code')} need {option('edges')}.")
    if isinstance(edges, str):
        edges = as_numbers(simplify(edges), "edges")
    if edges is not None and closed:
        edges = Bands(getattr(edges, "edges", edges), closed)

    answers = [label for label in text.categories if not is_refusal(label)]
    keys = [spelling_key(label) for label in answers]
    numbered = all(re.fullmatch(r"-?\d+", key) for key in keys)
    if not answers:
        raise ValueError(f"The column {column!r} holds no bands, only missing values.")
    if codebook is None and (numbered or all(re.fullmatch("[a-z]", key) for key in keys)):
        if edges is None:
            raise refusal(
                f"The column {column!r} holds codes such as {quoted(answers[:3])}, not labels. "
                "If they count the bands upwards, give the edges, as in "
                + option("edges", [0, 10000, 25000, np.inf]),
                list(text.categories),
            )
        bands = edges if isinstance(edges, Bands) else Bands(edges)
        numbers = [int(key) if numbered else ord(key) - ord("a") for key in keys]
        codes = dict(zip(answers, numbers, strict=True))
        first = _first_code(table, column, codes, len(bands), first_code if numbered else 0)
        ends = Joined(bands.edges.tolist(), bands.closed, {}, {})
        ends.bound(given.get("lower"), given.get("upper"))
        code_of: dict[str, int | None] = {label: codes[label] - first for label in sorted(codes)}
        reading = LabelReading(Bands(ends.edges, ends.closed), code_of)
    else:
        try:
            reading = read_labels(text, edges=edges, decimal=table.options.decimal, **given)
        except ValueError as error:
            raise ValueError(f"Column {column!r}: {error}") from None
    for notice in reading.notices:
        notify(f"Column {column!r}: {notice}")
    return reading, reading.codes(text)


def _first_code(
    table: Table, column: str, codes: dict[str, int], n_bands: int, given: int | None
) -> int:
    """Find the lowest band's code, where the codes in use leave no doubt of it."""
    starts = [0, 1] if given is None else [given]
    outside = {
        start: [label for label, code in codes.items() if not 0 <= code - start < n_bands]
        for start in starts
    }
    fitting = [start for start in starts if not outside[start]]
    low, high = min(codes.values()), max(codes.values())
    if len(fitting) == 2:
        raise ValueError(
            f"The codes in {column!r} run from {low} to {high}, so the {n_bands} bands could be "
            f"numbered from 0 or from 1. Say which with {option('first_code')}."
        )
    if not fitting:
        unknown = min(outside.values(), key=len)
        raise ValueError(
            f"The edges give {counted(n_bands, 'band')}, which leaves no band for the code "
            f"{quoted(unknown)} in {column!r}. Give all the edges, outer ones included, or name a "
            f"code for a missing band with {option('missing', f'{column}={unknown[0]}')}."
        )
    if given is None:
        notify(
            f"The codes in {column!r} run from {low} to {high}, so {fitting[0]} is read as the "
            "lowest band."
        )
    return fitting[0]
