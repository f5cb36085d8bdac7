import numpy as np
import pytest

from uncoarsen.core import fingerprint, progress
from uncoarsen.core.cache import Store
from uncoarsen.core.checks import UncoarsenWarning, as_numbers, check_fraction, check_integer
from uncoarsen.core.files import atomic_path, atomic_write
from uncoarsen.core.seeds import derive_seed
from uncoarsen.groups.inputs import check_shares


def test_seeds_follow_values_not_types():
    assert derive_seed(1, 5, 0.25) == derive_seed(np.int64(1), 5.0, np.float32(0.25))
    assert len({derive_seed(s, name, r) for s in (0, 1) for name in "ab" for r in range(50)}) == 200


@pytest.mark.parametrize("value", [0, 1, -0.1, 5, "half", True, float("nan")])
def test_a_bad_fraction_is_named(value):
    with pytest.raises(ValueError, match=f"share.*{value}"):
        check_fraction(value, "share")


@pytest.mark.parametrize("value", [0, 2.5, "3", True])
def test_a_bad_count_is_named(value):
    with pytest.raises(ValueError, match=f"repeats.*{value}"):
        check_integer(value, "repeats")


@pytest.mark.parametrize("value", ["5,0.5", "[5, 0.5]", (5, 0.5), np.array([5, 0.5])])
def test_lists_are_read_as_papermill_passes_them(value):
    assert as_numbers(value, "x") == [5, 0.5]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(KeyError), atomic_path(path) as temporary:
        temporary.write_text("half")
        raise KeyError
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-1], lambda b: b"", lambda b: b.replace(b"7", b"8")]
)
def test_a_damaged_entry_is_absent(tmp_path, damage):
    store = Store(tmp_path)
    store.put("key", "7")
    assert store.get("key") == "7"
    (path,) = tmp_path.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert store.get("key") is None


def test_fingerprints_follow_imports_and_data(tmp_path, monkeypatch):
    files = {
        "study.py": '"data"\ndef f():\n    from uncoarsen.part import (\n        model,\n    )\n',
        "part/model.py": "",
        "other.py": "",
        "data/table.csv.gz": "",
    }
    (tmp_path / "part").mkdir()
    (tmp_path / "data").mkdir()
    for name, text in {**files, "part/__init__.py": ""}.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(fingerprint, "PACKAGE", tmp_path)

    def both():
        study = fingerprint._dependencies.__wrapped__("uncoarsen.study")[1]
        return study, fingerprint.library_fingerprint()

    for name in files:
        before = both()
        (tmp_path / name).write_text(files[name] + "# edited\n")
        assert (both()[0] != before[0]) == (name != "other.py")
        assert both()[1] != before[1]


def test_long_work_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_LOG_SECONDS", 0)
    monkeypatch.delenv("UNCOARSEN_PROGRESS", raising=False)
    with progress.Progress("Fitting", 4) as bar:
        bar.advance()
    assert "Fitting: 1 of 4" in capsys.readouterr().err


def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link.csv"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    with atomic_path(link) as temporary:
        temporary.write_text("new")
        assert temporary.stat().st_mode & 0o077 == 0 and temporary.suffix == ".csv"
    assert link.is_symlink() and real.read_text() == "new"
    assert real.stat().st_mode & 0o777 == 0o640


def test_a_notice_points_at_the_callers_line():
    with pytest.warns(UncoarsenWarning) as caught:
        check_shares([0.5] * 4, [0, 0, 1, 1], 4)
    assert caught[0].filename == __file__


def test_a_read_only_file_is_not_replaced(tmp_path):
    (path := tmp_path / "kept.csv").write_text("mine")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="kept.csv is read-only"):
        atomic_write(path, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
