"""The rules that turn evidence into verdicts.

A claim sets a *bar* for a measure in one or more *settings*. In each setting the measure's 95%
interval lies inside the bar (the claim holds), outside it (it fails) or across it (it is open).
The claim's own word, "always", "often" or "on average", says how many settings must hold. A verdict
is given only if the open settings could not change it, so wider intervals can turn a verdict into
"inconclusive" and into nothing else.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from uncoarsen.core.checks import check_choice
from uncoarsen.core.repeats import estimate
from uncoarsen.figures.text import number
from uncoarsen.studies.claims import (
    INCONCLUSIVE,
    NOT_APPLICABLE,
    NOT_REPRODUCED,
    PARTLY,
    REPRODUCED,
    Claim,
)

ALWAYS, OFTEN, ON_AVERAGE = "always", "often", "on average"
HOLDS, FAILS, OPEN = 1, -1, 0

# The share of the settings in which each kind of claim must hold.
NEEDED = {ALWAYS: 1.0, OFTEN: 0.5, ON_AVERAGE: 1.0}
# Below this share, the settings in which a claim holds are exceptions, not a part of it.
PART = 0.25
# A bar at the claimed size itself would leave a true claim open for ever. This one lies halfway
# between the whole effect and half of it.
LENIENCE = 0.75
# The numbers of repeats that an inconclusive claim may be told it needs.
_REPEATS = (6, 10, 15, 20, 30, 50, 100, 200, 500, 1000)


@dataclass(frozen=True)
class Bar:
    """The values of a measure for which a claim holds. Neither end is included."""

    low: float = -np.inf
    high: float = np.inf
    claimed: float | None = None

    def __post_init__(self) -> None:
        if not self.low < self.high or (np.isinf(self.low) and np.isinf(self.high)):
            raise ValueError(f"A claim must be able both to meet and to miss its bar; got {self}.")

    def standing(self, low: float, high: float) -> int:
        """Say whether an interval `HOLDS`, `FAILS` or is `OPEN`."""
        if self.low < low and high < self.high:
            return HOLDS
        return FAILS if high <= self.low or low >= self.high else OPEN

    def words(self, show: Callable[[float], str]) -> str:
        """Return the bar as the end of a sentence."""
        if self.claimed is not None:
            return f"above {show(self.low)} (three quarters of {show(self.claimed)})"
        if np.isinf(self.low):
            return f"below {show(self.high)}"
        if np.isinf(self.high):
            return f"above {show(self.low)}"
        return f"between {show(self.low)} and {show(self.high)}"


def gain_of(claimed: float) -> Bar:
    """Return the bar for an effect of a stated size, above zero."""
    return Bar(low=LENIENCE * claimed, claimed=claimed)


# Both papers' words without a size. "Better" and "worse" claim a direction and no more.
BETTER, WORSE = Bar(low=0), Bar(high=0)
# "Similar" is for a ratio of two errors, and borrows the range that makes two drugs equivalent.
SIMILAR = Bar(0.8, 1.25)


@dataclass(frozen=True)
class Measure:
    """What a claim is about.

    Attributes
    ----------
    column : str
        Its column in the results.
    words : str
        A noun phrase without an article, such as ``"cut in MSE against model 1"``.
    bar : Bar
        The values for which the claim holds.
    show : callable
        Writes one value with its unit.
    opposite : str, optional
        What a negative value is called, as a negative cut is a rise.
    """

    column: str
    words: str
    bar: Bar
    show: Callable[[float], str] = number
    opposite: str = ""


def interval(values: ArrayLike, centre: str = "mean") -> tuple[float, float, float]:
    """Return the centre of independent repeats, and its 95% interval.

    Parameters
    ----------
    values : array-like
        The repeats. A missing one leaves the interval unbounded.
    centre : {"mean", "median", "exact"}
        A mean gets a t interval. A median, for heavy tails, gets one between two of the sorted
        values, which needs six of them. An exact figure, such as a printed one, has no error.

    Examples
    --------
    >>> interval([5, 1, 2, 3, 4, 100], "median")
    (3.5, 1.0, 100.0)
    """
    check_choice(centre, "centre", ("mean", "median", "exact"))
    ordered = np.sort(np.asarray(values, dtype=float))
    n, middle = len(ordered), float(np.median(ordered))
    if np.isnan(middle):
        return np.nan, -np.inf, np.inf
    if centre == "exact":
        return middle, float(ordered[0]), float(ordered[-1])
    if centre == "mean":
        found = estimate(ordered)
        return (found.mean, found.low, found.high) if n > 1 else (found.mean, -np.inf, np.inf)
    rank = int(np.sum(special.bdtr(np.arange(n), n, 0.5) <= 0.025))
    if rank == 0:
        return middle, -np.inf, np.inf
    return middle, float(ordered[rank - 1]), float(ordered[-rank])


def decide(standings: Iterable[int], quantifier: str) -> str:
    """Return the verdict that every way of settling the open settings would give.

    Examples
    --------
    >>> decide([HOLDS, HOLDS, FAILS, OPEN], ALWAYS), decide([HOLDS, HOLDS, FAILS, OPEN], OFTEN)
    ('partly reproduced', 'reproduced')
    >>> decide([HOLDS, OPEN], ALWAYS)
    'inconclusive'
    """
    needed, found = NEEDED[check_choice(quantifier, "quantifier", NEEDED)], np.array([*standings])
    if not len(found):
        return NOT_APPLICABLE
    worst, best = (
        REPRODUCED if share >= needed else PARTLY if share >= PART else NOT_REPRODUCED
        for share in (np.mean(found == HOLDS), np.mean(found != FAILS))
    )
    return worst if worst == best else INCONCLUSIVE


def _settings(
    results: pd.DataFrame, column: str, by: Sequence[str], centre: str
) -> list[pd.Series]:
    """Return each setting's repeats. Rows of one repeat share a draw, so they count as one."""
    rows = results if "repeat" in results else results.assign(repeat=0)
    parts = [part for _, part in rows.groupby(list(by), sort=False)] if by else [rows]
    reduce = "median" if centre == "median" else "mean"
    return [part.groupby("repeat")[column].agg(reduce) for part in parts]


