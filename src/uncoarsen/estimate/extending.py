"""The features that `recover` and `classify` learn from."""

from collections.abc import Iterable

import pandas as pd

from uncoarsen.core.arguments import option
from uncoarsen.core.encoding import FeatureEncoder
from uncoarsen.core.words import counted
from uncoarsen.tables.cells import quoted
from uncoarsen.tables.options import MAX_CELLS
from uncoarsen.tables.table import Table


def choose_features(
    table: Table, own: list[str], features: Iterable[str] | None, exclude: Iterable[str] | None
) -> tuple[pd.DataFrame, str]:
    """Read the features, which never include the ``own`` columns, and describe them in a line."""
    named = table.names(features)
    if clash := [name for name in named if name in own]:
        raise ValueError(
            f"{quoted(clash)} has another role, so it cannot be in {option('features')}."
        )
    frame = table.features(exclude=[*own, *table.names(exclude)], include=named)
    most = FeatureEncoder().max_categories
    width = sum(1 if c.dtype.kind == "f" else min(c.nunique(), most) for _, c in frame.items())
    if len(frame) * width > MAX_CELLS:
        raise ValueError(
            f"{len(frame):,} rows of {width:,} features, counting each category as one, are past "
            f"the limit of {MAX_CELLS:,} cells. Choose fewer columns with {option('features')}."
        )
    listed = f": {quoted(frame.columns, 12)}" if frame.shape[1] else ""
    # In order of name, so that the order of a file's columns does not change the result.
    frame = frame.reindex(columns=sorted(frame.columns, key=str.casefold))
    return frame, f"Learning from {counted(frame.shape[1], 'feature')}{listed}."
