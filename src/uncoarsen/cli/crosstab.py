"""The command ``crosstab``."""

import argparse
from pathlib import Path
from typing import Any

from uncoarsen.cli.options import add_reading_options, add_table_argument, arguments_for, open_table


def add_commands(subparsers: Any) -> None:
    """Add ``crosstab`` to the program's commands."""
    summary = "estimate who voted for whom from each unit's two sets of totals"
    parser = subparsers.add_parser(
        "crosstab",
        help=summary,
        description=f"{summary.capitalize()}. FILE has one row a unit, such as a polling station, "
        "or one row a unit and option. "
        "Writes one row a cell: its count and its share of the row, with intervals and bounds.",
    )
    add_table_argument(parser)
    add = parser.add_argument
    for flag, names, what in [("--rows", "A,B,C", "one"), ("--columns", "X,Y,Z", "the other")]:
        text = f"the columns of counts on {what} ballot"
        add(flag, required=True, action="append", metavar=names, help=text)
    add(
        "--electorate",
        metavar="COL",
        help="where a unit's two totals differ, the column of its people, voters or not "
        "(or one for each election); or 'rows' or 'columns', if that side counts them all",
    )
    add(
        "--absent",
        nargs="?",
        const="did not vote",
        metavar="NAME",
        help="the option for those who did not vote, if the file has one or you want another name",
    )
    add("--level", type=float, default=0.9, metavar="P", help="the intervals' level (default: 0.9)")
    add = parser.add_argument_group("the file's shape").add_argument
    add("--unit", metavar="COL,...", help="the columns that name the units")
    add("--option", metavar="COL", help="with one row a unit and option, the column of options")
    add("--count", metavar="COL", help="with --option, the column of counts")
    add("--contest", metavar="COL", help="with --option, lets --rows and --columns name contests")
    add("--total", metavar="COL", help="the options hold shares or percentages of this column")
    add = parser.add_argument_group("writing the result").add_argument
    add("-o", "--output", required=True, metavar="OUT.csv", help=".csv, .tsv, .xlsx or .parquet")
    add(
        "--report",
        choices=["cells", "units", "support"],
        default="cells",
        help="the whole table (default), each unit's table, or each row's choices among its voters",
    )
    add("--versus", metavar="ROW", help="with --report support, the row to compare the others with")
    add("--figure", metavar="OUT.png", help="also draw the table, as .png, .svg or .pdf")
    add("--verbatim", action="store_true", help="do not guard cells that look like formulas")
    add_reading_options(parser)
    parser.set_defaults(run=_crosstab)


def _crosstab(args: argparse.Namespace) -> None:
    from contextlib import ExitStack

    from uncoarsen.core.files import atomic_path
    from uncoarsen.core.progress import Progress
    from uncoarsen.estimate.crosstab import crosstab
    from uncoarsen.figures.crosstab import crosstab_figure, crosstab_text
    from uncoarsen.figures.theme import themed
    from uncoarsen.tables.files.writing import check_output, save_table

    check_output(args.output, [args.file])
    with ExitStack() as unfinished:
        # The picture takes its place last, so that a failure leaves neither file.
        if args.figure:
            target = Path(args.figure).expanduser()
            if target.suffix.lower() not in (".png", ".svg", ".pdf"):
                raise ValueError(f"The figure {args.figure} must end in .png, .svg or .pdf.")
            if args.report == "units":
                raise ValueError("--figure draws one table, so it cannot go with --report units.")
            picture = unfinished.enter_context(atomic_path(target))
        table = open_table(args, keep_totals=True)
        with Progress("Fitting", None):
            cells = crosstab(table, **arguments_for(crosstab, args), log=print)
        if args.figure:
            with themed():
                crosstab_figure(cells, args.level).savefig(picture, dpi=200)
        save_table(cells, args.output, inputs=[args.file], verbatim=args.verbatim)
    if args.report != "units":
        print(crosstab_text(cells, args.level))
    written = " and ".join(filter(None, [args.output, args.figure]))
    print(f"Wrote {len(cells):,} cells to {written}.")
