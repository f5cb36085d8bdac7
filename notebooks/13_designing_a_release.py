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
# # 13. Designing a release
#
# **Question.** You hold the true wages or ballots, and must publish something. Which choices protect
# the people in your file, and what does each cost the analysts who will use it?

# %% tags=["parameters"]
seed: int = 2026  # Seed of every random draw
repeats: int = 3  # Random files for each experiment
workers: int = 2000  # Rows in each file of wages, at least 2000
voters: int = 1200  # Rows in each file of ballots, at least 400
tolerance: float = 0.05  # A wage is guessed right within this share of the truth
band_counts: list = [2, 5, 20]  # Numbers of bands to try
group_counts: list = [4, 40, 400]  # Numbers of groups to try
group_size: int = 10  # Voters in each group of the experiment with noise, at most 50
epsilons: list = [0.25, 0.5, 1, 2, 4]  # Privacy budgets to try
scheduler: str = ""  # Address of a Dask scheduler; empty for this machine

# %% tags=["setup"]
import numpy as np
import pandas as pd
import seaborn as sns

from uncoarsen import Bands
from uncoarsen.core.checks import check_fraction
from uncoarsen.figures import release as plots
from uncoarsen.figures.audit import as_percent
from uncoarsen.figures.theme import new_figure
from uncoarsen.publishing.chapter import Chapter

chapter = Chapter(
    "13_designing_a_release",
    seed=seed,
    repeats=repeats,
    workers=workers,
    voters=voters,
    tolerance=tolerance,
    band_counts=band_counts,
    group_counts=group_counts,
    group_size=group_size,
    epsilons=epsilons,
    scheduler=scheduler,
)
tolerance = check_fraction(tolerance, "tolerance")

# %% [markdown] tags=["goals"]
# **You will learn to**
#
# - build an outsider, and separate what a release reveals from what could be guessed anyway;
# - break a release that looks safe, and mend it;
# - weigh risk against usefulness when you choose bands, caps and groups;
# - say what differential privacy guarantees, and on what conditions.
#
# **Before you start:** [chapter 1](01_discretization.ipynb) for edges and
# [chapter 12](12_learning_from_counts.ipynb) for counts. **Time:** about 90 minutes.

# %% [markdown]
# ## What is the release to blame for?
#
# So far we have been outsiders, recovering what others hid. Now we change sides. We own the data,
# and plan a [release](../book/glossary.md#release): a coarse version for the public.
#
# Both papers measure how well the secret can be recovered. An owner needs a different number.
# Anyone can guess that a full-time graduate earns more than a part-time school leaver, and no
# release is to blame for that. So we let the same outsider guess twice, and define the
# [risk](../book/glossary.md#risk) as
#
# $$
# \begin{aligned}
# \text{risk} &= \text{guessed with the release} \\
# &\quad - \text{guessed without it}.
# \end{aligned}
# $$
#
# Both terms are percentages of the rows, so risk is in percentage points.
# For labels, [Busa-Fekete and others](../book/references.md#busafekete2024)
# call such a gain the *reconstruction advantage*.
#
# A ballot is guessed right or wrong. A wage $y$ counts as right if the guess $u$ is within a *tolerance*
# $t$ of it: $|u - y| \le t\,y$. So each guess catches a narrow *window* of wages.
#
# ## Building an outsider
#
# Our [outsider](../book/glossary.md#outsider) has a file of workers, and has somehow learned the
# exact wages of 1,000 of them. The other wages are hidden, and only the scoring sees them.

# %%
from uncoarsen.risk.hits import known_rows
from uncoarsen.studies.release.bands import sample_rows, trial_seed

X, wages = sample_rows("cps_wages", workers, seed, repeat=0)
known = np.isin(np.arange(len(wages)), known_rows(len(wages), 1000, trial_seed(seed, 0), draw=0))


def right(guess, truth):
    return abs(guess - truth) <= tolerance * truth


# %% [markdown]
# **Step 1: aim.** The mean has the smallest squared error, but few wages may lie near it. The outsider
# wants the guess whose window is fullest. So let each known wage $y_j$ *vote* for every guess that
# would catch it, with a weight $w_{ij}$ that says how much worker $j$ resembles worker $i$:
#
# $$
# u_i = \arg\max_u \sum_j w_{ij}\, \mathbf{1}\{|u - y_j| \le t\,y_j\}.
# $$
#
# Only a few guesses need trying. Raise any guess until it is about to lose a vote: it has lost none,
# and now equals $(1 + t)\,y_j$ for some $j$.


