"""Measure what group shares reveal, by setting an outsider to guess labels that the owner knows."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from uncoarsen.core.seeds import derive_seed
from uncoarsen.risk.group_outsider import (
    SideSample,
    given_counts,
    learn_from_labels,
    looked_up,
    prior_logits,
)
from uncoarsen.risk.group_scores import learn_from_shares
from uncoarsen.risk.hits import Hits, known_rows, scored
from uncoarsen.risk.public import Public


@dataclass(frozen=True)
class GroupOutcome:
    """One release against one size of side sample. Arrays have the shape (draws, rows)."""

    hits: Hits
    probability: np.ndarray


class GroupTrial:
    """Outsiders who try one label under any number of releases, sharing what they can.

    The true labels reach the guessers in three ways only: as the side sample, as each published
    group's count, and as the overall prevalence, which every guesser is granted.

    Parameters
    ----------
    features : DataFrame or ndarray of shape (n_rows, n_features)
        What the outsider knows about every row.
    labels : ndarray of shape (n_rows,)
        The true labels, 0 or 1.
    draws : int
        Random draws of each side sample.
    seed : int
        Seed of the draws and the fits.
    before : DataFrame, optional
        What the outsider knows without the release, if that also publishes some of `features`.
    """

    def __init__(
        self, features: Any, labels: np.ndarray, draws: int, seed: int, before: Any = None
    ) -> None:
        self._before = None if before is None else GroupTrial(before, labels, draws, seed)
        self.public, self.labels, self.draws, self.seed = Public.of(features), labels, draws, seed
        self._samples: dict[int, list[SideSample]] = {}
        self._baselines: dict[tuple[bytes, int], list[np.ndarray]] = {}
        self._from_shares: dict[bytes, np.ndarray | None] = {}

    def run(
        self, groups: np.ndarray, exact_rows: int, published: np.ndarray | None = None
    ) -> GroupOutcome:
        """Guess every label with and without the shares.

        Both guessers know `exact_rows` labels and the codes in `groups`. The shares are those of
        `published`, which are the same groups unless some have been merged.
        """
        published = groups if published is None else published
        samples, counts = self._side_samples(exact_rows), np.bincount(published, self.labels)
        if (view := (_key(groups), exact_rows)) not in self._baselines:
            unaided, nobody = self._before or self, np.zeros_like(groups)
            self._baselines[view] = [
                unaided._beliefs(s, groups, nobody, None) for s in unaided._side_samples(exact_rows)
            ]
        if (release := _key(published)) not in self._from_shares:
            seed = derive_seed(self.seed, "shares")
            self._from_shares[release] = learn_from_shares(self.public, published, counts, seed)
        results = []
        for sample, without in zip(samples, self._baselines[view], strict=True):
            informed = self._beliefs(sample, groups, published, self._from_shares[release])
            # Rounding lets a tie fall the same way for every guesser.
            guesses = (np.round(p, 4) > 0.5 for p in (informed, without, self.labels.mean()))
            parts = [*(guess == self.labels for guess in guesses), informed]
            results.append([scored(part, sample.rows) for part in parts])
        with_release, without_release, blind, probability = np.swapaxes(results, 0, 1)
        return GroupOutcome(Hits(with_release, without_release, blind, published), probability)

    def strongest(
        self, groups: np.ndarray, exact_rows: int, published: np.ndarray | None = None
    ) -> GroupOutcome:
        """As `run`, but with no labels return a guess of each group's majority, if that is better.

        Without labels nobody can tell whether the model of the shares helps or misleads. One
        outsider may trust it and another not, and the owner has both to fear.
        """
        published = groups if published is None else published
        outcome = self.run(groups, exact_rows, published)
        shares = (np.bincount(published, self.labels) / np.bincount(published))[published][None]
        right = ((shares > 0.5) == self.labels).astype(float)
        if exact_rows or right.mean() <= outcome.hits.with_release.mean():
            return outcome
        return GroupOutcome(replace(outcome.hits, with_release=right), shares)

    def _beliefs(
        self,
        sample: SideSample,
        groups: np.ndarray,
        published: np.ndarray,
        from_shares: np.ndarray | None,
    ) -> np.ndarray:
        # A forest can win the blend by memorising repeated people, which look-ups do better.
        starts = (
            prior_logits(models, groups, float(self.labels.mean()), from_shares)
            for models in (sample, sample.linear())
        )
        logits = looked_up(starts, sample, np.vstack([self.public.levels, groups]))
        return given_counts(logits, published, np.bincount(published, self.labels), sample)

    def _side_samples(self, size: int) -> list[SideSample]:
        if size not in self._samples:
            samples = []
            for draw in range(self.draws if size else 1):
                rows = known_rows(len(self.labels), size, self.seed, draw)
                seed = derive_seed(self.seed, "sample", draw)
                samples.append(learn_from_labels(self.public.matrix, rows, self.labels[rows], seed))
            self._samples[size] = samples
        return self._samples[size]


def _key(codes: np.ndarray) -> bytes:
    return hashlib.sha256(codes.tobytes()).digest()


def disclosed(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Tell which rows belong to a group whose members all have the same label.

    Examples
    --------
    >>> disclosed(np.array([1, 1, 0, 1, 0]), np.array([0, 0, 1, 1, 2])).tolist()
    [True, True, False, False, True]
    """
    counts = np.bincount(groups, labels)
    return ((counts == 0) | (counts == np.bincount(groups)))[groups]
