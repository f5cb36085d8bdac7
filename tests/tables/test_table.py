import numpy as np
import pandas as pd
import pytest

from uncoarsen.tables.options import FileOptions
from uncoarsen.tables.table import Table

NAN = np.nan


def table_of(cells, separator=None, **settings):
    table = Table(pd.DataFrame({"x": cells}), FileOptions(**settings))
    table.separator = separator
    return table


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "1,000", " 7 "], [1234.5, 1000, 7]),
        (["1.234,5", "1.000", "7"], [1234.5, 1000, 7]),
        (["1\u202f234,5", "1\u00a0000"], [1234.5, 1000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["0,125", "1,500"], [0.125, 1.5]),
        (["0.125", "1.500"], [0.125, 1.5]),
        (["1234.567", "1.500"], [1234.567, 1.5]),
        (["$5", "-$6.50", "$-7", "($8)", "$ (9.25)", "USD 3", "4"], [5, -6.5, -7, -8, -9.25, 3, 4]),
        (["12,50 €", "3 EUR", "1.200,- €"], [12.5, 3, 1200]),
        (["Rs. 50", "Rs.60.5"], [50, 60.5]),
        (["50 kr.", "60,5 kr."], [50, 60.5]),
        (
            ["−3", "4-", "+5", "１２", "1E3", "2.5e-1", ".5", "6."],
            [-3, -4, 5, 12, 1e3, 0.25, 0.5, 6],
        ),
        (["45%", "0", "2.5 %"], [45, 0, 2.5]),
        (["45k", "1.5K"], [45000, 1500]),
        (["", "NA", "n/a", ".", "-", "#N/A", "#DIV/0!", "NULL", "None", "Refused"], [NAN] * 10),
        ([1.234, "2,5", None], [1.234, 2.5, NAN]),
        (pd.array([1, None]), [1, NAN]),
        (pd.Categorical([3, None, "4"]), [3, NAN, 4]),
        ([True, False], [1, 0]),
    ],
)
def test_numbers(cells, expected):
    table = table_of(cells)
    np.testing.assert_array_equal(table.numbers("x"), expected)
    assert table.notices == []


@pytest.mark.parametrize("seed", range(10))
def test_printed_numbers_are_read_back(seed):
    rng = np.random.default_rng(seed)
    values = (rng.normal(size=50) * 10.0 ** rng.integers(0, 8, 50)).round(2)
    group, decimal = [",.", ".,", " ,", "'.", " ."][seed % 5]
    marks = str.maketrans(",.", group + decimal)
    cells = [f"{value:,.2f}".translate(marks) + " €" * (seed % 2) for value in values]
    np.testing.assert_array_equal(table_of(cells).numbers("x"), values)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1.500", "20"], r"'1.500' \(column 'x', row 0\).*--decimal"),
        (["1,500", "20"], "--decimal"),
        (["1.5", "2,5"], "different decimal marks"),
        (["1", "about 3"], "'about 3'.*not a number"),
        (["1", "10-20"], "'10-20'.*not a number"),
        (["1", "1,23,4"], "not a number"),
        (["1", "1e999"], "finite"),
        ([1.0, np.inf], "finite"),
        (["$1", "€2"], "different units"),
        (["45%", "0.3"], "different units"),
    ],
)
def test_doubtful_numbers_are_errors(cells, message):
    with pytest.raises(ValueError, match=message):
        table_of(cells).numbers("x")


def test_what_settles_a_decimal_mark():
    assert table_of(["1.500"], decimal=",").numbers("x") == [1500]
    assert table_of(["1.500"], decimal=".").numbers("x") == [1.5]
    beside = Table(pd.DataFrame({"x": ["1.500"], "y": ["2,5"]}))
    for table in (beside, table_of(["1,500"], ","), table_of(["$1,500"])):
        assert table.numbers("x") == [1500]
        assert "--decimal" in table.notices[0]


def test_codes_for_missing_values():
    frame = pd.DataFrame({"age": ["30", "-99", "-99.0", "x"], "change": [-99, 5, -20, 1]})
    table = Table(frame, FileOptions(missing=("AGE=-99", "X")))
    np.testing.assert_array_equal(table.numbers("age"), [30, NAN, NAN, NAN])
    assert table.numbers("change")[0] == -99
    table = table_of([30, 999, 41])
    table.numbers("x")
    assert "--missing x=999" in table.notices[0]


def test_a_mark_matches_however_the_number_is_written():
    for mark in ("77", "77.0"):
        assert list(table_of(["77", "77.0", "77,00", "7.7"], missing=mark).text("x").dropna()) == [
            "7.7"
        ]


