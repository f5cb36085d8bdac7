import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from uncoarsen import Bands, IntervalRegressor
from uncoarsen.core.checks import UncoarsenWarning

pytestmark = pytest.mark.filterwarnings("error")

REFERENCE = Path(__file__).parent / "reference"
DATA = pd.read_csv(REFERENCE / "survreg_data.csv")
CASES = pd.read_csv(REFERENCE / "survreg_results.csv").groupby(
    ["distribution", "exact", "weighted", "by_job"]
)
BANDS = Bands([-np.inf, 18, 25, 35, 50, np.inf])
X = DATA[["age", "hours", "job"]].assign(band=BANDS.assign(DATA["value"]))
Y = DATA["value"].where(DATA["exact"] == 1)


@pytest.mark.parametrize("cov_type", ["classical", "robust"])
@pytest.mark.parametrize("case", list(CASES.groups))
def test_matches_survreg(case, cov_type):
    distribution, exact, weighted, by_job = case
    frozen = CASES.get_group(case)
    bands = Bands([0, *BANDS.edges[1:]]) if distribution == "lognormal" else BANDS
    model = IntervalRegressor(
        bands, distribution, cov_type=cov_type, variance_features=["job"] if by_job else None
    ).fit(X, Y if exact else None, DATA["weight"] if weighted else None)
    np.testing.assert_allclose(model.params_, frozen["coef"], rtol=0, atol=1e-5)
    np.testing.assert_allclose(model.bse_, frozen[cov_type], rtol=0, atol=1e-5)
    assert model.log_likelihood_ == pytest.approx(frozen["log_likelihood"].iloc[0], abs=1e-5)


def test_exact_rows_alone_give_least_squares():
    model = IntervalRegressor(BANDS, cov_type="robust").fit(X.drop(columns="job"), DATA["value"])
    ols = sm.OLS(DATA["value"], sm.add_constant(X[["age", "hours"]])).fit(cov_type="HC0")
    np.testing.assert_allclose(model.params_[:3], ols.params)
    np.testing.assert_allclose(model.bse_[:3], ols.bse)
    assert model.log_likelihood_ == pytest.approx(ols.llf)


def test_variance_model_reports_its_own_likelihood():
    model = IntervalRegressor(BANDS, variance_features="age").fit(X.drop(columns="job"))
    b = model.params_
    row = stats.norm(
        b["intercept"] + X[["age", "hours"]] @ model.coef_,
        np.exp(b["log(scale)"] + b["log(scale): age"] * X["age"]),
    )
    lower, upper = BANDS.bounds(X["band"])
    assert model.log_likelihood_ == pytest.approx(np.log(row.cdf(upper) - row.cdf(lower)).sum())


@pytest.mark.parametrize("distribution", ["normal", "lognormal"])
def test_predicts_the_mean_given_the_band(distribution):
    model = IntervalRegressor(BANDS, distribution).fit(X[["age", "band"]], Y)
    rows = pd.DataFrame({"age": 40, "band": [0, 2, 4, np.nan]})
    mean = model.intercept_ + 40 * model.coef_[0]
    normal = distribution == "normal"
    law = stats.norm(mean, model.scale_) if normal else stats.lognorm(model.scale_, 0, np.exp(mean))
    expected = [
        law.expect(lb=low if normal else max(low, 0), ub=high, conditional=True)
        for low, high in zip(*BANDS.bounds(rows["band"]), strict=True)
    ]
    np.testing.assert_allclose(model.predict(rows), expected, rtol=1e-6)


@pytest.mark.parametrize("distribution", ["normal", "lognormal"])
@pytest.mark.parametrize("sigmas", [-300, -30, 30, 300])
def test_stays_finite_and_in_the_band_far_into_a_tail(distribution, sigmas):
    model = IntervalRegressor(BANDS, distribution).fit(X[["age", "band"]], Y)
    rows = pd.DataFrame({"age": sigmas * model.scale_ / model.coef_[0], "band": range(5)})
    for values in (model.predict(rows), *model.predict_interval(rows).T):
        assert BANDS.assign(values).tolist() == [0, 1, 2, 3, 4]


def test_intervals_cover_when_the_model_is_true():
    rng = np.random.default_rng(1)
    x = rng.normal(size=20_000)
    y = 30 + 10 * x + rng.normal(scale=5, size=len(x))
    rows = pd.DataFrame({"x": x, "band": BANDS.assign(y)})
    low, high = IntervalRegressor(BANDS).fit(rows).predict_interval(rows, 0.8).T
    assert np.mean((low <= y) & (y <= high)) == pytest.approx(0.8, abs=0.015)


@pytest.mark.parametrize("factor", [1e-9, 1e9])
def test_units_do_not_matter(factor):
    plain = IntervalRegressor(BANDS).fit(X, Y)
    rows = X.assign(age=X["age"] / factor)
    scaled = IntervalRegressor(Bands(BANDS.edges * factor)).fit(rows, Y * factor)
    np.testing.assert_allclose(scaled.predict(rows) / factor, plain.predict(X), rtol=1e-7)


def test_weights_count_rows_and_a_missing_code_adds_nothing():
    counts = np.arange(len(X)) % 3
    weighted = IntervalRegressor(BANDS, cov_type="classical").fit(X, Y, counts)
    repeated = pd.concat([X.loc[X.index.repeat(counts)], X.head(9).assign(band=np.nan)])
    plain = IntervalRegressor(BANDS).fit(repeated, np.r_[Y.repeat(counts), np.full(9, np.nan)])
    np.testing.assert_allclose(weighted.summary_frame(), plain.summary_frame(), atol=1e-6)


