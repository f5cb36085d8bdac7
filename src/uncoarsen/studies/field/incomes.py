"""Chapter 17: tables of incomes by area, and real variables on which to learn and test a tail."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd

from uncoarsen.bands.distribution import Distribution
from uncoarsen.bands.edges import Bands
from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import as_numbers, check_choice
from uncoarsen.core.runner import grid, run_cells
from uncoarsen.core.seeds import derive_seed
from uncoarsen.datasets.bundled import load
from uncoarsen.datasets.county_incomes import load_counties, load_published
from uncoarsen.datasets.unseen import CARDS, load_unseen
from uncoarsen.tables.columns.bands import read_banded
from uncoarsen.tables.table import read_table

STATISTICS = ["mean", "median", "gini"]
KNOWN = "gini, mean known"
# The midpoint method has to put the open band somewhere: at this many times its edge.
OPEN_MIDPOINT = 1.5
# The sixteen bands of the Census Bureau's tables of income.
EDGES = 1000 * np.array([0, *range(10, 50, 5), 50, 60, 75, 100, 125, 150, 200, np.inf])
# Neither the chapter's small model nor the library's learned from the second list of tables.
_LESSONS = (
    "auto_mpg",
    "automobile",
    "australian",
    "boston",
    "cces_votes",
    "cps_wages",
    "heart",
    "loans",
)
_TESTS = {
    "Workers' incomes": ("census2000", "income"),
    "Years of work": ("census2000", "exper"),
    "Districts' incomes": ("california", "median_income"),
    "House values": ("california", "median_house_value"),
    "Populations": ("california", "population"),
    "Bike rentals": ("bike", "cnt"),
    "Professors' salaries": ("salaries", "salary"),
    "Days since a coma": ("wong", "days"),
    "Heat of fuels": ("biomass", "HHV"),
    "Batting averages": ("mlb_players_18", "OPS"),
    "Shares insured": ("insurancevote", "Private"),
    "Points in word games": ("wordswithfriends", "Points"),
}


@dataclass(frozen=True)
class Areas:
    """`counts` with one row an area and one column a band, and the true `STATISTICS` if known."""

    counts: pd.DataFrame
    edges: Floats
    truth: pd.DataFrame | None = None

    @property
    def rows(self) -> pd.DataFrame:
        """The table with one row an ``area`` and ``band``, its ``count``, and any true ``mean``."""
        rows = self.counts.rename_axis(index="area", columns="band").stack().rename("count")
        rows = rows.reset_index()
        return rows if self.truth is None else rows.join(self.truth["mean"], on="area")

    def merged(self, kept_edges: Any) -> Self:
        """Return the table with only these inner edges."""
        kept = np.unique(as_numbers(kept_edges, "kept_edges"))
        if not len(kept) or not np.isin(kept, self.edges[1:-1]).all():
            offered = ", ".join(f"{edge:.12g}" for edge in self.edges[1:-1])
            raise ValueError(f"kept_edges must be among {offered}; got {kept_edges!r}.")
        edges = np.r_[self.edges[0], kept, np.inf]
        counts = np.add.reduceat(self.counts.to_numpy(), np.searchsorted(self.edges, edges[:-1]), 1)
        return replace(self, counts=pd.DataFrame(counts, self.counts.index), edges=edges)


def describe(values: Floats, weights: Floats | None = None) -> Floats:
    """Return the mean, median and Gini of exact values, along the last axis of `weights`."""
    order = np.argsort(values)
    weights = (np.ones(len(values)) if weights is None else weights)[..., order]
    values, shares = values[order], weights / weights.sum(axis=-1, keepdims=True)
    mean, below = shares @ values, shares.cumsum(axis=-1)
    gini = (shares * (2 * below - shares - 1)) @ values / mean
    return np.stack([mean, values[np.argmax(below >= 0.5 - 1e-11, axis=-1)], gini], axis=-1)


def midpoint_summary(areas: Areas) -> pd.DataFrame:
    """Return the `STATISTICS` with everybody at their band's midpoint."""
    middles = np.r_[(areas.edges[:-2] + areas.edges[1:-1]) / 2, OPEN_MIDPOINT * areas.edges[-2]]
    return pd.DataFrame(describe(middles, areas.counts.to_numpy()), areas.counts.index, STATISTICS)


def states() -> Areas:
    """Return the workers of the 2000 census, counted by state into the Bureau's bands."""
    people = load("census2000").frame
    counts = pd.crosstab(people["state"], Bands(EDGES).assign(people["income"]))
    truth = {
        state: describe(own.to_numpy(float)) for state, own in people.groupby("state")["income"]
    }
    return Areas(counts, EDGES, pd.DataFrame(truth, STATISTICS).T)


def _from_rows(source: Any, area: str, count: str) -> Areas:
    table = read_table(source)
    banded = read_banded(table, "band", lower=0)
    edges = np.empty(0) if banded.bands is None else banded.bands.edges
    if len(edges) < 5 or edges[0] != 0 or np.isfinite(edges[-1]):
        raise ValueError("The table needs at least four bands, from 0 up to an open top band.")
    counts = pd.Series(table.numbers(count)).groupby([table.groups(area), banded.codes]).sum()
    return Areas(
        counts.unstack(fill_value=0)
        .rename(columns=int)
        .reindex(columns=range(len(edges) - 1), fill_value=0),
        edges,
    )


