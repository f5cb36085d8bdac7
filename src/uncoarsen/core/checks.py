"""Checks on arguments, with errors that name the value and the remedy."""

import difflib
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any, TypeVar

from uncoarsen.core.arguments import setting

T = TypeVar("T")


class UncoarsenWarning(UserWarning):
    """A result is usable, but rests on a fallback or an assumption that the user should know."""


def suggest(name: object, known: Iterable[object]) -> str:
    """Return `` Did you mean 'x'?`` for the known name nearest to `name`, or nothing."""
    folded = {str(option).casefold(): option for option in known}
    nearest = difflib.get_close_matches(str(name).casefold(), folded, n=1)
    return f" Did you mean {folded[nearest[0]]!r}?" if nearest else ""


def check_choice(value: T, name: str, allowed: Collection[Any]) -> T:
    """Return `value` if it is one of `allowed`, and raise ValueError otherwise."""
    if not any(value == option for option in allowed):
        options = ", ".join(repr(option) for option in allowed)
        raise ValueError(
            f"{setting(name)} must be one of {options}; got {value!r}.{suggest(value, allowed)}"
        )
    return value


def check_integer(value: Any, name: str, *, minimum: int = 1) -> int:
    """Return `value` as an int if it is a whole number of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(
            f"{setting(name)} must be a whole number of at least {minimum}; got {value!r}."
        )
    return int(value)


def check_fraction(value: Any, name: str) -> float:
    """Return `value` as a float if it lies strictly between 0 and 1."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise ValueError(f"{setting(name)} must be a number between 0 and 1; got {value!r}.")
    number = float(value)
    if not 0 < number < 1:
        hint = f" For {number:g}%, write {number / 100:g}." if 1 < number < 100 else ""
        raise ValueError(f"{setting(name)} must lie strictly between 0 and 1; got {value}.{hint}")
    return number


def _items(value: Any) -> list[Any]:
    if isinstance(value, str):
        parts = (part.strip(" '\"") for part in value.strip().strip("[]()").split(","))
        return [part for part in parts if part]
    return list(value) if isinstance(value, Iterable) else [value]


def as_names(value: Any) -> list[str]:
    """Read a parameter that is a list of names, one name, or text such as ``"a,b"``."""
    return [str(item) for item in _items(value)]


def as_numbers(value: Any, name: str) -> list[Any]:
    """Read a parameter that is a list of numbers, one number, or text such as ``"5,10"``.

    Whole numbers stay ints.

    Examples
    --------
    >>> as_numbers("5, 0.1", "shares"), as_numbers(0.2, "shares")
    ([5, 0.1], [0.2])
    """
    numbers: list[Any] = []
    for item in _items(value):
        try:
            whole = str(item).lstrip("+-").isdigit()
            numbers.append(int(item) if whole else float(item))
        except (TypeError, ValueError):
            raise ValueError(
                f"{setting(name)} must be numbers separated by commas; got {item!r} in {value!r}."
            ) from None
    if not numbers:
        raise ValueError(f"{setting(name)} must hold at least one number; got {value!r}.")
    return numbers
