"""What the commands that read a user's file share."""

import argparse
import inspect
from typing import TYPE_CHECKING, Any

from uncoarsen.core.words import counted
from uncoarsen.tables.options import FileOptions

if TYPE_CHECKING:
    from uncoarsen.tables.table import Table

OUTPUTS = ".csv, .tsv, .xlsx, .parquet, .dta or .sav"


def add_table_command(
    subparsers: Any, name: str, summary: str, added: str
) -> argparse.ArgumentParser:
    """Add a command that writes a table again, with the columns `added`."""
    description = f"{summary.capitalize()}. Writes the table again, with the columns {added}."
    parser: argparse.ArgumentParser = subparsers.add_parser(
        name, help=summary, description=description
    )
    add_table_argument(parser)
    return parser


def add_table_argument(parser: argparse.ArgumentParser) -> None:
    """Add the file to read."""
    formats = "a CSV, TSV, xlsx, xls, ods, Parquet, SPSS, Stata or SAS file"
    parser.add_argument("file", metavar="FILE", help=formats)


def add_band_options(parser: argparse.ArgumentParser, *, required: bool = True) -> None:
    """Add the options that say where the bands are and what they mean."""
    group = parser.add_argument_group("the bands")
    add = group.add_mutually_exclusive_group(required=required).add_argument
    add("--band", metavar="COL", help="the column of band labels or codes")
    add("--bounds", metavar="LOW,HIGH", help="two columns with each row's own band")
    add = group.add_argument
    add("--codebook", metavar="FILE", help="a table of label, lower, upper: what each label means")
    add("--edges", metavar="A,B,...", help="all the edges, for codes or labels with a gap")
    add("--first-code", type=int, metavar="N", help="the code of the lowest band, such as 0 or 1")
    add("--closed", choices=["left", "right"], help="which of its edges a band includes")
    add("--lower", type=float, metavar="X", help="an open lowest band's floor (default: 0)")
    add("--upper", type=float, metavar="X", help="a cap for an open highest band")
    add(
        "--whole",
        action=argparse.BooleanOptionalAction,
        help="the values are whole numbers (default: if the labels step as 1-2, 3-4 do)",
    )


def add_output_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of every command that writes a table again."""
    add = parser.add_argument_group("writing the result").add_argument
    add("-o", "--output", required=True, metavar="OUT.csv", help=OUTPUTS)
    add("--prefix", default="", metavar="TEXT", help="put TEXT before each new column's name")
    add("--verbatim", action="store_true", help="do not guard cells that look like formulas")
    add_file_options(parser)


def add_file_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of every command that fits a model to a user's file."""
    add = parser.add_argument_group("the model").add_argument
    add("--features", action="append", metavar="COL,...", help="use only these columns")
    add("--exclude", action="append", metavar="COL,...", help="do not use these columns")
    add("--seed", type=int, default=0, metavar="N", help="seed of every random draw (default: 0)")
    add_reading_options(parser)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of every command that reads a user's file."""
    add = parser.add_argument_group("reading the file (seldom needed)").add_argument
    add(
        "--missing",
        action="append",
        metavar="[COL=]MARK",
        help="a further mark of a missing value, such as -99 or age=999; may be repeated",
    )
    add(
        "--keep",
        action="append",
        metavar="[COL=]MARK",
        help="a real value or unit that looks like a code or a total; may be repeated",
    )
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or , to settle 1.500")
    add("--separator", metavar="CHAR", help="the character between cells, or tab or space")
    add("--encoding", metavar="NAME", help="such as cp1250")
    add("--sheet", metavar="NAME", help="a workbook's sheet, by name or position")
    add("--header-row", type=int, metavar="N", help="the row of column names, counted from 1")


def open_table(args: argparse.Namespace, *, keep_totals: bool = False) -> "Table":
    """Read the command's file with its options."""
    from uncoarsen.core.progress import Progress
    from uncoarsen.tables.table import read_table

    with Progress(f"Reading {args.file}", None):
        return read_table(args.file, FileOptions.from_args(args), keep_totals=keep_totals)


def arguments_for(function: Any, args: argparse.Namespace) -> dict[str, Any]:
    """Give each flag that was set to the argument of `function` that has its name."""
    names = inspect.signature(function).parameters
    return {k: value for k, value in vars(args).items() if k in names and value is not None}


def extend_file(function: Any, args: argparse.Namespace, inputs: list[str | None]) -> None:
    """Read the file, call `function` with the options, and save the table that it returns."""
    from uncoarsen.core.progress import Progress
    from uncoarsen.tables.cells import quoted
    from uncoarsen.tables.files.writing import check_output

    check_output(args.output, inputs)
    table = open_table(args)
    check_output(args.output, inputs, table.cells.shape)
    given = arguments_for(function, args)
    with Progress("Fitting", None):
        result = function(table, **given, log=lambda text: print(text, flush=True))
    with Progress(f"Writing {args.output}", None):
        result.save(args.output, verbatim=args.verbatim)
    print(f"Wrote {counted(len(table), 'row')} to {args.output}, adding {quoted(result.added)}.")
