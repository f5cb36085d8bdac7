"""Finding the table among titles, empty rows, units, totals and footnotes."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from uncoarsen.bands.labels.words import DATE, is_refusal, simplify
from uncoarsen.core.arguments import option
from uncoarsen.core.notices import notify
from uncoarsen.core.words import counted
from uncoarsen.tables.cells import as_text, cell_text, quoted, tidy
from uncoarsen.tables.columns.numbers import is_number
from uncoarsen.tables.files.labelled import Variable
from uncoarsen.tables.files.totals import summary_rows

TOP_ROWS = 100
_DESCRIPTIONS = "units or descriptions of the columns"
_FOOTNOTE = re.compile(r"[*#©]|(?:sources?|notes?|quelle|fuente|fonte|bron)\b|\(\d+ rows")


@dataclass
class Grid:
    """Every cell of a sheet or text file, indexed by the row's number in that file."""

    cells: pd.DataFrame
    widths: pd.Series | None = None  # cells that each line of a text file really has
    separator: str | None = None


@dataclass
class Found:
    """A file's table: its cells by row number, and the index that pandas would give those rows."""

    cells: pd.DataFrame
    index: pd.Index
    separator: str | None = None
    descriptions: list[str] = field(default_factory=list)  # a second row of headings
    variables: dict[str, Variable] = field(default_factory=dict)


def find_table(grid: Grid, name: str, header_row: int | None, keep_totals: bool) -> Found:
    """Cut the table out of a grid and name its columns."""
    filled = _filled(grid.cells)
    occupied = np.asarray(filled.any(axis=1))
    if not occupied.any():
        raise ValueError(f"{name} is empty.")
    first, last = np.flatnonzero(occupied)[[0, -1]]
    if filled.shape[1] == 1:
        occupied[first:last] = True  # in a single column, an empty line is a missing value
    cells, filled = grid.cells[occupied], filled[occupied]

    if header_row is None:
        start = _find_header(_texts(cells.head(2 * TOP_ROWS)), cells.index)
        if start:
            notify(
                f"The column names of {name} are taken from row {cells.index[start]}, and what is "
                f"above is skipped. If that is wrong, use {option('header_row')}."
            )
    elif header_row in cells.index:
        start = cells.index.get_loc(header_row)
    else:
        raise ValueError(f"Row {header_row} of {name} is empty, so it cannot be the header.")
    header, body, filled = cells.iloc[start], cells.iloc[start + 1 :], filled[start + 1 :]
    names = [cell_text(value) for value in header]
    if start and cells.index[start - 1] == header.name - 1:
        # Under a heading that spans several columns, the others may be named a row higher.
        above = [cell_text(value) for value in cells.iloc[start - 1]]
        if sum(map(bool, above)) > 1:
            names = [own or upper for own, upper in zip(names, above, strict=True)]

    if empty := int((~occupied[grid.cells.index.get_loc(header.name) : last]).sum()):
        notify(f"{name} has {counted(empty, 'empty row')}, left out.")
    extra = _extra_rows(body, names) if min(body.shape) > 1 else {}
    described = [row for row, what in extra.items() if what == _DESCRIPTIONS]
    descriptions = _texts(body.loc[described[:1]])
    kept = ~body.index.isin(_leave_out(body, extra, name))
    body, filled = (body, filled) if kept.all() else (body[kept], filled[kept])
    if not keep_totals and not (kept := data_rows(body, name, filled)).all():
        body, filled = body[kept], filled[kept]
    if grid.widths is not None:
        _check_widths(grid.widths, header.name, body.index, names, filled, name)
    used = filled.any(axis=0) | np.array([bool(text.strip()) for text in names])
    index = _pandas_index(grid, header.name, body.index, occupied)
    said = [text for row in descriptions for text in compress(row, used)]
    return Found(body.set_axis(names, axis=1).loc[:, used], index, grid.separator, said)


def _filled(cells: pd.DataFrame) -> np.ndarray:
    filled = np.zeros(cells.shape, dtype=bool)
    for position, (_, column) in enumerate(cells.items()):
        filled[:, position] = pc.not_equal(pc.utf8_trim_whitespace(as_text(column)), "")
    return filled


def data_rows(body: pd.DataFrame, name: str, filled: np.ndarray | None = None) -> np.ndarray:
    """Mark the rows of a table of people that are not its totals or averages."""
    filled = _filled(body) if filled is None else filled
    totals, doubted = summary_rows(body, filled) if min(body.shape) > 1 else ({}, [])
    for row in doubted:
        notify(
            f"Row {row} of {name} is named like a total, but its numbers are no sums, so it is "
            f"kept: {_shown(body, row)}. If it is a total, delete it."
        )
    return ~body.index.isin(_leave_out(body, totals, name))


