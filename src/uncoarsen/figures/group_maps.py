"""Pictures of rows with two features: their labels, groups, shares and decision boundaries."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from uncoarsen.figures.theme import BLUE, COLOURS, INK, new_figure, shared_legend

_CLASSES = ((0, "negative", "o"), (1, "positive", "^"))
_SHARES = LinearSegmentedColormap.from_list("shares", [BLUE, "#D4D4D4", COLOURS["positive"]])


def _draw_labels(axes: Any, rows: pd.DataFrame, size: float) -> None:
    for label, name, marker in _CLASSES:
        part = rows[rows["label"] == label]
        axes.scatter(part["x1"], part["x2"], size, COLOURS[name], marker=marker, lw=0, label=name)


def _maps(count: int, columns: int) -> tuple[Figure, Any]:
    """Return a grid of `count` panels over the two features."""
    lines = count // columns
    size = {"height": 0.6 + 1.7 * lines, "width": 1.6 + 2.1 * columns}
    figure, panels = new_figure(lines, columns, sharex=True, sharey=True, squeeze=False, **size)
    for axes in panels.flat:
        axes.set(xlabel="$x_1$", ylabel="$x_2$")
        axes.label_outer()
    return figure, panels


def labelled_rows(rows: pd.DataFrame) -> Figure:
    """Draw ``x1`` against ``x2``, marked by ``label``."""
    figure, axes = new_figure(height=3.2, width=5.4)
    _draw_labels(axes, rows, 16)
    axes.set(xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
    axes.legend(markerscale=1.6, loc="upper right")
    return figure


def share_maps(problems: Mapping[str, Any]) -> Figure:
    """Colour each named problem's training rows by their share, and ring one group's members."""
    figure, panels = _maps(len(problems), 1)
    for axes, (name, problem) in zip(panels.flat, problems.items(), strict=True):
        X = problem.X_train.to_numpy()
        dots = axes.scatter(*X.T, 13, problem.shares, cmap=_SHARES, vmin=0, vmax=1, lw=0)
        one = X[problem.groups == problem.groups[0]]
        axes.scatter(*one.T, 20, facecolors="none", edgecolors=INK, lw=0.6)
        axes.set_title(name, size=9.5)
    figure.colorbar(
        dots, ax=panels, label="Share of the row's group", aspect=15 * len(panels), pad=0.02
    )
    return figure


def boundary_maps(models: Mapping[str, Any], rows: pd.DataFrame) -> Figure:
    """Shade where each named, fitted model says positive, under `rows` marked by ``label``."""
    figure, panels = _maps(len(models), 2)
    x1, x2 = (np.linspace(rows[x].min() - 0.2, rows[x].max() + 0.2, 50) for x in ("x1", "x2"))
    points = pd.DataFrame({"x1": np.tile(x1, 50), "x2": np.repeat(x2, 50)})
    for axes, (name, model) in zip(panels.flat, models.items(), strict=True):
        scores = model.decision_function(points).reshape(50, 50)
        lattice, reach = (x1, x2, scores), 1 + np.abs(scores).max()
        shades = [COLOURS["negative"], COLOURS["positive"]]
        axes.contourf(*lattice, levels=[-reach, -1e-12, reach], colors=shades, alpha=0.18)
        if scores.min() < 0 < scores.max():
            axes.contour(*lattice, levels=[0], colors=INK, linewidths=1)
        _draw_labels(axes, rows, 9)
        axes.set_title(name, size=9.5)
    shared_legend(figure)
    for handle in figure.legends[0].legend_handles:
        handle.set_sizes([36])  # type: ignore[union-attr]
    return figure
