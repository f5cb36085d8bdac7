import numpy as np
import pandas as pd
import pytest
from scipy import stats

from uncoarsen.cli.program import main
from uncoarsen.core.notices import collected_notices
from uncoarsen.datasets.bundled import load
from uncoarsen.estimate.summarize import summarize
from uncoarsen.studies.field.incomes import describe

pytestmark = [
    pytest.mark.filterwarnings("error::RuntimeWarning"),
    pytest.mark.filterwarnings("ignore::uncoarsen.core.checks.UncoarsenWarning"),
]
EDGES = np.array([0, 20, 35, 50, 80, np.inf])
LABELS = np.array(["under 20", "20 to under 35", "35 to under 50", "50 to under 80", "80 or more"])
ENDS = ["estimate", "lower", "upper"]


def banded(values):
    return LABELS[np.searchsorted(EDGES, values, side="right") - 1]


def table(**groups):
    rows = [(g, label, n) for g, ns in groups.items() for label, n in zip(LABELS, ns, strict=True)]
    return pd.DataFrame(rows, columns=["area", "band", "n"])


def run(frame, *args, **options):
    """Return the result by group and statistic, and the notices as one text."""
    with collected_notices() as notices:
        result = summarize(frame, *args, **options)
    return result.set_index(list(result.loc[:, :"statistic"])), " ".join(notices)


def counts(frame, **options):
    return run(frame, "band", count="n", by="area", **options)


def covers(result, truth):
    return ((result["lower"].iloc[:3] <= truth) & (truth <= result["upper"].iloc[:3])).all()


@pytest.fixture(scope="module")
def people():
    pay = np.random.default_rng(1).lognormal(3.6, 0.6, 4000)
    return pd.DataFrame({"band": banded(pay), "pay": pay})


def test_the_layout_and_the_band_counts():
    frame = table(b=[10, 30, 30, 20, 10], a=[50, 0, 25, 25, 0])
    result = summarize(frame, "band", "n", by="area", below=[20, 35, 50, 80], quantiles=0.9)
    assert list(result) == ["area", "statistic", *ENDS]
    assert result["area"].unique().tolist() == ["b", "a"]
    assert result["statistic"][:5].tolist() == [
        "mean",
        "median",
        "gini",
        "quantile 0.9",
        "below 20",
    ]
    shares = result[result["statistic"].str.startswith("below")]
    for column in ENDS:
        np.testing.assert_allclose(shares[column], [0.1, 0.4, 0.7, 0.9, 0.5, 0.5, 0.75, 1])


@pytest.mark.parametrize(
    ("law", "gini"),
    [
        (stats.lognorm(0.6, scale=38), 2 * stats.norm.cdf(0.6 / np.sqrt(2)) - 1),
        (stats.fisk(3, scale=35), 1 / 3),
        (stats.expon(scale=40), 0.5),
        (stats.weibull_min(2, scale=55), 1 - 2**-0.5),
        (stats.lomax(3, scale=70), 0.6),
    ],
)
def test_closed_forms(law, gini):
    result, _ = counts(table(a=1e6 * np.diff(law.cdf(EDGES))), below=27, quantiles=0.75)
    truth = np.array([law.mean(), law.median(), gini, law.ppf(0.75), law.cdf(27)])
    # The model knows no law. The mean and the Gini lean on the open band, and may be off by what
    # is usual for real variables. The others lie in closed bands.
    assert (np.abs(result["estimate"] / truth - 1) < [0.07, 0.015, 0.07, 0.015, 0.015]).all()
    assert ((result["lower"] < truth) & (0.999 * truth < result["upper"])).all()


def test_a_table_is_its_respondents_and_units_do_not_matter(people):
    frame = people["band"].value_counts().rename("n").reset_index()
    rows, _ = run(people, "band", below=30)
    pd.testing.assert_frame_equal(run(frame, "band", count="n", below=30, sampling=True)[0], rows)
    pd.testing.assert_frame_equal(run(people.assign(w=0.01), "band", weight="w", below=30)[0], rows)
    census, _ = run(frame, "band", count="n", below=30)
    assert (census["upper"] - census["lower"] < rows["upper"] - rows["lower"]).all()
    shares, _ = run(frame.assign(n=frame["n"] / len(people)), "band", count="n", below=30)
    # Percentages do not say how many were asked, so their shape is trusted as 1,000 answers' is.
    as_many = run(frame.assign(n=frame["n"] * 1000 / len(people)), "band", count="n", below=30)[0]
    pd.testing.assert_frame_equal(shares, as_many)
    codes = people.assign(band=np.searchsorted(EDGES, people["pay"]))
    dollars, _ = run(codes, "band", edges=1000 * EDGES, below=30_000)
    np.testing.assert_allclose(dollars[ENDS], rows[ENDS].mul([1000, 1000, 1, 1], axis=0), rtol=1e-6)


