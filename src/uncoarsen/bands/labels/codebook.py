"""Codebooks: tables of label, lower and upper that say what each label means."""

import csv
import io
import re
from collections.abc import Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

import pandas as pd

from uncoarsen.bands.labels.values import INFINITY, Span, step_of
from uncoarsen.bands.labels.words import is_refusal, simplify
from uncoarsen.core.arguments import option

COLUMNS = ("label", "lower", "upper")
UNKNOWN = "?"  # not left empty, which would pass for "no answer" if the draft were saved as it is


def label_text(value: Any) -> str:
    """Write a label or a code as text."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()


def as_codebook(codebook: Any) -> dict[str, Span | None]:
    """Check a DataFrame, or a mapping from labels to pairs of ends; None means no answer."""
    if isinstance(codebook, Mapping):
        rows = [(label, *(ends or (None, None))) for label, ends in codebook.items()]
    else:
        names = {str(name).strip().lower(): name for name in getattr(codebook, "columns", ())}
        if not set(COLUMNS) <= set(names):
            raise ValueError("A codebook is a table with the columns label, lower and upper.")
        rows = list(zip(*(codebook[names[name]] for name in COLUMNS), strict=True))
    book: dict[str, Span | None] = {}
    for label, lower, upper in rows:
        text = label_text(label)
        low, high = _end(text, lower, -INFINITY), _end(text, upper, INFINITY)
        if low > high or low == INFINITY or high == -INFINITY:
            raise ValueError(f"In the codebook, {text!r} ends below its start. Correct it.")
        answered = low.is_finite() or high.is_finite()
        span = Span(text, low, high, step_of(low), step_of(high)) if answered else None
        if book.setdefault(text, span) != span:
            raise ValueError(f"The codebook gives {text!r} two meanings. Remove one.")
    return book


def _end(text: str, value: Any, default: Decimal) -> Decimal:
    if pd.isna(value) or not str(value).strip():
        return default
    try:
        return Decimal(str(value).removesuffix(".0"))
    except InvalidOperation:
        raise ValueError(
            f"The codebook has {value!r} for an end of {text!r}. Write a number, or nothing for an "
            "open end."
        ) from None


def look_up(texts: list[str], book: dict[str, Span | None]) -> dict[str, Span | None]:
    """Find labels in a codebook, as they are or else spelt differently. Refusals need no entry."""

    def key(text: str) -> str:
        return re.sub(r"^0+(?=\d+$)", "", re.sub(r"^(-?\d+)\.0+$", r"\1", simplify(text)))

    loose = {key(text): span for text, span in book.items()}
    known = [text for text in texts if key(text) in loose or is_refusal(text)]
    return {text: book.get(text, loose.get(key(text))) for text in known}


def offer(texts: list[str], understood: Mapping[str, Span | None]) -> str:
    """Offer a codebook for the labels, filled in as far as they were `understood`."""
    spans = sorted(((s.low, s.high, t) for t, s in understood.items() if s), key=lambda s: s[:2])
    rows = [
        (text, *(f"{end.normalize():f}" if end.is_finite() else "" for end in ends))
        for *ends, text in spans
    ]
    unknown = sorted(
        (t for t in texts if t not in understood), key=lambda t: (t.isdecimal() and len(t), t)
    )
    rows += [(text, UNKNOWN, UNKNOWN) for text in unknown]
    rows += [(text, "", "") for text, span in understood.items() if text and not span]
    csv.writer(draft := io.StringIO(), lineterminator="\n").writerows([COLUMNS, *rows])
    return (
        "To say what the labels mean, save this codebook as codebook.csv, "
        f"{f'replace each {UNKNOWN}' if unknown else 'check it'}, and add "
        f"{option('codebook', 'codebook.csv')}. "
        "An empty end is open, and two empty ends mean no answer.\n\n"
        + draft.getvalue().rstrip("\n")
    )
