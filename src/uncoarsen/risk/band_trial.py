"""Measure what bands reveal, by setting an outsider to guess values that the owner knows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from uncoarsen.bands.edges import Bands
from uncoarsen.core.seeds import derive_seed
from uncoarsen.risk.band_cells import within
from uncoarsen.risk.band_outsider import guess_values
from uncoarsen.risk.band_scores import (
    NO_BANDS,
    BandRelease,
    CommonKnowledge,
    ExactSample,
    learn_from_release,
    learn_from_sample,
)
from uncoarsen.risk.hits import Hits, known_rows
from uncoarsen.risk.public import Public

PANEL_ROWS = 12_000  # so many measure a risk to within a point


@dataclass(frozen=True)
class BandOutcome:
    """One release against one size of exact sample. Arrays have the shape (draws, rows)."""

    hits: Hits
    error_with: np.ndarray
    error_without: np.ndarray
    guess: np.ndarray
    chance: np.ndarray


class BandTrial:
    """Outsiders who try one column under any number of releases, sharing what they can.

    The true values reach the guessers in three ways only: as the exact sample, as band codes, and
    as the column's quartiles, which every guesser is granted.

    Parameters
    ----------
    features : DataFrame or ndarray of shape (n_rows, n_features)
        What the outsider knows about every row.
    values : ndarray of shape (n_rows,)
        The true values.
    tolerance : float
        A guess is right within this share of the truth.
    draws : int
        Random draws of each exact sample.
    seed : int
        Seed of the draws and the fits.
    weights : ndarray of shape (n_rows,), optional
        How many people each row stands for, when right guesses are counted.
    whole : int, optional
        The size of sample whose outsider guesses every row. In a large file the others learn from
        every row's band, but are scored on `PANEL_ROWS` random rows.
    before : DataFrame, optional
        What the outsider knows without the release, if that also publishes some of `features`.
    """

    def __init__(
        self,
        features: Any,
        values: np.ndarray,
        tolerance: float,
        draws: int,
        seed: int,
        weights: np.ndarray | None = None,
        whole: int | None = None,
        before: Any = None,
    ) -> None:
        self.public, self.values, self.weights = Public.of(features), values, weights
        self.tolerance, self.draws, self.seed, self.whole = tolerance, draws, seed, whole
        self._before = self.public if before is None else Public.of(before)
        self._known = CommonKnowledge.of(values)
        self._releases: dict[Bands, BandRelease] = {}
        self._samples: dict[int, list[ExactSample]] = {}
        self._baselines: dict[int, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}

    def run(self, bands: Bands, exact_rows: int, draws: int | None = None) -> BandOutcome:
        """Guess values with and without `bands`, given `exact_rows` known values.

        With `draws`, the result is a quick estimate: it uses only so many draws, and borrows what
        the features were found to say under similar bands.
        """
        if exact_rows not in self._samples:
            self._prepare(exact_rows)
        without, error_without, blind = (part[:draws] for part in self._baselines[exact_rows])
        right, error, guess, chance = self._guess(
            self._samples[exact_rows][:draws], self._release(bands, bool(draws))
        )
        hits = Hits(right, without, blind, weights=self.weights)
        return BandOutcome(hits, error, error_without, guess, chance)

    def _learn(self, public: Public, size: int) -> list[ExactSample]:
        n, samples = len(self.values), []
        panel = known_rows(n, n if size == self.whole else PANEL_ROWS, self.seed, -1)
        for draw in range(self.draws if size else 1):
            exact = known_rows(n, size, self.seed, draw)
            rows = np.concatenate([exact, np.setdiff1d(panel, exact)])
            seed = derive_seed(self.seed, "sample", draw)
            samples.append(learn_from_sample(public, rows, self.values[exact], self._known, seed))
        return samples

    def _prepare(self, size: int) -> None:
        samples = self._learn(self.public, size)
        unaided = samples if self._before is self.public else self._learn(self._before, size)
        right, error, _, _ = self._guess(unaided, self._release(NO_BANDS))
        blind = [within(self._blind_guess(s), self.values, self.tolerance) for s in samples]
        self._baselines[size] = right, error, np.where(np.isnan(right), np.nan, blind)
        self._samples[size] = samples

    def _blind_guess(self, sample: ExactSample) -> float:
        """Return the one guess that an outsider with no public columns makes for every row."""
        rows = np.arange(len(sample.values) + 1)
        nothing = Public.of(np.empty((len(self.values), 0)))
        sample = learn_from_sample(nothing, rows, sample.values, self._known, 0)
        release = learn_from_release(nothing, NO_BANDS, np.zeros_like(rows), self._known, 0)
        return float(guess_values(sample, release, self._known, self.tolerance, 0).guess[-1])

    def _release(self, bands: Bands, borrow: bool = False) -> BandRelease:
        if bands not in self._releases:
            codes, seed = bands.assign(self.values), derive_seed(self.seed, "release")
            for other in self._releases.values() if borrow else ():
                # Two bands cannot show how far values scatter, so they neither lend nor borrow.
                fewer, more = sorted([len(bands), len(other.bands)])
                if fewer > 2 and more <= 2 * fewer:
                    return replace(other, bands=bands, codes=codes)
            self._releases[bands] = learn_from_release(self.public, bands, codes, self._known, seed)
        return self._releases[bands]

    def _guess(self, samples: list[ExactSample], release: BandRelease) -> np.ndarray:
        results = np.full((4, len(samples), len(self.values)), np.nan)
        for draw, sample in enumerate(samples):
            seed = derive_seed(self.seed, "guess", draw)
            found = guess_values(sample, release, self._known, self.tolerance, seed)
            truth, size = self.values[sample.rows], len(sample.values)
            right = within(found.guess, truth, self.tolerance)
            parts = np.array([right, np.abs(found.median - truth), found.guess, found.chance])
            results[:, draw, sample.rows[size:]] = parts[:, size:]
        return results


def usefulness_scale(values: np.ndarray) -> np.ndarray:
    """Return the logarithms of `values` if all are positive, and otherwise the values."""
    return np.log(values) if values.min() > 0 else values


def variance_kept(
    values: np.ndarray, codes: np.ndarray, weights: np.ndarray | None = None
) -> float:
    """Return the share of the variance of `values` that lies between the bands.

    Examples
    --------
    >>> variance_kept(np.array([0.0, 2, 4, 6]), np.array([0, 0, 1, 1]))
    0.8
    """
    weights = np.ones(len(values)) if weights is None else weights
    centred = values - np.average(values, weights=weights)
    totals, sizes = np.bincount(codes, weights * centred), np.bincount(codes, weights)
    between, total = np.sum(totals[sizes > 0] ** 2 / sizes[sizes > 0]), weights @ centred**2
    return float(between / total) if total else 0.0
