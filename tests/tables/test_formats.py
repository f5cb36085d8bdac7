"""One table, saved in many ways, reads as the same table."""

import csv
import gzip
import io
import re
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from uncoarsen.tables import options
from uncoarsen.tables.options import FileOptions
from uncoarsen.tables.table import read_table


def clean(n=8):
    return pd.DataFrame(
        {
            "id": [f"{i:04d}" for i in range(n)],
            "town": (["Zürich", "Köln", "Paris, TX", 'The "Hub"'] * n)[:n],
            "pay": 1234.5 + 10.25 * np.arange(n),
            "age": 20.0 + np.arange(n) % 5,
        }
    )


def assert_clean(table, n=8):
    expected = clean(n)
    assert [name.lower() for name in table.columns] == list(expected)
    for name in ("id", "town"):
        assert list(table.text(name)) == list(expected[name])
    for name in ("pay", "age"):
        np.testing.assert_array_equal(table.numbers(name), expected[name])


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv", **settings):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, FileOptions(**settings))

    return save


def text(n, **settings):
    return clean(n).to_csv(index=False, **{"lineterminator": "\n", **settings})


def below_header(n, line):
    return text(n).replace("\n", f"\n{line}\n", 1)


WAYS = {
    "plain": text,
    "semicolons and decimal commas": lambda n: text(n, sep=";", decimal=","),
    "tabs": lambda n: text(n, sep="\t"),
    "bars": lambda n: text(n, sep="|"),
    "spaces": lambda n: text(n, sep=" ", quoting=csv.QUOTE_NONNUMERIC),
    "all quoted": lambda n: text(n, quoting=csv.QUOTE_ALL),
    "a space after each comma": lambda n: text(n, sep="|").replace("|", ", "),
    "windows": lambda n: text(n, lineterminator="\r\n").encode("cp1252"),
    "carriage returns": lambda n: text(n, lineterminator="\r"),
    "byte-order mark": lambda n: text(n).encode("utf-8-sig"),
    "utf-16": lambda n: text(n, sep="\t").encode("utf-16"),
    "utf-32": lambda n: text(n).encode("utf-32"),
    "gzip": lambda n: gzip.compress(text(n).encode()),
    "declared separator": lambda n: "sep=;\n" + text(n, sep=";"),
    "code fence": lambda n: f"```csv\n{text(n)}```\n",
    "titles": lambda n: "Pay survey, 2024\nExported: today\n\n" + text(n),
    "a title with commas": lambda n: "Pay, hours, towns, ages\n\n" + text(n),
    "padded titles": lambda n: "Pay survey,,,\nYear,2024,,\n,,,\n" + text(n),
    "groups of columns": lambda n: "Who,Who,Facts,Facts\n" + text(n),
    "units": lambda n: below_header(n, ",,EUR,years"),
    "dashes for units": lambda n: below_header(n, ",,-,-"),
    "empty rows": lambda n: below_header(n, "\n,,,\n  ") + ",,,\n\n",
    "total and source": lambda n: text(n) + "Total,,99999,\n\nSource: the payroll office\n",
    "trailing separators": lambda n: text(n).replace("\n", ",\n"),
    "capitals": lambda n: text(n).replace("id,town,pay,age", "ID , Town,PAY,Age"),
    "header repeated": lambda n: text(n).replace("\n0004", "\nid,town,pay,age\n0004"),
}


@pytest.mark.parametrize("n", [8, 250])  # long regular files take a faster path
@pytest.mark.parametrize("way", WAYS)
def test_text_files(saved, way, n):
    content = WAYS[way](n)
    if way == "a space after each comma":
        content = content.replace("Paris, TX", '"Paris, TX"')
    assert_clean(saved(content), n)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "dta"])
def test_typed_files_by_their_content(tmp_path, suffix):
    path = tmp_path / f"data.{suffix}"
    if suffix == "dta":
        clean().to_stata(path, write_index=False, version=118)
    else:
        getattr(clean(), f"to_{suffix.replace('xlsx', 'excel')}")(path, index=False)
    assert_clean(read_table(path.rename(tmp_path / "misnamed.csv")))


def test_stata_labels_and_single_precision(tmp_path):
    frame = pd.DataFrame({"band": pd.Categorical(["0-9", "10+"]), "share": np.float32([0.45, 0.1])})
    frame.to_stata(tmp_path / "old.dta", write_index=False)
    table = read_table(tmp_path / "old.dta")
    assert list(table.text("band")) == ["0-9", "10+"]
    assert table.numbers("share").tolist() == [0.45, 0.1]


