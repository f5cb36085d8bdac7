"""From labels to plain edges: be sure, or ask for a codebook."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uncoarsen.bands.labels.codebook import as_codebook, label_text, look_up, offer
from uncoarsen.bands.labels.explaining import explain_words
from uncoarsen.bands.labels.joining import Joined, check_fit, join_spans, match_spans
from uncoarsen.bands.labels.numerals import MARK_NAMES, check_decimal, readings
from uncoarsen.bands.labels.parsing import Label, UnclearLabelError, parse_label
from uncoarsen.bands.labels.values import Span, to_spans
from uncoarsen.bands.labels.words import CONTINENTAL, MULTIPLIERS, is_refusal, simplify
from uncoarsen.core.arguments import option
from uncoarsen.core.notices import collected_notices, notify

MAX_LABELS = 1000
_MOST_DRAFTED = 200  # more labels than this are values, and a codebook for them is of no use
_CODE = re.compile(
    r"(?:(?:band|class|group|bracket|category|level|code|q) ?)?"
    r"(?:[(\[](?:\d{1,3}|[a-z]|[ivx]+)[)\]]"
    r"|(?:[a-z]?\d{1,3}|[a-z]|[ivx]+) ?(?:[)=]|:(?!\d\d\b(?!-)))"
    r"|(?:[a-z]|[ivx]+)\.|\d{1,2}\.(?![\d.-])|[a-z] -) ?(?=.)"
)
_BARE_CODE = re.compile(r"(\d{1,2})(?: ?- ?|[ _])(?!0\d\d|to |or |and )(?=.)")


def distinct_labels(labels: Iterable[Any]) -> tuple[NDArray[np.intp], list[str]]:
    """Give each label's position among the distinct ones, or -1 if missing, and those as text."""
    if isinstance(labels, str | bytes):
        raise ValueError(f"labels must be a list of labels, not the one text {labels!r}.")
    if not isinstance(labels, pd.Series | pd.Categorical):
        labels = pd.Series(list(labels), dtype=object)
    positions, values = pd.factorize(labels)
    return positions, [label_text(value) for value in values]


def interpret(
    texts: list[str],
    *,
    decimal: str | None = None,
    edges: Sequence[float] | None = None,
    closed: str | None = None,
    codebook: Any = None,
) -> Joined:
    """Find the edges that distinct labels stand for, and each label's band."""
    check_decimal(decimal)
    if len(texts) > MAX_LABELS:
        raise ValueError(
            f"There are {len(texts):,} different labels, such as {texts[0]!r}, and the limit is "
            f"{MAX_LABELS:,}. Are these values and not bands?"
        )
    if codebook is not None:
        if edges is not None:
            raise ValueError("A codebook gives the edges, so give one or the other.")
        book = as_codebook(codebook)
        meanings = explain_by(book, texts, decimal)
        joined = join_spans([span for span in book.values() if span], closed, stated=True)
        joined.codes = {text: joined.codes[span.text] for text, span in meanings.items() if span}
        return joined
    answers = list(dict.fromkeys(text for text in texts if not is_refusal(text)))
    if not answers:
        raise ValueError("There are no band labels, only missing values and refusals.")
    try:
        return _read(_parse(answers), decimal, edges, closed)
    except UnclearLabelError as error:
        with suppress(UnclearLabelError):
            if numbered := _read_after_bare_codes(answers, decimal, edges, closed):
                return numbered
        raise refusal(str(error), texts, decimal, error.texts) from None


def explain_by(
    book: dict[str, Span | None], texts: list[str], decimal: str | None
) -> dict[str, Span | None]:
    """Give each label its meaning in a codebook, which must have them all."""
    meanings = look_up(texts, book)
    if absent := [text for text in texts if text not in meanings]:
        raise refusal(f"The codebook has no row for {absent[0]!r}.", texts, decimal, (), meanings)
    if not any(meanings.values()):
        raise ValueError("By the codebook, no label is a band. Give the bands' ends in it.")
    return meanings


def refusal(
    reason: str,
    texts: list[str],
    decimal: str | None = None,
    doubted: Iterable[str] = (),
    known: dict[str, Span | None] | None = None,
) -> ValueError:
    """Make the error that refuses labels, with a codebook of those that can be understood."""
    if len(texts) > _MOST_DRAFTED:
        return ValueError(f"{reason} Give {option('codebook')}, a table of label, lower and upper.")
    understood = literal_spans([text for text in texts if text not in doubted], None, decimal)
    return ValueError(f"{reason}\n{offer(texts, understood | (known or {}))}")


