"""Mark a folder of submissions by running each one and checking its answers."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

from uncoarsen.core.arguments import option
from uncoarsen.core.checks import check_integer
from uncoarsen.core.files import atomic_write
from uncoarsen.core.notices import notify
from uncoarsen.core.progress import Progress
from uncoarsen.core.words import counted
from uncoarsen.figures.tables import csv_text
from uncoarsen.publishing.course.assignment import Assignment
from uncoarsen.publishing.course.confinement import Confinement
from uncoarsen.publishing.course.feedback import (
    Report,
    file_names,
    write_answers,
    write_feedback,
    write_gradescope,
)
from uncoarsen.publishing.course.running import run_submission
from uncoarsen.publishing.course.sheets import WrittenMarks, read_seeds
from uncoarsen.publishing.course.submissions import Submission, Unread, find_submissions
from uncoarsen.publishing.sources import Book

# Gradescope ends a run after 600 s. The rest is for starting, and for the checks that come last.
_GRADESCOPE_SECONDS = 360
_NOTEBOOK_SECONDS, _NOTEBOOK_TIMEOUTS = 600, 5


def mark(
    folder: Path,
    *,
    chapters: Iterable[int] | None = None,
    timeout: int = 120,
    jobs: int | None = None,
    source: Book | None = None,
    seeds: Path | None = None,
    written: Path | None = None,
    feedback: Path | None = None,
    gradescope: Path | None = None,
    unconfined: bool = False,
) -> pd.DataFrame:
    """Run every submission in `folder` under bubblewrap, and mark its exercises.

    Parameters
    ----------
    folder : Path
        Holds one folder or archive a student, or notebooks named ``STUDENT.ipynb`` or
        ``STUDENT_03_toy_example.ipynb``, or a download from Canvas or Moodle.
    chapters : iterable of int, optional
        The chapters to mark. The default is every chapter that anyone handed in.
    timeout : int, default=120
        Seconds that one cell, or one call of a student's function, may take.
    jobs : int, optional
        How many notebooks run at once. The default is one a core.
    source : Book, optional
        Your own edited book, whose exercises and checks are then used.
    seeds : Path, optional
        The ``seeds.csv`` that `assign_copies` wrote. The default is the one in `folder`, if any.
    written : Path, optional
        The CSV of your marks and comments. Its entries are merged into the result, in place of a
        check's, and the rows that it lacks for written answers are added to it.
    feedback : Path, optional
        A folder for ``students/NAME.html``, with each student's marks, hints and errors, for
        ``answers.html``, with all the written answers, and for ``not_read.csv``.
    gradescope : Path, optional
        Where to write the marks for Gradescope: a ``.json`` file if `folder` is one student's
        submission, or else a folder that gets ``NAME/results.json`` for each student.
    unconfined : bool, default=False
        Run the students' code with your rights. This is for a container or a spare account.

    Returns
    -------
    DataFrame
        One row a student: ``student``, ``seed``, the points for each exercise, ``total``,
        ``out_of`` and ``notes``. Of two versions of a chapter, the better mark counts.
    """
    alone = gradescope if gradescope and gradescope.suffix == ".json" else None
    with _always_written(alone), tempfile.TemporaryDirectory() as scratch:
        check_integer(timeout, "timeout")
        jobs = check_integer((os.cpu_count() or 1) if jobs is None else jobs, "jobs")
        if not folder.is_dir():
            raise ValueError(f"{folder} is not a folder. Name the one that holds the submissions.")
        # In one student's submission, a seeds.csv would be the student's own.
        if seeds is None and not alone and (folder / "seeds.csv").is_file():
            seeds = folder / "seeds.csv"
        ours = [path for path in (source and source.root, seeds, written, feedback) if path]
        ours += [gradescope] if gradescope else []
        book = source or Book.installed()
        students, unread = find_submissions(folder, Path(scratch), _submitter(folder, alone), ours)
        if not alone and not any(students.values()):
            first = f" {unread[0].file} {unread[0].reason}." if unread else ""
            raise ValueError(f"{folder} holds no notebook of a chapter.{first}")
        assignment = _assignment(book, chapters, students, unread)
        WrittenMarks(written, assignment.points)  # A slip in it is told before the long run.
        students = _enrolled(students, unread, seeds, assignment, whole_class=not alone)
        confinement = Confinement(not unconfined, [folder, Path(scratch), *ours])
        confinement.check()
        _run_all(students, book, confinement, timeout, jobs, hurried=bool(alone))
    hand = WrittenMarks(written, assignment.points)
    reports = {name: assignment.report(name, own, unread, hand) for name, own in students.items()}
    hand.complete(students, assignment.written)
    _tell_doubts(students, unread, feedback)
    if feedback:
        write_feedback(feedback, reports)
        write_answers(feedback, students, assignment.questions)
    if gradescope:
        for student, name in file_names(list(reports)).items():
            write_gradescope(alone or gradescope / name / "results.json", reports[student])
    return pd.DataFrame(_row(name, students[name], report) for name, report in reports.items())


@contextmanager
def _always_written(results: Path | None) -> Iterator[None]:
    """Leave Gradescope a file that says what happened, even if the run fails or is killed."""

    def write(note: str) -> None:
        if results:
            write_gradescope(results, Report({}, [f"{note} Tell your instructor."], []))

    write("Marking was stopped before it finished.")
    try:
        yield
    except Exception as error:
        write(f"Marking failed: {error}")
        raise


def _submitter(folder: Path, alone: Path | None) -> str | None:
    """Return whose submission `folder` is, if it is one student's. Gradescope says, beside it."""
    if not alone:
        return None
    details = folder.resolve().with_name("submission_metadata.json")
    users = json.loads(details.read_bytes()).get("users") if details.is_file() else None
    return str(users[0]["name"]) if users else folder.resolve().name


