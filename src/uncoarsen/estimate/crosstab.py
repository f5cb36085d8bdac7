"""An estimate of a cross-table from a file of each unit's totals."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from uncoarsen.core.checks import check_fraction
from uncoarsen.core.notices import collected_notices
from uncoarsen.estimate.extending import announce
from uncoarsen.groups.margins.table import EcologicalTable
from uncoarsen.tables.counts.returns import read_returns
from uncoarsen.tables.options import FileOptions
from uncoarsen.tables.table import Source

_ASSUMED = (
    "minimum and maximum are certain. The estimate and its interval also assume that the people "
    "of a row choose in much the same way in every unit, which the margins cannot confirm."
)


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
    absent: str | None = None,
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
    absent : str, optional
        A name such as ``"did not vote"``, for a new option that makes up the difference where a
        unit's two totals disagree. By default that is an error.
    level : float, default=0.9
        The intervals' level.
    options : FileOptions, optional
        Settings for a file that cannot be read without help.
    log : callable, optional
        Called with the account of how the table was read, before the model is fitted.

    Returns
    -------
    DataFrame
        One line a cell: ``row``, ``column``, the ``estimate`` of its count over all units, the
        interval from ``lower`` to ``upper``, and the certain bounds ``minimum`` and ``maximum``.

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
    >>> round(float(cells.loc[("Left", "Ann"), "estimate"] / left.sum()), 2)
    0.9
    """
    check_fraction(level, "level")
    shape = {"unit": unit, "option": option, "count": count, "contest": contest, "total": total}
    with collected_notices(pass_on=True, log=log):
        returns = read_returns(data, rows, columns, **shape, options=options)
    with collected_notices() as warned:
        model = EcologicalTable(absent=absent).fit(returns.rows, returns.columns)
    announce(warned, general=[_ASSUMED])

    parts = [model.table_, *model.interval(level), model.minimum_, model.maximum_]
    cells = pd.MultiIndex.from_product(model.table_.axes, names=["row", "column"])
    names = ["estimate", "lower", "upper", "minimum", "maximum"]
    values = np.column_stack([part.to_numpy().ravel() for part in parts])
    return pd.DataFrame(values, index=cells, columns=names).reset_index()
