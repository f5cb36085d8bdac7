"""Choose a group classifier's settings without seeing any label."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_choice, check_integer
from uncoarsen.core.estimators import record_features
from uncoarsen.core.notices import collected_notices
from uncoarsen.groups.inputs import check_shares
from uncoarsen.groups.paper.learners import make_encoder
from uncoarsen.groups.paper.mean_kernel import GroupMeanKernelClassifier
from uncoarsen.groups.paper.scaling import check_positive
from uncoarsen.groups.paper.threshold import ShareClassifier, check_threshold
from uncoarsen.groups.paper.transductive import TransductiveClassifier, _ShareRegression
from uncoarsen.groups.tuning.paths import Points
from uncoarsen.groups.tuning.search import Search
from uncoarsen.groups.tuning.validation import GroupFolds


def _check_settings(estimator: Any, grid: str | Mapping[str, Sequence[Any]]) -> None:
    """Check here what the fast paths take on trust."""
    check_threshold(estimator.threshold)
    if isinstance(estimator, GroupMeanKernelClassifier):
        settings = {name: getattr(estimator, name) for name in ("gamma", "C", "epsilon")}
    else:
        settings = estimator._model().get_params()
    candidates = {name: (value,) for name, value in settings.items()}
    for name, axis in Search.axes(estimator, grid).items():
        candidates[check_choice(name, "A parameter of the grid", tuple(settings))] = axis.values
    if not isinstance(getattr(estimator, "regressor", ""), str):
        return
    for name, values in candidates.items():
        for value in values:
            if name in ("n_rules", "n_centres"):
                check_integer(value, name)
            elif name in ("gamma", "C", "penalty", "width", "epsilon", "tol") and (
                name != "gamma" or value not in ("scale", "auto") or "kernel" not in settings
            ):
                check_positive(value, name, allow_zero=name == "epsilon")


class TunedGroupClassifier(ShareClassifier):
    """Tune a group classifier by cross-validation on whole groups and their shares.

    Each fold holds out some groups and predicts their members. The best setting is the one whose
    predictions come closest to those groups' shares, in mean squared error weighted by size. The
    scaling and the named regressors' centres use the features of all rows, and no held-out share.

    Parameters
    ----------
    estimator : classifier, optional
        A `TransductiveClassifier` (the default), `InverseCalibrationClassifier` or
        `GroupMeanKernelClassifier`.
    grid : {"wide", "small"} or dict, default="wide"
        ``"wide"`` tries a block of at least twelve settings, then steps outward for as long as a
        neighbour of the best setting is better. ``"small"`` tries two to four. A dict gives the
        values of the regressor's parameters, and all their combinations are tried.
    criterion : {"predicted share", "mean probability"}, default="predicted share"
        What is compared with a held-out group's share: the share of its members called positive,
        or their mean probability.
    n_folds : int, default=5
        The number of folds, or the number of groups if that is smaller.
    random_state : int or None, default=0
        The seed that deals groups into folds.

    Attributes
    ----------
    best_estimator_ : classifier
        The estimator with the best setting, fitted on all groups.
    best_params_ : dict
        That setting.
    best_error_ : float
        Its held-out error.
    cv_results_ : DataFrame
        Every setting tried, with its held-out ``error``.

    Examples
    --------
    >>> from uncoarsen.datasets.moons import two_moons
    >>> from uncoarsen.groups.grouping import group_shares, random_groups
    >>> X, labels = two_moons(300, random_state=0)
    >>> groups = random_groups(300, 60, random_state=0)
    >>> model = TunedGroupClassifier().fit(X, group_shares(labels, groups), groups=groups)
    >>> sorted(model.best_params_), bool(model.score(X, labels) > 0.8)
    (['C', 'gamma'], True)
    """

    def __init__(
        self,
        estimator: Any = None,
        grid: str | Mapping[str, Sequence[Any]] = "wide",
        *,
        criterion: str = "predicted share",
        n_folds: int = 5,
        random_state: int | None = 0,
    ) -> None:
        self.estimator = estimator
        self.grid = grid
        self.criterion = criterion
        self.n_folds = n_folds
        self.random_state = random_state

    @collected_notices(pass_on=True)  # The search and the last fit may give the same notice
    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Tune and fit on `y`, the share of positives in each row's group, given `groups`."""
        if not isinstance(self.estimator, _ShareRegression | GroupMeanKernelClassifier | None):
            raise ValueError(
                "estimator must be a TransductiveClassifier, an InverseCalibrationClassifier or a "
                f"GroupMeanKernelClassifier; got {self.estimator!r}."
            )
        estimator = TransductiveClassifier() if self.estimator is None else clone(self.estimator)
        n_folds = check_integer(self.n_folds, "n_folds", minimum=2)
        _check_settings(estimator, self.grid)
        features = make_encoder(getattr(estimator, "regressor", "svr")).fit_transform(X)
        known = check_shares(y, groups, len(features))
        points = Points(features, features, getattr(estimator, "random_state", None))
        search = Search(points, GroupFolds.deal(known, n_folds, self.random_state))
        trials = search.tune(estimator, self.grid, self.criterion)
        best = trials.settings[trials.best]
        if isinstance(estimator, GroupMeanKernelClassifier):
            estimator.set_params(**best)
        else:
            estimator.set_params(regressor_params={**(estimator.regressor_params or {}), **best})
        self.best_estimator_ = estimator.fit(X, y, groups=groups)
        self.best_params_ = best
        self.best_error_ = float(trials.errors[self.criterion][trials.best])
        self.cv_results_ = pd.DataFrame(trials.settings).assign(error=trials.errors[self.criterion])
        self.classes_ = estimator.classes_
        record_features(self, X)
        return self

    def decision_function(self, X: Any) -> Floats:
        """Return how far each row's score lies above the threshold."""
        check_is_fitted(self)
        return np.asarray(self.best_estimator_.decision_function(X))

    def predict_proba(self, X: Any) -> Floats:
        """Return each row's estimated probability of 0 and of 1."""
        check_is_fitted(self)
        return np.asarray(self.best_estimator_.predict_proba(X))

    def predict(self, X: Any) -> NDArray[np.int64]:
        """Return each row's label, 0 or 1."""
        check_is_fitted(self)
        return np.asarray(self.best_estimator_.predict(X))
