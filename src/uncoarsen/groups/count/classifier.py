"""A classifier that learns from the likelihood of each group's counts."""

import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from uncoarsen.core.arguments import option
from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_choice
from uncoarsen.core.encoding import as_frame
from uncoarsen.core.estimators import FrameInputMixin, record_features
from uncoarsen.core.notices import notify
from uncoarsen.core.threads import one_thread_if_small
from uncoarsen.groups.count.average import mirror_probability, probabilities
from uncoarsen.groups.count.context import features_differ
from uncoarsen.groups.count.counted import Counted
from uncoarsen.groups.count.features import Standardiser
from uncoarsen.groups.count.hedge import Hedge
from uncoarsen.groups.count.likelihood import Indices, member_probabilities
from uncoarsen.groups.count.release import read_release
from uncoarsen.groups.count.search import search_models
from uncoarsen.groups.count.several import class_probabilities, contrasts

#: A fit warns when `mirror_probability_` is above this.
MIRROR_WARNING = 0.1
#: It also warns when `trust_` is below this. In real places, features then add little to a share.
TRUST_WARNING = 0.6
_FAMILIES = ["constant", "linear", "clusters", "kernel", "terms", "prior"]


class CountLikelihoodClassifier(FrameInputMixin, ClassifierMixin, BaseEstimator):
    """Learn individual labels from group shares, by the likelihood of each group's count.

    If each row is positive with a probability that depends on its features, a group's count is
    Poisson-binomial. The classifier fits many Bayesian logistic models under that likelihood, with
    straight and curved boundaries, and averages them by their evidence. So the shares alone choose
    the complexity. The likelihood is exact for groups of up to 16 rows or of one class, and normal
    for the rest. With three or more classes the models are softmax models, and the likelihood is a
    saddlepoint approximation.

    Parameters
    ----------
    boundary : {"auto", "linear"}, default="auto"
        With "linear", only straight boundaries are candidates.
    group_effects : bool, default=True
        Whether groups may differ in ways that their members' features miss. Switch it off only if
        you know that the groups were formed at random or from the features.
    hedge : bool, default=True
        Whether to flatten the probabilities where such differences may go with the features, as
        far as real places have called for. Switch it off if you know that they are unrelated.
    random_state : int, RandomState or None, default=None
        Chooses the rows from which the curved features are built.

    Attributes
    ----------
    member_proba_ : ndarray, shape (n,) or (n, K)
        Each training row's probability of being positive, given its features and its group's count.
        It sums to the count in each group. A count is share × size, to the nearest whole number.
        If the shares had one column a class, so has this.
    mirror_probability_ : float
        The posterior probability that the classes lie the other way round. Near 0.5, the shares
        cannot tell the classes from their mirror image. With several classes, it is that of the
        class most in doubt.
    family_weights_ : Series
        The posterior weight of each kind of model: "constant", "linear", "clusters" (a boundary
        through the gaps in the data), "kernel" (a smooth curve), "terms" (a few products and steps)
        and "prior".
    group_effect_ : float
        The estimated standard deviation of shifts in whole groups' logits that the features do not
        explain. It is 0 if the counts show no sign of them.
    trust_ : float
        The fraction of the features' apparent effect that is credited to individuals. It is below 1
        where groups differ both in their features and in ways that those miss.
    classes_ : ndarray
        ``[0, 1]``, or the names of the columns of shares.

    Warns
    -----
    UncoarsenWarning
        If `mirror_probability_` is above 0.1, `trust_` is below 0.6, or a share is not a whole
        number of rows.

    Notes
    -----
    The features must mean the same in every group. Where groups differ for unseen reasons that go
    with their features, counts alone cannot say which deserves the credit: the ecological fallacy.
    The model then hedges, and a few `known` labels settle it. With few groups, it leans on the
    assumption that classes follow the data's clusters.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, labels = make_moons(400, noise=0.1, random_state=0)
    >>> groups = np.arange(400) % 20
    >>> shares = pd.Series(labels).groupby(groups).transform("mean")
    >>> model = CountLikelihoodClassifier(random_state=0).fit(X, shares, groups=groups)
    >>> model.score(X, labels) > 0.95
    True
    >>> round(model.member_proba_[groups == 0].sum()) == int(labels[groups == 0].sum())
    True
    """

    # With metadata routing on, a Pipeline passes these without being asked.
    __metadata_request__fit = {"groups": True, "known": True}

    def __init__(
        self,
        boundary: str = "auto",
        *,
        group_effects: bool = True,
        hedge: bool = True,
        random_state: Any = None,
    ) -> None:
        self.boundary = boundary
        self.group_effects = group_effects
        self.hedge = hedge
        self.random_state = random_state

    @one_thread_if_small
    def fit(
        self, X: Any, y: Any, groups: Any = None, *, known: Any = None, prior: Any = None
    ) -> Self:
        """Learn from the shares.

        Parameters
        ----------
        X : DataFrame or array-like, shape (n, d)
            Features: numbers on any scale or text, with missing values or without.
        y : array-like of shape (n,), or DataFrame of shape (n, K)
            The share of positives in each row's group. For named or several classes, a table with
            one column of shares a class, whose rows sum to one.
        groups : array-like, shape (n,)
            Each row's group.
        known : array-like, shape (n,), optional
            The labels of a few rows, and NaN for the rest: 0 or 1, or the names of the columns of
            `y`. The rows must not have been chosen for their labels. The shares include them.
        prior : fitted classifier, optional
            A model of earlier data with the same features and classes, which has ``predict_proba``.
            It gets three quarters of the prior weight, and the counts may overrule it.
        """
        check_choice(self.boundary, "boundary", ("auto", "linear"))
        check_choice(self.group_effects, "group_effects", (True, False))
        check_choice(self.hedge, "hedge", (True, False))
        frame, standardiser = as_frame(X), Standardiser()
        release = read_release(y, groups, known, len(frame))
        values = standardiser.fit_transform(frame)
        # A class that no group has is left out, so that it changes nothing for the others.
        modelled = np.sort(np.argsort(~release.counts.any(axis=0), kind="stable")[:2])
        modelled = np.union1d(modelled, np.flatnonzero(release.counts.any(axis=0)))
        earlier = _earlier_scores(prior, X, len(values), release.classes, modelled)
        classes, release = release.classes, release.only(modelled)
        codes, counts = release.split()
        rng = check_random_state(copy.deepcopy(self.random_state))
        self._families, data = search_models(
            Counted(values, earlier, codes, counts),
            (release.codes, release.counts) if self.group_effects else None,
            rng,
            nonlinear=self.boundary == "auto",
            carried=prior is not None,
        )
        self._standardiser, self._prior = standardiser, copy.deepcopy(prior)
        self.classes_, self._modelled = classes, modelled
        record_features(self, frame)

        self.family_weights_ = pd.Series(0.0, _FAMILIES, name="weight")
        self.group_effect_ = doubt = 0.0
        for family in self._families:
            weights = np.exp(family.models.log_evidence)
            self.family_weights_[family.name] += weights.sum()
            self.group_effect_ += float(weights @ family.models.group_effect)
            doubt += float(weights @ (family.models.group_effect > 0))
        p = probabilities(self._families, data, len(modelled))
        n_known = int((release.known >= 0).sum())
        # Features that are dealt at random cannot stand in for a trait of the group.
        doubt *= bool(doubt and self.hedge) and features_differ(values, release.codes)
        self._hedge = hedge = Hedge.fit(p, release.codes, release.counts, n_known, doubt)
        self.trust_, p = hedge.trust, hedge(p)
        if hedge.trust < 1:
            as_strangers = probabilities(self._families, Counted(values, earlier), len(modelled))
            self._hedge = hedge.for_strangers(as_strangers, release.codes)
        if len(modelled) == 2:
            q = member_probabilities(p[:, 1], codes, counts[:, 1])
            members = self._all_classes(np.column_stack([1 - q, q]))
        else:
            members = self._all_classes(class_probabilities(p, codes, counts))
        self.member_proba_ = members if release.named else members[:, 1].copy()
        self.mirror_probability_ = mirror_probability(self._families, data, p, rng)
        # Equal shares have had their own warning.
        if self.mirror_probability_ > MIRROR_WARNING and release.informative:
            doubted = "the predictions are" if len(modelled) == 2 else "some class is"
            notify(
                f"These {len(release.counts)} shares cannot tell the classes from their mirror "
                f"image: {doubted} the wrong way round with probability "
                f"{self.mirror_probability_:.0%}. Use more groups, groups whose shares differ "
                f"more, or the labels of more random rows, given with {option('known')}."
            )
        if self.trust_ < TRUST_WARNING:
            notify(
                f"The {len(release.counts):,} groups differ mostly in ways that the features miss. "
                "What goes together across such groups often does not inside them, so only "
                f"{self.trust_:.0%} of the features' apparent effect is kept, and it may point the "
                f"wrong way. The labels of {'more' if n_known else 'some 200'} random rows, given "
                f"with {option('known')}, would tell."
            )
        return self

    def _all_classes(self, p: Floats) -> Floats:
        return p @ np.eye(len(self.classes_))[self._modelled]

    @one_thread_if_small
    def predict_proba(self, X: Any) -> Floats:
        """Return the probability of each of `classes_`, from the features alone: shape (n, K)."""
        check_is_fitted(self)
        values = self._standardiser.transform(X)
        earlier = _earlier_scores(self._prior, X, len(values), self.classes_, self._modelled)
        p = probabilities(self._families, Counted(values, earlier), len(self._modelled))
        return self._all_classes(self._hedge(p))

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


