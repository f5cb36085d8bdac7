"""Merge groups: until none is laid bare, or until a limit on risk is met.

Groups are coded in the order of their names, and merge with their neighbours in that order, since
codes that are close usually stand for places that are close. Given each group's *parent*, such as
its county, they merge only with groups of the same parent.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from uncoarsen.risk.exposure import FEW_PEOPLE, members
from uncoarsen.risk.group_trial import GroupTrial
from uncoarsen.risk.hits import Hits
from uncoarsen.risk.proposals import Candidate, Jury, Proposal, search, split_rows

# A group is one-sided if it has fewer members than the first figure, and the second share of them
# have one label, which less than the third share of all rows have.
FEW_MEMBERS, ONE_SIDED, _USUAL = 50, 0.9, 0.8

Plan = tuple[int, ...]  # each present group's new code
Merge = Callable[[np.ndarray], np.ndarray]


def _pool(sizes: np.ndarray, smallest: int) -> np.ndarray:
    """Pool the groups with fewer than `smallest` members, and return each group's new code.

    They pool with each other in order until the pool is large enough. A pool left over at the end
    joins the nearest other group or pool.
    """
    leader, size = np.arange(len(sizes)), 0
    pool: list[int] = []
    for group in np.flatnonzero(sizes < smallest).tolist():
        pool.append(group)
        if (size := size + sizes[group]) >= smallest:
            leader[pool] = pool[0]
            pool, size = [], 0
    if pool:
        others = np.setdiff1d(np.arange(len(sizes)), pool)
        leader[pool] = leader[others[np.abs(others - pool[0]).argmin()]] if len(others) else 0
    return np.unique(leader, return_inverse=True)[1]


def _inside(parents: np.ndarray | None, n_groups: int, merge: Merge) -> np.ndarray:
    """Apply `merge` to each parent's groups, and number the results in order."""
    parents = np.zeros(n_groups, dtype=int) if parents is None else parents
    leader = np.empty(n_groups, dtype=int)
    for part in members(parents, parents.max() + 1):
        _, first, codes = np.unique(merge(part), return_index=True, return_inverse=True)
        leader[part] = part[first][codes]
    return np.unique(leader, return_inverse=True)[1]


def merge_to_size(
    sizes: np.ndarray, smallest: int, parents: np.ndarray | None = None
) -> np.ndarray:
    """Merge until every group has `smallest` members. No label is consulted.

    Examples
    --------
    >>> merge_to_size(np.array([2, 9, 3, 5, 1]), 5).tolist()
    [0, 1, 0, 2, 2]
    """
    return _inside(parents, len(sizes), lambda part: _pool(sizes[part], smallest))


def laid_bare(sizes: np.ndarray, counts: np.ndarray, prevalence: float) -> np.ndarray:
    """Tell which groups are tiny, unanimous, or small and one-sided.

    Examples
    --------
    >>> laid_bare(np.array([4, 10, 10, 90, 90]), np.array([2, 9, 8, 85, 90]), 0.5).tolist()
    [True, True, False, False, True]
    """
    high = (counts >= ONE_SIDED * sizes) & (prevalence < _USUAL)
    low = (sizes - counts >= ONE_SIDED * sizes) & (1 - prevalence < _USUAL)
    return (sizes < FEW_PEOPLE) | (counts % sizes == 0) | ((sizes < FEW_MEMBERS) & (high | low))


def merge_bare(
    sizes: np.ndarray, counts: np.ndarray, parents: np.ndarray | None = None
) -> np.ndarray:
    """Join each group that is laid bare to its neighbours, until it is not or its parent runs out.

    Pooling such groups only with each other would tell an outsider that each was one-sided.
    """
    prevalence = counts.sum() / sizes.sum()

    def merge(part: np.ndarray) -> np.ndarray:
        size, count = (np.r_[0, np.cumsum(column[part])] for column in (sizes, counts))

        def bare(start: int, stop: int) -> bool:
            return bool(laid_bare(size[stop] - size[start], count[stop] - count[start], prevalence))

        starts = [0]
        for stop in range(1, len(part)):
            if not bare(starts[-1], stop):
                starts.append(stop)
        while len(starts) > 1 and bare(starts[-1], len(part)):
            starts.pop()
        return np.searchsorted(starts, np.arange(len(part)), side="right")

    return _inside(parents, len(sizes), merge)


def group_jury(
    trial: GroupTrial, groups: np.ndarray, sizes: Sequence[int], bare: Callable[[Plan], Any]
) -> Jury:
    """Return an outsider for each size of sample, and for the first another who ignores groups.

    A sample of labels can show how large groups lean, and so make their shares look harmless. A
    limit should not rest on the outsider's having such a sample. All object to a `bare` plan.
    """

    def play(plan: Plan, size: int, draws: int | None) -> list[Hits]:
        views = (groups, np.zeros_like(groups))[: 2 if size == sizes[0] > 0 else 1]
        return [trial.strongest(view, size, np.array(plan)[groups]).hits for view in views]

    return Jury(play, sizes, split_rows(len(groups), trial.seed), lambda plan, *_: bool(bare(plan)))


def merge_family(
    sizes: np.ndarray, counts: np.ndarray, parents: np.ndarray | None
) -> list[Candidate]:
    """Return a release for each minimum size, the coarsest first. None lays a group bare."""
    plans: dict[int, Plan] = {}
    for smallest in np.unique(
        np.geomspace(sizes.min(), max(sizes.sum() / 2, sizes.min()), 40).round()
    ):
        merged = merge_to_size(sizes, int(smallest), parents)
        first = np.unique(merged, return_index=True)[1]
        above = None if parents is None else parents[first]
        merged = merge_bare(np.bincount(merged, sizes), np.bincount(merged, counts), above)[merged]
        totals = np.bincount(merged, sizes), np.bincount(merged, counts)
        if merged.max() > 0 and not laid_bare(*totals, counts.sum() / sizes.sum()).any():
            plans.setdefault(int(merged.max()) + 1, tuple(merged.tolist()))
    return [Candidate(plans[parts], parts, parts) for parts in sorted(plans)]


def propose_merges(family: list[Candidate], jury: Jury, planned: Plan, max_risk: float) -> Proposal:
    """Find the release of `family` with the most groups that meets the limit.

    Halving the file would halve the groups, so every share counts all its members. The guesses at
    half of the rows choose the size, and the guesses at the rest check it.
    """
    if family and jury.accepts(family[-1].plan, max_risk):
        return jury.proposal(family[-1].plan, max_risk)
    found = search([family], jury, jury.feared(planned), max_risk)
    parts = 0 if found.plan is None else max(found.plan) + 1
    finer = [plan for plan in other_merges(family, len(planned)) if max(plan) >= parts]
    return jury.first_accepted(finer, planned, max_risk) or found


def other_merges(family: list[Candidate], n_groups: int) -> list[Plan]:
    """Return up to three releases with fewer groups than `n_groups`, the finest first."""
    fewer = [c for c in family if c.parts < n_groups]
    wanted = min(fewer[-1].parts, n_groups / 2) / np.array([1, 3, 9]) if fewer else []
    nearest = [min(fewer, key=lambda c: abs(np.log(c.parts / parts))) for parts in wanted]
    return [candidate.plan for candidate in dict.fromkeys(nearest)]
