"""Calibration functions, which turn a score into a probability, and their inverses."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_choice
from uncoarsen.groups.inputs import GroupShares
from uncoarsen.groups.paper.scaling import standardise


class PlattSigmoid(BaseEstimator):
    """Platt's calibration function ``1 / (1 + exp(-A * score + B))``, fitted by cross-entropy.

    The signs of A and B are those of the groups paper's equation 1.

    Parameters
    ----------
    smooth : bool, default=True
        Move labels slightly off 0 and 1, as Platt does, so that A stays finite when the scores
        separate the classes.

    Attributes
    ----------
    A_, B_ : float
        The slope and the offset.

    Examples
    --------
    >>> scores = np.array([-2.0, -1.0, 0.0, 1.0, 2.0])
    >>> sigmoid = PlattSigmoid(smooth=False).fit(scores, special.expit(2 * scores - 1))
    >>> round(sigmoid.A_, 3), round(sigmoid.B_, 3)
    (2.0, 1.0)
    """

    def __init__(self, smooth: bool = True) -> None:
        self.smooth = smooth

    def fit(self, scores: ArrayLike, y: ArrayLike) -> Self:
        """Fit A and B to `scores` and `y`, which holds labels (0 or 1) or shares."""
        values, targets = np.asarray(scores, dtype=float), np.asarray(y, dtype=float)
        if values.ndim != 1 or values.shape != targets.shape or not len(values):
            raise ValueError(
                f"scores and y must be lists of one length; got {values.shape} and {targets.shape}."
            )
        if not np.isfinite(values).all():
            raise ValueError("A score is missing or infinite. Drop its row.")
        wrong = targets[~((targets >= 0) & (targets <= 1))]
        if len(wrong):
            raise ValueError(f"y must lie in [0, 1]; got {wrong[0]:g}. Code labels as 0 and 1.")
        if self.smooth:
            low, high = 1 / ((1 - targets).sum() + 2), 1 - 1 / (targets.sum() + 2)
            targets = low + (high - low) * targets
        unit, centre, spread = standardise(values)
        design = np.column_stack([unit, np.ones(len(unit))])

        def cross_entropy(weights: Floats) -> tuple[float, Floats]:
            logits = design @ weights
            loss = np.mean(np.logaddexp(0, logits) - targets * logits)
            return float(loss), (special.expit(logits) - targets) @ design / len(design)

        slope, offset = optimize.minimize(cross_entropy, np.zeros(2), jac=True, tol=1e-9).x
        self.A_ = float(slope / spread)
        self.B_ = float(self.A_ * centre - offset)
        return self

    def predict(self, scores: ArrayLike) -> Floats:
        """Return the probability that goes with each score."""
        check_is_fitted(self)
        return np.asarray(special.expit(self.A_ * np.asarray(scores, dtype=float) - self.B_))

    def inverse(self, probabilities: ArrayLike) -> Floats:
        """Return the score that goes with each probability."""
        check_is_fitted(self)
        if self.A_ == 0:
            raise ValueError(
                "The fitted slope A is 0, so there is no inverse. Use scores that vary."
            )
        return np.asarray((special.logit(probabilities) + self.B_) / self.A_)


@dataclass(frozen=True)
class Link:
    """A calibration function and its inverse.

    Attributes
    ----------
    to_target : callable
        From a share to the regression target.
    to_probability : callable
        From a regressor's score to a probability.
    to_score : callable
        From a probability threshold to the score at which it is reached.
    """

    to_target: Callable[[Any], Any]
    to_probability: Callable[[Any], Any]
    to_score: Callable[[Any], Any]


def _smooth(inverse: Callable[[Any], Any], function: Callable[[Any], Any]) -> Link:
    return Link(inverse, function, inverse)


LINKS = {
    "identity": _smooth(lambda p: p, lambda f: np.clip(f, 0, 1)),
    "logit": _smooth(special.logit, special.expit),
    "probit": _smooth(special.ndtri, special.ndtr),
    "cloglog": _smooth(
        lambda p: np.log(-np.log1p(-p)), lambda f: -np.expm1(-np.exp(np.minimum(f, 30)))
    ),
    "cauchit": _smooth(lambda p: np.tan(np.pi * (p - 0.5)), lambda f: 0.5 + np.arctan(f) / np.pi),
    # The limit of an ever steeper sigmoid. Its ends, -1 and 1, are also the scale of hard labels.
    "step": Link(
        lambda p: np.sign(p - 0.5), lambda f: np.clip((f + 1) / 2, 0, 1), lambda p: 2 * p - 1
    ),
}


def calibrated_targets(known: GroupShares, link: str, clip: float | str = "rows") -> Floats:
    """Return each group's regression target: its share, clipped and put through `link`.

    Parameters
    ----------
    known : GroupShares
        The groups.
    link : str
        A key of `LINKS`. ``"identity"`` needs no clipping and gets none.
    clip : {"rows", "group"} or float, default="rows"
        How far shares are kept from 0 and 1: by one over the number of rows, by half a member of
        each group (at most a quarter), or by this number.
    """
    check_choice(link, "link", tuple(LINKS))
    margin: Any
    if isinstance(clip, str):
        check_choice(clip, "clip", ("rows", "group"))
        margin = np.minimum(1 / known.sizes.sum() if clip == "rows" else 0.5 / known.sizes, 0.25)
    elif isinstance(clip, Real) and 1e-15 <= clip < 0.5:
        margin = clip
    else:
        raise ValueError(f"clip must be 'rows', 'group' or from 1e-15 to below 0.5; got {clip!r}.")
    shares = known.shares if link == "identity" else np.clip(known.shares, margin, 1 - margin)
    return np.asarray(LINKS[link].to_target(shares), dtype=float)
