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
# # 11. Recovering values
#
# **Question.** The bands paper fits its models to the few exact rows. How much closer can we get
# by learning from the banded rows too, and can we say honestly how close we are?

# %% tags=["parameters"]
seed: int = 2026  # Seed of every random draw
repeats: int = 6  # Random splits of each data set, and runs of each failure
large_repeats: int = 6  # Random splits of your own file, if it has over 10,000 rows
surveys: int = 16  # Simulated surveys for multiple imputation
shares: list = [0.05, 0.2]  # Shares of exact rows in each data set
data: str = ""  # Your own file, to run in place of the eight data sets
target: str = ""  # Its column of exact values
edges: str = ""  # Edges for that column with commas between, inf for an open end
features: str = ""  # Its only columns to use as features, with commas between
exclude: str = ""  # Its columns that are no features, with commas between
scheduler: str = ""  # Address of a Dask scheduler; empty for this machine

# %% tags=["setup"]
import numpy as np
import pandas as pd

from uncoarsen.core.repeats import mean_summary, median_summary
from uncoarsen.core.seeds import derive_seed
from uncoarsen.datasets.unseen import CARDS
from uncoarsen.figures import band_tables as tables
from uncoarsen.figures import recovery as plots
from uncoarsen.figures.text import listing, literal, percent, plus_minus
from uncoarsen.publishing.chapter import Chapter
from uncoarsen.studies.bands_paper.claims.benchmarks import warning_claims
from uncoarsen.studies.bands_paper.data import OWN, toy_data
from uncoarsen.studies.bands_paper.own_data import read_own
from uncoarsen.studies.bands_paper.scores import read_shares
from uncoarsen.studies.recovery import ratios
from uncoarsen.studies.recovery.imputation import gini, imputation_study, wages
from uncoarsen.studies.recovery.limits import limit_study
from uncoarsen.studies.recovery.unseen import unseen_data, unseen_study

chapter = Chapter(
    "11_recovering_values",
    seed=seed,
    repeats=repeats,
    large_repeats=large_repeats,
    surveys=surveys,
    shares=shares,
    data=data,
    target=target,
    edges=edges,
    features=features,
    exclude=exclude,
    scheduler=scheduler,
)
shares, own = read_shares(shares), read_own(data, target, edges, features, exclude)

# %% [markdown] tags=["goals"]
# **You will learn to**
#
# - derive and fit a likelihood for exact, banded and open-ended rows;
# - recover values from bands alone, by separating their spread from their ranking;
# - calibrate intervals on a few exact rows;
# - analyse banded data by multiple imputation, with standard errors that allow for the bands;
# - recognise the assumptions that no banded file can check.
#
# **Before you start:** [chapter 4](04_bayesian_intervals.ipynb),
# [chapter 6](06_benchmarks.ipynb), and likelihood in the [primer](../book/primer.md).
# **Time:** about 75 minutes.

# %% [markdown]
# ## A band is an observation
#
# Suppose a model says that someone earns about 30,000, and their band is "60,000 or more". We do
# not know their salary, but we know that the model is wrong. A
# [banded row](../book/glossary.md#banded-row) is evidence, and the paper's regressions leave it
# out.
#
# To use it, ask of each row how likely the model makes *what we saw*. Take the usual model,
# $y_i = x_i^\top\beta + \varepsilon_i$, with normal noise of standard deviation $\sigma$. It gives
# each row a bell curve, and each kind of row reads that curve in its own way.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.contributions(mean=5, scale=1, value=5.6, low=4, high=6),
    "contributions",
    caption="Every row gives the likelihood something. An exact row gives the curve's height at "
    "its value, and a banded row gives the area over its band.",
    alt="Three copies of a bell curve. The first has one vertical line, the second is shaded "
    "between two edges, and the third is shaded from one edge to the right.",
)

