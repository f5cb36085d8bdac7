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
    above = {path[: cut.start()] for path in paths for cut in re.finditer("!!", path)}
    rows = [(*path.rpartition("!!")[::2], path in above) for path in paths]
    found = pd.DataFrame(rows, columns=["heading", "leaf", "parent"])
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
    # Single years of age end in one range, such as "90+".
    singles = {span.low + 1 for span in found.values() if span and span.single}
    return found if len(ranges) > 1 or (ranges and ranges[0].low in singles) else {}


def _read_headings(
    table: Table, texts: list[str], by: list[str], book: Any
) -> tuple[pd.DataFrame, dict[str, Span | None]]:
    """Give the paths of the columns that may hold counts, and the bands among them if any."""
    said = pd.Series(texts, index=table.columns, dtype=object).drop(by)
    said = said[[not MARGIN.search(text) for text in said]]
    # Percentages are read only if there are no counts.
    for some in (said[[not _OTHER_MEASURE.search(text) for text in said]], said):
        paths = split_paths(list(map(bare, some))).set_axis(some.index)
        if spans := _bands_among(list(paths.leaf[~paths.parent]), book, table.options.decimal):
            break
    return paths, spans


def _counted_columns(table: Table, paths: pd.DataFrame, spans: dict[str, Span | None]) -> list[str]:
    """Choose the columns of bands, of no answer and of totals."""
    found = pd.Series(
        {name: span for name, leaf in paths.leaf.items() if (span := spans.get(leaf))}
    )
    bands = [name for name, span in found.items() if not span.single or not span.low]
    # A lone number is a band if another starts just above it. Otherwise it may be a year.
    for name, span in sorted(found.items(), key=lambda item: -item[1].low):
        if span.single and any(other.low == span.low + 1 for other in found[bands]):
            bands.append(name)
    # A heading among or beside the bands must be understood, not passed over.
    places = paths.index.get_indexer(bands)
    first = places.min() - (min(span.low for span in found[bands]) > 0)
    last = places.max() + max(span.high for span in found[bands]).is_finite()
    inside = list(paths.index[places.min() : last + 1])
    inside += [n for n in paths.index[max(first, 0) :][:1] if re.search(r"\d", paths.leaf[n])]
    others = (
        paths.parent | named_total(paths.leaf) | paths.leaf.map(lambda t: bool(t) and is_refusal(t))
    )
    numbers = [name for name in paths.index if name in bands or table.examine(name).mostly_numbers]
    chosen = [name for name in numbers if name in (*bands, *inside) or others[name]]
    if passed := [n for n in numbers if n not in chosen and n in paths.index[max(first, 0) :]]:
        notify(f"These columns are not read as bands: {quoted(paths.leaf[passed])}.")
    return chosen


def melt(table: Table, by: list[str], book: Any) -> tuple[Table, pd.DataFrame]:
    """Give each band's column rows of its own: the table, and its lines of counts."""
    # A DataFrame still has a second row of headings among its cells.
    first = [tidy(cell_text(value)) for value in table.cells.iloc[0]]
    described = [text or name for name, text in table.descriptions.items()]
    for texts in filter(None, (table.columns, described, first)):
        paths, spans = _read_headings(table, texts, by, book)
        if spans:
            break
    else:
        raise _no_bands(table, by, book)
    table = table.altered(np.arange(len(table)) >= (texts is first))
    said = dict(zip(table.columns, texts, strict=True))
    chosen = _counted_columns(table, paths, spans)
    titles = {name: bare(text) for name, text in said.items()}
    margins = {titles[name]: name for name in titles if MARGIN.search(said[name])}
    spare = [name for name in table.columns if name not in (*chosen, *margins.values())]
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
    for texts in (table.columns, table.descriptions.values()):
        if _bands_among(list(split_paths([bare(text) for text in texts]).leaf), None, None):
            raise ValueError(
                f"{table.name} has one column a band. Read it with:"
                + command("summarize", table, by=by)
            )
