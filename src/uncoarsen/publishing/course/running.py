"""Run one submission in a process of its own, and check its answers from outside that process."""

import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from uncoarsen.publishing.course.checking import Exercise, Outcome, Question, load_checks
from uncoarsen.publishing.course.confinement import Confinement
from uncoarsen.publishing.course.link import Broken, Link, Remote
from uncoarsen.publishing.course.submissions import Submission

# Enough of a notebook's errors, and of each, to show a student what went wrong.
_MOST_ERRORS, _MOST_CHARACTERS = 5, 500
# In seconds: for Python to start, for an interrupted cell to end, and the least that a cell gets.
_STARTING, _GRACE, _LEAST = 180, 2, 10


class _Process(Link):
    """A link to a new student's process, which is ended if a request outlasts `seconds`."""

    def __init__(self, confinement: Confinement, scratch: Path, chapter: int) -> None:
        code = f"from uncoarsen.publishing.course.worker import serve; serve({chapter})"
        self._process = process = confinement.start(code, scratch)
        assert process.stdin and process.stdout
        super().__init__(process.stdout, process.stdin, marker=True)
        self.seconds: float = _STARTING
        self.late = False
        self.notebook = Remote(self, 0)

    def ask(self, operation: str, /, *args: Any, **kwargs: Any) -> Any:
        timer = threading.Timer(self.seconds + _GRACE, self._time_out)
        timer.start()
        try:
            return super().ask(operation, *args, **kwargs)
        finally:
            timer.cancel()

    def _time_out(self) -> None:
        self.late = True
        self._kill()

    def _kill(self) -> None:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()

    def close(self) -> None:
        self._kill()
        with suppress(OSError):
            self._process.__exit__(None, None, None)


class _Run:
    """One submission's cells and checks. If its process ends, a new one takes up the rest."""

    def __init__(
        self, item: Submission, confinement: Confinement, scratch: Path, timeout: int, budget: float
    ) -> None:
        self._item, self._timeout, self._deadline = item, timeout, time.monotonic() + budget
        self._start = (confinement, scratch, item.chapter)
        self._process: _Process | None = None
        cells = enumerate(item.notebook.cells, 1)
        self._cells = {i: cell.source for i, cell in cells if cell.cell_type == "code"}
        self._unfinished: set[int] = set()
        self._raised: dict[int, str] = {}

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process = None

    def _named(self, position: int) -> str:
        opening = self._cells[position].strip().partition("\n")[0][:80]
        return f"cell {position} (“{opening}”)"

    @contextmanager
    def _step(self, name: str, process: _Process) -> Iterator[None]:
        """Limit the time of a step. If it hangs or crashes, note that, and raise Broken."""
        # No step takes more than half of the time that is left, so that every one gets a turn.
        left = self._deadline - time.monotonic()
        process.seconds = min(self._timeout, max(left / 2, _LEAST))
        stopped = f"{name} was stopped after {process.seconds:.0f} s"
        try:
            yield
        except TimeoutError:
            self._item.notes.append(stopped)
        except (Broken, Exception):  # Whatever the student's process says costs only this step.
            self._item.notes.append(stopped if process.late else f"{name} crashed")
            self.close()
            raise Broken from None

    def _ready(self) -> _Process:
        """Return a process that has run every cell, but for those that hang or crash."""
        while self._process is None:
            self._process = process = _Process(*self._start)
            run = process.notebook.run
            with suppress(Broken):
                for position in sorted(self._cells.keys() - self._unfinished):
                    with self._step(self._named(position), process):
                        self._unfinished.add(position)
                        if error := run(self._cells[position], process.seconds):
                            self._raised[position] = str(error)[:_MOST_CHARACTERS]
                        self._unfinished.remove(position)
        return self._process

    def check(self, number: str, item: Exercise | Question) -> Outcome:
        process = self._ready()
        calls = [self._named(i) for i, source in self._cells.items() if f'"{number}"' in source]
        name = " in ".join([f"exercise {number}", *calls[-1:]])
        with suppress(Broken), self._step(name, process):
            return _judge(process.notebook, number, item, self._item.assigned)
        return Outcome("wrong", f"Your {self._item.notes[-1]}.")

    def note_errors(self) -> None:
        for position, error in sorted(self._raised.items())[:_MOST_ERRORS]:
            if not self._item.errors:
                self._item.notes.append(f"cell {position} raised {error.partition(':')[0]}")
            self._item.errors.append(f"In {self._named(position)}: {error}")


def _judge(notebook: Remote, number: str, item: Exercise | Question, seed: int | None) -> Outcome:
    function = item.function if isinstance(item, Exercise) else None
    answer = notebook.answer(number, function)
    try:
        outcome = item.judge(answer, seed)
    except Exception as error:
        # A key is the instructor's own code, but a check may have met anything.
        status = "wrong" if function else "unmarked"
        outcome = Outcome(status, f"The check met {type(error).__name__}: {error}", raised=True)
    if isinstance(item, Exercise) and not item.private and outcome.status == "correct":
        # A rule on how a function works, such as "without the library", shows only from inside.
        # What the student's process says of itself can lower the mark, and never raise it.
        hint, credit = notebook.objection(number, function)
        if 0 <= credit < 1:
            outcome = Outcome("wrong", str(hint), credit=float(credit))
    return replace(outcome, message=outcome.message[:_MOST_CHARACTERS])


def run_submission(
    item: Submission, root: Path, confinement: Confinement, timeout: int, budget: float
) -> Submission:
    """Run a submission, and return it with its outcomes and notes.

    Parameters
    ----------
    item : Submission
        The student's notebook.
    root : Path
        The book whose checks count.
    confinement : Confinement
        How the student's process starts.
    timeout : int
        Seconds that one cell, or one call of a function, may take.
    budget : float
        Seconds that the whole should take. As they run out, `timeout` is shortened.
    """
    known = load_checks(item.chapter, root)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        run = _Run(item, confinement, scratch, timeout, budget)
        # Every student was given book/, which may hold data and the public checks.
        shutil.copytree(root / "book", scratch / "book", ignore=shutil.ignore_patterns(".*", "__*"))
        for name, path in item.beside.items():
            with suppress(OSError):  # Two names may clash, as a file and a folder.
                (scratch / "notebooks" / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, scratch / "notebooks" / name)
        try:
            for number, check in known.checks.items():
                if known.points[number]:
                    item.outcomes[number] = run.check(number, check)
        except (Broken, OSError):  # The student's code may have spoilt its own folder.
            item.notes.append("Python did not start")
        finally:
            run.close()
        run.note_errors()
    return item
