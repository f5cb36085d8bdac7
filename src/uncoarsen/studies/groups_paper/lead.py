"""Further repeats of the noisiest comparison: against hard labels, on the moons' random groups."""

import itertools

import pandas as pd

from uncoarsen.core.checks import check_integer
from uncoarsen.core.runner import run_cells
from uncoarsen.groups.paper.transductive import STRATEGIES
from uncoarsen.studies.groups_paper.accuracy import HARD_LABELS, accuracy_cell
from uncoarsen.studies.groups_paper.data import FEW, MANY


def with_more_repeats(study: pd.DataFrame, extra_repeats: int) -> pd.DataFrame:
    """Return an `accuracy_study` of the moons, continued where its comparison is noisiest.

    That is against hard labels on random groups: few of them for the concrete strategy, and all
    short of many for abstraction.
    """
    same = study[["seed", "grid", "noise"]].to_dict("records")[0]
    same |= {"dataset": "moons", "grouping": "random", "methods": ("transductive", HARD_LABELS)}
    first = study["repeat"].max() + 1
    repeats = range(first, first + check_integer(extra_repeats, "extra_repeats", minimum=0))
    todo = [
        {**same, "repeat": r, "n_groups": n, "strategies": (s,)}
        for r, n, s in itertools.product(repeats, sorted(set(study["n_groups"])), STRATEGIES)
        if (n <= FEW if s == "concrete" else n < MANY)
    ]
    further = [run_cells(accuracy_cell, todo, label="further repeats")] if todo else []
    return pd.concat([study, *further], ignore_index=True)
