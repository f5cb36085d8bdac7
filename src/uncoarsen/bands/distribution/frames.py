"""A scale for each band on which all bands look alike, whatever their unit, width or open end."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from uncoarsen.core.arrays import Floats


def log_odds(shares: Floats) -> Floats:
    """Return the log odds of lying below each inner edge."""
    above = np.cumsum(shares[..., :0:-1], axis=-1)[..., ::-1]
    return np.log(np.cumsum(shares[..., :-1], axis=-1) / above)


def spread(edges: Floats, shares: Floats) -> Floats:
    """Return each table's own unit, as a column: the distance over which its log odds rise by 1."""
    if shares.shape[-1] == 1:
        return np.diff(edges)
    if shares.shape[-1] == 2:
        nearest = np.diff(edges).min(axis=-1, keepdims=True)
        return (
            np.where(np.isinf(nearest), np.abs(edges[:, 1:2]) + (edges[:, 1:2] == 0), nearest) / 2
        )
    rise = np.ptp(log_odds(shares), axis=-1, keepdims=True)
    return (edges[:, -2:-1] - edges[:, 1:2]) / np.maximum(rise, 0.5)


@dataclass(frozen=True)
class Frames:
    """The map between a value and its odds, from 0 at a band's `anchor` to infinity at its far end.

    In an inner band the odds are the distance from the anchor over the distance to the far edge.
    In an open band they are the distance over the table's `spread`. A closed outer band lies
    between the two, so a distant cap changes little. Arrays have the shape (tables, bands).
    """

    anchor: Floats
    reach: Floats
    bend: Floats

    @classmethod
    def of(cls, edges: Floats, shares: Floats, short: float = 0.0) -> Self:
        """Frame the bands of tables, each with its own row of `edges`; they end so far `short`."""
        reach, anchor = np.diff(edges) - short, edges[:, :-1].copy()
        bend = np.ones_like(reach)
        if shares.shape[1] > 1:
            unit, outer = spread(edges, shares), [0, -1]
            bend[:, outer] = unit / (unit + reach[:, outer])
            reach[:, outer] = [-1, 1] / (1 / unit + 1 / reach[:, outer])
            anchor[:, 0] = edges[:, 1] - short
        return cls(anchor, reach, bend)

    def __getitem__(self, key: object) -> "Frames":
        return Frames(self.anchor[key], self.reach[key], self.bend[key])  # type: ignore[call-overload]

    def odds(self, values: Floats) -> Floats:
        """Return the odds of `values`."""
        excess = (values - self.anchor) / self.reach
        return np.maximum(excess, 1e-12) / np.maximum(1 - self.bend * excess, 1e-12)

    def values(self, odds: Floats) -> Floats:
        """Return the values that have these `odds`."""
        return self.anchor + self.reach * odds / (1 + self.bend * odds)

    def pace(self, odds: Floats) -> Floats:
        """Return how fast the value moves with the log of its `odds`."""
        return self.reach * odds / (1 + self.bend * odds) ** 2


def _steps(size: Floats) -> Floats:
    """Return round steps, such as 1,000, 500, 100, 50, ..., from well above `size` to below it."""
    powers = np.floor(np.log10(size) + 1e-9)[..., None] + np.array([2, 1, 1, 0, 0, -1, -1, -2])
    return 10.0**powers * np.array([0.5, 1] * 4)


def roundness(numbers: Floats, size: Floats) -> Floats:
    """Return the largest round step near `size` that divides each number, or else the least."""
    steps = _steps(size)
    times = numbers[..., None] / steps
    divides = np.abs(times - np.round(times)) < 1e-6
    return np.where(divides, steps, steps[..., -1:]).max(axis=-1)


def roundest(low: Floats, high: Floats, whole: Floats) -> Floats:
    """Return the roundest number strictly between two finite ones, or else `low`."""
    steps, middle = _steps(high - low), (low + high)[..., None] / 2
    points = np.round(middle / steps + 1e-6) * steps
    room = (high - low)[..., None] * (0.5 - 1e-6)
    fits = (np.abs(points - middle) < room) & (steps >= whole[..., None])
    best = np.take_along_axis(points, fits.argmax(axis=-1)[..., None], axis=-1)[..., 0]
    return np.where(fits.any(axis=-1), best, low)


def heap_points(edges: Floats, whole: Floats, right: Floats) -> Floats:
    """Return where each band may hold a heap: on the edge that it includes, and on a round number.

    The result has the shape (2, tables, bands). An open band has no round number of its own.
    """
    low, high = edges[:, :-1], edges[:, 1:]
    closed = np.isfinite(high - low)
    inner = roundest(np.where(closed, low, 0), np.where(closed, high, 1), whole)
    edge = np.where(right, high, low)
    # The floor belongs to the lowest band either way, and is the likelier heap.
    edge[:, 0] = np.where(np.isinf(low[:, 0]), edge[:, 0], low[:, 0])
    return np.array([edge, np.where(closed & (inner > low), inner, np.inf)])
