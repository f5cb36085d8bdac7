"""People's labels from their states' shares, where groups have formed themselves."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from uncoarsen.core.checks import check_integer
from uncoarsen.core.encoding import FeatureEncoder
from uncoarsen.core.runner import grid, run_cells
from uncoarsen.core.seeds import derive_seed
from uncoarsen.datasets.bundled import load
from uncoarsen.groups.count.classifier import CountLikelihoodClassifier
from uncoarsen.groups.count.likelihood import member_probabilities
from uncoarsen.groups.grouping import group_shares
from uncoarsen.studies.counts.accuracy import fit_quietly

TASKS = {"Trump voters": "cces_votes", "Renters": "loans"}
N_KNOWN = 200


def _scores(guesses: dict[str, Any], labels: np.ndarray, secret: Any) -> list[dict[str, Any]]:
    return [
        {
            "method": method,
            "accuracy": ((q > 0.5) == labels)[secret].mean(),
            "confidence": np.maximum(q, 1 - q)[secret].mean(),
            "brier": np.square(q - labels)[secret].mean(),
        }
        for method, q in guesses.items()
    ]


def shares_cell(task: str, seed: int) -> list[dict[str, Any]]:
    """Guess every label from the shares, with the hedge and without it."""
    data = load(TASKS[task])
    labels, shares = data.y.to_numpy(), group_shares(data.y, data.groups)
    guesses = {"the state's share alone": shares}
    for method, hedge in {"counts, no hedge": False, "counts, hedged": True}.items():
        model = CountLikelihoodClassifier("linear", hedge=hedge, random_state=seed)
        guesses[method] = fit_quietly(model, data.X, shares, data.groups).member_proba_
    return _scores(guesses, labels, slice(None))


def known_cell(task: str, seed: int, repeat: int) -> list[dict[str, Any]]:
    """Reveal a random sample of labels, and score the guesses about the others.

    The rival learns from the sample alone, and then makes each state's probabilities add up.
    """
    data, state = load(TASKS[task]), derive_seed(seed, "known", repeat)
    labels, shares = data.y.to_numpy(), group_shares(data.y, data.groups)
    secret = np.random.default_rng(state).permutation(len(labels)) >= N_KNOWN
    known = np.where(secret, np.nan, labels)
    model = CountLikelihoodClassifier("linear", random_state=state)
    fit_quietly(model, data.X, shares, data.groups, known=known)
    values, codes = FeatureEncoder().fit_transform(data.X), pd.factorize(data.groups)[0]
    p = LogisticRegression().fit(values[~secret], known[~secret]).predict_proba(values)[:, 1]
    counts = np.bincount(codes, shares).round().astype(int)
    guesses = {
        f"counts and {N_KNOWN} labels": model.member_proba_,
        f"logistic regression on the {N_KNOWN}": member_probabilities(p, codes, counts),
    }
    return _scores(guesses, labels, secret)


def states_study(seed: int, repeats: int) -> pd.DataFrame:
    """Score each method on each of `TASKS`, with `repeats` samples of known labels.

    ``confidence`` is the accuracy that the probabilities imply.
    """
    samples = grid(task=TASKS, seed=[seed], repeat=range(check_integer(repeats, "survey_repeats")))
    alone = run_cells(shares_cell, grid(task=TASKS, seed=[seed]), label="states")
    both = pd.concat([alone, run_cells(known_cell, samples, label="known labels")])
    return both[["task", "method", "accuracy", "confidence", "brier"]].reset_index(drop=True)
