"""The layouts of Part I's tables, with the printed values beside ours."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.figures.text import number, percent

Show = Callable[[float], str]
Titles = Mapping[Any, str] | None

READINGS = {
    "as_written": "as written",
    "band_aware": "band-aware",
    "sampled": "sampled",
    "literal": "literal counts",
    "oracle": "oracle",
}


def _error(value: float) -> str:
    return "<1e−5" if value < 1e-5 else number(value) if value < 1000 else ">1,000"


def _percent(value: float) -> str:
    return "<−999" if value < -9.99 else percent(value, 1).removesuffix("%")


_MEASURES: dict[str, tuple[str, Show]] = {
    "mse": ("MSE", _error),
    "r2": ("R² (%)", _percent),
    "coverage": ("Coverage (%)", _percent),
    "width": ("Width", "{:.2f}".format),
    "ratio": ("Ratio (%)", lambda value: number(100 * value)),
}


def variant_names(table: pd.DataFrame) -> pd.Series:
    """Return each row's model with its reading, such as ``"model 2, as written"``."""
    return table["model"] + table["reading"].map(
        lambda r: f", {READINGS[r]}" if r in READINGS else ""
    )


def share_text(share: float) -> str:
    """Format a share of exact rows, such as ``'5%'`` or ``'0.5%'``."""
    return f"{100 * share:g}%"


def change(gain: float) -> str:
    """Put a relative fall into words.

    Examples
    --------
    >>> change(0.12), change(-0.05)
    ('12% lower', '5% higher')
    """
    size = "under 0.1%" if abs(gain) < 0.0005 else percent(abs(gain), int(abs(gain) < 0.01))
    return f"{size} {'lower' if gain >= 0 else 'higher'}"


def tenths(fraction: float) -> str:
    """Format a fraction as a percentage with one decimal."""
    return percent(fraction, 1)


def times(ratio: float) -> str:
    """Format a ratio of errors, which has no useful size beyond 10."""
    return f"{ratio:.2f}" if ratio <= 10 else "> 10"


def settings(table: pd.DataFrame, titles: Titles = None) -> pd.DataFrame:
    """Put each row's ``dataset``, ``rows`` and ``share`` into words, as far as it has them."""
    shows: dict[str, tuple[str, Any]] = {
        "dataset": ("Data set", titles or "set\N{NO-BREAK SPACE}{}".format),
        "rows": ("Rows", "{:,}".format),
        "share": ("Exact", share_text),
    }
    return pd.DataFrame(
        {h: table[key].map(show) for key, (h, show) in shows.items() if key in table}
    )


def headed(table: pd.DataFrame, headings: Mapping[str, str], **shows: Any) -> pd.DataFrame:
    """Return some columns under their `headings`, each written as `shows` says.

    A ``model`` gets its reading, and a ``share`` becomes a percentage.
    """
    named = table.assign(model=variant_names(table)) if "reading" in table else table
    shows = {"share": share_text, **shows}
    return pd.DataFrame(
        {
            h: named[key].map(shows[key]) if key in shows else named[key]
            for key, h in headings.items()
        }
    )


def with_interval(table: pd.DataFrame, column: str, show: Show = percent) -> pd.Series:
    """Write `column` with its ``low`` and ``high`` beneath. Too few repeats give no interval."""
    text = table[[column, "low", "high"]].map(show)
    ends = "\n(" + text["low"] + " to " + text["high"] + ")"
    return text[column] + ends.where(np.isfinite(table["high"] - table["low"]), "")


def crossed(cells: pd.Series, rows: pd.Series, columns: pd.Series, heading: str) -> pd.DataFrame:
    """Spread `cells` over `rows` and `columns`, in the order in which these first appear."""
    table = pd.DataFrame({"cell": cells, "row": rows, "column": columns})
    view = table.pivot(index="row", columns="column", values="cell")
    return view.loc[rows.unique(), columns.unique()].rename_axis(index=heading, columns=None)


