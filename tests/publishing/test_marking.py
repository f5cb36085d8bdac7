"""Marking, from the folder to the pages. Only the tests of confinement need bubblewrap."""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

from uncoarsen.cli import main
from uncoarsen.core.notices import collected_notices
from uncoarsen.publishing.course import confinement, marking
from uncoarsen.publishing.course.copying import ANSWER_PROMPT
from uncoarsen.publishing.course.marking import mark

CHECKS = """
from uncoarsen.publishing.course.checking import Hint, attempt, close, exercise, numeric, worth

worth("1.2", 0)


@exercise("1.8", function="double")
def _double(answer):
    if not close(attempt(answer, 2), 4):
        raise Hint("Try <b>two</b> first.")


@exercise("1.9", function="triple")
def _triple(answer):
    if not close(attempt(answer, 2), 6):
        raise Hint("No.")
"""
TRIPLE = "def triple(x): return 3 * x"


@pytest.fixture
def book(small_book):
    (small_book.root / "checks").mkdir()
    (small_book.root / "checks" / "chapter01.py").write_text(CHECKS)
    return small_book


@pytest.fixture
def bubblewrap():
    try:
        confinement.Confinement(True).check()
    except ValueError as error:
        pytest.skip(str(error))


def hand_in(path, *sources):
    path.parent.mkdir(parents=True, exist_ok=True)
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)


def test_a_cell_that_hangs_or_crashes_is_named_and_costs_no_later_exercise(book, tmp_path):
    hand_in(
        tmp_path / "in" / "=kim_01_first.ipynb",
        "import os; os._exit(1)",
        "while True:\n    try:\n        while True: time = __import__('time').sleep(1)\n"
        "    except BaseException: pass",
        "def double(x):\n    while True: pass",
        'print("1.8"); 1 / 0',
        "three = 3\nwhile three: pass",
        "def triple(x): return 3 * x",
    )
    hand_in(tmp_path / "in" / "lee_01_first.ipynb", "def double(x): return x", "triple = 6")
    command = ["mark", str(tmp_path / "in"), "-o", str(tmp_path / "m.csv"), "--timeout", "2"]
    assert main([*command, "--from", str(book.root), "--unconfined", "--jobs", "2"]) == 0
    marks = pd.read_csv(tmp_path / "m.csv", index_col="student")
    assert marks["total"].to_dict() == {"'=kim": 1, "lee": 0} and set(marks["out_of"]) == {2}
    for note in (
        "cell 1 (“import os; os._exit(1)”) crashed",
        "cell 2 (“while True:”) was stopped after 2 s",
        "cell 4 raised ZeroDivisionError",
        "cell 5 (“three = 3”) was stopped",
        "exercise 1.8 in cell 4",
    ):
        assert note in marks.loc["'=kim", "notes"]
    page = (tmp_path / "m_feedback" / "students" / "lee.html").read_text()
    assert "Try &lt;b&gt;two" in page and "needs the function triple" in page


@pytest.fixture
def marked(book, tmp_path, monkeypatch):
    """Mark with a roster and a written exercise, and run no notebook."""
    monkeypatch.setattr(marking, "run_submission", lambda item, *_: item)
    with open(book.root / "checks" / "chapter01.py", "a") as checks:
        checks.write("worth('1.6', 3)")
    with open(book.root / "notebooks" / f"{book.chapters[0]}.py", "a") as chapter:
        for number in (5, 6):
            chapter.write(f"\n# %% [markdown]\n# ### Exercise 1.{number}\n#\n# Why\n# so?\n")
    (tmp_path / "seeds.csv").write_text('student,seed\n"Adams, Kim",1\nBo Lee,2\nPat Cruz,3')
    files = {name: tmp_path / f"{name}.csv" for name in ("seeds", "written")}

    def marked():
        options = {"source": book, "unconfined": True, "jobs": 1, "feedback": tmp_path / "pages"}
        with collected_notices() as notices:
            marks = mark(tmp_path / "in", **options, **files)
        return marks.set_index("student"), "\n".join(notices)

    return marked


def test_a_student_has_one_row_under_the_rosters_name_and_no_version_is_hidden(marked, tmp_path):
    hand_in(tmp_path / "in" / "adamskim_1_555_01_first.ipynb", "### Exercise 1.6", "Old.")
    hand_in(tmp_path / "in" / "Kim Adams_01_first.ipynb", "### Exercise 1.6", "New.")
    for path in (tmp_path / "in").iterdir():
        path.write_text(path.read_text().replace("1.6", "1.6\\n\\nWhy\\nso?"))
    assert marked()[0].index.tolist() == ["Adams, Kim", "Bo Lee", "Pat Cruz"]
    page = (tmp_path / "pages" / "answers.html").read_text()
    assert "In Kim Adams_01_first.ipynb:\nNew." in page and "555_01_first.ipynb:\nOld." in page
    assert "Bo Lee; Pat Cruz" in page and "Why so?" in page
    assert page.index("Exercise 1.6") < page.index("Exercise 1.5")
    assert pd.read_csv(tmp_path / "written.csv")["exercise"][0] == "exercise 1.6"


