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
# # 2. Turning bands into features
#
# **Question.** The bands paper fits a normal distribution inside each band and hands its densities
# to a regression. What exactly are those new features, and what can they know?

# %% tags=["parameters"]
seed: int = 2026  # Seed of every random draw
repeats: int = 30  # Random splits in each comparison
share: float = 0.2  # Share of exact rows in the comparison of regressors
scheduler: str = ""  # Address of a Dask scheduler; empty for this machine

# %% tags=["setup"]
import numpy as np
import pandas as pd
import seaborn as sns

from uncoarsen.core.checks import check_fraction
from uncoarsen.figures import band_pictures as pictures
from uncoarsen.figures import band_tables as tables
from uncoarsen.figures.text import percent
from uncoarsen.figures.theme import INK, band_colours, new_figure
from uncoarsen.publishing.chapter import Chapter
from uncoarsen.studies.bands_paper import toy
from uncoarsen.studies.bands_paper.claims.method import density_claims
from uncoarsen.studies.bands_paper.comparisons import gain_intervals, median_intervals
from uncoarsen.studies.bands_paper.latent_regressors import regressors_study
from uncoarsen.studies.bands_paper.scores import score_split

chapter = Chapter(
    "02_latent_densities", seed=seed, repeats=repeats, share=share, scheduler=scheduler
)
share = check_fraction(share, "share")

# %% [markdown] tags=["goals"]
# **You will learn to**
#
# - build the paper's density features by hand, and its four models from them;
# - spot a feature that knows more in training than it can in prediction;
# - score estimates and intervals.
#
# **Before you start:** [chapter 1](01_discretization.ipynb), the normal density and least squares.
# **Time:** about 45 minutes.

# %% [markdown]
# ## One normal for each band (§2.3)
#
# We work on a small case with one feature: $y = 4 + 3x + \varepsilon$, where the feature $x$ and
# the noise $\varepsilon$ are both standard normal. Edges at 0, 5 and 10 make four bands. Every
# row's $x$ and band are public, and 30% of the rows are exact.

# %%
data, exact = toy.toy_split(seed, rows=1000, share=0.3)
x, codes = data.X["x"].to_numpy(), data.codes
y = data.observed(exact)  # NaN in the banded rows

# %% [markdown]
# The paper imagines a smooth, unseen (*latent*) distribution inside each band, and takes it to be
# normal. Band $k$'s normal has the mean $\mu_k$ and the standard deviation $\sigma_k$ of the band's
# $n_k$ exact values.

# %%
by_band = pd.Series(y).groupby(codes)
mu, sigma, n = by_band.mean(), by_band.std(ddof=0), by_band.count()

# %% jupyter={"source_hidden": true} tags=["hide-input"]
normals = toy.normal_table(data, exact)
chapter.figure(
    pictures.band_normals(toy.row_table(data, exact), normals),
    "normals",
    caption="Each band gets a bell curve of its own. Dotted lines are edges. The curves spill over "
    "them, although no value in a band can.",
    alt="A rising scatter of y against x, cut by three horizontal edges, with four bell curves "
    "drawn sideways over a histogram of y.",
)
chapter.save(normals, "normals")
gap = "The divisor of a band's standard deviation is not stated."
chapter.choice("2.3", gap, "We divide by the band's exact count, as maximum likelihood does.")

# %% [markdown]
# A band is a slice of a bell, and a slice is no bell. To see how much that matters, compare
# *distribution functions*: for each value, the fraction of the band that lies below it.

# %%
from scipy.stats import norm

figure, axes = new_figure(height=2.8)
sns.ecdfplot(x=data.y, hue=codes, palette=band_colours(4), legend=False, ax=axes)
for k in range(4):
    grid = mu[k] + sigma[k] * np.linspace(-3, 3, 100)
    axes.plot(grid, norm.cdf(grid, mu[k], sigma[k]), color=INK, ls="--", lw=1)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
