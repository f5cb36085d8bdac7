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
# # 3. The toy example
#
# **Question.** On data whose true equation we know, do the density features help? And how close
# does any model come to the lowest error that is possible?

# %% tags=["parameters"]
seed: int = 2026  # Seed of every random draw
repeats: int = 30  # Fresh draws of the data for each setting
shares: list = [0.05, 0.2, 0.5, 0.8]  # Shares of exact rows
noise: float = 1.0  # Standard deviation of the noise
scheduler: str = ""  # Address of a Dask scheduler; empty for this machine

# %% tags=["setup"]
import numpy as np
import pandas as pd

from uncoarsen.core.seeds import derive_seed
from uncoarsen.figures import band_pictures as pictures
from uncoarsen.figures import band_results as plots
from uncoarsen.figures import band_tables as tables
from uncoarsen.figures.text import number
from uncoarsen.publishing.chapter import Chapter
from uncoarsen.studies.bands_paper import comparisons, toy, toy_draw
from uncoarsen.studies.bands_paper.claims.judging import self_check
from uncoarsen.studies.bands_paper.claims.toy import error_claims, error_statements
from uncoarsen.studies.bands_paper.data import toy_data, toy_lowest_mse, toy_oracle
from uncoarsen.studies.bands_paper.scores import read_shares

chapter = Chapter(
    "03_toy_example", seed=seed, repeats=repeats, shares=shares, noise=noise, scheduler=scheduler
)
shares = read_shares(shares)

# %% [markdown] tags=["goals"]
# **You will learn to**
#
# - measure how well a small sample stands in for its population;
# - work out the lowest error that any method can reach;
# - compare two models draw by draw, and one printed number with many repeats.
#
# **Before you start:** [chapter 2](02_latent_densities.ipynb). **Time:** about an hour.

# %% [markdown]
# ## The design (§3, §3.1-3.3)
#
# The paper's first experiment is chapter 2's small case at full size: 10,000 rows of
#
# $$
# y = 4 + 3x + \varepsilon, \qquad x \sim N(0, 1), \qquad \varepsilon \sim N(0, \sigma^2).
# $$
#
# The paper does not state $\sigma$. Its model 1 has an MSE near 1, which implies $\sigma = 1$. If
# you change `noise`, the paper's numbers will describe other data than yours.
#
# Its outer edges are −8.9 and 16.8, but 10,000 rows often include a value beyond them. So we leave
# the outer bands [open](../book/glossary.md#open-band).
#
# The split into exact and banded rows is *stratified*: each band gives the same share of its rows,
# so that none is left without exact values.

# %%
from uncoarsen import Bands
from uncoarsen.bands.splits import stratified_split
from uncoarsen.datasets.simulations import make_toy

draw = make_toy(10_000, noise=noise, random_state=derive_seed(seed, "toy", 10_000, 0))
x, y = draw["x"].to_numpy(), draw["y"].to_numpy()
bands = Bands([-np.inf, 0, 5, 10, np.inf])
codes = bands.assign(y)


def keep(share):
    """Choose this share of each band's rows to stay exact."""
    return stratified_split(codes, share, derive_seed(seed, "toy", 10_000, 0, share))


# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.say(
    f"With 5% exact rows, the thinnest band keeps {np.bincount(codes[keep(0.05)]).min()} exact "
    "values."
)
chapter.choice("3.1", "The noise is not stated.", "We use σ = 1, as Table 1's model 1 implies.")
gap = "A draw of 10,000 rows often passes the outer edges, −8.9 and 16.8."
chapter.choice("3.1", gap, "We leave the outer bands open.")
chapter.choice(
    "3.1",
    "The rounding of the stratified split is not stated.",
    "We round the number of exact rows, deal them out by band size, and give each band at least "
    "one.",
)

