"""The limit, the report's next step, and the file to publish."""

import datetime
import json
import shlex

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest

from uncoarsen import __version__
from uncoarsen.audit.bands.audit import audit_bands
from uncoarsen.audit.groups.audit import audit_groups
from uncoarsen.bands.edges import Bands
from uncoarsen.cli import main
from uncoarsen.estimate.classify import classify
from uncoarsen.estimate.recover import recover

pytestmark = pytest.mark.filterwarnings("ignore::uncoarsen.core.checks.UncoarsenWarning")
EDGES = [0, 300, 400, 500, 700, np.inf]


def wages(n, seed=0):
    return pd.DataFrame({"pay": np.random.default_rng(seed).lognormal(6, 0.5, n).round(2)})


def wards(n=600, size=5):
    ward = np.arange(n) // size
    vote = np.random.default_rng(0).choice(["yes", "no"], n)
    return pd.DataFrame({"county": [f"c{w % 3}" for w in ward], "ward": ward, "vote": vote})


def test_the_limit_holds_for_an_outsider_with_no_labels_unless_one_is_named():
    rng = np.random.default_rng(0)
    x = np.sort(rng.normal(size=800)) + rng.normal(0, 0.3, 800)
    frame = pd.DataFrame(
        {"x": x, "ward": np.arange(800) // 100, "vote": x > rng.logistic(0, 0.2, 800)}
    )
    everyone, named = (
        audit_groups(frame, "vote", "ward", max_risk=0.1, repeats=1, exact_rows=size)
        for size in (None, 200)
    )
    assert everyone.headline["risk"] < 0.05 and everyone.tables["curve"]["risk"][0] > 0.3
    assert everyone.proposal.plan is None and everyone.worst["exact_rows"] == 0
    assert f"a risk of {100 * everyone.worst['risk']:.1f} points" in everyone.finding[0]
    assert named.proposal.plan is not None and "that outsider only" in named.to_html()


def test_top_coded_people_get_no_band_of_their_own():
    frame = wages(2000)
    frame.loc[:59, "pay"] = 5000
    audit = audit_bands(frame, "pay", [0, 400, 4000, np.inf], max_risk=0.4, repeats=1)
    assert audit.tables["bands"]["laid_bare"].tolist() == [False, False, True]
    assert audit.release is not None
    codes = audit.proposal.plan.assign(frame["pay"])
    assert len(audit.proposal.plan) > 3 and np.sum(codes == codes[0]) > 60 / 0.8
    assert (audit.tables["proposal_curve"]["risk"] < 0.4).all()


def test_groups_merge_only_inside_their_parent():
    frame = wards()
    audit = audit_groups(
        frame, "vote", "ward", within="county", publish="county", max_risk=0.25, repeats=1
    )
    published = audit.release.frame
    assert 3 < published["ward"].nunique() < 120
    assert (published.groupby("ward")["county"].nunique() == 1).all()
    pools = audit.tables["groups"].assign(county=np.arange(120) % 3).groupby("merge_into")
    assert (pools["county"].nunique() == 1).all()

    frame.loc[:4, ["county", "vote"]] = "isle", "yes"
    stuck = audit_groups(frame, "vote", "ward", within="county", max_risk=0.3, repeats=1)
    assert stuck.release is None and "can protect “isle”" in stuck.to_html()


def test_weights_weigh_the_guesses_and_count_the_people():
    frame = wages(1000).assign(w=lambda f: np.where(f["pay"].between(400, 430), 500, 2))
    audit = audit_bands(
        frame, "pay", [0, 400, 430, np.inf], weight="w", allow="[400, 430)", repeats=1
    )
    bands, totals = audit.tables["bands"], frame.groupby(np.digitize(frame["pay"], [400, 430]))["w"]
    expected = np.average(bands["with_release"], weights=totals.sum())
    assert audit.headline["with_release"] == pytest.approx(expected, abs=0.01) and expected > 0.9
    assert f"your {frame['w'].sum():,} people" in audit.finding[0]
    assert audit.settings["features"] == [] and list(audit.release.frame) == ["pay"]


def test_the_report_says_when_other_columns_give_the_values_away():
    rng = np.random.default_rng(0)
    job = rng.integers(40, size=400)
    pay = rng.lognormal(6, 0.5, 40)[job] * rng.uniform(0.92, 1.08, 400)
    frame = pd.DataFrame({"job": [f"j{j}" for j in job], "x": rng.random(400), "pay": pay})
    told, silent = (
        " ".join(audit_bands(frame, "pay", EDGES, features=[name], repeats=1).finding)
        for name in ("job", "x")
    )
    assert "Even with no release" in told
    assert "Even with no release" not in silent


def test_a_release_of_bands_holds_no_secret_and_can_be_recovered(tmp_path):
    rng = np.random.default_rng(0)
    frame = wages(200).assign(age=rng.integers(20, 30, 200), union=rng.integers(2, size=200))
    frame.loc[7, "pay"] = np.nan
    frame.to_csv(tmp_path / "f.csv", index=False, sep=";", decimal=",")
    edges = [-np.inf, 300.5, 500, 500.001, 700, np.inf]
    audit = audit_bands(tmp_path / "f.csv", "pay", edges, publish=["age"], repeats=1)
    audit.save_release(tmp_path / "out.csv")
    assert set(audit.release.left_out) == {"union"}
    assert "It leaves out “union”. To add some, name them in publish." in audit.to_html()
    result = recover(tmp_path / "out.csv", "pay").frame
    assert list(result)[:2] == ["pay", "age"] and (result["basis"] == "missing band").sum() == 1
    bands = Bands([-np.inf, 300.5, 500, 700, np.inf])
    read = result[result["basis"] != "missing band"].assign(
        pay=lambda f: bands.assign(f["estimate"])
    )
    true = frame.dropna().assign(pay=lambda f: bands.assign(f["pay"]))
    assert sorted(zip(read["age"].astype(int), read["pay"], strict=True)) == sorted(
        zip(true["age"], true["pay"], strict=True)
    )


def test_a_release_of_shares_can_be_classified(tmp_path):
    frame = wards(300).assign(ward=lambda f: f["ward"] // 3, age=np.arange(300) % 47)
    frame.loc[3, "vote"] = None
    audit = audit_groups(frame, "vote", "county,ward", positive="yes", max_risk=0.2, repeats=1)
    audit.save_release(tmp_path / "out.csv")
    result, truth = classify(tmp_path / "out.csv", "county,ward", "vote").frame, frame.dropna()
    parts = {part: name for name in result["county,ward"] for part in name.split(" + ")}
    groups = (truth["county"] + " / " + truth["ward"].astype(str)).map(parts)
    counts = (truth["vote"] == "yes").groupby(groups).sum()
    assert len(counts) == audit.proposal.plan["new_group"].nunique() < 60
    assert result["probability"].groupby(result["county,ward"]).sum().tolist() == pytest.approx(
        counts.tolist(), abs=1e-3
    )


def test_nothing_is_published_if_no_release_meets_the_limit(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    wages(60).to_csv("f.csv", index=False)
    command = "audit bands f.csv --target pay --edges 0,400,inf --repeats 1 -o r.html"
    assert main([*command.split(), "--max-risk", "0.001", "--release", "out.csv"]) == 2
    assert "Nothing was written to out.csv.\nNo release could be shown" in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["f.csv", "r.html", "r.json"]


def test_the_command_in_a_report_runs_and_repeats_the_audit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = wages(1200).assign(x=np.arange(1200) % 7).rename(columns={"pay": "it's pay"})
    frame.iloc[:5, 0] = -1
    frame.to_csv("my file.csv", index=False)
    options = "--edges=-inf,250,300,350,400,500,600,inf --closed right"
    options += " --missing=-1 --exclude x --repeats 1"
    settings = mpl.rcParams.copy()
    assert (
        main(
            [
                "audit",
                "bands",
                "my file.csv",
                "--target",
                "it's pay",
                *options.split(),
                "-o",
                "r.html",
            ]
        )
        == 0
    )
    assert mpl.rcParams.copy() == settings
    first = json.loads((tmp_path / "r.json").read_text())
    more = round(float(f"{first['worst']['risk'] * 1195:.2g}"))
    assert f"about {more} more of your 1,195" in first["finding"][0]
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert f"my file.csv · 1,195 rows · audited on {datetime.date.today().year}" in page
    assert f"uncoarsen {__version__}" in page and len(first["alternatives"]) == 4

    assert main(shlex.split(first["command"])[1:]) == 0
    second = json.loads((tmp_path / "my file_safer.json").read_text())
    assert second["curve"] == first["curve"] and second["proposal"]["met"]
    published = pd.read_csv("my file_release.csv")
    assert published["it's pay"].nunique() == len(second["proposal"]["plan"]["edges"]) - 1


def test_an_outsider_with_no_labels_does_as_well_as_each_groups_majority():
    rng = np.random.default_rng(0)
    ward = np.arange(1200) // 100
    lean = rng.uniform(0.3, 0.7, 12)[ward]
    # The feature follows the wards' shares, and says nothing about the people inside a ward.
    frame = pd.DataFrame({"ward": ward, "x": lean + rng.normal(0, 0.2, 1200)})
    frame["vote"] = rng.random(1200) < lean
    majority = (frame.groupby("ward")["vote"].transform("mean") > 0.5) == frame["vote"]
    audit = audit_groups(frame, "vote", "ward", exact_rows=0, repeats=1)
    assert audit.headline["with_release"] >= majority.mean()


def test_a_small_file_gets_an_alternative_that_plainly_meets_the_limit():
    frame = wages(160)
    coarsest = audit_bands(frame, "pay", EDGES).tables["alternatives"].iloc[-1]
    audit = audit_bands(frame, "pay", EDGES, max_risk=coarsest["high"] + 0.01)
    assert audit.proposal.check["usefulness"] >= coarsest["usefulness"]


def test_the_outsider_guesses_grades_that_it_has_not_met():
    grade = np.random.default_rng(0).integers(60, size=600)
    frame = pd.DataFrame({"grade": [f"G{g}" for g in grade], "pay": 1000 * 1.05**grade})
    audit = audit_bands(frame, "pay", [0, 4000, np.inf], features=["grade"], exact_rows=20)
    # Twenty rows meet under a third of the grades.
    assert audit.headline["without_release"] > 0.7
