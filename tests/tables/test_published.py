"""Tables and returns as they are published give the clean table, or a stop whose advice works."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from uncoarsen.cli.program import main
from uncoarsen.core.notices import collected_notices
from uncoarsen.tables.counts.frequencies import read_frequencies
from uncoarsen.tables.counts.returns import read_returns
from uncoarsen.tables.options import FileOptions

FILES = Path(__file__).with_name("published")
SIDES = "Ames,Boyd", "Cole,Diaz"
LONG = {"unit": "county,precinct", "option": "candidate", "count": "votes"}
CLEAN = pd.read_csv(FILES / "precincts_clean.csv", index_col=0)


@pytest.fixture(autouse=True)
def told(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with collected_notices() as notices:
        yield notices


def source(given):
    if "\n" not in given:
        return FILES / f"{given}.csv"
    Path("in.csv").write_text(given)
    return Path("in.csv")


def people(given, band=None, **settings):
    """Give each group's counts by the lower edges of their bands."""
    table, banded, count, _ = read_frequencies(source(given), band, **settings)
    by = table.groups(settings["by"]) if settings.get("by") else np.full(len(table), "all")
    counts = pd.Series(table.numbers(count))[~banded.missing]
    sums = counts.groupby([by[~banded.missing], banded.low[~banded.missing]]).sum()
    return {group: part.droplevel(0).to_dict() for group, part in sums.groupby(level=0)}


def returns(given, *sides, **settings):
    data = source(given) if isinstance(given, str) else given
    found = read_returns(data, *(sides or SIDES), **settings)
    return np.hstack([found.rows, found.columns])


def test_a_census_download_reads_as_its_plain_table_with_its_margins():
    plain = people("acs_plain", "label", count="estimate", by="NAME")
    assert sum(plain["Tract 11"].values()) == 1500
    assert people("acs_wide", by="NAME") == plain
    assert people("acs_long_labels", "label", count="estimate", by="NAME") == plain
    margins = pd.read_csv(FILES / "acs_plain.csv")["moe"].tolist()
    for data in (FILES / "acs_wide.csv", pd.read_csv(FILES / "acs_wide.csv")):
        assert read_frequencies(data, by="NAME")[3].tolist() == margins


@pytest.mark.parametrize("name", ["cumulative_plain", "cumulative_and_over"])
def test_cumulative_counts_are_differenced(name):
    found = people(name, "income", count="persons")["all"]
    assert (found[0], found[5000], found[150000], sum(found.values())) == (504, 3152, 1836, 60000)


@pytest.mark.parametrize("codebook", [False, True])
def test_a_nested_subtotal_is_left_out(codebook):
    labels = pd.read_csv(FILES / "nested_subtotal.csv")["income"].str.strip()
    lows = [None, 20, 40, 60, 80, 100, 100, 125, 150, 200]
    highs = [20, 40, 60, 80, 100, None, 125, 150, 200, None]
    book = {
        t: (a and a * 1000, b and b * 1000) for t, a, b in zip(labels, lows, highs, strict=True)
    }
    found = people(
        "nested_subtotal", "income", count="households", codebook=book if codebook else None
    )
    assert (found["all"][100000], sum(found["all"].values())) == (868, 9000)


@pytest.mark.parametrize(
    ("name", "first", "everybody"),
    [
        ("area_named_once", "North", 18379),
        ("area_called_NA", "NA", 18379),
        ("dash_for_nobody", "North", 18294),
    ],
)
def test_three_areas_and_everybody(name, first, everybody):
    found = people(name, "band", count="households", by="area")
    assert set(found) == {first, "South", "East"}
    assert sum(sum(own.values()) for own in found.values()) == everybody


def test_a_total_sex_is_a_group_or_else_left_out():
    apart = people("eurostat_groups", "age", count="OBS_VALUE", by="sex")
    assert sum(apart["T"].values()) == 80000
    assert people("eurostat_groups", "age", count="OBS_VALUE")["all"] == apart["T"]


