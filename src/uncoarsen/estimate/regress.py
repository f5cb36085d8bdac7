"""Regression on a table in which some columns hold bands."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.bands.labels.words import is_refusal
from uncoarsen.bands.regression.fitting import FAMILIES, Model
from uncoarsen.bands.regression.formula import Formula
from uncoarsen.bands.regression.imputation import BandedColumn
from uncoarsen.bands.regression.pooled import pooled_fit
from uncoarsen.core.arguments import at_command_line, option, setting
from uncoarsen.core.checks import check_choice, check_fraction, check_integer
from uncoarsen.core.notices import collected_notices, notify, tell
from uncoarsen.core.threads import one_thread
from uncoarsen.core.words import counted
from uncoarsen.tables.cells import quoted
from uncoarsen.tables.columns.bands import Banded, read_banded
from uncoarsen.tables.columns.design import read_design
from uncoarsen.tables.columns.kinds import as_years
from uncoarsen.tables.columns.weights import refuse_table_of_counts
from uncoarsen.tables.options import FileOptions
from uncoarsen.tables.table import Source, Table, read_table


def regress(
    data: Source,
    formula: str,
    bands: str | Iterable[str] = (),
    family: str = "gaussian",
    weight: str | None = None,
    cluster: str | None = None,
    strata: str | None = None,
    *,
    replicates: str | Iterable[str] | None = None,
    replicate_type: str | None = None,
    rho: float | None = None,
    positive: str | None = None,
    exact: Any = None,
    codebook: Any = None,
    edges: Any = None,
    first_code: Any = None,
    closed: Any = None,
    lower: Any = None,
    upper: Any = None,
    whole: Any = None,
    level: float = 0.95,
    draws: int = 100,
    seed: int = 0,
    options: FileOptions | None = None,
    log: Callable[[str], None] | None = None,
) -> pd.DataFrame:
    """Estimate the coefficients that a regression would have if the banded columns were exact.

    The banded columns are imputed together, with every variable of the formula. statsmodels fits
    each completed data set, and the fits are pooled.

    Parameters
    ----------
    data : path, DataFrame or Table
        One row a respondent.
    formula : str
        As statsmodels writes it, such as ``"np.log(income) ~ age + region"``. A name may have
        spaces; one with other signs goes between backticks, or in ``Q("...")``.
    bands : str or list of str
        The columns that hold bands, on either side of the formula.
    family : {"gaussian", "logit"}, default="gaussian"
        A linear or a logistic model.
    weight, cluster, strata : str, optional
        The columns of a survey's weights, primary sampling units and strata.
    replicates : str or list of str, optional
        The columns of replicate weights, or a pattern such as ``"REP*"``. A table that plainly has
        some is refused unless they are named, or this is ``"none"``.
    replicate_type : {"brr", "fay", "jk1", "jk2", "sdr", "bootstrap"}, optional
        How the survey made them.
    rho : float, optional
        Fay's factor. By default it is read from the weights.
    positive : str, optional
        The value of the outcome that counts as 1.
    exact, codebook, edges, first_code, closed, lower, upper, whole : optional
        As in `recover`. With several banded columns, give a dict by column, such as
        ``upper={"age": 100}``.
    level : float, default=0.95
        The intended coverage of the intervals.
    draws : int, default=100
        The number of completed data sets.
    seed : int, default=0
        Seed of every random draw.
    options, log : optional
        As in `recover`.

    Returns
    -------
    DataFrame
        ``term``, ``estimate``, ``se``, ``lower``, ``upper`` and ``banding``, which is the part of
        the variance that is due to banding, from 0 to 1.

    Warns
    -----
    UncoarsenWarning
        For rows left out, for a term that leans on an open band, and for choices made in reading.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> age = rng.uniform(20, 60, 2000)
    >>> labels = ["20 to under 30", "30 to under 45", "45 to under 60"]
    >>> people = pd.DataFrame({"age": pd.cut(age, [20, 30, 45, 60], labels=labels)})
    >>> people["pay"] = 100 + 2 * age + rng.normal(0, 20, 2000)
    >>> result = regress(people, "pay ~ age", bands="age")
    >>> result["term"].tolist(), round(result["estimate"][1])
    (['Intercept', 'age'], 2)
    """
    check_choice(family, setting("family"), FAMILIES)
    check_fraction(level, "level")
    check_integer(draws, "draws", minimum=2)
    check_integer(seed, "seed", minimum=0)
    given = {"exact": exact, "codebook": codebook, "edges": edges, "first_code": first_code}
    given |= {"closed": closed, "lower": lower, "upper": upper, "whole": whole}
    with collected_notices(pass_on=True, log=log):
        table = read_table(data, options)
        parsed = Formula(formula, table.column)
        names, banded = list(dict.fromkeys(parsed.left + parsed.right)), table.names(bands)
        if unused := [name for name in banded if name not in names]:
            raise ValueError(f"{option('bands')} names {quoted(unused)}, but the formula does not.")
        settings = _by_column(table, banded, given)
        read = {name: _read_bands(table, name, settings[name]) for name in banded}
        for each in read.values():
            refuse_table_of_counts(
                table, each, [*names, weight, cluster, strata], lambda name: f"rename {name!r}"
            )
        plain = {name: _read_plain(table, name) for name in parsed.right if name not in banded}
        for name in (name for name in parsed.left if name not in [*banded, *plain]):
            plain[name] = _read_outcome(table, name, parsed.plain, family, positive)
        survey = read_design(table, weight, cluster, strata, replicates, replicate_type, rho)
        absent = {
            name: read[name].missing if name in read else plain[name].isna() for name in names
        }
        rows = _complete_rows(absent, survey.weights)

        designed = any([weight, cluster, strata, replicate_type])
        model = Model(family, survey.weights[rows], survey if designed else None, rows)
        columns = {name: _take(column, rows) for name, column in plain.items()}
        imputed = {name: _banded_column(each, rows) for name, each in read.items()}
        with one_thread():
            return pooled_fit(parsed, columns, imputed, model, draws, level, seed)


def _by_column(
    table: Table, banded: list[str], given: Mapping[str, Any]
) -> dict[str, dict[str, Any]]:
    """Share the settings among the banded columns."""
    settings: dict[str, dict[str, Any]] = {name: {} for name in banded}
    for key, value in given.items():
        # A codebook may itself be a dict, of labels.
        keyed = isinstance(value, Mapping) and (
            key != "codebook" or all(table.matches(name) for name in value)
        )
        if value is not None and not keyed and len(banded) != 1:
            example = f"{option(key)} COL=..." if at_command_line() else f"{key}={{column: ...}}"
            raise ValueError(f"Say which column of {option('bands')} this is for: {example}.")
        for name, each in ({} if value is None else value if keyed else {banded[0]: value}).items():
            if table.column(name) not in banded:
                raise ValueError(f"{option(key)} names {name!r}, but {option('bands')} does not.")
            settings[table.column(name)][key] = each
    return settings


def _read_bands(table: Table, name: str, settings: Mapping[str, Any]) -> Banded:
    banded = read_banded(table, name, **settings)
    if banded.bands is None:
        raise ValueError(
            f"The bands of {name!r} overlap, and a regression needs one set for all rows. In the "
            "codebook, widen them to the edges that they share."
        )
    tell(banded.account)
    return banded


def _read_plain(table: Table, name: str) -> pd.Series:
    """Read numbers or dates, or else categories, in a DataFrame's own order or sorted."""
    original = table.original(name)
    ordered = isinstance(original.dtype, pd.CategoricalDtype)
    if original.dtype.kind == "b":
        return original.reset_index(drop=True)
    if not ordered and table.examine(name).mostly_numbers:
        return pd.Series(table.numbers(name))
    text = table.text(name)
    dates = text.remove_categories([*filter(is_refusal, text.categories)])
    if len(years := as_years(dates)) == 1:
        tell(f"The dates in {name!r} are read as years.")
        return pd.Series(years[0])
    # Flawed dates are no categories. Up to 12 school years, as "2011-12", look like dates.
    odd = [each for each in dates.categories if not as_years(pd.Categorical([each]))]
    if years or len(dates.categories) - len(odd) > 12:
        flaw = (
            f"include {quoted(odd)}" if odd else "mix forms, or could be day first or month first"
        )
        raise ValueError(f"The dates in {name!r} {flaw}. Write each as 2024-01-31.")
    values = pd.Series(table.categories(name))
    places = pd.Series(original.cat.codes.to_numpy() if ordered else 0, index=values.index)
    first = places.groupby(values, observed=False).min()
    # Refusals come last, or "No" and "Yes" would be compared with "Don't know".
    order = sorted(first.index, key=lambda each: (is_refusal(each), first[each], each))
    return values.cat.reorder_categories(order)


