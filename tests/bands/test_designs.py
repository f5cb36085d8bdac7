from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from uncoarsen import Bands, IntervalRegressor
from uncoarsen.bands.designs import REPLICATE_TYPES, Counts, Design, Replicates
from uncoarsen.bands.pooling import pool
from uncoarsen.core.checks import UncoarsenWarning
from uncoarsen.tables.columns.design import read_design
from uncoarsen.tables.table import Table

pytestmark = pytest.mark.filterwarnings("error")

REFERENCE = Path(__file__).parent / "reference"
DATA = pd.read_csv(REFERENCE / "survreg_data.csv").join(
    pd.read_csv(REFERENCE / "survey_design.csv")
)
CASES = pd.read_csv(REFERENCE / "survey_results.csv").groupby(["design", "distribution"])
X = DATA[["age", "hours", "job", "low", "high"]]
FACTORS = pd.read_csv(REFERENCE / "replicate_factors.csv.gz")
REPLICATED = pd.read_csv(REFERENCE / "replicate_results.csv").groupby(["design", "what"])
DESIGNS = {
    "weights": {},
    "clusters": {"clusters": DATA["cluster"]},
    "strata": {"strata": DATA["stratum"]},
    "both": {"clusters": DATA["cluster"], "strata": DATA["stratum"]},
    "tobit": {"clusters": DATA["cluster"], "strata": DATA["stratum"]},
    "lonely": {"clusters": DATA["cluster"], "strata": DATA["lonely"]},
}
TOBIT = X.assign(
    low=DATA["value"].clip(upper=50).where(DATA["value"] >= 18),
    high=DATA["value"].clip(lower=18).where(DATA["value"] < 50),
)
OWN = ("low", "high")


@pytest.mark.parametrize("case", list(CASES.groups))
def test_matches_the_survey_package(case):
    design, distribution = case
    frozen, model = CASES.get_group(case), IntervalRegressor(None, distribution, bounds=OWN)
    lonely = pytest.warns(UncoarsenWarning, match="1 of the 5 strata has one cluster")
    with lonely if design == "lonely" else nullcontext():
        model.fit(TOBIT if design == "tobit" else X, None, DATA["weight"], **DESIGNS[design])
    np.testing.assert_allclose(model.params_, frozen["coef"], rtol=0, atol=1e-5)
    np.testing.assert_allclose(model.bse_, frozen["se"], rtol=1e-5)
    reach = model.summary_frame()["upper"] - model.params_
    np.testing.assert_allclose(reach, stats.t.ppf(0.975, frozen["freedom"]) * model.bse_)
    assert "Clusters" in str(model.summary())


def test_rows_of_weight_zero_stay_in_the_design():
    kept = DATA["cluster"] > 1
    model = IntervalRegressor(bounds=OWN)
    domain = model.fit(X, None, kept.astype(float), clusters=DATA["cluster"]).bse_
    assert model.freedom_ == 4
    dropped = model.fit(X[kept], clusters=DATA["cluster"][kept]).bse_
    np.testing.assert_allclose(domain / dropped, np.sqrt((6 / 5) / (5 / 4)))


def test_a_domain_in_one_cluster_has_no_errors():
    inside = (DATA["cluster"] == 3).astype(float)
    with pytest.warns(UncoarsenWarning, match="no degrees of freedom"):
        model = IntervalRegressor(bounds=OWN).fit(X, None, inside, clusters=DATA["cluster"])
    assert model.freedom_ == 0
    assert model.summary_frame().drop(columns="coef").isna().all(axis=None)
    assert np.isfinite(model.predict_interval(X)).all()


def test_the_scale_of_survey_weights_does_not_matter():
    first, second = (
        IntervalRegressor(bounds=OWN).fit(X, None, DATA["weight"] * scale) for scale in (1, 5000)
    )
    np.testing.assert_allclose(first.summary_frame(), second.summary_frame(), rtol=1e-7)


def replicates(kind):
    return FACTORS.filter(like=kind).mul(DATA["weight"], axis=0)