axes.set(xlabel="Value $y$", ylabel="Fraction of the band\nbelow this value")
chapter.figure(
    figure,
    "distribution_functions",
    caption="Each band's true values (steps) and its normal (dashes). At an edge the values stop, "
    "and the normal carries on.",
    alt="Four rising step curves, one for each band, each followed by a dashed S-shaped curve.",
)

# %% [markdown]
# The outer bands suit a normal least. Their values crowd against the one edge and trail away from
# it, while a normal is symmetric. More exact rows cannot cure a wrong shape, as the table shows.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
shapes = toy.shape_study(seed, repeats)
gaps = median_intervals(shapes, ["band"], "distance")
view = pd.DataFrame({"Band": gaps["band"]})
view["Largest gap"] = tables.with_interval(gaps, "distance", "{:.2f}".format)
chapter.table(
    gaps,
    "shapes",
    view=view,
    caption="The largest gap between a band's two curves, with 5,000 exact rows: the median of "
    f"{repeats} draws, with its 95% interval.",
)

# %% [markdown]
# ## The matrix $P$ (§2.3)
#
# Now ask of a value $y_i$: how typical would it be of band $k$? The answer is the height of that
# band's curve at $y_i$. The paper divides the height by the band's count:
#
# $$
# P_{ik} = \frac{1}{n_k} \cdot \frac{1}{\sigma_k}\,
# \varphi\!\left(\frac{y_i - \mu_k}{\sigma_k}\right),
# $$
#
# where $\varphi$ is the standard normal density. That makes a matrix $P$ with one row for each row
# of data and one column for each band. These columns are the
# [density features](../book/glossary.md#density-features), or *densities* for short. Its entries
# are not probabilities, and its rows do not sum to 1.


# %%
def densities(values):
    return norm.pdf(values[:, None], mu, sigma) / n.to_numpy()


P_exact = densities(y[exact])

# %% [markdown]
# Here is the difficulty. $P$ needs $y_i$, and in a banded row $y_i$ is the very thing we lack. The
# paper's way out is to guess first. It fits a straight line to the exact rows, and takes the
# densities at the line's guess.

# %%
line = np.polyfit(x[exact], y[exact], deg=1)
P_banded = densities(np.polyval(line, x[~exact]))

# %% jupyter={"source_hidden": true} tags=["hide-input"]
matrices = {
    "Exact rows: at the true value": (P_exact, codes[exact]),
    "Banded rows: at the guess": (P_banded, codes[~exact]),
}
chapter.figure(
    pictures.density_matrices(matrices),
    "matrix",
    caption="The matrix $P$, with its rows sorted by band. In the exact rows it nearly spells out "
    "the band. In the banded rows it is only as sharp as the guess.",
    alt="Two heat maps with four columns. The left has clean blocks along its diagonal. The right "
    "has the same blocks, with stray stripes beside them.",
)

# %% [markdown]
# On the right, a dark stripe outside its block is a row whose guess fell in the wrong band. Keep
# those in mind: they are the method's weak spot.
#
# ## Four models (§2.4, §2.4.1)
#
# The paper compares four least-squares regressions. They differ only in their columns, which
# together make the *design matrix* $D$. A band's *indicator* is a column that is 1 for the rows in
# that band and 0 elsewhere.
#
# | Model | Intercept and features | Band indicators | Densities $P$ |
# |---|:-:|:-:|:-:|
# | 1 | yes | | |
# | 2 | yes | | yes |
# | 3 | yes | yes | |
# | 4 | yes | yes | yes |
#
# So model 2 against model 1, and model 4 against model 3, show what $P$ adds. Here is model 2.

# %%
D_exact = np.column_stack([np.ones(exact.sum()), x[exact], P_exact])
D_banded = np.column_stack([np.ones((~exact).sum()), x[~exact], P_banded])

beta = np.linalg.lstsq(D_exact, y[exact])[0]
by_hand = D_banded @ beta

# %% [markdown]
# That is the whole method. The library's version takes a table with a column `band`, and a `y`
# that is NaN in the banded rows.

# %%
from uncoarsen import LatentDensityRegressor