def test_other_columns_are_carried_and_means_follow_the_differences():
    table, _, count, _ = read_frequencies(FILES / "tax_classes.csv", "size_of_agi", count="returns")
    assert np.average(table.numbers("mean_agi"), weights=table.numbers(count)) == pytest.approx(
        88580, abs=1
    )
    text = "band,n,mean\nAll,10,23\nunder 10,2,5\n10 and over,8,27.5\n20 and over,5,35\n"
    table = read_frequencies(source(text), "band", count="n", band_mean="mean")[0]
    assert table.numbers("mean").tolist() == pytest.approx([5, 15, 35])


def test_a_sign_in_utf8():
    assert people("utf8_sign", "band", count="n")["all"] == {0: 50, 20: 70, 40: 80, 60: 30}


PLAIN = {"all": {0: 130, 10: 270, 20: 415}}


@pytest.mark.parametrize(
    "text",
    [
        "under 10,10-19,20+\n130,270,415\n",
        "id,Total,age_0_9,age_10_19,age_20_plus,median age\n7,815,130,270,415,21\n",
        "area,0-9,0-9 %,10-19,10-19 %,20+,20+ %\nA,130,16.0,270,33.1,415,50.9\n",
        "area,0-9,10-19,20+\nA,100,200,15\nB,30,70,400\nBoth,130,270,415\n",
        "area,Total,Men 0-9,Men 10-19,Men 20+,Women 0-9,Women 10-19,Women 20+\n"
        "A,815,100,200,15,30,70,400\n",
        "area,0-9,10-19,20+,Not stated,Total\nA,130,270,415,5,820\n",
        "area,0-9,10-19,0-19,20+\nA,130,270,400,415\n",
        "a,Total:,Total:!!M:,Total:!!M:!!0-9,Total:!!M:!!10-19,Total:!!M:!!20+,Total:!!F:,"
        "Total:!!F:!!0-9,Total:!!F:!!10-19,Total:!!F:!!20+\nA,815,315,100,200,15,500,30,70,400\n",
    ],
)
def test_bands_across_columns(text):
    assert people(text) == PLAIN


@pytest.mark.parametrize(
    "rows",
    [
        "under 10,130|under 20,400|Total,815",
        "under 10,130|under 20,270|20 or more,415",
        "Everyone,815|0-9,130|10-19,270|20+,415|Median,21",
        "0-9,130|10-19,270|Children,400|20+,415|,815",
        "Men,|0-9,100|10-19,200|20+,15|Women,|0-9,30|10-19,70|20+,400",
        "North,315|0-9,100|10-19,200|20+,15|South,500|0-9,30|10-19,70|20+,400",
        "0-9,130|10-19,270|20+,415|Refused,40|Total,815",
        "0-9,130|10-19,270|20+,415|0-9,130|10-19,270|20+,415",
        "0-9,130|10+,685|10-19,270|20+,415",
        "0-9,130 p|10-19,* 270|20+,415E",
        "0-9,130¹|10-19 [note 1],270 [2]|20 or more³,415",
        ",(1)|0-9,130|10-19,270|20+,415",
        "age_0_9,130|age_10_19,270|age_20_plus,415",
    ],
)
def test_bands_down_a_column(rows):
    if rows.startswith("under 10,130|under 20,270"):
        rows += "|Total,815"
    assert people("band,n\n" + rows.replace("|", "\n"), "band", count="n") == PLAIN


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("0-9,130|10+,600|10-19,270|20+,415", "not the sum"),
        ("0-30,130|20-50,270|50+,415", "do not fit"),
        ("0-9,130|10+,685|20+,415", "no sum shows"),
        ("0-9,130|10-19,270|20+,415|Total,990", "990.*815"),
        ("0-9,0|10-19,270|20+,-", "nobody"),
        ("0-9,5|10-19,20|20-29,45|30-39,70|40-49,90|50+,100", "cumulative"),
        ("0-9,5|10-19,20|20-29,45|30-39,70|40-49,90|50+,97|Total,97", "cumulative"),
        ("All returns,90|0-9,30|10+,60|Taxable,55|0-9,5|10+,50", "may be totals.*All returns"),
        ("0-9,20%|10-19,270|20+,415", "different units"),
        ("0-9,130|10-19,270|20+,", "nobody"),
        ("0-9,130|10-19,270|20+,..", "suppressed"),
    ],
)
def test_doubt_stops(rows, cause):
    with pytest.raises(ValueError, match=cause):
        people("band,n\n" + rows.replace("|", "\n"), "band", count="n")


