"""Chapter 11's figures: likelihoods, the curve from scores to wages, errors and imputation."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.stats import norm

from uncoarsen.core.arrays import Floats
from uncoarsen.figures import theme

_MARKS = {
    "best paper model": (theme.ORANGE, "s"),
    "midpoints": (theme.GREY, "s"),
    "IntervalRegressor": (theme.COLOURS["IntervalRegressor"], "D"),
    "extra trees": (theme.PURPLE, "^"),
    "estimates": (theme.SKY, "D"),
    "BandRecovery": (theme.COLOURS["BandRecovery"], "o"),
    "pooled draws": (theme.COLOURS["BandRecovery"], "o"),
}


def contributions(mean: float, scale: float, value: float, low: float, high: float) -> Figure:
    """Draw what an exact, a banded and an open-ended row each give the likelihood."""
    figure, axes = theme.new_figure(1, 3, height=2.3, sharey=True)
    y = np.linspace(mean - 3.5 * scale, mean + 3.5 * scale, 400)
    curve, colour = norm.pdf(y, mean, scale), theme.COLOURS["IntervalRegressor"]
    titles = ("Exact: a height", "Banded: an area", "Open-ended: a tail")
    for ax, title in zip(axes, titles, strict=True):
        ax.plot(y, curve, color=theme.INK, linewidth=1.2)
        ax.set(title=title, xlabel="Value $y$", ylim=(0, 1.1 * curve.max()))
    axes[0].vlines(value, 0, norm.pdf(value, mean, scale), color=colour, linewidth=3)
    axes[1].fill_between(y, curve, where=(low <= y) & (y <= high), color=colour, alpha=0.6, lw=0)
    axes[2].fill_between(y, curve, where=y >= high, color=colour, alpha=0.6, lw=0)
    axes[0].set_ylabel("Density")
    return figure


def wage_curve(
    z_edges: Floats, edges: Floats, curve: Callable[[Floats], Floats], hidden: Floats
) -> Figure:
    """Draw the edges against their normal scores, their `curve`, and the `hidden` values."""
    figure, ax = theme.new_figure(height=3.3)
    z = np.linspace(-2.8, 2.8, 200)
    ax.plot(z, np.quantile(hidden, norm.cdf(z)), color=theme.LIGHT, lw=5, label="Hidden wages")
    inside = (z_edges[0] <= z) & (z <= z_edges[-1])
    colour = theme.COLOURS["BandRecovery"]
    ax.plot(z, np.where(inside, curve(z), np.nan), color=colour, label="Between the edges")
    ax.plot(z, np.where(inside, np.nan, curve(z)), "--", color=colour, label="Extended")
    ax.plot(z_edges, edges, "o", color=theme.INK, label="Edges")
    ax.set(xlabel="Normal score $z$", ylabel="Weekly wage in dollars", ylim=(0, None))
    ax.legend(loc="upper left")
    return figure


def _dots(ax: Axes, summary: pd.DataFrame, rows: pd.Series, hue: str, middle: str) -> None:
    """Draw a dot and a line for each `hue` that has a mark, side by side in each of `rows`."""
    labels, names = list(rows.unique()), [name for name in _MARKS if name in set(summary[hue])]
    for j, name in enumerate(names):
        (colour, marker), own = _MARKS[name], summary[hue] == name
        place = rows[own].map(labels.index).to_numpy(float) + 0.2 * (j - (len(names) - 1) / 2)
        ax.hlines(place, summary["low"][own], summary["high"][own], color=colour, linewidth=1.2)
        ax.plot(summary[middle][own], place, marker, ms=4, color=colour, label=name, clip_on=False)
    ax.set_yticks(range(len(labels)), labels, parse_math=False)
    ax.set_ylim(len(labels) - 0.5, -0.5)
    for row in range(0, len(labels), 2):
        ax.axhspan(row - 0.5, row + 0.5, color="#F3F3F3", lw=0, zorder=0)


def errors(summary: pd.DataFrame, titles: Mapping[str, str]) -> Figure:
    """Draw the MSE ``ratio`` with its ``low`` and ``high`` end, by share, data set and model."""
    limits = {name: summary[name].clip(0.125, 4) for name in ("ratio", "low", "high")}
    shares, height = summary.assign(**limits).groupby("share"), 1.4 + 0.45 * len(titles)
    figure, axes = theme.new_figure(1, len(shares), height=height, sharey=True, squeeze=False)
    for ax, (share, part) in zip(axes[0], shares, strict=True):
        _dots(ax, part, part["dataset"].map(titles), "model", "ratio")
        ax.axvline(1, color=theme.GREY, linewidth=1)
        ax.set(xscale="log", xlim=(0.125, 4), xlabel="MSE over the band mean's")
        ax.set_title(f"{100 * share:g}% exact rows")
        ax.set_xticks([0.125, 0.25, 0.5, 1, 2, 4], ["≤⅛", "¼", "½", "1", "2", "≥4"])
        ax.minorticks_off()
    theme.shared_legend(figure)
    return figure


def imputation(summary: pd.DataFrame) -> Figure:
    """Draw the ``median``, ``low`` and ``high`` relative error by quantity and method."""
    figure, ax = theme.new_figure(height=4.2)
    _dots(ax, summary, summary["quantity"], "method", "median")
    ax.axvline(0, color=theme.GREY, linewidth=1)
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_xlabel("Error, against what the survey's exact wages give")
    theme.shared_legend(figure)
    return figure
