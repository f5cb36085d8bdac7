"""The loaders that download, on made-up files from a loopback server."""

import hashlib
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from uncoarsen.datasets import ballots, county_incomes, downloads

MADE_UP = Path(__file__).with_name("made_up")


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Serve the made-up files in the mirror's layout, and yield the folder of the counties'."""
    for module in (ballots, county_incomes):
        files = [file for file in module._SOURCE.checksums if (MADE_UP / file).exists()]
        sums = {file: hashlib.sha256((MADE_UP / file).read_bytes()).hexdigest() for file in files}
        source = module._SOURCE._replace(checksums=sums)
        monkeypatch.setattr(module, "_SOURCE", source)
        folder = tmp_path / "mirror" / source.package / source.commit / "data"
        shutil.copytree(MADE_UP, folder)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setattr(downloads, "_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("UNCOARSEN_DATA", str(tmp_path / "data"))
        yield folder
        server.shutdown()
    ballots._election.cache_clear()


def test_the_counties_are_downloaded_once(served):
    first = county_incomes.load_counties()
    assert first.to_numpy().tolist() == [
        ["01001", "Erewhon", "Doña County", "Less than $10,000", 5],
        ["01001", "Erewhon", "Doña County", "$10,000 to $24,999", 7],
        ["01001", "Erewhon", "Doña County", "$25,000 or more", 2],
    ]
    assert county_incomes.load_published().loc["01001"].to_dict() == {
        "mean": 17000,
        "median": 14000,
        "gini": 0.4,
    }
    shutil.rmtree(served)
    assert county_incomes.load_counties().equals(first)


@pytest.mark.filterwarnings("error")
def test_small_options_are_merged_and_empty_stations_dropped(served):
    parties, candidates = ballots.load_ballots("NZ_2017", "Midvale")
    assert parties.to_dict("list") == {"Blue": [9, 29], "Other": [1, 1], "Red": [40, 20]}
    assert list(candidates) == ["Blue (B)", "Candidate 3", "Red"]
    assert list(candidates.index) == [1, 2]
    truth = ballots.official_table("NZ_2017", "Midvale")
    assert truth.loc["Red"].to_dict() == {"Blue (B)": 4, "Candidate 3": 12, "Red": 44}
    assert truth.sum().equals(candidates.sum()) and truth.sum(axis=1).equals(parties.sum())
    with pytest.raises(ValueError, match="Did you mean 'Midvale'"):
        ballots.load_ballots("NZ_2017", "Midval")


def test_a_broken_download_leaves_nothing_behind(served, tmp_path):
    (served / "county_bins.rda").write_bytes((MADE_UP / "county_bins.rda").read_bytes()[:50])
    with pytest.raises(OSError, match="county_bins.rda arrived damaged"):
        county_incomes.load_counties()
    assert list((tmp_path / "data").iterdir()) == []


def test_a_failed_download_says_which_files_to_put_where(served, tmp_path):
    shutil.rmtree(served)
    with pytest.raises(OSError, match="could not be downloaded") as failure:
        county_incomes.load_counties()
    for part in (str(tmp_path / "data"), "UNCOARSEN_DATA", "county_bins.rda", "county_true.rda"):
        assert part in str(failure.value)
    shutil.copy(MADE_UP / "county_bins.rda", tmp_path / "data")
    assert len(county_incomes.load_counties()) == 3


def test_a_damaged_copy_is_named_and_left_alone(served, tmp_path):
    shutil.rmtree(served)
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "county_true.rda").write_text("mine")
    with pytest.raises(OSError, match="county_true.rda in .* is damaged"):
        county_incomes.load_published()
    assert (tmp_path / "data" / "county_true.rda").read_text() == "mine"
