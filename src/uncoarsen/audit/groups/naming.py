"""Groups' names: their order, their parents, and the names of merged groups."""

import numpy as np
import pandas as pd

from uncoarsen.core.arguments import setting
from uncoarsen.risk.public import natural_key
from uncoarsen.tables.table import Table

MOST_GROUPS = 200_000
_MOST_JOINED = 30


def in_order(groups: np.ndarray, column: str) -> tuple[np.ndarray, np.ndarray]:
    """Code the groups in the order of their names, with "ward 9" before "ward 10"."""
    codes, names = pd.factorize(groups)
    if not 2 <= len(names) <= MOST_GROUPS:
        raise ValueError(
            f"An audit needs between 2 and {MOST_GROUPS:,} groups, but {column!r} makes "
            f"{len(names):,}. Check the group column."
        )
    order = np.array(sorted(range(len(names)), key=lambda code: natural_key(names[code])))
    return np.argsort(order)[codes], np.asarray(names, dtype=object)[order]


def parents_of(
    table: Table,
    within: str | None,
    target: str,
    positions: np.ndarray,
    codes: np.ndarray,
    names: np.ndarray,
) -> tuple[np.ndarray | None, np.ndarray]:
    """Return the code of each group's parent, or None without `within`, and the parents' names."""
    if not (columns := table.names(within)):
        return None, np.empty(0)
    if target in columns:
        raise ValueError(
            f"{setting('within')} cannot be the target, {target!r}. Name a column of places."
        )
    of_row, parents = pd.factorize(table.groups(columns)[positions])
    of_group = of_row[np.unique(codes, return_index=True)[1]]
    if (split := of_group[codes] != of_row).any():
        row = split.argmax()
        raise ValueError(
            f"The group {names[codes[row]]!r} lies in both {parents[of_group[codes[row]]]!r} and "
            f"{parents[of_row[row]]!r}. If those are two groups of one name, add "
            f"{','.join(columns)!r} to {setting('group')}, with a comma between the columns."
        )
    return of_group, np.asarray(parents, dtype=object)


def joined(names: list[str], most: int = _MOST_JOINED) -> str:
    """Name a merged group after its parts.

    Examples
    --------
    >>> joined(["a", "b"]), joined(list("abcdefg"), most=4)
    ('a + b', 'a + b + c + 4 more')
    """
    shown = names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " + ".join(shown)
