"""The plots and tables of chapter 13: risk and usefulness. Error bars are one standard error."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from uncoarsen.core.repeats import mean_summary
from uncoarsen.figures.audit import GUESSERS, as_counts, as_percent, as_points
from uncoarsen.figures.text import percent, plus_minus
from uncoarsen.figures.theme import (
    COLOURS,
    GREEN,
    GREY,
    INDIGO,
    INK,
    LIGHT,
    ORANGE,
    PURPLE,
    new_figure,
    shared_legend,
)

_PALETTE = [INDIGO, ORANGE, GREEN]
_MARKERS = ["o", "s", "^"]
_RISK = "Risk (points)"
_SCALES = {"kept_log_wage": "log wage", "kept_wage": "wage"}
_DATA = {"california": "House values", "cps_wages": "Wages"}
_WIDTH = 6.0  # two panels stay legible on a phone


def _lines(
    axes: Any, results: pd.DataFrame, x: str, y: str, hue: str, palette: list[str] = _PALETTE
) -> None:
    kinds = results[hue].nunique()
    sns.lineplot(
        results,
        x=x,
        y=y,
        hue=hue,
        style=hue,
        palette=palette[:kinds],
        markers=_MARKERS[:kinds],
        dashes=False,
        errorbar="se",
        err_style="bars",
        ax=axes,
    )


def _ticks_at(axes: Any, values: pd.Series) -> None:
    as_counts(axes)
    axes.set_xticks(sorted(values.unique()))


def averaged(results: pd.DataFrame, by: list[str], columns: list[str]) -> pd.DataFrame:
    """Average `columns` over the repeats, and add the risk's standard error."""
    means = results.groupby(by, sort=False)[columns].mean().reset_index()
    return means.assign(se=mean_summary(results, by, "risk")["se"])


def edges_view(releases: pd.DataFrame) -> pd.DataFrame:
    """Lay out the risk and usefulness of each release."""
    view = releases[["edges", "n_bands"]].set_axis(["Edges", "Bands"], axis=1)
    view["Risk (points)"] = [plus_minus(100 * r.risk, 100 * r.se) for r in releases.itertuples()]
    shares = releases[["kept_log_wage", "kept_wage", "largest_band"]]
    view[["Kept, log wage", "Kept, wage", "Largest band"]] = shares.map(percent)
    return view


def densities_view(results: pd.DataFrame) -> pd.DataFrame:
    """Set the two densities side by side, for each data set and size of sample."""
    rows = []
    for (name, size), part in results.groupby(["dataset", "exact_rows"]):
        guessed, ratio = (
            part.pivot(index="repeat", columns="density", values=v)
            for v in ("guessed", "mse_ratio")
        )
        gain, kinds = 100 * (guessed["mixture"] - guessed["normal"]), ("normal", "mixture")
        rows.append(
            {("", "Data"): _DATA[name], ("", "Exact rows"): size}
            | {("Guessed right", kind): percent(guessed[kind].mean(), 1) for kind in kinds}
            | {("Guessed right", "gain (points)"): plus_minus(gain.mean(), gain.sem())}
            | {("MSE over model 3's", kind): f"{ratio[kind].median():.2f}" for kind in kinds}
        )
    frame = pd.DataFrame(rows)
    return frame.set_axis(pd.MultiIndex.from_tuples(frame.columns), axis=1)


def guess_windows(
    wages: np.ndarray, edges: np.ndarray, blind: float, aimed: np.ndarray, tolerance: float
) -> Figure:
    """Shade the wages that one guess catches, and those that one guess a band catches."""
    figure, panels = new_figure(2, 1, width=_WIDTH, height=3.8, sharex=True, sharey=True)
    bins = np.geomspace(50, 3000, 130)
    for axes, guesses, label in zip(
        panels, ([blind], aimed), ("without the release", "with the release"), strict=True
    ):
        caught = (abs(np.array(guesses)[:, None] - wages) <= tolerance * wages).any(axis=0)
        parts, colours = [wages[caught], wages[~caught]], [COLOURS[label], LIGHT]
        axes.hist(parts, bins, stacked=True, color=colours, histtype="stepfilled", linewidth=0)
        axes.set(title=label.capitalize(), ylabel="Workers")
    for edge in edges[1:-1]:
        panels[1].axvline(edge, color=INK, linestyle="--", linewidth=0.8)
    as_counts(panels[1])
    panels[1].set_xlabel("Weekly wage (dollars, log scale)")
    return figure


