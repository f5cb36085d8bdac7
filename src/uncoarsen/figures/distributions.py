"""Fitted distributions, drawn over the bands that they came from."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from uncoarsen.figures.theme import BLUE, LIGHT, RED, new_figure, shared_legend


def fitted_distributions(slices: pd.DataFrame, subject: str) -> Figure:
    """Draw each group's bands as bars, and its fitted density as a line.

    Parameters
    ----------
    slices : DataFrame
        Narrow slices of the bands: ``group``, ``band``, ``start``, ``end``, ``share`` and ``open``.
    subject : str
        What the values are.
    """
    groups = list(slices.groupby("group", sort=False))
    columns = min(3, 2 if len(groups) == 4 else len(groups))
    rows = -(-len(groups) // columns)
    figure, panels = new_figure(rows, columns, height=1.1 + 2 * rows, sharex=True, squeeze=False)
    for axes, (name, own) in zip(panels.flat, groups, strict=False):
        closed = own[~own["open"]].groupby("band")
        bars = closed.agg({"start": "min", "end": "max", "share": "sum"})
        widths = bars["end"] - bars["start"]
        heights = bars["share"] / widths
        style = {"align": "edge", "color": LIGHT, "edgecolor": "white", "linewidth": 0.6}
        axes.bar(bars["start"], heights, widths, label="the bands", **style)
        x, density = (own["start"] + own["end"]) / 2, own["share"] / (own["end"] - own["start"])
        axes.plot(x[~own["open"]], density[~own["open"]], color=BLUE, label="fitted")
        if own["open"].any():
            assumed = density.where(own["open"])
            axes.plot(x, assumed, color=RED, linestyle="--", label="assumed, in an open band")
        # A heap of exact values would flatten the rest.
        tallest = max(np.max(heights.to_numpy(), initial=0), density.quantile(0.9))
        axes.set(ylim=(0, 1.05 * min(density.max(), 2 * tallest) or 1), yticks=[])
        axes.set_title(
            textwrap.shorten(str(name), 96 // columns, placeholder="…"), parse_math=False
        )
        axes.xaxis.set_major_locator(MaxNLocator(4))
        if own["end"].max() >= 10_000:
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.tick_params(labelbottom=True)
    for axes in panels.flat[len(groups) :]:
        axes.remove()
    figure.supxlabel(subject, fontsize=10, parse_math=False)
    figure.supylabel("Density", fontsize=10)
    shared_legend(figure)
    return figure
