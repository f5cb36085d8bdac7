"""The explorables: results embedded in a page, for ``explore.js`` to draw."""

import html
import io
import json
from typing import Any

import pandas as pd

from uncoarsen.figures.tables import html_table
from uncoarsen.figures.text import percent, plus_minus
from uncoarsen.publishing.render import raw_html, scrolling

# The first control of each is the horizontal axis of its curve.
_CONTROLS = {
    "bands": {"n_bands": "Number of bands", "exact_rows": "Exact rows known", "edges": "Edges"},
    "groups": {"n_groups": "Number of groups", "grouping": "Kind of groups"},
}
_HELP = {
    "n_bands": "More bands are narrower, and give the outsider more places to aim.",
    "exact_rows": "Wages that the outsider has already learned. They are not counted as guesses.",
    "edges": "The rule that decides where one band ends and the next begins.",
    "n_groups": "The same people are cut into this many groups, so more groups are smaller.",
    "grouping": "Who shares a group with whom.",
}
_OPTIONS = {
    "equal width": "Every band spans the same number of dollars, so most workers share the lowest.",
    "quantile": "Every band holds about the same number of workers.",
    "k-means": "The edges keep as much of the variance of wages as they can.",
    "random": "Groups are drawn by lottery.",
    "by features": "People of similar age, income and background share a group.",
    "by label": "People who vote alike tend to share a group, as in real districts.",
}


def _outsider(name: str, row: dict[str, Any]) -> str:
    """Say what the outsider already knows."""
    if name == "bands":
        return (
            "This outsider already knows each worker's education, experience, region and other "
            "public columns, the quartiles of all wages, and as many exact wages as you choose. A "
            f"guess is right when it is within {100 * row['tolerance']:g}% of the true wage."
        )
    return (
        "This outsider already knows each voter's age, sex, education, race, income and religious "
        f"habits, who is in which group, the overall result and {row['known_labels']:,} people's "
        "votes. Those votes show how large groups lean, even without the release."
    )


def _control(column: str, label: str, values: list[Any]) -> dict[str, Any]:
    control = {"column": column, "label": label, "values": values, "help": _HELP[column]}
    options = {value: _OPTIONS[value] for value in values if value in _OPTIONS}
    return control | ({"options": options} if options else {})


def _finding(row: dict[str, Any]) -> str:
    text = f"Groups have about {row['size']:,} members. " if "size" in row else ""
    text += (
        f"The outsider guesses {percent(row['with_release'], 1)} of people right with the release "
        f"and {percent(row['without_release'], 1)} without it. "
        f"The risk is {plus_minus(100 * row['risk'], 100 * row['se'])} points."
    )
    if "disclosed" in row:
        text += f" {percent(row['disclosed'], 1)} are disclosed outright."
    return text


def explorable(name: str, record: dict[str, Any]) -> str:
    """Return the MyST of an explorable. Without JavaScript it is a table."""
    labels = _CONTROLS[name]
    axis = next(iter(labels))
    frame = pd.read_csv(io.StringIO(record["csv"])).sort_values(list(labels)[::-1])
    frame = frame.reset_index(drop=True)
    if "voters" in frame:
        frame["size"] = (frame["voters"] / frame["n_groups"]).round().astype(int)
    rows = [
        {key: row[key] for key in (*labels, "with_release", "without_release")}
        | {"finding": _finding(row)}
        for row in frame.to_dict("records")
    ]
    controls = [
        _control(column, label, sorted({row[column] for row in rows}))
        for column, label in labels.items()
    ]
    middle = sorted(frame[axis])[len(frame) // 2]
    candidates = frame.index[frame[axis] == middle]
    first = int(candidates[len(candidates) // 2])
    view = frame[list(labels)].rename(columns=labels)
    view = view.replace(" ", "\N{NO-BREAK SPACE}", regex=True)
    if "size" in frame:
        view["Members"] = frame["size"]
    view["With the release"] = [percent(share, 1) for share in frame["with_release"]]
    view["Without"] = [percent(share, 1) for share in frame["without_release"]]
    view["Risk (points)"] = list(map(plus_minus, 100 * frame["risk"], 100 * frame["se"]))
    results = json.dumps({"controls": controls, "rows": rows, "first": first}, allow_nan=False)
    return raw_html(
        f"<p>{html.escape(_outsider(name, frame.to_dict('records')[0]))}</p>"
        f'<div class="explorable" id="explore-{name}" data-results="{html.escape(results)}">'
        '<div class="live"></div><p class="finding" aria-live="polite"></p>'
        "<details open><summary>Every setting, as a table</summary>"
        f"{scrolling(html_table(view))}</details></div>"
    )
