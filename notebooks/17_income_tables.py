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
# # 17. Income tables
#
# **Question.** A statistics office counts each state's workers in sixteen bands of income. How
# closely do those counts give the state's mean, median and inequality, and where does the rest of
# the answer come from?

# %% tags=["parameters"]
seed: int = 2026  # Seed of every random draw
repeats: int = 10  # Tables cut from each real variable
respondents: int = 1000  # People in the simulated survey
table: str = ""  # A file of your own to work on, with the columns area, band and count
area: str = ""  # The area that is worked by hand; empty for the largest
county: str = ""  # A FIPS code, such as 01001, to download the US counties and use them
kept_edges: list = [25000, 50000, 75000, 100000]  # The inner edges of a coarser table
scheduler: str = ""  # Address of a Dask scheduler; empty for this machine

# %% tags=["setup"]
import warnings

import numpy as np
import pandas as pd
from scipy.special import logit

from uncoarsen import Bands, UncoarsenWarning, summarize
from uncoarsen.core.checks import check_integer
from uncoarsen.core.seeds import derive_seed
from uncoarsen.figures import incomes as plots
from uncoarsen.figures.text import literal, number
from uncoarsen.publishing.chapter import Chapter
from uncoarsen.studies.field import incomes

chapter = Chapter(
    "17_income_tables",
    seed=seed,
    repeats=repeats,
    respondents=check_integer(respondents, "respondents", minimum=20),
    table=table,
    area=area,
    county=county,
    kept_edges=kept_edges,
    scheduler=scheduler,
)
warnings.simplefilter("ignore", UncoarsenWarning)

# %% [markdown] tags=["goals"]
# **You will learn to**
#
# - work out the bounds that bands set on a mean, a median and a Gini, with no assumption;
# - draw a curve through a table's edges, and see why no one law suits every tail;
# - learn a tail and its doubt from real variables, and test it on others;
# - say what an interval from a table of counts should include.
#
# **Before you start:** [chapter 1](01_discretization.ipynb), quantiles and linear regression.
# **Time:** about 60 minutes.

# %% [markdown]
# ## A table, and three questions
#
# So far we have guessed one person's value from their [band](../book/glossary.md#band). Most users
# of banded data want less: a region's mean, its median, or how unequal it is. They often have less
# too. A published table has no features and no exact rows, only a count for each band.
#
# The usual measure of inequality is the *Gini coefficient*. Pick two people at random, and take the
# gap between their incomes. The Gini is the average gap, divided by twice the mean. It is 0 if all
# incomes are equal, and near 1 if one person has everything.
#
# Unless you chose other data, our people are a sample of workers from the US census of 2000. We
# count each state's into the Census Bureau's own bands, and put the exact incomes aside until we
# have estimates to score.

# %%
areas, name, scored = incomes.choose_areas(table, county, area)
edges, counts = areas.edges, areas.counts.loc[name].to_numpy()
shares = counts / counts.sum()

# %% jupyter={"source_hidden": true} tags=["hide-input"]
bands = pd.DataFrame({"low": edges[:-1], "high": edges[1:], "count": counts, "share": shares})
chapter.save(bands, "bands")
chapter.say(f"We work one area by hand: {literal(name)}, with {counts.sum():,.0f} in its table.")
chapter.figure(
    plots.staircases(bands),
    "staircases",
    caption="The table fixes the share below each edge (dots). Between two dots, the curve can be "
    "anywhere in the box.",
    alt="A staircase of boxes rises from 0 to 100% as income grows. The last box has no right end.",
)

# %% [markdown]
# ## What the bands alone can tell
#
# Write $p_k$ for the share of people in band $k$, which runs from the
# [edge](../book/glossary.md#edge) $a_k$ to $a_{k+1}$. Any rising curve through the boxes fits the
# table. So the table does not fix a statistic, but only [bounds](../book/glossary.md#bounds) on it.
# Statisticians call this *partial identification*
# ([Imbens and Manski](../book/references.md#imbens2003)). Asking more people would not help.
#
# - **The mean** is least if everybody sits on their lower edge, $\sum_k p_k a_k$, and greatest if
#   they sit on the upper one. The top band is [open](../book/glossary.md#open-band), so there is
#   no greatest mean.
# - **The median** lies in the band where the running share passes a half.
# - **The Gini** is least if everybody crowds as near as their band allows to one common income.
#   Between two edges, moving that income changes the average gap and the mean along straight
#   lines, so their ratio is least at an edge. The Gini can come as near to 1 as you like: give one
#   person in the top band an enormous income.


