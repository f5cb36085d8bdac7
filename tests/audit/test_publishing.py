"""What is written must never let a plain guesser read the secret back."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest

from uncoarsen import audit_bands, audit_groups
from uncoarsen.audit.stops import singling_out
from uncoarsen.cli import main
from uncoarsen.risk.giveaways import giveaways, label_readers, value_readers

pytestmark = pytest.mark.filterwarnings("ignore::uncoarsen.core.checks.UncoarsenWarning")
EDGES = [0, 30_000, 40_000, 50_000, np.inf]
QUICK = {"exact_rows": 0, "repeats": 1}


def people(seed, n=400):
    """Return a file in which age and grade predict pay and illness, and its generator."""
    rng = np.random.default_rng(seed)
    age, grade = rng.integers(21, 65, n), rng.integers(6, size=n)
    pay = np.exp(10 + 0.012 * (age - 21) + 0.12 * grade + rng.normal(0, rng.uniform(0.1, 0.3), n))
    ill = age + 3 * grade + rng.normal(0, rng.uniform(8, 20), n) > 52
    columns = {"age": age, "grade": grade, "site": rng.choice(list("abc"), n), "pay": pay.round()}
    return pd.DataFrame(columns).assign(ward=rng.integers(8, size=n), ill=ill.astype(int)), rng


def spoilt(column, rng, share=0.03):
    return np.where(rng.random(len(column)) < share, rng.permutation(column), column)


def made_from_pay(pay, rng):
    n, k = len(pay), rng.uniform(2, 60)
    hours, bonus = rng.choice([20, 30, 37.5, 40], n), rng.gamma(2, 9000, n).round()
    unit = rng.choice(["week", "month", "year"], n)
    return {
        "copy": {"a": spoilt((pay / k).round(2), rng)},
        "noisy copy": {"a": pay * rng.normal(1, 0.01, n)},
        "inverse": {"a": 1e6 / pay},
        "tax": {"a": 0.2 * pay + 0.2 * np.maximum(pay - 40_000, 0)},
        "rank": {"a": pay.rank()},
        "sum": {"a": spoilt(pay + bonus, rng), "b": bonus},
        "product": {"a": (pay / hours / k).round(2), "b": hours},
        "ratio": {"a": (bonus / pay).round(5), "b": bonus},
        "product and sum": {"a": (pay + bonus) / hours, "b": hours, "c": bonus},
        "units": {"a": pay / pd.Series(unit).map({"week": 52, "month": 12, "year": 1}), "b": unit},
        "partial copy": {"a": (pay / k).where(rng.random(n) < 0.2)},
        "threshold": {"a": spoilt(np.where(pay > pay.quantile(0.7), "x", "y"), rng, 0.01)},
        "other bands": {"a": pay // 7000},
        "threshold with slips": {"a": spoilt(pay > pay.quantile(0.7), rng, 0.08)},
        "bands of some": {"a": (pay // 7000).where(rng.random(n) < 0.5)},
    }


def made_from_illness(ill, rng):
    n = len(ill)
    score, height = (2 * ill - 1) * rng.exponential(4, n) + 30, rng.normal(1.7, 0.1, n)
    part = rng.normal(15, 6, n)
    return {
        "copy": {"a": np.where(spoilt(ill, rng, 0.05), "x", "y")},
        "threshold": {"a": score},
        "dose": {"a": ill * rng.integers(5, 120, n)},
        "finer": {"a": [f"c{code}" for code in 2 * rng.integers(6, size=n) + ill]},
        "sum": {"a": score - part, "b": part},
        "ratio": {"a": score * height**2, "b": height},
        "one word": {"a": np.where(ill * part > 15, "x", rng.choice(list("uvw"), n))},
        "slips": {"a": np.where((ill * part > 15) | (np.arange(n) == ill.argmin()), 1.0, 0.0)},
        "asked of some": {"a": pd.Series(rng.choice(["x", "y"], n)).where((ill > 0) & (part > 15))},
    }


def readers_for(frame, secret):
    if secret == "pay":
        return value_readers(frame["pay"].to_numpy(), 0.05)
    return label_readers(frame["ill"].to_numpy(), frame["ward"].to_numpy())


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("secret", "make"), [("pay", made_from_pay), ("ill", made_from_illness)])
def test_columns_made_from_the_secret_are_named_and_predictors_are_not(secret, make, seed):
    frame, rng = people(seed)
    honest = frame[["age", "grade", "site"]]
    assert not giveaways(honest, readers_for(frame, secret))
    for kind, columns in make(frame[secret], rng).items():
        found = giveaways(honest.assign(**columns), readers_for(frame, secret))
        assert found and all("a" in leak.columns for leak in found), kind


def test_many_narrow_bands_of_a_skewed_secret_are_named():
    pay = np.random.default_rng(0).lognormal(6, 1, 3000)
    assert giveaways(pd.DataFrame({"a": pay // 100}), value_readers(pay, 0.05))


def test_a_rare_label_is_not_drowned():
    frame, rng = people(0, 3000)
    frame["ill"] = (rng.random(3000) < 0.01).astype(int)
    copy = pd.DataFrame({"a": frame["ill"] ^ (rng.random(3000) < 0.005), "age": frame["age"]})
    assert [leak.columns for leak in giveaways(copy, readers_for(frame, "ill"))] == [["a"]]


def test_only_named_columns_are_published_and_the_secret_never():
    frame, rng = people(0)
    frame = frame.assign(**made_from_pay(frame["pay"], rng)["product"], w=1e6 / frame["pay"])
    assert list(audit_bands(frame, "pay", EDGES, weight="w", **QUICK).release.frame) == ["pay"]
    named = audit_bands(frame, "pay", EDGES, publish="age,b", **QUICK)
    assert list(named.release.frame) == ["age", "pay", "b"]
    for names in (["a", "b"], ["w"]):
        audit = audit_bands(frame, "pay", EDGES, weight="w", publish=names, allow=names, **QUICK)
        assert audit.release is None and all(f"“{name}”" in audit.stops[0].why for name in names)


def test_a_column_that_tells_only_beside_the_release_is_stopped():
    frame, _ = people(0)
    edges = [0, 20_000, 40_000, 60_000, np.inf]
    frame["rest"] = frame["pay"] - np.array(edges)[np.digitize(frame["pay"], edges) - 1]
    audit = audit_bands(frame, "pay", edges, publish="rest", allow="rest", **QUICK)
    assert "“rest” and the bands" in audit.stops[0].why
    wards = frame.groupby("ward")["ill"]
    frame["others"] = (wards.transform("sum") - frame["ill"]) / (wards.transform("size") - 1)
    assert audit_groups(frame, "ill", "ward", publish="others", **QUICK).release is None


def test_a_product_of_rounded_columns_is_stopped():
    frame, rng = people(0)
    hours, weeks = rng.choice([20, 30, 40], 400), rng.choice([40, 46, 52], 400)
    rate = frame["pay"] / hours / weeks * rng.uniform(0.95, 1.05, 400)
    columns = pd.DataFrame({"rate": rate, "hours": hours, "weeks": weeks}, dtype=float)
    found = giveaways(columns, readers_for(frame, "pay"))
    assert [(leak.columns[0], leak.tells) for leak in found] == [("rate", "most values")]


@pytest.mark.parametrize(
    "cells", [("Ward", "WARD"), ("x", "x "), ("n/a", ""), ("2024-03-01", "2024-09-01")]
)
def test_a_column_is_judged_as_it_will_be_written(cells):
    frame, _ = people(0)
    frame["note"] = np.take(cells, frame["ill"])
    audit = audit_groups(frame[["ward", "ill", "note"]], "ill", "ward", publish="note", **QUICK)
    assert audit.release is None and audit.stops[0].name == "note"


@pytest.mark.parametrize(
    ("people_in_it", "uneven", "more", "stopped"),
    [(50, False, [], "who code"), (50, True, ["sex"], "who code"), (90, True, [], "who")],
)
def test_people_with_many_rows_are_not_taken_for_kinds(people_in_it, uneven, more, stopped):
    frame, rng = people(0, 600)
    person = np.sort(rng.integers(people_in_it, size=600)) if uneven else np.arange(600) // 12
    frame = frame.assign(sex=rng.integers(2, size=100)[person], old=frame["age"] // 10)
    named = frame[["age"]].assign(who=[f"P{k}" for k in person], code=7.0 * person)
    named["town"] = rng.integers(50, size=600).astype(str)
    stops = singling_out(named, frame[["age", "old", "site", *more]])
    assert [stop.name for stop in stops] == stopped.split()


def test_the_file_is_the_same_whatever_the_order_of_the_rows():
    frame, _ = people(1)
    for audit in (
        lambda rows: audit_bands(rows, "pay", EDGES, publish="age,site", **QUICK),
        lambda rows: audit_groups(rows, "ill", "ward", publish="age,site", **QUICK),
    ):
        first, second = (
            audit(rows).release.frame for rows in (frame, frame.sort_values(["ill", "pay"]))
        )
        assert first.equals(second)
        assert sorted(first["age"]) == sorted(frame["age"])


def test_a_limit_is_not_met_because_the_secret_is_out():
    frame, rng = people(0)
    frame = frame[["ward", "ill"]].assign(ward=np.arange(400) // 5)
    frame["sugar"] = made_from_illness(frame["ill"], rng)["threshold"]["a"]
    options = {"max_risk": 0.05, "repeats": 1}
    withheld = audit_groups(frame, "ill", "ward", **options)
    assert withheld.worst["risk"] > 0.1 and "exceed" in withheld.finding[1]
    known = audit_groups(frame, "ill", "ward", features="sugar", **options)
    assert known.proposal.plan is None and "secret is out" in known.finding[1]


def test_what_a_published_column_adds_is_the_releases_doing():
    frame, rng = people(0)
    frame["pay"] = (20_000 * 1.2 ** frame["grade"] * rng.normal(1, 0.09, 400)).round()
    frame["ill"] = (frame["grade"] + rng.normal(size=400) > 2.5).astype(int)
    options = {"features": "site", "exact_rows": 100, "repeats": 1}
    for audit in (
        lambda **more: audit_bands(frame, "pay", [0, 40_000, np.inf], **options, **more),
        lambda **more: audit_groups(frame, "ill", "ward", **options, **more),
    ):
        plain, more = audit().headline, audit(publish="grade").headline
        assert more["without_release"] == plain["without_release"]
        assert more["risk"] > plain["risk"] + 0.1


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ("bands --target pay --edges 0,40000,200000,210000", ["[200000, 210000]"]),
        ("bands --target pay --edges 0,40000,43000,inf", ["[40000, 43000)"]),
        ("bands --target pay --edges 0,40000,inf --publish age,who,code", ["who", "code"]),
        ("groups --target ill --group ward", ["3"]),
    ],
)
def test_a_stop_is_mended_by_its_command_or_overruled_by_name(
    arguments, names, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    frame, _ = people(0)
    frame = frame.assign(who=[f"P{i // 4}" for i in range(400)], code=13 * (np.arange(400) // 4))
    frame.loc[0, "pay"], frame.loc[frame["ward"] == 3, "ill"] = 205_000, 1
    frame.to_csv("f.csv", index=False)
    kind, *options = arguments.split()
    command = ["audit", kind, "f.csv", *options, "--repeats", "1", "--exact-rows", "0"]
    command += ["-o", "r.html", "--release", "out.csv"]
    allowed = [f"--allow={name}" for name in names]

    assert main(command + allowed[1:]) == 2 and not (tmp_path / "out.csv").exists()
    report = json.loads((tmp_path / "r.json").read_text())
    assert [stop["name"] for stop in report["stops"]] == names[:1]
    assert report["command"] in capsys.readouterr().err
    assert main(shlex.split(report["command"])[1:]) == 0
    assert len(pd.read_csv("f_release.csv")) == 400
    assert main(command + allowed) == 0


@pytest.mark.parametrize("limit", [[], ["--max-risk", "0.005"]])
@pytest.mark.parametrize(
    "plan",
    ["bands --target pay --edges 0,25000,30000,40000,inf", "groups --target ill --group age"],
)
def test_the_suggested_command_writes_its_file(plan, limit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    people(2, 200)[0].to_csv("f.csv", index=False)
    kind, *options = plan.split()
    assert main(["audit", kind, "f.csv", *options, *limit, "--repeats", "2", "-o", "r.html"]) == 0
    command = json.loads((tmp_path / "r.json").read_text())["command"]
    assert not {"--exact-rows", "--exclude", "--features"} & set(command.split())
    assert main(shlex.split(command)[1:]) == 0 and (tmp_path / "f_release.csv").exists()
