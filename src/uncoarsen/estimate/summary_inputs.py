"""A table's rows as `summarize` needs them: groups, weights, the design and known means."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uncoarsen.bands.designs import Counts
from uncoarsen.bands.distribution.model import whole_edges
from uncoarsen.bands.summaries.answers import Answers
from uncoarsen.core.arguments import option
from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import suggest
from uncoarsen.core.notices import notify, tell
from uncoarsen.core.words import counted
from uncoarsen.tables.cells import cell_text, quoted, spelling_key, tidy
from uncoarsen.tables.columns.bands import Banded
from uncoarsen.tables.columns.design import read_design
from uncoarsen.tables.columns.weights import read_sizes, read_weights, refuse_table_of_counts
from uncoarsen.tables.table import Table

# Percentages, or counts in thousands, do not say how many were asked. This is a usual survey.
_UNKNOWN_SIZE = 1000
_ERRORS_IN_A_MARGIN = 1.645  # The census's margins of error are for 90%.


@dataclass(frozen=True)
class Sample:
    """What was read. Only `keys` and `peopled` cover the groups that have nobody in them.

    Attributes
    ----------
    keys : DataFrame
        The cells that name each group, in order of first appearance.
    peopled : ndarray of bool
        Which of those groups have somebody with an answer.
    names : list of str
        Those groups' names, for messages.
    answers, sizes, known_means, band_means
        The arguments of `Fit`.
    design : Design, Replicates, Counts or None
        How the whole table was sampled; None if its rows are everybody.
    rows : ndarray of int
        Each answer's position in the whole table.
    respondents : ndarray
        The number in each group.
    subject : str
        The column or columns of bands.
    """

    keys: pd.DataFrame
    peopled: NDArray[np.bool_]
    names: list[str]
    answers: Answers
    sizes: Floats
    known_means: Floats
    band_means: Floats | None
    design: Any
    rows: NDArray[np.intp]
    respondents: Floats
    subject: str


def read_sample(
    table: Table,
    banded: Banded,
    count: str | None,
    weight: str | None,
    by: str | Iterable[str] | None,
    known_mean: str | None,
    band_mean: str | None,
    survey: Mapping[str, Any],
    margins: Floats | None,
    sampling: bool | None,
) -> Sample:
    """Read the columns that `summarize` was given. `survey` has the arguments of `read_design`."""
    columns, published = table.names(by), [known_mean, band_mean]
    sampled = (count is None or margins is not None) if sampling is None else sampling
    _check_roles(table, banded, count, weight, published, columns)
    if (given := [k for k, v in survey.items() if v is not None]) and (count or not sampled):
        raise ValueError(
            f"{option(given[0])} describes a sample with one row a respondent, so it cannot go "
            f"with {option('count')}, or without sampling error."
        )
    if margins is not None and count is None:
        raise ValueError(
            f"{option('margin')} is for a table of counts. Give {option('count')} too."
        )
    mass = np.ones(len(table)) if weight is None else read_weights(table, weight)
    mass = mass if count is None else read_sizes(table, count, "count")
    labels = table.groups(columns, allow_missing=True) if columns else np.full(len(table), "all")
    group, names = pd.factorize(labels)
    subject = " and ".join(banded.columns[: 1 if banded.bands is not None else 2])
    _left_out(mass, group < 0, f"no group in {quoted(columns)}")
    _left_out(mass, banded.missing & (group >= 0), f"no answer in {subject!r}")

    used = (group >= 0) & ~banded.missing
    peopled = np.bincount(group[used], mass[used], len(names)) > 0
    if not peopled.any():
        raise ValueError("No row has a band, a group and a count or weight above 0.")
    if not peopled.all():
        notify(
            f"Nobody with an answer is counted in {counted(int((~peopled).sum()), 'group')}, whose "
            f"results are left empty: {quoted(names[~peopled])}."
        )
    rows = np.flatnonzero(used & peopled[group])
    # An answer such as "No income" is a value of its own, and no sample of the band round it.
    known, single = banded.known, np.isinf(banded.low) & np.isinf(banded.high)
    if banded.codes is not None:
        single = np.isin(banded.codes, list(banded.single_values))
    low, high = (np.where(single, known, end) for end in (banded.low, _joined(banded)))
    index = (np.cumsum(peopled) - 1)[group[rows]]
    answers = Answers(low[rows], high[rows], known[rows], mass[rows], index, _edges(banded))
    answers = _in_form(answers, banded)
    if count is None:
        others = [*columns, *published, survey["cluster"], survey["strata"]]
        _notice_table(table, banded, answers, weight, others)

    design: Any = None
    if sampled and count is None:
        design = read_design(table, weight, **survey)
    elif sampled:
        design = _counts(mass) if margins is None else _margins(mass, margins, group, used)
    first = np.unique(group, return_index=True)[1][-len(names) :]
    cells = {name: table.original(name).iloc[first].reset_index(drop=True) for name in columns}
    keys = pd.DataFrame(cells, index=range(len(names)))
    names = [str(name) for name in names[peopled]]
    means = np.full(len(names), np.nan)
    if known_mean is not None:
        means = _known_means(table, known_mean, group, peopled, names)
        _check_means(table.column(known_mean), means, answers, names)
    within = None if band_mean is None else _band_means(table, band_mean, banded, answers, rows)
    tell(f"Summarizing {counted(len(rows), 'row')} in {counted(len(names), 'group')}.")
    sizes = _sizes(answers, counted_people=count is not None)
    people = answers.totals if count else np.bincount(index, answers.weight > 0).astype(float)
    return Sample(
        keys, peopled, names, answers, sizes, means, within, design, rows, people, subject
    )


def _in_form(answers: Answers, banded: Banded) -> Answers:
    """Say which edge a band includes. Bands of whole numbers are made to include the lower one."""
    closed = banded.bands.closed if banded.bands else "left"
    if not banded.whole or (np.nan_to_num(answers.value) % 1).any():
        return replace(answers, closed=closed)
    ranged = answers.low < answers.high
    old = np.unique(np.r_[answers.low[ranged], answers.high[ranged], answers.edges])
    new = whole_edges(old, closed)
    low, high, edges = (
        new[np.searchsorted(old[:-1], x)] for x in (answers.low, answers.high, answers.edges)
    )
    low, high = np.where(ranged, [low, high], answers.value)
    return replace(answers, low=low, high=high, edges=edges, whole=True)


def _band_means(
    table: Table, column: str, banded: Banded, answers: Answers, rows: NDArray[np.intp]
) -> Floats:
    """Read each band's mean, and hold it to the band, which rounding may just miss."""
    if banded.bands is None and len(np.unique(answers.low)) < len(
        np.unique(np.c_[answers.low, answers.high], axis=0)
    ):
        raise ValueError(f"{option('band_mean')} needs bands that do not overlap.")
    means = np.where(
        np.isnan(answers.value) & (answers.weight > 0), table.numbers(column)[rows], np.nan
    )
    if (outside := (means < answers.low) | (means > answers.high)).any():
        at = int(outside.argmax())
        raise ValueError(
            f"The mean {table.cite(column, rows[at])} is not in its band, from "
            f"{answers.low[at]:.12g} to {answers.high[at]:.12g}. Check the unit, and that the "
            "column holds means and not totals."
        )
    return np.clip(means, *answers.ends)


