from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from uncoarsen import Bands, summarize
from uncoarsen.cli import main
from uncoarsen.core.notices import collected_notices

pytestmark = pytest.mark.filterwarnings("error")

TESTS = Path(__file__).parents[1]
REFERENCE, CENSUS = TESTS / "estimate" / "reference", TESTS / "tables/published/acs_plain.csv"
ENDS, GAPS = ["lower", "upper"], ["difference", "difference_lower", "difference_upper"]
EDGES = [0, 15, 25, 40, 60, np.inf]


def run(data, *args, **options):
    with collected_notices() as notices:
        result = summarize(data, *args, **options)
    return result.set_index(list(result.loc[:, :"statistic"])), " ".join(notices)


def coded(frame, column="pay", edges=EDGES):
    data = frame.assign(band=Bands(edges).assign(frame[column]))
    return {"data": data, "band": "band", "edges": edges, "first_code": 0}


@pytest.mark.parametrize("design", ["weights", "clusters"])
def test_designs_match_r_survey(design):
    data = pd.read_csv(REFERENCE / "survey_data.csv")
    frozen = pd.read_csv(REFERENCE / "survey_results.csv", index_col=[0, 1, 2]).loc[design]
    banded, frozen = frozen.xs("mean from bands", level=1), frozen.drop("mean from bands", level=1)
    units = {"cluster": "psu", "strata": "stratum"} if design == "clusters" else {}
    options = {"weight": "w", "by": "region", "below": 40, "details": True, **units}
    found = run(**coded(data), exact="pay", **options)[0].loc[frozen.index]
    np.testing.assert_allclose(found["estimate"], frozen["estimate"])
    np.testing.assert_allclose(found["sampling_error"], frozen["error"], rtol=1e-6)
    given = frozen["lower"].notna()
    np.testing.assert_allclose(found[ENDS][given], frozen[ENDS][given], rtol=1e-6)

    # From bands, a mean has the sampling error of its rows' band means. A share at an edge keeps
    # its own.
    cells = [data["region"], Bands(EDGES).assign(data["pay"])]
    total, weight = (
        x.groupby(cells).transform("sum") for x in (data["w"] * data["pay"], data["w"])
    )
    found = run(**coded(data.assign(usual=total / weight)), band_mean="usual", **options)[0]
    errors = found["sampling_error"].unstack()
    np.testing.assert_allclose(errors["mean"], banded["error"], rtol=1e-5)
    np.testing.assert_allclose(errors["below 40"], frozen["error"][:, "below 40"], rtol=1e-6)


def test_replicate_weights_are_named_or_stop_the_work():
    path, options = REFERENCE / "survey_replicates.csv", {"weight": "wt", "below": 35}
    with pytest.raises(ValueError, match="look like replicate weights"):
        run(path, "band", **options)
    found, _ = run(path, "band", replicates="wt*", replicate_type="fay", details=True, **options)
    frozen = pd.read_csv(REFERENCE / "replicate_results.csv").iloc[0]
    np.testing.assert_allclose(found.loc["below 35", frozen.index], frozen, rtol=1e-6)


def test_a_group_in_one_cluster_has_no_sampling_error():
    data = pd.read_csv(REFERENCE / "survey_data.csv")
    data["place"] = np.where((data["psu"] == 1) & (data["stratum"] == 1), "one", "rest")
    options = {"cluster": "psu", "strata": "stratum", "versus": "rest", "details": True}
    found, notices = run(**coded(data), by="place", **options)
    lone = found.loc["one", "mean"]
    assert "cannot show sampling error" in notices and np.isnan(lone["sampling_error"])
    assert lone["upper"] == lone["difference_upper"] == np.inf


def test_margins_of_error_are_used_whether_named_or_not():
    table, options = pd.read_csv(CENSUS), {"count": "estimate", "by": "NAME", "details": True}
    found, _ = run(table, "label", margin="moe", below=50_000, **options)
    np.testing.assert_allclose(found.loc[("Tract 11", "median"), ENDS], [36e3, 63e3], rtol=0.03)
    unnamed, notices = run(table, "label", below=50_000, **options)
    pd.testing.assert_frame_equal(unnamed, found)
    assert "'moe' is read as" in notices

    # The error of a / (a + b), where a and b are sums of independent counts.
    tract = table[table["NAME"] == "Tract 11"]
    below = np.arange(len(tract)) < tract["label"].str.startswith("$50,000").argmax()
    (b, a), (vb, va) = (x.groupby(below).sum() for x in (tract["estimate"], tract["moe"] ** 2))
    expected = np.sqrt(b**2 * va + a**2 * vb) / (a + b) ** 2 / 1.645
    assert found.loc[("Tract 11", "below 50000"), "sampling_error"] == pytest.approx(expected)
    assert not run(table, "label", sampling=False, **options)[0]["sampling_error"].any()

    table.loc[3, "moe"] = np.nan
    found, notices = run(table, "label", **options)
    assert "no margin of error for 1 count" in notices and found.notna().all(axis=None)


