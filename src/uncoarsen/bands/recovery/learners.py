"""Learners that score each row without having seen that row's own band or value.

Each has ``held_out``, the training rows' scores, and ``predict`` for new rows.
"""

import numpy as np
from scipy.linalg import lapack
from sklearn import config_context
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.tree import ExtraTreeRegressor

from uncoarsen.bands.interval.censored import CensoredNormal, covariance_root, row_terms
from uncoarsen.core.arrays import Floats

_PENALTIES = np.geomspace(0.1, 1e4, 11)
_FOLDS = 3
_STAGES = ((15, 0.3), (15, 0.3), (20, 0.25))  # Trees, and their learning rate
_ROUNDS = 8  # Each round of a forest grows four trees, of which one has not seen a given row.


def _ridge(design: Floats, target: Floats) -> tuple[Floats, float]:
    """Return leave-one-out scores and the best penalty, for a centred `design`."""
    values, vectors = np.linalg.eigh(design.T @ design)
    rotated, centred = design @ vectors, target - target.mean()
    inverse = 1 / (np.maximum(values, 0)[:, None] + _PENALTIES)
    effects = inverse * (centred @ rotated)[:, None]
    leverage = np.minimum(rotated**2 @ inverse, 0.999)
    errors = (centred[:, None] - rotated @ effects) / (1 - leverage)
    best = int(np.argmin((errors**2).sum(axis=0)))
    return centred - errors[:, best], float(_PENALTIES[best])


def first_score(design: Floats, target: Floats, most: int) -> tuple[Floats, float]:
    """Return a quick held-out score of the first `most` rows, and a penalty for a linear model."""
    design, target = design[:most], target[:most] / (target.std() or 1.0)
    design = design - design.mean(axis=0)
    straight, penalty = _ridge(design, target)
    bends = np.abs(design[:, [len(np.unique(column)) > 5 for column in design.T]])
    bent, _ = _ridge(np.hstack([design, bends - bends.mean(axis=0)]), target)
    return min(straight, bent, key=lambda score: float(np.var(target - score))), penalty


class LinearLearner:
    """A ridge interval regression; one Newton step takes each row out of the fit."""

    def __init__(
        self,
        design: Floats,
        lower: Floats,
        upper: Floats,
        weights: Floats,
        penalty: float,
        noise: float,
    ) -> None:
        design = np.column_stack([np.ones(len(design)), design])
        p = design.shape[1]
        problem = CensoredNormal(lower, upper, design, None, weights)
        centre = np.r_[np.zeros(p), 1 / noise]
        precision = np.r_[0.01, np.full(p - 1, max(penalty / 2, 0.5)), noise**2]
        fit = problem.maximise(centre, precision, centre, tol=0.05)
        self.coef, self.noise = fit.theta[:p] / fit.theta[p], 1 / fit.theta[p]
        root = covariance_root(fit.information[:p, :p])
        self.root = root * self.noise
        terms = problem.terms(fit.theta)
        # The intercept stays in, or a row's score would fall as its own value rose.
        variance = ((design @ root) ** 2).sum(axis=1) - 1 / fit.information[0, 0]
        variance *= weights
        pull = variance * terms.m / np.maximum(1 + variance * terms.mm, 0.05)
        self.held_out = design @ self.coef - self.noise * pull

    def predict(self, design: Floats) -> Floats:
        """Score new rows."""
        return self.coef[0] + design @ self.coef[1:]

    def error(self, design: Floats, rng: np.random.Generator) -> Floats:
        """Draw the error that the estimated coefficients leave in each row's score."""
        change = self.root @ rng.normal(size=len(self.root))
        return change[0] + design @ change[1:]


