"""Fit many Bayesian logistic models to the same counts at once, and find their evidence."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from uncoarsen.core.arrays import Floats
from uncoarsen.groups.count.likelihood import (
    EXACT_SIZE,
    LOGIT_LIMIT,
    Indices,
    attenuation,
    exact_count,
    normal_count,
    padded_groups,
    shifted_count,
)

_BLOCK_ROWS = 2048  # Keeps the working arrays in the processor's cache
_MAX_STEPS = 30
_TOLERANCE = 0.02  # Log-posterior still to be gained when a fit stops
_HOPELESS = 8.0  # Log-evidence behind the leader at which a candidate is abandoned


@dataclass
class Candidates:
    """Logistic models on the same d features, one for each of k normal priors on the weights.

    Attributes
    ----------
    mean, precision : ndarray, shapes (k, d) and (k, d, d)
        The priors.
    group_effect : ndarray, shape (k,)
        The standard deviation of an unseen shift in a group's logits.
    log_prior : ndarray, shape (k,)
        The log of each candidate's weight before the counts are seen.
    weights : ndarray, shape (k, d)
        Where the search starts and, after `fit_candidates`, the posterior mode.
    hessian, log_evidence : ndarray, shapes (k, d, d) and (k,)
        After `fit_candidates`, the posterior's precision and the log of the candidate's
        unnormalised posterior weight.
    """

    mean: Floats
    precision: Floats
    group_effect: Floats
    log_prior: Floats
    weights: Floats
    hessian: Floats
    log_evidence: Floats

    def take(self, chosen: NDArray[Any]) -> Self:
        """Return a copy that holds only the `chosen` candidates."""
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))


@dataclass(frozen=True)
class _Block:
    features: Floats  # (groups, members, d), zero at the padding
    real: Floats  # (groups, members, 1), zero at the padding
    counts: Indices

    def probabilities(self, weights: Floats, members: slice = slice(None)) -> Floats:
        features = self.features[:, members]
        p = features.reshape(-1, features.shape[2]) @ -weights.T
        np.exp(np.clip(p, -LOGIT_LIMIT, LOGIT_LIMIT, out=p), out=p)
        p += 1
        p = p.reshape(*features.shape[:2], -1)
        return np.divide(self.real[:, members], p, out=p)


def _outer(slopes: Floats) -> Floats:
    return slopes.transpose(0, 2, 1) @ slopes


def _by_group(values: Floats, features: Floats) -> Floats:
    """Sum values × features in each group: (g, m, k) and (g, m, d) give (k, g, d)."""
    return (values.transpose(0, 2, 1) @ features).transpose(1, 0, 2)


def _exact_terms(block: _Block, weights: Floats, effect: Floats) -> tuple[Floats, Floats, Floats]:
    p = block.probabilities(weights)
    expected = p.transpose(1, 0, 2).copy()
    log_likelihood, q = exact_count(expected, block.counts)
    if (some := effect > 0).any():
        ratio, expected[..., some] = shifted_count(expected[..., some], block.counts, effect[some])
        log_likelihood[:, some] += ratio
    surprise = (q - expected).transpose(1, 0, 2).reshape(-1, len(weights))
    v = p * (1 - p)
    variance = v.sum(axis=1, keepdims=True)
    v /= np.sqrt(variance + (effect * variance) ** 2)
    gradient = surprise.T @ block.features.reshape(len(surprise), -1)
    return log_likelihood.sum(axis=0), gradient, _outer(_by_group(v, block.features))


def _normal_terms(block: _Block, weights: Floats, effect: Floats) -> tuple[Floats, Floats, Floats]:
    flat = attenuation(effect)
    weights, effect = weights * flat[:, None], effect * flat
    sums: list[Any] = [0.0] * 4
    for start in range(0, block.features.shape[1], _BLOCK_ROWS):
        members = slice(start, start + _BLOCK_ROWS)
        p, features = block.probabilities(weights, members), block.features[:, members]
        v = p * (1 - p)
        parts = p.sum(1), v.sum(1), _by_group(v, features), _by_group(v * (1 - 2 * p), features)
        sums = [total + part for total, part in zip(sums, parts, strict=True)]
    mean, variance, mean_slope, variance_slope = sums
    residual = block.counts[:, None] - mean
    log_likelihood, spread = normal_count(residual, variance, effect)
    mean_slope /= np.sqrt(spread).T[..., None]
    variance_slope *= ((1 + 2 * effect**2 * variance) / spread).T[..., None]
    z = (residual / np.sqrt(spread)).T[:, None]
    gradient = z @ mean_slope + (z**2 - 1) / 2 @ variance_slope
    information = (_outer(mean_slope) + _outer(variance_slope) / 2) * flat[:, None, None] ** 2
    return log_likelihood.sum(axis=0), gradient[:, 0] * flat[:, None], information


class CountLikelihood:
    """The log-likelihood of the groups' counts, as a function of logistic weights.

    Parameters
    ----------
    features : callable
        Gives the features of the rows at some positions. It is asked for one block at a time.
    codes : ndarray of int, shape (n,)
        Each row's group.
    counts : ndarray of int, shape (G,)
        Each group's number of positives.
    """

    def __init__(
        self, features: Callable[[Indices], Floats], codes: Indices, counts: Indices
    ) -> None:
        sizes = np.bincount(codes)
        # A large group of one class gives every member's label: treat it as groups of one.
        known = (((counts == 0) | (counts == sizes)) & (sizes > EXACT_SIZE))[codes]
        if known.any():
            counts = np.concatenate([counts, counts[codes[known]] > 0])
            codes = np.where(known, len(sizes) + np.cumsum(known) - 1, codes)
            sizes = np.bincount(codes)
        # Counting the rarer class halves the exact recursion, and negates the logits.
        sign = np.where(2 * counts > sizes, -1.0, 1.0)
        counts = np.minimum(counts, sizes - counts)
        self._blocks = []
        for chosen in ((sizes > 0) & (sizes <= EXACT_SIZE), sizes > EXACT_SIZE):
            for groups, rows, real in padded_groups(codes, np.flatnonzero(chosen), _BLOCK_ROWS):
                values = features(rows.ravel()).reshape(*rows.shape, -1)
                values *= (sign[groups, None] * real)[..., None]
                self._blocks.append(_Block(values, real[..., None].astype(float), counts[groups]))

    def __call__(self, weights: Floats, group_effect: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the log-likelihood, its gradient and the information, for each line of weights."""
        sums: Any = (0.0, 0.0, 0.0)
        for block in self._blocks:
            terms = _exact_terms if block.features.shape[1] <= EXACT_SIZE else _normal_terms
            parts = terms(block, weights, group_effect)
            sums = tuple(total + part for total, part in zip(sums, parts, strict=True))
        return sums


