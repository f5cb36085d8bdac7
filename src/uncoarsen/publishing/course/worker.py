"""The student's process: it runs cells and lends their functions. It never sees a mark."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from uncoarsen.publishing.chapter import Chapter
from uncoarsen.publishing.course.checking import Checks, load_checks
from uncoarsen.publishing.course.link import Broken, Link

_LARGEST_FILE = 1_000_000_000


class _OutOfTime(BaseException):
    pass


class _Shell(InteractiveShell):
    """IPython, so that magics work, with no screen to draw on."""

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        pass


class _Notebook:
    """What the marker may ask of a running notebook."""

    def __init__(self, public: Checks) -> None:
        self._public = public
        self._shell = _Shell.instance(config=Config(HistoryManager={"enabled": False}))
        self._given: dict[str, Any] = {}
        # The marker does the checking, so here a check only notes the answer that it was given.
        for name in ("check", "self_check"):
            setattr(Chapter, name, lambda _, number, answer: self._given.update({number: answer}))

    def run(self, source: str, seconds: float) -> str:
        """Run a cell, and return its error. Raise TimeoutError if it had to be interrupted."""
        try:
            _alarm(seconds)
            result = self._shell.run_cell(source)
            error = result.error_before_exec or result.error_in_exec
        except _OutOfTime as late:
            error = late
        finally:
            _alarm(0)
        if isinstance(error, _OutOfTime):
            raise TimeoutError
        return "" if error is None else f"{type(error).__name__}: {error}"

    def answer(self, number: str, function: str | None) -> Any:
        """Return the function of this name, or else what the exercise's check was last given."""
        return self._shell.user_ns.get(function) if function else self._given.get(number)

    def objection(self, number: str, function: str) -> tuple[str, float]:
        """Return the hint and the credit that a public check gives from inside this process."""
        outcome = self._public.checks[number].judge(self.answer(number, function))
        return outcome.message, outcome.credit


def _interrupt(*_: Any) -> None:
    raise _OutOfTime


def _alarm(seconds: float) -> None:
    # Windows has no alarm. There the marker ends the process, and runs the other cells again.
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, _interrupt)
        signal.setitimer(signal.ITIMER_REAL, seconds)


def _limit_resources() -> None:
    """Make a runaway loop fail here, before it takes the marker's memory or disk."""
    if sys.platform == "linux":
        import resource

        limits = {resource.RLIMIT_FSIZE: _LARGEST_FILE, resource.RLIMIT_CORE: 0}
        limits[resource.RLIMIT_DATA] = max(psutil.virtual_memory().total // 2, 2**31)
        for kind, limit in limits.items():
            with suppress(ValueError):  # The limit in force is lower already.
                resource.setrlimit(kind, (limit, limit))
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000", encoding="ascii")


def serve(chapter: int) -> None:
    """Answer the marker on standard input and output, which the student's code then lacks."""
    link = Link(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), marker=False)
    link.lent.append(_Notebook(load_checks(chapter, Path.cwd())))
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    _limit_resources()
    os.makedirs("notebooks", exist_ok=True)
    os.chdir("notebooks")
    sys.path.insert(0, "")
    with suppress(Broken):
        link.listen([])
