"""Accounting for the words of labels that are neither numbers nor comparisons.

No list can hold every language's "or more" and "thousand". So a word that is not known must show
by its place that it cannot change the numbers: it names the band, or it is what all labels count.
"""

import re

from uncoarsen.bands.labels.parsing import MONEY, Label, UnclearLabelError, unreadable
from uncoarsen.bands.labels.words import FILLERS, MEANINGFUL, MEASURES, MULTIPLIERS, UNITS
from uncoarsen.core.notices import notify


def explain_words(labels: list[Label]) -> None:
    """Refuse labels with a word that may mean more than was understood."""
    for kinds in ([x.currencies for x in labels], [x.periods for x in labels]):
        owners = {kind: x.text for x, own in zip(labels, kinds, strict=True) for kind in own}
        if len(owners) > 1:
            raise mixed_units(*list(owners.values())[:2])
    # What every label has in brackets is no name, but more likely a unit.
    common = labels[0].aside if len(labels) > 1 and len({x.aside for x in labels}) == 1 else ()
    unknown = {
        x.text: _unknown([*(w for e in x.ends for w in e.suffixes), *common]) for x in labels
    }
    ranges = [x for x in labels if not x.single]
    shared = {_stem(word) for x in ranges for word in (*x.name, *unknown[x.text])}
    for label in labels:
        # Only a word that touches a number is read as its multiplier.
        later = [word for end in label.ends for word in _plain(end.suffixes)[1:]]
        for word in (*label.name, *label.aside, *later, *unknown[label.text]):
            multiplies = word in MULTIPLIERS and word not in UNITS
            if MEANINGFUL.fullmatch(word) or (multiplies and (word[1:] or label.currencies)):
                raise unreadable(label.text, word)
        # Beside a lone number, any word that the ranges lack may be "or more".
        for word in _unknown([*label.name, *unknown[label.text]]) if label.single else ():
            if _stem(word) not in shared:
                raise unreadable(label.text, word)
    if worded := {text: found for text, found in unknown.items() if found}:
        _explain_trailing(labels, worded, bool(common))


def _explain_trailing(labels: list[Label], worded: dict[str, list[str]], bracketed: bool) -> None:
    """Accept words after the numbers as the bands' names, or as the one thing that they count."""
    stems = {text: {_stem(word) for word in found} for text, found in worded.items()}
    text, found = max(worded.items(), key=lambda item: len(item[1]))
    if any(own != stems[text] for own in stems.values()):
        named = len({_stem(own[0]) for own in worded.values()}) == len(labels) > 2
        if not named or any(label.single for label in labels):
            odd = min(stems, key=lambda t: (list(stems.values()).count(stems[t]), -len(stems[t])))
            raise unreadable(odd, " ".join(worded[odd]))
        notify(f"In {text!r}, {' '.join(found)!r} is read as the band's name.")
        return
    ends = [end for label in labels for end in label.ends]
    touching = [end.suffixes for end in ends if _unknown(list(end.suffixes[:1]))]
    money = any(label.currencies for label in labels)
    plural = any(re.fullmatch(r"[a-z]{3,}s|children", w) for own in worded.values() for w in own)
    plural = plural or set(found) <= MEASURES
    repeated = len(worded) >= min(2, len(labels))
    if (plural and not money) or (repeated and not touching and not bracketed):
        return
    # A short word after a small number, or before its currency, is likely to multiply it.
    small = all(len(re.sub(r"[.,]\d\d?$|\D", "", end.digits)) < 4 for end in ends)
    long = re.fullmatch("[a-z]{8,}", found[0]) and not money
    multiplies = (small and not long) or any(MONEY in after for after in touching)
    if multiplies or not repeated or len(stems[text]) > 1:
        raise UnclearLabelError(str(unreadable(text, " ".join(found))), *worded)
    notify(
        f"In {text!r}, {found[0]!r} is read as the unit, and the edges are in that unit. "
        "If it means more, give a codebook."
    )


def _plain(suffixes: tuple[str, ...]) -> list[str]:
    return [word for word in suffixes if word != MONEY]


def _unknown(found: list[str]) -> list[str]:
    known = (FILLERS, MULTIPLIERS, UNITS, (MONEY, "%", "-"))
    return [word for word in dict.fromkeys(found) if not any(word in words for words in known)]


def _stem(word: str) -> str:
    return word[:3]  # enough to pair "child" with "children" and "city" with "cities"


def mixed_units(first: str, second: str) -> UnclearLabelError:
    """Make the error for two labels that do not measure the same thing."""
    message = f"The labels {first!r} and {second!r} are in different units. Use one throughout."
    return UnclearLabelError(message, second)
