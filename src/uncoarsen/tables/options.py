"""What a user can say about a file, and how large a file may be."""

from argparse import Namespace
from dataclasses import dataclass, fields

from uncoarsen.core.arguments import at_command_line, option, setting

MAX_BYTES = 2 * 1024**3
MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 200_000_000


@dataclass(frozen=True)
class FileOptions:
    """Settings for the few files that cannot be read without help.

    Parameters
    ----------
    separator : str, optional
        The character between the cells of a text file, or ``"tab"`` or ``"space"``.
    decimal : {".", ","}, optional
        The decimal mark. It settles numbers such as ``1.500``.
    encoding : str, optional
        The encoding of a text file, such as ``"cp1250"``.
    sheet : str, optional
        The name of the workbook's sheet, or its position counted from 1.
    header_row : int, optional
        The row that holds the column names, counted from 1.
    missing : tuple of str
        Further marks of a missing value, such as ``"-99"``. ``"age=99"`` applies to one column.
    keep : tuple of str
        Numbers that are real although they look like codes for no answer, written in the same way.
    """

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    missing: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"{setting('decimal')} must be '.' or ',', not {self.decimal!r}.")
        if self.header_row is not None and self.header_row < 1:
            raise ValueError(f"{setting('header_row')} counts from 1; got {self.header_row}.")
        for name in ("missing", "keep"):
            given = getattr(self, name)
            marks = [given] if isinstance(given, str | int | float) else given or ()
            object.__setattr__(self, name, tuple(str(mark) for mark in marks))

    @classmethod
    def from_args(cls, args: Namespace) -> "FileOptions":
        """Collect the options that `add_file_options` put on a command."""
        return cls(**{field.name: getattr(args, field.name) for field in fields(cls)})


def repeated(name: str, values: list[str]) -> str:
    """Write a setting that the command line takes once for each of its `values`."""
    return " ".join(option(name, v) for v in values) if at_command_line() else option(name, values)


def check_size(name: str, *, size: int = 0, rows: int = 0, columns: int = 0) -> None:
    """Refuse a file that is past the limits, before the work of reading it."""
    for found, limit, what in [
        (size, MAX_BYTES, "bytes"),
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ]:
        if found > limit:
            raise ValueError(
                f"{name} has {found:,} {what}, and the limit is {limit:,}. "
                "Keep only the columns that you need, or take a sample of the rows."
            )
