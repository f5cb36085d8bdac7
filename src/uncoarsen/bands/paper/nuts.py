"""The bands paper's Bayesian regression in PyMC. Importing this module is slow."""

import warnings
from functools import cache
from typing import Any

import numpy as np

from uncoarsen.bands.paper.posterior import PRIOR_SD, Rotated
from uncoarsen.core.arrays import Floats
from uncoarsen.core.notices import notify

with warnings.catch_warnings():
    # ArviZ announces its next major version on import.
    warnings.simplefilter("ignore", FutureWarning)
    import arviz as az
    import nutpie
    import pymc as pm
    import pytensor

MAX_R_HAT, MIN_ESS = 1.05, 400


def rotated_model(size: int) -> pm.Model:
    """Return the model on `size` rotated axes, with room for any data."""
    # Fixed shapes and no checks of σ's sign halve the graph that must be compiled.
    with pm.Model(check_bounds=False) as model:
        s, z = (pm.Data(name, np.ones(size), shape=(size,)) for name in "sz")
        rss, n = pm.Data("rss", 1.0), pm.Data("n", 1.0)
        theta = pm.Normal("theta", 0, PRIOR_SD, shape=size)
        sigma = pm.HalfNormal("sigma", 1)
        squares = rss + pm.math.sum((z - s * theta) ** 2)
        log_likelihood = -n * pm.math.log(sigma) - squares / (2 * sigma**2)
        pm.Potential("likelihood", log_likelihood)
    return model


@cache
def _compiled(size: int) -> Any:
    # nutpie compiles with Numba, so PyTensor's own C compilation would only cost time.
    with pytensor.config.change_flags(cxx=""):
        return nutpie.compile_pymc_model(rotated_model(size))


def sample_nuts(data: Rotated, *, draws: int, tune: int, chains: int, seed: int) -> Any:
    """Return ArviZ `InferenceData` with draws of ``theta`` and ``sigma``."""
    rank = len(data.s)
    # Padding lets models of different sizes share one compilation. A padded θ meets no data.
    size = 16
    while size < rank:
        size *= 4
    compiled = _compiled(size).with_data(
        s=np.pad(data.s, (0, size - rank)),
        z=np.pad(data.z, (0, size - rank)),
        rss=np.array(data.rss),
        n=np.array(float(data.n)),
    )
    trace = nutpie.sample(
        compiled,
        draws=draws,
        tune=tune,
        chains=chains,
        cores=1,
        seed=seed,
        save_warmup=False,
        progress_bar=False,
    )
    draws_of = trace.posterior
    result = inference_data(draws_of["theta"].values[..., :rank], draws_of["sigma"].values)
    result.add_groups(sample_stats=trace.sample_stats)
    return result


def inference_data(theta: Floats, sigma: Floats) -> Any:
    """Wrap draws, whose first two axes are chain and draw, for ArviZ."""
    return az.from_dict(posterior={"theta": theta, "sigma": sigma}, dims={"theta": ["direction"]})


def add_predictive(trace: Any, replicas: Floats, observed: Floats) -> None:
    """Add the exact values and their posterior predictive draws to `trace`."""
    trace.extend(
        az.from_dict(
            posterior_predictive={"y": replicas}, observed_data={"y": observed}, dims={"y": ["row"]}
        )
    )


def diagnose(trace: Any) -> dict[str, float]:
    """Return the worst R-hat, the least bulk ESS and the divergences, and warn if one is bad."""
    names = ["theta", "sigma"]
    with np.errstate(all="ignore"):
        r_hat = float(az.rhat(trace, var_names=names).to_dataarray().max(skipna=False))
        ess = float(az.ess(trace, var_names=names).to_dataarray().min(skipna=False))
    divergences = int(trace.sample_stats["diverging"].sum())
    checks = {
        f"R-hat is {r_hat:.3f}, above {MAX_R_HAT}": r_hat <= MAX_R_HAT,
        f"the effective sample size is {ess:.0f}, below {MIN_ESS}": ess >= MIN_ESS,
        f"{divergences} draws diverged": divergences == 0,
    }
    if problems := [problem for problem, passed in checks.items() if not passed]:
        notify(
            f"The sampler may not have converged: {'; '.join(problems)}. "
            'Raise draws and tune, or use method="exact".'
        )
    return {"r_hat": r_hat, "ess_bulk": ess, "divergences": divergences}
