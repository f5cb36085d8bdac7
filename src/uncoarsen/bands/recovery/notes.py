"""Say in plain sentences what a recovery assumes."""

import numpy as np
from numpy.typing import NDArray

from uncoarsen.bands.edges import Bands
from uncoarsen.bands.recovery.lattice import Lattice
from uncoarsen.bands.recovery.rows import RowEncoder

_FEWEST_CALIBRATED = 19  # Fewer rows cannot show that 19 in 20 are covered.


def describe(
    bands: Bands,
    spans: tuple[NDArray[np.intp], NDArray[np.intp]],
    unbounded: int,
    exact: NDArray[np.bool_],
    lattice: Lattice | None,
    encoder: RowEncoder,
) -> list[str]:
    """Return the assumptions of a fit to rows that reach from one band to another.

    Some are `exact`, and a further `unbounded` rows have no band at all.
    """
    n, edges = int(exact.sum()), bands.edges
    rows = np.bincount(np.concatenate(spans), minlength=len(bands))
    seen = np.bincount(spans[0][exact], minlength=len(bands))
    open_ended = np.isinf(np.diff(edges))
    curve = "the one that real variables with such shares have"
    notes = []
    if n == 0:
        notes.append(
            f"No row is exact, so the shape inside each band is assumed: {curve}. The "
            "intervals rest on that assumption and could not be checked."
        )
    else:
        notes.append(
            "The exact rows are assumed to be like the other rows with the same band and features."
        )
    if 0 < n < _FEWEST_CALIBRATED:
        notes.append(
            f"Only {n} {'row is' if n == 1 else 'rows are'} exact, too few to calibrate 95% "
            "intervals, so the intervals are widened towards the whole band."
        )
    unseen = [bands.labels[k] for k in np.flatnonzero((rows > 0) & (seen == 0) & ~open_ended)]
    if n and unseen:
        named = ", ".join(unseen) if len(unseen) <= 3 else f"{len(unseen)} of the bands"
        notes.append(f"No exact row lies in {named}, where the shape is assumed: {curve}.")
    for k in np.flatnonzero(open_ended & (rows > 0)):
        source = (
            f"rests on {seen[k]:,} exact {'row' if seen[k] == 1 else 'rows'}"
            if seen[k]
            else "is that of real variables with such shares, and may be far off"
        )
        notes.append(f"The band {bands.labels[k]} is open and gets no cap. Its tail {source}.")
    if lattice:
        notes.append(
            f"The values come in steps of {lattice.step:.6g}, and so do intervals and draws."
        )
    for name, categories in encoder.categories.items():
        notes.append(
            f"Column {name!r} has {len(categories):,} categories. Each gets its own effect, "
            "shrunk towards 0 if it has few rows."
        )
    if not encoder.width and not encoder.categories:
        notes.append("No feature varies, so all rows of a band get the same estimate.")
    if unbounded:
        notes.append(
            f"Rows with no band ({unbounded:,} here) are assumed to be like the other "
            "rows with the same features."
        )
    return notes
