"""What each row says of its value, and the bands into which all the rows are counted."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from uncoarsen.bands.distribution.tally import common_edges
from uncoarsen.bands.summaries.overlaps import one_sided_from
from uncoarsen.core.arguments import option
from uncoarsen.core.arrays import Floats

# Where only exact values lie, these quantiles of them serve as edges from which to read a tail.
_EXTRA_EDGES = np.array([0.2, 0.4, 0.6, 0.75, 0.85, 0.92])


@dataclass(frozen=True)
class Answers:
    """What is known of each row. Rows with no answer are not among them.

    Attributes
    ----------
    low, high : ndarray
        Its bounds, infinite at an open end. They are equal for an answer such as "No income".
    value : ndarray
        Its exact value, or NaN.
    weight : ndarray
        How many people it stands for. It may be 0, as for an empty band of a table.
    group : ndarray of int
        Its group, counted from 0. Each group has some weight.
    edges : ndarray, optional
        Further edges: those of bands that were on offer, and that nobody chose.
    whole : bool
        Whether the values are whole numbers, so that a row's last one is ``high - 1``.
    closed : {"left", "right"}
        Otherwise, which of its bounds a row includes.
    """

    low: Floats
    high: Floats
    value: Floats
    weight: Floats
    group: NDArray[np.intp]
    edges: Floats = field(default_factory=lambda: np.empty(0))
    whole: bool = False
    closed: str = "left"

    @cached_property
    def totals(self) -> Floats:
        """The weight of each group."""
        return np.bincount(self.group, self.weight).astype(float)

    @cached_property
    def share(self) -> Floats:
        """Each row's share of its group."""
        return self.weight / self.totals[self.group]

    @cached_property
    def ends(self) -> Floats:
        """The least and the greatest value that each row may have."""
        return np.where(np.isnan(self.value), [self.low, self.high - self.whole], self.value)

    def mean(self, each: np.ndarray) -> Floats:
        """Return each group's mean of something that is known for each row."""
        return np.bincount(self.group, self.share * np.where(self.share > 0, each, 0)).astype(float)

    def merged(self) -> tuple["Answers", float | None]:
        """Merge the answers above the point where `overlaps` stop showing the shape; return it."""
        used = self.weight > 0
        start = one_sided_from(self.low[used], self.high[used], self.value[used])
        if start is None:
            return self, None
        # One open band is true of all these rows, whatever made them answer as they did.
        wide = (self.low < self.high) & (self.high > start)
        low, high = np.where(
            wide, [np.minimum(self.low, start), self.high + np.inf], [self.low, self.high]
        )
        return replace(self, low=low, high=high, edges=self.edges[self.edges <= start]), start

    def bands(self) -> Floats:
        """Return the edges that the bounds mark out."""
        ranged = self.low < self.high
        edges = common_edges(np.r_[self.low[ranged], self.high[ranged], self.edges])
        # Values that no band holds, as below a top code, bring edges of their own.
        values = self.value[~ranged]
        if len(edges):
            outside = values[(values < edges[0]) | (values > edges[-1])]
            values = outside if len(np.unique(outside)) > len(_EXTRA_EDGES) else values[:0]
        if len(values):
            extra = np.quantile(values, _EXTRA_EDGES, method="inverted_cdf")
            ends = np.r_[values, edges]
            extra = np.r_[extra, ends.min(), ends.max()]
            edges = np.unique(np.r_[edges, np.floor(extra) if self.whole else extra])
        if len(edges) == 1:
            edges = np.r_[edges, edges[0] + max(abs(edges[0]), 1)]
        if len(edges) < 3 and np.isinf(edges).any():
            raise ValueError(
                "Every answer is in one open band, which says nothing of where the values lie. "
                f"Give all the bands with {option('edges')}, or close this one with "
                f"{option('upper' if np.isinf(edges[-1]) else 'lower')}."
            )
        return edges

    def exact_bands(self, edges: Floats) -> NDArray[np.intp]:
        """Return the band of each exact value that says something of shape, and -1 for other rows.

        An answer such as "No income" is a heap of its own, and no sample of the lowest band.
        """
        band = np.searchsorted(edges[1:-1], self.value, side="right")
        band -= (
            (self.value == self.high)
            & (self.low < self.high)
            & (self.value == edges[band])
            & (band > 0)
        )
        inside = (self.value > edges[0]) & (self.value <= edges[-1]) & (self.weight > 0)
        return np.where(inside, band, -1)
