"""Checks of chapter 7's coding exercises."""

from collections.abc import Callable
from typing import Any

import numpy as np

from uncoarsen.publishing.course.checking import Hint, attempt, close, exercise, numeric


@exercise("7.2", function="deduced_share")
def _deduced_share(answer: Callable[..., Any]) -> None:
    labels = np.array([1, 0, 0, 1, 1, 1, 0, 1, 1, 0, 0])
    groups = np.array([4, 4, 4, 7, 7, 2, 2, 2, 2, 2, 4])
    known = np.isin(np.arange(11), [0, 3, 5])
    found = attempt(answer, labels, groups, known)
    if close(found, 1 / 8) or close(found, 2 / 11):
        raise Hint("That finds groups of one class. Take out the known rows, and look again.")
    if close(found, 4 / 11) or close(found, 7 / 11):
        raise Hint("Leave the known rows out of both the count and the total.")
    if close(found, 2 / 3):
        raise Hint("That is the share of groups. Count rows, since groups differ in size.")
    if not close(found, 0.5):
        raise Hint("A row is deduced when all the unknown rows of its group have the same label.")
    if not close(attempt(answer, labels, groups, np.zeros(11, bool)), 2 / 11):
        raise Hint("With no label known, only the groups of one class are disclosed.")


numeric(
    "7.1",
    (8, 90),
    rtol=0.001,
    hints={
        (7, 90): "A group is disclosed if all are positive, and also if all are negative.",
        (8, 89): "Round up: with 89 members the chance is still above 1%.",
        (7, 2): "A group is disclosed if all are positive, and also if all are negative.",
    },
)


@exercise("7.4", function="inverse_calibration")
def _inverse_calibration(answer: Callable[..., Any]) -> None:
    if "InverseCalibrationClassifier" in getattr(getattr(answer, "__code__", 0), "co_names", ()):
        raise Hint("Write the steps yourself, without the library's classifier.")
    # Two groups fix the line: it passes through their logits, at their means of 1 and 3.
    X = np.array([[-1.0, 0, 1, 2, 3, 1, 2, 3, 4, 5]]).T
    groups, new = np.repeat([7, 2], 5), np.array([[1.0], [2.0], [5.0]])
    found = attempt(answer, X, np.repeat([0.2, 0.8], 5), groups, new)
    if close(found, np.log([1 / 4, 1, 64])):
        raise Hint("Those are scores. Pass them through the sigmoid.")
    if close(found, [0.2, 0.5, 1.4]) or close(found, [0.2, 0.5, 1]):
        raise Hint("That regresses on the shares themselves. Take their logits first.")
    if close(found, [1 / (1 + 4 ** (1 / 3)), 0.5, 0.8]):
        raise Hint("That asks every row to match its group's logit. Only the mean score has to.")
    if not close(found, [0.2, 0.5, 64 / 65]):
        raise Hint("Fit a line with an intercept, and return one probability for each new row.")
    with np.errstate(all="ignore"):
        found = attempt(answer, X, np.repeat([0.0, 0.6], 5), groups, np.array([[1.0], [3.0]]))
    if not close(found, [0.1, 0.6]):
        raise Hint("A share of 0 has an infinite logit. Clip the shares to [1/n, 1 - 1/n].")
    # Two groups share a mean row, so the plane passes midway between their logits.
    sizes, corners = [2, 2, 4, 4], [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 0.0]]
    X, groups = np.repeat(corners, sizes, axis=0), np.repeat(range(4), sizes)
    found = attempt(answer, X, np.repeat([0.5, 1, 0.75, 0.75], sizes), groups, np.ones((1, 2)))
    if not close(found, [33 / (33 + 3**0.5)]):
        raise Hint("Use every column of X, count each group once, and clip by the number of rows.")
