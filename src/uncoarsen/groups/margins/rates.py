"""The rates at which each row's people choose each column, learned from the units' margins.

A unit with row counts ``x`` has column counts ``y`` near ``x @ rates``. Were its people to choose
independently, ``y`` would have the covariance ``V`` of a sum of multinomials. Real units depart
from that in three ways, and the model has a term for each:

- They differ for reasons of their own, which multiplies ``V`` by ``1 + rho * n``.
- People lean towards what is popular around them, so a unit's lasting mix of rows shifts the log
  odds of the columns. Left out, this *context* passes for loyalty: the ecological fallacy.
- A few are plain odd, so the residuals follow Student's t.

Both the mean and the covariance depend on the rates, and both are used. Each round takes a normal
approximation to the likelihood, integrates the context out of it, and applies the flat prior.
"""

from dataclasses import dataclass

import numpy as np

from uncoarsen.groups import learned
from uncoarsen.groups.margins.scaling import blocks, representatives
from uncoarsen.groups.margins.simplex import SimplexPosterior

# Tails heavy enough that one miscounted unit cannot steer the fit. From 6 to 30 do as well.
DEGREES_OF_FREEDOM = 10.0
# The covariance has only roughly the multinomial's shape, so it counts for at most this many units.
SHAPE_UNITS = 1000.0
# A vague log-normal prior on rho. It decides only when there are hardly more units than rows.
TYPICAL_RHO, LOG_RHO_SD = 0.01, 3.0

_RHOS = np.geomspace(1e-8, 1, 41)
_ROUNDING = 0.25  # added to each count's variance, since a normal curve flatters counts near zero
_STEP, _TOLERANCE, _MOST_ROUNDS = 0.7, 5e-4, 30


@dataclass(frozen=True)
class Rates:
    """The posterior of the rates in a unit with the average mix.

    Attributes
    ----------
    mean : ndarray of shape (R, C)
    covariance : ndarray of shape (R * C, R * C)
    dispersion : ndarray of shape (units,)
        Each unit's variance, as a multiple of the multinomial's.
    """

    mean: np.ndarray
    covariance: np.ndarray
    dispersion: np.ndarray


def lasting_mix(x: np.ndarray) -> np.ndarray:
    """Return how far each unit's mix of rows lies from the average, less what chance explains.

    Five Labour voters among six do not make a Labour stronghold, and have no context to match.
    """
    size = x.sum(axis=1)
    scale = np.sqrt(x.sum(axis=0) / x.sum())
    # On this scale chance has the variance 1 / size in every direction.
    seen = x / size[:, None] / scale - scale
    weight = size / (size + 1 / TYPICAL_RHO)
    weight /= weight.sum()
    variance, axes = np.linalg.eigh((seen.T * weight) @ seen)
    lasting = np.maximum(variance - weight @ (1 / size), 1e-4)
    mix = (seen @ axes * (lasting / (lasting + 1 / size[:, None]))) @ axes.T * scale
    return mix - size @ mix / size.sum()


def _kronecker_sum(a: np.ndarray, b: np.ndarray, matrices: np.ndarray) -> np.ndarray:
    """Sum ``kron(outer(a[u], b[u]), matrices[u])`` over the units."""
    (n, r), c = a.shape, matrices.shape[1]
    summed = (a[:, :, None] * b[:, None, :]).reshape(n, -1).T @ matrices.reshape(n, -1)
    return summed.reshape(r, r, c, c).transpose(0, 2, 1, 3).reshape(r * c, r * c)


