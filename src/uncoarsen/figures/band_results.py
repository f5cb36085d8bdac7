"""Plots of Part I's repeated experiments."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator, PercentFormatter

from uncoarsen.figures.band_tables import READINGS, Titles, settings, share_text, variant_names
from uncoarsen.figures.theme import BLUE, COLOURS, GREEN, GREY, INK, RED, new_figure, shared_legend

_PRINTED = {"marker": "x", "color": INK, "s": 26, "linewidths": 1.2, "zorder": 4}
_MARKS = {"as_written": (RED, "o"), "band_aware": (BLUE, "s"), "sampled": (GREEN, "^")}
_TINY = 1e-12  # Stands in for a perfect fit on a logarithmic axis
_WILD = 10  # A factor beyond which only the direction of a change is of interest


def plain_log_axis(axis: Any, decades: float) -> None:
    """Label a logarithmic axis that spans `decades` with a few plain numbers."""
    ladders = {0.6: (1, 1.5, 2, 3, 5, 7), 1.5: (1, 2, 5), 2.2: (1, 3), np.inf: (1,)}
    steps = next(steps for most, steps in ladders.items() if decades < most)
    axis.set_major_locator(LogLocator(subs=steps, numticks=12 if decades < 4 else 4))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_locator(NullLocator())  # Drawing minor ticks is slow.


def _setting_names(table: pd.DataFrame, titles: Titles) -> pd.Series:
    words = settings(table, titles)
    units = {"Rows": " rows", "Exact": " exact"}
    first, *others = (words[name] + units.get(name, "") for name in words)
    return first.str.cat(others, sep=", ") if others else first


def error_panels(
    summary: pd.DataFrame, titles: Titles = None, floor: float | None = None
) -> Figure:
    """Plot each model's out-of-sample MSE, its spread and its printed value.

    Parameters
    ----------
    summary : DataFrame
        Rows of `comparisons.beside_printed`. Each setting gets a panel.
    titles : dict, optional
        The name to show for each data set.
    floor : float, optional
        The lowest possible MSE, drawn as a line. Without it, the line marks the band mean.
    """
    panels = dict(list(summary.groupby(_setting_names(summary, titles), sort=False)))
    columns = min(2, len(panels))
    rows, lines = -(-len(panels) // columns), max(map(len, panels.values()))
    height = 0.5 + rows * (0.7 + 0.19 * lines)
    figure, grid = new_figure(rows, columns, height=height, sharey=True, squeeze=False)
    for axes, (title, table) in zip(grid.flat, panels.items(), strict=False):
        place = np.arange(len(table))
        shades = table["model"].map(COLOURS)
        axes.hlines(place, table["mse_out_low"], table["mse_out_high"], colors=list(shades), lw=2)
        axes.scatter(table["mse_out"], place, c=list(shades), s=34, zorder=3)
        axes.plot([], [], "o-", color=GREY, label="ours: median, 5th to 95th centile")
        if table["printed_mse_out"].notna().any():
            axes.scatter(table["printed_mse_out"], place, label="printed", **_PRINTED)
        if floor is not None:
            axes.axvline(floor, color=COLOURS["oracle"], ls="--", lw=1, label="lowest possible")
        else:
            for error in table.loc[table["model"] == "band mean", "mse_out"]:
                axes.axvline(error, color=COLOURS["band mean"], ls="--", lw=1, label="band mean")
        # A few wild splits would otherwise squeeze every median into one corner.
        shown = table[["mse_out", "printed_mse_out"]]
        shown = shown.clip(lower=_TINY)
        low, high = np.nanmin(shown) / 1.5, np.nanmax(shown) * 1.7
        axes.set(xscale="log", xlim=(low, high))
        axes.set_title(title, parse_math=False)
        axes.set_yticks(place, variant_names(table))
        axes.set_ylim(lines - 0.4, -0.6)
        axes.grid(axis="y")
        plain_log_axis(axes.xaxis, np.log10(high / low))
    for axes in grid.flat[len(panels) :]:
        axes.set_visible(False)
    figure.supxlabel("Mean squared error on the banded rows (log scale)", fontsize=10)
    shared_legend(figure, 3)
    return figure


def _ratio_ticks(low: float, high: float) -> list[float]:
    """Return round ratios, at least one on each side of 1, far enough apart for their labels."""
    ticks, room = [1.0], np.log(high / low) / 6
    for side in ((0.9, 0.8, 0.7, 0.5, 0.3, 0.2, 0.1), (1.1, 1.2, 1.5, 2, 3, 5, 10)):
        last = 1.0
        for ratio in side:
            if (last == 1 or low <= ratio <= high) and abs(np.log(ratio / last)) >= room:
                ticks.append(last := ratio)
    return ticks


def gain_panels(gains: pd.DataFrame, titles: Titles = None) -> Figure:
    """Plot `comparisons.gain_intervals` as a change in MSE, with a panel for each ``pair``.

    A change of over tenfold is drawn at the panel's edge.
    """
    panels = gains.assign(setting=_setting_names(gains, titles)).groupby("pair", sort=False)
    names = list(panels.obj["setting"].unique())
    height = 1.5 + 0.32 * len(names)
    figure, grid = new_figure(1, len(panels), height=height, sharey=True, squeeze=False)
    for axes, (pair, table) in zip(grid.flat, panels, strict=True):
        ratios = 1 - table.reindex(columns=["gain", "low", "high", "printed_gain"])
        ratios, place = ratios.clip(1 / _WILD, _WILD), table["setting"].map(names.index)
        for step, (reading, (colour, marker)) in enumerate(_MARKS.items(), -1):
            own = table["reading"] == reading
            rows, y = ratios[own], place[own] + 0.24 * step
            axes.hlines(y, rows["high"], rows["low"], color=colour, lw=1.4)
            axes.plot(rows["gain"], y, marker, color=colour, ms=4, label=READINGS[reading])
        if ratios["printed_gain"].notna().any():
            axes.scatter(ratios["printed_gain"], place, label="printed", **_PRINTED)
        shown = ratios[["gain", "printed_gain"]]
        low, high = min(np.nanmin(shown), 0.9) / 1.2, max(np.nanmax(shown), 1.1) * 1.12
        ticks = _ratio_ticks(low, high)
        axes.axvline(1, color=INK, lw=0.8)
        axes.set(xscale="log", title=str(pair).capitalize())
        axes.set_xticks(
            ticks, [f"{t - 1:+.0%}".replace("-", "−") if t != 1 else "0" for t in ticks]
        )
        axes.minorticks_off()
        axes.set_yticks(range(len(names)), names, parse_math=False)
        axes.set(
            xlim=(min(low, min(ticks) / 1.05), max(high, max(ticks) * 1.05)),
            ylim=(len(names) - 0.5, -0.5),
        )
        for row in range(0, len(names), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#F3F3F3", lw=0, zorder=0)
    figure.supxlabel("Change in MSE on the banded rows (log scale; left is better)", fontsize=10)
    shared_legend(figure, 4)
    return figure


def against_band_mean(versus: pd.DataFrame) -> Figure:
    """Plot each data set's ``relative_mse`` against its ``rows_a_column``."""
    figure, axes = new_figure(height=3.5)
    parts = versus.groupby("title", sort=False)
    for (_, part), marker in zip(parts, "osD^vP", strict=False):
        axes.loglog(part["rows_a_column"], part["relative_mse"], marker=marker)
    for text in axes.legend(axes.lines, versus["title"].unique(), ncols=2).get_texts():
        text.set_parse_math(False)
    axes.axhline(1, color=COLOURS["band mean"], ls="--", lw=1)
    axes.axvline(1, color=GREY, ls=":", lw=1)
    axes.set_xlabel("Exact rows for each column of model 3 (log scale)")
    axes.set_ylabel("MSE of model 3 relative to\nthe band mean's (log scale)")
    # Labels lie closer on the upright axis, so it has room for twice as many.
    for axis, room in ((axes.xaxis, 1), (axes.yaxis, 2)):
        plain_log_axis(axis, float(np.ptp(np.log10(axis.get_view_interval()))) / room)
    return figure


