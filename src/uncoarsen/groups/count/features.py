"""Feature maps for the count likelihood. Each is learned from the features alone."""

from collections import Counter
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.extmath import randomized_svd

from uncoarsen.core.arrays import Floats
from uncoarsen.core.encoding import FeatureEncoder

_NEIGHBOURS = 10
_GRAPH_SIZE = 500
_GRAPH_VECTORS = 12
_FAINT_LINK = 0.01


def _heavy_tailed(standardised: Floats) -> bool:
    squares = standardised * standardised
    skewness, kurtosis = np.mean(squares * standardised), np.mean(squares * squares)
    return bool(abs(skewness) > 2 or kurtosis > 20)


def _mid_ranks(column: Floats) -> tuple[Floats, Floats]:
    ordered = np.sort(column)
    knots = np.unique(ordered[np.linspace(0, len(column) - 1, 101).astype(int)])
    ranks = np.searchsorted(ordered, knots) + np.searchsorted(ordered, knots, side="right")
    return knots, ranks / (2 * len(column))


class Standardiser:
    """Encode a table, tame heavy tails, centre every column and put all on one scale."""

    def fit_transform(self, X: Any) -> Floats:
        """Learn the scales of `X`, and return its matrix."""
        self.encoder = FeatureEncoder(missing_indicators=True).fit(X)
        values = self.encoder.transform(X)
        width = values.shape[1]
        self._ranks: dict[int, tuple[Floats, Floats]] = {}
        self._centre, self._scale = np.zeros(width), np.ones(width)
        self._kept = np.flatnonzero(np.ptp(values, axis=0) > 0)
        indicators = Counter(compress(self.encoder.sources_, ~self.encoder.numeric_))
        for j in self._kept.tolist():
            column = values[:, j]
            low, high = column.min(), column.max()
            if ((column == low) | (column == high)).all():
                # Dividing by the standard deviation would let a rare category dominate distances.
                alone = self.encoder.numeric_[j] and not indicators[self.encoder.sources_[j]]
                self._scale[j] = (high - low) / (2 if alone else np.sqrt(2))
            else:
                if _heavy_tailed(column):
                    self._ranks[j] = _mid_ranks(column)
                    column = np.interp(column, *self._ranks[j])
                self._scale[j] = column.std()
            self._centre[j] = column.mean()
        return self._finish(values)

    def transform(self, X: Any) -> Floats:
        """Return the matrix of new rows."""
        return self._finish(self.encoder.transform(X))

    def _finish(self, values: Floats) -> Floats:
        for j, (knots, ranks) in self._ranks.items():
            values[:, j] = np.interp(values[:, j], knots, ranks)
        values -= self._centre
        values /= self._scale
        return np.ascontiguousarray(np.take(values, self._kept, axis=1))


def _leading(matrix: Floats, rank: int) -> tuple[Floats, Floats]:
    """Return the largest eigenvalues that are not rounding error, and their vectors."""
    # LAPACK's solvers for part of a spectrum can fail on the ties that equal categories make.
    values, vectors = np.linalg.eigh(matrix)
    kept = np.flatnonzero(values > 1e-9 * values.max(initial=1e-3))[::-1][:rank]
    return values[kept], vectors[:, kept]


def _squared_distances(rows: Floats, landmarks: Floats) -> Floats:
    distances = rows @ (-2 * landmarks.T)
    distances += (landmarks**2).sum(axis=1)
    distances += (rows**2).sum(axis=1)[:, None]
    return np.maximum(distances, 0.0, out=distances)


def _cleanest_split(functions: Floats) -> Floats:
    """Return the mixture of the first few functions with the least kurtosis, scaled to variance 1.

    Long clusters vary as smoothly along themselves as across the gap between them, so the first
    eigenvector alone often blends the two.
    """
    first = functions[:, :4]
    mixtures = np.eye(first.shape[1])
    for _ in range(15):
        sides = np.tanh(3 * first @ mixtures)
        mixtures = np.linalg.lstsq(first, sides - sides.mean(axis=0), rcond=None)[0]
        mixtures /= np.maximum((first @ mixtures).std(axis=0), 1e-9)
    squares = (first @ mixtures) ** 2
    best = mixtures[:, (squares**2).mean(axis=0).argmin()]
    return np.pad(best, (0, functions.shape[1] - len(best)))


def _explained_by_codes(rows: Floats, function: Floats) -> float:
    """Return the share of a function's variance that columns of ten values or fewer explain."""
    few = (np.diff(np.sort(rows, axis=0), axis=0) > 0).sum(axis=0) < 10
    if few.sum() >= len(rows) or function.var() < 1e-12:
        return 1.0
    design = np.column_stack([np.ones(len(rows)), rows[:, few]])
    weights = np.linalg.solve(design.T @ design + 1e-6 * np.eye(design.shape[1]), function @ design)
    return float(np.clip((design @ weights).var() / function.var(), 0.0, 1.0))