def test_parquet_keeps_long_identifiers_and_a_named_index(tmp_path):
    frame = pd.DataFrame({"key": pd.array([2**60 + 1, None]), "x": [1, 2]}, index=["a", "b"])
    frame.rename_axis("who").to_parquet(tmp_path / "a.parquet")
    table = read_table(tmp_path / "a.parquet")
    assert table.groups("key", allow_missing=True).tolist() == [str(2**60 + 1), None]
    assert table.groups("who").tolist() == ["a", "b"]


def workbook(edit=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book.active)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def test_the_sheet_with_the_table_is_read(saved):
    rows = [["Pay"], [], [None, *clean()], *([None, *row] for row in clean().to_numpy().tolist())]
    assert_clean(saved(workbook(Notes=[["Read me"]], Data=rows), "a.xlsx"))
    both = workbook(A=[["x", "y"], *[[1, 2]] * 9], B=rows)
    with pytest.raises(ValueError, match="several sheets: 'A', 'B'.*--sheet"):
        saved(both, "a.xlsx")
    assert_clean(saved(both, "a.xlsx", sheet="b"))
    assert_clean(saved(both, "a.xlsx", sheet="2"))


def test_a_sheet_reads_as_it_looks(saved):
    def edit(sheet):
        sheet["B2"].number_format = "00000"
        sheet.merge_cells("A2:A3")

    rows = [["ward", "zip", "x"], ["north", 501, 1.234], [None, 10001, "2,5"]]
    table = saved(workbook(edit, S=rows), "a.xlsx")
    assert table.groups("zip").tolist() == ["00501", "10001"]
    assert table.groups("ward").tolist() == ["north", "north"]
    assert table.numbers("x").tolist() == [1.234, 2.5]


