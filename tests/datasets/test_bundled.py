import gzip
import shutil

import pytest

from uncoarsen.datasets import bundled
from uncoarsen.datasets.bundled import NAMES, load
from uncoarsen.datasets.examples import example
from uncoarsen.datasets.north_carolina import load_precincts, true_tables

ROWS = {
    "auto_mpg": 398,
    "boston": 506,
    "student": 649,
    "automobile": 205,
    "california": 20640,
    "bike": 17379,
    "australian": 690,
    "breast_cancer": 699,
    "heart": 270,
    "votes": 435,
    "cps_wages": 28155,
    "gss_income_bands": 17137,
    "cces_votes": 44932,
    "census2000": 29501,
    "loans": 10000,
}


@pytest.mark.parametrize("name", NAMES)
def test_each_set_has_its_published_size_and_no_target_among_its_features(name):
    data = load(name)
    assert len(data.X) == len(data.y) == ROWS[name]
    assert data.card.target not in data.X
    if data.card.positive is not None:
        assert set(data.y) == {0, 1}


def test_the_cards_cautions_are_true():
    assert (load("boston").y == 50).sum() == 16
    assert (load("california").y == 500_001).sum() == 965
    assert round(100 * (load("gss_income_bands").y.dropna() == "$25000 or more").mean()) == 65


def test_changing_a_loaded_set_does_not_change_the_next():
    frame = load("heart").frame
    frame["age"] = 0
    assert load("heart").frame["age"].min() > 0


def test_an_altered_file_is_refused(tmp_path, monkeypatch):
    shutil.copy(bundled._FOLDER / "SHA256SUMS", tmp_path)
    (tmp_path / "heart.csv.gz").write_bytes(gzip.compress(b"age\n1\n"))
    monkeypatch.setattr(bundled, "_FOLDER", tmp_path)
    with pytest.raises(OSError, match="checksum"):
        load("heart")


def test_north_carolinas_true_tables_have_the_published_margins():
    (race, party), tables = load_precincts(), true_tables()
    assert (tables.sum(axis=2) == race).all(axis=None)
    assert (tables.sum(axis=1) == party).all(axis=None)
    assert list(example("north_carolina")) == ["county", "precinct", *race, *party]
