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
# # 1. What a band hides
#
# **Question.** A survey publishes "30,000 to 40,000" in place of your salary. How much has it
# hidden, and does it matter where the edges fall?

# %% tags=["parameters"]
seed: int = 2026  # Seed of every random draw
repeats: int = 30  # Random samples of exact values
dataset: str = "bike"  # Values to band: bike, california, auto_mpg, boston, student or cps_wages
n_bands: int = 4  # Number of bands
scheduler: str = ""  # Address of a Dask scheduler; empty for this machine

# %% tags=["setup"]
import numpy as np

from uncoarsen.core.seeds import derive_seed
from uncoarsen.datasets.bundled import load
from uncoarsen.datasets.cards import CARDS
from uncoarsen.figures import band_pictures as pictures
from uncoarsen.figures import band_tables as tables
from uncoarsen.publishing.chapter import Chapter
from uncoarsen.studies.bands_paper import discretization
from uncoarsen.studies.bands_paper.claims.method import edge_claims, kmeans_gains
from uncoarsen.studies.bands_paper.comparisons import median_intervals

chapter = Chapter(
    "01_discretization",
    seed=seed,
    repeats=repeats,
    dataset=dataset,
    n_bands=n_bands,
    scheduler=scheduler,
)

# %% [markdown] tags=["goals"]
# **You will learn to**
#
# - turn values into bands, and measure how much of their variance the bands hide;
# - compare three ways of choosing edges;
# - say why a handful of exact values is worth so much to someone who wants the rest.
#
# **Before you start:** means and variances, as in the [primer](../book/primer.md).
# **Time:** about 30 minutes.

# %% [markdown]
# ## Why publish bands? (§1)
#
# People who will not tell a stranger their salary will often tick a range. Offices that hold exact
# figures often publish ranges too, in the hope that nobody can be picked out. We call such a range
# a [band](../book/glossary.md#band), and its ends [edges](../book/glossary.md#edge).
#
# Part I follows a paper by [Stroka and Heumann](../book/references.md#stroka2024), which we call
# the *bands paper*. It argues that this protection is weaker than it looks. A band is seldom
# published alone: it comes with *features*, such as age and working hours. And a few people's
# exact values may be known from elsewhere. Put the three together, the paper says, and regression
# recovers much of what was hidden.
#
# Before we try that, we need to know how much was hidden in the first place. The § marks in our
# headings point to the paper's sections. You do not need the paper to follow along.
#
# ## From values to bands (§2, §2.2)
#
# Take the fuel economy of some cars, and the edges that the paper uses for them. $K$ bands need
# $K + 1$ edges, $a_0 < \dots < a_K$. A value $y$ gets the code $k$ when $a_k \le y < a_{k+1}$.
# The paper calls this *discretization*, and a band an *ordinal class*.

# %%
mpg = load("auto_mpg").y
edges = [8, 16, 24, 32.5, 48]

# A value's code is the number of inner edges that it has reached.
codes = sum((mpg >= edge).astype(int) for edge in edges[1:-1])

# %% [markdown]
# The library's `Bands` does the same, and also checks the edges and the values.

# %%
from uncoarsen import Bands

chapter.agree(codes, Bands(edges).assign(mpg), "Our codes and those of `Bands`")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    pictures.banding(mpg, codes, edges, "Miles a gallon"),
    "banding",
    caption="The owner of the data holds every value. What is published, the *release*, says only "
    "which band each value is in.",
    alt="A histogram of fuel economy coloured by four bands, beside a chart of four bars that "
    "count the cars in each band.",
)

# %% [markdown]
# ## What is lost (§2.2)
#
# Suppose you must guess each car's value, and we score you by the
# [mean squared error](../book/glossary.md#mean-squared-error), or MSE. Knowing nothing, your best
# guess is the overall mean, and your MSE is the variance. Knowing the band, your best guess is the
# [band mean](../book/glossary.md#band-mean).
#
# Write $\mu$ for the overall mean and $\mu_k$ for the mean of band $k$. A value's distance from
# $\mu$ is made of two steps: from $\mu$ to its band's mean, and from there to the value.
#
# $$
# y - \mu = (\mu_k - \mu) + (y - \mu_k).
# $$
#
# Square both sides, and average over the rows. The product of the two steps drops out, because
# within each band the first step is constant and the second averages to zero. What remains is the
# *law of total variance*:
#
# $$
# \operatorname{Var}(y) =
# \underbrace{\operatorname{E}\big[(\mu_k - \mu)^2\big]}_{\text{revealed}} +
# \underbrace{\operatorname{E}\big[(y - \mu_k)^2\big]}_{\text{hidden}}.
# $$
#
# The release reveals the variance between the bands. It hides the variance within them, which is
# the MSE of the band mean.

