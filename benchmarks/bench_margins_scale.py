"""`EcologicalTable` on 1,000 and 100,000 simulated units of 400 people, in a table of 6 by 6."""

import time
import tracemalloc

import numpy as np
from harness import Result

from uncoarsen.groups.margins import EcologicalTable
from uncoarsen.studies.field.tickets import error_index


def _measure(units: int) -> tuple[float, float, float]:
    rng = np.random.default_rng(1)
    rates = 0.6 * np.eye(6) + 0.4 * rng.dirichlet(np.full(6, 2), 6)
    x = rng.multinomial(400, rng.dirichlet(np.full(6, 4), units))
    cells = rng.multinomial(x, np.stack([rng.dirichlet(50 * row, units) for row in rates], axis=1))
    y = cells.sum(axis=1)
    tracemalloc.start()
    start = time.process_time()
    model = EcologicalTable().fit(x, y)
    model.interval(), model.unit_interval(), model.support()
    seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return seconds, peak, error_index(model.table_, cells.sum(axis=0))


def run() -> list[Result]:
    """Measure CPU time, the memory that the fit allocates, and the error index."""
    measured = {units: _measure(units) for units in (1_000, 100_000)}
    results = [
        Result(
            f"`EcologicalTable`, {units:,} units", f"{s:.1f} s, {mb:.0f} MB, error index {e:.1f}"
        )
        for units, (s, mb, e) in measured.items()
    ]
    slower, larger, _ = np.divide(measured[100_000], measured[1_000])
    growth = f"{slower:.0f}× the time, {larger:.0f}× the memory"
    met = bool(max(slower, larger) <= 120)
    return [*results, Result("100 times the units", growth, "at most 120× each", met)]
