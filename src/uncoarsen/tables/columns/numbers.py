"""Columns of numbers written as text.

A million cells have only a few *shapes*, a shape being a cell with each digit replaced by 9. The
shapes are parsed one by one, and the cells are then converted in bulk.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from uncoarsen.bands.labels.numerals import CURRENCY, readings
from uncoarsen.bands.labels.words import is_refusal
from uncoarsen.tables.cells import as_text, tidy, tidy_text

_NINES = bytes.maketrans(b"012345678", b"999999999")
_MOST_SHAPES = 5000
_NUMBER = re.compile(
    rf"'?(?P<open>\()?(?P<sign>[-+])? ?(?P<before>{CURRENCY})? ?(?P<late_open>\()?(?P<late>-)?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?(?:e[-+]?\d+)?)(?:[.,]--?)?"
    rf" ?(?P<thousands>k(?![a-z]))? ?(?P<after>{CURRENCY}|%)?(?P<trailing>-)?(?P<close>\))?"
)


@dataclass(frozen=True)
class _Shape:
    marks: frozenset[str] = frozenset(".,")  # the decimal marks under which it is a number
    kind: str = "number"  # or "missing" or "text"
    factor: float = 1.0
    unit: str = ""
    two_ways: bool = False


@lru_cache(maxsize=4 * _MOST_SHAPES)
def _parse(shape: str) -> _Shape:
    found = _NUMBER.fullmatch(shape.lower())
    ways = readings(found["digits"]) if found else {}
    if not found or not ways or bool(found["open"] or found["late_open"]) != bool(found["close"]):
        absent = shape.lower() in ("none", "#div/9!") or is_refusal(shape)
        return _Shape(kind="missing" if absent else "text")
    negative = found["sign"] == "-" or found["late"] or found["trailing"] or found["close"]
    return _Shape(
        marks=frozenset(ways),
        factor=(-1 if negative else 1) * (1000 if found["thousands"] else 1),
        unit=(found["before"] or found["after"] or "").rstrip("."),
        two_ways=len(set(ways.values())) > 1,
    )


def is_number(text: str) -> bool:
    """Say whether one cell is a number under either decimal mark."""
    return _parse(re.sub(r"\d", "9", tidy(text))).kind == "number"


def _shapes(text: pa.Array) -> pa.DictionaryArray:
    valid, offsets, data = text.buffers()
    nines = pa.py_buffer((data.to_pybytes() if data else b"").translate(_NINES))
    buffers = [valid, offsets, nines]
    return pa.Array.from_buffers(
        text.type, len(text), buffers, offset=text.offset
    ).dictionary_encode()


def _is_native(column: pd.Series) -> np.ndarray:
    """Find the cells that the file itself stores as numbers."""
    if column.dtype.kind in "iufb":
        return column.notna().to_numpy()
    if pd.api.types.infer_dtype(column) == "string" or column.dtype.kind in "mM":
        return np.zeros(len(column), dtype=bool)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return np.append(_is_native(column.cat.categories.to_series()), False)[column.cat.codes]
    return np.array([pd.api.types.is_number(v) and v == v for v in column.astype(object)], bool)


class NumberColumn:
    """One column, examined as numbers.

    Attributes
    ----------
    numeric, strays : ndarray of bool
        The cells that are numbers, and those that are neither numbers nor missing.
    bare : ndarray of bool
        The numbers that carry no currency or percent sign.
    needs : dict
        For each decimal mark that some cell demands, the position of the first such cell.
    doubtful : int or None
        The position of the first cell whose value depends on the decimal mark.
    doubted : str
        The mark in that cell, or else a comma.
    units : dict
        For each currency or percent sign, or "" for none, the position of its first cell.
    """

    def __init__(self, column: pd.Series, missing: Collection[str] = ()) -> None:
        self._missing = [float(mark) for mark in missing if re.fullmatch(r"-?\d+\.?\d*", mark)]
        self._native = _is_native(column)
        stored = column[self._native] if self._native.any() else pd.Series([], dtype=float)
        # Going through text turns single precision's 0.44999999 back into 0.45.
        single = stored.dtype == "float32"
        self._stored = as_text(stored).cast(pa.float64()) if single else stored.astype(float)
        rest = tidy_text(column[~self._native])
        if missing:
            marked = pc.is_in(pc.utf8_lower(rest), pa.array(list(missing), rest.type))
            rest = pc.if_else(marked, pa.scalar("", rest.type), rest)
        self._text, self._where = rest, np.flatnonzero(~self._native)

        found = _shapes(rest)
        self._codes = found.indices.to_numpy()
        self._names = found.dictionary[:_MOST_SHAPES].to_pylist()
        self._parsed = [_parse(name) for name in self._names] + [_Shape(kind="text")]
        self._codes = np.minimum(self._codes, len(self._names))
        self._written = self._each([shape.kind == "number" for shape in self._parsed])
        self.numeric, self.strays = self._native.copy(), np.zeros(len(column), dtype=bool)
        self.numeric[self._where] = self._written
        self.strays[self._where] = self._each([shape.kind == "text" for shape in self._parsed])
        self.bare = self.numeric.copy()
        self.bare[self._where] &= self._each([not shape.unit for shape in self._parsed])
        self._weigh_marks()
        units = {shape.unit for shape in self._parsed if shape.kind == "number"}
        self.units = {
            unit: self._first(self._written & self._each([s.unit == unit for s in self._parsed]))
            for unit in sorted(units)
        }

    def _each(self, by_shape: list) -> np.ndarray:
        return np.array(by_shape)[self._codes]

    def _first(self, mask: np.ndarray) -> int:
        return int(self._where[mask.argmax()])

    def _weigh_marks(self) -> None:
        two_ways = self._each([shape.two_ways for shape in self._parsed])
        # 0.125 has the shape of 1.125, but no one writes a thousands mark after a zero.
        settled = two_ways.copy()
        settled[two_ways] = pc.match_substring_regex(self._text.filter(two_ways), r"^\D*0")
        self.needs: dict[str, int] = {}
        for mark in ".,":
            demand = self._each([shape.marks == {mark} for shape in self._parsed])
            demand |= settled & self._each([f"9{mark}9" in name for name in [*self._names, ""]])
            if demand.any():
                self.needs[mark] = self._first(demand)
        doubtful = two_ways & ~settled
        self.doubtful = self._first(doubtful) if doubtful.any() else None
        shown = self._names[self._codes[doubtful.argmax()]] if doubtful.any() else ","
        self.doubted = "," if "," in shown else "."

    @property
    def mostly_numbers(self) -> bool:
        """Whether the column is one of numbers, with at most a few stray texts."""
        return bool(self.numeric.any() and self.strays.sum() * 4 <= self.numeric.sum())

    def values(self, decimal: str | None = None) -> np.ndarray:
        """Convert the cells, giving NaN for each that is no number under this decimal mark.

        For a rough look, leave the mark out: one in doubt is then taken to separate thousands.
        """
        decimal = decimal or min(self.needs or set(".,") - {self.doubted})
        fits = self._written & self._each([decimal in shape.marks for shape in self._parsed])
        text = self._text.filter(fits)
        used = [n for n, s in zip(self._names, self._parsed, strict=False) if s.kind == "number"]
        factor = self._each([shape.factor for shape in self._parsed])[fits]
        if all(re.fullmatch(rf"-?9+(?:[{decimal}]9+)?", name) for name in used):
            factor = np.abs(factor)
        else:
            # A point that ends "Rs." is not a decimal mark.
            if any(re.match(r"[^9]*[A-Za-zčł]\.", name) for name in used):
                text = pc.replace_substring_regex(text, r"^\D*[A-Za-zčł]\.", "")
            pattern = r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?(?:\.?[eE][-+]?\d+)?)"
            text = pc.extract_regex(text, pattern).field("digits")
            for separator in " '.,".replace(decimal, ""):
                text = pc.replace_substring(text, separator, "")
        if decimal == ",":
            text = pc.replace_substring(text, ",", ".")
        values = np.full(len(self._native), np.nan)
        values[self._native] = self._stored
        values[self._where[fits]] = text.cast(pa.float64()).to_numpy() * factor
        values[np.isin(values, self._missing)] = np.nan
        return values
