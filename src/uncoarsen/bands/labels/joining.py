"""Joining labels into edges, or matching them with edges that the user gave."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from uncoarsen.bands.labels.parsing import UnclearLabelError
from uncoarsen.bands.labels.values import INFINITY, Span
from uncoarsen.core.arguments import option, setting
from uncoarsen.core.notices import notify

_FEW_STEPS = 10  # up to here things are counted one by one, so a lone number is likely to be exact
_CEILINGS = {100: "%", 30: "day", 31: "day", 24: "hour", 12: "month", 52: "week"}


@dataclass
class Joined:
    """Rising edges, the side on which bands are closed, and each label's band."""

    edges: list[float]
    closed: str
    codes: dict[str, int]
    single_values: dict[int, float]
    whole: bool = False

    def bound(self, lower: float | None, upper: float | None) -> None:
        """Put the given bounds in place of infinite edges."""
        for name, bound, end, sign in [("lower", lower, 0, 1), ("upper", upper, -1, -1)]:
            outer, inner = self.edges[end], self.edges[end + sign]
            if bound is None or bound == outer:
                continue
            if math.isfinite(outer):
                notify(f"{option(name, bound)} is not used: the bands end at {outer:.12g}.")
            elif not sign * bound < sign * inner:
                side = "below" if name == "lower" else "above"
                raise ValueError(f"{setting(name)} must be {side} {inner:.12g}; got {bound:.12g}.")
            else:
                self.edges[end] = bound


def _ordered(spans: list[Span]) -> list[Span]:
    distinct = {(span.low, span.high): span for span in spans}
    return [distinct[key] for key in sorted(distinct)]


def overlap(spans: list[Span]) -> tuple[Span, Span] | None:
    """Find two labels that claim the same values."""
    return next((pair for pair in pairwise(_ordered(spans)) if pair[1].low < pair[0].high), None)


def _refuse(pair: tuple[Span, Span], fault: str) -> UnclearLabelError:
    doubted = [span.text for span in pair if span.single and span.low]
    return UnclearLabelError(f"The labels {pair[0].text!r} and {pair[1].text!r} {fault}", *doubted)


def check_fit(spans: list[Span]) -> None:
    """Refuse labels that do not follow one another closely enough to vouch for their reading."""
    ordered = _ordered(spans)
    if all(span.single for span in ordered):
        raise UnclearLabelError(
            f"The labels, such as {ordered[0].text!r}, are single numbers and not ranges. "
            f"If they are codes of bands, give {option('edges')}."
        )
    if len(ordered) == 1 < len(spans) and (spans[0].high - spans[0].low).is_infinite():
        raise UnclearLabelError(str(_refuse((spans[0], spans[1]), "mean the same.")), spans[0].text)
    if pair := overlap(spans):
        raise _refuse(pair, "overlap.")
    pairs = list(pairwise(ordered))
    ranges = [(a, b) for a, b in pairs if all(0 < s.high - s.low < INFINITY for s in (a, b))]
    touching = sum(a.high == b.low for a, b in ranges) * 2 >= len(ranges)
    for below, above in pairs:
        gap = above.low - below.high
        # "Under 10" and "11-20" leave out 10, but surveys do write that.
        omits = [
            s
            for s, kept in [(below, below.high_included), (above, above.low_included)]
            if kept is False
        ]
        slip = len(omits) == 1 and (omits[0].high - omits[0].low).is_infinite()
        slip = slip and abs(below.high) >= _FEW_STEPS * gap / 2
        # Among "0-1" and "1-2", the step to "3-4" is a whole band.
        whole = touching and (below, above) in ranges and gap >= below.high - below.low
        if gap and (gap not in (below.high_step, above.low_step) or whole or (omits and not slip)):
            fault = f"leave a gap. If nobody chose the band between, give all {option('edges')}."
            raise _refuse((below, above), fault)
    if pairs:
        _check_outermost(*pairs[0])
        _check_outermost(*pairs[-1][::-1])


def _check_outermost(span: Span, inner: Span) -> None:
    """Refuse a lone number at either end that may be a code, or have lost its "or more"."""
    value, top, text = span.low, span.low > inner.low, span.text.lower()
    said = any(word in text for word in ("all", "exactly", "only"))
    if not span.single or (not top and value in (0, 1)) or said:
        return
    if top and value % 1 == 0 and _CEILINGS.get(int(value), "\n") in text:
        return
    counting = inner.single or (value if top else inner.high - value) <= _FEW_STEPS
    beyond = "more" if top else "less"
    if not counting or value < 0 or value in (inner.low, inner.high):
        raise UnclearLabelError(
            f"The label {span.text!r} could be one value, or mean {value:,f} or {beyond}, or be a "
            f"code for no answer ({option('missing')}).",
            span.text,
        )
    notify(f"{span.text!r} is read as one value. If it means that or {beyond}, give a codebook.")


