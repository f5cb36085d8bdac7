"""Our results beside the bands paper's, and one model beside another."""

from collections.abc import Sequence

import pandas as pd

from uncoarsen.bands.paper.design import READINGS
from uncoarsen.core.repeats import median_summary
from uncoarsen.studies.bands_paper.published import printed_table
from uncoarsen.studies.bands_paper.scores import ANY
from uncoarsen.studies.rules import interval

MEASURES = ("mse_out", "r2_out", "mse_in", "r2_in")


def printed_results(number: int) -> pd.DataFrame:
    """Return a printed table with our column names: fractions, ``share`` and ``"model 1"``.

    Each result is a column ``printed_NAME``, and as the paper prints it ``printed_NAME_text``.
    """
    table, text = printed_table(number), printed_table(number, as_text=True)
    keys = [name for name in ("dataset", "train_percent", "model") if name in table]
    out = table[keys].rename(columns={"train_percent": "share"})
    out = out.assign(share=out["share"] / 100, model="model " + out["model"].astype(str))
    for name in table.columns.difference([*keys, "rows"], sort=False):
        ours = f"printed_{name.removesuffix('_percent')}"
        out[ours] = table[name] / (100 if name.endswith("_percent") else 1)
        out[f"{ours}_text"] = text[name]
    return out


def beside_printed(
    results: pd.DataFrame, number: int, by: Sequence[str], measures: Sequence[str] = MEASURES
) -> pd.DataFrame:
    """Summarise repeats, and join the printed values of Table `number`.

    Each measure becomes its median ``NAME``, its 5th and 95th centiles ``NAME_low`` and
    ``NAME_high``, and the printed columns of `printed_results`, which are NaN where the paper has
    no such row.
    """
    keys = [*by, "model", "reading"]
    out = results.groupby(keys, sort=False).size().rename("repeats").reset_index()
    for name in measures:
        names = {"median": name, "low": f"{name}_low", "high": f"{name}_high"}
        out = out.merge(median_summary(results, keys, name).rename(columns=names), on=keys)
    printed = printed_results(number)
    return out.merge(printed, how="left", on=[key for key in keys if key in printed])


def printed_as_run(number: int) -> pd.DataFrame:
    """Return a printed table as if it were one repeat of our study, as written.

    An entry printed as a bound, such as ``>1``, takes the value of the bound.
    """
    printed = printed_results(number)
    run = printed[[name for name in printed if not name.startswith("printed_")]].copy()
    for text in printed.filter(like="_text"):
        name = text.removesuffix("_text")
        bound = printed[text].str.lstrip("<>").astype(float)
        run[name.removeprefix("printed_")] = printed[name].fillna(bound)
    densities = run["model"].isin(["model 2", "model 4"])
    return run.assign(reading=densities.map({True: READINGS[0], False: ANY}), repeat=0)


def under_readings(results: pd.DataFrame) -> pd.DataFrame:
    """Repeat the rows of the models without densities under each reading that was run."""
    readings = [reading for reading in READINGS if (results["reading"] == reading).any()]
    parts = [results[results["reading"].isin([ANY, r])].assign(reading=r) for r in readings]
    return pd.concat(parts, ignore_index=True) if parts else results


def side_by_side(results: pd.DataFrame, new: str, old: str, by: Sequence[str]) -> pd.DataFrame:
    """Join the rows of two models on the same split. The columns of `old` end in ``_old``."""
    rows = under_readings(results)
    first, second = (rows[rows["model"] == model] for model in (new, old))
    return first.merge(second, on=[*by, "reading", "repeat"], suffixes=("", "_old"))


def gains(results: pd.DataFrame, new: str, old: str, by: Sequence[str]) -> pd.DataFrame:
    """Compare two models split by split, under each reading.

    Returns
    -------
    DataFrame
        `by`, ``reading``, ``repeat`` and two measures: ``gain``, the share of the old model's
        out-of-sample MSE that the new one removes, and ``r2_gain``, the rise in out-of-sample R².
    """
    both = side_by_side(results, new, old, by)
    return both[[*by, "reading", "repeat"]].assign(
        gain=1 - both["mse_out"] / both["mse_out_old"],
        r2_gain=both["r2_out"] - both["r2_out_old"],
    )


def median_intervals(results: pd.DataFrame, by: Sequence[str], column: str) -> pd.DataFrame:
    """Return `by`, the median of `column`, and the ``low`` and ``high`` end of its 95% interval."""
    rows = [
        (*key, *interval(part[column], "median"))
        for key, part in results.groupby(list(by), sort=False)
    ]
    return pd.DataFrame(rows, columns=[*by, column, "low", "high"])


def gain_intervals(
    results: pd.DataFrame, new: str, old: str, by: Sequence[str], number: int | None = None
) -> pd.DataFrame:
    """Return the median ``gain`` of `new` in each setting and reading, with its interval.

    With the `number` of a printed table, that table's gain is ``printed_gain``.
    """
    ours = median_intervals(gains(results, new, old, by), [*by, "reading"], "gain")
    ours.insert(0, "pair", f"{new} against {old}")
    if number is None:
        return ours
    printed = gains(printed_as_run(number), new, old, by).rename(columns={"gain": "printed_gain"})
    return ours.merge(printed[[*by, "printed_gain"]], how="left")


def density_gains(results: pd.DataFrame, by: Sequence[str], number: int | None) -> pd.DataFrame:
    """Return `gain_intervals` of model 2 over model 1, and of model 4 over model 3."""
    pairs = [gain_intervals(results, f"model {k}", f"model {k - 1}", by, number) for k in (2, 4)]
    return pd.concat(pairs, ignore_index=True)


def over_all_rows(draws: pd.DataFrame) -> pd.DataFrame:
    """Set the medians of `toy_draw.draw_study`, a column for each edges, beside Table 1's."""
    printed = printed_as_run(1)
    whole = printed.eval("share * mse_in + (1 - share) * mse_out")
    ours = draws.pivot_table("mse_all", ["model", "share"], "edges", "median", sort=False)
    table = printed[["model", "share"]].assign(printed_mse_all=whole).merge(ours.reset_index())
    return table.sort_values(["model", "share"])