model = LatentDensityRegressor(data.bands, model=2).fit(data.X, y)
chapter.agree(by_hand, model.predict(data.X[~exact]), "Our estimates and the library's")

# %% [markdown]
# Two details matter when exact rows are scarce or columns are many.
#
# - **Several fits can tie.** In models 3 and 4, for example, the indicators add up to the intercept's
#   column. Among equally good fits we take the one with the smallest sum of squared coefficients.
# - **A band can have too few exact values** for a standard deviation. The library then warns, and
#   falls back on that of a uniform distribution across the band. Model 4 also drops the density of a
#   band with one or two exact rows, since it would only repeat the indicator.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.choice(
    "2.4.1",
    "Models 3 and 4 are collinear, and some designs have more columns than rows.",
    "We take the shortest least-squares solution, with the features and the exact values scaled to "
    "run from 0 to 1.",
)
chapter.choice(
    "2.3",
    "A band may have too few different exact values for a standard deviation.",
    "We use its width over √12, and its midpoint if it has no exact value. An open band counts as "
    "being as wide as its neighbour. With one or two exact rows, model 4 leaves out the density, "
    "which would repeat the band's indicator.",
)

# %% [markdown]
# ## Three readings of model 2 (§2.3)
#
# Look again at `P_banded`. It was computed from $x$ alone. **A banded row's own band never enters
# its estimate.**
#
# In *training*, when the model was fitted to the exact rows, $P$ was made from the true value. So
# the regression learned to trust it. This is *leakage*: a feature knows more in training than it
# can in use. It is a common fault in published prediction studies
# ([Kapoor and Narayanan](../book/references.md#kapoor2023)).
#
# The paper's tables often show model 2 doing nearly as well as model 3, which does see the band.
# That is hard to square with the formulas, and we did not have the authors' code. So we keep three
# [readings](../book/glossary.md#reading) of the method. They apply to model 4 as well.
#
# | `reading=` | Where the densities are taken | Uses a banded row's band? |
# |---|---|---|
# | `"as_written"` | At the true value in training; at a guess from the features afterwards | No |
# | `"band_aware"` | Always at a guess from the features and the band | Yes |
# | `"sampled"` | Always at a random draw from the normal of the row's band, with each row of $P$ scaled to sum to 1 | Yes |
#
# The first follows the paper's formulas. The second is a small repair. The third takes up the
# idea of sampling from the normals, which the paper mentions and sets aside.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
variants = [(2, "as_written"), (2, "band_aware"), (2, "sampled")]
chapter.figure(
    pictures.estimates(toy.prediction_table(data, exact, seed, variants), data.bands.edges, 3),
    "readings",
    caption="Model 2's estimates (orange) over the true values (grey). As written, they form one "
    "curve in $x$. Under the other readings, two rows with the same $x$ can get different "
    "estimates.",
    alt="Three scatter plots. In the first the estimates lie on one wavy curve. In the second they "
    "form separate pieces. In the third they form a cloud around four pieces.",
)
gap = "As written, a banded row's densities ignore its band, yet the printed model 2 nears model 3."
chapter.choice("2.3", gap, "We run three readings, and judge the paper by the one as written.")

