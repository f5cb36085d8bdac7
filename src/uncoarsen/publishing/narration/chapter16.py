"""The scorecard's words and layout."""

from collections.abc import Iterator

import pandas as pd

from uncoarsen.figures.overview import plot_overview, plot_verdicts
from uncoarsen.figures.text import listing, literal, percent
from uncoarsen.publishing import scorecard
from uncoarsen.publishing.chapter import Chapter
from uncoarsen.publishing.scorecard import Findings
from uncoarsen.publishing.verdicts import exhibit_link, reading_name, section_name
from uncoarsen.studies.claims import DECIDED, NOT_REPRODUCED, PARTLY, REPRODUCED, VERDICTS
from uncoarsen.studies.rule_check import REPEATS, SETTINGS

FAILURES_FIRST = [NOT_REPRODUCED, PARTLY, *VERDICTS[3:], REPRODUCED]

# The claims that carry each paper's thesis, in everyday words, by a phrase that finds each.
HEADLINES = {
    "bands": {
        "undoes banding": "A few exact values are enough to undo the bands",
        "without band indicators lowers": "The paper's new features cut by 10% the error of a "
        "regression that is not told the band",
        "narrower predictive intervals": "Those features narrow the range of likely values",
    },
    "groups": {
        "protects the labels": "Publishing shares usually keeps each person's label private",
        "gives a working classifier": "A classifier can still be learned from the shares",
        "more effective than inverse": "The paper's way of learning it beats the earlier way",
    },
}

# The other readings, for a reader who has met none of the chapters.
_OTHERWISE = {
    "band_aware": "If its features may use each person's band",
    "sampled": "If its features come from a random draw in the band",
    "k-means groups": "If each group holds similar people",
    "logit targets": "Against a stronger form of the earlier way",
}

COLUMNS = {
    "paper": "The paper: bands or groups",
    "section": "The paper's section",
    "claim": "The claim in our words, with the reading unless it is the main one",
    "statement": "The claim's text, which its readings share",
    "rule": "What the evidence must show",
    "evidence": "What was measured",
    "verdict": "The verdict",
    "reading": "The reading of the paper; empty where there is only one",
    "main": "Whether this is the reading closest to the paper's text",
    "evidence_url": "The page and place of the evidence, from the site's root",
    "chapter": "The notebook that works it out",
    "heading": "The heading in that notebook",
    "exhibit_label": "The number of our figure or table",
    "anchor": "The place in that chapter's page",
    "gap": "What the paper leaves open",
    "choice": "What we chose",
    "item": "The paper's section, figure or table",
    "subject": "What it is about",
    "printed_verdict": "The verdict that the paper's own printed table gives",
    "truth": "How much of the claimed effect the simulation holds",
    "noise": "One repeat's standard deviation, as a multiple of the claimed effect",
    "studies": "Number of simulated studies",
    "quantifier": "The claim's word, which picks the rule",
    "share": "Simulated studies that got this verdict, as a fraction",
    **{f"tally.{verdict}": f"Number of claims that are {verdict}" for verdict in VERDICTS},
}


def overview(
    chapter: Chapter, salaries: pd.DataFrame, votes: pd.DataFrame, exact_share: float
) -> None:
    """Show one release of each kind beside what can be recovered from it."""
    midpoints = (salaries["lower"] + salaries["upper"]) / 2
    before = ((midpoints / salaries["truth"] - 1).abs()).median()
    after = ((salaries["estimate"] / salaries["truth"] - 1).abs()).median()
    by_majority = ((votes["share"] > 0.5) == votes["truth"]).mean()
    recovered = ((votes["probability"] > 0.5) == votes["truth"]).mean()
    chapter.figure(
        plot_overview(salaries, votes),
        "overview",
        caption=f"""Each dot is a simulated person. *Top:* salaries in {midpoints.nunique()} bands.
        The middle of the band typically misses by {percent(before)}; with the other columns and
        {percent(exact_share)} of the exact salaries, the miss is {percent(after)}. *Bottom:* votes
        published as the shares of groups. Guessing the group's majority gets {percent(by_majority)}
        of them right; with the other columns, and without seeing a single vote, we get
        {percent(recovered)}.""",
        alt="Four scatter plots. Above, guessed against true salary: flat steps for the published "
        "bands, and a cloud along the diagonal after recovery. Below, two crescents of people, "
        "coloured by their group's share on the left and by their recovered vote on the right.",
    )


