"""Believe the model only as far as it has proved right in real places.

The model credits to people whatever goes together across units. In split tickets that is nearly
right. In schools, villages and states, much of it belongs to the places, and the truth lies nearer
to independence inside each unit. A few signs tell the two cases apart, and `groups.learned` holds
the weights that known cross-tables give them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from uncoarsen.core.arrays import Floats
from uncoarsen.groups import learned
from uncoarsen.groups.margins.intervals import cell_covariances
from uncoarsen.groups.margins.rates import Rates
from uncoarsen.groups.margins.scaling import bounds, scale_to_margins


def independent(x: Floats, y: Floats) -> Floats:
    """Return each unit's table if, inside it, the row says nothing about the column."""
    return x[:, :, None] * (y / y.sum(axis=1, keepdims=True))[:, None, :]


def _unexplained(x: Floats, y: Floats) -> float:
    """Return the part of the variance of the units' mix of `y` that their mix of `x` leaves."""
    size = x.sum(axis=1, keepdims=True)
    a, b = ((side / size - side.sum(axis=0) / size.sum()) * np.sqrt(size) for side in (x, y))
    left = np.square(b - a @ np.linalg.lstsq(a, b, rcond=1e-8)[0]).sum()
    part = (left + 1e-9) / (np.square(b).sum() + 1e-9)
    # One more unit that is not explained at all, since a few units fit any line.
    return min((part * (len(x) - 1) + 1) / (max(len(x) - x.shape[1], 0) + 1), 1.0)


@dataclass(frozen=True)
class Evidence:
    """What the model finds in the margins, with one entry a cell.

    Attributes
    ----------
    departure : ndarray of shape (R * C,)
        The model's table less that of independence inside each unit.
    covariances : ndarray of shape (3, R * C, R * C)
        As `cell_covariances` gives them.
    unexplained : float
        How much of one margin's variance between units the other leaves.
    room : float
        The sum of the widths of the bounds.
    """

    departure: Floats
    covariances: Floats
    unexplained: float
    room: float

    @property
    def _error(self) -> float:
        return float(np.sqrt(self.covariances[:2].sum(axis=0).diagonal().clip(1e-12)).sum())

    def signs(self) -> Floats:
        """Return 1, how clear the departure is, what is unexplained, and the departure's size."""
        size = np.abs(self.departure).sum()
        return np.array(
            [1, np.log1p(size / self._error), np.log(self.unexplained), size / self.room]
        )

    def trust(self) -> float:
        """Return the part of the departure to keep."""
        return float(expit(self.signs() @ learned.TABLE_TRUST))

    def doubts(self, trust: float) -> list[Floats]:
        """Return the covariances of the ways in which the hedged table may be out."""
        rates, straying, form = self.covariances
        along = np.outer(self.departure, self.departure)
        return [
            # Where the margins say nothing, a hedge makes the table no better known. The model's
            # error is then a quarter of the bounds, and nothing that is learned may shrink it.
            min(4 * self._error / self.room, 1) ** 4 * rates,
            trust**2 * rates,
            straying,
            form,
            trust * (1 - trust) * along,
            trust * self.unexplained * along,
        ]

    def covariance(self, trust: float) -> Floats:
        """Return the covariance of the hedged table's cells."""
        return np.tensordot(learned.TABLE_SPREAD, self.doubts(trust), 1)


def read_both_ways(
    x: Floats, y: Floats, forward: Rates, backward: Rates
) -> tuple[Floats, Evidence]:
    """Return the model's table for each unit, from the rates of `y` given `x` and the reverse."""
    tables = scale_to_margins(forward.mean, x, y)
    mirrored = scale_to_margins(backward.mean, y, x)
    one, other = cell_covariances(forward, tables), cell_covariances(backward, mirrored)
    order = np.arange(forward.mean.size).reshape(backward.mean.shape).T.ravel()
    # Margins do not say which side explains the other. The reading that needs fewer differences
    # between units counts for more.
    misfit = np.average(np.log(backward.dispersion / forward.dispersion), weights=x.sum(axis=1))
    weight = expit(learned.PREFERENCE * misfit)
    tables *= weight
    tables += (1 - weight) * mirrored.transpose(0, 2, 1)
    return tables, Evidence(
        departure=(tables.sum(axis=0) - x.T @ (y / y.sum(axis=1, keepdims=True))).ravel(),
        covariances=weight * one + (1 - weight) * other[:, order][:, :, order],
        unexplained=min(_unexplained(x, y), _unexplained(y, x)),
        room=max(float(np.ptp(bounds(x, y), axis=0).sum()), 1e-9),
    )