def _standings(measures: Sequence[Measure], intervals: ArrayLike) -> np.ndarray:
    """Return each setting's standing, from intervals of shape (measures, settings, 3)."""
    each = zip(measures, np.asarray(intervals), strict=True)
    return np.asarray(np.min([[m.bar.standing(*row[1:]) for row in rows] for m, rows in each], 0))


def _foreseen(values: pd.Series, centre: str, repeats: int) -> tuple[float, float, float]:
    """Return the range in which the interval of more `repeats` would probably lie."""
    middle = float(values.agg(centre))
    # For normal values the deviation is 1.48 times the median one, and a median errs 1.25 times
    # as much as a mean.
    spread = values.std() if centre == "mean" else 1.48 * 1.25 * (values - middle).abs().median()
    # The second quantile allows for the new run's own luck, four times in five.
    reach = special.stdtrit(repeats - 1, [0.975, 0.8]).sum()
    half = reach * np.nan_to_num(spread) / np.sqrt(repeats)
    return middle, middle - half, middle + half


def _repeats_needed(
    measures: Sequence[Measure], settings: list[list[pd.Series]], quantifier: str, centre: str
) -> int:
    """Return about how many repeats would decide a claim, or the most that we ever suggest."""
    fewest = min(map(len, settings[0]))
    for repeats in (n for n in _REPEATS if n > fewest):
        foreseen = [[_foreseen(values, centre, repeats) for values in own] for own in settings]
        if decide(_standings(measures, foreseen), quantifier) != INCONCLUSIVE:
            return repeats
    return _REPEATS[-1]


def _shown(measure: Measure, value: float) -> str:
    return measure.show(value) if np.isfinite(value) else "unknown"