# %% [markdown]
# Write $m_i = x_i^\top\beta$ for the centre of row $i$'s curve. Then $(y_i - m_i)/\sigma$ is standard
# normal, with density $\varphi$ and distribution function $\Phi$. An exact row contributes the
# curve's height,
#
# $$\frac{1}{\sigma}\,\varphi\!\left(\frac{y_i - m_i}{\sigma}\right).$$
#
# Of a banded row we saw only that $a_k \le y_i < a_{k+1}$. Subtract $m_i$ from all three parts and
# divide by $\sigma$. The middle is now standard normal, and the edges have become
#
# $$\ell_i = \frac{a_k - m_i}{\sigma}, \qquad u_i = \frac{a_{k+1} - m_i}{\sigma}.$$
#
# So the row contributes the area between them, $\Phi(u_i) - \Phi(\ell_i)$. An
# [open band](../book/glossary.md#open-band) needs no special care, since $\Phi(\infty) = 1$.
#
# The rows are independent, so their contributions multiply. Choosing $\beta$ and $\sigma$ to
# maximise the product is [interval regression](../book/glossary.md#interval-regression). It assumes
# that *whether* a row is exact says nothing more about its value. Such data are called *coarsened at
# random* ([Gill, van der Laan and Robins](../book/references.md#gill1997)).
#
# We try it on 400 rows of the toy example, where $y = 4 + 3x + \varepsilon$ and $\sigma = 1$.
# Only 20 of them are exact.

# %%
from scipy.optimize import minimize
from scipy.stats import norm

toy = toy_data(400, seed)
exact = np.arange(400) < 20
x = toy.X["x"].to_numpy()
y = toy.observed(exact)  # NaN in the banded rows
lower, upper = toy.bands.bounds(toy.codes)


def log_likelihood(intercept, slope, log_sigma):
    curve = norm(intercept + slope * x, np.exp(log_sigma))
    area = curve.cdf(upper) - curve.cdf(lower)
    terms = np.where(exact, curve.pdf(y), area)
    return np.log(terms + 1e-300).sum()  # never the log of 0


by_hand = minimize(lambda guess: -log_likelihood(*guess), x0=[0, 0, 2])
print(f"y = {by_hand.x[0]:.2f} + {by_hand.x[1]:.2f} x, with σ = {np.exp(by_hand.x[2]):.2f}")

# %% [markdown]
# `IntervalRegressor` maximises the same function. It takes the features with a column of band
# codes, and a `y` that is NaN wherever only the band is known.

# %%
from uncoarsen import IntervalRegressor

interval = IntervalRegressor(toy.bands).fit(toy.X, y)
chapter.agree(by_hand.x, interval.params_, "Our likelihood and `IntervalRegressor`", atol=1e-3)

# %% [markdown]
# ### From a curve to a value
#
# Once we know a row's band, the rest of its curve is ruled out. What remains is a *truncated*
# normal, and its mean is the best guess under squared error.
#
# [Chapter 3](03_toy_example.ipynb) derived it for the oracle. Here it is again, with a fitted line
# in place of the true one:
#
# $$\hat y_i = m_i + \sigma\,\frac{\varphi(\ell_i) - \varphi(u_i)}{\Phi(u_i) - \Phi(\ell_i)}.$$
#
# The second term pulls the regression's guess into the band.

# %%
line, sigma = interval.intercept_ + interval.coef_[0] * x, interval.scale_
low, high = (lower - line) / sigma, (upper - line) / sigma
area = norm.cdf(high) - norm.cdf(low)
pulled = line + sigma * (norm.pdf(low) - norm.pdf(high)) / area
chapter.agree(pulled, interval.predict(toy.X), "The formula and `predict`")

for name, guess in {"The line alone": line, "Pulled into the band": pulled}.items():
    print(f"{name}: MSE {np.mean((toy.y - guess)[~exact] ** 2):.2f} on the banded rows")

# %% [markdown]
# ## When the curve is not normal
#
# Real values are skewed, sometimes capped, and full of [heaps](../book/glossary.md#heap): round
# numbers that many people give. We could try a log, or some other scale. But one formula then has
# two jobs. It must describe how the values are spread, and also how they depend on the features. A
# bad fit among the poorest can then stretch the tail of the richest.
#
# So we split the jobs, as *copula* models do ([Hothorn](../book/references.md#hothorn2024)). The
# bands' counts say how the values are spread. The features say only who ranks where. We build this
# in four steps, on the weekly wages of 2,000 US workers in 1988. For the first three, no row is exact.

# %%
from uncoarsen import Bands
from uncoarsen.datasets.bundled import load

workers = load("cps_wages").frame.sample(2000, random_state=seed)
wage = workers.pop("wage").to_numpy()  # Hidden from every model
bands = Bands([0, 250, 500, 750, 1000, np.inf])
band = bands.assign(wage)