# %%
def aim(votes, sample):
    tries = np.unique(sample) * (1 + tolerance - 1e-12)
    return tries[(votes @ right(tries, sample[:, None])).argmax(axis=1)]


everyone = np.ones((1, known.sum()))
blind = aim(everyone, wages[known])

# %% [markdown]
# The library's `best_window` finds the fullest window by sliding along the sorted wages.

# %%
from uncoarsen.risk.band_cells import best_window

_, caught = best_window(np.sort(wages[known]), everyone, tolerance)
chapter.agree(right(blind, wages[known]).sum(), caught, "The two counts of known wages caught")

# %% [markdown]
# **Step 2: use the release.** Publish five bands of equal counts. Now only workers in the same band
# get a vote, so the outsider has five guesses where there was one.

# %%
from uncoarsen.bands.binning import choose_edges

bands = choose_edges(wages, 5, "quantile")
band = bands.assign(wages)
aimed = aim(np.eye(len(bands))[:, band[known]], wages[known])

# %% jupyter={"source_hidden": true} tags=["hide-input"]
hidden = wages[~known]
chapter.figure(
    plots.guess_windows(hidden, bands.edges, blind[0], aimed, tolerance),
    "windows",
    caption="Coloured wages are guessed right. Each band, between dashed edges, gives the "
    "outsider one more place to aim. The spikes are *heaps*: amounts that many workers share.",
    alt="Two spiky histograms of wages. In the upper one a single narrow slice is coloured; "
    "in the lower one, a slice in each of the five bands.",
)
chapter.say(
    f"The outsider gets {right(blind, hidden).mean():.0%} of the hidden wages right without the "
    f"bands, and {right(aimed[band[~known]], hidden).mean():.0%} with them."
)

# %% [markdown]
# **Step 3: use the features.** The outsider also knows each worker's education, experience and region.
# Regress the known log wages on them, and let workers with similar *predictions* vote for each other.
# The same votes, with and without the bands, give the risk.

# %%
from sklearn.linear_model import Ridge


def similar(X, values, known):
    design = pd.get_dummies(X)
    score = Ridge().fit(design[known], np.log(values[known])).predict(design)
    return np.exp(-(((score[:, None] - score[known]) / (0.5 * score.std())) ** 2))


def attack(votes, values, known, band):
    same_band = band[:, None] == band[known]
    guesses = {"without": aim(votes, values[known]), "with": aim(votes * same_band, values[known])}
    return {case: right(guess, values)[~known].mean() for case, guess in guesses.items()}


ours = attack(similar(X, wages, known), wages, known, band)

# %% [markdown]
# The library's outsider follows the same steps with more care. It predicts with the `BandRecovery` of
# [chapter 11](11_recovering_values.ipynb), which also learns from everyone's band. It is told the
# quartiles of the wages, so that it can start with no exact rows at all, from how values lie
# inside bands in other real variables. Here it is on the same file,
# with the same known rows:

# %%
from uncoarsen.risk.band_trial import BandTrial

trial = BandTrial(X, wages, tolerance, draws=1, seed=trial_seed(seed, 0))
library = trial.run(bands, exact_rows=1000).hits.summary()

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.say(
    f"Our outsider finds a risk of {100 * (ours['with'] - ours['without']):.0f} points, and the "
    f"library's {100 * library['risk']:.0f} (95% interval {100 * library['low']:.0f} to "
    f"{100 * library['high']:.0f})."
)

# %% [markdown]
# More care need not mean more risk. The features also help *without* the release, and that part is
# taken off. And they thin out the votes that find the [heaps](../book/glossary.md#heap), so where
# they say little, the plain outsider of step 2 can guess as many wages, or more.
#
# ## Breaking a release
#
# A measured risk is only as good as the outsider who measured it. Take an employer with a pay scale.
# Each of its units has four rates of pay, which are set afresh every year.

# %%
rng = np.random.default_rng(seed)
unit, year, step = rng.integers([10, 5, 4], size=(2000, 3)).T
rates = rng.lognormal(10.5, 0.8, size=(10, 5, 4)).round(-1)
pay = rates[unit, year, step]
staff = pd.DataFrame({"unit": [f"unit {u}" for u in unit], "year": 2020 + year})
leaked = np.arange(2000) < 500

