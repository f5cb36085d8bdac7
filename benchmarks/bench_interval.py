"""Time `IntervalRegressor` on 100,000 x 20 beside R's survreg and lifelines."""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Result, peer_python

from uncoarsen import Bands, IntervalRegressor

BANDS = Bands([0, 10, 15, 20, 30, 45, np.inf])

# Each peer reads the rows, times its fit alone, and prints the seconds and the log-likelihood.
SURVREG = """
library(survival)
d <- read.csv(commandArgs(TRUE)[1])
response <- Surv(ifelse(d$lower == 0, NA, d$lower), ifelse(is.finite(d$upper), d$upper, NA),
                 type = "interval2")
x <- as.matrix(d[, startsWith(names(d), "x")])
seconds <- Inf
for (i in 1:3) {
  seconds <- min(seconds, system.time(fit <- survreg(response ~ x, dist = "lognormal"))[[3]])
}
cat(seconds, format(fit$loglik[2], digits = 15))
"""
LIFELINES = """
import sys, time
import pandas as pd
from lifelines import LogNormalAFTFitter
rows = pd.read_csv(sys.argv[1])
rows["lower"] = rows["lower"].clip(lower=1e-10)  # It accepts only positive bounds.
start = time.perf_counter()
fit = LogNormalAFTFitter().fit_interval_censoring(rows, "lower", "upper")
print(time.perf_counter() - start, fit.log_likelihood_)
"""


def simulate(rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Return log-normal values in bands, of which 5% are exact."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 20))
    y = np.exp(3 + x @ rng.normal(scale=0.1, size=20) + rng.normal(scale=0.4, size=rows))
    X = pd.DataFrame(x).add_prefix("x").assign(band=BANDS.assign(y))
    return X, np.where(rng.random(rows) < 0.05, y, np.nan)


def _ours(X: pd.DataFrame, y: np.ndarray) -> tuple[float, float]:
    seconds = np.inf
    for _ in range(3):
        start = time.perf_counter()
        model = IntervalRegressor(BANDS, "lognormal").fit(X, y)
        seconds = min(seconds, time.perf_counter() - start)
    return seconds, model.log_likelihood_


def _peer(command: list) -> tuple[float, ...]:
    return tuple(map(float, subprocess.check_output(command, text=True).split()))


def run(rows: int = 100_000, rounds: int = 5) -> list[Result]:
    """Fit one model three ways, and compare the best times and the log-likelihoods."""
    X, y = simulate(rows)
    lower, upper = (np.where(np.isnan(y), edge, y) for edge in BANDS.bounds(X["band"]))
    peers = [
        ("R's `survreg`", 12, [shutil.which("Rscript"), "-e", SURVREG.strip()]),
        ("lifelines", 30, [peer_python("lifelines", ["lifelines"]), "-c", LIFELINES]),
    ]
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.csv"
        X.drop(columns="band").assign(lower=lower, upper=upper).to_csv(path, index=False)
        for name, factor, command in peers:
            work = f"`IntervalRegressor`, {rows:,} × 20, against {name}"
            target = f"{factor}×, same log-likelihood"
            if command[0] is None:
                results.append(Result(work, "not run: install R and its survival package", target))
                continue
            # The two take turns, so that a busy spell of the machine costs both alike.
            turns = [(_ours(X, y), _peer([*command, path])) for _ in range(rounds)]
            (ours, likelihood), (theirs, their_likelihood) = map(min, zip(*turns, strict=True))
            gap = abs(likelihood - their_likelihood)
            measured = (
                f"{ours:.3f} s against {theirs:.2f} s: {theirs / ours:.1f}×; "
                f"log-likelihoods of {likelihood:,.1f} differ by {gap:.1e}"
            )
            met = theirs >= factor * ours and gap < 1e-6 * abs(likelihood)
            results.append(Result(work, measured, target, bool(met)))
    return results
