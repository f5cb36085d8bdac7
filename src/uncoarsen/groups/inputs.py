"""Checks of what every group classifier takes: each row's group and that group's share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uncoarsen.core.arrays import Floats
from uncoarsen.core.encoding import to_pandas
from uncoarsen.core.notices import notify


@dataclass(frozen=True)
class GroupShares:
    """Checked groups and shares.

    Attributes
    ----------
    codes : ndarray of int, shape (n,)
        Each row's group, numbered in order of first appearance.
    names : ndarray, shape (G,)
        Each group's identifier.
    sizes : ndarray of int, shape (G,)
        Each group's number of rows.
    shares : ndarray, shape (G,)
        Each group's share of positives.
    """

    codes: NDArray[np.intp]
    names: NDArray[Any]
    sizes: NDArray[np.intp]
    shares: Floats

    @property
    def n_groups(self) -> int:
        """The number of groups."""
        return len(self.sizes)

    @property
    def prevalence(self) -> float:
        """The share of positives among all rows."""
        return float(self.sizes @ self.shares / self.sizes.sum())


def _column(values: Any, name: str, n_rows: int) -> pd.Series:
    values = to_pandas(values)
    if np.ndim(values) == 2 and np.shape(values)[1] == 1:
        values = np.asarray(values)[:, 0]
    if np.ndim(values) != 1 or len(values) != n_rows:
        raise ValueError(
            f"{name} has shape {np.shape(values)}, but X has {n_rows} rows. Give one entry a row."
        )
    return pd.Series(values).reset_index(drop=True)


def _shares(y: Any, n_rows: int) -> Floats:
    column = _column(y, "y", n_rows)
    values = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if np.isnan(values).any():
        row = int(np.flatnonzero(np.isnan(values))[0])
        found = "missing" if pd.isna(column[row]) else f"{column[row]!r}, not a number"
        raise ValueError(
            f"The share at position {row} is {found}. Give every row its group's share."
        )
    outside = (values < 0) | (values > 1)
    if outside.any():
        percent = values.min() >= 0 and values.max() <= 100
        hint = "They look like percentages: divide by 100." if percent else "Give fractions."
        raise ValueError(f"Shares must lie in [0, 1]; got {values[outside][0]:.12g}. {hint}")
    return values


def group_codes(groups: Any) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Return each row's group, numbered in order of first appearance, and the groups' names."""
    codes, uniques = pd.factorize(pd.Series(groups))
    names = np.array(uniques.tolist(), dtype=object)
    blank = [g for g, name in enumerate(names) if isinstance(name, str) and not name.strip()]
    if (missing := np.isin(codes, [-1, *blank])).any():
        raise ValueError(
            f"The group at position {missing.argmax()} is missing. "
            "Give every row a group, or drop the row."
        )
    return codes, names


def check_shares(y: Any, groups: Any, n_rows: int) -> GroupShares:
    """Check each row's share and group, and collect them by group.

    Parameters
    ----------
    y : array-like, shape (n_rows,)
        The share of positives in each row's group.
    groups : array-like, shape (n_rows,)
        Each row's group: numbers or text.
    n_rows : int
        The number of rows of the features.

    Raises
    ------
    ValueError
        For a share outside [0, 1], two shares in one group, a missing group or one group only.

    Warns
    -----
    UncoarsenWarning
        If all shares are equal.
    """
    if groups is None:
        raise ValueError("groups is missing. Call fit(X, y, groups=...) with each row's group.")
    values = _shares(y, n_rows)
    codes, names = group_codes(_column(groups, "groups", n_rows))
    if len(names) < 2:
        raise ValueError(
            f"There is only one group ({', '.join(map(repr, names))}). "
            "Shares say who is positive only by differing, so give at least two groups."
        )
    shares = values[np.unique(codes, return_index=True)[1]]
    differing = np.flatnonzero(np.abs(values - shares[codes]) > 1e-9)
    if len(differing):
        row = differing[0]
        raise ValueError(
            f"Group {names[codes[row]]!r} has two shares, {shares[codes[row]]:.12g} and "
            f"{values[row]:.12g}. y must be the group's share, the same in all its rows."
        )
    if np.ptp(shares) < 1e-12:
        notify(
            f"All shares are equal ({shares[0]:.6g}), so they carry no signal about which rows are "
            "positive. Use groups whose shares differ."
        )
    return GroupShares(codes, names, np.bincount(codes), shares)