# %% [markdown]
# The employer plans to publish unit, year and a band of pay, and tests the plan with our regression.
# But a colleague needs no regression. She keeps a *look-up table*: only people of the same unit and
# year get a vote. We try both on several numbers of bands.

# %%
same_key = (unit[:, None] == unit[leaked]) & (year[:, None] == year[leaked])
outsiders = {"regression": similar(staff, pay, leaked), "look-up": same_key + 1e-6}
broken = pd.DataFrame(
    {"outsider": name, "n_bands": k}
    | attack(votes, pay, leaked, choose_edges(pay, k, "quantile").assign(pay))
    for name, votes in outsiders.items()
    for k in (2, 3, 4, 6, 8)
)

figure, axes = new_figure(width=5.2, height=3)
sns.lineplot(broken, x="n_bands", y="with", hue="outsider", style="outsider", markers=True, ax=axes)
axes.set(xlabel="Number of bands", ylabel="Salaries guessed right", ylim=(0, 1))
as_percent(axes.yaxis)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    figure,
    "broken",
    caption="The same releases of a pay scale, before two outsiders who know the same rows.",
    alt="Two rising curves of the share guessed against the number of bands. The look-up table's "
    "is the higher.",
)
chapter.save(broken, "broken")
six = broken.query("n_bands == 6").set_index("outsider")["with"]
chapter.say(
    f"With six bands, the regression guesses {six['regression']:.0%} of the salaries, and the "
    f"look-up table {six['look-up']:.0%}."
)

# %% [markdown]
# A unit and a year leave four possible salaries, and a narrow band seldom holds two of them. The
# regression blurs many units and years into one guess. The look-up table keeps them apart.
#
# So an audit cannot rest on one method. The library's outsider also searches for look-ups on
# combinations of columns. It judges each by hiding its *own* known rows one at a time, as in
# cross-validation. To choose by the hidden rows would use knowledge that no outsider has.
#
# ## Mending it
#
# Suppose that the employer will accept a risk of 30 points. `audit_bands` searches for the most
# informative edges under that limit, against outsiders who know anything from no salaries to 500. Then
# we send the colleague in again.

# %%
from uncoarsen import audit_bands

planned = choose_edges(pay, 6, "quantile")
audit = audit_bands(
    staff.assign(pay=pay), "pay", planned, tolerance=tolerance, max_risk=0.3, repeats=1, seed=seed
)
mended = audit.proposal.plan or Bands([0, np.inf])  # failing that, publish no pay at all
again = attack(outsiders["look-up"], pay, leaked, mended.assign(pay))

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.say(
    f"The audit takes the number of bands from six to {len(mended)}, and the colleague now "
    f"gains {100 * (again['with'] - again['without']):.0f} points."
)

# %% [markdown]
# The price is high because a unit's few rates lie far apart, so almost any edge separates them. The
# other remedy is to withhold the unit, and it works only against outsiders who do not know it already.
#
# ## How many bands, and where?
#
# Back to the wages. Publishing nothing has no risk, so we also need a measure of usefulness. Replace
# each value by the mean of its band, and see how much of the variance survives:
#
# $$
# \text{variance kept} = 1 - \frac{\text{variance within bands}}{\text{total variance}}.
# $$
#
# It depends on the analyst's scale. One who studies pay gaps uses the logarithm of the wage, and
# cares about every part of the range. One who forecasts tax uses dollars, and cares most about the top.
#
# [The bands paper](../book/references.md#stroka2024) leaves the choice of edges to future work. We
# compare the three rules of chapter 1: equal-width, quantile and k-means edges.
#
# The study repeats the trial of step 3 for each rule, number of bands and size of sample, on several
# random files. Error bars and the figures after ± are one standard error over those files. First,
# does the outsider need exact wages at all?

# %%
from uncoarsen.studies.release.bands import edges_study

by_edges = edges_study(seed, repeats, workers, tolerance, band_counts)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
quantile = by_edges.query("edges == 'quantile'")
if len(same := quantile.query("repeat == 0 and n_bands == 5 and exact_rows == 1000")):
    chapter.agree(library["risk"], same["risk"], "The trial above and the study's first file")
