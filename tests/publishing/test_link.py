"""A check sees a student's function across the link as it would in one process."""

import base64
import contextlib
import io
import json
import os
import pickle
import threading
from collections import Counter, namedtuple
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from uncoarsen.publishing.course.checking import Hint, close, exercises, run_check
from uncoarsen.publishing.course.link import Broken, Link, Remote
from uncoarsen.publishing.sources import Book, tags


@pytest.fixture
def across():
    (to_student, from_marker), (to_marker, from_student) = os.pipe(), os.pipe()
    with open(to_student, "rb") as a, open(from_student, "wb") as b, open(to_marker, "rb") as c:
        with open(from_marker, "wb") as d:
            student, marker = Link(a, b, marker=False), Link(c, d, marker=True)

            def serve():
                with contextlib.suppress(Broken):
                    student.listen([])

            def lend(function):
                student.lent.append(function)
                return Remote(marker, len(student.lent) - 1)

            (thread := threading.Thread(target=serve, daemon=True)).start()
            yield lend
        thread.join()


FRAME = pd.DataFrame({"a": [1, 2], "b": ["x", None], "c": [0.5, np.nan]}, index=["p", "q"])


@pytest.mark.parametrize(
    "value",
    [
        (1, -np.inf, "é", None, [True], {2: {3}}),
        np.arange(6).reshape(2, 3),
        np.array([np.nan, 1], np.float32),
        np.array(["a", "bc"]),
        np.zeros((0, 2)),
        np.array(["2020-01-01"], "datetime64[D]"),
        (np.float64(0.1), np.bool_(True)),
        FRAME,
        FRAME.set_index(["a", "c"]).dropna(),
        FRAME["c"],
    ],
)
def test_data_comes_back_as_it_went(across, value):
    found = across(lambda x: x)(value)
    assert type(found) is type(value) and repr(found) == repr(value)


def test_other_results_keep_their_use(across):
    assert across(lambda: namedtuple("Fit", "low high")(1, 2))().high == 2
    assert across(Counter)("aab") == {"a": 2, "b": 1}
    assert close(across(Fraction)(1, 4), 0.25) and close(across(range)(3), [0, 1, 2])
    assert across(norm)(5).mean() == 5 and not close(across(object)(), 1)


def test_changes_to_arguments_and_errors_are_seen(across):
    def spoil(array, items, frame):
        array[0], frame["a"] = 9, 0
        items.pop()

    array, items, frame = np.zeros(2), [1, 2], FRAME.copy()
    across(spoil)(array, items, frame=frame)
    assert array.tolist() == [9, 0] and items == [1] and frame["a"].tolist() == [0, 0]
    with pytest.raises(ValueError, match="Singular"):
        across(np.linalg.inv)(np.zeros((2, 2)))


def test_a_student_can_call_what_a_check_passes_but_not_look_inside(across):
    secret = 41
    assert across(lambda f: f(1))(lambda x: x + secret) == 42
    for name, passed in [("__globals__", lambda: secret), ("gi_frame", (x for x in [secret]))]:
        with pytest.raises(AttributeError, match="does not share"):
            across(lambda f, name=name: f._link.ask("attribute", f, name))(passed)


def test_a_student_cannot_raise_a_hint_with_credit(across):
    def claim(*_):
        raise Hint("Mine.", credit=1)

    assert run_check("1.2", across(claim)).credit == 0


@pytest.mark.parametrize(
    "reply",
    [
        ["result", ["pickle", base64.b64encode(pickle.dumps(1)).decode()], []],
        ["result", ["array", ["list", ["a"]], "U999999999", ["tuple", [1]], False], []],
        ["error", "SystemExit", "SystemExit", ""],
        "nonsense",
    ],
)
def test_the_marker_refuses_what_is_not_plain_data(reply):
    link = Link(io.BytesIO(json.dumps(reply).encode()), io.BytesIO(), marker=True)
    with pytest.raises(Broken):
        link.ask("call")


@pytest.mark.parametrize("name", Book.installed().chapters)
def test_the_books_solutions_pass_across_the_link(across, name):
    cells = Book.installed().notebook(name).cells
    for number, item in exercises(int(name[:2])).items():
        sources = [c.source for c in cells if c.cell_type == "code" and "solution" in tags(c)]
        exec(next(s for s in sources if f"def {item.function}(" in s), names := {})
        outcome = item.judge(across(names[item.function]))
        assert outcome.status == "correct", (number, outcome.message)
