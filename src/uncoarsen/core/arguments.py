"""How a message names a setting: as an argument in Python, and as a flag at the command line."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

# In Python these are given together, as the fields of `FileOptions`.
FILE_OPTIONS = ("separator", "decimal", "encoding", "sheet", "header_row", "missing", "keep")

_flags: ContextVar[Mapping[str, str] | None] = ContextVar("flags", default=None)


@contextmanager
def as_flags(flags: Mapping[str, str] | None = None) -> Iterator[None]:
    """Name settings as the command line does. `flags` has the running command's, by argument."""
    token = _flags.set(flags or {})
    try:
        yield
    finally:
        _flags.reset(token)


def at_command_line() -> bool:
    """Say whether the user called a command, and not a function."""
    return _flags.get() is not None


def option(name: str, value: Any = None) -> str:
    """Write the setting `name`, with its `value` if given, as the user would type it.

    Examples
    --------
    >>> option("first_code", 0), option("features", ["age", "job title"]), option("exact")
    ('first_code=0', "features=['age', 'job title']", 'exact=')
    >>> option("encoding", "cp1250")
    "options=FileOptions(encoding='cp1250')"
    >>> with as_flags():
    ...     option("first_code", 0), option("features", ["age", "job title"]), option("all", True)
    ('--first-code 0', "--features 'age,job title'", '--all')
    """
    listed = isinstance(value, list | tuple)
    items = [_plain(item) for item in (value if listed else [value])]
    flags = _flags.get()
    if flags is None:
        given = "" if value is None else repr(items if listed else items[0])
        if name in FILE_OPTIONS:
            return f"options=FileOptions({name}={given or '...'})"
        return f"{name}={given}"
    flag = flags.get(name, "--" + name.replace("_", "-"))
    if value is None or value is True:
        return flag
    return f"{flag} {shlex.quote(','.join(map(str, items)))}"


def _plain(value: Any) -> Any:
    # NumPy's numbers would print with their type.
    return value.item() if hasattr(value, "item") else value


def setting(name: str) -> str:
    """Return `name` as the subject of a sentence: its flag, if the running command has one."""
    return (_flags.get() or {}).get(name, name)
