"""Layouts of the groups paper's tables."""

from typing import Any

import pandas as pd

from uncoarsen.figures.text import percent, plus_minus

REGRESSOR_TITLES = {"svr": "SVR", "tsk": "L2-TSK", "rbf": "RBF network"}
METHOD_TITLES = {
    "transductive": "transductive",
    "hard labels": "hard labels",
    "inverse calibration": "logit targets",
}


def accuracy_layout(table: pd.DataFrame) -> dict[str, Any]:
    """Return the `view` and `bold` of one of Tables 3-7: mean ± SD, each row's best in bold."""
    cells = table.assign(
        Setting=table["grouping"] + ",\n" + table["strategy"],
        Model=table["regressor"].replace(REGRESSOR_TITLES).str.removesuffix(" network"),
        Groups=table["n_groups"],
        text=list(map(plus_minus, table["mean"], table["sd"])),
    )
    methods = [name for name in METHOD_TITLES if name in set(table["method"])]
    text, means = (
        cells.pivot(index=["Setting", "Model", "Groups"], columns="method", values=value)[methods]
        .rename(columns=lambda name: METHOD_TITLES[name].capitalize())
        .sort_index(ascending=[False, False, True])
        for value in ("text", "mean")
    )
    shown = means.map(lambda mean: float(f"{mean:.1f}"))
    return {"view": text, "bold": shown.eq(shown.max(axis=1), axis=0).to_numpy()}


def grid_layout(table: pd.DataFrame, *, wide: bool) -> pd.DataFrame:
    """Return Table 2 as shown. Only a wide grid reaches past the values that are always tried."""
    view = pd.DataFrame(
        {
            "Model": (
                table["regressor"].replace(REGRESSOR_TITLES) + ", " + table["strategy"]
            ).str.removesuffix(", groups"),
            "Parameter": table["parameter"],
            "Always tried": table["always_tried"],
        }
    )
    if wide:
        ends = zip(table["lowest"], table["highest"], strict=True)
        view["Full range"] = [f"{low:.2g} to {high:g}" for low, high in ends]
        view["At an end"] = table["at_an_end"].map(percent)
    return view


def regressors_layout(scores: pd.DataFrame) -> pd.DataFrame:
    """Return each regressor's accuracy and calibration error, under each kind of group."""
    columns = {}
    for kind, rows in scores.groupby("grouping", sort=False):
        each = rows.groupby("regressor", sort=False)
        accuracy = each["accuracy"].apply(lambda own: plus_minus(own.mean(), own.std(), 0))
        columns[f"{kind} groups", "Accuracy\n(%)"] = accuracy
        error = each["calibration_error"].mean().map("{:.0f}".format)
        columns[f"{kind} groups", "Calibration\nerror (points)"] = error
    return pd.DataFrame(columns).rename_axis("Regressor")


def with_interval(row: pd.Series) -> str:
    """Write a summary's ``mean`` with its interval, as ``'1.2 (0.3 to 2.1)'``."""
    mean, low, high = (f"{row[name]:z.1f}".replace("-", "−") for name in ("mean", "low", "high"))
    return mean if pd.isna(row["low"]) else f"{mean} ({low} to {high})"


def gains_layout(summary: pd.DataFrame, row: str) -> pd.DataFrame:
    """Return the gain over each ``reading`` of the baseline, with one line for each `row`."""
    cells = summary.assign(text=summary.apply(with_interval, axis=1))
    view = cells.pivot_table("text", row, "reading", aggfunc="first", sort=False)
    return view.rename(columns="Over\n{}".format).rename_axis(index=row.capitalize(), columns=None)
