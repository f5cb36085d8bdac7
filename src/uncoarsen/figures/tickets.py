"""Figures and table layouts of cross-tables estimated from margins, beside the true ones."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from uncoarsen.figures.text import percent, plot_label
from uncoarsen.figures.theme import BLUE, GREEN, GREY, INK, ORANGE, new_figure, shared_legend


def margins_view(
    truth: pd.DataFrame, rows: pd.DataFrame, columns: pd.DataFrame
) -> tuple[pd.DataFrame, np.ndarray]:
    """Lay out a table with its margins, and mark those. A cell that nobody knows is a ``?``."""
    view = truth.assign(All=rows.sum())
    view.loc["All"] = [*columns.sum(), rows.to_numpy().sum()]
    margins = np.ones(view.shape, dtype=bool)
    margins[:-1, :-1] = False
    text = view.map("{:,.0f}".format).replace("nan", "?")
    return text.rename_axis(index=truth.index.name or "Row", columns=None), margins


def unit_shares(
    x: np.ndarray, y: np.ndarray, lines: Mapping[str, ArrayLike], row: object, column: object
) -> Figure:
    """Plot each unit's two shares, with the line of each pair of rates."""
    figure, axes = new_figure()
    size = x.sum(axis=1)
    axes.axhspan(0, 1, color="#F5F5F5", zorder=0)
    axes.scatter(x[:, 0] / size, y / size, 6 + 120 * size / size.max(), BLUE, alpha=0.45, lw=0)
    for (name, rates), style in zip(lines.items(), [(ORANGE, "-"), (INK, "--")], strict=True):
        if np.isfinite(rates).all():
            axes.plot(
                [1, 0], rates, style[1], color=style[0], marker="o", label=name, clip_on=False
            )
    axes.set(xlim=(0, 1), xlabel=f"Share in the row {plot_label(row)}")
    axes.set_ylabel(f"Share in the column {plot_label(column)}")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    shared_legend(figure)
    return figure


def rate_posteriors(draws: Mapping[str, np.ndarray], true: float) -> Figure:
    """Draw each model's posterior of one rate, above one another."""
    figure, axes = new_figure(height=2.7, width=6)
    options = {"cut": 0, "inner": None, "bw_adjust": 2, "density_norm": "width", "linewidth": 0}
    sns.violinplot(pd.DataFrame(draws), orient="h", color=BLUE, alpha=0.7, ax=axes, **options)
    if np.isfinite(true):
        axes.axvline(true, color=INK, linestyle="--", label="true rate")
        shared_legend(figure)
    axes.set_xlabel("The rate $a$")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def rates_beside_truth(cells: pd.DataFrame) -> Figure:
    """Draw each cell's ``rate`` with its interval, inside its bounds and beside the ``truth``."""
    people = cells.groupby("row", sort=False)["estimate"].transform("sum")
    low, high, truth = (cells[name] / people for name in ("minimum", "maximum", "truth"))
    figure, axes = new_figure(height=1.2 + 0.3 * len(cells), width=6.4)
    place = np.arange(len(cells)) + 0.6 * pd.factorize(cells["row"])[0]
    axes.barh(place, high - low, 0.7, left=low, color="#E4E4E4", label="bounds")
    axes.hlines(place, cells["rate_lower"], cells["rate_upper"], color=GREEN, linewidth=2)
    axes.plot(cells["rate"], place, "o", color=GREEN, label="estimate and 90% interval")
    if truth.notna().any():
        axes.vlines(truth, place - 0.4, place + 0.4, color=INK, label="truth")
    axes.set_yticks(
        place, map(plot_label, cells["row"].map(str) + " → " + cells["column"].map(str))
    )
    axes.set(xlim=(-0.01, 1.01), xlabel="Share of the row's people in the column")
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    shared_legend(figure)
    return figure


def support_view(support: pd.DataFrame) -> pd.DataFrame:
    """Lay out what `EcologicalTable.support` returns."""

    def ranged(name: str) -> list[str]:
        ends = 100 * support[[name, f"{name}_lower", f"{name}_upper"]].to_numpy()
        return ["{:z.0f} ({:z.0f} to {:z.0f})".format(*row).replace("-", "−") for row in ends]

    view = support[["row", "column"]].rename(columns=str.capitalize)
    gaps = np.where(support["row"] == support["versus"], "–", ranged("difference"))
    first = support["preferred"].map(percent)
    return view.assign(**{"Rate": ranged("support"), "Gap": gaps, "First choice": first})


def table_errors(scores: pd.DataFrame) -> Figure:
    """Draw each table's ``error_index`` by each ``method``, one panel a ``kind`` of table."""
    kinds, methods = scores.groupby("kind", sort=False), scores["method"].unique()
    figure, panels = new_figure(len(kinds), height=0.4 + 2.1 * len(kinds), width=6.4, sharex=True)
    for axes, (kind, part) in zip(panels, kinds, strict=True):
        for place, name in enumerate(methods):
            errors = part.loc[part["method"] == name, "error_index"]
            spread, ours = place + np.linspace(-0.2, 0.2, len(errors)), name == methods[-1]
            axes.plot(errors, spread, ".", color=GREEN if ours else GREY, alpha=0.7)
            axes.vlines(errors.mean(), place - 0.4, place + 0.4, color=INK)
        axes.set_yticks(range(len(methods)), methods)
        axes.set(title=kind, ylim=(len(methods) - 0.5, -0.5))
    axes.set_xlim(left=0)
    axes.set_xlabel("Error index (% of people in the wrong cell)")
    return figure


def errors_view(scores: pd.DataFrame) -> pd.DataFrame:
    """Lay out each method's mean error index, and how our intervals fare, by kind of table."""
    errors = scores.pivot_table("error_index", "method", "kind", sort=False).map("{:.1f}".format)
    intervals = scores.groupby("kind", sort=False)[["coverage", "width"]].mean().T.map(percent)
    intervals.index = ["Its 90% intervals cover", "Their width, as a part of the bounds"]
    return pd.concat([errors, intervals]).rename_axis(index="Method", columns=None)
