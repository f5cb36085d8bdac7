"""The plots of an audit. They are narrow enough for a phone, and hold none of the user's text."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from uncoarsen.figures.theme import COLOURS, GREY, LIGHT, new_figure, shared_legend

GUESSERS = {
    "no_information": "no information",
    "without_release": "without the release",
    "with_release": "with the release",
}
_WIDTH = 5.2
_MOST_BANDS = 25


def as_percent(axis: Any) -> None:
    """Label an axis of shares in per cent."""
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda value, _: f"{round(100 * value, 6):zg}%")


def as_points(axis: Any) -> None:
    """Label an axis of differences between shares in percentage points."""
    axis.set_major_formatter(lambda value, _: f"{round(100 * value, 6):zg}".replace("-", "−"))


def as_counts(axes: Any) -> None:
    """Give the x axis a logarithmic scale with plain numbers."""
    axes.set_xscale("log")
    wide = np.ptp(np.log10(axes.get_xlim())) > 3
    axes.xaxis.set_major_locator(LogLocator(subs=(1,) if wide else (1, 2, 5)))
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:,g}")
    axes.xaxis.set_minor_locator(NullLocator())


def share_curves(curve: pd.DataFrame, known: str) -> Figure:
    """Plot each guesser's share right against the size of the outsider's sample."""
    figure, axes = new_figure(width=_WIDTH, height=3.3)
    places = np.arange(len(curve))
    for (column, label), marker in zip(reversed(GUESSERS.items()), "os^", strict=True):
        colour = COLOURS[label]
        axes.plot(places, curve[column], marker=marker, color=colour, label=label)
        low, high = curve[f"{column}_low"], curve[f"{column}_high"]
        axes.fill_between(places, low, high, color=colour, alpha=0.15, linewidth=0)
    axes.set_xticks(places, [f"{size:,}" for size in curve["exact_rows"]])
    axes.set(xlabel=f"{known} that the outsider already knows", ylabel="Rows guessed right")
    low, high = axes.get_ylim()
    axes.set_ylim(0 if low < 0.3 else low, min(high, 1.02))
    as_percent(axes.yaxis)
    shared_legend(figure, columns=2)
    return figure


def band_exposure(table: pd.DataFrame) -> Figure:
    """Plot each band's share guessed with and without the release."""
    shown = table.dropna(subset="risk").nlargest(_MOST_BANDS, "with_release").sort_index()
    figure, axes = new_figure(width=_WIDTH, height=1.3 + 0.28 * len(shown))
    places = np.arange(len(shown))
    axes.hlines(places, shown["without_release"], shown["with_release"], color=LIGHT, linewidth=1)
    for column, marker in (("with_release", "o"), ("without_release", "s")):
        label = GUESSERS[column]
        low, high = shown[f"{column}_low"], shown[f"{column}_high"]
        axes.hlines(places, low, high, color=COLOURS[label], linewidth=5, alpha=0.3)
        axes.plot(shown[column], places, marker, color=COLOURS[label], label=label, clip_on=False)
    axes.set_yticks(places, shown["band"])
    axes.set(xlabel="Rows guessed right", ylabel="Band", xlim=(0, min(axes.get_xlim()[1], 1)))
    axes.set_ylim(len(shown) - 0.4, -0.6)
    as_percent(axes.xaxis)
    shared_legend(figure, columns=2)
    return figure


def group_exposure(table: pd.DataFrame) -> Figure:
    """Plot each group's share guessed with the release against its size."""
    figure, axes = new_figure(width=_WIDTH, height=3.3)
    kinds = (
        (False, "mixed group", GREY, "o"),
        (True, "disclosed outright", "with the release", "X"),
    )
    for disclosed, label, colour, marker in kinds:
        part = table[table["disclosed"] == disclosed].drop_duplicates(["rows", "with_release"])
        if len(part):
            style = {"color": COLOURS.get(colour, colour), "marker": marker, "linewidths": 0}
            axes.scatter(part["rows"], part["with_release"], alpha=0.75, label=label, **style)
    axes.set(xlabel="Members of the group", ylabel="Guessed right with the release")
    axes.set_xlim(table["rows"].min() / 1.7, table["rows"].max() * 1.7)
    as_counts(axes)
    as_percent(axes.yaxis)
    shared_legend(figure)
    return figure
