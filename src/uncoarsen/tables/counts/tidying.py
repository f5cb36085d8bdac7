"""The steps that take lines of counts by band to one line a unit and plain band.

A *unit* is whatever has one count for each band: a group, or a part of one such as a sex.
"""

import re

import numpy as np
import pandas as pd

from uncoarsen.bands.labels.interpreting import MAX_LABELS
from uncoarsen.bands.labels.joining import overlap
from uncoarsen.bands.labels.values import Span
from uncoarsen.bands.labels.words import is_refusal
from uncoarsen.core.arguments import option
from uncoarsen.core.notices import notify
from uncoarsen.tables.cells import quoted
from uncoarsen.tables.counts import reconciling
from uncoarsen.tables.counts.entries import codes_of, firsts, names_of, read_labels, telling_columns
from uncoarsen.tables.counts.nesting import NestingError, plain_bands
from uncoarsen.tables.files.totals import AVERAGE, named_total
from uncoarsen.tables.sums import SUM, find_sums
from uncoarsen.tables.table import Table

HEADING = "heading"  # a column for what stands above the bands, as "Male" may
_RISING = 6  # bands, whose counts are then seldom in order by chance
_ERROR = re.compile(r"(?i:margins? of error|standard error|confidence [ilb])|^(MOE|moe)$|% CI\b")
Spans = dict[str, Span | None]


