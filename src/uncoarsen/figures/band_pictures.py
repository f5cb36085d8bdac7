"""Pictures of banded data and of the fits to it, for chapters 1 to 5."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy import stats

from uncoarsen.datasets.bundled import Dataset
from uncoarsen.datasets.cards import CARDS
from uncoarsen.figures.band_results import plain_log_axis
from uncoarsen.figures.band_tables import variant_names
from uncoarsen.figures.theme import (
    BLUE,
    COLOURS,
    GREY,
    INK,
    LIGHT,
    SKY,
    band_colours,
    colours,
    new_figure,
    shared_legend,
)

METHOD_WORDS = {"equal_width": "equal-width", "quantile": "quantile", "kmeans": "k-means"}
_UNITS = {"bike": "Bikes rented", "auto_mpg": "Miles a gallon", "cps_wages": "Dollars a week"}


def _draw_edges(line: Any, edges: Any) -> None:
    for edge in np.unique(edges):
        if np.isfinite(edge):
            line(edge, color=GREY, lw=0.8, ls=":")


def _dots(axes: Any, x: Any, y: Any, colour: Any, size: float, **options: Any) -> None:
    # Markers of one size draw far faster than a scatter plot.
    axes.plot(x, y, "o", color=colour, ms=size, mew=0, **options)


def banding(values: pd.Series, codes: pd.Series, edges: Sequence[float], label: str) -> Figure:
    """Plot what the owner of the data holds, and what is released."""
    rows = pd.DataFrame({"value": values, "band": codes})
    figure, (left, right) = new_figure(1, 2, height=2.9, width_ratios=[3, 2])
    count = len(edges) - 1
    shades = {"hue": "band", "palette": band_colours(count), "hue_order": range(count)}
    bars = {"binwidth": 1, "binrange": (edges[0], edges[-1]), "multiple": "stack", "alpha": 0.6}
    sns.histplot(rows, x="value", legend=False, ax=left, **bars, **shades)
    _draw_edges(left.axvline, edges)
    left.set(title="What the owner holds", xlabel=label, ylabel="Rows", xticks=edges)
    sns.countplot(rows, x="band", legend=False, saturation=1, alpha=0.6, ax=right, **shades)
    right.set(title="What is released", xlabel="Band", ylabel="Rows")
    return figure


def edge_choices(source: Dataset, bands: pd.DataFrame) -> Figure:
    """Draw each method's edges, from `discretization.edge_table`, on a histogram."""
    label = _UNITS.get(source.name, source.card.target)
    figure, grid = new_figure(3, 1, height=4.2, sharex=True)
    shades = colours(METHOD_WORDS)
    for axes, (method, table) in zip(grid, bands.groupby("method", sort=False), strict=True):
        sns.histplot(x=source.y, bins=40, color=LIGHT, element="step", ax=axes)
        for edge in table["lower"].iloc[1:]:
            axes.axvline(edge, color=shades[str(method)], lw=1.8)
        axes.set(title=f"{METHOD_WORDS[str(method)]} edges", xlabel=label, ylabel="Rows")
    return figure


def hidden_variance(results: pd.DataFrame) -> Figure:
    """Plot `discretization.loss_study`."""
    figure, axes = new_figure(height=3.1)
    table = results.assign(method=results["method"].map(METHOD_WORDS))
    palette = list(colours(METHOD_WORDS).values())
    options = {"hue": "method", "style": "method", "markers": True, "dashes": False}
    sns.lineplot(table, x="n_bands", y="hidden", palette=palette, ax=axes, **options)
    axes.set(xlabel="Number of bands", ylabel="Variance still hidden", ylim=(0, None))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(title="Edges")
    return figure


