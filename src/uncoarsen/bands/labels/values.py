"""The numbers that a set of labels stands for: multipliers, units and ends that go unsaid."""

import math
import re
from dataclasses import dataclass, replace
from decimal import Decimal

from uncoarsen.bands.labels.explaining import mixed_units
from uncoarsen.bands.labels.numerals import readings
from uncoarsen.bands.labels.parsing import MONEY, End, Label, UnclearLabelError, unreadable
from uncoarsen.bands.labels.words import MULTIPLIERS, UNITS
from uncoarsen.core.notices import notify

INFINITY = Decimal("inf")


@dataclass(frozen=True)
class Span:
    """A label in numbers. A step is the worth of an end's last written digit."""

    text: str
    low: Decimal
    high: Decimal
    low_step: Decimal
    high_step: Decimal
    low_included: bool | None = None
    high_included: bool | None = None

    @property
    def single(self) -> bool:
        """Whether the label names one value."""
        return self.low == self.high


def step_of(value: Decimal) -> Decimal:
    """Give the worth of a number's last digit, which is at most 1."""
    if value.is_infinite():
        return Decimal(0)
    return Decimal(1).scaleb(min(int(value.as_tuple().exponent), 0))


def to_spans(labels: list[Label], decimal: str, *, chain: bool = True) -> list[Span]:
    """Work out each label's ends, in one unit. `chain` lets neighbours supply unsaid ends."""
    multipliers = _multipliers(labels)
    sizes = _unit_sizes(labels, multipliers)

    def factor(end: End | None) -> int:
        return multipliers.get(_first_word(end), 1) if end else 1

    def amount(end: End | None, other: End | None, scale: int, sign: int) -> tuple[Decimal, ...]:
        if end is None:
            return sign * INFINITY, Decimal(0)
        scale *= next((sizes[w] for e in (end, other) if e for w in e.suffixes if w in sizes), 1)
        value = Decimal(readings(end.digits)[decimal])
        return (-value if end.negative else value) * scale, step_of(value) * scale

    def span(label: Label, low_factor: int) -> Span:
        low, high = label.low, label.high
        first, last = amount(low, high, low_factor, -1), amount(high, low, factor(high), 1)
        included = (low.included if low else None, high.included if high else None)
        return Span(label.text, first[0], last[0], first[1], last[1], *included)

    spans = [span(label, factor(label.low)) for label in labels]
    # The lower end of "25-50k" or "10 to under $20,000" leaves its thousands to the upper one.
    scaled = {}
    for i, (label, plain) in enumerate(zip(labels, spans, strict=True)):
        bare = len(label.ends) == 2 and factor(label.low) == 1 and 0 < abs(plain.low) < 1000
        if bare and (factor(label.high) > 1 or math.floor(abs(float(plain.high)) % 100) in (0, 99)):
            factors = sorted({1000, 10**6, *multipliers.values()}, reverse=True)
            options = [span(label, f) for f in factors]
            # No band runs from minus a thousand times its upper end.
            if options := [o for o in options if abs(o.low) < abs(o.high) and o.low < o.high]:
                scaled[i] = options
    short = {i: o for i in scaled for o in scaled[i][::-1] if _has_neighbour(o, spans)}
    spelt_out = any(factor(x.low) == factor(x.high) > 1 and not x.single for x in labels)
    for i, options in scaled.items():
        plain, multiplied = spans[i], factor(labels[i].high) > 1
        follows = _has_neighbour(plain, spans)
        if i in short:
            spans[i] = short[i]
        elif abs(plain.low) <= 1 and (follows or spelt_out or not (multiplied or short)):
            continue  # "$1-$10k"
        elif not follows and (multiplied or (short and plain.low > 1)):
            spans[i] = options[0]
            if plain.low == 1 and options[0].high > 5 * options[0].low:
                notify(f"{plain.text!r} is read as starting at {options[0].low:,f}.")
        else:
            raise UnclearLabelError(
                f"The label {plain.text!r} could start at {plain.low:,f} or at "
                f"{options[-1].low:,f}.",
                plain.text,
            )
    for item in spans:
        if item.low > item.high:
            raise UnclearLabelError(f"The label {item.text!r} ends below its start.", item.text)
    spans = _open_leading_dash(spans)
    spans = _chain(spans) if chain else spans
    return _above_zero(spans, {label.text for label in labels if label.losses})


