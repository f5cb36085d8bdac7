"""The claims of §3, on the toy example. Chapters 3 and 4 judge them."""

from functools import partial

import numpy as np
import pandas as pd

from uncoarsen.figures.text import number
from uncoarsen.studies.bands_paper.claims.judging import (
    MATCH,
    NOMINAL,
    SIGNIFICANT,
    Judge,
    against_printed,
    cut,
    in_percent,
    in_points,
    other_shares,
)
from uncoarsen.studies.bands_paper.comparisons import gains, side_by_side, under_readings
from uncoarsen.studies.claims import Claim
from uncoarsen.studies.rules import ALWAYS, BETTER, OFTEN, Bar, Measure

SHARES = (0.05, 0.2, 0.5, 0.8)
PAIRS = (("model 2", "model 1"), ("model 4", "model 3"))


def error_statements(results: pd.DataFrame, judge: Judge) -> list[Claim]:
    """Judge what §3.5 says about Table 1."""
    two, four = (gains(results, new, old, ["share"]) for new, old in PAIRS)
    first, last = (two[two["share"] == share] for share in (SHARES[0], SHARES[-1]))
    ends = first.merge(last, on=["reading", "repeat"], suffixes=("", "_last"))
    each = partial(judge, "3.5", exhibit="density_effects")
    return [
        *each(
            "In the toy example, model 2 lowers model 1's out-of-sample MSE by about 5-10%.",
            two,
            cut(*PAIRS[0], SIGNIFICANT),
            quantifier=ALWAYS,
            by=["share"],
            over="shares",
        ),
        *each(
            "In the toy example, model 4 improves on model 3 out of sample.",
            four,
            cut(*PAIRS[1], BETTER),
            over="shares",
        ),
        *each(
            "The benefit of the densities fades as the share of exact rows grows.",
            ends.assign(fade=ends["gain"] - ends["gain_last"]),
            Measure("gain", "cut in MSE by model 2 at 5% exact rows", BETTER, in_percent),
            Measure("fade", "fall in that cut between 5% and 80%", BETTER, in_points),
        ),
    ]


def error_claims(density: pd.DataFrame, results: pd.DataFrame) -> list[Claim]:
    """Judge `toy.density_study` and `toy.toy_study`, at the 10,000 rows that the paper states."""
    noise = results["noise"].iloc[0]
    noisy = "" if noise == 1 else f"This run has σ = {noise:g}, and the paper's tables imply 1."
    judge = Judge(noisy or other_shares(results["share"], 1))
    stated = results[(results["rows"] == 10_000) & results["share"].isin(SHARES)]
    matching = partial(judge, "3.5", quantifier=ALWAYS, by=["share", "model"], exhibit="table1_out")
    return [
        *Judge(noisy)(
            "3.4",
            "The exact rows' distribution stays close to the population's down to about 5% exact "
            "rows.",
            density[density["share"] >= 0.05],
            Measure(
                "jensen_shannon",
                "Jensen-Shannon divergence",
                Bar(high=0.01),
                lambda bits: f"{number(bits, 1)} bits",
            ),
            quantifier=ALWAYS,
            by=["share"],
            over="shares from 5% up",
            exhibit="density_gaps",
        ),
        *Judge(noisy)(
            "3.4",
            "The bands' normals from 5% of the rows resemble those from all rows.",
            density[density["share"] == 0.05],
            Measure(
                "mean_gap",
                "error in the worst band's mean",
                Bar(high=0.5),
                "{:.2f} SD".format,
            ),
            exhibit="normals_5",
        ),
        *error_statements(stated, judge),
        *matching(
            "Model 1 has the out-of-sample errors of Table 1.",
            against_printed(stated, 1, ["model 1"]).drop(columns="reading"),
            MATCH,
            over="shares",
        ),
        *matching(
            "Models 3 and 4 have the out-of-sample errors of Table 1.",
            against_printed(under_readings(stated), 1, ["model 3", "model 4"]),
            MATCH,
            over="models and shares",
        ),
    ]


def interval_changes(results: pd.DataFrame) -> pd.DataFrame:
    """Return what the densities do to each measure of an interval, split by split."""
    scored = results.assign(score=results.get("score", np.nan))  # Table 2 prints none.
    pairs = [side_by_side(scored, new, old, ["share"]) for new, old in PAIRS]
    both = pd.concat(pairs, ignore_index=True)
    return both[["model", "share", "reading", "repeat"]].assign(
        width_cut=1 - both["width"] / both["width_old"],
        score_cut=1 - both["score"] / both["score_old"],
        coverage_rise=both["coverage"] - both["coverage_old"],
        ratio_cut=1 - both["ratio"] / both["ratio_old"],
    )


def interval_statements(results: pd.DataFrame, judge: Judge) -> list[Claim]:
    """Judge what the abstract and §3.5 say about Table 2."""
    changes, pairs = interval_changes(results), "pairs of models and shares"
    return [
        *judge(
            "Abstract",
            "The density features give narrower predictive intervals.",
            changes,
            Measure("width_cut", "cut in width", BETTER, in_percent),
            # Any interval can be made narrower by missing more.
            Measure("score_cut", "cut in the interval score", BETTER, in_percent),
            over=pairs,
            exhibit="interval_effects",
        ),
        *judge(
            "3.5",
            "Model 1's predictive intervals are too narrow for the true uncertainty.",
            results[results["model"] == "model 1"].drop(columns="reading"),
            Measure("coverage", "coverage", Bar(high=NOMINAL.low), in_percent),
            over="shares",
            exhibit="coverage",
        ),
        *judge(
            "3.5",
            "Adding the densities raises coverage but generally lowers the ratio of coverage to "
            "width.",
            changes,
            Measure("coverage_rise", "rise in coverage", BETTER, in_points),
            Measure("ratio_cut", "cut in the ratio", BETTER, in_percent),
            quantifier=OFTEN,
            by=["model", "share"],
            over=pairs,
            exhibit="interval_effects",
        ),
    ]


def predictive_rows(results: pd.DataFrame) -> pd.DataFrame:
    """Return the part of `toy_intervals.intervals_study` that Table 2 describes."""
    return results[(results["rows"] == 1000) & (results["kind"] == "new value")]


def interval_claims(results: pd.DataFrame) -> list[Claim]:
    """Judge `toy_intervals.intervals_study`, on intervals for a new value at 1,000 rows."""
    judge = Judge(other_shares(results["share"], 2))
    rows = predictive_rows(results[results["share"].isin(SHARES)])
    each = under_readings(rows)
    every = partial(judge, quantifier=ALWAYS, by=["model", "share"], over="models and shares")
    return [
        *interval_statements(rows, judge),
        *every(
            "3.5",
            "The Bayesian estimates are nearly the same as the least-squares ones.",
            each,
            Measure(
                "distance",
                "distance between them",
                Bar(high=0.1),
                "{:.2f}σ".format,
            ),
            exhibit="prior_pull",
        ),
        *every(
            "3.5",
            "The intervals of models 3 and 4 cover about 95% of the values, as in Table 2.",
            each[each["model"].isin(PAIRS[1])],
            Measure("coverage", "coverage", NOMINAL, in_percent),
            exhibit="table2_new_value",
        ),
    ]
