"""The verdict rules, tried on simulated studies in which the truth is known."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.core.repeats import estimate
from uncoarsen.core.runner import grid, run_cells
from uncoarsen.core.seeds import derive_seed
from uncoarsen.studies.claims import VERDICTS
from uncoarsen.studies.rules import NEEDED, ON_AVERAGE, decide, gain_of

SETTINGS, REPEATS = 8, 10
# The true effect in each setting, where the claim is an effect of 1.
TRUTHS = {
    "none of it": [0.0] * SETTINGS,
    "half of it": [0.5] * SETTINGS,
    "all of it": [1.0] * SETTINGS,
    "all of it in half the settings": [0.0, 1.0] * (SETTINGS // 2),
}
# One repeat's standard deviation, on the same scale.
NOISES = (0.1, 0.4, 2.0)


def rule_cell(seed: int, truth: str, noise: float, studies: int) -> list[dict[str, Any]]:
    """Simulate many studies of one claim, and return how often each rule gives each verdict."""
    rng = np.random.default_rng(derive_seed(seed, "rules", truth, noise))
    bar, counts = gain_of(1.0), Counter[tuple[str, str]]()
    for _ in range(studies):
        gains = rng.normal(TRUTHS[truth], noise, (REPEATS, SETTINGS))
        each = [bar.standing(*estimate(setting)[2:]) for setting in gains.T]
        pooled = [bar.standing(*estimate(gains.mean(axis=1))[2:])]
        for word in NEEDED:
            counts[word, decide(pooled if word == ON_AVERAGE else each, word)] += 1
    return [
        {"quantifier": word, "verdict": verdict, "share": counts[word, verdict] / studies}
        for word in NEEDED
        for verdict in VERDICTS[:-1]
    ]


def rule_study(seed: int, studies: int = 400) -> pd.DataFrame:
    """Return the share of simulated studies that get each verdict, by truth, noise and rule."""
    return run_cells(rule_cell, grid(seed=[seed], truth=TRUTHS, noise=NOISES, studies=[studies]))
