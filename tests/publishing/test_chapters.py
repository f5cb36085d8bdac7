"""The real chapters keep the conventions of CONTRIBUTING.md."""

import ast
import re

import nbformat
import papermill
import pytest

from uncoarsen.publishing.records import headings
from uncoarsen.publishing.sources import Book, read_parameters, tags

BOOK = Book.installed()
TEACHING = [name for name in BOOK.chapters if int(name[:2]) not in (14, 15, 16)]


@pytest.mark.parametrize("name", BOOK.chapters)
def test_twins_agree_and_hold_no_outputs(name):
    assert not BOOK.twins_differ(name), f"Run: jupytext --sync notebooks/{name}.py"
    twin = nbformat.read(BOOK.script(name).with_suffix(".ipynb"), 4)
    assert not any(cell.get("outputs") for cell in twin.cells)
    assert twin.metadata.kernelspec.name == "python3" and twin.metadata.jupytext.formats


@pytest.mark.parametrize("name", BOOK.chapters)
def test_papermill_and_the_chapter_see_every_parameter(name):
    notebook = BOOK.notebook(name)
    declared = read_parameters(notebook)
    assert "seed" in declared and all(parameter.help for parameter in declared.values())
    assert set(papermill.inspect_notebook(BOOK.script(name).with_suffix(".ipynb"))) == set(declared)
    setup = "\n".join(cell.source for cell in notebook.cells if "setup" in tags(cell))
    calls = [node for node in ast.walk(ast.parse(setup)) if isinstance(node, ast.Call)]
    (call,) = (call for call in calls if ast.unparse(call.func) == "Chapter")
    assert call.args[0].value == name
    assert {keyword.arg for keyword in call.keywords} == set(declared)


@pytest.mark.parametrize("name", BOOK.chapters)
def test_the_defaults_are_the_quick_profile(name):
    defaults = {key: item.default for key, item in read_parameters(BOOK.notebook(name)).items()}
    assert BOOK.parameters(name, "quick") == defaults
    assert BOOK.parameters(name, "full").get("repeats", 1) >= defaults.get("repeats", 1)


@pytest.mark.parametrize("name", BOOK.chapters)
def test_the_prose_is_plain_markdown(name):
    prose = "\n".join(c.source for c in BOOK.notebook(name).cells if c.cell_type == "markdown")
    assert not re.search(r"```\{|:::|\{[\w:-]+\}`|^\(\S+\)=$", prose, re.M)


@pytest.mark.parametrize("name", TEACHING)
def test_a_teaching_chapter_is_a_lesson(name):
    cells = BOOK.notebook(name).cells
    (goals,) = (cell.source for cell in cells if "goals" in tags(cell))
    assert all(part in goals for part in ("You will learn", "Before you start", "Time"))
    titles = " ".join(title for cell in cells for title in headings(cell))
    assert all(
        part in titles for part in ("Take-aways", "(on paper)", "(in code)", "(change a parameter)")
    )
    assert "Further reading" in titles
    roles = [tag[0] for cell in cells for tag in tags(cell) if tag in ("exercise", "solution")]
    assert re.fullmatch("(es+){3,}", "".join(roles))


def statements(cell):
    return sum(isinstance(node, ast.stmt) for node in ast.walk(ast.parse(cell.source)))


@pytest.mark.parametrize("name", BOOK.chapters)
def test_hidden_code_is_short_and_folds_in_jupyterlab(name):
    twin = nbformat.read(BOOK.script(name).with_suffix(".ipynb"), 4)
    for cell in (*BOOK.notebook(name).cells, *twin.cells):
        if "hide-input" in tags(cell):
            assert statements(cell) <= 12 and len(cell.source.splitlines()) <= 36
            assert cell.metadata.get("jupyter") == {"source_hidden": True}


@pytest.mark.parametrize("name", TEACHING)
def test_a_teaching_chapter_shows_its_work(name):
    cells = BOOK.notebook(name).cells
    assert sum(statements(c) for c in cells if c.cell_type == "code" and not tags(c)) >= 25


def test_the_chapters_cite_thirty_works_that_the_bibliography_holds():
    text = "\n".join(BOOK.script(name).read_text(encoding="utf-8") for name in BOOK.chapters)
    cited = set(re.findall(r"references\.md#([\w-]+)", text))
    entries = (BOOK.root / "book" / "references.bib").read_text(encoding="utf-8")
    assert len(cited) >= 30 and cited <= set(re.findall(r"^@\w+\{([\w-]+),", entries, re.M))
