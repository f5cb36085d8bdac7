"""The claims of the abstract, §5 and §6, on real data. Chapters 6 and 11 judge them."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from uncoarsen.figures.text import number
from uncoarsen.studies.bands_paper.benchmarks import LARGE
from uncoarsen.studies.bands_paper.claims.judging import (
    MATCH,
    SIGNIFICANT,
    SUBSTANTIAL,
    Judge,
    against_printed,
    cut,
    in_points,
    only,
)
from uncoarsen.studies.bands_paper.claims.method import SHARES
from uncoarsen.studies.bands_paper.comparisons import gains
from uncoarsen.studies.bands_paper.data import BENCHMARKS
from uncoarsen.studies.claims import Claim
from uncoarsen.studies.rules import ALWAYS, BETTER, OFTEN, SIMILAR, WORSE, Bar, Measure, gain_of

MEDIUM = ("auto_mpg", "boston")
# §5.2 says that the method "reaches its limits" on these.
WIDE = ("student", "automobile")
_SETTING = ["dataset", "share"]
_OVER = "data sets and shares"


def _gains(
    results: pd.DataFrame,
    new: str,
    old: str,
    datasets: Sequence[str] = BENCHMARKS,
    shares: Sequence[float] = SHARES,
) -> pd.DataFrame:
    return gains(only(results, dataset=datasets, share=shares), new, old, _SETTING)


def _headline(results: pd.DataFrame, judge: Judge) -> list[Claim]:
    # An average takes one split of every data set, so it has only as many repeats as the scarcest.
    results = results[results["repeat"] <= results.groupby("dataset")["repeat"].max().min()]
    average = partial(
        judge, "Abstract", over="data sets at those shares", exhibit="density_effects"
    )
    claims = []
    for new, old, has in (("model 2", "model 1", "without"), ("model 4", "model 3", "with")):
        few = _gains(results, new, old, shares=SHARES[:2])
        added = f"With 5-10% exact rows, adding the densities to a regression {has} band indicators"
        change = f"in R² from {old} to {new}"
        rise = Measure("r2_gain", f"rise {change}", gain_of(0.05), in_points, f"fall {change}")
        claims += average(
            f"{added} lowers the MSE by 10% on average.", few, cut(new, old, gain_of(0.1))
        )
        claims += average(f"{added} raises R² by about 5-10%.", few, rise)
    return claims


def benchmark_statements(results: pd.DataFrame, judge: Judge) -> list[Claim]:
    """Judge what the abstract, §5.2 and §6 say about Table 6."""
    each = partial(judge, by=_SETTING, over=_OVER, exhibit="density_effects")
    often = partial(each, quantifier=OFTEN)
    alike = _gains(results, "model 2", "model 3")
    return [
        *_headline(results, judge),
        *often(
            "5.2",
            "On real data, model 2 often improves clearly on model 1.",
            _gains(results, "model 2", "model 1"),
            cut("model 2", "model 1", SIGNIFICANT),
        ),
        *often(
            "5.2",
            "On real data, model 3 improves clearly on model 1.",
            _gains(results, "model 3", "model 1").drop(columns="reading"),
            cut("model 3", "model 1", SIGNIFICANT),
            exhibit="table6_out",
        ),
        *often(
            "5.2",
            "Models 2 and 3 often perform comparably.",
            alike.assign(ratio=1 - alike["gain"]),
            Measure("ratio", "ratio of model 2's MSE to model 3's", SIMILAR, "{:.2f}".format),
            exhibit="table6_out",
        ),
        # Model 4 has all of model 3's columns, so in sample it cannot do worse.
        *each(
            "5.2",
            "Model 4 overfits on Auto MPG and Boston.",
            _gains(results, "model 4", "model 3", MEDIUM),
            cut("model 4", "model 3", WORSE),
        ),
        *each(
            "5.2",
            "On California and Bike, model 4 is marginally better than model 3.",
            _gains(results, "model 4", "model 3", LARGE),
            cut("model 4", "model 3", BETTER),
            quantifier=ALWAYS,
        ),
        *often(
            "6",
            "Once the band indicators are in the model, the densities often add little or do harm.",
            _gains(results, "model 4", "model 3"),
            cut("model 4", "model 3", Bar(high=SUBSTANTIAL)),
        ),
    ]


def _same_data(described: pd.DataFrame, judge: Judge) -> list[Claim]:
    names = ["rows", "scaled_mean", "scaled_iqr"]
    gaps = described[names] - described[[f"printed_{name}" for name in names]].to_numpy()
    return judge(
        "5.1",
        "The six data sets have the numbers of rows and the scaled targets of Table 5.",
        described[["dataset"]].assign(gap=gaps.abs().max(axis=1)),
        Measure(
            "gap",
            "largest gap in the rows, the target's mean and its IQR",
            Bar(high=1e-4),
            lambda gap: number(gap, 1),
        ),
        quantifier=ALWAYS,
        by=["dataset"],
        over="data sets",
        centre="exact",
        exhibit="table5",
    )


def benchmark_claims(
    results: pd.DataFrame, described: pd.DataFrame, departure: str = ""
) -> list[Claim]:
    """Judge `benchmarks.benchmark_study` and `benchmarks.describe_benchmarks`."""
    judge, others = Judge(departure), [name for name in BENCHMARKS if name not in WIDE]
    large = only(results, dataset=LARGE, share=SHARES)
    return [
        *benchmark_statements(results, judge),
        # Model 4 is named in advance: it is the one model that has all of the paper's columns.
        *judge(
            "6",
            "The paper's own model 4 undoes banding: it guesses better than the band mean.",
            _gains(results, "model 4", "band mean", others),
            cut("model 4", "the band mean", BETTER),
            quantifier=OFTEN,
            by=_SETTING,
            over=f"{_OVER}, leaving out Student and Automobile as the paper does",
            exhibit="reversal",
        ),
        *judge(
            "5.2",
            "With few rows for each feature, as in Student and Automobile, the models are "
            "unreliable.",
            _gains(results, "model 4", "band mean", WIDE),
            cut("model 4", "the band mean", WORSE),
            over=_OVER,
            exhibit="reversal",
        ),
        *judge(
            "5.2",
            "Models 1 and 3 have the out-of-sample errors of Table 6 on California and Bike.",
            against_printed(large, 6, ["model 1", "model 3"]).drop(columns="reading"),
            MATCH,
            quantifier=ALWAYS,
            by=[*_SETTING, "model"],
            over="data sets, shares and models",
            exhibit="table6_out",
        ),
        *_same_data(described, judge),
    ]


def warning_claims(unseen: pd.DataFrame, exhibit: str) -> list[Claim]:
    """Judge the paper's warning by what an outsider can guess, from `unseen.unseen_study`.

    A warning is true if any outsider can do what it says, so this one has the book's own method.
    The data sets played no part in that method's design.
    """
    errors = unseen[unseen["share"] > 0].pivot_table("mse", [*_SETTING, "repeat"], "model")
    cuts = (1 - errors["BandRecovery"] / errors["band mean"]).rename("gain").reset_index()
    return Judge()(
        "1",
        "With a few exact values, an outsider can guess a banded value better than its band tells.",
        cuts,
        cut("BandRecovery", "the band mean", BETTER),
        quantifier=OFTEN,
        by=_SETTING,
        over=_OVER,
        exhibit=exhibit,
    )
