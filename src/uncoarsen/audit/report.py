"""The result of an audit, and its forms: a web page and JSON."""

import base64
import io
import json
import math
import os
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from uncoarsen.audit.outputs import report_paths
from uncoarsen.audit.release import Release
from uncoarsen.audit.stops import Stop
from uncoarsen.bands.edges import Bands
from uncoarsen.core.files import atomic_path
from uncoarsen.figures.tables import html_table
from uncoarsen.figures.text import literal, percent
from uncoarsen.figures.theme import themed
from uncoarsen.risk.proposals import Proposal


@dataclass(frozen=True)
class Plot:
    """A figure, drawn when it is needed."""

    draw: Callable[[], Figure]
    caption: str
    alt: str


@dataclass(frozen=True)
class Table:
    """A table as the page shows it. The figures behind it are in `Audit.tables`."""

    view: pd.DataFrame
    caption: str
    fold: bool = False


@dataclass(frozen=True)
class Section:
    """One part of a report. All its text is plain, and is escaped where it is shown."""

    title: str
    text: list[str]
    plot: Plot | None = None
    tables: list[Table] = field(default_factory=list)
    command: str = ""


@dataclass(frozen=True, repr=False)
class Audit:
    """What a planned release would reveal.

    Attributes
    ----------
    title : str
        The report's title.
    finding : list of str
        The result in plain words, the main point first.
    headline : dict
        For the main outsider, the shares guessed right (``no_information``, ``without_release``,
        ``with_release``) and the ``risk``, with its standard error ``se`` and its 95% interval from
        ``low`` to ``high``.
    tables : dict of DataFrame
        ``"curve"`` has the same figures for each size of the outsider's sample. The others break
        the headline down.
    proposal : Proposal or None
        The release proposed under ``max_risk``, if a limit was given.
    settings : dict
        What was audited, and how.
    sections : dict of Section
        The parts of the report.
    release : Release or None
        The table to publish: the proposed release, or the planned one if there is no limit. None
        if no release meets the limit, or if there are `stops`.
    worst : dict
        As `headline`, for the outsider who gains most. The report leads with it, and a limit is
        judged on it. Its ``exact_rows`` says what that outsider knows.
    stops : list of Stop
        Each column, band or group that keeps the release from being written: its ``name``, ``why``,
        and whether ``allow`` can overrule it.
    """

    title: str
    finding: list[str]
    headline: dict[str, float]
    tables: dict[str, pd.DataFrame]
    proposal: Proposal | None
    settings: dict[str, Any]
    sections: dict[str, Section]
    release: Release | None
    worst: dict[str, float]
    stops: list[Stop]

    def __repr__(self) -> str:
        return "\n".join([self.title, *self.finding])

    def to_dict(self) -> dict[str, Any]:
        """Return every figure as strict JSON can hold it: None for NaN, text for infinity."""
        proposal = None
        if self.proposal is not None:
            proposal = {"met": self.proposal.plan is not None, **vars(self.proposal)}
        parts = {"finding": self.finding, "settings": self.settings, **self.headline}
        parts |= {"proposal": proposal, "command": self.sections["decision"].command}
        parts["release"] = self.release and self.release.to_dict()
        parts |= {"worst": self.worst, "stops": [vars(stop) for stop in self.stops]}
        return dict(_plain(parts | self.tables))

    def to_html(self) -> str:
        """Return the report as one page that needs no other file and no network."""
        source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
        page = jinja2.Environment(autoescape=True, trim_blocks=True).from_string(source)
        helpers = {"image": _image, "html_table": html_table, "percent": percent}
        return page.render(audit=self, figures=self.to_dict(), **helpers)

    def save(self, path: str | os.PathLike[str], source: str | None = None) -> tuple[Path, Path]:
        """Write the page to `path` and the figures beside it as ``.json``, and return both paths.

        Neither file is ever half written. Neither may be the audited file `source` or read-only,
        and the JSON replaces only an earlier audit's.
        """
        page, figures = report_paths(path, source)
        with atomic_path(page) as new_page, atomic_path(figures) as new_figures:
            new_page.write_text(self.to_html(), encoding="utf-8")
            new_figures.write_text(json.dumps(self.to_dict(), indent=1) + "\n", encoding="utf-8")
        return page, figures

    def save_release(self, path: str | os.PathLike[str], *, verbatim: bool = False) -> None:
        """Write the table to publish, as .csv, .tsv, .xlsx or .parquet.

        In CSV and TSV, text that a spreadsheet would run as a formula gets a leading apostrophe
        unless ``verbatim``.

        Raises
        ------
        ValueError
            If there is no `release`. Nothing is written.
        """
        if self.release is None:
            earlier = " The file of that name is an earlier one." * Path(path).exists()
            decision = self.sections["decision"]
            lines = [*self.sections["release"].text, *decision.text, decision.command]
            raise ValueError(
                "\n".join([f"Nothing was written to {path}.{earlier}", *lines]).strip()
            )
        self.release.save(path, verbatim=verbatim)

    def show(self, name: str, chapter: Any) -> None:
        """Show the section called `name`, if the report has it, through a chapter of the book."""
        section = self.sections.get(name, Section("", []))
        # An indented block is shown as it is, whatever the names in it hold.
        command = textwrap.indent(section.command, "    ")
        chapter.say("\n\n".join([*map(literal, section.text), command]))
        if plot := section.plot:
            chapter.figure(plot.draw(), name, caption=plot.caption, alt=plot.alt)
        for number, table in enumerate(section.tables, start=1):
            chapter.table(table.view, f"{name}_{number}", caption=table.caption, fold=table.fold)


def _image(draw: Callable[[], Figure]) -> str:
    buffer = io.BytesIO()
    # A fixed salt and no date make the same audit give the same bytes.
    with themed(), mpl.rc_context({"svg.hashsalt": "uncoarsen"}):
        draw().savefig(buffer, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, Bands):
        value = {"edges": value.edges.tolist(), "closed": value.closed}
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value
