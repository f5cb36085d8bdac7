"""`EcologicalTable` against enumeration, brute force and simulations with a known table."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from uncoarsen.core.checks import UncoarsenWarning
from uncoarsen.core.notices import collected_notices
from uncoarsen.groups.margins import EcologicalTable, scaling
from uncoarsen.groups.margins.intervals import cell_covariances
from uncoarsen.groups.margins.rates import Rates
from uncoarsen.groups.margins.simplex import SimplexPosterior

RATES = np.array([[0.8, 0.15, 0.05], [0.1, 0.7, 0.2], [0.3, 0.3, 0.4]])


def simulate_units(seed, units=80, size=400, mixing=3.0, alike=None, lean=0.0):
    rng = np.random.default_rng(seed)
    mix = rng.dirichlet(np.full(3, mixing), units)
    x = rng.multinomial(size, mix)
    rates = (
        RATES if alike is None else np.stack([rng.dirichlet(alike * r, units) for r in RATES], 1)
    )
    rates = rates * ((mix @ RATES / RATES.mean(axis=0)) ** lean)[:, None]
    return rng.multinomial(x, rates / rates.sum(axis=2, keepdims=True))


def simulate(seed, **options):
    cells = simulate_units(seed, **options)
    x = cells.sum(axis=2)
    rows, columns = pd.DataFrame(x, columns=[*"abc"]), pd.DataFrame(cells.sum(1), columns=[*"xyz"])
    return rows, columns, cells.sum(axis=0)


def fit(rows, columns, electorate=None, **options):
    with collected_notices():
        return EcologicalTable(**options).fit(rows, columns, electorate)


def misplaced(table, truth):
    return 50 * np.abs(np.asarray(table) - truth).sum() / truth.sum()


def test_the_bounds_are_those_of_all_possible_tables():
    x, y = np.array([[4, 2], [1, 3]]), np.array([[1, 5, 0], [2, 1, 1]])
    each = [
        [
            np.array([top, columns - top])
            for top in itertools.product(*(range(n + 1) for n in columns))
            if sum(top) == rows[0]
        ]
        for rows, columns in zip(x, y, strict=True)
    ]
    possible = [sum(tables) for tables in itertools.product(*each)]
    model = fit(x, y)
    np.testing.assert_array_equal(model.minimum_, np.min(possible, axis=0))
    np.testing.assert_array_equal(model.maximum_, np.max(possible, axis=0))


def test_scaling_keeps_the_odds_ratio():
    pattern, x, y = np.array([[6.0, 1], [2, 3]]), np.array([[30.0, 70]]), np.array([[55.0, 45]])
    (a, b), (c, d) = scaling.scale_to_margins(pattern, x, y)[0]
    assert (a * d / (b * c), a + b, a + c) == pytest.approx((9, 30, 55))


def test_the_simplex_posterior_matches_weighted_draws_from_the_flat_prior():
    rng = np.random.default_rng(0)
    draws = rng.dirichlet(np.ones(3), (200_000, 2)).reshape(-1, 6)
    design, start = rng.normal(0, 4, (6, 6)), np.full((2, 3), 1 / 3)
    peak, information = np.array([1.0, 0.1, -0.1, 0.2, 0.3, 0.5]), design @ design.T
    weights = np.exp(-0.5 * (((draws - peak) @ design) ** 2).sum(axis=1))
    posterior = SimplexPosterior(start)
    posterior.update(start, information @ (peak - start.ravel()), information, steps=40)
    np.testing.assert_allclose(posterior.mean.ravel(), weights @ draws / weights.sum(), atol=0.01)
    spread = np.sqrt(np.cov(draws.T, aweights=weights).diagonal())
    np.testing.assert_allclose(np.sqrt(posterior.covariance.diagonal()), spread, rtol=0.15)


def test_with_known_rates_the_variance_is_the_hypergeometric_one():
    rates, units = np.array([[0.8, 0.2], [0.4, 0.6]]), 3000
    x, y = np.tile([300.0, 200], (units, 1)), np.tile([280.0, 220], (units, 1))
    known = Rates(rates, np.zeros((4, 4)), np.ones(units))
    found = cell_covariances(known, scaling.scale_to_margins(rates, x, y))[1]
    exact = units * stats.nchypergeom_fisher(500, 300, 280, 6).var()
    np.testing.assert_allclose(found, exact * np.outer([1, -1, -1, 1], [1, -1, -1, 1]), rtol=0.01)


@pytest.mark.parametrize("seed", range(40))
def test_any_margins_are_matched_and_everything_is_nested(seed):
    rng = np.random.default_rng(seed)
    units, r, c = rng.choice([1, 2, 5, 30]), *rng.integers(1, 6, 2)
    scale = rng.choice([1, 30, 1e7]) * rng.random((units, 1, 1)) * (rng.random((1, r, c)) < 0.7)
    cells = rng.poisson(scale * rng.gamma(0.4, size=(units, r, c)))
    cells[0, 0, 0] += 1
    x, y = cells.sum(axis=2), cells.sum(axis=1)
    model = fit(x, y)
    np.testing.assert_allclose(model.unit_tables_.sum(axis=2), x, rtol=1e-9, atol=1e-6)
    np.testing.assert_allclose(model.unit_tables_.sum(axis=1), y, rtol=1e-9, atol=1e-6)
    np.testing.assert_allclose(model.unit_tables_.sum(axis=0), model.table_, rtol=1e-9, atol=1e-6)
    assert model.unit_tables_.min() >= 0
    (low, high), (lower, upper) = model.interval(0.5), model.interval(0.95)
    nested = [model.minimum_, lower, low, model.table_, high, upper, model.maximum_]
    assert (np.diff(nested, axis=0) >= 0).all()

    units = model.unit_cells()
    assert (np.diff(units[["minimum", "lower", "estimate", "upper", "maximum"]]) >= 0).all()
    assert (units["minimum"] <= cells.ravel()).all() and (cells.ravel() <= units["maximum"]).all()
    draws, slack = model.sample(3, random_state=seed), 1e-9 * cells.sum()
    assert np.abs(draws.sum(axis=2) - x.sum(axis=0)).max() <= slack
    assert np.abs(draws.sum(axis=1) - y.sum(axis=0)).max() <= slack
    assert (draws >= model.minimum_.values).all() and (draws <= model.maximum_.values).all()


@pytest.mark.parametrize(
    ("options", "most"), [({}, 3), ({"alike": 50}, 4.5), ({"alike": 50, "lean": 0.5}, 4.5)]
)
def test_a_known_table_is_recovered_and_covered(options, most):
    errors, covered = [], []
    for seed in range(10):
        rows, columns, truth = simulate(seed, **options)
        model = EcologicalTable().fit(rows, columns)
        lower, upper = model.interval()
        errors.append(misplaced(model.table_, truth))
        covered.append((lower <= truth) & (truth <= upper))
        assert np.sum((upper - lower).values) < 0.5 * np.sum(
            (model.maximum_ - model.minimum_).values
        )
    assert np.mean(errors) < most
    assert np.mean(covered) > 0.85


def test_places_that_mislead_are_hedged():
    """Places differ in both traits, which go together across them but not inside them."""
    rng, errors = np.random.default_rng(0), []
    for _ in range(10):
        a, b = expit(rng.multivariate_normal([0, 0], [[0.5, 0.15], [0.15, 0.5]], 60)).T
        chances = np.column_stack([a * b, a * (1 - b), (1 - a) * b, (1 - a) * (1 - b)])
        cells = rng.multinomial(120, chances).reshape(-1, 2, 2)
        models = [fit(cells.sum(axis=2), cells.sum(axis=1), hedge=on) for on in (True, False)]
        errors.append([misplaced(model.table_, cells.sum(axis=0)) for model in models])
    hedged, trusting = np.mean(errors, axis=0)
    assert hedged < 0.6 * trusting
    with pytest.warns(UncoarsenWarning, match="of the way to independence"):
        EcologicalTable().fit(cells.sum(axis=2), cells.sum(axis=1))


@pytest.mark.parametrize("options", [{}, {"units": 6}])
def test_draws_agree_with_the_intervals(options):
    model = fit(*simulate(0, alike=50, **options)[:2])
    draws = model.sample(2000, random_state=0)
    for level in (0.5, 0.9):
        ends = np.array(model.interval(level))
        found = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=0)
        assert (np.abs(found - ends) <= 1 + 0.03 * (ends[1] - ends[0])).all()
    np.testing.assert_array_equal(model.sample(2, random_state=1), model.sample(2, random_state=1))


def test_units_and_gaps_are_covered():
    units, gaps = [], []
    for seed in range(4):
        cells = simulate_units(seed, alike=50, lean=0.5)
        model = fit(cells.sum(axis=2), cells.sum(axis=1))
        lower, upper = model.unit_interval()
        units.append((lower <= cells) & (cells <= upper))
        rates = cells.sum(axis=0) / cells.sum(axis=(0, 2))[:, None]
        found = model.support(versus=0).assign(truth=(rates - rates[0]).ravel()).iloc[3:]
        gaps.append(found["truth"].between(found["difference_lower"], found["difference_upper"]))
    assert 0.85 < np.mean(units) < 0.99
    assert np.mean(gaps) > 0.85


def test_support_leaves_out_those_who_did_not_vote():
    """Each unit holds one group, so the true table is certain."""
    groups = pd.DataFrame(np.diag([100, 200, 50, 40]), columns=["a", "b", "tied", "home"])
    votes = pd.DataFrame({"x": [30, 40, 20, 0], "y": [10, 120, 20, 0]})
    model = fit(groups, votes, "rows")
    found = model.support().query("column == 'x'").set_index("row")
    assert set(found["versus"]) == {"b"}
    for end in ("", "_lower", "_upper"):
        np.testing.assert_allclose(found[f"support{end}"], [0.75, 0.25, 0.5, np.nan])
        np.testing.assert_allclose(found[f"difference{end}"], [0.5, 0, 0.25, np.nan])
    np.testing.assert_allclose(found["preferred"], [1, 0, 0.5, np.nan])
    np.testing.assert_allclose(found["polarized"], [1, 0, 0.5, np.nan])
    np.testing.assert_allclose(model.cells()["rate"][:3], [0.3, 0.1, 0.6])
    with pytest.raises(ValueError, match="versus must be one of 'a', 'b', 'tied'"):
        model.support("home")


def test_margins_without_noise_give_their_rates_back():
    rows = simulate(0)[0]
    truth = rows.sum().to_numpy()[:, None] * RATES
    assert misplaced(fit(rows, rows @ RATES).table_, truth) < 0.1
    copied = fit(rows, rows)
    assert misplaced(copied.table_, np.diag(rows.sum())) < 0.1
    np.testing.assert_array_equal(np.diag(copied.interval()[1]), rows.sum())


def test_order_names_and_sides_do_not_matter():
    rows, columns, _ = simulate(1, alike=50)
    table = fit(rows, columns).table_
    shuffled = fit(rows[[*"cab"]], columns.sample(frac=1, random_state=0)[[*"zyx"]]).table_
    np.testing.assert_allclose(shuffled.loc[table.index, table.columns], table, rtol=1e-6)
    np.testing.assert_allclose(fit(columns, rows).table_.T, table, rtol=1e-6)
    np.testing.assert_allclose(fit(rows.to_numpy(), columns.values.tolist()).table_, table)


def test_the_size_of_the_blocks_does_not_matter(monkeypatch):
    rows, columns, _ = simulate(2, alike=50)
    whole = fit(rows, columns)
    monkeypatch.setattr(scaling, "_BLOCK_NUMBERS", 200)
    cut = fit(rows, columns)
    np.testing.assert_allclose(cut.table_, whole.table_, rtol=1e-6)
    np.testing.assert_allclose(cut.interval(), whole.interval(), atol=1)


def test_empty_units_and_options_change_nothing_else():
    rows, columns, _ = simulate(3)
    padded = fit(*(f.assign(none=0).reindex(range(-1, 80), fill_value=0) for f in (rows, columns)))
    np.testing.assert_allclose(padded.table_.iloc[:3, :3], fit(rows, columns).table_)
    assert not padded.unit_tables_[0].any()
    assert not padded.interval()[1].loc["none"].any()


@pytest.mark.parametrize(("units", "said"), [(1, "only one unit"), (200, "too alike")])
def test_copies_of_one_unit_leave_the_bounds_nearly_whole(units, said):
    with pytest.warns(UncoarsenWarning, match=said):
        model = EcologicalTable().fit([[600, 400]] * units, [[500, 500]] * units)
    lower, upper = model.interval()
    assert lower.iat[0, 0] < 150 * units < 450 * units < upper.iat[0, 0]


def test_units_that_differ_only_by_chance_get_a_notice():
    with pytest.warns(UncoarsenWarning, match="too alike"):
        EcologicalTable().fit(*simulate(4, mixing=1e5)[:2])


def test_the_bounds_of_those_who_stayed_at_home_hold():
    rows, columns, truth = simulate(5)
    voters = rows[["a", "b"]], columns[["x", "y"]]
    with pytest.raises(ValueError, match=r"differ in \d+ units\. Unit 0 has .*electorate=\.$"):
        EcologicalTable(absent="home").fit(*voters)
    model = fit(*voters, rows.sum(axis=1), absent="home")
    assert list(model.table_) == ["x", "y", "home"]
    assert (model.minimum_ <= truth).all(axis=None) and (truth <= model.maximum_).all(axis=None)
    np.testing.assert_allclose(model.table_, fit(rows, columns).table_)


def test_an_electorate_is_paired_by_name_and_must_hold_the_votes():
    rows, columns = (f.rename(index="Hall {}".format) for f in simulate(5)[:2])
    columns.loc["Hall 7", "x"] -= 9
    with pytest.raises(ValueError, match=r"Hall 7 has 400 .* 391 .*electorate='rows'"):
        EcologicalTable().fit(rows, columns)
    assert fit(rows, columns, "rows").table_["did not vote"].sum() == pytest.approx(9)
    assert list(columns) == [*"xyz"]
    roll = pd.Series(400, rows.index[::-1]).mask(lambda r: r.index == "Hall 2", 430)
    assert fit(rows, columns, roll).unit_tables_[2].sum() == pytest.approx(430)
    with pytest.raises(ValueError, match=r"in 1 unit: Hall 7\. The first has 400 of 391"):
        fit(rows, columns, "columns")
    with pytest.warns(UncoarsenWarning, match="electorates differ by 30 people"):
        EcologicalTable().fit(rows, columns, roll.to_frame("now").assign(before=400))


@pytest.mark.parametrize("leaving", [0.02, 0.3, 1.0])
def test_the_bounds_hold_however_many_moved_between_two_rolls(leaving):
    rng = np.random.default_rng(0)
    before = rng.multinomial(500, rng.dirichlet([30, 4, 3], 20))
    left = rng.binomial(before, leaving)
    truth = rng.multinomial(before - left, 0.85 * np.eye(3) + 0.05)
    came = rng.multinomial(left.sum(axis=1) + rng.integers(0, 9, 20), [0.85, 0.1, 0.05])
    rolls = np.c_[before.sum(axis=1), truth.sum(axis=(1, 2)) + came.sum(axis=1)]
    truth[:, :, 2] += left
    truth[:, 2] += came
    model = fit(before[:, :2], truth.sum(axis=1)[:, :2], rolls)
    for report, true in [(model.cells(), truth.sum(axis=0)), (model.unit_cells(), truth)]:
        assert pd.Series(true.ravel()).between(report["minimum"], report["maximum"]).all()
        assert report["estimate"].between(report["lower"], report["upper"]).all()
    draws = model.sample(20, random_state=0)
    np.testing.assert_allclose(draws.sum(axis=1), [model.table_.sum()] * 20)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda x, y: (x.assign(a=-x["a"]), y), "'a' holds -"),
        (lambda x, y: (x, y.assign(y=np.nan)), "'y' holds nan for unit 0"),
        (lambda x, y: (x.assign(name="Hall"), y), "'name' holds Hall"),
        (lambda x, y: (x[1:], y), "79 units"),
        (lambda x, y: (x["a"], y), "table of counts"),
        (lambda x, y: (x, y.set_axis(y.index + 1)), "unit 0 is not in columns"),
        (lambda x, y: (x.set_axis([*"aab"], axis=1), y), "two columns named 'a'"),
        (lambda x, y: (0 * x, 0 * y), "is zero"),
        (lambda x, y: (x / 400, y / 400), "shares, not counts"),
        (lambda x, y: (x / 4, y / 4), "shares, not counts"),
        (lambda x, y: (np.ones((2, 50)), np.ones((2, 50))), "2,500 cells"),
    ],
)
def test_bad_counts_are_refused(spoil, message):
    with pytest.raises(ValueError, match=message):
        EcologicalTable().fit(*spoil(*simulate(6)[:2]))


def test_it_behaves_as_an_estimator():
    model = fit(*simulate(7)[:2], absent="none")
    pd.testing.assert_frame_equal(
        pickle.loads(pickle.dumps(model)).interval()[0], model.interval()[0]
    )
    with pytest.raises(NotFittedError):
        clone(model).interval()
    with pytest.raises(ValueError, match="write 0.9"):
        model.interval(90)


def test_polars_frames_keep_their_names():
    polars = pytest.importorskip("polars")
    rows, columns, _ = simulate(8)
    found = fit(polars.from_pandas(rows), polars.from_pandas(columns)).table_
    pd.testing.assert_frame_equal(found, fit(rows, columns).table_)
