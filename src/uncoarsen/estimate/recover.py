"""Estimates of the values behind a table's column of bands."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.bands.recovery.estimator import BandRecovery
from uncoarsen.bands.summaries.overlaps import one_sided_from
from uncoarsen.core.arguments import option, setting
from uncoarsen.core.checks import check_fraction, check_integer
from uncoarsen.core.notices import collected_notices, notify, tell
from uncoarsen.core.words import counted
from uncoarsen.estimate.extending import choose_features
from uncoarsen.estimate.summary_notices import notice_overlaps
from uncoarsen.tables.cells import quoted
from uncoarsen.tables.columns.bands import Banded, read_banded
from uncoarsen.tables.columns.weights import read_weights, refuse_table_of_counts
from uncoarsen.tables.files.writing import Extended, new_names
from uncoarsen.tables.options import FileOptions
from uncoarsen.tables.table import Source, Table, read_table

MAX_DRAWS = 1000
_ADDED = ["estimate", "lower", "upper", "basis"]
_BASES = ["exact", "not eligible", "missing band", "band"]


def recover(
    data: Source,
    band: str | None = None,
    *,
    bounds: str | Iterable[str] | None = None,
    exact: str | None = None,
    weight: str | None = None,
    codebook: Any = None,
    edges: Any = None,
    first_code: int | None = None,
    closed: str | None = None,
    lower: float | None = None,
    upper: float | None = None,
    whole: bool | None = None,
    level: float = 0.95,
    draws: int = 0,
    features: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    prefix: str = "",
    seed: int = 0,
    options: FileOptions | None = None,
    log: Callable[[str], None] | None = None,
) -> Extended:
    """Estimate each row's value from its band and its other columns, with `BandRecovery`.

    Parameters
    ----------
    data : path, DataFrame or Table
        The table.
    band : str
        The column of band labels, or of codes if ``edges`` or ``codebook`` is given.
    bounds : pair of str, optional
        In place of ``band``, the columns of each row's own lower and upper bound. An empty cell
        opens that end.
    exact : str, optional
        A column with the exact value of some rows, which keep it.
    weight : str, optional
        A column of survey weights. A row of weight 0 is estimated, but not learned from.
    codebook : path, DataFrame or dict, optional
        What each label means: a table of ``label, lower, upper``, or ``{label: (lower, upper)}``.
    edges : array-like, str or Bands, optional
        All the edges, for codes or for labels that leave a gap.
    first_code : int, optional
        The lowest band's code. It is needed if the codes in use could start at 0 or at 1.
    closed : {"left", "right"}, optional
        Which of its ``edges`` a band includes.
    lower, upper : float, optional
        Bounds for open ends. An open lowest band with a positive edge otherwise starts at 0.
    whole : bool, optional
        Whether the values are whole numbers. By default they are for labels such as "1-2", "3-4".
    level : float, default=0.95
        The intended coverage of the intervals.
    draws : int, default=0
        The number of columns ``draw_1``, ``draw_2``, ... to add for multiple imputation.
    features, exclude : iterable of str, optional
        The only columns to learn from, and columns not to learn from.
    prefix : str, default=""
        Text to put before each new column's name.
    seed : int, default=0
        Seed of every random draw.
    options : FileOptions, optional
        Settings for a file that cannot be read without help.
    log : callable, optional
        Called with the account of how the table was read, before the model is fitted.

    Returns
    -------
    Extended
        The table with ``estimate``, ``lower``, ``upper`` and ``basis``, which is "exact", "band",
        "missing band" or "not eligible". See its ``frame`` and ``save``.

    Warns
    -----
    UncoarsenWarning
        For each choice made in reading, and for what is particular to this table.

    Examples
    --------
    >>> import warnings
    >>> hours = np.arange(300) % 40
    >>> pay = np.where(hours < 15, "under $300", np.where(hours < 30, "$300-$599", "$600-$799"))
    >>> with warnings.catch_warnings(action="ignore"):
    ...     result = recover(pd.DataFrame({"hours": hours, "pay": pay}), "pay", lower=0)
    >>> list(result.frame.columns)
    ['hours', 'pay', 'estimate', 'lower', 'upper', 'basis']
    >>> bool(result.frame["estimate"][pay == "$300-$599"].between(300, 600).all())
    True
    """
    check_fraction(level, "level")
    check_integer(seed, "seed", minimum=0)
    if check_integer(draws, "draws", minimum=0) > MAX_DRAWS:
        raise ValueError(f"{setting('draws')} must be at most {MAX_DRAWS:,}; got {draws:,}.")
    with collected_notices(pass_on=True, log=log) as notices:
        table = read_table(data, options)
        drawn = [f"draw_{number}" for number in range(1, draws + 1)]
        names = new_names(table, [*_ADDED, *drawn], prefix)
        banded = read_banded(
            table,
            band,
            bounds=bounds,
            exact=exact,
            codebook=codebook,
            edges=edges,
            first_code=first_code,
            closed=closed,
            lower=lower,
            upper=upper,
            whole=whole,
        )
        own = [*banded.columns, *([] if weight is None else [table.column(weight)])]
        if len(set(own)) < len(own):
            raise ValueError(f"{own[-1]!r} has another role, so it cannot hold the weights.")
        weights = None if weight is None else read_weights(table, weight)
        named = [*table.names(features), *table.names(exclude)]
        refuse_table_of_counts(table, banded, [weight, *named])
        kinds = [~np.isnan(banded.exact), banded.ineligible, banded.missing, True]
        basis = np.select(kinds, _BASES, "")
        exclude = [*table.names(exclude), *_earlier_results(table, [*own, *named])]
        X, described = choose_features(table, own, features, exclude)
        tell("\n".join([banded.account, _tally(basis), described]))

        numbers, model = np.tile(banded.known[:, None], 3 + draws), None
        if (unknown := np.isnan(banded.known) & ~banded.ineligible).any():
            model, X = _model(banded, X, whole, seed)
            # Rows of a band such as "No income" stay banded in the fit: as exact rows they would
            # not be a random sample.
            model.fit(_to_learn_from(model, X, banded, weights), banded.exact, weights)
            rest = X[unknown]
            numbers[unknown, 0] = model.predict(rest)
            numbers[unknown, 1:3] = model.predict_interval(rest, level=level)
            if draws:
                numbers[unknown, 3:] = model.sample(rest, draws)
            _notice_open_top(banded)

    added = pd.DataFrame(numbers, index=table.cells.index, columns=names[:3] + names[4:])
    added.insert(3, names[3], basis)
    inputs = (*([table.path] if table.path else []), *banded.inputs)
    return Extended(table, added, model, notices.account, list(notices), inputs)


def _earlier_results(table: Table, named: list[str]) -> list[str]:
    """List the columns that an earlier run added, under any prefix, unless they are `named`."""
    found = []
    for prefix in (name.removesuffix("basis") for name in table.columns if name.endswith("basis")):
        if table.original(prefix + "basis").isin(_BASES).all():
            added = re.compile(rf"{re.escape(prefix)}({'|'.join(_ADDED)}|draw_\d+)")
            found += [name for name in table.columns if added.fullmatch(name) and name not in named]
    if found:
        tell(f"An earlier recovery added {quoted(found)}, which are not learned from.")
    return found


def _model(
    banded: Banded, X: pd.DataFrame, whole: bool | None, seed: int
) -> tuple[BandRecovery, pd.DataFrame]:
    """Return the estimator, and the features with the bands in the form that it takes."""
    name, whole = banded.columns[0], banded.whole or whole
    if banded.bands is not None:
        model = BandRecovery(banded.bands, band_column=name, whole=whole, random_state=seed)
        return model, X.assign(**{name: banded.codes})
    last = np.fmax(banded.high - banded.whole * (banded.low < banded.high), banded.exact)
    ends = {f"{name} (lower bound)": banded.low, f"{name} (upper bound)": last}
    low, high = ends
    return BandRecovery(bounds=(low, high), whole=whole, random_state=seed), X.assign(**ends)


def _to_learn_from(
    model: BandRecovery, X: pd.DataFrame, banded: Banded, weights: np.ndarray | None
) -> pd.DataFrame:
    """Merge the bands above the point where overlapping answers stop showing the shape."""
    if model.bounds is None:
        return X
    used = ~banded.missing & (True if weights is None else weights > 0)
    answers = banded.low[used], banded.high[used], banded.known[used]
    start = one_sided_from(*answers)
    notice_overlaps(quoted(banded.columns[:1]), *answers, start)
    if start is None:
        return X
    merged, (low, high) = (banded.low >= start) & np.isnan(banded.known), model.bounds
    return X.assign(
        **{low: np.where(merged, start, banded.low), high: np.where(merged, np.inf, X[high])}
    )


def _notice_open_top(banded: Banded) -> None:
    unbounded = np.isnan(banded.known) & ~banded.missing & np.isinf(banded.high)
    if unbounded.any() and not (banded.exact > banded.low[unbounded].max()).any():
        notify(
            f"The open top band of {quoted(banded.columns[:1])} holds "
            f"{counted(int(unbounded.sum()), 'row')} and no exact value, so the estimates there "
            f"rest on the tails of other variables. A few exact values ({option('exact')}) or a "
            f"cap ({option('upper')}) would help."
        )


def _tally(basis: np.ndarray) -> str:
    exact, _, missing, banded = (int((basis == kind).sum()) for kind in _BASES)
    return (
        f"{counted(len(basis), 'row')}: {exact:,} exact, {banded:,} banded, "
        f"{missing:,} with a missing band."
    )