# %%
def gini(values, shares):
    gaps = np.abs(values[:, None] - values)
    return shares @ gaps @ shares / (2 * shares @ values)


low, high = edges[:-1], edges[1:]
least_mean = shares @ low
middle = np.searchsorted(shares.cumsum(), 0.5 - 1e-12)  # the band that holds the median
least_gini = min(gini(np.clip(common, low, high), shares) for common in edges[1:-1])

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.say(
    f"The mean is at least {number(least_mean)}, and the Gini at least {least_gini:.2f}. The median "
    f"lies between {number(low[middle])} and {number(high[middle])}."
)

# %% [markdown]
# Every sharper statement brings in knowledge from outside the table.
#
# ## A curve through the edges
#
# The simplest guess puts everybody at their band's [midpoint](../book/glossary.md#midpoint). Then
# the median can take only as many values as there are bands. It is better to join the dots, as
# [von Hippel, Hunter and Drown](../book/references.md#vonhippel2017) do.
#
# Straight lines work best where a curve bends little, so we first change the axes. Let $F$ be the
# share below an income $y$. Incomes spread by ratios, which suggests $\log y$. And $F$ flattens
# towards 0 and 1, which the *log odds*, $\log\{F / (1 - F)\}$, undo.

# %%
below = np.clip(shares.cumsum()[:-1], 1e-6, 1 - 1e-6)


def income_at(F):
    return np.exp(np.interp(logit(F), logit(below), np.log(edges[1:-1])))


# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.straightened(edges[1:-1], below, income_at(0.5)),
    "straightened",
    caption="The same dots on the changed axes. The median is where the line crosses log odds of 0.",
    alt="Dots of log odds against income on a log scale, joined by a rising, nearly straight line.",
)

# %% [markdown]
# ## Real tails
#
# Past the last edge there are no dots to join. The classic way on is
# [Pareto's law](../book/glossary.md#pareto-tail): the share $S$ above an income falls as a power of
# it, $S(y) = S(a)\,(y / a)^{-\alpha}$. Taking logs, two edges $a' < a$ give the exponent:
#
# $$\alpha = \frac{\log\{S(a') / S(a)\}}{\log(a / a')}.$$
#
# Call the distance above the last edge the *excess*. The mean of a positive quantity is the area
# under its share above, so the mean excess is
#
# $$\int_a^\infty (y / a)^{-\alpha}\, dy = \frac{a}{\alpha - 1}.$$
#
# The law says that $\log S$ against $\log y$ is a straight line. We have exact values of many
# variables, so we can look.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
shown = {"cps_wages: wage": "Wages", "loans: annual_income": "Borrowers' incomes"}
shown |= {"boston: MEDV": "House prices", "cces_votes: age": "Ages"}
known = incomes.variables(tests=False)
chapter.figure(
    plots.tails({title: known[key] for key, title in shown.items()}),
    "tails",
    caption="Four real tails. Pareto's line passes through the two edges that have 30% and 15% of "
    "the values above them.",
    alt="Four log-log plots of the share above a value. Incomes fall a little below a dashed line, "
    "while house prices stop at a cap and ages fall far below the line.",
)

# %% [markdown]
# Wages and incomes thin out only a little faster than the line. The house prices follow it until
# they hit a cap that their collectors set, as the very top wages do. Ages curve away at once,
# because lives end. One law cannot serve all
# four, and we would rather not ask each user what kind of variable they have.
#
# ## Learn the tail
#
# But the table holds a hint. A tail that is about to end is already falling fast at the last edges,
# so it has a large $\alpha$. We can learn what such a hint is worth. Cut real variables into bands,
# where we know the open band's true mean, and regress the truth on what the table shows.
#
# An answer must not change when dollars become cents. So we use only ratios: we predict the mean
# excess divided by the edge, from $\alpha$ and from the share in the open band, all in logs.