@pytest.mark.parametrize("kind", ["brr", "jk1", "bootstrap"])
def test_differences_match_r_survey(kind):
    folder = TESTS / "bands" / "reference"
    data = pd.read_csv(folder / "survreg_data.csv")
    data = data.join(pd.read_csv(folder / "replicate_factors.csv.gz")).sort_values("job")
    frozen = pd.read_csv(folder / "replicate_results.csv").query("what == 'difference'")
    frozen = frozen[frozen["design"] == kind]
    design = {"weight": "weight", "replicates": f"{kind}*", "replicate_type": kind}
    found, _ = run(**coded(data, "value"), exact="value", by="job", versus="clerk", **design)
    reach = stats.t.ppf(0.975, frozen["freedom"]) * frozen["se"]
    expected = [frozen["estimate"] + side * reach for side in (0, -1, 1)]
    np.testing.assert_allclose(found.xs("mean", level=1)[GAPS][1:].T, expected, rtol=1e-6)
    assert not found.loc["clerk", GAPS].any(axis=None)


def test_doubt_about_a_shared_tail_cancels():
    rng = np.random.default_rng(0)
    sex = np.repeat(["women", "men"], 10_000)
    people = pd.DataFrame({"sex": sex, "pay": rng.lognormal(3.5 + 0.1 * (sex == "men"), 0.6)})
    found = run(**coded(people, edges=[0, 15, 25, 40, 60, 90, np.inf]), by="sex", versus="Women")[
        0
    ].xs("mean", level=1)
    women, men = found.loc["women"], found.loc["men"]
    truth = people.groupby("sex")["pay"].mean()
    apart = np.hypot(*(found["upper"] - found["lower"]))
    assert men["difference_upper"] - men["difference_lower"] < 0.85 * apart
    assert 0 < men["difference_lower"] < truth["men"] - truth["women"] < men["difference_upper"]
    assert men["difference"] == pytest.approx(men["estimate"] - women["estimate"])


def test_each_place_is_compared_with_itself_in_one_year(tmp_path):
    rng = np.random.default_rng(0)
    people = pd.DataFrame(
        {"place": rng.choice(["a", "b"], 400), "pay": rng.lognormal(3.4, 0.5, 400)}
    )
    people["year"] = rng.choice([2010, 2020], 400)
    people.loc[:19, ["place", "year"]] = "c", 2020
    found, notices = run(**coded(people), by="place,year", versus=2010)
    means = found.xs("mean", level=2)
    gaps = means["estimate"].xs(2020, level=1) - means["estimate"].xs(2010, level=1)
    pd.testing.assert_series_equal(
        means["difference"].xs(2020, level=1).sort_index(), gaps, check_names=False
    )
    assert "'c / 2020', whose differences are left empty" in notices

    coded(people)["data"].to_csv(source := tmp_path / "people.csv", index=False)
    given = ["--band", "band", "--edges", "0,15,25,40,60,inf", "--by", "place,year"]
    with collected_notices():
        main(["summarize", str(source), *given, "--versus", "year=2010", "-o", f"{tmp_path}/o.csv"])
    np.testing.assert_allclose(pd.read_csv(tmp_path / "o.csv")[GAPS], found[GAPS])
    one = run(**coded(people), by="place,year", versus="a / 2010")[0].xs("mean", level=2)
    np.testing.assert_allclose(one["difference"], one["estimate"] - one["estimate"]["a", 2010])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"versus": "north"}, "Name them with by="),
        ({"versus": "nrth", "by": "region"}, "Did you mean 'north'"),
        ({"versus": 1, "by": "psu,stratum"}, "as in versus='psu=1'"),
        ({"margin": "w"}, "for a table of counts"),
        ({"replicate_type": "brr"}, "Name the replicate weights"),
        ({"replicates": "rep*", "replicate_type": "brr"}, "no column"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        run(**coded(pd.read_csv(REFERENCE / "survey_data.csv")), **options)
