"""Writing a user's table again with new columns, and nothing else changed."""

import datetime
import math
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from uncoarsen.core.arguments import option
from uncoarsen.core.files import atomic_path
from uncoarsen.core.notices import notify
from uncoarsen.core.spreadsheets import FORMULA, HARMLESS
from uncoarsen.core.words import counted
from uncoarsen.tables.cells import as_text, cell_text, quoted
from uncoarsen.tables.files.labelled import Variable
from uncoarsen.tables.files.labelled_writing import write_labelled
from uncoarsen.tables.table import Table

_SEPARATORS = {".csv": ",", ".txt": ",", ".tsv": "\t"}
_SHEET_ROWS, _SHEET_COLUMNS, _SHEET_CHARACTERS = 1_048_576, 16_384, 32_767
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[\dA-Fa-f]{4}_)")
_BLOCK_ROWS = 100_000


@dataclass(frozen=True, repr=False, eq=False)
class Extended:
    """A user's table and the columns that a model adds to it.

    Attributes
    ----------
    table : Table
        The input.
    added : DataFrame
        The new columns, indexed like `frame`.
    model : estimator or None
        The fitted model, or None if nothing was left to estimate.
    account : str
        How the input was read.
    notices : list of str
        The choices and assumptions, each of which was also issued as a warning.
    inputs : tuple of Path
        The files that were read, which `save` never replaces.
    """

    table: Table
    added: pd.DataFrame
    model: Any
    account: str
    notices: list[str]
    inputs: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "added", self.added.set_axis(self.table.index))

    def __repr__(self) -> str:
        return f"<{len(self.table):,} rows of {self.table.name}, with {', '.join(self.added)}>"

    @property
    def frame(self) -> pd.DataFrame:
        """The input's cells, as they came, followed by the new columns.

        A file's rows are indexed as `pandas.read_csv` would, and a DataFrame keeps its index.
        """
        cells, added = (part.reset_index(drop=True) for part in (self.table.cells, self.added))
        return pd.concat([cells, added], axis=1).set_axis(self.table.index)

    def save(self, path: str | os.PathLike[str], *, verbatim: bool = False) -> None:
        """Write `frame`, whole or not at all, as .csv, .tsv, .xlsx, .parquet, .dta or .sav.

        In CSV and TSV, text that a spreadsheet would run as a formula gets a leading apostrophe
        unless ``verbatim``. The other formats have a type for text and need none.
        """
        frame = self.frame
        if Path(path).suffix.lower() == ".parquet":  # which needs distinct names
            frame.columns = [*self.table.columns, *self.added]
        typed_in = self.table.separator is not None
        how = {"verbatim": verbatim, "typed_in": typed_in}
        save_table(frame, path, inputs=self.inputs, stored=self.table.variables, **how)


def save_table(
    frame: pd.DataFrame,
    path: str | os.PathLike[str],
    *,
    inputs: Iterable[str | os.PathLike[str] | None] = (),
    verbatim: bool = False,
    typed_in: bool = False,
    stored: Mapping[str, Variable] | None = None,
) -> None:
    """Write a DataFrame without its index, as `Extended.save` does, and never over `inputs`.

    If the cells were `typed_in` a text file, formats with types get plain numbers as numbers.
    Columns that a statistical package `stored` keep their codes in .dta and .sav.
    """
    columns = [column for _, column in frame.items()]
    names = [cell_text(name) for name in frame.columns]
    target = check_output(path, inputs, frame.shape)
    suffix, guarded = target.suffix.lower(), 0
    if typed_in and suffix in (".xlsx", ".dta", ".sav"):
        columns = list(map(_typed, columns))
    with atomic_path(target) as temporary:
        if suffix == ".xlsx":
            _write_workbook(temporary, names, columns)
        elif suffix in (".dta", ".sav"):
            write_labelled(
                temporary, suffix[1:], list(zip(names, columns, strict=True)), stored or {}
            )
        elif suffix == ".parquet":
            _write_parquet(temporary, names, columns)
        else:
            guarded = _write_text(temporary, names, columns, _SEPARATORS[suffix], verbatim)
    if guarded:
        notify(
            f"An apostrophe is put before {counted(guarded, 'cell')} that a spreadsheet would "
            f"run as a formula. To avoid that, write .xlsx or use {option('verbatim', True)}."
        )


def new_names(table: Table, names: Iterable[str], prefix: str) -> list[str]:
    """Name the new columns, once none is known to clash with a column of the table."""
    prefixed = [prefix + name for name in names]
    if taken := [column for name in prefixed for column in table.matches(name)]:
        raise ValueError(
            f"There is already a column {quoted(taken)} in {table.name}. "
            f"Give the new columns other names with {option('prefix', f'new_{prefix}')}"
        )
    return prefixed


