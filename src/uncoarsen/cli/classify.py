"""The command ``classify``."""

import argparse
from typing import Any

from uncoarsen.cli.options import add_output_options, add_table_command, extend_file


def add_commands(subparsers: Any) -> None:
    """Add ``classify`` to the program's commands."""
    classify = add_table_command(
        subparsers,
        "classify",
        "estimate each row's label from its group's share",
        "probability (one a class, if there are several) and label",
    )
    add = classify.add_argument
    add("--group", required=True, metavar="COL,...", help="the column of groups, or several")
    add(
        "--share",
        required=True,
        metavar="COL,...",
        help="the column of each group's share of positives, or one column a class",
    )
    add("--known", metavar="COL", help="a column with the labels of a few random rows")
    add(
        "--positive", metavar="LABEL", help="the known label that the share counts, if not 1 or yes"
    )
    add(
        "--share-unit",
        choices=["fraction", "percent", "count"],
        help="how the shares are written, where they do not show it",
    )
    add("--shares", metavar="FILE", help="a second file with the shares, one row a group")
    add("--shares-group", metavar="COL", help="its column of groups, if named differently")
    add("--shares-sheet", metavar="NAME", help="its sheet, if it is a workbook")
    add_output_options(classify)
    classify.set_defaults(run=_classify)


def _classify(args: argparse.Namespace) -> None:
    from uncoarsen.estimate.classify import classify

    extend_file(classify, args, [args.file, args.shares])
