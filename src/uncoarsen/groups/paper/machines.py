"""Support vector machines on a kernel that is already computed.

Tuning makes thousands of small fits, and scikit-learn's checks take ten times as long as the
smallest of them. Its private wrapper of libsvm skips the checks. That wrapper is used nowhere else,
and only once it has been seen to agree with the public classes, which otherwise do the work.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module

import numpy as np
from sklearn.svm import SVC, SVR

from uncoarsen.core.arrays import Floats
from uncoarsen.core.notices import notify

_STEPS = 10_000_000  # Without a limit, rounding in a nearly flat kernel can stall libsvm

# The support rows, their weights, the intercept, and whether the steps ran out.
_Fit = tuple[Floats, Floats, float, bool]


def _public(kernel: Floats, targets: Floats, C: float, epsilon: float | None, tol: float) -> _Fit:
    model = SVC() if epsilon is None else SVR(epsilon=epsilon)
    model.set_params(kernel="precomputed", C=C, tol=tol, max_iter=_STEPS).fit(kernel, targets)
    return model.support_, model.dual_coef_[0], model.intercept_[0], bool(model.fit_status_)


def _private(kernel: Floats, targets: Floats, C: float, epsilon: float | None, tol: float) -> _Fit:
    libsvm = import_module("sklearn.svm._libsvm")
    libsvm.set_verbosity_wrap(0)
    classify = epsilon is None
    support, _, _, dual, intercept, _, _, unfinished, _ = libsvm.fit(
        np.ascontiguousarray(kernel),
        (targets > 0).astype(float) if classify else np.ascontiguousarray(targets),
        svm_type=0 if classify else 3,
        kernel="precomputed",
        C=C,
        epsilon=epsilon or 0.0,
        tol=tol,
        max_iter=_STEPS,
    )
    sign = -1 if classify else 1  # libsvm's classifier scores the lower class
    return support, sign * dual[0], sign * intercept[0], bool(unfinished)


@cache
def _solver() -> Callable[..., _Fit]:
    x = np.arange(5.0)
    problem = (np.exp(-(np.subtract.outer(x, x) ** 2)), np.array([-1.0, -1, 1, -1, 1]), 2.0)
    try:
        agrees = all(
            np.allclose(
                np.hstack(_private(*problem, e, 0.01)), np.hstack(_public(*problem, e, 0.01))
            )
            for e in (None, 0.2)
        )
    except Exception:  # A private module may change in any way
        agrees = False
    return _private if agrees else _public


def svm_dual(
    kernel: Floats, targets: Floats, C: float, epsilon: float | None, tol: float
) -> tuple[Floats, float]:
    """Return the weights and intercept of `SVR`, or with no `epsilon` of `SVC` on -1 and 1."""
    support, dual, intercept, unfinished = _solver()(kernel, targets, C, epsilon, tol)
    if unfinished:
        notify(f"The support vector machine did not converge with C={C:g}. Lower C.")
    weights = np.zeros(len(targets))
    weights[support.astype(np.intp)] = dual
    return weights, float(intercept)


def svr_dual_with_tolerances(
    kernel: Floats, targets: Floats, C: float, tolerances: Floats, tol: float = 1e-3
) -> tuple[Floats, float]:
    """Solve support vector regression in which each point has a tube of its own width.

    libsvm knows one width only. So each point enters twice under a very wide tube, shifted up and
    down until one wall of each copy stands where the point's own tube ends.
    """
    n = len(targets)
    wide = 1e3 * (1 + np.ptp(targets) + tolerances.max())
    shift = wide - tolerances
    doubled = np.concatenate([targets + shift, targets - shift])
    weights, intercept = svm_dual(np.tile(kernel, (2, 2)), doubled, C, wide, tol)
    return weights[:n] + weights[n:], intercept