# %% [markdown]
# ## How small can the sample be? (§3.4)
#
# The method learns each band's shape from the exact rows. So the paper first asks how well those
# rows stand in for everyone.
#
# It smooths each set of values into a curve, a *kernel density estimate*, by putting a small bell
# on every value and averaging the bells. Then it compares the two curves, $p$ and $q$, in two ways.
# One is the mean squared gap between their heights.
#
# The other is the *Jensen-Shannon divergence* ([Lin](../book/references.md#lin1991)). It asks how
# far each curve is from their average, $r = (p + q)/2$, over a grid of points $j$:
#
# $$
# \text{JS} = \frac12 \sum_j p_j \log_2 \frac{p_j}{r_j} + \frac12 \sum_j q_j \log_2 \frac{q_j}{r_j}.
# $$
#
# That is 0 for equal curves, and 1 bit for curves that do not overlap at all.

# %%
from scipy.stats import entropy, gaussian_kde

grid = np.linspace(y.min(), y.max(), 128)
p, q = gaussian_kde(y)(grid), gaussian_kde(y[keep(0.05)])(grid)
r = (p / p.sum() + q / q.sum()) / 2
divergence = (entropy(p, r, base=2) + entropy(q, r, base=2)) / 2

density = toy.density_study(seed, min(repeats, 20), noise)  # The same, at many shares
first = density.query("repeat == 0 and share == 0.05")
chapter.agree(divergence, first["jensen_shannon"], "Our divergence and the study's first")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.density_gaps(density),
    "density_gaps",
    paper="Figure 1",
    caption="What looks like an elbow on the left is a steady slope on the right. The curves show "
    "the median and the 5th to 95th centile over the draws. The dotted line marks 5% exact rows.",
    alt="Four line charts. On ordinary axes both measures stay near zero and shoot up as the "
    "banded rows near 100%. On logarithmic axes they fall steadily as the exact rows grow.",
)
chapter.save(density, "density_gaps")
gap = "The kernel, bandwidth and grid of Figure 1 are not stated."
chapter.choice("3.4", gap, "We use a Gaussian kernel, Scott's bandwidth, 128 points, and bits.")

# %% [markdown]
# The paper sees the elbow, and concludes that 5% is enough. But the logarithmic axes show that
# nothing special happens there. What counts is that 5% of these rows is still 500 values. The next
# two figures make the comparison band by band.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
for kept, label in ((0.05, "Figure 2"), (0.8, "Figure 3")):
    data, known = toy.toy_split(seed, 10_000, kept, noise=noise)
    chapter.figure(
        pictures.band_normals(toy.row_table(data, known), toy.normal_table(data, known)),
        f"normals_{100 * kept:.0f}",
        paper=label,
        caption=f"The bands' normals from {kept:.0%} exact rows (colour) and from all (dashes).",
        alt=f"A scatter of y against x with {kept:.0%} of its points coloured by band, beside four "
        "bell curves that lie close to four dashed ones.",
    )

# %% [markdown]
# Sixteen times as many exact rows leave the curves much the same. A normal has only two numbers to
# learn, and a few dozen values fix both fairly well.
#
# ## What the four models do (§3.5)
#
# Here is one whole trial: hide most of the values, fit the four models as written, and score their
# estimates of what was hidden.

# %%
from uncoarsen import LatentDensityRegressor

exact = keep(shares[0])
X = pd.DataFrame({"x": x, "band": codes})
observed = np.where(exact, y, np.nan)  # All that a model may see of y

errors = []
for k in (1, 2, 3, 4):
    estimates = LatentDensityRegressor(bands, model=k).fit(X, observed).predict(X[~exact])
    errors.append(np.mean((y[~exact] - estimates) ** 2))
    print(f"model {k}: MSE {errors[-1]:.3f}")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
data, _ = toy.toy_split(seed, 10_000, shares[0], noise=noise)
chapter.figure(
    pictures.estimates(toy.prediction_table(data, exact, seed), bands.edges),
    "estimates",
    paper="Figure 4",
    caption="Indicators break the line into one piece for each band, and densities bend it. The "
    "estimates are in colour, over the true values in grey. Exact rows are darker.",
    alt="Four scatter plots. Model 1 is a straight line, model 2 a wavy line, model 3 four "
    "parallel segments and model 4 four wavy segments.",
)

