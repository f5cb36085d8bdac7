"""Find the columns from which a guesser reads the secret back, whatever they are called.

A *reader* is shown some columns and some of the secrets. Columns give the secret away if a reader
then gets nearly all the rows that a blind guess misses, or is certain of a part. Columns that only
predict it leave the reader wrong too often.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.class_weight import compute_sample_weight

from uncoarsen.risk.exposure import FEW_PEOPLE
from uncoarsen.risk.formulas import (
    by_formula,
    exact_multiples,
    logarithms,
    numbers_of,
    pair_terms,
    scaled,
)

# The share of a blind guess's misses that a reader must win. A label has only two values, so
# strong predictors together come closer to it than to a value.
_MANY, _MOST, _NEARLY, _ALL = 0.75, 0.85, 0.9, 0.95
_FOLDS, _MOST_ROWS = 4, 3000
_FEWEST = 10  # rows; fewer could be read by luck
_NO_CHANCE = 1e-5
_MOST_STEPS, _EXCEPTIONS = 40, 0.06  # the cuts tried, and the share of a cut's smaller side
_NEAR, _SLIPS = 25, 4  # the rows on each side that show a cut to be sharp, and their exceptions

# Takes the positions of the known rows, and guesses every row.
Guess = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Reader:
    """One way to read the secret back.

    ``reads`` says whether some columns are enough, ``tells`` what they then give away, and
    ``whole`` whether that is the secret itself. It takes columns ``alone``, ``together`` or both.
    """

    reads: Callable[[pd.DataFrame], bool]
    tells: str
    whole: bool = True
    alone: bool = True
    together: bool = True


@dataclass(frozen=True)
class Giveaway:
    """Columns that give something away, none of them needlessly. The most detailed is first."""

    columns: list[str]
    tells: str
    whole: bool


def giveaways(features: pd.DataFrame, readers: Iterable[Reader]) -> list[Giveaway]:
    """Find sets of columns that give the secret away, until the rest are safe.

    The rest are all but the first column of each set.
    """
    detail = features.nunique(dropna=False).sort_values(ascending=False, kind="stable")
    left, found = list(detail.index[detail > 1]), []
    for reader in readers:
        for name in [name for name in left if reader.alone and reader.reads(features[[name]])]:
            found.append(Giveaway([name], reader.tells, reader.whole))
            left.remove(name)
        while reader.together and left and reader.reads(features[left]):
            needed = _fewest(features[left], reader)
            found.append(Giveaway(needed, reader.tells, reader.whole))
            left.remove(needed[0])
    return found


def _fewest(features: pd.DataFrame, reader: Reader) -> list[str]:
    """Drop columns, many at a time at first, for as long as the reader succeeds."""
    needed, step = list(features), features.shape[1]
    while step > 1:
        step = (step + 1) // 2
        for start in reversed(range(0, len(needed), step)):
            fewer = needed[:start] + needed[start + step :]
            if fewer and reader.reads(features[fewer]):
                needed = fewer
    return needed


def value_readers(
    values: np.ndarray, tolerance: float, bands: np.ndarray | None = None
) -> list[Reader]:
    """Return the readers of `values`. Given the codes of `bands`, they have those to go on too."""
    rows = np.random.default_rng(0).permutation(len(values))[:_MOST_ROWS]
    truth, parts = values[rows], np.zeros(len(rows)) if bands is None else bands[rows]
    # The tolerance alone would be too lenient with a column that varies little, such as height.
    spread = np.ptp(np.quantile(np.unique(values), [0.25, 0.75]))
    window = np.clip(tolerance * abs(truth), spread / 200, spread / 10)
    blind = sum(_most_caught(truth[parts == p], window[parts == p]) for p in np.unique(parts))

    def won(guesses: np.ndarray) -> float:
        gained = np.sum(abs(guesses - truth) <= window) - blind
        return gained / (len(rows) - blind) if gained >= _FEWEST else 0.0

    reads = _reading(rows, truth, None if bands is None else parts.astype(str), won)
    readers = [
        Reader(partial(reads, _value_tree, _MOST), "the values", alone=bands is None),
        Reader(partial(reads, _value_formulas, _MOST), "the values", alone=bands is None),
    ]
    if bands is not None:
        return readers
    return [
        *readers,
        Reader(partial(reads, _value_formulas, _MANY), "most values", whole=False),
        Reader(partial(_copies_some, values), "some values exactly", whole=False, alone=False),
        Reader(
            partial(_cuts, values), "on which side of a cut each value lies", False, together=False
        ),
    ]


def label_readers(labels: np.ndarray, groups: np.ndarray, *, shares: bool = False) -> list[Reader]:
    """Return the readers of `labels`. With `shares`, they have each group's share to go on too."""
    order = np.random.default_rng(0).permutation(len(labels))
    # Both labels count equally, so a rare one is neither lost nor drowned in the score.
    rows = np.concatenate([order[labels[order] == label][: _MOST_ROWS // 2] for label in (0, 1)])
    truth, share = labels[rows], (np.bincount(groups, labels) / np.bincount(groups))[groups[rows]]
    rarer = int(labels.mean() < 0.5)

    def errors(guesses: np.ndarray) -> np.ndarray:
        return np.bincount(truth, guesses != truth) / np.bincount(truth)

    blind = errors(share > labels.mean()).sum() if shares else 1.0

    def won(guesses: np.ndarray) -> float:
        wrong = errors(guesses)
        found = (1 - wrong[rarer]) * np.sum(truth == rarer)
        by_luck = min(wrong[1 - rarer] + 1 / len(rows), 1) ** found
        return float(1 - wrong.sum() / blind) if by_luck < 10 * _NO_CHANCE else 0.0

    if np.bincount(truth).min() < 2 or blind == 0:
        return []
    reads = _reading(rows, truth, share if shares else None, won)
    readers = [
        Reader(partial(reads, _label_trees, _ALL), "the labels", alone=not shares),
        Reader(partial(reads, _label_models, _ALL), "the labels", alone=False),
        Reader(partial(reads, _label_trees, _MOST), "most labels", False, together=False),
        Reader(partial(reads, _label_trees, _NEARLY), "most labels", False, alone=False),
        Reader(partial(reads, _label_models, _NEARLY), "most labels", False, alone=False),
    ]
    if shares:
        return readers
    return [
        *readers,
        Reader(partial(_one_sided, labels), "some labels for certain", False, together=False),
        Reader(partial(_holds_shares, labels, groups), "the planned shares", False, together=False),
    ]


def _reading(
    rows: np.ndarray, truth: np.ndarray, beside: np.ndarray | None, won: Callable[..., float]
) -> Callable[..., bool]:
    """Return a test of whether guessers win enough from some columns, `beside` the release's."""
    scores: dict[tuple[Any, int], float] = {}

    def reads(guessers: Callable[..., Iterator[Guess]], needed: float, frame: pd.DataFrame) -> bool:
        if (key := (guessers, pd.util.hash_pandas_object(frame).sum())) not in scores:
            shown = frame.iloc[rows]
            if beside is not None:
                shown = pd.concat([shown, pd.Series(beside, shown.index)], axis=1)
            scores[key] = max(won(_held_out(guess, len(rows))) for guess in guessers(shown, truth))
        return scores[key] >= needed

    return reads


def _held_out(guess: Guess, n_rows: int) -> np.ndarray:
    """Guess each row from the secrets of other rows."""
    folds, guesses = np.arange(n_rows) % _FOLDS, np.empty(n_rows)
    for fold in range(_FOLDS):
        guesses[folds == fold] = guess(np.flatnonzero(folds != fold))[folds == fold]
    return guesses


def _most_caught(values: np.ndarray, window: np.ndarray) -> int:
    """Count the values for which the best single guess is right."""
    starts, ends = np.sort(values - window), np.sort(values + window)
    return int(np.max(np.arange(1, len(values) + 1) - np.searchsorted(ends, starts)))


def _codes(columns: pd.DataFrame) -> np.ndarray:
    """Rank each column, so that a tree can part any value from any other."""
    return np.column_stack([pd.factorize(column, sort=True)[0] for _, column in columns.items()])


def _fitted(model: Any, X: np.ndarray, secret: np.ndarray, known: np.ndarray) -> np.ndarray:
    return model.fit(X[known], secret[known]).predict(X)


def _value_tree(columns: pd.DataFrame, values: np.ndarray) -> Iterator[Guess]:
    yield partial(_fitted, DecisionTreeRegressor(random_state=0), _codes(columns), values)


def _value_formulas(columns: pd.DataFrame, values: np.ndarray) -> Iterator[Guess]:
    numbers = numbers_of(columns)
    yield partial(by_formula, numbers, values)
    logs, sizes = logarithms(numbers), logarithms(values[:, None])[:, 0]
    yield lambda known: np.exp(by_formula(logs, sizes, known).clip(max=700))
    if columns.shape[1] > 1:
        yield partial(by_formula, numbers, values, terms=pair_terms(numbers, values))


def _label_trees(columns: pd.DataFrame, labels: np.ndarray) -> Iterator[Guess]:
    # Pruning ignores a copy's exceptions, and a full tree looks up levels.
    for pruning in (0.01, 0.0):
        tree = DecisionTreeClassifier(class_weight="balanced", ccp_alpha=pruning, random_state=0)
        yield partial(_fitted, tree, _codes(columns), labels)


def _label_models(columns: pd.DataFrame, labels: np.ndarray) -> Iterator[Guess]:
    def line(X: np.ndarray, known: np.ndarray) -> np.ndarray:
        # Heavy weights all but lift the penalty, as a sharp threshold needs.
        weights = 1000 * compute_sample_weight("balanced", labels[known])
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return LogisticRegression().fit(X[known], labels[known], weights).predict(X)

    numbers = numbers_of(columns)
    yield partial(line, scaled(numbers))
    yield partial(line, scaled(logarithms(numbers)))
    forest = ExtraTreesClassifier(15, max_features=0.7, random_state=0)
    yield partial(_fitted, forest, _codes(columns), labels)


def _copies_some(values: np.ndarray, columns: pd.DataFrame) -> bool:
    """Say whether a column, or arithmetic on two, is the value in a twentieth of the rows."""
    # One row of each value, since heaps agree by chance.
    rows = np.random.default_rng(0).permutation(len(values))
    rows = rows[~pd.Series(values[rows]).duplicated()][:_MOST_ROWS]
    numbers = columns.iloc[rows].select_dtypes("number").fillna(0).to_numpy(dtype=float)
    if not numbers.size:
        return False
    exact = exact_multiples(pair_terms(numbers, values[rows]), values[rows])
    return exact >= max(2 * _FEWEST, len(rows) / 20)


def _unusual(column: pd.Series) -> np.ndarray:
    """Tell which rows differ from the commonest value, which may be a gap."""
    codes = pd.factorize(column, use_na_sentinel=False)[0]
    return codes != np.bincount(codes).argmax()


def _cuts(values: np.ndarray, columns: pd.DataFrame) -> bool:
    """Say whether most steps between a column's levels part high values from low, nearly cleanly.

    A predictor errs most near the cut and a made column anywhere, so a sharp step may err more.
    One clean step of many is no sign of a made column: directors do earn most.
    """
    filled = columns.iloc[:, 0].notna().to_numpy()
    if _FEWEST < filled.sum() < len(filled) and _cuts(values[filled], columns[filled]):
        return True
    order = np.argsort(values, kind="stable")
    column, values = columns.iloc[order, 0], values[order]
    levels = pd.factorize(column, use_na_sentinel=False)[0]
    if levels.max() >= len(levels) / FEW_PEOPLE:
        levels = _unusual(column).astype(int)
    height = pd.Series(values).rank().groupby(levels).transform("mean").to_numpy()
    steps, gaps, clean = np.unique(height)[:-1], np.flatnonzero(np.diff(values)), []
    for high in height > steps[:: len(steps) // _MOST_STEPS + 1, None]:
        wrong = np.cumsum(high) + np.sum(~high) - np.cumsum(~high)
        if (smaller := min(high.sum(), np.sum(~high))) >= _FEWEST:
            cut = gaps[wrong[gaps].argmin()] + 1
            right = np.sum(~high[:cut][-_NEAR:]) + np.sum(high[cut:][:_NEAR])
            sharp = right >= 2 * _NEAR - _SLIPS and wrong[cut - 1] < smaller / 3
            clean.append(sharp or wrong[cut - 1] <= _EXCEPTIONS * smaller)
    return 2 * sum(clean) > len(clean)


def _one_sided(labels: np.ndarray, columns: pd.DataFrame) -> bool:
    """Say whether a column is filled in, leaves its usual value or has a word, for one label only.

    A good predictor's safest level may lack a rare label, so a word must lack a common one.
    """
    column, shares = columns.iloc[:, 0], np.bincount(labels) / len(labels)
    sides = _unusual(column), column.notna(), column.notna() & (column != 0)
    counts = np.array([np.bincount(labels[side], minlength=2) for side in sides])
    sizes = counts.sum(axis=1, keepdims=True)
    lacking = counts <= _EXCEPTIONS * shares * sizes
    if np.any(lacking & (binom.cdf(counts, sizes, shares) < _NO_CHANCE)):
        return True
    words = pd.get_dummies(labels).groupby(column.to_numpy()).sum().to_numpy()
    alone = (words[:, ::-1] == 0) & (shares < 2 / 3) & (column.dtype.kind != "f")
    return bool(np.any(alone & (shares**words * len(words) < _NO_CHANCE)))


def _holds_shares(labels: np.ndarray, groups: np.ndarray, columns: pd.DataFrame) -> bool:
    """Say whether a straight line turns a column, or it over the group's size, into the shares."""
    by_group, sizes = columns.iloc[:, 0].groupby(groups), np.bincount(groups)
    if columns.dtypes.iloc[0].kind != "f" or len(sizes) < 4 or by_group.nunique().max() > 1:
        return False
    own = by_group.first()
    table = pd.DataFrame({"share": np.bincount(groups, labels) / sizes, 1: own, 2: own / sizes})
    return bool(table.corr(min_periods=4).iloc[0, 1:].abs().max() > 0.995)
