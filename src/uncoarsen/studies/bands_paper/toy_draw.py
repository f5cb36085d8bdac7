"""Chapter 3's exhibit: the one draw of the toy example that Table 1 appears to rest on.

No verdict uses it.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from uncoarsen.bands.edges import Bands
from uncoarsen.bands.splits import stratified_split
from uncoarsen.core.runner import grid, run_cells
from uncoarsen.core.seeds import derive_seed
from uncoarsen.datasets.simulations import TOY_EDGES, TOY_INTERCEPT, TOY_SLOPE
from uncoarsen.studies.bands_paper.data import BandedData, banded
from uncoarsen.studies.bands_paper.scores import ANY, Rows, score_split

EDGES = ("stated edges", "five quantile bands")


def legacy_draw(rows: int, seed: int = 42) -> tuple[np.ndarray, np.ndarray]:
    """Return x and y as ``np.random.seed`` and two calls of ``np.random.randn`` give them."""
    x, noise = np.random.RandomState(seed).randn(2, rows)
    return x, TOY_INTERCEPT + TOY_SLOPE * x + noise


def fingerprint_cell(seeds: int) -> Rows:
    """Return the range of 10,000 values and the variance of 1,000, for the first `seeds` seeds."""
    rows = []
    for seed in range(seeds):
        large, small = legacy_draw(10_000, seed)[1], legacy_draw(1000, seed)[1]
        rows.append({"draw": seed, "min": large.min(), "max": large.max(), "variance": small.var()})
    return rows


def fingerprints(seeds: int = 1000) -> pd.DataFrame:
    """Run `fingerprint_cell`, which shows how often a seed matches the paper by chance."""
    return run_cells(fingerprint_cell, grid(seeds=[seeds]))


def _paper_draw(edges: str) -> BandedData:
    x, y = legacy_draw(1000)
    quantiles = np.r_[-np.inf, np.quantile(y, [0.2, 0.4, 0.6, 0.8]), np.inf]
    return banded(pd.DataFrame({"x": x}), y, Bands(TOY_EDGES if edges == EDGES[0] else quantiles))


def draw_cell(seed: int, edges: str, shares: Sequence[float], repeat: int) -> Rows:
    """Score models 1 and 3 on one split a share.

    ``mse_all`` is the error over all rows, exact and banded, which depends little on the split.
    """
    data, rows = _paper_draw(edges), []
    for share in shares:
        exact = stratified_split(data.codes, share, derive_seed(seed, "paper draw", share, repeat))
        for row in score_split(data, exact, 0, variants=[(1, ANY), (3, ANY)])[:2]:
            whole = share * row["mse_in"] + (1 - share) * row["mse_out"]
            rows.append({"share": share, "model": row["model"], "mse_all": whole})
    return rows


def draw_study(seed: int, repeats: int, shares: Sequence[float]) -> pd.DataFrame:
    """Run `draw_cell` on `repeats` splits, with each of `EDGES`."""
    cells = grid(seed=[seed], edges=EDGES, shares=[tuple(shares)], repeat=range(repeats))
    return run_cells(draw_cell, cells)