def _evidence(measure: Measure, found: np.ndarray) -> str:
    """Give a measure's size: in its one setting with the interval, or in the middle one of many."""
    if measure.opposite and np.median(found[:, 0]) < 0:
        measure, found = replace(measure, words=measure.opposite), -found[:, [0, 2, 1]]
    middle, low, high = (_shown(measure, value) for value in np.median(found, axis=0))
    if len(found) > 1:
        return f"In a typical setting, the {measure.words} is {middle}."
    low = low.partition(" ")[0]  # The unit is said once
    spread = f" (95% interval {low} to {high})" if -np.inf < found[0, 1] < found[0, 2] else ""
    return f"The {measure.words} is {middle}{spread}."


def _rule(measures: Sequence[Measure], quantifier: str, over: str, centre: str) -> str:
    kind = "" if centre == "exact" else f"{centre} "
    demands = ", and ".join(f"the {kind}{m.words} must be {m.bar.words(m.show)}" for m in measures)
    if not over:
        return f"{demands[0].upper()}{demands[1:]}."
    opening = {ALWAYS: "In every one of", OFTEN: "In at least half of", ON_AVERAGE: "Over all"}
    return f"{opening[quantifier]} the {over}, {demands}."


def judge(
    paper: str,
    section: str,
    claim: str,
    results: pd.DataFrame,
    *measures: Measure,
    quantifier: str = ON_AVERAGE,
    by: Sequence[str] = (),
    over: str = "",
    centre: str = "mean",
    exhibit: str,
    reading: str = "",
    main: bool = True,
    departure: str = "",
) -> Claim:
    """Judge one reading of one claim, and write its rule and evidence.

    Parameters
    ----------
    paper, section, claim, exhibit, reading, main
        As in `uncoarsen.studies.claims.Claim`.
    results : DataFrame
        The measures' columns, the columns `by`, and ``repeat``. Rows with the same setting and
        repeat are averaged first (by their median, if that is the `centre`).
    *measures : Measure
        A setting holds if all of these hold, and fails if any fails.
    quantifier : {"always", "often", "on average"}
        The paper's own word. "On average" pools all rows as one setting.
    by : sequence of str
        The columns that tell the settings apart.
    over : str
        The settings in words, as a plural: ``"data sets and shares"``.
    centre : {"mean", "median", "exact"}
        See `interval`.
    departure : str, optional
        A sentence that says how this run leaves the paper's design, if it does. The verdict is
        then "not applicable", as it is when `results` has no rows.
    """
    rule = _rule(measures, quantifier, over or ("settings" if by else ""), centre)
    if departure or results.empty:
        evidence = departure or "This run has none of the settings concerned."
        return Claim(paper, section, claim, rule, evidence, NOT_APPLICABLE, reading, main, exhibit)
    apart = () if quantifier == ON_AVERAGE else by
    settings = [_settings(results, measure.column, apart, centre) for measure in measures]
    found = np.array([[interval(values, centre) for values in own] for own in settings])
    standings = _standings(measures, found)
    evidence = " ".join(map(_evidence, measures, found))
    if len(standings) > 1:
        holds, fails = (np.sum(standings == kind) for kind in (HOLDS, FAILS))
        evidence += (
            f" The claim holds in {holds} of {len(standings)} settings, and fails in {fails}."
        )
    verdict = decide(standings, quantifier)
    at_best = decide(np.where(standings == OPEN, HOLDS, standings), quantifier)
    if verdict == INCONCLUSIVE and at_best != REPRODUCED:
        evidence += " However the rest fall, it holds in part at most."
    typical = float(np.median(found[0, :, 0]))
    size = typical if np.isfinite(typical) else None
    short = verdict == INCONCLUSIVE and centre != "exact"
    needed = _repeats_needed(measures, settings, quantifier, centre) if short else 0
    return Claim(
        paper, section, claim, rule, evidence, verdict, reading, main, exhibit, size, needed
    )