# %% [markdown]
# ### Step 1: the spread
#
# Forget the features for a moment. Counting the bands tells us the fraction $F_k$ of all wages below
# each edge $a_k$.
#
# Give each worker a *normal score* $z$: the point of a standard normal curve with the same
# fraction below it. The edge $a_k$ then has the score $\Phi^{-1}(F_k)$. We join these points, with
# straight lines on a log scale, and extend the outer two lines. That gives a curve from scores to
# wages.

# %%
from scipy.interpolate import make_interp_spline

below = np.array([np.mean(band < k) for k in range(len(bands) + 1)])
z_edges = norm.ppf(below)  # from -inf to inf
log_wage_at = make_interp_spline(z_edges[1:-1], np.log(bands.edges[1:-1]), k=1)


def wage_at(z):
    return np.exp(log_wage_at(z))


# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.wage_curve(z_edges[1:-1], bands.edges[1:-1], wage_at, wage),
    "margin",
    caption="Counting the bands gives the black dots. Between them the curve has little room to go "
    "wrong. Beyond them it is a guess, which the hidden wages let us check for once.",
    alt="A rising curve of wage against normal score passes through four dots, and is dashed "
    "beyond them. A thick grey curve shows the true wages.",
)

# %% [markdown]
# ### Step 2: the ranking
#
# Scores are normal by construction, so a normal model suits them far better than it suits wages. We
# do not know a worker's score, but we know the two edges' scores that it lies between. That is an
# interval regression again. `bounds` names the columns that hold each row's own limits.

# %%
scored = workers.assign(low=z_edges[band], high=z_edges[band + 1])
ranking = IntervalRegressor(bounds=("low", "high")).fit(scored)
centre = ranking.predict(scored.assign(low=-np.inf, high=np.inf))  # features alone

# %% [markdown]
# ### Step 3: from ranks to wages
#
# Each worker's score now has a truncated normal distribution. A rising curve keeps things in
# order, so it turns each quantile of the score into the same quantile of the wage. Two quantiles
# give an interval, and the average of many gives the mean.

# %%
from scipy.stats import truncnorm

ends = (scored[["low", "high"]].to_numpy().T - centre) / ranking.scale_
score = truncnorm(*ends, loc=centre, scale=ranking.scale_)

levels = np.arange(0.01, 1, 0.02)
estimates = wage_at(score.ppf(levels[:, None])).mean(axis=0)

# %% [markdown]
# The library's `BandRecovery` takes the same steps with more care, so its answers are close to ours
# but not equal. With no exact rows, the only simple rival is the
# [midpoint](../book/glossary.md#midpoint). For that, we take the open band to be as wide as its
# neighbour.

# %%
from uncoarsen import BandRecovery

X = workers.assign(band=band)
recovered = BandRecovery(bands, random_state=seed).fit(X).predict(X)

guesses = {"Midpoint": 125 + 250 * band, "Our three steps": estimates, "BandRecovery": recovered}
misses = pd.DataFrame(guesses).sub(wage, axis=0)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
closed = np.sqrt((misses[band < 4] ** 2).mean())
table = pd.DataFrame({"rmse_closed": closed, "bias_open": misses[band == 4].mean()})
table = table.rename_axis("model").reset_index()
headings = {"rmse_closed": "Root MSE, closed bands", "bias_open": "Mean error, open band"}
chapter.table(
    table,
    "wages",
    view=tables.headed(table, {"model": "Model", **headings}, rmse_closed=round, bias_open=round),
    caption="Errors in dollars a week on these 2,000 workers, with no exact rows.",
)

# %% [markdown]
# In the closed bands there is little to win. A few facts about a worker say little about where in a
# narrow band their wage lies. The open band is another matter: a midpoint ignores the long tail,
# and falls far short.
#
# ### Step 4: let exact rows check the model
#
# Now suppose that 300 workers tell us their wage. Each wage falls at some *level* of its own
# predicted distribution: 0.5 at the median, 0.9 near the top. If the model is right, these levels
# are spread evenly between 0 and 1, and the interval from level 0.025 to level 0.975 holds 95% of
# the wages.
#
# If the model is wrong, we can still mend the interval. Take each level's distance from the nearer
# end, and find the distance that only 5% of the 300 fall short of. A new worker is like these, so
# an interval that stops at that distance misses about 5% of the time. This is
# [conformal calibration](../book/glossary.md#conformal-calibration).
#
# It matters which 300 we hear from, so we try many sets of them.

# %%
z_at = make_interp_spline(np.log(bands.edges[1:-1]), z_edges[1:-1], k=1)
level = score.cdf(z_at(np.log(wage)))
distance = np.minimum(level, 1 - level)

