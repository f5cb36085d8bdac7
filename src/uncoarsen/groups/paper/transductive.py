"""The groups paper's method, which regresses on shares, and its baseline, which inverts them."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier
from sklearn.dummy import DummyRegressor

from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_choice
from uncoarsen.core.notices import notify
from uncoarsen.groups.inputs import GroupShares, check_shares
from uncoarsen.groups.paper.calibration import calibrated_targets
from uncoarsen.groups.paper.learners import make_encoder, make_regressor, model_scores
from uncoarsen.groups.paper.scaling import group_means, standardise
from uncoarsen.groups.paper.threshold import ThresholdClassifier, check_threshold

STRATEGIES = ("concrete", "abstraction")
TARGETS = ("scores", "labels")


class _ShareRegression(ThresholdClassifier):
    regressor: Any
    strategy: str
    regressor_params: Mapping[str, Any] | None
    standardise_targets: bool
    random_state: int | None

    targets: str = "scores"  # Only inverse calibration offers a choice

    def _calibration(self) -> tuple[str, float | str]:
        return "identity", "rows"

    def _score_link(self) -> str:
        """Name the link that turns the fitted score into a probability."""
        return "step" if self.targets == "labels" else self._calibration()[0]

    def _model(self) -> Any:
        check_choice(self.strategy, "strategy", STRATEGIES)
        labels = check_choice(self.targets, "targets", TARGETS) == "labels"
        return make_regressor(
            self.regressor, self.strategy, self.regressor_params, self.random_state, labels=labels
        )

    def _group_targets(self, known: GroupShares) -> tuple[Floats, NDArray[np.bool_]]:
        """Return each group's target, and which groups take part in the fit."""
        link, clip = self._calibration()
        targets = calibrated_targets(known, link, clip)
        if self.targets == "scores":
            return targets, np.ones(len(targets), bool)
        if link == "identity":
            raise ValueError(
                "targets='labels' takes the sign of the inverted share, and link='identity' "
                "is never negative. Use link='logit'."
            )
        labels = np.sign(targets.round(12))
        # A tied group has no label. If all are tied they stay, and give a score of 0 everywhere.
        return labels, (labels != 0) | (not labels.any())

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Fit to group shares.

        Parameters
        ----------
        X : DataFrame or array
            The features; text and missing values are fine.
        y : array-like
            The share of positives in each row's group, from 0 to 1.
        groups : array-like
            Each row's group: numbers or text.
        """
        check_threshold(self.threshold)
        model = self._model()
        encoder = make_encoder(self.regressor)
        features = encoder.fit_transform(X)
        known = check_shares(y, groups, len(features))
        targets, used = self._group_targets(known)
        if self.strategy == "concrete":
            inputs, targets, used = features, targets[known.codes], used[known.codes]
        else:
            inputs = group_means(features, known.codes)
        if not used.all():
            inputs, targets = inputs[used], targets[used]
        centre, spread = 0.0, 1.0
        if self.targets == "labels" and np.ptp(targets) == 0:
            notify(
                "No two groups get opposite labels, so every row gets the same prediction. "
                "Use targets='scores', which keeps the differences between the shares."
            )
            model = DummyRegressor()
        elif self.standardise_targets and not is_classifier(model):
            targets, centre, spread = standardise(targets)
        self.regressor_ = model.fit(inputs, targets)
        self._centre, self._spread = centre, spread
        self._finish(X, encoder, features, known.prevalence, self._score_link())
        return self

    def _scores(self, features: Floats) -> Floats:
        return np.asarray(self._centre + self._spread * model_scores(self.regressor_, features))


class TransductiveClassifier(_ShareRegression):
    """The groups paper's method (PT-GPC): regress on the shares, then apply a threshold.

    Parameters
    ----------
    regressor : {"svr", "tsk", "rbf"} or regressor, default="svr"
        Support vector regression, an L2-TSK fuzzy system, an RBF network, or any scikit-learn
        regressor, which gets encoded and standardised features. The time of ``"svr"`` grows with
        the square of the rows, so beyond some 20,000 prefer ``"rbf"``.
    strategy : {"concrete", "abstraction"}, default="concrete"
        Train on every row with its group's share, or on each group's mean row.
    threshold : float or "prevalence", default=0.5
        The probability from which a row is called positive. ``"prevalence"`` is the cut at which
        the training rows' predicted share of positives equals their known share.
    regressor_params : dict, optional
        Settings of the regressor, such as ``{"C": 3}``. `TunedGroupClassifier` chooses them.
    standardise_targets : bool, default=True
        Standardise the targets for the regressor. Shares can differ so little that support
        vector regression would otherwise ignore them.
    random_state : int or None, default=0
        The seed of the regressor, unless it has its own.

    Attributes
    ----------
    regressor_ : regressor
        The fitted regressor.
    threshold_ : float
        The threshold in force, as a probability.

    Examples
    --------
    >>> X = np.array([[0.0], [0.1], [0.2], [0.9], [0.3], [0.8], [1.0], [1.1]])
    >>> groups, shares = list("aaaabbbb"), [0.25] * 4 + [0.75] * 4
    >>> TransductiveClassifier().fit(X, shares, groups=groups).predict([[0.1], [1.0]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        regressor: Any = "svr",
        strategy: str = "concrete",
        threshold: float | str = 0.5,
        *,
        regressor_params: Mapping[str, Any] | None = None,
        standardise_targets: bool = True,
        random_state: int | None = 0,
    ) -> None:
        self.regressor = regressor
        self.strategy = strategy
        self.threshold = threshold
        self.regressor_params = regressor_params
        self.standardise_targets = standardise_targets
        self.random_state = random_state


class InverseCalibrationClassifier(_ShareRegression):
    """The groups paper's baseline: learn from the shares' logits, or from the logits' signs.

    Parameters
    ----------
    regressor, strategy, threshold, regressor_params, standardise_targets, random_state
        As in `TransductiveClassifier`.
    targets : {"scores", "labels"}, default="scores"
        ``"scores"`` regresses on the inverted shares. ``"labels"`` keeps only their signs and
        trains a conventional classifier, as the paper's §2.2 describes; a group whose target is
        exactly 0 is left out. ``"svr"`` then means a support vector classifier, any other regressor
        is fitted to -1 and 1, and `regressor` may also be a scikit-learn classifier.
    link : {"logit", "probit", "cloglog", "cauchit", "step", "identity"}, default="logit"
        The inverse calibration function. ``"step"`` gives each row its group's majority label,
        and ``"identity"`` gives `TransductiveClassifier`.
    clip : {"rows", "group"} or float, default="rows"
        How far shares are kept from 0 and 1, where the logit is infinite: by one over the number
        of rows, by half a member of each group, or by this number.

    Attributes
    ----------
    regressor_ : regressor
        The fitted regressor.
    threshold_ : float
        The threshold in force, as a probability.

    Examples
    --------
    >>> X = np.array([[0.0], [0.1], [0.2], [0.9], [0.3], [0.8], [1.0], [1.1]])
    >>> groups, shares = list("aaaabbbb"), [0.25] * 4 + [0.75] * 4
    >>> model = InverseCalibrationClassifier(strategy="abstraction").fit(X, shares, groups=groups)
    >>> model.predict([[0.1], [1.0]]).tolist()
    [0, 1]
    >>> InverseCalibrationClassifier(targets="labels").fit(X, shares, groups=groups).regressor_
    SVC(gamma=1.0, tol=0.01)
    """

    def __init__(
        self,
        regressor: Any = "svr",
        strategy: str = "concrete",
        threshold: float | str = 0.5,
        *,
        targets: str = "scores",
        link: str = "logit",
        clip: float | str = "rows",
        regressor_params: Mapping[str, Any] | None = None,
        standardise_targets: bool = True,
        random_state: int | None = 0,
    ) -> None:
        self.regressor = regressor
        self.strategy = strategy
        self.threshold = threshold
        self.targets = targets
        self.link = link
        self.clip = clip
        self.regressor_params = regressor_params
        self.standardise_targets = standardise_targets
        self.random_state = random_state

    def _calibration(self) -> tuple[str, float | str]:
        return self.link, self.clip