counts = sorted(set(by_edges["n_bands"]))
some, many = counts[(len(counts) - 1) // 2], counts[-1]
chapter.figure(
    plots.three_guessers(quantile[quantile["n_bands"].isin([some, many])]),
    "guessers",
    caption="Three guessers face quantile bands. The gap between the grey and blue curves is the "
    "features' doing. The gap between the blue and red ones is the risk.",
    alt="For two numbers of bands, three curves of the share guessed against the exact rows known.",
)
kept = ["with_release", "without_release", "risk", "tolerance", "workers"]
chapter.save(plots.averaged(by_edges, ["n_bands", "edges", "exact_rows"], kept), "explore_bands")
risk = 100 * quantile.groupby(["n_bands", "exact_rows"])["risk"].mean()
chapter.say(
    f"With {some} bands, the risk is {risk[some, 0]:.0f} points for an outsider with no exact "
    f"wage, and {risk[some, 1000]:.0f} for one with 1,000."
)

# %% [markdown]
# The edges do most of the harm by themselves. They say where to aim, and exact wages add little but
# the places of the heaps. Those help without the release too, so the risk need not rise. From here
# on, the outsider knows 1,000 wages.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
informed = by_edges.query("exact_rows == 1000")
chapter.figure(
    plots.edges_tradeoff(informed),
    "edges",
    caption="The same releases for two analysts; each mark is one number of bands. A good release "
    "lies low and to the right.",
    alt="Risk against the variance kept, of log wage and of wage, for three rules for edges.",
)
kept = ["risk", "kept_log_wage", "kept_wage", "largest_band"]
releases = plots.averaged(informed, ["edges", "n_bands"], kept)
caption = "The figure's numbers, and the share of workers in the largest band."
chapter.table(releases, "edges", caption=caption, view=plots.edges_view(releases), fold=True)
useful = releases.query("edges == 'quantile'").set_index("n_bands")["kept_log_wage"]
chapter.say(
    f"Going from {some} quantile bands to {many} takes the variance of log wages kept from "
    f"{useful[some]:.0%} to {useful[many]:.0%}, and the risk from {risk[some, 1000]:.0f} points to "
    f"{risk[many, 1000]:.0f}."
)

# %% [markdown]
# **Usefulness levels off long before risk does.** Halving a band's width removes about three quarters of
# the variance inside it, so little is soon left to gain. But every new band is one more place to aim.
#
# **Compare rules at equal usefulness, not at equal numbers of bands.** Equal widths look safe because one
# very high wage stretches them, until most workers share the lowest bands. That hides them from the
# analyst too.
#
# None of the three rules looks at risk. The search that mended the pay scale does, and
# [chapter 14](14_audit_bands.ipynb) runs it on these wages.
#
# ## Top-coding
#
# An average can hide a minority who are badly exposed. Statistical offices worry most about high
# earners, and protect them by [top-coding](../book/glossary.md#top-coding): everyone above a cap goes
# into one open band.
#
# We start from a fine ladder of bands, each edge a fifth above the last, and lower the cap step by step.

# %%
from uncoarsen.studies.release.bands import top_coding_study

by_cap = top_coding_study(seed, repeats, workers, tolerance)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.top_coding(by_cap, 0.05),
    "top_coding",
    caption="A cap changes the release only for those above it. The left panel shows what they "
    "gain, and the right what analysts lose.",
    alt="Risk for all workers and for the best paid, and the variance kept, as the cap is lowered.",
)
chapter.save(by_cap, "top_coding")
top = 100 * by_cap.groupby("top_coded")["risk_top"].mean()
chapter.say(
    f"For the best-paid 5%, the risk is {top[0]:z.0f} points with no cap, {top[0.05]:z.0f} if just "
    f"they are pooled, and {top[0.1]:z.0f} if the top 10% are."
)

# %% [markdown]
# Pooling just the people at risk is not enough. Wages thin out upwards, so an open band is crowded at its
# bottom, and the outsider aims there. Put the cap lower, and that crowd is other people.
#
# A cap can also backfire. If the file's own values are already capped, an edge just below that cap makes
# a band in which nearly everyone has the same value. The audit stops at such a band.
#
# ## Normal or mixture densities?
#
# Our outsider let the known wages vote. The bands paper fits one normal density to each band, and
# suggests trying *mixtures*: weighted sums of several normals. Here are both, fitted to the known wages
# of the middle band. BIC, a score that rewards fit and charges for each parameter, chooses the number
# of normals.

