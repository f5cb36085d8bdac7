"""Chapter 11: each model's error as a ratio to another's, split by split and overall."""

import pandas as pd

from uncoarsen.studies.bands_paper.comparisons import median_intervals

OURS, PAPER, BEST = "BandRecovery", "best paper model", "best rival of each case"
_CASE = ["dataset", "share"]


def _best(errors: pd.DataFrame) -> pd.Series:
    """Return the errors of the column with the lowest median, case by case."""
    cases = errors.groupby(_CASE, sort=False)
    return pd.concat([case[case.median().idxmin()] for _, case in cases])


def split_errors(results: pd.DataFrame) -> pd.DataFrame:
    """Return the MSEs, one row a data set, share and repeat, and one column a model.

    Of the paper's models it keeps model 4 as written, and in each data set and share the one with
    the lowest median.
    """
    keys, scored = [*_CASE, "repeat"], results.dropna(subset="mse")
    papers = scored["model"].str.startswith("model ")
    each = scored[papers].pivot_table("mse", keys, ["model", "reading"], sort=False)
    others = scored[~papers].pivot_table("mse", keys, "model", sort=False)
    return others.assign(**{"model 4": each["model 4", "as_written"], PAPER: _best(each)})


def relative_to(errors: pd.DataFrame, yardstick: str) -> pd.DataFrame:
    """Return each model's median ``ratio`` to `yardstick` in each case, with its interval."""
    ratios = errors.div(errors[yardstick], axis=0).drop(columns=yardstick)
    tidy = ratios.melt(var_name="model", value_name="ratio", ignore_index=False).reset_index()
    return median_intervals(tidy, [*_CASE, "model"], "ratio")


def overall_ratios(errors: pd.DataFrame) -> pd.DataFrame:
    """Compare `BandRecovery` with each ``rival``, from the weakest to the strongest.

    A case is one data set at one share, and its ratio is the median over its splits. ``median``
    is that of the middle case, which one great win cannot move, and ``worst`` that of the worst.
    """
    ratios = errors.drop(columns=OURS).rdiv(errors[OURS], axis=0)
    cases = ratios.groupby(_CASE).median()
    cases[BEST] = cases.max(axis=1)
    table = {"median": cases.median(), "worst": cases.max(), "wins": (cases < 1).sum()}
    found = pd.DataFrame(table).assign(cases=len(cases)).sort_values("median", kind="stable")
    return found.rename_axis("rival").reset_index()
