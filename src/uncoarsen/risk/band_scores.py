"""Where the features put each row's value, on a working scale.

There are two sources: a sample of exact rows, and the published bands. Neither depends on the
other, so a sweep over edges and sample sizes fits each once and only blends them anew. Both rest
on `BandRecovery`.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor
from sklearn.model_selection import KFold, cross_val_predict

from uncoarsen.bands import truncated
from uncoarsen.bands.edges import Bands
from uncoarsen.bands.recovery.estimator import BandRecovery
from uncoarsen.core.notices import collected_notices
from uncoarsen.risk.linear import ridge, telling_level
from uncoarsen.risk.public import Public

NO_BANDS = Bands([-np.inf, np.inf])
FEWEST_ROWS = 8  # below this, features are not worth fitting
_FEWEST_FOR_BOOSTING = 100
_WORTH_BOOSTING = 0.9  # it is slow, so curves must first cut a line's error to this share
_CALIBRATION_ROWS = 4000
_MOST_BANDED_ROWS = 50_000  # more would slow every candidate release, and teach little
_MOST_FOREST_COLUMNS = 12  # a forest is grown for every guess, so it must be small


@dataclass(frozen=True)
class CommonKnowledge:
    """The quartiles of a column and whether it can be negative, which every guesser knows.

    They set the working scale: close to a logarithm for positive values, and otherwise close to
    linear in the bulk.
    """

    lower: float
    median: float
    upper: float
    signed: bool = False

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        """Read them off the true values."""
        lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75])
        return cls(lower, median, upper, bool(values.min() < 0))

    @property
    def _unit(self) -> float:
        if self.lower > 0:
            return max(self.lower / 8, 2 * (self.upper - self.lower) * self.signed)
        return 2 * max(abs(self.lower), abs(self.upper)) or 1.0

    def forward(self, values: np.ndarray | float) -> np.ndarray:
        """Put values on the working scale."""
        return np.arcsinh(np.asarray(values, dtype=float) / self._unit)

    def inverse(self, scores: np.ndarray) -> np.ndarray:
        """Put scores back in the column's units."""
        return np.sinh(scores) * self._unit

    @property
    def centre(self) -> float:
        """The median on the working scale."""
        return float(self.forward(self.median))

    @property
    def spread(self) -> float:
        """The standard deviation that the quartiles imply on the working scale."""
        return float(self.forward(self.upper) - self.forward(self.lower)) / 1.349 or 0.5


@dataclass(frozen=True)
class ExactSample:
    """What some exact rows teach about some other rows. In every array the exact rows come first.

    Attributes
    ----------
    rows, public
        The rows' positions in the data, and their public columns.
    values : ndarray
        The exact rows' values.
    scores : ndarray
        One column a model. An exact row's own scores are out of sample.
    met : ndarray of bool
        Whether another exact row has the same level, such as the same job or person.
    useful : ndarray
        The few encoded columns that matter most.
    """

    rows: np.ndarray
    public: Public
    values: np.ndarray
    scores: np.ndarray
    met: np.ndarray
    useful: np.ndarray


@dataclass(frozen=True)
class BandRelease:
    """The published bands, the score that they give to every row, and the noise around it."""

    bands: Bands
    codes: np.ndarray
    score: np.ndarray
    noise: float


def learn_from_sample(
    public: Public, rows: np.ndarray, values: np.ndarray, known: CommonKnowledge, seed: int
) -> ExactSample:
    """Score `rows`, of which the first have the exact `values`."""
    public, size = public.take(rows), len(values)
    met, useful = np.zeros(len(rows), dtype=bool), np.arange(public.matrix.shape[1])
    if size < FEWEST_ROWS or public.empty or np.ptp(values) == 0:
        return ExactSample(rows, public, values, np.empty((len(rows), 0)), met, useful)
    target = known.forward(values)
    linear = ridge(public.matrix, target)
    recovered = _recovered(public, NO_BANDS, np.zeros(len(rows)), np.arange(size), values, seed)
    scores = [linear, *known.forward(np.array([ridge(public.matrix, values), recovered]))]
    straight, _, curved = np.std(np.array(scores)[:, :size] - target, axis=1)
    if size >= _FEWEST_FOR_BOOSTING and curved < _WORTH_BOOSTING * straight:
        scores.append(_boosted(public.matrix, target, seed))
    # `BandRecovery` has already used the levels, so its residuals would not show that they tell.
    without_levels = blend(np.column_stack(scores[:2] + scores[3:]), target)
    if (level := telling_level(public, target - without_levels[:size])) is not None:
        mates = np.bincount(level[:size], minlength=level.max() + 1)[level]
        met = mates > (np.arange(len(rows)) < size)
    if len(useful) > _MOST_FOREST_COLUMNS:
        forest = ExtraTreesRegressor(10, min_samples_leaf=5, max_features=0.5, random_state=seed)
        importance = forest.fit(public.matrix[:size], target).feature_importances_
        useful = np.argsort(-importance)[:_MOST_FOREST_COLUMNS]
    margin = known.spread / 2
    clipped = np.column_stack(scores).clip(target.min() - margin, target.max() + margin)
    return ExactSample(rows, public, values, clipped, met, useful)


