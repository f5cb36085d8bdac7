"""Figures and table layouts of the chapter on learning from counts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from uncoarsen.core.repeats import mean_summary
from uncoarsen.figures import theme
from uncoarsen.figures.text import plus_minus
from uncoarsen.figures.theme import COLOURS, new_figure, shared_legend

_OURS = COLOURS["count likelihood"]
_STYLES: dict[str, dict[str, Any]] = {
    "supervised ceiling": {"linestyle": "--"},
    "majority rate": {"linestyle": ":"},
    "count likelihood": {"marker": "o", "linewidth": 2.2, "zorder": 3},
    "transductive": {"marker": "s"},
    "group-mean kernel": {"marker": "D"},
    "two-means": {"marker": "v"},
}


def accuracy_lines(means: pd.DataFrame) -> Figure:
    """Plot each column's accuracy against the number of groups in the index."""
    figure, axes = new_figure(height=3.8)
    for method, accuracy in means.items():
        axes.plot(accuracy, label=method, color=COLOURS[method], **_STYLES[method])
    axes.set(xscale="log", xlabel="Number of groups", ylabel="Test accuracy")
    axes.minorticks_off()
    axes.set_xticks(means.index, map(str, means.index))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    shared_legend(figure, columns=3)
    return figure


def one_group(p: np.ndarray, q: np.ndarray, chances: Sequence[float], count: int) -> Figure:
    """Plot the distribution of one group's count, and its members before and after seeing it."""
    figure, (left, right) = new_figure(1, 2, height=2.7)
    counts, members = np.arange(len(chances)), np.arange(1, len(p) + 1)
    left.bar(counts, chances, color=np.where(counts == count, _OURS, theme.LIGHT))
    left.set(xticks=counts, xlabel="Count of positives", ylabel="Probability")
    left.set_title("What the model expects")
    right.bar(members - 0.2, p, 0.4, color=theme.LIGHT, label="before: $p_i$")
    right.bar(members + 0.2, q, 0.4, color=_OURS, label="after: $q_i$")
    right.set(xticks=members, xlabel="Member", ylabel="Probability of a positive", ylim=(0, 1))
    right.set_title(f"What a count of {count} changes")
    right.legend(loc="upper left")
    return figure


def likelihood_curves(curves: pd.DataFrame, truth: float) -> Figure:
    """Plot each column's log-likelihood against the slope in the index, with its peak at 0."""
    figure, axes = new_figure(1, curves.shape[1], height=2.7, sharey=True, squeeze=False)
    for panel, (title, curve) in zip(axes[0], curves.items(), strict=True):
        panel.plot(curve.index, curve - curve.max(), color=_OURS)
        panel.axvline(
            truth, color=COLOURS["truth"], linestyle="--", linewidth=1, label="true slope"
        )
        panel.set(title=title, xlabel=r"Slope $\beta$", ylim=(-12, 0.8))
    axes[0, 0].set_ylabel("Log-likelihood, less its peak")
    shared_legend(figure)
    return figure


def boundaries(points: pd.DataFrame, labels: np.ndarray, models: Mapping[str, Any]) -> Figure:
    """Map each fitted model's probabilities over the two moons, under the rows and their labels."""
    figure, axes = new_figure(1, len(models), height=2.9, sharex=True, sharey=True)
    across, up = np.meshgrid(np.linspace(-1.5, 2.5, 70), np.linspace(-1, 1.5, 70))
    mesh = pd.DataFrame(np.column_stack([across.ravel(), up.ravel()]), columns=points.columns)
    ends = [COLOURS["negative"], "white", COLOURS["positive"]]
    shades = LinearSegmentedColormap.from_list("labels", ends)
    for panel, (title, model) in zip(axes, models.items(), strict=True):
        surface = model.predict_proba(mesh)[:, 1].reshape(across.shape)
        filled = panel.contourf(across, up, surface, np.linspace(0, 1, 11), cmap=shades, alpha=0.45)
        if surface.min() < 0.5 < surface.max():
            panel.contour(across, up, surface, [0.5], colors=theme.INK, linewidths=1.2)
        for label, name, marker in ((0, "negative", "o"), (1, "positive", "^")):
            own = points[labels == label].to_numpy().T
            style = {"color": COLOURS[name], "edgecolor": theme.INK, "linewidth": 0.2}
            panel.scatter(*own, s=10, marker=marker, label=f"secretly {name}", **style)
        panel.set(title=title, xlabel="$x_1$")
    axes[0].set_ylabel("$x_2$")
    figure.colorbar(filled, ax=axes, label="Probability of a positive", ticks=[0, 0.5, 1])
    shared_legend(figure)
    return figure


