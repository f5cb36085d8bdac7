"""Chapter 4: Bayesian intervals in the toy example, with the priors on unscaled data."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from uncoarsen.bands.metrics import coverage, interval_score, mse, width
from uncoarsen.bands.paper import posterior
from uncoarsen.bands.paper.bayesian import BayesianLatentDensityRegressor
from uncoarsen.bands.paper.design import MODELS, LatentDesign
from uncoarsen.core.arrays import Floats
from uncoarsen.core.notices import collected_notices
from uncoarsen.core.runner import grid, run_cells
from uncoarsen.core.seeds import derive_seed
from uncoarsen.studies.bands_paper.data import BandedData
from uncoarsen.studies.bands_paper.scores import (
    ANY,
    VARIANTS,
    Rows,
    estimator_reading,
)
from uncoarsen.studies.bands_paper.toy import SIZES, row_table, toy_rows, toy_split

KINDS = ("mean", "new value")


def fit_bayesian(
    data: BandedData, exact: NDArray[np.bool_], model: int, seed: int, **options: Any
) -> BayesianLatentDensityRegressor:
    """Fit one of Table 2's models; `options` go to the estimator."""
    estimator = BayesianLatentDensityRegressor(
        data.bands, model, scale=False, random_state=seed, **options
    )
    with collected_notices():
        return estimator.fit(data.X, data.observed(exact))


def _rms(first: Any, second: Any) -> float:
    return float(np.sqrt(mse(first, second)))


def _score_intervals(
    data: BandedData, x: Floats, exact: NDArray[np.bool_], model: int, reading: str, seed: int
) -> Rows:
    # What `fit_bayesian` does by quadrature, without its checks of a user's table.
    codes, hidden = data.codes, data.y[~exact]
    design = LatentDesign(
        data.bands,
        x[exact],
        codes[exact],
        data.y[exact],
        model=model,
        reading=estimator_reading(reading),
        scale=None,
        seed=int(np.random.default_rng(seed).integers(2**31)),
    )
    rotated = posterior.rotate(design.training, design.target)
    moments, matrix = posterior.exact_moments(rotated), design.matrix(x[~exact], codes[~exact])
    centre = matrix @ (rotated.v @ moments.mean)
    distance = _rms(centre, matrix @ (rotated.v @ (rotated.z / rotated.s)))
    variance, rows = posterior.variance_of_means(rotated, moments, matrix), []
    for kind, noise in zip(KINDS, (0, moments.sigma_squared), strict=True):
        half = special.ndtri(0.975) * np.sqrt(np.maximum(variance + noise, 0))
        ends = np.column_stack([centre - half, centre + half])
        covered, size = coverage(hidden, ends), width(ends)
        found = {"coverage": covered, "width": size, "ratio": covered / size}
        found |= {"score": interval_score(hidden, ends), "distance": distance}
        rows.append({"model": f"model {model}", "reading": reading, "kind": kind, **found})
    return rows


def intervals_cell(seed: int, rows: int, shares: Sequence[float], repeat: int) -> Rows:
    """Score both kinds of 95% interval on one draw. The larger size runs as written only.

    ``distance`` is the root mean squared distance from the least-squares estimates. ``gap`` is
    the same, for the smaller size and the models as written only.
    """
    results, state = [], derive_seed(seed, "toy draws", repeat)
    data, _ = toy_split(seed, rows, 0.5, repeat)
    x = data.X[["x"]].to_numpy()
    for share in shares:
        exact = toy_rows(data, seed, share, repeat)
        for number, reading in VARIANTS:
            written = reading in (ANY, "as_written")
            if rows == max(SIZES) and not written:
                continue
            for row in _score_intervals(data, x, exact, number, reading, state):
                gap = row["distance"] if written and rows == min(SIZES) else np.nan
                results.append({"share": share, **row, "gap": gap})
    return results


def intervals_study(
    seed: int, repeats: int, shares: Sequence[float], large_repeats: int | None = None
) -> pd.DataFrame:
    """Run Table 2 by quadrature on `repeats` fresh draws, or `large_repeats` of the larger size."""
    cells = []
    for rows, count in ((min(SIZES), repeats), (max(SIZES), large_repeats or repeats)):
        cells += grid(seed=[seed], rows=[rows], shares=[tuple(shares)], repeat=range(count))
    return run_cells(intervals_cell, cells)


def sampler_cell(seed: int, shares: Sequence[float]) -> Rows:
    """Fit Table 2's models by NUTS on one draw of the smaller size, and compare with quadrature.

    ``mean_gap`` is the distance between the two posterior means, in posterior standard deviations.
    """
    results = []
    for share in shares:
        data, exact = toy_split(seed, min(SIZES), share)
        banded = data.X[~exact]
        for number in MODELS:
            state, start = derive_seed(seed, "sampler", share, number), time.process_time()
            sampled = fit_bayesian(data, exact, number, state)
            seconds = time.process_time() - start
            solved = fit_bayesian(data, exact, number, state, method="exact")
            sd = np.ptp(solved.mean_interval(banded), axis=1) / (2 * 1.96)
            results.append(
                {
                    "share": share,
                    "model": f"model {number}",
                    **sampled.diagnostics_,
                    "mean_gap": _rms(sampled.predict(banded) / sd, solved.predict(banded) / sd),
                    "width_nuts": width(sampled.predict_interval(banded)),
                    "width_exact": width(solved.predict_interval(banded)),
                    "seconds": seconds,
                }
            )
    return results


def sampler_study(seed: int, shares: Sequence[float]) -> pd.DataFrame:
    """Run `sampler_cell` as a single cell, so that the model is compiled in one process only."""
    return run_cells(sampler_cell, grid(seed=[seed], shares=[tuple(shares)]))


def interval_table(data: BandedData, exact: NDArray[np.bool_], seed: int) -> pd.DataFrame:
    """Return the banded rows once a model, with the ends of both kinds of interval."""
    parts = []
    for number in MODELS:
        model = fit_bayesian(data, exact, number, seed, method="exact")
        rows = row_table(data, exact)[~exact].assign(model=f"model {number}")
        rows[["mean_lower", "mean_upper"]] = model.mean_interval(data.X[~exact])
        rows[["lower", "upper"]] = model.predict_interval(data.X[~exact])
        parts.append(rows)
    return pd.concat(parts, ignore_index=True)
