"""The shared distribution. How accurate it is on real variables is in the benchmarks."""

import numpy as np
import pytest
from scipy import stats

from uncoarsen.bands.distribution import RANKS, Curves, Distribution
from uncoarsen.bands.distribution.frames import roundest
from uncoarsen.bands.distribution.tally import Tally

pytestmark = pytest.mark.filterwarnings("error")
EDGES, COUNTS = np.array([0, 20, 35, 50, 80, np.inf]), np.array([150, 320, 230, 200, 100])


@pytest.mark.parametrize("seed", range(60))
def test_any_table_gives_rising_curves_inside_the_bands(seed):
    rng = np.random.default_rng(seed)
    n_bands, whole = rng.choice([1, 2, 3, 7, 60]), seed % 3 == 0
    edges = np.cumsum(rng.lognormal(0, 2, n_bands + 1)) * 10.0 ** rng.integers(-6, 9)
    edges -= rng.choice([0, edges[0], edges[-1]])
    edges = np.round(edges) + np.arange(n_bands + 1) if whole else edges
    if n_bands > 1:
        edges[[0, -1]] += rng.choice([0, np.inf], 2) * [-1, 1]
    counts = rng.poisson(rng.gamma(0.4, 10.0 ** rng.integers(7), (rng.choice([1, 30]), n_bands)))
    counts[:, rng.integers(n_bands)] += 1
    found = Distribution.fit(edges, counts, whole=whole)
    for values in (found.centre().values, found.draw(5, seed).values):
        assert np.isfinite(values).all()
        assert (np.diff(values) >= -1e-6 * np.ptp(values, axis=-1, keepdims=True)).all()
        assert (values >= edges[:-1, None]).all() and (values <= edges[1:, None] - whole).all()
        assert not (whole and (values % 1).any())


@pytest.mark.parametrize("unit", [1e-3, 0.4536, 12, 7e5])
def test_the_best_guess_does_not_depend_on_the_unit(unit):
    plain, scaled = (Distribution.fit(EDGES * u, COUNTS).centre().values for u in (1, unit))
    np.testing.assert_allclose(scaled / unit, plain, rtol=1e-4)


def test_curves_are_read_both_ways():
    curves = Curves(np.array([[10 + 10 * RANKS, np.clip(20 + 40 * (RANKS - 0.5), 20, None)]]))
    np.testing.assert_allclose(curves.means, [[15, 25]])
    np.testing.assert_allclose(curves.quantile([0, 1, 1], [0.3, 0.3, 0.8]), [13, 20, 32])
    np.testing.assert_allclose(
        curves.cdf([0, 0, 1, 1, 1], [5, 13, 20, 32, 99]), [0, 0.3, 0, 0.8, 1]
    )


@pytest.mark.parametrize(
    "law",
    [
        stats.norm(50, 15),
        stats.gamma(2, scale=20),
        stats.lognorm(0.8, scale=30),
        stats.fisk(2.5, scale=35),
    ],
)
def test_the_draws_hold_the_bands_of_known_laws(law):
    edges = np.r_[law.support()[0], EDGES[1:]]
    below = law.cdf(edges)
    truth = law.ppf(below[:-1, None] + np.diff(below)[:, None] * (np.arange(4000) + 0.5) / 4000)
    means = Distribution.fit(edges, 5000 * np.diff(below)).draw(400, 0).means[:, 0]
    lower, upper = np.quantile(means, [0.025, 0.975], axis=0)
    assert ((lower < truth.mean(axis=1)) & (truth.mean(axis=1) < upper)).all()


def test_doubt_shrinks_with_people_and_what_groups_share_cancels():
    large, small = (Distribution.fit(EDGES, [n * COUNTS] * 2).draw(400, 0) for n in (50, 0.02))
    assert (large.means.std(axis=0) < small.means.std(axis=0)).all()
    together = [np.corrcoef(np.log(c.means[..., -1].T - 80))[0, 1] for c in (large, small)]
    assert together[0] > 0.5 and together[0] > together[1]


def test_groups_drawn_apart_share_their_doubt_too():
    found = Distribution.fit(EDGES, [50 * COUNTS] * 2)
    tails = [found.draw(400, 3, slice(at, at + 1)).means[:, 0, -1] for at in (0, 1)]
    assert 0.5 < stats.spearmanr(*tails).statistic < 0.9


def test_exact_rows_move_their_band_and_narrow_its_doubt():
    found = Distribution.fit(EDGES, 10 * COUNTS)
    values = 80 + stats.expon(scale=60).ppf((np.arange(300) + 0.5) / 300)
    refined = found.refined(np.full(300, 4), values)
    before, after = (each.centre().means[0] for each in (found, refined))
    np.testing.assert_array_equal(before[:4], after[:4])
    assert abs(after[4] - 140) < abs(before[4] - 140) / 3
    assert refined.draw(200, 0).means[..., 4].std() < found.draw(200, 0).means[..., 4].std() / 2


def test_the_roundest_number_in_a_band():
    low, high = np.array([[35, 98, 0.21, -12, 30, 1], [41, 103, 0.28, 7, 35, 2]])
    whole = np.array([1, 1, 0, 0, 1, 1])
    np.testing.assert_allclose(roundest(low, high, whole), [40, 100, 0.25, 0, 33, 1])


def test_a_row_that_spans_bands_is_shared_as_the_others_suggest():
    low, high = np.array([0, 1, 1, 1, 0, 0, 2, 2.0]), np.array([1, 2, 2, 2, 2, 2, 3, 3.0])
    tally = Tally(np.arange(4.0), low, high, np.full(8, 1 / 8), np.zeros(8, int), 1)
    # With so many people the smooth curve has no say, which leaves Turnbull's estimate.
    shares = tally.spread(tally.guide(np.array([1e9])))
    np.testing.assert_allclose(shares, [[1.5 / 8, 4.5 / 8, 2 / 8]], rtol=1e-6)
