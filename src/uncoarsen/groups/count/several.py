"""The probability of a group's counts, and its members' probabilities, with three or more classes.

Multiply each class's probabilities by one factor a group, and rescale each row, until the group is
expected to have its counts. This *tilt* changes no conditional probability, and the probability of
the counts changes by a known amount. After it they lie at the centre of their distribution, where a
normal approximation is at its best: this is the saddlepoint approximation.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
from scipy.linalg import helmert
from scipy.special import softmax, xlogy

from uncoarsen.core.arrays import Floats
from uncoarsen.groups.count.likelihood import (
    LOGIT_LIMIT,
    Indices,
    attenuation,
    padded_groups,
)

_BLOCK_ROWS = 2048  # Keeps the working arrays in the processor's cache
_BLOCK_CELLS = 2_000_000  # Bounds the working arrays, however many classes and candidates
_MAX_STEPS = 200  # A step moves a logit by 2 at most, and logits are clipped
_EXACT_CELLS = 20_000  # Members × running counts up to which members' probabilities are exact


@cache
def contrasts(n_classes: int) -> Floats:
    """Return the (K, K - 1) matrix that turns free scores into logits, favouring no class.

    Scores of variance 1 give the log-odds of any two classes the variance 1. With two classes, the
    one score is the log-odds of the second.
    """
    return -helmert(n_classes).T / np.sqrt(2)


def _covariance(q: Floats) -> Floats:
    """Return the covariance of the counts: (..., K, m) gives (..., K, K)."""
    return q.sum(axis=-1)[..., None] * np.eye(q.shape[-2]) - q @ q.swapaxes(-1, -2)


def tilt(p: Floats, counts: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """Scale groups' probabilities to their counts, by Newton's method with a bounded step.

    Parameters
    ----------
    p : ndarray, shape (g, K, m)
        The probabilities of K classes for the m members of g groups. Padding is 0 in every class.
    counts : ndarray, shape (g, K)
    tolerance : float
        How far the expected counts may end from `counts`.

    Returns
    -------
    q : ndarray, shape (g, K, m)
        The tilted probabilities.
    log_ratio : ndarray, shape (g,)
        The log of the probability of the counts under `p`, less that under `q`.
    """
    factors, padding = counts / p.sum(axis=2), p.sum(axis=1, keepdims=True) == 0
    active = np.arange(len(p))
    for _ in range(_MAX_STEPS):
        q = p[active] * factors[active, :, None]
        q /= q.sum(axis=1, keepdims=True) + padding[active]
        residual = counts[active] - q.sum(axis=2)
        distance = np.abs(residual).sum(axis=1)
        going = distance > tolerance
        if not going.any():
            break
        active = active[going]
        damped = _covariance(q[going]) + distance[going, None, None] / 2 * np.eye(p.shape[1])
        factors[active] *= np.exp(np.linalg.solve(damped, residual[going, :, None])[..., 0])
    q = p * factors[..., None]
    totals = q.sum(axis=1, keepdims=True) + padding
    return q / totals, np.log(totals).sum(axis=(1, 2)) - xlogy(counts, factors).sum(axis=1)


def _moved(q: Floats, direction: Floats) -> Floats:
    """Return how the probabilities `q` respond when their logits move in a `direction`."""
    return q * (direction - (q * direction).sum(axis=1, keepdims=True))


def saddlepoint(p: Floats, counts: Floats, effect: Floats) -> tuple[Floats, Floats, Floats]:
    """Approximate the log-probability of groups' counts. It is exact for a group of one class.

    `p` and `counts` are as in `tilt`. `effect`, of shape (g,), is the standard deviation of an
    unseen shift in the group's log-odds, which inflates the variance of its counts.

    Returns
    -------
    log_likelihood : ndarray, shape (g,)
    gradient : ndarray, shape (g, K, m)
        With respect to the logits.
    inflation : ndarray, shape (g,)
    """
    q, log_ratio = tilt(p, counts, 1e-4)
    covariance, identity, free = _covariance(q), np.eye(p.shape[1]), p.shape[1] - 1
    present = (counts > 0).sum(axis=1)
    # The counts have one degree of freedom fewer than the classes present. Adding the identity
    # gives a certain count the probability 1, as `VARIANCE_FLOOR` does for two classes.
    unit = (2 * np.pi / present ** (1 / np.maximum(present - 1, 1)))[:, None, None]
    spread, rate = identity + unit * covariance, effect**2 / (2 * free)
    inflation = 1 + rate * np.trace(covariance, axis1=1, axis2=2)
    value = log_ratio / inflation - (free * np.log(inflation) + np.linalg.slogdet(spread)[1]) / 2

    # The chain rule through the covariance, then through q, which the tilt holds to the counts.
    by_trace = -rate * (log_ratio / inflation + free / 2) / inflation
    by_covariance = by_trace[:, None, None] * identity - unit / 2 * np.linalg.inv(spread)
    by_q = np.einsum("gkk->gk", by_covariance)[..., None] - 2 * by_covariance @ q
    held = np.linalg.solve(covariance + 1e-7 * identity, _moved(q, by_q).sum(axis=2)[..., None])
    return value, (q - p) / inflation[:, None, None] + _moved(q, by_q - held), inflation


class SeveralCounts:
    """`CountLikelihood` for a softmax model, whose weights are a flattened (d, K - 1) matrix."""

    def __init__(
        self, features: Callable[[Indices], Floats], codes: Indices, counts: Indices
    ) -> None:
        self._contrasts = contrasts(counts.shape[1])
        self._blocks = [
            (features(rows.ravel()).reshape(*rows.shape, -1), real, counts[groups].astype(float))
            for groups, rows, real in padded_groups(codes, np.arange(len(counts)), _BLOCK_ROWS)
        ]

    def __call__(self, weights: Floats, group_effect: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the log-likelihood, its gradient and the information, for each line of weights."""
        k, width = weights.shape
        sums = np.zeros(k), np.zeros((k, width)), np.zeros((k, width, width))
        flat = attenuation(group_effect)
        weights, effect = weights * flat[:, None], group_effect * flat
        for features, real, counts in self._blocks:
            cells = self._contrasts.size * max(real.size, features[:, 0].size)
            for some in np.array_split(np.arange(k), min(k, 1 + k * cells // _BLOCK_CELLS)):
                parts = self._terms(features, real, counts, weights[some], effect[some])
                for total, part in zip(sums, parts, strict=True):
                    total[some] += part
        return sums[0], sums[1] * flat[:, None], sums[2] * flat[:, None, None] ** 2

    def _terms(
        self, features: Floats, real: Any, counts: Floats, weights: Floats, effect: Floats
    ) -> tuple[Floats, Floats, Floats]:
        (g, m, d), k, basis = features.shape, len(weights), self._contrasts
        n_classes, free = basis.shape
        by_class = basis @ weights.reshape(k, d, free).swapaxes(1, 2)
        logits = (by_class.reshape(-1, d) @ features.swapaxes(1, 2)).reshape(g, k, n_classes, m)
        logits = np.maximum(logits - logits.max(axis=2, keepdims=True), -LOGIT_LIMIT)
        p = (softmax(logits, axis=2) * real[:, None, None]).reshape(g * k, n_classes, m)
        value, slope, inflation = saddlepoint(p, np.repeat(counts, k, axis=0), np.tile(effect, g))
        gradient = ((basis.T @ slope).reshape(g, -1, m) @ features).sum(axis=0)

        # Information: how the expected counts move with the weights, against their covariance.
        mean = basis.T @ p
        squares = np.einsum("ca,cb->abc", basis, basis).reshape(-1, n_classes)
        own = (squares @ p).reshape(-1, free, free, m) - mean[:, :, None] * mean[:, None]
        moves = (own.reshape(g, -1, m) @ features).reshape(g * k, free, free, d)
        spread = inflation[:, None, None] * own.sum(axis=3) + 1e-7 * np.eye(free)
        whiten = np.linalg.inv(np.linalg.cholesky(spread))
        moves = whiten @ moves.swapaxes(2, 3).reshape(g * k, free, -1)
        moves = moves.reshape(g, k, free, -1).swapaxes(0, 1).reshape(k, g * free, -1)
        return (
            value.reshape(g, k).sum(axis=0),
            gradient.reshape(k, free, d).swapaxes(1, 2).reshape(k, -1),
            moves.swapaxes(1, 2) @ moves,
        )


def class_probabilities(p: Floats, codes: Indices, counts: Indices) -> Floats:
    """Update each row's class probabilities, shape (n, K), with its group's counts, shape (G, K).

    Rows sum to one, and each group's columns to its counts. The result is exact for small groups
    (up to about 55 rows in three equal classes). Larger ones get the tilted probabilities.

    Examples
    --------
    >>> p = np.array([[0.6, 0.2, 0.2], [0.3, 0.4, 0.3]])
    >>> class_probabilities(p, np.array([0, 0]), np.array([[1, 1, 0]])).round(2)
    array([[0.8, 0.2, 0. ],
           [0.2, 0.8, 0. ]])
    """
    q = np.maximum(p, 1e-9)
    for groups, rows, real in padded_groups(codes, np.arange(len(counts)), _BLOCK_ROWS):
        block = (q[rows] * real[..., None]).swapaxes(1, 2)
        tilted = tilt(block, counts[groups].astype(float), 1e-10 * rows.shape[1])[0]
        q[rows[real]] = tilted.swapaxes(1, 2)[real]
    for rows, classes, pattern in _alike(codes, counts):
        cells = rows.T[:, None], classes.T[None]
        q[cells] = _exact_members(q[cells], pattern)
    return q


def _alike(codes: Indices, counts: Indices) -> Iterator[tuple[Indices, Indices, Indices]]:
    """Yield the rows and classes of small groups whose counts, put in order, are the same."""
    classes = np.argsort(counts, axis=1, kind="stable")
    patterns, kinds = np.unique(np.sort(counts, axis=1), axis=0, return_inverse=True)
    sizes = counts.sum(axis=1)
    order, starts = np.argsort(codes, kind="stable"), np.cumsum(sizes) - sizes
    for kind, pattern in enumerate(patterns):
        cells, present = pattern.sum() * np.prod(pattern[:-1] + 1.0), pattern > 0
        if present.sum() > 1 and cells <= _EXACT_CELLS:
            groups = np.flatnonzero(kinds == kind)
            for some in np.array_split(groups, 1 + int(len(groups) * cells // _BLOCK_CELLS)):
                rows = order[starts[some, None] + np.arange(pattern.sum())]
                yield rows, classes[some][:, present], pattern[present]


def _exact_members(p: Floats, counts: Indices) -> Floats:
    """Add one member at a time, keeping the running counts of all classes but the last.

    `p` and the result have the shape (m, K, g).
    """
    size, axes = len(p), range(len(counts) - 1)
    fewer = [(*[slice(None)] * axis, slice(None, -1)) for axis in axes]
    more = [(*[slice(None)] * axis, slice(1, None)) for axis in axes]
    before = np.zeros((size + 1, *(counts[:-1] + 1), p.shape[2]))
    before[(0,) * len(counts)] = 1.0
    for i in range(size):
        before[i + 1] = before[i] * p[i, -1]
        for k in axes:
            before[i + 1][more[k]] += before[i][fewer[k]] * p[i, k]
    after, q = np.zeros_like(before[0]), np.empty_like(p)
    after[tuple(counts[:-1])] = 1.0
    for i in reversed(range(size)):
        earlier = after * p[i, -1]
        q[i, -1] = (before[i] * earlier).sum(axis=tuple(axes))
        for k in axes:
            onward = after[more[k]] * p[i, k]
            q[i, k] = (before[i][fewer[k]] * onward).sum(axis=tuple(axes))
            earlier[fewer[k]] += onward
        after = earlier
    return q / q.sum(axis=1, keepdims=True)
