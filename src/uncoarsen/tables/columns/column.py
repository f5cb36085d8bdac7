"""One column of a table, with what the user has said about it."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from uncoarsen.core.notices import notify
from uncoarsen.tables.cells import categories, cell_text, quoted, spelling_key, tidy_text
from uncoarsen.tables.columns.numbers import NumberColumn


@dataclass(frozen=True)
class Column:
    """A column's cells, and all that is needed to interpret them and to speak of them."""

    name: str
    cells: pd.Series
    missing: set[str]  # the marks of `FileOptions` that apply to this column
    kept: set[str]
    decimal: str | None
    separator: str | None
    shown_decimal: Callable[[], str | None]  # the mark of the table's other columns

    def cite(self, position: int) -> str:
        """Quote a cell and say where it is, for a message."""
        value = cell_text(self.cells.iloc[position]).strip()
        return f"{quoted([value])} (column {self.name!r}, row {self.cells.index[position]})"

    def examine(self) -> NumberColumn:
        """Find which cells are numbers, and how they are written."""
        return NumberColumn(self.cells, self.missing)

    def text(self) -> pd.Categorical:
        """Read the cells as tidy text, with NaN for missing values."""
        return categories(tidy_text(self.cells), self.missing, self.kept)

    def categories(self, key: Callable[[str], str] = spelling_key) -> pd.Categorical:
        """Read the cells as `text` does, and give those with one key their commonest spelling."""
        values = self.text()
        names, keys = values.categories, [key(text) for text in values.categories]
        if len(set(keys)) == len(keys):
            return values
        counts = np.bincount(values.codes[values.codes >= 0], minlength=len(names))
        commonest = {keys[i]: names[i] for i in np.argsort(counts, kind="stable")}
        codes, merged = pd.factorize(pd.Index([commonest[k] for k in keys], dtype=object))
        notify(
            f"In {self.name!r}, these are read as other spellings of a commoner value: "
            f"{quoted(names.difference(merged, sort=False))}."
        )
        return pd.Categorical.from_codes(np.append(codes, -1)[values.codes], merged)

    def groups(self) -> np.ndarray:
        """Read identifiers as text, so that "007" and "7" stay apart; None if there is none."""

        def key(text: str) -> str:
            # Case can matter in a code such as "aB3", but not in a name.
            coded = re.search(r"\d", text) and re.search("[A-Za-z]", text) or len(text) < 3
            return text if coded else spelling_key(text)

        values = self.categories(key)
        return np.append(values.categories.to_numpy(dtype=object), [None])[values.codes]
