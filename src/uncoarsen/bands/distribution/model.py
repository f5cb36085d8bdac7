"""The distribution inside the bands of each group, with its doubt."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from uncoarsen.bands.distribution import network
from uncoarsen.bands.distribution.curves import WEIGHTS, Curves, add_heap, unfold
from uncoarsen.bands.distribution.features import Tables
from uncoarsen.bands.distribution.frames import Frames, heap_points
from uncoarsen.bands.distribution.means import balance, move
from uncoarsen.bands.distribution.network import DOUBTS, SCORES
from uncoarsen.bands.distribution.steadying import steady, without_spikes
from uncoarsen.core.arrays import Floats

_MIDDLE = len(SCORES) // 2
# The best guess is for at least this many people. In a few, a long tail is usually missed.
_MANY = 100.0
# Of the doubt that would remain in groups of any size, this part is common to the groups, as
# pairs of groups in real variables show.
_SHARED = 0.9
# The correlation between two bands of each doubt. People who round do so in every band.
_TOGETHER = np.array([0.3, 0.5, 0.5, 0.5])
# Roughness was measured about the band's own mean. Setting the mean takes out this much of a noise.
_LOST_TO_THE_MEAN = 0.6
# Exact values this many standard errors from the curve are not a sample of their band. Less is
# needed where a band has this many times its due of the exact rows.
_UNTYPICAL, _UNTYPICAL_IF_LOPSIDED, _LOPSIDED = 3.0, 2.0, 3.0
# A few rows usually miss the far end of a tail, so their mean is this much noisier than the curve
# implies, in variance.
_TAIL_NOISE = 3.0
_FEWEST_EXACT = 5  # Fewer rows are not called untypical.


def whole_edges(edges: Floats, closed: str) -> Floats:
    """Return edges such that each band holds the whole numbers from its own to the next, less 1."""
    found = (
        np.ceil(edges) if closed == "left" else np.r_[np.ceil(edges[0]), np.floor(edges[1:]) + 1]
    )
    if (empty := np.diff(found) <= 0).any():
        low, high = edges[empty.argmax() :][:2]
        raise ValueError(
            f"The values are taken to be whole numbers, but none lies from {low:.12g} to "
            f"{high:.12g}. Check the edges, or say that the values are not whole."
        )
    return found


@dataclass(frozen=True)
class Distribution:
    """What real variables suggest for the inside of these bands. Make one with `fit`.

    Attributes
    ----------
    edges : ndarray
    shares, people : ndarray of shape (groups, bands)
        Steadied shares, none of them 0, and how many independent answers each band holds.
    whole : bool
    untypical : tuple of int
        The bands whose exact values `refined` found too far from the curve to learn from.

    Examples
    --------
    >>> found = Distribution.fit([0, 20, 40, 80, np.inf], [200, 400, 300, 100])
    >>> bool(10 < found.centre().means[0, 0] < 20), found.draw(50, seed=0).means.shape
    (True, (50, 1, 4))
    """

    edges: Floats
    shares: Floats
    people: Floats
    whole: bool
    _frames: Frames
    _points: Floats
    _gaps: Floats
    _best: Floats
    _doubts: Floats
    _common: Floats
    untypical: tuple[int, ...] = ()

    @classmethod
    def fit(
        cls,
        edges: ArrayLike,
        counts: ArrayLike,
        sizes: ArrayLike | None = None,
        *,
        whole: bool = False,
        closed: str = "left",
        population: bool = False,
    ) -> Self:
        """Fit the counts of one group, or of many that then borrow from each other.

        Parameters
        ----------
        edges : array-like
            Rising edges. The outer ones may be infinite.
        counts : array-like of shape (bands,) or (groups, bands)
        sizes : array-like, optional
            The number of people behind each group's counts; by default their total.
        whole : bool, default=False
            Whether the values are whole numbers.
        closed : {"left", "right"}, default="left"
            Which of its edges a band includes.
        population : bool, default=False
            Leave out the luck of the very people counted, as when each row gets a draw of its own.
        """
        edges, counts = np.asarray(edges, dtype=float), np.atleast_2d(counts).astype(float)
        edges, closed = (whole_edges(edges, closed), "left") if whole else (edges, closed)
        totals = counts.sum(axis=1)
        own = counts / totals[:, None]
        shares, sizes, borrowed = steady(own, totals if sizes is None else np.ravel(sizes))
        rows, people = np.ones((len(counts), 1)), own * sizes[:, None]
        flags = rows * whole, rows * (closed == "right")
        smooth = without_spikes(edges, shares)
        lucky = Tables(rows * edges, smooth, sizes[:, None] + borrowed, people, *flags)
        many = replace(lucky, people=np.maximum(people, _MANY))
        # Round numbers depend on the unit. They move the best guess only if the values are whole.
        gaps, lasting = network.predict(many, round_numbers=whole)
        best, tables = lasting[..., _MIDDLE].copy(), many if population else lucky
        best[..., -1] *= whole
        own_gaps, doubts = network.predict(tables, round_numbers=whole)
        if not whole:
            doubts[..., 2:, :] = network.predict(tables, round_numbers=True)[1][..., 2:, :]
        common = np.minimum(_deviation(lasting) / _deviation(doubts), 1) ** 2 * _SHARED
        points = heap_points(edges[None], flags[0][:1], flags[1][:1]) + whole / 2
        frames, gaps = Frames.of(tables.edges, smooth), np.array([gaps, own_gaps])
        if len(counts) == 1:
            common[:] = 1
        elif np.isinf(edges[-1]) and counts[:, -1].any():
            # All the groups together show the tail best, so their own tails add up to that one.
            pooled = cls.fit(edges, counts.sum(axis=0), sizes.sum(), whole=whole, closed=closed)
            excess = np.average(frames.reach[:, -1] * np.exp(best[:, -1, 0]), weights=counts[:, -1])
            shift = pooled._best[0, -1, 0] + np.log(pooled._frames.reach[0, -1] / excess)
            best[:, -1, 0] += shift
            doubts[:, -1, 0] += shift
        return cls(edges, shares, people, whole, frames, points, gaps, best, doubts, common)

    def _curves(self, gaps: Floats, drawn: Floats, groups: slice) -> Curves:
        values = unfold(gaps, drawn[..., 0].astype(float), self._frames[groups])
        for heap in (1, 0):
            add_heap(values, self._points[heap], np.maximum(drawn[..., 2 + heap], 0) ** 2)
        if self.whole:
            np.floor(values, out=values)
        low, high = self.edges[:-1, None], self.edges[1:, None] - self.whole
        return Curves(np.clip(values, low, high, out=values), self.whole)

    def _final_frames(self) -> Frames:
        """Return frames for finished curves, in which a band ends at its last whole number."""
        edges = np.broadcast_to(self.edges, (len(self.shares), len(self.edges)))
        return Frames.of(edges, self.shares, short=self.whole * (1 - 1e-9))

    def centre(self) -> Curves:
        """Return the best guess, in which each thing in doubt is at its median."""
        return self._curves(self._gaps[0].astype(float), self._best, slice(None))

    def draw(self, n_draws: int, seed: int, groups: slice = slice(None)) -> Curves:
        """Draw plausible curves, of all the groups or of some.

        Under one `seed`, what the groups have in common is the same for any `groups`.
        """
        common, gaps = self._common[groups, :, None].astype(np.float32), self._gaps[1, groups]
        streams = (
            np.random.default_rng(seed),
            np.random.default_rng([seed, 1 + (groups.start or 0)]),
        )

        def noise(bands: int, size: int, part: Any) -> Floats:
            shared, own = (
                rng.standard_normal((n_draws, rows, bands, size), np.float32)
                for rng, rows in zip(streams, (1, len(gaps)), strict=True)
            )
            return np.sqrt(part) * shared + np.sqrt(1 - part) * own

        scores = np.sqrt(1 - _TOGETHER) * noise(gaps.shape[1], DOUBTS, common)
        scores += np.sqrt(_TOGETHER) * noise(1, DOUBTS, common.mean(axis=1, keepdims=True))
        # Evenly spaced scores, in the same order, let even a few draws reach the tails.
        even = ndtri((np.arange(n_draws) + 0.5) / n_draws)[:, None, None, None]
        np.put_along_axis(scores, scores.argsort(axis=0), even, axis=0)
        drawn = _interpolate(self._doubts[groups], scores)
        # The gaps vary as a Dirichlet distribution's would, with the variance of that roughness.
        rough = np.exp(np.minimum(drawn[..., 1:2], 0), dtype=np.float32) / (1 - _LOST_TO_THE_MEAN)
        variance = np.log(1 + rough / np.maximum(gaps, 1e-6))
        logs = np.sqrt(variance) * noise(gaps.shape[1], gaps.shape[2], common) - variance / 2
        return self._curves(gaps * np.exp(logs), drawn, groups)

    def refined(self, band: Any, values: Floats, weights: Any = None, group: Any = None) -> Self:
        """Move each band part of the way towards its exact values, in all groups alike.

        `band`, `values`, `weights` and `group` have one entry for each exact row.
        """
        band, n_bands = np.asarray(band), len(self.edges) - 1
        weights = np.ones(len(band)) if weights is None else weights
        some = np.bincount(band, minlength=n_bands) > 0
        at, total = (0 if group is None else group, band), np.bincount(band, weights, n_bands)[some]
        rows = total**2 / np.bincount(band, weights**2, n_bands)[some]

        def average(each: Floats) -> Floats:
            return np.bincount(band, weights * each, n_bands)[some] / total

        # The gap between the exact rows' mean and the curve's, in log odds, and its variances.
        curves, frames = self.centre(), self._final_frames()
        typical = Frames(*(average(x[at]) for x in (frames.anchor, frames.reach, frames.bend)))
        odds, seen = (typical.odds(average(x)) for x in (curves.means[at], values))
        within = average(((curves.values - curves.means[..., None]) ** 2 @ WEIGHTS)[at])
        noise = within / typical.pace(odds) ** 2 / rows * _TAIL_NOISE ** (1 - typical.bend)
        prior = average(_deviation(self._doubts)[at] ** 2)
        # The log of a tail's sample mean falls short by about half its variance.
        gap = np.log(seen / odds).clip(-7, 7) + np.minimum(noise / _TAIL_NOISE, 1) / 2 * (
            1 - typical.bend
        )
        due = self.people.sum(axis=0)[some] * rows.sum() / self.people.sum()
        limit = np.where(rows > _LOPSIDED * due, _UNTYPICAL_IF_LOPSIDED, _UNTYPICAL)
        far = gap**2 > limit**2 * (prior + noise)
        gain, shift = np.zeros((2, n_bands))
        gain[some] = ~far * prior / (prior + noise)
        shift[some] = gain[some] * gap

        # Only the doubt that the groups share is removed.
        left, best, doubts = 1 - gain * self._common, self._best.copy(), self._doubts.copy()
        best[..., 0] += shift
        doubts[..., 0, :] -= self._best[..., :1]
        doubts[..., 0, :] = best[..., :1] + np.sqrt(left)[..., None] * doubts[..., 0, :]
        common = self._common * (1 - gain) / np.maximum(left, 1e-9)
        untypical = tuple(np.flatnonzero(some)[far & (rows >= _FEWEST_EXACT)].tolist())
        return replace(self, _best=best, _doubts=doubts, _common=common, untypical=untypical)

    def meeting(
        self, curves: Curves, band_means: Floats, shares: Floats, means: Floats, groups: slice
    ) -> Curves:
        """Move the `curves` of some `groups` until they meet the means that are known.

        Each band gets its entry of `band_means`. The others move, each as far as it is in doubt,
        until `shares` of the bands' means add up to `means`. What is not known is NaN.
        """
        frames, free = self._final_frames()[groups], np.isnan(band_means)
        goals, known = np.where(free, curves.means, band_means), ~np.isnan(means)[:, None]
        if known.any():
            variances = free * _deviation(self._doubts[groups]) ** 2
            goals = np.where(free & known, balance(goals, variances, shares, means, frames), goals)
        values = np.where(
            (~free | known)[..., None], move(curves.values, goals, frames), curves.values
        )
        return Curves(values, self.whole)


def _deviation(doubts: Floats) -> Floats:
    """Return the standard deviation of the log odds of each band's mean, from its 95% range."""
    return (doubts[..., 0, -2] - doubts[..., 0, 1]).astype(float) / (2 * SCORES[-2]) + 1e-6


def _interpolate(quantiles: Floats, scores: Floats) -> Floats:
    """Read tabulated `quantiles` at normal `scores`, going straight on past the outermost."""
    before = np.searchsorted(SCORES[1:-1], scores)
    low, high = (
        np.take_along_axis(quantiles[None], before[..., None] + step, -1)[..., 0] for step in (0, 1)
    )
    return low + (high - low) * (scores - SCORES[before]) / np.diff(SCORES)[before]
