"""Scoring the bands paper's models on one split, shared by chapters 2 to 6."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uncoarsen.bands.metrics import mse
from uncoarsen.bands.normals import fit_band_normals, stand_in_edges
from uncoarsen.bands.paper.design import READINGS, LatentDesign, band_draws, least_squares
from uncoarsen.core.checks import as_numbers, check_fraction
from uncoarsen.core.estimators import seeded_clone
from uncoarsen.studies.bands_paper.data import BandedData

Rows = list[dict[str, Any]]

ANY = "any"  # The reading of a model that has no densities
VARIANTS = (
    (1, ANY),
    *((2, reading) for reading in READINGS),
    (3, ANY),
    *((4, reading) for reading in READINGS),
)


def read_shares(shares: Any) -> tuple[float, ...]:
    """Return a chapter's ``shares`` parameter as rising fractions."""
    return tuple(sorted({check_fraction(s, "share") for s in as_numbers(shares, "shares")}))


def estimator_reading(reading: str) -> str:
    """Return the reading to give an estimator, which has no ``"any"``."""
    return READINGS[0] if reading == ANY else reading


def _fit(design: LatentDesign, regressor: Any, seed: int) -> Callable[[Any], Any]:
    # Returns the way from a design matrix to scaled estimates.
    if regressor is None:
        coef = least_squares(design.training, design.target)
        return lambda matrix: matrix @ coef
    fitted = seeded_clone(regressor, seed).fit(design.training, design.values)
    return lambda matrix: (np.ravel(fitted.predict(matrix)) - design.offset) / design.unit


def score_split(
    data: BandedData,
    exact: NDArray[np.bool_],
    seed: int,
    *,
    probes: bool = False,
    regressor: Any = None,
    variants: Sequence[tuple[int, str]] = VARIANTS,
) -> Rows:
    """Score every model and both baselines, as `LatentDensityRegressor` would fit them.

    Parameters
    ----------
    data, exact
        The table, and which of its rows are exact.
    seed : int
        The ``random_state`` of the ``"sampled"`` reading.
    probes : bool, default=False
        Add two versions of model 2 that are not estimators. ``"literal"`` divides the banded
        rows' densities by the band's total count, as the paper's formula does. ``"oracle"`` takes
        them at the hidden values.
    regressor : scikit-learn regressor, optional
        Replaces least squares in every model.
    variants : list of (int, str)
        The models and readings to score.

    Returns
    -------
    list of dict
        One row a model and reading, with the MSE and R² in and out of sample. ``fallback`` says
        whether a band had too few different exact values for a standard deviation.
    """
    codes, known, hidden = data.codes, data.y[exact], data.y[~exact]
    training, test = (
        (np.asfortranarray(data.encoded[part]), codes[part]) for part in (exact, ~exact)
    )
    var_in, var_out = (part.var() if np.ptp(part) > 0 else np.nan for part in (known, hidden))
    normals = fit_band_normals(data.bands, known)
    draws_seed = int(np.random.default_rng(seed).integers(2**31))
    sampled = any(reading == "sampled" for _, reading in variants)
    draws = band_draws(normals, data.encoded, codes, draws_seed) if sampled else None
    rows: Rows = []

    def record(model: str, reading: str, fitted: Any, estimates: Any, start: float) -> None:
        seconds = time.process_time() - start
        mse_in, mse_out = mse(known, fitted), mse(hidden, estimates)
        rows.append(
            {
                "model": model,
                "reading": reading,
                "seconds": seconds,
                "mse_in": mse_in,
                "mse_out": mse_out,
                "r2_in": float(1 - mse_in / var_in),
                "r2_out": float(1 - mse_out / var_out),
                "fallback": bool(normals.flat.any()),
            }
        )

    for model, reading in variants:
        start, at = time.process_time(), draws if reading == "sampled" else None
        design = LatentDesign(
            data.bands,
            *training,
            known,
            model=model,
            reading=estimator_reading(reading),
            normals=normals,
            draws=None if at is None else at[exact],
        )
        predict = _fit(design, regressor, draws_seed)
        fitted = design.estimates(predict(design.training), training[1])
        matrices = {reading: design.matrix(*test, None if at is None else at[~exact])}
        if probes and (model, reading) == (2, "as_written"):
            totals = np.maximum(np.bincount(codes, minlength=len(data.bands)), 1)
            matrices["literal"] = matrices[reading].copy()
            matrices["literal"][:, -len(totals) :] *= normals.counts / totals
            matrices["oracle"] = design.matrix(*test, hidden)
        for name, matrix in matrices.items():
            estimates = design.estimates(predict(matrix), test[1])
            record(f"model {model}", name, fitted, estimates, start)
    edges = stand_in_edges(data.bands, known)
    for name, each in (("band mean", normals.means), ("midpoint", (edges[:-1] + edges[1:]) / 2)):
        record(name, ANY, each[training[1]], each[test[1]], time.process_time())
    return rows
