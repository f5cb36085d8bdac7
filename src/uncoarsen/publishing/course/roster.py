"""Read the names of a class from a list, or from a table that a spreadsheet saved."""

import re
from pathlib import Path

from uncoarsen.publishing.course.sheets import find_table, plain_heading
from uncoarsen.tables.files.text import decode

_REMEDY = "Write one name a line, or save a CSV with a column headed 'student' or 'name'."
_HEADINGS = ("student", "students", "student_name", "name", "names", "full_name")
# Canvas's gradebook has a row of points among its students.
_NOBODY = ("", "Points Possible")
_OTHER_HEADINGS = re.compile(
    r"(student_|first_?|last_?|given_|family_|sur|user_?)name|e-?mail.*|(student_)?(id|number)"
)


def _column(path: Path, text: str) -> list[str] | None:
    """Return the cells under the heading of the names, or None if there is no such heading."""
    if not (table := find_table(text, _HEADINGS)):
        return None
    separator, top, rows = table
    column = next(rows[top].index(heading) for heading in _HEADINGS if heading in rows[top])
    width, names = len(rows[top]), []
    for line, row in enumerate(rows[top + 1 :], top + 2):
        if width == 1:
            names.append(separator.join(row))
        elif any(cell.strip() for cell in row):
            if len(row) <= column or not row[column].strip() or "".join(row[width:]).strip():
                raise ValueError(
                    f"Line {line} of {path} has no name, or more cells than the headings. "
                    "Correct or delete it; a name with a comma needs quotation marks."
                )
            names.append(row[column])
    return names


def read_roster(path: Path) -> list[str]:
    """Return the names in a file with one a line, or in a table's ``student`` or ``name`` column.

    Parameters
    ----------
    path : Path
        Unicode or Western European text. A table's cells are separated by
        commas, semicolons or tabs.
    """
    text = decode(path.read_bytes(), str(path))
    if "\0" in text:
        raise ValueError(f"{path} is not text. {_REMEDY}")
    cells = _column(path, text)
    if cells is None:
        cells = [line.strip().strip('"') for line in text.splitlines()]
        for number, line in enumerate(cells, 1):
            # One comma may be "Surname, Given name".
            headed = any(_OTHER_HEADINGS.fullmatch(plain_heading(cell)) for cell in line.split(","))
            if headed or re.search(r"[;\t]|,.*[,@]|@.*,", line):
                raise ValueError(f"Line {number} of {path} is no name: {line!r}. {_REMEDY}")
    names = [" ".join(cell.split()) for cell in cells if cell.strip() not in _NOBODY]
    if not names:
        raise ValueError(f"{path} holds no names. {_REMEDY}")
    return names
