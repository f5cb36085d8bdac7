"""Telling a file's format from its content, and reading its cells."""

import gzip
import io
import os
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

import pandas as pd
import pyarrow as pa

from uncoarsen.core.arguments import option
from uncoarsen.tables.files.delimited import read_delimited
from uncoarsen.tables.files.labelled import package_of, read_labelled
from uncoarsen.tables.files.layout import Found, find_table
from uncoarsen.tables.files.workbooks import read_workbook
from uncoarsen.tables.options import MAX_BYTES, FileOptions, check_size

_UNSUPPORTED = {
    b"%PDF": "a PDF document",
    b"ARROW1": "a Feather file",
    b"<!doctype": "a web page",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML file",
    b'{"': "a JSON file",
    b"[{": "a JSON file",
}


def read_cells(path: Path, options: FileOptions, keep_totals: bool) -> Found:
    """Read a file's table."""
    name, data = path.name, _read_bytes(path)
    for start, what in _UNSUPPORTED.items():
        if data.startswith(start):
            raise ValueError(f"{name} is {what}. Save it as CSV, xlsx, Parquet, SPSS or Stata.")
    grid = None
    try:
        if data.startswith(b"PAR1"):
            return _numbered(_read_parquet(data, name))
        if package := package_of(data):
            cells, variables = read_labelled(data, package, name, options.encoding)
            return replace(_numbered(cells), variables=variables)
        if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            grid = read_workbook(data, name, options.sheet)
    except Exception as error:  # each library has its own ways to fail on a damaged file
        if isinstance(error, MemoryError) or (type(error) is ValueError and name in str(error)):
            raise
        remedy = f", or give {option('encoding')}" if "cod" in str(error) else ""
        raise ValueError(
            f"{name} is damaged or cut short. Save or download it again{remedy}."
        ) from error
    return find_table(
        grid or read_delimited(data, name, options), name, options.header_row, keep_totals
    )


def _read_bytes(path: Path) -> bytes:
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Name a file in it.")
    if not path.exists():
        near = get_close_matches(path.name, os.listdir(path.parent) if path.parent.is_dir() else [])
        hint = f" Did you mean {path.with_name(near[0])}?" if near else ""
        raise FileNotFoundError(f"There is no file {path}.{hint}")
    check_size(path.name, size=path.stat().st_size)
    data = path.read_bytes()
    if data.startswith(b"\x1f\x8b"):
        try:
            with gzip.open(io.BytesIO(data)) as packed:
                data = packed.read(MAX_BYTES + 1)
        except Exception as error:
            raise ValueError(f"{path.name} is damaged or cut short. Download it again.") from error
        check_size(f"{path.name}, unpacked,", size=len(data))
    return data


def _numbered(frame: pd.DataFrame) -> Found:
    return Found(frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), pd.RangeIndex(len(frame)))


def _read_parquet(data: bytes, name: str) -> pd.DataFrame:
    import pyarrow.parquet

    source = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
    check_size(name, rows=source.metadata.num_rows, columns=source.metadata.num_columns)

    # Whole numbers with gaps would otherwise become floats, and long identifiers lose digits.
    def keep_integers(kind: pa.DataType) -> pd.ArrowDtype | None:
        return pd.ArrowDtype(kind) if pa.types.is_integer(kind) else None

    frame = source.read().to_pandas(types_mapper=keep_integers)
    named = [level for level in frame.index.names if level is not None]
    if named or frame.index.dtype.kind not in "iu":
        return frame.reset_index(allow_duplicates=True)
    return frame