def test_weights_undo_oversampling(people):
    rich = people["pay"] > 50
    sample = people[rich | (people.index % 4 == 0)].assign(
        w=np.where(rich, 1, 4)[rich | (people.index % 4 == 0)]
    )
    truth = describe(people["pay"].to_numpy())
    assert covers(run(sample, "band", weight="w")[0], truth)
    assert not covers(run(sample, "band")[0], truth)


def test_a_known_mean_is_met_and_narrows_the_gini():
    frame = table(
        a=[100, 300, 300, 200, 100], b=[300, 300, 300, 100, 0], c=[100, 300, 300, 200, 100]
    )
    frame["mean"] = frame["area"].map({"a": 60, "b": 29})
    free, _ = counts(frame, below=50)
    held, notices = counts(frame, known_mean="mean", below=50)
    np.testing.assert_allclose(held.loc[[("a", "mean"), ("b", "mean")]], [[60] * 3, [29] * 3])
    pd.testing.assert_frame_equal(held.loc["c"], free.loc["c"])
    assert "no mean for 1 group" in notices
    assert held.loc[("a", "below 50"), "estimate"] == pytest.approx(0.7)
    assert held.loc[("a", "gini"), "estimate"] > free.loc[("a", "gini"), "estimate"]
    assert np.ptp(held.loc["a", "gini"]) < np.ptp(free.loc["a", "gini"]) / 2


def test_a_small_group_borrows_the_tail():
    def top(others):
        frame = table(small=[4, 6, 5, 3, 2], **{f"g{i}": others for i in range(5)})
        return counts(frame, quantiles=0.97)[0].loc[("small", "quantile 0.97"), "estimate"]

    light, heavy = top([200, 300, 250, 220, 30]), top([200, 300, 250, 130, 120])
    alone = counts(table(small=[4, 6, 5, 3, 2]), quantiles=0.97)[0].iloc[-1, 0]
    assert light < alone < heavy


def test_what_leans_on_the_open_band_is_said():
    result, notices = counts(table(rich=[5, 5, 10, 20, 60], poor=[40, 30, 20, 10, 0]), details=True)
    assert (result.loc["rich", "open_band"] > 0.9).all()
    assert (result.loc["poor", "open_band"] == 0).all()
    assert "from 80, which holds 30%" in notices and "'median' in 1 of 2 groups" in notices
    assert result.loc[("rich", "median"), ["minimum", "maximum"]].tolist() == [80, np.inf]
    poor = counts(table(poor=[40, 30, 20, 10, 0]), details=True, lower=0)[0].loc["poor", "mean"]
    assert poor[["minimum", "maximum"]].tolist() == pytest.approx([18, 36.5])


def test_groups_with_one_band_or_nobody():
    frame = table(a=[9, 9, 9, 9, 9], one=[0, 50, 0, 0, 0], top=[0, 0, 0, 0, 50], none=[0] * 5)
    result, notices = counts(frame)
    assert result.loc["none"].isna().all(axis=None) and "left empty: 'none'" in notices
    low, high = result.loc[("one", "mean"), ["lower", "upper"]]
    assert 20 <= low < 22 and 33 < high <= 35 and "Everybody is in one band" in notices
    assert result.loc[("top", "mean"), ["lower", "upper"]].tolist() == [80, np.inf]
    assert "have no end" in notices


def test_one_respondent_shows_no_sampling_error(people):
    result, notices = run(people.assign(g=people.index == 0), "band", by="g", lower=0)
    assert result.loc[(True, "mean"), ["lower", "upper"]].tolist() == [0, np.inf]
    assert "One respondent" in notices


def test_rows_without_an_answer_a_group_or_a_weight_are_left_out(people):
    base = people[:500].assign(w=1.0, g=7)
    extra = pd.DataFrame({"band": ["Refused", *LABELS[-2:]], "w": [1, 0, 1], "g": [7, 7, None]})
    result, notices = run(pd.concat([extra, base]), "band", weight="w", by="g")
    np.testing.assert_allclose(result, run(base, "band", weight="w", by="g")[0], rtol=1e-4)
    assert "1 row with no answer in 'band'" in notices and "1 row with no group" in notices