class KernelLearner:
    """A Gaussian process for small tables, fitted by expectation propagation."""

    def __init__(self, design: Floats, lower: Floats, upper: Floats, linear: LinearLearner) -> None:
        # Features count by their linear effect, but none is left out.
        effect = np.abs(linear.coef[1:])
        weights = np.sqrt(effect + 0.3 * effect.mean() + 1e-12)
        self._weights = weights / (np.linalg.norm(weights * design.std(axis=0)) or 1.0)
        self._points = design * self._weights
        kernel = self._kernel(self._points)
        noise = (0.75 * linear.noise) ** 2
        mean, variance = linear.held_out, np.full(len(design), linear.noise**2 - noise)
        for _ in range(3):
            total = variance + noise
            terms = row_terms(lower, upper, mean, np.sqrt(total))
            weight = np.clip(-terms.mm, 1e-4, 1.0)
            target = mean + np.sqrt(total) * terms.m / weight
            site = total / weight - variance
            factor, _ = lapack.dpotrf(kernel + np.diag(site + 1e-8), lower=True)
            inverse, _ = lapack.dtrtri(factor, lower=True)
            diagonal = np.einsum("ij,ij->j", inverse, inverse)
            self._dual = (inverse @ target) @ inverse
            mean = target - self._dual / diagonal
            variance = np.maximum(1 / diagonal - site, 0.0)
        self.held_out = mean

    def _kernel(self, points: Floats) -> Floats:
        inner = points @ self._points.T
        square = (points**2).sum(axis=1)[:, None] + (self._points**2).sum(axis=1) - 2 * inner
        return 0.3 * inner + np.exp(-0.5 * np.sqrt(np.maximum(square, 0)))

    def predict(self, design: Floats) -> Floats:
        """Score new rows."""
        blocks = np.array_split(design * self._weights, len(design) // 4096 + 1)
        return np.concatenate([self._kernel(block) @ self._dual for block in blocks])


class ForestLearner:
    """Randomised trees on subsamples; a row is scored by the trees that did not see it."""

    def __init__(self, design: Floats, target: Floats, rng: np.random.Generator, leaf: int) -> None:
        points, n = np.ascontiguousarray(design, dtype=np.float32), len(design)
        state = np.random.RandomState(rng.integers(2**31))
        self._trees = []
        self.held_out = np.zeros(n)
        with config_context(skip_parameter_validation=True):
            for _ in range(_ROUNDS):
                folds = rng.permutation(n) % 4
                for fold in range(4):
                    seen, unseen = folds != fold, folds == fold
                    tree = ExtraTreeRegressor(
                        min_samples_leaf=leaf, max_features=0.5, random_state=state
                    ).fit(points[seen], target[seen], check_input=False)
                    self.held_out[unseen] += tree.tree_.predict(points[unseen])[:, 0] / _ROUNDS
                    self._trees.append(tree.tree_)

    def predict(self, design: Floats) -> Floats:
        """Score new rows."""
        points = np.ascontiguousarray(design, dtype=np.float32)
        total = np.zeros(len(points))
        for start in range(0, len(points), 32768):
            rows = slice(start, start + 32768)
            for tree in self._trees:
                total[rows] += tree.predict(points[rows])[:, 0]
        return total / len(self._trees)


class BoostedLearner:
    """Boosted trees for large tables, cross-fitted, in stages that each refill the bands."""

    def __init__(
        self,
        design: Floats,
        lower: Floats,
        upper: Floats,
        linear: LinearLearner,
        rng: np.random.Generator,
    ) -> None:
        self._linear = linear
        some = design[rng.permutation(len(design))[:50_000]]
        self._cuts = [_cuts(column) for column in (*some.T, linear.predict(some))]
        points, folds = self._binned(design), rng.permutation(len(design)) % _FOLDS
        leaves = 10 if len(design) < 5000 else 31 if len(design) < 50_000 else 63
        stages = _STAGES if len(design) < 50_000 else _STAGES + _STAGES[-1:]
        self._stages: list[HistGradientBoostingRegressor] = []
        base = linear.predict(design)
        scores, noise = np.tile(base, (_FOLDS, 1)), linear.noise
        for trees, rate in stages:
            for fold, score in enumerate(scores):
                seen = folds != fold
                terms = row_terms(lower[seen], upper[seen], score[seen], noise)
                weight = np.clip(-terms.mm, 0.05, 1.0)
                model = HistGradientBoostingRegressor(
                    learning_rate=rate,
                    max_iter=trees,
                    max_leaf_nodes=leaves,
                    l2_regularization=10.0,
                    max_features=0.5,
                    early_stopping=False,
                    random_state=int(rng.integers(2**31)),
                ).fit(points[seen], noise * np.clip(terms.m / weight, -5, 5), weight)
                score += model.predict(points)
                self._stages.append(model)
            self.held_out = scores[folds, np.arange(len(design))]
            check = CensoredNormal(lower[:5000], upper[:5000], self.held_out[:5000, None])
            start = np.full(2, 1 / noise)
            noise = 1 / check.maximise(start, np.full(2, noise**2), start, tol=0.5).theta[1]

    def _binned(self, design: Floats) -> Floats:
        columns = (*design.T, self._linear.predict(design))
        binned = [np.searchsorted(*pair) for pair in zip(self._cuts, columns, strict=True)]
        return np.array(binned, dtype=float).T

    def predict(self, design: Floats) -> Floats:
        """Score new rows by the mean of the folds' models."""
        points = self._binned(design)
        return self._linear.predict(design) + sum(m.predict(points) for m in self._stages) / _FOLDS


def _cuts(column: Floats) -> Floats:
    # Binning once spares every stage its own search for quantiles.
    distinct = np.unique(column)
    if len(distinct) <= 200:
        return (distinct[1:] + distinct[:-1]) / 2
    return np.unique(np.quantile(column, np.linspace(0, 1, 201)[1:-1]))
