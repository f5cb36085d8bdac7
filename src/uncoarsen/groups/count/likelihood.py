"""The probability of a group's count, and each member's probability once the count is known."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from uncoarsen.core.arrays import Floats

Indices = NDArray[np.intp]

#: Groups up to this size get the exact likelihood while fitting.
EXACT_SIZE = 16
#: Added to a count's variance, so that a certain count has probability 1 and not infinity.
VARIANCE_FLOOR = 1 / (2 * np.pi)
#: Logits are clipped here, so that a product of `EXACT_SIZE` probabilities cannot underflow.
LOGIT_LIMIT = 30.0
# Members' probabilities are computed once, so exactness is affordable for far larger groups.
_EXACT_MEMBER_SIZE = 256
# A small group's count says little about its shift, so a few points integrate over that.
_SHIFTS, _SHIFT_WEIGHTS = np.polynomial.hermite_e.hermegauss(11)


def padded_groups(
    codes: Indices, chosen: Indices, max_rows: int
) -> Iterator[tuple[Indices, Indices, NDArray[np.bool_]]]:
    """Arrange the `chosen` groups in rectangles of similar size, one line a group.

    Yields
    ------
    groups : ndarray, shape (g,)
    rows : ndarray, shape (g, m)
        The members' positions in `codes`, padded to the largest of these groups.
    real : ndarray of bool, shape (g, m)
        False at the padding.
    """
    sizes = np.bincount(codes)
    order, starts = np.argsort(codes, kind="stable"), np.cumsum(sizes) - sizes
    chosen = chosen[np.argsort(sizes[chosen], kind="stable")]
    ascending, first = sizes[chosen], 0
    while first < len(chosen):
        similar = int(np.searchsorted(ascending, ascending[first] * 3 // 2, side="right"))
        groups = chosen[first : min(similar, first + max(1, max_rows // ascending[first]))]
        places = np.arange(sizes[groups[-1]])
        real = places < sizes[groups, None]
        yield groups, order[np.where(real, starts[groups, None] + places, 0)], real
        first += len(groups)


def exact_count(p: Floats, counts: Indices) -> tuple[Floats, Floats]:
    """Compute the Poisson-binomial probability of each count by adding one member at a time.

    Parameters
    ----------
    p : ndarray, shape (m, g, k)
        The probabilities of m members of g groups under k models. Padding has probability 0.
    counts : ndarray of int, shape (g,)

    Returns
    -------
    log_likelihood : ndarray, shape (g, k)
    q : ndarray, shape (m, g, k)
        Each member's probability, given the count.
    """
    size, width, lines = len(p), int(counts.max()) + 1, np.arange(len(counts))
    odds = p / (1 - p)
    # before[i, j] sums the odds of all ways to have j positives among the first i members.
    before = np.zeros((size + 1, width, *p.shape[1:]))
    before[:, 0] = 1.0
    for i in range(size):
        np.multiply(before[i, :-1], odds[i], out=before[i + 1, 1:])
        before[i + 1, 1:] += before[i, 1:]
    total = before[size, counts, lines]
    # after[j] does the same for the members after i, who must bring j positives up to the count.
    after = np.zeros_like(before[0])
    after[counts, lines] = 1.0
    q = np.empty_like(p)
    for i in reversed(range(size)):
        onward = after[1:] * odds[i]
        np.einsum("jgk,jgk->gk", before[i, :-1], onward, out=q[i])
        after[:-1] += onward
    return np.log(total * (1 - p).prod(axis=0)), q / total


def shifted_count(p: Floats, counts: Indices, group_effect: Floats) -> tuple[Floats, Floats]:
    """Allow for an unseen shift in each group's logits, whose standard deviation is `group_effect`.

    A shift u multiplies the odds of every labelling with the count c by the same exp(uc), so the
    sum over labellings is not needed again. Shapes are as in `exact_count`.

    Returns
    -------
    log_ratio : ndarray, shape (g, k)
        What to add to the log-likelihood.
    p : ndarray, shape (m, g, k)
        The members' probabilities, averaged over the shifts that the count makes likely.
    """
    total, mean = np.zeros(p.shape[1:]), np.zeros_like(p)
    for shift, weight in zip(_SHIFTS, _SHIFT_WEIGHTS / _SHIFT_WEIGHTS.sum(), strict=True):
        factor = np.exp(shift * group_effect)
        scales = 1 + p * (factor - 1)
        chance = weight * factor ** counts[:, None] / scales.prod(axis=0)
        total += chance
        mean += chance * factor / scales
    return np.log(total), p * mean / total


def attenuation(group_effect: Floats) -> Floats:
    """Return the factor by which logits flatten when averaged over an unseen normal shift."""
    return 1 / np.sqrt(1 + np.pi / 8 * group_effect**2)


def normal_count(
    residual: Floats, variance: Floats, group_effect: Floats | float = 0.0
) -> tuple[Floats, Floats]:
    """Return a count's approximate log-likelihood, and the variance that it assumes.

    `residual` is the count less the sum of p, and `variance` is the sum of p(1 - p).
    `group_effect` is the standard deviation of an unseen shift in a whole group's logits.
    """
    spread = variance + (group_effect * variance) ** 2 + VARIANCE_FLOOR
    return -0.5 * (np.log(2 * np.pi * spread) + residual**2 / spread), spread


def tilt(logits: Floats, codes: Indices, counts: Floats) -> Floats:
    """Shift each group's logits by one number, so that its probabilities sum to its count."""
    sizes = np.bincount(codes)
    mixed = (counts > 0) & (counts < sizes)
    target = np.where(mixed, counts, sizes / 2)
    reach = np.abs(logits).max() + 1
    shift = logit(target / sizes)
    low, high = shift - reach, shift + reach
    for _ in range(100):
        p = expit(logits + shift[codes])
        excess = np.bincount(codes, p) - target
        settled = np.abs(excess) <= 1e-12 * sizes
        if settled.all():
            break
        low, high = np.where(excess < 0, shift, low), np.where(excess > 0, shift, high)
        newton = shift - excess / (np.bincount(codes, p * (1 - p)) + 1e-100)
        inside = (newton > low) & (newton < high)
        shift = np.where(settled, shift, np.where(inside, newton, (low + high) / 2))
    return np.where(mixed[codes], p, (counts > 0)[codes])


