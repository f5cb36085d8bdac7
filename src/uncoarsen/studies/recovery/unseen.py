"""Chapter 11: `BandRecovery` on data sets that it was not tuned to, or a reader's."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
import pandas as pd

from uncoarsen.bands.edges import Bands
from uncoarsen.bands.splits import stratified_split
from uncoarsen.core.checks import check_integer
from uncoarsen.core.runner import grid, run_cells
from uncoarsen.core.seeds import derive_seed
from uncoarsen.datasets.unseen import CARDS, load_unseen
from uncoarsen.studies.bands_paper.benchmarks import LARGE_ROWS
from uncoarsen.studies.bands_paper.data import OWN, BandedData, banded
from uncoarsen.studies.bands_paper.scores import Rows
from uncoarsen.studies.recovery.scores import score_models


@cache
def unseen_data(name: str) -> BandedData:
    """Return a table with its values cut at their quintiles, and an open top band."""
    data = load_unseen(name)
    inner = [float(f"{edge:.3g}") for edge in data.y.quantile([0.2, 0.4, 0.6, 0.8])]
    edges = np.unique([0 if data.y.min() >= 0 else -np.inf, *inner, np.inf])
    return banded(data.X, data.y, Bands(edges))


def unseen_cell(
    seed: int, dataset: str, share: float, repeat: int, own: BandedData | None = None
) -> Rows:
    """Score every model on one split of a table, or of a reader's `own` data."""
    data, state = own or unseen_data(dataset), derive_seed(seed, "unseen", dataset, share, repeat)
    exact = stratified_split(data.codes, share, state) if share else np.zeros(len(data.y), bool)
    return score_models(data, exact, state)


def unseen_study(
    seed: int,
    repeats: int,
    large_repeats: int,
    shares: Sequence[float],
    own: BandedData | None = None,
) -> pd.DataFrame:
    """Run each table once with no exact rows, and `repeats` times with each of `shares`.

    A reader's `own` data replace the tables, with `large_repeats` splits if they are large.
    """
    check_integer(large_repeats, "large_repeats")
    tables = partial(grid, seed=[seed], dataset=[OWN] if own else CARDS, own=[own])
    count = large_repeats if own and len(own.y) > LARGE_ROWS else repeats
    cells = tables(share=[0.0], repeat=[0]) + tables(share=shares, repeat=range(count))
    return run_cells(unseen_cell, cells, cache=own is None)
