"""What each unit's own margins say: the bounds, and the nearest table that matches them."""

from collections.abc import Iterator

import numpy as np

_BLOCK_NUMBERS = 250_000  # small enough to stay in the processor's cache
_MOST_ROUNDS, _TOLERANCE = 500, 1e-9


def blocks(n_units: int, numbers_each: int) -> Iterator[slice]:
    """Cut the units into runs, so that working memory does not grow with their number."""
    step = max(1, _BLOCK_NUMBERS // numbers_each)
    return (slice(start, start + step) for start in range(0, n_units, step))


def representatives(importance: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Pick at most `most` units, and the number that each stands for in a sum over all units.

    The picks are evenly spaced along the running total of `importance`, so no large unit is missed.
    """
    if len(importance) <= most:
        return np.arange(len(importance)), np.ones(len(importance))
    order = np.argsort(importance, kind="stable")
    running = np.cumsum(importance[order])
    step = running[-1] / most
    found = order[np.searchsorted(running, (np.arange(most) + 0.5) * step)]
    picks, times = np.unique(found, return_counts=True)
    return picks, times * step / importance[picks]


def unit_bounds(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the least and the most that each unit's cells can hold: shape (2, units, R, C)."""
    rows, columns = x[:, :, None], y[:, None, :]
    high = np.minimum(rows, columns)
    return np.array([np.clip(rows + columns - rows.sum(axis=1, keepdims=True), 0, high), high])


def bounds(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the least and the most that each cell can hold, summed over the units."""
    runs = blocks(len(x), x.shape[1] * y.shape[1])
    return np.sum([unit_bounds(x[run], y[run]).sum(axis=1) for run in runs], axis=0)


def scale_to_margins(pattern: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Rescale the rows and columns of a positive table until it matches each unit's margins.

    This is iterative proportional fitting, which keeps the table's odds ratios.

    Parameters
    ----------
    pattern : ndarray of shape (R, C)
    x, y : ndarray of shape (units, R) and (units, C)
        The margins, with the same positive total in each unit.

    Returns
    -------
    ndarray of shape (units, R, C)
    """
    tables = np.empty((len(x), *pattern.shape))
    for block in blocks(len(x), pattern.size):
        rows, columns = x[block], y[block]
        allowed = _TOLERANCE * rows.sum(axis=1, keepdims=True)
        by_column = np.ones_like(columns)
        for round_ in range(_MOST_ROUNDS):
            by_row = rows / (by_column @ pattern.T)
            by_column = columns / (by_row @ pattern)
            if round_ % 10 == 9 and (by_row * (by_column @ pattern.T) - rows < allowed).all():
                break
        # Scaling is slow to finish on a nearly diagonal table. Trim the rows that are still too
        # full and deal out what was trimmed, so that the margins hold in every case.
        by_row = np.minimum(by_row, rows / (by_column @ pattern.T))
        fitted = by_row[:, :, None] * pattern * by_column[:, None, :]
        row_gap = np.maximum(rows - fitted.sum(axis=2), 0)
        column_gap = np.maximum(columns - fitted.sum(axis=1), 0)
        row_gap /= np.maximum(row_gap.sum(axis=1, keepdims=True), 1e-300)
        tables[block] = fitted + row_gap[:, :, None] * column_gap[:, None, :]
    return tables