def density_gaps(results: pd.DataFrame) -> Figure:
    """Plot the paper's Figure 1 from `toy.density_study`, and the same on log axes."""
    figure, grid = new_figure(2, 2, height=4.8, sharex="col")
    measures = {"mse": "MSE between\nthe densities", "jensen_shannon": "Jensen-Shannon\n(bits)"}
    table = results.assign(banded=1 - results["share"])
    for (left, right), (measure, label) in zip(grid, measures.items(), strict=True):
        for axes, x in ((left, "banded"), (right, "share")):
            options = {"estimator": "median", "errorbar": ("pi", 90), "marker": "o"}
            sns.lineplot(table, x=x, y=measure, color=BLUE, ax=axes, **options)
            axes.axvline(0.95 if x == "banded" else 0.05, color=GREY, ls=":", lw=1)
        left.set(xlabel="Banded rows", ylabel=label)
        left.xaxis.set_major_formatter(PercentFormatter(1))
        right.set(xscale="log", yscale="log", xlabel="Exact rows (log scale)", ylabel="")
        right.xaxis.set_major_formatter(FuncFormatter(lambda share, _: share_text(share)))
        right.minorticks_off()
    grid[0, 0].set_title("On the paper's axes")
    grid[0, 1].set_title("On logarithmic axes")
    return figure


def coverage_panels(summary: pd.DataFrame) -> Figure:
    """Plot each model's coverage by share, for both kinds of interval and as printed."""
    figure, grid = new_figure(2, 2, height=5.0, sharex=True, sharey=True)
    styles = {"new value": ("o-", "for a new value"), "mean": ("s--", "for the mean")}
    for axes, (model, table) in zip(grid.flat, summary.groupby("model"), strict=True):
        for kind, (style, label) in styles.items():
            rows = table[table["kind"] == kind]
            place, colour = np.arange(len(rows)), COLOURS[str(model)]
            axes.plot(place, rows["coverage"], style, color=colour, ms=4)
            ends = rows["coverage_low"], rows["coverage_high"]
            axes.fill_between(place, *ends, color=colour, alpha=0.2, lw=0)
            axes.plot([], [], style, color=GREY, ms=4, label=f"our interval {label}")
        axes.scatter(place, rows["printed_coverage"], label="printed", **_PRINTED)
        axes.axhline(0.95, color=GREY, lw=0.8, ls=":")
        axes.set_xticks(place, rows["share"].map(share_text))
        axes.set(title=str(model).capitalize(), ylim=(0, 1.03))
    figure.supylabel("True values covered", fontsize=10)
    grid[0, 0].yaxis.set_major_formatter(PercentFormatter(1))
    figure.supxlabel("Exact rows", fontsize=10)
    shared_legend(figure, 3)
    return figure
