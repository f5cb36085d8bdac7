"""Make curves meet means that are known."""

from typing import Any

import numpy as np
from scipy.optimize.elementwise import find_root

from uncoarsen.bands.distribution.curves import WEIGHTS
from uncoarsen.bands.distribution.frames import Frames
from uncoarsen.core.arrays import Floats

# Beyond this shift in log odds, a band's people sit on its edge.
_MOST_SHIFT = 25.0


def balance(
    means: Floats, variances: Floats, shares: Floats, goals: Floats, frames: Frames
) -> Floats:
    """Return the likeliest band `means` whose `shares` add up to each group's goal.

    Their log odds have these `variances`. So each moves by its variance times its effect on the
    total, and an open band does most of the work.
    """
    odds = frames.odds(means)
    # The effect must be that at the solution, which a few steps find for the average of the draws.
    start, average = (x.mean(axis=0) if x.ndim == 3 else x for x in (odds, shares))
    found = start
    for _ in range(2):
        found = np.sqrt(
            found * _solve(start, variances * average * frames.pace(found), average, goals, frames)
        )
    return frames.values(
        _solve(odds, variances * average * frames.pace(found), shares, goals, frames)
    )


def _solve(odds: Floats, pull: Floats, shares: Floats, goals: Floats, frames: Frames) -> Floats:
    """Shift the log `odds` in proportion to `pull`, until each group's total meets its goal."""
    pull = pull / (np.abs(pull).max(axis=-1, keepdims=True) + 1e-300)
    parts = np.broadcast_arrays(odds, pull, shares, frames.anchor, frames.reach, frames.bend)
    start, pull, shares, *frame = (part.reshape(-1, odds.shape[-1]) for part in parts)
    goals, flat = np.broadcast_to(np.nan_to_num(goals), odds.shape[:-1]).ravel(), Frames(*frame)

    def shifted(step: Floats, rows: Any) -> Floats:
        return start[rows] * np.exp(
            np.clip(np.sinh(step)[:, None] * pull[rows], -_MOST_SHIFT, _MOST_SHIFT)
        )

    def miss(step: Floats, rows: Any) -> Floats:
        rows = rows.astype(int)
        total = (flat[rows].values(shifted(step, rows)) * shares[rows]).sum(axis=1)
        return np.arcsinh((total - goals[rows]) / flat.reach[rows, -1])

    rows = np.arange(len(goals))
    first = miss(np.zeros(len(rows)), rows)
    near = np.where(first > 0, -1.0, 1.0)
    end = np.where(miss(near, rows) * first <= 0, near, _MOST_SHIFT * near)
    root = find_root(miss, (0 * end, end), args=(rows,), tolerances={"fatol": 1e-10})
    # With no root, the goal is at the very limit of what the bands allow.
    return shifted(np.where(root.success, root.x, end), rows).reshape(odds.shape)


def move(values: Floats, means: Floats, frames: Frames) -> Floats:
    """Move the values in each band until they have these `means`. The edges stay in place."""
    each = frames[..., None]
    odds, goal = each.odds(values), frames.odds(means)
    for _ in range(2):
        found = frames.odds(values @ WEIGHTS)
        odds *= np.clip((goal / found) ** (1 + 0.4 * frames.bend), 1e-4, 1e4)[..., None]
        values = each.values(odds)
    # Drawing the values towards an edge makes up the rest, exactly.
    found = values @ WEIGHTS
    far = np.where(
        frames.bend > 0,
        frames.anchor + frames.reach / np.maximum(frames.bend, 1e-99),
        frames.anchor,
    )
    pivot = np.where(
        ((means - found) * frames.reach > 0) & (frames.bend > 1e-3), far, frames.anchor
    )
    factor = np.where(
        found == pivot, 0, (means - pivot) / np.where(found == pivot, 1, found - pivot)
    )
    return means[..., None] + factor[..., None] * (values - found[..., None])
