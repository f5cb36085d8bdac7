"""An outsider's probability for each member's label, with or without a release of shares.

Both guessers know the features, who is in which group, the overall prevalence and the labels of a
side sample. No release is a release of one group, so both run the same code.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, log_expit, logit, softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from uncoarsen.risk.lookups import learn_lookups

_FOLDS, _TREES, _STRENGTH = 4, 60, 0.3
_HEAD_START = 1.5  # in log odds, for the model that has seen every row through the shares


@dataclass(frozen=True)
class SideSample:
    """Rows whose labels are known, and the logits (one column a model) that they give to all.

    A known row's own logits are out of sample.
    """

    rows: np.ndarray
    labels: np.ndarray
    logits: np.ndarray

    def linear(self) -> "SideSample":
        """Return the sample without the forest, which is the last model."""
        return replace(self, logits=self.logits[:, :-1])


def safe_logit(probabilities: np.ndarray) -> np.ndarray:
    """Return logits, kept finite."""
    return logit(np.clip(probabilities, 1e-3, 1 - 1e-3))


def learn_from_labels(
    features: np.ndarray, rows: np.ndarray, labels: np.ndarray, seed: int
) -> SideSample:
    """Fit a logistic regression and a forest to the side sample."""
    if features.shape[1] == 0 or np.bincount(labels, minlength=2).min() < _FOLDS:
        return SideSample(rows, labels, np.empty((len(features), 0)))
    seen = features[rows]
    folds = list(StratifiedKFold(_FOLDS, shuffle=True, random_state=seed).split(seen, labels))
    # Weights set the penalty, whose own parameter changes its name between versions.
    model, weights = LogisticRegression(solver="newton-cholesky"), np.full(len(seen), _STRENGTH)
    logits = model.fit(seen, labels, weights).decision_function(features)
    for train, test in folds:
        model.fit(seen[train], labels[train], weights[train])
        logits[rows[test]] = model.decision_function(seen[test])
    forest = RandomForestClassifier(
        _TREES, min_samples_leaf=2, max_features=0.4, oob_score=True, random_state=seed
    ).fit(seen, labels)
    votes = forest.predict_proba(features)[:, 1]
    votes[rows] = forest.oob_decision_function_[:, 1]
    return SideSample(rows, labels, np.column_stack([logits, logit(0.02 + 0.96 * votes)]))


def prior_logits(
    sample: SideSample, groups: np.ndarray, prevalence: float, from_shares: np.ndarray | None = None
) -> np.ndarray:
    """Blend the models as the side sample advises, and add what it shows about each group.

    ``from_shares`` holds the logits of a model fitted to the release, if there is one.
    """
    flat = np.full(len(groups), safe_logit(np.array(prevalence)))
    if len(sample.rows) == 0:
        return flat if from_shares is None else from_shares
    models = np.column_stack([flat, sample.logits, *([] if from_shares is None else [from_shares])])
    signs = 2 * sample.labels - 1
    fit = log_expit(signs[:, None] * models[sample.rows]).sum(axis=0)
    # Tempering keeps a small sample from settling on one model too soon.
    merit = fit / max(2.0, np.sqrt(len(signs)) / 4)
    if from_shares is not None:
        merit[-1] += _HEAD_START
    logits = models @ softmax(merit)
    return logits + _group_effects(logits[sample.rows], sample, groups)


def looked_up(starts: Iterable[np.ndarray], sample: SideSample, levels: np.ndarray) -> np.ndarray:
    """Correct logits by the known rows that agree on some columns, where that helps.

    If it helps the first of `starts`, the others are corrected too, and the known rows choose.
    """
    order = np.concatenate([sample.rows, np.setdiff1d(np.arange(levels.shape[1]), sample.rows)])
    known = np.arange(len(sample.rows))
    results: list[tuple[float, np.ndarray]] = []
    for logits in starts:
        mass = expit(np.outer(logits[order], [-1, 1]))
        lookups, left_out = learn_lookups(
            levels[:, order], np.zeros_like(order), sample.labels, mass[known]
        )
        if not lookups and not results:
            return logits
        for lookup in lookups:
            mass = lookup.correct(mass, np.arange(len(order)))
        fit = np.log(left_out[known, sample.labels].clip(1e-3)).sum()
        results.append((fit, safe_logit(mass[np.argsort(order), 1])))
    return max(results, key=lambda result: result[0])[1]


def _group_effects(logits: np.ndarray, sample: SideSample, groups: np.ndarray) -> np.ndarray:
    """Estimate a normal random effect a group, averaging over its standard deviation.

    Returns one effect a row. A known row's comes from the rest of its group.
    """
    effects = np.linspace(-6, 6, 49)
    seen, index = np.unique(groups[sample.rows], return_inverse=True)
    own = log_expit((2 * sample.labels - 1)[:, None] * (logits[:, None] + effects))
    log_likelihood = np.zeros((len(seen), len(effects)))
    np.add.at(log_likelihood, index, own)
    likelihood = softmax(np.vstack([log_likelihood, log_likelihood[index] - own]), axis=1)
    priors = softmax(-((effects[:, None] / np.array([0.05, 0.25, 0.5, 1, 2, 4])) ** 2) / 2, axis=0)
    evidence = likelihood @ priors + 1e-300
    weights = softmax(np.log(evidence[: len(seen)]).sum(axis=0) - np.arange(6))
    means = ((likelihood * effects) @ priors / evidence) @ weights
    by_group = np.zeros(groups.max() + 1)
    by_group[seen] = means[: len(seen)]
    result = by_group[groups]
    result[sample.rows] = means[len(seen) :]
    return result


def given_counts(
    logits: np.ndarray, groups: np.ndarray, counts: np.ndarray, sample: SideSample
) -> np.ndarray:
    """Return each member's probability of being positive, given its group's count.

    Known members are taken off the count. The others' logits are then shifted together until their
    probabilities add up to what is left, which is exact when all that are left agree.
    """
    unknown = np.ones(len(logits), dtype=bool)
    unknown[sample.rows] = False
    left = counts - np.bincount(groups[sample.rows], sample.labels, len(counts))
    free, where = logits[unknown].clip(-12, 12), groups[unknown]
    shift = np.zeros(len(counts))
    for step in 32 / 2 ** np.arange(1, 25):
        shift += step * np.sign(left - np.bincount(where, expit(free + shift[where]), len(counts)))
    probabilities = np.empty(len(logits))
    probabilities[unknown] = expit(free + shift[where])
    probabilities[sample.rows] = sample.labels
    return probabilities


def given_noisy_counts(priors: np.ndarray, noisy_counts: np.ndarray, epsilon: float) -> np.ndarray:
    """Return each member's probability, given a count with two-sided geometric noise.

    ``priors`` has one row a group and one column a member. An infinite ``epsilon`` means no noise.
    """
    n_groups, size = priors.shape
    distance = np.abs(noisy_counts[:, None] - np.arange(size + 1))
    likelihood = np.exp(-epsilon) ** (distance - distance.min(axis=1, keepdims=True))
    # others[g, i, c]: the chance that the members of g other than i hold c positives.
    others = np.zeros((n_groups, size, size))
    others[:, :, 0] = 1
    for member in range(size):
        p = (priors[:, [member]] * (np.arange(size) != member))[:, :, None]
        others = others * (1 - p) + np.roll(others, 1, axis=2) * p
    positive = priors * np.einsum("gic,gc->gi", others, likelihood[:, 1:])
    negative = (1 - priors) * np.einsum("gic,gc->gi", others, likelihood[:, :-1])
    return positive / (positive + negative)
