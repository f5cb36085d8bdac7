# ---
# jupyter:
#   jupytext:
#     formats: py:percent,ipynb
#     notebook_metadata_filter: -jupytext.text_representation.jupytext_version
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 4. How sure is the estimate?
#
# **Question.** The bands paper's 95% intervals hold anywhere from 8% to 98% of the true values.
# How can they all be 95% intervals?

# %% tags=["parameters"]
seed: int = 2026  # Seed of every random draw
repeats: int = 30  # Fresh draws of the data for each setting
shares: list = [0.05, 0.2, 0.5, 0.8]  # Shares of exact rows
scheduler: str = ""  # Address of a Dask scheduler; empty for this machine

# %% tags=["setup"]
import inspect

import numpy as np
import pandas as pd

from uncoarsen.core.notices import collected_notices
from uncoarsen.figures import band_pictures as pictures
from uncoarsen.figures import band_results as plots
from uncoarsen.figures import band_tables as tables
from uncoarsen.figures.theme import BLUE, INK, LIGHT, new_figure
from uncoarsen.publishing.chapter import Chapter
from uncoarsen.studies.bands_paper import comparisons, toy, toy_intervals
from uncoarsen.studies.bands_paper.claims import toy as claims
from uncoarsen.studies.bands_paper.claims.judging import self_check
from uncoarsen.studies.bands_paper.scores import read_shares

chapter = Chapter(
    "04_bayesian_intervals", seed=seed, repeats=repeats, shares=shares, scheduler=scheduler
)
shares = read_shares(shares)

# %% [markdown] tags=["goals"]
# **You will learn to**
#
# - write a Bayesian regression in PyMC, and check its sampler with ArviZ;
# - test a model by simulating data from it;
# - tell an interval for a mean from an interval for a new value.
#
# **Before you start:** [chapter 3](03_toy_example.ipynb), and priors and posteriors as in the
# [primer](../book/primer.md). Two sections use matrix algebra, and can be skimmed.
# **Time:** about an hour.

# %% [markdown]
# ## The model (§2.4.2)
#
# Least squares gives one set of coefficients. A Bayesian regression gives a whole distribution of
# plausible ones, the *posterior*. It starts from *priors*, which say what is plausible before we
# see data. With $D$ the design matrix of any of the four models, the paper uses
#
# $$
# y \sim N(D\beta, \sigma^2), \qquad \beta_j \sim N(0, 10^2), \qquad \sigma \sim \text{HalfNormal}(1).
# $$
#
# A half-normal is a normal folded at zero, so that $\sigma$ is positive. In PyMC, a library for
# Bayesian models, the code reads like the formula. Here is model 3 on a toy example of 1,000 rows,
# 200 of them exact.

# %%
import pymc as pm

data, exact = toy.toy_split(seed, rows=1000, share=0.2)
y = data.observed(exact)
columns = np.column_stack([np.ones(1000), data.X["x"], np.eye(4)[data.codes]])
D = columns[exact]

with pm.Model() as as_printed:
    beta = pm.Normal("beta", mu=0, sigma=10, shape=D.shape[1])
    sigma = pm.HalfNormal("sigma", sigma=1)
    pm.Normal("y", mu=pm.math.dot(D, beta), sigma=sigma, observed=y[exact])

# %% [markdown]
# ## Making it quick to sample
#
# PyMC explores a posterior with NUTS ([Hoffman and Gelman](../book/references.md#hoffman2014)), a
# sampler that glides across it and records where it has been. Calling `pm.sample()` on this model
# would work, but slowly.
#
# The reason is that the four indicators add up to the intercept. Add 1 to the intercept and take 1
# from each indicator's coefficient, and the fit is unchanged. So the posterior is a long, thin
# cigar that lies askew to the axes, and the sampler must take tiny steps to stay inside it.
#
# The cure is to rotate the axes until they line up with the cigar. The *singular value
# decomposition* finds the rotation, by writing $D$ as a product $U S V^\top$. The columns of $V$ are
# the new axes. $S$ is diagonal, and its entry $s_j$ says how strongly the data pin down axis $j$.