def test_no_income_is_a_heap_that_leaves_the_tail_alone():
    wage = load("cps_wages").y.sample(2000, random_state=0).to_numpy()
    names = np.array(["$1-$249", "$250-$499", "$500-$749", "$750-$999", "$1,000 or more"])
    labels = names[np.searchsorted([250, 500, 750, 1000], wage, side="right")]
    earners, _ = run(pd.DataFrame({"band": labels}), "band")
    everyone, _ = run(pd.DataFrame({"band": [*labels, *["No income"] * 1000]}), "band", below=1)
    assert everyone.loc["mean", "estimate"] == pytest.approx(
        earners.loc["mean", "estimate"] * 2 / 3
    )
    assert everyone.loc["below 1", "estimate"] == pytest.approx(1 / 3)
    assert covers(everyone, describe(np.r_[wage, np.zeros(1000)]))


def test_exact_rows_teach_the_tail_unless_they_are_untypical():
    rng = np.random.default_rng(2)
    pay = rng.lognormal(3.6, 0.6, 6000)
    pay = np.where(pay > 80, 80 + 2.5 * (pay - 80), pay)
    frame = pd.DataFrame(
        {"band": banded(pay), "pay": np.where(rng.random(6000) < 0.2, pay, np.nan)}
    )
    errors = [
        abs(run(frame, "band", exact=e)[0].iloc[0, 0] / pay.mean() - 1) for e in (None, "pay")
    ]
    assert errors[1] < 0.03 < 0.08 < errors[0]
    lowest = frame.assign(pay=np.where(pay < 10, pay, np.nan))
    result, notices = run(lowest, "band", exact="pay")
    assert "not typical" in notices
    assert result.iloc[0, 0] == pytest.approx(run(frame, "band")[0].iloc[0, 0], rel=0.02)


def test_own_bounds(people):
    pay, truth = people["pay"].to_numpy(), describe(people["pay"].to_numpy())

    def cut(edges):
        at = np.searchsorted(edges, pay, side="right")
        return np.column_stack([np.take(edges, at - 1), np.take(edges, at)])

    def bounded(ends):
        frame = pd.DataFrame(ends, columns=["low", "high"]).replace(np.inf, np.nan)
        return run(frame, bounds=("low", "high"))[0]

    pd.testing.assert_frame_equal(bounded(cut(EDGES)), run(people, "band", lower=0)[0])
    whole = run(people, "band", whole=True)[0]
    pd.testing.assert_frame_equal(bounded(cut(EDGES) - [0, 1]), whole)
    wave = (np.arange(len(pay)) % 3)[:, None]
    others = cut([0, 15, 30, 60, 100, np.inf]), cut([0, 50, np.inf])
    top_coded = np.where((pay < 90)[:, None], pay[:, None], [90, np.inf])
    for ends in (np.choose(wave, [cut(EDGES), *others]), top_coded):
        result = bounded(ends)
        np.testing.assert_allclose(result["estimate"], truth, rtol=0.04)
        assert covers(result, truth)


def test_values_on_both_sides_of_zero():
    edges = np.array([-np.inf, -10, -5, 0, 5, 10, np.inf])
    frame = pd.DataFrame({"band": range(6), "n": 1e4 * np.diff(stats.norm(-1, 7).cdf(edges))})
    result, notices = run(frame, "band", count="n", edges=edges)
    np.testing.assert_allclose(result["estimate"][:2], -1, atol=0.4)
    assert np.isnan(result.loc["gini", "estimate"]) and "Gini" in notices


@pytest.mark.parametrize("seed", range(16))
def test_any_table_gives_ordered_results_within_the_limits(seed):
    rng = np.random.default_rng(seed)
    n_bands, n_groups = rng.integers(2, 9), rng.choice([1, 3, 25])
    edges = np.cumsum(rng.lognormal(0, 1.5, n_bands + 1)) * 10.0 ** rng.integers(-3, 7)
    edges[0], edges[-1] = rng.choice([edges[0], 0, -np.inf]), rng.choice([edges[-1], np.inf])
    n = rng.poisson(rng.gamma(0.4, 10.0 ** rng.integers(0, 6), (n_groups, n_bands)))
    n[:, rng.integers(n_bands)] += 1
    area, band = np.indices(n.shape).reshape(2, -1)
    frame = pd.DataFrame({"area": area, "band": band, "n": n.ravel()})
    options = {
        "edges": edges,
        "details": True,
        "sampling": seed % 2 == 1,
        "quantiles": [0.01, 0.99],
    }
    result, _ = counts(frame, below=0.9 * edges[1], **options)
    assert np.isfinite(result["estimate"]).all()
    for low, high in [("lower", "upper"), ("minimum", "maximum")]:
        assert result["estimate"].between(result[low], result[high]).all()
    means = result.xs("mean", level=1)
    wanted = (means["estimate"] + np.maximum(means["minimum"], 0.99 * means["estimate"])) / 2
    held, _ = counts(frame.assign(m=frame["area"].map(wanted)), known_mean="m", **options)
    np.testing.assert_allclose(held.xs("mean", level=1)["estimate"], wanted, rtol=1e-6)
    assert held["estimate"].between(held["lower"], held["upper"]).all()


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"n": [1, -2, 3, 4, 5]}, {}, "'-2'.*no count"),
        ({"n": [1, -2, 3, 4, 5]}, {"count": None, "weight": "n"}, "'-2'.*no weight"),
        ({"n": 0}, {}, "above 0"),
        ({"w": 1}, {"weight": "w"}, "not both"),
        ({}, {"cluster": "area"}, "cannot go with count="),
        ({}, {"by": "n"}, "two roles"),
        ({"lower": 1}, {"by": "lower"}, "Rename"),
        ({"n": 0.2}, {"sampling": True}, "fractions"),
        ({"m": 5}, {"known_mean": "m"}, "at least 37"),
        ({"m": [50, 50, 50, 50, 51]}, {"known_mean": "m"}, "more than one mean"),
        ({"band": "80 or more"}, {}, "one open band"),
        ({}, {"quantiles": 90}, "write 0.9"),
        ({}, {"below": "poor"}, "'poor'"),
        ({}, {"below": "15,000"}, "one number or two"),
        ({}, {"plot": "out.doc"}, "png"),
    ],
)
def test_mistakes_are_errors(change, options, message):
    with pytest.raises(ValueError, match=message):
        summarize(table(a=[9] * 5).assign(**change), "band", **{"count": "n", **options})