def test_a_set_of_bands_under_a_name_like_a_total_can_be_kept():
    text = "b,n\nAll Saints,90\n0-9,30\n10+,60\nBow,55\n0-9,5\n10+,50\n"
    with pytest.raises(ValueError, match="--keep 'All Saints'"):
        people(text, "b", count="n")
    found = people(text, "b", count="n", options=FileOptions(keep="All Saints"))
    assert found["all"] == {0: 35, 10: 110}


def test_a_printed_codebook_does_not_chain_cumulative_labels():
    text = (FILES / "cumulative_plain.csv").read_text().replace("Under $5,000", "Hardly any")
    with pytest.raises(ValueError, match="codebook") as refusal:
        people(text, "income", count="persons")
    Path("book.csv").write_text(str(refusal.value).split("\n\n")[1].replace("?,?", ",5000"))
    found = people(text, "income", count="persons", codebook="book.csv")
    assert found == people("cumulative_plain", "income", count="persons")


def test_groups_in_doubt_stop():
    for rows in (",0-9,5|A,10+,6|,0-9,7|B,10+,9", "A,0-9,5|,10+,6|B,0-9,7|,10+,9|,0-9,12|,10+,15"):
        with pytest.raises(ValueError, match="group in every row"):
            people("area,band,n\n" + rows.replace("|", "\n"), "band", count="n", by="area")


def test_overlapping_sets_of_bands_are_not_added_up():
    paths = [f"{kind}!!{band}" for kind in ("Households", "Families") for band in ("0-9", "10+")]
    text = f"area,{','.join(paths)}\nA,50,80,20,65\n"
    with pytest.raises(ValueError, match="Add heading to --by"):
        people(text)
    assert people(text, by="heading")["Families"] == {0: 20, 10: 65}


def test_percentages_are_scaled_by_their_base_or_never_pooled():
    text = "area,Total,0-9,10+\nA,1000,20.5,79.5\nB,200,50.5,49.5\n"
    assert people(text)["all"] == pytest.approx({0: 306, 10: 894})
    with pytest.raises(ValueError, match="percentages"):
        people("area,0-9,10+\nA,20.5,79.5\nB,50.5,49.5\n")


def test_percentages_under_a_total_or_among_the_counts():
    expected = pytest.approx({0: 205, 10: 795})
    assert people("b,n\nTotal,1000\n0-9,20.5%\n10+,79.5%\n", "b", count="n")["all"] == expected
    assert people("area,Total,Total!!0-9,Total!!10+\nA,1000,20.5,79.5\n")["all"] == expected
    text = "unit,b,n\nNumber,0-9,205\nNumber,10+,795\nPercent,0-9,20.5\nPercent,10+,79.5\n"
    assert people(text, "b", count="n")["all"] == expected


def test_what_is_added_up_is_named_and_holds_people(told):
    text = "kind,b,n\n2020,0-9,205\n2020,10+,795\n2021,0-9,33\n2021,10+,52\n"
    assert people(text, "b", count="n")["all"] == {0: 238, 10: 847}
    assert any("added up over 'kind' ('2020', '2021')" in notice for notice in told)
    with pytest.raises(ValueError, match="'Margin of error' in 'kind'"):
        people(text.replace("2021", "Margin of error"), "b", count="n")


def test_a_suppressed_count_leaves_its_group_out(told):
    text = (FILES / "dash_for_nobody.csv").read_text().replace(",-", ",<=5")
    options = FileOptions(missing="<=5")
    assert set(people(text, "band", count="households", by="area", options=options)) == {
        "North",
        "East",
    }
    assert any("suppressed" in notice and "South" in notice for notice in told)