def _first_word(end: End) -> str:
    return next((word for word in end.suffixes if word != MONEY), "")


def _has_neighbour(span: Span, others: list[Span]) -> bool:
    return any(
        span.low - other.high in (0, other.high_step, span.low_step if other.high else 0)
        for other in others
    )


def _open_leading_dash(spans: list[Span]) -> list[Span]:
    """Read "-19" beside "20-29" as "up to 19", as Nordic and Japanese tables mean it."""
    first, *rest = sorted(spans, key=lambda span: span.low)
    if rest and first.single and first.low < 0 < rest[0].low:
        opened = replace(first, low=-INFINITY, high=-first.high)
        # "-9" may be a code for no answer, unless the top band has a dash too.
        coded = re.fullmatch(r"-(\d|9+)", str(first.low))
        dashed = re.search(r"\d\W*[-–~～]\D*$", rest[-1].text)
        if _has_neighbour(rest[0], [opened]) and (dashed or not coded):
            return [opened, *rest]
    return spans


def _chain(spans: list[Span]) -> list[Span]:
    """Read "under 10", "under 20", "20 or more" as three bands that follow one another."""
    tops = {span.high for span in spans if span.low == -INFINITY}
    bottoms = {span.low for span in spans if span.high == INFINITY}
    if len(tops) + len(bottoms) < max(len(spans), 3) or min(len(tops), len(bottoms)) > 1:
        return spans
    notify("The labels give one end each, so each band starts where the one before ends.")
    return [
        replace(span, low=max([span.low, *(top for top in tops if top < span.high)]))
        if span.low == -INFINITY
        else replace(span, high=min([span.high, *(end for end in bottoms if end > span.low)]))
        for span in spans
    ]


def _above_zero(spans: list[Span], losses: set[str]) -> list[Span]:
    """Start "under 5" at zero if another label is "none", unless it takes in `losses`."""
    if not any(span.single and span.low == 0 for span in spans):
        return spans
    floorless = {s.text for s in spans if s.low == -INFINITY and s.high > 0} - losses
    return [replace(span, low=Decimal(0)) if span.text in floorless else span for span in spans]


def _multipliers(labels: list[Label]) -> dict[str, int]:
    """Decide what the letters after the numbers mean here: "m" can be millions or metres."""
    used = {_first_word(end): label.text for label in labels for end in label.ends}
    found = {word: MULTIPLIERS[word] for word in used if word in MULTIPLIERS}
    money = {sign for label in labels for sign in label.currencies}
    for word in {"m", "mm", "b"} & set(found):
        capital = re.search(rf"\d ?{word.upper()}\b", used[word])
        if not (money or capital or set(found) - {"m", "mm", "b"}):
            del found[word]
            notify(f"The {word!r} of {used[word]!r} is read as a unit, not a multiple.")
    if "l" in found and "₹" not in money:
        del found["l"]  # litres
    if "miles" in used and money:
        raise unreadable(used["miles"], "miles")  # thousands, in Spanish
    if "mil" in found and "k" in found:
        found["mil"] = 10**6
    elif "mil" in found:
        if any(re.search(r"(?i)\b(to|or|than|under|over)\b", x.text) for x in labels):
            raise unreadable(used["mil"], "mil")
        notify(f"The 'mil' of {used['mil']!r} is read as a thousand.")
    return found


def _unit_sizes(labels: list[Label], multipliers: dict[str, int]) -> dict[str, int]:
    """Give each unit's size in the smallest one used, where labels mix months and years."""
    used = {
        word: label.text
        for label in labels
        for end in label.ends
        for word in [w for w in end.suffixes if w in UNITS and w not in multipliers][:1]
    }
    families = {UNITS[word][0]: text for word, text in used.items()}
    if len(families) > 1:
        raise mixed_units(*list(families.values())[:2])
    if len({UNITS[word] for word in used}) < 2:
        return {}
    smallest = max(used, key=lambda word: (-UNITS[word][1], len(word)))
    notify(f"The labels mix units, so all edges are given in {smallest}.")
    return {word: UNITS[word][1] // UNITS[smallest][1] for word in used}
