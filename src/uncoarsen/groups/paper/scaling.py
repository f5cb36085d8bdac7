"""Inputs and scales that the groups paper's regressors share."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from uncoarsen.core.arrays import Floats
from uncoarsen.core.encoding import FeatureEncoder
from uncoarsen.core.estimators import FrameInputMixin, record_features


class SpreadEncoder(FeatureEncoder, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Encode features so that the rows' mean squared distance from their centre is 1.

    A kernel width or a penalty then means the same for two features as for thirty.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the encoding of `X`, then its centre and spread; `y` is ignored."""
        features = super().fit(X).transform(X)
        if features.shape[1] == 0:
            raise ValueError(
                f"X has no columns: 0 feature(s) (shape={features.shape}) while a minimum of 1 is "
                "required. Pass at least one feature."
            )
        self.offset_ = self.offset_ + features.mean(axis=0) * self.scale_
        self.scale_ = self.scale_ * (np.sqrt(features.var(axis=0).sum()) or 1.0)
        return self


def standardise(values: Floats) -> tuple[Floats, float, float]:
    """Return `values` standardised, with their mean and standard deviation.

    Constant values become exact zeros, so that rounding noise is not blown up into signal.
    """
    if np.ptp(values) <= 1e-12 * np.abs(values).max():
        return np.zeros(len(values)), float(values[0]), 1.0
    centre, spread = float(values.mean()), float(values.std())
    return (values - centre) / spread, centre, spread


def group_means(values: Floats, codes: NDArray[np.intp]) -> Floats:
    """Return the mean row of `values` in each group, for groups coded 0, 1, 2 and so on."""
    sizes = np.bincount(codes)
    sums = np.add.reduceat(values[np.argsort(codes, kind="stable")], np.cumsum(sizes) - sizes)
    return np.asarray((sums.T / sizes).T)


def check_positive(value: Any, name: str, *, allow_zero: bool = False) -> float:
    """Return `value` as a float if it is finite and above zero."""
    real = isinstance(value, Real) and not isinstance(value, bool) and np.isfinite(float(value))
    if not real or value < 0 or (value == 0 and not allow_zero):
        bound = "zero or more" if allow_zero else "above zero"
        raise ValueError(f"{name} must be a number {bound}; got {value!r}.")
    return float(value)


class EncodedRegressor(FrameInputMixin, RegressorMixin, BaseEstimator):
    """A regressor that takes text and missing values, and encodes them itself."""

    scale: bool

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags

    def _inputs(self, X: Any, y: Any) -> tuple[Floats, Floats]:
        """Check `X` and `y`, and learn how the features are encoded."""
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        self.encoder_ = (SpreadEncoder() if self.scale else FeatureEncoder(scale=None)).fit(X)
        record_features(self, X)
        features = self.encoder_.transform(X)
        values = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")
        targets = column_or_1d(values, warn=True)
        if len(targets) != len(features):
            raise ValueError(f"y has {len(targets)} values, but X has {len(features)} rows.")
        return features, targets

    def _features(self, X: Any) -> Floats:
        check_is_fitted(self, "coef_")
        return self.encoder_.transform(X)


def spread_out(features: Floats, count: int, random_state: Any) -> Floats:
    """Pick up to `count` distinct rows that lie far apart, by the k-means++ rule."""
    rng = np.random.default_rng(random_state)
    chosen = [int(rng.integers(len(features)))]
    nearest = np.full(len(features), np.inf)
    while len(chosen) < count:
        gaps = features - features[chosen[-1]]
        np.minimum(nearest, np.einsum("ij,ij->i", gaps, gaps), out=nearest)
        total = np.cumsum(nearest)
        if total[-1] == 0:
            break
        chosen.append(int(np.searchsorted(total, rng.random() * total[-1], side="right")))
    return features[chosen]