def counties() -> Areas:
    """Return the US counties by FIPS code, with the Bureau's own figures. They are downloaded."""
    found = _from_rows(load_counties(), "fips", "households")
    return replace(found, truth=load_published().loc[found.counts.index, STATISTICS])


def choose_areas(table: str, county: Any, area: Any) -> tuple[Areas, str, Areas]:
    """Return the areas to work on, the one to work by hand, and the areas to score on."""
    scored = counties() if county else states()
    worked = _from_rows(table, "area", "count") if table else scored
    name = str(area) or (
        str(county).zfill(5) if county and not table else worked.counts.sum(axis=1).idxmax()
    )
    return worked, check_choice(name, "The area", list(worked.counts.index)), scored


def score(
    free: pd.DataFrame, held: pd.DataFrame, truth: pd.DataFrame, rivals: dict[str, pd.DataFrame]
) -> pd.DataFrame:
    """Score `summarize` by ``area``, `free` and `held` to the means, beside `rivals`' estimates."""
    found = pd.concat([free, held.query("statistic == 'gini'").assign(statistic=KNOWN)])
    wide, rows = found.pivot(index="area", columns="statistic").loc[truth.index], []
    for statistic, true in truth.assign(**{KNOWN: truth["gini"]}).items():
        for method, estimates in (rivals | {"summarize": wide["estimate"]}).items():
            if statistic in estimates:
                errors = 100 * (estimates[statistic][truth.index] / true - 1)
                row = {"rmse": np.sqrt(np.mean(errors**2)), "bias": errors.mean()}
                rows.append({"statistic": statistic, "method": method, **row})
        lower, upper = wide["lower", statistic], wide["upper", statistic]
        rows[-1]["covered"] = 100 * true.between(lower * (1 - 1e-9), upper * (1 + 1e-9)).mean()
        rows[-1]["width"] = 100 * ((upper - lower) / true).median()
    return pd.DataFrame(rows)


@cache
def variables(*, tests: bool) -> dict[str, Floats]:
    """Return the real variables to learn from, or those to test on. None is ever negative."""
    if tests:
        columns = {
            title: (load_unseen if name in CARDS else load)(name).frame[column]
            for title, (name, column) in _TESTS.items()
        }
    else:
        columns = {
            f"{name}: {title}": column
            for name in _LESSONS
            for title, column in load(name).frame.select_dtypes("number").items()
            if column.nunique() >= 40
            and column.min() >= 0
            and column.value_counts(True).max() < 0.15
        }
    return {name: np.sort(column.dropna().to_numpy(float)) for name, column in columns.items()}


def cut(values: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Return the edges and counts of up to five bands, with some 5% to 30% in the open one."""
    levels = np.linspace(0, 1 - rng.uniform(0.05, 0.3), 5)[1:]
    inner = np.array([float(f"{edge:.3g}") for edge in np.quantile(values, levels)])
    # Ties can join two edges, or leave a band empty.
    before, first = np.unique(np.searchsorted(values, inner), return_index=True)
    edges = np.r_[0, inner[first][(before > 0) & (before < len(values))], np.inf]
    return edges, np.diff(np.searchsorted(values, edges))


def cut_many(seed: int, repeats: int, *, tests: bool) -> pd.DataFrame:
    """Cut each variable `repeats` times; return the top two edges and the mean above the last."""
    rows = []
    for name, values in variables(tests=tests).items():
        for repeat in range(repeats):
            edges, counts = cut(values, np.random.default_rng(derive_seed(seed, name, repeat)))
            above = np.cumsum(counts[::-1])[1::-1] / len(values)
            rows.append([name, repeat, *edges[-3:-1], *above, values[-counts[-1] :].mean()])
    names = ["variable", "repeat", "edge_before", "edge", "above_before", "above", "mean"]
    # Where an edge falls on a cap, there is no tail to learn.
    return pd.DataFrame(rows, columns=names).query("mean > 1.001 * edge").reset_index(drop=True)


def score_tails(tables: pd.DataFrame, guesses: dict[str, Any]) -> pd.DataFrame:
    """Score guesses at the `tables`' open bands. Each has estimates, and may have two ends."""
    true, rows = tables["mean"].to_numpy(), []
    for method, (estimate, *ends) in guesses.items():
        covered = 100.0 * ((ends[0] <= true) & (true <= ends[1])) if ends else np.nan
        error = 100 * np.abs(estimate / true - 1)
        rows.append(tables[["variable"]].assign(method=method, error=error, covered=covered))
    return pd.concat(rows).groupby(["variable", "method"], sort=False).mean().reset_index()


def tail_cell(seed: int, variable: str, tables: int) -> list[dict[str, Any]]:
    """Return the library's mean of the open band, with its 95% interval, for each of `cut_many`."""
    values, rows = variables(tests=True)[variable], []
    for repeat in range(tables):
        edges, counts = cut(values, np.random.default_rng(derive_seed(seed, variable, repeat)))
        found = Distribution.fit(edges, counts, whole=not (values % 1).any())
        lower, upper = np.quantile(found.draw(200, seed=0).means[:, 0, -1], [0.025, 0.975])
        rows.append(
            {
                "repeat": repeat,
                "estimate": found.centre().means[0, -1],
                "lower": lower,
                "upper": upper,
            }
        )
    return rows


def tail_study(seed: int, repeats: int) -> pd.DataFrame:
    """Run `tail_cell` on every test variable. A table is so quick that a cell holds many."""
    cells = grid(seed=[seed], variable=list(variables(tests=True)), tables=[repeats])
    return run_cells(tail_cell, cells).drop(columns="tables")