# %% [markdown]
# The paper reads the bends as welcome flexibility. But we know the truth here: given $x$ alone, the
# mean of $y$ is a straight line. Model 2 as written sees only $x$, so any bend takes it away from
# the best it could do.
#
# ## The lowest possible error
#
# What is the best that *any* method could do with $x$ and the band? Given $x$, the value is normal
# with mean $m = 4 + 3x$. The band then cuts a slice out of that bell curve, between $a_k$ and
# $a_{k+1}$. The best estimate is the mean of the slice.
#
# Work in standard units, $z = (y - m)/\sigma$, in which the slice runs from $\ell = (a_k - m)/\sigma$
# to $u = (a_{k+1} - m)/\sigma$. Its area is $\Phi(u) - \Phi(\ell)$, where $\Phi$ is the standard
# normal distribution function.
#
# The bell has a handy property: its slope is $\varphi'(z) = -z\,\varphi(z)$. So
# $\int_\ell^u z\,\varphi(z)\,dz = \varphi(\ell) - \varphi(u)$. Divide by the area, and go back to
# the units of $y$:
#
# $$
# \operatorname{E}[y \mid x, k] = m + \sigma\,\frac{\varphi(\ell) - \varphi(u)}{\Phi(u) - \Phi(\ell)}.
# $$
#
# This estimate needs the true equation, so it is an [oracle](../book/glossary.md#oracle). We call its
# expected MSE the *floor*: no method can do better on average.

# %%
from scipy.stats import norm

m = 4 + 3 * x
lower, upper = ((edge - m) / noise for edge in bands.bounds(codes))
area = norm.cdf(upper) - norm.cdf(lower)
best = m + noise * (norm.pdf(lower) - norm.pdf(upper)) / area

floor = toy_lowest_mse(bands.edges, noise)  # The library integrates over x, with no simulation.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.say(
    f"The floor is **{number(floor)}**, and on our rows the oracle scores "
    f"{number(np.mean((y - best) ** 2))}."
)

# %% [markdown]
# Without the band, the floor would be $\sigma^2$. The gap between the two is all that the band can
# tell someone who already knows $x$ and the equation.
#
# ## The experiment (§3.5)
#
# The paper's Table 1 gives one MSE for each model and each share of exact rows. We call these the
# *printed* values. We repeat the whole experiment on fresh draws, to see how much such a number moves
# by chance.
#
# We run two sizes. The paper says 10,000 rows, but its coverages ([chapter 4](04_bayesian_intervals.ipynb))
# are all whole counts out of 950, 800, 500 or 200. Those are the numbers of banded rows among 1,000.

# %%
results = toy.toy_study(seed, repeats, shares, noise)

trials = results.query(
    "rows == 10_000 and share == @shares[0] and reading in ['any', 'as_written']"
)
by_model = trials.pivot(index="repeat", columns="model", values="mse_out").filter(like="model")
chapter.agree(errors, by_model.loc[0], "Our trial and the study's first")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
summary = comparisons.beside_printed(results, 1, by=["rows", "share"])
chapter.figure(
    plots.error_panels(summary[summary["share"].isin([shares[0], shares[-1]])], floor=floor),
    "errors",
    caption=f"Our errors over {repeats} draws, beside the printed ones. Further left is better. "
    "The paper has one model 2 and one model 4, so their crosses repeat for each reading. A single "
    "draw can land left of the dashed floor, but no method can on average.",
    alt="Dot plots of mean squared error for ten models at two sizes, with crosses for the printed "
    "values and a dashed line at the lowest possible error.",
)
chapter.choice(
    "3.1",
    "The text says 10,000 rows, while Tables 1 and 2 point to 1,000.",
    "We run both sizes. Table 1 is judged at 10,000 rows, and Table 2 at 1,000.",
)

# %% [markdown]
# Find model 3, which has the indicators and no densities. The gap between it and the floor is all
# that is left for model 4 to win, however good the densities are. Then look at the crosses: we
# shall come back to those that lie left of the floor.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
for part, sample in (("out", "Out-of-sample"), ("in", "In-sample")):
    chapter.table(
        **tables.printed_beside_ours(summary, [f"mse_{part}", f"r2_{part}"]),
        name=f"table1_{part}",
        paper="Table 1",
        fold=True,
        caption=f"{sample} scores: the median of {repeats} draws, with the 5th and 95th centile. "
        "The lowest MSE of each setting is bold.",
    )