def few_values(results: pd.DataFrame) -> Figure:
    """Plot `discretization.few_values_study` beside its expected value."""
    figure, axes = new_figure(height=2.9)
    options = {"errorbar": ("pi", 90), "marker": "o", "label": "mean, 5th to 95th centile"}
    sns.lineplot(results, x="exact_a_band", y="relative_mse", color=BLUE, ax=axes, **options)
    counts = np.geomspace(1, results["exact_a_band"].max())
    axes.plot(counts, 1 + 1 / counts, color=INK, ls="--", lw=1, label="expected: $1 + 1/n_k$")
    axes.set(xscale="log", xlabel="Exact values in each band, $n_k$ (log scale)")
    axes.set_ylabel("MSE relative to that\nof the true band means")
    plain_log_axis(axes.xaxis, 1)
    axes.legend()
    return figure


def reach(results: pd.DataFrame) -> Figure:
    """Plot `discretization.reach_study`, with a box for each data set."""
    figure, axes = new_figure(height=2.8)
    titles = results["dataset"].map(lambda name: CARDS[name].title)
    sns.boxplot(x=results["held"], y=titles, color=SKY, fliersize=2, ax=axes)
    axes.set(xlabel="The band's other values inside the range", ylabel="")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.axvline(0.95, color=GREY, ls=":", lw=1)
    return figure


def band_normals(rows: pd.DataFrame, normals: pd.DataFrame) -> Figure:
    """Plot `toy.row_table` with the normals of `toy.normal_table` beside it."""
    figure, (left, right) = new_figure(1, 2, height=3.9, sharey=True, width_ratios=[3, 2])
    shades = band_colours(normals["band"].nunique())
    banded = rows[~rows["exact"]]
    _dots(left, banded["x"], banded["y"], "#DDDDDD", 2.6)
    for band, part in rows[rows["exact"]].groupby("band"):
        _dots(left, part["x"], part["y"], shades[band], 2.8)
    bins = np.arange(np.floor(rows["y"].min()), rows["y"].max() + 1, 0.5 if len(rows) > 2000 else 1)
    sns.histplot(
        rows, y="y", bins=bins, stat="density", color="#DDDDDD", element="step", lw=0, ax=right
    )
    points = np.linspace(bins[0], bins[-1], 400)
    for source, table in normals.groupby("source", sort=False):
        own = source == "exact rows"
        style = {"ls": "-", "lw": 2} if own else {"ls": "--", "lw": 0.9}
        for band, mean, sd, count in table[["band", "mean", "sd", "rows"]].itertuples(index=False):
            height = stats.norm.pdf(points, mean, sd) * count / table["rows"].sum()
            right.plot(height, points, color=shades[band] if own else INK, **style)
        right.plot([], [], color=shades[1] if own else INK, label=f"normal from {source}", **style)
    for axes in (left, right):
        _draw_edges(axes.axhline, normals["lower"])
    left.set(xlabel="Feature $x$", ylabel="Value $y$", title="Exact rows in colour, banded in grey")
    right.set(xlabel="Density, weighted by band size", title="One normal for each band")
    shared_legend(figure, 2)
    return figure


def density_matrices(matrices: dict[str, tuple[Any, Any]]) -> Figure:
    """Draw versions of the matrix P, each given with its rows' codes, sorted by band."""
    figure, grid = new_figure(1, len(matrices), height=3.3)
    for axes, (title, (entries, codes)) in zip(grid, matrices.items(), strict=True):
        matrix = pd.DataFrame(entries, index=codes).sort_index(kind="stable")
        bar = {"cbar": axes is grid[-1], "cbar_kws": {"label": "Relative to the column's largest"}}
        sns.heatmap(matrix / matrix.max(), cmap="Blues", vmin=0, yticklabels=False, ax=axes, **bar)
        starts = np.flatnonzero(np.diff(matrix.index, prepend=-1))
        axes.hlines(starts[1:], 0, matrix.shape[1], color=INK, lw=0.8)
        axes.set_yticks((starts + np.r_[starts[1:], len(matrix)]) / 2, matrix.index[starts])
        axes.set(title=title, xlabel="Column $k$", ylabel="Rows, by band")
    return figure