# %%
from uncoarsen.studies.release.densities import densities_study, density, fit_mixture

middle = band == len(bands) // 2
normal = fit_mixture(wages[known & middle], components=(1,), seed=seed)
mixture = fit_mixture(wages[known & middle], components=(1, 2, 4, 8), seed=seed)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
along = np.linspace(wages[middle].min(), wages[middle].max(), 400)
chapter.figure(
    plots.band_densities(wages[middle], along, [density(fit, along) for fit in (normal, mixture)]),
    "densities",
    caption="One band of wages. A normal peaks at the band's mean, wherever the heaps are.",
    alt="A spiky histogram of one band's wages, under a broad normal curve and a mixture.",
)

# %% [markdown]
# We put each density to two uses, on wages and on California's house values, with four quantile bands.
#
# - **Aiming.** Make one guess a band, at the window that the density finds likeliest.
# - **Regression.** Use the density for the features $P$ of the paper's model 4, in the band-aware reading
#   of [chapter 2](02_latent_densities.ipynb). Compare the
#   [mean squared error](../book/glossary.md#mean-squared-error) (MSE) with that of model 3, which has no $P$.

# %%
by_density = densities_study(seed, repeats, workers, tolerance)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.table(
    by_density,
    "densities",
    caption=f"One normal a band against a mixture, on the same {repeats} random files. Ratios of "
    "MSE are medians; below 1, the density helps.",
    view=plots.densities_view(by_density),
)

# %% [markdown]
# The two uses ask different things of a density. A squared error depends on its mean, which one normal
# already has right. A guess within a tolerance depends on where its peaks are, and a mixture can find
# those, given enough exact rows.
#
# Read each gain against its standard error. With only three files, a 95% interval reaches 4.3 standard
# errors to each side, not the usual 2. So a real gain of a few points can stay in doubt until you raise
# `repeats`.

# %% [markdown]
# ## How large should groups be, and who should be in them?
#
# Now the secret is a ballot, and the release is each group's [share](../book/glossary.md#share). The
# outsider knows each voter's age, sex, education, race, income and religious habits, but not their
# party. The outsider also knows who is in which group, and a small sample of ballots.
#
# With the release, the outsider fits the count likelihood of chapter 12 and makes each group's
# probabilities add up to its count. Some members need no model: a share of 0 or 1 *discloses them
# outright*, however large the group. This is the lack of diversity that
# [Machanavajjhala and others](../book/references.md#machanavajjhala2007) warn of.
#
# We form groups in three ways.
#
# - **At random,** as a lottery would.
# - **By features,** with k-means, as when results are published by age and income.
# - **By label,** with like-minded voters tending to share a group, as in real districts. These are the
#   label-dependent groups of earlier chapters.

# %%
from uncoarsen.studies.release.groups import KNOWN_LABELS, groups_study

by_groups = groups_study(seed, repeats, voters, group_counts)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.group_risks(by_groups),
    "groups",
    caption=f"Releases of {voters:,} ballots. Size and make-up both decide what a share says about "
    "a member.",
    alt="Risk and outright disclosure against the size of groups, for three kinds of groups.",
)
kept = ["with_release", "without_release", "disclosed", "risk"]
means = plots.averaged(by_groups, ["n_groups", "grouping"], kept)
chapter.save(means.assign(voters=voters, known_labels=KNOWN_LABELS), "explore_groups")
lottery = 100 * means.query("grouping == 'random'").set_index("n_groups")["risk"].sort_index()
chapter.say(
    f"Random groups of {voters / lottery.index[0]:.0f} have a risk of {lottery.iloc[0]:z.1f} "
    f"points, and groups of {voters / lottery.index[-1]:.0f} have {lottery.iloc[-1]:z.1f}."
)

