"""Keep estimates, intervals and draws inside their bands."""

import numpy as np

from uncoarsen.bands.edges import Bands
from uncoarsen.core.arrays import Floats


def keep_inside(values: Floats, codes: Floats, bands: Bands) -> Floats:
    """Clip each row of `values` so that `Bands.assign` gives back the row's code."""
    lower, upper = bands.bounds(codes)
    if bands.closed == "left":
        upper = np.where(upper < bands.edges[-1], np.nextafter(upper, -np.inf), upper)
    else:
        lower = np.where(lower > bands.edges[0], np.nextafter(lower, np.inf), lower)
    return np.clip(values.T, lower, upper).T
