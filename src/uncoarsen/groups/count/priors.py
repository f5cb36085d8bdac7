"""The candidate models: families of features, each with several normal priors on the weights.

Scales are standard deviations of the logit across rows. A weight is a candidate's prior
probability, up to a constant. One set of them serves all data.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import logit

from uncoarsen.core.arrays import Floats
from uncoarsen.groups.count.context import ContextMap
from uncoarsen.groups.count.features import GraphMap, KernelMap, LinearMap
from uncoarsen.groups.count.likelihood import Indices
from uncoarsen.groups.count.posterior import Candidates


@dataclass(frozen=True)
class Prior:
    """Independent normal priors on the weights, the intercept aside.

    With K classes, `mean` may have K - 1 columns, one for each of `several.contrasts`.
    """

    weight: float
    mean: Floats
    variances: Floats
    scale: float


@dataclass(frozen=True)
class Unseen:
    """A guess at how groups differ beyond their members' own features, and its prior probability.

    Both kinds of difference shift a whole group's logits. `effect` is the standard deviation of
    the part that is unrelated to the group's typical features, and `context` of the related part.
    """

    chance: float = 1.0
    effect: float = 0.0
    context: float = 0.0


@dataclass
class Family:
    """Candidates that share their features: a constant, then each map's output.

    A family that is `carried` adds the scores of an earlier model. Any `context` comes last.
    """

    name: str
    maps: Sequence[Callable[[Floats], Floats]]
    models: Candidates
    carried: bool = False
    context: ContextMap | None = None

    def design(self, rows: Floats, earlier: Floats, context: Floats | None = None) -> Floats:
        """Return the features of standardised `rows`, with their `earlier` scores and context."""
        parts = [np.ones((len(rows), 1)), *(step(rows) for step in self.maps)]
        if self.carried:
            parts.append(earlier)
        if self.context:
            parts.append(self.context(rows) if context is None else context)
        return np.hstack(parts)


def as_candidates(
    priors: Sequence[Prior], intercept: Floats, unseen: Sequence[Unseen], contexts: int = 0
) -> Candidates:
    """Pair each prior with the K - 1 intercepts and each guess about groups, in `contexts` ways."""
    pairs, free = list(product(priors, unseen)), len(intercept)
    mean: Floats = np.zeros((len(pairs), 1 + len(priors[0].variances) + contexts, free))
    variances = np.empty_like(mean)
    for k, (prior, guess) in enumerate(pairs):
        mean[k, : 1 + len(prior.mean)] = np.vstack([intercept, np.c_[prior.mean] * np.ones(free)])
        own = [(1 + prior.scale / 3) ** 2, *prior.variances]
        variances[k] = np.c_[[*own, *[max(guess.context, 1e-3) ** 2] * contexts]]
    mean = mean.reshape(len(pairs), -1)
    precision = np.eye(mean.shape[1]) / variances.reshape(len(pairs), 1, -1)
    return Candidates(
        mean=mean,
        precision=precision,
        group_effect=np.array([guess.effect for _, guess in pairs]),
        log_prior=np.log([prior.weight * guess.chance for prior, guess in pairs]),
        weights=mean.copy(),
        hessian=precision.copy(),
        log_evidence=np.full(len(pairs), -np.inf),
    )


def _even(linear: LinearMap, scale: float) -> Floats:
    """Return equal variances that give the logit this scale."""
    return np.full(len(linear.variances), scale**2 / linear.variances.sum())


def upper_end_positive(scores: Floats, intercept: float) -> float:
    """Return the prior probability that high `scores`, and not low ones, go with the positives.

    If the classes are the two clusters of the scores, the positive cluster is about as large as the
    prevalence, whose logit is `intercept`. If neither cluster is that large, the odds stay even.
    """
    n, below = len(scores), np.arange(1, len(scores))
    between = np.sort(scores - scores.mean()).cumsum()[:-1] ** 2 / (below * (n - below))
    upper = logit(1 - below[between.argmax()] / n)
    matches = 0.05 + np.exp(-(((intercept - np.array([upper, -upper])) / 0.2) ** 2) / 2)
    return float(matches[0] / matches.sum())


def _either_way(
    weight: float, upper: float, axis: Floats, scale: float, rest: Floats
) -> list[Prior]:
    """Say that the classes lie along `axis`, with positives at its top by the chance `upper`."""
    variances = rest + (0.3 * scale * axis) ** 2
    return [
        Prior(weight * chance, sign * scale * axis, variances, scale)
        for sign, chance in ((1, upper), (-1, 1 - upper))
    ]


def featureless_priors() -> list[Prior]:
    """Say that the features tell nothing."""
    return [Prior(0.02, np.zeros(0), np.zeros(0), 3.0)]


def vague_priors(linear: LinearMap, weight: float = 0.1) -> list[Prior]:
    """Allow any straight boundary, blurred or sharp."""
    zero = np.zeros(len(linear.variances))
    return [Prior(weight / 3, zero, _even(linear, scale), scale) for scale in (0.5, 1.5, 4.0)]


def leading_priors(linear: LinearMap, sample: Floats, intercept: float) -> list[Prior]:
    """Allow a straight boundary between two classes across a leading component."""
    axes = np.diag(linear.variances**-0.5)
    # Loadings exaggerate how much features differ as signs of the class, so even them out.
    loadings = linear.axes[:, 0]
    leading = (np.sign(loadings) * np.sqrt(np.abs(loadings))) @ linear.axes
    leading /= np.sqrt(leading**2 @ linear.variances)
    priors: list[Prior] = []
    upper = upper_end_positive(linear(sample) @ leading, intercept)
    for scale, blur in ((2.0, 0.25), (2.0, 0.6), (4.0, 0.3), (7.0, 0.6)):
        priors += _either_way(0.1, upper, leading, scale, _even(linear, blur * scale))
    for axis in axes[1:2]:
        priors += _either_way(0.04, 0.5, axis, 3.0, _even(linear, 1.5))
    return priors


def spread_priors(linear: LinearMap) -> list[Prior]:
    """Allow straight boundaries between several classes, mostly across the leading components."""
    shape = linear.variances / (linear.variances**2).sum()
    return [Prior(0.1, 0 * shape, shape * scale**2, scale) for scale in (3.0, 8.0)]


def single_priors(linear: LinearMap, favoured: Indices, slopes: Floats) -> list[Prior]:
    """Allow straight boundaries that one feature sets.

    `slopes`, of shape (columns, K - 1), has a unit step in each column, pointed as the counts
    suggest. Only the `favoured` columns are tried, since the rest would get next to no weight.
    """
    weight = 0.04 / len(slopes)
    return [
        Prior(weight, scale * np.outer(linear.axes[j], slopes[j]), _even(linear, rest), scale)
        for j in favoured
        for scale, rest in ((2.0, 1.0), (4.0, 1.5))
    ]


def _smooth(graph: GraphMap, scale: float, power: float) -> Floats:
    variances = graph.roughness**-power
    return variances * scale**2 / variances.sum()


def _cluster_weight(graph: GraphMap) -> float:
    return 0.02 + 0.6 * graph.clarity


def cluster_priors(graph: GraphMap) -> list[Prior]:
    """Allow boundaries through the gaps between clusters, the more so if the gaps are plain."""
    zero, weight = np.zeros(len(graph.roughness)), _cluster_weight(graph) / 2
    return [Prior(weight, zero, _smooth(graph, scale, 1), scale) for scale in (4.0, 12.0)]


def split_priors(graph: GraphMap, sample: Floats, intercept: float) -> list[Prior]:
    """Say that two classes lie on the two sides of the plainest gap."""
    first, weight = np.eye(len(graph.roughness))[0], _cluster_weight(graph)
    functions, priors = graph(sample[:1000]), []
    for axis, scale, blur, power in (
        (first, 3.0, 0.2, 1),
        (first, 12.0, 0.6, 2),
        (graph.split, 8.0, 0.2, 1),
        (graph.split, 12.0, 0.6, 1),
    ):
        upper = upper_end_positive(functions @ axis, intercept)
        priors += _either_way(weight, upper, axis, scale, _smooth(graph, blur * scale, power))
    return priors


def mixture_priors(linear: LinearMap, matchings: Sequence[Floats], weight: float) -> list[Prior]:
    """Say that each class is one cloud of a mixture, nearly or roughly.

    A matching is the (K - 1, K - 1) matrix that turns the clouds' scores into the classes'.
    """
    zero = np.zeros((len(linear.variances), len(matchings[0])))
    return [
        Prior(
            weight / 2,
            np.vstack([zero, trust * matching]),
            np.append(_even(linear, drift), [(0.3 * trust) ** 2] * len(matching)),
            3.0,
        )
        for matching in matchings
        for trust, drift in ((1.0, 1.0), (0.5, 2.5))
    ]


def kernel_priors(linear: LinearMap, kernel: KernelMap) -> list[Prior]:
    """Allow a smoothly curved boundary."""
    zero = np.zeros(len(linear.variances) + kernel.rank)
    return [
        Prior(0.015, zero, np.append(_even(linear, straight), [curved**2] * kernel.rank), curved)
        for straight, curved in ((2.5, 1.0), (1.0, 3.0), (1.0, 10.0))
    ]


def term_priors(linear: LinearMap, n_terms: int, log_prior: float) -> list[Prior]:
    """Allow a straight boundary, bent by a few products and steps."""
    zero, weight = np.zeros(len(linear.variances) + n_terms), 0.05 * np.exp(max(log_prior, -700))
    return [
        Prior(weight, zero, np.append(_even(linear, 2.5), [bend**2] * n_terms), 3.0)
        for bend in (0.7, 4.0)
    ]


def carried_priors(linear: LinearMap, weight: float, free: int) -> list[Prior]:
    """Say that the earlier model, which has `free` scores, still holds nearly or roughly."""
    mean = np.vstack([np.zeros((len(linear.variances), free)), np.eye(free)])
    return [
        Prior(weight / 2, mean, np.append(_even(linear, drift), [0.3**2] * free), 3.0)
        for drift in (0.3, 1.5)
    ]