@pytest.mark.parametrize(
    ("content", "columns", "rows"),
    [
        ("band\n0-9\n10 or more\n", ["band"], 2),
        ('band\n"1,000 or more"\nunder 5\n', ["band"], 2),
        ("income band\nunder 5\nover 5\n", ["income band"], 2),
        ("share\n0,5\n0,25\n", ["share"], 2),
        (",a,b\n0,x,1\n1,y,2\n", ["(column 1)", "a", "b"], 2),
        ("a,,c,d\n1,2,3,4\n5,6,7,8\n", ["a", "(column 2)", "c", "d"], 2),
        ("a,b\nx,y\nz,w\n", ["a", "b"], 2),
        ("state,2019,2020\nOhio,1,2\nIowa,3,4\n", ["state", "2019", "2020"], 2),
        ("Date,2024-01-02\nBy,me\n\nward,share\nA,0.1\nB,0.2\n", ["ward", "share"], 2),
        ("Results,by ward\n\nward,share\nA,0.1\nB,0.2\nC,0.3\n", ["ward", "share"], 3),
        ("Pay, net;Age\n1,5;20\n2,5;30\n", ["Pay, net", "Age"], 2),
        ('a,b\n"two\nlines",1\n"Big" Jim,2\n5" nail,3\n', ["a", "b"], 3),
        ("kind,n\nTotal,1\nPart,2\nTotal,3\n", ["kind", "n"], 3),
        ("name,age\nAnn,refused\nBo,3\nCy,4\nDi,5\n", ["name", "age"], 4),
        ("band,age\nlow,unrecorded\nmid,3\nhigh,4\ntop,5\n", ["band", "age"], 4),
        ("band,x\n0-9,1\n0-9,2\n10-19,3\nPrefer not to say at all,\n", ["band", "x"], 4),
        ("band,x\n0-9,1\n0-9,2\n10-19,3\n20 pounds a week or more,\n", ["band", "x"], 4),
        ("id,rating,x\n1,good,1\n2,bad,2\n,average,3\n", ["id", "rating", "x"], 3),
        ("rating,x\ngood,1\nbad,2\ngood,9\naverage,3\n", ["rating", "x"], 4),
    ],
)
def test_no_row_of_data_is_mistaken_for_layout(saved, content, columns, rows):
    table = saved(content)
    assert (table.columns, len(table)) == (columns, rows)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n3,$1,500\n4,5\n", "Line 3 .* 3 cells"),
        ("a,b\n1,2,5\n3,4,5\n", "Line 2 .* 3 cells"),
        (text(250) + "1,2,3,4,5\n", "Line 252 "),
        ('a,b\n1,"x\n2,y\n3,z\n', "Line 2 .*quotation"),
        ('a,b\n1,"x\n2,"y\n3,z\n', "Line 2 .*quotation"),
        (text(8).encode("utf-16-le"), "--encoding"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
        (b"PK\3\4 cut short", "damaged"),
        (b"PAR1 cut short", "damaged"),
        (bytes(range(256)) * 9, "not a table|--encoding"),
        (workbook(S=[["a", "b"], [1, "=A2*2"]]), "B2 .*formula"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_broken_file_gets_its_cause(saved, content, message):
    with pytest.raises(ValueError, match=message):
        saved(content)


def test_valid_utf8_is_never_second_guessed(saved):
    assert list(saved("band,n\n<20,5\n≥60,3\n").text("band")) == ["<20", "≥60"]
    assert "--encoding" in saved("город,n\nМосква,3\n".encode("cp1251")).notices[0]
    with pytest.raises(ValueError, match="cannot be read as utf-8"):
        saved(b"a,b\n\xe9,2\n", encoding="utf-8")


def test_options_overrule_what_is_found(saved):
    table = saved(
        "a:b\nx:y\nг:1\n".encode("cp1251"), separator=":", encoding="cp1251", header_row=2
    )
    assert table.cells.to_dict("list") == {"x": ["г"], "y": ["1"]}


def test_short_lines_and_skipped_rows_are_told(saved):
    notices = saved("Title\n\na,b,c\n1,2,3\n4,5\n6,7,8\nTotal,14,11\n").notices
    for told in ("from row 3", "Row 7", "line 5"):
        assert told in " ".join(notices)


@pytest.mark.parametrize("separator", [" ", "\t", ",", ";"])
@pytest.mark.parametrize("n", [8, 250])
def test_row_names_from_r_have_no_heading(saved, separator, n):
    frame = clean(n).set_axis([str(i + 1) for i in range(n)])
    table = saved(frame.to_csv(sep=separator, index_label=False, quoting=csv.QUOTE_NONNUMERIC))
    assert table.columns == ["(column 1)", *frame]
    np.testing.assert_array_equal(table.numbers("pay"), frame["pay"])


@pytest.mark.parametrize(
    "values", [[1.5, 2.5, 4.0], ["low", "high", "mid"], ["$1 to $5", "$6 to $9", "$1 to $5"]]
)
@pytest.mark.parametrize("name", ["pay", 0])
def test_an_index_and_one_column(saved, values, name):
    table = saved(pd.Series(values, name=name).to_csv())
    assert list(table.text(name)) == [str(value) for value in values]


@pytest.mark.parametrize(
    "second",
    [
        ",Response,,",
        ",Open-Ended Response,Response,",
        'Your number,Where do you live?,Your pay,Your age\n"{""ImportId"":""a""}",,,',
    ],
)
def test_a_survey_tools_second_header(saved, second):
    assert_clean(saved(below_header(40, second)), 40)


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ("Aisne,1 Oise,2 Marne,4 Somme,7", "Aisne Oise Marne"),
        ("Aisne,1 Oise,2 Marne,4 Somme,9", "Aisne Oise Marne Somme"),
        ("Aisne,0.4 Oise,0.6 Somme,0.5", "Aisne Oise Somme"),
        ("Shell,30 BP,20 Total,25", "Shell BP Total"),
        ("Total,7 a,1 b,2 c,4", "a b c"),
        ("a,1 b,2 Subtotal,3 c,4 d,5 Subtotal,9 Total,12", "a b c d"),
        ("a,1 b,2 Total,3 c,4 d,5 Total,8", "a b Total c d Total"),
        ('a,"1,200" b,900 c,5 All,"2,105"', "a b c"),
        ("a,1 b,2 c,6 Total,9 Mean,3", "a b c"),
        ("a,1 b,2 c,6 ,9", "a b c"),
        ("a,33.3% b,33.3% c,33.3% Total,100%", "a b c"),
    ],
)
def test_a_row_is_dropped_as_a_total_only_if_it_is_one(saved, rows, kept):
    table = saved("\n".join(["place,n", *rows.split()]))
    assert table.original("place").tolist() == kept.split()