def literal_spans(
    texts: list[str], book: dict[str, Span | None] | None, decimal: str | None
) -> dict[str, Span | None]:
    """Read the labels that can be understood, each as it stands, whether or not they fit."""
    if book is not None:
        return {t: span and replace(span, text=t) for t, span in look_up(texts, book).items()}
    understood: dict[str, Span | None] = {text: None for text in texts if is_refusal(text)}
    rest = [text for text in texts if text not in understood][:MAX_LABELS]
    # Labels that cannot be taken apart are set aside first, in one pass.
    rest = [text for text in rest if _parses(text)]
    while rest:
        try:
            labels = _parse(rest)
            with collected_notices():
                explain_words(labels)
                marks = _marks(labels, decimal)
                if len(marks) == 1 and not all(label.single for label in labels):
                    understood |= {
                        span.text: span for span in to_spans(labels, marks[0], chain=False)
                    }
            break
        except UnclearLabelError as error:
            rest = [text for text in rest if text not in error.texts]
    return understood


def _parses(text: str) -> bool:
    with suppress(UnclearLabelError):
        return bool(_parse([text]))
    return False


def _parse(answers: list[str], code: re.Pattern[str] = _CODE) -> list[Label]:
    simple = [simplify(text) for text in answers]
    found = [code.match(text) for text in simple]
    most = sum(map(bool, found)) * 2 > len(found)
    # A number that only a few labels start with is no code.
    coded = [
        match if match and (most or not re.search(r"\d", match[0])) else None for match in found
    ]
    return [
        parse_label(text, plain[match.end() if match else 0 :])
        for text, plain, match in zip(answers, simple, coded, strict=True)
    ]


def _read_after_bare_codes(
    answers: list[str], decimal: str | None, edges: Sequence[float] | None, closed: str | None
) -> Joined | None:
    """Read "1 Under 10", "2 10-19", where the first numbers are codes if they count the bands."""
    numbers = {t: int(found[1]) for t in answers if (found := _BARE_CODE.match(simplify(t)))}
    if len(set(numbers.values())) < max(len(answers), 2):
        return None
    labels = _parse(answers, _BARE_CODE)
    if sum(label.single for label in labels) * 2 > len(labels):
        return None
    joined = _read(labels, decimal, edges, closed)
    return joined if len({n - joined.codes[text] for text, n in numbers.items()}) == 1 else None


def _doubtful(labels: list[Label]) -> Label | None:
    """Find a label whose value depends on the decimal mark."""
    two_ways = (x for x in labels for e in x.ends if len(set(readings(e.digits).values())) > 1)
    return next(two_ways, None)


def _marks(labels: list[Label], decimal: str | None) -> list[str]:
    """List the decimal marks that the labels' digits, currency and language leave possible."""
    ways = [(label.text, readings(end.digits)) for label in labels for end in label.ends]
    unfit = {mark: text for text, found in ways for mark in MARK_NAMES if mark not in found}
    if len(unfit) == 2:
        message = f"The labels {unfit[',']!r} and {unfit['.']!r} use different decimal marks."
        raise UnclearLabelError(message, *unfit.values())
    if not (doubtful := _doubtful(labels)) or unfit:
        return ["," if "." in unfit else "."]
    if decimal or re.search(r"\d,\d{3}", doubtful.text):
        return [decimal or "."]
    continental = any(CONTINENTAL.search(simplify(label.text)) for label in labels)
    money = any(label.currencies for label in labels)
    if any(set(end.suffixes[:1]) & set(MULTIPLIERS) for end in doubtful.ends):
        return ["."] if money and not continental else [".", ","]  # "$1.250M"
    return [","] if continental or money else [".", ","]


def _read(
    labels: list[Label], decimal: str | None, edges: Sequence[float] | None, closed: str | None
) -> Joined:
    """Read the labels under each possible decimal mark. Just one reading may fit together."""
    with collected_notices() as shared:
        explain_words(labels)
        if twice := [label.text for label in labels if label.second_unit]:
            notify(f"{twice[0]!r} states its band twice, so the first of the two units is used.")
    found, marks = {}, _marks(labels, decimal)
    for mark in marks:
        try:
            with collected_notices() as held:
                spans = to_spans(labels, mark)
                if edges is None:
                    check_fit(spans)
                    found[mark] = join_spans(spans, closed), held
                else:
                    found[mark] = match_spans(spans, edges, closed), held
        except UnclearLabelError:
            if mark == marks[-1] and not found:
                raise
    mark, doubtful = next(iter(found)), _doubtful(labels)
    if doubtful and len(found) == 2:
        raise UnclearLabelError(
            f"In the label {doubtful.text!r}, the point could be a decimal mark or a thousands "
            f"separator. Give the decimal mark with {option('decimal')}."
        )
    for notice in (*shared, *found[mark][1]):
        notify(notice)
    shown = any(len(readings(end.digits)) == 1 for label in labels for end in label.ends)
    if doubtful and not decimal and not shown:
        written = "," if re.search(r"\d,\d{3}", doubtful.text) else "."
        # Commas between thousands are the English habit, and need no remark.
        if written == "." or any(CONTINENTAL.search(simplify(label.text)) for label in labels):
            role = "the decimal mark" if mark == written else "a thousands separator"
            notify(
                f"In {doubtful.text!r}, the {MARK_NAMES[written]} is read as {role}. "
                "If that is wrong, give the decimal mark."
            )
    return found[mark][0]
