"""Chapter 6: the bands paper's six real data sets."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.bands.splits import stratified_split
from uncoarsen.core.checks import check_choice, check_integer
from uncoarsen.core.runner import run_cells
from uncoarsen.core.seeds import derive_seed
from uncoarsen.datasets.bundled import load
from uncoarsen.studies.bands_paper.data import (
    BENCHMARK_EDGES,
    BENCHMARKS,
    OWN,
    BandedData,
    benchmark,
)
from uncoarsen.studies.bands_paper.scores import Rows, score_split

LARGE = ("california", "bike")
LARGE_ROWS = 10_000  # Above this a split is slow, and its luck is small

# The paper's Tables 4 and 5. It prints no minimum, mean or maximum for Automobile.
_DESCRIBED = ("min", "mean", "max", "rows", "features", "ratio", "scaled_mean", "scaled_iqr")
_PRINTED = {
    "auto_mpg": (9, 23.52, 46.6, 398, 8, 49.8, 0.3860, 0.3059),
    "boston": (5, 22.53, 50, 506, 14, 36.1, 0.3896, 0.1772),
    "student": (0, 11.91, 19, 649, 57, 11.4, 0.6266, 0.2105),
    "automobile": (np.nan, np.nan, np.nan, 205, 69, 3.0, 0.5668, 0.4000),
    "california": (14_999, 206_855, 500_001, 20_640, 14, 1474.3, 0.3956, 0.2992),
    "bike": (1, 189.46, 977, 17_379, 14, 1241.4, 0.1931, 0.2469),
}
_UNITS = ("miles a gallon", "1,000 dollars", "points", "risk level", "dollars", "bikes")


def describe(raw: pd.Series, edges: Sequence[float], data: BandedData) -> dict[str, Any]:
    """Return one row of Tables 4 and 5, from the target in its own units and the banded table.

    ``features`` counts the encoded columns and, as the paper appears to, the target.
    """
    size, features = len(data.y), data.encoded.shape[1] + 1
    spread = float(np.ptp(np.quantile(data.y, [0.25, 0.75])))
    ours = (raw.min(), raw.mean(), raw.max(), size, features, size / features)
    return {
        "bands": len(data.bands),
        "edges": "; ".join(f"{edge:,.12g}" for edge in edges),
        **dict(zip(_DESCRIBED, (*ours, data.y.mean(), spread), strict=True)),
    }


def describe_benchmarks() -> pd.DataFrame:
    """Return Tables 4 and 5, with each printed value in a column ``printed_NAME``."""
    rows = []
    for name, unit in zip(BENCHMARKS, _UNITS, strict=True):
        source = load(name)
        rows.append(
            {
                "dataset": name,
                "title": source.card.title,
                "target": source.card.target,
                "unit": unit,
                **describe(source.y.astype(float), BENCHMARK_EDGES[name], benchmark(name)),
                **{f"printed_{k}": v for k, v in zip(_DESCRIBED, _PRINTED[name], strict=True)},
            }
        )
    return pd.DataFrame(rows)


def benchmark_cell(
    seed: int,
    dataset: str,
    shares: Sequence[float],
    repeat: int,
    own: BandedData | None = None,
    regressor: Any = None,
) -> Rows:
    """Score every model, and the two probes of `score_split`, on one split a share."""
    data, rows = own or benchmark(dataset), []
    for share in shares:
        exact = stratified_split(data.codes, share, derive_seed(seed, dataset, share, repeat))
        state = derive_seed(seed, dataset, share, repeat, "draws")
        scores = score_split(data, exact, state, probes=True, regressor=regressor)
        rows += [{"share": share, **row} for row in scores]
    return rows


def check_datasets(datasets: Sequence[str]) -> list[str]:
    """Return the distinct names in `datasets`, once each is known to be one of `BENCHMARKS`."""
    if not datasets:
        raise ValueError(f"datasets is empty. Name at least one of {', '.join(BENCHMARKS)}.")
    return [check_choice(name, "A data set", BENCHMARKS) for name in dict.fromkeys(datasets)]


def benchmark_study(
    seed: int,
    repeats: int,
    large_repeats: int,
    shares: Sequence[float],
    datasets: Sequence[str] = BENCHMARKS,
    *,
    own: BandedData | None = None,
    regressor: Any = None,
) -> pd.DataFrame:
    """Run Table 6, with `large_repeats` splits of a data set of over 10,000 rows.

    A reader's `own` data may replace the data sets, and a `regressor` least squares. Such a run is
    not cached, since the cache can follow neither a reader's data nor a reader's code.
    """
    check_integer(large_repeats, "large_repeats")
    fixed = {"seed": seed, "shares": tuple(shares), "own": own, "regressor": regressor}
    cells = []
    for name in [OWN] if own else check_datasets(datasets):
        count = large_repeats if len((own or benchmark(name)).y) > LARGE_ROWS else repeats
        cells += [{**fixed, "dataset": name, "repeat": repeat} for repeat in range(count)]
    return run_cells(benchmark_cell, cells, cache=own is None and regressor is None)
