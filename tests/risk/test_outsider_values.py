import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from uncoarsen.bands.edges import Bands
from uncoarsen.risk.band_cells import best_window, within
from uncoarsen.risk.band_outsider import guess_values
from uncoarsen.risk.band_scores import CommonKnowledge, learn_from_release, learn_from_sample
from uncoarsen.risk.band_trial import BandTrial
from uncoarsen.risk.public import Public


@pytest.mark.parametrize("seed", range(10))
def test_best_window_matches_a_search_over_guesses(seed):
    rng = np.random.default_rng(seed)
    values = np.unique(np.r_[0, rng.integers(-60, 60, 30)]).astype(float)
    mass, tolerance = rng.random((3, len(values))), rng.uniform(0.02, 0.4)
    guesses, covered = best_window(values, mass, tolerance)
    tried = np.r_[values * (1 + tolerance), values * (1 - tolerance)]
    assert covered == pytest.approx(
        (within(tried[:, None], values, tolerance) @ mass.T).max(axis=0)
    )
    assert covered == pytest.approx(
        (within(guesses[:, None], values, tolerance) * mass).sum(axis=1)
    )


def test_tolerance_is_a_share_of_the_truth():
    assert within(np.array([95, 105, 105.1, 94.9]), np.full(4, 100.0), 0.05).tolist() == [
        1,
        1,
        0,
        0,
    ]
    assert within(np.array([-96, 0, 1e-9]), np.array([-100.0, 0, 0]), 0.05).tolist() == [1, 1, 0]


def guess(features, values, bands, size):
    known, public = CommonKnowledge.of(values), Public.of(features)
    sample = learn_from_sample(public, np.arange(len(values)), values[:size], known, 0)
    release = learn_from_release(public, bands, bands.assign(values), known, 0)
    return guess_values(sample, release, known, 0.05, 0)


def test_bands_alone_reach_the_best_possible_share_and_know_it():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4000, 2))
    centre = 6 + 0.5 * x[:, 0]
    values = np.exp(centre + 0.1 * rng.normal(size=4000))
    bands = Bands([0, 250, 400, 650, np.inf])
    low, high = (edge[:, None] for edge in bands.bounds(bands.assign(values)))
    tried = np.exp(centre[:, None] + np.linspace(-0.5, 0.5, 201))
    start, end = (np.log((tried / side).clip(low, high)) - centre[:, None] for side in (1.05, 0.95))
    best = tried[np.arange(4000), (norm.cdf(end / 0.1) - norm.cdf(start / 0.1)).argmax(axis=1)]
    found = guess(x, values, bands, 0)
    share = within(found.guess, values, 0.05).mean()
    assert share == pytest.approx(within(best, values, 0.05).mean(), abs=0.02)
    assert found.chance.mean() == pytest.approx(share, abs=0.04)
    assert np.array_equal(bands.assign(found.median), bands.assign(values))


@pytest.mark.parametrize("heap", [0.0, 2000.0])
def test_a_heap_far_from_the_median_is_found(heap):
    rng = np.random.default_rng(1)
    values = np.where(rng.random(1000) < 0.2, heap, rng.lognormal(6, 0.5, 1000))
    found = guess(np.empty((1000, 0)), values, Bands([-np.inf, np.inf]), 200)
    assert within(found.guess[200:], np.full(800, heap), 0.05).all()


def shares(X, values, edges, size, tolerance=0.05):
    return BandTrial(X, values, tolerance, 1, 0).run(Bands(edges), size).hits.summary()


@pytest.mark.parametrize("tolerance", [0.05, 0.001])
def test_a_pay_scale_is_looked_up(tolerance):
    rng = np.random.default_rng(0)
    year, unit, high = rng.integers([8, 8, 2], size=(2400, 3)).T
    rates = np.stack([rng.uniform(100, 300, (8, 8)), rng.uniform(400, 1200, (8, 8))], -1).round()
    X = pd.DataFrame({"year": year, "unit": unit.astype(str), "age": rng.integers(20, 60, 2400)})
    found = shares(X, rates[year, unit, high], [0, 350, np.inf], 1000, tolerance)
    # Each year and unit has two rates, and the band says which.
    assert found["without_release"] == pytest.approx(0.5, abs=0.04)
    assert found["with_release"] > 0.97


def test_a_category_of_many_levels_is_not_cut_short():
    rng = np.random.default_rng(0)
    job = rng.integers(400, size=2000)
    values = np.exp(rng.normal(6, 0.5, 400)[job] + rng.normal(0, 0.01, 2000))
    found = shares(pd.DataFrame({"job": job.astype(str)}), values, [0, np.inf], 500)
    met = 1 - np.exp(-500 / 400)
    assert found["without_release"] == pytest.approx(met + (1 - met) * 0.08, abs=0.05)


def test_features_that_matter_only_inside_a_band_are_used():
    rng = np.random.default_rng(0)
    x, grade = rng.uniform(size=1000), rng.integers(3, size=1000)
    values = 100 * 5.0**grade * np.exp(0.8 * x + rng.normal(0, 0.01, 1000))
    assert shares(x[:, None], values, [0, 300, 1500, np.inf], 100)["with_release"] > 0.9


@pytest.mark.parametrize("heap", [300, 471, 650])
def test_two_heaps_that_only_just_fit_one_window_are_both_caught(heap):
    rng = np.random.default_rng(0)
    values = rng.lognormal(6, 0.6, 3000)
    values[:300] = rng.choice([heap, 1.104 * heap], 300)
    trial = BandTrial(np.empty((3000, 0)), values, 0.05, draws=1, seed=0)
    guess = np.nanmedian(trial.run(Bands([0, np.inf]), exact_rows=1500).guess)
    assert within(guess, np.array([heap, 1.104 * heap]), 0.05).all()