# %%
def pareto_exponent(tables):
    return np.log(tables.above_before / tables.above) / np.log(tables.edge / tables.edge_before)


def hints(tables):
    return np.column_stack(
        [np.ones(len(tables)), np.log(pareto_exponent(tables)), np.log(tables.above)]
    )


lessons = incomes.cut_many(seed, 20, tests=False)  # one row a table
log_excess = np.log(lessons["mean"] / lessons.edge - 1)
slopes = np.linalg.lstsq(hints(lessons), log_excess)[0]
misses = np.quantile(log_excess - hints(lessons) @ slopes, [0.025, 0.5, 0.975])


def learned_tail(tables):
    """Return the open band's mean: a lower end, a best guess and an upper end."""
    return tables.edge.to_numpy() * (1 + np.exp(hints(tables) @ slopes + misses[:, None]))


# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.lessons(
        pareto_exponent(lessons), np.exp(log_excess), learned_tail, lessons["above"].median()
    ),
    "lessons",
    caption=f"{len(lessons):,} tables cut from {len(known)} variables, with what the regression "
    "learns for an open band of the usual size.",
    alt="A falling cloud of points with a line and a shaded range through it. Pareto's curve lies "
    "above most points, and shoots up as the exponent nears 1.",
)

# %% [markdown]
# Most real tails are shorter than Pareto's, and none explodes as $\alpha$ nears 1. The scatter
# about the line is just as useful as the line. It is how wrong such a guess has been before, and
# its middle 95% gives us an interval.
#
# That completes our curve for the worked area. We spread the lowest band evenly, and give the open
# band the Pareto shape that has the learned mean. Reading the curve at many evenly spaced shares
# makes an imaginary area with exact incomes.
#
# In sorted order, the person at share $F$ is the richer in a part $F$ of their pairs, and the
# poorer in the rest. So the average gap is twice the average of $\{F - (1 - F)\}\,y$, and the Gini
# needs no pairs.

# %%
pooled = areas.counts.sum().to_numpy() / areas.counts.to_numpy().sum()  # steadier than one area's
top = {"edge_before": edges[-3], "edge": edges[-2], "above_before": pooled[-2:].sum()}
top_mean = learned_tail(pd.DataFrame([top]).assign(above=pooled[-1]))[1, 0]

F = (np.arange(100_000) + 0.5) / 100_000
tail = edges[-2] * ((1 - F) / (1 - below[-1])) ** (edges[-2] / top_mean - 1)
imagined = np.select([below[0] > F, below[-1] < F], [edges[1] * F / below[0], tail], income_at(F))
by_hand = [imagined.mean(), income_at(0.5), np.mean((2 * F - 1) * imagined) / imagined.mean()]

# %% [markdown]
# ## The library's version
#
# `summarize` and `BandRecovery` share a larger model of the same kind.
#
# - **More lessons.** Small neural networks take the place of our line. They learned from about
#   3,000 real variables, and from textbook laws of size, since few small data sets show a long tail.
# - **More hints.** They see the widths and heights of the bands all round, still without a unit.
# - **Every band.** They give each band's shape, and how far its mean may be off. They also give the
#   chance of a [heap](../book/glossary.md#heap): many people on one round number, such as 40 hours.
# - **Neighbours.** A small area's counts are ragged. They still say how many people each band holds,
#   but the shape is read from shares that lean towards those of the other areas.
#
# For an interval, the library draws many plausible curves, and works out the statistic under each.

# %%
options = {"band": "band", "count": "count", "by": "area", "first_code": 0}
result = summarize(areas.rows, edges=edges, details=True, **options)
ours = result[result["area"] == name].set_index("statistic")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.agree(
    [least_mean, low[middle], high[middle]],
    [ours.loc["mean", "minimum"], *ours.loc["median", ["minimum", "maximum"]]],
    "Our bounds on the mean and the median, and the library's,",
)
worked = ours[["estimate", "lower", "upper"]].assign(by_hand=by_hand).reset_index()
chapter.table(
    worked,
    "one_county",
    caption=f"The worked area, {literal(name)}: by hand, and by the library with its 95% interval.",
    view=plots.worked_view(worked),
)

