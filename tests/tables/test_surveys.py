"""One made-up survey, saved as programs and survey tools save it, through the real command."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from uncoarsen.cli import main
from uncoarsen.tables.table import read_table

INPUTS = Path(__file__).with_name("inputs")
USUAL = "--band band --exact pay --lower 0"


def recover(name, folder, options=USUAL):
    out = folder / "out.csv"
    code = main(["recover", str(INPUTS / name), *shlex.split(options), "-o", str(out)])
    return pd.read_csv(out) if code == 0 else None


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return recover("clean.csv", tmp_path_factory.mktemp("clean"))["estimate"]


@pytest.mark.parametrize(
    "name", ["second_header.csv", "r_write_table.txt", "survey.sav", "partly_labelled.dta"]
)
def test_the_same_survey_gives_the_same_estimates(name, clean, tmp_path):
    np.testing.assert_allclose(recover(name, tmp_path)["estimate"], clean)
    assert clean.mean() == pytest.approx(55_000, rel=0.05)


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("repeated_label.dta", ""),
        ("float_codes.csv", "--edges 0,20000,50000,100000,inf --missing band=77"),
    ],
)
def test_rows_with_no_answer_have_a_missing_band(name, more, tmp_path):
    assert (recover(name, tmp_path, f"{USUAL} {more}")["basis"] == "missing band").sum() == 8


def test_a_code_among_exact_values_stops(tmp_path, capsys):
    assert recover("code_among_exact_values.csv", tmp_path) is None
    error = capsys.readouterr().err
    assert "--missing pay=9999998" in error and "--keep pay=9999998" in error


def test_a_code_in_a_feature_is_told(clean, tmp_path, capsys):
    out = recover("code_in_a_feature.csv", tmp_path)
    assert out["estimate"].mean() == pytest.approx(clean.mean(), rel=0.03)
    assert "Notice: 'rent' has -666666666" in capsys.readouterr().err


def test_a_table_of_counts_is_sent_to_summarize(tmp_path, capsys):
    assert recover("table_of_counts.csv", tmp_path, "--band band --lower 0") is None
    assert "summarize with --count households" in capsys.readouterr().err


def test_an_option_given_twice_is_told(tmp_path, capsys):
    recover("clean.csv", tmp_path, "--band band --band nothing")
    assert "--band takes one value, so 'nothing' is used and not 'band'" in capsys.readouterr().err


def test_no_row_is_lost():
    assert len(read_table(INPUTS / "index_and_one_column.csv").numbers("pay")) == 20
    assert len(read_table(INPUTS / "last_row_is_no_total.csv")) == 4
