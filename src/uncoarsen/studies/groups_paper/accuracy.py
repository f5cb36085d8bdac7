"""The groups paper's experiment: every method, strategy and regressor, tuned on shares."""

import itertools
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.core.checks import check_choice, check_integer
from uncoarsen.core.estimators import from_import_path
from uncoarsen.core.notices import collected_notices
from uncoarsen.core.runner import grid as cells
from uncoarsen.core.runner import run_cells
from uncoarsen.core.seeds import derive_seed
from uncoarsen.groups.inputs import check_shares
from uncoarsen.groups.paper.learners import REGRESSORS
from uncoarsen.groups.paper.mean_kernel import GroupMeanKernelClassifier
from uncoarsen.groups.paper.scaling import SpreadEncoder
from uncoarsen.groups.paper.threshold import prevalence_cut
from uncoarsen.groups.paper.transductive import (
    STRATEGIES,
    InverseCalibrationClassifier,
    TransductiveClassifier,
)
from uncoarsen.groups.tuning.grids import GRID_NAMES
from uncoarsen.groups.tuning.paths import Points
from uncoarsen.groups.tuning.search import Search
from uncoarsen.groups.tuning.validation import GroupFolds
from uncoarsen.studies.groups_paper.data import (
    GroupProblem,
    LabelledData,
    group_problem,
    majority_rate,
    supervised_ceiling,
)

HARD_LABELS, MEAN_KERNEL = "hard labels", "group-mean kernel"
METHODS: dict[str, Any] = {
    "transductive": TransductiveClassifier,
    "inverse calibration": InverseCalibrationClassifier,
    HARD_LABELS: partial(InverseCalibrationClassifier, targets="labels"),
}
Source = str | LabelledData


@lru_cache(maxsize=1)
def _shared(
    dataset: Source, seed: int, repeat: int, noise: float
) -> tuple[Points, dict[str, float]]:
    """Return what one split's cells have in common, whatever their groups."""
    problem = group_problem(dataset, 2, "random", seed, repeat, noise=noise)
    yardsticks = {"majority": majority_rate(problem), "ceiling": supervised_ceiling(problem)}
    encoder = SpreadEncoder().fit(problem.X_train)
    known, new = encoder.transform(problem.X_train), encoder.transform(problem.X_test)
    return Points(known, np.vstack([known, new]), 0), yardsticks


def prepare_cell(
    dataset: Source, seed: int, repeat: int, grouping: str, n_groups: int, noise: float
) -> tuple[GroupProblem, Search, dict[str, float]]:
    """Return a cell's problem, a search on its shares, and its split's two yardsticks."""
    problem = group_problem(dataset, n_groups, grouping, seed, repeat, noise=noise)
    points, yardsticks = _shared(dataset, seed, repeat, noise)
    state = derive_seed(seed, "folds", dataset, repeat, grouping, n_groups)
    # Random groups can have equal shares by chance. Such a draw is scored like any other.
    with collected_notices():
        known = check_shares(problem.shares, problem.groups, len(problem.X_train))
    return problem, Search(points, GroupFolds.deal(known, 5, state)), yardsticks


def evaluate(problem: GroupProblem, search: Search, estimator: Any, grid: str) -> dict[str, Any]:
    """Tune `estimator` on the shares, fit it, and score it on the test rows."""
    trials = search.tune(estimator, grid)
    chosen = trials.settings[trials.best]
    scores = search.scores(estimator, [chosen])
    guesses = {}
    if isinstance(estimator, GroupMeanKernelClassifier):  # The outsider of chapters 7 and 10
        members = problem.members_guessed(scores[0, : len(problem.shares)])
        guesses = {"members": members, "blind": problem.blind}
    return {
        **guesses,
        "accuracy": problem.accuracy(search.predict(estimator, scores, estimator.threshold)[0]),
        "accuracy_at_prevalence": problem.accuracy(
            search.predict(estimator, scores, "prevalence")[0]
        ),
        "held_out_error": float(trials.errors["predicted share"][trials.best]),
        "settings_tried": len(trials.settings),
        **chosen,
    }