gap = "The text lists shares of 5, 10, 20 and 50%; the tables use 5, 20, 50 and 80%."
chapter.choice("3.4", gap, "We follow the tables.")
gap = "Each printed result appears to come from one split."
chapter.choice("3.5", gap, "We give medians over repeats, with fresh data in a simulation.")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
large = results[results["rows"] == 10_000]
times = large.groupby(["share", "model", "reading"], sort=False)["seconds"].median().reset_index()
printed_times = comparisons.printed_results(1)[["share", "model", "printed_seconds"]]
times = times[times["model"].str.startswith("model")].merge(printed_times, how="left")
headings = {"share": "Exact", "model": "Model", "printed_seconds": "Printed", "seconds": "Ours"}
chapter.table(
    times,
    "table1_times",
    paper="Table 1",
    fold=True,
    view=tables.headed(times, headings, seconds=lambda seconds: number(seconds, 1)),
    caption="Seconds to fit and estimate, at 10,000 rows. The machines differ, so it is no race.",
)

# %% [markdown]
# ### Two models, draw by draw
#
# Some draws are easy for every model, and some are hard. Comparing two models on the same draw
# cancels that luck. This is a [paired difference](../book/glossary.md#paired-difference).
#
# Each draw is as likely to fall above the true median of the differences as below it, like a
# tossed coin. So the binomial distribution says how far in from the two ends of the sorted
# differences we may step, and still enclose that median 95% of the time.

# %%
from scipy.stats import binom

cuts = np.sort(1 - by_model["model 2"] / by_model["model 1"])  # The part of the MSE removed
step = max(int(binom.ppf(0.025, repeats, 0.5)), 1)

print(f"median {np.median(cuts):.1%}, from {cuts[step - 1]:.1%} to {cuts[-step]:.1%}")

# %% [markdown]
# A negative cut is a loss. Part I's verdicts rest on intervals like this one, which need at least
# six draws. The figure has one for each share and reading, at 10,000 rows. It shows the *change* in
# MSE, so there a loss is positive.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
gains = comparisons.density_gains(large, ["share"], 1)
chapter.figure(
    plots.gain_panels(gains),
    "density_effects",
    caption="The densities help where a mark lies left of the line, and harm where it lies right. "
    "Each mark is a median over the draws, with its 95% interval.",
    alt="Two dot plots of the change in error from adding the densities, with one row for each "
    "share of exact rows and one mark for each reading.",
)
chapter.save(gains, "gains")
gap = "Model 2 is labelled the baseline, while §5.2 compares it with model 1."
chapter.choice("3.3", gap, "We compare model 2 with model 1, and model 4 with model 3.")

# %% [markdown]
# As written, the densities do harm, and more exact rows do not cure it. That is chapter 2's leak.
# The fit learns to lean on a $P$ made from true values, and is then handed one made from guesses.
# More rows only teach it the wrong lesson more firmly.
#
# The other two readings help model 2, because they tell it the band. Model 3 knows the band
# already, so they have little to add to it.
#
# ## Where do the printed errors come from?
#
# Several printed values lie below the floor for $\sigma = 1$. That can happen by luck. An MSE is a
# mean of squared errors, and has a standard error like any other mean: the spread of one row's
# squared error, divided by the root of the number of rows.

# %%
pool = toy_data(200_000, seed)
spread = np.std((pool.y - toy_oracle(pool)) ** 2)

luck = comparisons.printed_results(1).query("model == 'model 4'")[["share", "printed_mse_out"]]
for rows in (10_000, 1000):
    standard_error = spread / np.sqrt(rows * (1 - luck["share"]))
    luck[f"errors_below_{rows}"] = (toy_lowest_mse() - luck["printed_mse_out"]) / standard_error