# %% [markdown]
# ## Scoring estimates (§2.5)
#
# We score estimates $\hat y_i$ by their MSE, and by $R^2$, the fraction of the variance that they
# explain:
#
# $$
# \text{MSE} = \frac{1}{n}\sum_i (y_i - \hat y_i)^2, \qquad
# R^2 = 1 - \frac{\text{MSE}}{\operatorname{Var}(y)}.
# $$
#
# A score on the exact rows is *in sample*, since the model has seen their values. A score on the
# banded rows is *out of sample*, and it is the one that counts.
#
# The table adds two baselines that use no features, the band mean and the
# [midpoint](../book/glossary.md#midpoint). (For a midpoint, an outer band with no end counts as
# being as wide as its neighbour.) It also shows two variants of model 2 as written.
#
# - **Literal counts.** For banded rows, the paper's formula divides by the band's total count, not
#   by $n_k$. That puts `P_exact` and `P_banded` on different scales. Everywhere else we divide by $n_k$.
# - **Oracle.** This takes $P$ at the banded rows' hidden values. No outsider could, so it is an
#   [oracle](../book/glossary.md#oracle): it shows what the leak is worth.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
scores = pd.DataFrame(score_split(data, exact, seed, probes=True))
scores = scores.drop(columns=["seconds", "fallback"])
headings = {"model": "Model", "mse_in": "MSE in sample", "mse_out": "MSE out of sample"}
view = tables.headed(scores, headings | {"r2_out": "R² out of sample"}, r2_out=percent)
chapter.table(scores, "scores", view=view, caption="Every model on this one split.")
chapter.choice(
    "2.3",
    "Banded rows' densities are divided by the band's total count in the formula, and by its "
    "banded count in the prose.",
    "We divide by its exact count. Chapters 2 and 6 also show the formula's version.",
)
gap = "No baseline uses the band without the features."
chapter.choice("2.5", gap, "Every comparison also shows the band mean and the midpoint.")

# %% [markdown]
# Compare the first two lines. In sample, model 2 beats model 1, because its densities were made
# from the very values that it is estimating. Out of sample that help is gone, but the coefficients
# still count on it. The oracle keeps the help, and shows what they were counting on.
#
# One split proves little, so the next chapters repeat such comparisons many times.
#
# ## Scoring intervals (§2.5)
#
# [Chapter 4](04_bayesian_intervals.ipynb) puts an interval around each estimate. The paper scores
# intervals by their [coverage](../book/glossary.md#coverage), the fraction of true values inside;
# by their mean *width*; and by the *ratio* of coverage to width.
#
# We add the [interval score](../book/glossary.md#interval-score)
# ([Gneiting and Raftery](../book/references.md#gneiting2007)). For a 95% interval it is the
# width, plus 40 times the distance by which the value is missed. Lower is better. The factor
# $40 = 2/0.05$ is chosen so that, on average, a true 95% interval scores best.
#
# Try all four on model 1's line, with intervals that should hold 95% and 20% of the values.

# %%
truth, guess = data.y[~exact], np.polyval(line, x[~exact])
spread = np.std(y[exact] - np.polyval(line, x[exact]))

tried = {}
for level in (0.95, 0.20):
    lower, upper = norm.interval(level, guess, spread)
    miss = np.abs(truth - np.clip(truth, lower, upper))  # 0 inside the interval
    coverage, width = np.mean(miss == 0), np.mean(upper - lower)
    tried[level] = {
        "coverage": coverage,
        "width": width,
        "ratio": coverage / width,
        "interval score": width + 40 * miss.mean(),
    }

# %% jupyter={"source_hidden": true} tags=["hide-input"]
table = pd.DataFrame(tried).T.rename_axis("level").reset_index()
headings = {name: name.capitalize() for name in table} | {"level": "Meant to hold"}
chapter.table(
    table,
    "interval_scores",
    view=tables.headed(table, headings, level=percent, coverage=percent),
    caption="Two intervals around the same estimates, both scored as if they were offered as 95% "
    "intervals.",
)
chapter.choice(
    "2.5",
    "Coverage counts estimates, and the width's divisor is one more than the number of rows.",
    "We count true values, and divide by the number of banded rows.",
)

# %% [markdown]
# The narrow interval misses most of the values, and yet the ratio does not hold that against it.
# Values are densest near the estimate, so shrinking an interval tends to *raise* its ratio. The
# interval score charges for the misses.
#
# ## Any regressor will do (§2.4)
#
# Nothing ties $P$ to least squares. Pass any scikit-learn model as `regressor=`. Here is ridge
# regression, which is least squares with its coefficients pulled towards zero, on one split of
# chapter 1's cars. Their values are scaled to run from 0 to 1, as in the paper.

# %%
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from uncoarsen.studies.bands_paper.data import benchmark, exact_rows

cars, known = benchmark("auto_mpg"), exact_rows("auto_mpg", share, seed, repeat=0)
ridge = make_pipeline(StandardScaler(), Ridge())

