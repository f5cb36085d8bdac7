import json
import re

import numpy as np
import pandas as pd
import pytest

from uncoarsen.audit.bands.audit import audit_bands
from uncoarsen.audit.groups.audit import audit_groups
from uncoarsen.cli import main
from uncoarsen.core.checks import UncoarsenWarning

EDGES = [0, 300, 400, 500, 700, np.inf]
HOSTILE = "</script><img src=x onerror=alert(1)>$x_$"


def staff(n=400, noise=0.4, seed=0):
    rng = np.random.default_rng(seed)
    skill = rng.normal(size=n)
    return pd.DataFrame(
        {"skill": skill, "pay": np.exp(6 + 0.4 * skill + noise * rng.normal(size=n))}
    )


def ballots(n=600, size=3, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({"ward": np.arange(n) // size, "vote": rng.integers(2, size=n)})


def test_what_the_features_predict_is_not_blamed_on_the_release():
    told, blind = (
        audit_bands(staff(noise=0.06), "pay", EDGES, repeats=1, exclude=hidden).headline
        for hidden in (None, "skill")
    )
    assert told["with_release"] > blind["with_release"] and told["high"] < blind["risk"]


def test_proposed_edges_meet_the_limit_on_fresh_data_and_beat_equal_counts():
    audit = audit_bands(staff(6000)[["pay"]], "pay", EDGES, max_risk="12%", repeats=2)
    assert audit.headline["low"] > 0.12 > audit.proposal.check["risk"]
    fresh = staff(6000, seed=1)[["pay"]]
    again = audit_bands(fresh, "pay", audit.proposal.plan, repeats=2).headline
    halves = audit_bands(fresh, "pay", [0, fresh["pay"].median(), np.inf], repeats=1).headline
    assert 0.06 < again["risk"] < 0.13
    assert again["usefulness"] > halves["usefulness"] + 0.1


def test_proposed_groups_meet_the_limit():
    frame = ballots(3000)
    audit = audit_groups(frame, "vote", "ward", max_risk=0.1, exact_rows=0, repeats=1)
    plan = audit.proposal.plan.set_index("group")["new_group"]
    shares = frame.groupby(frame["ward"].astype(str).map(plan))["vote"].transform("mean")
    blind = max(frame["vote"].mean(), 1 - frame["vote"].mean())
    assert audit.headline["risk"] > 0.2
    assert 0.03 < np.maximum(shares, 1 - shares).mean() - blind < 0.1
    assert plan.index[:11].tolist() == [str(ward) for ward in range(11)]


def test_a_limit_does_not_rest_on_the_outsider_knowing_how_groups_lean():
    ward = np.arange(800) // 100
    vote = np.random.default_rng(0).random(800) < np.where(ward % 2, 0.9, 0.1)
    frame = pd.DataFrame({"ward": ward, "vote": vote})
    audit = audit_groups(frame, "vote", "ward", max_risk=0.2, exact_rows=200, repeats=2)
    assert abs(audit.headline["risk"]) < 0.02
    assert audit.headline["risk_beyond_features"] == pytest.approx(0.4, abs=0.05)
    assert audit.worst["risk"] == audit.headline["risk_beyond_features"]
    assert audit.proposal.plan["new_group"].nunique() == 4


def test_an_impossible_limit_gets_no_proposal():
    for audit in (
        audit_bands(staff(60)[["pay"]], "pay", EDGES, max_risk=0.001, repeats=1),
        audit_groups(ballots(60), "vote", "ward", max_risk=0.001, repeats=1),
    ):
        assert audit.to_dict()["proposal"]["met"] is False
        assert "No others could be shown to meet it" in audit.finding[1]


def test_a_value_outside_the_edges_is_cited_by_its_row_in_the_file(tmp_path):
    pay = ["", *map(str, range(1, 30)), "-7", "500"]
    pd.DataFrame({"site": "a", "pay": pay}).to_csv(tmp_path / "f.csv", index=False)
    with pytest.raises(ValueError, match=r"'-7' \(column 'pay', row 32\).*2 rows in all"):
        audit_bands(tmp_path / "f.csv", "pay", [0, 10, 100])


@pytest.mark.parametrize("kind", ["bands", "groups"])
def test_a_coarser_release_is_proposed_only_if_the_plan_may_exceed_the_limit(kind):
    mixed = pd.DataFrame({"ward": np.arange(600) // 6})
    mixed["vote"] = np.arange(600) % 6 < 2 + 2 * (mixed["ward"] % 2)

    def run(max_risk=None):
        options = {"max_risk": max_risk, "exact_rows": 0, "repeats": 1}
        if kind == "bands":
            return audit_bands(staff(600)[["pay"]], "pay", EDGES, **options)
        return audit_groups(mixed, "vote", "ward", **options)

    planned = run().headline
    safe, doubtful = run(planned["high"] + 0.001), run(planned["risk"] + 0.001)
    assert safe.finding[1].startswith(f"The planned {kind} meet")
    assert doubtful.finding[1].startswith(f"The planned {kind} may exceed")
    if kind == "bands":
        assert safe.proposal.check["usefulness"] >= planned["usefulness"]
    else:
        assert safe.proposal.plan["new_group"].is_unique
        assert not doubtful.proposal.plan["new_group"].is_unique
    assert safe.to_dict()["proposal"]["met"] and "meet the limit" in safe.to_html()


def test_outright_disclosure_is_counted_without_giving_labels_away():
    frame = ballots(300, size=4)
    audit = audit_groups(frame, "vote", "ward", repeats=1)
    unanimous = frame.groupby("ward")["vote"].nunique() == 1
    groups = audit.tables["groups"]
    assert groups["disclosed"].tolist() == unanimous.tolist()
    assert audit.headline["disclosed"] == pytest.approx(unanimous.mean())
    assert groups["without_release"].isna().all()
    assert (groups.loc[groups["disclosed"], "with_release"].dropna() == 1).all()


def test_a_copy_of_the_release_is_not_given_to_both_guessers():
    frame = staff(100)[["pay"]].assign(
        grade=lambda f: pd.cut(f["pay"], EDGES, labels=list("abcde"))
    )
    with pytest.warns(UncoarsenWarning, match="not given “grade”"):
        assert audit_bands(frame, "pay", EDGES, repeats=1).settings["features"] == []
    votes = ballots(120, size=6)
    votes["result"] = (100 * votes.groupby("ward")["vote"].transform("mean")).round()
    with pytest.warns(UncoarsenWarning, match="not given “result”"):
        assert audit_groups(votes, "vote", "ward", repeats=1).settings["features"] == []


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("values", "edges"),
    [
        (np.linspace(-5, 5, 40), [-5, 0, 5]),
        (np.r_[np.zeros(36), 1e9, 2e9, 3e9, 4e12], [0, 1, 1e6, np.inf]),
        (np.arange(40) % 5 + 1, [1, 2, 3, 5]),
        (np.geomspace(1e-9, 1e-7, 40), [-np.inf, -1, 0, 2e-8, 1, 1e15]),
        (np.r_[np.full(39, 7.0), 8], [-np.inf, np.inf]),
        (1e9 + np.arange(40), [0, 1e9 + 20, 1e9 + 20.001, np.inf]),
    ],
)
def test_awkward_columns_give_finite_figures(values, edges):
    frame = pd.DataFrame({"x": np.sin(np.arange(40)), "same": 1, "y": values})
    audit = audit_bands(frame.set_axis([9] * 40), "y", edges, features=["x", "same"], repeats=1)
    assert np.isfinite(audit.tables["curve"].to_numpy()).all()
    assert audit.tables["bands"]["rows"].sum() == 40


@pytest.mark.filterwarnings("ignore::uncoarsen.core.checks.UncoarsenWarning")
def test_a_report_is_self_contained_escaped_and_free_of_individuals(tmp_path):
    frame = staff(120).round(4).astype({"skill": object}).rename(columns={"pay": HOSTILE})
    frame = frame.assign(name=[f"Person{i}" for i in range(120)], team=[HOSTILE, "b"] * 60)
    frame.loc[3, "skill"] = "off sick"
    frame.loc[0, HOSTILE] = np.nan
    page, figures = audit_bands(frame, HOSTILE, EDGES, max_risk=0.4, repeats=1).save(
        tmp_path / "r.html"
    )
    html = page.read_text(encoding="utf-8")
    assert "<img src=x" not in html and html.count("</script>") == 1
    assert set(re.findall(r'(?:src|href)="(\w+)', html)) == {"data"}
    assert "no guarantee" in html and "1 row with no value" in html
    embedded = re.search(r'id="figures">(.*)</script>', html)[1]
    assert json.loads(embedded) == json.loads(figures.read_text(), parse_constant=pytest.fail)
    secrets = ["Person", "off sick", *frame[HOSTILE].dropna().astype(str)]
    assert not [secret for secret in secrets if secret in re.sub(r'"data:[^"]*"', "", html)]

    rows = audit_bands(frame, HOSTILE, EDGES, show_rows=3, repeats=1).tables["rows"]
    assert rows["value"].tolist() == frame[HOSTILE].iloc[rows["row"] - 1].tolist()
    assert len(rows) == 3


def test_the_commands_agree_with_the_library(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    frame = ballots(90).assign(pay=staff(90)["pay"].round(2))
    frame.to_csv("f.csv", sep=";", decimal=",", index=False)
    shared = ["f.csv", "--repeats", "1", "--show-rows", "2", "-o", "r.html"]
    for command, audit in (
        (
            "bands --target PAY --edges -inf,400,inf",
            audit_bands(frame, "pay", "-inf,400,inf", repeats=1),
        ),
        ("groups --target vote --group ward", audit_groups(frame, "vote", "ward", repeats=1)),
    ):
        assert main(["audit", *command.split(), *shared]) == 0
        figures = json.loads((tmp_path / "r.json").read_text())
        assert figures["risk"] == pytest.approx(audit.headline["risk"])
        assert len(figures["rows"]) == 2
        assert "Wrote r.html and r.json" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bands --target pya --edges 0,inf", "Did you mean 'pay'"),
        ("bands --target pay --edges 0,500,400", "400 follows 500"),
        ("bands --target pay --edges 0,100", "(column 'pay', row 2) lies outside the edges"),
        ("bands --target pay --edges 0,lots", "'lots'"),
        ("bands --target pay --edges 0,inf --tolerance 5", "write 0.05"),
        ("bands --target pay --edges 0,inf --max-risk low", "'low'"),
        ("bands --target pay --edges 0,inf --exact-rows 31", "at most 30"),
        ("bands --target site --edges 0,inf", "same in every row"),
        ("bands --target pay --edges 0,inf -o f.csv", "must end in .html"),
        ("bands --target pay --edges 0,inf -o link.html", "is the audited file"),
        ("bands --target pay --edges 0,inf -o nowhere/r.html", "does not exist"),
        ("bands --target pay --edges 0,inf -o base.html", "not an earlier audit's"),
        ("bands --target pay --edges 0,inf -o kept.html", "kept.html is read-only"),
        ("bands --target pay --edges 0,inf --release kept.csv", "kept.csv is read-only"),
        ("bands --target pay --edges 0,inf --publish sight", "Did you mean 'site'"),
        ("bands --target pay --edges 0,inf --release f.csv", "is an input"),
        ("bands --target pay --edges 0,inf --release out.doc", "must end in .csv"),
        ("bands --target pay --edges 0,inf --weight pay", "both the target and the weight"),
        ("groups --target vote --group ward --within vote", "cannot be the target"),
        ("groups --target vote --group ward --within pay", "add 'pay' to --group"),
        ("groups --target pay --group ward", "should hold two values"),
        ("groups --target vote --group site", "'site' makes 1"),
        ("groups --target vote --group vote", "both the target and the group"),
    ],
)
def test_mistakes_get_one_line_and_write_nothing(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    ballots(60).assign(pay=staff(60)["pay"], site=1).to_csv("f.csv", index=False)
    (tmp_path / "link.json").hardlink_to("f.csv")
    (tmp_path / "base.json").write_text('{"risk": 1}')
    for name in ("kept.html", "kept.csv"):
        (tmp_path / name).touch(0o444)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    kind, *options = arguments.split()
    options += [] if "-o" in options else ["-o", "r.html"]
    assert main(["audit", kind, "f.csv", *options]) == 2
    error = capsys.readouterr().err
    assert message in error and len(error.splitlines()) == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
