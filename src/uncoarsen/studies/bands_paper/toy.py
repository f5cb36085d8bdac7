"""Chapter 3: the bands paper's toy example."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from uncoarsen.bands.distances import jensen_shannon, kernel_density
from uncoarsen.bands.metrics import mse
from uncoarsen.bands.normals import fit_band_normals
from uncoarsen.bands.paper.design import MODELS
from uncoarsen.bands.paper.latent import LatentDensityRegressor
from uncoarsen.bands.splits import stratified_split
from uncoarsen.core.notices import collected_notices
from uncoarsen.core.runner import grid, run_cells
from uncoarsen.core.seeds import derive_seed
from uncoarsen.studies.bands_paper.data import BandedData, toy_data
from uncoarsen.studies.bands_paper.scores import Rows, score_split

SIZES = (10_000, 1000)  # The size that the paper states, and the one that its Table 2 suggests
DENSITY_SHARES = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 0.8)
_AS_WRITTEN = tuple((model, "as_written") for model in MODELS)


def toy_rows(data: BandedData, seed: int, share: float, repeat: int) -> NDArray[np.bool_]:
    """Return the exact rows of one repeat's draw at `share`."""
    return stratified_split(data.codes, share, derive_seed(seed, "toy", len(data.y), repeat, share))


def toy_split(
    seed: int, rows: int, share: float, repeat: int = 0, noise: float = 1.0
) -> tuple[BandedData, NDArray[np.bool_]]:
    """Return one repeat's draw of the toy example, and its exact rows at `share`."""
    data = toy_data(rows, derive_seed(seed, "toy", rows, repeat), noise)
    return data, toy_rows(data, seed, share, repeat)


def toy_cell(seed: int, rows: int, noise: float, shares: Sequence[float], repeat: int) -> Rows:
    """Score every model on one draw, at each share."""
    state = derive_seed(seed, "toy draws", repeat)
    data, _ = toy_split(seed, rows, 0.5, repeat, noise)
    return [
        {"share": share, **row}
        for share in shares
        for row in score_split(data, toy_rows(data, seed, share, repeat), state)
    ]


def toy_study(seed: int, repeats: int, shares: Sequence[float], noise: float) -> pd.DataFrame:
    """Run Table 1 on `repeats` fresh draws of each of `SIZES`."""
    cells = grid(
        seed=[seed], rows=SIZES, noise=[noise], shares=[tuple(shares)], repeat=range(repeats)
    )
    return run_cells(toy_cell, cells)


def density_cell(seed: int, noise: float, repeat: int) -> Rows:
    """Compare the exact rows' distribution with all rows', at each of `DENSITY_SHARES`.

    ``mse`` and ``jensen_shannon`` compare kernel densities. ``mean_gap`` is the largest error in
    a band's mean, in units of that band's standard deviation.
    """
    data, _ = toy_split(seed, SIZES[0], 0.5, repeat, noise)
    points = np.linspace(data.y.min(), data.y.max(), 128)
    whole, normals, rows = kernel_density(data.y, points), fit_band_normals(data.bands, data.y), []
    for share in DENSITY_SHARES:
        sample = data.y[toy_rows(data, seed, share, repeat)]
        density = kernel_density(sample, points)
        gaps = np.abs(fit_band_normals(data.bands, sample).means - normals.means) / normals.sds
        rows.append(
            {
                "share": share,
                "mse": mse(whole, density),
                "jensen_shannon": jensen_shannon(whole, density),
                "mean_gap": float(gaps.max()),
            }
        )
    return rows


def density_study(seed: int, repeats: int, noise: float) -> pd.DataFrame:
    """Run Figure 1 on `repeats` fresh draws."""
    return run_cells(density_cell, grid(seed=[seed], noise=[noise], repeat=range(repeats)))


def shape_cell(seed: int, repeat: int) -> Rows:
    """Return each band's Kolmogorov ``distance`` between its normal and its banded rows' values.

    Half of the rows are exact, so that the distance shows the shape and not the sample's size.
    """
    data, exact = toy_split(seed, SIZES[0], 0.5, repeat)
    normals, rows = fit_band_normals(data.bands, data.y[exact]), []
    for k, normal in enumerate(zip(normals.means, normals.sds, strict=True)):
        found = stats.kstest(data.y[~exact & (data.codes == k)], "norm", normal, method="asymp")
        rows.append({"band": k, "distance": float(found.statistic)})
    return rows


def shape_study(seed: int, repeats: int) -> pd.DataFrame:
    """Run `shape_cell` on `repeats` fresh draws."""
    return run_cells(shape_cell, grid(seed=[seed], repeat=range(repeats)))


def row_table(data: BandedData, exact: NDArray[np.bool_]) -> pd.DataFrame:
    """Return each row's ``x``, ``band``, true ``y`` and whether it is ``exact``, for plots."""
    return data.X.assign(y=data.y, exact=exact)


def normal_table(data: BandedData, exact: NDArray[np.bool_]) -> pd.DataFrame:
    """Return each band's edges and normal, from the exact rows and (an oracle) from all rows."""
    edges, parts = data.bands.edges, []
    for source, values in (("exact rows", data.y[exact]), ("all rows", data.y)):
        normals = fit_band_normals(data.bands, values)
        table = {
            "source": source,
            "band": np.arange(len(data.bands)),
            "lower": edges[:-1],
            "upper": edges[1:],
            "rows": normals.counts,
            "mean": normals.means,
            "sd": normals.sds,
        }
        parts.append(pd.DataFrame(table))
    return pd.concat(parts, ignore_index=True)


def prediction_table(
    data: BandedData,
    exact: NDArray[np.bool_],
    seed: int,
    variants: Sequence[tuple[int, str]] = _AS_WRITTEN,
) -> pd.DataFrame:
    """Return `row_table` once for each model and reading, with each row's ``estimate``."""
    parts = []
    for number, reading in variants:
        model = LatentDensityRegressor(data.bands, number, reading, random_state=seed)
        with collected_notices():
            estimate = model.fit(data.X, data.observed(exact)).predict(data.X)
        rows = row_table(data, exact)
        parts.append(rows.assign(model=f"model {number}", reading=reading, estimate=estimate))
    return pd.concat(parts, ignore_index=True)
