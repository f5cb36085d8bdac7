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
# # 18. Who votes for whom?
#
# **Question.** Each precinct publishes how many of its voters are of each race, and how many belong
# to each party. From those totals alone, can we tell how each race divides among the parties?

# %% tags=["parameters"]
seed: int = 2026  # Seed of every random draw
data: str = ""  # Path of a file of your own, with one line a unit; empty for North Carolina
rows: str = ""  # That file's columns for one set of totals, separated by commas
columns: str = ""  # Its columns for the other set
election: str = "NZ_2017"  # Election that holds the district: NZ_2017, NZ_2020 or SCO_2007
district: str = ""  # A district to download and use in place of North Carolina, such as Epsom
every: int = 1  # Score one in this many of the tables in the last test
scheduler: str = ""  # Address of a Dask scheduler; empty for this machine

# %% tags=["setup"]
import numpy as np
import statsmodels.api as sm
from scipy.special import softmax

from uncoarsen import EcologicalTable
from uncoarsen.figures import tickets as plots
from uncoarsen.figures.text import literal, percent
from uncoarsen.publishing.chapter import Chapter
from uncoarsen.studies.field import tickets

chapter = Chapter(
    "18_split_tickets",
    seed=seed,
    data=data,
    rows=rows,
    columns=columns,
    election=election,
    district=district,
    every=every,
    scheduler=scheduler,
)

# %% [markdown] tags=["goals"]
# **You will learn to**
#
# - find what two sets of totals prove about a table, and what they only suggest;
# - derive how a regression across places mixes up people with their surroundings;
# - build a model that allows for this, and check it against the truth;
# - report a gap between two groups of voters, with an interval.
#
# **Before you start:** [chapter 7](07_group_probabilities.ipynb) for shares, and
# [chapter 4](04_bayesian_intervals.ipynb) for posteriors. **Time:** about 70 minutes.

# %% [markdown]
# ## Two sets of totals, one hidden table
#
# In an American case on voting rights, a court asks whether voters of different races prefer
# different candidates. The ballot is secret, so nobody has the
# [cross-table](../book/glossary.md#cross-table) of race by vote. Each precinct publishes only that
# table's row sums and column sums, its [margins](../book/glossary.md#margins).
#
# Estimating a table from its margins is called *ecological inference*, and usually nobody can check
# the result. Here we can. North Carolina's register of voters records both race and party, so the
# true table of our 212 precincts is known. We hide it from every method.
#
# The same problem arises when voters split their ticket between a party and a candidate, or change
# sides between elections. To follow such a case, set `district`, or give your own file as `data`.
# The code will follow you, though the prose stays in North Carolina. So the figures say *unit*, for
# a precinct, a polling station or any other place with totals of its own.

# %%
case = tickets.load_case(election, district, data, rows, columns)
race, party = case.rows, case.columns  # one line a precinct
truth = case.truth  # for checking only

# %% jupyter={"source_hidden": true} tags=["hide-input"]
view, margins = plots.margins_view(truth, race, party)
chapter.table(
    truth.melt(value_name="people", ignore_index=False, var_name="column").reset_index(names="row"),
    "official",
    view=view,
    bold=margins,
    caption=f"""The true table of {literal(case.name)}. The methods see only the bold margins, once
    for each of its {len(race)} units, and must fill in the rest.""",
)

# %% [markdown]
# In the register, *natam* is Native American, and *dem*, *rep* and *non* are Democrat, Republican
# and neither.
#
# ## A line through the precincts
#
# Start with one cell: the largest row and the largest column. What share of white voters are
# Democrats? For each precinct we know only these totals:

# %%
row, column = race.sum().idxmax(), party.sum().idxmax()
n = race.sum(axis=1).to_numpy()  # each precinct's voters
x = np.column_stack([race[row], n - race[row]])  # those in the row, and all others
y = party[column].to_numpy()

