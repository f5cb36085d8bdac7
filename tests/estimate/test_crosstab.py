"""``uncoarsen crosstab`` on files as election offices write them."""

import numpy as np
import pandas as pd
import pytest

from uncoarsen.cli.program import main
from uncoarsen.groups.margins import EcologicalTable

SIDES = ["--rows", "left,Right", "--columns", "Ann,Bob"]


@pytest.fixture
def returns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    left, right = rng.integers(200, 3000, (2, 30))
    ann = rng.binomial(left, 0.9) + rng.binomial(right, 0.2)
    counts = {"Left": left, "Right": right, "Ann": ann, "Bob": left + right - ann}
    return pd.DataFrame(counts, index=pd.Index([f"Hall {i}" for i in range(30)], name="Place"))


def run(frame, *more, sides=SIDES):
    frame.rename_axis("Place").to_csv("in.csv")
    return main(["crosstab", "in.csv", *sides, "-o", "out.csv", *more])


def test_it_writes_the_estimators_numbers_and_a_picture(returns, tmp_path):
    assert run(returns, "--level", "0.8", "--figure", "out.png") == 0
    model = EcologicalTable().fit(returns[["Left", "Right"]], returns[["Ann", "Bob"]])
    cells = pd.read_csv("out.csv")
    assert list(cells)[:7] == ["row", "column", "estimate", "lower", "upper", "minimum", "maximum"]
    assert cells.iloc[1, :2].tolist() == ["Left", "Bob"]
    expected = [model.table_, *model.interval(0.8), model.minimum_, model.maximum_]
    np.testing.assert_allclose(cells.iloc[:, 2:7].T, np.reshape(expected, (5, 4)))
    people = returns.sum()[cells["row"]].to_numpy()[:, None]
    np.testing.assert_allclose(
        cells[["rate", "rate_lower", "rate_upper"]] * people, cells.iloc[:, 2:5]
    )
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("layout", ["foot", "head", "subtotals", "named"])
def test_nobody_is_counted_twice_or_lost(returns, layout):
    def total(part, name):
        return part.sum().to_frame(name).T

    first, second = returns[:10], returns[10:]
    parts = {
        "foot": [returns, total(returns, "Total")],
        "head": [total(returns, "Whole city"), returns],
        "subtotals": [first, total(first, "North total"), total(second, "Subtotal"), second],
        "named": [returns.rename(index={"Hall 4": "Postal votes, total"})],
    }[layout]
    assert run(pd.concat(parts).map("{:,}".format), "--decimal", ".") == 0
    people = returns[["Ann", "Bob"]].sum(axis=None).sum()
    assert pd.read_csv("out.csv")["estimate"].sum() == pytest.approx(people)


def test_totals_that_disagree(returns, capsys, tmp_path):
    returns.loc["Hall 3", "Bob"] -= 12
    assert run(returns, "--figure", "out.svg") == 2
    assert "'Hall 3' (row 5)" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]
    assert run(returns, "--absent") == 2
    assert "give --electorate rows." in capsys.readouterr().err
    assert run(returns, "--electorate", "rows") == 0
    totals = pd.read_csv("out.csv").groupby("column")["estimate"].sum()
    assert totals["did not vote"] == pytest.approx(12)


def test_support_among_those_on_the_roll_who_voted(returns, capsys):
    rng = np.random.default_rng(1)
    left = rng.multinomial(returns["Left"], [0.45, 0.05, 0.5])
    right = rng.multinomial(returns["Right"], [0.16, 0.64, 0.2])
    returns[["Ann", "Bob"]] = (left + right)[:, :2]
    returns["Roll"] = returns["Left"] + returns["Right"]
    asked = ["--electorate", "Roll", "--report", "support", "--versus", "Right"]
    assert run(returns, *asked, "--figure", "out.svg") == 0
    assert "Less that of Right" in capsys.readouterr().out
    found = pd.read_csv("out.csv")
    assert found["column"].tolist() == ["Ann", "Bob"] * 2
    assert found["difference_lower"][0] < 0.9 - 0.2 < found["difference_upper"][0]
    np.testing.assert_allclose(found["support"], [0.9, 0.1, 0.2, 0.8], atol=0.03)
    np.testing.assert_allclose(found["preferred"], [1, 0, 0, 1], atol=0.01)


def test_each_units_table(returns):
    assert run(returns, "--report", "units") == 0
    found = pd.read_csv("out.csv").pivot_table("estimate", "unit", "column", "sum")
    np.testing.assert_allclose(found.loc[returns.index], returns[["Ann", "Bob"]])


def test_units_without_names_go_by_their_rows_and_count_the_roll(returns, capsys):
    returns.assign(Roll=np.arange(6000, 6030)).to_csv("in.csv", index=False)
    asked = ["--electorate", "Roll", "--report", "units", "-o", "out.csv"]
    assert main(["crosstab", "in.csv", *SIDES, *asked]) == 0
    assert "30 units of 6,000 to 6,029 people" in capsys.readouterr().out
    assert list(pd.read_csv("out.csv")["unit"].unique()) == [f"row {n}" for n in range(2, 32)]


@pytest.mark.parametrize(
    ("sides", "message"),
    [
        (["--rows", "Left,Right,All", "--columns", "Ann,Bob"], "'All' is the sum"),
        (["--rows", "Left,Ann", "--columns", "Ann,Bob"], "--columns name 'Ann'"),
        (["--rows", "Left,Rihgt", "--columns", "Ann,Bob"], "Did you mean 'Right'"),
        ([*SIDES, "--figure", "out.bmp"], "must end in"),
        ([*SIDES, "--level", "90"], "write 0.9"),
        ([*SIDES, "--versus", "Left"], "--versus needs --report support"),
        ([*SIDES, "--report", "support", "--versus", "Lift"], "Did you mean 'Left'"),
        ([*SIDES, "--report", "support", "--absent", "Bobb"], "Did you mean 'Bob'"),
    ],
)
def test_mistakes_are_named(returns, capsys, sides, message):
    assert run(returns.assign(All=returns["Ann"] + returns["Bob"]), sides=sides) == 2
    assert message in capsys.readouterr().err


def test_alike_units_an_empty_option_and_odd_names(returns, capsys):
    alike = returns.assign(Left=500, Right=400, Rest=100, Ann=500, Bob=500, **{"=$x^$": 0})
    assert run(alike, "--rows", "Rest,=$x^$", "--figure", "out.svg") == 0
    assert "too alike" in capsys.readouterr().err
    assert pd.read_csv("out.csv").iloc[-1, :7].tolist() == ["'=$x^$", "Bob", 0, 0, 0, 0, 0]