@pytest.mark.parametrize("kind", [*REPLICATE_TYPES, "weights", "clusters"])
def test_means_and_differences_match_the_survey_package(kind):
    named = {"weights": {}, "clusters": {"cluster": "cluster", "strata": "stratum"}}.get(kind)
    table = Table(DATA if named is not None else DATA.join(replicates(kind)).assign(brr_no=1))
    named = {"replicates": f"{kind.upper()}_*", "replicate_type": kind} if named is None else named
    design = read_design(table, "weight", **named)
    values, job = DATA[["value"]].to_numpy(), pd.factorize(DATA["job"], sort=True)[0]
    few = np.where((DATA["stratum"] <= 2) & DATA["cluster"].between(2, 5), 0, -1)
    for what, group in [("mean", job), ("domain", few)]:
        frozen = REPLICATED.get_group((kind, what))
        np.testing.assert_allclose(design.mean_variance(values, group)[:, 0], frozen["se"] ** 2)
        assert design.degrees_by(group).tolist() == frozen["freedom"].tolist()
    gaps = np.r_[0, REPLICATED.get_group((kind, "difference"))["se"]]
    np.testing.assert_allclose(
        design.mean_variance(values, job, np.zeros(3, int))[:, 0], gaps**2, atol=1e-12
    )


@pytest.mark.parametrize("kind", REPLICATE_TYPES)
def test_interval_regression_with_replicates_matches_the_survey_package(kind):
    frozen, model = REPLICATED.get_group((kind, "interval")), IntervalRegressor(bounds=OWN)
    for given in (replicates(kind), FACTORS.filter(like=kind)):
        model.fit(X, None, DATA["weight"], replicates=given, replicate_type=kind)
        np.testing.assert_allclose(model.bse_, frozen["se"], rtol=1e-5)
        assert model.freedom_ == frozen["freedom"].iloc[0]


def test_a_lonely_cluster_counts_alike_in_means_and_totals():
    with pytest.warns(UncoarsenWarning, match="has one cluster"):
        design = Design(len(DATA), DATA["cluster"], DATA["lonely"], DATA["weight"])
    values, share = DATA["value"].to_numpy(), design.weights / design.weights.sum()
    found = design.mean_variance(values, np.zeros(len(DATA), int))
    assert found.item() == pytest.approx(
        design.covariance(share * (values - share @ values)).item()
    )


def test_counts_give_the_errors_of_their_respondents_or_of_their_margins():
    counts, values, group = np.array([3.0, 5, 2, 6]), np.array([0.0, 1, 0, 1]), np.r_[0, 0, 1, 1]
    people = np.repeat(np.arange(4), counts.astype(int))
    np.testing.assert_allclose(
        Counts(counts).mean_variance(values, group, np.zeros(2, int)),
        Design(16).mean_variance(values[people], group[people], np.zeros(2, int)),
        atol=1e-15,
    )
    # The share b / (a + b) has the slopes -b and a, over the total squared.
    found = Counts(counts, np.array([1.0, 2, 0, 0])).mean_variance(values, group)
    np.testing.assert_allclose(found[:, 0], [(5**2 * 1 + 3**2 * 4) / 8**4, 0])


@pytest.mark.parametrize("kind", REPLICATE_TYPES)
@pytest.mark.parametrize("weight", ["weight", None])
def test_unnamed_replicate_weights_stop_the_work(kind, weight):
    table = Table(DATA.join(replicates(kind).rename(columns=lambda n: "wt" + n.split("_")[1])))
    with pytest.raises(ValueError, match=r"look like replicate weights.*replicates='wt\*'"):
        read_design(table, weight)
    assert isinstance(read_design(table, weight, replicates="none"), Design)
    assert isinstance(read_design(table, weight, cluster="cluster"), Design)


def test_replicates_are_known_by_their_values_and_a_scale_is_not_taken_for_them():
    with pytest.raises(ValueError, match="look like replicate weights"):
        read_design(Table(DATA.join(replicates("fay"))), "weight")
    answers = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (len(DATA), 9))).add_prefix("q")
    assert isinstance(read_design(Table(DATA.join(answers)), "weight"), Design)


