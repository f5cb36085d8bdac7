"""Set the audit's outsider against independent rivals, with the release and without it."""

import sys
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from harness import Result
from outsider_data import GROUPINGS, LABELS, VALUES, File, Rng
from outsider_rivals import TOLERANCE, Offers, label_rivals, value_rivals

from uncoarsen import Bands
from uncoarsen.core.notices import collected_notices
from uncoarsen.core.threads import one_thread
from uncoarsen.risk.band_trial import BandTrial
from uncoarsen.risk.group_trial import GroupTrial
from uncoarsen.risk.hits import known_rows

ALLOWED = 0.02
GUESSES = 4000  # each file is drawn again until so many rows have been guessed
Scores = Iterator[tuple[str, pd.Series]]


def scores(
    ours: np.ndarray, offers: Offers, right: Callable[[np.ndarray], np.ndarray]
) -> pd.Series:
    """Return the share that each guesser gets right, among the rows that the outsider guessed."""
    hidden = ~np.isnan(ours)
    found = {("outsider", 0): ours[hidden].mean()}
    found |= {(name, i): right(guess)[hidden].mean() for i, (name, guess) in enumerate(offers)}
    return pd.Series(found)


def value_scores(X: pd.DataFrame, values: np.ndarray, size: int, seed: int) -> Scores:
    """Score every guesser without a release, and with five bands of about equal counts."""
    bands = Bands([-np.inf, *np.unique(np.quantile(values, [0.25, 0.4, 0.6, 0.8])), np.inf])
    rows = known_rows(len(values), size, seed, 0)
    hits = BandTrial(X, values, TOLERANCE, 1, seed).run(bands, size).hits
    for case, ours, release in (
        ("no release", hits.without_release, Bands([-np.inf, np.inf])),
        ("five bands", hits.with_release, bands),
    ):
        offers = value_rivals(X, rows, values[rows], release, release.assign(values))
        yield case, scores(ours[0], offers, lambda g: abs(g - values) <= TOLERANCE * abs(values))


def label_scores(X: pd.DataFrame, labels: np.ndarray, size: int, seed: int) -> Scores:
    """Score every guesser on each kind of groups, without their shares and with them."""
    rows, trial = known_rows(len(labels), size, seed, 0), GroupTrial(X, labels, 1, seed)
    for kind, make in GROUPINGS.items():
        groups = make(labels, seed)
        hits = trial.run(groups, size).hits
        for case, ours, counts in (
            ("no release", hits.without_release, None),
            ("shares", hits.with_release, np.bincount(groups, labels)),
        ):
            offers = label_rivals(X, rows, labels[rows], groups, counts)
            yield f"{kind}, {case}", scores(ours[0], offers, lambda guess: guess == labels)


def contest(
    name: str, make: Callable[[Rng], File], score: Callable[..., Scores], seed: int = 0
) -> Iterator[Result]:
    """Compare the outsider with whichever rival does best on one data set."""
    cases: dict[str, list[pd.Series]] = {}
    guessed = 0
    while guessed < GUESSES:
        X, secret = make(np.random.default_rng(seed))
        size = len(X) // 4
        for case, shares in score(X, secret, size, seed):
            cases.setdefault(case, []).append(shares)
        guessed, seed = guessed + max(len(X) - size, GUESSES // 6 + 1), seed + 1
    for case, repeats in cases.items():
        shares = pd.concat(repeats, axis=1)
        ours, rivals = shares.loc["outsider", 0], shares.iloc[1:]
        best = rivals.mean(axis=1).idxmax()
        lead = ours.mean() - rivals.loc[best].mean()
        yield Result(
            f"The outsider on {name}, {case}",
            f"{ours.mean():.1%} guessed; {100 * lead:+.1f} points against {best[0]}",
            f"no rival {100 * ALLOWED:g} points ahead",
            bool(lead >= -ALLOWED),
        )


def contests(only: list[str]) -> Iterator[Result]:
    """Run the contests named in `only`, or all."""
    for files, score in ((VALUES, value_scores), (LABELS, label_scores)):
        for name, make in files.items():
            if name in only or not only:
                with one_thread(), collected_notices():
                    results = list(contest(name, make, score))
                yield from results


def run() -> list[Result]:
    """Return one line for each data set and release."""
    return list(contests([]))


if __name__ == "__main__":
    for result in contests(sys.argv[1:]):
        print(f"{result.work}: {result.measured}", flush=True)
