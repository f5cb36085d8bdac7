"""A user's table: its cells as they came, and its columns as numbers, labels or features."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
import pandas as pd

from uncoarsen.bands.labels.words import simplify
from uncoarsen.core.arguments import option
from uncoarsen.core.checks import suggest
from uncoarsen.core.encoding import as_frame
from uncoarsen.core.notices import collected_notices, notify
from uncoarsen.core.words import counted
from uncoarsen.tables.cells import cell_text, quoted, split_names, tidy
from uncoarsen.tables.columns.amounts import read_numbers, without_codes
from uncoarsen.tables.columns.answers import two_values
from uncoarsen.tables.columns.column import Column
from uncoarsen.tables.columns.features import read_features
from uncoarsen.tables.columns.numbers import NumberColumn
from uncoarsen.tables.files.formats import read_cells
from uncoarsen.tables.files.labelled import Variable
from uncoarsen.tables.files.layout import data_rows
from uncoarsen.tables.options import FileOptions

_Method = TypeVar("_Method", bound=Callable[..., Any])


def _recorded(method: _Method) -> _Method:
    """Add the notices that a method gives to its table's."""

    @wraps(method)
    def recording(table: "Table", *args: Any, **kwargs: Any) -> Any:
        with collected_notices(pass_on=True) as heard:
            result = method(table, *args, **kwargs)
        table.notices = list(dict.fromkeys([*table.notices, *heard]))
        return result

    return cast(_Method, recording)


def _split(mark: str) -> tuple[str, str]:
    """Split "age=99" into its column and its mark. "<=5" is all mark."""
    column, _, value = mark.rpartition("=")
    return (column, value) if re.search(r"\w", column) else ("", mark)


