"""`EcologicalTable` on official cross-tables and North Carolina, and beside pyei and eiPack.

The ballots are downloaded on first use. eiPack needs R and that package (Debian's r-cran-eipack).
"""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from harness import HERE, Result, peer_python

from uncoarsen.core.notices import collected_notices
from uncoarsen.datasets.ballots import districts, load_ballots, official_table
from uncoarsen.datasets.north_carolina import load_precincts, true_tables
from uncoarsen.groups.margins import EcologicalTable
from uncoarsen.studies.field.tickets import error_index

# The first have shaped nothing, the second were scored while the model's form was chosen, and the
# third are among the data of `training/learn_places.py`.
PARTS = ("never seen", "scored before", "learned from")


def _districts() -> pd.DataFrame:
    """List the districts, with their ``part`` and the ``error_index`` of R's nslphom."""
    listed = districts().merge(pd.read_csv(HERE / "peers" / "nslphom.csv.gz"), how="left")
    first = listed.dropna(subset="error_index")
    learned = first.groupby("country")["district"].rank(method="dense") % 3 == 1
    return listed.assign(part=learned.map({False: PARTS[1], True: PARTS[2]})).fillna(
        {"part": PARTS[0]}
    )


def _ours(x: pd.DataFrame, y: pd.DataFrame) -> list[float]:
    start = time.process_time()
    with collected_notices():
        model = EcologicalTable().fit(x, y)
    summary = [model.table_, *model.interval(0.9)]
    return [time.process_time() - start, *np.ravel(summary)]


def _peer(command: list[str | Path], x: pd.DataFrame, y: pd.DataFrame) -> list[float]:
    single = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / name for name in ("rows.csv", "columns.csv")]
        for path, counts in zip(paths, (x, y), strict=True):
            counts.to_csv(path, header=False, index=False)
        printed = subprocess.check_output([*command, *paths], text=True, env=single)
    return json.loads(printed.splitlines()[-1])


def _score(listed: pd.DataFrame, command: list[str | Path] | None = None) -> pd.Series:
    """Return the mean CPU seconds, error index and coverage of a peer's command, or else ours."""
    scores = []
    for key in zip(listed["election"], listed["district"], strict=True):
        margins, truth = load_ballots(*key), official_table(*key).to_numpy()
        seconds, *cells = _peer(command, *margins) if command else _ours(*margins)
        table, lower, upper = np.reshape(cells, (3, *truth.shape))
        covered = ((lower <= truth) & (truth <= upper)).mean()
        scores.append({"seconds": seconds, "error": error_index(table, truth), "covered": covered})
    return pd.DataFrame(scores).mean()


def _text(score: pd.Series) -> str:
    return f"{score.seconds:.2f} s, error index {score.error:.2f}, {score.covered:.0%} covered"


def _north_carolina() -> Result:
    """Score the state, and its counties one by one for more gaps than the state has."""
    (race, party), cells = load_precincts(), true_tables()
    county, scores = race.index.get_level_values("county"), []
    for chosen in [county.notna(), *(county == name for name in county.unique())]:
        with collected_notices():
            model = EcologicalTable().fit(race[chosen], party[chosen])
        truth = cells[chosen].sum(axis=0)
        rates = truth / truth.sum(axis=1, keepdims=True)
        whole = model.cells().assign(truth=truth.ravel())
        units = model.unit_cells().assign(truth=cells[chosen].ravel()).query("minimum < maximum")
        gaps = model.support("white").assign(truth=(rates - rates[0]).ravel())
        covered = {
            "cells": whole.eval("lower <= truth <= upper"),
            "precincts' cells": units.eval("lower <= truth <= upper"),
            "gaps": gaps[gaps["row"] != "white"].eval(
                "difference_lower <= truth <= difference_upper"
            ),
        }
        scores.append({"error": error_index(model.table_, truth), **pd.DataFrame(covered).mean()})
    state, counties = (
        f"error index {score.pop('error'):.2f}; covered: "
        + ", ".join(f"{share:.0%} of {what}" for what, share in score.items())
        for score in (pd.Series(scores[0]), pd.DataFrame(scores[1:]).mean())
    )
    return Result("North Carolina, never seen", f"{state}. County by county, {counties}")


def official() -> list[Result]:
    """Score `EcologicalTable` alone, starting with what shaped nothing."""
    listed, results = _districts(), [_north_carolina()]
    for part in PARTS:
        for country, chosen in listed[listed["part"] == part].groupby("country"):
            score, peer = _score(chosen), chosen["error_index"].mean()
            measured = _text(score) + ("" if np.isnan(peer) else f"; nslphom {peer:.2f}")
            met = bool(score.seconds < 0.1 and score.covered >= 0.85)
            work = f"{country}, {len(chosen)} districts {part}"
            results.append(Result(work, measured, "under 0.1 s, at least 85%", met))
    return results


def run(each: int = 3) -> list[Result]:
    """Also run the peers, on each country's `each` smallest districts that were scored before."""
    listed, results = _districts(), official()
    # pyei takes minutes for even a small district.
    keys = zip(listed["election"], listed["district"], strict=True)
    listed["size"] = [x.size * y.shape[1] for x, y in (load_ballots(*key) for key in keys)]
    sample = listed[listed["part"] == PARTS[1]].sort_values("size").groupby("country").head(each)
    ours, names = _score(sample), ", ".join(sample["district"])
    results.append(Result(f"`EcologicalTable` on {names}", _text(ours)))
    peers = {
        "eiPack, tuned, 50,000 steps": ["Rscript", HERE / "peer_eipack.R"],
        "pyei, one chain": [peer_python("pyei", ["pyei==1.1.4"]), HERE / "peer_pyei.py"],
    }
    for name, command in peers.items():
        theirs = _score(sample, command)
        times = theirs.seconds / ours.seconds
        aim = ("20×", bool(times >= 20)) if name.startswith("pyei") else ()
        results.append(Result(f"The same by {name}", f"{_text(theirs)}: {times:,.0f}×", *aim))
    return results