def fit_candidates(
    likelihood: Callable[[Floats, Floats], tuple[Floats, Floats, Floats]],
    models: Candidates,
    rival: float = -np.inf,
) -> None:
    """Climb to each candidate's posterior mode by Fisher scoring, and record its Laplace evidence.

    A candidate that cannot catch the leader, or the log-evidence `rival`, is left where it is.
    """
    k = len(models.mean)
    constant = models.log_prior + np.linalg.slogdet(models.precision)[1] / 2
    height, gain, length = np.full(k, -np.inf), np.zeros(k), np.ones(k)
    step, active = np.zeros_like(models.weights), np.arange(k)
    for steps in range(_MAX_STEPS):
        trial = models.weights[active] + length[active, None] * step[active]
        value, gradient, information = likelihood(trial, models.group_effect[active])
        away = trial - models.mean[active]
        pull = np.einsum("kde,ke->kd", models.precision[active], away)
        value = value - np.einsum("kd,kd->k", away, pull) / 2
        better = value > height[active]
        moved, gradient = active[better], (gradient - pull)[better]
        length[active] = np.where(better, np.minimum(1.0, 2 * length[active]), length[active] / 3)

        hessian = information[better] + models.precision[moved]
        models.weights[moved], models.hessian[moved] = trial[better], hessian
        height[moved] = value[better]
        step[moved] = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        gain[moved] = np.einsum("kd,kd->k", gradient, step[moved]) / 2
        volume = np.linalg.slogdet(hessian)[1] / 2
        models.log_evidence[moved] = constant[moved] + height[moved] - volume

        leader = max(rival, models.log_evidence.max())
        hopeful = models.log_evidence + 4 * gain > leader - _HOPELESS
        active = active[((gain * length > _TOLERANCE) & (hopeful | (steps < 2)))[active]]
        if not len(active):
            break