# %% [markdown]
# Suppose that in every precinct white voters are Democrats at the **rate** $a$, and all other voters
# at the rate $b$. A precinct with $x_1$ of the first kind and $x_2$ of the second then expects
#
# $$\operatorname{E} y = a x_1 + b x_2 .$$
#
# Plot each precinct's share of Democrats against its share of white voters, and this is a straight
# line. It starts at $b$, where nobody is white, and ends at $a$, where everybody is. So fit the
# line and read off its ends. That is [Goodman's regression](../book/references.md#goodman1953).

# %%
goodman = sm.WLS(y, x, weights=1 / n).fit().params  # no intercept; a count's variance grows with n

inside = truth.loc[row, column]
true_rates = np.array([inside, y.sum() - inside]) / x.sum(axis=0)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.unit_shares(
        x, y, {"Goodman's regression": goodman, "true rates": true_rates}, row, column
    ),
    "fallacy",
    caption=f"""The line says that $a$ is {percent(goodman[0])} and $b$ is {percent(goodman[1])}.
    Larger dots hold more people, and only the shaded heights are possible.""",
    alt="Units' shares in one row and one column, with a fitted line and the true one.",
)

# %% [markdown]
# The line follows the dots, yet it is steeper than the truth, and its left end is impossible. The
# trouble is the word *every* in our supposition. White voters who live among many Democrats are
# more often Democrats themselves. So both rates change from left to right, and the line credits
# that change to race.
#
# Taking a pattern between places for a pattern between people is the
# [ecological fallacy](../book/glossary.md#ecological-fallacy), which
# [Robinson](../book/references.md#robinson1950) made famous. More precincts would make the line
# more precise, and no less wrong.
#
# ## What is certain
#
# Some things follow with no supposition. Say that 70 of a precinct's 100 voters are white, and 60
# are Democrats. At most 60 are both. And only 40 are *not* Democrats, so at least $70 - 40 = 30$
# are both. For any row total $x_r$ and column total $y_c$,
#
# $$\max(0,\ x_r + y_c - n) \le \text{cell} \le \min(x_r,\ y_c).$$
#
# These are the **bounds** of [Duncan and Davis](../book/references.md#duncan1953). Adding them up
# over the precincts gives bounds for the whole.

# %%
across, down = race.to_numpy()[:, :, None], party.to_numpy()[:, None, :]
least = np.maximum(across + down - n[:, None, None], 0).sum(axis=0)
most = np.minimum(across, down).sum(axis=0)

model = EcologicalTable().fit(race, party)
chapter.agree([least, most], [model.minimum_, model.maximum_], "Our bounds and the library's")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
low, high = (end.loc[row, column] / x[:, 0].sum() for end in (model.minimum_, model.maximum_))
chapter.say(f"So $a$ certainly lies between {percent(low)} and {percent(high)}.")

