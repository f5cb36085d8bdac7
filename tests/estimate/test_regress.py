from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from scipy.special import expit

from uncoarsen import Bands
from uncoarsen.bands.designs import REPLICATE_TYPES
from uncoarsen.bands.pooling import mixture_quantiles, pool
from uncoarsen.cli import main
from uncoarsen.core.notices import collected_notices
from uncoarsen.estimate.regress import regress

pytestmark = pytest.mark.filterwarnings("error")

REFERENCE = Path(__file__).parents[1] / "bands" / "reference"
SURVEY = pd.read_csv(REFERENCE / "survreg_data.csv").join(
    pd.read_csv(REFERENCE / "survey_design.csv")
)
FROZEN = pd.read_csv(REFERENCE / "replicate_results.csv").groupby(["design", "what"])
AGES, PAY = [20, 35, 50, 65, 80], [0, 15_000, 25_000, 40_000, 70_000, np.inf]


def run(data, formula, *args, draws=12, **options):
    with collected_notices() as notices:
        result = regress(data, formula, *args, draws=draws, **options)
    return result.set_index("term"), " ".join(notices)


def labelled(values, edges):
    ends = zip(edges, edges[1:], strict=False)
    labels = [f"{a} to under {b}" if np.isfinite(b) else f"{a} or more" for a, b in ends]
    return np.array(labels)[Bands(edges).assign(values)]


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    # Ages are spread evenly, so that the tests are of the ranks and not of the bands' shapes.
    age, union = rng.uniform(20, 80, 1500), rng.choice(["no", "yes"], 1500)
    pay = np.exp(9.4 + 0.02 * age + 0.2 * (union == "yes") + rng.normal(0, 0.5, 1500))
    return pd.DataFrame({"age": age, "union": union, "pay": pay, "noise": rng.normal(size=1500)})


def in_bands(frame):
    return frame.assign(age=labelled(frame["age"], AGES), pay=labelled(frame["pay"], PAY))


@pytest.mark.parametrize("kind", [*REPLICATE_TYPES, "weights", "clusters"])
@pytest.mark.parametrize("family", ["gaussian", "logit"])
def test_exact_columns_match_the_survey_package(kind, family):
    data, frozen = SURVEY, FROZEN.get_group((kind, family))
    design = {"weights": {}, "clusters": {"cluster": "cluster", "strata": "stratum"}}.get(kind)
    if design is None:
        data = data.join(pd.read_csv(REFERENCE / "replicate_factors.csv.gz"))
        design = {"replicates": f"{kind}_*", "replicate_type": kind}
    outcome = "np.log(value)" if family == "gaussian" else "I(value > 30)"
    found, _ = run(data, f"{outcome} ~ job + age", (), family, "weight", **design)
    np.testing.assert_allclose(found[["estimate", "se"]], frozen[["estimate", "se"]], rtol=1e-6)
    reach = stats.t.ppf(0.975, np.maximum(frozen["freedom"], 1)) * frozen["se"]
    np.testing.assert_allclose(found["upper"] - found["estimate"], reach, rtol=1e-6)
    assert not found["banding"].any()


@pytest.mark.parametrize(
    "formula",
    [
        "value ~ age * job + I(hours**2)",
        "np.log(value) ~ C(job, Treatment(reference='cook')) + C(stratum) + center(age) - 1",
        "I(value / hours) ~ bs(age, df=4) + Q('hours'):I(job == 'nurse') + C(exact, Sum)",
    ],
)
def test_exact_columns_give_what_statsmodels_gives(formula):
    theirs, (ours, notices) = smf.ols(formula, SURVEY).fit(cov_type="HC3"), run(SURVEY, formula)
    assert ours.index.tolist() == theirs.params.index.tolist()
    np.testing.assert_allclose(ours[["estimate", "se"]].T, [theirs.params, theirs.bse], rtol=1e-7)
    assert not notices


@pytest.mark.parametrize(
    ("formula", "bands", "signal"),
    [
        ("np.log(pay) ~ age + union", ["pay", "age"], None),
        ("y ~ age + I(age**2)", ["age"], lambda d: 0.01 * (d["age"] - 45) ** 2),
        ("y ~ age * union", ["age"], lambda d: 0.15 * d["age"] * (d["union"] == "yes")),
        (
            "y ~ age * np.log(pay)",
            ["age", "pay"],
            lambda d: 0.2 * (d["age"] - 45) * np.log(d["pay"] / 3e4),
        ),
    ],
)
def test_transformations_and_interactions_keep_their_effects(people, formula, bands, signal):
    exact = people.assign(y=people["noise"] + signal(people) if signal else 0)
    truth = smf.ols(formula, exact).fit().params
    found, _ = run(in_bands(exact), formula, bands, draws=25)
    assert truth.between(found["lower"], found["upper"]).all()
    # Values drawn without regard to the outcome lose a tenth or more of the last term.
    assert found["estimate"].iloc[-1] == pytest.approx(truth.iloc[-1], rel=0.08)
    assert found["banding"].between(0, 1).all() and found["banding"].iloc[-1] > 0.1


