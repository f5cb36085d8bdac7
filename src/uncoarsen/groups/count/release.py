"""Turn what the user gives (shares, groups and a few known labels) into whole counts."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uncoarsen.core.arrays import Floats
from uncoarsen.core.encoding import as_frame
from uncoarsen.core.notices import collected_notices, notify
from uncoarsen.groups.count.likelihood import Indices
from uncoarsen.groups.inputs import GroupShares, check_shares

#: Published shares are rounded to whole percentages at worst.
SHARE_ROUNDING = 0.005 + 1e-9
_LOPSIDED = 4.0  # Standard errors by which a random sample of labels hardly ever strays


@dataclass(frozen=True)
class Release:
    """Groups and their counts.

    Attributes
    ----------
    classes : ndarray, shape (K,)
    codes : ndarray of int, shape (n,)
        Each row's group.
    counts : ndarray of int, shape (G, K)
        Each group's number of rows in each class.
    known : ndarray of int, shape (n,)
        The position of each row's class, or -1 where that is not known.
    named : bool
        Whether the shares came as a table with one column a class.
    informative : bool
        Whether anything tells rows apart: shares that differ, or a known label.
    """

    classes: NDArray[Any]
    codes: Indices
    counts: Indices
    known: Indices
    named: bool
    informative: bool

    def only(self, kept: Indices) -> Self:
        """Drop the other classes, which no row has."""
        known = np.where(self.known < 0, -1, np.searchsorted(kept, self.known))
        return replace(self, classes=self.classes[kept], counts=self.counts[:, kept], known=known)

    def split(self) -> tuple[Indices, Indices]:
        """Return codes and counts in which each known row has left its group for one of its own."""
        rows = np.flatnonzero(self.known >= 0)
        singles = np.eye(len(self.classes), dtype=np.intp)[self.known[rows]]
        counts, codes = np.vstack([self.counts, singles]), self.codes.copy()
        np.subtract.at(counts, codes[rows], singles)
        codes[rows] = len(self.counts) + np.arange(len(rows))
        occupied, codes = np.unique(codes, return_inverse=True)
        return codes, counts[occupied]


def read_release(y: Any, groups: Any, known: Any, n_rows: int) -> Release:
    """Check the arguments of `fit`, and count each class in each group."""
    named = np.ndim(y) == 2 and np.shape(y)[1] > 1
    # One class's shares may well be equal. Only all of them being equal deserves a notice.
    with collected_notices():
        if named:
            table = as_frame(y)
            classes = np.asarray(table.columns.tolist(), dtype=table.columns.to_numpy().dtype)
            columns = [_class_shares(table[name], groups, n_rows) for name in table.columns]
            first, shares = columns[0], np.column_stack([column.shares for column in columns])
        else:
            classes, first = np.array([0, 1]), check_shares(y, groups, n_rows)
            shares = np.column_stack([1 - first.shares, first.shares])
    counts = _whole_counts(shares, first)
    labels = _known_classes(known, classes, n_rows)
    _check_known(labels, first, counts, classes)
    informative = bool(np.ptp(shares, axis=0).max() >= 1e-12 or (labels >= 0).any())
    if not informative:
        notify(
            f"All shares are equal ({_listed(shares[0])}), so they carry no signal about which "
            "rows are in which class. Use groups whose shares differ."
        )
    return Release(classes, first.codes, counts, labels, named, informative)


def _listed(shares: Floats) -> str:
    return ", ".join(f"{share:.6g}" for share in shares[len(shares) == 2 :])


def _class_shares(column: pd.Series, groups: Any, n_rows: int) -> GroupShares:
    try:
        return check_shares(column, groups, n_rows)
    except ValueError as error:
        raise ValueError(f"Reading the shares of {column.name!r}: {error}") from None


def _whole_counts(shares: Floats, groups: GroupShares) -> Indices:
    """Round each count, and warn of one that no rounding of the shares explains."""
    decimals = next((d for d in range(1, 4) if np.allclose(shares.round(d), shares, atol=1e-7)), 4)
    totals, sizes = shares.sum(axis=1), groups.sizes[:, None]
    if (wrong := np.abs(totals - 1) > shares.shape[1] * SHARE_ROUNDING).any():
        g = int(wrong.argmax())
        raise ValueError(
            f"The shares of group {groups.names[g]!r} sum to {totals[g]:.6g}, not to 1. Every row "
            "must be in exactly one class: if some are in none of these, add a column for them."
        )
    exact = shares / totals[:, None] * sizes
    if shares.shape[1] == 2:
        positives = np.rint(exact[:, 1:])
        counts = np.hstack([sizes - positives, positives])
    else:
        counts = np.floor(exact + 1e-9)
        places = np.argsort(np.argsort(counts - exact, axis=1, kind="stable"), axis=1)
        counts += places < sizes - counts.sum(axis=1, keepdims=True)  # Largest remainders first
    misses = np.abs(shares * sizes - (shares * sizes).round())
    if len(odd := np.flatnonzero((misses > sizes * 0.5 * 10.0**-decimals + 1e-6).any(axis=1))):
        g = odd[0]
        notify(
            f"In {len(odd)} group(s) the share is not a whole number of rows: group "
            f"{groups.names[g]!r} has {groups.sizes[g]} row(s) and the share "
            f"{_listed(shares[g])}. The nearest whole count is used. If the rows are only a "
            "sample of each group, members' probabilities are too confident."
        )
    return counts.astype(np.intp)


def _known_classes(known: Any, classes: NDArray[Any], n_rows: int) -> Indices:
    if known is None:
        return np.full(n_rows, -1)
    # As objects, so that a list of names and NaN is not turned into text.
    labels = np.asarray(known, dtype=object)
    if labels.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(
            f"known has shape {labels.shape}, but X has {n_rows} rows. Give one entry a row: "
            "its label, or NaN where that is not known."
        )
    codes, found = pd.factorize(labels.ravel())
    places = {name: place for place, name in enumerate(classes.tolist())}
    if strange := [label for label in found if label not in places]:
        raise ValueError(
            f"known holds {strange[0]!r}, which is not one of the classes "
            f"({', '.join(map(repr, places))}). Use NaN where the label is not known."
        )
    return np.array([*(places[label] for label in found), -1])[codes]


def _check_known(labels: Indices, groups: GroupShares, counts: Indices, classes: Any) -> None:
    rows, seen = np.flatnonzero(labels >= 0), np.zeros_like(counts)
    np.add.at(seen, (groups.codes[rows], labels[rows]), 1)
    names = classes.tolist()
    if (seen > counts).any():
        g, k = np.argwhere(seen > counts)[0]
        raise ValueError(
            f"Group {groups.names[g]!r} has {seen[g, k]} known row(s) of the class {names[k]!r}, "
            f"but its share allows {counts[g, k]} of its {groups.sizes[g]}. Correct the label or "
            "the share."
        )
    shares, drawn = counts / groups.sizes[:, None], seen.sum(axis=1)
    excess = (seen.sum(axis=0) - drawn @ shares) / np.sqrt(drawn @ (shares * (1 - shares)) + 1)
    if np.abs(excess).max() > _LOPSIDED:
        k = int(excess.argmax())
        notify(
            f"{seen[:, k].sum():,} of the {len(rows):,} known labels are {names[k]!r}, where their "
            f"groups' shares suggest {drawn @ shares[:, k]:,.0f}. If rows were chosen for their "
            "label, the probabilities lean that way. Give the labels of a random sample of rows."
        )
