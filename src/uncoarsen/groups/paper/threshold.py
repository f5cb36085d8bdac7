"""From a regressor's score to a label."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_choice, check_fraction
from uncoarsen.core.estimators import FrameInputMixin, record_features
from uncoarsen.groups.paper.calibration import LINKS


def check_threshold(threshold: Any) -> float | str:
    """Return `threshold` if it is a probability or ``"prevalence"``."""
    if isinstance(threshold, str):
        return check_choice(threshold, "A threshold that is not a number", ("prevalence",))
    return check_fraction(threshold, "threshold")


def prevalence_cut(scores: Floats, prevalence: float) -> Floats:
    """Return the cut that the share `prevalence` of the scores reach, along the last axis.

    Equal scores cannot be parted, so the nearest share that can be had is used.
    """
    ranked = np.sort(scores, axis=-1)
    n = ranked.shape[-1]
    padded = np.concatenate([ranked[..., :1] - 2, ranked, ranked[..., -1:] + 2], axis=-1)
    below, above = padded[..., :-1], padded[..., 1:]
    miss = np.abs(np.arange(n + 1) - n * (1 - prevalence))
    best = np.where(above - below > 1e-12, miss, np.inf).argmin(axis=-1)[..., None]
    return np.asarray(np.take_along_axis((below + above) / 2, best, axis=-1)[..., 0])


class ShareClassifier(FrameInputMixin, ClassifierMixin, BaseEstimator):
    """Tells scikit-learn that a classifier has two classes, and needs ``groups`` to be fitted."""

    __metadata_request__fit = {"groups": True}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class ThresholdClassifier(ShareClassifier):
    """What the classifiers share once they have a score and a calibration function."""

    threshold: float | str

    def _scores(self, features: Floats) -> Floats:
        raise NotImplementedError

    def _finish(self, X: Any, encoder: Any, features: Floats, prevalence: float, link: str) -> None:
        record_features(self, X)
        self.encoder_, self._link = encoder, link
        if self.threshold == "prevalence":
            self._cut = float(prevalence_cut(self._scores(features), prevalence))
            self.threshold_ = float(LINKS[link].to_probability(self._cut))
        else:
            self.threshold_ = float(self.threshold)
            self._cut = float(LINKS[link].to_score(self.threshold_))
        self.classes_ = np.array([0, 1])

    def predict_score(self, X: Any) -> Floats:
        """Return the regressor's own output f(x) for each row."""
        check_is_fitted(self, "classes_")
        features = self.encoder_.transform(X)
        return self._scores(features) if len(features) else np.empty(0)

    def decision_function(self, X: Any) -> Floats:
        """Return how far each row's score lies above the threshold."""
        return self.predict_score(X) - self._cut

    def predict_proba(self, X: Any) -> Floats:
        """Return each row's estimated probability of 0 and of 1.

        These estimate the share in a row's group. They are not calibrated for the row itself.
        """
        scores = self.predict_score(X)
        positive = LINKS[self._link].to_probability(scores)
        return np.column_stack([1 - positive, positive])

    def predict(self, X: Any) -> NDArray[np.int64]:
        """Return 1 for each row whose probability reaches the threshold, and 0 for the others."""
        return (self.decision_function(X) >= 0).astype(np.int64)
