"""The command ``recover``."""

import argparse
from typing import Any

from uncoarsen.cli.options import (
    add_band_options,
    add_output_options,
    add_table_command,
    extend_file,
)


def add_commands(subparsers: Any) -> None:
    """Add ``recover`` to the program's commands."""
    recover = add_table_command(
        subparsers,
        "recover",
        "estimate the values behind a column of bands",
        "estimate, lower, upper and basis",
    )
    add_band_options(recover)
    add = recover.add_argument
    add("--exact", metavar="COL", help="a column with the exact value of some rows")
    add("--weight", metavar="COL", help="a column of survey weights")
    add("--level", type=float, default=0.95, metavar="P", help="of the interval (default: 0.95)")
    add("--draws", type=int, default=0, metavar="N", help="add N draws for multiple imputation")
    add_output_options(recover)
    recover.set_defaults(run=_recover)


def _recover(args: argparse.Namespace) -> None:
    from uncoarsen.estimate.recover import recover

    extend_file(recover, args, [args.file, args.codebook])
