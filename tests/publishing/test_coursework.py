import ast
import builtins

import pytest

from uncoarsen.cli import main
from uncoarsen.publishing.course.checking import exercises
from uncoarsen.publishing.course.copying import (
    assign_copies,
    copy_book,
)
from uncoarsen.publishing.execute import execute, plan
from uncoarsen.publishing.records import records
from uncoarsen.publishing.render import render
from uncoarsen.publishing.site.downloads import portable
from uncoarsen.publishing.sources import Book, cell_contents, read_parameters, tags

BOOK = Book.installed()


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    copy_book(folder, student=True, seed=77)
    return Book(folder)


def test_a_copy_has_the_same_cells_and_pages(tmp_path):
    copy_book(tmp_path / "a" / "b")
    copy = Book(tmp_path / "a" / "b")
    for name in BOOK.chapters:
        assert cell_contents(copy.notebook(name)) == cell_contents(BOOK.notebook(name))
    assert all(any(copy.root.glob(f"{page}.*")) for page in BOOK.pages)


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    with pytest.raises(ValueError, match="already exists"):
        copy_book(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]


def names(cells, context):
    nodes = [n for c in cells if c.cell_type == "code" for n in ast.walk(ast.parse(c.source))]
    found = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, context)}
    if context is ast.Store:
        found |= {n.name for n in nodes if isinstance(n, ast.FunctionDef | ast.ExceptHandler)}
        found |= {n.arg for n in nodes if isinstance(n, ast.arg)}
        found |= {(n.asname or n.name).split(".")[0] for n in nodes if isinstance(n, ast.alias)}
    return found


@pytest.mark.parametrize("name", BOOK.chapters)
def test_the_student_edition_neither_holds_nor_needs_a_solution(student, name):
    notebook = student.notebook(name)
    assert not student.twins_differ(name)
    assert read_parameters(notebook)["seed"].default == 77
    left = "\n".join(cell.source for cell in notebook.cells)
    for cell in BOOK.notebook(name).cells:
        assert "solution" not in tags(cell) or cell.source not in left
    assert names(notebook.cells, ast.Load) <= names(notebook.cells, ast.Store) | set(dir(builtins))


def test_a_student_chapter_runs_unsolved(student):
    run = plan(student, student.chapters[0], "quick")
    execute(student, [run])
    assert {check["status"] for check in records(run.notebook, "check")} == {"blank"}


def test_a_seed_follows_the_name_alone(small_book, tmp_path):
    first = assign_copies(["a", "b/../c"], tmp_path / "one", source=small_book)
    second = assign_copies(["new", "a"], tmp_path / "two", source=small_book)
    assert first["folder"].tolist() == ["a", "b_c"] and first["seed"].is_unique
    own = read_parameters(Book(tmp_path / "two" / "a").notebook("01_first"))["seed"].default
    assert first["seed"][0] == second["seed"][1] == own
    with pytest.raises(ValueError, match="'A'"):
        assign_copies(["a", "A"], tmp_path / "three", source=small_book)
    assert not (tmp_path / "three").exists()


OWN_EXERCISES = """
# %% [markdown] tags=["exercise"]
# ### Exercise 1.8 (on paper)
#
# Why?

# %% [markdown] tags=["exercise"]
# ### Exercise 1.9 (in code)


# %% tags=["starter"]
def triple(x):
    return None  # your code here


# %% tags=["solution", "private"]
def triple(x):
    return x + x + x  # unpublished


# %% tags=["check"]
chapter.check("1.9", triple)
"""
OWN_CHECK = """
from uncoarsen.publishing.course.checking import Hint, attempt, close, exercise


@exercise("1.9", function="triple")
def _triple(answer):
    if not close(attempt(answer, 2), 6):
        raise Hint("Try <b>two</b> first.")
"""


@pytest.fixture
def own_book(small_book):
    with open(small_book.script("01_first"), "a") as script:
        script.write(OWN_EXERCISES)
    (small_book.root / "checks").mkdir()
    (small_book.root / "checks" / "chapter01.py").write_text(OWN_CHECK)
    return small_book


def test_an_instructors_checks_and_private_solutions_stay_in_their_copy(own_book, tmp_path):
    run = plan(own_book, "01_first", "quick")
    execute(own_book, [run])
    assert [check["status"] for check in records(run.notebook, "check")] == ["correct"]
    assert "unpublished" not in render(run, "quick") + str(portable(run, own_book, "quick", "", ""))
    assert "1.9" not in exercises(1)

    assert main(["new", str(tmp_path / "s"), "--student", "--from", str(own_book.root)]) == 0
    texts = [path.read_text() for path in (tmp_path / "s").rglob("*") if path.is_file()]
    assert not any("unpublished" in text or "Try <b>" in text for text in texts)
    student = Book(tmp_path / "s")
    run = plan(student, "01_first", "quick")
    execute(student, [run])
    assert "when you hand it in" in records(run.notebook, "check")[0]["message"]