# %% [markdown]
# **Size.** The share of a large random group is close to the overall share, which the outsider knew already.
#
# **Make-up.** Groups formed by label stay one-sided as they grow, so a rule about size alone cannot make
# them safe. Their risk falls in the end for another reason: the known ballots already show which way each
# large group leans. An outsider with no known ballots would owe that gain to the release.
#
# This is where the two papers meet. [The groups paper](../book/references.md#groupspaper) treats
# shares as a way to learn a classifier while keeping labels private; the bands paper treats good
# recovery as a failure of privacy. Risk tells the cases apart. Part II's outsider knew no labels,
# and so owed the whole pattern to the release. This one knows a few, and learning a pattern that a
# small survey already shows adds little risk. Learning about *these members*, from a narrow band or
# a small group, adds a lot.
#
# ## A guarantee instead of a measurement
#
# Every risk so far describes one outsider. A neighbour who knows the other ballots in your group
# subtracts them from the count and has yours, however large the group. No exact count prevents that.
#
# [Differential privacy](../book/glossary.md#differential-privacy) ([Dwork and others](../book/references.md#dwork2006))
# does, by adding chance. A release is
# $\epsilon$-differentially private if changing one person's label changes the probability of any output
# by at most a factor $e^\epsilon$. By Bayes' rule, the release can then multiply an outsider's odds on
# that label by at most $e^\epsilon$, even if all the other labels are known. The *budget* $\epsilon$ is
# the owner's to choose; smaller is safer.
#
# Two classic mechanisms meet the definition.
#
# - [Randomised response](../book/glossary.md#randomised-response)
#   ([Warner](../book/references.md#warner1965)): each person reports the truth with
#   probability $e^\epsilon / (1 + e^\epsilon)$, and otherwise the opposite. All reports are published.
# - **Noisy counts:** the owner adds a whole number $d$ to each group's count, with probability
#   proportional to $e^{-\epsilon |d|}$. One label moves a count by one, which changes that probability
#   by at most a factor $e^\epsilon$.
#
# Here are both on one group, with $\epsilon = 1$. The difference of two geometric draws has just the
# distribution that $d$ needs.

# %%
rng = np.random.default_rng(seed)
labels, epsilon = np.array([1, 1, 1, 1, 1, 1, 1, 0, 0, 0]), 1.0

truthful = rng.random(len(labels)) < np.exp(epsilon) / (1 + np.exp(epsilon))
reports = np.where(truthful, labels, 1 - labels)

up, down = rng.geometric(1 - np.exp(-epsilon), size=2)
print("labels: ", labels, " true count: ", labels.sum())
print("reports:", reports, " noisy count:", labels.sum() + up - down)

# %% [markdown]
# ### The small print
#
# The proof took for granted that one person's label moves one count by one, that it moves nothing else,
# and that the noise is unknown. So the guarantee holds only if all of these do.
#
# 1. **The groups are formed without the labels.** So is the choice of who is in the file. If you merge
#    a ward because it was unanimous, the merge itself tells, and no noise covers it.
# 2. **The seed is secret,** and cannot be guessed. Real releases need a cryptographic source of chance.
# 3. **Each person counts once.** Someone in $k$ rows or $k$ groups is protected only at $k\epsilon$.
# 4. **The noise is drawn once.** Fresh noise on the same counts averages away, so budgets add up over
#    releases. Nor may you draw again because the first result looked wrong.
# 5. **Nothing else is published from the labels without noise.** An exact total undoes it all for the
#    neighbour. Rounding or clipping the *noisy* counts is harmless.
#
# Our own example fails the second condition, since this book prints its seed. Anyone can draw the same
# noise, and take it off:

# %%
published = labels.sum() + up - down
replay = np.random.default_rng(seed)
replay.random(len(labels))  # the draws that the reports used
print("true count:", published - np.subtract(*replay.geometric(1 - np.exp(-epsilon), size=2)))

# %% [markdown]
# Even then, the guarantee covers only what a person's *own* label contributes. It does not hide their
# features or their group. And an outsider may still learn, from everyone else, how people like them vote.
#
# ### What it costs
#
# Take an outsider who knows every label but yours. The one with most to gain starts at odds of 1 to 1,
# and is right half of the time. The release lifts those odds to at most $e^\epsilon$ to 1, so
#
# $$
# \text{gain} \le \frac{e^\epsilon}{1 + e^\epsilon} - \frac{1}{2}.
# $$
#
# We release the ballots of random groups by each mechanism. The outsider knows how the noise was made,
# and updates each voter's probability by Bayes' rule. The analyst wants each group's share, so the cost
# is the typical error (the root of the MSE) of an unbiased estimate of it.

# %%
from uncoarsen.studies.release.groups import privacy_study

