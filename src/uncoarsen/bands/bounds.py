"""Each row's lower and upper bound, whether from a band code or from two columns of its own."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.bands.edges import Bands, as_floats
from uncoarsen.bands.inputs import as_values, check_values, read_band_labels, split_bands
from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import suggest
from uncoarsen.core.encoding import as_frame


@dataclass(frozen=True)
class BoundedRows:
    """Features and bounds. Rows with bounds of their own have no `bands`, and NaN `codes`.

    `whole` says that the bands' labels name whole numbers.
    """

    features: pd.DataFrame
    lower: Floats
    upper: Floats
    codes: Floats
    bands: Bands | None = None
    whole: bool = False

    def exact_values(self, y: Any) -> Floats:
        """Return `y`, checked against the bounds, and filled in where the two bounds are equal."""
        if self.bands is not None:
            return check_values(y, self.codes, self.bands)
        values = as_values(y, len(self.lower))
        wrong = (values < self.lower) | (values > self.upper)
        if wrong.any():
            row = wrong.argmax()
            raise ValueError(
                f"The value {values[row]:.12g} at position {row} is not between its "
                f"bounds, {self.lower[row]:.12g} and {self.upper[row]:.12g}. Correct one of them."
            )
        return np.where(self.lower == self.upper, self.lower, values)

    def keep_inside(self, values: Floats) -> Floats:
        """Clip each row of `values` to its band, so that `Bands.assign` gives back its code."""
        lower, upper = self.lower, self.upper
        if self.bands is not None and self.bands.closed == "left":
            upper = np.where(upper < self.bands.edges[-1], np.nextafter(upper, -np.inf), upper)
        elif self.bands is not None:
            lower = np.where(lower > self.bands.edges[0], np.nextafter(lower, np.inf), lower)
        return np.clip(values.T, lower, upper).T


def read_rows(X: Any, bands: Bands | None, band_column: Any, bounds: Any) -> BoundedRows:
    """Split `X` as an estimator's arguments of the same names say.

    Examples
    --------
    >>> X = {"age": [30, 40], "low": [None, 10], "high": [10, None]}
    >>> rows = read_rows(X, None, "band", ("low", "high"))
    >>> list(rows.features), rows.lower.tolist(), rows.upper.tolist()
    (['age'], [-inf, 10.0], [10.0, inf])
    """
    reading = read_band_labels(X, bands, band_column) if bounds is None else None
    bands = reading.bands if reading and bands is None else bands
    if (bands is None) == (bounds is None):
        raise ValueError(
            "Give either bands, such as Bands([0, 10, 20]), or bounds, such as ('low', 'high'); "
            f"got {'neither' if bands is None else 'both'}."
        )
    if bands is not None:
        features, codes = split_bands(X, bands, band_column, allow_missing=True)
        return BoundedRows(
            features, *bands.bounds(codes), codes, bands, bool(reading and reading.whole)
        )
    if not isinstance(bounds, tuple | list) or len(bounds) != 2 or bounds[0] == bounds[1]:
        raise ValueError(
            f"bounds must name two columns of X, such as ('low', 'high'); got {bounds!r}."
        )
    frame, ends = as_frame(X), []
    for name, open_end in zip(bounds, (-np.inf, np.inf), strict=True):
        if name not in frame.columns:
            raise ValueError(f"X has no column {name!r} of bounds.{suggest(name, frame.columns)}")
        end = as_floats(frame[name], f"The bounds in {name!r}")
        ends.append(np.where(np.isnan(end), open_end, end))
    lower, upper = ends
    wrong = (lower > upper) | (lower == np.inf) | (upper == -np.inf)
    if wrong.any():
        row = wrong.argmax()
        raise ValueError(
            f"No value lies between the bounds of row {frame.index[row]}: {bounds[0]!r} is "
            f"{lower[row]:.12g} and {bounds[1]!r} is {upper[row]:.12g}. Correct the row, or name "
            "the column of lower bounds first."
        )
    return BoundedRows(frame.drop(columns=list(bounds)), lower, upper, np.full(len(frame), np.nan))
