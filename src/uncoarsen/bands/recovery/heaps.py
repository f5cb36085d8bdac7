"""Values that several exact rows share, such as a cap, a floor or a round number."""

import numpy as np

from uncoarsen.bands.recovery.curves import Curve
from uncoarsen.bands.recovery.warps import Warp
from uncoarsen.core.arrays import Floats

_SLACK = 1e-11  # On the warped scale, whose standard deviation is near 1.


class Heaps:
    """Undo a warp so that heaps come back exactly.

    An interval that stops one rounding error short of a heap would miss every row on it.
    """

    def __init__(self, values: Floats, warp: Warp | Curve) -> None:
        distinct, counts = np.unique(values, return_counts=True)
        self._values, self._warp = distinct[counts > 1], warp
        self._warped = warp.forward(self._values)

    def backward(self, warped: Floats) -> Floats:
        """Return the values behind `warped`."""
        values = self._warp.backward(warped)
        if not len(self._values):
            return values
        nearest = np.searchsorted(self._warped[:-1], warped - _SLACK)
        on_heap = np.abs(self._warped[nearest] - warped) <= _SLACK
        return np.where(on_heap, self._values[nearest], values)
