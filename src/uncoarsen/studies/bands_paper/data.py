"""The bands paper's data sets, banded and split as the paper describes."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import special

from uncoarsen.bands.binning import choose_edges
from uncoarsen.bands.edges import Bands
from uncoarsen.bands.splits import stratified_split
from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_choice
from uncoarsen.core.encoding import FeatureEncoder
from uncoarsen.core.seeds import derive_seed
from uncoarsen.datasets.bundled import load
from uncoarsen.datasets.simulations import (
    TOY_EDGES,
    TOY_INTERCEPT,
    TOY_SLOPE,
    make_salaries,
    make_toy,
)

# The paper's Table 4, in each target's own units.
BENCHMARK_EDGES = {
    "auto_mpg": (8, 16, 24, 32.5, 48),
    "boston": (4, 15, 25, 35, 51),
    "student": (-1, 9, 12, 15, 20),
    "automobile": (-3.5, 1, 3.5),
    "california": (14_998, 136_249, 257_500, 378_751, 500_002),
    "bike": (0, 150, 350, 500, 1000),
}
BENCHMARKS = tuple(BENCHMARK_EDGES)
OWN = "own"  # The name of a reader's data in the results, so that renaming the file changes none


@dataclass(frozen=True)
class BandedData:
    """A table whose true values are known, so that their recovery can be scored.

    Attributes
    ----------
    X : DataFrame
        The features, and the codes in the column ``"band"``.
    y : ndarray
        Every row's true value. Give a model `observed` instead.
    bands : Bands
        The bands, on the scale of `y`.
    """

    X: pd.DataFrame
    y: Floats
    bands: Bands

    @cached_property
    def codes(self) -> NDArray[np.int64]:
        """Each row's band."""
        return np.asarray(self.X["band"], dtype=np.int64)

    @cached_property
    def encoded(self) -> Floats:
        """The features as `LatentDensityRegressor` encodes them."""
        return np.asarray(FeatureEncoder("minmax").fit_transform(self.X.drop(columns="band")))

    def observed(self, exact: NDArray[np.bool_]) -> Floats:
        """Return what a model may see: `y` in the `exact` rows, and NaN elsewhere."""
        return np.where(exact, self.y, np.nan)


def banded(features: pd.DataFrame, values: ArrayLike, bands: Bands) -> BandedData:
    """Put each value's band beside its features."""
    y = np.array(values, dtype=float)
    y.flags.writeable = False
    return BandedData(features.assign(band=bands.assign(y)), y, bands)


def unit_scaled(features: pd.DataFrame, target: pd.Series, edges: ArrayLike) -> BandedData:
    """Band `target`, and scale it and the edges so that it runs from 0 to 1, as the paper does."""
    low, span = float(target.min()), float(target.max() - target.min())
    return banded(features, (target - low) / span, Bands((np.array(edges, float) - low) / span))


@cache
def benchmark(name: str) -> BandedData:
    """Return one of `BENCHMARKS`, with values scaled to run from 0 to 1. Do not change it.

    Examples
    --------
    >>> benchmark("auto_mpg").X.shape
    (398, 8)
    """
    data = load(check_choice(name, "The benchmark", BENCHMARKS))
    return unit_scaled(data.X, data.y, BENCHMARK_EDGES[name])


def exact_rows(name: str, share: float, seed: int, repeat: int) -> NDArray[np.bool_]:
    """Return which rows of a benchmark are exact in one of chapter 6's splits."""
    return stratified_split(benchmark(name).codes, share, derive_seed(seed, name, share, repeat))


def toy_data(rows: int = 10_000, seed: int = 0, noise: float = 1.0) -> BandedData:
    """Return a draw of the toy example, with the paper's inner edges and open outer bands."""
    frame = make_toy(rows, noise=noise, random_state=seed)
    return banded(frame[["x"]], frame["y"], Bands(TOY_EDGES))


def salary_data(rows: int, equation: int, seed: int, edges: str = "equal_width") -> BandedData:
    """Return a draw of the salary survey, scaled to run from 0 to 1, in four bands."""
    frame = make_salaries(rows, equation=equation, random_state=seed)
    salary = frame.pop("salary")
    return unit_scaled(frame, salary, choose_edges(salary, 4, edges).edges)


def _toy_bands(x: Floats, bands: Bands, noise: float) -> tuple[Floats, Floats]:
    # For each x and band: the band's probability, and the mean of the noise given the band.
    z = (bands.edges - (TOY_INTERCEPT + TOY_SLOPE * x)[:, None]) / noise
    upper_tail = z[:, :-1] > 0
    chance = np.where(upper_tail, -np.diff(special.ndtr(-z)), np.diff(special.ndtr(z)))
    moment = -np.diff(np.exp(-(z**2) / 2)) / np.sqrt(2 * np.pi)
    return chance, noise * moment / np.maximum(chance, 1e-300)


def toy_oracle(data: BandedData, noise: float = 1.0) -> Floats:
    """Return E[y | x, band] under the toy example's true equation: the best possible estimate."""
    x = data.X["x"].to_numpy()
    _, shift = _toy_bands(x, data.bands, noise)
    return np.asarray(TOY_INTERCEPT + TOY_SLOPE * x + shift[np.arange(len(x)), data.codes])


def toy_lowest_mse(edges: ArrayLike = TOY_EDGES, noise: float = 1.0) -> float:
    """Return E[Var(y | x, band)] in the toy example, below which no method's MSE can average.

    Examples
    --------
    >>> toy_lowest_mse([-np.inf, np.inf])
    1.0
    """
    x = np.linspace(-8, 8, 8001)
    chance, shift = _toy_bands(x, Bands(edges), noise)
    return float(noise**2 - special.softmax(-(x**2) / 2) @ np.sum(chance * shift**2, axis=1))
