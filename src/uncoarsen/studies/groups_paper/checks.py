"""Checks on the groups paper's protocol: the calibration function and the tuning rule."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.core.runner import run_cells
from uncoarsen.groups.paper.transductive import (
    STRATEGIES,
    InverseCalibrationClassifier,
    TransductiveClassifier,
)
from uncoarsen.groups.tuning.search import Search
from uncoarsen.studies.groups_paper.accuracy import Source, evaluate, group_cells, prepare_cell
from uncoarsen.studies.groups_paper.data import GroupProblem

CALIBRATIONS: dict[str, tuple[str, float | str]] = {
    "logit": ("logit", "rows"),
    "probit": ("probit", "rows"),
    "complementary log-log": ("cloglog", "rows"),
    "Cauchy": ("cauchit", "rows"),
    "logit, clipped at 0.000001": ("logit", 1e-6),
}
# The smooth functions among these. Clipping is our choice, and the paper does not speak of it.
FUNCTIONS = ("logit", "probit", "complementary log-log", "Cauchy")
# The checks that vary them, and the reading of the baseline in each.
CALIBRATION_CHECKS = {"calibration of labels": "hard labels", "calibration": "logit targets"}
RULES = (
    "share called positive",
    "mean probability",
    "held-out labels (oracle)",
    "best test accuracy (oracle)",
)


def _by_calibration(
    problem: GroupProblem, search: Search, strategy: str, grid: str, targets: str
) -> dict[str, float]:
    found, by_targets = {}, {}
    for name, (link, clip) in CALIBRATIONS.items():
        model = InverseCalibrationClassifier("rbf", strategy, targets=targets, link=link, clip=clip)
        # Most functions give the same hard labels, which need fitting only once.
        key = (model._score_link(), model._group_targets(search.known)[0].tobytes())
        if key not in by_targets:
            by_targets[key] = evaluate(problem, search, model, grid)["accuracy"]
        found[name] = by_targets[key]
    return found


def _by_tuning_rule(problem: GroupProblem, search: Search, strategy: str) -> dict[str, float]:
    model = TransductiveClassifier("rbf", strategy)
    # The gain from peeking grows with the number of settings, so this needs the wide grid.
    trials = search.tune(model, "wide")
    predictions = search.predict(model, search.scores(model, trials.settings), 0.5)
    accuracies = [problem.accuracy(labels) for labels in predictions]
    right = (trials.calls == problem.train_labels[:, None]).mean(axis=0)
    picks = (
        trials.best,
        int(np.argmin(trials.errors["mean probability"])),
        int(np.argmax(right)),
        int(np.argmax(accuracies)),
    )
    return {rule: accuracies[pick] for rule, pick in zip(RULES, picks, strict=True)}


def checks_cell(
    dataset: Source, seed: int, repeat: int, grouping: str, n_groups: int, grid: str, noise: float
) -> list[dict[str, Any]]:
    """Vary the calibration function and the tuning rule of an RBF network."""
    problem, search, _ = prepare_cell(dataset, seed, repeat, grouping, n_groups, noise)
    rows = []
    for strategy in STRATEGIES:
        checks = {
            "calibration": _by_calibration(problem, search, strategy, grid, "scores"),
            "calibration of labels": _by_calibration(problem, search, strategy, grid, "labels"),
            "tuning": _by_tuning_rule(problem, search, strategy),
        }
        common = {"dataset": str(dataset), "strategy": strategy}
        rows += [
            {**common, "check": check, "variant": variant, "accuracy": accuracy}
            for check, found in checks.items()
            for variant, accuracy in found.items()
        ]
    return rows


def checks_study(
    datasets: Sequence[Source],
    seed: int,
    repeats: int,
    group_counts: Sequence[int],
    groupings: Sequence[str] = ("random", "k-means"),
    grid: str = "wide",
    *,
    extra_repeats: int = 0,
) -> pd.DataFrame:
    """Run the checks, with `extra_repeats` more repeats for random groups.

    ``gain`` is a variant's accuracy less that of its check's first variant (the logit, or our own
    tuning rule) on the same split, in percentage points.
    """
    todo = group_cells(datasets, seed, repeats, groupings, group_counts, grid, 0.15, extra_repeats)
    frame = run_cells(checks_cell, todo, label="calibration functions and tuning rules")
    keys = ["dataset", "repeat", "grouping", "n_groups", "strategy", "check"]
    first = frame.groupby(keys)["accuracy"].transform("first")
    return frame.assign(gain=100 * (frame["accuracy"] - first)).drop(columns="noise")
