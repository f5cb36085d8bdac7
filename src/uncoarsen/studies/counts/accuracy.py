"""The count likelihood on groups that we form: accuracy and calibration."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import brier_score_loss

from uncoarsen.core.checks import check_integer
from uncoarsen.core.notices import collected_notices
from uncoarsen.core.runner import grid, run_cells
from uncoarsen.core.seeds import derive_seed
from uncoarsen.datasets.fresh import CARDS, load_fresh
from uncoarsen.groups.count.classifier import MIRROR_WARNING, CountLikelihoodClassifier
from uncoarsen.studies.groups_paper.accuracy import Source
from uncoarsen.studies.groups_paper.data import (
    DATASETS,
    LabelledData,
    group_problem,
    majority_rate,
    supervised_ceiling,
)

COUNT = "count likelihood"
_BINS = 10


def fresh_datasets() -> list[LabelledData]:
    """Return the data sets that played no part in the design, named by their titles."""
    return [LabelledData(data.card.title, data.X, data.y) for data in map(load_fresh, CARDS)]


def fit_quietly(model: Any, X: Any, shares: Any, groups: Any, **options: Any) -> Any:
    """Fit a group classifier without its notices, since a study scores doubtful fits too."""
    with collected_notices():
        return model.fit(X, shares, groups=groups, **options)


def count_cell(
    dataset: Source, seed: int, repeat: int, grouping: str, n_groups: int
) -> dict[str, Any]:
    """Fit the count likelihood to one set of groups, and score it on the test rows."""
    problem = group_problem(dataset, n_groups, grouping, seed, repeat)
    model = CountLikelihoodClassifier(random_state=derive_seed(seed, "count", dataset, repeat))
    fit_quietly(model, problem.X_train, problem.shares, problem.groups)
    p, labels = model.predict_proba(problem.X_test)[:, 1], problem.test_labels
    bins = np.minimum((p * _BINS).astype(int), _BINS - 1)
    totals = {"rows": None, "predicted": p, "observed": labels}
    return {
        "dataset": str(dataset),
        "accuracy": problem.accuracy(p > 0.5),
        "majority": majority_rate(problem),
        "ceiling": supervised_ceiling(problem),
        "brier": brier_score_loss(labels, p),
        "warned": model.mirror_probability_ > MIRROR_WARNING,
        "mirrored": bool(np.cov(p, labels)[0, 1] < 0),
        **{
            f"{name}_{k}": total
            for name, values in totals.items()
            for k, total in enumerate(np.bincount(bins, values, _BINS))
        },
    }


def split_cells(
    datasets: Sequence[Source], seed: int, repeats: int, group_counts: Sequence[int], grouping: str
) -> list[dict[str, Any]]:
    """Return one cell for each data set, split and number of groups."""
    return grid(
        dataset=datasets,
        seed=[seed],
        repeat=range(check_integer(repeats, "repeats")),
        grouping=[grouping],
        n_groups=sorted(set(group_counts)),
    )


def count_study(
    seed: int,
    repeats: int,
    group_counts: Sequence[int],
    grouping: str = "random",
    datasets: Sequence[Source] = DATASETS,
) -> pd.DataFrame:
    """Run the count likelihood on Part II's splits, or on other `datasets`, with one row a fit."""
    cells = split_cells(datasets, seed, repeats, group_counts, grouping)
    return run_cells(count_cell, cells, label=COUNT)


def reliability(fits: pd.DataFrame) -> pd.DataFrame:
    """Pool the test rows in bins of predicted probability, for each number of groups."""
    names = ["rows", "predicted", "observed"]
    long = pd.wide_to_long(fits, names, ["dataset", "repeat", "n_groups"], "bin", sep="_")
    sums = long.groupby(["n_groups", "bin"])[names].sum().query("rows > 0")
    shares = sums[names[1:]].div(sums["rows"], axis=0)
    return shares.assign(rows=sums["rows"].astype(int)).reset_index().drop(columns="bin")
