import pytest

from uncoarsen.core.notices import collected_notices
from uncoarsen.publishing.course.sheets import WrittenMarks, read_seeds


def test_seeds_are_found_under_the_names_that_platforms_give(tmp_path):
    listed = ["Kim Adams", "Núñez, Ana María", "Lee Bo", "Bo Lee", "7", "Łukasz Ødegård", "李明"]
    rows = [f'"{name}",{seed}' for seed, name in enumerate(listed)]
    (path := tmp_path / "seeds.csv").write_text("\n".join(["student,seed", *rows]), "utf-8-sig")
    students = ["adamskim", "Ana_Maria_Nunez", "leebo", "007", "odegardlukasz", "李明", "anon_x"]
    names, seeds = read_seeds(path, students)
    assert [seeds.get(names.get(student)) for student in students] == [0, 1, None, 4, 5, 6, None]
    assert names["adamskim"] == "Kim Adams"


@pytest.mark.parametrize(
    ("encoding", "separator", "mark"),
    [("utf-8-sig", ",", "1.5"), ("cp1252", ";", "1,5"), ("utf-16", "\t", "1.5")],
)
def test_what_was_entered_is_read_and_survives_a_late_student(tmp_path, encoding, separator, mark):
    path, points = tmp_path / "written.csv", {"1.1": None, "1.10": 3}
    rows = [
        ["Comment", "student", "exercise", "out_of", "mark", "mine"],
        ['"Très bien.\nGo on."', "7", "exercise 1.10", "3", mark, "keep"],
        ["", "=a", "exercise 1.10", "3", "", ""],
        ["", "gone", "exercise 1.10", "3", "1", ""],
    ]
    text = "\r\n".join(separator.join(row) for row in rows)
    path.write_bytes(text.encode(encoding))
    with collected_notices() as notices:
        WrittenMarks(path, points).complete(["007", "=a", "late"], points)
    assert any("gone" in notice for notice in notices) and "encoding" not in "".join(notices)
    assert (after := path.read_bytes()).decode("utf-8-sig").startswith(text)
    assert after.count(b"exercise 1.") == 7 and b"'=a" in after

    with collected_notices():
        (hand := WrittenMarks(path, points)).complete(["007", "=a", "late"], points)
    assert hand.get("007", "1.10") == (1.5, "Très bien.\nGo on.") and hand.points == {"1.10": 3}
    assert path.read_bytes() == after


def test_a_mark_makes_an_exercise_count_for_its_out_of(tmp_path):
    text = "student,exercise,out_of,mark,comment\na,exercise 1.1,5,4,\nb,exercise 1.1,1,,"
    (tmp_path / "w.csv").write_text(text)
    assert WrittenMarks(tmp_path / "w.csv", {"1.1": None, "1.3": None}).points == {"1.1": 5}


@pytest.mark.parametrize(
    ("rows", "named"),
    [
        ("a,exercise 1.1,3,4,", "Row 2 .* from 0 to 3"),
        ("a,exercise 1.1,3,good,", "'good'"),
        ("a,exercise 1.1,3,1,\na,exercise 1.1,3,2,", "Row 3 .* repeats"),
    ],
)
def test_a_doubtful_mark_is_refused(tmp_path, rows, named):
    (tmp_path / "w.csv").write_text(f"student,exercise,out_of,mark,comment\n{rows}")
    with pytest.raises(ValueError, match=named):
        WrittenMarks(tmp_path / "w.csv", {"1.1": 3})
