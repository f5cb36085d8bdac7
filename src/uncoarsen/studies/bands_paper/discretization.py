"""Chapter 1: what banding loses, and how few exact values win some of it back."""

import numpy as np
import pandas as pd

from uncoarsen.bands.binning import METHODS, choose_edges
from uncoarsen.bands.metrics import mse
from uncoarsen.bands.normals import fit_band_normals
from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_choice, check_integer
from uncoarsen.core.notices import collected_notices
from uncoarsen.core.runner import grid, run_cells
from uncoarsen.core.seeds import derive_seed
from uncoarsen.datasets.bundled import load
from uncoarsen.studies.bands_paper.data import BENCHMARKS, benchmark
from uncoarsen.studies.bands_paper.scores import Rows

BAND_COUNTS = (2, 3, 4, 6, 8, 12, 16)
EXACT_COUNTS = (1, 2, 5, 10, 20)
FEW = 10  # The exact values in a band that we take the paper's "a few" to mean
# Automobile's target is a rating with six levels, which leaves no edges to choose.
METRIC = tuple(name for name in BENCHMARKS if name != "automobile")


def target_values(dataset: str) -> Floats:
    """Return the exact values of a benchmark or of ``"cps_wages"``, in their own units."""
    return np.asarray(load(check_choice(dataset, "dataset", (*BENCHMARKS, "cps_wages"))).y, float)


def edge_table(dataset: str, n_bands: int) -> pd.DataFrame:
    """Return each method's bands, one a row, with their ``lower`` and ``upper`` edge and count."""
    values, parts = target_values(dataset), []
    for method in METHODS:
        with collected_notices():
            bands = choose_edges(values, check_integer(n_bands, "n_bands", minimum=2), method)
        counts = fit_band_normals(bands, values).counts
        edges = {"lower": bands.edges[:-1], "upper": bands.edges[1:], "rows": counts}
        parts.append(pd.DataFrame({"method": method, **edges}))
    return pd.concat(parts, ignore_index=True)


def loss_cell(dataset: str, method: str, counts: tuple[int, ...]) -> Rows:
    """Return the share of the variance that stays within bands, for each number of bands."""
    values, rows = target_values(dataset), []
    for n_bands in counts:
        with collected_notices():
            bands = choose_edges(values, n_bands, method)
        means = fit_band_normals(bands, values).means[bands.assign(values)]
        rows.append({"n_bands": n_bands, "hidden": mse(values, means) / values.var()})
    return rows


def loss_study(dataset: str, n_bands: int) -> pd.DataFrame:
    """Run `loss_cell` for each method, over `BAND_COUNTS` and `n_bands`."""
    counts = tuple(sorted({*BAND_COUNTS, n_bands}))
    return run_cells(loss_cell, grid(dataset=dataset, method=METHODS, counts=[counts]))


def few_values_cell(seed: int, dataset: str, n_bands: int, repeat: int) -> Rows:
    """Score band means from a few exact values a band, relative to the true band means."""
    values = target_values(dataset)
    bands = choose_edges(values, n_bands)
    codes, best = bands.assign(values), fit_band_normals(bands, values).means
    members = [values[codes == code] for code in np.unique(codes)]
    rng = np.random.default_rng(derive_seed(seed, "few values", dataset, n_bands, repeat))
    floor, rows = mse(values, best[codes]), []
    for count in EXACT_COUNTS:
        sample = np.concatenate([rng.choice(part, count) for part in members])
        error = mse(values, fit_band_normals(bands, sample).means[codes])
        rows.append({"exact_a_band": count, "relative_mse": error / floor if floor > 0 else 1.0})
    return rows


def few_values_study(seed: int, repeats: int, dataset: str, n_bands: int) -> pd.DataFrame:
    """Run `few_values_cell` on equal-width bands, `repeats` times."""
    cells = grid(seed=[seed], dataset=dataset, n_bands=[n_bands], repeat=range(repeats))
    return run_cells(few_values_cell, cells)


def fresh_edges_cell(seed: int, dataset: str, repeat: int) -> Rows:
    """Place four bands on half of the rows, and return the variance ``hidden`` in the others."""
    rng = np.random.default_rng(derive_seed(seed, "fresh edges", dataset, repeat))
    (seen, fresh), rows = np.array_split(rng.permutation(benchmark(dataset).y), 2), []
    for method in METHODS:
        with collected_notices():
            bands = choose_edges(seen, 4, method)
        codes = np.digitize(fresh, bands.edges[1:-1])
        error = mse(fresh, fit_band_normals(bands, seen).means[codes])
        rows.append({"method": method, "hidden": error / fresh.var()})
    return rows


def fresh_edges_study(seed: int, repeats: int) -> pd.DataFrame:
    """Run `fresh_edges_cell` on each of `METRIC`, `repeats` times."""
    return run_cells(fresh_edges_cell, grid(seed=[seed], dataset=METRIC, repeat=range(repeats)))


def reach_cell(seed: int, dataset: str, repeat: int) -> Rows:
    """Fit each of the paper's bands a normal from `FEW` values, and see how many others it holds.

    ``held`` is the share of the band's other values within 1.96 standard deviations of the mean.
    """
    data, rows = benchmark(dataset), []
    rng = np.random.default_rng(derive_seed(seed, "reach", dataset, repeat))
    for k in range(len(data.bands)):
        few, others = np.split(rng.permutation(data.y[data.codes == k]), [FEW])
        rows.append({"band": k, "held": np.mean(np.abs(others - few.mean()) <= 1.96 * few.std())})
    return rows


def reach_study(seed: int, repeats: int) -> pd.DataFrame:
    """Run `reach_cell` on each of `METRIC`, `repeats` times."""
    return run_cells(reach_cell, grid(seed=[seed], dataset=METRIC, repeat=range(repeats)))
