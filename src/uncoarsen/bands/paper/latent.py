"""The bands paper's four regression models."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from uncoarsen.bands.baselines import ExactRowsScoreMixin
from uncoarsen.bands.edges import Bands
from uncoarsen.bands.inputs import check_values, split_bands
from uncoarsen.bands.paper.design import Codes, LatentDesign, least_squares
from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_choice
from uncoarsen.core.encoding import FeatureEncoder
from uncoarsen.core.estimators import FrameInputMixin, record_features, seeded_clone


class BaseLatentRegressor(FrameInputMixin, ExactRowsScoreMixin, BaseEstimator):
    """What the least-squares and the Bayesian models share: the way from X to a design matrix."""

    bands: Bands
    model: int
    reading: str
    scale: bool
    band_column: Any
    random_state: Any

    def _learn_design(
        self, X: Any, y: Any, scaling: str
    ) -> tuple[FeatureEncoder, LatentDesign, int]:
        scale = scaling if check_choice(self.scale, "scale", (True, False)) else None
        features, codes = split_bands(X, self.bands, self.band_column)
        values = check_values(y, codes, self.bands)
        exact = ~np.isnan(values)
        encoder = FeatureEncoder(scale).fit(features)
        seed = int(np.random.default_rng(self.random_state).integers(2**31))
        design = LatentDesign(
            self.bands,
            encoder.transform(features[exact]),
            codes[exact].astype(np.int64),
            values[exact],
            model=self.model,
            reading=self.reading,
            scale=scale,
            seed=seed,
        )
        design.warn()
        return encoder, design, seed

    def _keep_design(self, X: Any, encoder: FeatureEncoder, design: LatentDesign) -> None:
        # Called once the fit has succeeded, so that a failed one leaves nothing half set.
        self._encoder, self._design = encoder, design
        record_features(self, X)
        self.band_means_, self.band_sds_ = design.normals.means, design.normals.sds
        self.band_counts_ = design.normals.counts
        self.design_names_ = design.names(encoder.get_feature_names_out())

    def _rows(self, X: Any) -> tuple[Floats, Codes]:
        check_is_fitted(self)
        features, numbers = split_bands(X, self.bands, self.band_column)
        codes = numbers.astype(np.int64)
        return self._design.matrix(self._encoder.transform(features), codes), codes

    def design_matrix(self, X: Any) -> pd.DataFrame:
        """Return the columns from which the rows of `X` are predicted, with their names."""
        matrix, _ = self._rows(X)
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(matrix, index=index, columns=self.design_names_)


class LatentDensityRegressor(BaseLatentRegressor):
    """Recover values from bands by the method of Stroka and Heumann (2024).

    Each band gets a normal distribution, fitted to its exact values. A row's densities under
    those normals, the matrix P, join its features in a regression on the exact rows.

    Parameters
    ----------
    bands : Bands
        The bands.
    model : {1, 2, 3, 4}, default=2
        The regression's columns. Model 1 has the features, 2 adds P, 3 adds one indicator a band
        instead, and 4 adds both.
    reading : {"as_written", "band_aware", "sampled"}, default="as_written"
        Where the densities are taken. ``"as_written"``: at the true value in training, and at a
        linear guess from the features in prediction. ``"band_aware"``: always at a linear guess
        from the features and the band. ``"sampled"``: always at a random draw from the normal of
        the row's band, with each row of P scaled to sum to 1. Equal rows get equal draws.
    regressor : scikit-learn regressor, optional
        Replaces least squares in the final regression, and sees y in its own
        units. The linear guess stays.
    scale : bool, default=True
        Scale the features and the exact values to run from 0 to 1. With least squares this
        matters only where several fits are equally good, and the shortest is taken.
    band_column : str, default="band"
        The column of X that holds the band codes.
    random_state : int, optional
        The seed of the ``"sampled"`` reading, and of a `regressor` that has none of its own.

    Attributes
    ----------
    band_means_, band_sds_, band_counts_ : ndarray
        Each band's normal, and its number of exact rows.
    design_names_ : list of str
        The regression's columns.
    coef_ : ndarray or None
        Their least-squares coefficients, for the scaled values; None with a `regressor`.
    regressor_ : estimator or None
        The fitted copy of `regressor`.
    fitted_values_ : ndarray
        The in-sample fit of the exact rows. As written, it uses their true values, so it looks
        better than any prediction.

    Warns
    -----
    UncoarsenWarning
        If a band has one exact value, or only identical ones: its standard deviation is then its
        width over √12. If it has none: its density is left out, and a model that reads the band
        predicts its midpoint. An open band counts as being as wide as its neighbour. Model 4
        leaves out the density of a band with under three exact rows, or only identical ones,
        since it would repeat the band's indicator.

    Examples
    --------
    >>> bands = Bands([0, 10, 20])
    >>> X = pd.DataFrame({"age": [1, 2, 3, 6, 7, 8], "band": [0, 0, 0, 1, 1, 1]})
    >>> y = [2, None, 6, 12, None, 16]
    >>> LatentDensityRegressor(bands, model=3).fit(X, y).predict(X).round(1).tolist()
    [2.0, 4.0, 6.0, 12.0, 14.0, 16.0]
    """

    def __init__(
        self,
        bands: Bands,
        model: int = 2,
        reading: str = "as_written",
        regressor: Any = None,
        *,
        scale: bool = True,
        band_column: Any = "band",
        random_state: Any = None,
    ) -> None:
        self.bands = bands
        self.model = model
        self.reading = reading
        self.regressor = regressor
        self.scale = scale
        self.band_column = band_column
        self.random_state = random_state

    def _fresh_regressor(self, seed: int) -> Any:
        if isinstance(self.regressor, type) or not hasattr(self.regressor, "predict"):
            raise ValueError(
                "regressor must be None or a scikit-learn regressor, such as Ridge(); "
                f"got {self.regressor!r}."
            )
        return seeded_clone(self.regressor, seed)

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the model to the exact rows. `y` is NaN where only the band is known."""
        encoder, design, seed = self._learn_design(X, y, "minmax")
        if self.regressor is None:
            coef = least_squares(design.training, design.target)
            self.coef_: Floats | None = coef
            self.regressor_ = None
            self.fitted_values_ = design.offset + design.unit * (design.training @ coef)
        else:
            fitted = self._fresh_regressor(seed).fit(design.training, design.values)
            self.coef_, self.regressor_ = None, fitted
            self.fitted_values_ = np.ravel(fitted.predict(design.training))
        self._keep_design(X, encoder, design)
        return self

    def predict(self, X: Any) -> Floats:
        """Return each row's estimate. As in the paper, it may lie outside the row's band."""
        matrix, codes = self._rows(X)
        design = self._design
        if self.regressor_ is None:
            return design.estimates(matrix @ np.asarray(self.coef_), codes)
        values = np.ravel(self.regressor_.predict(matrix))
        return design.estimates((values - design.offset) / design.unit, codes)
