"""Fit one regressor at many settings and folds, sharing all that depends on X alone.

Each path gives the scores that the public estimators would give. Scaling, kernels and centres come
from the features of all training rows, which are public, so a fold refits only the weights.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn.base import clone, is_classifier

from uncoarsen.core.arrays import Floats
from uncoarsen.groups.paper import fuzzy, mean_kernel, rbf
from uncoarsen.groups.paper.learners import model_scores
from uncoarsen.groups.paper.machines import svm_dual, svr_dual_with_tolerances
from uncoarsen.groups.paper.scaling import group_means, standardise
from uncoarsen.groups.paper.solvers import TubeRidge, ridge_path

Setting = Mapping[str, Any]
Mask = NDArray[np.bool_]
_LARGEST_KERNEL = 20_000_000


class Points:
    """The inputs of a regression and the rows to be scored, with their maps kept for reuse."""

    def __init__(self, inputs: Floats, rows: Floats, random_state: int | None) -> None:
        self.inputs, self.rows, self.random_state = inputs, rows, random_state
        self.small = len(inputs) * len(rows) <= _LARGEST_KERNEL
        self._maps: dict[tuple[Any, ...], Any] = {}

    def _kept(self, key: tuple[Any, ...], make: Callable[[], Any]) -> Any:
        if key not in self._maps:
            self._maps[key] = make()
        return self._maps[key]

    def only(self, used: Mask) -> "Points":
        """Return the same rows with some of the inputs."""
        return self if used.all() else Points(self.inputs[used], self.rows, self.random_state)

    @cached_property
    def _both(self) -> Floats:
        return np.vstack([self.inputs, self.rows])

    def _split(self, mapped: Floats) -> tuple[Floats, Floats]:
        return mapped[: len(self.inputs)], mapped[len(self.inputs) :]

    def kernel(self, gamma: float) -> tuple[Floats, Floats]:
        """Return the Gaussian kernel between the inputs, and from the rows to the inputs."""
        distances = self._kept(
            ("distances",), lambda: cdist(self._both, self.inputs, "sqeuclidean")
        )
        return self._split(self._kept(("kernel", gamma), lambda: np.exp(-gamma * distances)))

    def group_kernel(self, codes: Any, gamma: float) -> Floats:
        """Return each row's mean Gaussian kernel with the inputs of each group."""
        if not self.small:
            return mean_kernel._embed(self.rows, self.inputs, codes, gamma)
        members = codes[:, None] == np.arange(codes.max() + 1)
        return np.asarray(self.kernel(gamma)[1] @ (members / members.sum(axis=0)))

    def hidden(self, count: int, gamma: float) -> tuple[Floats, Floats]:
        """Return the RBF network's hidden layer for the inputs and for the rows."""
        distances = self._kept(
            ("centres", count),
            lambda: cdist(
                self._both, rbf._centres(self.inputs, count, self.random_state), "sqeuclidean"
            ),
        )
        return self._split(self._kept(("hidden", count, gamma), lambda: np.exp(-gamma * distances)))

    def rules(self, count: int, width: float) -> tuple[Floats, Floats]:
        """Return the fuzzy system's design for the inputs and for the rows."""

        def make() -> Floats:
            centres, variances = fuzzy._rules(self.inputs, count, self.random_state)
            return fuzzy._design(self._both, centres, width * variances)

        return self._split(self._kept(("rules", count, width), make))


@dataclass(frozen=True)
class _Fold:
    used: Mask
    targets: Floats
    out: Floats  # A view to fill, shape (settings, rows)


def _batches(settings: Sequence[Setting], *names: str) -> Iterator[tuple[Any, list[int]]]:
    """Yield the positions of the settings that agree on `names`, and so share a feature map."""
    found = defaultdict(list)
    for position, setting in enumerate(settings):
        found[tuple(setting[name] for name in names)].append(position)
    yield from found.items()


def _svr(points: Points, settings: Sequence[Setting], folds: list[_Fold]) -> None:
    for (gamma,), batch in _batches(settings, "gamma"):
        kernel, to_rows = points.kernel(gamma)
        for fold in folds:
            part = kernel[fold.used].compress(fold.used, axis=1)
            weights, intercepts = np.zeros((len(batch), len(kernel))), np.zeros((len(batch), 1))
            for i, position in enumerate(batch):
                setting = settings[position]
                weights[i, fold.used], intercepts[i] = svm_dual(
                    part, fold.targets, setting["C"], setting["epsilon"], setting["tol"]
                )
            fold.out[batch] = weights @ to_rows.T + intercepts


