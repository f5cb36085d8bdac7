"""An estimate of a cross-table from a file of each unit's totals."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from uncoarsen.core import arguments
from uncoarsen.core.checks import check_choice, check_fraction
from uncoarsen.core.notices import collected_notices
from uncoarsen.groups.margins.inputs import SIDES
from uncoarsen.groups.margins.table import EcologicalTable
from uncoarsen.tables.counts.returns import read_returns
from uncoarsen.tables.options import FileOptions
from uncoarsen.tables.table import Source


def crosstab(
    data: Source,
    rows: Iterable[str],
    columns: Iterable[str],
    *,
    unit: str | None = None,
    option: str | None = None,
    count: str | None = None,
    contest: str | None = None,
    total: str | None = None,
    electorate: str | Iterable[str] | None = None,
    absent: str | None = None,
    report: str = "cells",
    versus: str | None = None,
    level: float = 0.9,
    options: FileOptions | None = None,
    log: Callable[[str], None] | None = None,
) -> pd.DataFrame:
    """Estimate a cross-table from each unit's two sets of totals, with `EcologicalTable`.

    Parameters
    ----------
    data : path, DataFrame or Table
        The table, with one row a unit, such as a polling station.
    rows, columns : iterable of str
        The columns of counts that class the unit's people in one way, and in the other.
    unit : str, optional
        The column or columns that name the units. With one row a unit, they are found by default.
    option, count : str, optional
        For a file with one row a unit and option, the columns of the option and of its count.
        ``rows`` and ``columns`` then name options. Voting modes are added up.
    contest : str, optional
        In such a file, the column of contests, which ``rows`` and ``columns`` may then name.
    total : str, optional
        The column of which the options hold shares or percentages, or one such for each side.
    electorate : str, optional
        The column of each unit's people, voters or not, or ``"rows"`` or ``"columns"`` if that side
        counts them all. It is needed if a unit's two totals differ. Each election may have its own.
    absent : str, optional
        The name of the option for those who did not vote, by default ``"did not vote"``.
    report : {"cells", "units", "support"}, default="cells"
        What to return: the whole table, each unit's table, or the rows' choices among voters.
    versus : str, optional
        For ``report="support"``, the row with which the others are compared. By default it is the
        one with the most voters.
    level : float, default=0.9
        The intervals' level.
    options : FileOptions, optional
        Settings for a file that cannot be read without help.
    log : callable, optional
        Called with the account of how the table was read, before the model is fitted.

    Returns
    -------
    DataFrame
        One line a cell, as `EcologicalTable.cells`, `unit_cells` or `support` gives it.

    Warns
    -----
    UncoarsenWarning
        For each choice made in reading, and if the margins say little.

    Examples
    --------
    >>> left = np.arange(20, 380, 10)
    >>> returns = pd.DataFrame({"Left": left, "Right": 400 - left, "Ann": 80 + 0.7 * left})
    >>> returns["Bob"] = 400 - returns["Ann"]
    >>> cells = crosstab(returns, "Left,Right", "Ann,Bob").set_index(["row", "column"])
    >>> round(float(cells.loc[("Left", "Ann"), "rate"]), 2)
    0.9
    """
    check_fraction(level, "level")
    check_choice(report, "report", ("cells", "units", "support"))
    if versus is not None and report != "support":
        needed = arguments.option("report", "support")
        raise ValueError(f"{arguments.setting('versus')} needs {needed}.")
    side = electorate if isinstance(electorate, str) and electorate in SIDES else None
    rolls = None if side else electorate
    shape = {"unit": unit, "option": option, "count": count, "contest": contest, "total": total}
    with collected_notices(pass_on=True, log=log):
        returns = read_returns(data, rows, columns, **shape, electorate=rolls, options=options)
        people = returns.electorate if rolls else side
        model = EcologicalTable(absent).fit(returns.rows, returns.columns, people)
    if report == "support":
        return model.support(versus, level)
    if report == "units":
        return model.unit_cells(level).assign(unit=np.repeat(returns.names, model.table_.size))
    return model.cells(level)
