"""The commands ``audit bands`` and ``audit groups``. The work is imported only when one runs."""

import argparse
import textwrap
from typing import Any

from uncoarsen.cli.options import add_file_options, add_table_argument, arguments_for, open_table


def add_commands(subparsers: Any) -> None:
    """Add ``audit bands`` and ``audit groups`` to the program's commands."""
    about = "measure what a planned release would reveal"
    audit = subparsers.add_parser("audit", help=about, description=f"{about.capitalize()}.")
    kinds = audit.add_subparsers(title="kinds of release", metavar="KIND", required=True)

    bands = _add_kind(kinds, "bands", "a column published as bands", "values")
    bands.add_argument(
        "--edges",
        required=True,
        metavar="A,B,...",
        help="the planned edges, outer ones included; inf opens an end (write --edges=-inf,...)",
    )
    bands.add_argument(
        "--closed",
        choices=["left", "right"],
        default="left",
        help="which of its edges a band includes (default: left)",
    )
    bands.add_argument(
        "--tolerance",
        default="0.05",
        metavar="T",
        help="a guess is right within this share of the truth, as 0.05 or 5%% (default: 5%%)",
    )
    bands.add_argument("--weight", metavar="COL", help="a column of survey weights")
    _add_shared_options(bands, "the most informative edges", "exact values")
    bands.set_defaults(run=_run_bands)

    groups = _add_kind(kinds, "groups", "a label published as each group's share", "labels")
    groups.add_argument(
        "--group", required=True, metavar="COL", help="the column of groups, or several with commas"
    )
    groups.add_argument(
        "--positive", metavar="VALUE", help="the label whose share is published, if there are many"
    )
    groups.add_argument(
        "--within",
        metavar="COL",
        help="merge groups only inside this column's values, such as counties",
    )
    _add_shared_options(groups, "the smallest merged groups", "labels")
    groups.set_defaults(run=_run_groups)


def _add_kind(kinds: Any, name: str, release: str, secrets: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = kinds.add_parser(
        name,
        help=release,
        description=f"Measure the risk of {release}: the share of rows that an outsider guesses "
        "right with the release, less the share without it.",
    )
    add_table_argument(parser)
    parser.add_argument("--target", required=True, metavar="COL", help=f"the true {secrets}")
    return parser


def _add_shared_options(parser: argparse.ArgumentParser, proposal: str, known: str) -> None:
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="REPORT.html", help="REPORT.json goes beside it")
    add("--max-risk", metavar="R", help=f"propose {proposal} with a risk under R, as 0.1 or 10%%")
    add(
        "--release",
        metavar="OUT.csv",
        help="also write the table to publish: as proposed, or as planned if there is no limit",
    )
    add(
        "--publish",
        action="append",
        metavar="COL,...",
        help="the only other columns that the release holds (default: none)",
    )
    add(
        "--allow",
        action="append",
        metavar="NAME",
        help="publish this column, band or group although the audit objects; may be repeated",
    )
    add("--verbatim", action="store_true", help="in it, do not guard cells that look like formulas")
    add(
        "--exact-rows",
        type=int,
        metavar="N",
        help=f"{known} that the outsider knows, and the only outsider under the limit (default: a "
        "quarter of the rows, at most 1000, with the limit holding for every outsider)",
    )
    add("--show-rows", type=int, default=0, metavar="N", help="list the N most exposed rows")
    add("--repeats", type=int, default=5, metavar="N", help="draws of the outsider's sample")
    add_file_options(parser)


def _run_bands(args: argparse.Namespace) -> None:
    from uncoarsen.audit.bands.audit import audit_bands
    from uncoarsen.bands.edges import Bands
    from uncoarsen.core.checks import as_numbers

    bands = Bands(as_numbers(args.edges, "edges"), args.closed)
    _run(audit_bands, args, edges=bands)


def _run_groups(args: argparse.Namespace) -> None:
    from uncoarsen.audit.groups.audit import audit_groups

    _run(audit_groups, args)


def _run(function: Any, args: argparse.Namespace, **own: Any) -> None:
    from uncoarsen.audit.outputs import check_writable, report_paths
    from uncoarsen.tables.files.writing import check_output

    report_paths(args.output, args.file)
    if args.release is not None:
        check_writable(check_output(args.release, [args.file]))
    audit = function(open_table(args), **arguments_for(function, args) | own)
    page, figures = audit.save(args.output, args.file)
    _say(*audit.finding)
    release, decision = audit.sections["release"], audit.sections["decision"]
    if args.release is None:
        _say(*(release.text if audit.release is None else []), *decision.text)
        print(f"  {decision.command}\n\n" * bool(decision.command), end="")
    print(f"Wrote {page} and {figures}.", flush=True)
    if args.release is not None:
        audit.save_release(args.release, verbatim=args.verbatim)
        _say(f"Wrote {args.release}. {' '.join(release.text)}")


def _say(*paragraphs: str) -> None:
    for paragraph in paragraphs:
        print(textwrap.fill(paragraph, 100, break_on_hyphens=False), end="\n\n")