# %% jupyter={"source_hidden": true} tags=["hide-input"]
headings = ["Exact rows", "Printed MSE", "Gap if 10,000 rows", "Gap if 1,000 rows"]
one_decimal = dict.fromkeys(luck.columns[2:], "{:.1f}".format)
chapter.table(
    luck,
    "luck",
    view=tables.headed(luck, dict(zip(luck, headings, strict=True)), **one_decimal),
    caption="How far the printed MSE of model 4 lies below the floor for σ = 1, in standard "
    "errors. A gap beyond about 2 is unusual.",
)

# %% [markdown]
# With 10,000 rows, the first three gaps are far beyond luck. With 1,000 they are smaller, but still
# unusual.
#
# ### Finding the paper's own draw
#
# Was it one lucky draw? We can look, because the paper leaves two fingerprints of its data.
#
# 1. Its outer edges, −8.9 and 16.8, look like the smallest and the largest value, rounded.
# 2. Each line of Table 1 gives away the variance of $y$, since $R^2 = 1 - \text{MSE}/\operatorname{Var}(y)$.
#
# The paper gives no seed. The natural first guess is the plainest NumPy code, with that most
# popular of seeds, 42.

# %%
table_1 = comparisons.printed_as_run(1)
among_exact = table_1["mse_in"] / (1 - table_1["r2_in"])
among_banded = table_1["mse_out"] / (1 - table_1["r2_out"])
implied = np.median(table_1["share"] * among_exact + (1 - table_1["share"]) * among_banded)
print(f"Table 1 implies a variance of {implied:.3f}")

for rows in (10_000, 1000):
    legacy = np.random.RandomState(42)  # The stream of np.random.seed(42)
    values = 4 + 3 * legacy.randn(rows) + legacy.randn(rows)
    print(f"{rows:>6} rows: {values.min():.2f} to {values.max():.2f}, variance {values.var():.3f}")

# %% [markdown]
# A match means little until we know how often one comes by chance. So we try a thousand seeds.

# %%
draws = toy_draw.fingerprints(1000).round({"min": 1, "max": 1})

for found in draws.query("min == -8.9 and max == 16.8").itertuples():
    print(f"Seed {found.draw} gives both edges, and with 1,000 rows variance {found.variance:.3f}")

# %% [markdown]
# One other seed gives the edges, but only 42 gives the variance too. So the outer edges appear to
# come from 10,000 rows of it, and the tables from 1,000.
#
# We did not find the splits. But an error over *all* rows, exact and banded together, depends little on
# the split, so we can still compare.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
redrawn = comparisons.over_all_rows(toy_draw.draw_study(seed, 15, [0.05, 0.2, 0.5, 0.8]))
headings = {"model": "Model", "share": "Exact", "printed_mse_all": "Printed"}
headings |= {edges: f"Ours, {edges}" for edges in toy_draw.EDGES}
chapter.table(
    redrawn,
    "paper_draw",
    paper="Table 1",
    view=tables.headed(redrawn, headings),
    caption="Table 1 beside the draw that it appears to rest on. Each number is the MSE over all "
    "1,000 rows. Ours are medians of 15 splits.",
)

# %% [markdown]
# Model 1 uses no bands, and it matches. Model 3 does not match with the edges that the paper
# states. So luck does not explain the low errors, but finer bands would: with five bands of equal
# size, model 3 matches too.
#
# We came to five bands by trying, after we had seen the table. They are a possible explanation and
# no more, and no verdict rests on this draw.
#
# ## The paper's claims
#
# The [rules](../book/verdicts.md) use fresh draws of 10,000 rows, the size that the paper states.
#
# A claim can fail in two ways. Our rerun may differ from the paper's table, or that table may not
# support the paper's sentence. The [scorecard](16_scorecard.ipynb) tells the two apart, by putting
# the printed numbers through the same rules.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.claims(error_claims(density, results))
chapter.save(self_check(error_statements, 1), "self_check")
cut = gains.query("pair == 'model 2 against model 1' and reading == 'as_written'")["gain"].median()
plain = large.loc[large["model"] == "model 3", "mse_out"].median()
chapter.answer(
    "Adding the densities to a straight line, as the paper writes them, makes its error "
    f"{tables.change(cut)}. A regression that is simply told each row's band comes within "
    f"{abs(plain / floor - 1):.0%} of the lowest possible error, with no densities at all."
)

