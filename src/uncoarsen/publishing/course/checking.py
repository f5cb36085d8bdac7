"""Checks that tell a student whether an exercise is solved, and if not, why."""

import pkgutil
import runpy
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib import import_module
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

Check = Callable[[Callable[..., Any]], None]
_PACKAGE = "uncoarsen.publishing.course.exercises"
_ROUNDING = 1e-9


class Hint(Exception):
    """Raised by a check: the answer is wrong, and the message says where to look.

    Parameters
    ----------
    message : str
        What the student hears.
    credit : float, default=0
        The part of the exercise's points that the answer still earns, from 0 to 1.
    """

    def __init__(self, message: str = "", *, credit: float = 0.0) -> None:
        super().__init__(message)
        if not 0 <= credit <= 1:
            raise RuntimeError(f"A hint's credit is a part of the points, 0 to 1, not {credit}.")
        self.credit = credit


class _Raised(Hint):
    pass


class _Blank(Exception):
    pass


@dataclass(frozen=True)
class Outcome:
    """The result of a check, with a message, and whether the student's code raised an error.

    The status is ``"correct"``, ``"wrong"``, ``"blank"``, or ``"unmarked"`` if there is no check.
    `credit` is the part of the points that the answer earns.
    """

    status: str
    message: str
    raised: bool = False
    credit: float = 0.0


_CORRECT = Outcome("correct", "", credit=1.0)
_UNCHECKED = Outcome(
    "unmarked",
    "This copy has no check with that number. If your instructor added the exercise, it is checked "
    "when you hand it in.",
)


@dataclass(frozen=True)
class Exercise:
    """A coding exercise: its number, the function that it asks for, and its check."""

    number: str
    function: str
    check: Check
    private: bool = False

    def judge(self, answer: Any, seed: int | None = None) -> Outcome:
        """Check a student's function. A wrong one raises nothing."""
        if answer is not None and not callable(answer):
            return Outcome("wrong", f"The check needs the function {self.function}, not a result.")
        try:
            if answer is None:
                raise _Blank
            self.check(answer)
        except _Blank:
            return Outcome("blank", f"Complete {self.function} so that it returns its result.")
        except Hint as hint:
            return Outcome("wrong", str(hint), isinstance(hint, _Raised), hint.credit)
        except (TypeError, ValueError, IndexError, KeyError, AttributeError) as error:
            return Outcome(
                "wrong", f"The result is not of the kind that the exercise asks for: {error}"
            )
        return _CORRECT


def _at(value: Any, seed: int | None) -> Any:
    return value(seed) if callable(value) else value


@dataclass(frozen=True)
class Question:
    """An exercise that is answered with a number, or several. `numeric` explains the fields."""

    value: Any
    rtol: float
    atol: float
    hints: Mapping[Any, str | Hint]

    @property
    def seeded(self) -> bool:
        """Whether the answer depends on the student's seed."""
        return any(map(callable, (self.value, *self.hints)))

    def judge(self, answer: Any, seed: int | None = None) -> Outcome:
        """Check a student's number against the key for `seed`."""
        if answer is None:
            return Outcome("blank", "Put your answer in place of None.")
        if self.seeded and seed is None:
            return Outcome("unmarked", "The answer depends on your seed, which is not known.")
        for value, hint in ((self.value, None), *self.hints.items()):
            if close(answer, _at(value, seed), self.rtol, self.atol + _ROUNDING):
                credit = getattr(hint, "credit", 0.0)
                return _CORRECT if hint is None else Outcome("wrong", str(hint), credit=credit)
        key = _at(self.value, seed)
        shape = f"{len(key)} numbers, in brackets" if np.ndim(key) else "one number"
        limits = [f"{100 * self.rtol:g}%"] * (self.rtol > 0) + [f"{self.atol:g}"] * (self.atol > 0)
        within = f" to within {' plus '.join(limits)}" if limits else ""
        return Outcome("wrong", f"The answer is {shape}, and needs to be right{within}.")


@dataclass
class Checks:
    """Exercises' checks and points, by number. One with points and no check is marked by hand."""

    checks: dict[str, Exercise | Question] = field(default_factory=dict)
    points: dict[str, float] = field(default_factory=dict)
    private: bool = False


_PACKAGED = Checks()
# While a book's own file of checks runs, they are registered for that book alone.
_registry = ContextVar("registry", default=_PACKAGED)


def worth(number: str, points: float) -> None:
    """Set the points of an exercise: a written one, or one of the book's. 0 leaves it unmarked."""
    if not (isinstance(points, Real) and 0 <= points < np.inf):
        raise ValueError(f"Exercise {number} must be worth 0 points or more, not {points!r}.")
    _registry.get().points[number] = points