def three_guessers(results: pd.DataFrame) -> Figure:
    """Plot each guesser's share right against the exact rows, in one panel a number of bands."""
    figure, panels = new_figure(
        1, results["n_bands"].nunique(), width=_WIDTH, height=3, sharey=True, squeeze=False
    )
    for axes, (n_bands, part) in zip(panels[0], results.groupby("n_bands"), strict=True):
        sizes = [f"{size:,}" for size in part["exact_rows"]]
        for (column, label), marker in zip(reversed(GUESSERS.items()), _MARKERS, strict=True):
            style = {"color": COLOURS[label], "marker": marker, "label": label, "err_style": "bars"}
            sns.lineplot(x=sizes, y=part[column].to_numpy(), errorbar="se", ax=axes, **style)
        axes.set(title=f"{n_bands} bands", xlabel="Exact rows known", ylabel="Wages guessed right")
        as_percent(axes.yaxis)
    panels[0, 0].set_ylim(0, None)
    shared_legend(figure)
    return figure


def edges_tradeoff(results: pd.DataFrame) -> Figure:
    """Plot risk against two kinds of usefulness."""
    figure, panels = new_figure(1, 2, width=_WIDTH, height=3.2, sharey=True)
    for axes, (kept, name) in zip(panels, _SCALES.items(), strict=True):
        means = results.groupby(["edges", "n_bands"])[kept].transform("mean")
        _lines(axes, results.assign(kept=means), "kept", "risk", "edges")
        axes.set(xlabel=f"Variance of {name} kept", ylabel=_RISK, xlim=(0, 1.04))
        as_percent(axes.xaxis)
        axes.set_xticks([0, 0.5, 1])
    as_points(panels[0].yaxis)
    shared_legend(figure)
    return figure


def top_coding(results: pd.DataFrame, top_share: float) -> Figure:
    """Plot the risk and the variance kept as more of the top is pooled."""
    figure, (left, right) = new_figure(1, 2, width=_WIDTH, height=3.1)
    pooled = results.assign(pooled=[f"{share:.0%}" for share in results["top_coded"]])
    panels = (
        (left, {"risk_all": "all workers", "risk_top": f"best-paid {top_share:.0%}"}, _PALETTE),
        (right, _SCALES, [GREEN, PURPLE]),
    )
    for axes, names, palette in panels:
        long = pooled.rename(columns=names).melt("pooled", list(names.values()))
        _lines(axes, long, "pooled", "value", "variable", palette)
        axes.set(xlabel="Workers above the cap")
        axes.legend(loc="lower left")
    left.set_ylabel(_RISK)
    right.set(ylabel="Variance kept", ylim=(0, 1.03))
    as_points(left.yaxis)
    as_percent(right.yaxis)
    return figure


def band_densities(values: np.ndarray, points: np.ndarray, curves: Sequence[np.ndarray]) -> Figure:
    """Draw a normal and a mixture over one band's histogram."""
    figure, axes = new_figure(width=_WIDTH, height=2.8)
    axes.hist(values, 60, density=True, color=LIGHT, label="all wages in the band")
    for curve, label, colour in zip(curves, ("normal", "mixture"), (PURPLE, INDIGO), strict=True):
        axes.plot(points, curve, color=colour, label=label, linewidth=2)
    axes.set(xlabel="Weekly wage (dollars)", ylabel="Density")
    shared_legend(figure)
    return figure


def group_risks(results: pd.DataFrame) -> Figure:
    """Plot risk and outright disclosure against the size of groups."""
    figure, panels = new_figure(1, 2, width=_WIDTH, height=3.2)
    sized = results.assign(size=(results["voters"] / results["n_groups"]).round())
    for axes, (column, label) in zip(
        panels, {"risk": _RISK, "disclosed": "Disclosed outright"}.items(), strict=True
    ):
        _lines(axes, sized, "size", column, "grouping")
        _ticks_at(axes, sized["size"])
        axes.set(xlabel="Mean group size", ylabel=label)
    as_points(panels[0].yaxis)
    as_percent(panels[1].yaxis)
    shared_legend(figure)
    return figure


def privacy_tradeoff(results: pd.DataFrame) -> Figure:
    """Plot the private mechanisms' risk against their budget and against their error."""
    figure, (left, right) = new_figure(1, 2, width=_WIDTH, height=3.3, sharey=True)
    exact = results["release"] == "exact counts"
    private, reference = results[~exact], results.loc[exact, "risk"].mean()
    _lines(left, private, "epsilon", "risk", "release")
    budgets = np.geomspace(private["epsilon"].min(), private["epsilon"].max())
    left.plot(budgets, np.tanh(budgets / 2) / 2, ":", color=INK, label="guaranteed bound")
    _ticks_at(left, private["epsilon"])
    means = private.groupby(["release", "epsilon"])["share_error"].transform("mean")
    _lines(right, private.assign(error=100 * means), "error", "risk", "release")
    as_counts(right)
    for axes in (left, right):
        axes.axhline(reference, color=GREY, linestyle="--", linewidth=1, label="exact counts")
    left.set(xlabel=r"Privacy budget $\epsilon$", ylabel=_RISK)
    right.set_xlabel("Error in a share (points)")
    as_points(left.yaxis)
    shared_legend(figure, columns=2)
    return figure
