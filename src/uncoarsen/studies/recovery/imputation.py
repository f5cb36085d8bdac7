"""Chapter 11: analyses of filled-in wages, beside what the exact wages would say."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from uncoarsen.bands.edges import Bands
from uncoarsen.bands.normals import fit_band_normals
from uncoarsen.bands.pooling import pool
from uncoarsen.bands.recovery.estimator import BandRecovery
from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_integer
from uncoarsen.core.notices import collected_notices
from uncoarsen.core.runner import grid, run_cells
from uncoarsen.core.seeds import derive_seed
from uncoarsen.datasets.bundled import load
from uncoarsen.studies.bands_paper.data import BandedData, banded
from uncoarsen.studies.bands_paper.scores import Rows
from uncoarsen.studies.recovery.scores import rival_estimates

ROWS, SHARE, DRAWS = 1000, 0.2, 20
WAGE_BANDS = Bands([50, 300, 600, 1000, np.inf])  # The survey extract starts at 50 dollars a week.


@cache
def wages() -> BandedData:
    """Return ``cps_wages`` with its weekly wages in `WAGE_BANDS`. Do not change it."""
    data = load("cps_wages")
    return banded(data.X, data.y, WAGE_BANDS)


def gini(values: Floats) -> tuple[float, float]:
    """Return the Gini coefficient of positive values, and its variance by linearisation."""
    y, n = np.sort(values), len(values)
    below = (rankdata(y, "ordinal") - 0.5) / n
    # Each value's mean distance from the others.
    distance = y * (2 * below - 1) + y.mean() - 2 * (np.cumsum(y) - y / 2) / n
    index = distance.mean() / (2 * y.mean())
    return float(index), float(np.var((distance - index * y) / y.mean()) / n)


def quantile(values: Floats, level: float) -> tuple[float, float]:
    """Return a quantile, and its variance from the order statistics two errors either side."""
    reach = 2 * np.sqrt(level * (1 - level) / len(values))
    low, middle, high = np.quantile(values, np.clip([level - reach, level, level + reach], 0, 1))
    return float(middle), float(((high - low) / 4) ** 2)


def analyse(X: pd.DataFrame, columns: Floats) -> dict[str, Floats]:
    """Return what a labour economist might report of each column of wages, over its variance."""
    years = X["experience"].to_numpy(dtype=float)
    part_time = X["parttime"] == "yes"
    design = np.column_stack([X["education"], part_time, np.ones(len(X)), years, years**2])
    solver = np.linalg.pinv(design)
    coef = solver @ np.log(columns)
    robust = solver**2 @ (np.log(columns) - design @ coef) ** 2
    centiles = {"10th centile": 0.1, "median": 0.5, "90th centile": 0.9}
    return {
        "education coefficient": np.array([coef[0], robust[0]]),
        "part-time coefficient": np.array([coef[1], robust[1]]),
        **{name: np.apply_along_axis(quantile, 0, columns, at) for name, at in centiles.items()},
        "Gini coefficient": np.apply_along_axis(gini, 0, columns),
    }


@cache
def _truths() -> dict[str, float]:
    found = analyse(wages().X, wages().y[:, None])
    return {name: float(numbers[0, 0]) for name, numbers in found.items()}


def imputation_cell(seed: int, repeat: int) -> Rows:
    """Draw a survey from ``cps_wages``, fill in its banded wages in each way, and analyse it.

    ``error`` is the distance from the same survey's exact answer, as a fraction of the truth.
    """
    population, state = wages(), derive_seed(seed, "imputation", repeat)
    chosen = np.random.default_rng(state).integers(len(population.y), size=ROWS)
    X, y = population.X.iloc[chosen], population.y[chosen]
    exact = np.arange(ROWS) < SHARE * ROWS
    seen = np.where(exact, y, np.nan)
    with collected_notices():
        model = BandRecovery(WAGE_BANDS, random_state=state).fit(X, seen)
    survey = BandedData(X, y, WAGE_BANDS)
    single = {
        "midpoints": fit_band_normals(WAGE_BANDS, []).means[survey.codes],
        "extra trees": rival_estimates(survey, seen, state)["extra trees"],
        "estimates": model.predict(X),
        "exact wages (oracle)": y,
    }
    # Two copies of one column pool to that column's ordinary interval.
    fills = {name: np.c_[column, column] for name, column in single.items()}
    fills["pooled draws"] = model.sample(X, DRAWS)
    ideal, rows = analyse(X, y[:, None]), []
    for method, columns in fills.items():
        for name, found in analyse(X, np.where(exact[:, None], y[:, None], columns)).items():
            pooled, truth = pool(*found), _truths()[name]
            error = (pooled.estimate - ideal[name][0, 0]) / truth
            covered = float(pooled.lower <= truth <= pooled.upper)
            rows.append({"method": method, "quantity": name, "error": error, "coverage": covered})
    return rows


def imputation_study(seed: int, surveys: int) -> pd.DataFrame:
    """Repeat `imputation_cell`. The whole of ``cps_wages`` plays the population."""
    repeats = range(check_integer(surveys, "surveys"))
    return run_cells(imputation_cell, grid(seed=[seed], repeat=repeats))