def _tsk(points: Points, settings: Sequence[Setting], folds: list[_Fold]) -> None:
    for (count, width, epsilon), batch in _batches(settings, "n_rules", "width", "epsilon"):
        design, to_rows = points.rules(count, width)
        batch.sort(key=lambda position: -settings[position]["penalty"])
        for fold in folds:
            problem, weights = TubeRidge(design[fold.used], epsilon), None
            for position in batch:
                weights = problem.solve(fold.targets, settings[position]["penalty"], weights)
                fold.out[position] = to_rows @ weights


def _rbf(points: Points, settings: Sequence[Setting], folds: list[_Fold]) -> None:
    for (count, gamma), batch in _batches(settings, "n_centres", "gamma"):
        design, to_rows = points.hidden(count, gamma)
        penalties = [settings[position]["penalty"] for position in batch]
        for fold in folds:
            weights, intercepts = ridge_path(design[fold.used], fold.targets, penalties)
            fold.out[batch] = (to_rows @ weights + intercepts).T


def _refit(model: Any, points: Points, settings: Sequence[Setting], folds: list[_Fold]) -> None:
    for fold in folds:
        for position, setting in enumerate(settings):
            fitted = clone(model).set_params(**setting).fit(points.inputs[fold.used], fold.targets)
            fold.out[position] = model_scores(fitted, points.rows)


_FAST = {
    "svr": (_svr, {"gamma", "C", "epsilon", "tol"}),
    "tsk": (_tsk, {"n_rules", "penalty", "epsilon", "width"}),
    "rbf": (_rbf, {"n_centres", "gamma", "penalty"}),
}


def _has_fast_path(name: Any, model: Any, points: Points, settings: Sequence[Setting]) -> bool:
    if not isinstance(name, str) or not all(set(s) <= _FAST[name][1] for s in settings):
        return False
    if name != "svr":
        return not model.scale and model.random_state == points.random_state
    numeric = not any(isinstance(s.get("gamma", model.gamma), str) for s in settings)
    weighted = getattr(model, "class_weight", None) is not None
    return model.kernel == "rbf" and numeric and points.small and not weighted


def regression_path(
    name: Any,
    model: Any,
    points: Points,
    targets: Floats,
    masks: Sequence[Mask],
    settings: Sequence[Setting],
    *,
    standardised: bool = True,
) -> Floats:
    """Return the rows' scores, with shape (masks, settings, rows).

    `name` is the classifier's `regressor` and `model` its unfitted regressor. Each mask marks
    the inputs of one fit.
    """
    out = np.zeros((len(masks), len(settings), len(points.rows)))
    standardised = standardised and not is_classifier(model)
    folds, scales = [], []
    for mask, view in zip(masks, out, strict=True):
        values = targets[mask]
        if len(values) == 0 or np.ptp(values) == 0:  # Such as labels of one class
            view[:] = values[0] if len(values) else 0.0
            continue
        values, *scale = standardise(values) if standardised else (values, 0.0, 1.0)
        folds.append(_Fold(mask, values, view))
        scales.append(scale)
    if not folds:
        return out
    # The fuzzy system standardises for itself, which its fast path leaves to the lines above.
    if (standardised or name != "tsk") and _has_fast_path(name, model, points, settings):
        # An unfitted model's attributes are its parameters, and get_params is slow.
        defaults = vars(model) | ({"epsilon": None} if is_classifier(model) else {})
        _FAST[name][0](points, [{**defaults, **setting} for setting in settings], folds)
    else:
        _refit(model, points, settings, folds)
    for fold, (centre, spread) in zip(folds, scales, strict=True):
        fold.out[:] = centre + spread * fold.out
    return out


def mean_kernel_path(
    points: Points, codes: Any, logits: Floats, masks: Sequence[Mask], settings: Sequence[Setting]
) -> Floats:
    """Return `GroupMeanKernelClassifier`'s scores, with shape (masks, settings, rows).

    The training rows come first among the rows, and each mask marks the groups of one fit.
    """
    out = np.zeros((len(masks), len(settings), len(points.rows)))
    for (gamma,), batch in _batches(settings, "gamma"):
        embedded = points.group_kernel(codes, gamma)
        kernel = group_means(embedded[: len(codes)], codes)
        for view, used in zip(out, masks, strict=True):
            part, to_rows = kernel[used][:, used], embedded[:, used]
            for position in batch:
                setting = settings[position]
                tolerances = mean_kernel._tolerances(logits[used], setting["epsilon"])
                weights, intercept = svr_dual_with_tolerances(
                    part, logits[used], setting["C"], tolerances, setting.get("tol", 1e-3)
                )
                view[position] = to_rows @ weights + intercept
    return out
