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
# # 19. Regression with bands
#
# **Question.** A survey asks for income in bands. How much more do people earn for each year of
# schooling, and how sure can we be, when we never see an income?

# %% tags=["parameters"]
seed: int = 2026  # Seed of every random draw
repeats: int = 6  # Samples in the last study
rows: int = 1000  # People in a sample
edges: list = [25000, 50000, 75000, 100000]  # The inner edges of the bands of income
draws: int = 40  # Completed data sets
scheduler: str = ""  # Address of a Dask scheduler; empty for this machine

# %% tags=["setup"]
import warnings

import numpy as np
import pandas as pd
from scipy import stats

from uncoarsen import Bands, IntervalRegressor, UncoarsenWarning, pool, regress
from uncoarsen.core.checks import as_numbers, check_integer
from uncoarsen.core.seeds import derive_seed
from uncoarsen.datasets.bundled import load
from uncoarsen.figures import regression as plots
from uncoarsen.figures.text import percent
from uncoarsen.publishing.chapter import Chapter
from uncoarsen.studies.field.regression import equation_study, midpoints

chapter = Chapter(
    "19_banded_regression",
    seed=seed,
    repeats=repeats,
    rows=check_integer(rows, "rows", minimum=100),
    edges=edges,
    draws=check_integer(draws, "draws", minimum=2),
    scheduler=scheduler,
)
edges = as_numbers(edges, "edges")
warnings.simplefilter("ignore", UncoarsenWarning)

# %% [markdown] tags=["goals"]
# **You will learn to**
#
# - say what midpoints do to a slope, and why;
# - find every slope that the bands allow;
# - fill in the hidden values without flattening the slope;
# - pool many filled-in data sets into one interval.
#
# **Before you start:** least squares, and interval regression from
# [chapter 11](11_recovering_values.ipynb). **Time:** about 50 minutes.

# %% [markdown]
# ## One slope
#
# Our people are workers from the US census of 2000. We cut their incomes into
# [bands](../book/glossary.md#band) as a questionnaire would, and keep the exact incomes to one side
# as the answer sheet.
#
# The slope of log income on years of schooling says what a year is worth: 0.1 means about 10% more
# income. A least-squares slope is a weighted sum of the outcomes,
#
# $$\hat\beta = \sum_i c_i\, y_i, \qquad c_i = \frac{x_i - \bar x}{\sum_j (x_j - \bar x)^2}.$$
#
# Call $c_i$ person $i$'s *pull*. It is positive for those with more schooling than average, and it
# does not depend on income. So bands hide the $y_i$, but we still know every pull.

# %%
census = load("census2000").frame
bands = Bands([0, *edges, np.inf])
census["band"] = bands.assign(census["income"])


def pulls(people):
    x = (people["educ"] - people["educ"].mean()).to_numpy()
    return x / (x @ x)


# %% [markdown]
# ## What midpoints do
#
# The common shortcut gives everybody their band's [midpoint](../book/glossary.md#midpoint), and
# puts the top band at, say, 1.5 times its edge. The figure shows what that throws away.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.inside_bands(census, bands.edges, midpoints(bands)),
    "inside_bands",
    caption="Each band has a line of its own through its people's exact incomes. Midpoints replace "
    "it with a flat line, at a height that is only a guess.",
    alt="Income on a log scale against schooling, cut by the band edges. Each band holds a solid "
    "line and a dashed flat one. They differ most in the lowest and the highest band.",
)

# %% [markdown]
# Midpoints make two mistakes. They get each band's *height* wrong, because its people are not
# centred on its middle. And they lose the *tilt* inside it: in the middle bands, people with more
# schooling earn a little more. (The end bands tilt the other way, which nobody could guess from
# outside them.) As the slope is a sum, it splits exactly into three parts.