def test_a_type_that_does_not_suit_the_weights_is_named():
    with pytest.raises(ValueError, match="would suit sdr"):
        Replicates(replicates("sdr"), None, DATA["weight"])
    halves = np.where(replicates("brr") > 0, 1.5, 0.5)[:, :8] * DATA[["weight"]].to_numpy()
    with pytest.raises(ValueError, match="would suit .*fay"):
        Replicates(halves, None, DATA["weight"])
    with pytest.warns(UncoarsenWarning, match="about 0.7 times the right size"):
        Replicates(replicates("fay"), "brr", DATA["weight"])
    with pytest.raises(ValueError, match="should average to its weight"):
        Replicates(100 * replicates("fay"), "fay")


@pytest.mark.parametrize("distribution", ["normal", "lognormal"])
def test_bounds_that_spell_out_bands_change_nothing(distribution):
    bands = Bands([-np.inf, 18, 25, 35, np.inf])
    coded = DATA[["age", "job"]].assign(band=bands.assign(DATA["value"]))
    low, high = bands.bounds(coded["band"])
    own = coded.drop(columns="band").assign(low=low, high=np.where(np.isinf(high), np.nan, high))
    y = DATA["value"].where(DATA["exact"] == 1)
    first = IntervalRegressor(bands, distribution).fit(coded, y)
    second = IntervalRegressor(None, distribution, bounds=OWN).fit(own, y)
    np.testing.assert_allclose(second.predict(own), first.predict(coded))
    np.testing.assert_allclose(second.predict_interval(own), first.predict_interval(coded))


@pytest.mark.parametrize("distribution", ["normal", "lognormal"])
def test_equal_bounds_give_back_their_value(distribution):
    model, exact = IntervalRegressor(None, distribution, bounds=OWN).fit(X), DATA["exact"] == 1
    for found in (model.predict(X), *model.predict_interval(X).T, *model.sample(X, 2).T):
        np.testing.assert_array_equal(found[exact], DATA["value"][exact])
        assert not ((found < X["low"]) | (found > X["high"]) | np.isnan(found)).any()


@pytest.mark.parametrize(
    ("options", "arguments", "message"),
    [
        ({}, {}, "got neither"),
        ({"bands": Bands([0, 1]), "bounds": OWN}, {}, "got both"),
        ({"bounds": "low"}, {}, "must name two columns"),
        ({"bounds": ("low", "hihg")}, {}, "Did you mean 'high'"),
        ({"bounds": ("high", "low")}, {}, "lower bounds first"),
        ({"bounds": ("low", "job")}, {}, "'job' must be numbers"),
        ({"bounds": OWN}, {"y": DATA["value"] + 100}, "not between its bounds"),
        ({"bounds": OWN}, {"clusters": [1, 2]}, "Give one a row"),
        ({"bounds": OWN}, {"strata": DATA["low"]}, "strata is missing at position"),
        ({"bounds": OWN}, {"clusters": np.ones(len(X))}, "one cluster"),
    ],
)
def test_bad_input_is_named(options, arguments, message):
    with pytest.raises(ValueError, match=message):
        IntervalRegressor(**options).fit(X, **arguments)


def test_without_clusters_the_variance_of_a_mean_is_the_usual_one():
    values = DATA["value"].to_numpy()
    assert Design(len(values)).covariance(values / len(values)).item() == pytest.approx(
        stats.sem(values) ** 2
    )


def test_pooling_has_small_sample_degrees_of_freedom():
    # Between 4/3 and within 1/2, so 8/11 of the variance is due to the bands.
    large, observed = 2 / (8 / 11) ** 2, 11 / 13 * 10 * 3 / 11
    pooled = pool([1.0, 2.0, 3.0], [0.5] * 3, freedom=10)
    expected = stats.t.ppf(0.975, large * observed / (large + observed))
    assert (pooled.upper - 2) / pooled.se == pytest.approx(expected)
    assert pool([1.0, 1.0], [1.0, 1.0], freedom=10).upper == pytest.approx(
        1 + stats.t.ppf(0.975, 110 / 13)
    )
    assert np.isfinite(pool([1.0, 2.0], [0.0, 0.0], freedom=10).upper)
    with pytest.raises(ValueError, match="freedom must be"):
        pool([1.0, 2.0], [1.0, 1.0], freedom=0)
