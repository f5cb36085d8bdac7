"""One band label, taken apart into its two ends and the words that are left over."""

import re
import unicodedata
from dataclasses import dataclass, replace

from uncoarsen.bands.labels import words
from uncoarsen.bands.labels.numerals import CURRENCY, CURRENCY_SIGNS, readings

MONEY = "¤"  # stands for any currency among a label's words
_DIGITS = r"(?:\d+|(?<![a-z.\d])(?=\.\d))(?:[.,']\d+| \d{3}(?!\d))*(?:e[-+]?\d+)?"
_TOKEN = re.compile(rf"\.\.+|{_DIGITS}|[<>]=?|[^\W\d_]+|[^\s()\[\].,:;'\"*=/°]")
_FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_LINKS = {*words.CONNECTORS, *_FLIPPED, "+", *words.ALTERNATIVES}


class UnclearLabelError(ValueError):
    """A refusal of labels, with the `texts` of those whose own meaning is in doubt."""

    def __init__(self, message: str, *texts: str) -> None:
        super().__init__(message)
        self.texts = texts


@dataclass(frozen=True)
class End:
    """One end of a band, as written."""

    digits: str
    negative: bool = False
    suffixes: tuple[str, ...] = ()  # the words that follow the number, comparisons aside
    included: bool | None = None  # None if the label does not say


@dataclass(frozen=True)
class Label:
    """A label's ends, None being open, and what else it says."""

    text: str
    low: End | None
    high: End | None
    single: bool = False
    name: tuple[str, ...] = ()  # the words before the numbers
    aside: tuple[str, ...] = ()  # the words in brackets after them
    currencies: frozenset[str] = frozenset()
    periods: frozenset[str] = frozenset()
    losses: bool = False  # it takes in what is below zero
    second_unit: bool = False

    @property
    def ends(self) -> list[End]:
        """The ends that are written."""
        return [end for end in (self.low, self.high) if end]


def unreadable(text: str, word: str = "") -> UnclearLabelError:
    """Make the error for a label that states no range, or has a `word` that could change it."""
    why = f"has {word!r}, which is not understood" if word else "is not a range of numbers"
    return UnclearLabelError(f"The label {text!r} {why}.", text)


def parse_label(text: str, simple: str) -> Label:
    """Take apart the label `text`, of which `simple` is the simplified form without its code."""
    if words.DATE.fullmatch(words.simplify(text)):
        raise UnclearLabelError(
            f"The label {text!r} is a date. A spreadsheet has probably made it from a band such "
            "as '5-9'. Restore the label, and store the column as text.",
            text,
        )
    for letter in simple:
        if unicodedata.numeric(letter, 0) and not letter.isascii() and not letter.isdecimal():
            raise unreadable(text, letter)
    simple = re.sub(r"^([^\d<>]*\d+)_(?=[1-9]\d*\D*$)", r"\1-", simple)  # "age_10_19", not "10_000"
    simple = re.sub(r"(?<=\d)[.,]-(?= |$)(?! ?\d)|(?<=\d),-", "", simple.replace("_", " "))
    simple = re.sub(r"(?<=[a-z])'s\b", "s", simple)
    # Only "Low (under 10)" has its band in the brackets and nothing but a name outside.
    outside, inside = _split(simple)
    if not re.search(r"\d", inside) or re.fullmatch(words.NAME, outside):
        return _parse_statement(text, simple)
    first = _parse_statement(text, outside)
    if re.fullmatch(r"\D*(?:1[,. ]?)?000\D*", inside):
        raise unreadable(text, inside)
    if re.fullmatch(r"[(\[](?:n ?= ?|note )?[\d.,]+%?[)\]]", inside):
        return first  # with a count, or a footnote
    second = _parse_statement(text, inside)
    if first.single and not second.single:
        return second  # a code or a midpoint, and then its band
    pairs = [(first.low, second.low), (first.high, second.high)]
    if all(bool(one) == bool(other) for one, other in pairs):
        return replace(first, second_unit=True)
    if all(not one or (other and one.digits == other.digits) for one, other in pairs):
        return second  # "Less than 15 (10 to less than 15)"
    raise unreadable(text, inside)


def _split(simple: str) -> tuple[str, str]:
    """Split a label that may state its band twice, as in "0-9 kg (0-21 lb)"."""
    if found := re.fullmatch(r"([^(\[\]]*\d[^(\[\]]*?) ?([(\[].*[)\]])([^\d(]*)", simple):
        return found[1] + found[3], found[2]
    halves = re.split(r" [/|] ", simple)
    return (halves[0], halves[1]) if len(halves) == 2 and re.search(r"\d", halves[0]) else ("", "")


