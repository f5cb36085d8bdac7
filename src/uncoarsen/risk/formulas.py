"""Guess a value by arithmetic on other columns: sums, products and ratios, with exceptions."""

from itertools import combinations

import numpy as np
import pandas as pd

from uncoarsen.core.encoding import FeatureEncoder
from uncoarsen.risk.public import MANY_LEVELS

_MOST_PAIRED = 16
_TRIMMINGS, _KEPT = 6, 0.8  # a formula may have a fifth of exceptions
_ADDS_A_TERM = (1, 2, 3)  # the rounds of trimming after which a product or ratio joins
_EXACTLY = 1e-3  # allows for rounding to whole units


def numbers_of(columns: pd.DataFrame) -> np.ndarray:
    """Return the columns in their own units, with text and gaps as indicators."""
    encoder = FeatureEncoder(scale=None, missing_indicators=True, max_categories=MANY_LEVELS)
    return encoder.fit_transform(columns)


def logarithms(numbers: np.ndarray) -> np.ndarray:
    """Return the logarithms of the sizes, which turn products into sums. Zeros count as ones."""
    logs = np.log(np.where(numbers == 0, 1, np.abs(numbers)))
    return np.where(np.isin(numbers, (0, 1)).all(axis=0), numbers, logs)


def pair_terms(numbers: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return the columns that go most with `values`, and each pair's sum, product and so on."""
    ranks = pd.DataFrame(numbers).rank().to_numpy()
    ranks = ranks - ranks.mean(axis=0)
    strength = abs(pd.Series(values).rank().to_numpy() @ ranks) / (ranks.std(axis=0) + 1e-9)
    best = numbers.T[np.argsort(-strength)[:_MOST_PAIRED]]
    with np.errstate(all="ignore"):
        pairs = [t for a, b in combinations(best, 2) for t in (a + b, a - b, a * b, a / b, b / a)]
    return np.nan_to_num(np.column_stack([*best, *pairs]), posinf=0, neginf=0)


def by_formula(
    numbers: np.ndarray, values: np.ndarray, known: np.ndarray, terms: np.ndarray | None = None
) -> np.ndarray:
    """Fit a sum of `numbers` and a few `terms` to most of the `known` rows, and apply it to all.

    Examples
    --------
    >>> parts = np.random.default_rng(0).uniform(1, 9, (50, 2))
    >>> pay, known = parts.prod(axis=1), np.arange(40)
    >>> pay[3] = 500
    >>> bool(np.allclose(by_formula(parts, pay, known, pair_terms(parts, pay))[40:], pay[40:]))
    True
    """
    design = np.column_stack([np.ones(len(values)), scaled(numbers)])
    # One wild cell would draw the first fit to itself, and never be trimmed.
    reach = abs(design[known]).max(axis=1)
    kept = known[reach <= np.quantile(reach, 0.95)]
    for trimming in range(_TRIMMINGS):
        guesses = design @ np.linalg.lstsq(design[kept], values[kept])[0]
        misses = abs(guesses - values)[known]
        kept = known[misses <= np.quantile(misses, _KEPT)]
        if terms is not None and trimming in _ADDS_A_TERM:
            best = _best_term(design[kept], terms[kept], values[kept])
            design = np.column_stack([design, scaled(terms[:, [best]])])
    return guesses


def scaled(numbers: np.ndarray) -> np.ndarray:
    """Give each column a mean of 0 and a standard deviation of 1."""
    spread = numbers.std(axis=0)
    return (numbers - numbers.mean(axis=0)) / np.where(spread > 0, spread, 1)


def _best_term(design: np.ndarray, terms: np.ndarray, values: np.ndarray) -> int:
    both = scaled(np.column_stack([values, terms]))
    left = both - design @ (np.linalg.pinv(design) @ both)
    return int(np.argmax(abs(left[:, 0] @ left[:, 1:]) / (left[:, 1:].std(axis=0) + 1e-9)))


def exact_multiples(terms: np.ndarray, values: np.ndarray) -> int:
    """Count the most rows in which one term is a fixed multiple of the value.

    A term that only predicts is nearly right more often than exactly right, and counts for nothing.
    """
    most = 0
    for term in terms.T:
        both = (term != 0) & (values != 0)
        ratios = np.sort(np.log(abs(values[both] / term[both])))
        same = np.searchsorted(ratios, ratios + _EXACTLY) - np.arange(len(ratios))
        if same.max(initial=0) > most:
            near = np.sum(abs(ratios - ratios[same.argmax()]) < 5 * _EXACTLY)
            most = int(same.max()) if 2 * same.max() >= near else most
    return most
