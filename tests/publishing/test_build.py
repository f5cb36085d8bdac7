import subprocess
import sys

import nbformat
import pandas as pd
import papermill
import pytest

from uncoarsen.publishing import execute
from uncoarsen.publishing.build import build
from uncoarsen.publishing.errors import BuildError
from uncoarsen.publishing.records import read_results
from uncoarsen.publishing.sources import Book, read_parameters
from uncoarsen.publishing.sweep import sweep


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def ran(book):
    log = book.root / "ran.txt"
    names = sorted(log.read_text().split()) if log.exists() else []
    log.unlink(missing_ok=True)
    return names


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_life_of_a_site(small_book):
    book, out = small_book, small_book.root / "_build"
    build(book, profile="full", jobs=2)
    assert ran(book) == book.chapters
    page = (out / "html/notebooks/01_first.html").read_text()
    assert "<strong>full</strong>" in page and "The double is 42." in page and "&lt;b&gt;" in page
    assert "mybinder" not in page
    assert "The double is 42." in (out / "html/book/intro.html").read_text()
    assert pd.read_csv(out / "results/01_first_twice.csv")["double"].tolist() == [42]
    claims = pd.read_csv(out / "results/claims.csv")
    assert " ".join(claims) == "paper section claim evidence verdict reading evidence_url"
    assert claims["evidence"].tolist() == [f"Rule: A rule. Found: Seed {n}." for n in (21, 1)]
    download = nbformat.read(out / "html/_sources/notebooks/01_first.ipynb", 4)
    assert read_parameters(download)["seed"].default == 21

    edit(book.script("01_first"), "A small chapter", "A new title")
    build(book, profile="full")
    assert ran(book) == []
    assert "A new title" in (out / "html/notebooks/01_first.html").read_text()

    before = snapshot(out / "html"), snapshot(out / "results")
    edit(book.script("02_second"), "[2 * seed]", "[seed / 0]")
    with pytest.raises(BuildError, match=r"(?s)02_second failed in cell 4.*ZeroDivisionError"):
        build(book, profile="full")
    edit(book.script("02_second"), "[seed / 0]", "[2 * seed]")
    edit(book.root / "book/intro.md", "# Front", "# Front\n\n[gone](absent.md)")
    for _ in range(2):
        with pytest.raises(BuildError, match="absent"):
            build(book, profile="full")
    assert (snapshot(out / "html"), snapshot(out / "results")) == before


def test_plain_jupyter_book_gives_results_and_a_named_repository_gives_buttons(small_book):
    edit(small_book.root / "_config.yml", 'url: ""', "url: https://github.com/example/example")
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    subprocess.run([*command, "build", ".", "-W", "-q"], cwd=small_book.root, check=True)
    page = (small_book.root / "_build/html/notebooks/02_second.html").read_text()
    assert "The double is 2." in page and "mybinder.org/v2/gh/example/example" in page


def test_what_outdates_a_chapter(small_book, monkeypatch):
    def key(**overrides):
        return execute.plan(small_book, "01_first", "quick", overrides).key

    data = small_book.root / "data.csv"
    data.write_text("1")
    keys = [key(), key(seed=2), key(file="data.csv")]
    assert key(seed=1) == keys[0]
    data.write_text("2")
    keys.append(key(file="data.csv"))
    monkeypatch.setattr(execute, "library_fingerprint", lambda: "edited")
    assert len({*keys, key()}) == 5


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("quick:\n  01_first: {sead: 2}", "'sead'. Did you mean 'seed'"),
        ("quick:\n  01_frist: {seed: 2}", "Did you mean '01_first'"),
        ("quick:\n  all: {sead: 2}", "Did you mean 'seed'"),
        ("quick: [1]", "must map"),
        ("quick: {", "not valid YAML"),
        ("fast:", "'quick'"),
    ],
)
def test_a_bad_profile_is_named(small_book, text, named):
    (small_book.root / "profiles.yml").write_text(text)
    with pytest.raises(ValueError, match=named):
        build(Book(small_book.root))


def test_plain_papermill_takes_a_seed_and_refuses_a_misspelling(small_book, monkeypatch):
    monkeypatch.chdir(small_book.root)
    nbformat.write(small_book.notebook("01_first"), "in.ipynb")
    papermill.execute_notebook("in.ipynb", "out.ipynb", {"seed": 7}, progress_bar=False)
    assert read_results("out.ipynb")["twice"]["double"].tolist() == [14]
    with pytest.raises(papermill.PapermillExecutionError, match="'sed'. Did you mean 'seed'"):
        papermill.execute_notebook("in.ipynb", "out.ipynb", {"sed": 7}, progress_bar=False)


def test_a_sweep_lands_in_one_table_and_reuses_its_runs(small_book, monkeypatch):
    monkeypatch.chdir(small_book.root)
    sweep("1", "twice", {"seed": [3]})
    table = sweep("01_first", "twice", {"seed": [3, 4]})
    assert table[["seed", "double"]].to_numpy().tolist() == [[3, 6], [4, 8]]
    assert len(ran(small_book)) == 2


@pytest.mark.parametrize("suffix", [".py", ".ipynb"])
def test_an_edit_to_either_twin_goes_round(small_book, suffix):
    script = small_book.script("01_first")
    edit(script.with_suffix(suffix), "A small chapter", "Edited")
    assert small_book.twins_differ("01_first")
    subprocess.run([sys.executable, "-m", "jupytext", "-q", "--sync", script], check=True)
    assert not small_book.twins_differ("01_first")
    assert "Edited" in script.read_text()


def test_a_run_in_place_is_named_by_the_run_and_by_the_build(small_book, monkeypatch):
    monkeypatch.chdir(small_book.root)
    twin = "notebooks/01_first.ipynb"
    with pytest.raises(papermill.PapermillExecutionError, match="run in place"):
        papermill.execute_notebook(twin, twin, {"seed": 7}, progress_bar=False)
    with pytest.raises(ValueError, match="run in place.*jupytext --to ipynb"):
        build(small_book)
    jupytext = [sys.executable, "-m", "jupytext", "-q"]
    subprocess.run([*jupytext, "--sync", twin], check=True)
    with pytest.raises(ValueError, match="run in place"):
        build(small_book)


def test_a_tuple_reaches_a_chapter_as_numbers(small_book):
    script = small_book.script("01_first")
    edit(script, 'file: str = ""', "file: tuple = (50, 100)")
    edit(script, "[2 * seed]", "[sum(file)]")
    runs = [
        execute.plan(small_book, "01_first", "quick", given) for given in ({}, {"file": (1, 2)})
    ]
    execute.execute(small_book, runs)
    assert [read_results(run.notebook)["twice"]["double"][0] for run in runs] == [150, 3]


def test_stray_outputs_stop_the_build_and_notices_are_prose(small_book):
    cells = [
        '# %% tags=["hide-input"]\n41 + 1',
        "# %%\n[object()]",
        '# %%\nimport warnings\nwarnings.warn("Odd")',
        '# %%\nprint("<meant>")\n43',
        '# %%\nfrom uncoarsen.core.notices import notify\nnotify("Few *rows*.")',
    ]
    with open(small_book.script("01_first"), "a") as script:
        script.write("\n" + "\n\n".join(cells) + "\n")
    with pytest.raises(BuildError) as failure:
        build(small_book)
    hidden, listed, warned = str(failure.value).splitlines()[1:]
    assert hidden == "01_first, cell 5: 42" and "<object" in listed and "Odd" in warned
