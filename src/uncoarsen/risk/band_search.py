"""Propose edges that keep the most variance under a limit on risk."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from uncoarsen.bands.edges import Bands
from uncoarsen.risk.band_cells import best_window
from uncoarsen.risk.band_trial import BandTrial, usefulness_scale, variance_kept
from uncoarsen.risk.exposure import FEW_PEOPLE, members
from uncoarsen.risk.hits import Hits, row_means
from uncoarsen.risk.proposals import Candidate, Jury, Proposal, search, split_rows

# A band is laid bare if the first share of its rows are guessed right, and the release is to blame
# for the second.
NEARLY_ALL, _TO_BLAME = 0.8, 0.1
SMALL_BAND = 0.2  # of the rows
_MOST_CAUGHT = 0.65  # new small bands keep well clear of that, since features add to a single guess
_SCREENING_DRAWS = 2
_BUDGET_STEPS = 500
_MOST_CHOOSING_ROWS = 30_000
_PRICE_OF_A_BAND = 3e-4  # in variance kept; it stops bands that add nothing


def band_jury(trial: BandTrial, sizes: Sequence[int], allowed: Collection[str] = ()) -> Jury:
    """Return the outsiders of `trial` with these sizes of sample, the headline's first.

    They object to any band that is laid bare, unless its label is `allowed`.
    """

    def exposes(bands: Bands, hits: Hits, rows: np.ndarray) -> bool:
        return any(bands.labels[k] not in allowed for k in laid_bare(trial, bands, hits, rows))

    def play(bands: Bands, size: int, draws: int | None) -> list[Hits]:
        return [trial.run(bands, size, draws).hits]

    return Jury(play, sizes, split_rows(len(trial.values), trial.seed), exposes, _SCREENING_DRAWS)


def laid_bare(trial: BandTrial, bands: Bands, hits: Hits, rows: np.ndarray) -> list[int]:
    """List the bands that hold only a few of `rows`, or let nearly all of theirs be guessed.

    The outsider may have met too few of a small band to know where to aim, so the best single
    guess counts too.
    """
    found = []
    right, anyway = (row_means(part[:, rows]) for part in (hits.with_release, hits.without_release))
    for band, part in enumerate(members(bands.assign(trial.values[rows]), len(bands))):
        if len(part):
            scored = part[~np.isnan(right[part])]
            guessed, before = (s[scored].sum() / max(len(scored), 1) for s in (right, anyway))
            if len(part) < len(rows):
                guessed = max(guessed, _caught(trial.values[rows[part]], trial.tolerance))
            if len(part) < FEW_PEOPLE or guessed >= max(NEARLY_ALL, before + _TO_BLAME):
                found.append(band)
    return found


def widened(trial: BandTrial, bands: Bands, bare: Callable[[Bands], list[int]]) -> Bands | None:
    """Join each band that is `bare` to its smaller neighbour until none is, or only one is left."""
    while True:
        sizes = np.bincount(bands.assign(trial.values), minlength=len(bands))
        used = np.flatnonzero(sizes)
        if len(used) < 2:
            return None
        if not (found := bare(bands)):
            return bands
        joined: set[int] = set()
        dropped: list[int] = []
        for band in found:
            beside = [*used[used < band][-1:], *used[used > band][:1]]
            low, high = sorted([band, min(beside, key=sizes.__getitem__)])
            if band not in joined:
                joined |= {low, high}
                dropped += range(low + 1, high + 1)
        bands = Bands(np.delete(bands.edges, dropped), bands.closed)


def _caught(values: np.ndarray, tolerance: float) -> float:
    """Return the share of `values` for which the best single guess is right."""
    distinct, counts = np.unique(values, return_counts=True)
    return float(best_window(distinct, counts[None], tolerance)[1][0] / len(values))


def usefulness(trial: BandTrial, bands: Bands, rows: np.ndarray | slice = slice(None)) -> float:
    """Return the variance that `bands` keep."""
    values, weights = trial.values[rows], None if trial.weights is None else trial.weights[rows]
    return variance_kept(usefulness_scale(trial.values)[rows], bands.assign(values), weights)


def edge_families(trial: BandTrial, planned: Bands) -> list[list[Candidate]]:
    """Return the best edges for each budget, then edges of equal counts, from the choosing rows."""
    rows = split_rows(len(trial.values), trial.seed)[0][:_MOST_CHOOSING_ROWS]
    values, fewest = trial.values[rows], max(10, len(rows) // 100)

    def opened(inner: np.ndarray) -> Bands:
        # Other finite ends would have to be the lowest and highest values, which are someone's own.
        bottom = 0 if planned.edges[0] == 0 and (inner > 0).all() else -np.inf
        return Bands([bottom, *inner, np.inf], planned.closed)

    def sound(bands: Bands) -> bool:
        parts = members(bands.assign(values), len(bands))
        return len(parts) > 1 and all(
            len(part) >= fewest
            and (
                len(part) >= SMALL_BAND * len(values)
                or _caught(values[part], trial.tolerance) <= _MOST_CAUGHT
            )
            for part in parts
        )

    def family(cuts: list[np.ndarray]) -> list[Candidate]:
        plans = filter(sound, dict.fromkeys(map(opened, cuts)))
        found = [Candidate(plan, usefulness(trial, plan, rows), len(plan)) for plan in plans]
        return sorted(found, key=lambda candidate: candidate.usefulness)

    frontier = best_cuts(values, trial.tolerance, fewest, planned.closed, _MOST_CAUGHT)
    return [
        family(frontier),
        family([round_cuts(values, np.arange(1, k) / k) for k in range(2, 41)]),
    ]


def propose_edges(trial: BandTrial, jury: Jury, planned: Bands, max_risk: float) -> Proposal:
    """Choose edges on half of the rows, and check them on the rest."""
    kept = usefulness(trial, planned, jury.rows["choosing"][:_MOST_CHOOSING_ROWS])
    stands, families = jury.accepts(planned, max_risk), edge_families(trial, planned)
    if stands:
        families = [[c for c in family if c.usefulness > kept] for family in families]
    found = search(families, jury, jury.feared(planned), max_risk)
    best = 0.0 if found.plan is None else usefulness(trial, found.plan)
    if stands:
        # Edges that are surely safe give way only to better ones that are as sure.
        better = best > usefulness(trial, planned) and found.worst["high"] <= max_risk
        return found if better else jury.proposal(planned, max_risk)
    others = [plan for plan in other_edges(trial, planned) if usefulness(trial, plan) > best]
    return jury.first_accepted(others, planned, max_risk) or found


def other_edges(trial: BandTrial, planned: Bands) -> list[Bands]:
    """Return up to three informative releases with fewer bands than `planned`, the finest first."""
    frontier, even = edge_families(trial, planned)
    wanted = {max(2, round(share * len(planned))) for share in (0.3, 0.5, 0.75)}
    found = []
    for parts in sorted(wanted, reverse=True):
        # The frontier's best for a number of bands is its last, and costs the most risk.
        same = [c for c in frontier if c.parts == parts] or [c for c in even if c.parts == parts]
        found += [c.plan for c in same[-1:] if c.plan != planned]
    return found


def round_cuts(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Return the distinct quantiles at `levels`, rounded to numbers fit to print."""
    quantiles = np.quantile(values, levels, method="higher")
    spread = float(np.ptp(np.quantile(values, [0.25, 0.75]))) or float(np.std(values)) or 1.0
    sizes = np.clip(np.abs(quantiles), spread / 10, spread)
    decimals = 1 - np.floor(np.log10(sizes)).astype(int)
    return np.unique([round(float(q), int(d)) for q, d in zip(quantiles, decimals, strict=True)])


