"""The ridge problems behind the RBF network and the fuzzy system, without per-call validation."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from uncoarsen.core.arrays import Floats

_NEWTON_STEPS = 200


def ridge_path(
    design: Floats, targets: Floats, penalties: Sequence[float]
) -> tuple[Floats, Floats]:
    """Solve ridge regression for many penalties from one factorisation.

    Returns the weights, one column a penalty, and the unpenalised intercepts.
    """
    centre = design.mean(axis=0)
    centred = design - centre
    values, vectors = np.linalg.eigh(centred.T @ centred)
    projected = (targets - targets.mean()) @ centred @ vectors
    weights = vectors @ (projected[:, None] / np.add.outer(np.maximum(values, 0), penalties))
    return weights, targets.mean() - centre @ weights


class TubeRidge:
    """Minimise ``sum(max(|t - design @ w| - epsilon, 0) ** 2) + penalty * sum(w ** 2)``.

    Given which rows lie above and below the tube this is ridge regression, so Newton's method
    ends exactly, after a few steps. One Gram matrix serves every target and penalty.
    """

    def __init__(self, design: Floats, epsilon: float) -> None:
        self._design, self._epsilon = np.ascontiguousarray(design), epsilon
        self._dual = len(design) < design.shape[1]
        self._gram = design @ design.T if self._dual else design.T @ design

    def _ridge(self, targets: Floats, outside: NDArray[np.bool_], penalty: float) -> Floats:
        design = self._design
        if not outside.any():
            return np.zeros(design.shape[1])
        if self._dual:
            system, right = self._gram[outside][:, outside], targets[outside]
        else:
            inside = design[~outside]
            system, right = self._gram - inside.T @ inside, (targets * outside) @ design
        system.flat[:: len(system) + 1] += penalty
        _, solution, failed = lapack.dposv(system.T, right, lower=True, overwrite_a=True)
        if failed:
            raise ValueError(f"penalty={penalty!r} is too small for these features. Raise it.")
        return np.asarray(solution @ design[outside] if self._dual else solution)

    def solve(self, targets: Floats, penalty: float, start: Floats | None = None) -> Floats:
        """Return the weights; `start` is a guess, such as the weights for a nearby penalty."""
        design, epsilon = self._design, self._epsilon

        def assess(weights: Floats) -> tuple[Floats, float]:
            residuals = targets - design @ weights
            excess = np.maximum(np.abs(residuals) - epsilon, 0)
            return np.sign(residuals * excess), excess @ excess + penalty * (weights @ weights)

        weights = np.zeros(design.shape[1]) if start is None else start
        sides, loss = assess(weights)
        for _ in range(_NEWTON_STEPS):
            proposal = self._ridge(targets - epsilon * sides, sides != 0, penalty)
            new_sides, new_loss = assess(proposal)
            if (new_sides == sides).all():
                return proposal
            for _ in range(40):
                if new_loss < loss:
                    break
                proposal = (weights + proposal) / 2
                new_sides, new_loss = assess(proposal)
            else:
                break
            weights, sides, loss = proposal, new_sides, new_loss
        return weights