# %%
exact = np.log(census["income"])  # the answer sheet
band_mean = exact.groupby(census["band"]).transform("mean")
middle = np.log(midpoints(bands))[census["band"]]
pull = pulls(census)
parts = {
    "The slope from midpoints": pull @ middle,
    "Correcting each band's height": pull @ (band_mean - middle),
    "Restoring the tilt inside the bands": pull @ (exact - band_mean),
    "The slope from exact values": pull @ exact,
}

# %% jupyter={"source_hidden": true} tags=["hide-input"]
parts = pd.DataFrame({"part": list(parts), "slope": list(parts.values())})
chapter.table(
    parts,
    "parts",
    caption="The first three rows add up to the last. The middle two need the answer sheet.",
    view=parts.assign(slope=parts["slope"].map("{:.4f}".format).str.replace("-", "−")).rename(
        columns=str.capitalize
    ),
)

# %% [markdown]
# Losing the tilt usually flattens a slope. Wrong heights can push it either way: put the top band
# too high, and the slope grows. So the two mistakes may cancel, as they nearly do here, and
# midpoints may look fine on one data set and fail on the next.
# Neither mistake shrinks in a larger sample, though the standard error does.
# The more people we ask, the more surely the interval misses.
#
# ## Every slope that the bands allow
#
# Can we avoid guessing? To make the slope as steep as possible, move everybody with a positive pull
# to the top of their band, and everybody else to the bottom. The reverse makes it as shallow as
# possible. No other incomes that fit the bands give a slope outside these two
# [bounds](../book/glossary.md#bounds).
#
# But our top band is [open](../book/glossary.md#open-band), and the logarithm opens the lowest one
# too, since $\log 0 = -\infty$. We get finite bounds only by assuming a floor and a cap.


# %%
def slope_bounds(floor, cap):
    low, high = np.log(np.clip(bands.bounds(census["band"]), floor, cap))
    return pull @ np.where(pull > 0, low, high), pull @ np.where(pull > 0, high, low)


limits = [(edges[0] / times, edges[-1] * times) for times in (2, 10, 100)]
bounds = pd.DataFrame(
    [(*limit, *slope_bounds(*limit)) for limit in limits],
    columns=["floor", "cap", "least", "greatest"],
)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.table(
    bounds,
    "bounds",
    caption="The least and the greatest slope, if every income lies between a floor and a cap.",
    view=bounds.round(3).astype({"floor": int, "cap": int}).rename(columns=str.capitalize),
)

# %% [markdown]
# Bounds are honest, and here they are too wide to use. They allow for a world in which every
# graduate sits on an upper edge and every school-leaver on a lower one. We do not believe in that
# world. To say more we must assume that life inside a band resembles life between the bands, and
# then be open about the doubt that is left.
#
# ## Fill in, many times
#
# [Multiple imputation](../book/glossary.md#multiple-imputation) draws a plausible value for each
# person, fits the slope to that *completed data set*, and does so again and again. From here on we
# care about sampling error too, so we work with a sample, as a survey would.

# %%
rng = np.random.default_rng(derive_seed(seed, "one slope"))
people = census.sample(rows, replace=True, random_state=rng, ignore_index=True)


def fit(y):
    """Return the slope and its variance, which allows each person a noise of their own size."""
    slope = pulls(people) @ y
    residuals = y - slope * people["educ"]
    return slope, pulls(people) ** 2 @ (residuals - residuals.mean()) ** 2


# %% [markdown]
# What we draw from matters. Suppose that we had the true incomes of each band, but dealt them out
# at random among its people. The heights would be right, and the tilt would be lost as before.
# **A draw must depend on every variable of the regression,** or it pulls that variable's
# coefficient towards nothing.
#
# Interval regression gives us such draws. It learns from the bands how log income rises with
# schooling, and how widely it scatters. We draw from each person's normal curve, cut off at their
# band's edges. The model's parameters are estimates too, so each data set draws those first.

# %%
model = IntervalRegressor(bands, "lognormal").fit(people[["educ", "band"]])
with np.errstate(divide="ignore"):
    low, high = np.log(bands.bounds(people["band"]))


