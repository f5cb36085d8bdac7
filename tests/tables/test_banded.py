"""A table's bands from a codebook or from each row's bounds, and tables of counts."""

import numpy as np
import pandas as pd
import pytest

from uncoarsen.bands.edges import Bands
from uncoarsen.core.notices import collected_notices
from uncoarsen.tables.columns.bands import read_banded
from uncoarsen.tables.columns.shares import read_shares
from uncoarsen.tables.columns.weights import read_weights, refuse_table_of_counts
from uncoarsen.tables.options import FileOptions
from uncoarsen.tables.table import Table, read_table

INF = np.inf


def table_of(**columns):
    return Table(pd.DataFrame(columns))


def test_the_printed_codebook_is_a_way_through(tmp_path):
    table = table_of(b=["alle 1000", "1000-1999", "2000 tai enemmän", "Refused", 'Ask "Jo", later'])
    with pytest.raises(ValueError, match="--codebook") as refusal:
        read_banded(table, "b")
    path, draft = tmp_path / "codebook.csv", str(refusal.value).partition("\n\n")[2]
    path.write_text(draft, encoding="utf-8")
    with pytest.raises(ValueError, match="still has \\? for '2000 tai"):
        read_banded(table, "b", codebook=path)
    path.write_text(draft.replace("n,?,?", "n,2000,").replace("?", ""), encoding="utf-8")
    banded = read_banded(table, "b", codebook=path)
    assert (banded.bands, banded.inputs) == (Bands([0, 1000, 2000, INF]), (path,))
    np.testing.assert_array_equal(banded.codes, [0, 1, 2, np.nan, np.nan])


@pytest.mark.parametrize(
    "content",
    [
        "label,lower,upper\n1,0,1500\n2,1500,inf\n77,,\n",
        'Label,Lower,Upper,Note\n77,NA,NA,refused\n2,"$1,500",,top\n01,$0,"$1,499",\n',
        "label;lower;upper\n1;0;1.499,99\n2;1.500,00;\n77;;\n",
    ],
)
def test_codebooks_as_people_write_them(tmp_path, content):
    (tmp_path / "c.csv").write_text(content)
    banded = read_banded(table_of(b=["2.0", "1.0", "77.0"]), "b", codebook=tmp_path / "c.csv")
    assert banded.bands == Bands([0, 1500, INF])
    np.testing.assert_array_equal(banded.codes, [1, 0, np.nan])


def test_a_codebook_that_overlaps_gives_each_row_its_bounds():
    book = {"low": (None, 10), "high": (10, None), "some": (5, 20), "no": None}
    banded = read_banded(table_of(b=list(book)), "b", codebook=book, lower=0)
    assert banded.bands is None
    assert (banded.low.tolist(), banded.high.tolist()) == ([0, 10, 5, 0], [10, INF, 20, INF])
    assert banded.missing.tolist() == [False, False, False, True]


def test_own_bounds():
    table = table_of(a=["", "5", "7", "-inf"], b=["3", "inf", "7", ""], x=[1, None, None, None])
    banded = read_banded(table, bounds="a,b", exact="x")
    assert (banded.low.tolist(), banded.high.tolist()) == ([0, 5, 7, -INF], [3, INF, 7, INF])
    np.testing.assert_array_equal(banded.exact, [1, np.nan, 7, np.nan])
    with pytest.raises(ValueError, match="row 1.*from 9 down to 2"):
        read_banded(table_of(a=[1, 9], b=[2, 2]), bounds="a,b")


def test_a_code_for_an_open_bound_stops_but_a_bound_in_nines_does_not():
    low = np.repeat([0, 1000, 10000, 100000], 5)
    high = np.repeat([999, 9999, 99999, np.nan], 5)
    assert read_banded(table_of(a=low, b=high), bounds="a,b").high[10] == 100_000
    low, high = np.repeat([0, 10, 20, 30], 5), np.repeat([10, 20, 30, 9999], 5)
    with pytest.raises(ValueError, match="--missing b=9999"):
        read_banded(table_of(a=low, b=high), bounds="a,b")


def test_tables_of_counts_are_told_from_people():
    bands, sizes = ["0-9", "10-19", "20+"] * 2, [50, 31, 7, 42, 18, 9]
    table = table_of(year=[2020] * 3 + [2021] * 3, b=bands, n=sizes)
    with pytest.raises(ValueError, match="summarize with --count n"):
        refuse_table_of_counts(table, read_banded(table, "b"))
    refuse_table_of_counts(table, read_banded(table, "b"), allowed=["n"])

    table = table_of(b=bands[:3], talous=sizes[:3])
    with collected_notices() as notices:
        refuse_table_of_counts(table, read_banded(table, "b"))
    assert "--count" in notices[-1]
    people = table_of(sex=list("fm") * 15, b=bands * 5, persons=np.arange(30) * 7 % 31)
    with collected_notices() as notices:
        refuse_table_of_counts(people, read_banded(people, "b"))
    assert not any("--count" in notice for notice in notices)


@pytest.mark.parametrize("weights", [[1, -1], [1, None], ["1", "heavy"], [0, 0]])
def test_unusable_weights(weights):
    with pytest.raises(ValueError, match="'w'"):
        read_weights(table_of(w=weights), "w")


def test_marks_in_unused_rows_of_a_second_file(tmp_path):
    (tmp_path / "s.csv").write_text("g,s\na,0.5\nb,0.25\nc,(X)\nd,12%\ne,-666666666\n")
    table = read_table(pd.DataFrame({"g": list("aabb"), "age": 1}), FileOptions(missing=("age=9",)))
    source = table.beside(tmp_path / "s.csv")
    shares = read_shares(table, table.groups("g"), source, source.groups("g"), "s")
    assert shares.tolist() == [0.5, 0.5, 0.25, 0.25]