def test_a_logistic_model_takes_a_banded_predictor_or_a_condition_on_a_banded_outcome(people):
    chance = expit(0.12 * (people["age"] - 45))
    owns = np.random.default_rng(1).random(len(people)) < chance
    exact = people.assign(
        owns=np.where(owns, "Yes", "No"), y=1 * owns, rich=1 * (people["pay"] > 3e4)
    )
    for formula, theirs, bands in [
        ("owns ~ age", "y ~ age", "age"),
        ("I(pay > 30000) ~ age", "rich ~ age", "age,pay"),
    ]:
        found = run(in_bands(exact), formula, bands, "logit")[0].loc["age"]
        truth = smf.logit(theirs, exact).fit(disp=False).params["age"]
        assert found["lower"] < truth < found["upper"]
        assert found["estimate"] == pytest.approx(truth, rel=0.12)


def test_weights_undo_oversampling(people):
    kept = (people["pay"] > 40_000) | (people.index % 4 == 0)
    sample = in_bands(people).assign(w=np.where(people["pay"] > 40_000, 1, 4))[kept]
    truth = np.log(people["pay"]).mean()
    weighted, plain = (
        run(sample, "np.log(pay) ~ 1", "pay", weight=w)[0].iloc[0] for w in ("w", None)
    )
    assert weighted["lower"] < truth < weighted["upper"] and truth < plain["lower"]


def test_exact_values_leave_nothing_to_impute(people):
    data = in_bands(people).assign(told=people["pay"])
    found, _ = run(data, "pay ~ union", "pay", exact="told", draws=3)
    pd.testing.assert_frame_equal(found, run(people, "pay ~ union")[0], atol=1e-5)


def test_a_term_that_leans_on_an_open_band_is_named(people):
    data = people.assign(pay=labelled(people["pay"], [0, 15_000, 25_000, 35_000, np.inf]))
    _, notices = run(data, "pay ~ age + noise", "pay", draws=30)
    assert "'age'" in notices and "on the open top band of 'pay'" in notices
    assert "open" not in run(in_bands(people), "noise ~ age", "age")[1]


def test_the_answer_does_not_depend_on_the_unit_and_is_repeatable(people):
    codes = people.assign(pay=Bands(PAY).assign(people["pay"]))
    first, again, thousands = (
        run(codes, "pay ~ age", "pay", edges=np.array(PAY) / unit, draws=4)[0]
        for unit in (1, 1, 10)
    )
    pd.testing.assert_frame_equal(first, again)
    np.testing.assert_allclose(first["estimate"], 10 * thousands["estimate"], rtol=0.02)


def test_missing_rows_are_counted_and_left_out(people):
    data = in_bands(people)
    data.loc[:9, "pay"], data.loc[5:24, "noise"] = "Refused", np.nan
    found, notices = run(data, "np.log(pay) ~ noise", "pay", draws=3)
    assert "25 rows of 1,500" in notices and "10 in 'pay', 20 in 'noise'" in notices
    pd.testing.assert_frame_equal(found, run(data[25:], "np.log(pay) ~ noise", "pay", draws=3)[0])


def test_a_refusal_in_text_is_a_category_but_never_the_reference(people):
    data = people.assign(union=people["union"].mask(people.index < 50, "Don't know"))
    found, _ = run(data, "pay ~ union")
    assert found.index.tolist() == ["Intercept", "union[T.yes]", "union[T.Don't know]"]
    expected = smf.ols("pay ~ union", people[50:]).fit().params
    np.testing.assert_allclose(found["estimate"][:2], expected)


def test_flawed_dates_never_become_a_category_each(people):
    months = pd.Series(pd.date_range("2020-01-01", periods=30, freq="MS"))
    data = people[:30].assign(when=months.dt.strftime("%Y-%m-%d"))
    found, notices = run(data.replace("2020-01-01", "Refused"), "noise ~ when")
    assert "1 in 'when'" in notices
    pd.testing.assert_frame_equal(found, run(data[1:], "noise ~ when")[0])
    with pytest.raises(ValueError, match="include '2020-02-30'"):
        run(data.replace("2020-01-01", "2020-02-30"), "noise ~ when")
    with pytest.raises(ValueError, match="day first or month first"):
        run(data.assign(when=months.dt.strftime("%d/%m/%Y")), "noise ~ when")
    found, _ = run(data.assign(when=["2011-12", "2012-13"] * 15), "noise ~ when")
    assert found.index[-1] == "when[T.2012-13]"