rng, covered = np.random.default_rng(seed), []
for _ in range(500):
    heard, others = np.split(rng.permutation(distance), [300])
    tail = np.quantile(heard, 0.05, method="lower")  # In place of 0.025
    covered.append(np.mean(others >= tail))

print(f"Plain intervals hold {np.mean(distance >= 0.025):.1%} of the wages")
print(f"Calibrated ones hold {np.mean(covered):.1%}, give or take {np.std(covered):.1%}")

# %% [markdown]
# Calibration keeps its promise on average, whatever the model gets wrong. Any one set of exact rows
# leaves it a point or so off, and fewer rows leave it further off.
#
# ### What `BandRecovery` adds
#
# 1. **The spread is learned from experience.** We joined the dots with straight lines.
#    `BandRecovery` has studied many real variables, and knows what usually lies inside bands with
#    counts like ours: how long the tail runs, and how often values heap on an edge or a round
#    number. It also knows how far off that guess tends to be, and widens its intervals to match.
#    [Chapter 17](17_income_tables.ipynb) builds this model.
# 2. **The ranking can bend.** It blends interval regression with other learners, such as trees.
#    Each row is ranked by a fit that did not see it, so the model cannot flatter itself.
# 3. **The features can reorder a band, but cannot stretch it.** Each band's rows, taken together,
#    must give back the spread of step 1.
# 4. **The exact rows correct the shape** as well as the intervals. Where their levels bunch, it
#    moves probability towards them.
#
# ## A test on fresh data
#
# We looked at these wages, and at the six data sets of [chapter 6](06_benchmarks.ipynb), while
# designing `BandRecovery`. So they flatter it, and we would not accept them as evidence from a
# paper. A fair test needs new data, picked by a rule that cannot favour the method.
#
# Our rule was fixed before any model was fitted. From each of four R packages, take two tables of
# 300 to 2,000 rows, in an order set by a hash of their names. The value is the numeric column with
# the most distinct values, cut into five bands of equal size, with the top one open.
#
# The rule gave us professors' salaries, the days since a coma, the heat in a fuel, the latitude of
# homes in Sacramento, two seasons of batting averages, the insured in US districts, and points in a
# word game. Some are odd choices, as a blind rule's will be, but we report them all. The
# [data page](../book/data.md) describes them.
#
# Nothing in `BandRecovery` was fitted or tuned to these eight, but the test is not wholly blind.
# The word game exposed a fault in its use of exact rows, which we mended, and the batters led us to
# allow for heaps.
#
# You can put [a file of your own](../book/manual/reruns.md) in their place. The figure and the
# tables then follow your file, while the prose still describes ours.
#
# Here is one whole trial: split, hide, fit and score.

# %%
from uncoarsen.bands.splits import stratified_split

name, rows = (OWN, own.data) if own else ("salaries", unseen_data("salaries"))
state = derive_seed(seed, "unseen", name, shares[0], 0)
known = stratified_split(rows.codes, shares[0], state)

model = BandRecovery(rows.bands, random_state=state).fit(rows.X, rows.observed(known))
error = np.mean((model.predict(rows.X[~known]) - rows.y[~known]) ** 2)

unseen = unseen_study(seed, repeats, large_repeats, shares, own and own.data)  # Every trial
first = unseen.query("model == 'BandRecovery' and share > 0").iloc[0]
chapter.agree(error, first["mse"], "Our trial and the study's first")

# %% [markdown]
# The yardstick is the [band mean](../book/glossary.md#band-mean), which uses no features. Beating
# it shows that the bands leak. To show that our method is worth its trouble, we need harder rivals.
#
# - **The paper's models:** its full model 4 as written, and whichever does best on each data set and
#   share of exact rows. No outsider could pick that one, so hindsight flatters it.
# - **Interval regression**, with a ridge penalty that shrinks its slopes.
# - **What a sceptic would try.** *Extra trees* are a forest of decision trees that cut at random
#   places. They learn from the exact rows, are told the band, and are clipped to it. We also try
#   the band mean corrected by a ridge regression, and the average of the two.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
if own:
    chapter.say(literal(" ".join([f"Your features are {listing(own.features)}.", *own.notices])))
