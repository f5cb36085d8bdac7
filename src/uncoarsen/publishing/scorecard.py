"""Collect the chapters' claims and choices, and map the papers onto the book."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from myst_parser.mdit_to_docutils.base import default_slugify

from uncoarsen.core.progress import Progress
from uncoarsen.figures.text import literal
from uncoarsen.publishing.execute import Run, execute, plan
from uncoarsen.publishing.records import (
    CLAIM_COLUMNS,
    anchor,
    claim_records,
    distinct_text,
    heading_anchor,
    headings,
    read_results,
    records,
)
from uncoarsen.publishing.sources import SCORECARD, Book
from uncoarsen.publishing.verdicts import exhibit_link, reading_name, section_name
from uncoarsen.studies.claims import (
    INCONCLUSIVE,
    NOT_APPLICABLE,
    NOT_REPRODUCED,
    PARTLY,
    REPRODUCED,
    VERDICTS,
)
from uncoarsen.studies.contents import paper_contents

_PARTS = {"bands": range(1, 7), "groups": range(7, 11)}
# It reruns neither paper, but its outsider judges the bands paper's warning.
_WARNING = "11_recovering_values"
_MARKS = {
    REPRODUCED: "✓\N{NO-BREAK SPACE}yes",
    PARTLY: "◐\N{NO-BREAK SPACE}partly",
    NOT_REPRODUCED: "✗\N{NO-BREAK SPACE}no",
    INCONCLUSIVE: "?\N{NO-BREAK SPACE}open",
    NOT_APPLICABLE: "not tested",
}
_NUMBER = r"\d(?:\.\d)*[ab]?"
_PLACE = ["chapter", "heading"]


def paper_of(chapter: str) -> str | None:
    """Return the paper that a chapter reruns, if any."""
    return next((paper for paper, part in _PARTS.items() if int(chapter[:2]) in part), None)


@dataclass(frozen=True)
class Findings:
    """What the chapters that judge the papers found.

    Attributes
    ----------
    claims : DataFrame
        One row for each reading of each claim. ``statement`` is the text that its readings share,
        and ``main`` marks the reading closest to the paper's text.
    choices : DataFrame
        What we chose where a paper is silent.
    runs : list of Run
        The executed chapters.
    """

    claims: pd.DataFrame
    choices: pd.DataFrame
    runs: list[Run] = field(default_factory=list)

    def claim(self, words: str, reading: str | None = None) -> pd.Series:
        """Return the one claim that contains `words`, under its main reading or another."""
        rows = self.claims[self.claims["statement"].str.contains(words, regex=False)]
        rows = rows[rows["main"] if reading is None else rows["reading"] == reading]
        if len(rows) != 1:
            raise ValueError(f"{len(rows)} claims contain {words!r}. Quote exactly one.")
        return rows.iloc[0]

    def table(self, chapter: int, name: str) -> pd.DataFrame:
        """Return a table of the chapter with this number."""
        (run,) = (run for run in self.runs if int(run.name[:2]) == chapter)
        return read_results(run.notebook)[name]

    def tally(self) -> pd.DataFrame:
        """Count each paper's verdicts under its main readings, and with each other swapped in."""
        rows = []
        for paper, own in self.claims.groupby("paper"):
            main = own[own["main"]].set_index("statement")["verdict"]
            found = {"closest to the text": main} | {
                reading: other.set_index("statement")["verdict"].combine_first(main)
                for reading, other in own[~own["main"]].groupby("reading", sort=False)
            }
            rows += [
                {"paper": paper, "reading": reading, "main": verdicts is main}
                | {verdict: int((verdicts == verdict).sum()) for verdict in VERDICTS}
                for reading, verdicts in found.items()
            ]
        return pd.DataFrame(rows)

    def stacked(self, table: str) -> pd.DataFrame:
        """Stack the tables of this name from all the chapters that have one."""
        results = {run.name: read_results(run.notebook) for run in self.runs}
        parts = [own[table].assign(chapter=name) for name, own in results.items() if table in own]
        return pd.concat(parts, ignore_index=True)


def _by_section(rows: list[dict[str, Any]], columns: list[str]) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=columns)
    order = frame["section"].where(frame["section"].str.match(r"\d"), "")
    ordered = frame.assign(order=order).sort_values(["paper", "order"], kind="stable")
    return ordered.drop(columns="order").reset_index(drop=True)


def gather(seed: int, profile: str = "quick") -> Findings:
    """Collect the claims and choices of the chapters, running any that is not cached."""
    book = Book.nearest()
    # The book's own seed means the pages as built, even one that was given a seed of its own.
    overrides = {} if seed == book.parameters(SCORECARD, profile)["seed"] else {"seed": seed}
    judging = [name for name in book.chapters if paper_of(name) or name == _WARNING]
    runs = [plan(book, name, profile, overrides) for name in judging]
    with Progress("Running the chapters", len(runs)) as progress:
        execute(book, runs, finished=lambda run: progress.advance())
    claims = [
        claim | {"chapter": run.name, "statement": claim["claim"], "claim": distinct_text(claim)}
        for run in runs
        for claim in claim_records(run.notebook)
    ]
    choices = [
        {"paper": paper_of(run.name), **record, "chapter": run.name}
        for run in runs
        for record in records(run.notebook, "choice")
    ]
    more = ["rule", *_PLACE, "statement", "main", "size", "exhibit_label", "anchor"]
    return Findings(
        _by_section(claims, [*CLAIM_COLUMNS, *more]),
        _by_section(choices, ["paper", "section", "gap", "choice", *_PLACE]),
        runs,
    )


