"""Statistical packages' files and workbooks come out as they went in."""

import datetime
import io
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from uncoarsen.tables.columns.bands import read_banded
from uncoarsen.tables.files.writing import Extended
from uncoarsen.tables.table import read_table

pytestmark = pytest.mark.filterwarnings("ignore::uncoarsen.UncoarsenWarning")
BANDS = ["under 10", "10 or more", "Refused", "Not eligible", "Lost in the post"]
PAY = ["5.5", "20", "Refused", "Not eligible", "30"]


def saved(table, path):
    Extended(table, pd.DataFrame({"new value": np.arange(len(table)) / 2}), None, "", []).save(path)
    return read_table(path)


def texts(table, name):
    return pd.read_csv(saved(table, table.path.with_name("shown.csv")).path, dtype=str)[
        name
    ].tolist()


@pytest.fixture(params=["sav", "dta"])
def survey(request, tmp_path):
    path = tmp_path / f"in.{request.param}"
    codes = [97, 98, 99] if request.param == "sav" else list("abc")
    frame = pd.DataFrame(
        {"band": [1, 2, *codes], "pay": [5.5, 20.0, *codes[:2], 30.0], "town": list("vwxyz")}
    )
    labels = {"band": dict(zip(frame["band"], BANDS, strict=True))}
    labels["pay"] = dict(zip(codes, BANDS[2:4], strict=False))
    settings = {"variable_value_labels": labels, "column_labels": {"pay": "Pay last week"}}
    if request.param == "sav":
        ranges = {"band": [{"lo": 97, "hi": 99}], "pay": [97, 98]}
        pyreadstat.write_sav(frame, path, missing_ranges=ranges, **settings)
    else:
        letters = {"band": codes, "pay": codes[:2]}
        pyreadstat.write_dta(frame, path, missing_user_values=letters, **settings)
    return read_table(path)


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_reasons_for_missing_values_stay_and_stay_missing(survey, ending, tmp_path):
    again = saved(survey, tmp_path / f"out.{ending}")
    for table in (survey, again):
        assert (texts(table, "band"), texts(table, "pay")) == (BANDS, PAY)
        np.testing.assert_array_equal(table.numbers("pay"), [5.5, 20, np.nan, np.nan, 30])
        banded = read_banded(table, "band")
        assert banded.missing.tolist() == [False, False, True, True, True]
        assert banded.ineligible.tolist() == [False, False, False, True, False]
    assert again.numbers("new_value").tolist() == [0, 0.5, 1, 1.5, 2]
    frame, meta = getattr(pyreadstat, f"read_{ending}")(again.path)
    assert frame["band"][:2].tolist() == [1, 2] and frame["band"][2:].isna().all()
    assert meta.column_names_to_labels["pay"] == "Pay last week"


def test_a_date_out_of_range_and_thirty_hours(tmp_path):
    days = pd.DataFrame({"day": [366.0, 99999999]})
    pyreadstat.write_dta(days, tmp_path / "a.dta", variable_format={"day": "%td"})
    hours = pd.DataFrame({"time": [30 * 3600.0, 90.5], "day": [datetime.date(2020, 2, 29), None]})
    pyreadstat.write_sav(hours, tmp_path / "b.sav", variable_format={"time": "TIME8"})
    for ending in ("dta", "sav"):
        table = saved(read_table(tmp_path / "a.dta"), tmp_path / f"c.{ending}")
        assert texts(table, "day") == ["1961-01-01", "99999999"]
        table = saved(read_table(tmp_path / "b.sav"), tmp_path / f"d.{ending}")
        assert texts(table, "time") == ["30:00:00", "00:01:30.5"]
        assert texts(table, "day")[0] == "2020-02-29"


@pytest.mark.parametrize("kind", ["por", "xport"])
def test_portable_files(kind, tmp_path):
    frame = pd.DataFrame({"BAND": ["0-9", "10+"], "AGE": [31.5, 40]})
    getattr(pyreadstat, f"write_{kind}")(frame, tmp_path / "data")
    assert read_table(tmp_path / "data").cells.to_dict("list") == frame.to_dict("list")


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_a_text_file_keeps_its_cells_under_legal_names(ending, tmp_path):
    (tmp_path / "in.csv").write_text("zip,Net pay,net_pay,in,2020\n007,1.5,é,=A1,\n010,2,b,c,4\n")
    table = saved(read_table(tmp_path / "in.csv"), tmp_path / f"out.{ending}")
    assert table.columns == ["zip", "Net_pay", "net_pay_2", "v_in", "v_2020", "new_value"]
    assert table.cells.iloc[0, :4].tolist() == ["007", 1.5, "é", "=A1"]


def test_a_workbooks_errors_are_written_back(tmp_path):
    book = openpyxl.Workbook()
    for row in [["x", "y"], [1, "#REF!"], [2, 5], [3, "#DIV/0!"]]:
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    table = read_table(tmp_path / "in.xlsx")
    np.testing.assert_array_equal(table.numbers("y"), [np.nan, 5, np.nan])
    assert saved(table, tmp_path / "out.xlsx").original("y").tolist() == ["#REF!", 5, "#DIV/0!"]


def test_errors_in_open_document(tmp_path):
    source = zipfile.ZipFile(Path(__file__).with_name("inputs") / "towns.ods")
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    error = (
        '<table:table-cell office:value-type="string" office:string-value="" '
        'calcext:value-type="error"><text:p>#REF!</text:p></table:table-cell>'
    )
    rows = [text.format("x") + text.format("y"), text.format("1") + error, text.format("2") * 2]
    rows = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    before, _, rest = source.read("content.xml").decode().partition("<table:table-row")
    content = before + rows + rest.rpartition("</table:table-row>")[2]
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for part in source.namelist():
            archive.writestr(part, content if part == "content.xml" else source.read(part))
    (tmp_path / "in.ods").write_bytes(buffer.getvalue())
    assert read_table(tmp_path / "in.ods").original("y").tolist() == ["#REF!", "2"]
