"""A table's column of numbers: its decimal mark, its unit and its codes for missing values."""

import numpy as np

from uncoarsen.bands.labels.numerals import CURRENCY_SIGNS, MARK_NAMES
from uncoarsen.core.arguments import option
from uncoarsen.core.notices import notify
from uncoarsen.core.words import counted
from uncoarsen.tables.cells import cell_text, spelling_key
from uncoarsen.tables.columns.codes import find_codes
from uncoarsen.tables.columns.column import Column
from uncoarsen.tables.columns.numbers import NumberColumn
from uncoarsen.tables.options import repeated


def read_numbers(column: Column, *, small: bool = False) -> np.ndarray:
    """Read a column in which every cell must be a number or missing."""
    found = column.examine()
    if found.strays.any():
        at, others = int(found.strays.argmax()), int(found.strays.sum()) - 1
        mark = cell_text(column.cells.iloc[at]).strip()
        raise ValueError(
            f"{column.cite(at)} is not a number"
            + (f", and the same goes for {counted(others, 'other cell')}" if others else "")
            + f". Correct it, or if it marks a missing value, add {option('missing', mark)}."
        )
    if small and found.doubtful is not None and not found.needs:
        found.needs[found.doubted] = found.doubtful
    values = found.values(decimal_for(column, found))
    if np.isinf(values).any():
        at = int(np.isinf(values).argmax())
        raise ValueError(f"{column.cite(at)} is not a finite number. Correct it.")
    signs = {CURRENCY_SIGNS.get(unit, unit): at for unit, at in found.units.items() if unit}
    if "%" in signs and (bare := found.bare & (np.nan_to_num(values) != 0)).any():
        signs[""] = int(bare.argmax())
    if len(signs) > 1:
        first, second = (column.cite(at) for at in list(signs.values())[:2])
        raise ValueError(f"{first} and {second} are in different units. Use one throughout.")
    return values


def decimal_for(column: Column, found: NumberColumn, *, scale_matters: bool = True) -> str:
    """Settle a column's decimal mark, or say why that cannot be done."""
    if len(found.needs) == 2:
        raise ValueError(
            f"{column.cite(found.needs['.'])} and {column.cite(found.needs[','])} "
            "use different decimal marks. Write the whole column one way."
        )
    if found.needs or found.doubtful is None:
        return min(found.needs, default=".")
    if column.decimal:
        return column.decimal
    example, mark = column.cite(found.doubtful), column.shown_decimal()
    own, other = ",." if found.doubted == "," else ".,"
    # Money seldom has three decimals, and commas between cells go with decimal points.
    if not mark and set(found.units) - {"", "%"}:
        mark = other
    if not mark and column.separator == ",":
        mark = "."
    # If every cell has the mark, the two readings differ only by a factor of a thousand.
    if not mark and not scale_matters:
        same = np.allclose(found.values(own) * 1000, found.values(other), equal_nan=True)
        mark = own if same else None
    if not mark:
        raise ValueError(
            f"{example} could have a decimal mark or a thousands separator. "
            f"Give the decimal mark with {option('decimal', '.')} or {option('decimal', ',')}"
        )
    role = "the decimal mark" if mark == own else "a thousands separator"
    notify(
        f"{example} is read with the {MARK_NAMES[own]} as {role}. "
        f"If that is wrong, add {option('decimal', other if mark == own else own)}"
    )
    return mark


def without_codes(column: Column, values: np.ndarray, *, stop: bool) -> np.ndarray:
    """Make the codes for "no answer" missing, or else `stop` at them and ask."""
    kept = {spelling_key(mark) for mark in column.kept}
    codes, doubtful = ([v for v in vs if cell_text(v) not in kept] for vs in find_codes(values))

    def told(found: list[float]) -> str:
        rows = np.isin(values, found)
        return (
            f"{column.name!r} has {' and '.join(map(cell_text, found))} in "
            f"{counted(int(rows.sum()), 'row')} (first in row {column.cells.index[rows.argmax()]})"
        )

    def flags(name: str, found: list[float]) -> str:
        return repeated(name, [f"{column.name}={cell_text(value)}" for value in found])

    if doubtful:
        notify(
            f"{told(doubtful)}, read as a number. If it is a code for no answer, add "
            f"{flags('missing', doubtful)}."
        )
    if not codes:
        return values
    finding = f"{told(codes)}, far from its other values, like a code for no answer."
    if stop:
        raise ValueError(
            f"{finding} To drop it, add {flags('missing', codes)}. If it is a real value, keep it "
            f"with {flags('keep', codes)}."
        )
    notify(f"{finding} It counts as missing; if real, add {flags('keep', codes)}.")
    return np.where(np.isin(values, codes), np.nan, values)
