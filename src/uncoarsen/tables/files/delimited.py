"""Text files: their separator and their rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from uncoarsen.core.arguments import option
from uncoarsen.tables.cells import TEXT
from uncoarsen.tables.columns.numbers import is_number
from uncoarsen.tables.files.layout import TOP_ROWS, Grid
from uncoarsen.tables.files.text import decode
from uncoarsen.tables.options import FileOptions, check_size

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_HEAD_CHARACTERS = 2_000_000


def read_delimited(data: bytes, name: str, options: FileOptions) -> Grid:
    """Split a text file into cells, without interpreting any."""
    remedy = f", or give {option('encoding', 'cp1250')} or the like"
    text = decode(data, name, options.encoding, remedy).rstrip("\x1a")
    if len(re.findall(r"[\0-\x08\x0e-\x19]", text[:4000])) > max(len(text[:4000]) / 50, 5):
        raise ValueError(
            f"{name} is not a table of text. If it is one, save it as CSV UTF-8, or give "
            f"{option('encoding', 'utf-16-le')} or the like."
        )
    # Lines that are not part of the table are emptied, so that the rest keep their numbers.
    if fence := re.match(r"\s*(```\w*)", text):
        text = text.replace(fence[1], "", 1).rstrip().removesuffix("```")
    declared = re.match(r'"?sep=(.)"?(?=[\r\n])', text, flags=re.IGNORECASE)
    if declared:
        text = text[declared.end() :]
    lines = max(text.count("\n"), text.count("\r"))
    check_size(name, rows=lines - 1)

    given = options.separator or (declared[1] if declared else "")
    given = _SEPARATOR_NAMES.get(given.lower(), given)
    if given and (len(given) != 1 or given in '"\r\n'):
        raise ValueError(f"The separator must be one character, or tab or space, not {given!r}.")
    text = _name_rows(text, given)
    head = text[:_HEAD_CHARACTERS]
    separator = given or _find_separator(head)
    width = _usual_width(head, separator)[0]
    check_size(name, rows=lines - 1, columns=width)

    padded = separator == " " or _is_padded(head, separator)
    grid = None if padded else _split_quickly(text, separator, width)
    return grid or _split_carefully(text, name, separator, padded)


def _name_rows(text: str, given: str | None) -> str:
    """Give an empty heading to R's row names, which make every row one longer than the header."""
    head = text[:_HEAD_CHARACTERS]
    for separator in [given] if given else " \t;,":
        header, *rows = _first_rows(head, separator) or [[]]
        rows = rows[:-1] if len(text) > len(head) else rows
        names = {row[0] for row in rows if len(row) == len(header) + 1}
        if len(names) == len(rows) > 1 and any(row[-1] for row in rows):
            # Decimal commas, or spaces in names, also make rows longer.
            plain = separator == "\t" or (separator != "," and "".join(names).isdecimal())
            if (plain and header[1:]) or re.match(
                rf'".*"[\r\n]+"[^"]*"{re.escape(separator)}', head
            ):
                return f'""{separator}{text}'
    return text


def _first_rows(head: str, separator: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator, skipinitialspace=True)
    rows: list[list[str]] = []
    with suppress(csv.Error):  # the careful split reports it, with its line
        rows.extend(islice((row for row in reader if "".join(row).strip()), 2 * TOP_ROWS))
    return rows


def _usual_width(head: str, separator: str) -> tuple[int, float]:
    """Find the commonest number of cells in a row, and how well the separator fits."""
    rows = _first_rows(head, separator)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 1, 0.0
    width, count = max(widths.items(), key=lambda item: item[::-1])
    # Decimal commas split every row but the header, so a true separator also yields names.
    first = next(row for row in rows if len(row) >= width - 1 and len(row) > 1)
    named = not any(is_number(cell) for cell in first)
    return width, count / len(rows) + 0.5 * named


def _find_separator(head: str) -> str:
    # In a tie the rarer character wins: "Income, net;Age" is separated by its semicolon.
    fits = {separator: _usual_width(head, separator)[1] for separator in "\t;|,"}
    best = max(fits, key=lambda separator: fits[separator])
    width, fit = _usual_width(head, " ")
    if (width > 2 or re.match(r'"[^"]*" "', head)) and fit == 1.5 > fits[best]:
        return " "
    first, *rest = head[:2000].split() or [""]
    if best == "," and "," not in first and rest[:-1] and all(map(is_number, rest[:-1])):
        return ";"  # one column of numbers with decimal commas
    return best if fits[best] else ","


