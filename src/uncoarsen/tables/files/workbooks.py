"""Workbooks (xlsx, xls, xlsb and ods): choosing the sheet, and reading cells as it shows them."""

import html
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import pandas as pd
from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from uncoarsen.core.arguments import option
from uncoarsen.core.notices import notify
from uncoarsen.core.words import counted
from uncoarsen.tables.cells import quoted
from uncoarsen.tables.files.layout import TOP_ROWS, Grid
from uncoarsen.tables.options import check_size

_FORMULA = re.compile(rb'<c r="(\w+)"([^>]*)><f[^>]*(?:/>|>[^<]*</f>)(?:<v>([^<]*)|<v ?/>|</c>)')
_ERROR = re.compile(
    rb'<c r="([A-Z]+)(\d+)"[^>]* t="e"[^>]*>(?:<f[^>]*(?:/>|>[^<]*</f>))?<v>([^<]*)'
)
_ODS_PART = re.compile(
    rb"<table:(?:covered-)?table-(row|cell)(?![-\w])([^>]*)>(?:<text:p>([^<]*))?"
)
_HIDDEN = re.compile(
    rb'<row [^>]*hidden="(?:1|true)"[^>/]*><c|<table:table-row [^>]*visibility="(?:collapse|filter)'
)


def read_workbook(data: bytes, name: str, sheet: str | None) -> Grid:
    """Read the cells of the sheet that holds the table."""
    archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
    parts = {part.filename: part.file_size for part in archive.infolist()} if archive else {}
    check_size(f"{name}, unpacked,", size=sum(parts.values()))
    if archive and not {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(parts):
        raise ValueError(
            f"{name} is an archive or document, not a workbook. Unpack it, or save it as xlsx."
        )
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise ValueError(f"{name} has a password. Save a copy without one.") from None
    sources = _sources(archive) if archive else {}
    sheets = {
        title: _checked_sheet(book, title, sources.get(title, b""), name)
        for title in _candidates(book, name, sheet)
    }
    title = _choose_sheet(sheets, name)
    rows = [list(map(_cell, row)) for row in sheets[title].to_python(skip_empty_area=False)]
    cells = pd.DataFrame(rows, dtype=object, index=range(1, len(rows) + 1))
    source = sources.get(title, b"")
    for row, column, error in _errors(source):
        if row < len(cells) and column < cells.shape[1]:
            cells.iat[row, column] = error
    for (top, left), (bottom, right) in sheets[title].merged_cell_ranges or ():
        if left == right < cells.shape[1] and top < len(cells):
            cells.iloc[top : bottom + 1, left] = cells.iat[top, left]
    if hidden := len(_HIDDEN.findall(source)):
        notify(
            f"{name} has {counted(hidden, 'hidden or filtered row')}, read like the others. "
            "To leave rows out, delete them."
        )
    if archive and "xl/workbook.xml" in parts:
        _check_formulas(source, archive.read("xl/workbook.xml"), name)
        if "xl/styles.xml" in parts:
            _pad_codes(cells, source, archive.read("xl/styles.xml"))
    return Grid(cells)


def _cell(value: Any) -> Any:
    # The library gives every number as a float, and "" for an empty cell.
    if type(value) is float and value.is_integer() and abs(value) < 1e15:
        return int(value)
    return None if value == "" else value


def _sources(archive: zipfile.ZipFile) -> dict[str, bytes]:
    """Give each sheet's XML, for what the library does not report."""
    if "content.xml" in archive.namelist():
        tables = archive.read("content.xml").split(b'<table:table table:name="')[1:]
        return {html.unescape(table.partition(b'"')[0].decode()): table for table in tables}
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): posixpath.join("/xl", link.get("Target", "")) for link in links}
    return {
        sheet.get("name", ""): archive.read(targets[link][1:])
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and link in targets
    }