def _covariances(x: np.ndarray, rates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each unit's multinomial covariance, and its inverse on counts that sum to zero."""
    c = rates.shape[1]
    each = rates[:, :, None] * (np.eye(c) - rates[:, None, :])
    covariance = (x @ each.reshape(len(rates), -1)).reshape(-1, c, c)
    size = x.sum(axis=1)[:, None, None]
    inverse = np.linalg.inv(covariance + _ROUNDING * np.eye(c) + size / c)
    return covariance, inverse - 1 / (c * (size + _ROUNDING))


class _Fit:
    """The state of the rounds: the rates, the context and the dispersion."""

    def __init__(self, x: np.ndarray, y: np.ndarray) -> None:
        self.x, self.y, self.mix = x, y, lasting_mix(x)
        self.size = x.sum(axis=1)
        # Two people in a unit are alike through their row, so the rows' sizes set the dispersion.
        self.peers = np.maximum((x**2).sum(axis=1) / self.size - 1, 1e-3)
        self.popularity = y.sum(axis=0) / y.sum()
        self.rates = np.tile(self.popularity, (x.shape[1], 1))
        self.context = np.zeros_like(self.rates)
        self.rho, self.calm = TYPICAL_RHO, 1.0
        self.distance = np.zeros(len(x))
        # Fitting the rates uses up as many units as there are rows.
        self.spare = max(1 - x.shape[1] / len(x), 0)

    @property
    def dispersion(self) -> np.ndarray:
        return self.calm * (1 + self.rho * self.peers)

    def _sums(self, block: slice, dispersion: np.ndarray) -> list[np.ndarray]:
        """Return a block's part of each score and information, and note its units' distances."""
        x, mix, (r, c) = self.x[block], self.mix[block], self.rates.shape
        covariance, inverse = _covariances(x, self.rates)
        shift = np.einsum("ucd,ud->uc", covariance, mix @ self.context)
        residual = self.y[block] - x @ self.rates - shift
        scaled = np.einsum("ucd,ud->uc", inverse, residual)
        self.distance[block] = distance = (scaled * residual).sum(axis=1) / max(self.spare, 0.5)
        weight = (DEGREES_OF_FREEDOM + c - 1) / (DEGREES_OF_FREEDOM * dispersion + distance)
        weighted_x, weighted_mix = x * weight[:, None], mix * weight[:, None]

        passed = inverse @ covariance
        surprise = (weight[:, None] * scaled)[:, :, None] * scaled[:, None, :] - inverse
        # Only the multinomial part of a unit's variance says anything about the rates.
        by_row = (x.T * self._chance_part(dispersion)) @ surprise.reshape(len(x), -1)
        by_row = by_row.reshape(r, c, c)
        shape = np.einsum("rcc->rc", by_row) / 2 - np.einsum("rc,rcd->rd", self.rates, by_row)
        return [
            (weighted_x.T @ scaled).ravel(),
            (weighted_mix.T @ np.einsum("ucd,ud->uc", covariance, scaled)).ravel(),
            shape.ravel(),
            _kronecker_sum(weighted_x, x, inverse),
            _kronecker_sum(weighted_x, mix, passed),
            _kronecker_sum(weighted_mix, mix, covariance @ passed),
            _kronecker_sum(mix / self.peers[block, None], mix, covariance) / len(self.x),
        ]

    def _chance_part(self, dispersion: np.ndarray) -> np.ndarray:
        return self.calm / dispersion

    def _shape_information(self) -> np.ndarray:
        """Return the Fisher information that the covariances hold about the rates."""
        c = self.rates.shape[1]
        part = self._chance_part(self.dispersion)
        picks, stands_for = representatives(part, 100)
        choices = (np.eye(c) - self.rates[:, None, :]).reshape(-1, c)
        total = np.zeros((self.rates.size, self.rates.size))
        inverses = _covariances(self.x[picks], self.rates)[1]
        people = np.repeat(self.x[picks], c, axis=1) * np.sqrt(stands_for * part[picks])[:, None]
        for block in blocks(len(picks), total.size):
            overlap = (choices @ inverses[block] @ choices.T) ** 2
            total += np.einsum("ua,uab,ub->ab", people[block], overlap, people[block]) / 2
        return total

    def _fit_dispersion(self) -> None:
        nu, k = DEGREES_OF_FREEDOM, self.rates.shape[1] - 1
        fit = -0.5 * (np.log(_RHOS / TYPICAL_RHO) / LOG_RHO_SD) ** 2
        for block in blocks(len(self.x), len(_RHOS)):
            factor = 1 + _RHOS[:, None] * self.peers[block]
            each = k * np.log(factor) + (nu + k) * np.log1p(self.distance[block] / factor / nu)
            fit -= self.spare * each.sum(axis=1) / 2
        # The top of a parabola through the best three, so that rho moves smoothly.
        best = int(np.clip(fit.argmax(), 1, len(fit) - 2))
        before, top, after = fit[best - 1 : best + 2]
        move = np.clip((after - before) / max(2 * (2 * top - before - after), 1e-12), -1, 1)
        self.rho = _RHOS[best] * (_RHOS[1] / _RHOS[0]) ** move
        # Counts with under half the variance of chance were not drawn by chance: they may be
        # copies, rounded products or thousands. Their calm must not pass for loyalty.
        seen = (self.spare * self.distance.sum() + 1) / (self.spare * len(self.x) * k + 1)
        self.calm = float(np.clip(2 * seen, 0.01, 1))

    def step(self, posterior: SimplexPosterior, use_shape: bool) -> float:
        """Improve every estimate once, and return the share of people that this moved."""
        dispersion, width = self.dispersion, max(self.rates.shape) ** 2
        sums: list[np.ndarray] = []
        for block in blocks(len(self.x), width):
            parts = self._sums(block, dispersion[block])
            sums = [a + b for a, b in zip(sums, parts, strict=True)] if sums else parts
        score, context_score, shape_score, information, cross, context_information, quirks = sums

        # Units that differ by no more than chance give no reason to expect a context.
        differing = self.size @ (1 - self._chance_part(dispersion)) / self.size.sum() * self.calm
        # Where a column is 1% more popular, everyone's odds of choosing it rise by about LEAN %.
        lean = differing * ((self.rates - self.popularity) / self.popularity).ravel()
        prior = learned.LEAN_SD**2 * np.outer(lean, lean)
        # Units' own quirks may follow their mix in any other way too, as closely as they would by
        # chance in CHANCE_UNITS units. So more units never remove all doubt.
        by_chance = self.rho * self.calm / learned.CHANCE_UNITS
        prior += np.linalg.pinv(quirks, 1e-9, hermitian=True) * by_chance
        doubt = np.linalg.solve(np.eye(len(prior)) + prior @ context_information, prior)
        to_prior = learned.LEAN * lean - self.context.ravel()
        context_move = to_prior + doubt @ (context_score - context_information @ to_prior)
        score = score - cross @ context_move
        information = information - cross @ doubt @ cross.T
        if use_shape:
            counted = self._chance_part(dispersion).sum()
            trust = self.spare * self.calm**2 / (1 + counted / SHAPE_UNITS)
            score = score + trust * shape_score
            information = information + trust * self._shape_information()

        posterior.update(self.rates, score, information, steps=3)
        move = posterior.mean - self.rates
        context_move -= doubt @ cross.T @ move.ravel()
        step = _STEP if use_shape else 1.0
        self.rates = self.rates + step * move
        self.context = self.context + step * context_move.reshape(move.shape)
        self._fit_dispersion()
        return float(self.x.sum(axis=0) @ np.abs(move).sum(axis=1) / self.size.sum() / 2)


def fit_rates(x: np.ndarray, y: np.ndarray) -> Rates:
    """Estimate the rates from counts in which no unit, row or column is empty."""
    fit = _Fit(x, y)
    posterior = SimplexPosterior(fit.rates)
    # The covariance fits a table and its mirror image alike, so the means choose first.
    for _ in range(3):
        fit.step(posterior, use_shape=False)
    for _ in range(_MOST_ROUNDS):
        if fit.step(posterior, use_shape=True) < _TOLERANCE:
            break
    return Rates(fit.rates, posterior.covariance, fit.dispersion)