def member_probabilities(p: Floats, codes: Indices, counts: Indices) -> Floats:
    """Update each row's probability with its group's count.

    The result is exact for groups of up to 256 rows. Larger groups get the tilted probabilities,
    whose error shrinks with the variance of the count.

    Parameters
    ----------
    p : ndarray, shape (n,)
        Each row's probability of being positive.
    codes : ndarray of int, shape (n,)
        Each row's group, from 0 to G - 1.
    counts : ndarray of int, shape (G,)
        Each group's number of positives.

    Returns
    -------
    ndarray, shape (n,)
        Probabilities that sum to each group's count.

    Examples
    --------
    >>> member_probabilities(np.array([0.8, 0.5]), np.array([0, 0]), np.array([1])).round(2)
    array([0.8, 0.2])
    """
    sizes = np.bincount(codes)
    # Tilting changes no conditional probability, and it makes the count likely: nothing underflows.
    q = tilt(logit(np.clip(p, 1e-9, 1 - 1e-9)), codes, counts.astype(float))
    small = np.flatnonzero((sizes <= _EXACT_MEMBER_SIZE) & (counts > 0) & (counts < sizes))
    for groups, rows, real in padded_groups(codes, small, max_rows=4096):
        q[rows[real]] = _exact_members(np.where(real, q[rows], 0.0), counts[groups])[real]
    return np.clip(q, 0.0, 1.0)


def _exact_members(p: Floats, counts: Indices) -> Floats:
    # As `exact_count`, but in probabilities: slower, and safe where a product of odds overflows.
    lines, size = np.arange(len(p)), p.shape[1]
    before = np.zeros((size + 1, len(p), counts.max() + 1))
    before[0, :, 0] = 1.0
    for i in range(size):
        before[i + 1] = before[i] * (1 - p[:, i, None])
        before[i + 1, :, 1:] += before[i, :, :-1] * p[:, i, None]
    after = np.zeros_like(before[0])
    after[lines, counts] = 1.0
    q = np.empty_like(p)
    for i in reversed(range(size)):
        onward = after[:, 1:] * p[:, i, None]
        q[:, i] = np.einsum("gj,gj->g", before[i, :, :-1], onward)
        after *= 1 - p[:, i, None]
        after[:, :-1] += onward
    return q / before[size, lines, counts][:, None]