def complete():
    intercept, slope, log_scale = rng.multivariate_normal(model.params_, model.covariance_)
    curve = stats.norm(intercept + slope * people["educ"], np.exp(log_scale))
    return curve.ppf(rng.uniform(curve.cdf(low), curve.cdf(high)))


slopes, variances = np.array([fit(complete()) for _ in range(draws)]).T

# %% [markdown]
# ## Rubin's rules
#
# We now have $M$ slopes, each with a variance. Their mean is our estimate. Its variance has two
# sources. *Within* a data set there is ordinary sampling error, the mean variance $W$. *Between*
# the data sets the slopes differ, with variance $B$, only because we do not know the incomes. So
#
# $$T = W + \left(1 + \frac{1}{M}\right) B,$$
#
# where $B / M$ allows for our having averaged only $M$ slopes. These are *Rubin's rules*. The
# second term's share of $T$ is the part of the variance that is due to banding.

# %%
within, between = variances.mean(), (1 + 1 / draws) * slopes.var(ddof=1)
pooled = pool(slopes, variances)
chapter.agree(np.sqrt(within + between), pooled.se, "Our standard error and that of `pool`")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.say(
    f"The pooled slope is {pooled.estimate:.3f}, and banding makes up "
    f"{percent(between / (within + between))} of its variance."
)

# %% [markdown]
# ## Doubt about the shape
#
# That interval takes the normal curve on trust, and the curve alone decided how far the two end
# bands reach. Real incomes have more people near 0, and more far above the top edge, than a normal
# curve of their logs allows.
#
# The library's `regress` keeps two questions apart. *Which values does a band hold?* For each data
# set it draws a new shape, from what real variables taught us in
# [chapter 17](17_income_tables.ipynb). *Who gets which value?* A regression like ours ranks the
# people inside each band.
#
# A few of those shapes have very long tails, and their slopes would swamp $B$. So `regress` does
# not sum the fits up by a mean and a variance. It piles up their $M$ bell curves, and reads the
# middle 95% of the pile. When the slopes are spread normally, that is Rubin's interval again.

# %%
coded = people[["educ"]].assign(income=people["band"])
result = regress(
    coded, "np.log(income) ~ educ", "income", edges=bands, first_code=0, draws=draws, seed=seed
)
ours = result.set_index("term").loc["educ"]

# %% jupyter={"source_hidden": true} tags=["hide-input"]
found = {
    "exact values": fit(np.log(people["income"])),
    "midpoints": fit(np.log(midpoints(bands))[people["band"]]),
}
found = {name: (b, *stats.norm.interval(0.95, b, v**0.5)) for name, (b, v) in found.items()}
found["interval regression"] = pooled.estimate, pooled.lower, pooled.upper
found["regress"] = tuple(ours[["estimate", "lower", "upper"]])
found = pd.DataFrame(found, index=["estimate", "lower", "upper"]).T.reset_index(names="method")
chapter.save(found, "slope")
chapter.figure(
    plots.intervals(found),
    "slope",
    caption="One sample's slope, with 95% intervals. The dotted line is what its exact values give. "
    "The row for interval regression pools our own draws.",
    alt="Four horizontal intervals, one for each method, and a vertical line at the exact slope.",
)
chapter.say(f"For `regress`, banding makes up {percent(ours['banding'])} of the variance.")

