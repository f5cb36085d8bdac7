"""The ``uncoarsen`` command."""

import argparse
import pkgutil
import re
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from uncoarsen import __version__
from uncoarsen.cli.stopping import stoppable
from uncoarsen.core.arguments import as_flags
from uncoarsen.core.notices import collected_notices
from uncoarsen.publishing.errors import BuildError

# The order of the help. Any other module of this package that adds commands follows these.
_ORDER = ("recover", "summarize", "regress", "classify", "crosstab", "audit", "book")


class _OneValue(argparse.Action):
    """Store an option's value, and say so if it replaces another."""

    _filled: argparse.Namespace | None = None

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: Any = None) -> None:
        if self._filled is namespace:
            earlier = getattr(namespace, self.dest)
            _notice(f"{option_string} takes one value, so {values!r} is used and not {earlier!r}.")
        self._filled = namespace
        setattr(namespace, self.dest, values)


class _Parser(argparse.ArgumentParser):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in (None, "store"):
            self.register("action", name, _OneValue)

    def parse_known_args(self, *args: Any, **kwargs: Any) -> Any:
        found, rest = super().parse_known_args(*args, **kwargs)
        # A command's own parser ends first, and its flags are those that messages name.
        flags = {a.dest: a.option_strings[-1] for a in self._actions if a.option_strings}
        vars(found).setdefault("flags", flags)
        return found, rest

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"Error: {message}\nFor the options, run: {self.prog} --help\n")


def make_parser() -> argparse.ArgumentParser:
    """Return the parser of every command."""
    parser = _Parser(
        prog="uncoarsen",
        description="Recover values from bands and labels from group shares, audit what a "
        "release reveals, and build the book What Coarse Data Reveals.",
    )
    parser.add_argument("--version", action="version", version=f"uncoarsen {__version__}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    for name in dict.fromkeys([*(name for name in _ORDER if name in found), *found]):
        if add_commands := vars(import_module(f"uncoarsen.cli.{name}")).get("add_commands"):
            add_commands(subparsers)
    return parser


def _join_negative_values(arguments: Sequence[str]) -> list[str]:
    """Write ``--edges -inf,0`` as ``--edges=-inf,0``, or argparse takes the value for a flag."""
    joined: list[str] = []
    for argument in arguments:
        negative = re.match(r"-(\d|\.\d|inf|∞)", argument, re.IGNORECASE)
        if negative and joined and re.fullmatch(r"--[\w-]+", joined[-1]):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined


def _notice(message: Any, *where: Any, **more: Any) -> None:
    print(f"Notice: {message}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. The exit code is 2 for a mistake in the input, and 1 for a failed build."""
    given = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        # A console that cannot show a user's text should not end the command.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        with stoppable(until_exit=arguments is None), warnings.catch_warnings():
            args = make_parser().parse_args(_join_negative_values(given or ["--help"]))
            warnings.showwarning = _notice
            with as_flags(args.flags), collected_notices(pass_on=True):
                args.run(args)
    except (ValueError, OSError, BuildError) as error:
        named = isinstance(error, OSError) and error.filename and error.strerror
        text = f"{error.filename}: {error.strerror}." if named else error  # type: ignore[union-attr]
        print(f"Error: {text}", file=sys.stderr)
        return 1 if isinstance(error, BuildError) else 2
    except MemoryError:
        print("Error: memory ran out. Use fewer rows, columns or jobs.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 130
    return 0
