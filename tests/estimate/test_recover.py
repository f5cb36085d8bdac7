import numpy as np
import pandas as pd
import pytest

from uncoarsen.bands.edges import Bands
from uncoarsen.bands.recovery.estimator import BandRecovery
from uncoarsen.cli.program import main
from uncoarsen.core.checks import UncoarsenWarning
from uncoarsen.core.notices import collected_notices
from uncoarsen.datasets.bundled import load
from uncoarsen.estimate.recover import recover
from uncoarsen.estimate.summarize import summarize
from uncoarsen.tables.columns.bands import read_bands
from uncoarsen.tables.options import FileOptions
from uncoarsen.tables.table import Table

pytestmark = pytest.mark.filterwarnings("ignore::uncoarsen.core.checks.UncoarsenWarning")
BANDS = Bands([0, 20, 30, np.inf])
LABELS = np.array(["under $20", "$20-$30", "$30+"], dtype=object)


@pytest.fixture(scope="module")
def truth():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 1, 300)
    return pd.DataFrame({"x": x, "pay": 10 + 30 * x + rng.normal(size=300)})


@pytest.fixture
def release(truth):
    frame = truth.assign(answer=LABELS[BANDS.assign(truth["pay"])])
    frame.loc[40:, "pay"] = np.nan
    frame.loc[[0, 50, 51], "answer"] = ["Refused", "Don't know", None]
    return frame.set_axis(np.arange(300)[::-1] // 2)


def test_rows_are_kept_marked_and_recovered(release, truth):
    before = release.copy()
    with pytest.warns(UncoarsenWarning, match="start at 0"):
        result = recover(release, "ANSWER", exact="pay", draws=2)
    out = result.frame
    pd.testing.assert_frame_equal(out[list(release)], before)
    assert out["basis"].value_counts().to_dict() == {"band": 258, "exact": 40, "missing band": 2}
    for name in ("estimate", "lower", "upper", "draw_1", "draw_2"):
        np.testing.assert_array_equal(out[name].iloc[:40], truth["pay"][:40])
        banded = (out["basis"] == "band").to_numpy()
        assert (LABELS[BANDS.assign(out[name][banded])] == out["answer"][banded]).all()
    assert np.mean((out["estimate"].to_numpy() - truth["pay"]) ** 2) < 1.5
    assert "'$20-$30'" in result.account


def test_the_result_is_the_estimators(release):
    out = recover(release, "answer", exact="pay", level=0.8, seed=3).frame[40:]
    codes = release["answer"].map(dict(zip(LABELS, range(3), strict=True)))
    X = release[["x"]].assign(band=codes.to_numpy(dtype=float))
    model = BandRecovery(BANDS, random_state=3).fit(X, release["pay"])
    np.testing.assert_allclose(out["estimate"], model.predict(X)[40:])
    np.testing.assert_allclose(out[["lower", "upper"]], model.predict_interval(X, 0.8)[40:])


def test_a_band_of_one_value_gives_that_value():
    frame = pd.DataFrame({"band": ["No income", "$1-$99", "$100-$199"] * 10})
    out = recover(frame, "band").frame
    assert (out.loc[::3, ["estimate", "lower", "upper"]] == 0).all(axis=None)
    assert out.loc[1::3, "estimate"].between(1, 100).all()


def test_exact_values_must_fit_their_bands():
    frame = pd.DataFrame({"band": ["0-10", "10-20"], "value": [10, 15]})
    result = recover(frame, "band", exact="value")
    assert result.frame["estimate"].tolist() == [10, 15]
    assert "on an edge" in result.notices[0]
    with pytest.raises(ValueError, match="'15'.*row 1.*'0-10'"):
        recover(frame.assign(band="0-10"), "band", exact="value")


def codes_of(cells, missing=(), **settings):
    table = Table(pd.DataFrame({"b": cells}), FileOptions(missing=missing))
    with collected_notices() as notices:
        _, codes = read_bands(table, "b", **{"edges": "-inf,0,10,inf", **settings})
    return codes.tolist(), notices


def test_codes_start_where_they_must_and_say_so():
    for cells, first in [([0, 2], "0"), (["1", "03"], "1"), ([1.0, 3.0], "1")]:
        codes, notices = codes_of(cells)
        assert codes == [0, 2]
        assert f"{first} is read as the lowest" in notices[0]
    assert codes_of(["A", "C"])[0] == [0, 2]
    assert codes_of([1, 2], first_code=0)[0] == [1, 2]
    assert codes_of([1, 2], first_code=1)[0] == [0, 1]
    np.testing.assert_array_equal(codes_of([3, 99], missing=("b=99",))[0], [2, np.nan])


@pytest.mark.parametrize(
    ("cells", "settings", "message"),
    [
        ([1, 2], {}, "from 0 or from 1.*first_code="),
        ([1, 3, 99], {}, "'99'.*missing="),
        ([0, 1, 2, 3], {}, "3 bands"),
        ([1, 2], {"edges": None}, "codes.*edges="),
        ([1, 3], {"edges": "0,ten"}, "'ten'"),
        (["0-9", "20-29"], {"edges": None}, "gap.*edges="),
        (["", "NA"], {}, "no bands"),
    ],
)
def test_doubtful_bands_are_errors(cells, settings, message):
    with pytest.raises(ValueError, match=message):
        codes_of(cells, **settings)


def test_a_files_result_lines_up_with_read_csv(release, truth, tmp_path):
    release.to_csv(tmp_path / "in.csv", index=False)
    frame = pd.read_csv(tmp_path / "in.csv")
    frame["estimate"] = recover(tmp_path / "in.csv", "answer", exact="pay").frame["estimate"]
    assert frame["estimate"].notna().all() and frame["estimate"].corr(truth["pay"]) > 0.95


def test_own_bounds_on_the_command_line(truth, tmp_path):
    step = np.where(np.arange(300) % 2, 10, 7)
    top = np.where(step == 10, 30, 35)
    low = np.minimum(truth["pay"] // step * step, top)
    frame = truth[["x"]].assign(low=low, high=(low + step).where(low < top))
    frame.loc[0, ["low", "high"]], frame.loc[1, ["low", "high"]] = truth["pay"][0], np.nan
    frame.to_csv(tmp_path / "in.csv", index=False)
    command = ["recover", str(tmp_path / "in.csv"), "--bounds", "low,high"]
    assert main([*command, "-o", str(tmp_path / "out.csv")]) == 0
    out = pd.read_csv(tmp_path / "out.csv")
    assert out["basis"][:3].tolist() == ["exact", "missing band", "band"]
    assert not ((out["lower"] < out["low"]) | (out["upper"] > out["high"])).any()
    assert np.mean((out["estimate"] - truth["pay"])[out["high"].notna()] ** 2) < 1.5


def test_the_command_does_not_list_every_draw(truth, tmp_path, capsys):
    truth[["x"]].assign(band=LABELS[BANDS.assign(truth["pay"])]).to_csv(path := tmp_path / "in.csv")
    given = ["--band", "band", "--draws", "200", "-o", str(tmp_path / "out.csv")]
    assert main(["recover", str(path), *given]) == 0
    assert "'draw_2' and 198 more." in capsys.readouterr().out


def test_a_codebook_may_overlap(truth):
    book = {"a": (0, 20), "b": (20, 30), "c": (30, 45), "a or b": (0, 30), "x": (None, None)}
    answer = np.array(list("abc"), dtype=object)[BANDS.assign(truth["pay"])]
    answer[(truth["pay"] < 30) & (truth.index % 3 == 0)] = "a or b"
    out = recover(truth[["x"]].assign(answer=answer), "answer", codebook=book).frame
    assert np.mean((out["estimate"] - truth["pay"])[answer == "a or b"] ** 2) < 3


def test_weights_reach_the_model_and_are_no_feature(release):
    frame = release.assign(w=np.where(release["x"] < 0.5, 5.0, 1.0))
    result = recover(frame, "answer", exact="pay", weight="w")
    codes = release["answer"].map(dict(zip(LABELS, range(3), strict=True)))
    X = release[["x"]].assign(band=codes.to_numpy(dtype=float))
    model = BandRecovery(BANDS, random_state=0).fit(X, release["pay"], sample_weight=frame["w"])
    np.testing.assert_allclose(result.frame["estimate"][40:], model.predict(X)[40:])
    with pytest.raises(ValueError, match="another role"):
        recover(frame, "answer", exact="pay", weight="pay")


def test_notices_are_about_the_file(release):
    floor, top = recover(release.drop(columns="pay"), "answer").notices
    assert "start at 0" in floor and "open top band of 'answer'" in top and "upper=" in top
    assert recover(release, "answer", exact="pay", lower=0).notices == []


def test_an_open_lowest_band_starts_at_zero_unless_overruled():
    frame = pd.DataFrame(
        {"savings": np.repeat(["under $5,000", "$5,000-$6,000", "$6,000+"], [225, 10, 65])}
    )
    out = recover(frame, "savings", draws=5).added.drop(columns="basis")
    assert (out >= 0).all(axis=None) and out["estimate"][0] > 0
    assert recover(frame, "savings", lower=-np.inf).frame["lower"][0] < 0


@pytest.mark.parametrize("how", [{"band": "band"}, {"bounds": "low,high"}])
def test_whole_numbers_stay_whole_unless_overruled(how):
    bands = {"band": ["1-2", "3-4", "5-9", "10-19"], "low": [1, 3, 5, 10], "high": [2, 4, 9, 19]}
    frame = pd.DataFrame(bands).loc[np.repeat(range(4), [60, 40, 30, 10])].reset_index(drop=True)
    out = recover(
        frame, **how, exclude=set(bands) - set(",".join(how.values()).split(",")), draws=9
    ).added
    values = out.drop(columns=["basis", "estimate"])
    assert (values % 1 == 0).all(axis=None) and set(values[:60].stack()) == {1, 2}
    assert values.ge(frame["low"], axis=0).all(axis=None) and values.le(frame["high"], axis=0).all(
        axis=None
    )
    assert (recover(frame[["band"]], "band", whole=False, draws=1).added["draw_1"] % 1).all()


@pytest.mark.parametrize("name", ["cps_wages", "cces_votes", "bike"])
def test_the_mean_is_that_of_summarize_if_the_features_say_nothing(name):
    data, rng = load(name), np.random.default_rng(0)
    values = rng.choice(data.frame["age"] if name == "cces_votes" else data.y, 1600)
    bands = Bands([0, *np.quantile(values, [0.3, 0.55, 0.8]).round(), np.inf])
    frame = pd.DataFrame({"band": bands.assign(values), "noise": rng.normal(size=1600)})
    options = {"edges": bands, "first_code": 0, "whole": name != "cps_wages"}
    mean = summarize(frame, "band", **options)["estimate"][0]
    assert recover(frame, "band", **options).frame["estimate"].mean() == pytest.approx(
        mean, rel=0.01
    )


def test_a_band_of_no_income_leaves_the_two_means_alike():
    labels = ["No income", "$1-$249", "$250-$499", "$500-$749", "$750-$999", "$1,000 or more"]
    frame = pd.DataFrame({"band": np.repeat(labels, [300, 140, 200, 170, 100, 90])})
    mean = summarize(frame, "band")["estimate"][0]
    assert recover(frame, "band").frame["estimate"].mean() == pytest.approx(mean, rel=0.01)


def test_a_second_recovery_does_not_learn_from_the_first(release, recwarn):
    first = recover(release, "answer", exact="pay", draws=200).frame
    assert {warning.category for warning in recwarn} == {UncoarsenWarning}
    second = recover(first, "answer", exact="pay", prefix="again_")
    np.testing.assert_array_equal(second.frame["again_estimate"], first["estimate"])
    assert (
        "Learning from 1 feature: 'x'"
        in recover(second.frame, "answer", exact="pay", prefix="z").account
    )


def test_somebody_who_was_not_asked_gets_no_estimate():
    frame = pd.DataFrame({"band": [*LABELS, "Not applicable", "Refused"] * 5})
    out = recover(frame, "band", draws=1).added
    assert out["basis"][3:5].tolist() == ["not eligible", "missing band"]
    assert out.drop(columns="basis").isna().sum(axis=1).tolist() == [0, 0, 0, 4, 0] * 5


def test_a_table_of_counts_is_sent_to_summarize():
    frame = pd.DataFrame({"area": list("aaabbb"), "band": [*LABELS] * 2, "n": [5, 9, 4, 7, 8, 2]})
    with pytest.raises(ValueError, match="summarize.*count"):
        recover(frame, "band")


@pytest.mark.parametrize("kind", ["the rich say less", "upper bounds are lost"])
def test_open_bands_that_depend_on_the_value(kind):
    rng = np.random.default_rng(0)
    x, edges = rng.normal(size=800), np.array([0, 15, 25, 35, 50, 80, np.inf])
    pay = rng.lognormal(3.6 + 0.2 * x, 0.5)
    at = np.searchsorted(edges, pay, side="right")
    low, high = edges[at - 1], np.where(pay < 50, edges[at], np.nan)
    frame = pd.DataFrame({"x": x, "a": np.minimum(low, 35) if "rich" in kind else low, "b": high})
    with pytest.warns(UncoarsenWarning, match="lack a counterpart"):
        out = recover(frame, bounds="a,b").frame
    assert out["estimate"].mean() == pytest.approx(pay.mean(), rel=0.12)
    assert ((out["lower"] <= pay) & (pay <= out["upper"]))[pay >= 50].mean() > 0.85
    assert (out["lower"] >= out["a"]).all() and not (out["upper"] > out["b"]).any()
    with pytest.raises(ValueError, match="No row has an upper bound"):
        recover(frame.assign(b=np.nan), bounds="a,b")