class Table:
    """A table whose cells stay as they came, and are interpreted a column at a time.

    Every method that takes a column's name ignores letter case and suggests the nearest name.

    Parameters
    ----------
    frame : DataFrame
        The cells. It is not changed.
    options : FileOptions, optional
        Only ``decimal``, ``missing`` and ``keep`` matter once the cells have been read.
    name : str
        What messages call the table.

    Attributes
    ----------
    cells : DataFrame
        The original cells and header. For a file, the index is each row's number in it.
    index : Index
        The rows as `pandas.read_csv` would number them, or a DataFrame's own index.
    columns : list of str
        A distinct, tidy name for each column.
    notices : list of str
        Each choice made so far that the user should hear of. It grows as columns are read.
    path : Path or None
        The file, if the table came from one.
    separator : str or None
        The separator, if that file is text.
    descriptions : dict
        Each column's entry in a second row of headings, if that file has one.
    variables : dict
        For a statistical package's file, each column as it is stored.

    Examples
    --------
    >>> table = Table(pd.DataFrame({"Pay": ["$1,200.50", "n/a"], "Left": ["Yes", "no"]}))
    >>> table.numbers("pay").tolist(), table.binary("left").tolist()
    ([1200.5, nan], [1.0, 0.0])
    """

    def __init__(
        self, frame: pd.DataFrame, options: FileOptions | None = None, *, name: str = "the table"
    ) -> None:
        if frame.empty:
            raise ValueError(f"There are no rows of data in {name}.")
        self.cells, self.options, self.name = frame, options or FileOptions(), name
        self.index = frame.index
        self.path: Path | None = None
        self.separator: str | None = None
        self.descriptions: dict[str, str] = {}
        self.variables: dict[str, Variable] = {}
        self.notices: list[str] = []
        names = [tidy(cell_text(column)) for column in frame.columns]
        self._repeated = {text for text, count in Counter(names).items() if text and count > 1}
        self.columns = [
            f"{text} (column {position})".strip() if not text or text in self._repeated else text
            for position, text in enumerate(names, 1)
        ]
        self._shown_marks: set[str] | None = None
        self._sources = [self]  # the tables whose columns the options may name

    def __len__(self) -> int:
        return len(self.cells)

    def matches(self, name: str) -> list[str]:
        """List the columns that a name could mean."""
        wanted = tidy(str(name))
        if wanted in self._repeated:
            return [column for column in self.columns if column.startswith(f"{wanted} (column ")]
        for key in (str, str.casefold, lambda text: re.sub(r"[ _.-]", "", simplify(text))):
            if found := [column for column in self.columns if key(column) == key(wanted)]:
                return found
        return [name for name in self.columns if wanted and self.descriptions.get(name) == wanted]

    def in_file(self, name: str) -> bool:
        """Say whether a column was given by the user, and not made from others."""
        return any(table.matches(name) for table in self._sources)

    def column(self, name: str) -> str:
        """Find the one column that a name means, and return its entry in `columns`."""
        found = self.matches(name)
        if len(found) == 1:
            return found[0]
        if found:
            raise ValueError(f"{name!r} could mean {quoted(found)} in {self.name}. Name one.")
        longer = [column for column in self.columns if str(name).casefold() in column.casefold()]
        hint = suggest(name, self.columns) or "".join(f" Did you mean {c!r}?" for c in longer[:1])
        if not hint:
            hint = f" Its columns are {quoted(self.columns, 12)}."
            hint += f" For other names, use {option('header_row')}." * bool(self.descriptions)
        raise ValueError(f"There is no column {name!r} in {self.name}.{hint}")

    def original(self, column: str) -> pd.Series:
        """Return a column's cells as they came."""
        return self.cells.iloc[:, self.columns.index(self.column(column))]

    def view(self, column: str) -> Column:
        """Return a column with the options that apply to it."""
        name = self.column(column)

        def marks(given: tuple[str, ...]) -> set[str]:
            pairs = list(map(_split, given))
            for of, _ in pairs:
                if of and not self.in_file(of):
                    self.column(of)  # which suggests the nearest name
            return {tidy(v).lower() for of, v in pairs if not of or name in self.matches(of)}

        missing, kept = marks(self.options.missing), marks(self.options.keep)
        if name in self.variables:
            missing |= self.variables[name].marks
        shared = self.options.decimal, self.separator, self.shown_decimal
        return Column(name, self.original(name), missing, kept, *shared)

    def cite(self, column: str, position: int) -> str:
        """Quote a cell and say where it is, for a message."""
        return self.view(column).cite(position)

    def text(self, column: str) -> pd.Categorical:
        """Read a column as tidy text, with NaN for missing values."""
        return self.view(column).text()

    @_recorded
    def categories(self, column: str) -> pd.Categorical:
        """Read a column as `text` does, and treat "Yes", "yes" and "YES." as one value."""
        return self.view(column).categories()

    def examine(self, column: str) -> NumberColumn:
        """Find which cells of a column are numbers, and how they are written."""
        return self.view(column).examine()

    def shown_decimal(self) -> str | None:
        """Give the decimal mark that the table's columns of numbers agree on, if they show one."""
        if self._shown_marks is None:
            examined = [NumberColumn(column) for _, column in self.cells.head(2000).items()]
            self._shown_marks = {
                m for found in examined if found.mostly_numbers for m in found.needs
            }
        return min(self._shown_marks) if len(self._shown_marks) == 1 else None

    @_recorded
    def numbers(self, column: str, *, small: bool = False) -> np.ndarray:
        """Read a column of numbers, with NaN for missing values and an error for anything else.

        Currency and percent signs are dropped, so ``45%`` is 45. If the numbers are known to be
        ``small``, below a thousand, the mark in ``33,333`` is a decimal mark. A number that
        stands far from the rest like a code for no answer, such as 9999998, is an error too.
        """
        view = self.view(column)
        return without_codes(view, read_numbers(view, small=small), stop=True)

    @_recorded
    def positive_value(self, column: str, positive: str | None = None) -> str:
        """Give the value that `binary` reads as 1."""
        return two_values(self.view(column), positive)[1]

    @_recorded
    def binary(self, column: str, positive: str | None = None) -> np.ndarray:
        """Read a column of labels as 1.0 and 0.0, with NaN for missing values and refusals.

        ``positive`` is the value that counts as 1; all others then count as 0.
        """
        values, chosen = two_values(self.view(column), positive)
        return np.where(values.codes < 0, np.nan, np.asarray(values == chosen))

    @_recorded
    def groups(self, column: str | Iterable[str], *, allow_missing: bool = False) -> np.ndarray:
        """Read group identifiers as text, so that "007" and "7" stay apart.

        Several columns, as in ``"state,county"``, give identifiers such as "Ohio / Adams". A row
        with no group is an error, or None if ``allow_missing``.
        """
        parts = {name: self.view(name).groups() for name in self.names(column) or [""]}
        for name, part in parts.items():
            if not allow_missing and (absent := pd.isna(part)).any():
                raise ValueError(
                    f"{name!r} gives no group for {counted(int(absent.sum()), 'row')}, first in "
                    f"row {self.cells.index[absent.argmax()]}. Fill in or remove those rows."
                )
        if len(parts) == 1:
            return part
        joined = [
            None if None in row else " / ".join(f'"{p}"' if " / " in p else p for p in row)
            for row in zip(*parts.values(), strict=True)
        ]
        return np.array(joined, dtype=object)

    @_recorded
    def features(
        self, *, exclude: Iterable[str] | None = None, include: Iterable[str] | None = None
    ) -> pd.DataFrame:
        """Read the columns that a model can learn from.

        Parameters
        ----------
        exclude : iterable of str, optional
            Columns to leave out, such as the target. They are left out even if included.
        include : iterable of str, optional
            The only columns to use. By default all are used but identifiers, free text and
            empty columns.

        Returns
        -------
        DataFrame
            Floats and text, with NaN for missing values, indexed from 0. Dates become years.
        """
        chosen, barred = self.names(include), self.names(exclude)
        columns = [self.view(name) for name in chosen or self.columns if name not in barred]
        return pd.DataFrame(read_features(columns, bool(chosen)), index=pd.RangeIndex(len(self)))

    def names(self, columns: Iterable[str] | None) -> list[str]:
        """Look up several columns. An entry that is no column's name is split at its commas."""
        return list(dict.fromkeys(map(self.column, split_names(columns, self.matches))))

    def altered(
        self,
        rows: np.ndarray | None = None,
        *,
        keep: list[str] | None = None,
        columns: Mapping[str, Any] | None = None,
    ) -> "Table":
        """Make a table of some `rows`, with only the columns to `keep` and with new `columns`."""
        cells = self.cells.set_axis(self.columns, axis=1)
        cells = cells if keep is None else cells[keep]
        other = copy(self)
        other.cells = (cells if rows is None else cells.iloc[rows]).assign(**(columns or {}))
        other.index = self.index if rows is None else self.index[rows]
        other.columns = list(other.cells)
        return other

    def without_totals(self) -> "Table":
        """Leave out the rows of totals that `read_table` was asked to keep."""
        return self.altered(data_rows(self.cells, self.name))

    def beside(self, source: "Source", *, sheet: str | None = None) -> "Table":
        """Read a second table with this one's decimal mark, encoding and marks."""
        shared = replace(self.options, separator=None, sheet=sheet, header_row=None)
        other = copy(read_table(source, shared))
        other.options = replace(other.options, missing=(*other.options.missing, *shared.missing))
        self._sources += other._sources
        other._sources = self._sources
        return other


Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame | Table


def read_table(
    source: Source, options: FileOptions | None = None, *, keep_totals: bool = False
) -> Table:
    """Read a CSV, TSV, Excel, OpenDocument, Parquet, SPSS, Stata or SAS file.

    Parameters
    ----------
    source : path, DataFrame or Table
        The file. A pandas or polars DataFrame is wrapped, and a Table is returned as it is.
    options : FileOptions, optional
        Settings for a file that cannot be read without help.
    keep_totals : bool, default=False
        Keep the rows that are named as totals. `summarize` and `crosstab` do, to check the sums.

    Returns
    -------
    Table
    """
    if isinstance(source, Table):
        for notice in source.notices:
            notify(notice)
        return source
    if not isinstance(source, str | os.PathLike):
        return Table(source if isinstance(source, pd.DataFrame) else as_frame(source), options)
    path = Path(source).expanduser()
    with collected_notices(pass_on=True) as notices:
        found = read_cells(path, options or FileOptions(), keep_totals)
    table = Table(found.cells, options, name=path.name)
    table.path, table.notices = path, list(notices)
    table.index, table.separator = found.index, found.separator
    table.descriptions = dict(zip(table.columns, found.descriptions, strict=False))
    table.variables = found.variables
    return table