titles = {OWN: own.title} if own else {key: card.title for key, card in CARDS.items()}
errors = ratios.split_errors(unseen[unseen["share"] > 0])
chapter.figure(
    plots.errors(ratios.relative_to(errors, "band mean"), titles),
    "unseen_errors",
    caption="Left of the grey line, a model beats the band mean. Each mark is the median of "
    f"{unseen['repeat'].nunique()} splits, with its 95% interval.",
    alt="Dot plots of four models' errors on each data set, with one panel for each share of exact "
    "rows, on a log scale with a line at the band mean's error.",
)
chapter.save(unseen, "unseen_splits")

# %% [markdown]
# The wins on Word games and Districts are too easy. A player's points are the opponent's plus the
# lead, and a district's kinds of insurance nearly add up to a whole. A straight line finds such a
# rule, which trees cannot draw. An average would be carried away by those two, so the table reports
# the middle case, where a *case* is one data set at one share of exact rows.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
rivals = ratios.overall_ratios(errors)
view = rivals.assign(wins=[f"{row.wins} of {row.cases}" for row in rivals.itertuples()])
view = view.replace({"their average": "ridge and trees, averaged"})
headings = {"rival": "Rival", "median": "Middle case", "worst": "Worst case", "wins": "Cases won"}
chapter.table(
    rivals,
    "unseen_rivals",
    view=tables.headed(view, headings, median=tables.times, worst=tables.times),
    caption="`BandRecovery`'s MSE over each rival's, on the same splits. Below 1 it is ahead. The "
    "best rival of each case is picked with hindsight.",
)

# %% [markdown]
# No method wins everywhere. The last line asks much of ours, since it lets the rivals send
# whichever of them turns out best. Still, each loss has a cause.
#
# ### Why it loses when it does
#
# **Sometimes there is nothing to learn.** On Professors and Coma, most of the error lies in the
# open top band, and the features say little about who is where in it. No model gets far left
# of the grey line, and one that listens to the features risks adding noise.
#
# **Sometimes the bands cannot teach what matters.** Biomass, Sacramento and the batters also have
# most of their error in an outer band, but there the features do help. Our method learns one
# ranking from all the bands, and assumes that it carries on into the tail. A banded row out there
# says only "beyond the edge", so it cannot correct that. The trees assume nothing, and copy the
# values of similar exact rows. With enough of those, they can win.
#
# **Sometimes the rule is exact.** On Word games and Districts, least squares finds the sum from a
# handful of exact rows. We reach it through ranks and a curve, which blurs it a little. Both errors
# are tiny, but their ratio is the table's worst case.
#
# ### Are the intervals honest?
#
# A 95% interval should hold 95% of the hidden values. But the whole band holds them all, so
# [coverage](../book/glossary.md#coverage) alone proves nothing. An interval must also be narrower
# than its band.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
ours = unseen[unseen["model"] == "BandRecovery"]
held = ours.groupby(["dataset", "share"], sort=False)[["coverage", "width"]].mean().reset_index()
cells = held["coverage"].map(percent) + " (" + held["width"].map(percent) + ")"
columns = held["share"].map(tables.share_text) + " exact"
chapter.table(
    held,
    "unseen_coverage",
    view=tables.crossed(cells, held["dataset"].map(titles), columns, "Data set"),
    caption="How many hidden values `BandRecovery`'s 95% intervals hold, and in brackets how much "
    "of a closed band they take up. Means over the splits. With no exact rows there is nothing to "
    "split, and only one fit.",
)

# %% [markdown]
# With exact rows the intervals are calibrated, as in step 4. Where the features say little, they
# keep their promise only by taking up most of the band.
#
# The first column has no such safety net, and rests on the shape that step 1 assumed. Where that is
# wrong, nothing in the file can say so, and the coverage falls short.
#
# The batters show the danger. Over a third of them have an average of exactly 0, and their band
# starts at 0. No count can reveal that heap, and an interval that starts just above 0 would miss
# all of it. So ours reach out to an edge where a heap is likely. Since these two tables taught us
# that, our answer leaves the first column out.
#
# ### The paper's warning
#
# [Chapter 6](06_benchmarks.ipynb) tested the paper's method. Its warning is a wider claim, which is
# true if *any* outsider can see inside the bands. We can now judge it, by the book's
# [rules](../book/verdicts.md).

# %% jupyter={"source_hidden": true} tags=["hide-input"]
if not own:
    chapter.claims(warning_claims(unseen, "unseen_errors"))
