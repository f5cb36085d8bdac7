"""Plots of the groups experiments. A summary has the columns ``mean``, ``low`` and ``high``."""

from collections.abc import Mapping
from itertools import product
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import special

from uncoarsen.core.arrays import Floats
from uncoarsen.figures.group_tables import METHOD_TITLES
from uncoarsen.figures.theme import (
    COLOURS,
    GREEN,
    GREY,
    INDIGO,
    INK,
    LIGHT,
    RED,
    SKY,
    WINE,
    colours,
    new_figure,
    shared_legend,
)
from uncoarsen.groups.paper.transductive import STRATEGIES

_MARKERS = "osD^v"
_WIDTH = 6.2  # Narrower than the page, so that the text stays legible on a phone
METHOD_COLOURS = {**COLOURS, "hard labels": WINE, "logit targets": COLOURS["inverse calibration"]}
_STYLES: dict[str, dict[str, Any]] = {
    "transductive": {"marker": "o", "lw": 2.6, "ms": 5.5},  # Wide, to show under the others
    "inverse calibration": {"marker": "x"},
    "hard labels": {"marker": "s"},
    "majority rate": {"ls": ":"},
    "supervised ceiling": {"ls": ":"},
}
_GUESSES: dict[str, dict[str, Any]] = {
    "members": {"label": "guessed from shares and features", "color": RED, "marker": "o"},
    "guessed": {"label": "guessed from the share alone", "color": SKY, "marker": "s"},
    "blind": {"label": "guessed without the release", "color": GREY, "ls": ":"},
    "disclosed": {"label": "disclosed outright", "color": INK, "marker": "^", "lw": 1},
}


def _line(axes: Any, part: pd.DataFrame, colour: str, label: str, **style: Any) -> None:
    style = {"ms": 3.5, "lw": 1.3, **style}
    axes.plot(part["n_groups"], part["mean"], color=colour, label=label, **style)


def _title(name: str, value: str) -> str:
    return f"{value} groups" if name == "grouping" else value


def _panels(rows: int, columns: int) -> tuple[Figure, Any]:
    """Return a grid of panels with common axes."""
    size = {"height": max(1.1 + 1.8 * rows, 3.2), "width": _WIDTH}
    return new_figure(rows, columns, sharex=True, sharey=True, squeeze=False, **size)


def _finish(axes: Any, counts: pd.Series, title: str, ylabel: str) -> None:
    ticks = sorted(set(counts))
    axes.set(xscale="log", xlabel="Number of groups", ylabel=ylabel)
    axes.set_xticks(ticks, [str(tick) for tick in ticks], size=8)
    axes.set_title(title, size=10)
    axes.minorticks_off()
    axes.grid(axis="y")
    axes.label_outer()