# %%
band_mean = mpg.groupby(codes).transform("mean")

revealed = np.mean((band_mean - mpg.mean()) ** 2)
hidden = np.mean((mpg - band_mean) ** 2)
chapter.agree(revealed + hidden, np.var(mpg), "The sum of the parts and the variance")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.say(f"These four bands hide only **{hidden / np.var(mpg):.0%}** of the variance.")

# %% [markdown]
# The rest is there for anyone to read, with no features and no regression. Remember this when a
# later model reports that it explains 90% of the variance.
#
# ## Choosing the edges (§2.2)
#
# There are three usual ways to place edges.
#
# - [Equal-width edges](../book/glossary.md#equal-width-edges) cut the range into equal lengths.
#   They are easy to explain, but a long tail leaves some bands nearly empty.
# - [Quantile edges](../book/glossary.md#quantile-edges) give each band the same number of rows.
# - [k-means edges](../book/glossary.md#k-means-edges) make the hidden variance as small as it can be.
#
# Two facts lead to the third kind. Given the edges, the best guess for a band is its mean. Given the
# means, each value is best served by the nearest one, so each edge belongs halfway between two
# means. Neither step can raise the hidden variance, so we repeat them until nothing moves.

# %%
inner = np.quantile(mpg, [0.25, 0.5, 0.75])  # Start from quantile edges.
for _ in range(50):
    means = mpg.groupby(np.digitize(mpg, inner)).mean().to_numpy()
    inner = (means[:-1] + means[1:]) / 2

ours = np.mean((mpg - means[np.digitize(mpg, inner)]) ** 2)

# %% [markdown]
# This loop can come to rest at edges that are good but not the best. On a line the very best can be
# found directly ([Wang and Song](../book/references.md#wang2011)), and the library does that.

# %%
from uncoarsen.bands.binning import choose_edges

best = choose_edges(mpg, 4, method="kmeans")
lowest = np.mean((mpg - mpg.groupby(best.assign(mpg)).transform("mean")) ** 2)
print(f"Hidden variance: {ours:.2f} with our edges, {lowest:.2f} with the best")

# %% [markdown]
# The three kinds of edge part ways when the values are skewed. So we leave the cars, and compare
# them on the data set that `dataset` names.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
source, cuts = load(dataset), discretization.edge_table(dataset, n_bands)
chapter.figure(
    pictures.edge_choices(source, cuts),
    "edges",
    caption=f"Three ways to cut the {source.card.title} data. Quantile edges gather where the rows "
    "are, equal widths take no notice of them, and k-means weighs the crowd against the tail.",
    alt="Three copies of one histogram, with vertical lines at the equal-width, quantile and "
    "k-means edges.",
)
chapter.save(cuts, "edges")

# %% [markdown]
# A band hides much when it is both wide and crowded. Equal widths can leave the crowd in one band,
# and quantile edges leave the whole tail in one. The k-means edges avoid both faults.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
loss = discretization.loss_study(dataset, n_bands)
chapter.figure(
    pictures.hidden_variance(loss),
    "hidden_variance",
    caption="With many bands, little stays hidden. The k-means edges hide least, since they are "
    "chosen to.",
    alt="Three falling curves of the variance still hidden against the number of bands, one for "
    "each way of choosing edges.",
)
chapter.save(loss, "hidden_variance")

# %% [markdown]
# That race was fixed: k-means was scored on the very rows that placed its edges, by the very
# measure that it minimises. For a test that it could lose, we place the edges on half of the rows
# and score them on the other half. We do so on five of the paper's data sets, which
# [chapter 6](06_benchmarks.ipynb) describes.

