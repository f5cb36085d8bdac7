"""Chapter 11's comparison on chapter 6's data sets and splits, which shaped `BandRecovery`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from uncoarsen.bands.paper.bayesian import BayesianLatentDensityRegressor
from uncoarsen.core.checks import check_integer
from uncoarsen.core.notices import collected_notices
from uncoarsen.core.runner import grid, run_cells
from uncoarsen.core.seeds import derive_seed
from uncoarsen.studies.bands_paper.benchmarks import LARGE
from uncoarsen.studies.bands_paper.data import BENCHMARKS, benchmark, exact_rows
from uncoarsen.studies.bands_paper.scores import ANY, Rows
from uncoarsen.studies.recovery.scores import interval_scores, score_models


def recovery_cell(seed: int, dataset: str, share: float, repeat: int) -> Rows:
    """Score every model on one split, and the whole band and Bayesian model 3 as intervals."""
    data, exact = benchmark(dataset), exact_rows(dataset, share, seed, repeat)
    bayesian = BayesianLatentDensityRegressor(data.bands, model=3, method="exact")
    with collected_notices():
        bayesian.fit(data.X, data.observed(exact))
    intervals = {
        "whole band": np.column_stack(data.bands.bounds(data.codes[~exact])),
        "Bayesian model 3": bayesian.predict_interval(data.X[~exact]),
    }
    shared = {"exact_rows": int(exact.sum()), "reading": ANY}
    rows = [
        {"model": name, **shared, **interval_scores(data, exact, ends)}
        for name, ends in intervals.items()
    ]
    return rows + score_models(data, exact, derive_seed(seed, dataset, share, repeat, "draws"))


def recovery_study(
    seed: int, repeats: int, large_repeats: int, shares: Sequence[float]
) -> pd.DataFrame:
    """Run the six benchmarks, with `large_repeats` splits of the two large ones."""
    check_integer(large_repeats, "large_repeats")
    cells = []
    for name in BENCHMARKS:
        count = large_repeats if name in LARGE else repeats
        cells += grid(seed=[seed], dataset=name, share=shares, repeat=range(count))
    return run_cells(recovery_cell, cells)
