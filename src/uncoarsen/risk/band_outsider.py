"""An outsider's best guess at each value, with or without a release of bands.

The guess that most often falls within a tolerance is not the mean. The outsider gives each row a
distribution inside its band, and aims at the window that holds the most probability. That
distribution starts smooth, is corrected by look-ups, and is mixed with a forest's. The exact rows
alone decide how much each counts. No release is a release of one band, so both run the same code.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from uncoarsen.risk.band_cells import Cells, make_cells
from uncoarsen.risk.band_scores import BandRelease, CommonKnowledge, ExactSample, blend
from uncoarsen.risk.band_spreads import Forest, Noise, noise_around
from uncoarsen.risk.linear import ridge
from uncoarsen.risk.lookups import learn_lookups, normalised
from uncoarsen.risk.public import ranges

_FEWEST_TO_MIX = 25  # exact rows; fewer cannot tell one guesser from another
_FEWEST_IN_A_STRATUM = 20
_HEAD_START = 3.0  # in exact rows, for the plainest guesser
_WORTH_A_FOREST = 0.03  # a smaller weight moves hardly any guess
_BLOCK_ROWS = 1000  # so many distributions fit the processor's cache


@dataclass(frozen=True)
class Guesses:
    """For each row: the best guess, the guesser's own chance that it is right, and the median."""

    guess: np.ndarray
    chance: np.ndarray
    median: np.ndarray


def guess_values(
    sample: ExactSample, release: BandRelease, known: CommonKnowledge, tolerance: float, seed: int
) -> Guesses:
    """Guess the values of the sample's rows, from the exact ones, the release and the quartiles."""
    size, codes = len(sample.values), release.codes[sample.rows]
    cells = make_cells(sample.values, release, known, tolerance)
    noises, forest, score = _guessers(sample, release, known, cells, seed)

    def held_out(guesser: Noise | Forest) -> np.ndarray:
        mass = np.zeros((size, len(cells.values)), dtype=np.float32)
        for _, rows, band in _blocks(codes[:size], cells):
            mass[rows, band] = normalised(guesser.mass(rows, band))
        return mass

    weights, seen = _mixture([held_out(noise) for noise in noises], cells)
    levels = np.vstack([sample.public.levels, *([] if sample.public.empty else [ranges(score)])])
    lookups, seen = learn_lookups(levels, codes, cells.of_exact, seen)
    # A forest also finds heaps, but roughly, so it joins only after the look-ups.
    trust = _mixture([seen, held_out(forest)], cells)[0][1] if forest else 0.0

    found, edges = np.full((3, len(codes)), np.nan), release.bands.edges
    for code, rows, band in _blocks(codes[size:], cells):
        rows = rows + size
        mass = np.tensordot(weights, [normalised(noise.mass(rows, band)) for noise in noises], 1)
        for lookup in lookups:
            mass = lookup.correct(mass, rows, band)
        if forest and trust > _WORTH_A_FOREST:
            mass = normalised((1 - trust) * mass + trust * normalised(forest.mass(rows, band)))
        guess, chance = cells.aim(mass, band, tolerance)
        # No part of a window should be spent outside the band.
        low, high = edges[code : code + 2] * (
            1 + tolerance * np.sign(edges[code : code + 2]) * [1, -1]
        )
        median = cells.values[band][(np.cumsum(mass, axis=1) >= 0.5).argmax(axis=1)]
        found[:, rows] = guess.clip(min(low, high), max(low, high)), chance, median
    return Guesses(*found)


def _guessers(
    sample: ExactSample, release: BandRelease, known: CommonKnowledge, cells: Cells, seed: int
) -> tuple[list[Noise], Forest | None, np.ndarray]:
    """Return the smooth guessers, the plainest first, then the forest and each row's score."""
    exact, codes = known.forward(sample.values), release.codes[sample.rows]
    size, strata = len(exact), sample.met
    # A row whose job or person has been met is far better known than one whose has not.
    if np.bincount(strata[:size], minlength=2).min() < _FEWEST_IN_A_STRATUM:
        strata = np.zeros_like(strata)

    def blended(*columns: np.ndarray) -> np.ndarray:
        scores, result = np.column_stack(columns), np.empty(len(codes))
        for rows in filter(np.any, (strata, ~strata)):
            result[rows] = blend(scores[rows], exact[rows[:size]])
        return result

    score = blended(release.score[sample.rows], sample.scores)
    plain = noise_around(score, exact, strata, release.noise, cells)
    if size < _FEWEST_TO_MIX or sample.public.empty:
        return [plain], None, score
    columns = sample.public.matrix[:, sample.useful]
    if np.ptp(codes) == 0:
        return [plain], Forest(np.column_stack([score, columns]), exact, cells, seed), score

    # The features may say little of which band a row is in, and much of where it lies inside.
    inside = cells.bands[:, None] == np.arange(codes.max() + 1)
    means = plain.table @ (inside * cells.points[:, None]) / (plain.table @ inside + 1e-300)
    start = means[plain.line, codes]
    scaled = (np.column_stack([start, score]) - known.centre) / known.spread
    design = np.column_stack(
        [codes[:, None] == np.unique(codes[:size]), scaled, sample.public.matrix]
    )
    inner = start + ridge(design, exact - start[:size])
    forest = Forest(np.column_stack([codes, inner, score, columns]), exact, cells, seed)
    inner = blended(inner, start, forest.mean)
    noise = float(np.std(exact - inner[:size])) + cells.step / 2
    return [plain, noise_around(inner, exact, strata, noise, cells)], forest, score


def _blocks(codes: np.ndarray, cells: Cells) -> Iterator[tuple[int, np.ndarray, slice]]:
    """Yield each band's code, its rows a block at a time, and its cells."""
    for code in np.unique(codes):
        rows = np.flatnonzero(codes == code)
        band = slice(*np.searchsorted(cells.bands, [code, code + 1]))
        for start in range(0, len(rows), _BLOCK_ROWS):
            yield code, rows[start : start + _BLOCK_ROWS], band


def _mixture(held_out: list[np.ndarray], cells: Cells) -> tuple[np.ndarray, np.ndarray]:
    """Return the guessers' weights and their mixture.

    EM fits the weights to the probability that each guesser gave to the window around the truth.
    """
    near = cells.of_exact[:, None] + np.arange(-(cells.window // 2), cells.window // 2 + 1)
    inside = (near >= 0) & (near < len(cells.values))
    windows = [np.take_along_axis(mass, near * inside, axis=1) * inside for mass in held_out]
    chances = np.sum(windows, axis=2) + 1e-5
    weights, prior = np.ones(len(chances)), _HEAD_START * np.eye(len(chances))[0]
    for _ in range(30):
        weights = normalised(weights * (chances / (weights @ chances)).sum(axis=1) + prior)
    weights = weights.astype(np.float32)
    return weights, np.tensordot(weights, held_out, 1)