def _parse_statement(text: str, simple: str) -> Label:
    signs = {sign.rstrip(".") for sign in re.findall(CURRENCY, simple)}
    periods = {words.PERIODS[found[1] or found[2]] for found in words.PERIOD.finditer(simple)}
    simple = re.sub(CURRENCY, MONEY, words.PERIOD.sub("", simple))
    simple = re.sub(rf"{MONEY} ?(?=[-+]?[\d.])", "", simple).strip()
    if not re.search(r"\d", simple) and (label := _parse_wordy(text, simple)):
        return label
    simple, losses = words.WITH_LOSSES.subn("", simple)
    # A name is set apart by a colon, a dash or brackets, and its "lower" compares nothing.
    name = aside = ""
    found = re.fullmatch(rf"({words.NAME})(?:: ?| - | ?(?=[(\[].*\d))(.*\d.*)", simple)
    if found and not words.is_comparison(found[1]) and not words.SPELT.fullmatch(found[1]):
        name, simple = found[1], found[2]
    if found := re.fullmatch(r"(.*\d.*?)(?: ?\((\D+)\)|(?::| -) ([^\W\d]\D+))", simple):
        said = found[2] or found[3]
        if not words.is_comparison(said):
            units = [w for w in said.split() if w in words.UNITS or w in words.MULTIPLIERS]
            simple, aside = " ".join([found[1], *units]), "" if units else said
    simple = re.sub(r"(?<=than )an?(?= \D*$)", "1", simple)
    simple = words.SPELT.sub(lambda found: words.NUMBER_WORDS[found[0]], simple)
    label = _parse_interval(text, simple) or _parse_phrase(text, simple)
    return replace(
        label,
        low=None if losses else label.low,
        single=label.single and not losses,
        name=(*_TOKEN.findall(name), *label.name),
        aside=tuple(_TOKEN.findall(aside)),
        currencies=frozenset(CURRENCY_SIGNS.get(sign, sign) for sign in signs),
        periods=frozenset(periods),
        losses=bool(losses),
    )


def _parse_wordy(text: str, simple: str) -> Label | None:
    """Read "No income" and "Loss", which have no digits."""
    if words.LOSS.search(simple) and not words.is_comparison(simple, whole=False):
        with_zero = bool(re.search(words.any_of("no|nil|zero|none"), simple))
        return Label(text, None, End("0", included=with_zero), losses=True)
    things = re.fullmatch(r"no ([a-z]+)", simple)
    if (nothing := words.NOTHING.fullmatch(simple)) or things:
        zero = End("0", suffixes=() if nothing or not things else (things[1],))
        return Label(text, zero, zero, single=True)
    return None


def _parse_interval(text: str, simple: str) -> Label | None:
    """Read interval notation, such as "(0,1e+04]" or "[1,5; 2,5["."""
    found = re.fullmatch(r"([(\[\]]) ?(.+?) ?([)\[\]])(\D*)", simple)
    if not found:
        return None
    inside, unit = found[2], _TOKEN.findall(found[4])
    side = rf" ?([-+]?)(inf(?:inity)?|{_DIGITS}) ?([a-z%]* ?{MONEY}?) ?"
    for separator in [";", ", ", ","] + ["-"] * (found[1] + found[3] not in ("()", "[]")):
        cuts = [cut.span() for cut in re.finditer(separator, inside)]
        pairs = [(re.fullmatch(side, inside[:a]), re.fullmatch(side, inside[b:])) for a, b in cuts]
        valid = [(a, b) for a, b in pairs if a and b and _is_end(a[2]) and _is_end(b[2])]
        if len(valid) == 1:
            low, high = (
                None
                if part[2].startswith("inf")
                else End(part[2], part[1] == "-", (*_TOKEN.findall(part[3]), *unit), kept)
                for part, kept in zip(valid[0], [found[1] == "[", found[3] == "]"], strict=True)
            )
            return Label(text, low, high)
    return None


def _is_end(digits: str) -> bool:
    return digits.startswith("inf") or (bool(readings(digits)) and not re.match(r"0\d\d", digits))


