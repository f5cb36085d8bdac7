"""What marking hands back: a page for each student, the written answers, and Gradescope's file."""

import base64
import json
import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import jinja2
from nbformat import NotebookNode

from uncoarsen.core.files import atomic_write
from uncoarsen.publishing.course.copying import ANSWER_PROMPT
from uncoarsen.publishing.course.submissions import Submission

Section = tuple[str, str, list[tuple[str, str]]]
_EXERCISE = re.compile(r"#+ Exercise (\d+\.\d+)(.*)")
# As in Pandoc, an inline formula has no space inside its dollars and no digit after them, so that
# "$5 or $6" is text.
_FORMULA = re.compile(
    r"`[^`\n]*`|\\\$|(\$\$[^$]+\$\$|\$(?!\s)(?:[^$\\\n]|\\.)+(?<!\s)\$(?!\d)"
    r"|\\\(.{1,2000}?\\\)|\\\[.{1,2000}?\\\]|\\begin\{(\w+\*?)\}.{1,5000}?\\end\{\2\})",
    re.DOTALL,
)
# These would put links and styles into the page, or change the next student's formulas.
_UNSAFE_TEX = re.compile(r"\\(mmlToken|DeclareMathOperator|label|(eq)?ref)")


class Mark(NamedTuple):
    """A student's points for one exercise, which are None while it waits for the instructor."""

    earned: float | None
    out_of: float
    comment: str


@dataclass
class Report:
    """One student's marks by exercise, the notes on their files, and their cells' errors."""

    marks: dict[str, Mark]
    notes: list[str]
    errors: list[str]

    @property
    def total(self) -> float:
        """The points earned."""
        return round(sum(mark.earned or 0 for mark in self.marks.values()), 4)

    @property
    def out_of(self) -> float:
        """The most that could be earned."""
        return round(sum(mark.out_of for mark in self.marks.values()), 4)


def file_names(students: Sequence[str]) -> dict[str, str]:
    """Give each student a plain file name of their own."""
    names: dict[str, str] = {}
    for student in students:
        name = re.sub(r"[^\w-]+", "_", student).strip("_-")[:60] or "student"
        while name.casefold() in {taken.casefold() for taken in names.values()}:
            name += "_"
        names[student] = name
    return names


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    """Cut `text` into pieces, and say of each whether it is a formula."""
    done = 0
    for match in _FORMULA.finditer(text):
        if match[1] and not _UNSAFE_TEX.search(match[1]):
            yield from ((text[done : match.start()], False), (match[1], True))
            done = match.end()
    yield text[done:], False


def _write_page(path: Path, title: str, opening: str, sections: list[Section]) -> None:
    source = Path(__file__).with_name("feedback.html").read_text(encoding="utf-8")
    texts = [text for _, about, entries in sections for text in (about, *dict(entries).values())]
    mathjax = b""
    if any(formula for text in texts for _, formula in _pieces(text)):
        # Inside the page, so that it can be sent by itself and read without a network.
        mathjax = (files("sphinx-mathjax-offline") / "static/mathjax/tex-svg.js").read_bytes()
    page = jinja2.Template(source, autoescape=True, trim_blocks=True).render(
        title=title,
        opening=opening,
        sections=sections,
        pieces=_pieces,
        mathjax=base64.b64encode(mathjax).decode(),
        nonce=secrets.token_hex(),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    atomic_write(path, page.encode(errors="replace"))


def write_feedback(folder: Path, reports: Mapping[str, Report]) -> None:
    """Write ``students/NAME.html`` for each student, with marks, hints, comments and errors."""
    for student, name in file_names(list(reports)).items():
        report, entries = reports[student], []
        for number, (earned, out_of, comment) in report.marks.items():
            points = "not marked yet" if earned is None else f"{earned:g} of {out_of:g}"
            entries.append(
                (f"Exercise {number}: {points}" if out_of else f"Exercise {number}", comment)
            )
        sections: list[Section] = [("Exercises", "", entries)]
        if faults := [*report.notes, *report.errors]:
            sections.append(("Notes on your files", "\n".join(faults), []))
        opening = f"You have {report.total:g} of {report.out_of:g} points."
        _write_page(folder / "students" / f"{name}.html", f"Feedback: {student}", opening, sections)


def written_exercises(notebook: NotebookNode) -> Iterator[tuple[str, list[str]]]:
    """Yield each exercise that is answered in words, with its own cell and those under it."""
    cells = [cell.source.strip() for cell in notebook.cells]
    starts = [i for i, source in enumerate(cells) if re.match(r"##+ Exercise", source)]
    for start, end in zip(starts, [*starts[1:], len(cells)], strict=False):
        if (title := _EXERCISE.match(cells[start])) and "(in code)" not in title[2]:
            yield title[1], cells[start:end]


def _answer(own: Sequence[Submission], number: str, question: str) -> str:
    """Return what a student wrote for an exercise. Versions that differ are each named."""
    versions = {}
    for item in own:
        cells = dict(written_exercises(item.notebook)).get(number, [])
        texts = [
            cell.removeprefix(question).removeprefix(ANSWER_PROMPT).strip()
            for cell in cells
            if not re.match(r"chapter\.\w+\(\S+ None\)", cell)
        ]
        if any(texts):
            versions["\n\n".join(filter(None, texts))] = item.name
    if len(versions) > 1:
        return "\n\n".join(f"In {name}:\n{text}" for text, name in versions.items())
    return "".join(versions)


def write_answers(
    folder: Path, found: Mapping[str, Sequence[Submission]], questions: Mapping[str, str]
) -> None:
    """Write ``answers.html``: what every student wrote for each of the `questions`."""
    sections: list[Section] = []
    for number, question in questions.items():
        answers = {student: _answer(own, number, question) for student, own in found.items()}
        entries = [(student, text) for student, text in answers.items() if text]
        if silent := [student for student, text in answers.items() if not text]:
            entries.append(("No answer in a notebook", "; ".join(silent)))
        title, _, body = question.partition("\n")
        # As in Markdown, a paragraph's lines run on.
        body = re.sub(r"(?<=\S)\n(?![-*] |\d+\. |\s|\|)", " ", body)
        sections.append((title.lstrip("# "), body.strip(), entries))
    opening = "Each student's text is shown as they typed it, with its mathematics typeset."
    _write_page(folder / "answers.html", "Written answers", opening, sections)


def write_gradescope(path: Path, report: Report) -> None:
    """Write one student's marks as the ``results.json`` of a Gradescope autograder."""
    tests = [
        {"name": f"Exercise {number}", "number": number, "score": earned, "max_score": out_of}
        | {"status": "passed" if earned == out_of else "failed", "output": comment}
        for number, (earned, out_of, comment) in report.marks.items()
        if earned is not None
    ]
    output = "\n".join([*report.notes, *report.errors])
    formats = {"output_format": "text", "test_output_format": "text"}
    path.parent.mkdir(parents=True, exist_ok=True)
    results = {"score": report.total, "output": output, **formats, "tests": tests}
    atomic_write(path, json.dumps(results))
