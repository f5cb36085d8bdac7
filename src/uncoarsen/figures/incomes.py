"""The figures and table layouts of chapter 17."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter, PercentFormatter
from scipy.special import logit

from uncoarsen.figures.text import number
from uncoarsen.figures.theme import BLUE, GREY, INK, LIGHT, RED, new_figure, shared_legend


def staircases(bands: pd.DataFrame) -> Figure:
    """Draw the box in which the cumulative share must lie, for bands with ``low, high, share``."""
    figure, axes = new_figure()
    top, end = bands["share"].cumsum(), 1.25 * bands["low"].max()
    widths = np.minimum(bands["high"], end) - bands["low"]
    colours = np.where(np.isinf(bands["high"]), RED, LIGHT)
    axes.bar(
        bands["low"], bands["share"], widths, top - bands["share"], align="edge", color=colours
    )
    axes.plot(bands["high"][:-1], top[:-1], "o", color=INK, markersize=4)
    axes.axhline(0.5, color=GREY, linestyle=":", linewidth=1)
    axes.annotate("open band, with no end →", (end, 0.88), color=RED, ha="right", fontsize=9)
    axes.set(xlim=(0, end), ylim=(0, 1.02), xlabel="Income", ylabel="Share below")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def straightened(edges: np.ndarray, below: np.ndarray, median: float) -> Figure:
    """Plot the log odds of the shares `below` the inner edges, against those on a log scale."""
    figure, axes = new_figure(height=3.0)
    seen = (below > 1e-5) & (below < 1 - 1e-5)
    axes.plot(edges[seen], logit(below[seen]), "o-", color=INK, markersize=4, linewidth=1)
    axes.axhline(0, color=GREY, linestyle=":", linewidth=1)
    axes.plot(median, 0, "D", color=BLUE, label="median")
    axes.set(xscale="log", xlabel="Income", ylabel="Log odds of lying below")
    _plain_ticks(axes.xaxis)
    axes.legend()
    return figure


def _short(x: float, _: float) -> str:
    return f"{x / 1000:g}k" if x >= 1000 else f"{x:g}"


def _plain_ticks(axis: Axis, steps: tuple[int, ...] = (1, 2, 5)) -> None:
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(_short)
    axis.set_minor_formatter(NullFormatter())


def tails(variables: dict[str, np.ndarray]) -> Figure:
    """Plot the share above each of some sorted values, beside Pareto's line through two edges."""
    figure, panels = new_figure(2, 2, height=4.6, sharey=True)
    levels = np.array([0.3, 0.15])
    for axes, (title, values) in zip(panels.flat, variables.items(), strict=True):
        above, edges = np.geomspace(0.6, 0.002, 200), np.quantile(values, 1 - levels)
        real = np.quantile(values, 1 - above)
        line = edges[0] * (edges[1] / edges[0]) ** (np.log(above / levels[0]) / np.log(0.5))
        axes.plot(real, above, color=BLUE, label="the real values")
        axes.plot(line, above, color=RED, linestyle="--", label="Pareto's line")
        axes.plot(edges, levels, "o", color=INK, markersize=4, label="the last two edges")
        axes.set(xscale="log", yscale="log", title=title)
        _plain_ticks(axes.xaxis)
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    figure.supylabel("Share above", fontsize=10)
    shared_legend(figure)
    return figure


def lessons(
    exponents: pd.Series, excess: pd.Series, learned: Callable[..., np.ndarray], above: float
) -> Figure:
    """Plot open bands' mean `excess`, and what is `learned` for one with the share `above`."""
    figure, axes = new_figure()
    grid = np.geomspace(exponents.min(), exponents.max(), 200)
    tables = {
        "edge": 1.0,
        "edge_before": 2 ** (-1 / grid),
        "above": above,
        "above_before": 2 * above,
    }
    lower, middle, upper = learned(pd.DataFrame(tables)) - 1
    axes.fill_between(grid, lower, upper, color=BLUE, alpha=0.12, linewidth=0, label="95% interval")
    axes.scatter(exponents, excess, 6, GREY, alpha=0.5, linewidths=0, label="a table")
    axes.plot(grid, middle, color=BLUE, label="our line")
    axes.plot(
        grid[grid > 1], 1 / (grid[grid > 1] - 1), color=RED, linestyle="--", label="Pareto's law"
    )
    axes.set(xscale="log", yscale="log", ylim=(excess.min() / 1.5, 2 * excess.max()))
    axes.set(xlabel="Exponent at the last two edges", ylabel="True mean excess, over the edge")
    _plain_ticks(axes.xaxis)
    _plain_ticks(axes.yaxis, (1,))
    shared_legend(figure)
    return figure


def intervals(results: pd.DataFrame, truths: dict[str, np.ndarray]) -> Figure:
    """Draw each ``statistic``'s intervals by what each ``allows_for``, with lines at `truths`."""
    figure, panels = new_figure(1, 3, height=2.2, sharey=True)
    for at, (name, rows) in enumerate(results.groupby("statistic", sort=False)):
        axes, kinds = panels[at], rows["allows_for"].str.replace(" and ", " and\n")
        axes.hlines(kinds, rows["lower"], rows["upper"], color=BLUE, linewidth=2)
        axes.plot(rows["estimate"], kinds, "o", color=BLUE)
        for (whose, truth), colour, style in zip(
            truths.items(), (GREY, RED), (":", "--"), strict=True
        ):
            axes.axvline(truth[at], color=colour, linestyle=style, label=f"truth in {whose}")
        axes.set(title=str(name).capitalize(), ylim=(1.6, -0.6))
        axes.locator_params("x", nbins=3)
        axes.xaxis.set_major_formatter(_short)
    shared_legend(figure)
    return figure


def worked_view(worked: pd.DataFrame) -> pd.DataFrame:
    """Lay out one area's estimates, by hand and by the library."""
    text = worked.set_index(worked["statistic"].str.capitalize().rename("Statistic"))
    text = text[["by_hand", "estimate", "lower", "upper"]].map(number)
    return text.set_axis(["By hand", "Library", "Lower end", "Upper end"], axis=1)


def tails_view(scores: pd.DataFrame) -> pd.DataFrame:
    """Lay out the scores of open bands, with one row a variable and a last one for all."""
    wide = scores.pivot_table(["error", "covered"], "variable", "method", sort=False)
    wide.loc["Average"] = wide.mean()
    wide = wide.rename(columns={"error": "Error", "covered": "Holds"}).round(1)
    return wide.rename_axis(index="Variable", columns=[None, None])


def least(view: pd.DataFrame, heading: str) -> pd.DataFrame:
    """Mark each row's least entry under `heading`."""
    return view.eq(view[heading].min(axis=1), axis=0) & (
        view.columns.get_level_values(0) == heading
    )


def scores_view(scores: pd.DataFrame) -> pd.DataFrame:
    """Lay out the scores of areas, with one row a statistic."""
    wide = scores.pivot_table(["rmse", "covered", "width"], "statistic", "method", sort=False)
    columns = {
        "RMSE of midpoints": wide["rmse", "midpoint"],
        "RMSE of the library": wide["rmse", "summarize"],
        "Intervals hold": wide["covered", "summarize"],
        "Their usual width": wide["width", "summarize"],
    }
    return pd.DataFrame(columns).round(1).rename(index=str.capitalize).rename_axis("Statistic")