@pytest.mark.parametrize(
    ("name", "sides", "settings", "notice"),
    [
        ("long", SIDES, LONG, None),
        ("long", ("Governor", "Senate"), LONG | {"contest": "office"}, None),
        ("shares", ("pct_Ames,pct_Boyd", "pct_Cole,pct_Diaz"), {"total": "ballots"}, None),
        ("town_subtotals", SIDES, {}, "6 totals"),
        ("repeated", SIDES, {}, "'Birch 1'"),
        ("suppressed", SIDES, {"options": FileOptions(missing="*")}, "2 units"),
    ],
)
def test_returns_read_as_the_control(name, sides, settings, notice, told):
    np.testing.assert_allclose(returns(f"precincts_{name}", *sides, **settings), CLEAN, atol=0.1)
    assert notice in told[0] if notice else not told


@pytest.mark.parametrize(
    ("name", "sides", "cause"),
    [
        (
            "precincts_loose_percent",
            ("white_pct,black_pct,hisp_pct", "cole_pct,diaz_pct"),
            "percentages",
        ),
        (
            "vtd_more_votes_than_adults",
            ("vap_white,vap_hisp", "dem,rep"),
            "3 units.*003'.*009'.*017'",
        ),
    ],
)
def test_impossible_returns_are_named(name, sides, cause):
    with pytest.raises(ValueError, match=cause):
        returns(name, *sides)


@pytest.mark.parametrize(
    ("name", "rows"), [("Alder 9", 25), ("Alder", 24), ("Subtotal", 24), ("Elsewhere", None)]
)
def test_a_lone_sum_of_two_needs_its_name(name, rows):
    frame = pd.concat([CLEAN[:2], CLEAN[:2].sum().to_frame(name).T, CLEAN[2:]])
    frame = frame.rename_axis("precinct").reset_index()
    if rows is None:
        with pytest.raises(ValueError, match="--keep precinct=Elsewhere"):
            returns(frame)
    else:
        assert len(returns(frame)) == rows
    assert len(returns(frame, options=FileOptions(keep=f"precinct={name}"))) == 25


def test_a_total_of_more_than_the_file_holds_stops():
    frame = pd.concat([CLEAN, 2 * CLEAN.sum().to_frame("County total").T]).reset_index()
    with pytest.raises(ValueError, match="County total"):
        returns(frame)


def test_subtotals_with_people_of_their_own_and_corrected_rows_stop():
    towns = pd.read_csv(FILES / "precincts_town_subtotals.csv")
    towns.loc[~towns.precinct.str.contains(" "), ["Ames", "Cole"]] += 37
    with pytest.raises(ValueError, match="6 rows may be totals.*'Alder'"):
        returns(towns)
    with pytest.raises(ValueError, match="differ only a little: 'Alder 1'"):
        returns(pd.concat([CLEAN, CLEAN[:3] + 2]).reset_index())


def test_subtotals_are_found_despite_suppressed_parts():
    towns = pd.read_csv(FILES / "precincts_town_subtotals.csv", dtype=str)
    towns.iloc[1, 1:] = towns.iloc[6, 1] = "*"
    found = returns(towns, options=FileOptions(missing="*"))
    np.testing.assert_array_equal(found, CLEAN.drop(["Alder 2", "Birch 2"]))


def test_none_is_no_part_of_the_lowest_band_but_single_years_are():
    rows = "None,50|Under 10,100|10 and over,255|10 to 14,150|15 and over,100|Total,400"
    found = people("band,n\n" + rows.replace("|", "\n"), "band", count="n")
    assert list(found["all"].values()) == [50, 100, 150, 100]
    found = people("area;0;1;2;0-2;3+\nA;1.200;900;1.100;3.200;4.000\n")
    assert found["all"] == {0: 1200, 1: 900, 2: 1100, 3: 4000}


def test_a_subtotal_far_from_its_parts():
    frame = pd.concat([CLEAN, CLEAN[4:9].sum().to_frame("Riverside").T]).reset_index()
    np.testing.assert_array_equal(returns(frame), CLEAN)


