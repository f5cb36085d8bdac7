"""The book's opening picture, and the trial of the verdict rules."""

import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from uncoarsen.figures.text import percent
from uncoarsen.figures.theme import COLOURS, GREY, INK, new_figure


def plot_overview(salaries: pd.DataFrame, votes: pd.DataFrame) -> Figure:
    """Draw what is published beside what is recovered, for bands above and shares below."""
    figure, axes = new_figure(2, 2, height=5.4, sharex="row", sharey="row")
    ends = [salaries["lower"].min(), salaries["upper"].max()]
    guesses = {
        "Published: a band": ((salaries["lower"] + salaries["upper"]) / 2, GREY),
        "Guessed: each salary": (salaries["estimate"], COLOURS["BandRecovery"]),
    }
    for panel, (title, (guess, colour)) in zip(axes[0], guesses.items(), strict=True):
        panel.plot(ends, ends, color=INK, linewidth=0.8, linestyle=":")
        panel.scatter(salaries["truth"], guess, s=9, color=colour, alpha=0.6, linewidth=0)
        panel.set(title=title, xlabel="True salary (simulated units)")
    axes[0, 0].set_ylabel("Outsider's guess")
    shades = [COLOURS["negative"], "#DDDDDD", COLOURS["positive"]]
    scale = {"cmap": LinearSegmentedColormap.from_list("labels", shades), "vmin": 0, "vmax": 1}
    titles = {"share": "Published: a group's share", "probability": "Guessed: each vote"}
    for panel, (column, title) in zip(axes[1], titles.items(), strict=True):
        dots = panel.scatter(
            votes["x1"], votes["x2"], c=votes[column], s=16, edgecolor=GREY, linewidth=0.2, **scale
        )
        panel.set(title=title, xlabel="Feature 1")
    axes[1, 0].set_ylabel("Feature 2")
    figure.colorbar(dots, ax=axes[1, 1], label="Chance of voting yes", ticks=[0, 0.5, 1])
    return figure


def rules_layout(simulated: pd.DataFrame) -> pd.DataFrame:
    """Return how often each rule gives each verdict, with a column for each level of noise."""
    seen = simulated[simulated["share"] > 0].sort_values("share", ascending=False)
    lines = seen["share"].map(percent).replace("0%", "under 1%") + " " + seen["verdict"]
    view = lines.groupby([seen["quantifier"], seen["truth"], seen["noise"]]).agg("\n".join)
    order = [simulated[name].unique() for name in ("quantifier", "truth")]
    view = view.unstack().reindex(pd.MultiIndex.from_product(order, names=["Claim", "Truth"]))
    return view.rename(columns="Noise {:g}".format).rename_axis(columns=None)
