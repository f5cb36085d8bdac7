"""The claims of §4, on the salary survey. Chapter 5 judges them."""

from functools import partial

import pandas as pd

from uncoarsen.studies.bands_paper.claims.judging import (
    SIGNIFICANT,
    SUBSTANTIAL,
    Judge,
    against_printed,
    cut,
    in_points,
    other_shares,
)
from uncoarsen.studies.bands_paper.claims.method import SHARES
from uncoarsen.studies.bands_paper.comparisons import gains
from uncoarsen.studies.claims import Claim
from uncoarsen.studies.rules import ALWAYS, OFTEN, WORSE, Bar, Measure, gain_of

_SETTING = ["dataset", "share"]


def salary_statements(results: pd.DataFrame, judge: Judge) -> list[Claim]:
    """Judge what §4.2 says about Table 3."""
    two, four = (gains(results, f"model {k}", f"model {k - 1}", _SETTING) for k in (2, 4))
    each = partial(
        judge, "4.2", by=_SETTING, over="data sets and shares", exhibit="density_effects"
    )
    return [
        *each(
            "On the salary data, model 2 improves on model 1 in every setting.",
            two,
            cut("model 2", "model 1", SIGNIFICANT),
            quantifier=ALWAYS,
        ),
        *each(
            "On the salary data, model 2's MSE is 3 to 5 times smaller than model 1's.",
            two.assign(factor=1 / (1 - two["gain"])),
            Measure("factor", "ratio of model 1's MSE to model 2's", gain_of(3), "{:.3g}".format),
            quantifier=ALWAYS,
        ),
        *each(
            "On the salary data, model 4 brings no substantial improvement on model 3.",
            four,
            cut("model 4", "model 3", Bar(high=SUBSTANTIAL)),
        ),
        # Model 4 has all of model 3's columns, so in sample it cannot do worse.
        *each(
            "On the salary data, model 4 tends to overfit.",
            four,
            cut("model 4", "model 3", WORSE),
            quantifier=OFTEN,
        ),
    ]


def salary_claims(results: pd.DataFrame) -> list[Claim]:
    """Judge `salary.salary_study`."""
    rebuilt = (results["edges"] == "equal_width").all()
    edges = "" if rebuilt else "Our rebuild of the paper's design has bands of equal width."
    judge = Judge(edges or other_shares(results["share"], 3))
    rows = results[results["share"].isin(SHARES)]
    return [
        *judge(
            "4.2",
            "Models 1 and 3 have the out-of-sample R² of Table 3.",
            against_printed(rows, 3, ["model 1", "model 3"]).drop(columns="reading"),
            Measure("r2_off", "excess of our R² over the printed one", Bar(-0.03, 0.03), in_points),
            quantifier=ALWAYS,
            by=[*_SETTING, "model"],
            over="data sets, shares and models",
            exhibit="table3_out",
        ),
        *salary_statements(rows, judge),
    ]
