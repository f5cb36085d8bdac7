"""The same boundary between two clusters and through one cloud."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from uncoarsen.core.checks import check_integer
from uncoarsen.core.runner import grid, run_cells
from uncoarsen.core.seeds import derive_seed
from uncoarsen.groups.count.classifier import CountLikelihoodClassifier
from uncoarsen.groups.grouping import group_shares, random_groups
from uncoarsen.studies.counts.accuracy import fit_quietly

_TRAIN, _TEST, _FEATURES = 400, 1000, 8


def structure_cell(seed: int, repeat: int, shape: str, n_groups: int) -> dict[str, Any]:
    """Learn a boundary that favours no single feature, and score it on new rows."""
    state = derive_seed(seed, "structure", repeat, shape, n_groups)
    rng = np.random.default_rng(state)
    X = rng.normal(size=(_TRAIN + _TEST, _FEATURES))
    labels = (rng.random(len(X)) < expit(5 * X.sum(axis=1) / np.sqrt(_FEATURES))).astype(int)
    if shape == "two clusters":
        # At this distance the best possible accuracy is about that of the cloud.
        X = rng.normal(size=X.shape) + 1.25 * (2 * labels[:, None] - 1) / np.sqrt(_FEATURES)
    groups = random_groups(_TRAIN, n_groups, rng)
    model = CountLikelihoodClassifier(random_state=state)
    fit_quietly(model, X[:_TRAIN], group_shares(labels[:_TRAIN], groups), groups)
    return {"accuracy": model.score(X[_TRAIN:], labels[_TRAIN:])}


def structure_study(seed: int, repeats: int) -> pd.DataFrame:
    """Compare data that have clusters with data that have none."""
    repeat = range(check_integer(repeats, "side_repeats"))
    cells = grid(seed=[seed], repeat=repeat, shape=["two clusters", "one cloud"], n_groups=[5, 80])
    return run_cells(structure_cell, cells, label="structure")