middle = rivals.set_index("rival")["median"]
chapter.answer(
    "On data that it was not tuned to, our method typically has "
    f"{middle['band mean']:.0%} of the squared error of guessing each band's mean, and "
    f"{middle['model 4']:.0%} of that of the paper's full model. Against a forest of decision "
    f"trees the figure is {middle['extra trees']:.0%}, and against the best rival, picked with "
    f"hindsight each time, {middle[ratios.BEST]:.0%}. Given some exact rows, its 95% intervals "
    f"hold {held.query('share > 0')['coverage'].mean():.0%} of the hidden values."
)

# %% [markdown]
# ## Analysing the recovered values
#
# An analyst seldom wants one person's wage. They want a regression coefficient, a centile, or the
# [Gini coefficient](../book/glossary.md#gini-coefficient), which measures inequality from 0 (all equal)
# to 1 (one person has everything).
#
# The usual shortcut fills each band with its midpoint. That erases the spread inside the bands. Our
# estimates erase much of it too, since a mean is less variable than the values it stands for. And
# either way the analysis treats guesses as facts.
#
# [Multiple imputation](../book/glossary.md#multiple-imputation) cures both faults. Fill in the
# banded rows with random *draws*, analyse the completed data, and repeat $M$ times. *Rubin's rules*
# then report the mean of the $M$ results, with the variance
#
# $$T = W + \left(1 + \frac{1}{M}\right) B.$$
#
# Here $W$ is the mean of the $M$ squared standard errors: the uncertainty that exact data would
# have too. $B$ is the variance of the $M$ results: the price of the bands.
#
# We go back to the workers, and survey 1,000 of them, in four bands, with 200 exact wages.

# %%
population = wages()
survey = population.X.sample(1000, random_state=seed)
told = np.where(np.arange(1000) < 200, population.y[survey.index], np.nan)

draws = BandRecovery(population.bands, random_state=seed).fit(survey, told).sample(survey, 20)
completed = [np.where(np.isnan(told), column, told) for column in draws.T]
indices, variances = np.transpose([gini(column) for column in completed])
total = variances.mean() + (1 + 1 / 20) * indices.var(ddof=1)

# %% [markdown]
# `pool` applies the same rules and adds an interval. Tell it the `freedom` that exact data would
# have, and it also allows for a small sample ([Barnard and Rubin](../book/references.md#barnard1999)).

# %%
from uncoarsen import pool

pooled = pool(indices, variances, freedom=999)
chapter.agree(total**0.5, pooled.se, "Our standard error and `pool`'s")
print(f"Gini coefficient {pooled.estimate:.3f}, from {pooled.lower:.3f} to {pooled.upper:.3f}")
print(f"The exact wages of all {len(population.y):,} workers give {gini(population.y)[0]:.3f}")

# %% [markdown]
# One survey can be lucky, so we draw more, and add five quantities. The coefficients come from a
# regression of log wage on years of education, part-time work, experience and its square.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
imputed, keys = imputation_study(seed, surveys), ["quantity", "method"]
chapter.figure(
    plots.imputation(median_summary(imputed, keys, "error")),
    "imputation",
    caption="How far each way of filling the bands lands from the exact answer. Marks are medians "
    f"over {surveys} surveys, and lines run from the 5th to the 95th centile.",
    alt="A dot plot of the relative error of six quantities, for midpoints, extra trees, our "
    "estimates and pooled draws, beside a line at zero.",
)
covering = imputed.groupby("method")["coverage"].mean()
chapter.say(
    "Over all six quantities, the 95% intervals from pooled draws hold the population's figure "
    f"{covering['pooled draws']:.0%} of the time, and those from midpoints "
    f"{covering['midpoints']:.0%}."
)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
bias = mean_summary(imputed, keys, "error").rename(columns={"mean": "bias", "se": "bias_se"})
bias = bias[[*keys, "bias", "bias_se"]].join(imputed.groupby(keys)["coverage"].mean(), on=keys)
cells = [f"{percent(row.bias, 1)}\n({percent(row.coverage)})" for row in bias.itertuples()]
chapter.table(
    bias,
    "imputation",
    view=tables.crossed(pd.Series(cells), bias["quantity"], bias["method"], "Quantity"),
    fold=True,
    caption="The mean errors and, in brackets, how often the 95% interval held the population's "
    f"figure. Each rests on {surveys} surveys only, so compare it with the exact wages' own.",
)