def described(table: pd.DataFrame, **columns: tuple[str, str]) -> dict[str, pd.DataFrame]:
    """Lay out the ``frame`` and ``view`` of some `columns` that describe the data sets.

    Each column is given as its heading and its format. Any printed value goes beneath ours.
    """
    view = {"Data set": table["title"]}
    for name, (heading, pattern) in columns.items():
        printed = table.get(f"printed_{name}", [np.nan] * len(table))
        cells = [
            f"{ours:{pattern}}" + (f"\n({theirs:{pattern}})" if pd.notna(theirs) else "")
            for ours, theirs in zip(table[name], printed, strict=True)
        ]
        view[heading] = pd.Series(cells).str.replace(r"-(?=\d|inf)", "−", regex=True)
    kept = [name for name in table if name.removeprefix("printed_") in ("dataset", *columns)]
    return {"frame": table[kept], "view": pd.DataFrame(view)}


def versions_of_model_2(summary: pd.DataFrame, titles: Titles) -> dict[str, pd.DataFrame]:
    """Lay out the ``frame`` and ``view`` of model 2's MSE under every reading, at one share."""
    first, second = (summary[summary["model"] == f"model {k}"] for k in (1, 2))
    table = second.pivot(index="dataset", columns="reading", values="mse_out")
    table["printed"] = second.groupby("dataset")["printed_mse_out"].first()
    table = table.loc[first["dataset"], ["printed", *READINGS]]
    table.insert(0, "model_1", first["mse_out"].to_numpy())
    versions = [("Model 2", name) for name in ("printed", *READINGS.values())]
    headings = pd.MultiIndex.from_tuples([("Model\N{NO-BREAK SPACE}1", "ours"), *versions])
    view = table.rename(index=titles).rename_axis("Data set").set_axis(headings, axis=1)
    shown = view.dropna(axis=1, how="all").map(lambda error: number(error, 2))
    return {"frame": table.reset_index(), "view": shown}


def _stacked(name: str) -> str:
    # One line for the model and one for its reading, with no other place to break.
    return name.replace(", ", "\n").replace(" ", "\N{NO-BREAK SPACE}").replace("-", "\u2011")


def _with_spread(median: str, low: str, high: str) -> str:
    link = " to " if set("−>") & set(low + high) else "–"
    return f"{median}\n({low}{link}{high})"


def printed_beside_ours(
    summary: pd.DataFrame, measures: Sequence[str], titles: Titles = None
) -> dict[str, Any]:
    """Lay out a summary of `comparisons.beside_printed` for `Chapter.table`.

    Parameters
    ----------
    summary : DataFrame
        The rows to show.
    measures : list of str
        The measures to show. Within a setting, the lowest median MSE is bold.
    titles : dict, optional
        The name to show for each data set.

    Returns
    -------
    dict
        The arguments ``frame``, ``view`` and ``bold``.
    """
    labels = settings(summary, titles)
    columns = {("", str(heading)): text for heading, text in labels.items()}
    columns["", "Model"] = variant_names(summary).map(_stacked)
    bold, kept = {}, []
    for measure in measures:
        title, show = _MEASURES[measure.split("_")[0]]
        if (printed := summary[f"printed_{measure}_text"]).notna().any():
            columns[title, "printed"] = printed.fillna("–").str.replace("-", "−")
        ours = [measure, f"{measure}_low", f"{measure}_high"]
        cells = [_with_spread(*map(show, row)) for row in summary[ours].to_numpy()]
        columns[title, "ours"] = pd.Series(cells, index=summary.index)
        kept += [*ours, f"printed_{measure}"]
        if measure.startswith("mse"):
            # Perfect fits differ by rounding error alone, so they tie.
            errors = summary[measure].round(12)
            bold[title, "ours"] = errors == errors.groupby(
                [labels[name] for name in labels]
            ).transform("min")
    view = pd.DataFrame(columns)
    mask = np.column_stack([bold.get(key, np.zeros(len(view), bool)) for key in columns])
    keys = summary.columns[: summary.columns.get_loc("repeats") + 1]
    # An entry printed as a bound, such as ">1", has no number and survives only as text.
    kept += [f"printed_{measure}_text" for measure in measures]
    return {"frame": summary[[*keys, *kept]], "view": view, "bold": mask}