def _is_padded(head: str, separator: str) -> bool:
    """Say whether a space follows every separator, as in ``a, b, "c, d"``."""
    outside = re.sub(r'"[^"]*"', "x", head[:20_000])
    filled = re.findall(rf"{re.escape(separator)}([^\r\n{re.escape(separator)}])", outside)
    return bool(filled) and filled.count(" ") > 0.9 * len(filled)


def _split_quickly(text: str, separator: str, width: int) -> Grid | None:
    """Split a regular file with Arrow: one row a line, all of one width below the titles."""
    mark = f"\\x{{{ord(separator):x}}}"
    cell = rf'(?:"(?:[^"\r\n]|"")*"|[^"\r\n{mark}][^\r\n{mark}]*|)'
    if '"' in text:
        whole = pa.array([text], pa.large_string())
        if not pc.match_substring_regex(whole, rf"^(?:{cell}[\r\n{mark}])*{cell}$")[0].as_py():
            return None
    ends = [end.end() for end in islice(re.finditer(r"\r\n?|\n", text), TOP_ROWS)]
    if len(ends) < TOP_ROWS or not separator.isascii():
        return None
    top = _split_carefully(text[: ends[-1]], "the file", separator, padded=False)
    names = [str(position) for position in range(width)]
    try:
        body = pyarrow.csv.read_csv(
            pa.py_buffer(text[ends[-1] :].encode()),
            pyarrow.csv.ReadOptions(column_names=names, block_size=2**24),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    if top.cells.shape[1] != width or top.widths is None:
        return None
    cells = pd.concat([top.cells, _frame(body.columns)], ignore_index=True)
    cells.index += 1
    widths = np.append(top.widths, np.full(len(body), width))
    if any(gap in text for gap in ("\n\n", "\n\r", "\r\r")):  # Arrow fills out empty lines
        widths[[not line for line in re.split(r"\r\n?|\n", text)[: len(cells)]]] = 0
    return Grid(cells, pd.Series(widths, index=cells.index), separator)


def _records(text: str, name: str, separator: str, padded: bool) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the line on which it starts."""
    csv.field_size_limit(max(csv.field_size_limit(), 2**24))
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True)
    line, start = 1, 0
    while True:
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:
            row = _row_with_loose_quotes(text[start : lines.tell()], line, name, separator)
        yield line, row
        line, start = reader.line_num + 1, lines.tell()


def _row_with_loose_quotes(source: str, line: int, name: str, separator: str) -> list[str]:
    """Split a line such as ``"Big" Jim,42``, whose quotes are part of its text."""
    source = source.rstrip("\r\n")
    if source.count('"') % 2 or re.search(r"[\r\n]", source):
        raise ValueError(
            f'Line {line} of {name} opens a quotation mark (") that is not closed where its cell '
            "ends. Close it or remove it."
        )
    mark = re.escape(separator)
    cells = re.findall(rf'((?:"[^"]*"|[^"{mark}])*){mark}', source + separator)
    wrapped = [re.fullmatch(r'"((?:[^"]|"")*)" *', cell) for cell in cells]
    return [w[1].replace('""', '"') if w else c for w, c in zip(wrapped, cells, strict=True)]


def _split_carefully(text: str, name: str, separator: str, padded: bool) -> Grid:
    records = _records(text, name, separator, padded)
    parts, lines, widths = [], [], []
    while batch := list(islice(records, 50_000)):
        lines += [line for line, _ in batch]
        widths += [len(row) for _, row in batch]
        width = max(*widths[-len(batch) :], 1)
        check_size(name, rows=len(lines) - 1, columns=width)
        columns = zip(*(row + [""] * (width - len(row)) for _, row in batch), strict=True)
        parts.append(_frame([pa.array(column, pa.large_string()) for column in columns]))
    cells = pd.concat(parts).fillna("").set_axis(lines) if parts else pd.DataFrame()
    return Grid(cells, pd.Series(widths, index=lines, dtype=int), separator)


def _frame(columns: list[pa.Array]) -> pd.DataFrame:
    return pd.DataFrame({i: pd.array(column, dtype=TEXT) for i, column in enumerate(columns)})
