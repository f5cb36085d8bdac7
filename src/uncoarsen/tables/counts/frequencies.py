"""Counts by band, with one row a group and plain band whatever the table's shape.

The work is done on *lines*: a DataFrame of each count with its label, heading, margin and mean,
indexed by its row's position in the table.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.bands.labels.codebook import as_codebook
from uncoarsen.bands.labels.interpreting import literal_spans, refusal
from uncoarsen.bands.labels.words import MISSING_MARKS, is_refusal
from uncoarsen.core.arrays import Floats
from uncoarsen.core.notices import notify
from uncoarsen.tables.cells import cell_text, quoted, split_names
from uncoarsen.tables.columns.bands import Banded, read_banded
from uncoarsen.tables.columns.bounds import load_codebook, read_bounds
from uncoarsen.tables.counts import headings, tidying
from uncoarsen.tables.counts.entries import fill_down, read_counts, read_labels
from uncoarsen.tables.counts.tidying import HEADING, Spans
from uncoarsen.tables.options import FileOptions
from uncoarsen.tables.table import Source, Table, read_table


def read_frequencies(
    data: Source,
    band: str | None = None,
    *,
    count: str | None = None,
    by: str | Iterable[str] | None = None,
    weight: str | None = None,
    margin: str | None = None,
    band_mean: str | None = None,
    options: FileOptions | None = None,
    **settings: Any,
) -> tuple[Table, Banded, str | None, Floats | None]:
    """Read the table that `summarize` was given. The `settings` are those of `read_banded`.

    Returns
    -------
    table, banded, count, margins
        A table of plain bands with the other columns carried along, its bands, its column of
        counts (None if the rows are respondents), and each count's margin of error if known.
    """
    table, bounds = read_table(data, options, keep_totals=True), settings.get("bounds")
    across = band is None and bounds is None
    wanted = split_names(by, table.matches)
    groups = table.names(n for n in wanted if n != HEADING or table.matches(n))
    if (across and (count or weight or margin or band_mean)) or (band and not table.matches(band)):
        headings.refuse_across(table, groups)
    if table.path and not table.variables and not across and (bounds is not None or count is None):
        table = table.without_totals()
    if not across and (count is None or weight or settings.get("exact")):
        margins = None if margin is None else headings.read_margins(table, margin)
        return table, read_banded(table, band, **settings), count, margins

    codebook, inputs = load_codebook(table, settings.pop("codebook", None))
    book = None if codebook is None else as_codebook(codebook)
    unfilled, table = table, fill_down(table, groups)
    filled = table is not unfilled
    if across:
        table, lines = headings.melt(table, groups, book)
        band, count = (f"{name}{'_' * len(table.matches(name))}" for name in ("band", "count"))
    else:
        band, count = band and table.column(band), table.column(str(count))
        margin = margin or _margin_beside(table, count)
        table, lines = _lines_down(table, band, bounds, count, margin, book)
    lines["mean"] = table.numbers(band_mean) if band_mean else np.nan
    if band is None:
        book = as_codebook(dict(zip(lines.label, lines.pop("ends"), strict=True)))
    marks = {mark.rpartition("=")[2].lower() for mark in table.options.missing}
    marks = table.view(band).missing if band and not across else marks
    lines, spans, tied = _understand(lines, book, marks, table.options.decimal, across)
    if not any(spans.values()):
        headings.refuse_across(unfilled, groups)

    if not table.matches(HEADING) and (HEADING in wanted or lines[HEADING].nunique() > 1):
        above = lines[HEADING].str.replace("!!", ": ").reindex(range(len(table)))
        table = table.altered(columns={HEADING: above.array})
        groups = table.names(wanted)
    roles = [*groups, *table.names(bounds), *table.names(filter(None, (margin, band_mean)))]
    spare = [name for name in table.columns if name not in (*roles, band, count)]
    lines, units = tidying.find_units(table, lines, groups, spare, filled)
    labels = set(lines.label)
    lines, recoded = tidying.without_nesting(lines, spans, book is not None, bounds is not None)
    tidying.check_rising(lines, spans)
    lines = tidying.without_totals(lines, units, spans, coded=settings.get("edges") is not None)
    if recoded and (odd := [text for text in lines.label.unique() if text and text not in spans]):
        raise refusal(f"The label {odd[0]!r} is not understood.", sorted(labels), None, odd)
    lines = tidying.each_unit_once(table, lines, units, tied or HEADING in groups)

    if recoded and (band or labels != set(lines.label)):
        known = {text: spans[text] for text in lines.label.unique() if text in spans}
        codebook = {text: span and (span.low, span.high) for text, span in known.items()}
        band, settings = band or "band", settings | {"edges": None, "bounds": None}
    changed = {count: "count", band: "label", band_mean and table.column(band_mean): "mean"}
    columns = {name: lines[own].to_numpy() for name, own in changed.items() if name}
    table = table.altered(lines.index.to_numpy(), columns=columns)
    names = [f"{name}={mark}" for name in groups for mark in MISSING_MARKS if mark]
    table.options = replace(table.options, keep=(*table.options.keep, *names))
    banded = replace(read_banded(table, band, codebook=codebook, **settings), inputs=inputs)
    return table, banded, count, lines.margin.to_numpy() if lines.margin.notna().any() else None


def _margin_beside(table: Table, count: str) -> str | None:
    """Find the column that plainly holds the counts' margins of error."""
    found = [name for name in table.columns if headings.MARGIN.search(name) and name != count]
    paired = [name for name in found if headings.bare(name) == headings.bare(count)]
    paired = paired or [name for name in found if not headings.bare(name)]
    if len(paired) != 1:
        return None
    notify(f"{paired[0]!r} is read as each count's 90% margin of error.")
    return paired[0]