def test_none_in_a_feature_is_an_answer():
    assert table_of(["none", "2", "None", "1"]).features()["x"].tolist() == [0, 2, 0, 1]
    assert table_of(["none", "2", "1"], missing="none").features()["x"].isna()[0]


def test_a_group_of_several_columns():
    table = Table(pd.DataFrame({"s": ["Ohio", "Iowa", "Ohio"], "c": ["Adams", "Adams", "Adams"]}))
    assert table.groups("s,c").tolist() == ["Ohio / Adams", "Iowa / Adams", "Ohio / Adams"]


def test_column_names():
    table = Table(pd.DataFrame([range(6)], columns=["Net Pay ", "x", "X", "age", "age", 7]))
    assert [table.column(name) for name in ("net_pay", "X", "7")] == ["Net Pay", "X", "7"]
    assert table.numbers("age (column 5)") == [4]
    assert table.names(["net pay,x", "X"]) == ["Net Pay", "x", "X"]
    with pytest.raises(ValueError, match="Did you mean 'Net Pay'"):
        table.column("net pya")
    with pytest.raises(ValueError, match=r"could mean 'age \(column 4\)'"):
        table.column("age")


def test_binary_labels():
    labels = table_of(["Yes", "no", "YES.", "", "Don't know"]).binary("x")
    np.testing.assert_array_equal(labels, [1, 0, 1, NAN, NAN])
    for cells in ([True, False], [1.0, 0.0], ["1,0", "0"], [1, -1], ["ja", "nein"]):
        assert table_of(cells).binary("x").tolist() == [1, 0]
    table = table_of([10, 2])
    assert table.binary("x").tolist() == [1, 0]
    assert "--positive" in table.notices[0]
    assert table_of(list("abc")).binary("x", "B").tolist() == [0, 1, 0]
    with pytest.raises(ValueError, match="has 3.*--positive"):
        table_of(list("abc")).binary("x")


def test_groups():
    cells = ["007", "7", "Ohio", "Ohio ", "OHIO", "aB3", "Ab3", "1.1", "1.10"]
    assert table_of(cells).groups("x").tolist() == [*cells[:2], *["Ohio"] * 3, *cells[5:]]
    assert table_of(["NA", "ZA", "DE"]).groups("x").tolist() == ["NA", "ZA", "DE"]
    assert table_of([1.0, 12345678901234.0]).groups("x").tolist() == ["1", "12345678901234"]
    with pytest.raises(ValueError, match="no group for 1 row, first in row 1"):
        table_of(["Ohio", "NA"]).groups("x")


@pytest.fixture
def survey():
    rng, n = np.random.default_rng(0), 60
    return pd.DataFrame(
        {
            "RespondentID": rng.permutation(10**6)[:n],
            "counter": np.arange(n),
            "code": [f"K-{i}" for i in range(n)],
            "comment": [f"I have {i} things to say" for i in range(n)],
            "nothing": "",
            "income": rng.permutation(10**5)[:n],
            "zip": ["00501", "10001"] * 30,
            "age": ["old", *rng.integers(18, 90, n - 1).astype(str)],
            "job": ["Cook", "Cook", "cook", "None"] * 15,
            "joined": pd.date_range("2020-01-01", periods=n).strftime("%d/%m/%Y"),
            "paid": rng.normal(size=n),
        },
        index=rng.permutation(n),
    )


def test_features_leave_out_identifiers_and_free_text(survey):
    table, before = Table(survey), survey.copy()
    features = table.features(exclude=["PAID"])
    assert list(features) == ["income", "zip", "age", "job", "joined"]
    assert set(features["zip"]) == {"00501", "10001"}
    assert set(features["job"]) == {"Cook", "None"}
    assert features["age"].isna().tolist() == [True] + [False] * 59
    assert features["joined"].between(2020, 2020.2).all()
    told = " ".join(table.notices)
    for part in ("'counter', 'code' (identifier)", "'comment' (free text)", "'old'", "'cook'"):
        assert part in told
    pd.testing.assert_frame_equal(survey, before)


def test_features_can_be_named(survey):
    features = Table(survey).features(include=["counter,code", "age"], exclude=["age"])
    assert list(features) == ["counter", "code"]


def test_dates_in_doubt_are_not_guessed():
    table = table_of(
        [f"{day:02d}/{month:02d}/2024" for day in range(1, 7) for month in range(1, 7)]
    )
    assert table.features().shape[1] == 0
    assert "day first or month first" in table.notices[0]


@pytest.mark.parametrize("zone", [None, "UTC"])
def test_a_column_of_dates_holds_no_numbers(zone):
    table = Table(pd.DataFrame({"day": pd.date_range("2020-01-01", periods=3, tz=zone)}))
    assert not table.examine("day").mostly_numbers
    assert table.features()["day"].round().tolist() == [2020] * 3
