import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

from uncoarsen import BandRecovery, Bands

pytestmark = pytest.mark.filterwarnings("error")

OPEN = Bands([-np.inf, -1, 0, 1.5, np.inf])


def table(values, bands, exact, **features):
    X = pd.DataFrame({**features, "band": bands.assign(values)})
    return X, np.where(np.arange(len(values)) < exact, values, np.nan)


def linear(n, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n)
    return x, x + 0.5 * rng.normal(size=n)


def covered(model, X, y, level=0.95):
    low, high = model.predict_interval(X, level).T
    return np.mean((low <= y) & (y <= high))


def assert_inside(model, X):
    known = X["band"].notna().to_numpy()
    ends = model.predict_interval(X)
    assert (ends[:, 0] <= ends[:, 1]).all()
    for values in (model.predict(X), *ends.T, *model.sample(X, 2).T):
        assert (model.bands.assign(values)[known] == X["band"][known]).all()


@pytest.mark.parametrize("seed", range(56))
def test_any_table_gives_finite_answers_inside_the_band(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([1, 2, 5, 40, 200]))
    x = rng.normal(size=n)
    y = [
        x + rng.normal(size=n),
        x,
        rng.standard_cauchy(n) ** 3,
        np.exp(3 * x),
        np.round(2 * x),
        np.minimum(x, 0.3),
        np.maximum(x, 0) * 50,
        np.full(n, 2.0),
    ][seed % 8]
    unit = 10.0 ** rng.choice([-9, 0, 0, 12])
    y = (y + rng.choice([0, 0, 1e6])) * unit
    inner = np.unique(rng.choice(np.r_[y, y + 3 * unit], rng.choice([0, 1, 3, 12])))
    ends = np.r_[y, inner]
    low = rng.choice([-np.inf, ends.min(), ends.min() - unit])
    high = rng.choice([np.inf, ends.max() + unit])
    bands = Bands(np.unique([low, *inner, high]), rng.choice(["left", "right"]))
    exact = rng.choice([0, 1, 10, n]) or int(np.isinf(bands.edges).all())
    features = {"x": x, "text": ["a", *rng.choice(["b", None], n - 1)], "blank": np.nan, "flat": 1}
    X, seen = table(y, bands, exact, **(features if seed % 5 else {}))
    X["band"] = X["band"].mask((rng.random(n) < 0.1) & (X.index > 0))
    model = BandRecovery(bands, random_state=seed).fit(X, seen)
    assert_inside(model, X)
    assert_inside(model, X.assign(band=rng.integers(len(bands), size=n), x=x * 1e3, text="new"))


@pytest.mark.parametrize("exact", [0, 150])
def test_comes_close_to_the_true_conditional_mean(exact):
    x, y = linear(3000)
    X, seen = table(y, OPEN, exact, x=x)
    lower, upper = OPEN.bounds(X["band"])
    best = stats.truncnorm.mean((lower - x) / 0.5, (upper - x) / 0.5, x, 0.5)
    model = BandRecovery(OPEN, random_state=0).fit(X, seen)
    # Not knowing the law, least of all in two open bands, may cost a few per cent.
    assert np.mean((model.predict(X) - y) ** 2) < 1.04 * np.mean((best - y) ** 2)
    assert 0.93 < covered(model, X, y) < 0.985


@pytest.mark.parametrize("n", [600, 3000])
def test_learns_a_curve_from_bands_alone_and_carries_it_to_new_rows(n):
    rng = np.random.default_rng(1)
    x = rng.uniform(-3, 3, (2, 2 * n))
    y = 2 * np.sin(x[0]) * np.sign(x[1]) + 0.1 * rng.normal(size=2 * n)
    bands = Bands([-3, -1.2, 0, 1.2, 3])
    X, _ = table(y, bands, 0, a=x[0], b=x[1])
    model = BandRecovery(bands, random_state=0).fit(X[:n])
    inner = X["band"].isin([1, 2]) & (X.index >= n)
    midpoints = np.where(X["band"][inner] == 1, -0.6, 0.6)
    error = np.mean((model.predict(X[inner]) - y[inner]) ** 2)
    assert error < 0.8 * np.mean((midpoints - y[inner]) ** 2)


@pytest.mark.parametrize("categories", [2, 10, 200])
def test_useless_features_do_no_harm(categories):
    rng = np.random.default_rng(2)
    y = rng.normal(size=800)
    X, seen = table(y, OPEN, 300, kind=rng.integers(categories, size=800).astype(str))
    model = BandRecovery(OPEN, random_state=0).fit(X, seen)
    floor = np.var((y - pd.Series(y).groupby(X["band"]).transform("mean"))[300:])
    # The floor is fitted to the very rows that score it.
    assert np.mean((model.predict(X) - y)[300:] ** 2) < 1.08 * floor
    assert covered(model, X[300:], y[300:]) > 0.91


def test_draws_agree_with_the_mean_and_the_interval():
    x, y = linear(500)
    X, seen = table(y, OPEN, 200, x=x)
    model = BandRecovery(OPEN, random_state=0).fit(X, seen)
    draws = model.sample(X, 200)
    low, high = model.predict_interval(X, 0.5).T
    assert np.abs(draws.mean(axis=1) - model.predict(X)).mean() < 0.03
    assert np.mean((low <= draws.T) & (high >= draws.T)) == pytest.approx(0.5, abs=0.08)


