"""What `classify` reads about the classes: their shares, and the labels that are known."""

import re

import numpy as np
import pandas as pd

from uncoarsen.core.arguments import option
from uncoarsen.core.notices import notify
from uncoarsen.groups.count.release import SHARE_ROUNDING
from uncoarsen.tables.cells import quoted
from uncoarsen.tables.columns.shares import read_shares
from uncoarsen.tables.table import Table

_CROSSTAB = (
    "classify needs one row a member. If each row holds a whole group's totals, such as a "
    "precinct's, use `crosstab`, which estimates a cross-table from two sets of totals."
)
_ANSWERS = {"1": 1, "yes": 1, "y": 1, "true": 1, "0": 0, "no": 0, "n": 0, "false": 0}


def read_class_shares(
    table: Table,
    groups: np.ndarray,
    source: Table,
    source_groups: np.ndarray,
    columns: list[str],
    unit: str | None,
) -> pd.DataFrame:
    """Give each row of `table` its group's shares, as fractions, with one column a class."""
    codes = pd.factorize(groups)[0]
    alone = np.bincount(codes) == 1
    # A name that occurs twice must not let a file of totals through.
    totals = alone.mean() > 0.5

    def read(unit: str | None) -> pd.DataFrame:
        return pd.DataFrame(
            {c: read_shares(table, groups, source, source_groups, c, unit) for c in columns}
        )

    # A small party's column cannot show its unit, but the sum of all the columns does.
    units = [unit] if unit or len(columns) == 1 else ["fraction", "count", "percent"]
    misses: dict[float, pd.DataFrame] = {}
    for trial in units:
        try:
            shares = read(trial)
        except ValueError as error:
            problem = str(error)
        else:
            misses.setdefault(float((shares.sum(axis=1) - 1).abs().mean()), shares)
    lonely = f"{alone.sum():,} of the {len(alone):,} groups have one row only"
    if not misses and totals:
        # The file's shape is the likelier fault, so it comes before the advice about units.
        raise ValueError(f"{lonely}. {_CROSSTAB} If the rows are members: {problem}")
    if not misses:
        raise ValueError(problem)
    shares = misses[min(misses)]

    split = alone[codes] & ((shares > 0) & (shares < 1)).any(axis=1).to_numpy()
    if totals and split.any():
        at = int(split.argmax())
        raise ValueError(
            f"{lonely}, and one person "
            f"cannot have a share of {shares.iloc[at].max():.1%}, as {groups[at]!r} does. "
            + _CROSSTAB
        )
    sums = shares.sum(axis=1).to_numpy()
    if len(columns) > 1 and (wrong := np.abs(sums - 1) > len(columns) * SHARE_ROUNDING).any():
        at = int(wrong.argmax())
        raise ValueError(
            f"In the group {groups[at]!r}, {quoted(columns)} add up to {sums[at]:.1%} of the rows. "
            "Every row must be in exactly one class, so name a column for each, with one for "
            f"all others. If the unit was misread, give {option('share_unit')}."
        )
    return shares


def read_known(table: Table, column: str, classes: list[str], positive: str | None) -> np.ndarray:
    """Read known labels, with NaN elsewhere: 0 or 1 for one column of shares, or else its name."""
    if positive is not None:
        return table.binary(column, positive)
    labels = table.categories(column)
    meanings = [_meaning(label, classes) for label in labels.categories]
    if None in meanings:
        cell = table.cite(column, int((labels.codes == meanings.index(None)).argmax()))
        if len(classes) == 1:
            remedy = f"is not 0, 1, yes or no. Name the label that {classes[0]!r} counts with "
            remedy += f"{option('positive')}."
        else:
            remedy = f"is none of the classes {quoted(classes)}. Write labels as those names."
        raise ValueError(f"{cell} {remedy} If it means unknown, give {option('missing')}.")
    if not meanings:
        notify(f"{column!r} is empty, so no label is known.")
    return np.array([*meanings, np.nan], dtype=object)[labels.codes]


def _meaning(label: str, classes: list[str]) -> str | int | None:
    if len(classes) == 1:
        return _ANSWERS.get(label.casefold())
    if label in classes:
        return label

    def words(text: str) -> list[str]:
        return re.findall(r"[^\W_]+", text.casefold())

    # Words that all the columns have, such as "share", say nothing of the class.
    common = set.intersection(*(set(words(name)) for name in classes))
    found = [
        name
        for name in classes
        if words(label) in (words(name), [word for word in words(name) if word not in common])
    ]
    return found[0] if len(found) == 1 and words(label) else None