errors = []
for number in (1, 2):
    model = LatentDensityRegressor(cars.bands, model=number, regressor=ridge)
    estimates = model.fit(cars.X, cars.observed(known)).predict(cars.X[~known])
    errors.append(np.mean((cars.y[~known] - estimates) ** 2))

# %% [markdown]
# The study repeats this on many splits and under each reading. It also tries an average of the
# most similar rows (*nearest neighbours*) and a decision tree.

# %%
results = regressors_study(seed, repeats, share)

first = results.query("repeat == 0 and regressor == 'ridge' and reading in ['any', 'as_written']")
chapter.agree(errors, first["mse_out"], "Our errors and the study's")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
gains = gain_intervals(results, "model 2", "model 1", ["regressor"]).drop(columns="pair")
cells, readings = tables.with_interval(gains, "gain"), gains["reading"].map(tables.READINGS)
chapter.table(
    gains,
    "regressors",
    view=tables.crossed(cells, gains["regressor"], readings, "Regressor"),
    caption="How much of model 1's out-of-sample MSE model 2 removes on the cars, with "
    f"{tables.share_text(share)} exact rows: the median of {repeats} splits, with its 95% "
    "interval. A negative number is a loss.",
)

# %% [markdown]
# The reading matters far more than the regressor. The last two columns are those in which $P$
# carries the row's band, and the band is what model 1 lacks. As written, $P$ can only bend the fit.
# That may still help a little, where the truth is curved, as
# [chapter 5](05_salary_simulation.ipynb) will show.
#
# ## The paper's claims
#
# The book's [rules](../book/verdicts.md) judge the method **as written**. Unfold a claim to see
# what the other readings would change.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.claims(density_claims(shapes, results))
chapter.answer(
    "They measure how typical a value would be of each band. But they need the value, so for a "
    "banded row the paper computes them from a guess, and that guess never uses the row's band. "
    "The model therefore looks better on the rows it was fitted to than on the rest."
)

# %% [markdown]
# ## Take-aways
#
# - $P$ has one column for each band: the height of that band's normal curve, divided by its count.
# - As written, a banded row's $P$ depends on its features alone. It can bend the fitted line, but
#   it cannot bring in the band.
# - A feature built from the true value flatters the in-sample score. Judge out of sample.
# - The ratio of coverage to width rewards intervals that are too narrow.
#
# ## Further reading
#
# - [Kapoor and Narayanan](../book/references.md#kapoor2023) sort leakage into eight kinds, and find
#   it in 17 fields of science.
# - [scikit-learn's example on target encoding](../book/references.md#scikitlearn2024) meets another
#   feature that is built from the value. Its cure is to compute each row's feature from other rows.
# - [Gneiting and Raftery](../book/references.md#gneiting2007) explain which scores reward honest
#   forecasts. The interval score is one of them.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 2.1 (on paper)
#
# Suppose we skip the division by $n_k$, in the exact and the banded rows alike. Do the least-squares
# estimates change, if the best fit is unique?
#
# Now take the literal counts: divide by $n_k$ in the exact rows, and by the band's total count in the
# banded rows. If 5% of the rows are exact, what is the densities' part of each estimate multiplied by?

# %% tags=["self-check"]
chapter.self_check("2.1", None)  # the factor, in place of None

# %% [markdown] tags=["solution"]
# Multiplying a whole column by a constant divides its coefficient by that constant, so the estimates
# stay the same. For least squares, the division by $n_k$ does nothing at all.
#
# In the second case the coefficients are learned on one scale and used on another. The total count
# is about $20\,n_k$, so the densities' part of each estimate shrinks to a twentieth. The intercept
# and slope were fitted to work with that part, and are now left nearly on their own.

# %% [markdown] tags=["exercise"]
# ### Exercise 2.2 (in code)
#
# We described the band-aware reading, but never built it. Write `band_aware(x, codes, y)`, which
# returns model 2's estimate for *every* row under that reading. The arguments are NumPy arrays,
# `y` is NaN in the banded rows, and every band has several exact values.
#
# Guess each row's value from $x$ and the band indicators. Take $P$ at that guess, in the exact and
# the banded rows alike. Then fit model 2. Build it from NumPy and SciPy, without the library.


