"""The small experiments that introduce group shares and the transductive classifier."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from uncoarsen.core.notices import collected_notices
from uncoarsen.core.runner import grid, run_cells
from uncoarsen.groups.paper.calibration import PlattSigmoid
from uncoarsen.groups.paper.mean_kernel import GroupMeanKernelClassifier
from uncoarsen.groups.paper.transductive import TransductiveClassifier
from uncoarsen.studies.groups_paper.data import group_problem, majority_rate


def calibration_error(probabilities: Any, labels: Any, n_bins: int = 5) -> float:
    """Return the mean gap between predicted and observed shares, over equal-sized bins of rows."""
    order = np.argsort(probabilities, kind="stable")
    gaps = (np.asarray(probabilities) - np.asarray(labels))[order]
    return float(np.mean([abs(part.mean()) for part in np.array_split(gaps, n_bins)]))


def disclosure_cell(seed: int, repeat: int, grouping: str, n_groups: int) -> dict[str, float]:
    """Measure how many of the members' labels the shares of the moons give away."""
    problem = group_problem("moons", n_groups, grouping, seed, repeat)
    X, shares = problem.X_train.to_numpy(), problem.shares
    with collected_notices():  # Shares can all be equal by chance
        model = GroupMeanKernelClassifier().fit(X, shares, groups=problem.groups)
    return {
        "disclosed": 100 * np.isin(shares, (0, 1)).mean(),
        "guessed": 100 * np.maximum(shares, 1 - shares).mean(),
        "members": 100 * problem.members_guessed(model.predict_score(X)),
        "blind": 100 * problem.blind,
    }


def disclosure_study(
    seed: int, repeats: int, groupings: Sequence[str], group_counts: Sequence[int]
) -> pd.DataFrame:
    """Return the percentage of labels that are ``disclosed`` outright, and that can be guessed.

    The guess uses nothing (``blind``), the share (``guessed``), or the features too (``members``).
    """
    cells = grid(seed=[seed], repeat=range(repeats), grouping=groupings, n_groups=group_counts)
    return run_cells(disclosure_cell, cells, label="disclosure")


def platt_cell(seed: int, repeat: int) -> dict[str, float]:
    """Calibrate an oracle, a support vector machine that sees labels, and test it on new rows."""
    problem = group_problem("moons", 2, "random", seed, repeat, noise=0.3)
    X, labels = problem.X_train.to_numpy(), problem.train_labels
    half = len(X) // 2
    machine = SVC().fit(X[:half], labels[:half])
    sigmoid = PlattSigmoid().fit(machine.decision_function(X[half:]), labels[half:])
    scores = machine.decision_function(problem.X_test.to_numpy())
    return {
        "A": sigmoid.A_,
        "B": sigmoid.B_,
        "fitted": 100 * calibration_error(sigmoid.predict(scores), problem.test_labels),
        "simplified": 100 * calibration_error(special.expit(scores), problem.test_labels),
    }


def platt_study(seed: int, repeats: int) -> pd.DataFrame:
    """Return the calibration errors, in points, of the fitted sigmoid and of A = 1, B = 0."""
    return run_cells(platt_cell, grid(seed=[seed], repeat=range(repeats)), label="Platt's sigmoid")


def regressors_cell(seed: int, repeat: int, grouping: str, n_groups: int) -> list[dict[str, Any]]:
    """Score the transductive classifier on the moons with six regressors, none of them tuned."""
    problem = group_problem("moons", n_groups, grouping, seed, repeat)
    regressors = {
        "SVR": "svr",
        "L2-TSK": "tsk",
        "RBF network": "rbf",
        "ridge regression": Ridge(),
        "nearest neighbours": KNeighborsRegressor(40),
        "regression tree": DecisionTreeRegressor(min_samples_leaf=40),
    }
    X, new, rows = problem.X_train.to_numpy(), problem.X_test.to_numpy(), []
    for name, regressor in regressors.items():
        with collected_notices():
            model = TransductiveClassifier(regressor).fit(X, problem.shares, groups=problem.groups)
        probabilities = model.predict_proba(new)[:, 1]
        accuracy = 100 * problem.accuracy(probabilities >= 0.5)
        rows.append(
            {
                "regressor": name,
                "accuracy": accuracy,
                "gain": accuracy - 100 * majority_rate(problem),
                "calibration_error": 100 * calibration_error(probabilities, problem.test_labels),
            }
        )
    return rows


def regressors_study(seed: int, repeats: int, n_groups: int) -> pd.DataFrame:
    """Return each regressor's accuracy, gain on the majority rate and calibration error."""
    groupings = ["random", "k-means"]
    cells = grid(seed=[seed], repeat=range(repeats), grouping=groupings, n_groups=[n_groups])
    return run_cells(regressors_cell, cells, label="regressors")