def reliability_plot(bins: pd.DataFrame) -> Figure:
    """Plot observed against predicted shares of positives, a panel for each number of groups."""
    parts = bins.groupby("n_groups")
    figure, axes = new_figure(1, len(parts), height=2.4, sharex=True, sharey=True, squeeze=False)
    for panel, (n_groups, part) in zip(axes[0], parts, strict=True):
        panel.plot([0, 1], [0, 1], color=theme.GREY, linewidth=0.8)
        panel.plot(part["predicted"], part["observed"], color=_OURS, linewidth=1)
        areas = 8 + 220 * part["rows"] / part["rows"].sum()
        panel.scatter(part["predicted"], part["observed"], areas, color=_OURS, clip_on=False)
        panel.set(title=f"{n_groups} groups", xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        panel.set(xlim=(-0.05, 1.05), ylim=(-0.05, 1.05), box_aspect=1)
    axes[0, 0].set_ylabel("Share positive")
    figure.supxlabel("Predicted probability", fontsize=10)
    return figure


def renters(states: pd.DataFrame, tenths: pd.DataFrame) -> Figure:
    """Plot the ``share`` who rent against ``income``, between states and between people."""
    figure, panels = new_figure(1, 2, height=3.1, sharey=True)
    parts = {"One dot a state": states, "One dot a tenth of the people": tenths}
    for axes, (title, part) in zip(panels, parts.items(), strict=True):
        income, areas = part["income"] / 1000, 6 + part["size"] / 8
        axes.scatter(income, part["share"], areas, color=theme.GREY, alpha=0.6, linewidth=0)
        line = np.polynomial.Polynomial.fit(income, part["share"], 1, w=np.sqrt(part["size"]))
        axes.plot(*line.linspace(2), color=theme.ORANGE, linewidth=2)
        axes.set(title=title, xlabel="Median income (thousands of dollars)")
    panels[0].set(ylabel="Share who rent", ylim=(0, None))
    panels[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure


def _by_groups(summary: pd.DataFrame, rows: str, cells: list[str]) -> pd.DataFrame:
    view = summary.assign(cell=cells).pivot(index=rows, columns="n_groups", values="cell")
    view = view.loc[summary[rows].unique()].rename(columns="{} groups".format)
    return view.rename_axis(index=rows.capitalize(), columns=None)


def leads_view(leads: pd.DataFrame) -> pd.DataFrame:
    """Lay out each method's ``mean`` with its interval, in points, by the number of groups."""
    points = 100 * leads[["mean", "low", "high"]].to_numpy()
    cells = ["{:+z.1f}\n({:z.1f} to {:z.1f})".format(*row) for row in points]
    plain = [cell.replace("-", "−").replace("\n(nan to nan)", "") for cell in cells]
    return _by_groups(leads, "method", plain)


def means_view(results: pd.DataFrame, rows: str) -> pd.DataFrame:
    """Lay out the mean ``accuracy`` and its standard error, by `rows` and the number of groups."""
    summary = mean_summary(results, [rows, "n_groups"], "accuracy")
    cells = list(map(plus_minus, 100 * summary["mean"], 100 * summary["se"]))
    return _by_groups(summary, rows, cells)


def methods_view(results: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Lay out each method's mean ``accuracy`` by data set, and mark the best but the oracle."""
    means = results.pivot_table("accuracy", ["dataset", "n_groups"], "method", sort=False)
    means = (100 * means).round().astype(int).rename_axis(index=["Data", "Groups"], columns=None)
    rivals = means.assign(**{"supervised ceiling": 0})
    return means, rivals.eq(rivals.max(axis=1), axis=0)


def beliefs_view(results: pd.DataFrame) -> pd.DataFrame:
    """Lay out what each method achieves and implies on each task."""
    means = results.groupby(["task", "method"], sort=False).mean()
    means = means.sort_index(level="task", sort_remaining=False).rename_axis(["Label", "Method"])
    shown = {"Achieved": 100 * means["accuracy"], "Implied": 100 * means["confidence"]}
    return pd.DataFrame(shown).assign(Brier=means["brier"])