def _check_roles(
    table: Table,
    banded: Banded,
    count: str | None,
    weight: str | None,
    means: list[str | None],
    by: list[str],
) -> None:
    if count is not None and weight is not None:
        raise ValueError(
            f"Give {option('count')} for a published table, or {option('weight')} for one row a "
            "respondent, not both."
        )
    numbers = [table.column(name) for name in (count, weight, *means) if name is not None]
    roles = [*banded.columns, *numbers, *by]
    if twice := [name for name in roles if roles.count(name) > 1]:
        raise ValueError(f"The column {twice[0]!r} is given two roles. Name it only once.")


def _notice_table(
    table: Table, banded: Banded, answers: Answers, weight: str | None, others: list[str | None]
) -> None:
    """Speak up if rows that are taken for respondents look like a table of counts."""
    if weight is None:
        return refuse_table_of_counts(table, banded, others, lambda name: f"rename {name!r}")
    # Respondents repeat each other's answers, and do not give every answer once in every group.
    cells = pd.DataFrame({"group": answers.group, "low": answers.low, "high": answers.high})
    bands = len(cells[["low", "high"]].drop_duplicates())
    complete = bands > 2 and len(cells) == bands * len(answers.totals)
    if complete and not cells.duplicated().any() and np.isnan(banded.exact).all():
        notify(
            "Each row is taken for one respondent, but this looks like a table of counts. If it "
            f"is, give {option('count', table.column(weight))} in place of {option('weight')}."
        )


def _counts(mass: Floats) -> Counts:
    if (mass % 1).any():
        raise ValueError(
            "Sampling error needs the number of respondents, but the counts hold fractions. Give "
            f"whole counts or their {option('margin')}, or leave out {option('sampling')}."
        )
    return Counts(mass)


def _margins(mass: Floats, margins: Floats, group: NDArray[np.intp], used: Any) -> Counts:
    if (absent := np.isnan(margins) & used).any():
        notify(
            f"There is no margin of error for {counted(int(absent.sum()), 'count')}. Each takes "
            "the largest in its group, or else in the table."
        )
    largest = pd.Series(margins).groupby(group).transform("max").fillna(np.nanmax(margins))
    return Counts(mass, np.where(np.isnan(margins), largest, margins) / _ERRORS_IN_A_MARGIN)


def _left_out(mass: Floats, rows: NDArray[np.bool_], why: str) -> None:
    if mass[rows].any():
        notify(
            f"Left out: {counted(int(rows.sum()), 'row')} with {why}, standing for "
            f"{100 * mass[rows].sum() / mass.sum():.2g}% of the people."
        )