# %% tags=["starter"]
def band_aware(x, codes, y):
    return None  # your code here


# %% [markdown] tags=["solution"]
# There are two regressions. The first is model 3, and supplies the guess. The second never sees a
# true value among its columns, so it learns to trust $P$ only as far as $P$ deserves.

# %% tags=["solution"]
import numpy as np
from scipy.stats import norm


def band_aware(x, codes, y):
    exact = ~np.isnan(y)

    def regress(columns):
        D = np.column_stack([np.ones(len(x)), x, *columns])
        return D @ np.linalg.lstsq(D[exact], y[exact])[0]

    guess = regress([codes == k for k in np.unique(codes)])
    members = [y[exact & (codes == k)] for k in np.unique(codes)]
    return regress([norm.pdf(guess, m.mean(), m.std()) / len(m) for m in members])


# %% tags=["check"]
chapter.check("2.2", band_aware)

# %% [markdown] tags=["exercise"]
# ### Exercise 2.3 (change a parameter)
#
# Rerun with `share` set to 0.05, which leaves about 20 exact cars. Which readings still gain over
# model 1? Does a gain show that *normal densities* are a good idea? Name the comparison that would.

# %% jupyter={"source_hidden": true} tags=["solution", "hide-input"]
scarce = gain_intervals(regressors_study(seed, 10, 0.05), "model 2", "model 1", ["regressor"])
cut = scarce.groupby("reading")["gain"].median()
chapter.say(
    f"Over ten splits, model 2's MSE is typically {tables.change(cut['as_written'])} than model "
    f"1's as written, and {tables.change(cut['band_aware'])} under the band-aware reading."
)

# %% [markdown] tags=["solution"]
# The band-aware and sampled readings know the band and model 1 does not, so their gain may come
# from the band alone. The fair test of the densities is model 4 against model 3, since both know
# the band.

# %% [markdown] tags=["exercise"]
# ### Exercise 2.4 (in code)
#
# Find the fault. This function is meant to be model 2 as written. It is given every row's true
# value, because the experiment will score it afterwards. On the small case its out-of-sample MSE is
# far below model 1's.
#
# ```python
# def too_good(x, codes, truth, exact):
#     members = [truth[codes == k] for k in np.unique(codes)]
#     P = [norm.pdf(truth, m.mean(), m.std()) / len(m) for m in members]
#     D = np.column_stack([np.ones(len(x)), x, *P])
#     beta = np.linalg.lstsq(D[exact], truth[exact])[0]
#     return D[~exact] @ beta
# ```
#
# It was fitted to the exact rows only, and yet it cheats, in two places. Write
# `honest_estimates(x, codes, truth, exact)`, which mends both. The check changes the banded rows'
# true values, and your estimates must not move.


# %% tags=["starter"]
def honest_estimates(x, codes, truth, exact):
    return None  # your code here


# %% [markdown] tags=["solution"]
# The large leak is that a banded row's densities are taken at its hidden value. That is the
# chapter's oracle. The small one is that the normals are fitted to all rows. A habit prevents both:
# blank out the hidden values in the first line, so that nothing later can read them.

# %% tags=["solution"]
import numpy as np
from scipy.stats import norm


def honest_estimates(x, codes, truth, exact):
    y = np.where(exact, truth, np.nan)
    guess = np.polyval(np.polyfit(x[exact], y[exact], deg=1), x)
    members = [y[exact & (codes == k)] for k in np.unique(codes)]
    P = [norm.pdf(np.where(exact, y, guess), m.mean(), m.std()) / len(m) for m in members]
    D = np.column_stack([np.ones(len(x)), x, *P])
    return D[~exact] @ np.linalg.lstsq(D[exact], y[exact])[0]


# %% tags=["check"]
chapter.check("2.4", honest_estimates)