def test_draws_carry_the_uncertainty_of_the_model():
    x, y = linear(3000)
    X, seen = table(y, OPEN, 40, x=x)
    draws = BandRecovery(OPEN, random_state=0).fit(X, seen).sample(X, 60)
    assert draws.mean(axis=0).var() > 3 * draws.var(axis=1).mean() / len(X)


def test_counts_stay_whole_and_a_cap_keeps_its_heap():
    x, y = linear(1200)
    bands = Bands([-np.inf, -2, 2, np.inf])
    X, seen = table(np.round(3 * y), bands, 100, x=x)
    draws = BandRecovery(bands, random_state=0).fit(X, seen).sample(X, 3)
    assert (draws == np.round(draws)).all()
    X, seen = table(np.minimum(y, 0.8), OPEN, 400, x=x)
    draws = BandRecovery(OPEN, random_state=0).fit(X, seen).sample(X, 10)
    # 400 exact rows give the heap's share with a standard error of 0.02.
    assert np.isclose(draws, 0.8).mean() == pytest.approx((y >= 0.8).mean(), abs=0.04)


def test_an_open_band_gets_a_long_tail_and_a_note():
    x, y = linear(1400)
    bands = Bands([0, 0.3, 0.6, 1, 2, 3, np.inf])
    X, _ = table(np.exp(y), bands, 0, x=x)
    model = BandRecovery(bands, random_state=0).fit(X)
    top = X["band"] == 5
    lower, upper = np.quantile(model.sample(X[top], 100).mean(axis=0), [0.025, 0.975])
    assert 3 < lower < np.exp(y)[top].mean() < upper < 30
    assert "[3, inf)" in model.notes_[-1] and "0 exact rows" in model.notes_[-1]


def test_a_missing_code_spans_all_bands():
    x, y = linear(1000)
    X, seen = table(y, OPEN, 200, x=x)
    X["band"] = X["band"].where(X.index < 700)
    model = BandRecovery(OPEN, random_state=0).fit(X, seen)
    assert np.abs(model.predict(X[700:]) - x[700:]).mean() < 0.1
    assert 0.9 < covered(model, X[700:], y[700:]) < 0.99


def test_units_do_not_matter():
    x, y = linear(300)
    X, seen = table(y, OPEN, 20, x=x)
    plain = BandRecovery(OPEN, random_state=0).fit(X, seen).predict(X)
    scaled = BandRecovery(Bands(OPEN.edges * 1e6), random_state=0).fit(X, seen * 1e6).predict(X)
    assert np.abs(scaled / 1e6 - plain).mean() < 0.01


def test_follows_scikit_learn():
    x, y = linear(200)
    X, seen = table(y, OPEN, 50, x=x)
    X, before = X.rename(columns={"band": "k"}), X.to_numpy().copy()
    model = BandRecovery(OPEN, band_column="k", random_state=3)
    with pytest.raises(NotFittedError):
        model.predict(X)
    estimates = make_pipeline(clone(model)).fit(X, seen).predict(X)
    restored = pickle.loads(pickle.dumps(model.fit(X, seen)))
    np.testing.assert_array_equal(restored.predict(X), estimates)
    np.testing.assert_allclose(model.predict(X[::-3]), estimates[::-3])
    np.testing.assert_array_equal(restored.sample(X, 2), model.sample(X, 2))
    assert (model.sample(X, 2, random_state=1) != model.sample(X, 2)).any()
    np.testing.assert_array_equal(X, before)
    assert model.predict(X[:0]).shape == (0,)


@pytest.mark.parametrize("given", [True, False])
def test_labels_do_for_codes(given):
    x, y = linear(200)
    bands, labels = Bands([0, 3, 5, np.inf]), np.array(["0-2", "3-4", "5 or more"], dtype=object)
    X, _ = table(np.maximum(np.round(4 + y), 0), bands, 0, x=x)
    worded = X.assign(band=labels[X["band"]])
    X.loc[0, "band"], worded.loc[0, "band"] = np.nan, "Refused"
    model = BandRecovery(bands if given else None, random_state=0).fit(worded)
    expected = BandRecovery(bands, whole=True, random_state=0).fit(X).predict(X)
    np.testing.assert_allclose(model.predict(worded), expected)
    np.testing.assert_allclose(model.predict(worded[5:6]), expected[5:6])


def test_bad_input_is_named():
    x, y = linear(50)
    X, seen = table(y, OPEN, 5, x=x)
    with pytest.raises(ValueError, match="nothing to learn from"):
        BandRecovery(OPEN).fit(X.assign(band=np.nan))
    model = BandRecovery(OPEN).fit(X, seen)
    with pytest.raises(ValueError, match="got 95"):
        model.predict_interval(X, 95)
    with pytest.raises(ValueError, match="n_draws"):
        model.sample(X, 0)
    with pytest.raises(ValueError, match="Unknown band code 7"):
        model.predict(X.assign(band=7))
