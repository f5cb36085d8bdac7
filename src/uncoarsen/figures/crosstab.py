"""An estimated cross-table, drawn and in plain text."""

import textwrap

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from uncoarsen.figures.text import plot_label
from uncoarsen.figures.theme import WIDTH, new_figure


def row_percentages(cells: pd.DataFrame, value: str = "rate") -> pd.DataFrame:
    """Lay out one column of fractions in `crosstab`'s result as a table, in per cent."""
    table = 100 * cells.pivot(index="row", columns="column", values=value)
    return table.loc[cells["row"].unique(), cells["column"].unique()].rename_axis(
        index=None, columns=None
    )


def _with_ends(cells: pd.DataFrame, value: str) -> list[pd.DataFrame]:
    return [row_percentages(cells, value + end) for end in ("", "_lower", "_upper")]


def _shown(cells: pd.DataFrame) -> tuple[str, str]:
    return ("support", "voters") if "support" in cells else ("rate", "people")


def _written(cells: pd.DataFrame, value: str) -> str:
    share, lower, upper = (t.map("{:z.0f}".format) for t in _with_ends(cells, value))
    return (share + " (" + lower + " to " + upper + ")").mask(share == "nan", "-").to_string()


def crosstab_text(cells: pd.DataFrame, level: float = 0.9) -> str:
    """Write how each row divides among the columns and, for voters, how the rows compare."""
    value, who = _shown(cells)
    parts = [
        f"Per cent of each row's {who}, with {100 * level:g}% intervals:",
        _written(cells, value),
    ]
    if value == "support":
        versus = cells["versus"].iloc[0]
        if len(others := cells[cells["row"] != versus]):
            parts += [f"Less that of {versus}, in points:", _written(others, "difference")]
        chances = row_percentages(cells, "preferred")
        parts += [
            "Probability of being the row's first choice, in per cent:",
            chances.to_string(float_format="{:.0f}".format, na_rep="-"),
        ]
    return "\n".join(parts)


def _label(name: object, width: int) -> str:
    return plot_label(textwrap.fill(str(name), width, max_lines=3, placeholder="…"))


def crosstab_figure(cells: pd.DataFrame, level: float = 0.9) -> Figure:
    """Draw how each row divides among the columns, with each cell's interval."""
    value, who = _shown(cells)
    share, lower, upper = _with_ends(cells, value)
    n_rows, n_columns = share.shape
    figure, axes = new_figure(height=1.3 + 0.6 * n_rows, width=max(WIDTH, 1.8 + n_columns))
    sns.heatmap(share.to_numpy(), vmin=0, vmax=100, cmap="Blues", cbar=False, linewidths=2, ax=axes)
    for i, j in np.argwhere(share.notna().to_numpy()):
        style = {"ha": "center", "color": "white" if share.iat[i, j] > 55 else "black"}
        ends = f"{lower.iat[i, j]:.0f} to {upper.iat[i, j]:.0f}"
        axes.text(j + 0.5, i + 0.48, f"{share.iat[i, j]:.0f}%", size=12, weight="bold", **style)
        axes.text(j + 0.5, i + 0.8, ends, size=9, **style)
    people = cells.groupby("row", sort=False)["estimate"].sum()
    axes.set_yticks(
        np.arange(n_rows) + 0.5,
        [f"{_label(name, 24)}\n({count:,.0f})" for name, count in people.items()],
        rotation=0,
    )
    axes.set_xticks(np.arange(n_columns) + 0.5, [_label(name, 12) for name in share], rotation=0)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.set_xlabel(f"Estimated share of each row's {who}, with its {100 * level:g}% interval")
    return figure