def _assignment(
    book: Book,
    chapters: Iterable[int] | None,
    students: dict[str, list[Submission]],
    unread: list[Unread],
) -> Assignment:
    """Return what is to be marked, and move the notebooks of other chapters to `unread`."""
    handed_in = {item.chapter for own in students.values() for item in own}
    wanted = handed_in if chapters is None else set(chapters)
    assignment = Assignment(book, wanted)
    if chapters is not None and (empty := wanted - set(assignment.chapters)):
        raise ValueError(f"Chapter {min(empty)} has no exercise to mark. Leave it out.")
    for student, own in students.items():
        for item in [item for item in own if item.chapter not in assignment.chapters]:
            own.remove(item)
            reason = f"is chapter {item.chapter}, which is not being marked"
            unread.append(Unread(str(item.name), student, reason))
    return assignment


def _enrolled(
    students: dict[str, list[Submission]],
    unread: list[Unread],
    path: Path | None,
    assignment: Assignment,
    whole_class: bool,
) -> dict[str, list[Submission]]:
    """Return the submissions with their assigned seeds, under the names in ``seeds.csv``."""
    if path is None:
        if assignment.seeded:
            raise ValueError(
                f"The answer to exercise {assignment.seeded[0]} depends on each student's seed. "
                f"Name the seeds.csv that `uncoarsen assign` wrote with {option('seeds')}."
            )
        return students
    names, seeds = read_seeds(path, students)
    unread[:] = [file._replace(student=names.get(file.student, file.student)) for file in unread]
    enrolled: dict[str, list[Submission]] = {}
    for student, own in students.items():
        name = names.get(student, student)
        enrolled.setdefault(name, []).extend(replace(i, assigned=seeds.get(name)) for i in own)
    taken = {seeds[name] for name in names.values()}
    absent = [name for name, seed in seeds.items() if whole_class and seed not in taken]
    if unknown := [student for student, own in students.items() if own and student not in names]:
        # One of the absent may be there under another name, and must not get a 0.
        waiting = [f"exercise {number}" for number in assignment.seeded]
        waiting += [f"the row of {name}" for name in absent]
        notify(
            f"{path} has no seed for {'; '.join(unknown)}. Add a row with each such name and the "
            f"student's seed, and mark again.{' Left out until then: ' * bool(waiting)}"
            + "; ".join(waiting)
        )
        return enrolled
    return enrolled | {name: [] for name in absent}


def _run_all(
    students: dict[str, list[Submission]],
    book: Book,
    confinement: Confinement,
    timeout: int,
    jobs: int,
    hurried: bool,
) -> None:
    places = [(own, i) for own in students.values() for i in range(len(own))]
    jobs = max(min(jobs, len(places)), 1)
    budget: float = max(_NOTEBOOK_SECONDS, _NOTEBOOK_TIMEOUTS * timeout)
    if hurried:
        budget = _GRADESCOPE_SECONDS * jobs / max(len(places), 1)
    # Processes and not threads, since a check may patch the library while it runs.
    finished = joblib.Parallel(jobs, return_as="generator", batch_size=1)(
        joblib.delayed(run_submission)(own[i], book.root, confinement, timeout, budget)
        for own, i in places
    )
    with Progress("Marking", len(places)) as progress:
        for (own, i), item in zip(places, finished, strict=True):
            own[i] = item
            progress.advance()


def _tell_doubts(
    students: dict[str, list[Submission]], unread: list[Unread], feedback: Path | None
) -> None:
    """Name the files whose work may have earned nothing, and list all that were not read."""
    for student, own in students.items():
        if len({item.seed for item in own} - {"unknown"}) > 1:
            notify(
                f"The notebooks of {student} have different seeds. If they are several students' "
                "work, move each student's into a folder of its own, beside the others."
            )
    for file in unread:
        if file.matters or file.reason != "is hidden" and not students.get(file.student):
            notify(f"{file.file} {file.reason}, and is not marked.")
    if feedback:
        feedback.mkdir(parents=True, exist_ok=True)
        text = csv_text(pd.DataFrame(unread, columns=Unread._fields))
        atomic_write(feedback / "not_read.csv", text.encode("utf-8-sig", "replace"))
    elif unread:
        notify(
            f"Not marked: {counted(len(unread), 'file')}. To have them listed, give "
            f"{option('feedback')}."
        )


def _row(student: str, own: list[Submission], report: Report) -> dict[str, Any]:
    marks = {f"exercise {n}": mark.earned for n, mark in report.marks.items() if mark.out_of}
    points = marks | {"total": report.total, "out_of": report.out_of}
    whole = {name: int(x) if x is not None and x == int(x) else x for name, x in points.items()}
    seeds = " ".join(sorted({item.seed for item in own}))
    return {"student": student, "seed": seeds, **whole, "notes": "; ".join(report.notes)}
