"""Summaries of the groups experiments. Accuracies and differences are in percentage points."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from uncoarsen.core.repeats import mean_summary
from uncoarsen.datasets.bundled import load
from uncoarsen.datasets.moons import two_moons
from uncoarsen.groups.tuning.grids import parameter_grid
from uncoarsen.studies.groups_paper.accuracy import HARD_LABELS, MEAN_KERNEL
from uncoarsen.studies.groups_paper.checks import FUNCTIONS
from uncoarsen.studies.groups_paper.data import DATASETS, TITLES, group_problem

# The two readings of the paper's baseline, the closer one first, and their methods in the results.
BASELINES = {"hard labels": HARD_LABELS, "logit targets": "inverse calibration"}
_CELL = ["dataset", "repeat", "grouping", "n_groups"]


def over_repeats(frame: pd.DataFrame, by: Sequence[str], value: str) -> pd.DataFrame:
    """Average `value` within each repeat, then summarise the repeats for each level of `by`.

    Rows of one repeat share their splits, so only whole repeats are independent.
    """
    means = frame.groupby([*by, "repeat"], sort=False)[value].mean().reset_index()
    return mean_summary(means, by, value)


def in_points(results: pd.DataFrame) -> pd.DataFrame:
    """Return an accuracy study in percentage points, with the cost of the fixed threshold."""
    shares = ["accuracy", "accuracy_at_prevalence", "majority", "ceiling", "members", "blind"]
    out = results.assign(**{name: 100 * results[name] for name in shares if name in results})
    return out.assign(threshold_cost=out["accuracy_at_prevalence"] - out["accuracy"])


def paired(results: pd.DataFrame, baseline: str = "inverse calibration") -> pd.DataFrame:
    """Set the transductive method beside one `baseline`, on the groups that both were run on.

    ``inverse_calibration`` is the baseline's accuracy, and ``difference`` the transductive gain.
    """
    keys = _CELL if baseline == MEAN_KERNEL else [*_CELL, "strategy", "regressor"]
    own, rival = (results[results["method"] == name] for name in ("transductive", baseline))
    pairs = own[[*_CELL, "strategy", "regressor", "majority", "ceiling"]].assign(
        transductive=own["accuracy"]
    )
    pairs = pairs.merge(rival[keys].assign(inverse_calibration=rival["accuracy"]), on=keys)
    return pairs.assign(difference=pairs["transductive"] - pairs["inverse_calibration"])


def mean_gains(results: pd.DataFrame, by: Sequence[str], *, kernel: bool = False) -> pd.DataFrame:
    """Summarise the transductive gain over each ``reading`` of the baseline, by `by`.

    `kernel` adds the gain over the group-mean kernel.
    """
    rivals = BASELINES | ({MEAN_KERNEL: MEAN_KERNEL} if kernel else {})
    parts = [paired(results, method).assign(reading=name) for name, method in rivals.items()]
    return over_repeats(pd.concat(parts, ignore_index=True), ["reading", *by], "difference")


def sensitivity(checks: pd.DataFrame) -> pd.DataFrame:
    """Return each ``repeat``'s ``gap`` between the best and the worst calibration function.

    The other repeats say which two those are, or noise alone would open a gap.
    """
    smooth = checks[checks["variant"].isin(FUNCTIONS)]
    means = smooth.groupby(["repeat", "variant"])["gain"].mean().unstack()
    others = (means.sum() - means).to_numpy()
    rows, own = np.arange(len(means)), means.to_numpy()
    gaps = own[rows, others.argmax(axis=1)] - own[rows, others.argmin(axis=1)] if len(rows) else []
    return pd.DataFrame({"repeat": means.index, "gap": gaps})


def accuracy_curves(results: pd.DataFrame) -> pd.DataFrame:
    """Summarise each method and strategy, averaged over regressors, and the two yardsticks."""
    cells = results.drop_duplicates(_CELL)
    yardsticks = [
        cells.assign(method=name, strategy="none", accuracy=cells[column])
        for name, column in (("majority rate", "majority"), ("supervised ceiling", "ceiling"))
    ]
    by = ["dataset", "grouping", "strategy", "method", "n_groups"]
    return over_repeats(pd.concat([results, *yardsticks]), by, "accuracy").replace(
        {"dataset": TITLES}
    )


def accuracy_table(results: pd.DataFrame, dataset: str) -> pd.DataFrame:
    """Return one data set's mean accuracy and its standard deviation, as in Tables 3-7."""
    rows = results[(results["dataset"] == dataset) & (results["method"] != MEAN_KERNEL)]
    by = ["dataset", "grouping", "strategy", "n_groups", "regressor", "method"]
    return mean_summary(rows, by, "accuracy")[[*by, "mean", "sd", "n"]]


def dataset_table() -> pd.DataFrame:
    """Describe the five data sets, as in Table 1."""
    rows = []
    for name in DATASETS:
        X, labels = two_moons(random_state=0) if name == "moons" else (load(name).X, load(name).y)
        split = group_problem(name, 2)
        rows.append(
            {
                "data set": TITLES[name],
                "rows": len(X),
                "features": X.shape[1],
                "positive (%)": 100 * float(labels.mean()),
                "missing cells": int(X.isna().sum().sum()),
                "training rows": len(split.X_train),
                "test rows": len(split.X_test),
            }
        )
    return pd.DataFrame(rows)


def grid_table(results: pd.DataFrame) -> pd.DataFrame:
    """Return each parameter's values, and how often tuning chose an end of them, as in Table 2."""
    rows, tuned = [], results[results["settings_tried"].notna()]
    for (regressor, strategy), part in tuned.groupby(["regressor", "strategy"], sort=False):
        for name, axis in parameter_grid(regressor, strategy, part["grid"].iloc[0]).items():
            # One rule is the fewest there can be, so no longer axis could pass it.
            ends = [v for v in (axis.values[0], axis.values[-1]) if (name, v) != ("n_rules", 1)]
            rows.append(
                {
                    "regressor": regressor,
                    "strategy": strategy,
                    "parameter": name,
                    "always_tried": ", ".join(f"{value:g}" for value in axis.start),
                    "lowest": axis.values[0],
                    "highest": axis.values[-1],
                    "settings_tried": part["settings_tried"].mean(),
                    "at_an_end": part[name].isin(ends).mean(),
                }
            )
    return pd.DataFrame(rows)