def guess_panels(results: pd.DataFrame, panel: str) -> Figure:
    """Plot how many members' labels each outsider gets right, against the number of groups."""
    parts = list(results.groupby(panel, sort=False))
    columns = min(len(parts), 2)
    figure, panels = _panels(len(parts) // columns, columns)
    for axes, (name, part) in zip(panels.flat, parts, strict=True):
        means = part.groupby("n_groups").mean(numeric_only=True)
        for column, style in _GUESSES.items():
            if column in means:
                axes.plot(means[column], ms=4, **style)
        _finish(axes, part["n_groups"], _title(panel, name), "Members' labels (%)")
    shared_legend(figure, columns=2)
    return figure


def accuracy_panels(curves: pd.DataFrame, row: str, column: str) -> Figure:
    """Plot accuracy against the number of groups, with a panel for each `row` and `column`.

    One of the two is ``strategy``. A line that has none, such as a yardstick, appears under both.
    """
    own = curves["strategy"].isin(STRATEGIES)
    lines = pd.concat([curves[own], *(curves[~own].assign(strategy=name) for name in STRATEGIES)])
    figure, panels = _panels(lines[row].nunique(), lines[column].nunique())
    places = product(lines[row].unique(), lines[column].unique())
    for axes, (first, second) in zip(panels.flat, places, strict=True):
        here = lines[(lines[row] == first) & (lines[column] == second)]
        for method, part in here.groupby("method", sort=False):
            label = METHOD_TITLES.get(method, method)
            _line(axes, part, METHOD_COLOURS[method], label, **_STYLES.get(method, {}))
        title = f"{_title(row, first)}, {_title(column, second)}"
        _finish(axes, curves["n_groups"], title, "Test accuracy (%)")
    shared_legend(figure, columns=3)
    return figure


def difference_panels(summary: pd.DataFrame, line: str, ylabel: str) -> Figure:
    """Plot a difference and its interval against the number of groups, for each ``strategy``."""
    figure, panels = _panels(1, len(STRATEGIES))
    palette = colours(summary[line]) | METHOD_COLOURS
    for axes, strategy in zip(panels.flat, STRATEGIES, strict=True):
        axes.axhline(0, color=INK, lw=0.8)
        parts = summary[summary["strategy"] == strategy].groupby(line, sort=False)
        for marker, (name, part) in zip(_MARKERS, parts, strict=False):
            ends = part["n_groups"], part["low"], part["high"]
            axes.fill_between(*ends, color=palette[name], alpha=0.13, lw=0)
            _line(axes, part, palette[name], name, marker=marker)
        _finish(axes, summary["n_groups"], strategy, ylabel)
    shared_legend(figure)
    return figure


def variant_panels(summary: pd.DataFrame, xlabel: str, panel: str) -> Figure:
    """Plot each ``variant``'s gain and interval, by `panel` and number of groups."""
    variants = list(summary["variant"].unique())
    parts = list(summary.groupby(panel, sort=False))
    figure, panels = new_figure(
        1,
        len(parts),
        height=1.4 + 0.45 * len(variants),
        width=_WIDTH,
        sharex=True,
        sharey=True,
        squeeze=False,
    )
    for axes, (title, here) in zip(panels.flat, parts, strict=True):
        axes.axvline(0, color=INK, lw=0.8)
        counts = list(here.groupby("n_groups"))
        for k, (count, part) in enumerate(counts):
            y = part["variant"].map(variants.index) + 0.22 * (k - (len(counts) - 1) / 2)
            colour = (INDIGO, GREEN, WINE)[k % 3]
            axes.hlines(y, part["low"], part["high"], color=colour, lw=1)
            axes.plot(part["mean"], y, _MARKERS[k % 5], color=colour, ms=4, label=f"{count} groups")
        axes.set_yticks(range(len(variants)), [fill(name, 17) for name in variants])
        axes.set(title=_title(panel, title), ylim=(len(variants) - 0.5, -0.5))
        axes.grid(axis="x")
    figure.supxlabel(xlabel, size=10)
    shared_legend(figure)
    return figure


def sigmoid_panels(rows: pd.DataFrame, A: float, B: float) -> Figure:
    """Draw labels against ``score`` with the fitted and the plain sigmoid, and then the logit."""
    figure, (left, right) = new_figure(1, 2, height=3.1, width=_WIDTH)
    scores = np.linspace(rows["score"].min(), rows["score"].max(), 200)
    left.plot(rows["score"], rows["label"], "|", color=GREY, ms=7, alpha=0.6)
    left.plot(scores, special.expit(A * scores - B), color=INK, label="fitted A and B")
    colour = COLOURS["inverse calibration"]
    left.plot(scores, special.expit(scores), "--", color=colour, label="A = 1, B = 0")
    bins = rows.groupby(pd.qcut(rows["score"].rank(method="first"), 5), observed=True).mean()
    left.plot(bins["score"], bins["label"], "o", color=INK, mfc="white", label="a fifth of rows")
    left.set(title="From score to probability", xlabel="Score $f(x)$", ylabel="Probability")
    figure.legend(loc="outside upper center", ncols=3)
    shares = special.expit(np.linspace(-5, 5, 200))
    right.plot(shares, special.logit(shares), "--", color=colour)
    right.set(title="From share to score", xlabel="Share $s$", ylabel="logit $s$")
    right.grid()
    return figure


def logit_panels(shares: Mapping[str, Floats]) -> Figure:
    """Mark each named release's shares, one a row, on the logit beside its tangent."""
    figure, panels = new_figure(
        1, len(shares), height=2.9, width=_WIDTH, sharey=True, squeeze=False
    )
    for axes, (name, own) in zip(panels.flat, shares.items(), strict=True):
        clip = 1 / len(own)
        curve, points = np.linspace(clip, 1 - clip, 400), np.unique(own)
        axes.plot(curve, special.logit(curve), color=LIGHT, label="logit")
        axes.plot([0, 1], [-2, 2], "--", color=COLOURS["transductive"], lw=1, label="straight line")
        style = {"color": COLOURS["inverse calibration"], "mec": INK, "mew": 0.4}
        axes.plot(points, special.logit(points.clip(clip, 1 - clip)), "o", label="a group", **style)
        axes.set(title=name, xlabel="Share", ylabel="Logit target")
        axes.label_outer()
    shared_legend(figure)
    return figure


def regressor_panels(x: Floats, y: Floats, fits: Mapping[str, tuple[Floats, Floats]]) -> Figure:
    """Draw each named fit over the data, and beneath it its blocks, which are columns."""
    figure, panels = new_figure(2, len(fits), height=3.9, width=_WIDTH, sharex=True, sharey="row")
    for (top, bottom), (name, (fit, blocks)) in zip(panels.T, fits.items(), strict=True):
        top.plot(x, y, ".", color=LIGHT)
        top.plot(x, fit, color=INK)
        top.set_title(name)
        bottom.plot(x, blocks, lw=0.9)
        bottom.set_xlabel("$x$")
    panels[0, 0].set_ylabel("Data and fit")
    panels[1, 0].set_ylabel("Building blocks")
    return figure
