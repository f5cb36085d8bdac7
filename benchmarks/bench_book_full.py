"""The whole book in the full profile, cold."""

import tempfile
from pathlib import Path

from bench_book import COMMAND, seconds, within
from harness import Result


def run() -> list[Result]:
    """Time a fresh copy of the book."""
    with tempfile.TemporaryDirectory() as scratch:
        seconds([*COMMAND, "new", "."], Path(scratch))
        taken = seconds([*COMMAND, "build", "--profile", "full"], Path(scratch))
    return [within("The full book, cold", taken, 420)]