# %%
fresh = discretization.fresh_edges_study(seed, repeats)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
gains = median_intervals(kmeans_gains(fresh), ["dataset", "rival"], "gain")
titles = gains["dataset"].map(lambda name: CARDS[name].title)
rivals = "Against " + gains["rival"].map(pictures.METHOD_WORDS) + " edges"
chapter.table(
    gains,
    "fresh_edges",
    view=tables.crossed(tables.with_interval(gains, "gain"), titles, rivals, "Data set"),
    caption="How much less variance four k-means bands hide, among rows that did not place them: "
    f"the median of {repeats} splits, with its 95% interval.",
)

# %% [markdown]
# An analyst wants the bands to hide little, and the people in the data want them to hide much. So
# the edges that serve the one best protect the others least.
# [Chapter 13](13_designing_a_release.ipynb) returns to that trade. Until then we do as the paper
# does, and take the edges as given.
#
# ## A few exact values go a long way (§2.1)
#
# We cheated above: the band means came from values that an
# [outsider](../book/glossary.md#outsider), who sees only the release, does not have. The paper
# assumes something weaker. A few of the rows are [exact rows](../book/glossary.md#exact-row), whose
# value is known. The rest are [banded rows](../book/glossary.md#banded-row). The paper calls them
# *training* and *test* data.
#
# How many exact rows does it take? Say band $k$ has variance $\sigma_k^2$, and we estimate its mean
# from $n_k$ exact values. That estimate has variance $\sigma_k^2 / n_k$, which adds to our error:
#
# $$
# \text{MSE in band } k = \sigma_k^2 \left(1 + \frac{1}{n_k}\right).
# $$
#
# The size of the population does not appear. We check the formula by drawing exact values at
# random from equal-width bands.

# %%
few = discretization.few_values_study(seed, repeats, dataset, n_bands)

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    pictures.few_values(few),
    "few_values",
    caption="A few exact values in each band are nearly as good as all of them. A height of 1 is "
    "the error of someone who knows the true band means.",
    alt="A curve of relative error that falls towards one as the number of exact values in each "
    "band grows from one to twenty, beside the dashed curve that theory expects.",
)
chapter.save(few, "few_values")

# %% [markdown]
# Ten exact values in each band leave us, on average, only a tenth above the error of someone who has
# seen every value. That holds for bands of any shape.
#
# But the paper wants more than a band's mean. It wants the spread too, and describes each band by a
# normal curve. Whether ten values are enough for that does depend on the shape.
#
# Here is one trial. Take ten cars from the lowest band. A normal curve would put 95% of the band
# within 1.96 of their standard deviations from their mean. How many of the band's other cars lie
# there?

# %%
rng = np.random.default_rng(derive_seed(seed, "reach", "auto_mpg", 0))
shuffled = rng.permutation(mpg[codes == 0].to_numpy())
ten, others = shuffled[:10], shuffled[10:]

held = np.mean(np.abs(others - ten.mean()) <= 1.96 * ten.std())

# %% [markdown]
# (`derive_seed` gives each named piece of work a seed of its own, so that any one piece can be
# redone alone.) The study repeats this trial for every band of the five data sets.

# %%
reach = discretization.reach_study(seed, repeats)

first = reach.query("dataset == 'auto_mpg' and band == 0 and repeat == 0")
chapter.agree(held, first["held"], "Our trial and the study's first")

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.figure(
    pictures.reach(reach),
    "reach",
    caption="Ten exact values usually give a fair picture of a band, and now and then a poor one. "
    "Each box holds the middle half of all bands and repeats. The dotted line is 95%.",
    alt="Five horizontal box plots that lie close to 95%, with scattered points to their left.",
)
chapter.save(reach, "reach")

# %% [markdown]
# The stragglers on the left are unlucky draws. When the ten values happen to lie close together,
# their curve is too narrow for the rest of the band.
#
# ## The paper's claims
#
# Each chapter of Part I ends by testing what the paper says, by [rules](../book/verdicts.md) that
# are the same throughout the book. The [scorecard](16_scorecard.ipynb) collects the verdicts.
#
# The paper also says that banding loses information, and that splitting a band loses less. That follows
# from the law of total variance, so it needs no test.