def test_a_heading_over_the_bands_and_one_that_is_not_understood():
    text = "Area,Household income,,\n,0-9,10-19,20+\nA,100,200,15\nB,30,70,400\nC,1,1,1\n"
    assert people(text, by="Area")["B"] == {0: 30, 10: 70, 20: 400}
    with pytest.raises(ValueError, match="'High' is not a range"):
        people("area,0-9,10-19,High\nA,9,1,2\nB,8,4,5\n")


def test_other_spellings_of_a_unit_or_an_option_lose_no_votes():
    long = pd.read_csv(FILES / "precincts_long.csv")
    long.loc[0, ["precinct", "candidate"]] = "ALDER 1", "ames."
    np.testing.assert_array_equal(returns(long, **LONG), CLEAN)


def test_contests_and_counties_are_not_added_up_as_modes():
    long = pd.read_csv(FILES / "precincts_long.csv")
    others = long[long.candidate.isin(["Ames", "Cole"])].assign(candidate="Write-in", votes=3)
    sides = "Ames,Boyd,Write-in", "Cole,Diaz"
    with pytest.raises(ValueError, match="--contest office"):
        returns(pd.concat([long, others]), *sides, **LONG)
    assert set(returns(pd.concat([long, others]), *sides, **LONG, contest="office")[:, 2]) == {3}
    two = long.assign(county=np.where(long.precinct < "C", "Lake", "Hill"))
    two = two.replace({"precinct": {"Cedar 1": "Alder 1"}})
    with pytest.raises(ValueError, match="--unit county,precinct"):
        returns(two, **LONG | {"unit": "precinct"})
    number = pd.factorize(long.precinct)[0]
    numbered = long.assign(county=np.array(list("ABC"))[number // 10], precinct=number % 10)
    with pytest.raises(ValueError, match="--unit county,precinct"):
        returns(numbered, **LONG | {"unit": "precinct"})
    some = long[long.precinct < "C"].assign(mode="Provisional", votes=0)
    modes = pd.concat([long.assign(mode="Machine"), some])
    np.testing.assert_array_equal(returns(modes.rename(columns={"mode": "kind"}), **LONG), CLEAN)


def test_units_across_columns_are_named():
    with pytest.raises(ValueError, match="Transpose"):
        returns(CLEAN.T.rename_axis("candidate").reset_index())


@pytest.mark.parametrize(
    "given",
    [
        "summarize acs_wide --band label --by NAME",
        "summarize acs_plain --by NAME",
        "crosstab precincts_long --rows Ames,Boyd --columns Cole,Diaz",
        "crosstab precincts_long --rows Governor --columns Senate",
        "crosstab precincts_shares --rows pct_Ames,pct_Boyd --columns pct_Cole,pct_Diaz",
    ],
)
def test_a_refusal_prints_the_command_that_reads_the_file(given, capsys):
    verb, name, *flags = given.split()
    assert main([verb, str(source(name)), *flags, "-o", "out.csv"]) == 2
    assert main(shlex.split(capsys.readouterr().err.splitlines()[-1])[1:]) == 0
    found = pd.read_csv("out.csv")
    if verb == "crosstab":
        assert found["estimate"].sum() == pytest.approx(15561)
    else:
        medians = found.query("statistic == 'median'")["estimate"][:2]
        assert medians.tolist() == pytest.approx([47924, 70878], rel=0.03)


def test_the_manuals_recipes_run_as_printed(root):
    page = (root / "book/manual/published.md").read_text(encoding="utf-8")
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page, re.M | re.S):
        if language == "python":
            exec(code, {})
        else:
            assert main(shlex.split(code)[1:]) == 0
    assert set(pd.read_csv("tracts.csv")["NAME"]) == {"Tract 1", "Tract 2"}
    votes = pd.read_csv("returns.csv").query("mode == 'Total' and office == 'Senate'")["votes"]
    assert pd.read_csv("table.csv")["estimate"].sum() == pytest.approx(votes.sum())
