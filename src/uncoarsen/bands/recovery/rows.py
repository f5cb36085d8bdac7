"""Encode rows for the learners, and recognise the training rows when they come back."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uncoarsen.core.arrays import Floats
from uncoarsen.core.encoding import FeatureEncoder


class RowEncoder:
    """Standardised features, without constant columns and with outliers drawn in.

    A column with too many categories for one indicator each is coded by `levels` instead.

    Attributes
    ----------
    categories : dict
        The categories of each such column.
    """

    def __init__(self, features: pd.DataFrame, left_out: Iterable[Any] = ()) -> None:
        self._apart = tuple(left_out)
        self.categories: dict[Any, pd.Index] = {}
        self._encoder = FeatureEncoder(missing_indicators=True).fit(self._plain(features))
        if many := list(self._encoder.dropped_):
            self.categories = {
                name: pd.Index(features[name].astype(object).unique()) for name in many
            }
            self._apart += tuple(many)
            self._encoder.fit(self._plain(features))
        self._varies = np.ptp(self._encoder.transform(self._plain(features)), axis=0) > 0
        self.width = int(self._varies.sum())

    def _plain(self, features: pd.DataFrame) -> pd.DataFrame:
        return (
            features.drop(columns=list(self._apart), errors="ignore") if self._apart else features
        )

    def transform(self, features: pd.DataFrame) -> Floats:
        """Return the encoded rows."""
        return np.clip(self._encoder.transform(self._plain(features))[:, self._varies], -6, 6)

    def levels(self, features: pd.DataFrame) -> NDArray[np.intp]:
        """Return a column of codes for each of `categories`; a new category is -1."""
        codes = np.empty((len(features), len(self.categories)), dtype=np.intp)
        for column, (name, known) in zip(codes.T, self.categories.items(), strict=True):
            if name not in features.columns:
                raise ValueError(f"X lacks the column {name!r}, which it had in training.")
            column[:] = known.get_indexer(pd.Index(features[name].astype(object)))
        return codes


def row_keys(
    design: Floats, codes: NDArray[np.intp], levels: NDArray[np.intp]
) -> NDArray[np.uint64]:
    """Return a hash of each row's features and band."""
    keys = pd.util.hash_array(codes.astype(np.int64))
    for column in (*design.T, *levels.T):
        keys = pd.util.hash_array(keys ^ (column + 0.0).view(np.uint64))
    return keys


class RowMemory:
    """The held-out scores of the training rows. Identical rows share a mean, by their `say`."""

    def __init__(self, keys: NDArray[np.uint64], scores: Floats, say: Floats | None = None) -> None:
        self._keys, self._place, self._counts = np.unique(
            keys, return_inverse=True, return_counts=True
        )
        say = np.ones(len(keys)) if say is None else say
        sums = [np.bincount(self._place, say * column) for column in scores.T]
        self._scores = np.column_stack(sums) / np.bincount(self._place, say)[:, None]

    def pooled(self, scores: Floats) -> Floats:
        """Return the training `scores`, shared only where no one row can sway the mean."""
        return np.where((self._counts >= 5)[self._place, None], self._scores[self._place], scores)

    def recall(
        self, keys: NDArray[np.uint64], score_new: Callable[[NDArray[np.bool_]], Floats]
    ) -> Floats:
        """Return each row's remembered scores; `score_new` gets a mask of the other rows."""
        place = pd.Index(self._keys).get_indexer(keys)
        scores, new = np.empty((len(keys), self._scores.shape[1])), place < 0
        scores[~new] = self._scores[place[~new]]
        if new.any():
            scores[new] = score_new(new)
        return scores