def _lines_down(
    table: Table, band: str | None, bounds: Any, count: str, margin: str | None, book: Spans | None
) -> tuple[Table, pd.DataFrame]:
    """Read a table with one row a band. A row with only words heads the rows below it."""
    roles = [band, count, margin, *table.names(bounds)]
    words = [n for n in table.columns if n not in roles and not table.examine(n).mostly_numbers]
    table = fill_down(table, words)
    if band is None:
        ends = list(zip(*read_bounds(table, table.names(bounds)), strict=True))
        texts = [" to ".join(map(cell_text, pair)) for pair in ends]
        lines = pd.DataFrame({"label": texts, "ends": ends})
    else:
        lines = pd.DataFrame({"label": read_labels(table, [band])[band].array})
    written = read_labels(table, [count])[count]
    empty, percent = (written == "").to_numpy(), written.str.endswith("%").to_numpy()
    if percent.any() and not lines.label[~percent & ~empty].str.contains(r"\d").any():
        table = table.altered(columns={count: written.str.removesuffix("%").array})  # under a total
    spans = literal_spans(list(lines.label.unique()), book, None) if empty.any() else {}
    titles = [t for t in lines.label[empty].unique() if not (spans.get(t) or re.match(r"\d", t))]
    title = empty & lines.label.isin(titles).to_numpy()
    named = lines.label.isin([text for text in titles if not is_refusal(text)])
    named &= title
    if not named.any() and len(lines) > 1:  # or else each set of bands may start with its total
        starts = (lines.label.shift(-1) == lines.label[1]) & ~lines.label.str.contains(r"\d")
        named = starts & starts[0] & bool(re.search(r"\d", lines.label[1]))
    lines[HEADING] = lines.label.where(named).ffill().fillna("")
    table, lines = table.altered(~title), lines[~title].reset_index(drop=True)
    lines["count"] = read_counts(table, [count])[:, 0]
    lines["margin"] = headings.read_margins(table, margin) if margin else np.nan
    return table, lines


def _understand(
    lines: pd.DataFrame, book: Spans | None, marks: set[str], decimal: str | None, across: bool
) -> tuple[pd.DataFrame, Spans, bool]:
    """Read the labels as they stand, and say whether their headings are parts of one whole."""
    codes, texts = pd.factorize(lines.label)
    paths = headings.split_paths(list(texts))
    if book and set(texts[~paths.parent]) <= set(book):
        paths = paths.assign(heading="", leaf=texts)
    paths.loc[paths.leaf.str.lower().isin(marks) & (paths.leaf != ""), "leaf"] = "missing"
    leaves = paths[~paths.parent]
    spans = literal_spans(list(leaves.leaf.unique()), book, decimal)
    tied = not across
    if paths.heading.any():
        tops = [headings.bare(text) for text in texts[paths.parent]]
        tied = any(leaves.heading.str.startswith(top).all() for top in tops)
        if (lines["count"][~paths.parent.to_numpy()[codes]].fillna(0) <= 100).all():
            # Percentages need the number of people that stands right over them.
            path = pd.Series(map(headings.bare, texts))
            base = (
                paths.parent & path.isin(leaves.heading) & ~path.isin(paths.heading[paths.parent])
            )
            base &= lines["count"].groupby(codes).max() > 100
            paths[base] = pd.DataFrame({"heading": path, "leaf": "Total", "parent": False})
        lines[HEADING] = paths.heading.to_numpy()[codes]
    elif across:  # "Men 0-9" and "Women 0-9" start two sets of bands
        ends = paths.leaf.map(lambda text: (span := spans.get(text)) and (span.low, span.high))
        sets = paths.groupby(ends.astype(str).where(ends.notna(), paths.leaf)).cumcount()
        lines[HEADING] = paths.leaf[ends.notna()].groupby(sets).first()[sets].to_numpy()[codes]
        tied = bool(headings.named_total(paths.leaf).any())
    if paths.parent.any():
        notify(f"Left out as totals of the rows under them: {quoted(texts[paths.parent])}.")
    lines["label"] = paths.leaf.to_numpy()[codes]
    return lines[~paths.parent.to_numpy()[codes]], spans, tied
