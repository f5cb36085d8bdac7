"""Linear regression by maximum likelihood on exact, banded and open-ended rows."""

from dataclasses import replace
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from uncoarsen.bands import truncated
from uncoarsen.bands.baselines import ExactRowsScoreMixin
from uncoarsen.bands.bounds import BoundedRows, read_rows
from uncoarsen.bands.designs import NO_FREEDOM, Design, Replicates, check_weights, make_design
from uncoarsen.bands.edges import Bands
from uncoarsen.bands.interval import identification
from uncoarsen.bands.interval.censored import (
    CensoredNormal,
    covariance_root,
    rough_values,
)
from uncoarsen.bands.interval.inputs import log_bounds, variance_columns
from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_choice, check_fraction, check_integer
from uncoarsen.core.encoding import FeatureEncoder
from uncoarsen.core.estimators import FrameInputMixin, record_features
from uncoarsen.core.notices import collected_notices, notify


class IntervalRegressor(FrameInputMixin, ExactRowsScoreMixin, BaseEstimator):
    """Linear regression for values that are known exactly or only by their band.

    An exact row contributes its density to the likelihood, and a banded row the probability of
    its band. Bands alone are enough. A NaN code is a band from the lowest edge to the highest.

    Parameters
    ----------
    bands : Bands, optional
        The edges that the codes in `band_column` refer to. Labels and `bounds` need none.
    distribution : {"normal", "lognormal"}, default="normal"
        With ``"lognormal"`` the coefficients and the scale describe the log of the value, and
        predictions are still values. A lowest edge of 0 or less is an open end.
    variance_features : list of column names or "all", optional
        Columns on which the log of the standard deviation depends linearly.
    alpha : float, default=0.0
        Ridge penalty: ``alpha / 2`` times the sum of the squared effects. An effect is that of
        one standard deviation of a number, or of one category, in units of the scale.
    cov_type : {"auto", "classical", "robust"}, default="auto"
        ``"classical"`` is the inverse of the observed information, and reads weights as counts of
        identical rows. ``"robust"`` is the sandwich. ``"auto"`` is classical without weights, and
        reads weights as a survey's, as R's ``svysurvreg`` does. With clusters, strata or
        replicates the errors follow the design, whatever this says.
    band_column : str, default="band"
        The column of `X` that holds the band codes, or labels such as "$20,000-$29,999".
    bounds : pair of str, optional
        Two columns of `X` with each row's own lower and upper bound. NaN or infinity opens an
        end, and equal bounds make a row exact.
    max_iter : int, default=100
        The most steps of Newton's method.

    Attributes
    ----------
    coef_ : ndarray
        Coefficients in the features' own units, in the order of `coef_names_`. Text is coded
        against its first category, and a column that earlier ones determine gets 0.
    coef_names_ : list of str
    intercept_ : float
    scale_ : float
        The noise's standard deviation; with `variance_features`, at their means.
    params_, bse_ : Series
        All the parameters by name, ``log(scale)`` included, and their standard errors.
    covariance_ : DataFrame
        The covariance of `params_`.
    freedom_ : float
        The degrees of freedom of tests and confidence intervals: a survey design's, and
        otherwise infinite.
    log_likelihood_ : float
        On the scale of the values, without the penalty.
    n_iter_ : int
    converged_ : bool
    notes_ : list of str
        The warnings of the fit.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x = rng.normal(size=5000)
    >>> bands = Bands([-np.inf, 1, 4, 7, np.inf])
    >>> X = pd.DataFrame({"x": x, "band": bands.assign(4 + 3 * x + rng.normal(size=5000))})
    >>> model = IntervalRegressor(bands).fit(X)
    >>> model.params_[["intercept", "x"]].round(1).tolist(), round(model.scale_, 1)
    ([4.0, 3.0], 1.0)
    """

    def __init__(
        self,
        bands: Bands | None = None,
        distribution: str = "normal",
        *,
        variance_features: Any = None,
        alpha: float = 0.0,
        cov_type: str = "auto",
        band_column: str = "band",
        bounds: tuple[Any, Any] | None = None,
        max_iter: int = 100,
    ) -> None:
        self.bands = bands
        self.distribution = distribution
        self.variance_features = variance_features
        self.alpha = alpha
        self.cov_type = cov_type
        self.band_column = band_column
        self.bounds = bounds
        self.max_iter = max_iter

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        clusters: Any = None,
        strata: Any = None,
        replicates: Any = None,
        replicate_type: str | None = None,
        rho: float | None = None,
    ) -> Self:
        """Maximise the likelihood.

        Parameters
        ----------
        X : DataFrame
            Features, and band codes or bounds.
        y : array-like, optional
            Exact values, with NaN where only the band is known.
        sample_weight : array-like, optional
            Each row's weight in the log-likelihood.
        clusters, strata : array-like, optional
            Each row's primary sampling unit and stratum. They change only the errors.
        replicates : array-like of shape (rows, replicates), optional
            Replicate weights, in place of clusters and strata.
        replicate_type, rho : optional
            How they were made, as in `regress`.
        """
        check_choice(self.distribution, "distribution", ("normal", "lognormal"))
        check_choice(self.cov_type, "cov_type", ("auto", "classical", "robust"))
        check_integer(self.max_iter, "max_iter")
        if not isinstance(self.alpha, Real) or not 0 <= float(self.alpha) < np.inf:
            raise ValueError(f"alpha must be a number of at least 0; got {self.alpha!r}.")
        rows = read_rows(X, self.bands, self.band_column, self.bounds)
        values = rows.exact_values(y)
        weights = check_weights(sample_weight, len(values))
        described = (clusters, strata, replicates, replicate_type, rho)
        surveyed = self.cov_type == "auto" and sample_weight is not None
        with collected_notices(pass_on=True) as notices:
            survey = None
            if surveyed or any(part is not None for part in described):
                survey = make_design(len(values), weights, *described)
            self._fit(rows, values, weights, survey)
        self.notes_: list[str] = list(notices)
        record_features(self, X)
        return self

    def _fit(
        self, rows: BoundedRows, values: Floats, weights: Floats, survey: Design | Replicates | None
    ) -> None:
        features = rows.features.copy()  # Each column in one piece is quicker to read.
        encoder = FeatureEncoder(drop_first=True, max_categories=500).fit(features)
        exact = ~np.isnan(values)
        lower, upper = (np.where(exact, values, edge) for edge in (rows.lower, rows.upper))
        if self.distribution == "lognormal":
            lower, upper = log_bounds(lower, upper)
        used = (weights > 0) & (np.isfinite(lower) | np.isfinite(upper))
        if not used.all():
            features, lower, upper = features[used], lower[used], upper[used]
            weights, exact = weights[used], exact[used]
        identification.check_scale_identified(lower, upper)
        varying = variance_columns(self.variance_features, features.columns)

        self._encoder: FeatureEncoder = encoder
        self._labelled = rows.bands
        self.coef_names_: list[str] = list(encoder.get_feature_names_out())
        for name, count in encoder.dropped_.items():
            notify(
                f"The {count:,} rarest categories of {name!r} get no coefficient, and count as its "
                "first. Merge categories, or use BandRecovery, which takes any number."
            )
        self._counts = (len(lower), int(exact.sum()), int(np.isinf(upper - lower).sum()))
        self.freedom_ = survey.degrees(used) if survey else np.inf
        self._design_facts = survey.facts if survey else ()
        self._estimate(
            encoder.with_intercept(features), lower, upper, weights, varying, survey, used
        )
        if self.distribution == "lognormal":
            self.log_likelihood_ -= float(weights[exact] @ lower[exact])
        if not self.freedom_:
            notify(NO_FREEDOM)
            self.covariance_[:], self.bse_[:] = np.nan, np.nan

    def _estimate(
        self,
        design: Floats,
        lower: Floats,
        upper: Floats,
        weights: Floats,
        varying: list[Any],
        survey: Design | Replicates | None,
        used: Any,
    ) -> None:
        # Values and weights are put on a standard scale, so that one tolerance suits all data.
        heft, n = weights.mean(), len(weights)
        weights = weights / heft
        ends = np.concatenate([lower[np.isfinite(lower)], upper[np.isfinite(upper)]])
        centre, unit = float(ends.mean()), float(ends.std()) or 1.0
        lower, upper = (lower - centre) / unit, (upper - centre) / unit
        gram = design.T @ (design if np.ptp(weights) == 0 else design * weights[:, None])
        ridge = np.r_[0.0, np.full(len(gram) - 1, self.alpha / heft)]
        kept = identification.independent_columns(gram + np.diag(ridge))
        names = np.array(["intercept", *self.coef_names_])
        if not kept.all():
            notify(
                f"Collinear: {identification.listing(names[~kept].tolist())} can be worked out "
                "from the columns before, and got a coefficient of 0. Drop them, or set alpha."
            )
        chosen = np.flatnonzero([True, *(source in varying for source in self._encoder.sources_)])
        self._varying = chosen[identification.independent_columns(gram[np.ix_(chosen, chosen)])][1:]
        self._spread_mean = gram[0, self._varying] / n
        spread = design[:, self._varying] - self._spread_mean
        if not kept.all():
            design, gram, ridge = design[:, kept], gram[np.ix_(kept, kept)], ridge[kept]
        gram, p = gram + np.diag(ridge), len(gram)

        rough = rough_values(lower, upper, 0.5)
        pull = (weights * rough) @ design
        beta = np.linalg.solve(gram, pull)
        sigma = np.sqrt(max((weights @ rough**2 - beta @ pull) / n, 0.05**2))
        problem = CensoredNormal(lower, upper, design, None, weights if np.ptp(weights) else None)
        # Rounding error grows with the rows, so the tolerance does too. The cap keeps Newton's
        # method going until the likelihood of even one separated row has levelled off.
        tol = min(max(1e-15 * n, 1e-13), 1e-10)
        # The last step goes unchecked if it could move an error by far less than chance does.
        settled = min(1e-8 * n, 1e-3)
        options: dict[str, Any] = {"tol": tol, "max_iter": self.max_iter, "settled": settled}
        ridge = np.r_[ridge, 0.0]
        solution = problem.maximise(np.r_[beta, 1.0] / sigma, ridge, **options)
        if spread.size:
            problem.spread, zeros = spread, np.zeros(spread.shape[1])
            ridge = np.r_[ridge, zeros]
            solution = problem.maximise(np.r_[solution.theta, zeros], ridge, **options)
        self.n_iter_, self.converged_ = max(solution.n_iter, 1), solution.converged
        perfect = solution.theta[p] > 1e7 or (
            not self._counts[1] and solution.log_likelihood > -1e-6
        )
        trouble = identification.separation_message(
            solution.information[:p, :p], gram, names[kept].tolist(), perfect
        )
        if trouble or not solution.converged:
            self.converged_ = False
            notify(
                trouble
                or f"The fit did not converge in {solution.n_iter} steps. Raise max_iter, or "
                "simplify the model; the scale may be unidentified for some rows."
            )
        natural, jacobian = problem.natural(solution.theta)
        root = covariance_root(solution.information)
        if isinstance(survey, Replicates):

            def refit(others: Floats) -> Floats:
                again = replace(problem, weights=others / heft)
                return again.natural(again.maximise(solution.theta, ridge, **options).theta)[0]

            covariance = survey.covariance(lambda others: refit(others) - natural, used)
        elif survey or self.cov_type == "robust":
            scores = problem.scores(solution.theta) * weights[:, None]
            influence = scores @ (root @ root.T @ jacobian.T)
            covariance = survey.covariance(influence, used) if survey else influence.T @ influence
        else:
            covariance = jacobian @ root @ root.T @ jacobian.T / heft
        shift = np.log(unit) * weights[lower == upper].sum()
        self.log_likelihood_ = float(heft * (solution.log_likelihood - shift))
        self._report(natural, covariance, kept, centre, unit)

    def _report(
        self, natural: Floats, inner: Floats, kept: Any, centre: float, unit: float
    ) -> None:
        # From the standard scale to the values' units, and then to the features' own.
        p, width, q = int(kept.sum()), len(kept), len(self._varying)
        units = np.diag(np.r_[np.full(width, unit), np.ones(1 + q)])[:, [*kept, *[True] * (1 + q)]]
        self._beta, delta = (units @ natural)[:width], natural[p + 1 :]
        self._beta[0] += centre
        self.scale_, self._delta = float(unit * np.exp(natural[p])), delta
        covariance = units @ inner @ units.T
        values, vectors = np.linalg.eigh(inner)
        # After separation the errors are boundless, and say nothing about a row.
        self._root = units @ vectors * np.sqrt(np.maximum(values, 0)) * self.converged_

        offset, size = np.r_[0.0, self._encoder.offset_], np.r_[1.0, self._encoder.scale_]
        raw = np.diag(1 / np.r_[size, 1.0, size[self._varying]])
        raw[0, :width] -= offset / size
        raw[width, width + 1 :] = -(offset / size)[self._varying] - self._spread_mean
        names = ["intercept", *self.coef_names_, "log(scale)"]
        names += [f"log(scale): {names[j]}" for j in self._varying]
        self.params_ = pd.Series(raw @ np.r_[self._beta, np.log(self.scale_), delta], index=names)
        self.covariance_: pd.DataFrame = pd.DataFrame(
            raw @ covariance @ raw.T, index=names, columns=names
        )
        self.bse_: pd.Series = pd.Series(np.sqrt(np.abs(np.diag(self.covariance_))), index=names)
        self.bse_.iloc[np.flatnonzero(~kept)] = np.nan
        self.intercept_ = float(self.params_.iloc[0])
        self.coef_ = self.params_.to_numpy()[1:width].copy()

    def _rows(self, X: Any) -> tuple[BoundedRows, Floats, Floats, Floats, Floats]:
        """Return the rows, the design, and each row's scale and bounds in the model's units."""
        check_is_fitted(self, "params_")
        # New rows may lack some of the labels that the bands were read from.
        bands = self._labelled if self.bands is self.bounds is None else self.bands
        rows = read_rows(X, bands, self.band_column, self.bounds)
        design, lower, upper = self._encoder.with_intercept(rows.features), rows.lower, rows.upper
        if self.distribution == "lognormal":
            lower, upper = log_bounds(lower, upper)
        log_ratio = (design[:, self._varying] - self._spread_mean) @ self._delta
        return rows, design, self.scale_ * np.exp(np.clip(log_ratio, -30, 30)), lower, upper

    def _values(self, latent: Floats, rows: BoundedRows) -> Floats:
        values = np.exp(np.minimum(latent, 700)) if self.distribution == "lognormal" else latent
        return rows.keep_inside(values)

    def predict(self, X: Any) -> Floats:
        """Return each row's mean, given its features and its band."""
        rows, design, scale, lower, upper = self._rows(X)
        mean = design @ self._beta
        a, b = (lower - mean) / scale, (upper - mean) / scale
        if self.distribution == "normal":
            return self._values(mean + scale * truncated.mean(a, b), rows)
        tilt = truncated.log_mass(a - scale, b - scale) - truncated.log_mass(a, b)
        return self._values(mean + scale**2 / 2 + tilt, rows)

    def predict_interval(self, X: Any, level: float = 0.95) -> Floats:
        """Return each row's central interval for a new value, inside its band, as shape (n, 2).

        It allows for the noise and, if the fit converged, for the coefficients' uncertainty.
        """
        tail = (1 - check_fraction(level, "level")) / 2
        rows, design, scale, lower, upper = self._rows(X)
        doubt = ((design @ self._root[: design.shape[1]]) ** 2).sum(axis=1)
        mean, scale = design @ self._beta, np.sqrt(scale**2 + doubt)
        levels = np.array([[tail], [1 - tail]])
        return self._values(truncated.scaled_quantile(levels, mean, scale, lower, upper).T, rows)

    def sample(self, X: Any, n_draws: int = 1, *, random_state: Any = None) -> Floats:
        """Draw values inside each row's band, as shape (n, n_draws), for multiple imputation.

        If the fit converged, each column first draws the parameters from their estimated spread.
        """
        rows, design, scale, lower, upper = self._rows(X)
        rng, width = np.random.default_rng(random_state), design.shape[1]
        spread = design[:, self._varying] - self._spread_mean
        draws = np.empty((len(design), check_integer(n_draws, "n_draws")))
        for column in draws.T:
            error = self._root @ rng.normal(size=self._root.shape[1])
            mean = design @ (self._beta + error[:width])
            drawn = scale * np.exp(np.clip(error[width] + spread @ error[width + 1 :], -30, 30))
            column[:] = truncated.scaled_quantile(rng.random(len(mean)), mean, drawn, lower, upper)
        return self._values(draws, rows)

    def summary_frame(self, level: float = 0.95) -> pd.DataFrame:
        """Return each parameter's ``coef``, ``se``, ``z``, ``p``, ``lower`` and ``upper``."""
        check_is_fitted(self, "params_")
        margin = (
            stdtrit(self.freedom_, (1 + check_fraction(level, "level")) / 2) * self.bse_.to_numpy()
        )
        table = pd.DataFrame({"coef": self.params_, "se": self.bse_})
        table["z"] = table["coef"] / table["se"]
        table["p"] = 2 * stdtr(self.freedom_, -table["z"].abs())
        return table.assign(lower=table["coef"] - margin, upper=table["coef"] + margin)

    def summary(self, level: float = 0.95) -> Any:
        """Return a statsmodels ``Summary`` of the fit, with confidence intervals at `level`."""
        from statsmodels.iolib.summary2 import Summary

        table, tail = self.summary_frame(level), (1 - level) / 2
        n, exact, open_ended = self._counts
        kind = "robust" if self.cov_type == "robust" else "classical"
        facts = {
            "Distribution": self.distribution,
            "No. Observations": str(n),
            "Exact rows": str(exact),
            "Between two edges": str(n - exact - open_ended),
            "Open-ended": str(open_ended),
            "Log-Likelihood": f"{self.log_likelihood_:.2f}",
            "AIC": f"{2 * (np.count_nonzero(self.params_) - self.log_likelihood_):.2f}",
            "Scale": f"{self.scale_:.5g}",
            "Covariance Type": "design" if self._design_facts else kind,
            "Converged": str(self.converged_),
            **dict(self._design_facts),
        }
        remarks = [f"Ridge penalty: alpha = {self.alpha:g}."] if self.alpha else []
        if self._design_facts:
            remarks.append(f"Tests use Student's t with {self.freedom_} degrees of freedom.")
        headings = ["coef", "std err", "z", "P>|z|", f"[{tail:.3g}", f"{1 - tail:.3g}]"]
        summary = Summary()
        summary.add_title("Interval Regression Results")
        summary.add_dict({f"{name}:": value for name, value in facts.items()})
        summary.add_df(table.set_axis(headings, axis=1).map("{:.5g}".format))
        for text in remarks + self.notes_:
            summary.add_text(text)
        return summary
