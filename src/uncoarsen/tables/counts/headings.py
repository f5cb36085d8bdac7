"""Bands across columns, and census paths such as ``Estimate!!Total:!!Male:!!5 to 9 years``."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.bands.labels.interpreting import literal_spans
from uncoarsen.bands.labels.values import Span
from uncoarsen.bands.labels.words import is_refusal
from uncoarsen.core.arrays import Floats
from uncoarsen.core.notices import notify
from uncoarsen.tables.cells import cell_text, quoted, tidy, tidy_text
from uncoarsen.tables.columns.amounts import read_numbers
from uncoarsen.tables.counts.entries import command, read_counts, read_labels
from uncoarsen.tables.files.totals import named_total
from uncoarsen.tables.table import Table

MARGIN = re.compile(r"(?i)(?<![a-z])(?:margins?[ _]of[ _]error|moe)(?![a-z])|^margin$")
_ESTIMATE = re.compile(r"(?i)(?<![a-z])(?:estimate|est|count|number)(?![a-z]| of)")
_OTHER_MEASURE = re.compile(r"(?i)(?<![a-z])(?:percent(?:age)?|pct|share|annotation)(?![a-z])|%")


def bare(text: str) -> str:
    """Take from a heading the words that say whether it is an estimate or its margin of error."""
    rest = _ESTIMATE.sub("", MARGIN.sub("", text)).replace("()", "")
    steps = (step.strip(" :;_,") for step in re.split(r"!!|: - |; ", rest))
    return "!!".join(filter(None, steps))


def split_paths(texts: list[str]) -> pd.DataFrame:
    """Give each label's `heading` and `leaf`, and say whether it is the `parent` of others."""
    paths = [bare(text) if re.search("!!|: - |^Estimate; ", text) else text for text in texts]
    steps = [path.rpartition("!!") for path in paths]
    above = {path[: cut.start()] for path in paths for cut in re.finditer("!!", path)}
    columns = [step[0] for step in steps], [step[2] for step in steps], [p in above for p in paths]
    found = pd.DataFrame(dict(zip(("heading", "leaf", "parent"), columns, strict=True)))
    return found.astype({"heading": object, "leaf": object, "parent": bool})


def read_margins(table: Table, name: str) -> Floats:
    """Read margins of error. The census writes ±12, and stars or -555555555 for no error."""
    column = table.view(name)
    text = pd.Series(tidy_text(column.cells).to_pylist(), index=column.cells.index, dtype="str")
    text = text.str.replace(r"^(?:±|\+/?-) ?", "", regex=True)
    text = text.replace(["*****", "-555555555"], "0").mask(text.str.fullmatch(r"\*{1,3}|\(X\)|N"))
    thousands = "." if column.separator == "," else None
    values = read_numbers(replace(column, cells=text, decimal=column.decimal or thousands))
    return np.where(values < 0, np.nan, values)


def _bands_among(texts: list[str], book: Any, decimal: str | None) -> dict[str, Span | None]:
    """Read the headings that are bands; a year or a code such as B19001_002E is none."""
    found = literal_spans(
        [text for text in texts if not re.fullmatch(r"\w*\d{4}_\d+\w*", text)], book, decimal
    )
    ranges = [span for span in found.values() if span and not span.single]
    return found if len(ranges) > 1 else {}


def melt(table: Table, by: list[str], book: Any) -> tuple[Table, pd.DataFrame]:
    """Give each band's column rows of its own: the table, and its lines of counts."""
    first = [tidy(cell_text(value)) for value in table.cells.iloc[0]]
    for texts in filter(None, (table.columns, table.descriptions, first)):
        titles = {
            name: re.sub(r"(?<=\d)_(?=\d+(?!\w))", "-", bare(text))
            for name, text in zip(table.columns, texts, strict=True)
        }
        said = dict(zip(table.columns, texts, strict=True))
        names = [name for name in titles if name not in by and not MARGIN.search(said[name])]
        plain = [name for name in names if not _OTHER_MEASURE.search(said[name])]
        for candidates in (plain, names):
            paths = split_paths([titles[name] for name in candidates]).set_axis(candidates)
            if spans := _bands_among(list(paths.leaf[~paths.parent]), book, table.options.decimal):
                break
        if spans:
            break
    else:
        raise _no_bands(table, by, book)
    table = table.altered(np.arange(len(table)) >= (texts is first))

    # A heading among or beside the bands that has a number must be understood, not passed over.
    ranged = np.flatnonzero([bool((s := spans.get(leaf)) and not s.single) for leaf in paths.leaf])
    ends = [span for span in spans.values() if span and not span.single]
    reach = min(s.low for s in ends) > 0, max(s.high for s in ends).is_finite()
    chosen = []
    for at, (name, leaf) in enumerate(paths.leaf.items()):
        inside = ranged[0] - reach[0] <= at <= ranged[-1] + reach[1]
        span = spans.get(leaf)
        band = span and (
            inside or not span.single or span.low < min(s.low for s in ends) or not span.low
        )
        doubtful = inside and re.search(r"\d", leaf) and table.examine(name).mostly_numbers
        total = paths.parent[name] or named_total(pd.Series([leaf]))[0]
        if (
            band
            or doubtful
            or (leaf and is_refusal(leaf))
            or (total and table.examine(name).mostly_numbers)
        ):
            chosen.append(name)
    margins = {titles[name]: name for name in titles if MARGIN.search(said[name])}
    spare = [name for name in table.columns if name not in (*chosen, *margins.values())]
    if passed := [
        n for n in paths.index[ranged[0] :] if n in spare and table.examine(n).mostly_numbers
    ]:
        notify(f"These columns are not read as bands: {quoted(said[name] for name in passed)}.")

    counts = read_counts(table, chosen)
    errors = np.full(counts.shape, np.nan)
    for at, name in enumerate(chosen):
        if titles[name] in margins:
            errors[:, at] = read_margins(table, margins[titles[name]])
    labels = [titles[name] for name in chosen] * len(table)
    lines = {"label": labels, "heading": "", "count": counts.ravel(), "margin": errors.ravel()}
    rows = np.repeat(np.arange(len(table)), len(chosen))
    return table.altered(rows, keep=spare), pd.DataFrame(lines)


def _no_bands(table: Table, by: list[str], book: Any) -> ValueError:
    """Say that no headings are bands, and give the command for a column that holds some."""
    labels = read_labels(table, table.columns)
    for name in labels:
        texts = list(labels[name].unique()[:200])
        if _bands_among(list(split_paths(texts).leaf), book, table.options.decimal):
            numbers = [
                n for n in labels if n not in (name, *by) and table.examine(n).mostly_numbers
            ]
            words = [n for n in labels if n not in (name, *numbers)]
            tabled = numbers and not labels.duplicated([name, *words]).any()
            after = [n for n in numbers if table.columns.index(n) > table.columns.index(name)]
            count = (after or numbers)[0] if tabled else None
            return ValueError(
                f"The bands of {table.name} run down the column {name!r}. Read it with:"
                + command("summarize", table, band=name, count=count, by=by)
            )
    return ValueError(
        f"No column or heading of {table.name} reads as bands. Name the column of bands, or for "
        "headings give a codebook:" + command("summarize", table, band="COLUMN", by=by)
    )


def refuse_across(table: Table, by: list[str]) -> None:
    """If the headings are bands, give the command that reads them."""
    for texts in (table.columns, table.descriptions):
        if _bands_among(list(split_paths([bare(text) for text in texts]).leaf), None, None):
            raise ValueError(
                f"{table.name} has one column a band. Read it with:"
                + command("summarize", table, by=by)
            )
