"""The groups paper's claims. `uncoarsen.studies.rules` turns their measures into verdicts.

The paper says only that the rows are partitioned, and we take random groups as the closest reading
of that. A comparison is judged on them against each reading of the baseline, and a claim about
shares themselves under each kind of group.
"""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

import pandas as pd

from uncoarsen.figures.text import listing, percent
from uncoarsen.groups.paper.learners import REGRESSORS
from uncoarsen.studies.claims import Claim
from uncoarsen.studies.groups_paper.accuracy import MEAN_KERNEL
from uncoarsen.studies.groups_paper.checks import CALIBRATION_CHECKS
from uncoarsen.studies.groups_paper.data import DATASETS, FEW, GROUP_COUNTS, MANY
from uncoarsen.studies.groups_paper.results import BASELINES, paired, sensitivity
from uncoarsen.studies.rules import ALWAYS, BETTER, OFTEN, SIMILAR, Bar, Measure, judge

CALIBRATED = Bar(high=10)  # About twice the error that 200 test rows give true probabilities
POOR = Bar(low=10)  # A fifth of the way from the ceiling down to a coin toss
# The arcs lie 0.5 apart. With more noise than half of that, they merge into one cloud.
MOST_NOISE = 0.25

_FEW = [n for n in GROUP_COUNTS if n <= FEW]
_MANY = [n for n in GROUP_COUNTS if n >= MANY]
_BETWEEN = [n for n in GROUP_COUNTS if FEW < n < MANY]

Readings = Mapping[str, pd.DataFrame]


def _in_points(column: str, words: str, bar: Bar) -> Measure:
    return Measure(column, words, bar, lambda value: f"{value:z.1f} points".replace("-", "−"))


_GAIN = _in_points("difference", "gain over the baseline", BETTER)
_AGREE = Measure("ratio", "ratio of the two methods' errors", SIMILAR, "{:.2f}".format)
_WORKS = _in_points("gain", "gain over the majority rate", BETTER)
# A release protects the labels if an outsider errs about as often with it as without it.
_PROTECTS = Measure("cut", "cut in an outsider's wrong guesses", Bar(high=1 - SIMILAR.low), percent)


def _departure(results: pd.DataFrame, counts: Collection[int]) -> str:
    """Say how a run leaves the paper's design, for a claim about these numbers of groups."""
    if "dataset" in results and not set(results["dataset"]) <= set(DATASETS):
        return "This run is on other data than the paper's."
    if "method" in results and not set(results["regressor"]) <= {*REGRESSORS, MEAN_KERNEL}:
        return "This run uses another regressor than the paper's three."
    if "noise" in results and results["noise"].max() > MOST_NOISE:
        return f"With noise above {MOST_NOISE}, the two moons are no longer separate arcs."
    if lacking := sorted(set(counts) - set(results["n_groups"])):
        return f"This run leaves out the paper's settings of {listing(lacking)} groups."
    return ""


def _judge(
    section: str, text: str, readings: Readings, *measures: Measure, **options: Any
) -> list[Claim]:
    """Judge each reading. The first is the closest to the paper's text."""
    return [
        judge("groups", section, text, rows, *measures, reading=name, main=k == 0, **options)
        for k, (name, rows) in enumerate(readings.items())
    ]


def _kinds(frame: pd.DataFrame) -> Readings:
    return {f"{kind} groups": frame[frame["grouping"] == kind] for kind in ("random", "k-means")}


def _baselines(results: pd.DataFrame, counts: Collection[int]) -> Readings:
    """Return one row a repeat: the methods' mean accuracies on random groups, and their gaps."""
    rows = results[(results["grouping"] == "random") & results["n_groups"].isin(counts)]
    found = {}
    for name, method in BASELINES.items():
        mean = paired(rows, method).groupby("repeat", as_index=False).mean(numeric_only=True)
        own, rival = mean["transductive"], mean["inverse_calibration"]
        found[name] = mean.assign(
            ratio=(100 - own) / (100 - rival),
            own=mean["ceiling"] - own,
            rival=mean["ceiling"] - rival,
            gain=rival - mean["majority"],
        )
    return found


def _rise(few: Readings, more: Readings, value: str) -> Readings:
    """Return as ``rise`` how much higher `value` is with more groups, repeat by repeat."""
    found = {}
    for name in few:
        low, high = (rows[name].groupby("repeat")[value].mean() for rows in (few, more))
        found[name] = (high - low).dropna().rename("rise").reset_index()
    return found


def _guesses(rows: pd.DataFrame, counts: Collection[int]) -> Readings:
    """Return as ``cut`` the part of a blind outsider's wrong guesses that the release removes."""
    rows = rows[rows["n_groups"].isin(counts)]
    return _kinds(rows.assign(cut=1 - (100 - rows["members"]) / (100 - rows["blind"])))


def introduction_claims(disclosure: pd.DataFrame, platt: pd.DataFrame) -> list[Claim]:
    """Judge §2 from `disclosure_study` and `platt_study`."""
    return [
        *_judge(
            "2.1",
            "Releasing shares instead of labels usually protects the labels well.",
            _guesses(disclosure, GROUP_COUNTS),
            _PROTECTS,
            quantifier=OFTEN,
            by=["n_groups"],
            over="paper's seven numbers of groups, on the moons",
            exhibit="disclosure",
            departure=_departure(disclosure, GROUP_COUNTS),
        ),
        *_judge(
            "2.2",
            "A fitted sigmoid turns a score into roughly the probability of the positive class.",
            {"": platt},
            _in_points("fitted", "calibration error on new rows", CALIBRATED),
            exhibit="sigmoid",
        ),
    ]


