"""One line of progress, in a terminal, a log or a notebook. All progress is shown from here."""

import os
import sys
import threading
from contextlib import suppress
from typing import Any, Self

from tqdm import tqdm

_QUIET_SECONDS = 2.0
# A log keeps every line, so it gets few.
_LINE_SECONDS, _LOG_SECONDS = 1.0, 10.0


class _Lines:
    """Where tqdm writes when it cannot rewrite a terminal's line."""

    def __init__(self) -> None:
        ipython = sys.modules.get("IPython")
        self.in_notebook = ipython is not None and hasattr(ipython.get_ipython(), "kernel")
        self._handle: Any = None

    def write(self, text: str) -> None:
        line = text.strip()
        if self.in_notebook and (line or self._handle):
            from IPython.display import DisplayHandle

            first, self._handle = self._handle is None, self._handle or DisplayHandle()
            show = self._handle.display if first else self._handle.update
            show({"text/plain": line}, raw=True, metadata={"uncoarsen": {"kind": "progress"}})
        elif line:
            print(line, file=sys.stderr, flush=True)


class _Bar(tqdm):
    """A bar that cannot raise while it holds tqdm's lock, which it would never give back."""

    def display(self, *args: Any, **options: Any) -> Any:
        with suppress(Exception):
            return super().display(*args, **options)


class Progress:
    """Count finished steps aloud, once the work has lasted two seconds.

    A terminal gets one line that is rewritten, a log gets a line every ten seconds, and a
    notebook gets a line that is erased at the end. ``UNCOARSEN_PROGRESS=0`` silences it. A fault
    in showing the line never stops the work.

    Parameters
    ----------
    label : str
        What is being done.
    total : int or None
        The steps expected, which the count may pass. None shows the time alone.

    Examples
    --------
    >>> with Progress("Fitting", total=3) as progress:
    ...     for _ in range(3):
    ...         progress.advance()
    """

    def __init__(self, label: str, total: int | None) -> None:
        self.label, self.total, self.done = label, total, 0
        lines = _Lines()
        terminal = not lines.in_notebook and sys.stderr.isatty()
        self._seconds = _LINE_SECONDS if terminal or lines.in_notebook else _LOG_SECONDS
        # A notebook shows what another thread displays in whichever cell ran last.
        self._ticks = not lines.in_notebook
        self._finished = threading.Event()
        self._bar = _Bar(
            desc=self._text(),
            file=sys.stderr if terminal else lines,
            bar_format="{desc} {elapsed}",
            delay=max(_QUIET_SECONDS, self._seconds),
            mininterval=self._seconds,
            miniters=0,
            leave=False,
            position=None if terminal else 0,
            disable=os.environ.get("UNCOARSEN_PROGRESS") == "0",
        )

    def __enter__(self) -> Self:
        if self._ticks and not self._bar.disable:
            threading.Thread(target=self._tick, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._finished.set()
        with suppress(Exception):
            self._bar.close()

    def _text(self) -> str:
        count = f" {self.done:,} of {max(self.total, self.done):,}," if self.total else ""
        return f"{self.label}:{count}"

    def _tick(self) -> None:
        while not self._finished.wait(1.0):
            self._bar.update(0)

    def advance(self, steps: int = 1) -> None:
        """Count `steps` more steps as finished."""
        self.done += steps
        self._bar.set_description_str(self._text(), refresh=False)
        self._bar.update(steps)