def join_spans(spans: list[Span], closed: str | None, *, stated: bool = False) -> Joined:
    """Lay the labels end to end. Ends that a codebook has `stated` may leave room for a band."""
    if pair := overlap(spans):
        raise _refuse(pair, "overlap.")
    ordered = _ordered(spans)
    for below, above in list(pairwise(ordered)) if stated else ():
        if above.low - below.high > max(below.high_step, above.low_step):
            low = below.high + below.high_step * (below.single or _stops_short(below))
            ordered = _ordered(
                [*ordered, Span("", low, above.low, below.high_step, above.low_step)]
            )
    pairs = list(pairwise(ordered))
    gaps = [above.low - below.high for below, above in pairs]
    closed = closed or (_closed_side(pairs, gaps) if pairs else _own_side(ordered[0]))

    edges = [ordered[0].low]
    for (below, above), gap in zip(pairs, gaps, strict=True):
        edge = below.high if closed == "right" else above.low
        strictly_above = closed == "left" and not gap and above.low_included is False
        if strictly_above and below.high_included is not False:
            # After "55-64", "over 64" starts at 65. After "10-20", "over 20" starts at 20.
            skips = [g for g, pair in zip(gaps, pairs, strict=True) if g and pair[0].high]
            if skips or (_stops_short(below) and below.high > 10):
                edge += min([*skips, below.high_step])
        if edge <= edges[-1]:
            edge = edges[-1] + _sliver(below, above)
            notify(f"{below.text!r} is one value, so {above.text!r} starts at {edge:f}.")
        edges.append(edge)
    edges.append(_top_edge(ordered, gaps, closed))
    if edges[-1] <= edges[-2] and pairs:
        edges[-2] = edges[-1] - _sliver(ordered[-1], ordered[-2])
    position = {(span.low, span.high): code for code, span in enumerate(ordered)}
    codes = {span.text: position[span.low, span.high] for span in spans}
    singles = {code: float(span.low) for code, span in enumerate(ordered) if span.single}
    return Joined([float(edge) for edge in edges], closed, codes, singles, _whole(ordered))


def _whole(ordered: list[Span]) -> bool:
    """Say whether the labels name whole numbers, as "1-2" and "3-4" do."""
    pairs = list(pairwise(ordered))
    inner = [(a, b) for a, b in pairs if (b.high - a.low).is_finite()]
    steps = sum(above.low - below.high == 1 for below, above in inner or pairs)
    ends = [end for span in ordered for end in (span.low, span.high) if end.is_finite()]
    return 2 * steps > len(inner) and not any(end % 1 for end in ends)


def _sliver(single: Span, other: Span) -> Decimal:
    """Give a band of one value a width that leaves its neighbour most of its own."""
    step = min(single.high_step, Decimal(1))
    while step * 2 > abs(other.high - other.low):
        step /= 10
    return step


def _closed_side(pairs: list[tuple[Span, Span]], gaps: list[Decimal]) -> str:
    """Choose "right" only where the labels say that an edge belongs to the band below it."""
    touching = [pair for pair, gap in zip(pairs, gaps, strict=True) if not gap]
    skipping = [pair for pair, gap in zip(pairs, gaps, strict=True) if gap]
    # "10,001-20,000" then "over 20,000"
    after_round = bool(skipping) and all(
        above.low % (5 * above.low_step) == above.low_step for _, above in skipping
    )
    # "up to 10", "10-20", "over 20"
    from_below = bool(touching and touching[0][0].high_included)
    left = [below for below, _ in touching if below.high_included is False]
    right = [
        above
        for below, above in touching
        if above.low_included is False
        and not below.single
        and (below.high_included or above.high < INFINITY or after_round or from_below)
    ]
    if left and right and right[0].high < INFINITY:
        notify(
            f"{right[0].text!r} leaves out its lower edge, but the labels do not all do so. "
            "A value on an edge goes to the band above."
        )
    if left or any(below.single or above.single for below, above in skipping):
        return "left"
    return "right" if right else "left"


def _own_side(span: Span) -> str:
    return "right" if span.low_included is False and span.high_included else "left"


def _top_edge(ordered: list[Span], gaps: list[Decimal], closed: str) -> Decimal:
    """End "25-44" at 45 where the labels below it also stop one unit short."""
    top = ordered[-1]
    if (
        closed == "right"
        or top.high == INFINITY
        or top.high_included is False
        or not any(gaps[-1:])
    ):
        return top.high
    return top.high + (top.high_step if _stops_short(top) else min(top.high_step, gaps[-1]))


def _stops_short(span: Span) -> bool:
    """Say whether a label ends just below a round number, as "25-44" and "1k-1.9k" do."""
    return abs(span.high / span.high_step) % 5 == 4


def match_spans(spans: list[Span], given: Sequence[float], closed: str | None) -> Joined:
    """Find each label's band among given edges."""
    edges = [Decimal(repr(edge)) for edge in given]
    last = len(edges) - 2

    def misfit(end: Decimal, step: Decimal, edge: Decimal, outer: bool) -> float:
        if end.is_infinite() or edge.is_infinite():
            return 0.0 if outer else math.inf
        return float(abs(end - edge)) if abs(end - edge) <= step else math.inf

    codes, right = {}, False
    for span in spans:
        misfits = [
            misfit(span.low, span.low_step or Decimal(1), edges[k], k == 0)
            + misfit(span.high, span.high_step, edges[k + 1], k == last)
            for k in range(last + 1)
        ]
        if min(misfits) == math.inf:
            listed = ", ".join(f"{edge:.12g}" for edge in given)
            raise UnclearLabelError(
                f"The label {span.text!r} matches none of the bands between the edges {listed}."
            )
        # A single value on an edge starts the band above, as it does when labels are joined.
        code = misfits.index(min(misfits))
        if span.single and edges[0] <= span.low <= edges[-1]:
            code = (bisect_left if closed == "right" else bisect_right)(edges[1:-1], span.low)
        codes[span.text] = code
        right |= code > 0 and (
            span.low > edges[code] or span.low_included is False and span.high < INFINITY
        )
    # A lone number in an open band stands for all of it.
    wide = {codes[s.text] for s in spans if not s.single}
    wide |= {k for k in (0, last) if (edges[k + 1] - edges[k]).is_infinite()}
    singles = {codes[s.text]: float(s.low) for s in spans if codes[s.text] not in wide}
    return Joined(
        list(given),
        closed or ("right" if right else "left"),
        codes,
        singles,
        _whole(_ordered(spans)),
    )
