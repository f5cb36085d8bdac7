"""One look for every figure: colours, sizes and fonts."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import seaborn as sns
from matplotlib.figure import Figure

# Okabe and Ito's colour-blind-safe palette, with additions from Paul Tol's.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, INDIGO, WINE = "#CC79A7", "#56B4E9", "#332288", "#882255"
OLIVE, INK, GREY, LIGHT = "#999933", "#222222", "#777777", "#BBBBBB"
PALETTE = [BLUE, ORANGE, GREEN, PURPLE, SKY, RED, INDIGO, OLIVE]
WIDTH = 7.2

COLOURS = {
    "model 1": SKY,
    "model 2": ORANGE,
    "model 3": BLUE,
    "model 4": PURPLE,
    "band mean": GREY,
    "midpoint": LIGHT,
    "IntervalRegressor": INDIGO,
    "BandRecovery": GREEN,
    "transductive": BLUE,
    "inverse calibration": ORANGE,
    "group-mean kernel": PURPLE,
    "count likelihood": GREEN,
    "two-means": OLIVE,
    "majority rate": GREY,
    "supervised ceiling": INK,
    "negative": SKY,
    "positive": RED,
    "printed": INK,
    "truth": INK,
    "oracle": WINE,
    "with the release": RED,
    "without the release": BLUE,
    "no information": GREY,
}


def use_theme() -> None:
    """Apply the book's theme to every later Matplotlib and seaborn figure."""
    sns.set_theme(style="ticks", palette=PALETTE, font="DejaVu Sans", color_codes=False)
    mpl.rcParams.update(
        {
            "figure.figsize": (WIDTH, 3.4),
            "figure.facecolor": "white",
            "font.size": 10,
            "axes.labelsize": 10,
            "axes.titlesize": 10.5,
            "axes.titlelocation": "left",
            "axes.linewidth": 0.8,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "grid.color": "#E8E8E8",
            "xtick.labelsize": 9,
            "ytick.labelsize": 9,
            "xtick.major.size": 3,
            "ytick.major.size": 3,
            "xtick.major.width": 0.8,
            "ytick.major.width": 0.8,
            "legend.fontsize": 9,
            "legend.title_fontsize": 9,
            "legend.frameon": False,
            "lines.markersize": 5,
        }
    )


@contextmanager
def themed() -> Iterator[None]:
    """Apply the theme inside a ``with`` block, and then restore the caller's settings."""
    with mpl.rc_context():
        use_theme()
        yield


def new_figure(
    rows: int = 1, columns: int = 1, *, height: float = 3.4, width: float = WIDTH, **options: Any
) -> tuple[Figure, Any]:
    """Return a themed figure as wide as the page, and its axes as `Figure.subplots` gives them."""
    with themed():
        figure = Figure(figsize=(width, height), layout="constrained")
        return figure, figure.subplots(rows, columns, **options)


def colours(names: Iterable[str]) -> dict[str, str]:
    """Return each name's colour: its fixed one in `COLOURS`, or else one that is still free."""
    distinct = list(dict.fromkeys(names))
    taken = {COLOURS[name] for name in distinct if name in COLOURS}
    free = [colour for colour in PALETTE if colour not in taken] or PALETTE
    others = [name for name in distinct if name not in COLOURS]
    spare = {name: free[i % len(free)] for i, name in enumerate(others)}
    return {name: COLOURS.get(name) or spare[name] for name in distinct}


def band_colours(n_bands: int) -> list[Any]:
    """Return one colour a band, from dark for the lowest to light for the highest."""
    return list(sns.color_palette("viridis", n_bands))


def shared_legend(figure: Figure, columns: int = 4) -> None:
    """Replace the panels' legends with one above the figure."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
        if (legend := axes.get_legend()) is not None:
            legend.remove()
    figure.legend(entries.values(), entries.keys(), loc="outside upper center", ncols=columns)
