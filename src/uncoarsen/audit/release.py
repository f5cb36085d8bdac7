"""The table to publish: the secret made coarse, and the columns that the owner names."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from uncoarsen.tables.files.writing import save_table
from uncoarsen.tables.table import Table


@dataclass(frozen=True, repr=False, eq=False)
class Release:
    """The table to publish.

    Attributes
    ----------
    frame : DataFrame
        Each row's band, or its group and the group's share, and the named columns as they came.
    left_out : dict
        Each column that is not in it, and why.
    shuffled : bool
        Always true: the order of the rows owes nothing to their order in the file.
    source : Path or None
        The audited file, which `save` never replaces.
    typed_in : bool
        Whether that file is text.
    """

    frame: pd.DataFrame
    left_out: dict[str, str]
    shuffled: ClassVar[bool] = True
    source: Path | None = None
    typed_in: bool = False

    def __repr__(self) -> str:
        return f"<A release of {len(self.frame):,} rows: {', '.join(map(str, self.frame))}>"

    def save(self, path: str | os.PathLike[str], *, verbatim: bool = False) -> None:
        """Write `frame`, whole or not at all, as .csv, .tsv, .xlsx or .parquet."""
        save_table(
            self.frame, path, inputs=[self.source], verbatim=verbatim, typed_in=self.typed_in
        )

    def to_dict(self) -> dict[str, Any]:
        """Describe the release, without any of its cells."""
        shape = {"rows": len(self.frame), "columns": list(self.frame)}
        return shape | {"left_out": self.left_out, "shuffled": self.shuffled}


def make_release(
    table: Table,
    rows: np.ndarray,
    coarse: Mapping[str, tuple[str, Any] | None],
    publish: list[str],
    seed: int,
) -> Release:
    """Take `rows` of the columns to `publish`. One in `coarse` is replaced, or goes."""
    columns: dict[str, object] = {}
    for name in table.columns:
        if name in coarse:
            columns.update(filter(None, [coarse[name]]))
        elif name in publish:
            columns[name] = table.original(name).iloc[rows].reset_index(drop=True)
    frame = pd.DataFrame(columns)
    # Sorting by what is published forgets the file's order, so even the seed cannot bring it back.
    frame = frame.iloc[np.argsort(pd.util.hash_pandas_object(frame, index=False).to_numpy())]
    frame = frame.sample(frac=1, random_state=np.random.default_rng(seed), ignore_index=True)
    left_out = {name: "not named" for name in table.columns if name not in [*coarse, *publish]}
    return Release(frame, left_out, table.path, table.separator is not None)