# %% [markdown]
# ## A model with reasons
#
# The bounds are safe but wide, and the line is sharp but biased. We keep Goodman's idea and add
# three things that we know about voters.
#
# **1. The scatter is evidence too.** Give each row $r$ a rate $\theta_r$ between 0 and 1. If
# voters choose independently, $y$ is a sum of binomials, with mean $\sum_r x_r \theta_r$ and variance
#
# $$v = \sum_r x_r \theta_r (1 - \theta_r).$$
#
# Rates near 0 and 1 leave nothing to chance, so the dots would sit right on the line. How far they
# scatter therefore says how mixed the rates are.
#
# **2. Precincts differ.** One has a college, and another a mill. Such quirks move many voters at
# once. If they give any two neighbours a correlation $\rho$, each voter's variance is joined by
# about $n$ covariances, and the variance becomes $(1 + \rho n)\, v$.
# [Brown and Payne](../book/references.md#brown1986) do much the same. Student's $t$ in place of the
# normal curve keeps one odd precinct from steering the fit.
#
# **3. People lean with their neighbours.** This is the fallacy itself, so it deserves a derivation.
#
# ### The lean
#
# Let $q$ be the party's share overall. Suppose that it is more popular in some precinct, by
# $\delta$ in log odds, and that each voter there raises their own log odds by $\lambda \delta$.
#
# A small rise in log odds lifts a rate $\theta$ by $\theta (1 - \theta)$ times that rise. Summed
# over the voters, the count gains $\lambda \delta v$. The same rule, run backwards for the whole
# precinct, turns a change in the count into log odds: divide by $n q (1 - q)$. So following the
# neighbours adds $\lambda k \delta$ to the party's popularity, where
#
# $$k = \frac{v}{n q (1 - q)} .$$
#
# The rest of $\delta$ comes from the precinct's mix of races. Call that part $d$. Then
#
# $$\delta = d + \lambda k \delta, \qquad\text{so}\qquad \delta = \frac{d}{1 - \lambda k} .$$
#
# Popularity feeds on itself. Each voter's log odds rise by $\gamma d$, where
# $\gamma = \lambda / (1 - \lambda k)$ is the [lean](../book/glossary.md#lean), and the mean count
# gains $\gamma d v$.
#
# Now see what this does to Goodman. The mix moves the party's share by $a - b$ from one end of the
# plot to the other, and the lean adds $\gamma k$ times as much. His line has the slope
#
# $$(a - b)(1 + \gamma k).$$
#
# A small gap between the races with a strong lean draws the same line as a large gap with none.
#
# Two cautions go into the code. Five white voters among six are luck, not a neighbourhood, so
# `lasting_mix` shrinks a small precinct's mix towards the average. And if precincts differ by chance
# alone, there is nothing to lean with. So we scale $\gamma$ by the part of a typical precinct's
# variance that comes from quirks.

# %%
from uncoarsen.groups.margins.rates import lasting_mix

q = y.sum() / n.sum()
typical = np.average(n, weights=n)  # the size of the average voter's precinct


def log_likelihood(rates, rho, lean):
    v = (rates * (1 - rates)) @ x.T
    d = rates @ lasting_mix(x).T / (q * (1 - q))
    quirks = 1 - 1 / (1 + rho * typical)
    mean, variance = rates @ x.T + quirks * lean * d * v, (1 + rho * n) * v
    student = -5.5 * np.log1p((y - mean) ** 2 / variance / 10)  # 10 degrees of freedom
    return (student - np.log(variance) / 2).sum(axis=-1)


# %% [markdown]
# Since the margins can hardly tell the lean from the gap, the lean needs a real prior. We take the
# library's, which comes from places where the table is known. The rates get a flat prior, and
# $\rho$ a vague one.
#
# With two rates, brute force finds the posterior. Draw many guesses from the prior, and keep each
# in proportion to its likelihood. We do so three times, adding one reason at a time.

# %%
from uncoarsen.groups.learned import LEAN, LEAN_SD

rng = np.random.default_rng(seed)
a = rng.random(20_000_000 // max(len(n), 200))
# Waste no guesses on pairs of rates that miss the overall total by far.
b = (y.sum() - a * x[:, 0].sum()) / x[:, 1].sum() + rng.uniform(-0.03, 0.03, len(a))
guesses = np.column_stack([a, b])[(b > 0) & (b < 1)]
rho = rng.lognormal(np.log(0.01), 3, (len(guesses), 1))
lean = rng.normal(LEAN, LEAN_SD, (len(guesses), 1))

posteriors = {}
steps = {"chance alone": (0, 0), "places differ": (rho, 0), "people lean": (rho, lean)}
for step, settings in steps.items():
    weights = softmax(log_likelihood(guesses, *settings))
    posteriors[step] = rng.choice(guesses[:, 0], 4000, p=weights)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.rate_posteriors(posteriors, true_rates[0]),
    "three_steps",
    caption=f"""The posterior of $a$ as each reason is added, with a prior of {LEAN:.2f} ±
    {LEAN_SD:.2f} for the lean. A model that knows only chance is far too sure.""",
    alt="Three posterior densities of one rate, one above another.",
)