def learn_from_release(
    public: Public, bands: Bands, codes: np.ndarray, known: CommonKnowledge, seed: int
) -> BandRelease:
    """Fit the features to the bands alone, whose likelihood then sets the scale and the noise."""
    if np.ptp(codes) == 0 or public.empty:
        return BandRelease(bands, codes, np.full(len(codes), known.centre), known.spread)
    order = np.random.default_rng(seed).permutation(len(codes))
    score = known.forward(_recovered(public, bands, codes, order[:_MOST_BANDED_ROWS], None, seed))
    score = (score - score.mean()) / (score.std() + 1e-9)
    edges, some = known.forward(np.asarray(bands.edges)).clip(-1e3, 1e3), order[:_CALIBRATION_ROWS]
    ends = (np.array([edges[codes[some]], edges[codes[some] + 1]]) - known.centre) / known.spread
    centre, slope, noise = known.spread * _calibrate(score[some], ends)
    return BandRelease(bands, codes, known.centre + centre + slope * score, float(noise))


def blend(scores: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Combine scores into one, as the first rows' `target` advises. With few, take the first."""
    size = len(target)
    if size < FEWEST_ROWS:
        return scores[:, 0]
    errors = np.mean((scores[:size] - target[:, None]) ** 2, axis=0) + 1e-12
    # Halving the log-likelihood keeps a small sample from settling on one model too soon.
    start = scores @ softmax(-size / 4 * np.log(errors))
    residual = target - start[:size]
    centred = start - start[:size].mean()
    design = np.column_stack([np.ones(len(start)), centred, scores - start[:, None]])
    seen, variance = design[:size], np.mean(residual**2) + 1e-12
    prior = np.array([variance / 50, 0.01, *[0.04] * scores.shape[1]])
    return start + design @ np.linalg.solve(
        seen.T @ seen + np.diag(variance / prior), seen.T @ residual
    )


def _recovered(
    public: Public,
    bands: Bands,
    codes: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray | None,
    seed: int,
) -> np.ndarray:
    """Fit `BandRecovery` to `rows`, and return every row's median from its features alone."""
    table = public.frame.assign(band=codes)
    # The outsider's doubts are no news to the owner, who sees how the guesses fare.
    with collected_notices():
        model = BandRecovery(bands, random_state=seed).fit(table.iloc[rows], values)
        medians = np.full(len(table), np.nan)
        medians[rows] = model.held_out_median_
        if (others := np.isnan(medians)).any():
            medians[others] = model.predict_from_features(table[others])
    return medians


def _boosted(design: np.ndarray, target: np.ndarray, seed: int) -> np.ndarray:
    size = len(target)
    model = HistGradientBoostingRegressor(
        learning_rate=0.15,
        max_iter=int(np.clip(3 * np.sqrt(size), 50, 120)),
        max_leaf_nodes=12,
        min_samples_leaf=5,
        max_bins=64,
        early_stopping=False,
        random_state=seed,
    )
    scores = model.fit(design[:size], target).predict(design)
    folds = KFold(4, shuffle=True, random_state=seed)
    scores[:size] = cross_val_predict(model, design[:size], target, cv=folds)
    return scores


def _calibrate(score: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Regress bands with these `ends` on a `score`, and return the intercept, slope and noise.

    Two bands cannot fix a scale, so a weak prior draws the mean to 0 and the variance to 1, which
    the quartiles imply.
    """

    def loss(theta: np.ndarray) -> float:
        centre, slope, noise = theta
        low, high = ((ends - centre - slope * score) / noise).clip(-1e3, 1e3)
        prior = 10 * np.log(slope**2 + noise**2) ** 2 + 40 * centre**2
        return float(prior - truncated.log_mass(low, np.maximum(high, low + 1e-9)).sum()) / len(low)

    # No negative slope: with no signal, out-of-sample scores lean away from their own row.
    return minimize(loss, [0, 0.5, 0.9], bounds=[(-50, 50), (0, 10), (0.02, 20)], tol=1e-7).x