def _pandas_index(grid: Grid, header: int, rows: pd.Index, occupied: np.ndarray) -> pd.Index:
    """Count the rows under the header as pandas does: it skips only a text file's blank lines."""
    blank = np.zeros(len(occupied), dtype=bool)
    if grid.widths is not None:
        blank = (grid.widths == 0).to_numpy() | ((grid.widths == 1).to_numpy() & ~occupied)
    under = np.asarray(grid.cells.index > header)
    numbers = grid.cells.index[under][np.argsort(blank[under], kind="stable")].get_indexer(rows)
    return (
        pd.RangeIndex(len(rows)) if (numbers == np.arange(len(rows))).all() else pd.Index(numbers)
    )


def _shown(body: pd.DataFrame, row: int) -> str:
    return quoted([text for text in _texts(body.loc[[row]])[0] if text], 2)


def _leave_out(body: pd.DataFrame, kinds: dict[int, str], name: str) -> list[int]:
    for what in dict.fromkeys(kinds.values()):
        row, *more = sorted(row for row in kinds if kinds[row] == what)
        also = f", with {len(more):,} more like it" if more else ""
        notify(f"Row {row} of {name} is left out as {what}{also}: {_shown(body, row)}.")
    return list(kinds)


def _texts(cells: pd.DataFrame) -> list[list[str]]:
    return [[tidy(cell_text(value)) for value in row] for row in cells.to_numpy(dtype=object)]


def _is_wordy(row: list[str]) -> bool:
    return not any(is_number(text) or DATE.fullmatch(text.lower()) for text in row if text)


def _find_header(rows: list[list[str]], numbers: pd.Index) -> int:
    """Find the first row that names all the columns which the rows below it fill."""
    filled = np.array([[bool(text) for text in row] for row in rows])
    wide = filled[filled.sum(axis=1) > 1]
    if not len(wide):
        return 0

    def recurs(i: int) -> bool:
        return any(
            text and text == row[j] for row in rows[i + 1 :] for j, text in enumerate(rows[i])
        )

    busy = np.flatnonzero(wide.mean(axis=0) >= 0.5)
    # An index that pandas or R wrote has no name.
    needed = busy[1:] if len(busy) > 2 else busy
    if len(busy) == 2 < len(rows) and filled[0, busy].tolist() == [False, True]:
        indexed = not _is_wordy(rows[1]) or recurs(1)
        needed = busy[1:] if indexed and numbers[1] - numbers[0] == 1 else busy
    full = [i for i in range(min(len(rows), TOP_ROWS)) if filled[i, needed].all()]
    full = [i for i in full if not re.fullmatch(r"#\s.*|.*:", rows[i][0])] or full
    if not full:
        return 0
    first = full[0]

    def heads_data(i: int) -> bool:
        return _is_wordy(rows[i]) and not recurs(i) and filled[i].sum() > 1

    # Export details can be as wide as a narrow table; an empty row then sets them apart.
    for i in full[1:10]:
        apart = numbers[i] - numbers[i - 1] > 1 and i + 1 < len(rows)
        wider = filled[i].sum() > filled[first].sum() or not all(map(_is_wordy, rows[first:i]))
        if apart and heads_data(i):
            over_numbers = _describes_columns(rows[i], rows[i + 1 :]) and all(rows[i])
            if over_numbers or (wider and len(busy) <= 3 and not _is_wordy(rows[i + 1])):
                return i
    if not heads_data(first):
        # This is a row of data, so the header is above it and leaves some columns unnamed.
        above = [i for i in range(first) if heads_data(i) and filled[i, busy].mean() >= 0.5]
        if above and (recurs(first) or sum(map(is_number, rows[first])) * 2 >= len(busy)):
            return max(above, key=lambda i: filled[i].sum())
    names = [text for text in rows[first] if text]
    if len(set(names)) < len(names) and first + 1 in full and heads_data(first + 1):
        below = [text for text in rows[first + 1] if text]
        if len(set(below)) > len(set(names)):
            return first + 1  # the first row only groups the columns
    return first