def _earlier_scores(
    prior: Any, X: Any, n_rows: int, classes: NDArray[Any], modelled: Indices
) -> Floats:
    if prior is None:
        return np.zeros((n_rows, 0))
    if not hasattr(prior, "predict_proba"):
        raise ValueError(
            f"prior must be a fitted classifier with predict_proba; got {type(prior).__name__}."
        )
    p = np.asarray(prior.predict_proba(X), dtype=float)
    number = "two" if len(classes) == 2 else len(classes)
    if p.shape != (n_rows, len(classes)) or not np.isfinite(p).all():
        raise ValueError(
            f"prior.predict_proba must give {number} finite probabilities a row; got shape "
            f"{p.shape}. Use a model of {number} classes."
        )
    # scikit-learn sorts its classes, and columns of shares come in any order.
    theirs, ours = np.asarray(getattr(prior, "classes_", classes)).tolist(), classes.tolist()
    if set(theirs) == set(ours):
        p = p[:, [theirs.index(name) for name in ours]]
    elif len(classes) > 2:
        raise ValueError(
            f"prior has the classes {theirs}, but the shares have {ours}. Name them alike."
        )
    return 2 * np.log(np.clip(p[:, modelled], 1e-4, 1 - 1e-4)) @ contrasts(len(modelled))
