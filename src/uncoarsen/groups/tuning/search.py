"""The search for settings, which `TunedGroupClassifier` and the book's studies both run."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_choice
from uncoarsen.groups.paper.calibration import LINKS, calibrated_targets
from uncoarsen.groups.paper.mean_kernel import GroupMeanKernelClassifier
from uncoarsen.groups.paper.scaling import group_means
from uncoarsen.groups.paper.threshold import prevalence_cut
from uncoarsen.groups.tuning.grids import Axis, parameter_grid
from uncoarsen.groups.tuning.paths import Points, Setting, mean_kernel_path, regression_path
from uncoarsen.groups.tuning.validation import GroupFolds

CRITERIA = ("predicted share", "mean probability")
# Ranking settings needs less precision than the final fit, and this halves libsvm's time.
FOLD_TOLERANCE = 0.05


@dataclass(frozen=True)
class Trials:
    """Every setting tried, its held-out errors and labels, and the position of the best."""

    settings: list[dict[str, Any]]
    errors: dict[str, Floats]
    calls: Floats  # Shape (training rows, settings)
    best: int


def _link(estimator: Any) -> str:
    return "logit" if isinstance(estimator, GroupMeanKernelClassifier) else estimator._score_link()


def _neighbours(place: tuple[int, ...], axes: dict[str, Axis]) -> list[tuple[int, ...]]:
    return [
        (*place[:k], place[k] + step, *place[k + 1 :])
        for k, axis in enumerate(axes.values())
        for step in (-1, 1)
        if 0 <= place[k] + step < len(axis.values)
    ]


def _starting_places(axis: Axis) -> range:
    first = 0 if len(axis.start) == len(axis.values) else axis.values.index(axis.start[0])
    return range(first, first + len(axis.start))


class Search:
    """Tune classifiers on one set of groups.

    `points` has the encoded training rows as its inputs. Its rows are the same ones, followed by
    any that are to be predicted. It depends on X alone, so many searches can share it.
    """

    def __init__(self, points: Points, folds: GroupFolds) -> None:
        self._points, self._folds, self.known = points, folds, folds.known
        self._n = len(points.inputs)
        self._subsets: dict[tuple[bool, bytes], Points] = {}

    @cached_property
    def _means(self) -> Points:
        means = group_means(self._points.inputs, self.known.codes)
        return Points(means, self._points.rows, self._points.random_state)

    def _inputs(self, used: NDArray[np.bool_], *, by_row: bool) -> Points:
        key = (by_row, used.tobytes())
        if key not in self._subsets:
            self._subsets[key] = (self._points if by_row else self._means).only(used)
        return self._subsets[key]

    def _scores(self, estimator: Any, settings: Sequence[Setting], *, held_out: bool) -> Floats:
        known = self.known
        by_row = getattr(estimator, "strategy", None) == "concrete"
        everything = [np.ones(self._n if by_row else known.n_groups, bool)]
        masks = self._folds.masks(by_row=by_row) if held_out else everything
        if isinstance(estimator, GroupMeanKernelClassifier):
            loose = {"tol": FOLD_TOLERANCE} if held_out else {}
            complete = [{**vars(estimator), **loose, **setting} for setting in settings]
            logits = calibrated_targets(known, "logit")
            return mean_kernel_path(self._points, known.codes, logits, masks, complete)
        targets, used = estimator._group_targets(known)
        if by_row:
            targets, used = targets[known.codes], used[known.codes]
        model = estimator._model()
        if (
            held_out
            and estimator.regressor == "svr"
            and "tol" not in (estimator.regressor_params or {})
        ):
            model.set_params(tol=FOLD_TOLERANCE)
        return regression_path(
            estimator.regressor,
            model,
            self._inputs(used, by_row=by_row),
            targets[used],
            [mask[used] for mask in masks],
            settings,
            standardised=estimator.standardise_targets,
        )

    def tune(
        self,
        estimator: Any,
        grid: str | Mapping[str, Sequence[Any]] = "wide",
        criterion: str = CRITERIA[0],
    ) -> Trials:
        """Try the grid's starting block, then move to a neighbour for as long as one is better."""
        check_choice(criterion, "criterion", CRITERIA)
        axes = self.axes(estimator, grid)
        link, folds = _link(estimator), self._folds
        tried: list[tuple[int, ...]] = []
        settings: list[dict[str, Any]] = []
        errors = {name: np.empty(0) for name in CRITERIA}
        calls, best = np.empty((self._n, 0)), -1
        places = list(itertools.product(*map(_starting_places, axes.values())))
        while places:
            new = [{k: axes[k].values[i] for k, i in zip(axes, p, strict=True)} for p in places]
            scores = self._scores(estimator, new, held_out=True)[..., : self._n]
            labels = folds.calls(scores, link, estimator.threshold)
            for name, values in zip(
                CRITERIA, (labels, folds.probabilities(scores, link)), strict=True
            ):
                errors[name] = np.append(errors[name], folds.error(values))
            tried, settings, calls = tried + places, settings + new, np.hstack([calls, labels])
            # Rounded, so that floating-point noise does not settle a tie.
            error = errors[criterion].round(12)
            leader = int(np.lexsort((errors["mean probability"].round(12), error))[0])
            if best < 0 or error[leader] < error[best]:
                best = leader
            places = [place for place in _neighbours(tried[best], axes) if place not in tried]
        return Trials(settings, errors, calls, best)

    @staticmethod
    def axes(estimator: Any, grid: str | Mapping[str, Sequence[Any]]) -> dict[str, Axis]:
        """Return the axes of `grid` for `estimator`."""
        if isinstance(estimator, GroupMeanKernelClassifier):
            return parameter_grid("group-mean kernel", "groups", grid)
        return parameter_grid(estimator.regressor, estimator.strategy, grid)

    def scores(self, estimator: Any, settings: Sequence[Setting]) -> Floats:
        """Fit on all groups, and return every row's score at each setting."""
        return np.asarray(self._scores(estimator, settings, held_out=False)[0])

    def predict(self, estimator: Any, scores: Floats, threshold: float | str) -> NDArray[np.bool_]:
        """Turn `scores` into the labels of the rows that follow the training rows."""
        if threshold == "prevalence":
            cut = prevalence_cut(scores[:, : self._n], self.known.prevalence)[:, None]
        else:
            cut = LINKS[_link(estimator)].to_score(threshold)
        return np.asarray(scores[:, self._n :] >= cut)