def _sections(heading: str, known: list[str]) -> list[str]:
    """Return the sections that a heading names, alone or as a range."""
    found = []
    for first, last in re.findall(rf"§({_NUMBER})(?:[-–]§?({_NUMBER}))?", heading):
        found += [item for item in known if f"§{first}" <= item <= f"§{last or first}"]
    return found


def _places(run: Run, known: list[str]) -> list[tuple[str, str, str, str]]:
    """List the paper's items in a chapter, each with its heading, our label and its anchor."""
    found = [
        (item, title, "", heading_anchor(title))
        for cell in run.notebook.cells
        for title in headings(cell)
        for item in _sections(title, known)
    ]
    for shown in records(run.notebook, "figure", "table"):
        label, place = shown["label"].split("**")[1], anchor(shown["kind"], shown["name"])
        items = re.findall(r"(?:Figure|Table) \d+", shown["paper"])
        found += [(item, shown["heading"], label, place) for item in items]
    return found


def paper_map(runs: list[Run]) -> pd.DataFrame:
    """Return each section, figure and table of both papers with its places in the book.

    An item with several places has several rows. One with none has a missing ``chapter``.
    """
    contents, places = paper_contents(), []
    for run in runs:
        paper = paper_of(run.name)
        known = contents.loc[contents["paper"] == paper, "item"].tolist()
        places += [(paper, run.name, *place) for place in _places(run, known)]
    columns = ["paper", "chapter", "item", "heading", "exhibit_label", "anchor"]
    found = pd.DataFrame(places, columns=columns)
    # A section that only introduces its parts is placed where its first part is.
    for paper, item in contents[["paper", "item"]].to_numpy()[::-1]:
        own = found[found["paper"] == paper]
        if item.startswith("§") and item not in set(own["item"]):
            parts = own[own["item"].isin([f"{item}.1", f"{item}a"])]
            found = pd.concat([found, parts.head(1).assign(item=item)])
    found = found.drop_duplicates(["paper", "item", "chapter", "exhibit_label"])
    return contents.merge(found, on=["paper", "item"], how="left")


def link(chapter: str, heading: str, text: str | None = None) -> str:
    """Return a Markdown link from one chapter to a heading of another."""
    slug = default_slugify(re.sub(r"\$[^$]*\$", "", heading))
    return f"[{text or f'Chapter {int(chapter[:2])}'}]({chapter}.ipynb#{slug})"


def markdown_table(header: list[str], rows: list[list[str]]) -> str:
    """Return a table whose cells are Markdown."""
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def evidence_link(claim: pd.Series, text: str) -> str:
    """Return `text` as a link to the figure or table behind a row of `Findings.claims`."""
    if claim["exhibit_label"]:
        return exhibit_link({**claim, "exhibit_label": text}, f"{claim['chapter']}.ipynb")
    return link(claim["chapter"], claim["heading"], text)


def in_a_word(verdicts: Iterable[str]) -> str:
    """Answer a question from the verdicts on the claims that bear on it.

    Examples
    --------
    >>> in_a_word(["reproduced"]), in_a_word(["reproduced", "not reproduced", "inconclusive"])
    ('Yes', 'In part')
    >>> in_a_word(["not reproduced", "inconclusive"]), in_a_word(["inconclusive"])
    ('In part at most', 'This run cannot tell')
    """
    found = set(verdicts)
    if PARTLY in found or {REPRODUCED, NOT_REPRODUCED} <= found:
        return "In part"
    if REPRODUCED in found:
        return "Yes" if len(found) == 1 else "In part at least"
    if NOT_REPRODUCED in found:
        return "No" if len(found) == 1 else "In part at most"
    return "This run cannot tell"


def grid_markdown(claims: pd.DataFrame, printed: pd.Series) -> str:
    """Return one paper's claims by its readings, each verdict a link to its evidence.

    `printed` holds, by claim, the verdicts that the paper's own tables give.
    """
    others = list(claims.loc[~claims["main"], "reading"].unique())
    header = ["Claim", "Closest reading", *(literal(reading_name(r).capitalize()) for r in others)]
    header += ["Its own tables"] * int(claims["statement"].isin(printed.index).any())
    rows = []
    for text, own in claims.groupby("statement", sort=False):
        cells = {
            "" if row["main"] else row["reading"]: evidence_link(row, _MARKS[row["verdict"]])
            for _, row in own.iterrows()
        }
        name = f"{literal(text)} ({literal(section_name(own['section'].iloc[0]))})"
        row = [name, f"**{cells['']}**", *(cells.get(reading, "") for reading in others)]
        rows.append([*row, _MARKS.get(printed.get(text), "")][: len(header)])
    return markdown_table(header, rows)


def map_markdown(places: pd.DataFrame) -> str:
    """Return one paper's part of `paper_map` as a table of links."""
    rows = []
    for (item, subject), group in places.groupby(["item", "subject"], sort=False):
        links = [
            exhibit_link(row, f"{row['chapter']}.ipynb") or link(row["chapter"], row["heading"])
            for row in group.dropna().to_dict("records")
        ]
        rows.append([item, subject, ", ".join(links) or "Not in this copy"])
    return markdown_table(["In the paper", "Subject", "In the book"], rows)


def choices_markdown(choices: pd.DataFrame) -> str:
    """Return choices as a table of links."""
    rows = [
        [
            link(row.chapter, row.heading, f"{row.paper.title()} {section_name(row.section)}"),
            literal(row.gap),
            literal(row.choice),
        ]
        for row in choices.itertuples()
    ]
    return markdown_table(["Where", "What is left open", "What we chose"], rows)
