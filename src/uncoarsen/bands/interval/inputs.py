"""Checks of what only an interval regression takes: log bounds and variance features."""

from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import suggest


def log_bounds(lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """Return the logs of the rows' bounds; a lower bound of 0 or less becomes an open end."""
    if (upper <= 0).any():
        raise ValueError(
            f"A log-normal value is positive, but a row is {upper[upper <= 0][0]:.12g} or less. "
            "Use distribution='normal', or give that row only a band that reaches above 0."
        )
    with np.errstate(divide="ignore"):
        return np.log(np.maximum(lower, 0.0)), np.log(upper)


def variance_columns(chosen: Any, columns: pd.Index) -> list[Any]:
    """Return the columns that `variance_features` names."""
    if chosen is None:
        return []
    if isinstance(chosen, str) and chosen == "all":
        return list(columns)
    names = list(chosen) if pd.api.types.is_list_like(chosen) else [chosen]
    for name in names:
        if name not in columns:
            raise ValueError(
                f"variance_features names {name!r}, which is no feature of X."
                + suggest(name, columns)
            )
    return names
