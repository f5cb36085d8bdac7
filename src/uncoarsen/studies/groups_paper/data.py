"""The groups paper's data sets, split and grouped, and the two yardsticks of a split."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from uncoarsen.core.checks import check_choice
from uncoarsen.core.encoding import FeatureEncoder
from uncoarsen.core.seeds import derive_seed
from uncoarsen.datasets.bundled import load
from uncoarsen.datasets.moons import two_moons
from uncoarsen.groups.grouping import (
    group_shares,
    kmeans_groups,
    label_dependent_groups,
    random_groups,
)

TITLES = {
    "moons": "Two moons",
    "australian": "Australian",
    "breast_cancer": "Breast Cancer",
    "heart": "Heart",
    "votes": "Votes",
}
DATASETS = tuple(TITLES)
OWN = "your_data"
TITLES[OWN] = "Your data"
GROUP_COUNTS = (5, 10, 20, 30, 50, 100, 150)
# What "few" and "many" groups mean: the first three of those counts, and the last two.
FEW, MANY = 20, 100
GROUPINGS = ("random", "k-means", "label-dependent")


@dataclass(frozen=True, eq=False)
class LabelledData:
    """A reader's own data set. A cell receives the rows themselves, so the cache follows them.

    Attributes
    ----------
    name : str
        What tables and figures call it.
    X : DataFrame
        The features.
    labels : Series of 0 and 1
        The labels that the experiment hides.
    """

    name: str
    X: pd.DataFrame
    labels: pd.Series

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class GroupProblem:
    """What a learner sees, and the secret labels that score it.

    Attributes
    ----------
    X_train, X_test : DataFrame
        The features of two thirds of the rows, and of the rest.
    groups, shares : ndarray
        Each training row's group, and that group's share of positives.
    train_labels, test_labels : ndarray of int
        The secret labels. Only scoring code and oracles may read them.
    """

    X_train: pd.DataFrame
    groups: NDArray[np.intp]
    shares: NDArray[np.float64]
    X_test: pd.DataFrame
    train_labels: NDArray[np.int64]
    test_labels: NDArray[np.int64]

    def accuracy(self, predictions: ArrayLike) -> float:
        """Return the share of test rows whose label is predicted right."""
        return float(np.mean(np.asarray(predictions) == self.test_labels))

    def members_guessed(self, scores: ArrayLike) -> float:
        """Return the share of training labels that an outsider with these scores gets right.

        A group's share tells how many members are positive, so the outsider picks that many, from
        the highest score down.
        """
        by_group = pd.Series(np.asarray(scores)).groupby(self.groups)
        count = np.rint(self.shares * np.bincount(self.groups)[self.groups])
        guesses = by_group.rank(method="first", ascending=False).to_numpy() <= count
        return float(np.mean(guesses == self.train_labels))

    @property
    def blind(self) -> float:
        """The share of training labels that one gets right by always guessing the commoner one."""
        return float(max(self.shares.mean(), 1 - self.shares.mean()))


@lru_cache(maxsize=16)
def _split(
    name: str | LabelledData, seed: int, repeat: int, noise: float
) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series, pd.Series]:
    if isinstance(name, LabelledData):
        X, labels = name.X, name.labels
    elif name == "moons":
        X, labels = two_moons(noise=noise, random_state=derive_seed(seed, "moons", repeat))
    else:
        data = load(name)
        X, labels = data.X, data.y
    state = derive_seed(seed, "group split", name, repeat)
    X_train, X_test, train, test = train_test_split(X, labels, test_size=1 / 3, random_state=state)
    return X_train, X_test, train, test


@lru_cache(maxsize=256, typed=True)  # Several studies use the same clusters
def _groups(
    name: str | LabelledData, seed: int, repeat: int, noise: float, grouping: str, n_groups: int
) -> NDArray[np.intp]:
    X, _, labels, _ = _split(name, seed, repeat, noise)
    state = derive_seed(seed, "groups", name, repeat, grouping, n_groups)
    if grouping == "random":
        return random_groups(len(X), n_groups, state)
    if grouping == "label-dependent":
        return label_dependent_groups(labels, n_groups, random_state=state)
    if isinstance(name, LabelledData):  # k-means cannot part equal rows
        distinct = len(np.unique(FeatureEncoder().fit_transform(X), axis=0))
        n_groups = min(n_groups, max(distinct, 2))
    return kmeans_groups(X, n_groups, state)


def group_problem(
    name: str | LabelledData,
    n_groups: int,
    grouping: str = "random",
    seed: int = 0,
    repeat: int = 0,
    *,
    noise: float = 0.15,
) -> GroupProblem:
    """Split a data set at random, and replace the training labels by group shares.

    Parameters
    ----------
    name : str or LabelledData
        One of `DATASETS`, or a data set of your own.
    n_groups : int
        The number of groups.
    grouping : {"random", "k-means", "label-dependent"}, default="random"
        How the groups are formed.
    seed, repeat : int
        With `name`, these alone decide the split, so that groupings can be compared in pairs.
    noise : float, default=0.15
        The noise of the moons. Other data sets ignore it.

    Examples
    --------
    >>> problem = group_problem("heart", 20, "random", seed=0, repeat=0)
    >>> problem.X_train.shape, len(problem.X_test), len(set(problem.groups))
    ((180, 13), 90, 20)
    """
    if not isinstance(name, LabelledData):
        check_choice(name, "The data set", DATASETS)
    check_choice(grouping, "grouping", GROUPINGS)
    X_train, X_test, train, test = (part.copy() for part in _split(name, seed, repeat, noise))
    groups = _groups(name, seed, repeat, noise, grouping, n_groups).copy()
    shares = group_shares(train, groups)
    return GroupProblem(X_train, groups, shares, X_test, train.to_numpy(), test.to_numpy())


def majority_rate(problem: GroupProblem) -> float:
    """Return the test accuracy of always guessing the class that the shares show to be commoner."""
    return problem.accuracy(int(problem.shares.mean() >= 0.5))


def supervised_ceiling(problem: GroupProblem) -> float:
    """Return the test accuracy of an oracle: a support vector machine that sees the labels.

    It has a Gaussian kernel and scikit-learn's default settings. It is a yardstick and not a
    bound, since another model can beat it on a given split.
    """
    if np.ptp(problem.train_labels) == 0:
        return majority_rate(problem)
    encoder = FeatureEncoder()
    model = SVC().fit(encoder.fit_transform(problem.X_train), problem.train_labels)
    return problem.accuracy(model.predict(encoder.transform(problem.X_test)))
