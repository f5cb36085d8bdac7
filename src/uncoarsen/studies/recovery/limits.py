"""Chapter 11: simulated incomes that break one assumption at a time."""

import numpy as np
import pandas as pd

from uncoarsen.bands.edges import Bands
from uncoarsen.bands.interval.regressor import IntervalRegressor
from uncoarsen.bands.metrics import mse
from uncoarsen.bands.recovery.estimator import BandRecovery
from uncoarsen.core.checks import check_choice
from uncoarsen.core.notices import collected_notices
from uncoarsen.core.runner import grid, run_cells
from uncoarsen.core.seeds import derive_seed
from uncoarsen.studies.bands_paper.data import BandedData
from uncoarsen.studies.bands_paper.scores import Rows
from uncoarsen.studies.recovery.scores import rival_estimates

BANDS = Bands([0, 15, 30, 50, np.inf])
ROWS, EXACT = 600, 120
SCENARIOS = ("all is well", "modest volunteers", "hidden tail")


def limit_cell(seed: int, scenario: str, repeat: int) -> Rows:
    """Score both estimators and extra trees on log-normal incomes, changed as `scenario` says.

    ``mse_ratio`` compares with an oracle that knows each band's true mean and no feature.
    """
    check_choice(scenario, "scenario", SCENARIOS)
    state = derive_seed(seed, "limits", repeat)
    rng = np.random.default_rng(state)
    x = rng.normal(size=(ROWS, 3))
    y = 30 * np.exp(x @ [0.45, 0.3, 0.0] + rng.normal(scale=0.25, size=ROWS))
    codes, priority = BANDS.assign(y), rng.random(ROWS)
    if scenario == "modest volunteers":
        priority = priority * pd.Series(y).groupby(codes).rank(pct=True).to_numpy() ** 2
    exact = priority <= np.sort(priority)[EXACT - 1]
    if scenario == "hidden tail":
        edge = BANDS.edges[-2]
        y, exact = np.where(y > edge, edge * (y / edge) ** 2, y), exact & (y < edge)
    X = pd.DataFrame(x, columns=["a", "b", "c"]).assign(band=codes)
    seen, truth = np.where(exact, y, np.nan), y[~exact]
    guesses = {"extra trees": rival_estimates(BandedData(X, y, BANDS), seen, state)["extra trees"]}
    for model in (IntervalRegressor(BANDS, "lognormal"), BandRecovery(BANDS, random_state=state)):
        with collected_notices():
            guesses[type(model).__name__] = model.fit(X, seen).predict(X)
    floor = mse(truth, pd.Series(truth).groupby(codes[~exact]).transform("mean"))
    return [
        {
            "model": name,
            "mse_ratio": mse(truth, guess[~exact]) / floor,
            "bias": float(guess[~exact].mean() / truth.mean() - 1),
        }
        for name, guess in guesses.items()
    ]


def limit_study(seed: int, repeats: int) -> pd.DataFrame:
    """Run every scenario on the same simulated people."""
    return run_cells(limit_cell, grid(seed=[seed], scenario=SCENARIOS, repeat=range(repeats)))
