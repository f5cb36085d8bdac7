"""Open bands that overlap other answers, and the point beyond which they cannot be compared.

A likelihood takes those who said "12 or more" to be like the others above 12. That needs others on
both sides of each edge. If some said "12 to 16" and nobody "16 or more", it puts everybody under
16. If some said "16 or more" and nobody "12 to 16", it puts everybody over 16. The likelier reason
is that the answer was not on offer, so such edges are not used to learn the shape.
"""

import numpy as np

from uncoarsen.core.arrays import Floats


def one_sided_from(low: Floats, high: Floats, exact: Floats) -> float | None:
    """Return the start of an open band above which the answers only ever stop, or only go on.

    Parameters
    ----------
    low, high, exact : ndarray
        The bounds of the rows that answered, and their exact values or NaN.

    Returns
    -------
    float or None
        None if there is no such band, as when every set of bands in use has an open one.

    Raises
    ------
    ValueError
        If the rows have different lower bounds, and nothing else.
    """
    banded = np.isnan(exact)
    if banded.all() and np.isinf(high).all() and len(np.unique(low)) > 1:
        raise ValueError(
            "No row has an upper bound or an exact value, so nothing shows how large the values "
            "are. If each row lies between its bound and the next, fill in the upper bounds."
        )
    starts = np.unique(low[banded & np.isinf(high) & (low > low.min(initial=np.inf))])
    closed = banded & np.isfinite(high)
    last_end, last_value = high[closed].max(initial=-np.inf), np.nanmax(exact, initial=-np.inf)
    beyond = starts[starts >= max(last_end, last_value)]
    if len(beyond) > 1:
        return float(beyond[0])
    if len(starts) and last_value <= last_end and (low[closed] >= starts[-1]).any():
        return float(starts[-1])
    return None
