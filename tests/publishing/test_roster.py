import pytest

from uncoarsen.publishing.course.roster import read_roster


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_rosters_as_editors_save_them(tmp_path, encoding):
    (tmp_path / "roster.txt").write_bytes("élève 1\r\n\r\n élève 2 ".encode(encoding))
    assert read_roster(tmp_path / "roster.txt") == ["élève 1", "élève 2"]


@pytest.mark.parametrize(
    "text",
    [
        "a, one\nb\n",
        '"a, one"\n"b"\n',
        "Name\na, one\n\nb\n",
        'id,Student,email\n1,"a, one",a@example.org\n,,\n2,b,\n',
        "Statistics 2\n\nid;full_name\r\n1;a, one\r\n2;b\r\n",
        'Student,ID\n    Points Possible,\n"a, one",1\nb,2\n',
        "name\tseat\ra, one\t4\rb\t5\r",
    ],
)
def test_lists_and_tables_give_the_same_names(tmp_path, text):
    (tmp_path / "roster").write_bytes(text.encode())
    assert read_roster(tmp_path / "roster") == ["a, one", "b"]


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"First name,Last name\na,one\n", "Line 1 .* is no name"),
        (b"a,a@example.org\n", "Line 1 .* is no name"),
        (b"a\nb;2\n", "Line 2 .* is no name"),
        (b"id,name\n1,a\n2,\n", "Line 3 .* has no name"),
        (b"name,id\na, one,1\n", "Line 2 .* more cells"),
        (b"name\n\n", "holds no names"),
        (b"PK\x03\x04\x00", "not text"),
    ],
)
def test_an_unclear_roster_is_refused(tmp_path, content, named):
    (tmp_path / "roster").write_bytes(content)
    with pytest.raises(ValueError, match=named):
        read_roster(tmp_path / "roster")