def _parse_phrase(text: str, simple: str) -> Label:
    """Read one or two numbers and the words before, between and after them."""
    simple = re.sub(r"\.\.+", " .. ", simple).replace("=<", "<=").replace("=>", ">=")
    spoken = not re.search("[<>]", simple)
    for pattern, sign in words.COMPARISONS:
        simple = pattern.sub(f" {sign} ", simple)
    # A dash is a minus sign if it touches a number and no number or unit has just ended.
    numbers: list[End | None] = []
    gaps: list[list[str]] = [[]]
    previous_end = -1
    for token in _TOKEN.finditer(simple):
        word, gap = token[0], gaps[-1]
        if word[-1].isdigit() or word in ("inf", "infinity"):
            joins = bool(numbers) and not _LINKS & set(gap[:-1])
            minus = gap[-1:] == ["-"] and token.start() - previous_end <= 1 and not joins
            if minus := minus and (token.start() == previous_end or not numbers):
                gap.pop()
            if word[-1].isdigit() and not readings(word):
                raise unreadable(text)
            numbers.append(End(word, minus) if word[-1].isdigit() else None)
            gaps.append([])
        else:
            gap.append(word)
        previous_end = token.end()
    # What is repeated before the second number, as in "R1-R400", says nothing of the first.
    if len(numbers) == 2 and gaps[0][-1:] == gaps[1][-1:] and not _LINKS & set(gaps[0][-1:]):
        gaps[1] = gaps[1][:-1]
    ends = [
        end and replace(end, suffixes=tuple(w for w in gap if w not in _LINKS and w != "than"))
        for end, gap in zip(numbers, gaps[1:], strict=True)
    ]
    if len(ends) == 1 and ends[0]:
        label = _one_end(text, ends[0], gaps[0], gaps[1], spoken)
    elif len(ends) == 2 and _LINKS & set(gaps[1]) and any(ends):
        label = _two_ends(text, ends[0], ends[1], gaps)
    else:
        raise unreadable(text)
    return replace(label, name=tuple(word for word in gaps[0] if word not in _LINKS))


def _signs(gap: list[str]) -> list[str]:
    return [word for word in gap if word in _FLIPPED]


def _one_end(text: str, end: End, before: list[str], after: list[str], spoken: bool) -> Label:
    # "10 or more" includes 10, whereas "10 < x" is read like algebra.
    signs = [sign[0] + "=" if spoken else _FLIPPED[sign] for sign in _signs(after)]
    signs += [">="] * ("+" in before + after) + _signs(before)
    if not signs and (after[-1:] in (["-"], [".."]) or before in (["to"], [".."])):
        signs = ["<=" if before in (["to"], [".."]) else ">="]
    # In "twenty to 29" and "5 to under a dozen", the other end is in words.
    unfinished = "to" in (after if signs[:1] != [">="] else []) or "to" in before[1:]
    if len({sign[0] for sign in signs}) > 1 or unfinished:
        raise unreadable(text)
    if not signs:
        return Label(text, end, end, single=True)
    end = replace(end, included=signs[-1].endswith("="))
    return Label(text, None, end) if signs[-1][0] == "<" else Label(text, end, None)


def _two_ends(text: str, low: End | None, high: End | None, gaps: list[list[str]]) -> Label:
    before, between, after = (_signs(gap) for gap in gaps)
    low_sign, high_sign = before[-1:], between[-1:]
    if len(between) == 2 and not before and gaps[1].index(between[0]) + 2 < len(gaps[1]):
        # "10 < x <= 20", or "10 or more but less than 20"
        low_sign = [_FLIPPED[between[0]] if between[0][0] == "<" else ">="]
    if low_sign[:1] in (["<"], ["<="]) or high_sign[:1] in ([">"], [">="]):
        raise unreadable(text)
    if not (_LINKS - {"+", *words.ALTERNATIVES}) & set(
        gaps[1]
    ):  # "1 or 2" is a range, and "1 or 5" is not
        pair = [int(end.digits) for end in (low, high) if end and end.digits.isdecimal()]
        if "+" in gaps[1] or len(pair) < 2 or pair[0] + 1 != pair[1]:
            raise unreadable(text)
    if low and low_sign:
        low = replace(low, included=low_sign[0].endswith("="))
    if high and high_sign:
        high = replace(high, included=high_sign[0].endswith("="))
    # "90-100+" has no cap; "10-20 or less" has no floor.
    if after and not (_LINKS - set(_FLIPPED)) & set(gaps[2]):
        raise unreadable(text)  # "1-2 days earlier"
    if after[:1] in (["<"], ["<="]):
        return Label(text, None, high)
    if (after or "+" in gaps[2]) and low and high:
        return Label(text, replace(low, suffixes=low.suffixes or high.suffixes), None)
    return Label(text, low, high)
