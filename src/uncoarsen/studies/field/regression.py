"""Chapter 19's study: an earnings equation on many samples, with income and experience in bands."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.bands.edges import Bands
from uncoarsen.bands.interval.regressor import IntervalRegressor
from uncoarsen.bands.regression.fitting import Model
from uncoarsen.bands.regression.formula import Formula
from uncoarsen.bands.regression.imputation import BandedColumn
from uncoarsen.bands.regression.pooled import pooled_fit
from uncoarsen.core.notices import collected_notices
from uncoarsen.core.runner import grid, run_cells
from uncoarsen.core.seeds import derive_seed
from uncoarsen.datasets.bundled import load

FORMULA = "np.log(income) ~ educ + exper + I(exper**2)"
YEARS = Bands([0, 10, 20, 30, np.inf])


def midpoints(bands: Bands) -> np.ndarray:
    """Return each band's middle. The open top band is put at 1.5 times its edge."""
    return np.r_[(bands.edges[:-2] + bands.edges[1:-1]) / 2, 1.5 * bands.edges[-2]]


def _regress(frame: pd.DataFrame, draws: int = 2, seed: int = 0, **bands: Bands) -> pd.DataFrame:
    """Do what `regress` does once it has read its table. The `bands` columns hold codes."""
    n = len(frame)
    banded = {
        name: BandedColumn(
            each, frame[name].to_numpy(), np.full(n, np.nan), np.zeros(n, bool), each is YEARS
        )
        for name, each in bands.items()
    }
    columns = {name: frame[name].to_numpy(dtype=float) for name in ("income", "educ", "exper")}
    model = Model("gaussian", np.ones(n), None, np.arange(n))
    return pooled_fit(Formula(FORMULA, str), columns, banded, model, draws, 0.95, seed)


def equation_cell(
    seed: int, rows: int, edges: tuple[float, ...], draws: int, repeat: int
) -> list[dict[str, Any]]:
    """Draw one sample, and return each method's estimate and interval for each slope."""
    state, incomes = derive_seed(seed, "equation", repeat), Bands([0, *edges, np.inf])
    sample = load("census2000").frame.sample(rows, replace=True, random_state=state)
    coded = sample.assign(
        income=incomes.assign(sample["income"]), exper=YEARS.assign(sample["exper"])
    )
    # Completed years from 0 to 9 have their middle at 4.5.
    years = midpoints(YEARS)[coded["exper"]] - 0.5
    middles = coded.assign(income=midpoints(incomes)[coded["income"]], exper=years)
    X = pd.DataFrame({"educ": coded["educ"], "exper": years, "I(exper ** 2)": years**2})
    with collected_notices():
        interval = IntervalRegressor(incomes, "lognormal", cov_type="robust")
        table = interval.fit(X.assign(band=coded["income"])).summary_frame()
        fits = {
            "exact values": _regress(sample),
            "midpoints": _regress(middles),
            "interval regression": table.assign(estimate=table["coef"]).reset_index(names="term"),
            "regress": _regress(coded, draws, state, income=incomes, exper=YEARS),
        }
    return [
        {"method": method, **row}
        for method, fit in fits.items()
        for row in fit.loc[1:3, ["term", "estimate", "lower", "upper"]].to_dict("records")
    ]


def equation_study(
    seed: int, repeats: int, rows: int, edges: Sequence[float], draws: int
) -> pd.DataFrame:
    """Run `equation_cell` on many samples, and add each slope's value in the whole file."""
    cells = grid(
        seed=[seed], rows=[rows], edges=[tuple(edges)], draws=[draws], repeat=range(repeats)
    )
    found = run_cells(equation_cell, cells)[
        ["repeat", "method", "term", "estimate", "lower", "upper"]
    ]
    truth = _regress(load("census2000").frame).set_index("term")["estimate"]
    return found.assign(truth=found["term"].map(truth))
