"""Cross-validation that holds out whole groups and sees only their shares."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from uncoarsen.core.arrays import Floats
from uncoarsen.groups.inputs import GroupShares
from uncoarsen.groups.paper.calibration import LINKS
from uncoarsen.groups.paper.scaling import group_means
from uncoarsen.groups.paper.threshold import prevalence_cut


@dataclass(frozen=True)
class GroupFolds:
    """Groups dealt into folds.

    The methods take one method's `scores`, with shape (folds, settings, rows): every training
    row's score from each fit that leaves one fold out.
    """

    known: GroupShares
    fold: NDArray[np.intp]

    @classmethod
    def deal(cls, known: GroupShares, n_folds: int, random_state: int | None) -> Self:
        """Deal the groups at random; with fewer groups than folds, each is its own fold."""
        order = np.random.default_rng(random_state).permutation(known.n_groups)
        return cls(known, order % n_folds)

    def masks(self, *, by_row: bool) -> list[NDArray[np.bool_]]:
        """Return the rows, or the groups, that each fit may use."""
        fold = self.fold[self.known.codes] if by_row else self.fold
        return [fold != k for k in range(fold.max() + 1)]

    def _held_out(self, values: Floats) -> Floats:
        codes = self.known.codes
        return np.asarray(values[self.fold[codes], :, np.arange(len(codes))])

    def calls(self, scores: Floats, link: str, threshold: float | str) -> Floats:
        """Return each row's predicted label when it is held out, with shape (rows, settings)."""
        if threshold != "prevalence":
            return (self._held_out(scores) >= LINKS[link].to_score(threshold)).astype(float)
        shares = self.known.shares[self.known.codes]
        cuts = [
            prevalence_cut(fitted[:, used], shares[used].mean())
            for fitted, used in zip(scores, self.masks(by_row=True), strict=True)
        ]
        return (self._held_out(scores - np.array(cuts)[..., None]) >= 0).astype(float)

    def probabilities(self, scores: Floats, link: str) -> Floats:
        """Return each row's probability when it is held out, with shape (rows, settings)."""
        return np.asarray(LINKS[link].to_probability(self._held_out(scores)))

    def error(self, predictions: Floats) -> Floats:
        """Return each setting's mean squared error in the groups' shares, weighted by size."""
        gaps = group_means(predictions, self.known.codes) - self.known.shares[:, None]
        return np.asarray(np.average(gaps**2, axis=0, weights=self.known.sizes))
