"""What the releases showed or stored still works. `record.py` made the files in their folders."""

import gzip
import inspect
import json
import pickle
import pkgutil
import runpy
import shutil
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone

from uncoarsen import load_pickle
from uncoarsen.cli import make_parser
from uncoarsen.core.seeds import derive_seed
from uncoarsen.publishing.records import read_results
from uncoarsen.publishing.sources import Book, read_parameters

HERE = Path(__file__).parent
RELEASES = ["1e37afb", "da4335e"]
RECORD = runpy.run_path(str(HERE / "record.py"))
INTERFACE = json.loads((HERE / RELEASES[-1] / "interface.json").read_text())
ESTIMATORS = {
    f"{release} {name}": stored
    for release in RELEASES
    for name, stored in load_pickle(HERE / release / "estimators.pickle.gz").items()
}


def test_the_names_that_the_docs_showed_take_the_same_calls():
    broken = []
    for name, old in INTERFACE["names"].items():
        item = pkgutil.resolve_name(name)
        if old:
            now = RECORD["arguments"](item).split()
            by_place = [argument for argument in old.split() if argument[0] != "*"]
            by_name = {argument.lstrip("*") for argument in old.split()}
            if now[: len(by_place)] != by_place or by_name - {*inspect.signature(item).parameters}:
                broken.append(name)
    # A release is always shuffled, and no exercise is retired.
    assert [name.rpartition(".")[2] for name in broken] == ["Release", "exercise"]


def test_released_flags_and_parameters_still_exist():
    now, book = RECORD["flags"](make_parser()), Book.installed()
    for command, flags in INTERFACE["flags"].items():
        assert set(flags) <= set(now[command])
    for name, parameters in INTERFACE["parameters"].items():
        assert set(parameters) <= set(read_parameters(book.notebook(name)))


@pytest.mark.filterwarnings("ignore::uncoarsen.core.checks.UncoarsenWarning")
@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_stored_estimator_predicts_as_it_did(name, tmp_path):
    stored, columns, expected = ESTIMATORS[name]
    if b"sklearn.tree" in stored and not sklearn.__version__.startswith("1.9."):
        pytest.skip("It holds trees of scikit-learn 1.9, which no other version reads.")
    (tmp_path / "model").write_bytes(stored)
    model = load_pickle(tmp_path / "model")
    joblib.dump({"again": [model]}, tmp_path / "model", compress=3)
    (again,) = load_pickle(tmp_path / "model")["again"]
    for copy in (model, again, pickle.loads(pickle.dumps(model))):
        found = RECORD["predictions"](copy, pd.DataFrame(columns))
        for method, values in expected.items():
            np.testing.assert_allclose(found[method], values, rtol=1e-6, atol=1e-9, err_msg=method)
    assert repr(clone(model)) == repr(model)


@pytest.mark.parametrize("content", [b"", b"name,pay\n", pickle.dumps(list(range(99)))[:-9]])
def test_a_file_that_is_no_pickle_is_named(content, tmp_path):
    (tmp_path / "model.pkl").write_bytes(content)
    with pytest.raises(ValueError, match="model.pkl is not a whole pickle"):
        load_pickle(tmp_path / "model.pkl")


@pytest.mark.parametrize("release", RELEASES)
def test_a_stored_rerun_opens_whole(release, tmp_path):
    path = tmp_path / "out.ipynb"
    path.write_bytes(gzip.decompress((HERE / release / "rerun.ipynb.gz").read_bytes()))
    tables = read_results(path)
    expected = json.loads((HERE / release / "rerun_tables.json").read_text())
    assert (
        tables["claims"]["evidence_url"].str.startswith("notebooks/01_discretization.html#").all()
    )
    tables["claims"] = tables["claims"][expected["claims"].splitlines()[0].split(",")]
    assert {name: table.to_csv(index=False) for name, table in tables.items()} == expected


@pytest.mark.parametrize("release", RELEASES)
def test_stored_profiles_are_accepted(release, root, tmp_path):
    shutil.copy(HERE / release / "profiles.yml", tmp_path)
    shutil.copy(root / "_toc.yml", tmp_path)
    shutil.copytree(root / "notebooks", tmp_path / "notebooks")
    book = Book(tmp_path)
    full = {name: book.parameters(name, "full") for name in book.chapters}
    assert full["03_toy_example"]["repeats"] >= 100


def test_what_read_a_stored_audit_reads_a_new_one():
    for kind, now in RECORD["audits"]().items():
        for release in RELEASES:
            stored = json.loads((HERE / release / "audits.json").read_text())[kind]
            assert set(stored) <= set(now)
            for part in (key for key, value in stored.items() if isinstance(value, dict)):
                # A release is null when something stops it.
                assert now["stops"] if now[part] is None else {*stored[part]} <= {*now[part]}, part


def test_seeds_are_those_of_the_release():
    assert derive_seed(0) == 1902355473
    assert derive_seed(2026, "toy", 0.05, 3) == 12652433
    assert derive_seed(7, "student", "Zoë") == 1249136949
    assert derive_seed(1, 5.0, -2) == 1188028246