# %% [markdown]
# ## A test on unseen variables
#
# A model always looks good on its own lessons. So we cut other variables, from which neither our
# line nor the library learned: incomes, house values, bike rentals, batting averages and more. Each
# table has up to five bands, with 5% to 30% of the values in the open one.
#
# The rivals are Pareto's law and the usual midpoint rule, which puts the open band at 1.5 times its
# edge. Pareto's mean is infinite for $\alpha \le 1$, so we let it use no exponent below 1.2.

# %%
tests = incomes.cut_many(seed, repeats, tests=True)
library = tests[["variable", "repeat"]].merge(incomes.tail_study(seed, repeats))
guesses = {
    "midpoint": [1.5 * tests.edge],
    "Pareto": [tests.edge * (1 + 1 / (np.maximum(pareto_exponent(tests), 1.2) - 1))],
    "our line": learned_tail(tests)[[1, 0, 2]],
    "library": [library.estimate, library.lower, library.upper],
}
tails = incomes.score_tails(tests, guesses)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
view = plots.tails_view(tails)
chapter.table(
    tails,
    "unseen_tails",
    caption="The open band's mean on unseen variables: the average error, and how often the 95% "
    "interval holds the truth, both in per cent. The least error is in bold.",
    view=view,
    bold=plots.least(view, "Error"),
)

# %% [markdown]
# Read the table by rows. The midpoint rule does well where a tail happens to have the length that
# it assumes, and is far off elsewhere. Pareto's law fails where a tail ends. Our line removes much
# of their error with three numbers. Its intervals hold less often than it promised, because its few
# lessons had no tail as long as that of the workers' incomes. That is why we test on other data.
#
# What no model can know is a surprise above the last edge. The house values stop at a cap, and a
# few fuels give far more heat than the rest would suggest. Two variables can give the same table, so
# an interval can be right 95% of the time across variables, but not for each one.
#
# ## Against the exact incomes
#
# Now we bring back the exact incomes of every area. We score each method by its *root mean squared
# error*, or RMSE: the square root of the average squared error, here in per cent of the truth.
#
# Agencies often publish a mean beside the bands, so we also fit each area with its mean given. The
# fit then moves each band as far as that band is in doubt, and the open band moves most.


# %%
def accuracy(areas):
    free = summarize(areas.rows, edges=areas.edges, **options)
    held = summarize(areas.rows, edges=areas.edges, known_mean="mean", **options)
    return incomes.score(free, held, areas.truth, {"midpoint": incomes.midpoint_summary(areas)})


scores = accuracy(scored)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.table(
    scores,
    "accuracy",
    caption=f"Errors over {len(scored.counts):,} areas, in per cent of the truth, and how often the "
    "95% intervals hold it.",
    view=plots.scores_view(scores),
)

# %% [markdown]
# The curve pays for the median, which midpoints can only round. For the mean, midpoints are hard to
# beat with this many bands, since their errors inside the closed bands nearly cancel. What remains
# is the open band, and on the census states the midpoint rule guesses it better than the library.
#
# The first figure shows why. The band below 200,000 is nearly empty, and the open band is not. A
# tail that thins out so slowly is usually very long, so the library expects that, and gives a wide
# interval. But in these data most of the highest incomes are bunched a little above 300,000, near
# where the midpoint rule puts them. Every state shares that surprise, so pooling them cannot reveal it. A
# known mean does, which is why it helps the Gini so much.
#
# The [Benchmarks page](../book/manual/performance.md) makes the same test on all 3,221 US counties,
# beside R's `binsmooth`.
#
# ### With fewer bands
#
# Sixteen bands are a luxury. Many surveys offer five or six, so we merge ours and try again.

# %%
coarse = accuracy(scored.merged(kept_edges))

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.table(
    coarse,
    "fewer_bands",
    caption="The same areas, with only the edges of `kept_edges`.",
    view=plots.scores_view(coarse),
)