def _joined(banded: Banded) -> Floats:
    """Return the upper bounds, with 19,999 raised to 20,000 if that is where a band starts."""
    ranged = banded.low < banded.high
    starts = np.unique(np.r_[banded.low[ranged], np.finfo(float).max])
    following = starts[np.minimum(np.searchsorted(starts, banded.high), len(starts) - 1)]
    gap = following - banded.high
    short = np.isclose(gap[:, None], [1, 0.1, 0.01]).any(axis=1)
    short &= ranged & (3 * np.where(short, gap, 0) <= banded.high - banded.low)
    if short.any():
        at = int(short.argmax())
        notify(
            f"A gap of one unit is no gap, so an upper bound of {banded.high[at]:.12g} "
            f"is read as running up to {following[at]:.12g}."
        )
    return np.where(short, following, banded.high)


def _edges(banded: Banded) -> Floats:
    """Return the edges of the bands on offer, since an empty band says something too."""
    if banded.bands is None:
        return np.empty(0)
    ranges = [code for code in range(len(banded.bands)) if code not in banded.single_values]
    return np.concatenate(banded.bands.bounds(ranges))


def _sizes(answers: Answers, *, counted_people: bool) -> Floats:
    totals = answers.totals
    if not counted_people:
        return 1 / np.bincount(answers.group, (answers.weight / totals[answers.group]) ** 2)
    whole = not (answers.weight % 1).any()
    return totals if whole else totals * max(1, _UNKNOWN_SIZE / np.median(totals))


def _known_means(
    table: Table, column: str, group: NDArray[np.intp], peopled: NDArray[np.bool_], names: list[str]
) -> Floats:
    given = pd.Series(table.numbers(column)).groupby(group).agg(["min", "max"])
    least, most = given.loc[np.flatnonzero(peopled)].to_numpy().T
    if (differ := least < most).any():
        at = int(differ.argmax())
        raise ValueError(
            f"{table.column(column)!r} gives the group {names[at]!r} more than one mean: "
            f"{least[at]:.12g} and {most[at]:.12g}. Name its groups with {option('by')}."
        )
    if (absent := np.isnan(least)).any():
        notify(
            f"{table.column(column)!r} gives no mean for {counted(int(absent.sum()), 'group')}, "
            f"whose mean is estimated: {quoted(np.array(names)[absent].tolist())}."
        )
    return least


def _check_means(column: str, means: Floats, answers: Answers, names: list[str]) -> None:
    least, most = map(answers.mean, answers.ends)
    slack = 1e-9 * np.abs(means)
    if (wrong := (means < least - slack) | (means > most + slack)).any():
        at = int(wrong.argmax())
        allowed = (
            f"at least {least[at]:.6g}" if means[at] < least[at] else f"at most {most[at]:.6g}"
        )
        raise ValueError(
            f"{column!r} gives the group {names[at]!r} a mean of {means[at]:.12g}, but its bands "
            f"make the mean {allowed}; {counted(int(wrong.sum()), 'group')} in all. Check the unit "
            f"and {option('lower')}, or empty those cells."
        )


def reference_groups(sample: Sample, versus: Any) -> NDArray[np.intp]:
    """Return for each group the one that `versus` compares it with, or -1 if there is none.

    `versus` is a group's whole name, or a value of one of the columns that name the groups. The
    other columns then stay as they are, so that each place is compared with itself in one year.
    """
    keys = sample.keys[sample.peopled].map(lambda cell: spelling_key(tidy(cell_text(cell))))
    if not keys.shape[1]:
        raise ValueError(f"{option('versus')} compares groups. Name them with {option('by')}.")
    text = tidy(cell_text(versus))
    if text in sample.names:
        return np.full(len(keys), sample.names.index(text))
    wanted = spelling_key(text)
    matches = {
        name: (column == wanted) | (f"{name}=".casefold() + column == wanted)
        for name, column in keys.items()
    }
    found = [name for name, rows in matches.items() if rows.any()]
    if not found:
        hint = suggest(text, [*sample.names, *sample.keys.to_numpy().ravel()])
        raise ValueError(
            f"{option('versus')} names {text!r}, but no such group has anybody in it."
            + (hint or f" The groups are {quoted(sample.names)}.")
        )
    if len(found) > 1:
        raise ValueError(
            f"{text!r} is a value of {quoted(found)}. Say which, as in "
            f"{option('versus', f'{found[0]}={text}')}."
        )
    rest = [tuple(row) for row in keys.drop(columns=found).to_numpy()]
    places = {rest[at]: at for at in np.flatnonzero(matches[found[0]])}
    references = np.array([places.get(key, -1) for key in rest])
    if (alone := references < 0).any():
        notify(
            f"Nobody has {text!r} in {found[0]!r} to compare with "
            f"{quoted(np.array(sample.names)[alone].tolist())}, whose differences are left empty."
        )
    return references
