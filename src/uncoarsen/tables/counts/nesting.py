"""Bands that hold other bands, as "100 and over" or a cumulative table's do, made plain.

Each count says how many people lie between two edges. If the labels connect all the edges, that
settles every plain band, and any further label must agree with the rest.
"""

from dataclasses import replace
from decimal import Decimal

import numpy as np

from uncoarsen.bands.labels.values import INFINITY, Span
from uncoarsen.core.arrays import Floats
from uncoarsen.tables.sums import rounding_step, slack

_LADDER = 4  # so many one-ended labels seldom have their counts in order by chance


class NestingError(ValueError):
    """The labels and sums leave doubt of the plain bands."""


def _ends(spans: list[Span]) -> list[tuple[Decimal, Decimal]]:
    """Give each label two edges, so that "5-9" ends where "10-14" and "over 9" start."""
    starts = {span.low for span in spans if span.low_included is not False}
    after = {
        span.high: span.high + span.high_step
        for span in spans
        if span.single or (span.high_included is not False and span.high + span.high_step in starts)
    }
    # Beside "None", "under 10" starts above 0. Beside "0" and "1", "0-4" holds them both.
    apart = {span.low for span in spans if span.single and after[span.low] not in starts}
    return [
        (
            after.get(span.low, span.low)
            if span.low_included is False or (span.low in apart and not span.single)
            else span.low,
            span.high if span.high_included is False else after.get(span.high, span.high),
        )
        for span in spans
    ]


def plain_bands(
    spans: list[Span], counts: Floats, *, totalled: bool, stated: bool
) -> tuple[list[Span], Floats] | None:
    """Reduce overlapping labels, given their `counts` in each unit, one unit a column.

    Gives the plain bands, and the matrix that turns the labels' counts into theirs.
    If `totalled`, a last row of counts holds everybody. Ends that a user has `stated` need no
    proof. None means that the labels give one end each of bands that follow one another.
    """
    ends = _ends(spans)
    lowest = min((low for low, _ in ends if low.is_finite()), default=-INFINITY)
    if 0 <= lowest <= 1 and all(high > lowest for _, high in ends):  # "under 15" holds "0-4"
        ends = [(max(low, lowest), high) for low, high in ends]
    under, over = sum(s.low == -INFINITY for s in spans), sum(s.high == INFINITY for s in spans)
    ladder = under + over == len(spans)
    if totalled:
        ends.append(
            (min(ends)[0], max(high for _, high in ends)) if not ladder else (-INFINITY, INFINITY)
        )
    edges = sorted({edge for pair in ends for edge in pair})
    places = np.searchsorted(np.array(edges), np.array(ends))
    covers = (places[:, :1] <= np.arange(len(edges) - 1)) & (
        np.arange(len(edges) - 1) < places[:, 1:]
    )
    used = np.flatnonzero(covers.any(axis=0))

    # The narrowest labels that connect the edges are the basis, and the rest are checks.
    joined, basis = np.arange(len(edges)), []
    for label in np.argsort(covers.sum(axis=1), kind="stable"):
        low, high = joined[places[label]]
        if low != high:
            joined[joined == high] = low
            basis.append(label)
    if len(basis) < len(used):
        raise NestingError("they do not fit inside one another")
    weights = np.zeros((len(used), len(ends)))
    weights[:, basis] = np.linalg.inv(covers[basis][:, used].astype(float)).round()
    known, step = counts[:, ~np.isnan(counts).any(axis=0)], rounding_step(counts)
    misfit = covers[:, used] @ weights - np.eye(len(ends))
    allowed = slack((misfit**2).sum(axis=1, keepdims=True) * step**2)
    wrong = np.abs(misfit @ known) > np.minimum(allowed, 0.1 * known.max(axis=0, initial=0)) + 1e-6
    negative = weights @ known < -np.minimum(2 * step, 0.01 * known.max(axis=0, initial=0))
    if ladder and not stated:
        adds_up = (np.abs(known[:-1].sum(axis=0) - known[-1]) <= slack(len(ends) * step**2)).all()
        if adds_up if totalled else negative.sum() >= max(0.2 * negative.size, 1):
            return None
    if wrong.any() or negative.any():
        raise NestingError("a wider band's count is not the sum of those inside it")
    if len(ends) == len(basis) and not (
        ladder and (stated or totalled or max(under, over) >= _LADDER)
    ):
        raise NestingError("no sum shows whether one count includes the other")

    own = dict(zip(ends, spans, strict=False))
    bands = [own.get((edges[at], edges[at + 1])) or _between(*edges[at : at + 2]) for at in used]
    return bands, weights


def _between(low: Decimal, high: Decimal) -> Span:
    ends = [f"{end.normalize():f}" for end in (low, high)]
    text = " to ".join(ends) if low.is_finite() else f"under {ends[1]}"
    span = Span(text, low, high, Decimal(1), Decimal(1))
    return span if high.is_finite() else replace(span, text=f"over {ends[0]}")