class LinearMap:
    """Principal components, and whatever of some favoured columns they leave out.

    Attributes
    ----------
    axes : ndarray, shape (columns, d)
        Orthonormal directions.
    variances : ndarray, shape (d,)
        The variance along each.
    """

    def __init__(self, sample: Floats, rank: int, favoured: NDArray[np.intp]) -> None:
        sample = sample / np.sqrt(len(sample))
        if sample.shape[1] <= 500:
            axes = _leading(sample.T @ sample, rank)[1]
        else:
            axes = randomized_svd(sample, min(rank, len(sample)), n_iter=3, random_state=0)[2].T
        rest = -axes @ axes[favoured].T
        rest[favoured, np.arange(len(favoured))] += 1.0
        span, lengths, _ = np.linalg.svd(rest, full_matrices=False)
        axes = np.hstack([axes, span[:, lengths > 1e-6]])
        scores = sample @ axes
        self.variances, rotation = _leading(scores.T @ scores, axes.shape[1])
        self.axes = axes @ rotation

    def __call__(self, rows: Floats) -> Floats:
        """Return the scores along the axes."""
        return rows @ self.axes


class GraphMap:
    """The smoothest functions on a graph of nearest neighbours: they are flat inside clusters.

    Attributes
    ----------
    roughness : ndarray, shape (d,)
        How much each function varies between neighbours, from 0 for separate clusters to about 1.
    split : ndarray, shape (d,)
        The mixture of the smoothest functions that comes closest to taking two values only.
    clarity : float
        From 0 to 1, how plainly the data fall apart into clusters.
    """

    def __init__(self, distinct: Floats) -> None:
        self._landmarks = distinct[:_GRAPH_SIZE]
        size = len(self._landmarks)
        self._k = min(_NEIGHBOURS, size - 1) + 1
        nearest, distances = self._nearest(self._landmarks)
        self._reach = self._local_scale(distances)
        links = np.zeros((size, size))
        np.put_along_axis(links, nearest, self._affinity(nearest, distances), axis=1)
        np.fill_diagonal(links, 0.0)
        # A faint link between all pairs stops a few outliers from passing for a cluster.
        links = links + links.T
        links += _FAINT_LINK * links.mean() + 1e-12
        root = np.sqrt(links.sum(axis=1))
        values, vectors = _leading(links / np.outer(root, root), _GRAPH_VECTORS + 1)
        self.roughness = np.maximum(1 - values[1:] - 0.8 * _FAINT_LINK, 0.1 * _FAINT_LINK)
        self._vectors = vectors[:, 1:] / root[:, None]
        own = self._average(nearest, distances)
        self._vectors = (self._vectors - own.mean(axis=0)) / np.maximum(own.std(axis=0), 1e-9)
        own = self._average(nearest, distances)
        self.split = _cleanest_split(own)
        # Few-valued columns cut any data into clusters, which are then no sign of classes.
        explained = _explained_by_codes(self._landmarks, own @ self.split)
        self.clarity = float((1 - explained) * np.exp(-self.roughness[0] / _FAINT_LINK))

    def _nearest(self, rows: Floats) -> tuple[NDArray[np.intp], Floats]:
        distances = _squared_distances(rows, self._landmarks)
        nearest = np.argpartition(distances, self._k - 1, axis=1)[:, : self._k]
        return nearest, np.take_along_axis(distances, nearest, axis=1)

    @staticmethod
    def _local_scale(distances: Floats) -> Floats:
        return np.sqrt(distances.mean(axis=1) + 1e-9)

    def _affinity(self, nearest: NDArray[np.intp], distances: Floats) -> Floats:
        reach = np.maximum(self._reach, np.median(self._reach))
        scales = reach[nearest] * self._local_scale(distances)[:, None]
        return np.exp(-np.minimum(distances / scales, 50.0))

    def _average(self, nearest: NDArray[np.intp], distances: Floats) -> Floats:
        affinity = self._affinity(nearest, distances)
        affinity /= affinity.sum(axis=1, keepdims=True)
        return np.einsum("nk,nkd->nd", affinity, self._vectors[nearest])

    def __call__(self, rows: Floats) -> Floats:
        """Return each row's average of its nearest landmarks' values."""
        return self._average(*self._nearest(rows))


class KernelMap:
    """The leading components of a Gaussian kernel, whose width is `width` typical distances."""

    def __init__(self, distinct: Floats, rank: int, width: float) -> None:
        self._landmarks = distinct[: max(120, 3 * rank)]
        self._rate = 1 / (width**2 * 2 * self._landmarks.var(axis=0).sum())
        kernel = self._kernel(self._landmarks)
        self._centre = kernel.mean(axis=0)
        kernel += kernel.mean() - self._centre - self._centre[:, None]
        values, vectors = _leading(kernel, rank)
        self.rank = len(values)
        self._rotation = vectors / np.sqrt(values * values.sum() / len(kernel))

    def _kernel(self, rows: Floats) -> Floats:
        return np.exp(-self._rate * _squared_distances(rows, self._landmarks))

    def __call__(self, rows: Floats) -> Floats:
        """Return the components, whose variances sum to about 1."""
        return (self._kernel(rows) - self._centre) @ self._rotation