def test_ridge_shrinks_and_cures_separation():
    rows = X.assign(boss=np.where((X["band"] == 4) & (X.index % 2 == 0), "yes", "no"))
    with pytest.warns(UncoarsenWarning, match="Separation by 'boss=yes'"):
        separated = IntervalRegressor(BANDS).fit(rows)
    assert np.isfinite(separated.predict_interval(rows)).all()
    effects = [IntervalRegressor(BANDS, alpha=a).fit(rows).params_["boss=yes"] for a in (1, 100)]
    assert separated.params_["boss=yes"] > effects[0] > effects[1] > 0


@pytest.mark.parametrize("n", [200, 150_000])
def test_one_separated_row_is_named_however_many_rows_there_are(n):
    bands = Bands([-np.inf, -1, 0, 1, np.inf])
    codes = np.r_[3, bands.assign(np.random.default_rng(0).normal(size=n - 1))]
    rows = pd.DataFrame({"boss": np.arange(n) == 0, "band": codes})
    with pytest.warns(UncoarsenWarning, match="Separation by 'boss'"):
        IntervalRegressor(bands).fit(rows)


@pytest.mark.parametrize("exact", [False, True])
def test_complete_separation_is_named(exact):
    rows = X[["band"]].assign(copy=DATA["value"])
    with pytest.warns(UncoarsenWarning, match="Complete separation"):
        model = IntervalRegressor(BANDS).fit(rows, Y if exact else None)
    assert not model.converged_
    assert np.abs(model.predict(rows) - DATA["value"]).mean() < 0.5


@pytest.mark.parametrize(
    ("edges", "distribution"), [([-np.inf, 30, np.inf], "normal"), ([0, 30, np.inf], "lognormal")]
)
def test_unidentified_scale_is_named(edges, distribution):
    rows = X.assign(band=Bands(edges).assign(DATA["value"]))
    with pytest.raises(ValueError, match="scale is unidentified"):
        IntervalRegressor(Bands(edges), distribution).fit(rows)
    assert IntervalRegressor(Bands(edges), distribution).fit(rows, Y).converged_


def test_collinear_columns_are_named_and_change_nothing():
    rows = X.assign(months=12 * X["age"], constant=3.0)
    with pytest.warns(UncoarsenWarning, match="'months', 'constant'"):
        model = IntervalRegressor(BANDS).fit(rows, Y)
    np.testing.assert_allclose(model.predict(rows), IntervalRegressor(BANDS).fit(X, Y).predict(X))


@pytest.mark.parametrize(
    ("options", "fit", "message"),
    [
        ({"distribution": "lognorm"}, {}, "Did you mean 'lognormal'"),
        ({"cov_type": "HC3"}, {}, "HC3"),
        ({"alpha": -1}, {}, "-1"),
        ({"variance_features": ["agee"]}, {}, "Did you mean 'age'"),
        ({}, {"sample_weight": -DATA["weight"]}, "at least 0"),
        ({}, {"sample_weight": [1, 2]}, "300 rows"),
        ({}, {"sample_weight": np.zeros(300)}, "zero for every row"),
        ({"distribution": "lognormal"}, {"y": np.where(X["band"] == 0, -2, np.nan)}, "-2"),
    ],
)
def test_bad_input_is_named(options, fit, message):
    with pytest.raises(ValueError, match=message):
        IntervalRegressor(BANDS, **options).fit(X, **fit)


def test_follows_scikit_learn():
    with pytest.raises(NotFittedError):
        IntervalRegressor(BANDS).predict(X)
    model = make_pipeline(clone(IntervalRegressor(BANDS))).fit(X, Y)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))
    search = GridSearchCV(IntervalRegressor(BANDS), {"alpha": [0, 10]}, cv=2).fit(X, Y)
    assert search.best_score_ > 0.5


def test_summary_shows_the_fit():
    model = IntervalRegressor(BANDS).fit(X, Y)
    text = str(model.summary())
    for part in ("job=nurse", "log(scale)", "P>|z|", f"{model.log_likelihood_:.2f}"):
        assert part in text


def test_draws_stay_in_the_band_and_average_to_the_estimate():
    model = IntervalRegressor(BANDS, "lognormal", variance_features="all").fit(X, Y)
    draws = model.sample(X, 300, random_state=0)
    assert (X["band"].to_numpy() == BANDS.assign(draws).T).all()
    assert np.abs(draws.mean(axis=1) / model.predict(X) - 1).mean() < 0.01


def test_labels_give_what_their_codes_give():
    labels = ["0 to under 18", "18 to under 25", "25 to under 35", "35 to under 50", "50 or more"]
    bands, rows = Bands.from_labels(labels), X.assign(band=np.array(labels)[X["band"]])
    coded = IntervalRegressor(bands).fit(X, Y)
    some = (X["band"] == 2).to_numpy()
    for model in (IntervalRegressor(bands), IntervalRegressor()):
        np.testing.assert_allclose(model.fit(rows, Y).params_, coded.params_)
        np.testing.assert_allclose(model.predict(rows[some]), coded.predict(X[some]))