def _read_outcome(
    table: Table, name: str, plain: bool, family: str, positive: str | None
) -> pd.Series:
    values = _read_plain(table, name)
    text = isinstance(values.dtype, pd.CategoricalDtype)
    if not plain or not (text or family == "logit" or positive is not None):
        return values
    if family != "logit" and positive is None and values.nunique() > 2:
        raise ValueError(
            f"The outcome {name!r} holds text, such as {quoted(values.dropna()[:1])}. If these are "
            f"bands, add {option('bands', [name])}."
        )
    tell(f"The outcome is 1 where {name!r} is {table.positive_value(name, positive)!r}.")
    return pd.Series(table.binary(name, positive))


def _complete_rows(absent: Mapping[str, Any], weights: np.ndarray) -> np.ndarray:
    """Return the rows that have a weight and every variable, and count the others in a notice."""
    gaps = pd.DataFrame({name: np.asarray(rows) & (weights > 0) for name, rows in absent.items()})
    lacking = gaps.any(axis=1).to_numpy()
    rows = np.flatnonzero(~lacking & (weights > 0))
    each = ", ".join(f"{count:,} in {name!r}" for name, count in gaps.sum().items() if count)
    if not len(rows):
        raise ValueError(f"No row has every variable of the formula. Missing values: {each}.")
    if lacking.any():
        notify(
            f"Left out: {counted(int(lacking.sum()), 'row')} of {len(weights):,} with a missing "
            f"value ({each})."
        )
    tell(f"Fitting {counted(len(rows), 'row')}.")
    return rows


def _take(column: pd.Series, rows: np.ndarray) -> Any:
    """Keep the `rows`, in the form that gives the terms the names they have in statsmodels."""
    kept = column.iloc[rows].reset_index(drop=True)
    if isinstance(kept.dtype, pd.CategoricalDtype):
        return kept.cat.remove_unused_categories()
    return kept.to_numpy(dtype=bool if kept.dtype.kind == "b" else float)


def _banded_column(banded: Banded, rows: np.ndarray) -> BandedColumn:
    assert banded.bands is not None and banded.codes is not None
    codes, measured = banded.codes[rows].astype(np.intp), ~np.isnan(banded.exact[rows])
    return BandedColumn(banded.bands, codes, banded.known[rows], measured, banded.whole)
