"""The instructor's two spreadsheets: the seeds that were assigned, and marks given by hand."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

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


def _spellings(name: str) -> set[str]:
    """Return a name as platforms write it: no case, accents or spaces, and the surname anywhere."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    words = re.findall(r"[^\W_]+", plain.casefold())
    return {"".join(words[i:] + words[:i]) for i in range(len(words))}


def read_seeds(path: Path, students: Collection[str]) -> tuple[dict[str, int], list[str]]:
    """Return the seed of each of the `students` that ``seeds.csv`` names, and its other names."""
    seeds: dict[str, int] = {}
    for place, row in _Sheet(path, ("student", "seed")).rows.items():
        if not row["seed"].isdecimal():
            raise ValueError(f"{place} has the seed {row['seed']!r}. Write it as a whole number.")
        if seeds.setdefault(_saved(row["student"]), int(row["seed"])) != int(row["seed"]):
            raise ValueError(f"{place} gives {row['student']} a second seed. Delete one of them.")
    found = {student: _saved(student) for student in students if _saved(student) in seeds}
    spellings = {name: _spellings(name) for name in seeds if name not in found.values()}
    for student in (student for student in students if student not in found):
        alike = [name for name, known in spellings.items() if known & _spellings(student)]
        if len(alike) == 1:
            found[student] = alike[0]
    given = {student: seeds[name] for student, name in found.items()}
    return given, [name for name, seed in seeds.items() if seed not in given.values()]


class HandMark(NamedTuple):
    """What the instructor entered for one answer. The mark is None until it is given."""

    mark: float | None
    comment: str


def _number(place: str, text: str, most: float = float("inf")) -> float | None:
    if not text:
        return None
    if not re.fullmatch(r"\d*[.,]?\d+", text) or float(text.replace(",", ".")) > most:
        limit = f"from 0 to {most:g}, its out_of" if most < float("inf") else "of 0 or more"
        raise ValueError(f"{place} has {text!r}. Write a number {limit}, or leave the cell empty.")
    return float(text.replace(",", "."))


class WrittenMarks:
    """The spreadsheet of marks and comments for written answers. Rows are only ever added to it.

    Parameters
    ----------
    path : Path or None
        The file, which need not exist yet.
    points : dict
        Each written exercise, with the points that the book's checks give it, if any.

    Attributes
    ----------
    points : dict
        The points of those that count: the checks give them some, or someone has a mark.
    """

    def __init__(self, path: Path | None, points: Mapping[str, float | None]) -> None:
        self._path, self._offered = path, points
        self._entries: dict[tuple[str, str], HandMark] = {}
        self.points = {number: given for number, given in points.items() if given}
        rows = _Sheet(path, _COLUMNS).rows if path and path.exists() else {}
        numbers = {p: row["exercise"].rpartition(" ")[2] for p, row in rows.items()}
        typed: dict[str, float] = {}
        for place, number in numbers.items():
            typed[number] = max(typed.get(number, 0), _number(place, rows[place]["out_of"]) or 0)
        for place, row in rows.items():
            number = numbers[place]
            most = points.get(number) or typed[number] or 1
            entry = HandMark(_number(place, row["mark"], most), row["comment"])
            if self._entries.setdefault((_saved(row["student"]), number), entry) != entry:
                raise ValueError(f"{place} repeats a student and an exercise. Delete one row.")
            if entry.mark is not None and number in points:
                self.points[number] = most

    def get(self, student: str, number: str) -> HandMark:
        """Return what was entered for a student's answer."""
        return self._entries.get((_saved(student), number), HandMark(None, ""))

    def complete(self, students: Collection[str]) -> None:
        """Add the rows that the file lacks, and say if it has marks that belong to no answer."""
        wanted = {(_saved(name), number): name for number in self._offered for name in students}
        for key, entry in self._entries.items():
            if key not in wanted and entry != (None, ""):
                notify(
                    f"{self._path} has an entry for {key[0]} in exercise {key[1]}. It is not used: "
                    "that student or that written exercise is not among those marked."
                )
        if not self._path or not wanted.keys() - self._entries.keys():
            return
        # Read again, in case it was saved while the notebooks ran.
        sheet = _Sheet(self._path, _COLUMNS) if self._path.exists() else None
        there = WrittenMarks(self._path, self._offered)._entries
        text = io.StringIO()
        text.write(sheet.text.rstrip("\r\n") if sheet else ",".join(_COLUMNS))
        text.write("\r\n")
        writer = csv.writer(text, delimiter=sheet.separator if sheet else ",")
        for key, name in wanted.items():
            # A spreadsheet would turn a bare 1.10 into 1.1.
            row = {"student": inert(name), "exercise": f"exercise {key[1]}"}
            row["out_of"] = f"{self.points.get(key[1], 1):g}"
            if key not in there:
                writer.writerow(row.get(h, "") for h in (sheet.headings if sheet else _COLUMNS))
        atomic_write(self._path, text.getvalue().encode("utf-8-sig", "replace"))
