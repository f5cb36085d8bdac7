"""A reader's own file, banded for chapters 6 and 11."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.bands.edges import Bands
from uncoarsen.core.checks import as_numbers
from uncoarsen.core.encoding import FeatureEncoder
from uncoarsen.core.notices import collected_notices, notify
from uncoarsen.studies.bands_paper.data import BandedData, banded
from uncoarsen.tables.table import Table, read_table

MIN_ROWS = 20  # With fewer, 5% of the rows is less than one


@dataclass(frozen=True)
class OwnData:
    """A reader's file.

    Attributes
    ----------
    data : BandedData
        Its rows, with the target in its own units.
    title, target : str
        The file's name, and its column of exact values.
    features : list of str
        The columns that serve as features.
    notices : list of str
        What the reader should hear about how the file was read.
    """

    data: BandedData
    title: str
    target: str
    features: list[str]
    notices: list[str]


def _known_rows(table: Table, target: str, bands: Bands) -> pd.Series:
    """Return the target's values by position, without the missing ones."""
    values = pd.Series(table.numbers(target))
    known, edges = values.dropna(), bands.edges
    if len(known) < len(values):
        lost = len(values) - len(known)
        notify(f"Rows with no value of {target!r} are left out: {lost:,} of {len(values):,}.")
    if len(known) < MIN_ROWS or known.nunique() < 2:
        raise ValueError(
            f"{target!r} has {len(known)} values, of which {known.nunique()} differ. The chapter "
            f"needs at least {MIN_ROWS}, and not all the same."
        )
    if not known.between(edges[0], edges[-1]).all():
        raise ValueError(
            f"{target!r} runs from {known.min():.12g} to {known.max():.12g}, but the edges from "
            f"{edges[0]:.12g} to {edges[-1]:.12g}. Widen them, or open an end with -inf or inf."
        )
    sizes = np.bincount(bands.assign(known), minlength=len(bands))
    if np.count_nonzero(sizes) < 2:
        raise ValueError(
            f"All values of {target!r} lie in one band, {bands.labels[sizes.argmax()]}. Put an "
            f"edge between {known.min():.12g} and {known.max():.12g}."
        )
    if np.count_nonzero(sizes) == known.nunique():
        raise ValueError(
            f"Each band holds a single value of {target!r}, so nothing is hidden. Use fewer edges."
        )
    for code in np.flatnonzero(sizes == 0):
        notify(f"No value of {target!r} lies in the band {bands.labels[code]}.")
    return known


def _columns(table: Table, names: Any) -> list[str]:
    return table.names(
        [str(name) for name in names] if isinstance(names, list) else str(names) or None
    )


def read_own(
    data: Any, target: Any = "", edges: Any = "", features: Any = "", exclude: Any = ""
) -> OwnData | None:
    """Read the file that a chapter's parameters describe, if they describe one.

    Parameters
    ----------
    data : str
        The file, in any format that `read_table` takes. Empty for none.
    target, edges
        Its column of exact values, and the edges to band them by.
    features, exclude : str, optional
        The only columns to use as features, and columns to leave out.
    """
    if not data:
        if any(option != "" for option in (target, edges, features, exclude)):
            raise ValueError(
                "target, edges, features and exclude need a file. Give its path as data."
            )
        return None
    if target == "" or edges == "":
        raise ValueError(
            "With data, also give target, the column of exact values, and edges, such as "
            "0,10,20,inf."
        )
    with collected_notices() as notices:
        table, bands = read_table(str(data)), Bands(as_numbers(edges, "edges"))
        target = table.column(str(target))
        values = _known_rows(table, target, bands)
        columns = table.features(
            exclude=[target, *_columns(table, exclude)], include=_columns(table, features)
        )
        columns = columns.iloc[values.index].reset_index(drop=True)
        for name, count in FeatureEncoder().fit(columns).dropped_.items():
            notify(
                f"The {count:,} rarest categories of {name!r} get no column. "
                "Merge them, or leave the column out with exclude."
            )
    rows = banded(columns.add_prefix("feature "), values, bands)  # The codes take the name "band".
    return OwnData(rows, table.name, target, list(columns), notices)