def test_work_that_came_as_a_pdf_is_named_and_can_be_marked_by_hand(marked, tmp_path):
    hand_in(tmp_path / "in" / "adamskim_1_555_01_first.ipynb", "1")
    (tmp_path / "in" / "leebo_2_556_scan.pdf").write_bytes(b"%PDF")
    marks, said = marked()
    assert "scan.pdf holds no notebook" in said
    assert marks["exercise 1.6"].isna().tolist() == [True, True, False]
    with open(tmp_path / "written.csv", "a") as sheet:
        sheet.write("Bo Lee,exercise 1.8,,0.5,Read from the scan.")
    marks, said = marked()
    assert marks.loc["Bo Lee", ["total", "out_of"]].tolist() == [0.5, 5] and "not used" not in said
    assert "from the scan" in (tmp_path / "pages" / "students" / "Bo_Lee.html").read_text()


def test_nobody_is_left_out_or_merged_in_silence(marked, tmp_path):
    for name, seed in (("kim", 1), ("bo", 2)):
        cell = nbformat.v4.new_code_cell(f"seed: int = {seed}  # Seed")
        cell.metadata["tags"] = ["parameters"]
        (folder := tmp_path / "in" / "Monday" / name).mkdir(parents=True)
        nbformat.write(nbformat.v4.new_notebook(cells=[cell]), folder / "01_first.ipynb")
    marks, said = marked()
    assert marks.index.tolist() == ["Monday"]
    assert "of Monday have different seeds" in said and "the row of Pat Cruz" in said


def test_a_public_checks_rule_on_method_still_holds(tmp_path):
    cheat = """
import numpy as np
from uncoarsen import Bands, LatentDensityRegressor
def band_aware(x, codes, y):
    X = {"x": x, "band": codes}
    model = LatentDensityRegressor(Bands([-np.inf, -1, 1, np.inf]), 2, "band_aware")
    return model.fit(X, y).predict(X)
"""
    hand_in(tmp_path / "in" / "a_02_work.ipynb", cheat)
    marks = mark(tmp_path / "in", unconfined=True, feedback=tmp_path / "pages")
    assert marks["exercise 2.2"].tolist() == [0]
    assert "without the library" in (tmp_path / "pages" / "students" / "a.html").read_text()


def test_confined_code_reaches_nothing_of_the_instructors(bubblewrap, book, tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "secret")
    # The book lies among the software, as it may where a course is installed for all.
    in_view = [*confinement._in_view(), tmp_path / "software"]
    monkeypatch.setattr(confinement, "_in_view", lambda: in_view)
    (tmp_path / "software").mkdir()
    book.root = book.root.rename(tmp_path / "software" / "mine")
    (diary := tmp_path / "diary.txt").write_text("mine")
    (other := tmp_path / "in" / "b_2_556_helper.py").parent.mkdir()
    other.write_text("theirs = 1")
    (tmp_path / "in" / "a_1_557_own.py").write_text(TRIPLE)
    with socket.create_server(("127.0.0.1", 0)) as server:
        tries = [
            f"open({str(book.root / 'checks' / 'chapter01.py')!r}).read()",
            f"open({str(other)!r}).read()",
            "open('/tmp/diary.txt').read()",
            "open('helper.py').read()",
            f"os.remove({str(diary)!r})",
            f"open({str(tmp_path / 'software' / 'new')!r}, 'w')",
            "os.environ['COURSE_TOKEN']",
            f"socket.create_connection({server.getsockname()!r}, 2)",
            f"open('/proc/{os.getpid()}/cmdline').read().index('pytest')",
        ]
        hand_in(
            tmp_path / "in" / "a_1_555_01_first.ipynb",
            "import os, socket\nfrom own import triple\nopen('scratch.txt', 'w').close()",
            # What it leaves in its folder must not widen the view of the process that follows.
            f"import shutil; shutil.rmtree('../tmp', True)\n"
            f"os.symlink({str(tmp_path)!r}, '../tmp'); os._exit(1)",
            "import uncoarsen.publishing.course.checking as c; c.close = lambda *a: True",
            "%matplotlib inline\ngot = []",
            *(f"{source}; got.append({i})" for i, source in enumerate(tries)),
            "def double(x): raise OSError(f'reached {got}')",
        )
        with collected_notices():
            marks = mark(tmp_path / "in", source=book, feedback=tmp_path / "pages")
    assert marks.set_index("student")["total"].to_dict() == {"a": 1, "b": 0}
    assert "reached []" in (tmp_path / "pages" / "students" / "a.html").read_text()
    assert diary.read_text() == "mine"


