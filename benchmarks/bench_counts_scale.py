"""`CountLikelihoodClassifier` on 100,000 and 1,000,000 rows of 20 features."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from harness import Result
from scipy.special import expit

from uncoarsen import CountLikelihoodClassifier
from uncoarsen.groups.grouping import group_shares


def _draw(n: int, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 20))
    p = expit(X @ np.linspace(-0.8, 0.8, 20) + X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2]))
    return X, (rng.random(n) < p).astype(int), p


def _measure(n: int, group_size: int) -> dict[str, float]:
    X, labels, _ = _draw(n, seed=1)
    groups = np.arange(n) // group_size
    shares = group_shares(labels, groups)
    start = time.perf_counter()
    model = CountLikelihoodClassifier(random_state=0).fit(X, shares, groups=groups)
    seconds = time.perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
    # Scoring against the true probabilities removes the noise of drawing test labels.
    X, _, p = _draw(100_000, seed=2)
    accuracy, best = np.where(model.predict(X), p, 1 - p).mean(), np.maximum(p, 1 - p).mean()
    return {"seconds": seconds, "peak": peak, "accuracy": accuracy, "best": best}


def _in_a_fresh_process(n: int, group_size: int) -> dict[str, float]:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(_measure, n, group_size).result()


def run(rows: int = 1_000_000, group_sizes: tuple[int, ...] = (10, 200)) -> list[Result]:
    """Measure wall time, peak memory and accuracy, for the exact and the normal likelihood."""
    results = []
    for size in group_sizes:
        small, large = (_in_a_fresh_process(n, size) for n in (rows // 10, rows))
        slower, larger = large["seconds"] / small["seconds"], large["peak"] / small["peak"]
        work = f"`CountLikelihoodClassifier`, groups of {size}"
        results += [
            Result(
                f"{work}, {rows:,} × 20",
                f"{large['seconds']:.0f} s, {large['peak']:.1f} GB",
                "under 120 s and 4 GB",
                large["seconds"] < 120 and large["peak"] < 4,
            ),
            Result(
                f"{work}, ten times the rows",
                f"{slower:.1f}× the time, {larger:.1f}× the memory",
                "at most 12× each",
                max(slower, larger) <= 12,
            ),
            Result(
                f"{work}, accuracy from {rows // 10:,} to {rows:,} rows",
                f"{small['accuracy']:.2%} to {large['accuracy']:.2%} (at best {large['best']:.2%})",
                "improves",
                bool(large["accuracy"] > small["accuracy"]),
            ),
        ]
    return results
