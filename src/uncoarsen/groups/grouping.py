"""Ways to put rows into groups, and the shares that a release of those groups shows."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_integer, suggest
from uncoarsen.core.encoding import FeatureEncoder, as_frame
from uncoarsen.groups.inputs import group_codes

Seed = int | np.random.Generator | None


def _check_count(n_groups: int, n_rows: int) -> int:
    if n_groups == 1:
        raise ValueError("n_groups is 1, but one group alone says nothing about who is positive.")
    n_groups = check_integer(n_groups, "n_groups", minimum=2)
    if n_groups > n_rows:
        raise ValueError(
            f"There are more groups ({n_groups}) than rows ({n_rows}). Ask for at most {n_rows}."
        )
    return n_groups


def _cut(order: NDArray[np.intp], n_groups: int) -> NDArray[np.intp]:
    """Cut the rows, taken in `order`, into runs whose sizes differ by one at most."""
    groups = np.empty(len(order), dtype=np.intp)
    groups[order] = np.arange(len(order)) * n_groups // len(order)
    return groups


def _labels(labels: Any) -> Floats:
    if np.ndim(labels) != 1:
        raise ValueError(f"labels must have one entry a row; got shape {np.shape(labels)}.")
    column = pd.Series(labels)
    wrong = column[~column.isin([0, 1, False, True])]
    if len(wrong):
        raise ValueError(
            f"labels must be 0 or 1; got {wrong.tolist()[0]!r}. Code the positive class as 1."
        )
    return np.asarray(column.to_numpy(dtype=float))


def random_groups(n_rows: int, n_groups: int, random_state: Seed = None) -> NDArray[np.intp]:
    """Deal rows into groups at random, so that groups depend on neither features nor labels.

    Parameters
    ----------
    n_rows, n_groups : int
        The numbers of rows and of groups. Sizes differ by one at most.
    random_state : int or Generator, optional
        The seed.

    Returns
    -------
    ndarray of int
        Each row's group, from 0 to ``n_groups - 1``.

    Examples
    --------
    >>> np.bincount(random_groups(10, 3, random_state=0)).tolist()
    [4, 3, 3]
    """
    n_rows = check_integer(n_rows, "n_rows")
    order = np.random.default_rng(random_state).permutation(n_rows)
    return _cut(order, _check_count(n_groups, n_rows))


def kmeans_groups(X: Any, n_groups: int, random_state: Seed = None) -> NDArray[np.intp]:
    """Group similar rows by k-means on the standardised features.

    Parameters
    ----------
    X : DataFrame or array
        The features; text and missing values are fine.
    n_groups : int
        The number of groups, at most the number of distinct rows.
    random_state : int or Generator, optional
        The seed.

    Returns
    -------
    ndarray of int
        Each row's group. Sizes are unequal.

    Examples
    --------
    >>> groups = kmeans_groups([[0.0], [0.1], [5.0], [5.1]], 2, random_state=0)
    >>> bool(groups[0] == groups[1] != groups[2] == groups[3])
    True
    """
    from sklearn.cluster import KMeans

    features = FeatureEncoder().fit_transform(X)
    n_groups = _check_count(n_groups, len(features))
    distinct = int((~pd.DataFrame(features).duplicated()).sum())
    if distinct < n_groups:
        raise ValueError(
            f"There are more groups ({n_groups}) than distinct rows ({distinct}), and k-means "
            "keeps equal rows together. Ask for fewer groups."
        )
    seed = int(np.random.default_rng(random_state).integers(2**31))
    return np.asarray(KMeans(n_groups, n_init=1, random_state=seed).fit_predict(features), np.intp)


def label_dependent_groups(
    labels: Any, n_groups: int, strength: float = 0.5, random_state: Seed = None
) -> NDArray[np.intp]:
    """Form groups of equal size whose shares differ by design, as districts do.

    Rows are sorted by ``strength * label + (1 - strength) * noise``, with standardised labels and
    standard normal noise, and cut into runs. Given its label, a row's group says nothing about
    its features. This simulates a release, so it is the data owner's labels that go in.

    Parameters
    ----------
    labels : array-like of 0 and 1
        Each row's label.
    n_groups : int
        The number of groups.
    strength : float, default=0.5
        From 0 (random groups) to 1 (all groups but one hold a single class).
    random_state : int or Generator, optional
        The seed.

    Returns
    -------
    ndarray of int
        Each row's group. Shares tend to rise with the group's number.

    Examples
    --------
    >>> label_dependent_groups([1, 0, 1, 0], 2, strength=1).tolist()
    [1, 0, 1, 0]
    """
    values = _labels(labels)
    n_groups = _check_count(n_groups, len(values))
    if not isinstance(strength, Real) or not 0 <= float(strength) <= 1:
        raise ValueError(f"strength must lie in [0, 1]; got {strength!r}.")
    noise = np.random.default_rng(random_state).standard_normal(len(values))
    key = strength * values / (values.std() or 1.0) + (1 - strength) * noise
    return _cut(np.lexsort((noise, key)), n_groups)


def column_groups(X: Any, column: Any) -> NDArray[np.intp]:
    """Take the groups from a column, such as a district's name.

    Parameters
    ----------
    X : DataFrame
        The table that holds the column.
    column : str
        Its name. Each distinct value is a group.

    Returns
    -------
    ndarray of int
        Each row's group, numbered in order of first appearance.

    Examples
    --------
    >>> column_groups(pd.DataFrame({"town": ["Ely", "Rye", "Ely"]}), "town").tolist()
    [0, 1, 0]
    """
    frame = as_frame(X)
    if column not in frame.columns:
        raise ValueError(f"X has no column {column!r}.{suggest(column, frame.columns)}")
    codes = group_codes(frame[column])[0]
    if len(np.unique(codes)) < 2:
        raise ValueError(f"Column {column!r} makes only one group. Choose a column that varies.")
    return codes


def group_shares(labels: Any, groups: Any) -> Floats:
    """Replace each row's label by the share of positives in its group.

    Parameters
    ----------
    labels : array-like of 0 and 1
        Each row's label.
    groups : array-like
        Each row's group: numbers or text.

    Returns
    -------
    ndarray
        One share a row: the `y` that the group classifiers take.

    Examples
    --------
    >>> group_shares([1, 0, 1, 1], ["a", "a", "b", "b"]).tolist()
    [0.5, 0.5, 1.0, 1.0]
    """
    values = _labels(labels)
    if np.shape(groups) != values.shape:
        raise ValueError(
            f"groups has shape {np.shape(groups)}, but there are {len(values)} labels. "
            "Give one group a row."
        )
    codes = group_codes(groups)[0]
    return np.asarray((np.bincount(codes, values) / np.bincount(codes))[codes], dtype=float)
