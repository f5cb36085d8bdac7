"""Our own diagrams for the groups paper's Figures 1-4."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from uncoarsen.figures.theme import COLOURS, GREEN, GREY, INDIGO, INK, PURPLE, WINE, new_figure

_GROUP_STYLES = ((INDIGO, "o"), (GREEN, "s"), (PURPLE, "^"))
_WIDTH = 6.0


def _box(axes: Any, x: float, y: float, title: str, detail: str, edge: str) -> None:
    corner = (x - 0.39, y - 0.48)
    axes.add_patch(FancyBboxPatch(corner, 0.78, 0.96, "round,pad=0.02", fc=(edge, 0.12), ec=edge))
    axes.text(x, y + 0.28, title, ha="center", va="center", weight="bold", size=10)
    axes.text(x, y - 0.14, detail, ha="center", va="center", size=10, linespacing=1.4)


def _arrow(axes: Any, x: float, start: float, end: float) -> None:
    """Join the box at `x` to the one before it, from the height `start` to the height `end`."""
    style = {"arrowstyle": "-|>", "color": INK, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", (x - 0.41, end), (x - 0.59, start), arrowprops=style)


def inverse_calibration_diagram() -> Figure:
    """Draw both readings of inverse calibration, for the paper's Figure 1."""
    figure, axes = new_figure(height=2.7, width=_WIDTH)
    axes.set(xlim=(-0.47, 3.47), ylim=(-1.15, 1.15))
    axes.set_axis_off()
    hard, soft = WINE, COLOURS["inverse calibration"]
    _box(axes, 0, 0, "Release", "features $x_i$,\nshares $s_g$", GREY)
    _box(axes, 1, 0, "Invert", "scores\n$t_g = \\mathrm{logit}\\ s_g$", GREY)
    _box(axes, 2, 0.58, "Hard labels", "keep only\nthe sign of $t_g$", hard)
    _box(axes, 3, 0.58, "Classify", "fit any\nclassifier", hard)
    _box(axes, 2, -0.58, "Logit targets", "keep all\nof $t_g$", soft)
    _box(axes, 3, -0.58, "Regress", "fit any\nregressor", soft)
    _arrow(axes, 1, 0, 0)
    for y in (0.58, -0.58):
        _arrow(axes, 2, y / 3, y)
        _arrow(axes, 3, y, y)
    return figure


def transductive_diagram() -> Figure:
    """Draw the three stages of the transductive classifier, for the paper's Figure 2."""
    figure, axes = new_figure(height=1.7, width=_WIDTH)
    axes.set(xlim=(-0.47, 3.47), ylim=(-0.56, 0.82))
    axes.set_axis_off()
    _box(axes, 0, 0, "Release", "features $x_i$,\nshares $s_g$", GREY)
    stages = [
        ("Build pairs", "features in,\nshare $s_g$ out"),
        ("Regress", "any regressor,\n$f(x) \\approx s_g$"),
        ("Decide", "positive if\n$f(x) \\geq \\theta$"),
    ]
    for x, (title, detail) in enumerate(stages, 1):
        _box(axes, x, 0, title, detail, COLOURS["transductive"])
        _arrow(axes, x, 0, 0)
        axes.text(x, 0.6, f"Stage {x}", ha="center", size=10, color=INK)
    return figure


def strategy_diagram(strategy: str) -> Figure:
    """Draw how a strategy makes training pairs, for the paper's Figures 3 and 4."""
    rows = pd.DataFrame(
        {
            "x1": [0.5, 1.0, 1.9, 3.1, 1.4, 2.3, 3.0, 3.9, 2.0, 3.6, 4.3, 4.6],
            "x2": [1.0, 2.2, 0.5, 1.4, 3.4, 1.9, 3.0, 0.6, 4.2, 4.0, 2.2, 3.4],
            "group": list("AAAABBBBCCCC"),
            "share": [0.25] * 4 + [0.5] * 4 + [0.75] * 4,
        }
    )
    figure, (left, right) = new_figure(1, 2, height=2.9, width=_WIDTH, sharex=True, sharey=True)
    label = {"xytext": (7, 4), "textcoords": "offset points", "size": 9}
    for (name, part), (colour, marker) in zip(rows.groupby("group"), _GROUP_STYLES, strict=False):
        share, centre = part["share"].iloc[0], part[["x1", "x2"]].mean().to_numpy()
        style = {"color": colour, "marker": marker, "s": 45}
        left.scatter(part["x1"], part["x2"], label=f"group {name}: share {share:.2f}", **style)
        faded = strategy == "abstraction"
        right.scatter(part["x1"], part["x2"], alpha=0.25 if faded else 1, **style)
        for point in part[["x1", "x2"]].to_numpy():
            if faded:
                right.plot(*zip(point, centre, strict=True), color=colour, alpha=0.3, lw=1)
            else:
                right.annotate(f"{share:.2f}", point, **label)
        if faded:
            right.scatter(*centre, **{**style, "s": 130}, zorder=3)
            right.annotate(f"{share:.2f}", centre, weight="bold", **{**label, "xytext": (9, 5)})
    pairs = len(rows) if strategy == "concrete" else rows["group"].nunique()
    left.set(title="The release", xlabel="$x_1$", ylabel="$x_2$")
    right.set(title=f"{pairs} pairs, with their targets", xlabel="$x_1$")
    left.margins(0.14)
    right.margins(0.14)
    figure.legend(loc="outside upper center", ncols=3, columnspacing=0.6, handletextpad=0.1)
    return figure