# %% [markdown]
# Every estimate suffers, and the midpoints' median most, since it can now take only a few values. A
# known mean also helps less. It once settled the open band, but now the wide closed bands are in
# doubt too, and one number cannot settle them all.
#
# Yet on the census states, the intervals for the mean and the Gini are narrower. Merging has hidden
# the nearly empty band that made the library fear a very long tail.
#
# ## What an interval should include
#
# So far our intervals have said what *banding* lost: the truth was the figure that the same people's
# exact answers give. If those people are a sample, and you ask about the population, there is
# sampling error too.
#
# Split a person's income into their band's mean and the rest. The two parts are uncorrelated, so
# the variance of the mean of $n$ people splits into the variances between and within the bands:
#
# $$\frac{\operatorname{Var} y}{n} = \frac{\text{between}}{n} + \frac{\text{within}}{n}.$$
#
# The second term is in the plausible curves already, since the library learned from tables of every
# size. The first is the luck of the counts. With one row a respondent, `summarize` adds it, and
# follows survey weights and clusters as R's `survey` does
# ([Lumley](../book/references.md#lumley2004)).

# %%
everybody = incomes.variables(tests=True)["Workers' incomes"]
sample = np.random.default_rng(derive_seed(seed, "survey")).choice(everybody, respondents)
offered = Bands(incomes.EDGES)
answers = pd.DataFrame({"band": offered.assign(sample)})

both = summarize(answers, "band", edges=offered, first_code=0)
banding = summarize(answers, "band", edges=offered, first_code=0, sampling=False)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
survey = pd.concat(
    [banding.assign(allows_for="banding"), both.assign(allows_for="banding and sampling")]
)
truths = {"the sample": incomes.describe(sample), "the population": incomes.describe(everybody)}
chapter.save(survey, "survey")
chapter.figure(
    plots.intervals(survey, truths),
    "survey",
    caption=f"One survey of {respondents:,} workers. The narrower interval aims at the sample's own "
    "figure, and the wider one at the population's.",
    alt="For the mean, the median and the Gini, two intervals round one estimate, with lines at the "
    "sample's and the population's true values.",
)

# %% [markdown]
# For the mean and the Gini, the open band outweighs sampling, and the two intervals hardly differ.
# A larger survey shrinks the sampling error, but not the doubt about the curve. Beyond some size,
# a better question is worth more than more respondents.
#
# ## Take-aways
#
# - Bands alone bound a median, but an open band lets the mean be any size, and the Gini come near
#   1.
# - No one law suits every tail. A table hints at which kind it has, and real variables can teach
#   both what the hint is worth and how often it misleads.
# - Judge a learned model on variables that it has not seen, and its intervals too.
# - Ask for a published mean: nothing else says as much about the open band.
#
# To do this with your own table or survey, see [Summarize bands](../book/manual/summarize.md).

# %% jupyter={"source_hidden": true} tags=["hide-input"]
rmse = scores.set_index(["method", "statistic"])["rmse"]
found, plain = rmse["summarize"], rmse["midpoint"]
chapter.answer(
    f"Over {len(scored.counts):,} areas, the counts give the median to about {found['median']:.1f}%, "
    f"the mean to {found['mean']:.1f}% and the Gini coefficient, a measure of inequality, to "
    f"{found['gini']:.1f}%. Putting everyone in the middle of their band gives {plain['median']:.1f}%, "
    f"{plain['mean']:.1f}% and {plain['gini']:.1f}%. The counts cannot say how far the top band reaches. "
    "That has to be learned from other variables, or from a published mean."
)

# %% [markdown]
# ## Further reading
#
# - [Von Hippel, Hunter and Drown (2017)](../book/references.md#vonhippel2017) compare methods on the
#   tables of every US county. They find that interpolating is much faster than fitting a named distribution, and
#   that a known mean greatly improves the Gini.
# - [Blanchet, Fournier and Piketty (2022)](../book/references.md#blanchet2022) let Pareto's
#   coefficient vary with rank, and recover whole distributions from tax authorities' tables.
# - [Imbens and Manski (2003)](../book/references.md#imbens2003) show how to add sampling error to
#   bounds such as ours, when the data fix only a range.
# - [Lumley (2004)](../book/references.md#lumley2004) is the paper of R's `survey`, against which the
#   library's errors for weights, clusters and strata are tested.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 17.1 (on paper)
#
# In a town, 60% of households have under 50 thousand, 30% have from 50 to 100, and 10% have 100 or
# more. No income is negative. In thousands, find the least possible mean. Then fit Pareto's law to
# the two inner edges, and find the mean of the open band.

