"""Risk against usefulness for releases of wages in bands."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.bands.binning import METHODS, choose_edges
from uncoarsen.bands.edges import Bands
from uncoarsen.core.checks import as_numbers, check_fraction, check_integer
from uncoarsen.core.runner import grid, run_cells
from uncoarsen.core.seeds import derive_seed
from uncoarsen.datasets.bundled import load
from uncoarsen.risk.band_trial import BandTrial, variance_kept

EXACT_ROWS = (0, 100, 1000)
CAPS = (0.99, 0.95, 0.9, 0.8)
TOP_SHARE = 0.05
_SHARES = ("no_information", "without_release", "with_release", "risk")


def sample_rows(name: str, rows: int, seed: int, repeat: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Draw `rows` rows of a bundled data set, or all if it has fewer, in random order."""
    data = load(name)
    rng = np.random.default_rng(derive_seed(seed, "release", name, repeat))
    chosen = rng.permutation(len(data.frame))[:rows]
    return data.X.iloc[chosen], data.y.to_numpy()[chosen]


def shares_of(summary: dict[str, float]) -> dict[str, float]:
    """Keep a summary's point estimates; a study's errors come from its repeats."""
    return {name: summary[name] for name in _SHARES}


def part_counts(given: Any, name: str) -> tuple[int, ...]:
    """Read a parameter that lists numbers of bands or groups, in rising order."""
    return tuple(sorted({check_integer(k, name, minimum=2) for k in as_numbers(given, name)}))


def trial_seed(seed: int, repeat: int) -> int:
    """Return the seed of the outsider who tries one file of workers."""
    return derive_seed(seed, "wages", repeat)


def wage_trial(seed: int, workers: int, tolerance: float, repeat: int) -> BandTrial:
    """Set an outsider on a random file of workers."""
    X, wages = sample_rows("cps_wages", workers, seed, repeat)
    return BandTrial(X, wages, tolerance, 1, trial_seed(seed, repeat))


def edges_cell(
    seed: int, workers: int, tolerance: float, band_counts: tuple[int, ...], repeat: int
) -> list[dict[str, Any]]:
    """Measure every number of bands and way to choose edges on one file."""
    trial = wage_trial(seed, workers, tolerance, repeat)
    results = []
    for method in METHODS:
        for n_bands in band_counts:
            bands = choose_edges(trial.values, n_bands, method)
            codes = bands.assign(trial.values)
            release = {
                "n_bands": n_bands,
                "edges": method.replace("_", " ").replace("kmeans", "k-means"),
                "kept_wage": variance_kept(trial.values, codes),
                "kept_log_wage": variance_kept(np.log(trial.values), codes),
                "largest_band": np.bincount(codes).max() / len(codes),
            }
            for size in EXACT_ROWS:
                summary = trial.run(bands, size).hits.summary()
                results.append(release | {"exact_rows": size} | shares_of(summary))
    return results


def _files(seed: int, repeats: int, workers: int, tolerance: float, **more: Any) -> Any:
    check_integer(workers, "workers", minimum=2 * max(EXACT_ROWS))
    check_fraction(tolerance, "tolerance")
    return grid(
        seed=[seed], workers=[workers], tolerance=[tolerance], **more, repeat=range(repeats)
    )


def edges_study(
    seed: int, repeats: int, workers: int, tolerance: float, band_counts: Sequence[int]
) -> pd.DataFrame:
    """Return the shares guessed and the variance kept, for each release, outsider and repeat."""
    counts = part_counts(band_counts, "band_counts")
    return run_cells(edges_cell, _files(seed, repeats, workers, tolerance, band_counts=[counts]))


def top_coding_cell(seed: int, workers: int, tolerance: float, repeat: int) -> list[dict[str, Any]]:
    """Measure a ladder of bands, each a fifth above the last, under several caps."""
    trial = wage_trial(seed, workers, tolerance, repeat)
    wages = trial.values
    ladder = 50 * 1.2 ** np.arange(1, 40)
    top = wages > np.quantile(wages, 1 - TOP_SHARE)
    results = []
    for level in (1.0, *CAPS):
        cap = np.quantile(wages, level)
        last = [cap] if level < 1 else [ladder[ladder >= cap][0]]
        bands = Bands([0, *ladder[ladder < cap], *last, np.inf])
        # With so many exact rows, what the features say is the same under every cap.
        hits, codes = trial.run(bands, max(EXACT_ROWS), draws=1).hits, bands.assign(wages)
        results.append(
            {
                "top_coded": round(1 - level, 2),
                "risk_all": hits.summary()["risk"],
                "risk_top": hits.summary(top)["risk"],
                "kept_wage": variance_kept(wages, codes),
                "kept_log_wage": variance_kept(np.log(wages), codes),
            }
        )
    return results


def top_coding_study(seed: int, repeats: int, workers: int, tolerance: float) -> pd.DataFrame:
    """Return the risk for all workers and for the best paid, for each cap and repeat."""
    return run_cells(top_coding_cell, _files(seed, repeats, workers, tolerance))