# %% jupyter={"source_hidden": true} tags=["hide-input"]
chapter.claims(edge_claims(fresh, reach))
still_hidden = loss.loc[loss["n_bands"] == n_bands, "hidden"]
chapter.answer(
    f"In our example, {n_bands} bands hide between {still_hidden.min():.0%} and "
    f"{still_hidden.max():.0%} of the variance, depending on where the edges fall. They give the "
    "rest away. And an outsider needs only about ten exact values from each band to guess almost "
    "as well as the bands allow."
)

# %% [markdown]
# ## Take-aways
#
# - Bands reveal the variance between them and hide only the variance within them.
# - The band mean needs no features. It is the baseline that every later model has to beat.
# - What matters is the number of exact values in each band, however large the population.
#
# The features could still tell us where in its band a value lies.
# [Chapter 2](02_latent_densities.ipynb) builds the paper's way of using them.
#
# ## Further reading
#
# - [Micklewright and Schnepf](../book/references.md#micklewright2010) compare surveys that ask one
#   question about income with surveys that ask many. Read it for the data's side of the story.
# - [Sweeney](../book/references.md#sweeney2002) defines *k-anonymity*, under which every person in
#   a release must look like several others. Coarse values are a usual way to get there.
# - [Rocher, Hendrickx and de Montjoye](../book/references.md#rocher2019) estimate how few features
#   it takes to single a person out. They ask *who* a row is, and we ask *what* its value is.
# - [Wang and Song](../book/references.md#wang2011) find the best k-means edges by dynamic
#   programming, in five pages.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Exercise 1.1 (on paper)
#
# Values are uniform between 0 and 1, and are cut into $K$ bands of equal width. What fraction of the
# variance stays hidden? How many bands can you publish if at least 5% must stay hidden?

# %% tags=["self-check"]
chapter.self_check("1.1", None)  # the number of bands, in place of None

# %% [markdown] tags=["solution"]
# A uniform distribution of width $w$ has variance $w^2/12$. The whole has $w = 1$ and each band has
# $w = 1/K$, so the hidden fraction is $1/K^2$. Doubling the number of bands quarters it. Four bands
# hide $1/16$, which is above 5%, and five hide $1/25$, which is below. So the answer is four.

# %% [markdown] tags=["exercise"]
# ### Exercise 1.2 (in code)
#
# Write `hidden_share(values, edges)`. It takes two NumPy arrays and returns the fraction of the
# variance of `values` that the bands hide. A value on an inner edge belongs to the band above.
# Bands may differ in size, and some may be empty.


# %% tags=["starter"]
def hidden_share(values, edges):
    return None  # your code here


# %% [markdown] tags=["solution"]
# Give each row its band's mean, then average the squared errors over rows. That weights each band
# by its size, and an empty band never comes up.

# %% tags=["solution"]
import numpy as np
import pandas as pd


def hidden_share(values, edges):
    codes = np.digitize(values, edges[1:-1])
    means = pd.Series(values).groupby(codes).transform("mean")
    return np.mean((values - means) ** 2) / np.var(values)


# %% tags=["check"]
chapter.check("1.2", hidden_share)

# %% [markdown] tags=["exercise"]
# ### Exercise 1.3 (change a parameter)
#
# Wages have a very long upper tail. Predict which edges will hide the most, then rerun the chapter
# with `dataset` set to `cps_wages`. Do the edges that hide the most variance also protect the
# highest earners best?

# %% jupyter={"source_hidden": true} tags=["solution", "hide-input"]
wage_loss = discretization.loss_study("cps_wages", 4).query("n_bands == 4")
part = wage_loss.set_index("method")["hidden"]
sizes = discretization.edge_table("cps_wages", 4).query("method == 'equal_width'")["rows"]
chapter.say(
    f"Four equal-width bands hide {part['equal_width']:.0%} of the variance, and k-means bands "
    f"{part['kmeans']:.0%}. But equal widths leave only {sizes.iloc[1:].sum()} of the "
    f"{sizes.sum():,} workers outside the lowest band."
)

# %% [markdown] tags=["solution"]
# So the edges that hide most on average make the highest earners stand out. An average can look
# safe while some people are exposed.
