"""What is marked in a set of chapters, and the marks that one student's work earns."""

from collections import Counter
from collections.abc import Iterable, Sequence

from uncoarsen.core.checks import check_integer
from uncoarsen.publishing.course.checking import Outcome, Question, in_order, load_checks
from uncoarsen.publishing.course.feedback import Mark, Report, written_exercises
from uncoarsen.publishing.course.sheets import WrittenMarks
from uncoarsen.publishing.course.submissions import Submission, Unread
from uncoarsen.publishing.sources import Book

_STATUS = {
    "correct": "Correct",
    "wrong": "Not right yet",
    "unmarked": "Not marked",
    "blank": "Not solved",
}


class Assignment:
    """The exercises of some chapters of a book.

    Attributes
    ----------
    chapters : list of int
        Those of the chapters that have anything to mark.
    points : dict
        The points of each exercise, or None for a written one to which the book gives none.
    written : list of str
        Those that no check marks. The ones with points come first.
    questions : dict
        The text of each exercise that is answered in words.
    seeded : list of str
        The exercises whose key depends on the student's seed.
    """

    def __init__(self, book: Book, chapters: Iterable[int]) -> None:
        self.points: dict[str, float | None] = {}
        self.written: list[str] = []
        self.questions: dict[str, str] = {}
        self.seeded: list[str] = []
        for chapter in sorted({check_integer(n, "A chapter", minimum=0) for n in chapters}):
            self._add(book, chapter)
        self.chapters = sorted({in_order(n)[0] for n in self.points})
        self.written.sort(key=lambda number: not self.points[number])
        self.questions = {n: self.questions[n] for n in (*self.written, *self.questions)}

    def _add(self, book: Book, chapter: int) -> None:
        known = load_checks(chapter, book.root)
        for number, item in known.checks.items():
            if known.points[number]:
                self.points[number] = known.points[number]
                self.seeded += [number] * (isinstance(item, Question) and item.seeded)
        for name in (name for name in book.chapters if name.startswith(f"{chapter:02d}_")):
            for number, (question, *_) in written_exercises(book.notebook(name)):
                self.questions[number] = question
                # A self-check has no points, and leaves the reasoning to be marked by hand.
                points = None if number in known.checks else known.points.get(number)
                if number not in self.points and points != 0:
                    self.points[number] = points
                    self.written.append(number)
        if unknown := known.points.keys() - known.checks.keys() - self.questions.keys():
            raise ValueError(
                f"The checks give points to exercise {min(unknown)}, which has no check and is no "
                f"written exercise of chapter {chapter}. Correct its number."
            )

    def report(
        self, student: str, own: Sequence[Submission], unread: Sequence[Unread], hand: WrittenMarks
    ) -> Report:
        """Return a student's marks, from their notebooks once these have run, and by `hand`."""
        marks, notes = {}, [f"{item.name.name}: {note}" for item in own for note in item.notes]
        handed_in = Counter(item.chapter for item in own)
        lost = [file for file in unread if file.student == student and (file.matters or not own)]
        for number in sorted(self.points, key=in_order):
            earned, comment = hand.get(student, number)
            out_of = hand.points.get(number, 0)
            if earned is None and number not in self.written:
                outcome = _best(number, own)
                status = "Partly right" if 0 < outcome.credit < 1 else _STATUS[outcome.status]
                said = f"{'Crashed' if outcome.raised else status}. {outcome.message}"
                comment = f"{said}\n{comment}".strip()
                earned = None if outcome.status == "unmarked" else round(out_of * outcome.credit, 4)
                notes += [f"exercise {number} raised an error"] * outcome.raised
            elif earned is None and not (handed_in[in_order(number)[0]] or lost):
                earned = 0
            if out_of or comment:
                marks[number] = Mark(earned, out_of, comment)
        waiting = [n for n, mark in marks.items() if mark.earned is None and mark.out_of]
        notes += [f"exercise {number} is not marked yet" for number in waiting]
        missing = [n for n in self.chapters if not handed_in[n]]
        notes += [f"chapter {n} is missing" for n in missing]
        notes += [f"chapter {n} came in {k} versions" for n, k in handed_in.items() if k > 1]
        notes += dict.fromkeys(
            f"the seed is {item.seed}, but {item.assigned} was assigned"
            for item in own
            if item.assigned is not None and item.seed not in (str(item.assigned), "unknown")
        )
        notes += [f"{file.file}: {file.reason}" for file in lost[:5]]
        return Report(marks, notes, [error for item in own for error in item.errors])


def _best(number: str, own: Sequence[Submission]) -> Outcome:
    """Return a student's best result for an exercise, or why there is none."""
    found = [item.outcomes[number] for item in own if number in item.outcomes]
    return min(
        found,
        key=lambda outcome: (-outcome.credit, list(_STATUS).index(outcome.status)),
        default=Outcome("blank", "No notebook of this chapter could be run."),
    )
