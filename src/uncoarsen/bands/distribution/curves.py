"""Tabulated curves: the value at each of `RANKS` inside each band, joined by straight lines."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from uncoarsen.bands.distribution.frames import Frames
from uncoarsen.bands.distribution.network import RANKS
from uncoarsen.core.arrays import Floats

STEPS = np.diff(RANKS)
# What each tabulated value adds to its band's mean.
WEIGHTS = np.convolve(STEPS, [0.5, 0.5])


@dataclass(frozen=True)
class Curves:
    """The values inside each band of each group. A flat stretch is a heap.

    Attributes
    ----------
    values : ndarray of shape ([draws,] groups, bands, ranks)
    whole : bool
        Whether a value is the whole number nearest to the curve.
    """

    values: Floats
    whole: bool = False

    def __getitem__(self, draw: Any) -> "Curves":
        return replace(self, values=self.values[draw])

    @cached_property
    def means(self) -> Floats:
        """The mean of each band."""
        return self.values @ WEIGHTS

    def _at(self, group: Any, band: Any, knot: Any) -> Floats:
        draws = [np.arange(len(self.values))[:, None]] if self.values.ndim == 4 else []
        return np.asarray(self.values[*draws, group, band, knot])

    def quantile(self, band: Any, rank: Any, group: Any = 0) -> Floats:
        """Return the value at a `rank`, from 0 to 1, inside a band. Arrays broadcast over rows."""
        knot, part = _place(np.asarray(rank, dtype=float))
        low, high = (self._at(group, band, knot + step) for step in (0, 1))
        values = low + part * (high - low)
        return np.round(values) if self.whole else values

    def cdf(self, band: Any, value: Any, group: Any = 0) -> Floats:
        """Return the share of a band that lies below `value`, and not on it."""
        value = np.ceil(value) - 0.5 if self.whole else value
        band, value, group = np.broadcast_arrays(band, value, group)
        return _rank(self.values[..., group, band, :], value)


def _place(ranks: Floats) -> tuple[Any, Floats]:
    """Return the tabulated rank before each of `ranks`, and the part of the way to the next."""
    ranks = np.clip(ranks, 0, 1)
    knot = np.minimum(np.arccos(1 - 2 * ranks) * (len(STEPS) / np.pi), len(STEPS) - 1).astype(int)
    return knot, np.clip((ranks - RANKS[knot]) / STEPS[knot], 0, 1)


def _rank(values: Floats, value: Floats) -> Floats:
    """Return the rank at which each curve first reaches its `value`."""
    knot = np.clip((values < value[..., None]).sum(axis=-1, keepdims=True) - 1, 0, len(STEPS) - 1)
    low, high = (np.take_along_axis(values, knot + step, -1)[..., 0] for step in (0, 1))
    part = np.clip(value - low, 0, high - low) / np.where(high > low, high - low, 1)
    return np.where(value > high, 1.0, RANKS[knot[..., 0]] + part * STEPS[knot[..., 0]])


def unfold(gaps: Floats, log_odds: Floats, frames: Frames) -> Floats:
    """Return the rising values of bands that have the shape `gaps`, and these means."""
    total = np.cumsum(gaps, axis=-1)
    # No value lies further out than this many times the mean.
    shape = total[..., :-1] / np.maximum(total[..., -1:] - total[..., :-1], total[..., -1:] / 1000)
    odds = np.exp(log_odds)
    first = shape * odds[..., None].astype(shape.dtype)
    excess = first / (1 + frames.bend[..., None].astype(shape.dtype) * first)
    mean = excess @ WEIGHTS.astype(shape.dtype)
    found = mean / np.maximum(1 - frames.bend * mean, 1e-7)
    # In an open band the mean moves in step with the odds, and in a closed one more slowly.
    values = frames[..., None].values(
        first * ((odds / found) ** (1 + 0.4 * frames.bend))[..., None]
    )
    if frames.reach[0, 0] < 0:
        values[..., 0, :] = values[..., 0, ::-1]
    return values


def add_heap(values: Floats, point: Floats, share: Floats) -> None:
    """Move a `share` of each band's people to its `point`, in place."""
    # A smaller heap would fall between the tabulated ranks.
    some = (share > STEPS[0]) & np.isfinite(point)
    rest, point = values[some], np.broadcast_to(point, some.shape)[some]
    share = np.minimum(share[some], 0.99)[:, None]
    start = (1 - share) * _rank(rest, point)[:, None]
    ranks = (RANKS - np.clip(RANKS - start, 0, share)) / (1 - share)
    knot, part = _place(ranks)
    knot += len(RANKS) * np.arange(len(rest))[:, None]
    low = rest.take(knot)
    heaped = (start <= RANKS) & (start + share + 1e-9 >= RANKS)
    values[some] = np.where(heaped, point[:, None], low + part * (rest.take(knot + 1) - low))
