import threading

import pytest
from tqdm import tqdm

from uncoarsen.core import progress


@pytest.fixture(autouse=True)
def at_once(monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "_LOG_SECONDS", 0)
    monkeypatch.delenv("UNCOARSEN_PROGRESS", raising=False)


def test_the_count_may_pass_the_total(capsys):
    with progress.Progress("Trying", 2) as bar:
        bar.advance(3)
    assert "Trying: 3 of 3" in capsys.readouterr().err


def test_a_fault_in_showing_stops_nothing_and_leaves_no_lock(monkeypatch):
    def broken(self, text):
        raise BrokenPipeError

    monkeypatch.setattr(progress._Lines, "write", broken)
    with progress.Progress("Trying", 2) as bar:
        bar.advance()
    assert bar.done == 1
    other = threading.Thread(target=lambda: tqdm.write("", end=""), daemon=True)
    other.start()
    other.join(60)
    assert not other.is_alive()
