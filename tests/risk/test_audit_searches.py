import itertools

import numpy as np
import pytest

from uncoarsen.bands.edges import Bands
from uncoarsen.risk.band_search import best_cuts, edge_families
from uncoarsen.risk.band_trial import BandTrial, variance_kept
from uncoarsen.risk.group_search import merge_bare, merge_family, merge_to_size
from uncoarsen.risk.hits import Hits
from uncoarsen.risk.proposals import Candidate, Jury, search, split_rows


def test_the_frontier_matches_enumeration():
    levels = np.array([10.0, 20, 30, 40, 50, 60, 70])
    counts = np.array([50, 140, 30, 90, 110, 20, 60])
    values = np.repeat(levels, counts)

    def score(cuts):
        codes = np.searchsorted(cuts, levels, side="right")
        guessed = sum(counts[codes == k].max() for k in np.unique(codes))
        return guessed, variance_kept(np.log(values), np.repeat(codes, counts))

    found = [score(cuts) for cuts in best_cuts(values, 0.05, 10, "left")]
    for size in range(7):
        for guessed, kept in map(score, itertools.combinations(levels[1:], size)):
            assert any(g <= guessed and k >= kept - 1e-3 for g, k in found)


ROWS = 30_000
HALVES = np.arange(ROWS // 2), np.arange(ROWS // 2, ROWS)


def ladder(check_extra=0.0, unfeared_extra=0.0):
    """Search plans whose risk is their name, plus extras on the checking rows or for size 30."""

    def play(risk, size, draws):
        risk += unfeared_extra * (size == 30)
        right = np.r_[HALVES[0] < risk * ROWS / 2, HALVES[0] < (risk + check_extra) * ROWS / 2]
        return [Hits(right[None] * 1.0, *np.zeros((2, 1, ROWS)))]

    family = [Candidate(risk / 100, risk, 2) for risk in range(1, 30)]
    return search([family], Jury(play, [0, 30], HALVES), [0], 0.1)


def test_search_takes_the_most_useful_and_retreats_from_a_failed_check():
    first, second = ladder(), ladder(0.035)
    assert (first.plan, first.checks, second.plan, second.checks) == (0.09, 1, 0.06, 2)
    assert ladder(0.5).plan is None


def test_an_outsider_who_was_not_feared_still_sets_the_limit():
    found = ladder(unfeared_extra=0.04)
    assert (found.plan, found.worst["exact_rows"]) == (0.05, 30)
    assert (found.check["risk"], found.worst["risk"]) == pytest.approx((0.05, 0.09), abs=1e-4)


def test_the_checking_rows_do_not_suggest_edges():
    rng = np.random.default_rng(0)
    values = rng.lognormal(6, 0.6, 2000)
    changed = values.copy()
    changed[split_rows(2000, 0)[1]] = rng.lognormal(6, 1.5, 1000)
    trials = (BandTrial(np.empty((2000, 0)), v, 0.05, 1, 0) for v in (values, changed))
    first, second = (
        [
            (c.plan, c.usefulness)
            for family in edge_families(trial, Bands([0, np.inf]))
            for c in family
        ]
        for trial in trials
    )
    assert len(first) > 20 and first == second


@pytest.mark.parametrize("seed", range(30))
def test_merges_leave_no_unsafe_group(seed):
    rng = np.random.default_rng(seed)
    sizes = np.r_[rng.integers(1, 12, 15), 6]
    counts = np.r_[rng.binomial(sizes[:-1], rng.random()), 3]
    assert np.bincount(merge_to_size(sizes, 9), sizes).min() >= 9
    merged = merge_bare(sizes, counts)
    size, count = np.bincount(merged, sizes), np.bincount(merged, counts)
    assert ((size >= 5) & (count > 0) & (count < size)).all()


@pytest.mark.parametrize("seed", range(10))
def test_no_candidate_crosses_a_parent_or_has_a_small_one_sided_group(seed):
    rng = np.random.default_rng(seed)
    sizes, parents = rng.integers(1, 25, 60), rng.permutation(60) % 4
    counts = rng.binomial(sizes, rng.beta(0.5, 0.5, 60))
    family = merge_family(sizes, counts, parents)
    assert family[0].parts == 4 < family[-1].parts
    for candidate in family:
        assert len(set(zip(candidate.plan, parents, strict=True))) == candidate.parts
        size, count = np.bincount(candidate.plan, sizes), np.bincount(candidate.plan, counts)
        most = np.maximum(count, size - count) / size
        assert (size >= 5).all() and (most < np.where(size < 50, 0.9, 1)).all()
