"""The 16 Bayesian fits of the bands paper's Table 2, beside the model as printed."""

import logging
import time
import warnings
from typing import Any

import numpy as np
import pymc as pm
from harness import Result

from uncoarsen.bands.paper import nuts
from uncoarsen.bands.paper.design import MODELS, LatentDesign
from uncoarsen.studies.bands_paper.toy import toy_split
from uncoarsen.studies.bands_paper.toy_intervals import fit_bayesian

SEED, ROWS, SHARES = 2026, 1000, (0.05, 0.2, 0.5, 0.8)
CAP_SECONDS = 45.0
TOLERANCE = 0.25  # Posterior standard deviations between a sampler's estimates and quadrature's


class _OutOfTime(Exception):
    pass


def _table_2(method: str) -> tuple[float, dict[tuple[float, int], Any]]:
    splits = {share: toy_split(SEED, ROWS, share) for share in SHARES}
    fits, start = {}, time.perf_counter()
    for share, (data, exact) in splits.items():
        for model in MODELS:
            fits[share, model] = fit_bayesian(data, exact, model, SEED, method=method)
            fits[share, model].predict_interval(data.X[~exact])
    return time.perf_counter() - start, fits


def _check(coef: Any, solved: Any, share: float) -> None:
    data, exact = toy_split(SEED, ROWS, share)
    banded = data.X[~exact]
    sd = np.ptp(solved.mean_interval(banded), axis=1) / (2 * 1.96)
    gap = np.max(np.abs(solved.design_matrix(banded) @ coef - solved.predict(banded)) / sd)
    if not gap < TOLERANCE:
        raise RuntimeError(f"A sampler is {gap:.2f} standard deviations from quadrature.")


def _as_printed(model: int, solved: Any, cap: float) -> tuple[float, float | None]:
    """Return the seconds and the least bulk ESS of a default fit; None if it ran out of time."""
    data, exact = toy_split(SEED, ROWS, SHARES[0])
    rows = data.X[["x"]].to_numpy()[exact], data.codes[exact], data.y[exact]
    design = LatentDesign(data.bands, *rows, model=model, scale=None)
    start = time.perf_counter()

    def watch(**_: Any) -> None:
        if time.perf_counter() - start > cap:
            raise _OutOfTime

    try:
        with pm.Model():
            beta = pm.Normal("beta", 0, nuts.PRIOR_SD, shape=design.training.shape[1])
            sigma = pm.HalfNormal("sigma", 1)
            pm.Normal("y", pm.math.dot(design.training, beta), sigma, observed=design.target)
            trace = pm.sample(random_seed=SEED, progressbar=False, callback=watch)
    except _OutOfTime:
        return cap, None
    seconds = time.perf_counter() - start
    _check(trace.posterior["beta"].mean(("chain", "draw")).values, solved, SHARES[0])
    return seconds, float(nuts.az.ess(trace).to_dataarray().min())


def run(cap: float = CAP_SECONDS) -> list[Result]:
    """Time quadrature, our sampler with its compilation, and default PyMC."""
    logging.getLogger("pymc").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "PyTensor could not link to a BLAS")
    exact_seconds, solved = _table_2("exact")
    seconds, sampled = _table_2("nuts")
    for key, fit in sampled.items():
        _check(fit.coef_, solved[key], key[0])
    sizes = [fit.diagnostics_["ess_bulk"] for fit in sampled.values()]
    warm_seconds, _ = _table_2("nuts")

    # The baseline runs the smallest share only, and a capped fit counts as if it had finished
    # with the best ESS of any fit, which favours the baseline.
    peers = [_as_printed(model, solved[SHARES[0], model], cap) for model in MODELS]
    finished = [ess for _, ess in peers if ess is not None]
    capped = len(peers) - len(finished)
    credit = capped * max(finished or sizes)
    ours, theirs = sum(sizes) / seconds, (sum(finished) + credit) / sum(s for s, _ in peers)
    each = warm_seconds / len(sizes)
    return [
        Result(
            "The 16 Bayesian fits of Table 2 by NUTS, compilation included",
            f"{ours:,.0f} effective samples a second, {ours / theirs:.0f}× default PyMC's "
            f"{theirs:,.0f} on the four 5% fits ({capped} of them capped at {cap:g} s and "
            "credited as finished)",
            "20× the model as printed",
            bool(ours >= 20 * theirs),
        ),
        Result(
            "One NUTS fit of the toy example, once compiled",
            f"{each:.2f} s, least bulk ESS {min(sizes):,.0f}",
            "under 1 s, ESS above 400",
            bool(each < 1 and min(sizes) > 400),
        ),
        Result(
            'The 16 fits by method="exact", with their intervals',
            f"{exact_seconds:.2f} s",
            "under 1 s",
            exact_seconds < 1,
        ),
    ]