# %% tags=["self-check"]
chapter.self_check("17.1", None)  # your two numbers in place of None, as (least mean, open band)

# %% [markdown] tags=["solution"]
# The least mean is $0.6 \times 0 + 0.3 \times 50 + 0.1 \times 100 = 25$.
#
# The shares above 50 and 100 are 0.4 and 0.1, so $\alpha = \log 4 / \log 2 = 2$. The open band's
# mean is then $100 \times 2 / (2 - 1) = 200$. That band alone adds 20 to the town's mean, and half
# of it comes from the assumption.

# %% [markdown] tags=["exercise"]
# ### Exercise 17.2 (in code)
#
# Write `band_quantile(counts, edges, level)`. The `edges` run from 0 to infinity, and no band is
# empty. Join the inner edges by straight lines in log income and log odds. Above the last inner
# edge, use Pareto's law through the top two. The `level` is never in the lowest band.


# %% tags=["starter"]
def band_quantile(counts, edges, level):
    return None  # your code here


# %% [markdown] tags=["solution"]
# Between the edges this is `np.interp` on the changed axes. In the open band, solve
# $1 - F = S(a)\,(y / a)^{-\alpha}$ for $y$.

# %% tags=["solution"]
import numpy as np
from scipy.special import logit


def band_quantile(counts, edges, level):
    below, inner = np.cumsum(counts)[:-1] / np.sum(counts), np.asarray(edges[1:-1])
    if level <= below[-1]:
        return np.exp(np.interp(logit(level), logit(below), np.log(inner)))
    exponent = np.log((1 - below[-2]) / (1 - below[-1])) / np.log(inner[-1] / inner[-2])
    return inner[-1] * ((1 - level) / (1 - below[-1])) ** (-1 / exponent)


# %% tags=["check"]
chapter.check("17.2", band_quantile)

# %% [markdown] tags=["exercise"]
# ### Exercise 17.3 (in code)
#
# An analyst has a survey of 800 people, with weights that add up to the country's 5 million. She
# estimates the share who are poor as 14%, with a standard error of 0.016 points, by this code:
#
# ```python
# def poverty_error(poor, weights):
#     share = np.average(poor, weights=weights)
#     return np.sqrt(share * (1 - share) / weights.sum())
# ```
#
# Find the fault, and write a `poverty_error` that is right for people drawn independently. It must
# not depend on the weights' unit, and it must allow for weights that differ between the poor and
# the rest.


# %% tags=["starter"]
def poverty_error(poor, weights):
    return None  # your code here


# %% [markdown] tags=["solution"]
# She treats 5 million as her sample size, though only 800 were asked. The estimate's error is a sum
# of independent terms, one a person: their share of the weight, times their distance from the
# estimate. Its variance is estimated by the sum of those terms' squares.

# %% tags=["solution"]
import numpy as np


def poverty_error(poor, weights):
    terms = weights / weights.sum() * (poor - np.average(poor, weights=weights))
    return np.sqrt(terms @ terms)


# %% tags=["check"]
chapter.check("17.3", poverty_error)

# %% [markdown] tags=["exercise"]
# ### Exercise 17.4 (change a parameter)
#
# You may keep only four inner edges. Run the chapter with `kept_edges` set to
# `10000,20000,30000,40000`, and then to `25000,50000,100000,200000`. Before you do, predict which
# choice is better for the mean, and what happens to the intervals.

# %% [markdown] tags=["solution"]
# The first choice leaves about two in five of all workers in the open band. The mean, the Gini and
# sometimes the median then rest on the tail, and their intervals become very wide. The second
# has wide closed bands, which cost little because the curve bends little there. If you design
# a question about income, spend your edges on the top.
