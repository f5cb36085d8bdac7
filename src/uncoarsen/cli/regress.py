"""The command ``regress``."""

import argparse
from collections.abc import Callable
from typing import Any

from uncoarsen.cli.design import add_design_options
from uncoarsen.cli.options import add_reading_options, add_table_argument, arguments_for, open_table
from uncoarsen.core.words import counted

_YES_OR_NO = {"yes": True, "no": False}
# Each setting of a banded column: how its value is read, written and explained.
_SETTINGS: dict[str, tuple[Callable[[str], Any], str, str]] = {
    "exact": (str, "COL", "a column with the exact value of some rows"),
    "codebook": (str, "FILE", "a table of label, lower, upper: what each label means"),
    "edges": (str, "A,B,...", "all the edges, for codes or labels with a gap"),
    "first_code": (int, "N", "the code of the lowest band, such as 0 or 1"),
    "closed": (str, "left|right", "which of its edges a band includes"),
    "lower": (float, "X", "an open lowest band's floor (default: 0)"),
    "upper": (float, "X", "a cap for an open highest band"),
    "whole": (_YES_OR_NO.__getitem__, "yes|no", "whether the values are whole numbers"),
}


def add_commands(subparsers: Any) -> None:
    """Add ``regress`` to the program's commands."""
    parser = subparsers.add_parser(
        "regress",
        help="fit a regression in which some columns hold bands",
        description="Fit a linear or logistic regression with banded columns on either side. "
        "The intervals allow for the bands and for the survey's design.",
    )
    add_table_argument(parser)
    add = parser.add_argument_group("the model").add_argument
    add("--formula", required=True, metavar="TEXT", help="such as 'np.log(income) ~ age + region'")
    add("--bands", action="append", metavar="COL,...", help="the columns that hold bands")
    add("--family", choices=["gaussian", "logit"], default="gaussian", help="linear or logistic")
    add("--positive", metavar="VALUE", help="the outcome's value that counts as 1")
    about = "With several banded columns, say which is meant, as in --upper age=100."
    add = parser.add_argument_group("the bands (seldom needed)", about).add_argument
    for name, (_, written, meaning) in _SETTINGS.items():
        add(_flag(name), action="append", metavar=f"[COL=]{written}", help=meaning)
    add_design_options(parser)
    add = parser.add_argument_group("the result").add_argument
    add("-o", "--output", required=True, metavar="OUT.csv", help=".csv, .tsv, .xlsx or .parquet")
    add("--level", type=float, default=0.95, metavar="P", help="of the intervals (default: 0.95)")
    add("--draws", type=int, default=100, metavar="N", help="completed data sets (default: 100)")
    add("--seed", type=int, default=0, metavar="N", help="seed of every random draw (default: 0)")
    add("--verbatim", action="store_true", help="do not guard cells that look like formulas")
    add_reading_options(parser)
    parser.set_defaults(run=_regress)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _by_column(name: str, entries: list[str]) -> dict[str, Any]:
    """Read a setting's ``COL=VALUE`` entries. A value with no column is kept under ``""``."""
    read, written, _ = _SETTINGS[name]
    parts = [entry.rpartition("=") for entry in entries]
    try:
        found = {column: read(value) for column, _, value in parts}
    except (KeyError, ValueError):
        raise ValueError(f"{_flag(name)} takes [COL=]{written}; got {' '.join(entries)}.") from None
    if len(found) < len(entries) or ("" in found and len(found) > 1):
        raise ValueError(f"Give {_flag(name)} once for each column, as COL={written}.")
    return found


def _regress(args: argparse.Namespace) -> None:
    from uncoarsen.estimate.regress import regress
    from uncoarsen.tables.files.writing import check_output, save_table

    given = {name: _by_column(name, getattr(args, name) or []) for name in _SETTINGS}
    inputs = [args.file, *given["codebook"].values()]
    check_output(args.output, inputs)
    chosen = arguments_for(regress, args)
    chosen |= {name: found.get("", found) for name, found in given.items() if found}
    result = regress(open_table(args), **chosen, log=lambda text: print(text, flush=True))
    save_table(result, args.output, inputs=inputs, verbatim=args.verbatim)
    share = {"banding": "{:.0%}".format}
    print(result.to_string(index=False, float_format="{:.4g}".format, formatters=share, na_rep=""))
    print(f"Wrote {counted(len(result), 'term')} to {args.output}.")