def best_cuts(
    values: np.ndarray, tolerance: float, fewest: int, closed: str, most_caught: float = 1.0
) -> list[np.ndarray]:
    """Return, for each budget of rows guessed right, the inner edges that keep the most variance.

    The guesser here has no features and makes each band's best single guess. Then both the
    variance kept and the rows guessed add up over bands, and a knapsack recursion is exact. In no
    small band may that guess be right for more than the share `most_caught`.
    """
    values = np.sort(values)
    n, scale = len(values), usefulness_scale(values)
    cuts = round_cuts(values, np.arange(1, 100) / 100)
    inner = np.searchsorted(values, cuts, side="left" if closed == "left" else "right")
    places = np.concatenate([[0], inner, [n]])
    sums = np.concatenate([[0], np.cumsum(scale - scale.mean())])[places]
    total = n * scale.var() or 1.0
    margin = tolerance * np.abs(values)
    stop = np.searchsorted(values - margin, values + margin, side="right")

    # kept[j, b]: the most variance kept below place j, at a cost of exactly b steps.
    budgets = _BUDGET_STEPS + len(places)
    kept = np.full((len(places), budgets), -np.inf)
    came_from = np.zeros((len(places), budgets, 2), dtype=int)
    kept[0, 0] = 0
    for j, end in enumerate(places):
        covered = np.minimum(stop[:end], end) - np.arange(end)
        guessed = np.maximum.accumulate(covered[::-1])[::-1]
        for i in np.flatnonzero(end - places[:j] >= fewest):
            if (
                most_caught * (size := end - places[i]) < guessed[places[i]]
                and size < SMALL_BAND * n
            ):
                continue
            cost = round(_BUDGET_STEPS * guessed[places[i]] / n)
            gain = (sums[j] - sums[i]) ** 2 / size / total - _PRICE_OF_A_BAND
            offer = kept[i, : budgets - cost] + gain
            better = np.flatnonzero(offer > kept[j, cost:])
            kept[j, better + cost] = offer[better]
            came_from[j, better + cost] = np.column_stack([np.full(len(better), i), better])

    frontier, record = [], -np.inf
    for budget in range(budgets):
        if kept[-1, budget] > record:
            record, chosen = kept[-1, budget], []
            place, left = came_from[-1, budget]
            while place > 0:
                chosen.append(cuts[place - 1])
                place, left = came_from[place, left]
            frontier.append(np.array(chosen[::-1]))
    return frontier
