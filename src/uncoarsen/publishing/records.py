"""Read back what a chapter recorded in its outputs."""

import io
import os
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import nbformat
from docutils.nodes import make_id
from nbformat import NotebookNode

from uncoarsen.publishing.verdicts import reading_name

if TYPE_CHECKING:
    import pandas as pd

CLAIM_COLUMNS = ["paper", "section", "claim", "evidence", "verdict", "reading", "evidence_url"]


def anchor(kind: str, name: str) -> str:
    """Return the place of a chapter's figure or table in its page, such as ``table-errors``."""
    return "-".join(re.findall("[a-z0-9]+", f"{kind} {name}".lower()))


def headings(cell: NotebookNode) -> list[str]:
    """Return the titles of the Markdown headings in a cell."""
    if cell.cell_type != "markdown":
        return []
    prose = re.sub(r"^```.*?^```", "", cell.source, flags=re.M | re.S)
    return re.findall(r"^#{1,3} +(.+?) *$", prose, re.M)


def under_headings(notebook: NotebookNode) -> Iterator[tuple[str, NotebookNode]]:
    """Yield each cell with the last heading at or above it."""
    heading = ""
    for cell in notebook.cells:
        heading = [heading, *headings(cell)][-1]
        yield heading, cell


def records(notebook: NotebookNode, *kinds: str) -> list[dict[str, Any]]:
    """Return an executed notebook's records of the given kinds, each with its ``heading``."""
    return [
        {**record, "heading": heading, "data": output["data"]}
        for heading, cell in under_headings(notebook)
        for output in cell.get("outputs", [])
        if (record := output.get("metadata", {}).get("uncoarsen", {})).get("kind") in kinds
    ]


def heading_anchor(heading: str) -> str:
    """Return the place of a heading in its page."""
    return str(make_id(re.sub(r"\$[^$]*\$", "", heading)))


def claim_records(notebook: NotebookNode) -> list[dict[str, Any]]:
    """Return a chapter's claims, with every field also for a notebook of an earlier release."""
    source = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    named = re.search(r"""\bChapter\(\s*["'](\w+)""", source)
    found = []
    for record in records(notebook, "claim"):
        place = heading_anchor(record["heading"])
        claim = {"reading": "", "main": True, "exhibit_label": "", "anchor": place, "size": None}
        claim |= record
        url = f"notebooks/{named[1]}.html#{claim['anchor']}" if named else ""
        found.append(claim | {"evidence_url": url})
    return found


def distinct_text(claim: Mapping[str, Any]) -> str:
    """Return a claim's text, made unique by its reading unless that is the main one."""
    reading = f" (Reading: {reading_name(claim['reading'])}.)"
    return str(claim["claim"]) + ("" if claim["main"] else reading)


def claim_rows(notebook: NotebookNode) -> list[dict[str, str]]:
    """Return a chapter's claims as rows of ``claims.csv``, whose evidence opens with the rule."""
    return [
        {key: claim[key] for key in CLAIM_COLUMNS}
        | {"claim": distinct_text(claim)}
        | {"evidence": f"Rule: {claim['rule']} Found: {claim['evidence']}"}
        for claim in claim_records(notebook)
    ]


def read_results(notebook: NotebookNode | str | os.PathLike[str]) -> "dict[str, pd.DataFrame]":
    """Return the tables of an executed chapter by name, and its claims as ``"claims"``.

    Parameters
    ----------
    notebook : path or NotebookNode
        An executed chapter, such as papermill's output.
    """
    import pandas as pd

    node: NotebookNode = (
        notebook if isinstance(notebook, NotebookNode) else nbformat.read(os.fspath(notebook), 4)
    )
    tables = {
        record["name"]: pd.read_csv(io.StringIO(record["csv"]))
        for record in records(node, "table", "data")
    }
    if claims := claim_rows(node):
        tables["claims"] = pd.DataFrame(claims)
    return tables