def method_claims(regressors: pd.DataFrame) -> list[Claim]:
    """Judge the method's description from `regressors_study`."""
    tried = set(regressors["n_groups"]) <= set(GROUP_COUNTS)
    every = partial(
        _judge,
        quantifier=ALWAYS,
        by=["regressor"],
        exhibit="regressors",
        departure="" if tried else "The paper does not try this number of groups.",
    )
    return [
        *every(
            "3.2",
            "An ordinary regressor, trained directly on shares, gives a working classifier.",
            _kinds(regressors),
            _WORKS,
            over="six regressors tried",
        ),
        *every(
            "Abstract",
            "The model's output is the probability that a new row is positive.",
            _kinds(regressors[regressors["regressor"].isin(["SVR", "L2-TSK", "RBF network"])]),
            _in_points("calibration_error", "calibration error on new rows", CALIBRATED),
            over="paper's three regressors",
        ),
    ]


def _runs(results: pd.DataFrame, counts: Collection[int], exhibit: str) -> dict[str, str]:
    over = f"runs with {listing(counts)} groups"
    return {"over": over, "exhibit": exhibit, "departure": _departure(results, counts)}


def moons_claims(results: pd.DataFrame) -> list[Claim]:
    """Judge §4.2a from the moons' accuracy study, in points."""
    concrete, abstraction = (
        partial(_baselines, results[results["strategy"] == name])
        for name in ("concrete", "abstraction")
    )
    runs, claim = partial(_runs, results), partial(_judge, "4.2a")
    return [
        *claim(
            "On the moons, with the concrete strategy and few groups, the transductive method is "
            "the more accurate.",
            concrete(_FEW),
            _GAIN,
            **runs(_FEW, "difference"),
        ),
        *claim(
            "On the moons, with the concrete strategy and many groups, the two methods agree.",
            concrete(_MANY),
            _AGREE,
            **runs(_MANY, "accuracy"),
        ),
        *claim(
            "On the moons, with the abstraction strategy and few groups, both methods do poorly.",
            abstraction(_FEW),
            _in_points("own", "transductive shortfall from the supervised ceiling", POOR),
            _in_points("rival", "baseline's shortfall", POOR),
            **runs(_FEW, "accuracy"),
        ),
        *claim(
            "On the moons, with the abstraction strategy, the transductive method improves faster "
            "as groups are added.",
            _rise(abstraction(_FEW), abstraction(_BETWEEN), "difference"),
            _in_points("rise", f"rise in its gain beyond {FEW} groups", BETTER),
            **runs(_FEW + _BETWEEN, "difference"),
        ),
        *claim(
            "On the moons, with the abstraction strategy and many groups, the two methods agree.",
            abstraction(_MANY),
            _AGREE,
            **runs(_MANY, "accuracy"),
        ),
    ]


def uci_claims(results: pd.DataFrame, checks: pd.DataFrame) -> list[Claim]:
    """Judge the abstract, §4.2b and §5 from the UCI accuracy study, in points, and its checks."""
    runs, outsider = partial(_runs, results), results[results["method"] == MEAN_KERNEL]
    functions = {
        name: sensitivity(checks[(checks["check"] == check) & (checks["grouping"] == "random")])
        for check, name in CALIBRATION_CHECKS.items()
    }
    return [
        *_judge(
            "Abstract",
            "The transductive method is more effective than inverse calibration.",
            _baselines(results, GROUP_COUNTS),
            _GAIN,
            **runs(GROUP_COUNTS, "overall"),
        ),
        *_judge(
            "4.2b",
            "On real data, the transductive method's advantage shows when groups are few.",
            _baselines(results, _FEW),
            _GAIN,
            **runs(_FEW, "difference"),
        ),
        *_judge(
            "4.2b",
            "On real data with many groups, the two methods are comparable.",
            _baselines(results, _MANY),
            _AGREE,
            **runs(_MANY, "datasets"),
        ),
        *_judge(
            "4.2b",
            "Shares protect the labels of credit, medical and voting records.",
            _guesses(outsider, GROUP_COUNTS),
            _PROTECTS,
            **runs(GROUP_COUNTS, "members"),
        ),
        *_judge(
            "4.2b",
            "A release with fewer groups reveals less.",
            _rise(_guesses(outsider, _FEW), _guesses(outsider, _MANY), "members"),
            _in_points("rise", "rise in labels guessed, from few groups to many,", BETTER),
            **runs(_FEW + _MANY, "members"),
        ),
        *_judge(
            "1",
            "Inverse calibration with a support vector machine is a workable way to learn from "
            "shares.",
            _baselines(results[results["regressor"] == "svr"], GROUP_COUNTS),
            _WORKS,
            **runs(GROUP_COUNTS, "datasets"),
        ),
        *_judge(
            "5",
            "Inverse calibration is sensitive to the choice of calibration function.",
            functions,
            _in_points("gap", "gap between the best and the worst of four functions", BETTER),
            exhibit="calibration",
            departure=_departure(results, GROUP_COUNTS),
        ),
    ]