# %% [markdown]
# ## Take-aways
#
# - In a simulation, work out the floor first. It shows how much there is to gain, and which
#   results are too good to expect again.
# - As written, model 2 cannot beat the true straight line on average, since both see only $x$.
# - One split gives one draw from a distribution of scores. Report the spread.
#
# [Chapter 11](11_recovering_values.ipynb) turns the oracle's formula into a method, by estimating
# the equation.
#
# ## Further reading
#
# - [Morris, White and Crowther](../book/references.md#morris2019) give a plan for designing and
#   reporting a simulation study. Read it before you run your own.
# - [Koehler, Brown and Haneuse](../book/references.md#koehler2009) show how to measure a
#   simulation's own error, and how to choose the number of repeats.
# - [Lin](../book/references.md#lin1991) introduces the Jensen-Shannon divergence, which stays
#   finite even where one curve is zero.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 3.1 (on paper)
#
# Let $f(x)$ be any estimate that uses $x$ but not the band. Show that its expected squared error on
# a new row is at least $\sigma^2$. Why can model 2's *in-sample* MSE still fall far below that?
#
# What is the expected squared error of $f(x) = 4 + 2.5x$, when $\sigma = 1$?

# %% tags=["self-check"]
chapter.self_check("3.1", None)  # the error, in place of None

# %% [markdown] tags=["solution"]
# Write $y - f(x) = \varepsilon + \{m - f(x)\}$ with $m = 4 + 3x$. The noise has mean 0 and is
# independent of $x$, so the cross term vanishes:
#
# $$
# \operatorname{E}\big[\{y - f(x)\}^2\big] = \sigma^2 + \operatorname{E}\big[\{m - f(x)\}^2\big] \ge \sigma^2.
# $$
#
# For $f(x) = 4 + 2.5x$ the last term is $\operatorname{E}[(0.5x)^2] = 0.25$, so the error is 1.25.
#
# In sample, model 2's densities are computed from $y$ itself. Its fitted values are then not a
# function of $x$ alone, and the argument does not apply.

# %% [markdown] tags=["exercise"]
# ### Exercise 3.2 (in code)
#
# Write `best_estimate(centre, sd, lower, upper)`: the mean of a normal value with that centre and
# standard deviation, given that it lies between `lower` and `upper`. Either edge may be infinite.
# Before you run it, guess the result when the centre is on the lower edge of an open band.


# %% tags=["starter"]
def best_estimate(centre, sd, lower, upper):
    return None  # your code here


# %% [markdown] tags=["solution"]
# Standardise the edges, apply the formula, and scale back. With the centre on the edge, half the
# bell is left, and its mean lies $\sqrt{2/\pi} \approx 0.8$ standard deviations inside the band.

# %% tags=["solution"]
from scipy.stats import norm


def best_estimate(centre, sd, lower, upper):
    low, high = (lower - centre) / sd, (upper - centre) / sd
    chance = norm.cdf(high) - norm.cdf(low)
    return centre + sd * (norm.pdf(low) - norm.pdf(high)) / chance


# %% tags=["check"]
chapter.check("3.2", best_estimate)

# %% [markdown] tags=["exercise"]
# ### Exercise 3.3 (change a parameter)
#
# Rerun with `noise` set to 3. Does model 1 still beat the band mean? Does the band now remove a
# larger or a smaller part of the error? Explain both.

# %% jupyter={"source_hidden": true} tags=["solution", "hide-input"]
noisy = pd.DataFrame(toy.toy_cell(seed, 10_000, 3.0, [0.05], 0)).groupby("model")["mse_out"].first()
chapter.say(
    f"On one draw, model 1 scores {number(noisy['model 1'])} and the band mean "
    f"{number(noisy['band mean'])}. The band lowers the floor by "
    f"{1 - toy_lowest_mse(noise=3.0) / 9:.0%}, against {1 - toy_lowest_mse():.0%} with σ = 1."
)

# %% [markdown] tags=["solution"]
# With little noise, $x$ usually tells us the band already. With much noise it does not, and the
# band is news. A release reveals most where the features say least.