def exercise(number: str, *, function: str, points: float = 1) -> Callable[[Check], Check]:
    """Register the decorated function as the check of exercise `number`, such as ``"3.2"``."""

    def register(check: Check) -> Check:
        known = _registry.get()
        known.checks[number] = Exercise(number, function, check, known.private)
        worth(number, points)
        return check

    return register


def numeric(
    number: str,
    value: Any,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    hints: Mapping[Any, str | Hint] | None = None,
    points: float | None = None,
) -> None:
    """Register the answer to an exercise that asks for a number, or a tuple of them.

    Parameters
    ----------
    number : str
        The exercise, such as ``"3.1"``.
    value : number, tuple or callable
        The answer, or a function that computes it from the student's seed.
    rtol, atol : float, optional
        The relative and the absolute tolerance. If neither is given, it is 1% of the answer.
    hints : dict, optional
        Maps likely wrong answers, given like `value`, to what a student who gives one should
        hear. A `Hint` in place of the text can give part of the points.
    points : float, optional
        The default is 1 in the instructor's ``checks/``, and 0 where students can read the answer.
    """
    known = _registry.get()
    rtol = (0.01 if atol is None else 0.0) if rtol is None else rtol
    known.checks[number] = Question(value, rtol, atol or 0.0, hints or {})
    worth(number, int(known.private) if points is None else points)


def own_checks(root: Path, chapter: int) -> list[Path]:
    """Return a book's own files of checks for a chapter: the students', then the instructor's."""
    paths = [root / folder / f"chapter{chapter:02d}.py" for folder in ("book/checks", "checks")]
    return [path for path in paths if path.is_file()]


def in_order(number: str) -> list[int]:
    """Return the key that sorts exercise 1.10 after 1.9."""
    return [int(part) for part in number.split(".") if part.isdigit()]


def load_checks(chapter: int, root: Path | None = None) -> Checks:
    """Return a chapter's checks and points, with those of the book at `root`."""
    name = f"chapter{chapter:02d}"
    if name in {module.name for module in pkgutil.iter_modules(import_module(_PACKAGE).__path__)}:
        import_module(f"{_PACKAGE}.{name}")
    known = Checks(dict(_PACKAGED.checks), dict(_PACKAGED.points))
    token = _registry.set(known)
    try:
        for path in own_checks(root, chapter) if root else ():
            known.private = path.parents[1] == root
            try:
                runpy.run_path(str(path))
            except Exception as error:
                raise ValueError(f"The checks in {path} fail to load: {error!r}") from error
    finally:
        _registry.reset(token)
    numbers = sorted((n for n in known.points if n.startswith(f"{chapter}.")), key=in_order)
    checks = {number: known.checks[number] for number in numbers if number in known.checks}
    return Checks(checks, {number: known.points[number] for number in numbers})


def exercises(chapter: int, root: Path | None = None) -> dict[str, Exercise]:
    """Return a chapter's coding exercises by number, with those of the book at `root`."""
    checks = load_checks(chapter, root).checks
    return {number: item for number, item in checks.items() if isinstance(item, Exercise)}


def attempt(answer: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call a student's function. An error in it, or a result of None, ends the check."""
    try:
        result = answer(*args, **kwargs)
    except NotImplementedError:
        raise _Blank from None
    except Exception as error:
        raise _Raised(f"Your function raised {type(error).__name__}: {error}") from None
    if result is None or result is Ellipsis:
        raise _Blank
    return result


def close(found: Any, expected: Any, rtol: float = 1e-6, atol: float = 1e-9) -> bool:
    """Say whether `found` is numeric, has the shape of `expected`, and is near it."""
    try:
        values, truth = np.asarray(found, dtype=float), np.asarray(expected, dtype=float)
    except (TypeError, ValueError):
        return False
    return values.shape == truth.shape and bool(np.allclose(values, truth, rtol=rtol, atol=atol))


def run_check(
    number: str, answer: Any, root: Path | None = None, seed: int | None = None
) -> Outcome:
    """Check `answer`, a function or a number, as the solution of exercise `number`.

    A wrong answer raises nothing. `seed` is the student's, for a key that depends on it.
    """
    item = load_checks(int(number.split(".")[0]), root).checks.get(number)
    return item.judge(answer, seed) if item else _UNCHECKED


def check_number(
    number: str, given: Any, root: Path | None = None, seed: int | None = None
) -> Outcome:
    """Check `given` as the answer to the exercise on paper with this `number`."""
    return run_check(number, given, root, seed)
