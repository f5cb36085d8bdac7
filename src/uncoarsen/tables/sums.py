"""Finding the rows of a table of counts that are sums of other rows.

A total equals a run of the rows beside it, in the file's order or once they are sorted by their
names or sizes. Each match is weighed by the chance that a real unit would come so close. Matches
that tile the table vouch for each other, and a name such as "Total" lowers the bar. Deeper totals
come into view as the shallower ones are taken out, so the work is a few passes over the rows.
"""

import re
from collections.abc import Iterator
from itertools import combinations, product

import numpy as np
import pandas as pd

from uncoarsen.core.arrays import Floats

# What is concluded of a row. An ODD one is a sum, but is named as its parts are.
REAL, ODD, DOUBTFUL, SUM = range(4)
_UNLIKELY, _NO_CHANCE = 1e-2, 1e-4
_DEEPEST = 4  # levels that are each listed in a block of their own
_LARGEST = 30  # rows for which the whole table is searched
_STEPS = (1000, 100, 50, 10, 5, *(10.0**-digits for digits in range(7)))


def rounding_step(counts: Floats) -> float:
    """Find the multiple to which numbers may have been rounded."""
    known = counts[np.isfinite(counts)]
    exact = (s for s in _STEPS if np.allclose(known / s, (known / s).round(), rtol=0, atol=1e-4))
    return next(exact, _STEPS[-1])


def slack(squared_steps: Floats | float) -> Floats:
    """Give the most that rounding explains, from the sum of the terms' squared steps."""
    return 1.5 * np.sqrt(np.asarray(squared_steps))


def find_sums(
    counts: Floats,
    labels: pd.DataFrame,
    named: np.ndarray,
    *,
    within: np.ndarray | None = None,
    steps: Floats | None = None,
    among: np.ndarray | None = None,
) -> np.ndarray:
    """Conclude for each row that it is REAL, ODD, DOUBTFUL or a SUM.

    Parameters
    ----------
    counts : ndarray of shape (rows, columns)
        NaN is a suppressed count.
    labels : DataFrame
        The text that names each row.
    named : ndarray of bool
        The rows whose names suggest a total.
    within : ndarray of int, optional
        Groups of rows, from which no sum reaches out.
    steps : ndarray, optional
        Each row's rounding step. By default one is found for the table.
    among : ndarray of bool, optional
        The only rows that can be sums.

    Examples
    --------
    >>> counts = np.array([[305, 359], [376, 491], [179, 133], [860, 983]])
    >>> find_sums(counts, pd.DataFrame({"name": list("abcd")}), np.zeros(4, bool)) == SUM
    array([False, False, False,  True])
    """
    search = _Search(counts, labels, named, within, steps, among)
    live, before = search.hidden.any(axis=1) | (search.sizes > 0), -1
    orders = list(_orders(labels, search.within, search.sizes))
    while before < (before := int((search.verdict == SUM).sum())):
        for order in orders:
            while len(rows := order[(live & (search.verdict != SUM))[order]]) > 1:
                if not (search.runs(rows) or (among is None and search.blocks(rows))):
                    break
    search.strays(orders[0][(live & (search.verdict != SUM))[orders[0]]])
    return search.verdict


def _orders(labels: pd.DataFrame, within: np.ndarray, sizes: Floats) -> Iterator[np.ndarray]:
    """Yield the orders in which a total may stand beside its parts."""
    yield np.argsort(within, kind="stable")
    codes = [pd.factorize(column, sort=True)[0] for _, column in labels.items()]
    codes = [column for column in codes if column.any()][:5]
    for size in sorted({len(codes), max(len(codes) - 1, 0), 1, 0}, reverse=True):
        for keys in combinations(codes, size):
            yield np.lexsort([sizes, *keys[::-1], within])