by_budget = privacy_study(seed, repeats, group_size, epsilons)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    plots.privacy_tradeoff(by_budget),
    "privacy",
    caption=f"Groups of {group_size} voters. Both mechanisms promise the same bound at the same "
    "budget. On the right, a good release lies low and to the left.",
    alt="Risk against the privacy budget and against the error in shares, for randomised response "
    "and noisy counts, with the guaranteed bound and the risk of exact counts.",
)
chapter.save(by_budget, "privacy")
chapter.answer(
    "Wide bands and large, mixed groups protect; both cost detail. Publishing wages in "
    f"{some} bands lets an outsider closely guess {risk[some, 1000]:.0f} more in every hundred. "
    f"With {many} bands it is {risk[many, 1000]:.0f}. But such a figure depends on the outsider: "
    f"on a pay scale, a regression guesses {six['regression']:.0%} of banded salaries and a "
    f"look-up table {six['look-up']:.0%}. Only added noise comes with a guarantee, and that has "
    "conditions."
)

# %% [markdown]
# Noisy counts add noise once a group, and randomised response once a person. What randomised response
# buys with the extra noise is that nobody, not even the owner, ever holds the true labels.
#
# Exact counts have a modest risk against this outsider. But they have no bound at all against the neighbour.
#
# ## Take-aways
#
# - Blame a release only for what it adds, but report how many are guessed right in all.
# - A low risk may only mean a weak outsider. Try plain look-ups as well as models, and choose among them
#   on the outsider's own rows.
# - Each band gives the outsider one more place to aim. Usefulness levels off long before risk does.
# - Look beyond the average, at the top band and the unanimous group.
# - Differential privacy bounds what any outsider can gain from your own label. It needs groups formed
#   without the labels, a secret seed, and a budget that counts every release.
#
# ## Further reading
#
# - [Busa-Fekete and others (2024)](../book/references.md#busafekete2024) measure an attacker's gain from
#   released labels, and so put shares and randomised response on one scale.
# - [Anonymeter](../book/references.md#anonymeter2023) audits synthetic data in the same spirit. It runs
#   a control attack beside the main one.
# - [Machanavajjhala and others (2007)](../book/references.md#machanavajjhala2007) show why a minimum
#   size is not enough: a group's secrets may be alike, and an outsider may know something already.
# - [Warner (1965)](../book/references.md#warner1965) introduced randomised response, for embarrassing
#   questions in surveys.
# - [Dwork and others (2006)](../book/references.md#dwork2006) scale the noise to how far one person can
#   move the answer. Our noisy counts use a whole-number form of their Laplace noise.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 13.1 (on paper)
#
# Wages run from 100 to 10,000 dollars, and their logarithms are uniform. The outsider knows this and has
# no features. You publish $K$ bands of equal width on the log scale, and the tolerance is 5%. Find the
# risk as a function of $K$. How many bands can you afford under a limit of 10 points, and how much of
# the variance of log wages do they keep?

# %% tags=["self-check"]
chapter.self_check("13.1", None)  # (bands, variance kept) in place of None

# %% [markdown] tags=["solution"]
# A guess $u$ is right for wages from $u / 1.05$ to $u / 0.95$. On the log scale that window has width
# $w = \log(1.05 / 0.95) \approx 0.100$ wherever it lies, and the whole range has width
# $L = \log 100 \approx 4.61$.
#
# One guess catches a share $w / L$. With $K$ bands there are $K$ guesses, which catch $Kw / L$ until
# the bands are narrower than the window. So the risk is
#
# $$
# \min(Kw / L,\, 1) - w / L,
# $$
#
# about 2.2 points for each band after the first. Five bands cost 8.7 points and six cost 10.9, so you
# can afford five.
#
# A uniform's variance is proportional to its width squared, so the variance kept is $1 - 1/K^2$: 96% for
# five bands. Risk grows in a straight line while usefulness levels off.

# %% [markdown] tags=["exercise"]
# ### Exercise 13.2 (in code)
#
# An outsider has no features, and knows only which label is commoner overall. With the release, the
# outsider guesses each group's commoner label. Write `majority_risk(labels, groups)`, which returns the
# risk as a share. Both arguments are arrays of whole numbers, and groups may differ in size. Can this
# risk be zero while some people are disclosed outright?


# %% tags=["starter"]
def majority_risk(labels, groups):
    return None  # your code here


