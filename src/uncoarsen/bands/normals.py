"""One normal distribution a band, fitted to the band's exact values."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uncoarsen.bands.edges import Bands, as_floats
from uncoarsen.core.arrays import Floats
from uncoarsen.core.notices import notify


def stand_in_edges(bands: Bands, values: Floats) -> Floats:
    """Return finite edges for rules that need a band's width or midpoint.

    An open band is taken to be as wide as its neighbour. Where that is open too, the width is
    twice the standard deviation of the exact `values`, or 1 if they do not vary.
    """
    edges = bands.edges
    finite = edges[np.isfinite(edges)]
    spare = 2 * values.std() if len(values) and np.ptp(values) > 0 else 1.0
    if len(finite) == 0:
        if len(values) == 0:
            raise ValueError(f"{bands!r} has no finite edge and y no exact value. Give either.")
        return np.asarray(values.mean() + spare * np.array([-0.5, 0.5]))
    widths = np.diff(finite) if len(finite) > 1 else [spare]
    return np.clip(edges, finite[0] - widths[0], finite[-1] + widths[-1])


def warn_about_bands(bands: Bands, which: NDArray[np.bool_], problem: str, fallback: str) -> None:
    """Warn once about the bands marked in `which`, if there are any."""
    if which.any():
        names = "; ".join(f"band {k}, {bands.labels[k]}" for k in np.flatnonzero(which))
        notify(f"There is {problem} in {names}. {fallback} Add exact rows, or merge bands.")


@dataclass(frozen=True)
class BandNormals:
    """The normal distribution of each band.

    Attributes
    ----------
    means, sds : ndarray
        Each band's mean and standard deviation.
    counts : ndarray of int
        Each band's number of exact values.
    flat : ndarray of bool
        Which bands have fewer than two different values, and so a stand-in for their spread.
    """

    means: Floats
    sds: Floats
    counts: NDArray[np.int64]
    flat: NDArray[np.bool_]

    def log_densities(self, values: ArrayLike) -> Floats:
        """Return the log density of each value (rows) under each band's normal (columns)."""
        # NumPy is several times quicker with the long axis innermost.
        z = ((np.asarray(values, dtype=float) - self.means[:, None]) / self.sds[:, None]).T
        return np.asarray(-0.5 * z**2 - np.log(self.sds * np.sqrt(2 * np.pi)))

    def features(self, values: ArrayLike) -> Floats:
        """Return the paper's matrix P: each density over its band's count, or 0 without one."""
        weights = (self.counts > 0) / np.maximum(self.counts, 1)
        return np.asarray(np.exp(self.log_densities(values)) * weights)


def fit_band_normals(bands: Bands, values: ArrayLike) -> BandNormals:
    """Fit a normal to each band's values by maximum likelihood.

    A band with one value, or only identical ones, takes the standard deviation of a uniform
    distribution on the band, its width over √12. A band with none also takes its midpoint as
    the mean. `stand_in_edges` gives open bands a width.

    Parameters
    ----------
    bands : Bands
        The bands.
    values : array-like
        The exact values. Missing ones are passed over.

    Examples
    --------
    >>> normals = fit_band_normals(Bands([0, 10, 20]), [2, 4, 11, 19])
    >>> normals.means.tolist(), normals.sds.tolist()
    ([3.0, 15.0], [1.0, 4.0])
    """
    exact = as_floats(values, "values")
    exact = exact[~np.isnan(exact)]
    codes, edges = bands.assign(exact), stand_in_edges(bands, exact)
    counts = np.bincount(codes, minlength=bands.n_bands)
    divisor = np.maximum(counts, 1)
    means = np.bincount(codes, exact, bands.n_bands) / divisor
    sds = np.sqrt(np.bincount(codes, (exact - means[codes]) ** 2, bands.n_bands) / divisor)
    # Identical values can leave a spread of rounding error.
    flat = sds <= 1e-11 * np.abs(means)
    return BandNormals(
        means=np.where(counts > 0, means, (edges[:-1] + edges[1:]) / 2),
        sds=np.where(flat, np.diff(edges) / np.sqrt(12), sds),
        counts=counts,
        flat=flat,
    )