# %% [markdown]
# Midpoints and estimates pile each band's workers near one value. That shows most in the median and
# the 90th centile, which get stuck at a pile. The draws put the spread back.
#
# But draws are only as good as the model behind them, and they overstate what education is worth.
# Our model has one ranking for all the bands. Among the lowest earners, schooling matters less than
# that ranking expects, and the draws pass its mistake on. The trees make no such assumption. On the
# other hand they give one guess a row, so their intervals know nothing of the guessing.
#
# Use estimates for rows, and draws for statistics.
#
# ## What no file can check
#
# Two assumptions have run through this chapter: that the exact rows are typical of their bands, and
# that an open band's tail is like the tails we know. To see what they are worth, we simulate
# log-normal incomes, a fifth of them exact, and break one assumption at a time.
#
# - **Modest volunteers.** People low in their band are the likeliest to give an exact value.
# - **Hidden tail.** Top incomes stretch far beyond the log-normal, and none of them is exact.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
runs = limit_study(seed, repeats)
broken = runs.groupby(["scenario", "model"], sort=False)[["mse_ratio", "bias"]]
table = broken.mean().join(broken.sem().add_suffix("_se")).reset_index()
cells = pd.Series([plus_minus(100 * row.bias, 100 * row.bias_se) for row in table.itertuples()])
chapter.table(
    table,
    "limits",
    view=tables.crossed(cells, table["model"], table["scenario"].str.capitalize(), "Model"),
    caption=f"The error in the banded rows' mean income, in per cent: the mean of {repeats} "
    "simulations, with its standard error. Here `IntervalRegressor` assumes a log-normal.",
)

# %% [markdown]
# Modest volunteers teach a false shape. `BandRecovery` and the trees listen to the exact rows, and
# so are misled by them. Interval regression suffers less, because it has no shape to learn, and
# here the one that it assumes happens to be right.
#
# The hidden tail defeats them all. No method could do better except by luck, because stretching the
# tail changes nothing that the model sees.
#
# ## Take-aways
#
# - A band is an observation. Its probability belongs in the likelihood, and bands alone can fix a
#   regression line and its noise.
# - Let the bands' counts say how values are spread, and let the features say who ranks where.
# - Judge a method against strong rivals, on data that it was not tuned to.
# - For a statistic, pool the analyses of several draws. Midpoints and means lack the spread.
# - The file cannot show whether its exact rows are typical of their bands, or how long an unseen tail
#   is. State both assumptions.
#
# The [manual](../book/manual/band-estimators.md) covers survey weights, clusters and rows with bounds
# of their own.
#
# ## Further reading
#
# - [Murray](../book/references.md#murray2018) reviews why multiple imputation works, and how to
#   generate the draws. Start here.
# - [Barnard and Rubin](../book/references.md#barnard1999) show that the usual degrees of freedom can
#   exceed those of the complete data, and correct them.
# - [Gill, van der Laan and Robins](../book/references.md#gill1997) examine Heitjan and Rubin's
#   *coarsening at random*, and show that grouped data alone can never refute it.
# - [Hothorn](../book/references.md#hothorn2024) sets out likelihoods for normal scores of values with
#   any spread. He fits both parts at once, where we take two steps.
# - [Von Hippel, Hunter and Drown](../book/references.md#vonhippel2017) estimate the spread of
#   incomes from their bands, the subject of [chapter 17](17_income_tables.ipynb).
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 11.1 (on paper)
#
# A survey asks only whether income is above or below one edge, $a$. No row is exact, and the model
# is $y = \beta_0 + \beta_1 x + \varepsilon$ with normal noise.
#
# 1. Write down the probability that a row with feature $x$ lies above the edge.
# 2. Find different values of $(\beta_0, \beta_1, \sigma)$ that give every row the same probability.
#    What does that mean for recovering incomes?
# 3. Why does a second edge help?

# %% [markdown] tags=["solution"]
# 1. It is $\Phi\{(\beta_0 - a + \beta_1 x)/\sigma\}$.
# 2. Multiply $\beta_0 - a$, $\beta_1$ and $\sigma$ by any $c > 0$. The ratio does not change, so
#    neither does the likelihood, but every estimate moves $c$ times as far from the edge. The data
#    can rank people and cannot say how much they earn. `IntervalRegressor` stops with the message
#    that the scale is unidentified.
# 3. With a second edge $a'$, the data fix both $(\beta_0 - a)/\sigma$ and $(\beta_0 - a')/\sigma$.
#    Their difference is $(a' - a)/\sigma$. We know $a' - a$, so we learn $\sigma$. The band between
#    the edges is a ruler.

