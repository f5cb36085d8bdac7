"""What a chapter uses to show its results and record them in its own outputs."""

import ast
import base64
import inspect
import io
import re
import sys
import warnings
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from IPython import get_ipython
from IPython.display import DisplayHandle, display
from matplotlib import pyplot
from matplotlib.figure import Figure

from uncoarsen.core.cache import find_book
from uncoarsen.core.checks import UncoarsenWarning, check_choice, check_integer, suggest
from uncoarsen.core.runner import configure
from uncoarsen.core.words import counted
from uncoarsen.figures.tables import csv_text, html_table
from uncoarsen.figures.text import literal, number
from uncoarsen.figures.theme import use_theme
from uncoarsen.publishing.course.checking import Outcome, check_number, run_check
from uncoarsen.publishing.pairing import refuse_run_in_place
from uncoarsen.publishing.records import anchor
from uncoarsen.publishing.verdicts import claim_markdown, too_few_repeats
from uncoarsen.studies.claims import Claim

_DPI = 160
_PIXELS_AN_INCH = 100
# Smaller differences, relative to the numbers, are the arithmetic's and not the methods'.
_ROUNDING = 1e-6


def _injected_names() -> list[str]:
    """Return the names that papermill's injected cell set, from the kernel's history."""
    shell = get_ipython()
    history = [] if shell is None else shell.user_ns.get("In", [])
    cells = [source for source in history if source.startswith("# Parameters\n")]
    nodes = ast.walk(ast.parse(cells[-1])) if cells else []
    return [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]


def _show(data: dict[str, str], kind: str, **record: Any) -> None:
    display(data, raw=True, metadata={"uncoarsen": {"kind": kind, **record}})


def _markdown(text: str) -> dict[str, str]:
    return {"text/markdown": text, "text/plain": text}


def _show_warning(
    message: Warning | str, category: type[Warning], *where: Any, **more: Any
) -> None:
    """Show a notice as part of the prose, and any other warning as Python would."""
    if issubclass(category, UncoarsenWarning):
        _show(_markdown(f"**Notice.** {literal(message)}"), "text")
    else:
        sys.stderr.write(warnings.formatwarning(message, category, *where[:2]))


def _tidy(text: str) -> str:
    return inspect.cleandoc(text).strip()


