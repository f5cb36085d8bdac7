"""The count likelihood's rivals, on the same splits."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.pipeline import make_pipeline

from uncoarsen.core.encoding import FeatureEncoder
from uncoarsen.core.repeats import mean_summary
from uncoarsen.core.runner import run_cells
from uncoarsen.core.seeds import derive_seed
from uncoarsen.groups.paper.mean_kernel import GroupMeanKernelClassifier
from uncoarsen.groups.paper.transductive import TransductiveClassifier
from uncoarsen.studies.counts.accuracy import COUNT, count_study, split_cells
from uncoarsen.studies.groups_paper.accuracy import Source, evaluate, prepare_cell
from uncoarsen.studies.groups_paper.data import GroupProblem

CEILING, MAJORITY = "supervised ceiling", "majority rate"
_SPLIT = ["dataset", "repeat", "n_groups"]


def two_means(problem: GroupProblem, random_state: int) -> float:
    """Return the test accuracy of a rival that uses no share but the prevalence.

    It cuts the rows into two clusters, and calls positive the one whose size is nearer to that.
    """
    model = make_pipeline(FeatureEncoder(), KMeans(2, n_init=4, random_state=random_state))
    sizes = np.bincount(model.fit_predict(problem.X_train), minlength=2) / len(problem.X_train)
    positive = np.abs(sizes - problem.shares.mean()).argmin()
    return problem.accuracy(model.predict(problem.X_test) == positive)


def rivals_cell(
    dataset: Source, seed: int, repeat: int, grouping: str, n_groups: int, grid: str
) -> list[dict[str, Any]]:
    """Score the rivals and the two yardsticks on one set of groups, with one row each.

    Held-out shares tune the rivals, whose threshold matches the prevalence. For the transductive
    classifier they also choose between an SVR on group means and an RBF network on all rows.
    """
    problem, search, yardsticks = prepare_cell(dataset, seed, repeat, grouping, n_groups, 0.15)

    def tuned(*rivals: Any) -> float:
        trials = [evaluate(problem, search, rival, grid) for rival in rivals]
        return float(min(trials, key=lambda t: t["held_out_error"])["accuracy_at_prevalence"])

    accuracies = {
        "transductive": tuned(
            TransductiveClassifier("svr", "abstraction"), TransductiveClassifier("rbf")
        ),
        "group-mean kernel": tuned(GroupMeanKernelClassifier()),
        "two-means": two_means(problem, derive_seed(seed, "two-means", dataset, repeat)),
        MAJORITY: yardsticks["majority"],
        CEILING: yardsticks["ceiling"],
    }
    return [{"dataset": str(dataset), "method": m, "accuracy": a} for m, a in accuracies.items()]


def comparison_study(
    datasets: Sequence[Source],
    seed: int,
    repeats: int,
    group_counts: Sequence[int],
    grouping: str = "random",
    grid: str = "small",
) -> pd.DataFrame:
    """Return the ``accuracy`` of each ``method`` on each data set, split and number of groups."""
    ours = count_study(seed, repeats, group_counts, grouping, datasets).assign(method=COUNT)
    cells = split_cells(datasets, seed, repeats, group_counts, grouping)
    rivals = run_cells(rivals_cell, [cell | {"grid": grid} for cell in cells], label="rivals")
    return pd.concat([ours, rivals], ignore_index=True)[[*_SPLIT, "method", "accuracy"]]


def leads(results: pd.DataFrame) -> pd.DataFrame:
    """Summarise by how much the count likelihood is ahead of each method, on the same splits.

    The data sets are the sample. If there is only one, its splits are.
    """
    unit = "dataset" if results["dataset"].nunique() > 1 else "repeat"
    wide = results.pivot_table("accuracy", [unit, "n_groups"], "method", sort=False)
    ahead = wide.drop(columns=[COUNT, CEILING]).rsub(wide[COUNT], axis=0)
    return mean_summary(ahead.stack().rename("lead").reset_index(), ["method", "n_groups"], "lead")
