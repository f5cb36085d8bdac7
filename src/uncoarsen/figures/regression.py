"""The figures of chapter 19."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullLocator

from uncoarsen.figures.theme import BLUE, GREEN, GREY, INDIGO, INK, LIGHT, ORANGE, new_figure

_COLOURS = {"exact values": INK, "midpoints": ORANGE, "interval regression": INDIGO}
_COLOURS |= {"regress": GREEN}
TERMS = {"educ": "Schooling", "exper": "Experience", "I(exper ** 2)": "Experience squared"}


def inside_bands(people: pd.DataFrame, edges: np.ndarray, middles: np.ndarray) -> Figure:
    """Plot each band's own line of log ``income`` on ``educ``, beside its midpoint."""
    figure, axes = new_figure(height=3.8)
    span = np.array([people["educ"].min(), people["educ"].max()])
    for edge in edges[1:-1]:
        axes.axhline(edge, color=LIGHT, linewidth=1)
    for code, rows in people.groupby("band"):
        x, y = rows["educ"] - rows["educ"].mean(), np.log(rows["income"])
        line = y.mean() + (x @ y) / (x @ x or 1) * (span - rows["educ"].mean())
        (true,) = axes.plot(span, np.exp(line), color=BLUE)
        (flat,) = axes.plot(span, [middles[code]] * 2, "--", color=ORANGE)
    axes.set(yscale="log", xlabel="Years of schooling", ylabel="Income", yticks=edges[1:-1])
    axes.yaxis.set(major_formatter=EngFormatter(sep=""), minor_locator=NullLocator())
    axes.grid(False)
    names = ["line through the band's exact values", "midpoint"]
    figure.legend([true, flat], names, loc="outside upper center", ncols=2)
    return figure


def intervals(found: pd.DataFrame) -> Figure:
    """Plot each ``method``'s interval for one slope, with a line at the first one's estimate."""
    figure, axes = new_figure(height=2.4)
    for place, row in enumerate(found.itertuples()):
        colour = _COLOURS.get(row.method, GREY)
        axes.plot([row.lower, row.upper], [place] * 2, color=colour)
        axes.plot(row.estimate, place, "o", color=colour)
    axes.axvline(found["estimate"].iloc[0], color=GREY, linestyle=":", linewidth=1)
    axes.set_yticks(range(len(found)), found["method"])
    axes.set(ylim=(len(found) - 0.5, -0.5), xlabel="Slope of log income on years of schooling")
    return figure


def samples(found: pd.DataFrame) -> Figure:
    """Plot every sample's estimate by each ``method``, with a panel for each ``term``."""
    figure, panels = new_figure(1, len(TERMS), height=2.6, sharey=True)
    for axes, (term, title) in zip(panels, TERMS.items(), strict=True):
        rows = found[found["term"] == term]
        place, methods = pd.factorize(rows["method"])
        heights = place + 0.5 * (rows["repeat"] + 0.5) / rows["repeat"].nunique() - 0.25
        ratio = rows["estimate"] / rows["truth"]
        axes.scatter(ratio, heights, s=10, color=rows["method"].map(_COLOURS))
        axes.axvline(1, color=GREY, linestyle=":", linewidth=1)
        axes.set_yticks(range(len(methods)), methods)
        axes.set(title=title, ylim=(len(methods) - 0.5, -0.5))
    figure.supxlabel("Estimate, over the slope in the whole file", fontsize="medium")
    return figure
