"""Ordinary data on which a recovery can go confidently wrong, and real survey designs.

A mean from these bands may be 5% off, and the open band's own mean 12%: that is what an unknown
tail costs real amounts of money on average. A 95% interval on a few hundred rows may cover 92%.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from uncoarsen import BandRecovery, Bands
from uncoarsen.bands.metrics import coverage, mse
from uncoarsen.bands.pooling import pool
from uncoarsen.core.checks import UncoarsenWarning
from uncoarsen.datasets.bundled import load

pytestmark = pytest.mark.filterwarnings("error")

WORKERS = load("cps_wages").frame.sample(2000, random_state=0).reset_index(drop=True)
FEATURES, WAGE = WORKERS.drop(columns="wage"), WORKERS["wage"].to_numpy()
WITH_ZEROS = np.where(np.random.default_rng(0).random(2000) < 0.3, 0.0, WAGE)
BANDS = Bands([0, 250, 500, 750, 1000, np.inf])
NO_INCOME = Bands([0, 1, 250, 500, 750, 1000, np.inf])
TOP, OWN = WAGE >= 1000, ("low", "high")


def banded(values, bands, features=FEATURES):
    return features.assign(band=bands.assign(values))


def pooled_mean(model, X, y=np.nan):
    columns = np.where(np.isnan(y), model.sample(X, 20).T, y)
    return pool(columns.mean(axis=1), columns.var(axis=1) / len(X))


def test_a_band_of_no_income_leaves_the_tail_alone():
    X, top = banded(WITH_ZEROS, NO_INCOME), WITH_ZEROS >= 1000
    estimates = BandRecovery(NO_INCOME, random_state=0).fit(X).predict(X)
    assert estimates.mean() == pytest.approx(WITH_ZEROS.mean(), rel=0.05)
    assert estimates[top].mean() == pytest.approx(WITH_ZEROS[top].mean(), rel=0.12)


@pytest.mark.parametrize("restate", [np.asarray, lambda k: k.astype(str), lambda k: k > 3])
def test_a_column_that_restates_the_band_is_named_and_left_out(restate):
    X = banded(WAGE, BANDS).assign(again=restate(BANDS.assign(WAGE)))
    with pytest.warns(UncoarsenWarning, match="Column 'again' only restates the band"):
        model = BandRecovery(BANDS, random_state=0).fit(X)
    assert 0.92 < coverage(WAGE[TOP], model.predict_interval(X[TOP])) < 0.99


def test_a_column_that_nearly_restates_the_band_does_no_harm():
    X = banded(WAGE, BANDS)
    X["last_year"] = np.where(X.index % 50 == 0, 2, X["band"])
    model = BandRecovery(BANDS, random_state=0).fit(X)
    assert coverage(WAGE[TOP], model.predict_interval(X[TOP])) > 0.85
    assert coverage(WAGE, model.predict_interval(X)) > 0.9
    assert model.predict(X).mean() == pytest.approx(WAGE.mean(), rel=0.05)


def test_a_slope_on_the_draws_is_near_the_true_one():
    # Wooldridge's 401ksubs, from the R package wooldridge (GPL-3).
    families = pd.read_csv(Path(__file__).parent / "reference" / "k401ksubs.csv.gz")
    income, bands = families.pop("inc"), Bands([10, 20, 30, 40, 50, 75, np.inf])
    X, controls = banded(income, bands, families), families[["age", "marr", "fsize"]]
    draws = BandRecovery(bands, random_state=0).fit(X).sample(X, 20)

    def slope(values):
        fit = sm.OLS(families["pira"], sm.add_constant(controls.assign(inc=values))).fit()
        return fit.params["inc"], fit.bse["inc"] ** 2

    pooled, (truth, _) = pool(*np.transpose([slope(c) for c in draws.T])), slope(income)
    assert pooled.lower < truth < pooled.upper
    assert pooled.estimate == pytest.approx(truth, rel=0.12)
    assert draws.max() < 5 * income.max()


@pytest.mark.parametrize(("bands", "others"), [(NO_INCOME, 0), (BANDS, 0), (BANDS, 100)])
def test_zeros_that_are_exact_because_they_are_zeros(bands, others):
    X, positive = banded(WITH_ZEROS, bands), WITH_ZEROS > 0
    y = np.where(~positive | (X.index < others), WITH_ZEROS, np.nan)
    with pytest.warns(UncoarsenWarning, match="exact rows are not typical"):
        model = BandRecovery(bands, random_state=0).fit(X, y)
    estimates, ends = model.predict(X), model.predict_interval(X)
    assert coverage(estimates, ends) == 1
    assert coverage(WAGE[positive], ends[positive]) > 0.92
    assert estimates[positive].mean() == pytest.approx(WAGE[positive].mean(), rel=0.05)


def test_a_band_with_far_more_exact_rows_gets_a_notice():
    y = np.where(TOP | (np.arange(2000) < 100), WAGE, np.nan)
    with pytest.warns(UncoarsenWarning, match=r"rows in \[1000, inf\) are exact far more often"):
        BandRecovery(BANDS, random_state=0).fit(banded(WAGE, BANDS), y)


def test_a_pareto_tail_gives_a_steady_mean_whose_interval_covers():
    bands, errors, covered = Bands([10, 12, 15, 20, 30, np.inf]), [], []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        values = 10 * (1 + rng.pareto(2.0, 1600))
        X = banded(values, bands, pd.DataFrame({"x": np.log(values) + rng.normal(size=1600)}))
        y = np.where(rng.random(1600) < 0.05, values, np.nan)
        pooled = pooled_mean(BandRecovery(bands, random_state=seed).fit(X, y), X, y)
        errors.append(pooled.estimate / 20 - 1)
        covered.append(pooled.lower < 20 < pooled.upper)
    # Real tails that start like this one are mostly shorter, so the mean comes out low. Ignoring
    # all of the excess in the open band would cost 17%.
    assert np.median(np.abs(errors)) < 0.1
    assert -0.08 < np.mean(errors) < 0.04
    assert sum(covered) >= 9


@pytest.mark.parametrize("share", [0, 0.2, 0.6])
def test_a_thousand_job_titles_are_all_used(share):
    rng = np.random.default_rng(0)
    job = rng.integers(1000, size=6000)
    pay = np.exp(rng.normal(6.3, 0.5, 1000)[job] + rng.normal(0, 0.05, 6000))
    X = banded(pay, BANDS, pd.DataFrame({"job": job.astype(str), "age": rng.normal(size=6000)}))
    exact = rng.random(6000) < share
    model = BandRecovery(BANDS, random_state=0).fit(X, np.where(exact, pay, np.nan))
    midpoints = pd.Series(np.array([125, 375, 625, 875, 1300])[X["band"]])
    rival = pd.Series(pay).where(exact).groupby(job).transform("mean")
    rival = rival.fillna(midpoints.groupby(job).transform("mean"))
    assert mse(pay[~exact], model.predict(X[~exact])) < mse(pay[~exact], rival[~exact])
    assert coverage(pay[~exact], model.predict_interval(X[~exact])) > 0.9
    assert any("'job' has 99" in note for note in model.notes_)
    strangers = X[~exact].assign(job="astronaut")
    assert coverage(pay[~exact], model.predict_interval(strangers)) > 0.9


def test_weights_undo_the_oversampling_of_the_rich():
    people = load("cps_wages").frame
    chance = np.clip(people["wage"] / 4000, 0.02, 0.5)
    chosen = people[np.random.default_rng(0).random(len(people)) < chance]
    weights, bands = 1 / chance[chosen.index], Bands([0, 600, 1500, np.inf])
    X, wage = banded(chosen["wage"], bands, chosen.drop(columns="wage")), chosen["wage"]
    model, low = BandRecovery(bands, random_state=0), X["band"] == 0
    y = wage.where(np.arange(len(X)) % 4 == 0)

    def error(estimates):
        return abs(np.average((estimates - wage)[low], weights=weights[low]))

    weighted = model.fit(X, y, weights).predict(X)
    np.testing.assert_allclose(model.fit(X, y, 1024 * weights).predict(X), weighted)
    assert error(weighted) < 0.5 * error(model.fit(X, y).predict(X))


def test_rows_of_weight_zero_teach_nothing():
    X, weights = banded(WAGE, BANDS)[:400], np.arange(400) < 300
    model = BandRecovery(BANDS, random_state=0)
    first = model.fit(X, np.where(weights, np.nan, WAGE[:400]), weights).predict(X[:300])
    second = model.fit(X.assign(band=X["band"].where(weights, 4)), None, weights).predict(X[:300])
    np.testing.assert_array_equal(first, second)


def test_bounds_that_spell_out_bands_change_nothing():
    X, y = banded(WAGE, BANDS)[:500], np.where(np.arange(500) < 60, WAGE[:500], np.nan)
    low, high = BANDS.bounds(X["band"])
    own = FEATURES[:500].assign(low=low, high=np.where(np.isinf(high), np.nan, high))
    first = BandRecovery(BANDS, random_state=0).fit(X, y)
    second = BandRecovery(bounds=OWN, random_state=0).fit(own, y)
    np.testing.assert_allclose(second.predict(own), first.predict(X))
    np.testing.assert_allclose(second.sample(own, 2), first.sample(X, 2))


def own_bounds(kind):
    low, high = BANDS.bounds(BANDS.assign(WAGE))
    rng, second = np.random.default_rng(0), np.arange(2000) % 2 == 0
    if kind == "waves":
        other = Bands([0, 200, 400, 800, 1200, np.inf])
        return np.where(second, other.bounds(other.assign(WAGE)), [low, high])
    if kind == "catch-all":
        return np.where(second & (WAGE < 750), [[np.nan], [750]], [low, high])
    if kind == "brackets":
        stopped = np.where(WAGE < 500, [[0], [500]], [[500], [np.nan]])
        return np.where(second, stopped, np.where(np.arange(2000) % 10 == 1, WAGE, [low, high]))
    if kind == "gaps":
        return low, np.maximum(high - 0.01, WAGE)
    start = 300 * np.floor((WAGE - (shift := rng.uniform(0, 300, 2000))) / 300) + shift
    return np.maximum(start, 0), start + 300


@pytest.mark.parametrize("kind", ["waves", "catch-all", "brackets", "gaps", "all different"])
def test_rows_with_bounds_of_their_own(kind):
    low, high = own_bounds(kind)
    X = FEATURES.assign(low=low, high=high, wave=np.arange(2000) % 2)
    model = BandRecovery(bounds=OWN, random_state=0).fit(X)
    estimates, ends, wide = model.predict(X), model.predict_interval(X), low != high
    for found in (estimates, *ends.T, *model.sample(X, 2).T):
        assert not ((found < low) | (found > high) | ~np.isfinite(found)).any()
    assert 0.91 < coverage(WAGE[wide], ends[wide]) < 0.99
    assert estimates.mean() == pytest.approx(WAGE.mean(), rel=0.05)
    beyond = model.predict_interval(X[:1].assign(low=1e6, high=np.nan))[0]
    assert 1e6 <= beyond[0] < beyond[1]


def test_medians_from_features_ignore_the_rows_own_band():
    rng = np.random.default_rng(0)
    x, bands = rng.normal(size=1200), Bands([-np.inf, -1, 0, 1, np.inf])
    X = banded(x + rng.normal(size=1200), bands, pd.DataFrame({"x": x}))
    model = BandRecovery(bands, random_state=0).fit(X[:800])
    assert mse(x[:800], model.held_out_median_) < 0.05
    new = model.predict_from_features(X[800:])
    np.testing.assert_array_equal(model.predict_from_features(X[800:].assign(band=0)), new)
    assert mse(x[800:], new) < 0.05


@pytest.mark.filterwarnings("ignore::uncoarsen.core.checks.UncoarsenWarning")
def test_categories_seen_only_in_rows_with_no_band_or_value_count_as_new():
    rng = np.random.default_rng(0)
    job = np.r_[np.arange(600) % 100, 100 + np.arange(20)]
    y = np.exp(rng.normal(size=120)[job] + 0.1 * rng.normal(size=620))
    bands = Bands([0, 0.5, 1, 2, np.inf])
    X = pd.DataFrame({"job": job.astype(str), "band": np.where(job < 100, bands.assign(y), np.nan)})
    estimates = BandRecovery(bands, random_state=0).fit(X).predict(X)[600:]
    assert np.isfinite(estimates).all() and np.ptp(estimates) < 1e-6