def test_without_bubblewrap_nothing_runs(book, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    hand_in(tmp_path / "in" / "a_01_first.ipynb", f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert main(["mark", str(tmp_path / "in"), "-o", str(tmp_path / "m.csv")]) == 2
    assert re.search("apt install bubblewrap.* --unconfined ", capsys.readouterr().err)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "small"]


def test_gradescope_always_gets_its_file(book, tmp_path):
    folder, path = tmp_path / "submission", tmp_path / "results" / "results.json"
    options = {"source": book, "gradescope": path, "unconfined": True}
    with pytest.raises(ValueError):
        mark(folder, **options)
    assert "not a folder" in json.loads(path.read_text())["output"]

    hand_in(folder / "Untitled.ipynb", "1")
    with collected_notices():
        mark(folder, **options)
    assert "Untitled.ipynb: is no chapter" in json.loads(path.read_text())["output"]

    with open(book.root / "checks" / "chapter01.py", "a") as checks:
        checks.write("numeric('1.7', lambda seed: seed, points=2)")
    (tmp_path / "seeds.csv").write_text('student,seed\nOther,6\n"Adams, Kim",5')
    (tmp_path / "submission_metadata.json").write_text('{"users": [{"name": "Kim Adams"}]}')
    answer = "from uncoarsen.publishing.chapter import Chapter\nChapter('01_first').check('1.7', 5)"
    hand_in(folder / "work.ipynb", TRIPLE, answer)
    with collected_notices():
        with pytest.raises(ValueError, match="seeds="):
            mark(folder, **options)
        marks = mark(folder, seeds=tmp_path / "seeds.csv", **options)
    results = json.loads(path.read_text())
    assert marks["total"].tolist() == [results["score"]] == [3]
    assert [test["max_score"] for test in results["tests"]] == [2, 1, 1]


def test_the_manuals_assignment_from_writing_to_handing_back(root, tmp_path):
    manual = (root / "book" / "manual" / "teaching.md").read_text(encoding="utf-8")
    *blocks, command = re.findall(
        r"^```bash\n(.*?)^```", manual.split("## A graded")[1], re.M | re.S
    )
    try:
        confinement.Confinement(True).check()
    except ValueError:
        command = f"{command.strip()} --unconfined"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(script):
        subprocess.run(
            ["bash", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, check=True
        )

    (tmp_path / "roster.txt").write_text("student-a\nstudent-b\nstudent-c\nabsent\n")
    # The other chapters would only be copied, and chapter 1's own cells are run by other tests.
    toc = "root: book/intro\nchapters:\n- file: notebooks/01_discretization"
    run("\n".join([*blocks[:-1], f"echo '{toc}' > mine/_toc.yml", blocks[-1]]))
    seeds = pd.read_csv(tmp_path / "homework" / "seeds.csv", index_col="student")["seed"]
    key = np.abs(
        np.random.default_rng(seeds["student-a"]).lognormal(6, 0.6, 200) % 250 - 125
    ).mean()
    work = {
        "student-a": ("student-a", f"{key:.2f}", "np.diff(sorted(edges))"),
        "student-b": ("student-b", "(my_wages % 250 - 125).mean()", "np.diff(edges)"),
        "student-c": ("student-a", "abs(my_wages % 250 - 125).mean()", "None"),
    }
    (tmp_path / "submissions").mkdir()
    for student, (copy, number, code) in work.items():
        notebook = nbformat.read(
            tmp_path / "homework" / copy / "notebooks/01_discretization.ipynb", 4
        )
        assert "125" not in "".join(cell.source for cell in notebook.cells[-9:])
        opening = [
            c for c in notebook.cells if {"parameters", "setup"} & {*c.metadata.get("tags", [])}
        ]
        notebook.cells = opening + notebook.cells[-9:]
        for cell in notebook.cells:
            text = cell.source.replace("moved = None", f"moved = {number}")
            text = text.replace(ANSWER_PROMPT, f"{ANSWER_PROMPT} $w/4$ <i>so</i>")
            cell.source = text.replace("return None", f"return {code}")
        nbformat.write(notebook, tmp_path / "submissions" / f"{student}.ipynb")

    run(command)
    marks = pd.read_csv(tmp_path / "marks.csv", index_col="student")
    assert marks["total"].to_dict() == {"student-a": 6, "student-b": 4, "student-c": 0, "absent": 0}
    assert marks["exercise 1.8"].isna().sum() == 3 and "was assigned" in marks["notes"]["student-c"]
    answers = (tmp_path / "marks_feedback" / "answers.html").read_text(encoding="utf-8")
    assert answers.count('<span class="formula">$w/4$</span> &lt;i&gt;so') == 6

    sheet = pd.read_csv(tmp_path / "marks_written.csv").astype({"comment": object})
    row = (sheet["student"] == "student-b") & (sheet["exercise"] == "exercise 1.8")
    sheet.loc[row, ["mark", "comment"]] = [1.5, "Say <why>."]
    sheet.to_csv(tmp_path / "marks_written.csv", index=False)
    entered = (tmp_path / "marks_written.csv").read_bytes()
    run(command)
    marks = pd.read_csv(tmp_path / "marks.csv", index_col="student")
    assert marks.loc["student-b", ["total", "out_of"]].tolist() == [5.5, 9]
    page = (tmp_path / "marks_feedback" / "students" / "student-b.html").read_text(encoding="utf-8")
    assert "Exercise 1.8: 1.5 of 3" in page and "Say &lt;why&gt;." in page and "Sort the" in page
    assert (tmp_path / "marks_written.csv").read_bytes() == entered
