"""Learn how much places mislead, and write `src/uncoarsen/groups/learned.py`.

    uv run --group training python training/learn_places.py [--cache FOLDER] [--folds FILE]

It takes about ten minutes of processor time, and downloads the ballots unless UNCOARSEN_DATA holds
them. Every score that it prints is of a data set that was left out of the values that score it.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Memory
from places import SEED, Margins, ballot_tables, cross_tables, label_tasks, real_places
from scipy.optimize import minimize
from scipy.special import expit
from threadpoolctl import threadpool_limits

from uncoarsen.core.notices import collected_notices
from uncoarsen.groups import learned
from uncoarsen.groups.count import hedge
from uncoarsen.groups.count.classifier import TRUST_WARNING, CountLikelihoodClassifier
from uncoarsen.groups.count.likelihood import member_probabilities
from uncoarsen.groups.margins import EcologicalTable
from uncoarsen.groups.margins.hedge import independent, read_both_ways
from uncoarsen.groups.margins.intervals import bounded_interval, unit_doubts
from uncoarsen.groups.margins.rates import fit_rates
from uncoarsen.groups.margins.scaling import bounds, unit_bounds

# The book shows this one as a case that the method has not met, so it is only ever scored.
SHOWN = "loans_full_schema"
LEVEL = 0.9
TRUSTS = np.linspace(0, 1, 21)
PRIORS = [
    {"LEAN": lean, "LEAN_SD": round(0.75 * lean, 2), "CHANCE_UNITS": units}
    for lean, units in product((0.2, 0.4, 0.6), (10.0, 30.0, 100.0))
]
PREFERENCES = (1.0, 1.5, 2.5)
MEANINGS = {
    "LEAN": "The prior on how people lean towards their surroundings: see `margins.rates`",
    "PREFERENCE": "A reading's weight falls with this power of its dispersion",
    "TABLE_TRUST": "The log odds of the trust in a table, for each of `Evidence.signs`",
    "TABLE_SPREAD": "The weight of each of `Evidence.doubts`",
    "UNIT_SPREAD": "The weight of each of `margins.intervals.unit_doubts`",
    "LABEL_DOUBT": "The log odds that features mislead, for each of `count.hedge.signs`",
}
Values = dict[str, Any]


@contextmanager
def assuming(values: Values) -> Iterator[None]:
    """Let the library use these values in place of its own."""
    with patch.multiple(learned, **values), collected_notices():
        yield


def fit_trust(signs: np.ndarray, losses: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the logistic coefficients that lose least, given each case's loss at `TRUSTS`."""
    slopes, cases = np.diff(losses) / TRUSTS[1], np.arange(len(signs))
    # The search is on uncorrelated signs, with a slight ridge in units of the losses' range.
    whiten = np.linalg.inv(np.linalg.cholesky(signs.T @ signs / len(signs))).T
    signs, ridge = signs @ whiten, 0.05 * np.sign(range(len(whiten))) * np.ptp(losses, 1).mean()

    def loss(beta: np.ndarray) -> tuple[float, np.ndarray]:
        trust = expit(signs @ beta)
        at = np.minimum(trust // TRUSTS[1], len(TRUSTS) - 2).astype(int)
        value = losses[cases, at] + slopes[cases, at] * (trust - TRUSTS[at])
        gradient = (slopes[cases, at] * trust * (1 - trust)) @ signs
        return value.sum() + ridge @ beta**2, gradient + 2 * ridge * beta

    best = minimize(loss, np.zeros(signs.shape[1]), jac=True, method="L-BFGS-B")
    return whiten @ best.x, best.fun


def fit_spread(cells: np.ndarray, least: list[float]) -> np.ndarray:
    """Return the weights of some variances, each at `least` so large, that score best.

    `cells` has a column a cell: its estimate, bounds, truth, weight, and then the variances.
    """
    (mean, low, high, truth, weight), doubts = cells[:5], cells[5:]

    def score(variance: np.ndarray) -> np.ndarray:
        lower, upper = bounded_interval(mean, variance, low, high, LEVEL)
        missed = np.maximum(lower - truth, 0) + np.maximum(truth - upper, 0)
        return weight / weight.sum() * (upper - lower + 2 / (1 - LEVEL) * missed)

    def loss(logs: np.ndarray) -> tuple[float, np.ndarray]:
        parts = np.exp(logs)[:, None] * doubts
        variance = parts.sum(axis=0) + 1e-12
        here = score(variance)
        return here.sum(), parts / variance @ (score(1.01 * variance) - here) / 0.01

    limits, start = [(np.log(floor), 4) for floor in least], np.maximum(least, 0.3)
    options = {"ftol": 1e-4}
    return np.exp(minimize(loss, np.log(start), jac=True, bounds=limits, options=options).x)


def widened(spread: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Scale the weights up until these cells, laid out as for `fit_spread`, are covered enough."""
    (mean, low, high, truth, _), variance = cells[:5], spread @ cells[5:]
    # These cells chose the weights, and others are covered less often. So allow a standard error.
    enough = LEVEL + np.sqrt(LEVEL * (1 - LEVEL) / len(truth))
    for factor in 1.02 ** np.arange(100):
        lower, upper = bounded_interval(mean, factor * variance, low, high, LEVEL)
        if _inside(truth, np.floor(lower), np.ceil(upper)).mean() >= enough:
            break
    return factor * spread


def _rates(tables: list[Margins], prior: Values) -> list[tuple]:
    with assuming(prior):
        return [(fit_rates(t.x, t.y), fit_rates(t.y, t.x)) for t in tables]


class Tables:
    """The model's fits of every table under every prior, from which any part may be learned."""

    def __init__(self, tables: list[Margins], cached: Callable) -> None:
        self.tables, self.sources = tables, np.array([t.source for t in tables])
        self.apart = [independent(t.x, t.y) for t in tables]
        self.candidates = []
        for prior in PRIORS:
            rates = cached(_rates)(tables, prior)
            for preference in PREFERENCES:
                values = prior | {"PREFERENCE": preference}
                found = [evidence for _, evidence in self._read(values, rates)]
                losses = [
                    50 * abs(TRUSTS[:, None] * e.departure - (t.truth - a.sum(0)).ravel()).sum(1)
                    for e, t, a in zip(found, tables, self.apart, strict=True)
                ]
                losses = np.array(losses) / np.c_[[t.truth.sum() for t in tables]]
                self.candidates.append(
                    (values, rates, np.array([e.signs() for e in found]), losses)
                )
        self._readings: dict[int, list] = {}

    def _read(self, values: Values, rates: list[tuple]) -> list[tuple]:
        with assuming(values):
            return [read_both_ways(t.x, t.y, *r) for t, r in zip(self.tables, rates, strict=True)]

    def learn(self, without: list[str]) -> Values:
        """Choose the prior and the trust by the people misplaced, and then the intervals."""
        kept = ~np.isin(self.sources, without)
        fits = [fit_trust(signs[kept], losses[kept]) for _, _, signs, losses in self.candidates]
        best = int(np.argmin([loss for _, loss in fits]))
        values, rates, signs, _ = self.candidates[best]
        if best not in self._readings:
            self._readings[best] = self._read(values, rates)
        values, trusts = values | {"TABLE_TRUST": fits[best][0]}, expit(signs @ fits[best][0])
        rng, whole, single = np.random.default_rng(SEED), [], []
        for at in np.flatnonzero(kept):
            t, (tables, evidence), trust = self.tables[at], self._readings[best][at], trusts[at]
            tables = trust * tables + (1 - trust) * self.apart[at]
            doubts = np.array([part.diagonal() for part in evidence.doubts(trust)])
            # Each table counts alike, and each cell's score is in units of the model's own error.
            error = np.sqrt(evidence.covariances[:2].sum(axis=0).diagonal() + 1)
            cells = [tables.sum(0), *bounds(t.x, t.y), t.truth, 1 / error / error.size, *doubts]
            whole.append(_some(cells, 1 if error.size == 4 else 8, rng))
            if t.units is not None:
                single.append((t, tables, doubts))
        spread = fit_spread(np.hstack(whole), [1, *[1e-4] * 5])
        # Two by two is the hardest shape to cover, and the one most often reported.
        smallest = np.hstack([cells for cells in whole if cells.shape[1] == 1])
        values["TABLE_SPREAD"] = widened(spread, smallest)
        parts = []
        for t, tables, doubts in single:
            variance = (values["TABLE_SPREAD"] @ doubts).reshape(t.truth.shape)
            own = np.concatenate([part for _, part in unit_doubts(tables, variance)], axis=1)
            weight = 1 / np.sqrt(own[0] + 1) / own[0].size
            parts.append(_some([tables, *unit_bounds(t.x, t.y), t.units, weight, *own], 12, rng))
        values["UNIT_SPREAD"] = fit_spread(np.hstack(parts), [1e-4] * 3)
        return values

    def score(self, source: str, values: Values) -> Iterator[dict]:
        """Score the library itself on one source's tables."""
        for at in np.flatnonzero(self.sources == source):
            t = self.tables[at]
            with assuming(values):
                model = EcologicalTable().fit(t.x, t.y)
                (lower, upper), gaps = model.interval(LEVEL), model.support(0, LEVEL)
                ends = model.unit_interval(LEVEL)
            rates = t.truth / t.truth.sum(axis=1, keepdims=True)
            gap, gaps = (rates - rates[0])[1:].ravel(), gaps[gaps["row"] != 0]
            scores = {
                "misplaced": 50 * np.abs(model.table_.values - t.truth).sum() / t.truth.sum(),
                "independence": 50 * np.abs(self.apart[at].sum(0) - t.truth).sum() / t.truth.sum(),
                "cover": _inside(t.truth, lower.values, upper.values).mean(),
                "width": 100 * (upper - lower).values.mean() / t.truth.sum(),
                "gaps' cover": _inside(
                    gap, gaps["difference_lower"], gaps["difference_upper"]
                ).mean(),
            }
            if t.units is not None:
                low, high = unit_bounds(t.x, t.y)
                scores["units' cover"] = _inside(t.units, *ends)[high > low].mean()
            yield {"kind": t.kind, **scores}


def _inside(truth: Any, lower: Any, upper: Any) -> Any:
    return (lower <= truth + 1e-9) & (truth - 1e-9 <= upper)


def _some(cells: list, most: int, rng: np.random.Generator) -> np.ndarray:
    """Stack the cells' values, and keep a random few, whose weights then stand for all."""
    stacked = np.array([np.ravel(part) for part in cells])
    few = stacked[:, rng.permutation(stacked.shape[1])[:most]]
    few[4] *= stacked.shape[1] / few.shape[1]
    return few


def _label_case(X: pd.DataFrame, labels: np.ndarray, places: np.ndarray, known: np.ndarray) -> dict:
    """Fit the classifier once, and score its hidden rows at each of `TRUSTS` times its doubt."""
    shares = pd.Series(labels).groupby(places).transform("mean")
    with patch.object(hedge.Hedge, "fit", return_value=hedge.Hedge()) as asked, collected_notices():
        CountLikelihoodClassifier(random_state=SEED).fit(X, shares, groups=places, known=known)
    p, codes, counts, n_known, doubt = asked.call_args.args
    hidden = np.isnan(known)
    y, groups = labels[hidden], pd.factorize(codes[hidden])[0]
    left = np.bincount(groups, y).astype(int)
    by_share = np.mean(((left / np.bincount(groups))[groups] - y) ** 2)
    q = np.array(
        [
            member_probabilities(hedge.Hedge.of(p, 1 - doubt * part)(p)[hidden, 1], groups, left)
            for part in TRUSTS
        ]
    )
    return {
        "kind": "a few labels known" if n_known else "shares alone",
        "doubt": doubt,
        "signs": hedge.signs(p, codes, counts, n_known),
        "brier": np.mean((q - y) ** 2, axis=1) / by_share,
        "excess": np.maximum(q, 1 - q).mean(axis=1) - ((q > 0.5) == y).mean(axis=1),
    }


def learn_labels(cases: pd.DataFrame, without: list[str]) -> Values:
    """Choose the hedge by its Brier score, over that of the share alone."""
    kept = cases[~cases["source"].isin(without)]
    signs, brier, excess = (np.stack(kept[name]) for name in ("signs", "brier", "excess"))
    # Users are misled by doing worse than the share and by being too sure, so both cost extra.
    losses = brier + np.maximum(brier - 1, 0) + np.maximum(excess, 0) / 4
    return {"LABEL_DOUBT": fit_trust(signs, losses)[0]}


def score_labels(cases: pd.DataFrame, values: Values) -> Iterator[dict]:
    """Score the hedge, and no hedge, on some cases."""
    for case in cases.itertuples():
        part = expit(case.signs @ values["LABEL_DOUBT"])
        notice = "notice" if 1 - case.doubt * part < TRUST_WARNING else "no notice"
        for way, at in (("not hedged", 0), ("hedged", part), (f"hedged, with {notice}", part)):
            brier, excess = np.interp(at, TRUSTS, case.brier), np.interp(at, TRUSTS, case.excess)
            faults = {"2% worse than the share": brier > 1.02, "5 points too sure": excess > 0.05}
            yield {"kind": case.kind, "way": way, "Brier ratio": brier, **faults}


def _plain(values: Values) -> Values:
    def short(value: float) -> float:
        return float(f"{value:.3g}")

    return {k: tuple(map(short, v)) if np.ndim(v) else short(v) for k, v in values.items()}


def _report(scores: list[dict], by: list[str]) -> None:
    groups = pd.DataFrame(scores).groupby(by)
    print(groups.mean().round(3).assign(cases=groups.size()).to_string(), end="\n\n")


def main() -> None:
    """Learn from all the data, write the result, and score each source without its help."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cache", help="keep the fits here; empty it when the models change")
    parser.add_argument("--folds", type=Path, help="write what is learned without each source")
    args = parser.parse_args()
    cached, places = Memory(args.cache, verbose=0).cache, dict(real_places())
    margins = [table for item in places.items() for table in cross_tables(*item)]
    tables = Tables([*margins, *ballot_tables()], cached)
    cases = pd.DataFrame(
        {"source": name, **cached(_label_case)(*task)}
        for name, people in places.items()
        for task in label_tasks(name, people)
    )

    def learn(*without: str) -> Values:
        return _plain(tables.learn([SHOWN, *without]) | learn_labels(cases, [SHOWN, *without]))

    lines = ['"""How much real places mislead. `training/learn_places.py` writes this file."""', ""]
    for name, value in learn().items():
        lines += [f"# {MEANINGS[name]}"] if name in MEANINGS else []
        lines.append(f"{name} = {value}")
    Path(learned.__file__).write_text("\n".join(lines) + "\n")
    print(*lines[2:], sep="\n", end="\n\n", flush=True)

    folds = {source: learn(source) for source in dict.fromkeys(tables.sources.tolist())}
    if args.folds:
        args.folds.write_text(json.dumps(folds))
    _report([score for fold in folds.items() for score in tables.score(*fold)], ["kind"])
    by_source = cases.groupby("source")
    _report(
        [s for name, part in by_source for s in score_labels(part, folds[name])], ["kind", "way"]
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