# %% [markdown] tags=["exercise"]
# ### Exercise 11.2 (in code)
#
# Write `mean_in_band(centre, sigma, lower, upper)`, the mean of a normal value that is known to lie
# between `lower` and `upper`. Either edge may be infinite. It must still work when the band lies
# 10 standard deviations above or below the centre. Try that case: what goes wrong with the formula
# as printed, and why on one side only?


# %% tags=["starter"]
def mean_in_band(centre, sigma, lower, upper):
    return None  # your code here


# %% [markdown] tags=["solution"]
# Far above the centre, $\Phi(\ell)$ and $\Phi(u)$ both round to 1, and their difference is 0. Far below
# it they are tiny numbers, which a computer holds accurately. By symmetry
# $\Phi(u) - \Phi(\ell) = \Phi(-\ell) - \Phi(-u)$, so we can always work on the accurate side.

# %% tags=["solution"]
from scipy.stats import norm


def mean_in_band(centre, sigma, lower, upper):
    low, high = (lower - centre) / sigma, (upper - centre) / sigma
    area = norm.cdf(-low) - norm.cdf(-high) if low > 0 else norm.cdf(high) - norm.cdf(low)
    return centre + sigma * (norm.pdf(low) - norm.pdf(high)) / area


# %% tags=["check"]
chapter.check("11.2", mean_in_band)

# %% [markdown] tags=["exercise"]
# ### Exercise 11.3 (change a parameter)
#
# Predict what happens to `BandRecovery`'s error and coverage when only 2% of the rows are exact,
# and when half are. Then set `shares` to `[0.02, 0.5]` and run the chapter again. Whose error
# depends more on the share, `BandRecovery`'s or the band mean's, and why?

# %% [markdown] tags=["solution"]
# `BandRecovery` takes most of what it knows from the bands, and there are as many of those as
# before. The band mean has only the exact rows, and 2% of a few hundred rows is one or two a band.
# By [chapter 1](01_discretization.ipynb)'s formula that raises its error by half or more, so expect
# it to suffer most. With so few rows to calibrate on, the intervals widen towards the whole band,
# and their coverage holds up.
#
# For anyone planning a release, the lesson is that keeping exact values scarce protects less than
# one might hope. [Chapter 13](13_designing_a_release.ipynb) takes that up.

# %% [markdown] tags=["exercise"]
# ### Exercise 11.4 (on paper)
#
# Three completed data sets give a slope of 0.50, 0.545 and 0.59, each with a standard error of 0.05.
# What is the pooled standard error? What fraction of the pooled variance is the price of the bands?

# %% tags=["self-check"]
chapter.self_check("11.4", None)  # your two numbers in place of None, as (error, fraction)

# %% [markdown] tags=["solution"]
# $W = 0.05^2 = 0.0025$, and $B = (0.045^2 + 0 + 0.045^2)/2 = 0.002025$. The bands add
# $(1 + 1/3)\,B = 0.0027$, so $T = 0.0052$ and the standard error is 0.072. The bands account for
# $0.0027/0.0052 = 0.52$ of the variance. They cost as much as throwing away half the sample.

# %% [markdown] tags=["exercise"]
# ### Exercise 11.5 (in code)
#
# An analyst wants the share of wages below a poverty line. `draws` has one row a worker and one
# column a completed data set. Her function finds far too few poor workers, and is very sure of it.
#
# ```python
# def share_below(draws, line):
#     best_guess = draws.mean(axis=1)
#     share = np.mean(best_guess < line)
#     return share, np.sqrt(share * (1 - share) / len(draws))
# ```
#
# Find both faults, and write a `share_below` that returns the right share and standard error.


# %% tags=["starter"]
def share_below(draws, line):
    return None  # your code here


# %% [markdown] tags=["solution"]
# Averaging a worker's draws gives their estimate back, and estimates huddle in the middle of their
# band. So hardly any fall below a line near the band's lower edge. Her error also treats the guesses
# as facts. Analyse each column, and pool afterwards.

# %% tags=["solution"]
import numpy as np


def share_below(draws, line):
    n, m = draws.shape
    each = (draws < line).mean(axis=0)
    within = np.mean(each * (1 - each) / n)
    return each.mean(), np.sqrt(within + (1 + 1 / m) * each.var(ddof=1))


# %% tags=["check"]
chapter.check("11.5", share_below)