def _counts(verdicts: pd.Series) -> dict[str, int]:
    return {verdict: int((verdicts == verdict).sum()) for verdict in FAILURES_FIRST}


def _tallies(claims: pd.DataFrame) -> Iterator[dict[str, object]]:
    """Count each paper's verdicts under its main readings, and with each other one swapped in."""
    for paper, own in claims.groupby("paper"):
        main = own[own["main"]].set_index("statement")["verdict"]
        yield {"paper": paper, "reading": "closest to the text", "main": True, **_counts(main)}
        for reading, other in own[~own["main"]].groupby("reading", sort=False):
            swapped = other.set_index("statement")["verdict"].combine_first(main)
            yield {"paper": paper, "reading": reading, "main": False, **_counts(swapped)}


def tally(chapter: Chapter, findings: Findings) -> None:
    """Show the count of verdicts, under the main reading and under the others."""
    chapter.save(findings.claims, "claims")
    table = pd.DataFrame(_tallies(findings.claims))
    counts = table[table["main"]].set_index("paper")[FAILURES_FIRST]
    chapter.figure(
        plot_verdicts(counts),
        "verdicts",
        caption=f"""Under the reading closest to each paper's text, {counts[REPRODUCED].sum()} of
        the {counts.sum().sum()} claims are reproduced in full. Claims differ in weight, so the bars
        are no league table.""",
        alt="Two stacked bars, one for each paper, counting its claims by verdict.",
    )
    view = table.drop(columns="main").assign(reading=table["reading"].map(reading_name))
    view = view.loc[:, view.astype(bool).any()].rename(columns=str.capitalize)
    chapter.table(
        table,
        "tally",
        view=view,
        bold=table[["main"] * view.shape[1]],
        caption="The same claims, counted under each reading. The bold rows are the headline.",
    )


def _others(readings: pd.DataFrame) -> str:
    """Give the verdict of each reading but the main one, linked to its evidence."""
    return " ".join(
        f"{_OTHERWISE.get(row['reading']) or 'With ' + literal(reading_name(row['reading']))}: "
        f"{_link(row, row['verdict'])}."
        for _, row in readings[~readings["main"]].iterrows()
    )


def _link(row: pd.Series, text: str = "") -> str:
    label = text or row["exhibit_label"]
    found = row["exhibit_label"] and exhibit_link(
        {**row, "exhibit_label": label}, f"{row['chapter']}.ipynb"
    )
    return found or scorecard.link(row["chapter"], row["heading"], text or None)


def listed(chapter: Chapter, findings: Findings, *verdicts: str) -> None:
    """List the claims whose main reading got one of `verdicts`, with their evidence."""
    claims, blocks = findings.claims, []
    for paper, own in claims[claims["main"] & claims["verdict"].isin(verdicts)].groupby("paper"):
        blocks.append(f"**The {paper} paper**")
        for _, row in own.iterrows():
            beside = _others(claims[claims["statement"] == row["statement"]])
            blocks.append(
                f"- {literal(row['statement'])} ({literal(section_name(row['section']))})\n\n"
                f"  <small>{literal(row['evidence'])} See {_link(row)}. {beside}</small>"
            )
    chapter.say("\n\n".join(blocks) or "There are none in this run.")


