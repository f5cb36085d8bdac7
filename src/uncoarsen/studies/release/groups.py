"""Risk against usefulness for releases of votes: exact shares, and two private alternatives."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from uncoarsen.core.checks import as_numbers, check_integer
from uncoarsen.core.encoding import FeatureEncoder
from uncoarsen.core.runner import grid, run_cells
from uncoarsen.core.seeds import derive_seed
from uncoarsen.groups.grouping import kmeans_groups, label_dependent_groups, random_groups
from uncoarsen.risk.band_trial import variance_kept
from uncoarsen.risk.group_outsider import given_noisy_counts, learn_from_labels, prior_logits
from uncoarsen.risk.group_trial import GroupTrial, disclosed
from uncoarsen.studies.release.bands import part_counts, sample_rows, shares_of

GROUPINGS = ("random", "by features", "by label")
KNOWN_LABELS = 200
PRIVATE_VOTERS = 20_000


def voter_file(seed: int, voters: int, repeat: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Draw voters, without the party and ideology that would give most votes away."""
    X, votes = sample_rows("cces_votes", voters, seed, repeat)
    return X.drop(columns=["pid7na", "ideo"]), votes


def groups_cell(
    seed: int, voters: int, group_counts: tuple[int, ...], repeat: int
) -> list[dict[str, Any]]:
    """Measure every number and kind of groups on one file."""
    X, votes = voter_file(seed, voters, repeat)
    trial_seed = derive_seed(seed, "votes", repeat)
    trial = GroupTrial(X, votes, 1, trial_seed)
    results = []
    for n_groups in group_counts:
        state = derive_seed(seed, "groups", n_groups, repeat)
        made = (
            random_groups(len(votes), n_groups, state),
            kmeans_groups(X, n_groups, state),
            label_dependent_groups(votes, n_groups, 0.4, state),
        )
        for grouping, groups in zip(GROUPINGS, made, strict=True):
            release = {"n_groups": n_groups, "grouping": grouping}
            shares = shares_of(trial.run(groups, KNOWN_LABELS).hits.summary())
            usefulness = {"kept": variance_kept(votes, groups)}
            results.append(
                release | shares | usefulness | {"disclosed": disclosed(votes, groups).mean()}
            )
    return results


def groups_study(seed: int, repeats: int, voters: int, group_counts: Sequence[int]) -> pd.DataFrame:
    """Return the shares guessed and disclosed outright, for each release and repeat."""
    check_integer(voters, "voters", minimum=2 * KNOWN_LABELS)
    counts = part_counts(group_counts, "group_counts")
    cells = grid(seed=[seed], voters=[voters], group_counts=[counts], repeat=range(repeats))
    return run_cells(groups_cell, cells)


def randomised_response(labels: np.ndarray, epsilon: float, rng: np.random.Generator) -> np.ndarray:
    """Keep each label with probability ``expit(epsilon)``, and flip it otherwise."""
    return np.where(rng.random(labels.shape) < expit(epsilon), labels, 1 - labels)


def noisy_counts(counts: np.ndarray, epsilon: float, rng: np.random.Generator) -> np.ndarray:
    """Add noise whose chance of being d is proportional to ``exp(-epsilon * abs(d))``."""
    up, down = rng.geometric(-np.expm1(-epsilon), (2, *counts.shape))
    return counts + up - down


def privacy_cell(
    seed: int, group_size: int, epsilons: tuple[float, ...], repeat: int
) -> list[dict[str, Any]]:
    """Release the votes of random groups in three ways, to an outsider with the same prior."""
    X, votes = voter_file(seed, PRIVATE_VOTERS + KNOWN_LABELS, repeat)
    rng = np.random.default_rng(derive_seed(seed, "privacy", repeat))
    known, features = np.arange(KNOWN_LABELS), FeatureEncoder().fit_transform(X)
    sample = learn_from_labels(features, known, votes[known], int(rng.integers(2**31)))
    logits = prior_logits(sample, np.zeros_like(votes), votes[known].mean())
    # The rows are in random order, so runs of them are random groups.
    members = KNOWN_LABELS + np.arange(PRIVATE_VOTERS // group_size * group_size)
    labels, logits = (column[members].reshape(-1, group_size) for column in (votes, logits))
    counts, without = labels.sum(axis=1), np.mean((logits > 0) == labels)

    def row(release: str, epsilon: float, belief: np.ndarray, shares: np.ndarray) -> dict[str, Any]:
        return {
            "release": release,
            "epsilon": epsilon,
            "risk": np.mean((belief > 0.5) == labels) - without,
            "share_error": np.sqrt(np.mean((shares - counts / group_size) ** 2)),
        }

    exact = given_noisy_counts(expit(logits), counts, np.inf)
    results = [row("exact counts", np.inf, exact, counts / group_size)]
    for epsilon in epsilons:
        answers, keep = randomised_response(labels, epsilon, rng), expit(epsilon)
        belief = expit(logits + epsilon * (2 * answers - 1))
        unbiased = (answers.mean(axis=1) - (1 - keep)) / (2 * keep - 1)
        results.append(row("randomised response", epsilon, belief, unbiased))
        noisy = noisy_counts(counts, epsilon, rng)
        belief = given_noisy_counts(expit(logits), noisy, epsilon)
        results.append(row("noisy counts", epsilon, belief, noisy / group_size))
    return results


def privacy_study(
    seed: int, repeats: int, group_size: int, epsilons: Sequence[float]
) -> pd.DataFrame:
    """Return each mechanism's risk and its error in the groups' shares, for each repeat."""
    if check_integer(group_size, "group_size") > 50:
        raise ValueError(f"group_size must be at most 50; got {group_size}.")
    epsilons = as_numbers(epsilons, "epsilons")
    if wrong := [epsilon for epsilon in epsilons if not 0 < epsilon < np.inf]:
        raise ValueError(f"epsilons must be positive and finite; got {wrong[0]}.")
    budgets = tuple(sorted(set(map(float, epsilons))))
    cells = grid(seed=[seed], group_size=[group_size], epsilons=[budgets], repeat=range(repeats))
    return run_cells(privacy_cell, cells)