def find_units(
    table: Table, lines: pd.DataFrame, groups: list[str], spare: list[str], filled: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give each line its `group` and `unit`, and list the units' labels."""
    table = table.altered(lines.index.to_numpy())
    named = read_labels(table, groups)
    parts = telling_columns(table, named.assign(**{" band": lines.label.array}), spare)
    labels = pd.concat([named, parts], axis=1)
    if parts.shape[1]:  # a unit's other names help to find totals
        units = codes_of(labels)
        for name, text in read_labels(table, [n for n in spare if n not in parts]).items():
            if (text.array == text.array[firsts(units)[units]]).all() and text.str.contains(
                r"[^\d.,]"
            ).any():
                labels[name] = text.array
    keys = labels.assign(**{" band": lines.label.array})
    turn = lines.groupby(codes_of(keys)).cumcount().to_numpy()
    if turn.any() and filled:
        raise ValueError(
            f"It is not clear to which group the rows with no {quoted(groups)} belong, since the "
            f"one named above has their band already: {reconciling.listed(keys, turn > 0)}. Name "
            "the group in every row."
        )
    lines = lines.assign(group=codes_of(named), unit=codes_of(labels.assign(**{" turn": turn})))
    if turn.any():
        again = keys.assign(**{" count": lines["count"].array}).duplicated()
        new = turn * ~again.groupby(lines.unit.to_numpy()).transform("all").to_numpy()
        fresh = reconciling.without_repeats(np.column_stack([lines["count"], new]), keys)
        lines, labels, named = lines[fresh], labels[fresh], named[fresh]
        lines["unit"] = pd.factorize(lines.unit)[0]
    units = labels.iloc[firsts(lines.unit.to_numpy())]

    blank = (named == "").any(axis=1).to_numpy()
    bands, values = pd.factorize(lines.label)[0], np.nan_to_num(lines["count"])
    sums = [np.bincount(bands, values * side) for side in (blank, ~blank)]
    if blank.any() and not blank.all() and np.allclose(sums[0], sums[1], rtol=0.01):
        notify(f"The rows with no {quoted(groups)} are left out, as the total of the others.")
        return lines[~blank], units
    if 5 * lines["count"][blank].sum() > lines["count"].sum():
        raise ValueError(
            f"Much of the table has no group in {quoted(groups)}, first in row "
            f"{named.index[blank.argmax()]}. Name the group in every row."
        )
    return lines, units


def without_nesting(
    lines: pd.DataFrame, spans: Spans, stated: bool, own_bounds: bool
) -> tuple[pd.DataFrame, bool]:
    """Reduce overlapping bands to plain ones, adding any new ones to `spans`.

    Also say whether the labels now need those spans as their codebook.
    """
    if len(spans) > MAX_LABELS or not overlap([span for span in spans.values() if span]):
        return lines, False
    codes, texts = pd.factorize(lines.label)
    places = np.full((lines.unit.max() + 1, len(texts)), -1)
    places[lines.unit, codes] = np.arange(len(lines))
    patterns, kept = codes_of(pd.DataFrame(places >= 0)), []
    for _, members in pd.Series(patterns).groupby(patterns):
        own = pd.DataFrame(places[members.index], columns=texts)
        own = own.loc[:, own.iloc[0] >= 0]
        try:
            kept += _reduce(lines, own, spans, stated)
        except NestingError as doubt:
            pair = overlap([span for text in own if (span := spans.get(text))]) or ()
            told = f"The bands {' and '.join(repr(span.text) for span in pair)} overlap"
            if own_bounds:
                notify(f"{told}, and {doubt}, so each row is taken to count other people.")
                return lines, False
            raise ValueError(
                f"{told}, and {doubt}. Keep only bands that do not overlap, or give each band's "
                f"own ends in a {option('codebook')}. If the bands overlap but count different "
                f"people, give that and {option('weight')} in place of {option('count')}."
            ) from None
    plain = pd.concat(kept).sort_index(kind="stable")
    gone = [text for text in texts if text not in set(plain.label.unique())]
    if gone:
        notify(
            "The bands are nested or cumulative, and are reduced to plain ones so that nobody "
            f"counts twice. These include others: {quoted(gone)}."
        )
    left = [span for text in plain.label.unique() if (span := spans.get(text))]
    return plain, bool(gone) and (
        stated or bool(overlap(left)) or not plain.label.isin(texts).all()
    )


def _reduce(
    lines: pd.DataFrame, own: pd.DataFrame, spans: Spans, stated: bool
) -> list[pd.DataFrame]:
    """Reduce the units that have the same labels. `own` has each one's position in `lines`."""
    bands = {text: span for text in own if (span := spans.get(text))}
    if not overlap(list(bands.values())):
        return [lines.iloc[own.to_numpy().ravel()]]
    words = pd.Series([text for text in own if text not in bands], dtype="str")
    total = list(words[named_total(words)])
    total = (
        total if len(total) == 1 and not _anybody(lines, own[words[~named_total(words)]]) else []
    )
    at = own[[*bands, *total]].to_numpy().T
    counts, margins, means = (lines[name].to_numpy()[at] for name in ("count", "margin", "mean"))
    plain = plain_bands(list(bands.values()), counts, totalled=bool(total), stated=stated)
    if plain is None:
        return [lines.iloc[own.to_numpy().ravel()]]
    reduced = [lines.iloc[own[[text for text in words if text not in total]].to_numpy().ravel()]]
    for span, weights in zip(*plain, strict=True):
        terms = np.flatnonzero(weights)
        people = (weights[terms] @ counts[terms]).clip(0)
        if len(terms) > 1 and not people.any():
            continue
        amount = weights[terms] @ np.where(counts == 0, 0, counts * means)[terms]
        changes = {"count": people, "margin": np.sqrt((margins[terms] ** 2).sum(axis=0))}
        changes["mean"] = amount / np.where(people > 0, people, np.nan)
        reduced.append(lines.iloc[at[terms[0]]].assign(label=span.text, **changes))
        spans[span.text] = span
    return reduced


def _anybody(lines: pd.DataFrame, places: pd.DataFrame) -> bool:
    return bool((lines["count"].to_numpy()[places.to_numpy(dtype=int)] > 0).any())


def check_rising(lines: pd.DataFrame, spans: Spans) -> None:
    """Speak up if the counts under plain labels may be running totals."""
    lows = lines.label.map({text: float(span.low) for text, span in spans.items() if span})
    counts = lines.assign(low=lows).dropna(subset="low").sort_values("low").groupby("unit")["count"]
    if not len(counts) or counts.size().min() < _RISING or (counts.diff() < 0).any():
        return
    if (counts.last() == counts.first()).all():
        return
    told = "The counts never fall from one band to the next"
    whole = lines["count"][lows.isna()].groupby(lines.unit).max().reindex(counts.size().index)
    if (counts.last() == whole.fillna(100)).all():
        raise ValueError(f"{told}, and end at the total. Give counts that are not cumulative.")
    notify(f"{told}. If they are cumulative, give each band's own count.")


def without_totals(
    lines: pd.DataFrame, units: pd.DataFrame, spans: Spans, *, coded: bool
) -> pd.DataFrame:
    """Leave out the labels that are no bands and that add up bands wherever they stand."""
    texts = pd.Series(lines.label.unique(), dtype="str")
    banded = np.array([bool(spans.get(text)) for text in texts])
    refused = np.array([bool(text) and is_refusal(text) for text in texts])
    # A label with a number, or a code, may be a band that is not understood.
    wordy = np.array([not (coded or re.search(r"\d", text)) for text in texts]) & banded.any()
    averages = texts[~banded & texts.str.contains(rf"(?i)\b(?:{AVERAGE})\b")]
    totals = texts[~banded & ~refused & (named_total(texts) | wordy) & ~texts.isin(averages)]
    lines = lines[~lines.label.isin(averages)]
    unknown, word = (lines.label.isin(some).to_numpy() for some in (texts[refused], totals))
    counts = lines["count"].mask(unknown & lines["count"].isna(), 0).to_numpy()
    lines, summed = lines.assign(count=counts), word & ~(counts > 0)

    # Beside percentages, the total says how many people they stand for.
    sums = np.bincount(lines.unit, np.nan_to_num(counts) * ~word)
    bandless = np.bincount(lines.unit, ~word)[lines.unit] == 0
    summed |= bandless & (named_total(lines.label) | (lines.label == "").to_numpy())
    base = word & ~summed & ~np.isclose(counts, sums[lines.unit], rtol=0.025)
    if base.any() and reconciling.in_percent(sums) and lines.unit[base].is_unique:
        scale = np.ones(len(sums))
        scale[lines.unit[base]] = counts[base] / np.maximum(sums[lines.unit[base]], 1e-9)
        scaled = {name: lines[name] * scale[lines.unit] for name in ("count", "margin")}
        notify(f"The counts are read as percentages of {quoted(lines.label[base].unique())}.")
        lines, summed = lines.assign(**scaled), word

    # A total may or may not take in those who gave no answer.
    for rows in (np.ones(len(lines), dtype=bool), ~unknown)[: 1 + unknown.any()]:
        if (word & ~summed).any():
            rows = rows & ~summed
            unit, group = lines[["unit"]][rows].astype(str), lines.group.to_numpy()[rows]
            found = find_sums(counts[rows, None], unit, word[rows], within=group, among=word[rows])
            summed[np.flatnonzero(rows)[found == SUM]] = True

    unproven = lines[word & ~summed]
    if (wrong := named_total(unproven.label)).any():
        first = unproven[wrong].iloc[0]
        where = "".join(f" for {name!r}" for name in names_of(units.iloc[[first.unit]]) if name)
        raise ValueError(
            f"{first.label!r} is {first['count']:,.12g}, but the other rows add up to "
            f"{sums[first.unit]:,.12g}{where}. Check that no band "
            f"is missing. To go on without that total, add {option('missing', first.label)}"
        )
    proven = set(lines.label[summed & (counts > 0)]) | set(totals[named_total(totals)])
    proven = (proven | set(lines.label[summed & bandless])) - (set(unproven.label) - {""})
    if gone := [*sorted(proven), *averages]:
        notify(f"Left out as totals or averages of the bands: {quoted(gone)}.")
    return lines[~(summed & lines.label.isin(proven))]


def _without_percentages(lines: pd.DataFrame, units: pd.DataFrame) -> pd.DataFrame:
    """Leave out a measure, such as "Percent" beside "Number", whose every unit adds up to 100."""
    hundred = (lines["count"].groupby(lines.unit).transform("sum") - 100).abs() < 2.5
    for name in units if 1 / 3 < hundred.mean() < 1 else ():
        names = units[name].to_numpy()[lines.unit]
        shares = hundred.groupby(names).transform("all")
        shares &= ~hundred.groupby(lines.group).transform("all")
        if shares.mean() > 1 / 3 and (
            lines.unit[shares].nunique() > 2 or (lines["count"] % 1).any()
        ):
            notify(f"Left out as percentages of the counts: {quoted(pd.unique(names[shares]))}.")
            return lines[~shares]
    return lines


def each_unit_once(
    table: Table, lines: pd.DataFrame, units: pd.DataFrame, tied: bool
) -> pd.DataFrame:
    """Leave out the units that are suppressed, or that add up others of their group."""
    lines = _without_percentages(lines, units)
    unit, present = pd.factorize(lines.unit)
    units, group = units.iloc[present], lines.group.to_numpy()[firsts(unit)]
    sums, kept = np.bincount(unit, lines["count"]), np.ones(len(units), dtype=bool)
    codes, texts = pd.factorize(lines.label)
    pooled = len(set(group)) < len(group)
    if pooled and len(texts) <= MAX_LABELS:
        counts = np.zeros((len(units), len(texts)))
        np.add.at(counts, (unit, codes), lines["count"])
        kept = reconciling.reconcile(table, counts, units, within=group)
        reconciling.check_namesakes(counts[kept], units[kept])
    mixed = kept.sum() > len(set(group))
    parts = {
        name: column.unique()
        for name, column in units[kept].items()
        if mixed and column.groupby(group[kept]).nunique().max() > 1
    }
    if HEADING in parts and not tied and kept.all():
        raise ValueError(
            f"The bands stand under several headings, {quoted(units[HEADING].unique())}, and no "
            f"total shows that these count different people. Add {HEADING} to {option('by')}."
        )
    if reconciling.in_percent(sums[kept]):
        if mixed and ((lines["count"] % 1).any() or len(units) > 2):
            raise ValueError(
                "The counts are percentages, which cannot be added up over "
                f"{reconciling.listed(units, kept)}. Tell these apart with {option('by')}."
            )
        if (lines["count"] % 1).any() or len(units) > 1:
            notify("The counts look like percentages, which do not say how many people were asked.")
    for name, values in parts.items():
        if errors := [text for text in values if _ERROR.search(text)]:
            raise ValueError(
                f"The rows with {quoted(errors)} in {name!r} count nobody. Delete them. Margins of "
                f"error can go in a column of their own, for {option('margin')}."
            )
    if parts:
        name = max(parts, key=lambda name: len(parts[name]))
        notify(
            f"The counts are added up over {name!r} ({quoted(parts[name])}). If these are not "
            f"different people, add it to {option('by')}."
        )
    kept[kept] = reconciling.without_suppressed(np.isnan(sums[kept]), units[kept])
    return lines[kept[unit]]
