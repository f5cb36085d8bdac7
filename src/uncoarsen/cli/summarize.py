"""The command ``summarize``."""

import argparse
from typing import Any

from uncoarsen.cli.design import add_design_options
from uncoarsen.cli.options import (
    add_band_options,
    add_reading_options,
    add_table_argument,
    arguments_for,
    open_table,
)

# The lines of the result that are also printed.
_SHOWN = 12


def add_commands(subparsers: Any) -> None:
    """Add ``summarize`` to the program's commands."""
    parser = subparsers.add_parser(
        "summarize",
        help="estimate means, medians, shares and inequality from bands",
        description="Estimate each group's mean, median, Gini coefficient and shares from bands, "
        "with intervals. The file has one row a respondent, or is a published table of counts.",
    )
    add_table_argument(parser)
    add_band_options(parser, required=False)
    add = parser.add_argument_group("the other columns").add_argument
    add("--count", metavar="COL", help="in a published table, the people that a row stands for")
    add("--margin", metavar="COL", help="each count's 90%% margin of error")
    add("--by", action="append", metavar="COL,...", help="the columns that name the groups")
    add("--exact", metavar="COL", help="a column with the exact value of some rows")
    add("--known-mean", metavar="COL", help="each group's published mean")
    add("--band-mean", metavar="COL", help="each band's published mean")
    add_design_options(parser)
    add = parser.add_argument_group("the result").add_argument
    add("-o", "--output", required=True, metavar="OUT.csv", help=".csv, .tsv, .xlsx or .parquet")
    add("--below", action="append", metavar="X", help="add the share below X; may be repeated")
    add("--quantiles", action="append", metavar="P,...", help="add quantiles, such as 0.1,0.9")
    add("--versus", metavar="GROUP", help="add each group's difference from this group, or year")
    add("--level", type=float, default=0.95, metavar="P", help="of the intervals (default: 0.95)")
    add(
        "--sampling",
        action=argparse.BooleanOptionalAction,
        help="include sampling error in the intervals (default: except for counts with no margins)",
    )
    add("--details", action="store_true", help="add hard limits, and the sources of each doubt")
    add("--plot", metavar="OUT.png", help="draw the fitted distributions: .png, .svg or .pdf")
    add("--verbatim", action="store_true", help="do not guard cells that look like formulas")
    add_reading_options(parser)
    parser.set_defaults(run=_summarize)


def _summarize(args: argparse.Namespace) -> None:
    from uncoarsen.core.words import counted
    from uncoarsen.estimate.summarize import summarize
    from uncoarsen.figures.text import number
    from uncoarsen.tables.files.writing import check_output, save_table

    inputs = [args.file, args.codebook]
    check_output(args.output, inputs)
    given = arguments_for(summarize, args)
    given |= {name: ", ".join(given.get(name, ())) or () for name in ("below", "quantiles")}
    table = open_table(args, keep_totals=True)
    result = summarize(table, **given, log=lambda text: print(text, flush=True))
    save_table(result, args.output, inputs=inputs, verbatim=args.verbatim)
    print(result.head(_SHOWN).to_string(index=False, float_format=number))
    drawn = f", and the drawing to {args.plot}" if args.plot else ""
    print(f"Wrote {counted(len(result), 'row')} to {args.output}{drawn}.")
