"""The columns that say how a survey was drawn: weights, clusters, strata and replicate weights."""

import re
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase

import numpy as np

from uncoarsen.bands.designs import Design, Replicates, make_design, misfit
from uncoarsen.core.arguments import option
from uncoarsen.core.notices import tell
from uncoarsen.core.words import counted
from uncoarsen.tables.cells import split_names
from uncoarsen.tables.columns.amounts import read_numbers
from uncoarsen.tables.columns.numbers import NumberColumn
from uncoarsen.tables.columns.weights import read_weights
from uncoarsen.tables.table import Table

_FEWEST = 4  # Numbered columns from which a run may be replicate weights
_SAMPLE = 500  # Rows that are looked at to tell
_WEIGHT_NAMES = re.compile(r"wt|wgt|weight|rep|brr|jk|boot|bsw|fstr", re.IGNORECASE)


def read_design(
    table: Table,
    weight: str | None = None,
    cluster: str | None = None,
    strata: str | None = None,
    replicates: str | Iterable[str] | None = None,
    replicate_type: str | None = None,
    rho: float | None = None,
) -> Design | Replicates:
    """Read the design of a table with one row a respondent.

    `replicates` holds names, or patterns such as ``"REP*"``. A table that plainly has replicate
    weights is refused unless they, or its clusters, are named, or `replicates` is ``"none"``.
    """
    weights = None if weight is None else read_weights(table, weight)
    entries = split_names(replicates, table.matches)
    if not entries and cluster is None:
        _refuse_unnamed(table, weights)
    names = [] if entries == ["none"] else _expand(table, entries, weight)
    sets = np.column_stack([_read_replicate(table, name) for name in names]) if names else None
    labels = [None if name is None else table.groups(name) for name in (cluster, strata)]
    design = make_design(len(table), weights, labels[0], labels[1], sets, replicate_type, rho)
    if isinstance(design, Replicates):
        factor = f", with rho {design.rho:g}" if design.kind == "fay" else ""
        tell(
            f"Sampling error comes from {len(names):,} replicate weights, {names[0]!r} to "
            f"{names[-1]!r}, of type {design.kind}{factor}."
        )
    elif cluster is not None or strata is not None:
        tell(
            f"Sampling error comes from {counted(design.n_clusters, 'cluster')} in "
            f"{design.n_strata:,} {'stratum' if design.n_strata == 1 else 'strata'}."
        )
    return design


def _expand(table: Table, entries: list[str], weight: str | None) -> list[str]:
    """List the columns that names and patterns mean. A pattern passes over the weight itself."""
    names: list[str] = []
    others = [name for name in table.columns if name not in table.names(weight)]
    for entry in entries:
        found = [name for name in others if fnmatchcase(name.casefold(), entry.casefold())]
        # Replicates are numbered, so "REP*" does not mean a column REPORTED beside them.
        numbered = [name for name in found if re.search(r"\d", name)]
        names += numbered or found or [table.column(entry)]
    return list(dict.fromkeys(names))


def _read_replicate(table: Table, name: str) -> np.ndarray:
    # Unlike a weight, a replicate may be negative, and far from the others.
    column = table.view(name)
    values = read_numbers(column)
    if (absent := np.isnan(values)).any():
        raise ValueError(
            f"{column.cite(int(absent.argmax()))} is no replicate weight. Fill it in, with 0 if "
            "the replicate leaves the row out."
        )
    return values


def _refuse_unnamed(table: Table, weights: np.ndarray | None) -> None:
    """Stop at a run of numbered columns that behave as replicate weights do."""
    runs = defaultdict(list)
    for position, name in enumerate(table.columns):
        if numbered := re.fullmatch(r"(.*?)\d+(\D*)", name):
            runs["*".join(numbered.groups())].append(position)
    rows = np.arange(len(table)) if weights is None else np.flatnonzero(weights)
    rows = rows[:: max(len(rows) // _SAMPLE, 1)]

    def numbers(position: int) -> np.ndarray:
        found = NumberColumn(table.cells.iloc[rows, position])
        return found.values(min(found.needs, default="."))

    for pattern, run in runs.items():
        named = bool(_WEIGHT_NAMES.search(pattern))
        if len(run) < _FEWEST or not (named or weights is not None):
            continue
        sets = np.column_stack([numbers(position) for position in run])
        if np.isnan(sets).any() or not np.ptp(sets, axis=1).any():
            continue
        if weights is None:
            others = (at for at in range(len(table.columns)) if at not in run)
            wholes = [numbers(at) for at in others if _WEIGHT_NAMES.search(table.columns[at])]
        else:
            wholes = [weights[rows]]
        # A row's replicates average to its weight, or are factors that average 1. Answers on a
        # scale can do that too, so columns with other names must also rise with the weight.
        if named:
            wholes.append(np.ones(len(rows)))
        elif not _rise_together(sets.mean(axis=1), wholes[0]):
            continue
        if any((w > 0).any() and misfit(sets[w > 0], w[w > 0]) <= 1 for w in wholes):
            first, last = table.columns[run[0]], table.columns[run[-1]]
            raise ValueError(
                f"The {len(run):,} columns {first!r} to {last!r} look like replicate weights, "
                "without which the standard errors would be wrong. Name them with "
                f"{option('replicates', pattern)}, and their method with "
                f"{option('replicate_type')}. If they are something else, give "
                f"{option('replicates', 'none')}."
            )


def _rise_together(first: np.ndarray, second: np.ndarray) -> bool:
    return bool(np.ptp(first) and np.ptp(second) and np.corrcoef(first, second)[0, 1] > 0.8)
