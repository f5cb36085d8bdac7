"""Groups of people, of whom some lie along the curves in their bands and some have exact values."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from uncoarsen.bands.distribution.curves import STEPS, Curves
from uncoarsen.core.arrays import Floats

# Sums of shares miss a half, or a whole, by about this much.
_ROUNDING = 1e-11
# A drawing cuts each band into this many slices.
_SLICES = 12


class Points(NamedTuple):
    """Values in order of group and size, their running share, and where each group's start."""

    values: Floats
    running: Floats
    starts: Any

    @classmethod
    def of(cls, values: Floats, shares: Floats, group: Any, n_groups: int) -> Self:
        """Sort values that stand for these `shares` of their `group`."""
        order = np.lexsort((values, group))
        starts = np.searchsorted(group[order], np.arange(n_groups + 1))
        return cls(np.r_[values[order], np.inf], np.r_[0, np.cumsum(shares[order])], starts)

    def last_where(self, holds: Any, groups: slice) -> Any:
        """Return the place after each group's last value for which ``holds(place)``, by halving."""
        low, high = self.starts[:-1][groups], self.starts[1:][groups]
        while (low < high).any():
            middle = (low + high) // 2
            onward = (low < high) & holds(middle)
            low, high = np.where(onward, middle + 1, low), np.where(onward, high, middle)
        return low


@dataclass(frozen=True)
class Mixture:
    """Some groups' distributions. Results have one entry a group, after any axis of draws.

    Attributes
    ----------
    edges : ndarray
    curves : Curves
    shares : ndarray of shape ([draws,] groups, bands)
        The share of the group that is in the band and has no exact value.
    exact : Points
        The exact rows of all groups.
    groups : slice
        The groups that `curves` and `shares` are for.
    """

    edges: Floats
    curves: Curves
    shares: Floats
    exact: Points
    groups: slice

    @property
    def cells(self) -> Floats:
        """The mean of each slice of each band, between one rank and the next."""
        return (self.curves.values[..., 1:] + self.curves.values[..., :-1]) / 2

    @property
    def masses(self) -> Floats:
        """The share of its group in each of the `cells`."""
        return self.shares[..., None] * STEPS

    def _exact_before(self, place: Any) -> Floats:
        return np.asarray(
            self.exact.running[place] - self.exact.running[self.exact.starts[:-1][self.groups]]
        )

    def exact_below(self, value: Floats) -> Floats:
        """Return the share of each group that has an exact value below `value`."""
        return self._exact_before(
            self.exact.last_where(lambda at: self.exact.values[at] < value, self.groups)
        )

    def places(self, value: float) -> Floats:
        """Return the share of each band's people who lie below `value`."""
        band, n = np.searchsorted(self.edges[1:-1], value), self.shares.shape[-2]
        within, bands = self.curves.cdf(band, value, np.arange(n)), np.arange(len(self.edges) - 1)
        return np.where(bands == band, within[..., None], bands < band)

    def below(self, value: float) -> Floats:
        """Return the share below `value`."""
        banded = (self.shares * self.places(value)).sum(axis=-1)
        return np.minimum(banded + self.exact_below(np.array(value)), 1)

    def _banded_quantile(self, mass: Floats) -> Floats:
        """Return the value with so much of its group banded and below it; infinite out of range."""
        running = np.cumsum(self.shares, axis=-1)
        short = running < mass[..., None] - _ROUNDING
        band = np.minimum(short.sum(axis=-1), short.shape[-1] - 1)
        own = (self.shares * (np.arange(short.shape[-1]) == band[..., None])).sum(axis=-1)
        rank = (mass - (self.shares * short).sum(axis=-1)) / np.maximum(own, _ROUNDING)
        found = self.curves.quantile(band, rank, np.arange(self.shares.shape[-2]))
        return np.where(mass < _ROUNDING, -np.inf, np.where(short[..., -1], np.inf, found))

    def quantile(self, level: Floats | float) -> Floats:
        """Return the least value with at least the share `level` at or below it."""
        levels = np.clip(level, 2 * _ROUNDING, 1) + np.zeros(self.shares.shape[-2])
        values, last = self.exact.values, len(self.exact.values) - 1

        def passed(at: Any) -> Any:
            return values[at] <= self._banded_quantile(
                levels - self._exact_before(np.minimum(at + 1, last))
            )

        at = self.exact.last_where(passed, self.groups)
        following = np.where(at < self.exact.starts[1:][self.groups], values[at], np.inf)
        return np.asarray(
            np.minimum(self._banded_quantile(levels - self._exact_before(at)), following)
        )

    def outline(self, group: int) -> pd.DataFrame:
        """Cut a group's distribution into slices to draw: ``band, start, end, share, open``."""
        one = slice(group, group + 1)
        own = replace(self, curves=self.curves[one], shares=self.shares[one], groups=one)
        # An open band is drawn as far as most of its people reach.
        ends = own.curves.quantile([0, -1], [0.2, 0.8]) + [-1, 1] * np.array(self.curves.whole)
        edges = self.edges.copy()
        edges[[0, -1]] = np.where(np.isinf(edges[[0, -1]]), ends, edges[[0, -1]])
        cuts = np.r_[
            np.linspace(edges[:-1], edges[1:], _SLICES, endpoint=False).T.ravel(), edges[-1]
        ]
        # A whole number is spread over its unit, so that it draws as a bar.
        known = np.union1d(np.floor(cuts), np.ceil(cuts)) if self.curves.whole else cuts
        below = np.interp(cuts, known, [own.below(cut)[0] for cut in known])
        band = np.arange(len(cuts) - 1) // _SLICES
        columns = {"band": band, "start": cuts[:-1], "end": cuts[1:], "share": np.diff(below)}
        return pd.DataFrame(columns).assign(open=np.isinf(np.diff(self.edges))[band])