# %% [markdown]
# Look at the widths. Midpoints know less than the exact values, yet their interval tends to be
# narrower, because they erase the scatter inside the bands. The normal curve's interval is narrow
# too, since its tails are too short. One sample cannot tell us which interval to trust, so we will
# try many, on a harder problem.
#
# ## Bands on both sides
#
# Surveys band the predictors too. That can be harmless. If $y = \beta x$ plus noise, then a band's
# mean $y$ is $\beta$ times its mean $x$, so regressing on the bands' true means keeps the slope.
#
# The trouble comes with everything else. A midpoint is not a mean, least of all in an open band.
# The square of a midpoint is not the mean of the squares. And what the band hides of $x$ stays in
# the noise, where any other predictor that goes with $x$ takes the credit for it.
#
# So a predictor must be imputed as well, and by our rule its draws must depend on the outcome. That
# feels like cheating, but it only keeps a tilt that is really there. `regress` proposes a value
# from the other predictors, and accepts it as often as it makes the person's outcome likely under
# the formula itself, squares and interactions included
# ([Bartlett and others](../book/references.md#bartlett2015)).
#
# We test this on the classic earnings equation: log income on schooling, years of experience, and
# experience squared. Experience now comes in four bands, the last "30 or more". We draw many
# samples, and take the slopes in the whole file as the truth. Interval regression handles only a
# banded outcome, so it takes the midpoints of experience. This file had no part in the making of
# `regress`.

# %%
study = equation_study(seed, repeats, rows, edges, draws)
study["error"] = study["estimate"] / study["truth"] - 1
study["held"] = study["truth"].between(study["lower"], study["upper"])
study["width"] = (study["upper"] - study["lower"]) / study["truth"].abs()
scores = study.groupby(["term", "method"], sort=False).agg(
    bias=("error", "mean"),
    rmse=("error", lambda error: np.sqrt(np.mean(error**2))),
    coverage=("held", "mean"),
    width=("width", "mean"),
)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.save(study, "samples")
chapter.figure(
    plots.samples(study),
    "samples",
    caption="Each dot is one sample's estimate. Left of the dotted line, a slope is too flat.",
    alt="Three panels, one for each slope, with a row of dots for each method around a line at 1.",
)
scores = scores.loc[list(plots.TERMS)].reset_index()
view = (100 * scores.set_index(["term", "method"])).round().astype(int).rename(plots.TERMS)
chapter.table(
    scores,
    "scores",
    caption=f"Over {repeats} samples: the mean error, its root mean square and the intervals' "
    "width, in per cent of the true slope, and how often in 100 the 95% interval holds it.",
    view=view.reset_index().rename(columns=str.capitalize).rename(columns={"Rmse": "RMSE"}),
)

# %% [markdown]
# For schooling, which is exact, every method lands about as near, since the two mistakes of
# midpoints nearly cancel. For experience they do not. Midpoints put "30 or more" at about 45 years,
# far beyond most of its people, so the fitted curve is much too flat, and its intervals seldom hold
# the truth.
#
# `regress` also finds too flat a curve, though less so. In this file, incomes are level from 20 to
# 40 years of experience, and then drop. The whole drop lies inside the band "30 or more", and no
# method can see it there. What `regress` can do is allow for such surprises, with a wider interval.
#
# ## Take-aways
#
# - Midpoints get the bands' heights wrong and lose the tilt inside them. Their standard errors
#   allow for neither.
# - Without an assumption, bands give only bounds on a slope, and an open band gives none.
# - Impute with every variable of the regression, the outcome included.
# - Pool many completed data sets. How much they disagree is what banding cost.
#
# To do this with your own survey, and its weights and clusters, see
# [Regression with bands](../book/manual/regress.md).

# %% jupyter={"source_hidden": true} tags=["hide-input"]
held = study.groupby("method")["held"].mean()
chapter.answer(
    f"In one sample, the bands put a year of schooling at {ours['estimate']:.3f} in log income "
    f"({ours['lower']:.3f} to {ours['upper']:.3f}), and the exact incomes at {found['estimate'][0]:.3f}. "
    "We get there by filling in the hidden incomes many times, in a way that depends on schooling. "
    f"Over {repeats} samples, such 95% intervals held {percent(held['regress'])} of the true "
    f"slopes, and those from the bands' midpoints held {percent(held['midpoints'])}."
)