def _untuned(problem: GroupProblem, model: Any, failure: str) -> dict[str, Any]:
    """Score a classifier around the reader's own regressor, which has no grid to search."""
    try:
        with collected_notices():  # Draws with equal shares or labels are scored too
            model.fit(problem.X_train, problem.shares, groups=problem.groups)
        known, new = model.predict_score(problem.X_train), model.predict_score(problem.X_test)
    except ValueError as error:
        raise ValueError(
            f"{failure} and the {model.strategy} strategy: {error} If it needs more rows, raise "
            "the smallest of group_counts."
        ) from error
    cut = prevalence_cut(known, problem.shares.mean())
    return {
        "regressor": type(model.regressor).__name__,
        "accuracy": problem.accuracy(model.predict(problem.X_test)),
        "accuracy_at_prevalence": problem.accuracy(new >= cut),
    }


def accuracy_cell(
    dataset: Source,
    seed: int,
    repeat: int,
    grouping: str,
    n_groups: int,
    grid: str,
    noise: float,
    regressor: str = "",
    methods: Sequence[str] = (*METHODS, MEAN_KERNEL),
    strategies: Sequence[str] = STRATEGIES,
) -> list[dict[str, Any]]:
    """Score `methods` on one set of groups, with the paper's regressors or else `regressor`."""
    problem, search, yardsticks = prepare_cell(dataset, seed, repeat, grouping, n_groups, noise)
    rows = []
    for method in methods:
        variants = itertools.product(strategies, [regressor] if regressor else REGRESSORS)
        for strategy, name in [("groups", MEAN_KERNEL)] if method == MEAN_KERNEL else variants:
            if method == MEAN_KERNEL:
                scores = evaluate(problem, search, GroupMeanKernelClassifier(), grid)
            elif regressor:
                model = METHODS[method](from_import_path(name), strategy)
                scores = _untuned(
                    problem, model, f"{name} failed with {n_groups} {grouping} groups"
                )
            else:
                scores = evaluate(problem, search, METHODS[method](name, strategy), grid)
            names = {"method": method, "strategy": strategy, "regressor": name}
            rows.append({**names, "dataset": str(dataset), **yardsticks, **scores})
    return rows


def group_cells(
    datasets: Sequence[Source],
    seed: int,
    repeats: int,
    groupings: Sequence[str],
    group_counts: Sequence[int],
    grid: str,
    noise: float,
    extra_repeats: int = 0,
) -> list[dict[str, Any]]:
    """Return the cells of a study, with those of one split side by side."""
    extra = check_integer(extra_repeats, "extra_repeats", minimum=0)
    every = cells(
        dataset=dict.fromkeys(datasets),
        seed=[seed],
        repeat=range(check_integer(repeats, "repeats") + extra),
        grouping=dict.fromkeys(groupings),
        n_groups=sorted(set(group_counts)),
        grid=[check_choice(grid, "grid", GRID_NAMES)],
        noise=[noise],
    )
    return [cell for cell in every if cell["repeat"] < repeats or cell["grouping"] == "random"]


def accuracy_study(
    datasets: Sequence[Source],
    seed: int,
    repeats: int,
    group_counts: Sequence[int],
    groupings: Sequence[str] = ("random", "k-means"),
    grid: str = "wide",
    noise: float = 0.15,
    *,
    hard_labels: bool = False,
    regressor: str = "",
    extra_repeats: int = 0,
) -> pd.DataFrame:
    """Run the paper's experiment, with one row for each classifier and set of groups.

    ``accuracy`` is on the test rows at the threshold 0.5, and ``accuracy_at_prevalence`` is the
    same fit's with the threshold moved. ``majority`` and ``ceiling`` are the split's yardsticks.
    The group-mean kernel's rows also have ``members``, the share of the groups' own members whose
    label it guesses, and ``blind``, the share that always guessing the commoner label gets.

    The method ``"inverse calibration"`` regresses on logits. `hard_labels` adds the rows of the
    method ``"hard labels"``, which trains a classifier on their signs. `regressor` is an import
    path, such as ``"sklearn.linear_model.Ridge(alpha=3)"``, to use untuned in place of the paper's
    three. Random groups, whose results are the noisiest, get `extra_repeats` more repeats.
    """
    todo = group_cells(datasets, seed, repeats, groupings, group_counts, grid, noise, extra_repeats)
    if regressor:
        TransductiveClassifier(from_import_path(regressor))._model()  # Fail before any work
        todo = [{**cell, "regressor": regressor} for cell in todo]
    # The cache follows scikit-learn's version, but cannot see edits to anyone else's code.
    tracked = not regressor or regressor.startswith("sklearn.")
    found = run_cells(accuracy_cell, todo, cache=tracked, label="classifiers")
    return found if hard_labels else found[found["method"] != HARD_LABELS].reset_index(drop=True)
