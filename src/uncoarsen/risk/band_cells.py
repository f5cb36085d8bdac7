"""Cut the range of values into narrow cells, and aim at the window that holds most probability."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from uncoarsen.bands.distribution import Curves, Distribution
from uncoarsen.risk.band_scores import BandRelease, CommonKnowledge

_CELLS_A_WINDOW = 6  # so a guess is misplaced by at most a twelfth of its window
_FEWEST_CELLS, _MOST_CELLS = 100, 450
_MOST_HEAPS, _MANY_ROWS = 300, 10_000


def within(guesses: np.ndarray | float, truth: np.ndarray, tolerance: float) -> np.ndarray:
    """Tell which guesses miss by no more than ``tolerance`` times the true value."""
    return np.abs(guesses - truth) <= tolerance * np.abs(truth) * (1 + 1e-9)


def best_window(
    values: np.ndarray, mass: np.ndarray, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Find the guess that is right for the most mass.

    Parameters
    ----------
    values : ndarray of shape (n_values,)
        Rising values.
    mass : ndarray of shape (n_distributions, n_values)
        Their weights, in one distribution a row.
    tolerance : float
        The miss allowed, as a share of the true value.

    Returns
    -------
    guess, mass : ndarray of shape (n_distributions,)
        Each distribution's best guess and the mass for which it is right.

    Examples
    --------
    >>> best_window(np.array([100.0, 190, 200]), np.array([[4, 3, 3]]), 0.05)
    (array([194.75]), array([6.]))
    """
    lowest, highest = values - tolerance * abs(values), values + tolerance * abs(values)
    stop = np.searchsorted(lowest, highest, side="right")
    total = np.column_stack([np.zeros(len(mass)), np.cumsum(mass, axis=1)])
    covered = total[:, stop] - total[:, :-1]
    first = covered.argmax(axis=1)
    return (highest[first] + lowest[stop[first] - 1]) / 2, covered.max(axis=1)


