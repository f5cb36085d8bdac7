"""Chapter 11: `BandRecovery` and its rivals on one split."""

import time
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import RidgeCV

from uncoarsen.bands.interval.regressor import IntervalRegressor
from uncoarsen.bands.metrics import coverage, interval_score, mse
from uncoarsen.bands.normals import fit_band_normals
from uncoarsen.bands.recovery.estimator import BandRecovery
from uncoarsen.core.arrays import Floats
from uncoarsen.core.notices import collected_notices
from uncoarsen.studies.bands_paper.data import BandedData
from uncoarsen.studies.bands_paper.scores import ANY, VARIANTS, Rows, score_split

RIDGE = 5.0  # Some data sets have more columns than exact rows, which calls for a penalty.
_TREES = 64  # More gain next to nothing.


def rival_estimates(data: BandedData, seen: Floats, state: int) -> dict[str, Floats]:
    """Estimate every row as a sceptic would, from the rows where `seen` is not NaN.

    The ridge corrects the band mean. The trees get the band mean as one more feature. Both are
    clipped to the band.
    """
    exact, x = ~np.isnan(seen), data.encoded
    means = fit_band_normals(data.bands, seen).means[data.codes]
    ridge = RidgeCV(np.geomspace(1e-3, 1e3, 13)).fit(x[exact], (seen - means)[exact])
    both = np.column_stack([x, means])
    trees = ExtraTreesRegressor(_TREES, random_state=state).fit(both[exact], seen[exact])
    guesses = [means + ridge.predict(x), trees.predict(both)]
    first, second = np.clip(guesses, *data.bands.bounds(data.codes))
    return {"ridge": first, "extra trees": second, "their average": (first + second) / 2}


def interval_scores(data: BandedData, exact: NDArray[np.bool_], ends: Any) -> dict[str, float]:
    """Score the banded rows' intervals, clipped to the band.

    ``width`` is the mean fraction of its band that an interval takes up, in the closed bands.
    """
    lower, upper = data.bands.bounds(data.codes[~exact])
    ends, closed = np.clip(ends, lower[:, None], upper[:, None]), np.isfinite(upper - lower)
    widths = np.ptp(ends[closed], axis=1) / (upper - lower)[closed]
    return {
        "coverage": coverage(data.y[~exact], ends),
        "interval_score": interval_score(data.y[~exact], ends),
        "width": float(widths.mean()) if closed.any() else np.nan,
    }


def score_models(data: BandedData, exact: NDArray[np.bool_], state: int) -> Rows:
    """Score every model on the banded rows. With no exact row, the midpoint is the only rival."""
    seen, X, truth = data.observed(exact), data.X[~exact], data.y[~exact]
    models: list[Any] = [BandRecovery(data.bands, random_state=state)]
    if exact.any():
        variants = [variant for variant in VARIANTS if variant[1] != "sampled"]
        rows = [
            {"model": row["model"], "reading": row["reading"], "mse": row["mse_out"]}
            for row in score_split(data, exact, state, variants=variants)
        ]
        guesses = rival_estimates(data, seen, state)
        models.insert(0, IntervalRegressor(data.bands, alpha=RIDGE))
    else:
        rows, guesses = [], {"midpoint": fit_band_normals(data.bands, seen).means[data.codes]}
    rows += [{"model": name, "mse": mse(truth, guess[~exact])} for name, guess in guesses.items()]
    for model in models:
        start = time.process_time()
        with collected_notices():
            error = mse(truth, model.fit(data.X, seen).predict(X))
            found = interval_scores(data, exact, model.predict_interval(X))
        seconds = time.process_time() - start
        rows.append({"model": type(model).__name__, "mse": error, **found, "seconds": seconds})
    return [{"exact_rows": int(exact.sum()), "reading": ANY, **row} for row in rows]
