"""The sentences and sections that both audits share."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from uncoarsen.audit.report import Plot, Section, Table
from uncoarsen.audit.skeleton import Measured
from uncoarsen.core.arguments import option
from uncoarsen.core.words import counted
from uncoarsen.figures.audit import share_curves
from uncoarsen.figures.text import listing, percent
from uncoarsen.risk.proposals import Proposal


def points(share: float) -> str:
    """Format a difference between shares in percentage points, without the unit."""
    return percent(share, 1).rstrip("%")


def risk_text(figures: Mapping[str, Any]) -> str:
    """Return a risk with its interval, as words."""
    interval = f"{points(figures['low'])} to {points(figures['high'])}"
    return f"{points(figures['risk'])} points (95% interval {interval})"


def risk_view(frame: pd.DataFrame, leading: dict[str, str]) -> pd.DataFrame:
    """Return the `leading` columns under new names, then both shares and the risk as text."""
    intervals = zip(frame["low"], frame["high"], strict=True)
    columns = {
        "Without": [percent(share, 1) for share in frame["without_release"]],
        "With": [percent(share, 1) for share in frame["with_release"]],
        "Risk (points)": [points(risk) for risk in frame["risk"]],
        "95% interval": [
            "–" if pd.isna(low) else f"{points(low)} to {points(high)}" for low, high in intervals
        ],
    }
    first = frame[list(leading)].map(lambda cell: cell if isinstance(cell, str) else f"{cell:,}")
    return first.rename(columns=leading).assign(**columns)


def knowing(size: float, noun: str) -> str:
    """Return ``'no labels'`` or ``'300 labels'``."""
    return counted(int(size), noun) if size else f"no {noun}s"


def curve_section(curve: pd.DataFrame, settings: Mapping[str, Any], noun: str) -> Section:
    """Set the three guessers side by side."""
    main = curve.set_index("exact_rows").loc[settings["exact_rows"]]
    blind, without, informed = (
        percent(main[name], 1) for name in ("no_information", "without_release", "with_release")
    )
    text = (
        f"The rest of this report follows the main outsider, who knows "
        f"{knowing(settings['exact_rows'], noun)}. With nothing about a row, that outsider gets "
        f"{blind} right; with its public columns, {without}; and with the release too, {informed}. "
        "Only the last step is the release's doing."
    )
    known = f"{noun.capitalize()}s"
    plot = Plot(
        partial(share_curves, curve, known),
        "The risk is the gap between the curves with and without the release. Shading shows 95% "
        "intervals. Rows that the outsider already knows are not scored.",
        f"Three curves of the share of rows guessed right against the number of {noun}s known. For "
        f"the main outsider they stand at {blind}, {without} and {informed}.",
    )
    view = risk_view(curve, {"exact_rows": f"{known} known"})
    table = Table(view, "Rows guessed right without and with the release.", fold=True)
    return Section("What the release adds", [text], plot, [table])


def rows_tables(tables: Mapping[str, pd.DataFrame]) -> tuple[str, list[Table]]:
    """Show the kinds of row, and if asked the rows, that are guessed most often; and say which."""
    kinds = tables["kinds"]
    view = risk_view(kinds.head(8), {"kind": "Kind of row", "rows": "Rows"})
    caption = "The kinds of row most often guessed right with the release. A row can be of several."
    shown = [Table(view, caption)]
    if (rows := tables.get("rows")) is None:
        return "This report holds no individual's row or secret.", shown
    view = rows.assign(chance=rows["chance"].map(percent)).rename(columns=str.capitalize)
    shown.append(Table(view, "The rows about which the outsider is surest, counted from 1."))
    return "As asked, this report lists individual rows. Keep it as private as the data.", shown


def proposal_section(
    found: Measured, proposal: Proposal, how: str, tables: Sequence[Table] = ()
) -> Section:
    """Say `how` a proposal was chosen and how far to trust it, and show it for each outsider."""
    kind, noun, searched = found.kind, found.noun, not proposal.tried.empty
    text, shown = [how] if searched or proposal.plan is not None else [], list(tables)
    if searched:
        text.append(
            "A random half of the rows chose the candidate, which had to stay under the limit by a "
            "margin that allows for chance. The other half checked it."
        )
    if proposal.plan is not None:
        worst, curve = proposal.worst, found.tables["proposal_curve"]
        where = ", on rows not used to choose it" * searched
        text.append(
            f"The proposal's largest risk{where}{',' * searched} is {risk_text(worst)}, for an "
            f"outsider who knows {knowing(worst['exact_rows'], noun)}."
        )
        if worst["high"] > proposal.max_risk:
            text[-1] += " That interval reaches past the limit. To be surer, ask for a lower limit."
        if proposal.checks > 1:
            text[-1] += " An earlier choice failed the check, so the figure is slightly optimistic."
        if curve["risk"].max() > proposal.max_risk:
            text.append(
                "As asked, the limit holds for that outsider only. Another would gain "
                f"{points(curve['risk'].max())} points. To cover all, leave out "
                f"{option('exact_rows')}."
            )
        view = risk_view(curve, {"exact_rows": f"{noun.capitalize()}s known"})
        shown.append(Table(view, f"The proposal for each outsider{where}."))
    title = f"{kind.capitalize()} that meet the limit"
    return Section(title, text or ["There are none."], tables=shown)


def method_section(settings: Mapping[str, Any], guesser: str) -> Section:
    """Say how the figures were made and what they leave out."""
    text = [
        f"The audit covers {counted(settings['rows'], 'row')}. The columns taken to be public are: "
        f"{listing(settings['features'])}.",
        *settings["notices"],
        guesser,
        f"The outsider's sample is drawn at random {counted(settings['repeats'], 'time')}. "
        "Intervals allow for that chance and for the limited number of rows. They do not allow for "
        "a cleverer outsider, for knowledge of particular people, or for other releases about the "
        "same people.",
    ]
    return Section("How this was measured", text)