class Chapter:
    """The running chapter. Making it checks the parameters and holds a place for the answer.

    Parameters
    ----------
    name : str
        The notebook's name, such as ``"03_toy_example"``.
    **parameters
        Every parameter of the notebook, with the value in force. ``scheduler`` sends the
        chapter's studies to a Dask cluster.

    Raises
    ------
    ValueError
        If papermill passed a parameter that the chapter does not have.
    """

    def __init__(self, name: str, /, **parameters: Any) -> None:
        refuse_run_in_place(name)
        for given in _injected_names():
            if given not in parameters:
                raise ValueError(
                    f"{name} has no parameter {given!r}.{suggest(given, parameters)} "
                    f"Its parameters are {', '.join(parameters)}."
                )
        for key, minimum in (("seed", 0), ("repeats", 1)):
            if key in parameters:
                check_integer(parameters[key], key, minimum=minimum)
        configure(scheduler=parameters.get("scheduler") or None)
        use_theme()
        if get_ipython():
            warnings.showwarning = _show_warning
        self.name, self.parameters = name, parameters
        self._number = int(name.split("_")[0])
        self._seen: dict[str, list[str]] = {"Figure": [], "Table": []}
        self._claims: dict[tuple[str, str], Claim] = {}
        self._notice, self._answer = DisplayHandle(), DisplayHandle()
        self._notice.display({"text/plain": ""}, raw=True, metadata={"uncoarsen": {"kind": "text"}})
        waiting = "*The answer appears here once the whole chapter has run.*"
        self._answer.display(
            _markdown(waiting), raw=True, metadata={"uncoarsen": {"kind": "waiting"}}
        )

    def say(self, text: str) -> None:
        """Show computed Markdown as part of the prose."""
        _show(_markdown(_tidy(text)), "text")

    def agree(
        self, ours: Any, theirs: Any, what: str, *, rtol: float = 1e-6, atol: float = 1e-12
    ) -> None:
        """Say that two computations give the same numbers, or stop the chapter if they do not.

        Parameters
        ----------
        ours, theirs : array-like
            The numbers.
        what : str
            The two, as the subject of a sentence, in Markdown.
        rtol, atol : float
            How far they may differ, as in `numpy.allclose`. If they visibly do, this is shown.
        """
        first, second = (np.squeeze(np.asarray(x, dtype=float)) for x in (ours, theirs))
        if first.shape != second.shape or not first.size:
            raise ValueError(f"{what} have the shapes {first.shape} and {second.shape}.")
        gap = float(np.max(np.abs(first - second), where=first != second, initial=0))
        if not np.allclose(first, second, rtol=rtol, atol=atol):
            raise ValueError(f"{what} should agree, but differ by up to {gap:.3g}.")
        largest = np.max(np.abs(second), where=np.isfinite(second), initial=0)
        allowed = f"within the {number(atol + rtol * largest, 2)} that we allow"
        if first.size == 1:
            a, b = number(first.item(), 4), number(second.item(), 4)
            how = f": both give {a}" if a == b else f" roughly: they give {a} and {b}, {allowed}"
        else:
            apart = f"The largest gap is {number(gap, 2)}, {allowed}"
            how = f" on {counted(first.size, 'number')}"
            how += ", apart from rounding" if gap <= _ROUNDING * largest else f". {apart}"
        self.say(f"{what} agree{how}.")

    def answer(self, text: str) -> None:
        """Put the chapter's computed answer at its top."""
        record = {"uncoarsen": {"kind": "answer", "text": _tidy(text)}}
        self._answer.update(_markdown(f"**Answer.** {_tidy(text)}"), raw=True, metadata=record)

    def _label(self, kind: str, name: str, paper: str | None) -> str:
        # Numbers follow names, so that running a cell again keeps its number.
        seen = self._seen[kind]
        if _checked_name(name) not in seen:
            seen.append(name)
        origin = f" (the paper's {paper})" if paper else ""
        return f"**{kind} {self._number}.{seen.index(name) + 1}**{origin}."

    def figure(
        self, figure: Figure, name: str, *, caption: str, alt: str, paper: str | None = None
    ) -> None:
        """Show a figure.

        Parameters
        ----------
        figure : Figure
            The figure, which is closed afterwards.
        name : str
            Its name within the chapter.
        caption, alt : str
            Its point, in Markdown, and what it looks like, in plain text.
        paper : str, optional
            The paper's figure that it rebuilds, such as ``"Figure 2"``.
        """
        label, caption = self._label("Figure", name, paper), " ".join(caption.split())
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=_DPI, facecolor="white")
        pyplot.close(figure)
        width, alt = round(figure.get_figwidth() * _PIXELS_AN_INCH), " ".join(alt.split())
        record = {"name": name, "label": label, "caption": caption, "alt": alt, "width": width}
        record |= {"paper": paper or ""}
        display(
            {"image/png": base64.b64encode(png.getvalue()).decode(), "text/plain": alt},
            raw=True,
            metadata={"image/png": {"width": width}, "uncoarsen": {"kind": "figure", **record}},
        )
        _show_caption("Figure", name, label, caption)

    def table(
        self,
        frame: pd.DataFrame,
        name: str,
        *,
        caption: str,
        view: pd.DataFrame | None = None,
        bold: Any = None,
        fold: bool = False,
        paper: str | None = None,
    ) -> None:
        """Show a table, and record it for ``_build/results``.

        Parameters
        ----------
        frame : DataFrame
            The tidy table to record.
        name : str
            Its name within the chapter.
        caption : str
            What it shows, in Markdown.
        view : DataFrame, optional
            The layout to show instead of `frame`.
        bold : array-like of bool, optional
            Which of the shown cells to set in bold.
        fold : bool, default=False
            Fold the table away under its caption.
        paper : str, optional
            The paper's table that it rebuilds, such as ``"Table 1"``.
        """
        label, caption = self._label("Table", name, paper), " ".join(caption.split())
        shown = frame if view is None else view
        html = html_table(shown, bold)
        if fold:
            html = f"<details><summary>Show the table ({len(shown)} rows)</summary>{html}</details>"
        _show_caption("Table", name, label, caption)
        _show(
            {"text/html": html},
            "table",
            name=name,
            label=label,
            caption=caption,
            paper=paper or "",
            csv=csv_text(frame),
        )

    def save(self, frame: pd.DataFrame, name: str) -> None:
        """Record a tidy table for ``_build/results`` without showing it."""
        _show({"text/plain": ""}, "data", name=_checked_name(name), csv=csv_text(frame))

    def claims(self, claims: Iterable[Claim]) -> None:
        """Show each claim with its rule, evidence and verdict, and record it for the scorecard.

        Only the main reading is in view, and the others are folded beneath it. The figure or table
        that a claim names as its ``exhibit`` must have been shown already. If there were too few
        repeats to decide, the top of the chapter says so.
        """
        readings: dict[str, list[dict[str, Any]]] = {}
        for claim in sorted(claims := list(claims), key=lambda claim: not claim.main):
            record = asdict(claim) | self._exhibit(claim.exhibit)
            readings.setdefault(claim.claim, []).append(record)
        for text in dict.fromkeys(claim.claim for claim in claims):
            main, *others = readings[text]
            _show(_markdown(claim_markdown(main, others)), "claim", **main)
            for other in others:
                _show({"text/plain": ""}, "claim", **other, folded=True)
        self._claims |= {(claim.claim, claim.reading): claim for claim in claims}
        notice = too_few_repeats(list(self._claims.values()))
        shown = _markdown(notice) if notice else {"text/plain": ""}
        self._notice.update(shown, raw=True, metadata={"uncoarsen": {"kind": "text"}})

    def _exhibit(self, name: str) -> dict[str, str]:
        """Return the label and the anchor of the figure, or else the table, with this name."""
        for kind, seen in self._seen.items():
            if name in seen:
                label = f"{kind} {self._number}.{seen.index(name) + 1}"
                return {"exhibit_label": label, "anchor": anchor(kind, name)}
        if name:
            check_choice(name, "A claim's exhibit", [*self._seen["Figure"], *self._seen["Table"]])
        return {}

    def choice(self, section: str, gap: str, choice: str) -> None:
        """Record, for the scorecard, what the paper leaves open in `section` and what we chose."""
        _show({"text/plain": ""}, "choice", section=section, gap=gap, choice=choice)

    def check(self, number: str, answer: Any) -> None:
        """Check the function or the number that an exercise asks for, and show a hint if wrong."""
        seed = self.parameters.get("seed")
        _show_outcome("check", number, run_check(number, answer, find_book(), seed))

    def self_check(self, number: str, answer: Any) -> None:
        """Check the number, or numbers, that an exercise on paper came to, for practice."""
        seed = self.parameters.get("seed")
        _show_outcome("self-check", number, check_number(number, answer, find_book(), seed))


def _show_caption(kind: str, name: str, label: str, caption: str) -> None:
    # The anchor lets a claim's link work in JupyterLab too.
    target = f'<a id="{anchor(kind, name)}"></a>'
    _show({"text/markdown": f"{target}{label} {caption}", "text/plain": caption}, "caption")


def _show_outcome(kind: str, exercise: str, outcome: Outcome) -> None:
    verdict = {"correct": "is correct", "wrong": "is not right yet", "blank": "is not solved yet"}
    verdict["unmarked"] = "is not checked here"
    text = f"**Exercise {exercise} {verdict[outcome.status]}.** {literal(outcome.message)}"
    _show(_markdown(text), kind, number=exercise, **asdict(outcome))


def _checked_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise ValueError(f"A result's name may hold only letters, digits, _ and -; got {name!r}.")
    return name
