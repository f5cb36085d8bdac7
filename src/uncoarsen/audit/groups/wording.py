"""Put an audit of group shares into words, plots and tables."""

from functools import partial
from typing import Any

import pandas as pd

from uncoarsen.audit import wording
from uncoarsen.audit.deciding import assemble
from uncoarsen.audit.groups.naming import joined
from uncoarsen.audit.report import Audit, Plot, Section, Table
from uncoarsen.audit.skeleton import Measured
from uncoarsen.audit.wording import points, risk_view
from uncoarsen.core.arguments import setting
from uncoarsen.core.words import counted
from uncoarsen.figures.audit import group_exposure
from uncoarsen.figures.text import percent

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
            merges = [_merges(proposal.plan, "new_group", "The proposed merges.")]
        how = (
            "Each candidate sets a minimum size, and merges the smaller groups. "
            f"They merge in the order of their names, inside any {setting('within')} places. "
            "A group that is laid bare is merged too. That depends on the labels, so do not "
            "publish why a group was merged."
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
        "groups": _exposed(headline, tables),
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


def _exposed(headline: dict[str, float], tables: dict[str, pd.DataFrame]) -> Section:
    by_group = tables["groups"]
    unanimous = by_group[by_group["disclosed"]].sort_values("rows", ascending=False, kind="stable")
    privacy, shown = wording.rows_tables(tables)
    text = (
        "A share says most about a member when the group is small or nearly unanimous. One of 0% "
        "or 100% discloses every member outright, with no model and no doubt. The plan does that "
        f"to {counted(int(unanimous['rows'].sum()), 'member')} "
        f"({percent(headline['disclosed'], 1)})."
    )
    plot = Plot(
        partial(group_exposure, by_group),
        "Each mark is a group, and the higher it lies, the more of its members are guessed right. "
        "Equal groups share a mark, and small ones scatter by chance.",
        "The share of each group's members guessed right with the release, against its size.",
    )
    # Shrinking keeps a lucky handful of rows from heading the list.
    shrunk = by_group["risk"] * by_group["rows"] / (by_group["rows"] + 10)
    ranked = by_group.loc[shrunk.dropna().nlargest(8).index]
    shown += [
        Table(
            risk_view(ranked, {"group": "Group", "rows": "Members"}),
            "The mixed groups where the release adds most, allowing for their size. They are "
            "picked from many, so their risks are somewhat overstated.",
        ),
        Table(
            unanimous[["group", "rows"]].set_axis(["Group", "Members"], axis=1),
            "The groups disclosed outright, largest first.",
        ),
        _merges(by_group, "merge_into", "Merges that leave no group tiny or nearly unanimous."),
    ]
    return Section("Which groups and rows are most exposed", [text, privacy], plot, shown)


def _merges(groups: pd.DataFrame, column: str, caption: str) -> Table:
    pools = groups[groups.duplicated(column, keep=False)].groupby(column)
    names = pools["group"].agg(lambda parts: joined(list(parts)))
    view = pd.DataFrame({"Groups to merge": names, "Members": pools["rows"].sum()})
    return Table(view.reset_index(drop=True), caption)
