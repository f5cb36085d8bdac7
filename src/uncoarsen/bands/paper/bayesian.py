"""The bands paper's four models as Bayesian regressions."""

from typing import Any, Self

import numpy as np
from scipy import special
from sklearn.utils.validation import check_is_fitted

from uncoarsen.bands.edges import Bands
from uncoarsen.bands.paper import posterior
from uncoarsen.bands.paper.latent import BaseLatentRegressor
from uncoarsen.core.arrays import Floats
from uncoarsen.core.checks import check_choice, check_fraction, check_integer


class BayesianLatentDensityRegressor(BaseLatentRegressor):
    """The models of `LatentDensityRegressor`, with the paper's priors and with intervals.

    Each coefficient has the prior Normal(0, 10²), and the noise σ the prior HalfNormal(1).
    As in the paper, an interval is the posterior mean ± a normal quantile times the posterior
    standard deviation, and may reach outside the row's band.

    Parameters
    ----------
    bands : Bands
        The bands.
    model : {1, 2, 3, 4}, default=2
        The regression's columns; see `LatentDensityRegressor`, whose fallbacks apply too.
    reading : {"as_written", "band_aware", "sampled"}, default="as_written"
        Where the densities are taken; see `LatentDensityRegressor`.
    method : {"nuts", "exact"}, default="nuts"
        Sample the PyMC model, whose first fit in a process compiles it; or integrate the same
        posterior by quadrature, which needs no PyMC.
    scale : bool, default=True
        Standardise the values and the features, and give the densities a common peak, so that
        the priors suit any units. False applies the priors to the numbers as they come.
    draws, tune, chains : int, default=500, 500, 4
        Draws kept from each chain, warm-up draws before them, and chains.
    band_column : str, default="band"
        The column of X that holds the band codes.
    random_state : int, optional
        The seed of the draws and of the ``"sampled"`` reading.

    Attributes
    ----------
    coef_ : ndarray
        The posterior mean of the coefficients of `design_names_`, for the scaled values.
    scale_ : float
        The posterior mean of σ, in the units of y.
    diagnostics_ : dict
        The sampler's worst ``r_hat``, least ``ess_bulk`` and ``divergences``; empty if exact.
    inference_data_ : arviz.InferenceData
        Posterior draws; see `to_inference_data`.
    band_means_, band_sds_, band_counts_, design_names_
        As in `LatentDensityRegressor`.

    Warns
    -----
    UncoarsenWarning
        If R-hat exceeds 1.05, the effective sample size is below 400, or a draw diverges.

    Examples
    --------
    >>> x = np.linspace(0, 9, 200)
    >>> y = x + np.sin(40 * x)
    >>> bands = Bands([-2, 3, 6, 11])
    >>> X = {"x": x, "band": bands.assign(y)}
    >>> model = BayesianLatentDensityRegressor(bands, model=3, method="exact").fit(X, y)
    >>> new = {"x": [4.5], "band": [1]}
    >>> bool(np.ptp(model.predict_interval(new)) > 5 * np.ptp(model.mean_interval(new)))
    True
    """

    def __init__(
        self,
        bands: Bands,
        model: int = 2,
        reading: str = "as_written",
        method: str = "nuts",
        *,
        scale: bool = True,
        draws: int = 500,
        tune: int = 500,
        chains: int = 4,
        band_column: Any = "band",
        random_state: Any = None,
    ) -> None:
        self.bands = bands
        self.model = model
        self.reading = reading
        self.method = method
        self.scale = scale
        self.draws = draws
        self.tune = tune
        self.chains = chains
        self.band_column = band_column
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Find the posterior, given the exact rows. `y` is NaN where only the band is known."""
        check_choice(self.method, "method", ("nuts", "exact"))
        draws = check_integer(self.draws, "draws", minimum=4)
        tune = check_integer(self.tune, "tune")
        chains = check_integer(self.chains, "chains", minimum=2)
        encoder, design, seed = self._learn_design(X, y, "standard")
        data = posterior.rotate(design.training, design.target)
        if self.method == "exact":
            trace, diagnostics, moments = None, {}, posterior.exact_moments(data)
        else:
            from uncoarsen.bands.paper import nuts

            trace = nuts.sample_nuts(data, draws=draws, tune=tune, chains=chains, seed=seed)
            diagnostics = nuts.diagnose(trace)
            found = trace.posterior
            moments = posterior.moments_of_draws(found["theta"].values, found["sigma"].values)
        self._keep_design(X, encoder, design)
        self._data, self._moments, self._trace, self._seed = data, moments, trace, seed
        self.coef_ = data.v @ moments.mean
        self.scale_ = design.unit * moments.sigma
        self.diagnostics_ = diagnostics
        return self

    def predict(self, X: Any) -> Floats:
        """Return each row's posterior mean."""
        matrix, codes = self._rows(X)
        return self._design.estimates(matrix @ self.coef_, codes)

    def _interval(self, X: Any, level: float, *, new_value: bool) -> Floats:
        quantile = special.ndtri(0.5 + check_fraction(level, "level") / 2)
        matrix, codes = self._rows(X)
        variance = posterior.variance_of_means(self._data, self._moments, matrix)
        variance += self._moments.sigma_squared * new_value
        half = quantile * self._design.unit * np.sqrt(np.maximum(variance, 0))
        centre = self._design.estimates(matrix @ self.coef_, codes)
        return np.column_stack([centre - half, centre + half])

    def predict_interval(self, X: Any, level: float = 0.95) -> Floats:
        """Return an interval for each row's own value, with shape (n, 2)."""
        return self._interval(X, level, new_value=True)

    def mean_interval(self, X: Any, level: float = 0.95) -> Floats:
        """Return an interval for the mean value of all rows like this one, with shape (n, 2).

        It leaves out the noise, so it is not meant to hold the row's own value.
        """
        return self._interval(X, level, new_value=False)

    def to_inference_data(self, *, predictive: bool = False) -> Any:
        """Return posterior draws as ArviZ `InferenceData`. The exact method's are independent.

        The posterior holds ``beta`` and ``sigma``, for the scaled values, and ``theta``: the
        rotated coefficients that the data inform. Judge convergence by ``theta`` and ``sigma``.

        Parameters
        ----------
        predictive : bool, default=False
            Add the exact values and their posterior predictive draws, in the units of y.
        """
        check_is_fitted(self)
        from uncoarsen.bands.paper import nuts

        rng = np.random.default_rng(self._seed)
        if self._trace is None:
            shape = (self.chains, self.draws)
            trace = nuts.inference_data(*posterior.exact_draws(self._data, shape, rng))
        else:
            trace = self._trace.copy()
        beta = self._data.coefficients(trace.posterior["theta"].values, rng)
        trace.posterior["beta"] = (("chain", "draw", "column"), beta)
        trace.posterior.coords["column"] = self.design_names_
        if predictive:
            design = self._design
            scaled = rng.normal(
                beta @ design.training.T, trace.posterior["sigma"].values[..., None]
            )
            nuts.add_predictive(trace, design.offset + design.unit * scaled, design.values)
        return trace

    @property
    def inference_data_(self) -> Any:
        """Posterior draws, as `to_inference_data` returns them."""
        return self.to_inference_data()