def own_tables(chapter: Chapter, findings: Findings) -> None:
    """Set the verdicts that the bands paper's printed tables give beside those of our rerun."""
    printed = findings.stacked("self_check")[["claim", "verdict", "evidence"]]
    ours = findings.claims[findings.claims["main"]].set_index("statement")["verdict"]
    table = printed.rename(columns={"verdict": "printed_verdict"})
    table = table.assign(verdict=table["claim"].map(ours))
    unsupported = table["printed_verdict"] != REPRODUCED
    differs = ~unsupported & table["verdict"].isin(DECIDED) & (table["verdict"] != REPRODUCED)
    names = {"claim": "Claim", "printed_verdict": "Its own tables", "verdict": "Our rerun"}
    chapter.say(
        f"""The printed tables can judge {len(table)} claims. For {unsupported.sum()} of them, they
        do not fully support the paper's own sentence. For another {differs.sum()}, they do, and it
        is our rerun that differs."""
    )
    chapter.table(
        table,
        "own_tables",
        view=table[list(names)].rename(columns=names),
        caption="Each claim by the same rule, on the paper's printed numbers and on ours.",
        fold=True,
    )


def _how_often(share: float) -> str:
    return "none" if share == 0 else "under 1%" if share < 0.01 else percent(share)


def rules(chapter: Chapter, simulated: pd.DataFrame) -> None:
    """Show how often each rule gives each verdict when the truth is known."""
    seen = simulated[simulated["share"] > 0].sort_values("share", ascending=False)
    lines = seen["share"].map(_how_often) + " " + seen["verdict"]
    view = lines.groupby([seen["quantifier"], seen["truth"], seen["noise"]]).agg("\n".join)
    order = [simulated[name].unique() for name in ("quantifier", "truth")]
    view = view.unstack().reindex(pd.MultiIndex.from_product(order, names=["Claim", "Truth"]))
    chapter.table(
        simulated,
        "rules",
        view=view.rename(columns=lambda noise: f"Noise {noise:g}").rename_axis(columns=None),
        caption=f"""How often each verdict comes out, in {simulated["studies"].iloc[0]} simulated
        studies of {SETTINGS} settings and {REPEATS} repeats. The noise is one repeat's standard
        deviation, as a multiple of the claimed effect.""",
    )
    shares = simulated.set_index(["truth", "verdict"]).sort_index()["share"]
    lucky = max(shares[truth, REPRODUCED].max() for truth in ("none of it", "half of it"))
    unlucky = shares["all of it", NOT_REPRODUCED].max()
    chapter.say(
        f"""In the worst cell, a claim that is at most half true was called reproduced in
        {_how_often(lucky)} of the studies, and one that is wholly true was called not reproduced in
        {_how_often(unlucky)} of them."""
    )


def choices(chapter: Chapter, findings: Findings) -> None:
    """Show what we chose where a paper is silent."""
    chapter.save(findings.choices, "choices")
    chapter.say(scorecard.choices_markdown(findings.choices))


def places(chapter: Chapter, findings: Findings) -> None:
    """Show where each section, figure and table of the papers is in the book."""
    found = scorecard.paper_map(runs=findings.runs)
    chapter.save(found, "map")
    for paper, part in found.groupby("paper"):
        chapter.say(f"**The {paper} paper**\n\n{scorecard.map_markdown(part)}")


def answer(chapter: Chapter, findings: Findings) -> None:
    """Give the claims that matter most, failures first, and then each paper's tally."""
    claims = findings.claims
    blocks = [
        "Each paper rests on three claims. The verdict in bold is for the reading closest to its "
        "text, and the small print says where another reading changes that."
    ]
    for paper, headlines in HEADLINES.items():
        lines = []
        for words, text in headlines.items():
            readings = findings.readings(words)
            main = readings.iloc[0]
            changed = readings[readings["verdict"] != main["verdict"]]
            line = f"- {text}: **{_link(main, main['verdict'])}**."
            line += f" <small>{_others(changed)}</small>" if len(changed) else ""
            lines.append((FAILURES_FIRST.index(main["verdict"]), line))
        own = claims.loc[claims["main"] & (claims["paper"] == paper), "verdict"]
        counts = listing(f"{n} {verdict}" for verdict, n in _counts(own).items() if n)
        blocks += [
            f"*The {paper} paper*",
            "\n".join(line for _, line in sorted(lines, key=lambda pair: pair[0])),
            f"Of all its {len(own)} claims: {counts}.",
        ]
    chapter.answer("\n\n".join(blocks))
