"""Regressions that score every row, and no training row by its own value.

The training rows come first, and `target` is as long as they are many.
"""

import numpy as np
from sklearn.linear_model import RidgeCV

from uncoarsen.risk.public import MANY_LEVELS, Public

_PENALTIES = np.logspace(-2, 4, 7)
_LEVEL_PENALTIES = np.array([0.05, 0.15, 0.4, 1, 3, 10])[:, None]
_WORTH_LEVELS = 0.97  # a column's means must cut the squared error to this share


def ridge(design: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Predict every row, leaving each training row out of its own prediction."""
    model = RidgeCV(_PENALTIES, scoring=_closeness, store_cv_results=True, gcv_mode="svd")
    predictions = model.fit(design[: len(target)], target).predict(design)
    predictions[: len(target)] = model.cv_results_[:, np.argmin(abs(_PENALTIES - model.alpha_))]
    return predictions


def _closeness(model: RidgeCV, X: np.ndarray, y: np.ndarray) -> float:
    return -float(np.mean((model.predict(X) - y) ** 2))


def telling_level(public: Public, residuals: np.ndarray) -> np.ndarray | None:
    """Return the many-levelled column whose means best foretell `residuals`, if any does."""
    best, record = None, _WORTH_LEVELS * np.mean(residuals**2)
    for level in public.levels:
        column = level[: len(residuals)]
        sizes = np.bincount(column)
        if np.count_nonzero(sizes) > MANY_LEVELS:
            others = np.bincount(column, residuals)[column] - residuals
            misses = residuals - others / (sizes[column] - 1 + _LEVEL_PENALTIES)
            if (error := np.mean(misses**2, axis=1).min()) < record:
                best, record = level, error
    return best
