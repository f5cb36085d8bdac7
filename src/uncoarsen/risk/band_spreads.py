"""Two ways to give each row a distribution over the cells: noise around a score, and a forest.

Rows are numbered as in an `ExactSample`, with the exact ones first. An exact row's distribution is
what it would get if it were unknown.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.ndimage import gaussian_filter1d
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from uncoarsen.risk.band_cells import Cells
from uncoarsen.risk.lookups import normalised

_MOST_CENTRES = 250
_TREES, _LEAF = 32, 3
_SHAPE_ROWS = 20  # the suggested shape counts for this many exact rows near each value
_FAINT = 1e-4


@dataclass(frozen=True)
class Noise:
    """Distributions around a score. Rows with nearly the same score share a line of `table`."""

    line: np.ndarray
    table: np.ndarray

    def mass(self, rows: np.ndarray, cells: slice) -> np.ndarray:
        """Return the weights that `rows` give to `cells`."""
        return self.table[self.line[rows], cells]


def noise_around(
    score: np.ndarray, exact: np.ndarray, strata: np.ndarray, prior_noise: float, cells: Cells
) -> Noise:
    """Learn how values scatter around their score, apart for each of the `strata`."""
    line, tables = np.zeros(len(score), dtype=int), list[np.ndarray]()
    for stratum in np.unique(strata):
        rows = strata == stratum
        part, seen = score[rows], exact[rows[: len(exact)]]
        width = max(np.ptp(part) / _MOST_CENTRES, cells.step / 2)
        own = np.unique(np.round(part / width), return_inverse=True)[1]
        centres = np.bincount(own, part) / np.bincount(own)
        offsets = cells.points - centres[:, None]
        density = _noise_density(offsets, centres, part[: len(seen)], seen, prior_noise, cells.step)
        line[rows] = own + sum(map(len, tables))
        tables.append(normalised(density * cells.widths))
    table = np.concatenate(tables)
    # Reweight the values so that the rows together have the column's broad shape: at first the one
    # that real variables suggest, and then the exact rows' own.
    width = max(_robust_sd(exact) * len(exact) ** -0.2 if len(exact) > 1 else 0, cells.step)
    near = np.exp(-(((cells.points[:, None] - cells.points) / width) ** 2) / 2)
    overall = np.bincount(line, minlength=len(table)) @ table / len(line)
    prior = (near @ normalised(cells.shares) + _FAINT) / (near @ overall + _FAINT)
    counts = np.bincount(cells.of_exact, minlength=len(near))
    expected = np.bincount(line[: len(exact)], minlength=len(table)) @ table
    table = normalised(
        table * (near @ counts + _SHAPE_ROWS * prior) / (near @ expected + _SHAPE_ROWS)
    )
    return Noise(line, np.maximum(table, 1e-20).astype(np.float32))


class Forest:
    """The values of the exact rows that share a row's leaves, as in a quantile regression forest.

    Each tree is grown on half of the exact rows, and speaks only for the rows that it did not see.
    """

    def __init__(self, design: np.ndarray, exact: np.ndarray, cells: Cells, seed: int) -> None:
        points, size = np.ascontiguousarray(design, dtype=np.float32), len(exact)
        state = np.random.RandomState(seed)
        leaves, speaks = np.empty((2, len(points), _TREES), dtype=np.int32)
        speaks[:], nodes = 1, 0
        with config_context(skip_parameter_validation=True):
            for number in range(_TREES):
                if number % 2 == 0:
                    halves = state.permutation(size) % 2
                seen = np.flatnonzero(halves == number % 2)
                tree = ExtraTreeRegressor(
                    min_samples_leaf=_LEAF, max_features=0.6, random_state=state
                ).fit(points[seen], exact[seen], check_input=False)
                leaf = np.cumsum(tree.tree_.children_left < 0) - 1
                leaves[:, number] = nodes + leaf[tree.tree_.apply(points)]
                speaks[seen, number], nodes = 0, nodes + leaf[-1] + 1
        starts = np.arange(0, leaves.size + 1, _TREES)
        self._leaves = sparse.csr_array(
            (speaks.ravel().astype(np.float32), leaves.ravel(), starts), (len(points), nodes)
        )
        self._counts = np.zeros((nodes, len(cells.values)), dtype=np.float32)
        np.add.at(self._counts, (leaves[:size], cells.of_exact[:, None]), np.float32(1))
        self._own = cells.of_exact
        totals = self._leaves @ np.column_stack([self._counts @ cells.points, self._counts.sum(1)])
        totals[:size] -= _TREES / 2 * np.column_stack([cells.points[self._own], np.ones(size)])
        self.mean = totals[:, 0] / totals[:, 1]

    def mass(self, rows: np.ndarray, cells: slice) -> np.ndarray:
        """Return the weights that `rows` give to `cells`, which must hold any exact row's own."""
        mass = self._leaves[rows] @ self._counts[:, cells]
        exact = np.flatnonzero(rows < len(self._own))
        mass[exact, self._own[rows[exact]] - cells.start] -= _TREES / 2
        return mass


def _robust_sd(values: np.ndarray) -> float:
    return float(min(np.std(values), np.ptp(np.quantile(values, [0.25, 0.75])) / 1.349))


def _kernel_density(points: np.ndarray, sample: np.ndarray, finest: float) -> np.ndarray:
    """Evaluate a binned Gaussian kernel estimate, whose cost does not grow with the sample."""
    width = max(_robust_sd(sample) * len(sample) ** -0.2, finest / 2)
    low, high = sample.min() - 5 * width, sample.max() + 5 * width
    bins = int(min((high - low) / width * 4, 20_000))
    heights, edges = np.histogram(sample, bins, (low, high), density=True)
    smooth = gaussian_filter1d(heights, width / (edges[1] - edges[0]))
    return np.interp(points, (edges[1:] + edges[:-1]) / 2, smooth, left=0, right=0)


def _noise_density(
    offsets: np.ndarray,
    centres: np.ndarray,
    scores: np.ndarray,
    exact: np.ndarray,
    prior_noise: float,
    step: float,
) -> np.ndarray:
    """Return the density of a value's offset from its score.

    It is normal at first, and takes the shape and the changing spread of the residuals as the
    exact sample grows.
    """

    def normal(z: np.ndarray, sd: float) -> np.ndarray:
        return np.exp(-((z / sd) ** 2) / 2) / (sd * (2 * np.pi) ** 0.5)

    # A faint heavy tail leaves some mass in every band, however far it is from the score.
    density = 1e-4 / (prior_noise + offsets**2 / prior_noise)
    n = len(exact)
    if n < 5:
        return density + normal(offsets, max(prior_noise, step))
    residuals = exact - scores
    size = np.abs(residuals) + step / 4
    reach = max(float(np.std(scores)) / 3, step)
    near = normal((centres[:, None] - scores).astype(np.float32), reach)
    near /= near.max() or 1.0
    stretch = (near @ size / size.mean() + 20) / (near.sum(axis=1) + 20)
    residuals = residuals / np.interp(scores, centres, stretch)
    z, trust = offsets / stretch[:, None], n / (n + 150)
    sd = max((_robust_sd(residuals) + float(np.std(residuals))) / 2, step / 2)
    learned = trust * _kernel_density(z, residuals, step) + (1 - trust) * normal(z, sd)
    prior = normal(offsets, max(prior_noise, step))
    return density + (n * learned / stretch[:, None] + 5 * prior) / (n + 5)
