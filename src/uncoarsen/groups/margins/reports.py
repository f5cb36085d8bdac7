"""An estimated cross-table as analysts report it: in rates, and in contrasts between rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.core.arguments import setting
from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_choice


def _shares(parts: Any, tables: Floats) -> Floats:
    """Divide by the totals of the `tables`' rows. A row with nobody has no shares."""
    totals = tables.sum(axis=-1, keepdims=True)
    return (parts / np.where(totals > 0, totals, np.nan)).clip(0, 1)


def _lines(columns: dict[str, Any], axes: Sequence[pd.Index]) -> pd.DataFrame:
    labels = [axis.to_flat_index() for axis in axes]
    index = pd.MultiIndex.from_product(labels, names=["unit", "row", "column"][-len(axes) :])
    shape = tuple(map(len, axes))
    flat = {name: np.broadcast_to(values, shape).ravel() for name, values in columns.items()}
    return pd.DataFrame(flat, index).reset_index()


def cell_report(parts: Sequence[Any], axes: Sequence[pd.Index]) -> pd.DataFrame:
    """Lay out estimates, their intervals and their bounds with one line a cell, and add rates."""
    counts = dict(zip(["estimate", "lower", "upper", "minimum", "maximum"], parts, strict=True))
    rates = _shares(np.array(parts[:3]), parts[0])
    counts.update(zip(["rate", "rate_lower", "rate_upper"], rates, strict=True))
    return _lines(counts, axes)


def support_report(table: pd.DataFrame, draws: Floats, versus: Any, level: float) -> pd.DataFrame:
    """Compare each row of a `table` of voters with the row `versus`, over `draws` of the table."""
    voters = table.sum(axis=1)
    if not voters.any():
        raise ValueError(f"Nobody voted: all are in the column that {setting('absent')} names.")
    versus = voters.idxmax() if versus is None else versus
    other = table.index.get_loc(check_choice(versus, "versus", list(table.index[voters > 0])))
    tables = np.concatenate([table.to_numpy()[None], draws])
    support = _shares(tables, tables)
    columns: dict[str, Any] = {"estimate": tables[0]}
    for name, values in (("support", support), ("difference", support - support[:, [other]])):
        lower, upper = np.quantile(values[1:], [(1 - level) / 2, (1 + level) / 2], axis=0)
        ends = np.minimum(lower, values[0]), np.maximum(upper, values[0])
        columns |= {name: values[0], f"{name}_lower": ends[0], f"{name}_upper": ends[1]}
    # Options that tie for a row's first place share it.
    top = np.isclose(support[1:], support[1:].max(axis=2, keepdims=True), rtol=1e-9)
    first = _shares(top, top)
    polarized = 1 - (first * first[:, [other]]).sum(axis=2).mean(axis=0)
    polarized[other] = 0
    columns |= {"preferred": first.mean(axis=0), "polarized": polarized[:, None]}
    return _lines(columns, table.axes).assign(versus=[versus] * table.size)