# %% [markdown]
# Each further reason raises $a$, which narrows the gap between the races, and makes us less sure of
# it. Only with the lean does the posterior reach the truth.
#
# ### From rates to each precinct's table
#
# Brute force cannot cope with a table of dozens of cells. The library's `fit_rates` uses the same
# three reasons, and approximates the posterior by a normal curve cut off at 0 and 1.
#
# Its rates describe an average precinct, but we know each precinct's margins exactly. So start from
# the rates, rescale the rows to match their totals, rescale the columns to match theirs, and
# repeat. This is *iterative proportional fitting*. Its result has the precinct's own margins, so it
# can never break the bounds.

# %%
from uncoarsen.groups.margins.rates import fit_rates
from uncoarsen.groups.margins.scaling import scale_to_margins

totals = np.column_stack([y, n - y])
pattern = fit_rates(x, totals).mean
tables = np.tile(pattern, (len(n), 1, 1))  # precinct, row, column
for _ in range(500):
    tables *= (x / tables.sum(axis=2).clip(1e-12))[:, :, None]
    tables *= (totals / tables.sum(axis=1).clip(1e-12))[:, None, :]

library = scale_to_margins(pattern, x, totals)
chapter.agree(tables, library, "Our precincts' tables and the library's", atol=1e-3)

# %% [markdown]
# `EcologicalTable` does this for every row and column at once. It does it twice, since the margins
# do not say whether the rows explain the columns or the reverse, and averages the two.
#
# ### How far to trust it
#
# There is a rival explanation that fits any margins perfectly: *neighbours are alike*. Race says
# nothing about party inside a precinct, and precincts simply differ. Between a party ballot and a
# candidate ballot that is absurd. Between two facts about the people of a state, it is often nearer
# the truth than the model is, as the renters of [chapter 12](12_learning_from_counts.ipynb) showed.
#
# So the last step is a [hedge](../book/glossary.md#hedge), a weighted mean of the two tables. The
# model's weight, `trust_`, is high when one margin predicts the other closely. How high was learned
# from ballots, schools, villages and states whose tables are known.

# %%
alike = race.T @ party.div(n, axis=0)
unhedged = EcologicalTable(hedge=False).fit(race, party).table_
hedged = model.trust_ * unhedged + (1 - model.trust_) * alike
chapter.agree(hedged, model.table_, "Our hedged table and the library's")

cells = model.cells(level=0.9).assign(truth=truth.to_numpy().ravel())

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.rates_beside_truth(cells),
    "rates",
    caption=f"""Every rate of {literal(case.name)}, with a trust of {model.trust_:.2f}. The bounds are
    certain. The intervals are narrower because they rest on the model.""",
    alt="For each cell, a grey bar for its bounds, and a dot and a line for its estimate.",
)
chapter.save(cells, "rates")

# %% [markdown]
# Goodman's line made the gap between white and black voters too wide. This estimate errs the other
# way, and credits the neighbourhood with too much. The margins cannot say how much is right, which
# is why the intervals stay wide even with so many voters.
#
# ## What a court wants to know
#
# The court's question is about a *gap*: how much more often is one race in a party than another?
# We cannot get its interval from the two rates' intervals, because their errors are linked. The
# party's total is known, so a Democrat taken from one row must be given to another. When one rate
# is too low, the other is too high, and the errors add up.
#
# Draws of whole tables carry that link. Each draw matches the margins, so compute the gap in each,
# and read off its quantiles.

# %%
draws = model.sample(4000, random_state=seed)  # draw, row, column
rates = draws / draws.sum(axis=2, keepdims=True)

second = race.sum().nlargest(2).index[-1]
i, k, j = race.columns.get_loc(second), race.columns.get_loc(row), party.columns.get_loc(column)
gap = np.quantile(rates[:, i, j] - rates[:, k, j], [0.05, 0.95])

