"""Checks of what every band estimator takes: features, band codes and exact values."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uncoarsen.bands.edges import Bands, as_floats
from uncoarsen.bands.labels.reading import LabelReading, read_labels
from uncoarsen.core.checks import suggest
from uncoarsen.core.encoding import as_frame
from uncoarsen.core.notices import notify


def read_band_labels(X: Any, bands: Bands | None, band_column: Any) -> LabelReading | None:
    """Read the column of bands if it holds labels, as `bands` if given; else return None."""
    frame = as_frame(X)
    if band_column not in frame.columns or pd.api.types.is_numeric_dtype(frame[band_column]):
        return None
    labels = pd.Series(frame[band_column].dropna().unique(), dtype=object)
    if pd.to_numeric(labels, errors="coerce").notna().all():
        return None
    reading = read_labels(labels, edges=bands)
    lowest, first = reading.bands.edges[:2]
    if bands is None and np.isinf(lowest) and 0 < first < np.inf:
        notify(
            f"The open band below {first:.12g} is taken to start at 0. If values can be negative, "
            "give bands=Bands.from_labels(labels)."
        )
        return read_labels(labels, lower=0)
    return reading


def split_bands(
    X: Any, bands: Bands, band_column: Any = "band", *, allow_missing: bool = False
) -> tuple[pd.DataFrame, NDArray[np.float64]]:
    """Separate the features of `X` from its checked band codes.

    Parameters
    ----------
    X : DataFrame
        Features, and a column of band codes or labels.
    bands : Bands
        The bands that the codes refer to.
    band_column : str, default="band"
        The name of that column.
    allow_missing : bool, default=False
        Whether a code may be NaN.

    Returns
    -------
    features : DataFrame
        `X` without the codes.
    codes : ndarray of float
        The codes.
    """
    if not isinstance(bands, Bands):
        raise ValueError(
            f"bands must be a Bands object, such as Bands([0, 10, 20]); got {bands!r}."
        )
    frame = as_frame(X)
    if band_column not in frame.columns:
        raise ValueError(
            f"X has no column {band_column!r} of band codes. Add it, or name it with band_column."
            + suggest(band_column, frame.columns)
        )
    reading, column = read_band_labels(frame, bands, band_column), frame[band_column]
    codes = reading.codes(column) if reading else bands.check_codes(column)
    if not allow_missing and np.isnan(codes).any():
        raise ValueError(
            f"The band code of row {frame.index[np.isnan(codes)][0]} is NaN. This model needs "
            "every row's band; IntervalRegressor and BandRecovery do not."
        )
    return frame.drop(columns=[band_column]), codes


def as_values(y: Any, n_rows: int) -> NDArray[np.float64]:
    """Return `y` as one float a row. None means that no row is exact."""
    if y is None:
        return np.full(n_rows, np.nan)
    values = as_floats(y, "y")
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.shape != (n_rows,):
        raise ValueError(
            f"y has shape {values.shape}, but X has {n_rows} rows. "
            "Give one value a row, with NaN where only the band is known."
        )
    if np.isinf(values).any():
        raise ValueError(
            f"y is infinity at position {np.isinf(values).argmax()}. Use NaN where only the band "
            "is known."
        )
    return values


def check_values(y: Any, codes: NDArray[np.float64], bands: Bands) -> NDArray[np.float64]:
    """Return `y` as floats, once each exact value is known to lie in its row's band.

    `y` is NaN where only the band is known; None means that no row is exact.
    """
    values = as_values(y, len(codes))
    exact = np.flatnonzero(~np.isnan(values))
    actual = bands.assign(values[exact])
    wrong = np.flatnonzero((actual != codes[exact]) & ~np.isnan(codes[exact]))
    if len(wrong):
        row, band = exact[wrong[0]], actual[wrong[0]]
        code = int(codes[row])
        raise ValueError(
            f"The value {values[row]:.12g} at position {row} lies in band {band}, "
            f"{bands.labels[band]}, but its code is {code}, {bands.labels[code]}. "
            "Correct one of them, or check the edges and which side is closed."
        )
    return values