# %%
U, s, Vt = np.linalg.svd(D, full_matrices=False)
print(s.round(2))

# %% [markdown]
# The zero belongs to the cigar's long axis. The data say nothing about it and it changes no estimate,
# so we leave it out.
#
# Call the rotated coefficients $\theta = V^\top \beta$. The prior looks the same from every direction,
# so $\theta$ has the same prior as $\beta$. Rotate the values too, as $z = U^\top y$. The sum of squared
# errors becomes
#
# $$
# \lVert y - D\beta \rVert^2 = \text{RSS} + \sum_{j:\, s_j > 0} (z_j - s_j \theta_j)^2,
# $$
#
# where RSS is the residual sum of squares of least squares. The model is unchanged, but each
# $\theta_j$ now has a term of its own. (Part II uses $s$, $z$ and $\theta$ for other things.)
#
# Here is the model that the library samples. `pm.Potential` adds the log-likelihood, written out by
# hand. `pm.Data` marks slots for the data, so that PyMC need compile the model only once.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
from uncoarsen.bands.paper.nuts import rotated_model

chapter.say(f"```python\n{inspect.getsource(rotated_model)}```")

# %% [markdown]
# Now we fit it. We pass `scale=False` to apply the priors to the raw numbers, as the paper appears
# to. By default the library standardises first, so that the priors suit data in any units.

# %%
from uncoarsen import BayesianLatentDensityRegressor

settings = {"model": 3, "scale": False, "random_state": seed}
sampled = BayesianLatentDensityRegressor(data.bands, **settings)
with collected_notices():  # `fit` warns of a poor run. We shall check for ourselves.
    trace = sampled.fit(data.X, y).to_inference_data(predictive=True)

# %% [markdown]
# ## Can we trust the sampler?
#
# The sampler ran four times, independently. Each run is a *chain*. The ArviZ library gives three
# checks, the first two in the form of [Vehtari and others](../book/references.md#vehtari2021).
#
# - **R-hat** compares the chains. It is near 1 when they agree, and we want it below 1.05.
# - The **effective sample size** (ESS) is how many independent draws ours are worth. We want at
#   least 400.
# - A **divergence** is a step at which the sampler lost its way. We want none.

# %%
import arviz as az

names = ["theta", "sigma"]
print(f"Worst R-hat: {az.rhat(trace, var_names=names).to_dataarray().max():.3f}")
print(f"Smallest ESS: {az.ess(trace, var_names=names).to_dataarray().min():,.0f}")
print(f"Divergences: {trace.sample_stats['diverging'].sum():d}")

figure, axes = new_figure(1, 2, height=2.5, width_ratios=[1, 2])
_ = az.plot_trace(trace, var_names=["sigma"], compact=False, axes=axes[None, :])

# %% jupyter={"source_hidden": true} tags=["hide-input"]
axes[0].set(title="Where each chain went", xlabel=r"Noise $\sigma$", ylabel="Density")
axes[1].set(title="Its path", xlabel="Draw", ylabel=r"Noise $\sigma$")
chapter.figure(
    figure,
    "trace",
    caption="Four chains' draws of σ. Healthy chains give similar curves on the left, and overlap "
    "without drifting on the right.",
    alt="Four density curves of sigma, beside four jagged traces of its draws.",
)
chapter.choice(
    "2.4.2",
    "The sampler and its settings are not stated.",
    "We use NUTS with four chains of 500 draws, on rotated coefficients. Repeats use quadrature, "
    "which the sampler is checked against.",
)

