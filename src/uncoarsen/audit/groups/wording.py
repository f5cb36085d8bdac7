"""Put an audit of group shares into words, plots and tables."""

from functools import partial
from typing import Any

import pandas as pd

from uncoarsen.audit import wording
from uncoarsen.audit.deciding import assemble
from uncoarsen.audit.groups.naming import joined
from uncoarsen.audit.report import Audit, Plot, Section, Table
from uncoarsen.audit.skeleton import Measured
from uncoarsen.audit.wording import MOST_LISTED, MOST_UNFOLDED, points, risk_view
from uncoarsen.core.arguments import option
from uncoarsen.core.words import counted
from uncoarsen.figures.audit import group_exposure
from uncoarsen.figures.text import percent
from uncoarsen.risk.exposure import FEW_PEOPLE

_GUESSER = (
    "The outsider predicts each label from the public columns with a logistic regression and a "
    "forest, learns how groups differ, and looks up the known labels of rows that agree on some "
    "columns, such as the same person's. Its own labels decide how far it trusts each method. With "
    "the release, the same outsider also fits the count likelihood to the shares, takes known "
    "members off each group's count, and makes the others' probabilities add up to what is left. "
    "With no labels it cannot test that model, so guessing each group's majority is tried too, and "
    "the larger risk counts. All guessers are granted the overall share of positives, and know "
    "who is in which group."
)


def describe_groups(found: Measured) -> Audit:
    """Assemble the report on a release of group shares."""
    settings, headline, tables = found.settings, found.headline, found.tables
    by_group, target = tables["groups"], f"“{settings['target']}”"
    sections, change = {}, ""
    if proposal := found.proposal:
        merges = []
        if proposal.plan is not None and not proposal.plan["new_group"].is_unique:
            change = name_groups(proposal.plan.groupby("new_group")["rows"].sum())
            merges = _merge_tables(proposal.plan, "new_group", "The proposed merges.")
        how = (
            "Each candidate sets a minimum size, and merges the smaller groups. "
            f"{_order(settings['within'])} A group that is laid bare is merged too. That depends "
            "on the labels, so do not publish why a group was merged."
        )
        sections["proposal"] = wording.proposal_section(found, proposal, how, merges)
    curve = wording.curve_section(tables["curve"], settings, found.noun)
    curve.text.append(
        "Known labels can show how each group leans, which makes its share look harmless. So the "
        "main outsider is also tried with the features alone to learn from, and the larger risk "
        f"counts. That gives {points(headline['risk_beyond_features'])} points."
    )
    sections |= {
        "curve": curve,
        "disclosed": _disclosed(by_group, headline),
        "groups": _groups(by_group, tables),
        "merges": _merges(by_group, settings["within"]),
        "method": wording.method_section(settings, _GUESSER),
    }
    return assemble(
        found,
        sections,
        title=f"What shares of {target} by “{settings['group']}” would reveal",
        published=f"the shares of {counted(len(by_group), 'group')}",
        secret=target,
        holds=f"{target} holds the share of “{settings['positive']}” in each row's group, as a "
        "fraction. A merged group is named after its parts; the JSON's plan has any that a long "
        "name omits. Rows with no label are left out.",
        change=change,
    )


def name_groups(sizes: Any) -> str:
    """Name a release by the sizes of its groups."""
    return f"{len(sizes):,} groups, the smallest of {min(sizes):,.0f}"


def _first(frame: pd.DataFrame) -> str:
    if len(frame) <= MOST_LISTED:
        return ""
    return f" These are the first {MOST_LISTED} of {len(frame):,}; the JSON has all."


def _disclosed(by_group: pd.DataFrame, headline: dict[str, float]) -> Section:
    title = "Who is disclosed outright"
    unanimous = by_group[by_group["disclosed"]].sort_values("rows", ascending=False, kind="stable")
    why = "A share of 0% or 100% gives away every member's label, with no model and no doubt."
    if unanimous.empty:
        return Section(title, ["Nobody is disclosed outright: every group holds both labels.", why])
    text = (
        f"The release discloses {counted(int(unanimous['rows'].sum()), 'member')} "
        f"({percent(headline['disclosed'], 1)}) outright, in {counted(len(unanimous), 'group')} "
        "where all have the same label."
    )
    frame = unanimous[["group", "rows"]]
    view = frame.head(MOST_LISTED).set_axis(["Group", "Members"], axis=1)
    caption = f"The groups disclosed outright, largest first.{_first(frame)}"
    return Section(
        title,
        [text, f"{why} This report does not say which label it is."],
        None,
        [Table(frame, view, caption, fold=len(view) > MOST_UNFOLDED)],
    )


def _groups(by_group: pd.DataFrame, tables: dict[str, pd.DataFrame]) -> Section:
    text = ["A share says most about a member when the group is small or nearly unanimous."]
    plot = Plot(
        partial(group_exposure, by_group),
        "Each mark is a group, and the higher it lies, the more of its members are guessed right. "
        "Equal groups share a mark, and small ones scatter by chance.",
        "The share of each group's members guessed right with the release, against its size.",
    )
    # Shrinking keeps a lucky handful of rows from heading the list.
    shrunk = by_group["risk"] * by_group["rows"] / (by_group["rows"] + 10)
    ranked = by_group.loc[shrunk.dropna().sort_values(ascending=False, kind="stable").index]
    view = risk_view(ranked.head(8), {"group": "Group", "rows": "Members"})
    caption = (
        "The mixed groups where the release adds most, allowing for their size. They are picked "
        "from many, so their risks are somewhat overstated."
    )
    shown = [Table(ranked, view, caption)] if len(ranked) else []
    privacy, rows = wording.rows_tables(tables)
    return Section("Which groups and rows are most exposed", [*text, privacy], plot, shown + rows)


def _merge_tables(groups: pd.DataFrame, column: str, caption: str) -> list[Table]:
    merged = groups[groups.duplicated(column, keep=False)]
    pools = merged.groupby(column).agg(groups=("group", list), rows=("rows", "sum"))
    if pools.empty:
        return []
    names = [joined(names) for names in pools["groups"].head(MOST_LISTED)]
    view = pd.DataFrame(
        {"Groups to merge": names, "Members": pools["rows"].head(MOST_LISTED).array}
    )
    return [
        Table(
            merged[["group", "rows", column]],
            view,
            caption + _first(pools),
            len(view) > MOST_UNFOLDED,
        )
    ]


def _order(within: str | None) -> str:
    if within:
        return f"Groups merge in the order of their names, and only inside one “{within}”."
    return f"Groups merge in the order of their names, unless {option('within')} confines them."


def _merges(by_group: pd.DataFrame, within: str | None) -> Section:
    merged = by_group["merge_into"].nunique()
    text = (
        f"A group is laid bare if it is unanimous, has under {FEW_PEOPLE} members, or is small and "
        f"nearly unanimous. Merging each with its neighbours turns {len(by_group):,} groups into "
        f"{merged:,}. {_order(within)}"
    )
    shown = _merge_tables(by_group, "merge_into", "Merges that leave nobody bare.")
    return Section("Which groups to merge", [text], tables=shown)
