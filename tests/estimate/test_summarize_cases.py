"""Tables counted from real variables, whose true figures are known, and tables with band means."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from uncoarsen import summarize
from uncoarsen.cli.program import main
from uncoarsen.studies.field.incomes import describe

pytestmark = [
    pytest.mark.filterwarnings("error::RuntimeWarning"),
    pytest.mark.filterwarnings("ignore::uncoarsen.core.checks.UncoarsenWarning"),
]
DRINKS = {"1 or 2": 648, "3 or 4": 317, "5 or 6": 152, "7 to 9": 40, "10 or more": 55}
HOURS = {"1-14": 59, "15-34": 184, "35-40": 487, "41-48": 67, "49+": 162}
FIRMS = {"1-99": 10, "100-499": 694, "500-999": 290, "1,000+": 540}
COMMUTE = {"Less than 10": 114, "10 to 14": 99, "15 to 19": 126, "20 to 24": 113, "25 to 29": 47}
COMMUTE |= {"30 to 34": 92, "35 to 44": 58, "45 to 59": 61, "60 or more": 73}


def run(counts, **options):
    frame = pd.DataFrame(counts.items(), columns=["band", "n"])
    return summarize(frame, "band", count="n", **options).set_index("statistic")


def test_whole_numbers_have_a_whole_median_unless_overruled():
    assert run(DRINKS).loc["median", "estimate"] == 2
    assert 2 < run(DRINKS, whole=False).loc["median", "estimate"] < 3
    assert run(DRINKS, below=[2.5, 3]).iloc[3:].to_numpy() == pytest.approx(648 / 1212)


@pytest.mark.parametrize(
    ("counts", "statistic", "truth"),
    [(HOURS, "below 40", 0.33), (COMMUTE, "mean", 26.0), (FIRMS, "mean", 3568)],
    ids=["a heap on 40 hours", "minutes in fives", "a very long tail"],
)
def test_intervals_hold_the_truth(counts, statistic, truth):
    found = run(counts, below=40).loc[statistic]
    assert found["lower"] < truth < found["upper"]


def test_negative_values_have_a_gini_only_if_they_are_a_small_part():
    scores = {"below -1": 657, "-1 to 0": 1323, "0 to 1": 1441, "1 or more": 738}
    assert run(scores).loc["gini"].isna().all()
    incomes = {"-10 to 0": 10, "0 to 20": 300, "20 to 50": 400, "50 to 100": 200, "100+": 90}
    assert 0.3 < run(incomes).loc["gini", "estimate"] < 0.6


@pytest.fixture(scope="module")
def returns():
    """A tax table with a Pareto top, and the incomes behind it."""
    ranks = (np.arange(200_000) + 0.5) / 200_000
    incomes = np.r_[np.zeros(3000), 1 + stats.burr12(2, 0.75, scale=35_000).ppf(ranks)]
    edges = [0, 1, 5e3, 1e4, 2e4, 3e4, 5e4, 75e3, 1e5, 2e5, 5e5, 1e6]
    labels = [f"${a:,.0f} under ${b:,.0f}" for a, b in zip(edges[1:], edges[2:], strict=False)]
    classes = pd.Series(incomes).groupby(np.digitize(incomes, edges)).agg(["size", "mean"])
    return classes.assign(band=["No income", *labels, "$1,000,000 or more"]), incomes


def test_band_means_are_met(returns, tmp_path):
    table, incomes = returns
    table.to_csv(tmp_path / "in.csv", index=False)
    options = ["--band", "band", "--count", "size", "--band-mean", "mean"]
    assert (
        main(["summarize", str(tmp_path / "in.csv"), *options, "-o", str(tmp_path / "out.csv")])
        == 0
    )
    found, truth = pd.read_csv(tmp_path / "out.csv"), describe(incomes)
    np.testing.assert_allclose(found.iloc[0, 1:].astype(float), truth[0])
    np.testing.assert_allclose(found["estimate"], truth, rtol=0.005)
    assert ((found["lower"] < truth) & (truth < found["upper"]))[1:].all()


def test_a_missing_band_mean_is_estimated_and_a_wrong_one_is_named(returns):
    table, incomes = returns
    some = table.assign(mean=table["mean"].where(table["mean"] < 1e6))
    mean = summarize(some, "band", count="size", band_mean="mean").iloc[0]
    assert mean["lower"] < incomes.mean() < mean["upper"]
    with pytest.raises(ValueError, match="not in its band"):
        summarize(table.assign(mean=table["mean"] / 10), "band", count="size", band_mean="mean")


def test_bounds_that_all_differ_take_little_memory():
    rng = np.random.default_rng(0)
    pay = rng.lognormal(3.6, 0.6, 20_000)
    start = pay - rng.uniform(0, 12, len(pay))
    frame = pd.DataFrame({"low": np.maximum(start, 0), "high": start + 12})
    tracemalloc.start()
    found = summarize(frame, bounds="low,high")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    assert ((found["lower"] < describe(pay)) & (describe(pay) < found["upper"])).all()
