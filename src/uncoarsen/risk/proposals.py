"""Choose the most useful release under a limit on risk, and check it on other rows."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from uncoarsen.core.progress import Progress
from uncoarsen.core.seeds import derive_seed
from uncoarsen.risk.hits import Hits

_MOST_CHECKS = 4
# A one-sided 95% bound, in standard errors, on the difference between two such measurements.
_MARGIN = 1.645 * np.sqrt(2)
_TRIED = ["parts", "usefulness", "risk", "low", "high", "proposed"]

Summary = dict[str, float]


@dataclass(frozen=True, eq=False)
class Candidate:
    """A possible release, with how useful it is and how many bands or groups it has."""

    plan: Any
    usefulness: float
    parts: int


@dataclass(frozen=True)
class Proposal:
    """The outcome of a search for a release that meets a limit on risk.

    Attributes
    ----------
    max_risk : float
        The limit.
    plan : Bands, DataFrame or None
        The proposed bands, or each present group with its new group. None if nothing meets the
        limit.
    check : dict
        The plan's shares and risk for the outsider of the headline, on the rows not used to choose
        it. Empty without a plan.
    checks : int
        How many plans were checked. After the first, the check is slightly optimistic.
    tried : DataFrame
        Every candidate measured on the choosing rows, with the largest risk found for it. Empty if
        no search chose the plan.
    worst : dict
        As `check`, for whichever of the outsiders under the limit gains most. Its ``exact_rows``
        says which that is.
    """

    max_risk: float
    plan: Any
    check: Summary
    checks: int
    tried: pd.DataFrame
    worst: Summary = field(default_factory=dict)


def split_rows(n_rows: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Split the rows at random into a half that chooses and a half that checks."""
    order = np.random.default_rng(derive_seed(seed, "halves")).permutation(n_rows)
    return order[: n_rows // 2], order[n_rows // 2 :]


class Jury:
    """The outsiders for whom a limit must hold, and a record of what they made of each plan.

    Parameters
    ----------
    play : callable
        Takes a plan, a size of sample and a number of draws or None. Returns the `Hits` of each
        outsider with such a sample.
    sizes : list of int
        The sizes of sample. The first is that of the headline.
    halves : tuple of ndarray
        The rows that choose, and the rows that check.
    exposes : callable, optional
        Takes a plan, its `Hits` and some rows. Says whether a small part of them is laid bare.
    screening : int, optional
        The draws by which a search sifts its candidates, if all would be too slow.
    """

    def __init__(
        self,
        play: Callable[[Any, int, int | None], list[Hits]],
        sizes: Sequence[int],
        halves: tuple[np.ndarray, np.ndarray],
        exposes: Callable[[Any, Hits, np.ndarray], bool] = lambda *_: False,
        screening: int | None = None,
    ) -> None:
        self.screening = screening
        self.sizes, self._play, self._exposes = list(dict.fromkeys(sizes)), play, exposes
        self.rows = {"choosing": halves[0], "checking": halves[1], "all": np.sort(np.r_[halves])}
        self._record: dict[Hashable, dict[str, Summary]] = {}

    def record(self, plan: Any, size: int, outcomes: list[Hits], draws: int | None = None) -> None:
        """Note how the outsiders with one size of sample fared. The largest risk counts."""
        self._record[plan, size, draws] = {
            name: {"exact_rows": size}
            | max((hits.summary(rows) for hits in outcomes), key=lambda s: s["risk"])
            | {"exposes": any(self._exposes(plan, h, rows) for h in outcomes)}
            for name, rows in self.rows.items()
        }

    def figures(self, plan: Any, size: int, rows: str = "all", draws: int | None = None) -> Summary:
        """Return the figures on the ``"choosing"``, the ``"checking"`` or ``"all"`` rows."""
        if (plan, size, draws) not in self._record:
            self.record(plan, size, self._play(plan, size, draws), draws)
        return self._record[plan, size, draws][rows]

    def worst(self, plan: Any, rows: str = "all", sizes: Sequence[int] | None = None) -> Summary:
        """Return the figures of the outsider who gains most."""
        found = [self.figures(plan, size, rows) for size in sizes or self.sizes]
        return max(found, key=lambda figures: figures["risk"])

    def feared(self, plan: Any) -> list[int]:
        """Return the outsider who gains most from `plan`, and the one who knows least."""
        return list(dict.fromkeys([int(self.worst(plan)["exact_rows"]), min(self.sizes)]))

    def accepts(self, plan: Any, max_risk: float, first: Sequence[int] = ()) -> bool:
        """Say whether every outsider's whole interval is under the limit, with nobody laid bare.

        The outsiders in `first` are asked first, as a refusal saves asking the rest.
        """
        figures = (self.figures(plan, size) for size in [*first, *self.sizes])
        return all(found["high"] <= max_risk and not found["exposes"] for found in figures)

    def lowest_limit(self, plan: Any) -> float | None:
        """Return the lowest limit in whole points that `plan` meets, if it meets any."""
        high = max(self.figures(plan, size)["high"] for size in self.sizes)
        limit = max(np.floor(100 * high) + 1, 1) / 100
        return float(limit) if limit < 1 and self.accepts(plan, limit) else None

    def first_accepted(self, plans: Sequence[Any], planned: Any, limit: float) -> Proposal | None:
        """Propose the first of a few `plans` that all the rows together show to meet the limit.

        A search has only half of the rows, and in a small file misses plans that plainly pass.
        """
        for checks, plan in enumerate(plans, start=1):
            if self.accepts(plan, limit, self.feared(planned)):
                return self.proposal(plan, limit, checks)
        return None

    def proposal(
        self, plan: Any, max_risk: float, checks: int = 1, tried: pd.DataFrame | None = None
    ) -> Proposal:
        """Propose `plan`. If nothing was `tried`, no row chose it and all can check it."""
        rows = "all" if tried is None else "checking"
        tried = pd.DataFrame(columns=_TRIED) if tried is None else tried
        if plan is None:
            return Proposal(max_risk, None, {}, checks, tried)
        check, worst = (
            shown(self.figures(plan, self.sizes[0], rows)),
            shown(self.worst(plan, rows)),
        )
        return Proposal(max_risk, plan, check, checks, tried, worst)

    def curve(self, plan: Any, sizes: Sequence[int], proposal: Proposal) -> pd.DataFrame:
        """Return a proposed plan's figures for each of `sizes`, on the rows that check it."""
        rows = "all" if proposal.tried.empty else "checking"
        return pd.DataFrame([shown(self.figures(plan, size, rows)) for size in sizes])


def shown(figures: Summary) -> Summary:
    """Return a jury's figures without its own notes."""
    return {name: value for name, value in figures.items() if name != "exposes"}


def search(
    families: Sequence[Sequence[Candidate]], jury: Jury, feared: Sequence[int], max_risk: float
) -> Proposal:
    """Find the most useful candidate that stays under `max_risk` for the whole jury.

    Each family runs from the least useful to the most, and is bisected. On the choosing rows a
    candidate meets only the `feared` outsiders, and must stay under the limit by a margin, so that
    it is likely to pass its check. It passes if every outsider is a standard error under the limit
    on the other rows, and under it on all rows. If not, the outsider who broke it joins the feared,
    and the search is repeated under a limit tightened by the excess.
    """
    measured: dict[Candidate, Summary] = {}
    feared, failed = list(feared), set[Candidate]()

    def bound(candidate: Candidate) -> float:
        if candidate not in measured:
            progress.advance()
        found = [jury.figures(candidate.plan, n, "choosing", jury.screening) for n in feared]
        measured[candidate] = max(found, key=lambda figures: figures["risk"])
        return max(np.inf if f["exposes"] else f["risk"] + _MARGIN * f["se"] for f in found)

    def best_under(limit: float) -> Candidate | None:
        best = None
        for family in families:
            rivals = [c for c in family if best is None or c.usefulness > best.usefulness]
            low, high = 0, len(rivals)
            while low < high:
                middle = (low + high) // 2
                if rivals[middle] not in failed and bound(rivals[middle]) <= limit:
                    best, low = rivals[middle], middle + 1
                else:
                    high = middle
        return best

    def excess(plan: Any, size: int) -> float:
        checked, overall = (jury.figures(plan, size, rows) for rows in ("checking", "all"))
        over = max(checked["risk"] + checked["se"], overall["risk"]) - max_risk
        return max(over, checked["se"]) if overall["exposes"] else over

    limit, checks, chosen = max_risk, 0, None
    with Progress("Trying releases", sum(len(f).bit_length() for f in families)) as progress:
        while checks < _MOST_CHECKS and (best := best_under(limit)) is not None:
            checks += 1
            order = dict.fromkeys([*feared, *jury.sizes])
            breaker = next((size for size in order if not excess(best.plan, size) <= 0), None)
            if breaker is None:
                chosen = best
                break
            failed.add(best)
            feared += [breaker] * (breaker not in feared)
            limit = min(limit, bound(best) - excess(best.plan, breaker))
    tried = pd.DataFrame(
        [
            (c.parts, c.usefulness, m["risk"], m["low"], m["high"], c is chosen)
            for c, m in measured.items()
        ],
        columns=_TRIED,
    )
    plan = None if chosen is None else chosen.plan
    return jury.proposal(plan, max_risk, checks, tried.sort_values("usefulness"))
