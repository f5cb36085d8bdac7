"""Every file that is handed in ends with a student, or in the list of what was not read."""

import io
import tarfile
import zipfile

import jupytext
import nbformat
import pytest

from uncoarsen.publishing.course import submissions


def notebook(mark="", chapter="01_first"):
    cells = [nbformat.v4.new_code_cell(f"Chapter({chapter!r})  # é {mark}")]
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells)).encode()


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture
def find(tmp_path):
    def find(files, **options):
        for name, content in files.items():
            (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "in" / name).write_bytes(content)
        (tmp_path / "scratch").mkdir()
        return submissions.find_submissions(tmp_path / "in", tmp_path / "scratch", **options)

    return find


@pytest.mark.parametrize(
    ("files", "students"),
    [
        (["a_12345_67890_01_first-1.ipynb", "a_12345_67899_02_second.ipynb"], {"a": 2}),
        (["a_1_678_01_first.ipynb", "a_2_679_01_first.ipynb"], {"a (1)": 1, "a (2)": 1}),
        (["A B_5_assignsubmission_file_01_first.ipynb"], {"A B": 1}),
        (["A B_5_assignsubmission_file_/01_first (1).ipynb"], {"A B": 1}),
        (["s_2024_01_first.ipynb", "s_2025_17_income (2).ipynb"], {"s_2024": 1, "s_2025": 1}),
        (
            ["anon_x7Qa2_551_a.ipynb", "LATE_anon_x7Qa2_552_b.ipynb", "anon_12345_553_a.ipynb"],
            {"anon_x7Qa2": 2, "anon_12345": 1},
        ),
        (["a/hw_1_2025_final.ipynb", "b/hw_1_2025_final.ipynb"], {"a": 1, "b": 1}),
        (["a.ipynb.json", "b_01_first.ipynb.txt", "c", "d.IPYNB"], dict.fromkeys("abcd", 1)),
    ],
)
def test_platforms_file_names_are_understood(find, files, students):
    found, unread = find({name: notebook(name) for name in files})
    assert {name: len(own) for name, own in found.items()} == students and unread == []


def test_notebooks_are_known_by_content_however_they_are_packed(find):
    with tarfile.open(fileobj=(tar := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("./work/x")
        member.size = len(notebook())
        archive.addfile(member, io.BytesIO(notebook()))
    script = jupytext.writes(nbformat.reads(notebook(), 4), "py:percent")
    found, _ = find(
        {
            "a_1_555_homework.zip": zipped({"hw/x.ipynb": notebook(), "hw/data/d.csv": "1"}),
            "b.tar.gz": tar.getvalue(),
            "c/all.zip": zipped({"inner.zip": zipped({"x.ipynb": notebook()})}),
            "d.txt": script.encode("utf-16"),
            "download.zip": zipped(
                {f"{n}_{i}_555_x.ipynb": notebook() for i, n in enumerate("ef")}
            ),
        }
    )
    chapters = {name: [item.chapter for item in own] for name, own in found.items()}
    assert chapters == {name: [1] for name in "abcdef"}
    assert {str(n): path.read_text() for n, path in found["a"][0].beside.items()} == {
        "data/d.csv": "1"
    }


def test_every_other_file_is_listed_and_its_student_keeps_a_row(find):
    files = {
        "a_1_555_x.ipynb": notebook(),
        "a_1_556_helper.py": b"x = 1",
        "a_1_557_copy.ipynb": notebook(),
        "a_1_558_Untitled.ipynb": notebook().replace(b"Chapter", b"print"),
        "b_2_559_scan.pdf": b"%PDF\x00\xff",
        "c.zip": zipped({"x.ipynb": notebook()})[:60],
        "d.ipynb": b"{",
        "e/book.xlsx": zipped({"_rels/.rels": ""}),
        "notes.docx": b"",
        ".DS_Store": b"",
    }
    found, unread = find(files)
    assert {name: len(own) for name, own in found.items()} == {"a": 1} | dict.fromkeys("bcde", 0)
    assert sorted([str(found["a"][0].name), *(file.file for file in unread)]) == sorted(files)
    assert list(map(str, found["a"][0].beside)) == ["helper.py"]


def test_archives_and_links_cannot_reach_outside_or_fill_the_disk(find, tmp_path, monkeypatch):
    monkeypatch.setattr(submissions, "_MOST_BYTES", 100_000)
    (tmp_path / "key.txt").write_text("secret")
    (tmp_path / "in" / "link").mkdir(parents=True)
    (tmp_path / "in" / "link" / "data.csv").symlink_to(tmp_path / "key.txt")
    climbing = {"x.ipynb": notebook(), "../../key.txt": "mine", str(tmp_path / "new.txt"): ""}
    found, unread = find(
        {
            "link/x.ipynb": notebook(),
            "climb.zip": zipped(climbing),
            "bomb.zip": zipped({"x.ipynb": notebook(), "zeros": bytes(20_000_000)}),
        }
    )
    reasons = {file.file: file.reason for file in unread}
    assert "could not be unpacked" in reasons["bomb.zip"] and found["bomb"] == []
    assert reasons["link/data.csv"] == "is a link" and not found["link"][0].beside
    assert not any(name.is_absolute() or ".." in name.parts for name in found["climb"][0].beside)
    assert (tmp_path / "key.txt").read_text() == "secret" and not (tmp_path / "new.txt").exists()
    assert sum(path.stat().st_size for path in (tmp_path / "scratch").iterdir()) < 2_000_000