@pytest.mark.parametrize(
    ("cell", "value", "said"),
    [("$139,750", 139750, "comma as a thousands"), ("1.750", 1.75, "point as the decimal")],
)
def test_a_notice_names_the_mark_that_the_cell_has(saved, cell, value, said):
    table = saved(f'who,pay\na,"{cell}"\nb,"{cell}"')
    assert list(table.numbers("pay")) == [value, value]
    assert any(said in notice for notice in table.notices)


@pytest.mark.parametrize("n", [8, 250])
@pytest.mark.parametrize("gap", ["", "\n", ",,,\n", "\n,,,\n\n", "id,town,pay,age\n"])
def test_rows_are_indexed_as_pandas_would(saved, n, gap):
    content = text(n).replace(f"\n{n - 3:04d}", f"\n{gap}{n - 3:04d}")
    table, theirs = saved(content), pd.read_csv(io.StringIO(content), dtype=str)
    assert theirs.loc[table.index, "id"].tolist() == clean(n)["id"].tolist()
    assert table.cells.index[0] == 2


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_other_workbooks(suffix):
    assert_clean(read_table(Path(__file__).with_name("inputs") / f"towns.{suffix}"))


def test_hidden_rows_are_told(saved):
    def edit(sheet):
        sheet.row_dimensions[3].hidden = True

    table = saved(workbook(edit, S=[["a", "b"], [1, 2], [3, 4], [5, 6]]), "a.xlsx")
    assert len(table) == 3
    assert "1 hidden" in table.notices[0]


def test_a_zero_in_place_of_a_formulas_result(saved):
    plain = zipfile.ZipFile(io.BytesIO(workbook(S=[["a", "b"], [1, "=A2*2"], [2, "=A3*2"]])))

    def with_results(result):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for part in plain.namelist():
                filled = b"<v>%d</v>" % result
                archive.writestr(part, re.sub(rb"<v ?/>|<v></v>", filled, plain.read(part)))
        return buffer.getvalue()

    assert saved(with_results(2), "a.xlsx").numbers("b").tolist() == [2, 2]
    with pytest.raises(ValueError, match="B2 .*formula"):
        saved(with_results(0), "a.xlsx")


def test_a_stray_far_cell_is_refused_before_it_fills_the_memory(saved):
    def edit(sheet):
        sheet["XFD20000"] = 1

    with pytest.raises(ValueError, match="cells, and the limit"):
        saved(workbook(edit, S=[["a", "b"], [1, 2]]), "a.xlsx")


def test_declared_missing_values_and_labelled_refusals(tmp_path):
    frame = pd.DataFrame({"pay": [10, 20, 30, 97, 99], "age": [20, 30, 40, 89, 98]}, dtype=float)
    labels = {"age": {89: "89 or older", 98: "Don't know"}}
    ranges = {"pay": [{"lo": 97, "hi": 99}]}
    pyreadstat.write_sav(
        frame, tmp_path / "a.sav", variable_value_labels=labels, missing_ranges=ranges
    )
    coded = frame.astype(object).assign(pay=[10, 20, 30, "a", "b"])
    pyreadstat.write_dta(
        coded,
        tmp_path / "a.dta",
        variable_value_labels=labels,
        missing_user_values={"pay": ["a", "b"]},
    )
    for table in (read_table(tmp_path / "a.sav"), read_table(tmp_path / "a.dta")):
        np.testing.assert_array_equal(table.numbers("pay"), [10, 20, 30, np.nan, np.nan])
        np.testing.assert_array_equal(table.numbers("age"), [20, 30, 40, 89, np.nan])


def test_a_polars_frame():
    polars = pytest.importorskip("polars")
    assert_clean(read_table(polars.from_pandas(clean())))


def test_a_missing_file_suggests_the_nearest(saved, tmp_path):
    saved(text(3), "wages.csv")
    with pytest.raises(FileNotFoundError, match="Did you mean .*wages.csv"):
        read_table(tmp_path / "wage.csv")


@pytest.mark.parametrize("limit", ["BYTES", "ROWS", "COLUMNS", "CELLS"])
def test_limits(saved, monkeypatch, limit):
    monkeypatch.setattr(options, f"MAX_{limit}", 3)
    with pytest.raises(ValueError, match=f"{limit.lower()}, and the limit is 3"):
        saved(text(8))


def test_a_short_scale_with_an_open_step_keeps_that_step(saved):
    table = saved("children,age\n" + "0,30\n1,31\n2,32\n0,33\n1,34\n2,35\n3+,36\n" * 5)
    assert table.features()["children"].value_counts()["3+"] == 5
