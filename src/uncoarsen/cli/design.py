"""The options that describe a survey's design."""

import argparse


def add_design_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that say how the rows were sampled."""
    add = parser.add_argument_group("the survey's design").add_argument
    add("--weight", metavar="COL", help="survey weights, with one row a respondent")
    add("--cluster", metavar="COL", help="the primary sampling units")
    add("--strata", metavar="COL", help="the strata")
    add(
        "--replicates",
        action="append",
        metavar="COL,...",
        help="replicate weights, as a list or a pattern such as 'REP*'; none to ignore them",
    )
    add(
        "--replicate-type",
        type=str.lower,
        choices=["brr", "fay", "jk1", "jk2", "sdr", "bootstrap"],
        help="how the survey made its replicate weights",
    )
    add("--rho", type=float, metavar="X", help="Fay's factor (default: read from the weights)")