# %% [markdown] tags=["solution"]
# In each group the outsider is right for the larger of the two counts. Without the release, the whole
# file is one group.
#
# The risk is zero whenever all groups lean the same way, even if some are unanimous. Their members go
# from probably negative to certainly negative, and a count of right guesses does not see the change. That
# is why an audit reports outright disclosure beside the risk.

# %% tags=["solution"]
import numpy as np


def majority_risk(labels, groups):
    counts, sizes = np.bincount(groups, labels), np.bincount(groups)
    with_release = np.maximum(counts, sizes - counts).sum() / len(labels)
    return with_release - max(labels.mean(), 1 - labels.mean())


# %% tags=["check"]
chapter.check("13.2", majority_risk)

# %% [markdown] tags=["exercise"]
# ### Exercise 13.3 (in code)
#
# You receive an array of 0s and 1s made by randomised response. Write `true_share(answers, epsilon)`,
# which returns an unbiased estimate of the share of true 1s.


# %% tags=["starter"]
def true_share(answers, epsilon):
    return None  # your code here


# %% [markdown] tags=["solution"]
# Let $t = e^\epsilon / (1 + e^\epsilon)$ be the chance of a truthful report, and $s$ the true share. A
# report is 1 if a true 1 is kept or a true 0 is flipped, so the expected share of 1s is
# $ts + (1 - t)(1 - s)$. Solve for $s$. The estimate can fall outside $[0, 1]$; clipping it would bias it.

# %% tags=["solution"]
import numpy as np


def true_share(answers, epsilon):
    truthful = np.exp(epsilon) / (1 + np.exp(epsilon))
    return (np.mean(answers) - (1 - truthful)) / (2 * truthful - 1)


# %% tags=["check"]
chapter.check("13.3", true_share)

# %% [markdown] tags=["exercise"]
# ### Exercise 13.4 (change a parameter)
#
# Predict what happens to each mechanism's risk, and to its error in a group's share, when `group_size`
# goes from 5 to 20. Then rerun the chapter with both values, and explain what you see at $\epsilon = 1$.

# %% [markdown] tags=["solution"]
# Randomised response publishes a report for every person, so grouping cannot change its risk. Its error
# is that of a mean of $m$ independent noises, and shrinks as $1 / \sqrt{m}$: four times the size halves it.
#
# A noisy count has one noise whatever the size, so its error shrinks as $1 / m$, to a quarter. Its risk
# falls too, since a larger count says less about any one member.

# %% jupyter={"source_hidden": true} tags=["solution", "hide-input"]
from uncoarsen.studies.release.groups import privacy_study

runs = pd.concat(privacy_study(seed, 1, size, [1]) for size in (5, 20)).query("epsilon == 1")
view = 100 * runs.set_index(["release", "group_size"])[["risk", "share_error"]].sort_index()
view = view.reset_index().set_axis(["Release", "Size", "Risk (points)", "Error (points)"], axis=1)
chapter.table(runs, "group_sizes", caption="Both mechanisms at two sizes of group.", view=view)

# %% [markdown] tags=["exercise"]
# ### Exercise 13.5 (in code)
#
# A colleague measures a look-up table as below. `keys` and `values` are arrays of whole numbers, and
# `known` marks the outsider's rows. On a file where every key is different, it reports that the outsider
# guesses everyone.
#
# ```python
# def lookup_share(keys, values, known):
#     table = pd.Series(values).groupby(keys).agg(lambda seen: seen.mode().min())
#     return np.mean(pd.Series(keys).map(table) == values)
# ```
#
# Find the two faults, and write a correct `lookup_share`. A row whose key the outsider has never seen
# counts as missed.


# %% tags=["starter"]
def lookup_share(keys, values, known):
    return None  # your code here


# %% [markdown] tags=["solution"]
# The table is built from every row, so each hidden value votes for itself. And the known rows are
# marked too, though the outsider was given them. Build on the known rows, and mark the others.

# %% tags=["solution"]
import numpy as np
import pandas as pd


def lookup_share(keys, values, known):
    table = pd.Series(values[known]).groupby(keys[known]).agg(lambda seen: seen.mode().min())
    return np.mean(pd.Series(keys[~known]).map(table) == values[~known])


# %% tags=["check"]
chapter.check("13.5", lookup_share)