def _errors(source: bytes) -> Iterator[tuple[int, int, str]]:
    """Yield the cells such as #REF!, which the library gives as empty, by row and column."""
    for letters, row, error in _ERROR.findall(source) if b't="e"' in source else ():
        yield int(row) - 1, _position(letters), error.decode()
    if b'value-type="error"' not in source:
        return
    top = left = 0
    for tag, settings, inside in _ODS_PART.findall(source):
        repeats = re.search(rb'(?:rows|columns)-repeated="(\d+)', settings)
        span = int(repeats[1]) if repeats else 1
        if tag == b"row":
            top, left = top + span, 0
            continue
        if b'value-type="error"' in settings:
            yield from ((top - 1, left + at, inside.decode()) for at in range(span))
        left += span


def _candidates(book: CalamineWorkbook, name: str, wanted: str | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    titles = [sheet.name for sheet in sheets]
    if wanted is None:
        return [
            sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible
        ] or titles
    known = {str(position): title for position, title in enumerate(titles, 1)}
    known |= {title.strip().casefold(): title for title in titles}
    if (key := str(wanted).strip().casefold()) not in known:
        raise ValueError(f"{name} has no sheet {wanted!r}. Its sheets are {quoted(titles, 12)}.")
    return [known[key]]


def _checked_sheet(book: CalamineWorkbook, title: str, source: bytes, name: str) -> Any:
    """Load a sheet, unless a stray cell far away would make it fill the memory with empty ones."""
    far = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>', source))
    last = source.rfind(b'<row r="', 0, max(source.rfind(b"</c>"), 0))
    if far and last >= 0:
        rows = int(source[last : last + 20].split(b'"')[1])
        check_size(name, rows=rows, columns=max(_position(letters) + 1 for letters in far))
    sheet = book.get_sheet_by_name(title)
    check_size(name, rows=sheet.total_height, columns=sheet.total_width)
    return sheet


def _position(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def _choose_sheet(sheets: dict[str, Any], name: str) -> str:
    """Choose by the filled cells near the top, in rows that have more than one."""
    sizes = {}
    for title, sheet in sheets.items():
        counts = [sum(value != "" for value in row) for row in sheet.to_python(nrows=TOP_ROWS)]
        sizes[title] = sum(count for count in counts if count > 1)
    tables = [title for title, size in sizes.items() if size * 4 > max(sizes.values())]
    if len(tables) > 1:
        raise ValueError(
            f"{name} has tables on several sheets: {quoted(tables)}. Give {option('sheet')}."
        )
    chosen = (tables or list(sheets))[0]
    if len(sheets) > 1:
        notify(f"Sheet {chosen!r} of {name} is read. For another, use {option('sheet')}.")
    return chosen


def _check_formulas(source: bytes, workbook: bytes, name: str) -> None:
    """Refuse formulas that a program wrote with no result, or with 0 in place of every result."""
    formulas = _FORMULA.findall(source) if b"<f" in source else []
    unsaved = [cell for cell, kind, result in formulas if not result and b't="str"' not in kind]
    if re.search(rb'fullCalcOnLoad="(1|true)"', workbook):
        columns: dict[bytes, list[tuple[bytes, bytes]]] = {}
        for cell, _, result in formulas:
            columns.setdefault(cell.rstrip(b"0123456789"), []).append((cell, result))
        unsaved += [own[0][0] for own in columns.values() if all(r in (b"", b"0") for _, r in own)]
    if unsaved:
        raise ValueError(
            f"Cell {unsaved[0].decode()} of {name} is a formula with no saved result. "
            "Open the workbook in a spreadsheet, recalculate it and save it again."
        )


def _pad_codes(cells: pd.DataFrame, source: bytes, styles: bytes) -> None:
    """Restore the zeros of a postcode, which is often the number 1234 shown as 01234."""
    root = ElementTree.fromstring(styles)
    formats = {f.get("numFmtId"): f.get("formatCode", "") for f in root.iterfind(".//{*}numFmt")}
    for number, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        if re.fullmatch("00+", shown := formats.get(style.get("numFmtId"), "")):
            for letters, row in re.findall(
                rb'<c r="([A-Z]+)(\d+)"[^>]* s="%d"[^>/]*><[fv]' % number, source
            ):
                at = int(row) - 1, _position(letters)
                if type(value := cells.iat[at]) is int and value >= 0:
                    cells.iat[at] = str(value).zfill(len(shown))
