"""Find the columns and the exact rows that would mislead a recovery, and say so."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import bdtrc

from uncoarsen.bands.edges import Bands
from uncoarsen.core.arrays import Floats

_MOST_SCREENED = 5000
_FEWEST_REPEATS = 5  # With fewer rows a band, a column could follow the bands by chance.
_UNLIKELY = 1e-4  # A false alarm should be rare, although every band is tested.


def restating_columns(features: pd.DataFrame, lower: Floats, upper: Floats) -> dict[Any, str]:
    """Return a notice for each column that a row's band settles, such as the band's code.

    Such a column adds nothing to the band, yet lets a model think that it makes no errors.
    """
    some = slice(None, None, len(lower) // _MOST_SCREENED + 1)
    lower, upper = lower[some], upper[some]
    band, found = pd.factorize(lower)[0] * len(lower) + pd.factorize(upper)[0], {}
    for name, column in features.iloc[some].items():
        level = pd.factorize(column.astype("string") if column.dtype == object else column)[0]
        given = level >= 0
        _, first, place = np.unique(band[given], return_index=True, return_inverse=True)
        level = level[given]
        if (
            len(level) < _FEWEST_REPEATS * max(len(first), 4)
            or (level != level[first][place]).any()
        ):
            continue
        # A column of survey waves also follows from the bounds, but its waves overlap.
        lowest = pd.Series(lower[given]).groupby(level).min()
        if lowest.max() >= pd.Series(upper[given]).groupby(level).max().min():
            found[name] = (
                f"Column {name!r} only restates the band, so it was left out. Drop it to silence "
                "this notice."
            )
    return found


def untypical_rows(
    bands: Bands, codes: Floats, values: Floats
) -> tuple[NDArray[np.bool_], list[str]]:
    """Mark the rows that are exact because of their value, and give the notices.

    A band whose rows are exact far more often than the others' shows that the exact rows are no
    random sample. If most of them share one value, such as 0, that value made them exact.
    """
    exact, aside, notices, crowded = ~np.isnan(values), np.zeros(len(values), dtype=bool), [], []
    placed = ~np.isnan(codes)
    rows = np.bincount(codes[placed].astype(int), minlength=len(bands))
    seen = np.bincount(codes[exact].astype(int), minlength=len(bands))
    # Rows that span several bands could lie in this one, so they count against an alarm.
    most, others = rows + (~placed).sum(), rows.sum() - rows
    elsewhere = (seen.sum() - seen + 1) / (others + 1)
    unlikely = bdtrc(seen - 1, most, np.minimum(2 * elsewhere, 1)) < _UNLIKELY
    for band in np.flatnonzero(unlikely & (seen > 0)):
        distinct, counts = np.unique(values[exact & (codes == band)], return_counts=True)
        if counts.max() > seen[band] / 2:
            aside |= values == distinct[counts.argmax()]
            notices.append(
                f"The exact rows are not typical: {counts.max():,} of them are "
                f"{distinct[counts.argmax()]:.12g}. These were left out of the fit, so the other "
                "rows are not taken to share that value. If they may, give it a band of its own."
            )
        else:
            crowded.append(bands.labels[band])
    if crowded:
        notices.append(
            f"The exact rows are not typical: rows in {', '.join(crowded[:3])} are exact far more "
            "often than the others. That does no harm if, inside each band, being exact has "
            "nothing to do with the value. Check how they were chosen."
        )
    return aside, notices
