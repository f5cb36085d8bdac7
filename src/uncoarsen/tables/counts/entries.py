"""The cells of a table of counts: marks for nobody or for a secret, and names that go unsaid."""

import shlex
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from uncoarsen.core.arguments import at_command_line, option
from uncoarsen.core.arrays import Floats
from uncoarsen.core.notices import notify
from uncoarsen.tables.cells import cell_text, tidy_text
from uncoarsen.tables.columns.amounts import read_numbers, without_codes
from uncoarsen.tables.columns.column import Column
from uncoarsen.tables.table import Table

_DASHES = {"-", "--", "---"}
# "* 120", "120 [1]", "120 p" and "120E" are provisional or unsure, but still counts.
_FLAGGED = r"^(?:\*+ ?)?(\d[\d.,' ]*?)(?: ?(?:[*†‡]+|\[\w+\]|\([a-z]\)|E)| [b-fprsu]{1,3})?$"


def read_counts(table: Table, names: list[str]) -> Floats:
    """Read columns of counts, with NaN where one is suppressed.

    A table that never writes 0 means nobody by a dash, and one that does means a missing count by
    an empty cell. The other two cases are in doubt.
    """
    columns = _settle_thousands([_without_flags(table.view(name)) for name in names])
    texts = [pc.utf8_lower(tidy_text(column.cells)) for column in columns]

    def marked(marks: list[set[str]]) -> np.ndarray:
        sets = (pa.array(sorted(own), pa.large_string()) for own in marks)
        return np.column_stack(list(map(pc.is_in, texts, sets)))

    nobody = marked([{m for m in c.kept if not m[:1].isdigit()} for c in columns])
    counts = np.column_stack([_numbers(c, own) for c, own in zip(columns, nobody.T, strict=True)])
    dashes, empty = (marked([m - c.missing - c.kept for c in columns]) for m in (_DASHES, {""}))
    if len(names) > 1:
        empty &= ~empty.all(axis=1, keepdims=True)
    if (doubtful := dashes if (counts == 0).any() else empty).any():
        row, column = np.argwhere(doubtful)[0]
        mark = texts[column][row].as_py()
        raise ValueError(
            f"{columns[column].cite(row)} could mean nobody, or a count that is not given. For "
            f"nobody add {option('keep', mark)}, and to leave its unit out add "
            f"{option('missing', mark)}"
        )
    return np.where(nobody | dashes, 0, counts)


def _without_flags(column: Column) -> Column:
    if not (strays := column.examine().strays).any():
        return column
    text = tidy_text(column.cells).to_pandas().set_axis(column.cells.index)
    plain = text.str.replace(_FLAGGED, r"\1", regex=True)
    if (flagged := strays & (plain != text).to_numpy()).any():
        notify(f"Counts are read without their flags, first {column.cite(int(flagged.argmax()))}.")
    return replace(column, cells=column.cells.astype(object).mask(flagged, plain.to_numpy()))


def _settle_thousands(columns: list[Column]) -> list[Column]:
    """Beside a count with no mark, or between commas, "1,500" is no fraction."""
    found = [column.examine() for column in columns]
    doubted = next((each.doubted for each in found if each.doubtful is not None), None)
    if not doubted or columns[0].decimal or any(each.needs for each in found):
        return columns
    other = "." if doubted == "," else ","
    values = np.concatenate([each.values(other) for each in found])
    sure = ((values > 0) & (values < 1000)).any() or doubted == columns[0].separator
    return [replace(each, decimal=other) for each in columns] if sure else columns


def _numbers(column: Column, skipped: np.ndarray) -> Floats:
    if skipped.any():
        column = replace(column, cells=column.cells.astype(object).mask(skipped))
    values = read_numbers(column)
    if (negative := values < 0).any():
        at = int(negative.argmax())
        raise ValueError(
            f"{column.cite(at)} is no count. Correct it, or if it marks a suppressed count, add "
            f"{option('missing', cell_text(values[at]))}"
        )
    # Totals dwarf the rest and can repeat, so only a long run of digits shows a code.
    once = np.where(pd.Series(values).duplicated(), np.nan, values)
    without_codes(replace(column, kept=column.kept | set(map(str, range(1000)))), once, stop=True)
    return values


def read_labels(table: Table, names: list[str]) -> pd.DataFrame:
    """Read columns that name rows. "NA" is a name here, and only an empty cell is none."""
    texts = {name: tidy_text(table.original(name)).to_pandas().array for name in names}
    return pd.DataFrame(texts, index=table.cells.index, dtype="str")


def codes_of(labels: pd.DataFrame) -> np.ndarray:
    """Give the distinct rows codes from 0, in order of appearance."""
    codes = np.zeros(len(labels), dtype=int)
    for _, column in labels.items():
        own, values = pd.factorize(column, use_na_sentinel=False)
        codes = pd.factorize(codes * len(values) + own)[0]
    return codes


def firsts(codes: np.ndarray) -> np.ndarray:
    """Give the position at which each code first appears."""
    return np.unique(codes, return_index=True)[1]


def names_of(labels: pd.DataFrame) -> list[str]:
    """Join each row's labels."""
    return [" / ".join(filter(None, row)) for row in labels.to_numpy(dtype=object).tolist()]


def fill_down(table: Table, names: list[str]) -> Table:
    """Repeat the names that stand only on the first row of their group."""
    filled = {}
    for name, text in read_labels(table, names).items():
        blank = (text == "").to_numpy()
        once = not (text[~blank].to_numpy() == text.shift()[~blank].to_numpy()).any()
        if once and not blank[0] and 3 * blank.sum() >= len(blank):
            above = np.maximum.accumulate(np.where(blank, 0, np.arange(len(blank))))
            filled[name] = table.original(name).array[above]
    return table.altered(columns=filled) if filled else table


def telling_columns(table: Table, keys: pd.DataFrame, spare: list[str]) -> pd.DataFrame:
    """Find the `spare` columns that tell apart rows with the same `keys`, such as a voting mode."""
    codes, found = codes_of(keys), read_labels(table, [])
    if codes.max() + 1 == len(codes):
        return found
    # A name comes with several bands or options, whereas a further number is new in most rows.
    labels = read_labels(table, spare)
    usable = [name for name in spare if 2 * labels[name].nunique() <= len(labels)]
    usable = [
        n for n in usable if not labels[n].str.fullmatch(r"\d*[.,]\d+%?|\d+%").any()
    ] or usable
    while usable:
        splits = {n: codes_of(pd.DataFrame({0: codes, 1: labels[n].array})) for n in usable}
        best = max(usable, key=lambda name: (splits[name].max(), -labels[name].nunique()))
        if splits[best].max() == codes.max():
            break
        codes, found[best] = splits[best], labels[best].array
        usable.remove(best)
    return found


def command(verb: str, table: Table, **settings: Any) -> str:
    """Write the command or the call that would read a table."""
    given = [option(name, value) for name, value in settings.items() if value]
    if at_command_line():
        file = shlex.quote(str(table.path or "FILE"))
        return f"\n  uncoarsen {verb} {file} {' '.join([*given, '-o out.csv'])}"
    return f"\n  {verb}({', '.join([repr(str(table.path)) if table.path else 'data', *given])})"
