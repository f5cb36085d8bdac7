"""How long a reader waits: the command, the import, and the quick book cold and warm."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import Result

COMMAND = [sys.executable, "-m", "uncoarsen"]


def seconds(command: list[str], folder: Path) -> float:
    """Return the wall time of a command, with no cache but the folder's own."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("UNCOARSEN_")}
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def within(work: str, taken: float, limit: float) -> Result:
    """Return the row for a time and its limit."""
    return Result(work, f"{taken:.{2 * (taken < 5)}f} s", f"under {limit:g} s", taken < limit)


def run() -> list[Result]:
    """Time a fresh copy of the book."""
    with tempfile.TemporaryDirectory() as scratch:
        book = Path(scratch)

        def median(command: list[str]) -> float:
            return statistics.median(seconds(command, book) for _ in range(5))

        results = [
            within("`uncoarsen --help`", median([*COMMAND, "--help"]), 0.5),
            within("`import uncoarsen`", median([sys.executable, "-c", "import uncoarsen"]), 1.5),
        ]
        every = median([sys.executable, "-c", "from uncoarsen import *"])
        results.append(Result("Importing every estimator as well", f"{every:.2f} s"))
        seconds([*COMMAND, "new", "."], book)
        build = [*COMMAND, "build"]
        results.append(within("The quick book, cold", seconds(build, book), 180))
        results.append(within("Again, with nothing changed", seconds(build, book), 20))
        with open(book / "book" / "primer.md", "a", encoding="utf-8") as page:
            page.write("\nOne more sentence.\n")
        results.append(within("Again, after a prose edit", seconds(build, book), 20))
        return results
