"""What sets a group that formed itself apart from a random one.

People who live among graduates may vote differently whatever their own degree. Counts cannot tell
that *contextual* effect from the effect of having a degree, but known labels can. When there are
some, each group's typical features become further features, which the model may credit instead.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import chdtrc, fdtrc

from uncoarsen.core.arrays import Floats
from uncoarsen.groups.count.features import LinearMap
from uncoarsen.groups.count.likelihood import Indices

_DIRECTIONS = 8  # Groups seldom differ in more ways than this, and each costs time
_MARGIN = 3.0  # Random groups pass for different ones in under exp(-3² / 2), or 1%, of releases
_LEVEL = 0.01  # The same rate of false alarms for the counts, and for single features


def counts_differ(counts: Indices) -> bool:
    """Say whether counts, shape (G, K), differ by more than dealing rows at random explains."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    statistic = ((counts - expected) ** 2 / np.maximum(expected, 1e-12)).sum()
    return bool(chdtrc((len(counts) - 1) * (counts.shape[1] - 1), statistic) < _LEVEL)


def features_differ(values: Floats, codes: Indices) -> bool:
    """Say whether any centred column differs between groups by more than chance explains."""
    sizes, total = np.bincount(codes), np.einsum("nd,nd->d", values, values)
    between, free = sizes @ group_means(values, codes) ** 2, len(sizes) - 1
    spare = max(len(codes) - len(sizes), 1)
    ratio = np.max(between / np.maximum(total - between, 1e-12), initial=0) * spare / free
    return bool(fdtrc(free, spare, ratio) * max(len(total), 1) < _LEVEL)


class ContextMap:
    """The directions in which groups' features differ by more than chance.

    Attributes
    ----------
    width : int
        Their number, which is 0 for random groups.
    unexplained : ndarray, shape (width,)
        The variance of a row's context that its own features leave open.
    """

    def __init__(self, values: Floats, codes: Indices, linear: LinearMap) -> None:
        sizes, whiten = np.bincount(codes), linear.axes / np.sqrt(linear.variances)
        free, typical = len(sizes) - 1, (len(codes) - sizes @ sizes / len(codes)) / (len(sizes) - 1)
        means = group_means(values, codes) @ whiten
        ratios, axes = np.linalg.eigh(means.T * sizes @ means / free)
        # For random groups, these ratios of variances end at the Marchenko-Pastur edge.
        edge = (1 + (np.sqrt(len(ratios)) + _MARGIN) / np.sqrt(free)) ** 2
        kept = np.flatnonzero(ratios > edge)[-_DIRECTIONS:]
        self.width, self._axes = len(kept), whiten @ axes[:, kept]
        # The share of each direction's variance that lies between groups.
        self._between = np.clip((ratios[kept] - 1) / max(typical - 1, 1e-9), 1e-9, 1.0)
        self._scale = np.sqrt(self._between * self.width)
        self.unexplained = (1 - self._between) / max(self.width, 1)

    def of_groups(self, values: Floats, codes: Indices) -> Floats:
        """Return each row's context: its group's mean, less what is due to chance.

        The variances of the columns sum to about 1.
        """
        signal = np.bincount(codes)[:, None] * self._between
        trusted = signal / (signal + 1 - self._between)
        return (trusted * (group_means(values, codes) @ self._axes) / self._scale)[codes]

    def __call__(self, rows: Floats) -> Floats:
        """Return the context to expect of strangers with these features."""
        return rows @ self._axes * self._between / self._scale


def group_means(values: Floats, codes: Indices) -> Floats:
    """Return each group's mean row."""
    return csr_array((1 / np.bincount(codes)[codes], (codes, np.arange(len(codes))))) @ values