@dataclass(frozen=True)
class Cells:
    """Ranges of values, none of which crosses an edge.

    Attributes
    ----------
    values : ndarray
        Each cell's middle, or that of its heaps if it is mostly heaps.
    points, widths : ndarray
        The middle, and the cell's width, on the working scale.
    targets : ndarray of shape (3, n_targets)
        What a guess can catch, in rising order: a value, its cell, and its part of that cell.
    shares : ndarray
        The share of all rows in each cell, as far as the quartiles and the bands show.
    bands : ndarray
        Each cell's band.
    of_exact : ndarray
        Each exact row's cell.
    step : float
        The width of a typical cell, on the working scale.
    window : int
        How many neighbouring cells one guess catches.
    """

    values: np.ndarray
    points: np.ndarray
    widths: np.ndarray
    targets: np.ndarray
    shares: np.ndarray
    bands: np.ndarray
    of_exact: np.ndarray
    step: float
    window: int

    def aim(self, mass: np.ndarray, band: slice, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the best guess and its chance, for each row of `mass` over the cells of `band`."""
        inside = (self.targets[1] >= band.start) & (self.targets[1] < band.stop)
        values, cell, part = self.targets[:, inside]
        return best_window(values, mass[:, cell.astype(int) - band.start] * part, tolerance)


def make_cells(
    exact: np.ndarray, release: BandRelease, known: CommonKnowledge, tolerance: float
) -> Cells:
    """Lay cells over the values that the quartiles, the `exact` values and the bands suggest."""
    edges, codes = release.bands.edges, release.codes
    inner = edges[codes.min() + 1 : codes.max() + 1]
    marks = known.forward(np.append(inner, known.median))
    bulk = known.inverse(known.centre + np.array([-4, 4]) * known.spread)
    beyond = known.inverse(np.array([marks.min() - known.spread, marks.max() + known.spread]))
    ends = np.concatenate([bulk, beyond, exact])
    low, high = max(ends.min(), edges[codes.min()]), min(ends.max(), edges[codes.max() + 1])
    if not known.signed and high > 0:
        low = max(low, 0.0)

    # Windows are equally wide on a logarithmic scale, which this is except very near zero.
    floor = float(known.inverse(np.array(0.25 if known.lower > 0 and not known.signed else 0.05)))
    first, last = np.arcsinh(np.array([low, high]) / floor)
    window = np.log((1 + tolerance) / (1 - tolerance)) * 1.001
    windows = max(last - first, 1e-12) / window
    count = max(min(_CELLS_A_WINDOW, _MOST_CELLS // windows), np.ceil(_FEWEST_CELLS / windows))
    width = max(window / count, (last - first) / _MOST_CELLS)
    cuts = np.sinh(np.arange(first, last, width)[1:]) * floor
    cuts = np.unique([low, *cuts[(cuts > low) & (cuts < high)], *inner, high])

    # A heap gets a cell of its own where cells are wider than windows, as they are at zero.
    distinct, counts = np.unique(exact, return_counts=True)
    repeated = distinct[np.argsort(-counts, kind="stable")[: min(np.sum(counts > 1), _MOST_HEAPS)]]
    side: Literal["left", "right"] = "right" if release.bands.closed == "left" else "left"
    around = np.diff(cuts)[np.searchsorted(cuts[1:-1], repeated, side)]
    lost = repeated[around > tolerance * abs(repeated)]
    margin = tolerance * abs(lost) / 4 + 1e-9 * floor
    cuts = np.unique(np.concatenate([cuts, lost - margin, lost + margin]).clip(low, high))
    # An open band whose rows all lie on its edge still needs a cell.
    cuts = np.r_[[low - floor] * int(low in inner), cuts, [high + floor] * int(high in inner)]

    values, sizes = (cuts[1:] + cuts[:-1]) / 2, np.diff(cuts)
    bands = np.searchsorted(edges[1:-1], values, side)
    catch = np.minimum(1, 2 * tolerance * abs(values) / sizes)
    widths = np.diff(known.forward(cuts))
    step = float(np.interp(known.median, values, widths).clip(np.median(widths)))
    of_exact = np.searchsorted(cuts[1:-1], exact, side)
    cell = np.searchsorted(cuts[1:-1], distinct, side)
    # Two heaps may only just fit in one window, so a value that repeats keeps its exact place.
    repeats = (counts - 1) / np.maximum(np.bincount(of_exact)[cell] - 1, 1)
    rest = catch * (1 - np.bincount(cell, repeats, len(values)))
    targets = np.hstack([[distinct, cell, repeats], [values, np.arange(len(values)), rest]])
    targets = targets[:, np.r_[counts > 1, np.ones(len(values), bool)]]
    targets = targets[:, np.argsort(targets[0])]
    heaps, start, kinds = np.unique(cell, return_index=True, return_counts=True)
    bottom, top = distinct[start], distinct[start + kinds - 1]
    tied = np.bincount(cell, np.where(counts > 1, counts, -1))[heaps] > 0
    tied &= top - bottom <= tolerance * abs(bottom)
    heaps = heaps[tied]
    values[heaps] = (top + bottom)[tied] / 2
    widths[heaps] = np.maximum(widths[heaps], step)
    in_window = int(np.clip(window / width + 0.5, 1, len(values)))
    points, shares = known.forward(values), np.diff(_share_below(cuts, release, known))
    return Cells(values, points, widths, targets, shares, bands, of_exact, step, in_window)


def _share_below(cuts: np.ndarray, release: BandRelease, known: CommonKnowledge) -> np.ndarray:
    """Read the bands and the quartiles as one table, and fill it in as `summarize` would."""
    edges = release.bands.edges.clip(-np.inf if known.signed else 0)
    counts = np.bincount(release.codes, minlength=len(edges) - 1)
    below = dict(zip(edges, np.r_[0, np.cumsum(counts)] / counts.sum(), strict=True))
    for quartile, share in ((known.median, 0.5), (known.lower, 0.25), (known.upper, 0.75)):
        # A quartile on a heap, or next to an edge, adds nothing sure.
        if all(
            (quartile - edge) * (share - s) > 0 and abs(share - s) > 0.02
            for edge, s in below.items()
        ):
            below[quartile] = share
    knots, shares = np.array(sorted(below.items())).T
    if np.isfinite(knots).sum() < 2:
        return known.forward(cuts)
    band = np.searchsorted(knots[1:-1], cuts, side="right")
    inside = _curves(tuple(knots), tuple(np.diff(shares))).cdf(band, cuts)
    return shares[band] + np.diff(shares)[band] * inside


@lru_cache(maxsize=64)
def _curves(edges: tuple[float, ...], shares: tuple[float, ...]) -> Curves:
    return Distribution.fit(edges, shares, [_MANY_ROWS], population=True).centre()