# %% [markdown]
# ## The same answer without a sampler
#
# This model allows a stronger check, because we can nearly solve it on paper.
#
# **If we knew $\sigma$,** each axis would be a textbook problem: a normal prior for $\theta_j$, and
# one measurement $z_j \sim N(s_j\theta_j, \sigma^2)$. Before it is seen, that measurement has the
# variance $t_j = \sigma^2 + 100\,s_j^2$. Once it is seen, $\theta_j$ is normal, with
#
# $$
# \text{mean } \frac{100\,s_j z_j}{t_j} \quad\text{and variance}\quad \frac{100\,\sigma^2}{t_j}.
# $$
#
# **We do not know $\sigma$,** but it is only one number. So we try a fine grid of values, and weigh
# each by its prior times the probability of the data. That probability has a factor $N(z_j; 0, t_j)$
# for each of the $r$ axes that we kept, and a factor $\sigma^{-(n - r)} e^{-\text{RSS}/2\sigma^2}$ for the
# residuals of the $n$ rows. Averaging over a grid like this is called *quadrature*.

# %%
from scipy.special import softmax
from scipy.stats import halfnorm, norm

U, s, Vt = U[:, s > 1e-9], s[s > 1e-9], Vt[s > 1e-9]  # Leave out the long axis.
z = U.T @ y[exact]
rss = np.sum((y[exact] - U @ z) ** 2)

grid = np.linspace(0.3, 2, 1000)  # Values of sigma
t = grid[:, None] ** 2 + 100 * s**2  # One row for each value, one column for each axis
on_axes = norm.logpdf(z, 0, np.sqrt(t)).sum(axis=1)
residuals = -(len(D) - len(s)) * np.log(grid) - rss / (2 * grid**2)
weights = softmax(halfnorm.logpdf(grid) + on_axes + residuals)

rotated = columns[~exact] @ Vt.T  # The banded rows, on the new axes
means = rotated @ (100 * s * z / t).T  # Each row's estimate, for each sigma
centre = means @ weights

# %% [markdown]
# The library calls this `method="exact"`.

# %%
solved = BayesianLatentDensityRegressor(data.bands, method="exact", **settings).fit(data.X, y)
chapter.agree(centre, solved.predict(data.X[~exact]), "Our estimates and the library's", atol=1e-6)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
fits = toy_intervals.sampler_study(seed, shares)
fits = fits.merge(comparisons.printed_results(2)[["share", "model", "printed_seconds"]], how="left")
apart = (fits["width_nuts"] / fits["width_exact"] - 1).abs().max()
chapter.say(
    f"Over {len(fits)} fits, the sampler's intervals are within {apart:.1%} of quadrature's in "
    "width. From here on we use quadrature, which is quicker."
)
gap = "It is not stated whether the data are scaled before the priors apply."
chapter.choice("2.4.2", gap, "For Table 2 we do not scale. The library scales by default.")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
headings = {"share": "Exact", "model": "Model", "r_hat": "R-hat", "ess_bulk": "ESS"}
headings |= {"divergences": "Divergences", "width_nuts": "Width, NUTS"}
headings |= {"width_exact": "Width, quadrature", "printed_seconds": "Seconds, printed"}
view = tables.headed(fits, headings | {"seconds": "Seconds, ours"}, r_hat="{:.3f}".format)
chapter.table(
    fits,
    "table2_sampler",
    fold=True,
    view=view,
    caption="The sampler against quadrature on one draw of 1,000 rows. Our times leave out the one "
    "compilation, and come from another machine than the paper's.",
)

# %% [markdown]
# ## Can we trust the model?
#
# A sampler can be right about a model that is wrong. In a *posterior predictive check* we let the
# fitted model invent new values for the exact rows, and ask whether they look like the real ones.

# %%
invented = trace.posterior_predictive["y"].to_numpy().reshape(-1, exact.sum())

lower, upper = data.bands.bounds(data.codes[exact])
outside = ((invented < lower) | (invented > upper)).mean(axis=1)

figure, (left, _) = new_figure(1, 2, height=2.9)
shades = [LIGHT, INK, BLUE]
_ = az.plot_ppc(trace, num_pp_samples=40, mean=False, colors=shades, random_seed=seed, ax=left)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    pictures.outside_bands(figure, outside),
    "predictive_check",
    caption=f"Invented data (grey) against the real data (black). On average {outside.mean():.0%} "
    "of the invented values fall outside their own band, which no real value can.",
    alt="On the left, a black density curve among many grey ones. On the right, a grey histogram "
    "that lies well to the right of a black line at zero.",
)

