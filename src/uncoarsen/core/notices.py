"""The one way in which the library speaks to its user while it works.

A *notice* is something to know about a result. The *account* says how a file was read.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType
from typing import NamedTuple

from uncoarsen.core.checks import UncoarsenWarning

# Frames of these packages lie between a user's call and the place where a notice is given.
_INNER = ("uncoarsen", "sklearn", "contextlib")


class Notices(list[str]):
    """The distinct notices given in a block, in order, and in ``account`` what it told."""

    account = ""


class _Listener(NamedTuple):
    heard: Notices
    pass_on: bool
    log: Callable[[str], None] | None


# The innermost comes first.
_listeners: ContextVar[tuple[_Listener, ...]] = ContextVar("listeners", default=())


def notify(message: str) -> None:
    """Give a notice. Unless held back, it is an `UncoarsenWarning` at the user's own line."""
    for listener in _listeners.get():
        if message in listener.heard:
            return
        listener.heard.append(message)
        if not listener.pass_on:
            return
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in _INNER:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, UncoarsenWarning, stacklevel=level)


def tell(text: str) -> None:
    """Add to the account of how a file was read."""
    for heard, pass_on, log in _listeners.get():
        heard.account = f"{heard.account}\n{text}" if heard.account else text
        if log:
            log(text)
        if not pass_on:
            return


@contextmanager
def collected_notices(
    *, pass_on: bool = False, log: Callable[[str], None] | None = None
) -> Iterator[Notices]:
    """Gather the notices and the account of the block, as they come.

    Parameters
    ----------
    pass_on : bool, default=False
        Also let them through, each notice once. By default they are held back.
    log : callable, optional
        Called with each part of the account.

    Examples
    --------
    >>> with collected_notices() as notices:
    ...     tell("3 rows.")
    ...     notify("One row is empty.")
    ...     notify("One row is empty.")
    >>> notices, notices.account
    (['One row is empty.'], '3 rows.')
    """
    listener = _Listener(Notices(), pass_on, log)
    token = _listeners.set((listener, *_listeners.get()))
    try:
        yield listener.heard
    finally:
        _listeners.reset(token)