support = model.support(versus=row, random_state=seed)
ours = support.set_index(["row", "column"]).loc[second, column]
chapter.agree(gap, ours[["difference_lower", "difference_upper"]], "Our gap and the library's")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.table(
    support,
    "support",
    view=plots.support_view(support),
    caption=f"""Each rate in percent and its gap from the row *{literal(row)}* in points, with 90%
    intervals, and the probability that the column is the row's first choice.""",
)

# %% [markdown]
# ## Does it work elsewhere?
#
# One table proves little. To score a whole table we use the
# [error index](../book/glossary.md#error-index): the per cent of people who would have to move to
# another cell to make the estimate right. A misplaced person makes one cell too full and another
# too empty, hence the half in
#
# $$\frac{100}{2 N} \sum_{\text{cells}} \lvert \text{estimate} - \text{truth} \rvert ,$$
#
# where $N$ is the number of people. We try two kinds of table, neither of which taught the hedge.
#
# - **Counties:** each of North Carolina's eight counties alone, with only its own precincts.
# - **Borrowers:** every pair of facts about chapter 12's borrowers, such as renting and a high
#   income, from the totals of each state.
#
# Two rivals are new. **The shared table** scales one table to every unit, adds up the results and
# starts again, which supposes that units differ by chance alone. **The sharpened one** raises that
# table to the power 1.01 at each step, which helps with split tickets.

# %%
scores = tickets.table_study(every, election if district else "")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.table_errors(scores),
    "errors",
    caption="Each dot is one table, and each bar is a mean. Further left is better.",
    alt="The error index of six methods on each table, in one panel for each kind of table.",
)
chapter.table(
    scores,
    "errors",
    view=plots.errors_view(scores),
    caption="The mean error index of each method, and how the intervals of `EcologicalTable` fare.",
)
missed = scores.query("kind == 'Counties'").groupby("method")["error_index"].mean()
own, rival = missed["EcologicalTable"], missed[list(tickets.RIVALS)].min()
own_rate, other_rate = (percent(rate) for rate in rates[:, [i, k], j].mean(axis=0))
chapter.answer(
    f"""Roughly. For {literal(case.name)}, the totals suggest that {own_rate} of its
    *{literal(second)}* voters and {other_rate} of its *{literal(row)}* voters go with
    *{literal(column)}*. The gap is probably between {100 * gap[0]:.0f} and {100 * gap[1]:.0f} points.
    In North Carolina's average county, our method misplaces {own:.1f}% of the voters, and its best
    rival {rival:.1f}%. But the totals *prove* much less, since they cannot separate what people are
    like from what their neighbourhoods are like."""
)

# %% [markdown]
# Where race really does divide the parties, supposing that neighbours are alike throws that away.
# Among the borrowers it is one of the better guesses, and Goodman's line goes far astray. The hedge
# is insurance. It pays among the borrowers, and costs a little in the counties, where the plain
# shared table does at least as well as ours.
#
# Look also at the intervals among the borrowers, which hold the truth less often than they promise.
# Their width is learned from how much places usually mislead, and these states mislead more. The
# margins give no sign of that. Only the bounds are safe everywhere.
#
# The [benchmarks](../book/manual/performance.md) add the official tables of 216 districts in New
# Zealand and Scotland, collected by [Pavía](../book/references.md#pavia2022), and the method of
# [Pavía and Romero](../book/references.md#pavia2024).
#
# ## Take-aways
#
# - The bounds are all that margins prove. Anything narrower rests on a model, so report both.
# - A line through places measures the gap between people times the pull of their surroundings. More
#   places make it more precise, and no less biased.
# - The errors of a table's cells are linked, so take a gap's interval from draws of whole tables.
# - When the question matters, ask some people. A small survey can settle what totals cannot.
# - For your own returns, use [`uncoarsen crosstab`](../book/manual/crosstab.md).
#
# ## Further reading
#
# - [Robinson](../book/references.md#robinson1950) shows, in seven pages on literacy in the 1930
#   census, that a correlation can change its sign between people and states.
# - [Wakefield](../book/references.md#wakefield2004) sets out what each method for two-by-two tables
#   assumes, how much the prior matters, and how much a survey adds.
# - [Imai, Lu and Strauss](../book/references.md#imai2008) separate three sources of error: the wrong
#   distribution, context, and the information that adding up destroys.
# - [Rosen, Jiang, King and Tanner](../book/references.md#rosen2001) give the hierarchical Bayesian
#   model for larger tables, with a set of rates for every station.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 18.1 (on paper)
#
# Two polling stations have 100 voters each. In the first, 90 choose the party and 80 the candidate.
# In the second, 10 choose the party and 30 the candidate. At least how many voters chose both, and
# at most how many? What would the bounds be if only the district's totals were published?