# %% [markdown]
# The overall shape is an easy test. Staying inside the band is a harder one, and the model fails
# it. It treats the band as a hint, when it is a hard limit.
# [Chapter 11](11_recovering_values.ipynb) builds a model that respects it.
#
# ## Two kinds of interval (§2.5, §3.5)
#
# Take a banded row $i$, and write $D_i$ for its row of the design matrix. We can ask two questions
# about it.
#
# 1. **Where is the mean** of all rows like this one? That is $D_i\beta$. We are unsure only
#    because $\beta$ is unsure, and enough exact rows remove the doubt.
# 2. **Where is this row's own value?** That is $D_i\beta + \varepsilon$. The noise stays, however
#    many exact rows we have.
#
# The noise is uncorrelated with $\beta$, so the variances add. We do not know $\sigma^2$ either, so we
# average it over the posterior:
#
# $$
# \operatorname{Var}(\text{new value}) = \operatorname{Var}(D_i\beta) + \operatorname{E}[\sigma^2].
# $$
#
# Like the paper, we take a 95% interval to be the posterior mean ± 1.96 standard deviations. Only
# the second kind, a [predictive interval](../book/glossary.md#predictive-interval), is meant to
# hold 95% of the true values.
#
# The variance of $D_i\beta$ has two parts, by chapter 1's law of total variance: the doubt that
# remains for a given $\sigma$, and the spread of the estimates across the values of $\sigma$.

# %%
within = rotated**2 @ (100 * grid[:, None] ** 2 / t).T
of_the_mean = (within + (means - centre[:, None]) ** 2) @ weights
variances = {"the mean": of_the_mean, "a new value": of_the_mean + weights @ grid**2}

miss = np.abs(data.y[~exact] - centre)
for kind, variance in variances.items():
    print(f"Intervals for {kind} hold {np.mean(miss <= 1.96 * np.sqrt(variance)):.0%}")

ends = np.column_stack(norm.interval(0.95, centre, np.sqrt(variances["a new value"])))
theirs = solved.predict_interval(data.X[~exact])
chapter.agree(ends, theirs, "Our intervals and the library's", atol=1e-6)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    pictures.intervals(toy_intervals.interval_table(data, exact, seed)),
    "intervals",
    paper="Figure 5",
    caption="95% intervals for the mean (dark) and for a new value (pale). The dots are the banded "
    "rows' true values, and only the pale intervals are meant to hold them. Models 3 and 4 have "
    "one ribbon for each band.",
    alt="Four scatter plots, each with a thin dark ribbon inside a wide pale one. Most dots lie "
    "inside the pale ribbon and outside the dark one.",
)

# %% [markdown]
# ## Which kind did the paper print? (§3.5)
#
# The paper calls all its intervals predictive. We compute both kinds for every model, on fresh
# draws, and see which the printed coverage resembles.
#
# One trial is a fresh draw, a split, a fit and a count. The study repeats it.

# %%
draw, known = toy.toy_split(seed, rows=1000, share=shares[0], repeat=0)
low, high = solved.fit(draw.X, draw.observed(known)).predict_interval(draw.X[~known]).T
trial = np.mean((low <= draw.y[~known]) & (draw.y[~known] <= high)), np.mean(high - low)

results = toy_intervals.intervals_study(seed, repeats, shares, large_repeats=min(repeats, 10))

first = results.query("rows == 1000 and model == 'model 3' and kind == 'new value'").iloc[0]
chapter.agree(trial, first[["coverage", "width"]], "Our trial and the study's first")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
measures = ["coverage", "width", "ratio"]
summary = comparisons.beside_printed(results, 2, ["rows", "share", "kind"], [*measures, "score"])
chapter.figure(
    plots.coverage_panels(summary.query("rows == 1000 and reading in ['any', 'as_written']")),
    "coverage",
    caption="An interval for the mean covers *less* as the data grow. The curves show the models "
    f"as written at 1,000 rows: the median and 5th to 95th centile of {repeats} draws. The dotted "
    "line is 95%.",
    alt="Four line charts of coverage against the share of exact rows. Intervals for a new value "
    "stay near 95% and intervals for the mean fall. The printed crosses fall for models 1 and 2 "
    "and stay high for models 3 and 4.",
)
chapter.save(summary[["rows", "share", "kind", "model", "reading", "score"]], "interval_scores")

