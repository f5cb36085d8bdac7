"""The commands that build, copy and mark the book. Each imports its work only when it runs."""

from argparse import Namespace
from pathlib import Path
from typing import Any


def _build(args: Namespace) -> None:
    from uncoarsen.publishing.build import build
    from uncoarsen.publishing.sources import Book

    page = build(
        Book.here(),
        profile=args.profile,
        jobs=args.jobs,
        scheduler=args.scheduler,
        report=lambda line: print(line, flush=True),
    )
    print(f"The site is at {page}")


def _pdf(args: Namespace) -> None:
    from uncoarsen.publishing.site.pdf import write_pdf
    from uncoarsen.publishing.sources import Book

    print(f"The PDF is at {write_pdf(Book.here())}, and the front page links to it.")


def _new(args: Namespace) -> None:
    from uncoarsen.publishing.course.copying import copy_book

    copy_book(args.folder, student=args.student, seed=args.seed, source=_source(args))
    print(f"Wrote {args.folder}. Change into it and run `uncoarsen build`, or open notebooks/.")


def _source(args: Namespace) -> Any:
    from uncoarsen.publishing.sources import Book

    if args.source is not None and not (args.source / "_toc.yml").is_file():
        raise ValueError(f"{args.source} is no book: it has no _toc.yml. Check --from.")
    return None if args.source is None else Book(args.source)


def _assign(args: Namespace) -> None:
    from uncoarsen.publishing.course.copying import assign_copies
    from uncoarsen.publishing.course.roster import read_roster

    table = assign_copies(
        read_roster(args.roster), args.folder, seed=args.seed, source=_source(args)
    )
    print(f"Wrote {len(table)} student editions and seeds.csv in {args.folder}.")


def _mark(args: Namespace) -> None:
    from uncoarsen.core.checks import as_numbers
    from uncoarsen.core.files import atomic_path
    from uncoarsen.core.words import counted
    from uncoarsen.figures.tables import csv_text
    from uncoarsen.publishing.course.marking import mark

    if args.output.suffix.lower() != ".csv":
        raise ValueError(f"The marks are a CSV file, but -o is {args.output}. End it in .csv.")
    chapters = None if args.chapters is None else as_numbers(args.chapters, "--chapters")
    pages = args.feedback or args.output.with_name(f"{args.output.stem}_feedback")
    written = args.written or args.output.with_name(f"{args.output.stem}_written.csv")
    if args.output.resolve() in [path.resolve() for path in (written, args.seeds) if path]:
        raise ValueError(f"The marks would overwrite {args.output}. Name another file with -o.")
    names = ("timeout", "jobs", "seeds", "gradescope", "unconfined")
    options = {name: getattr(args, name) for name in names}
    options |= {"chapters": chapters, "source": _source(args), "written": written}
    with atomic_path(args.output) as path:
        marks = mark(args.folder, feedback=pages, **options)
        path.write_text(csv_text(marks), encoding="utf-8-sig", errors="replace")
    print(f"Wrote the marks of {counted(len(marks), 'student')} to {args.output}.")
    print(f"{pages} has their pages, their written answers, and the files that were not read.")
    if written.exists():
        print(f"Enter your marks for written answers in {written}, and run this again.")


def _example(args: Namespace) -> None:
    from uncoarsen.core.files import atomic_write
    from uncoarsen.datasets.examples import example

    table = example(args.name)
    path, text = args.output or Path(f"{args.name}.csv"), table.to_csv(index=False).encode()
    if path.is_file() and path.read_bytes() != text:
        raise ValueError(f"{path} already exists. Remove it, or name another file with -o.")
    atomic_write(path, text)
    print(f"Wrote {len(table):,} rows to {path}.")


def add_commands(subparsers: Any) -> None:
    """Add ``example``, ``build``, ``pdf``, ``new``, ``assign`` and ``mark`` to the command line."""

    def command(name: str, run: Any, summary: str) -> Any:
        parser = subparsers.add_parser(name, help=summary, description=summary)
        parser.set_defaults(run=run)
        return parser

    example = command("example", _example, "write a bundled data set as CSV, to try a command on")
    example.add_argument("name", metavar="NAME", help="wage_bands, state_shares, or a data set")
    example.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: NAME.csv")

    build = command("build", _build, "run the chapters and write _build/html and _build/results")
    build.add_argument("--profile", default="quick", help="quick (the default), full, or your own")
    build.add_argument("--scheduler", metavar="ADDRESS", help="run the studies on a Dask cluster")

    command("pdf", _pdf, "print the built site as one PDF")

    new = command("new", _new, "copy the book's sources into a new folder")
    new.add_argument("folder", type=Path, metavar="DIR")
    new.add_argument("--student", action="store_true", help="leave the solutions out")
    new.add_argument("--seed", type=int, metavar="N", help="the seed of every chapter")

    assign = command(
        "assign", _assign, "write a student edition with its own seed for each student"
    )
    assign.add_argument(
        "roster", type=Path, metavar="ROSTER", help="one name a line, or a CSV of names"
    )
    assign.add_argument("folder", type=Path, metavar="DIR")
    assign.add_argument("--seed", type=int, default=0, metavar="N", help="the course's seed")

    mark = command("mark", _mark, "run the students' notebooks and mark their exercises")
    mark.add_argument("folder", type=Path, metavar="SUBMISSIONS", help="the folder of what came in")
    mark.add_argument("-o", "--output", type=Path, required=True, metavar="MARKS.csv")
    mark.add_argument("--chapters", metavar="1,2,...", help="default: all that were handed in")
    mark.add_argument(
        "--timeout", type=int, default=120, metavar="SECONDS", help="for one cell; default: 120"
    )
    mark.add_argument("--seeds", type=Path, metavar="FILE", help="the seeds.csv that assign wrote")
    mark.add_argument(
        "--written",
        type=Path,
        metavar="FILE",
        help="the marks that you give by hand; default: MARKS_written.csv",
    )
    mark.add_argument(
        "--unconfined",
        action="store_true",
        help="run students' code with your rights: only in a container or a spare account",
    )
    mark.add_argument("--feedback", type=Path, metavar="DIR", help="default: MARKS_feedback")
    mark.add_argument(
        "--gradescope",
        type=Path,
        metavar="PATH",
        help="also write results.json for one submission, or a folder of them for a class",
    )

    for parser in (build, mark):
        parser.add_argument("--jobs", type=int, metavar="N", help="default: one a core")
    for parser in (new, assign, mark):
        parser.add_argument(
            "--from", dest="source", type=Path, metavar="BOOK", help="use your own edited book"
        )
