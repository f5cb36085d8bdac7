"""The instructor's two spreadsheets: the seeds that were assigned, and marks given by hand."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from uncoarsen.core.files import atomic_write
from uncoarsen.core.notices import notify
from uncoarsen.core.spreadsheets import inert
from uncoarsen.tables.files.text import decode

_COLUMNS = ("student", "exercise", "out_of", "mark", "comment")


def plain_heading(cell: str) -> str:
    """Return a heading in lower case, with one underscore between its words."""
    return "_".join(cell.replace("_", " ").casefold().split())


def find_table(text: str, wanted: Collection[str]) -> tuple[str, int, list[list[str]]] | None:
    """Return the separator, the place of the headings and the rows, if a `wanted` heading is there.

    The headings are made plain, and may lie under a title.
    """
    found = []
    for separator in ",;\t":
        rows = list(csv.reader(io.StringIO(text, newline=None), delimiter=separator))
        for top, row in enumerate(rows[:10]):
            headings = [plain_heading(cell) for cell in row]
            if {*wanted} & {*headings}:
                found.append((top, -len(row), separator, [*rows[:top], headings, *rows[top + 1 :]]))
    top, _, separator, rows = min(found, default=(0, 0, "", []))
    return (separator, top, rows) if rows else None


class _Sheet:
    """A CSV that we wrote, after a spreadsheet has saved it again. Its rows are by line."""

    def __init__(self, path: Path, needed: Sequence[str]) -> None:
        self.text = decode(path.read_bytes(), str(path))
        self.separator, top, rows = find_table(self.text, needed) or (",", 0, [[]])
        self.headings = rows[top]
        if missing := [name for name in needed if name not in self.headings]:
            raise ValueError(
                f"{path} has no column {missing[0]!r}. It must be a CSV file with the headings "
                f"{', '.join(needed)}."
            )
        self.rows = {
            f"Row {i} of {path}": dict.fromkeys(needed, "")
            | dict(zip(self.headings, map(str.strip, row), strict=False))
            for i, row in enumerate(rows[top + 1 :], top + 2)
            if "".join(row).strip()
        }


def _saved(name: str) -> str:
    """Return a name without what a spreadsheet may drop: our apostrophe, and a number's zeros."""
    name = unicodedata.normalize("NFC", name.strip())
    return name.lstrip("0") if name.isdigit() else name.removeprefix("'")


def _unaccented(letter: str) -> str:
    """Return the plain form of a Latin letter. Its name tells, where no normal form does: ø, ł."""
    latin = re.match(r"LATIN SMALL LETTER (?:DOTLESS )?(\w\w?)\b", unicodedata.name(letter, ""))
    return latin[1].lower() if latin else "" if unicodedata.combining(letter) else letter


def _spellings(name: str) -> set[str]:
    """Return a name as platforms write it: no case, accents or spaces, and the surname anywhere."""
    plain = "".join(map(_unaccented, unicodedata.normalize("NFKD", name).casefold()))
    words = re.findall(r"[^\W_]+", plain)
    return {"".join(words[i:] + words[:i]) for i in range(len(words))}


def read_seeds(path: Path, students: Collection[str]) -> tuple[dict[str, str], dict[str, int]]:
    """Return the name in ``seeds.csv`` of each of the `students` who is there, and its seeds."""
    seeds: dict[str, int] = {}
    exact = {_saved(student): student for student in students}
    for place, row in _Sheet(path, ("student", "seed")).rows.items():
        if not row["seed"].isdecimal():
            raise ValueError(f"{place} has the seed {row['seed']!r}. Write it as a whole number.")
        name = exact.get(_saved(row["student"]), row["student"].removeprefix("'"))
        if seeds.setdefault(name, int(row["seed"])) != int(row["seed"]):
            raise ValueError(f"{place} gives {name} a second seed. Delete one of them.")
    spellings = {name: _spellings(name) for name in seeds}
    names = {}
    for student in students:
        alike = [name for name, known in spellings.items() if known & _spellings(student)]
        if student in seeds or len(alike) == 1:
            names[student] = student if student in seeds else alike[0]
    return names, seeds


def _number(place: str, text: str, most: float = float("inf")) -> float | None:
    if not text:
        return None
    if not re.fullmatch(r"\d*[.,]?\d+", text) or float(text.replace(",", ".")) > most:
        limit = f"from 0 to {most:g}, its out_of" if most < float("inf") else "of 0 or more"
        raise ValueError(f"{place} has {text!r}. Write a number {limit}, or leave the cell empty.")
    return float(text.replace(",", "."))


class WrittenMarks:
    """The spreadsheet of marks and comments given by hand. Rows are only ever added to it.

    Parameters
    ----------
    path : Path or None
        The file, which need not exist yet.
    points : dict
        Each exercise, with the points that the book's checks give it, if any.

    Attributes
    ----------
    points : dict
        The points of those that count: the checks give them some, or someone has a mark.
    """

    def __init__(self, path: Path | None, points: Mapping[str, float | None]) -> None:
        self._path, self._exercises = path, points
        self._entries: dict[tuple[str, str], tuple[float | None, str]] = {}
        self.points = {number: given for number, given in points.items() if given}
        self._sheet = _Sheet(path, _COLUMNS) if path and path.exists() else None
        rows = self._sheet.rows if self._sheet else {}
        numbers = {p: row["exercise"].rpartition(" ")[2] for p, row in rows.items()}
        typed: dict[str, float] = {}
        for place, number in numbers.items():
            typed[number] = max(typed.get(number, 0), _number(place, rows[place]["out_of"]) or 0)
        for place, row in rows.items():
            number = numbers[place]
            most = points.get(number) or typed[number] or 1
            mark = _number(place, row["mark"], most)
            entry = (mark, row["comment"])
            if self._entries.setdefault((_saved(row["student"]), number), entry) != entry:
                raise ValueError(f"{place} repeats a student and an exercise. Delete one row.")
            if mark is not None and number in points:
                self.points[number] = most

    def get(self, student: str, number: str) -> tuple[float | None, str]:
        """Return the mark for a student's answer, None until it is given, and the comment."""
        return self._entries.get((_saved(student), number), (None, ""))

    def complete(self, students: Collection[str], written: Collection[str]) -> None:
        """Add the rows that the `written` exercises lack, and name entries that fit no answer."""
        known = {_saved(name) for name in students}
        for (student, number), entry in self._entries.items():
            if entry != (None, "") and not (student in known and number in self._exercises):
                notify(
                    f"{self._path} has an entry for {student} in exercise {number}. It is not "
                    "used: that student or that exercise is not among those marked."
                )
        # A spreadsheet would turn a bare 1.10 into 1.1.
        rows = [
            {"student": inert(name), "exercise": f"exercise {number}"}
            | {"out_of": f"{self.points.get(number, 1):g}"}
            for number in written
            for name in students
            if (_saved(name), number) not in self._entries
        ]
        if not self._path or not rows:
            return
        sheet, text = self._sheet, io.StringIO()
        text.write(sheet.text.rstrip("\r\n") if sheet else ",".join(_COLUMNS))
        text.write("\r\n")
        headings, separator = (sheet.headings, sheet.separator) if sheet else (_COLUMNS, ",")
        csv.DictWriter(text, headings, delimiter=separator).writerows(rows)
        atomic_write(self._path, text.getvalue().encode("utf-8-sig", "replace"))