class _Search:
    """A table, and what has been concluded of its rows so far."""

    def __init__(
        self,
        counts: Floats,
        labels: pd.DataFrame,
        named: np.ndarray,
        within: np.ndarray | None,
        steps: Floats | None,
        among: np.ndarray | None,
    ) -> None:
        n = len(counts)
        self.values, self.hidden = np.nan_to_num(counts.astype(float)), np.isnan(counts)
        self.sizes, self.named = self.values.sum(axis=1), named
        self.names = labels.to_numpy(dtype=object)
        self.within = np.zeros(n, dtype=int) if within is None else within
        self.steps = np.full(n, rounding_step(counts)) if steps is None else steps
        self.among = np.ones(n, dtype=bool) if among is None else among
        self.verdict, self.is_part = np.full(n, REAL), np.zeros(n, dtype=bool)
        # How the rows' mixes vary. Columns that the others determine add no evidence.
        mixed = self.values - np.outer(
            self.sizes, self.values.sum(axis=0) / max(self.sizes.sum(), 1)
        )
        mixed /= np.sqrt(np.maximum(self.sizes, 1e-9))[:, None]
        variances, axes = np.linalg.eigh(mixed.T @ mixed / n)
        self.variances, self.axes = variances[::-1].clip(1e-12), axes[:, ::-1]

    def chance(self, totals: Floats, errors: Floats, steps: Floats) -> Floats:
        """Estimate the chance that a real unit comes this close, in its size and in its mix."""
        size = totals.sum(axis=1, keepdims=True)
        spread = np.minimum(np.sqrt(self.variances * size), size / 2)
        mix = np.minimum((2 * np.abs(errors @ self.axes) + steps[:, None]) / spread, 1)
        mix[np.arange(totals.shape[1]) >= np.count_nonzero(totals, axis=1)[:, None] - 1] = 1
        near = np.minimum((2 * np.abs(errors.sum(axis=1)) + steps) / size[:, 0], 1)
        return np.maximum(near * mix.prod(axis=1), 1e-300)

    def _running(self, rows: np.ndarray) -> list[np.ndarray]:
        terms = self.sizes[rows], self.values[rows], self.hidden[rows], self.steps[rows] ** 2
        return [np.insert(np.cumsum(term, axis=0), 0, 0, axis=0) for term in terms]

    def _matches(self, rows: np.ndarray) -> Iterator[pd.DataFrame]:
        """Yield the rows `at` which the run from `start` to `stop` adds up, rounding aside."""
        sizes, values, hidden, squares = self._running(rows)
        groups = self.within[rows]
        at = np.flatnonzero(self.among[rows] & (self.sizes[rows] > 0))
        first, end = (np.searchsorted(groups, groups[at], side) for side in ("left", "right"))
        own = rows[at]
        totals, size, step = self.values[own], self.sizes[own], self.steps[own]
        for after, over in product((False, True), (0, 1)):
            if after:
                start = at + 1
                stop = np.searchsorted(sizes, sizes[start] + size + step / 9) - 1 + over
                stop = stop.clip(start, end)
            else:
                stop = at
                start = (np.searchsorted(sizes, sizes[at] - size - step / 9) - over).clip(first, at)
            errors, gaps = totals - values[stop] + values[start], hidden[stop] > hidden[start]
            allowed = slack(squares[stop] - squares[start] + step**2)[:, None]
            allowed = allowed + 0.01 * totals * self.named[own, None]
            fit = ((errors >= -allowed) & ((errors <= allowed) | gaps)).all(axis=1)
            exact = (np.abs(errors) < step[:, None] / 9).all(axis=1)
            fit &= stop - start > ~(exact | self.named[own])
            found = {"at": at, "start": start, "stop": stop, "exact": exact}
            found |= {"gapped": gaps.any(axis=1), "whole": stop - start + 1 == end - first}
            yield pd.DataFrame({name: column[fit] for name, column in found.items()}).assign(
                chance=self.chance(totals[fit], errors[fit], step[fit])
            )

    def runs(self, rows: np.ndarray) -> bool:
        """Judge the rows that equal a run beside them, and say whether any is a sum."""
        found = pd.concat(self._matches(rows), ignore_index=True)
        found = found[found.exact | found.gapped | (found.chance < 5 * _UNLIKELY)]
        if found.empty:
            return False
        own, parts = rows[found["at"]], found.stop - found.start
        # "Alder" names the sum of "Alder 1" and "Alder 2", but "Alder 3" is one of their kind.
        pairs = list(zip(self.names[own], self.names[rows[found.start]], strict=True))
        found = found.assign(
            parts=parts,
            named=self.named[own] | [_heads(*pair) for pair in pairs],
            alike=[_alike(*pair) for pair in pairs],
        )
        weight = np.where(parts > 1, 1 - np.log(found.chance), 0.5) + found.named
        # Of two equal rows, the total is on the side where the other totals are.
        ahead = found.start > found["at"]
        weight += 0.1 * (ahead == (2 * ahead[parts > 1].sum() > (parts > 1).sum()))
        found = found.iloc[_best_tiling(found, weight.to_numpy())]
        own, several = rows[found["at"]], found.parts > 1
        unlikely = found.chance < _UNLIKELY
        strong, cover = unlikely & several, (found.parts + 1) / len(rows)
        tiled = (
            cover[unlikely | found.named].sum() >= 0.5
            and cover[strong].sum() >= 0.2
            and (strong.sum() > 1 or found.whole[strong].any())
            and np.log(found.chance[strong]).sum() < np.log(10 * _NO_CHANCE)
        )
        expected = found.chance * len(rows) / found.parts
        sure = several & (expected < 10 * _NO_CHANCE)
        vouched = sure & ((sure.sum() > 1) | found.whole | ((found.parts > 2) & ~found.alike))
        summed = vouched | (~self.is_part[own] & (tiled | found.named)) | self.named[own]
        alone = np.where(
            found.alike | self.is_part[own] | (expected > _NO_CHANCE**1.5), ODD, DOUBTFUL
        )
        verdict = np.select([summed, sure], [SUM, alone], REAL)
        self.verdict[own] = np.maximum(self.verdict[own], verdict)
        for start, stop in zip(found.start[summed], found.stop[summed], strict=True):
            self.is_part[rows[start:stop]] = True
        return bool(summed.any())

    def strays(self, rows: np.ndarray) -> None:
        """Find, among the largest rows, the exact sums of a run that is not beside them."""
        sizes, values, _, _ = self._running(rows)
        tried = rows[self.among[rows] & (self.sizes[rows] > 0) & (self.verdict[rows] == REAL)]
        for row in tried[np.argsort(-self.sizes[tried])[:_LARGEST]]:
            stops = np.searchsorted(sizes, sizes + self.sizes[row]).clip(max=len(rows))
            starts = np.flatnonzero(sizes[stops] - sizes == self.sizes[row])
            starts = starts[
                (values[stops[starts]] - values[starts] == self.values[row]).all(axis=1)
            ]
            starts = starts[
                (stops[starts] - starts > 2) & (self.within[rows[starts]] == self.within[row])
            ]
            chance = self.chance(self.values[[row]], 0 * self.values[[row]], self.steps[[row]])
            if len(starts) and chance[0] * len(rows) < _NO_CHANCE:
                self.verdict[row] = SUM

    def blocks(self, rows: np.ndarray) -> bool:
        """Find levels that are listed one after another, each with everybody; keep the finest."""
        sizes, values, hidden, squares = self._running(rows)
        bounds = np.flatnonzero(np.diff(self.within[rows], prepend=-1, append=-1))
        first, end = bounds[:-1], bounds[1:]
        first, end = (
            side[(end - first > 3) & (sizes[end] > sizes[first])] for side in (first, end)
        )
        for levels in range(2, _DEEPEST + 1):
            targets = np.linspace(sizes[first], sizes[end], levels + 1)
            cuts = np.searchsorted((sizes[1:] + sizes[:-1]) / 2, targets)
            cuts[0], cuts[-1] = first, end
            sums, lengths = np.diff(values[cuts], axis=0), np.diff(cuts, axis=0)
            errors = sums.max(axis=0) - sums.min(axis=0)
            # A suppressed count is taken to be no more than a usual one.
            allowed = (
                (hidden[end] - hidden[first]) * sums.mean(axis=0) / lengths.max(axis=0)[:, None]
            )
            fit = (errors <= allowed + slack(squares[end] - squares[first])[:, None]).all(axis=1)
            fit &= lengths.max(axis=0) > 1.3 * np.sort(lengths, axis=0)[-2]
            chance = self.chance(sums.mean(axis=0), sums[0] - sums[1], self.steps[rows[first]])
            chance *= lengths.min(axis=0) * len(first) / max(fit.sum(), 1)
            for group in np.flatnonzero(fit & (chance < _UNLIKELY)):
                finest = lengths[:, group].argmax()
                coarse = np.r_[
                    first[group] : cuts[finest, group], cuts[finest + 1, group] : end[group]
                ]
                sure = chance[group] < _NO_CHANCE or self.named[rows[coarse]].all()
                self.verdict[rows[coarse]] = SUM if sure else DOUBTFUL
            if (self.verdict[rows] == SUM).any():
                return True
        return False


def _heads(name: np.ndarray, part: np.ndarray) -> bool:
    return any(
        a and b.startswith(a) and b[len(a) :][:1] in set(" -,/:")
        for a, b in zip(name, part, strict=True)
    )


def _alike(name: np.ndarray, part: np.ndarray) -> bool:
    words = [re.sub(r"\d+", "0", " ".join(cells)) for cells in (name, part)]
    return words[0] == words[1] and bool(re.search(r"[^\W\d].*0", words[0]))


def _best_tiling(found: pd.DataFrame, weights: Floats) -> list[int]:
    """Choose matches that share no row and have the most weight: weighted interval scheduling."""
    starts, stops = np.minimum(found.start, found["at"]), np.maximum(found.stop, found["at"] + 1)
    order = np.argsort(stops.to_numpy(), kind="stable")
    earlier = np.searchsorted(stops.iloc[order], starts.iloc[order], "right").tolist()
    best = [0.0]
    for before, weight in zip(earlier, weights[order].tolist(), strict=True):
        best.append(max(best[-1], best[before] + weight))
    chosen, at = [], len(order)
    while at:
        if taken := best[at] > best[at - 1]:
            chosen.append(order[at - 1])
        at = earlier[at - 1] if taken else at - 1
    return chosen
