"""The design matrices of the bands paper's four models, and least squares on them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import linalg, special

from uncoarsen.bands.edges import Bands
from uncoarsen.bands.normals import BandNormals, fit_band_normals, warn_about_bands
from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_choice

Codes = NDArray[np.int64]

MODELS = (1, 2, 3, 4)
READINGS = ("as_written", "band_aware", "sampled")


def decompose(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """Return U, s and V of ``matrix = U diag(s) Vᵀ``, without the directions that are zero."""
    try:
        u, s, vt = np.linalg.svd(matrix, full_matrices=False)
    except np.linalg.LinAlgError:
        # NumPy's fast routine now and then fails to converge where the classical one does not.
        u, s, vt = linalg.svd(matrix, full_matrices=False, lapack_driver="gesvd")
    keep = s > s[0] * max(matrix.shape) * np.finfo(float).eps
    return u[:, keep], s[keep], vt[keep].T


def least_squares(matrix: Floats, values: Floats) -> Floats:
    """Return the least-squares coefficients; of several equally good ones, the shortest.

    Examples
    --------
    >>> least_squares(np.ones((3, 2)), np.array([1.0, 2.0, 3.0])).round(6).tolist()
    [1.0, 1.0]
    """
    # Not statsmodels' OLS, whose cut-off for a zero singular value lets rounding error pass.
    u, s, v = decompose(matrix)
    return np.asarray(v @ (u.T @ values / s))


def _side_by_side(parts: list[Floats]) -> Floats:
    # On tall, narrow blocks this is several times quicker than np.column_stack.
    return np.vstack([part.T for part in parts]).T


def band_draws(normals: BandNormals, features: Floats, codes: Codes, seed: int) -> Floats:
    """Draw one value from the normal of each row's band, for the ``"sampled"`` reading."""
    # A hash stands in for a random stream, so that a row's draw does not depend on other rows.
    state = pd.util.hash_array(codes.astype(np.uint64) + np.uint64(seed << 20))
    for column in features.T:
        state = pd.util.hash_array(state ^ (column + 0.0).view(np.uint64))
    noise = special.ndtri(((state >> np.uint64(12)) + 0.5) / 2.0**52)
    return np.asarray(normals.means[codes] + normals.sds[codes] * noise)


class LatentDesign:
    """One model's columns, learnt from the exact rows of an encoded table.

    Parameters
    ----------
    bands : Bands
        The bands.
    features, codes, values : ndarray
        The exact rows: encoded features, band codes and values.
    model, reading
        As in `LatentDensityRegressor`.
    scale : {"minmax", "standard", None}, default="minmax"
        The regression's target is ``(values - offset) / unit``, and the densities are in those
        units. ``"standard"`` also gives every density column the same peak.
    seed : int, default=0
        The seed of the ``"sampled"`` reading.
    normals, draws : optional
        The normals of `values` and the rows' `band_draws`, where several designs share them.

    Attributes
    ----------
    normals : BandNormals
        Each band's normal, in the units of `values`.
    offset, unit : float
        The scaling of the target.
    training, values, target : ndarray
        The exact rows' design matrix, values and scaled values.
    """

    def __init__(
        self,
        bands: Bands,
        features: Floats,
        codes: Codes,
        values: Floats,
        *,
        model: int,
        reading: str = "as_written",
        scale: str | None = "minmax",
        seed: int = 0,
        normals: BandNormals | None = None,
        draws: Floats | None = None,
    ) -> None:
        check_choice(model, "model", MODELS)
        self._reading = check_choice(reading, "reading", READINGS)
        if len(values) == 0:
            raise ValueError(
                "y holds no exact value, and the paper's models learn from exact rows alone. "
                "Give some, or use IntervalRegressor or BandRecovery."
            )
        self._bands, self._seed, self._level_peaks = bands, seed, scale == "standard"
        self._indicators, self._densities = model in (3, 4), model in (2, 4)
        self._reads_band = self._indicators or (self._densities and reading != "as_written")
        self.normals = normals or fit_band_normals(bands, values)
        self._has_density = self.normals.counts > 0
        if self._indicators:
            # One or two values all lie equally far from their mean. Their density then repeats
            # the band's indicator, and least squares would tell the two apart by the far tails.
            self._has_density = (self.normals.counts > 2) & ~self.normals.flat
        self.offset, self.unit = 0.0, 1.0
        if scale is not None:
            standard = scale == "standard"
            self.offset = float(values.mean() if standard else values.min())
            spread = values.std() if standard else np.ptp(values)
            self.unit = float(spread if np.ptp(values) > 0 else self.normals.sds[codes[0]])
        self.values, self.target = values, (values - self.offset) / self.unit
        if self._densities and reading != "sampled":
            self._guess = least_squares(self._first_stage(features, codes), self.target)
        at = {"as_written": values, "sampled": draws}.get(reading)
        self.training = self.matrix(features, codes, at)

    def warn(self) -> None:
        """Warn about each fallback that this model uses."""
        empty = self.normals.counts == 0
        if self._reads_band or self._densities:
            fallback = "The midpoint stands in." if self._reads_band else "Its density is left out."
            warn_about_bands(self._bands, empty, "no exact value", fallback)
        if self._densities and self._indicators:
            warn_about_bands(
                self._bands,
                ~self._has_density & ~empty,
                "only one distinct exact value, or only two exact rows,",
                "Its density would repeat its indicator, so it is left out.",
            )
        elif self._densities:
            warn_about_bands(
                self._bands,
                self.normals.flat & ~empty,
                "only one distinct exact value",
                "The band's width over √12 stands in for its standard deviation.",
            )

    def _one_hot(self, codes: Codes) -> Floats:
        return np.asarray(codes == np.arange(self._bands.n_bands)[:, None], dtype=float).T

    def _first_stage(self, features: Floats, codes: Codes) -> Floats:
        known = [self._one_hot(codes)] if self._reading == "band_aware" else []
        return _side_by_side([np.ones(len(features)), features, *known])

    def _density_columns(self, features: Floats, codes: Codes, values: Floats | None) -> Floats:
        normals, used = self.normals, self._has_density
        if not used.any():
            return np.zeros((len(features), len(used)))
        if self._reading == "sampled":
            draws = band_draws(normals, features, codes, self._seed) if values is None else values
            logs = normals.log_densities(draws)
            return np.asarray(special.softmax(np.where(used, logs, -np.inf), axis=1))
        if values is None:
            values = self.offset + self.unit * (self._first_stage(features, codes) @ self._guess)
        factor = normals.counts * normals.sds if self._level_peaks else self.unit
        return normals.features(values) * factor * used

    def matrix(self, features: Floats, codes: Codes, values: Floats | None = None) -> Floats:
        """Return the design matrix of any rows. Any `values` say where to take the densities."""
        parts = [np.ones(len(features)), features]
        if self._indicators:
            parts.append(self._one_hot(codes))
        if self._densities:
            parts.append(self._density_columns(features, codes, values))
        return _side_by_side(parts)

    def names(self, features: Any) -> list[str]:
        """Return the name of each column, given the names of the encoded features."""
        kinds = ["band"] * self._indicators + ["density"] * self._densities
        added = [f"{kind} {k}" for kind in kinds for k in range(self._bands.n_bands)]
        return ["intercept", *features, *added]

    def estimates(self, scaled: Floats, codes: Codes) -> Floats:
        """Turn a regression's output into values, with the midpoint for a band never seen."""
        unseen = (self.normals.counts[codes] == 0) & self._reads_band
        return np.where(unseen, self.normals.means[codes], self.offset + self.unit * scaled)
