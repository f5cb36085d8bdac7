"""A reader's own file, made ready for the groups paper's protocol."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from uncoarsen.core.checks import check_integer
from uncoarsen.core.notices import collected_notices, notify, tell
from uncoarsen.core.seeds import derive_seed
from uncoarsen.studies.groups_paper.data import DATASETS, OWN, LabelledData
from uncoarsen.tables.table import read_table

_FEWEST = 10  # Rows of each class; with fewer, a split often leaves one class untested


class Plan(NamedTuple):
    """The data sets and the numbers of groups to run, and what the reader should hear first."""

    datasets: list[str | LabelledData]
    group_counts: list[int]
    notices: list[str]


def plan_study(
    data: str,
    target: Any,
    group_counts: Sequence[int],
    seed: int,
    *,
    positive: Any = "",
    exclude: Any = "",
    max_rows: int = 1500,
) -> Plan:
    """Return the paper's four UCI sets, or else the file at the path `data`.

    Parameters
    ----------
    data, target : str
        The file, and its column of labels. Both are empty for the paper's data.
    group_counts : sequence of int
        The numbers of groups. Those above the file's number of training rows are dropped.
    seed : int
        The seed of the sample, if one is needed.
    positive : str, optional
        The label that counts as positive.
    exclude : str, optional
        Columns that are no features, separated by commas.
    max_rows : int, default=1500
        A longer file is sampled, since a kernel grows with the square of the rows.
    """
    if not data:
        if (target, positive, exclude) != ("", "", ""):
            raise ValueError("target, positive and exclude describe a file. Give its path as data.")
        return Plan(list(DATASETS[1:]), list(group_counts), [])
    with collected_notices() as notices:
        own = _read(data, target, positive, exclude, max_rows, seed)
        training = 2 * len(own.X) // 3
        counts = [count for count in group_counts if count <= training]
        if not counts:
            raise ValueError(f"There are {training} training rows. Ask for fewer groups than that.")
        if len(counts) < len(group_counts):
            notify(f"There are {training} training rows, so no more groups than that are tried.")
    # The last thing told is what this run uses.
    return Plan([own], counts, [notices.account.splitlines()[-1], *notices])


def _read(
    data: str, target: Any, positive: Any, exclude: Any, max_rows: int, seed: int
) -> LabelledData:
    table = read_table(data)
    if target == "":
        raise ValueError(f"Set target to the column of labels in {table.name}.")
    target, chosen = table.column(str(target)), None if positive == "" else str(positive)
    labels = table.binary(target, chosen)
    X = table.features(exclude=[target, *table.names(str(exclude) or None)])
    rows = np.flatnonzero(~np.isnan(labels))
    if len(rows) < len(labels):
        notify(f"Rows with no label are left out: {len(labels) - len(rows):,}.")
    if len(rows) > check_integer(max_rows, "max_rows", minimum=2 * _FEWEST):
        notify(
            f"The experiment uses a random {max_rows:,} of the {len(rows):,} rows. "
            "Raise max_rows to use more."
        )
        rng = np.random.default_rng(derive_seed(seed, "own rows"))
        rows = np.sort(rng.choice(rows, max_rows, replace=False))
    positives = int(labels[rows].sum())
    if min(positives, len(rows) - positives) < _FEWEST:
        raise ValueError(
            f"Of the {len(rows):,} rows used, {positives:,} are positive in {target!r}. The "
            f"experiment needs {_FEWEST} of each class: give more rows, or raise max_rows."
        )
    tell(
        f"This run uses {len(rows):,} rows of {table.name}, with {X.shape[1]} of its columns as "
        f"features. The label is {target!r}, and {positives / len(rows):.0%} of the rows have the "
        f"positive value, {table.positive_value(target, chosen)!r}."
    )
    return LabelledData(OWN, X.iloc[rows], pd.Series(labels[rows].astype(int), index=rows))