def _extra_rows(body: pd.DataFrame, names: list[str]) -> dict[int, str]:
    """Find the rows under the header that are neither data nor totals, and say what each is."""
    repeated = np.ones(len(body), dtype=bool)
    for position, text in enumerate(names):
        if repeated.any():
            cells = pc.utf8_ltrim(as_text(body.iloc[:, position]), "\ufeff")
            repeated &= np.asarray(pc.equal(cells, text))
    extra = dict.fromkeys(body.index[repeated], "a repeat of the column names")

    top = _texts(body.head(TOP_ROWS))
    numbered = [text for text in top[0] if text]
    if top[1:] and numbered == [f"({at})" for at in range(1, len(numbered) + 1)]:
        return extra | {body.index[0]: "the columns' numbers"} | _extra_rows(body[1:], names)
    for i in range(2):
        # One odd word in a full row is more likely a slip in the data than a unit.
        numeric = sum(map(is_number, top[-1]))
        slip = numeric < 2 and all(top[i]) and not re.search(r"[(\[%$£€]", "".join(top[i]))
        if (slip or not _describes_columns(top[i], top[i + 1 :])) and not _heads_answers(body, i):
            break
        extra.setdefault(body.index[i], _DESCRIPTIONS)

    for end in range(len(body) - 1, max(len(body) - 30, 0), -1):
        if not _is_footnote(body, end):
            break
        extra[body.index[end]] = "a footnote"
    return extra


def _is_footnote(body: pd.DataFrame, at: int) -> bool:
    recent = body.iloc[max(at - 5, 0) : at + 1]
    rows = _texts(recent)
    label, column = simplify(rows[-1][0]), as_text(body.iloc[:, 0])
    if any(rows[-1][1:]) or " " not in label or is_refusal(label):
        return False
    alone = [not any(cells[1:]) for cells in rows[1:]]
    # Notes are set apart by an empty row, perhaps with other notes in between.
    apart = any(gap > 1 and all(alone[i:]) for i, gap in enumerate(np.diff(recent.index)))
    return pc.sum(pc.equal(column, column[at])).as_py() == 1 and bool(
        apart or _FOOTNOTE.match(label)
    )


def _heads_answers(body: pd.DataFrame, at: int) -> bool:
    """Say whether a row is a survey tool's second header: words that no respondent repeats."""
    row = _texts(body.iloc[[at]])[0]
    worded = [position for position, text in enumerate(row) if text and not is_refusal(text)]
    if not worded or not _is_wordy(row):
        return False
    if all(re.search(r'(?i)^(open-ended )?response$|\?$|^\{"ImportId', row[j]) for j in worded):
        return True
    choices = 0
    for position in worded:
        below = as_text(body.iloc[at + 1 :, position])
        if pc.any(pc.equal(below, row[position])).as_py():
            return False
        choices += len(pc.unique(below)) * 5 <= len(below)
    return choices > 1


def _describes_columns(row: list[str], below: list[list[str]]) -> bool:
    """Say whether a row has words where those below have numbers, and no cell of theirs."""
    if len(below) < 2 or not _is_wordy(row):
        return False
    if set(row) == {"", "-"}:
        return not any("-" in other for other in below)  # a dash for each column with no unit
    worded = []
    for position, text in enumerate(row):
        column = [other[position] for other in below if other[position]]
        if not text or is_refusal(text) or not column:
            continue
        if text in column:
            return False
        if sum(map(is_number, column)) > 0.6 * len(column):
            worded.append(text)
    return len(worded) > 1 or (len(worded) == 1 and not re.search(r"\d", "".join(row)))


def _check_widths(
    widths: pd.Series,
    header: int,
    rows: pd.Index,
    names: list[str],
    filled: np.ndarray,
    name: str,
) -> None:
    """Stop at a line whose cells have slid out of their columns."""
    expected, found = widths[header], widths[rows].to_numpy()
    if not len(found):
        return
    usual = Counter(found[:1000].tolist()).most_common(1)[0][0]
    spilled = filled[:, expected:].any(axis=1) | (found > max(expected, usual))
    if spilled.any():
        at = spilled.argmax()
        raise ValueError(
            f"Line {rows[at]} of {name} has {found[at]} cells, but the header on line {header} has "
            f"{expected}. Put quotation marks round any cell that contains the separator, such as "
            f'"1,500", and give every column a name; or use {option("separator")} or '
            f"{option('header_row')}."
        )
    named = max(position + 1 for position, text in enumerate(names) if text.strip())
    short = rows[found < named]
    if len(short) and named > 1:
        notify(
            f"{name} has {counted(len(short), 'line')} with fewer cells than the header, first on "
            f"line {short[0]}. The last cells are taken to be empty; check that nothing is cut off."
        )