# %% tags=["self-check"]
chapter.self_check("18.1", None)  # the stations' (least, most) in place of None

# %% [markdown] tags=["solution"]
# The first station gives 70 to 80, and the second 0 to 10, so the district has 70 to 90. Its own
# totals are 100 and 110 of 200, which give only 10 to 100. Stations that differ sharply reveal a
# great deal. That helps an analyst, and should worry whoever promised a secret ballot.

# %% [markdown] tags=["exercise"]
# ### Exercise 18.2 (in code)
#
# Write `shared_step(pattern, x, y)`, one step of the shared-table method. `pattern` is a positive
# array of parties by candidates. `x` and `y` hold the margins, one line a station, and may hold
# zeros. Scale the pattern until it matches each station's margins, and return the sum of the
# stations' tables.


# %% tags=["starter"]
def shared_step(pattern, x, y):
    return None  # your code here


# %% [markdown] tags=["solution"]
# A scaled table is $u_r \cdot \text{pattern}_{rc} \cdot w_c$, so it is enough to keep each
# station's two sets of multipliers. Fed its own result again and again, this step is an
# approximate EM algorithm: fill in the hidden tables, then fit the pattern to them.

# %% tags=["solution"]
import numpy as np


def shared_step(pattern, x, y):
    w = np.ones(y.shape)
    for _ in range(500):
        u = x / (w @ pattern.T)
        w = y / (u @ pattern)
    return pattern * (u.T @ w)


# %% tags=["check"]
chapter.check("18.2", shared_step)

# %% [markdown] tags=["exercise"]
# ### Exercise 18.3 (in code)
#
# A colleague has the fitted `unit_tables_`, an array of stations by parties by candidates. To find
# the share of each party's voters who chose each candidate, she writes
#
# ```python
# def district_rates(tables):
#     return np.nanmean(tables / tables.sum(axis=2, keepdims=True), axis=0)
# ```
#
# Each row of her result sums to 1, yet the rates do not add up to the candidates' real totals. Find
# the fault, and write a correct `district_rates`.


# %% tags=["starter"]
def district_rates(tables):
    return None  # your code here


# %% [markdown] tags=["solution"]
# She averages over stations, and the question is about voters. A station with two of the party's
# voters counts as much as one with two thousand. Add up the counts first, and divide afterwards.


# %% tags=["solution"]
def district_rates(tables):
    total = tables.sum(axis=0)
    return total / total.sum(axis=1, keepdims=True)


# %% tags=["check"]
chapter.check("18.3", district_rates)

# %% [markdown] tags=["exercise"]
# ### Exercise 18.4 (change a parameter)
#
# Run the chapter with `election` set to `SCO_2007` and `district` to `Falkirk West`, which needs a
# network the first time. The rows are now parties, and the columns candidates. Compare the bounds
# with North Carolina's. Use the dots of the first figure to explain the difference.

# %% [markdown] tags=["solution"]
# The bounds say almost nothing. North Carolina's precincts run from nearly all white to nearly all
# not, and a precinct with only one kind of voter gives that kind's rate away. No Scottish station
# comes near having only one party's voters, so the dots bunch in the middle. The estimate then
# rests almost wholly on the model.