def check_output(
    path: str | os.PathLike[str],
    inputs: Iterable[str | os.PathLike[str] | None],
    shape: tuple[int, int] = (0, 0),
) -> Path:
    """Refuse an output that would replace an input or could not be written."""
    target = Path(path).expanduser()
    for source in (Path(source).expanduser() for source in inputs if source):
        if target.exists() and source.exists() and target.samefile(source):
            raise ValueError(f"{path} is an input, and is never replaced. Name another output.")
    if target.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Name a file to write.")
    if target.suffix.lower() not in (*_SEPARATORS, ".xlsx", ".parquet", ".dta", ".sav"):
        raise ValueError(
            f"The output {path} must end in .csv, .tsv, .xlsx, .parquet, .dta or .sav."
        )
    if not target.parent.is_dir():
        raise FileNotFoundError(f"The folder {target.parent} does not exist. Create it first.")
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(f"The folder {target.parent} cannot be written to. Choose another.")
    if target.suffix.lower() == ".xlsx" and (shape[0] >= _SHEET_ROWS or shape[1] > _SHEET_COLUMNS):
        raise ValueError(
            f"A sheet cannot hold {shape[0]:,} rows of {shape[1]:,} columns. Write .csv."
        )
    return target


def _write_text(
    path: Path, names: list[str], columns: list[pd.Series], separator: str, verbatim: bool
) -> int:
    """Write delimited text, and count the cells that were guarded."""
    guarded = 0

    def join(*parts: Any, between: str = "") -> pa.Array:
        scalars = (pa.scalar(p, pa.large_string()) if isinstance(p, str) else p for p in parts)
        return pc.binary_join_element_wise(*scalars, pa.scalar(between, pa.large_string()))

    def field(column: pd.Series) -> pa.Array:
        nonlocal guarded
        text = as_text(column)
        if column.dtype.kind in "iufb":
            return text
        risky = pc.match_substring_regex(text, FORMULA)
        if not verbatim and pc.any(risky).as_py():
            risky = pc.and_not(risky, pc.match_substring_regex(text, HARMLESS))
            guarded += pc.sum(risky).as_py()
            text = pc.if_else(risky, join("'", text), text)
        # A spreadsheet set to split at semicolons or tabs must not find a cell inside a cell.
        awkward = pc.match_substring_regex(text, rf'["\r\n\t;{separator}]')
        if not pc.any(awkward).as_py():
            return text
        return pc.if_else(awkward, join('"', pc.replace_substring(text, '"', '""'), '"'), text)

    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(separator.join(field(pd.Series(names, dtype=object)).to_pylist()) + "\n")
        for start in range(0, len(columns[0]), _BLOCK_ROWS):
            block = [field(column.iloc[start : start + _BLOCK_ROWS]) for column in columns]
            file.write("\n".join(join(*block, between=separator).to_pylist()) + "\n")
    return guarded


def _write_parquet(path: Path, names: list[str], columns: list[pd.Series]) -> None:
    import pyarrow.parquet

    def array(column: pd.Series) -> pa.Array:
        try:
            return pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError):  # a sheet's column can mix numbers and text
            return as_text(column)

    pyarrow.parquet.write_table(pa.table([array(column) for column in columns], names), path)


def _write_workbook(path: Path, names: list[str], columns: list[pd.Series]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    longest = max(pc.max(pc.utf8_length(as_text(column))).as_py() or 0 for column in columns)
    if longest > _SHEET_CHARACTERS:
        raise ValueError(f"A sheet cannot hold a cell of {longest:,} characters. Write .csv.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Data")
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        # The format spells control characters as _x0007_, and so must spell such text too.
        text = WriteOnlyCell(sheet, _UNWRITABLE.sub(lambda c: f"_x{ord(c[0]):04X}_", value))
        text.data_type = "s"
        if re.match(FORMULA, value):
            text.quotePrefix = True  # it stays text when someone edits the cell
        return text

    sheet.append([cell(name) for name in names])
    for row in zip(*map(_sheet_values, columns), strict=True):
        sheet.append([cell(value) for value in row])
    book.save(path)


def _typed(column: pd.Series) -> pd.Series:
    """Turn text into numbers, if nothing is lost."""
    # 922.0 is how programs print 922, but 1.10 may be a code that differs from 1.1.
    plain = r"^(?:|(?:0|-?[1-9]\d{0,14})(?:\.0)?|-?(?:0|[1-9]\d{0,5})\.\d{0,8}[1-9])$"
    if isinstance(column.dtype, pd.StringDtype) and column.str.match(plain).all():
        return column.mask(column == "").astype(float)
    return column


def _sheet_values(column: pd.Series) -> Iterable[Any]:
    """Give each cell a type that a sheet has."""
    if column.dtype == "float32":
        column = column.astype(str).astype(float)
    return map(_sheet_value, column)


def _sheet_value(value: Any) -> Any:
    if not (text := cell_text(value)):
        return None
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, int | np.integer):
        return int(value) if abs(int(value)) < 10**15 else text
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else text
    dated = isinstance(value, datetime.date | datetime.time) and not getattr(value, "tzinfo", None)
    return value if dated else text
