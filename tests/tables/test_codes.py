"""Codes for "no answer" are found among real values of many shapes, and top codes are not."""

import numpy as np
import pandas as pd
import pytest

from uncoarsen.tables.columns.codes import find_codes
from uncoarsen.tables.options import FileOptions
from uncoarsen.tables.table import Table

DRAWS = {
    "pay": lambda rng, n: rng.lognormal(10.5, 0.6, n).round(-1),
    "pay with zeros": lambda rng, n: rng.lognormal(10, 0.8, n).round(-3) * (rng.random(n) < 0.8),
    "profit": lambda rng, n: rng.normal(2000, 5000, n).round(),
    "age": lambda rng, n: rng.integers(18, 91, n),
    "hours": lambda rng, n: rng.normal(35, 10, n).clip(0, 70).round(),
    "children": lambda rng, n: rng.poisson(1.5, n),
    "scale": lambda rng, n: rng.integers(1, 6, n),
    "scale round zero": lambda rng, n: rng.integers(-3, 4, n),
    "temperature": lambda rng, n: rng.normal(10, 6, n).round(),
    "price": lambda rng, n: rng.choice([9.99, 19.99, 29.99, 99.99], n),
    "sign": lambda rng, n: rng.choice([-1, 1], n),
    "score": lambda rng, n: rng.normal(size=n),
}


@pytest.mark.parametrize("share", [0.01, 0.1, 0.8])
@pytest.mark.parametrize(
    ("kind", "codes"),
    [
        ("pay", [9999998]),
        ("pay", [9999998, 9999999]),
        ("pay", [-666666666]),
        ("pay", [99999999.99]),
        ("pay", [10**9]),
        ("pay", [997]),
        ("pay", [-1]),
        ("pay with zeros", [-9, -8, -1]),
        ("profit", [-999999]),
        ("age", [997, 998, 999]),
        ("age", [-9, 999]),
        ("hours", [-99]),
        ("hours", [999.9]),
        ("children", [-9]),
        ("children", [77, 88, 99]),
        ("scale", [98, 99]),
        ("score", [-99]),
    ],
)
def test_codes_are_found_however_many_rows_have_them(kind, codes, share):
    for seed in range(5):
        real = DRAWS[kind](np.random.default_rng(seed), 200)
        values = np.append(real, np.repeat(codes, round(200 * share / (1 - share))))
        assert find_codes(values)[0] == codes


@pytest.mark.parametrize("n", [50, 500, 5000])
@pytest.mark.parametrize("kind", DRAWS)
def test_real_values_are_no_codes(kind, n):
    for seed in range(20):
        assert find_codes(DRAWS[kind](np.random.default_rng(seed), n))[0] == []


@pytest.mark.parametrize(
    ("kind", "cap"), [("pay", 99999), ("pay with zeros", 99999), ("pay", 150000), ("children", 7)]
)
def test_a_top_code_is_no_code(kind, cap):
    for seed in range(20):
        values = np.minimum(DRAWS[kind](np.random.default_rng(seed), 1000), cap)
        assert find_codes(values) == ([], [])


def test_a_code_among_labels_does_not_count_as_negative():
    with pytest.raises(ValueError, match="--missing y=-9"):
        Table(pd.DataFrame({"y": [0, 1, -9] * 10})).binary("y", "1")


def test_a_named_column_stops_and_a_feature_goes_missing():
    frame = pd.DataFrame({"pay": [*range(100, 400, 10), 9999998, 9999998]})
    with pytest.raises(ValueError, match="2 rows.*--missing pay=9999998.*--keep pay=9999998"):
        Table(frame).numbers("pay")
    assert np.isnan(Table(frame, FileOptions(missing=("pay=9999998",))).numbers("pay")[-1])
    assert Table(frame, FileOptions(keep=("pay=9999998",))).numbers("pay")[-1] == 9999998

    table = Table(frame)
    assert table.features()["pay"].isna().sum() == 2
    assert "--keep" in table.notices[0]
    assert Table(frame, FileOptions(keep=("9999998",))).features()["pay"].notna().all()
