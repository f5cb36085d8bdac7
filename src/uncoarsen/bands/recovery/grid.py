"""One set of bands that serves rows with bounds of their own."""

import numpy as np
from numpy.typing import NDArray

from uncoarsen.bands.distribution.tally import common_edges
from uncoarsen.bands.edges import Bands
from uncoarsen.core.arrays import Floats

_SLIVER = 0.25  # A gap, as between "10-19" and "20-29", is under this share of its neighbours.


def common_bands(lower: Floats, upper: Floats, values: Floats) -> Bands:
    """Return the bands that all the rows' bounds mark out. A row may span several of them."""
    wide = (lower < upper) & (np.isfinite(lower) | np.isfinite(upper))
    if not wide.any():
        return Bands([-np.inf, np.inf])
    edges = common_edges(np.r_[lower[wide], upper[wide]])
    widths = np.diff(edges)
    first, last = span(edges, lower[wide], upper[wide])
    sliver = widths[1:-1] < _SLIVER * np.minimum(widths[:-2], widths[2:])
    sliver &= np.isfinite(widths[:-2]) | np.isfinite(widths[2:])
    sliver = np.setdiff1d(np.flatnonzero(sliver) + 1, first[first == last])
    edges = np.delete(edges, sliver)
    outside = [(values < edges[0]).any(), (values > edges[-1]).any()]
    edges = np.union1d(edges, np.array([-np.inf, np.inf])[outside])
    at_top, at_bottom = (np.sum(wide & (values == end)) for end in (upper, lower))
    return Bands(edges, "right" if at_top > at_bottom else "left")


def span(edges: Floats, lower: Floats, upper: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the first and the last band that each row reaches into."""
    first = np.searchsorted(edges[1:-1], lower, "right")
    return first, np.maximum(np.searchsorted(edges[1:-1], upper, "left"), first)