# %% [markdown]
# Follow the crosses. For models 1 and 2 the printed coverage falls as the data grow, which is the
# mark of an interval for the mean. For models 3 and 4 it stays near 95%, like that of an interval
# for a new value. So the paper's table appears to mix the two kinds.
#
# That does not explain everything. As the first table below shows, the printed intervals of models
# 1 and 2 are wider than our intervals for the mean.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
for kind, words in (("mean", "the mean"), ("new value", "a new value")):
    chapter.table(
        **tables.printed_beside_ours(summary[summary["kind"] == kind], measures),
        name=f"table2_{kind.replace(' ', '_')}",
        paper="Table 2",
        fold=True,
        caption=f"Our intervals for {words} beside the printed ones: the median of {repeats} "
        f"draws ({min(repeats, 10)} at 10,000 rows), with the 5th and 95th centile.",
    )
gap = "Table 2 appears to mix intervals for the mean with intervals for a new value."
chapter.choice("3.5", gap, "We show both kinds, and judge claims on intervals for a new value.")

# %% [markdown]
# ### The prior is not as vague as it looks
#
# A standard deviation of 10 sounds generous. But the densities were divided by $n_k$, so they are
# tiny, and they need coefficients far above 10 to have much effect. The prior all but rules
# those out. It quietly turns the densities down, and pulls model 2 towards model 1 and model 4
# towards model 3. Least squares, which has no prior, is not affected (exercise 2.1).

# %% jupyter={"source_hidden": true} tags=["hide-input"]
predictive, keys = claims.predictive_rows(results), ["model", "reading", "share"]
pull = predictive.groupby(keys)["distance"].median().reset_index()
cells, columns = pull["distance"].map("{:.2f}".format), pull["share"].map(tables.share_text)
chapter.table(
    pull,
    "prior_pull",
    view=tables.crossed(cells, tables.variant_names(pull), columns + " exact", "Model"),
    caption="The typical distance between the Bayesian and the least-squares estimates, where the "
    "noise has σ = 1.",
)

# %% [markdown]
# The prior bites only on the tiny columns. Models 1 and 3 have none, and the sampled reading
# escapes because its rows of $P$ sum to 1.
#
# With the densities turned down, they can do little to the intervals, for good or ill.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
headings = {"width_cut": "Cut in width", "score_cut": "Cut in interval score"}
headings |= {"coverage_rise": "Rise in coverage", "ratio_cut": "Cut in ratio"}
changes = claims.interval_changes(predictive).groupby(keys)[list(headings)].median().reset_index()
shows = dict.fromkeys(headings, tables.tenths)
chapter.table(
    changes,
    "interval_effects",
    fold=True,
    view=tables.headed(changes, {"model": "Model", "share": "Exact", **headings}, **shows),
    caption="What the densities do to the intervals for a new value: model 2 against model 1, and "
    "model 4 against model 3. Medians over the draws of 1,000 rows.",
)

# %% [markdown]
# ## The paper's claims
#
# The [rules](../book/verdicts.md) use 1,000 rows, as Table 2 appears to, and intervals for a new
# value, since those are what the paper describes. So where the paper finds model 1's intervals too
# narrow, it is right about the ones that it printed, and we test the ones that it meant.
#
# Any interval can be made narrower by letting it miss more. So a cut in width counts only if the
# interval score falls too.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.claims(claims.interval_claims(results))
chapter.save(self_check(claims.interval_statements, 2), "self_check")
chapter.answer(
    "There are two kinds of interval, and the paper's table appears to mix them. One is for a "
    f"row's own value, and ours hold about {predictive['coverage'].median():.0%} of the values. "
    "The other is for the mean of similar rows. It is far narrower, and is not meant to hold "
    "single values at all."
)