def test_a_table_without_count_is_refused():
    with pytest.raises(ValueError, match="count='n'"):
        summarize(table(a=[11, 32, 33, 24, 15], b=[56, 7, 28, 29, 3]), "band", by="area")


def test_the_command(tmp_path, capsys):
    frame = table(**{"007": [10, 30, 30, 20, 10], "=$a$": [50, 0, 25, 25, 5]})
    frame.to_csv(tmp_path / "in.csv", index=False)
    out, plot = tmp_path / "out.csv", tmp_path / "fit.png"
    common = ["summarize", str(tmp_path / "in.csv"), "--band", "band", "--count", "n"]
    options = ["--by", "area", "--below", "25", "--below", "30", "--plot", str(plot)]
    assert main([*common, *options, "-o", str(out)]) == 0
    found = pd.read_csv(out, dtype={"area": str})
    assert found["area"].unique().tolist() == ["007", "'=$a$"]
    np.testing.assert_allclose(found[ENDS], counts(frame, below=[25, 30])[0])
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert main([*common, "-o", str(tmp_path / "in.csv")]) == 2
    assert "Wrote 10 rows" in capsys.readouterr().out


@pytest.mark.parametrize("kind", ["the rich say less", "upper bounds are lost"])
def test_open_bands_that_depend_on_the_value(people, kind):
    pay = people["pay"].to_numpy()
    at = np.searchsorted(EDGES, pay, side="right")
    low, high = EDGES[at - 1], np.where(pay < 50, EDGES[at], np.nan)
    frame = pd.DataFrame({"low": np.minimum(low, 35) if "rich" in kind else low, "high": high})
    result, notices = run(frame, bounds=("low", "high"), below=35)
    assert covers(result, describe(pay)) and "lack a counterpart" in notices
    assert result.loc["mean", "estimate"] == pytest.approx(pay.mean(), rel=0.15)
    assert result.loc["below 35", "estimate"] == pytest.approx((pay < 35).mean())
    by_chance = frame.assign(low=low, high=np.where(people.index % 2, EDGES[at], np.inf))
    assert "holds other rows' bands" in run(by_chance, bounds=("low", "high"))[1]
    with pytest.raises(ValueError, match="No row has an upper bound"):
        run(frame.assign(high=np.nan), bounds=("low", "high"))


def test_no_interval_passes_an_assumed_floor_of_zero():
    result, _ = run(
        pd.DataFrame({"band": LABELS[[0, 0, 1, 4]]}),
        "band",
        edges=[-np.inf, *EDGES[1:]],
        quantiles=0.1,
    )
    assert result["lower"].min() == 0


def test_a_table_taken_for_respondents_is_named(people):
    frame = table(a=[10, 20, 40, 20, 10], b=[20, 40, 20, 10, 10])
    with pytest.raises(ValueError, match="table of counts.*count='n'"):
        run(frame, "band", by="area")
    assert "count='n' in place of weight=" in run(frame, "band", by="area", weight="n")[1]
    assert "table of counts" not in run(people, "band", weight="pay")[1]


def test_a_known_mean_in_another_unit_gets_a_notice():
    frame = table(a=[100, 300, 300, 200, 100])
    assert "same unit" in counts(frame.assign(m=12 * 48), known_mean="m")[1]
    assert "same unit" not in counts(frame.assign(m=48), known_mean="m")[1]
