"""What chapter 6 runs on: the paper's data sets or a reader's file, with any regressor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.core.checks import as_names
from uncoarsen.core.estimators import from_import_path
from uncoarsen.studies.bands_paper import benchmarks
from uncoarsen.studies.bands_paper.comparisons import beside_printed
from uncoarsen.studies.bands_paper.data import OWN, BandedData, benchmark, unit_scaled
from uncoarsen.studies.bands_paper.own_data import OwnData


@dataclass(frozen=True)
class Protocol:
    """The data and the regressor of one run of the paper's protocol.

    Attributes
    ----------
    tables : dict of BandedData
        Each data set by name, with its target scaled to run from 0 to 1.
    described : DataFrame
        The paper's Tables 4 and 5, or their like for a reader's file.
    regressor : scikit-learn regressor or None
        What replaces least squares.
    """

    tables: dict[str, BandedData]
    described: pd.DataFrame
    regressor: Any = None

    @property
    def titles(self) -> dict[str, str]:
        """Each data set's name in the text."""
        return dict(zip(self.described["dataset"], self.described["title"], strict=True))

    @property
    def departure(self) -> str:
        """How the run leaves the paper's design, or nothing."""
        changes = ["your own data"] * (OWN in self.tables)
        if self.regressor is not None:
            changes.append(f"{' '.join(repr(self.regressor).split())} in place of least squares")
        return f"This run uses {', and '.join(changes)}." if changes else ""

    def study(
        self, seed: int, repeats: int, large_repeats: int, shares: Sequence[float]
    ) -> pd.DataFrame:
        """Score every model on every split."""
        given = {"own": self.tables.get(OWN), "regressor": self.regressor}
        return benchmarks.benchmark_study(
            seed, repeats, large_repeats, shares, list(self.tables), **given
        )

    def summary(self, results: pd.DataFrame) -> pd.DataFrame:
        """Summarise `study` beside Table 6, unless that describes another experiment."""
        summary = beside_printed(results, 6, ["dataset", "share"])
        blank = dict.fromkeys(summary.filter(like="printed_"), np.nan)
        return summary.assign(**blank) if self.departure else summary


def choose_protocol(datasets: Any, own: OwnData | None = None, regressor: str = "") -> Protocol:
    """Turn chapter 6's parameters into the data and the regressor to run.

    Parameters
    ----------
    datasets : str or list of str
        Which of the paper's data sets to use.
    own : OwnData, optional
        A reader's file, to use in their place.
    regressor : str, optional
        The import path of a scikit-learn regressor, with any settings.
    """
    model = from_import_path(regressor) if regressor else None
    if own is None:
        tables = {name: benchmark(name) for name in benchmarks.check_datasets(as_names(datasets))}
        return Protocol(tables, benchmarks.describe_benchmarks(), model)
    values, edges = pd.Series(own.data.y), own.data.bands.edges
    data = unit_scaled(own.data.X, values, edges)
    named = {"dataset": OWN, "title": own.title, "target": own.target, "unit": ""}
    described = pd.DataFrame([named | benchmarks.describe(values, edges.tolist(), data)])
    return Protocol({OWN: data}, described, model)