# %% [markdown]
# ## Take-aways
#
# - Say which kind of interval you mean. One for the mean shrinks to nothing as data grow, and one
#   for a new value does not.
# - Check the sampler and the model separately. Passing one check says nothing about the other.
# - When a sampler is slow, look for columns that repeat each other before you ask for more draws.
# - A prior that is vague in one unit can be strict in another.
#
# ## Further reading
#
# - [Gabry and others](../book/references.md#gabry2019) follow one real analysis through every kind
#   of check, in pictures. It is the best next step from this chapter.
# - [Gelman, Simpson and Betancourt](../book/references.md#gelman2017) argue that a prior cannot be
#   judged apart from the model and data that it meets.
# - [Vehtari and others](../book/references.md#vehtari2021) show where the older R-hat misses a
#   stuck chain, and mend it.
# - [Hoffman and Gelman](../book/references.md#hoffman2014) introduce NUTS, which decides for itself
#   how far to glide.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 4.1 (on paper)
#
# You observe $n$ values from a normal distribution with known $\sigma$, and form the usual interval
# for the mean, $\bar y \pm 1.96\,\sigma/\sqrt{n}$. What is the chance that a new value falls inside
# it? Evaluate it for $n = 50$ and $n = 800$.

# %% tags=["self-check"]
chapter.self_check("4.1", None)  # your two chances, such as (0.5, 0.4), in place of None

# %% [markdown] tags=["solution"]
# The new value less $\bar y$ is normal, with mean 0 and variance $\sigma^2(1 + 1/n)$. Dividing the
# half-width by that standard deviation gives $1.96/\sqrt{n + 1}$, so the chance is
#
# $$
# 2\,\Phi\!\left(\frac{1.96}{\sqrt{n + 1}}\right) - 1.
# $$
#
# That is about 22% for $n = 50$ and 6% for $n = 800$. Model 1 also estimates a slope, so its
# intervals for the mean are somewhat wider, but their coverage falls in the same way.

# %% [markdown] tags=["exercise"]
# ### Exercise 4.2 (in code)
#
# Write `new_value_interval(mean_draws, sigma_draws)`. It takes posterior draws of one row's mean
# $D_i\beta$ and of $\sigma$, as NumPy arrays. It returns the pair `(lower, upper)`: the posterior
# mean ± 1.96 standard deviations of the row's own value. Use no random numbers.


# %% tags=["starter"]
def new_value_interval(mean_draws, sigma_draws):
    return None  # your code here


# %% [markdown] tags=["solution"]
# Variances add, and standard deviations do not. Average $\sigma^2$, not $\sigma$.

# %% tags=["solution"]
import numpy as np


def new_value_interval(mean_draws, sigma_draws):
    sd = np.sqrt(np.var(mean_draws) + np.mean(sigma_draws**2))
    return np.mean(mean_draws) - 1.96 * sd, np.mean(mean_draws) + 1.96 * sd


# %% tags=["check"]
chapter.check("4.2", new_value_interval)

# %% [markdown] tags=["exercise"]
# ### Exercise 4.3 (change a parameter)
#
# Rerun with `shares` set to `0.01,0.8`. At 1,000 rows that leaves 10 or 800 exact rows. Which of
# model 1's two widths changes more, and by roughly what factor should it? Does higher coverage mean
# a better model here?

# %% jupyter={"source_hidden": true} tags=["solution", "hide-input"]
extremes = pd.DataFrame(toy_intervals.intervals_cell(seed, 1000, [0.01, 0.8], 0))
widths = extremes.query("model == 'model 1'").groupby("kind")["width"]
factor = widths.first() / widths.last()
chapter.say(
    f"On one draw, the interval for the mean is {factor['mean']:.1f} times as wide with 10 exact "
    f"rows as with 800. For a new value the factor is {factor['new value']:.1f}."
)

# %% [markdown] tags=["solution"]
# For the mean we expect a factor near $\sqrt{800/10} \approx 9$. The interval for a new value is
# mostly noise, which no number of rows removes. With 10 rows the interval for the mean covers more
# values only because the model knows less.
