"""Values that come in equal steps, such as counts, marks and rounded amounts."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from uncoarsen.bands.distribution.model import whole_edges
from uncoarsen.bands.edges import Bands
from uncoarsen.core.arrays import Floats

_FEWEST = 8  # Exact rows needed before equal steps are more than chance.
_SLACK = 1e-6  # In steps; it absorbs the rounding error of rescaled values.


@dataclass(frozen=True)
class Lattice:
    """The points ``origin + step * j``, and edges that lie halfway between two of them."""

    origin: float
    step: float
    edges: Floats

    @property
    def whole(self) -> bool:
        """Whether the points are the whole numbers."""
        return self.step == 1 and self.origin.is_integer()

    @property
    def rounding(self) -> float:
        """How far floating-point error can put a value from its point; whole numbers have none."""
        whole = self.origin.is_integer() and self.step.is_integer()
        return 0.0 if whole else _SLACK * self.step

    def spread_out(self, values: Floats) -> Floats:
        """Spread each set of equal values evenly over the step around their point."""
        first, last = rankdata(values, "min"), rankdata(values, "max")
        place = (rankdata(values, "ordinal") - first + 0.5) / (last - first + 1)
        return values + self.step * (place - 0.5)

    def widen(self, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        """Return bounds half a step beyond the outermost points from `lower` to `upper`."""
        first = np.ceil((lower - self.origin) / self.step - _SLACK)
        last = np.maximum(np.floor((upper - self.origin) / self.step + _SLACK), first)
        return self.origin + self.step * (first - 0.5), self.origin + self.step * (last + 0.5)

    def snap(self, values: Floats, lower: Floats, upper: Floats) -> Floats:
        """Return the nearest points between `lower` and `upper`, which lie halfway between two."""
        inside = np.clip(values, lower + self.step / 2, upper - self.step / 2)
        return self.origin + self.step * np.round((inside - self.origin) / self.step)


def choose_lattice(values: Floats, bands: Bands, whole: bool | None) -> Lattice | None:
    """Return the lattice of the exact `values`, or that of `whole` numbers if they allow it."""
    found = None if whole is False else _find_lattice(values, bands)
    if not whole or (values % 1).any() or (found and found.step > 1):
        return found
    edges = whole_edges(bands.edges, bands.closed)
    edges[-1] += (values >= edges[-1]).any()
    return Lattice(0.0, 1.0, edges - 0.5)


def _find_lattice(values: Floats, bands: Bands) -> Lattice | None:
    """Return the lattice of the exact `values`, if they have one that reaches every band."""
    distinct = np.unique(values)
    if len(values) < _FEWEST or len(distinct) < 3:
        return None
    origin = float(distinct[len(distinct) // 2])
    smallest = np.diff(distinct).min()
    if np.ptp(distinct) > 1e6 * smallest:
        return None
    for parts in range(1, 11):
        places = (distinct - origin) / (smallest / parts)
        if np.abs(places - np.round(places)).max() < _SLACK:
            break
    else:
        return None
    step = float(np.ptp(distinct) / np.ptp(np.round(places)))
    places = (bands.edges - origin) / step
    before, after = np.ceil(places - _SLACK) - 0.5, np.floor(places + _SLACK) + 0.5
    inner = before if bands.closed == "left" else after
    edges = origin + step * np.r_[before[0], inner[1:-1], after[-1]]
    if (
        not (np.diff(edges) > 0).all()
        or (np.searchsorted(edges, values) - 1 != bands.assign(values)).any()
    ):
        return None
    return Lattice(origin, step, edges)
