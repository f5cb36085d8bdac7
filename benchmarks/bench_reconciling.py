"""Reading published counts of 10,000 and 100,000 units, with unnamed totals at three levels."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Result

from uncoarsen.core.notices import collected_notices
from uncoarsen.tables.counts.frequencies import read_frequencies
from uncoarsen.tables.counts.returns import read_returns

BANDS = ["under 10", "10-19", "20-39", "40+"]


def _published(units: int) -> tuple[pd.DataFrame, int]:
    """Lay out places in towns and counties, each followed by a total that has no telling name."""
    rng = np.random.default_rng(1)
    people = (600 * rng.lognormal(0, 0.6, units)).astype(int)
    left = rng.binomial(people, rng.beta(3, 3, units))
    first = rng.binomial(left, 0.85) + rng.binomial(people - left, 0.2)
    places = pd.DataFrame(np.c_[left, people - left, first, people - first], columns=BANDS)
    town = np.cumsum(rng.random(units) < 0.2)
    levels = [places]
    for key in (town, town // 40, 0 * town):
        last = places.index.to_series().groupby(key).max()
        levels.append(places.groupby(key).sum().set_axis(last))
    table = pd.concat(levels).sort_index(kind="stable")
    table.insert(0, "place", [f"{code:x}" for code in rng.permutation(len(table)) + 16**6 * 10])
    return table, 2 * int(people.sum())


def _seconds(units: int, shape: str) -> float:
    table, everybody = _published(units)
    with tempfile.TemporaryDirectory() as folder, collected_notices():
        path = Path(folder) / "table.csv"
        stacked = table.melt("place", var_name="option", value_name="n")
        (stacked if shape == "one row an option" else table).to_csv(path, index=False)
        start = time.process_time()
        if shape == "bands across columns":
            plain, _, count, _ = read_frequencies(path)
            found = plain.original(count).sum()
        else:
            roles = {"unit": "place", "option": "option", "count": "n"}
            read = read_returns(path, BANDS[:2], BANDS[2:], **roles if "option" in shape else {})
            found = read.rows.to_numpy().sum() + read.columns.to_numpy().sum()
        seconds = time.process_time() - start
    if found != everybody:
        raise RuntimeError(f"{found:,.0f} were counted, and not {everybody:,}.")
    return seconds


def run() -> list[Result]:
    """Measure the CPU time from the file to the plain counts, which must be exactly right."""
    results = []
    for shape in ("one row a unit", "one row an option", "bands across columns"):
        few, many = (_seconds(units, shape) for units in (10_000, 100_000))
        measured = f"{few:.1f} s for 10,000 units, {many:.1f} s for 100,000"
        met = many <= min(5, 13 * few)
        results.append(Result(f"Reconciling, {shape}", measured, "5 s, and linear", met))
    return results