def test_names_may_have_spaces_signs_and_keywords():
    names = {"value": "pay (net)", "hours": "hours worked", "job": "class", "age": "Age.Years"}
    found, _ = run(
        SURVEY.rename(columns=names), "log(`pay (net)`) ~ class + hours worked + age.years"
    )
    assert found.index[-3:].tolist() == ["class[T.nurse]", "hours worked", "age.years"]
    np.testing.assert_allclose(found, run(SURVEY, "np.log(value) ~ job + hours + age")[0])


def test_a_files_text_stays_text():
    text = "1 / 0"
    data = SURVEY.assign(job=SURVEY["job"].replace("nurse", f"z') + {text}"), np=1.0)
    data = data.rename(columns={"hours": f"I({text})"})
    found, _ = run(data, f"np.log(value) ~ job + `I({text})`")
    assert found.index[-2:].tolist() == [f"job[T.z') + {text}]", f"I({text})"]


def test_a_term_that_needs_more_bands_is_left_empty(people):
    data = people.assign(age=labelled(people["age"], [20, 50, 80]))
    found, notices = run(data, "noise ~ age + I(age**2)", "age", draws=3)
    assert found["estimate"].isna().tolist() == [False, False, True]
    assert "needs more bands" in notices


def test_terms_without_an_estimate_are_left_empty_and_named():
    data = SURVEY.assign(months=12 * SURVEY["age"], top=SURVEY["value"] > 60)
    found, notices = run(data, "value ~ age + months + hours")
    assert "Collinear: 'months'" in notices
    assert found["estimate"].isna().tolist() == [False, False, True, False]
    found, notices = run(data, "I(value > 30) ~ top + age", (), "logit")
    assert "Separation: 'top[T.True]'" in notices
    assert found["estimate"].isna().tolist() == [False, True, False]
    inside = data.assign(w=1.0 * (data["cluster"] == 2))
    found, notices = run(inside, "value ~ age", weight="w", cluster="cluster")
    assert "no degrees of freedom" in notices and found["se"].isna().all()


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("noise ~ unoin", {}, "Did you mean 'union'"),
        ("noise + union", {}, "needs one outcome"),
        ("noise ~ (union", {}, "cannot be used"),
        ("noise ~ .", {}, "Name each term"),
        ("noise ~ logg(noise)", {}, "Did you mean 'log"),
        ("pay ~ union", {}, r"add bands=\['pay'\]"),
        ("noise ~ union", {"bands": "pay"}, "but the formula does not"),
        ("noise ~ C(age)", {"bands": "age"}, "leave it out of bands="),
        ("np.log(noise) ~ age", {"bands": "age"}, r"np.log\(noise\) has no finite value"),
        ("pay ~ union", {"bands": "pay", "family": "logit"}, "write a condition"),
        ("pay ~ age", {"bands": "pay,age", "upper": 1e6}, "Say which column"),
        ("pay ~ age", {"bands": "pay", "upper": {"age": 99}}, "names 'age'"),
        ("noise ~ np.log(age)", {}, "Name any column of bands in bands="),
        ("noise ~ I(age^2)", {"bands": "age"}, "Write a power as"),
        ("I(pay > 0) ~ age", {"bands": "pay,age"}, "one value, or one band"),
        ("noise ~ union", {"family": "poisson"}, "family must be one of"),
    ],
)
def test_bad_input_is_named(people, formula, options, message):
    with pytest.raises(ValueError, match=message):
        run(in_bands(people), formula, **options)


def test_the_mixture_is_rubins_interval_for_normal_estimates_and_ignores_one_far_out():
    estimates = stats.norm.ppf((np.arange(200) + 0.5) / 200)[:, None]
    rubin, errors = pool(estimates[:, 0], np.ones(200)), np.ones((200, 1))
    found = mixture_quantiles(estimates, errors, [0.025, 0.975])
    np.testing.assert_allclose(found[:, 0], [rubin.lower, rubin.upper], rtol=0.005)
    estimates[-1] = 1000
    assert mixture_quantiles(estimates, errors, [0.975]).item() < 3
    assert pool(estimates[:, 0], np.ones(200)).upper > 100


def test_the_command_writes_the_functions_table(people, tmp_path, capsys):
    data = in_bands(people).rename(columns={"pay": "yearly pay"})
    data.to_csv(source := tmp_path / "people.csv", index=False)
    formula, out = "np.log(yearly pay) ~ age + union", tmp_path / "out.csv"
    given = ["--formula", formula, "--bands", "yearly pay,age", "--upper", "yearly pay=4e5"]
    with collected_notices():
        assert main(["regress", str(source), *given, "--draws", "4", "-o", str(out)]) == 0
    assert "union[T.yes]" in capsys.readouterr().out
    expected, _ = run(data, formula, ["yearly pay", "age"], upper={"yearly pay": 4e5}, draws=4)
    pd.testing.assert_frame_equal(pd.read_csv(out, index_col="term"), expected)
