"""Predict with the fitted candidates, each weighted by its posterior probability."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.special import ndtr, softmax

from uncoarsen.core.arrays import Floats
from uncoarsen.groups.count.counted import CHUNK_ROWS, Counted
from uncoarsen.groups.count.posterior import Candidates
from uncoarsen.groups.count.priors import Family
from uncoarsen.groups.count.several import contrasts

# Laplace's normal ignores that counts bound a well-separated row's logit on one side only, so its
# full variance would leave the probabilities underconfident.
_VARIANCE_SHARE = 0.25


def _posterior(models: Candidates, free: int) -> tuple[Floats, Floats]:
    """Return the weights, shape (k, d, free), and roots of their covariance, (k, *, d, free)."""
    roots = np.linalg.inv(np.linalg.cholesky(models.hessian))
    return models.weights.reshape(len(roots), -1, free), roots.reshape(*roots.shape[:2], -1, free)


def _weighted(
    weights: Floats, covariances: Floats, unseen: Floats, chances: Floats, design: Floats
) -> Floats:
    basis, p = contrasts(weights.shape[2] + 1), np.zeros((weights.shape[2] + 1, len(design)))
    for mean, covariance, more, chance in zip(weights, covariances, unseen, chances, strict=True):
        variance = _VARIANCE_SHARE * np.einsum("nd,nd->n", design @ covariance, design) + more
        p += chance * softmax(basis @ mean.T @ design.T / np.sqrt(1 + np.pi / 8 * variance), axis=0)
    return p.T


def probabilities(families: Sequence[Family], data: Counted, n_classes: int) -> Floats:
    """Return each row's probability of each class, shape (n, K), before its group's counts.

    Rows without groups are strangers, who may come from any group: what groups add to the logits
    is then one more doubt. For members it is not, since their counts will settle it.
    """
    rows, free = np.arange(len(data.values)), n_classes - 1
    p = np.zeros((len(rows), n_classes))
    for family in families:
        weights, roots = _posterior(family.models, free)
        roots = roots.swapaxes(2, 3).reshape(len(roots), -1, weights.shape[1])
        unseen = np.zeros(len(weights))
        if not len(data.codes):
            unseen += family.models.group_effect**2
            if family.context:
                slopes = np.square(weights[:, -family.context.width :]).mean(axis=2)
                unseen += slopes @ family.context.unexplained
        chances = np.exp(family.models.log_evidence)
        average = partial(_weighted, weights, roots.swapaxes(1, 2) @ roots / free, unseen, chances)
        p += data.over_rows(family, average, rows)
    return p / p.sum(axis=1, keepdims=True)


def mirror_probability(
    families: Sequence[Family], data: Counted, p: Floats, rng: np.random.RandomState
) -> float:
    """Return the posterior probability that a class's true logits and `p` are negatively related.

    It is that of the class most in doubt.
    """
    rows, basis = rng.permutation(len(p))[:CHUNK_ROWS], contrasts(p.shape[1])
    patterns, total = p[rows] - p[rows].mean(axis=0), np.zeros(p.shape[1])
    if np.ptp(patterns, axis=0).max() < 1e-9:
        return 0.5
    for family in families:
        against = np.full((len(family.models.mean), len(total)), 0.5)
        if family.maps:
            loadings = data.over_rows(family, np.asarray, rows).T @ patterns
            loadings = np.einsum("dc,cj->djc", loadings, basis)
            weights, roots = _posterior(family.models, basis.shape[1])
            spread = np.linalg.norm(np.tensordot(roots, loadings), axis=1)
            against = ndtr(-np.tensordot(weights, loadings) / np.maximum(spread, 1e-100))
        total += np.exp(family.models.log_evidence) @ against
    return float(total.max())