def estimates(table: pd.DataFrame, edges: Sequence[float], columns: int = 2) -> Figure:
    """Plot each model's estimates of the banded rows, from `toy.prediction_table`."""
    single = table["reading"].nunique() == 1
    panels = table.groupby(table["model"] if single else variant_names(table), sort=False)
    rows = len(panels) // columns
    figure, grid = new_figure(rows, columns, height=1.4 + 2.1 * rows, sharex=True, sharey=True)
    for axes, (title, part) in zip(grid.flat, panels, strict=True):
        banded, exact = part[~part["exact"]], part[part["exact"]]
        _dots(axes, banded["x"], banded["y"], "#D5D5D5", 2.4)
        _dots(axes, exact["x"], exact["y"], GREY, 1.7)
        _dots(axes, banded["x"], banded["estimate"], COLOURS[part["model"].iloc[0]], 2.2)
        _draw_edges(axes.axhline, edges)
        axes.set(title=str(title).capitalize(), xlabel="Feature $x$", ylabel="Value $y$")
        axes.set_ylim(table["y"].min() - 1, table["y"].max() + 1)
    return figure


def outside_bands(figure: Figure, outside: Any) -> Figure:
    """Label ArviZ's predictive check, and plot beside it the fractions `outside` their band."""
    left, right = figure.axes
    handles: Any = left.get_legend().legend_handles  # type: ignore[union-attr]
    left.legend(handles, ["invented", "real"], fontsize=9, loc="upper left")
    left.set_xlabel("Value $y$", fontsize=10)
    left.set(title="The overall shape", ylabel="Density")
    right.hist(100 * outside, bins=np.arange(0.25, 100 * outside.max() + 1).tolist(), color=LIGHT)
    right.axvline(0, color=INK, lw=2)
    right.set(title="Values outside their band", xlabel="Rows (%)", ylabel="Invented sets")
    return figure


def intervals(table: pd.DataFrame) -> Figure:
    """Plot both kinds of interval for each model, from `toy_intervals.interval_table`."""
    figure, grid = new_figure(2, 2, height=5.8, sharex=True, sharey=True)
    for axes, (model, part) in zip(grid.flat, table.groupby("model"), strict=True):
        colour = COLOURS[str(model)]
        pale = sns.light_palette(colour, 5)[1]
        for _, rows in part.sort_values("x").groupby("band"):
            axes.fill_between(rows["x"], rows["lower"], rows["upper"], color=pale, lw=0)
            ends = rows["mean_lower"], rows["mean_upper"]
            axes.fill_between(rows["x"], *ends, color=colour, lw=0, zorder=2)
        _dots(axes, part["x"], part["y"], INK, 1.2, zorder=3)
        axes.set(title=str(model).capitalize(), xlabel="Feature $x$", ylabel="Value $y$")
        axes.set_ylim(table["y"].min() - 2, table["y"].max() + 2)
    return figure


def salary_survey(survey: pd.DataFrame, edges: Sequence[float]) -> Figure:
    """Plot ``salary`` against each of four features, and its histogram with the edges."""
    figure, axes = new_figure(height=4.0)
    axes.remove()
    grid = figure.subplot_mosaic("abh;cdh", width_ratios=[1, 1, 1.7])
    units = {"age": " (years)", "experience": " (years)", "hours": " a week", "education": " level"}
    for key, name in zip("abcd", survey.columns.drop("salary"), strict=True):
        _dots(grid[key], survey[name], survey["salary"], BLUE, 1.7)
        grid[key].set_title(f"Correlation {survey[name].corr(survey['salary']):.2f}")
        grid[key].set_xlabel(name.capitalize() + units.get(name, ""))
        grid[key].set_ylabel("Salary" if key in "ac" else "")
    sns.histplot(survey, x="salary", bins=50, color=BLUE, element="step", lw=0, ax=grid["h"])
    _draw_edges(grid["h"].axvline, edges)
    grid["h"].set(xlabel="Salary (arbitrary units)", ylabel="People", title="Salaries and edges")
    return figure
