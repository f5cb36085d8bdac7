"""Means, medians, shares and inequality of groups, from a table's column of bands."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.bands.summaries.fitting import Fit
from uncoarsen.bands.summaries.statistics import (
    DIFFERENCES,
    FIELDS,
    read_groups,
    sampling_errors,
    usual_statistics,
)
from uncoarsen.core.arguments import setting
from uncoarsen.core.checks import as_numbers, check_choice, check_fraction
from uncoarsen.core.files import atomic_path
from uncoarsen.core.notices import collected_notices, notify, tell
from uncoarsen.estimate.summary_inputs import Sample, read_sample, reference_groups
from uncoarsen.estimate.summary_notices import notice_findings
from uncoarsen.tables.counts.frequencies import read_frequencies
from uncoarsen.tables.options import FileOptions
from uncoarsen.tables.table import Source

# More panels than this cannot be read.
MAX_PANELS = 12


def summarize(
    data: Source,
    band: str | None = None,
    count: str | None = None,
    weight: str | None = None,
    by: str | Iterable[str] | None = None,
    exact: str | None = None,
    known_mean: str | None = None,
    below: Any = (),
    lower: float | None = None,
    *,
    upper: float | None = None,
    whole: bool | None = None,
    band_mean: str | None = None,
    quantiles: Any = (),
    cluster: str | None = None,
    strata: str | None = None,
    replicates: str | Iterable[str] | None = None,
    replicate_type: str | None = None,
    rho: float | None = None,
    margin: str | None = None,
    versus: Any = None,
    sampling: bool | None = None,
    level: float = 0.95,
    details: bool = False,
    plot: str | os.PathLike[str] | None = None,
    bounds: Any = None,
    codebook: Any = None,
    edges: Any = None,
    first_code: int | None = None,
    closed: str | None = None,
    options: FileOptions | None = None,
    log: Callable[[str], None] | None = None,
) -> pd.DataFrame:
    """Estimate each group's mean, median, Gini coefficient and shares from bands alone.

    Every band keeps the people that it has. They are spread over it as real variables with such
    shares suggest, and small groups borrow their shape from the others. The same table always
    gives the same result.

    Parameters
    ----------
    data : path, DataFrame or Table
        One row a respondent, or a published table with one row for each group and band.
    band : str
        The column of band labels, or of codes if ``edges`` or ``codebook`` is given. Without it
        or ``bounds``, the columns whose headings read as bands hold the counts.
    count : str, optional
        For a published table, the column that says how many people each row stands for.
    weight : str, optional
        For respondents, the column of survey weights.
    by : str or list of str, optional
        The columns that name the groups.
    exact : str, optional
        A column with the exact value of some rows.
    known_mean : str, optional
        A column with each group's published mean, which the fit then meets.
    below : float or list of float
        Values, such as a poverty line, below which to estimate the share.
    lower, upper : float, optional
        Bounds for open ends. An open lowest band with a positive edge otherwise starts at 0.
    whole : bool, optional
        Whether the values are whole numbers. By default they are for labels such as "1-2", "3-4".
    band_mean : str, optional
        A column with each band's published mean, as a tax table has, which the fit then meets.
    quantiles : float or list of float
        Further quantiles, such as 0.1 and 0.9.
    cluster, strata : str, optional
        The columns of a survey's primary sampling units and of its strata.
    replicates, replicate_type, rho : optional
        A survey's replicate weights, as in `regress`.
    margin : str, optional
        For a published table, the column of each count's 90% margin of error. One that plainly
        holds them is used unasked.
    versus : str or number, optional
        The group to compare the others with. With several ``by`` columns it may be a value of one,
        such as a year: each group is then compared with its own counterpart in that year.
    sampling : bool, optional
        Whether the intervals include sampling error, beside what banding lost. By default they
        do, except for counts that have no margins of error.
    level : float, default=0.95
        The intended coverage of the intervals.
    details : bool, default=False
        Add the columns ``minimum`` and ``maximum``, which are the limits that the answers set
        with no assumption; ``sampling_error``, a standard error; and ``open_band``, from 0 to 1,
        which is how much of the doubt is due to an open band.
    plot : path, optional
        A .png, .svg or .pdf file in which to draw the distributions of the largest groups.
    bounds : pair of str, optional
        In place of ``band``, the columns of each row's own lower and upper bound.
    codebook, edges, first_code, closed, options, log : optional
        As in `recover`.

    Returns
    -------
    DataFrame
        The ``by`` columns, ``statistic``, ``estimate``, ``lower`` and ``upper``. The statistics
        are "mean", "median", "gini", and such as "quantile 0.9" and "below 15000". ``versus``
        adds ``difference``, ``difference_lower`` and ``difference_upper``.

    Warns
    -----
    UncoarsenWarning
        For each choice made in reading, and to say which results lean on an open band.

    Examples
    --------
    >>> import warnings
    >>> table = pd.DataFrame(
    ...     {"pay": ["under 20", "20 to under 40", "40 to under 80", "80+"], "n": [20, 40, 30, 10]}
    ... )
    >>> with warnings.catch_warnings(action="ignore"):
    ...     result = summarize(table, "pay", count="n", below=40)
    >>> result["statistic"].tolist()
    ['mean', 'median', 'gini', 'below 40']
    >>> result["estimate"].round(2).tolist()[-1]
    0.6
    """
    check_fraction(level, "level")
    lines = _finite(below, "below")
    levels = [check_fraction(each, "A quantile") for each in _finite(quantiles, "quantiles")]
    if plot is not None:
        check_choice(Path(plot).suffix.lower(), "The drawing's ending", (".png", ".svg", ".pdf"))
    fields = list(FIELDS if details else FIELDS[:3]) + list(() if versus is None else DIFFERENCES)
    with collected_notices(pass_on=True, log=log):
        table, banded, count, margins = read_frequencies(
            data,
            band,
            count=count,
            by=by,
            weight=weight,
            margin=margin,
            band_mean=band_mean,
            options=options,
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
        if clash := [name for name in table.names(by) if name in ("statistic", *fields)]:
            raise ValueError(f"The result has a column {clash[0]!r} of its own. Rename yours.")
        tell(banded.account)
        survey: dict[str, Any] = {"cluster": cluster, "strata": strata, "replicates": replicates}
        survey |= {"replicate_type": replicate_type, "rho": rho}
        columns = count, weight, by, known_mean, band_mean
        sample = read_sample(table, banded, *columns, survey, margins, sampling)
        others = None if versus is None else reference_groups(sample, versus)

        fit = Fit(sample.answers, sample.sizes, sample.known_means, sample.band_means)
        statistics, errors = usual_statistics(fit, levels, lines), None
        if sample.design:
            errors = sampling_errors(
                statistics, sample.design, sample.rows, sample.respondents, others
            )
        found = read_groups(statistics, level, errors, others)
        names = [each.name for each in statistics]
        if others is not None:
            found[others < 0, :, len(FIELDS) :] = np.nan
        notice_findings(sample, fit, names, found)
        if plot is not None:
            _draw(Path(plot), sample, fit)

    numbers = np.full((len(sample.keys), *found.shape[1:]), np.nan)
    numbers[sample.peopled] = found
    result = sample.keys.iloc[np.repeat(np.arange(len(numbers)), len(names))].reset_index(drop=True)
    result["statistic"] = names * len(numbers)
    result[fields] = numbers.reshape(len(result), -1)[
        :, list(map((FIELDS + DIFFERENCES).index, fields))
    ]
    return result


def _finite(given: Any, name: str) -> list[float]:
    if given is None or (not np.isscalar(given) and not len(given)):
        return []
    if isinstance(given, str) and (doubtful := re.search(r"\d+,\d{3}(?!\d)", given)):
        raise ValueError(
            f"In {setting(name)}, {doubtful[0]!r} could be one number or two. Write each number "
            "without commas, and put a space after a comma between two numbers."
        )
    numbers = [float(number) for number in as_numbers(given, name)]
    if not np.isfinite(numbers).all():
        raise ValueError(f"{setting(name)} must be finite numbers; got {given!r}.")
    return list(dict.fromkeys(numbers))


def _draw(path: Path, sample: Sample, fit: Fit) -> None:
    from uncoarsen.figures.distributions import fitted_distributions
    from uncoarsen.figures.theme import themed

    totals = sample.answers.totals
    shown = np.sort(np.argsort(-totals, kind="stable")[:MAX_PANELS])
    if len(shown) < len(totals):
        notify(f"The drawing shows the {len(shown)} largest of the {len(totals):,} groups.")
    slices = pd.concat(fit.centre.outline(at).assign(group=sample.names[at]) for at in shown)
    with themed(), atomic_path(path) as temporary:
        fitted_distributions(slices, sample.subject).savefig(temporary, dpi=160)