# %% [markdown]
# ## Further reading
#
# - [Manski and Tamer (2002)](../book/references.md#manski2002) work out what a regression can
#   still identify when the outcome or a predictor is known only between two limits.
# - [Bartlett and others (2015)](../book/references.md#bartlett2015) show how to impute a predictor
#   so that it agrees with a model that has squares or interactions.
# - [Murray (2018)](../book/references.md#murray2018) reviews why multiple imputation works, and
#   when it does not.
# - [Barnard and Rubin (1999)](../book/references.md#barnard1999) give the degrees of freedom that
#   `pool` uses for small samples.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 19.1 (on paper)
#
# One person has $x = 0$, and a $y$ between 0 and 10. Another has $x = 2$, and a $y$ between 10 and
# 20. Midpoints give a slope of 5. What are the least and the greatest slope that the bands allow?
# Would a thousand people of each kind narrow them?

# %% tags=["self-check"]
chapter.self_check("19.1", None)  # your two numbers in place of None, as (least, greatest)

# %% [markdown] tags=["solution"]
# The pulls are $-1/2$ and $1/2$. The least slope has both people at 10, and is 0. The greatest has
# them at 0 and 20, and is 10. More people of the same two kinds change nothing, since they could
# all sit on the same edges.

# %% [markdown] tags=["exercise"]
# ### Exercise 19.2 (in code)
#
# Write `coefficient_bounds(X, low, high, j)`. It returns the least and the greatest least-squares
# coefficient of column `j` of the matrix `X`, when each outcome lies between `low` and `high`. `X`
# already has a column of ones, and may have several predictors.


# %% tags=["starter"]
def coefficient_bounds(X, low, high, j):
    return None  # your code here


# %% [markdown] tags=["solution"]
# The coefficients are $(X^\top X)^{-1} X^\top y$, so row $j$ of that matrix holds the pulls. The
# rest is as before.

# %% tags=["solution"]
import numpy as np


def coefficient_bounds(X, low, high, j):
    pulls = np.linalg.solve(X.T @ X, X.T)[j]
    return pulls @ np.where(pulls > 0, low, high), pulls @ np.where(pulls > 0, high, low)


# %% tags=["check"]
chapter.check("19.2", coefficient_bounds)

# %% [markdown] tags=["exercise"]
# ### Exercise 19.3 (in code)
#
# An analyst fits a slope to each of $M$ completed data sets. He reports their mean, with this
# standard error:
#
# ```python
# def pooled_error(estimates, errors):
#     return errors.mean() / np.sqrt(len(errors))
# ```
#
# He is pleased that it shrinks as he adds data sets. Say why it must not, and write a
# `pooled_error` that is right. Both arguments are arrays, and `errors` holds standard errors.


# %% tags=["starter"]
def pooled_error(estimates, errors):
    return None  # your code here


# %% [markdown] tags=["solution"]
# The data sets are all the same people, so more of them bring no new evidence. The result can never
# be surer than one data set of exact values would be, and their disagreement must be added to that.

# %% tags=["solution"]
import numpy as np


def pooled_error(estimates, errors):
    between = (1 + 1 / len(estimates)) * np.var(estimates, ddof=1)
    return np.sqrt(np.mean(errors**2) + between)


# %% tags=["check"]
chapter.check("19.3", pooled_error)

# %% [markdown] tags=["exercise"]
# ### Exercise 19.4 (change a parameter)
#
# Run the chapter with `rows` set to 10000. Before you do, predict what happens to the coverage of
# midpoints, and to the part of the variance that `regress` puts down to banding. Then keep those
# rows, and set `edges` to `5000,10000,25000,50000,100000,200000`.

# %% [markdown] tags=["solution"]
# Sampling error shrinks and the mistakes of midpoints do not, so their intervals miss more often.
# The doubt about the bands' shapes does not shrink either, and becomes most of the variance. More
# people cannot cure that, but more edges can. The new ones go where a logarithm needs them, near 0
# and in the tail, and the interval for schooling narrows.
