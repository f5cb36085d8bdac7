"""Trust the features less when groups visibly differ in ways that the features miss.

Slopes are learned from how groups differ. An unseen trait that moves the counts at random leaves a
trace: they miss the model by more than chance. The part of it that goes with the features leaves
none, and is credited to them. In real places the visible part is a guide to the size of the other,
and `groups.learned` holds how good a guide.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, softmax

from uncoarsen.core.arrays import Floats
from uncoarsen.groups import learned
from uncoarsen.groups.count.context import group_means
from uncoarsen.groups.count.likelihood import Indices

_FLOOR = 1e-6  # Keeps a few certain rows from setting the variance of the logits


def _logits(p: Floats) -> Floats:
    logs = np.log(np.maximum(p, _FLOOR))
    return logs - logs.mean(axis=1, keepdims=True)


def signs(p: Floats, codes: Indices, counts: Indices, n_known: int) -> Floats:
    """Return 1, how much of the groups' differences `p` misses, and how many labels are known."""
    sizes, means = counts.sum(axis=1), group_means(p, codes)
    predicted = sizes @ np.square(means - p.mean(axis=0)).sum(axis=1)
    misses = sizes @ np.square(counts / sizes[:, None] - means).sum(axis=1)
    unseen = max(misses - group_means(p * (1 - p), codes).sum(), 0)  # Beyond chance
    return np.array([1, np.sqrt(unseen / (unseen + predicted + 1e-12)), np.log1p(n_known / 20)])


@dataclass(frozen=True)
class Hedge:
    """Keep the fraction `trust` of each row's logits, and replace the rest by noise.

    The logits keep their mean, `centre`, and their `variance`, so the prevalence hardly moves.
    """

    trust: float = 1.0
    centre: Floats | float = 0.0
    variance: float = 0.0

    @classmethod
    def of(cls, p: Floats, trust: float) -> Self:
        """Return the hedge that keeps this `trust` in the probabilities `p`."""
        logits = _logits(p)
        # The variance is that of the log-odds of two classes.
        return cls(trust, logits.mean(axis=0), 2 * logits.var(axis=0).sum() / (p.shape[1] - 1))

    @classmethod
    def fit(cls, p: Floats, codes: Indices, counts: Indices, n_known: int, doubt: float) -> Self:
        """Choose the trust for members' probabilities `p`, of shape (n, K).

        `doubt` is the probability that groups differ both in their features and in unseen ways.
        """
        if not doubt:
            return cls()
        misleading = expit(signs(p, codes, counts, n_known) @ learned.LABEL_DOUBT)
        return cls.of(p, float(1 - doubt * misleading))

    def for_strangers(self, p: Floats, codes: Indices) -> Self:
        """Return the hedge for rows whose group is unknown, from members' probabilities as such.

        As far as a stranger's features give their group away, it does not matter which of the two
        deserves the credit.
        """
        between = group_means(p, codes)[codes].var(axis=0).sum() / p.var(axis=0).sum()
        return self.of(p, self.trust + (1 - self.trust) * between)

    def __call__(self, p: Floats) -> Floats:
        """Return the hedged probabilities."""
        if self.trust == 1 or not len(p):
            return p
        kept = self.centre + self.trust * (_logits(p) - self.centre)
        return softmax(kept / np.sqrt(1 + np.pi / 8 * (1 - self.trust**2) * self.variance), axis=1)
